//! Makes the calls that `emulate` makes, while a call tree observes the timed ones.

use std::collections::BTreeSet;
use std::fmt;

use anyhow::Result;

use super::call_tree::CallTree;
use super::series::{SeriesProfile, Symbolizer};
use crate::bench::board::Board;
use crate::bench::emulator::{Crash, Emulator, ModelTarget, explained, warm_machine};
use crate::bench::executable::Executable;
use crate::bench::functions::Functions;
use crate::bench::log_text::LogNotes;
use crate::bench::source_lines;
use crate::bench::suite::log::{Section, Shape};
use crate::bench::suite::round::{self, Failure, Measurement, Target};
use crate::bench::suite::scheme::{Buffer, Conditions, Counts, Scheme, Step};
use crate::bench::suite::stream::{CRC_64, Generator};
use crate::parallel;

pub(crate) struct ProfiledBuild {
    pub(super) board: &'static Board,
    pub(super) label: String,
    /// Each with the CRC of its outputs.
    pub(super) series: Vec<(SeriesProfile, u64)>,
    pub(super) cautions: Vec<String>,
}

/// The code under test failed a check, or did not return.
#[derive(Debug)]
pub(crate) struct CodeFailure(String);

impl CodeFailure {
    pub fn of(failure: Failure<Crash>, scheme: &Scheme, emulator: &Emulator) -> Self {
        let (shape, mut line) = (Shape::Timing { has_replicates: false }, String::new());
        Section::begin(&mut String::new(), scheme, shape)
            .and_then(|section| section.fail(&mut line, &explained(failure, emulator)))
            .expect("a String takes any text");
        Self(line)
    }
}

impl fmt::Display for CodeFailure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.0.trim_start_matches("# CORRECTNESS: ").trim_end())
    }
}

impl std::error::Error for CodeFailure {}

pub(crate) fn profile(
    executable: &Executable,
    counts: &[Counts],
    seed: u64,
    timeout_seconds: u64,
) -> Result<ProfiledBuild> {
    let (board, notes) = (executable.board(), LogNotes::of(executable)?);
    let emulator = Emulator::new(executable, timeout_seconds)?;
    let functions = &executable.functions;
    let conditions = Conditions { seed, leak: None };
    let schemes = notes.schemes(executable, counts);
    let runs =
        parallel::map(&schemes, |(_, scheme)| run_scheme(&emulator, functions, scheme, conditions))
            .collect::<Result<Vec<_>>>()?;

    let nodes = || runs.iter().flatten().flat_map(|(tree, _)| &tree.nodes);
    let mut addresses = BTreeSet::from_iter(nodes().flat_map(|it| it.cycles().map(|(at, _)| at)));
    addresses.extend(nodes().filter_map(|node| Some(node.caller?.1)));
    let frames = source_lines::frames_at(&executable.elf_path, addresses)?;
    let symbolizer = Symbolizer { functions, map: &executable.map, frames };
    let (mut series, mut cautions) = (Vec::new(), Vec::new());
    for ((index, scheme), steps) in schemes.iter().zip(&runs) {
        let counted = scheme.kind.operations().into_iter().zip(scheme.counts.runs).zip(steps);
        for ((operation, n), (tree, outputs)) in counted.filter(|((_, n), _)| *n > 0) {
            let name = format!("{} {operation}", scheme.name);
            series.push((symbolizer.profile(name, tree, n.into()), *outputs));
        }
        cautions.extend(executable.unused_assembly(*index, |_| true));
    }
    Ok(ProfiledBuild { board, label: executable.code.label.clone(), series, cautions })
}

/// For each step, its tree and the CRC of its outputs.
fn run_scheme<'f>(
    emulator: &Emulator,
    functions: &'f Functions,
    scheme: &Scheme,
    conditions: Conditions,
) -> Result<Vec<(CallTree<'f>, u64)>> {
    let mut trees = scheme.api.steps.map(|entry| CallTree::new(functions, entry));
    let mut outputs = Step::ALL.map(|_| CRC_64.digest());
    let start = warm_machine(emulator, scheme, conditions);
    let mut statics = emulator.initial_statics.clone();
    for round in (0..scheme.counts.rounds()).map(|number| scheme.counts.round(number)) {
        let steps = scheme.api.steps.into_iter().zip(&mut trees).zip(round.runs);
        let mut target = ProfilingTarget {
            model: emulator.target(start.clone(), &statics, false),
            stack_top: emulator.executable.stack.end,
            timed: steps.filter_map(|(step, run)| run.map(|_| step)).collect(),
        };
        let on_output = &mut |step, bytes: &[u8]| outputs[step as usize].update(bytes);
        round::run(&mut target, scheme, conditions, round, on_output)
            .map_err(|failure| CodeFailure::of(failure, scheme, emulator))?;
        statics = target.model.statics().to_vec();
    }
    for (tree, runs) in trees.iter_mut().zip(scheme.counts.runs) {
        tree.discount(emulator.empty_call * u64::from(runs));
    }
    Ok(trees.into_iter().zip(outputs.map(|digest| digest.finalize())).collect())
}

struct ProfilingTarget<'a, 't, 'f> {
    model: ModelTarget<'a>,
    stack_top: u32,
    /// The functions whose next call is timed, each with its tree.
    timed: Vec<(u32, &'t mut CallTree<'f>)>,
}

impl Target for ProfilingTarget<'_, '_, '_> {
    type Fault = Crash;

    fn read(&self, buffer: Buffer) -> &[u8] {
        self.model.read(buffer)
    }

    fn write(&mut self, address: u32, bytes: &[u8]) {
        self.model.write(address, bytes);
    }

    fn call(&mut self, function: u32, random: Generator) -> Result<Measurement, Crash> {
        let Some(index) = self.timed.iter().position(|(timed, _)| *timed == function) else {
            return self.model.call(function, random);
        };
        let (_, tree) = self.timed.remove(index);
        let ModelTarget { emulator, machine, .. } = &mut self.model;
        tree.record(self.stack_top, |tree| emulator.measure(machine, function, random, tree))
    }
}
