//! Runs a scheme's rounds on all of the host's cores, with the results of running them in order.
//!
//! Code may keep state from call to call: a table made on first use, or a heap that fills up. So
//! the rounds of a batch are run speculatively, all from the static data that the last batch left.
//! Each is then accepted, in order, only if every byte that it read before writing has the value
//! that the rounds before it would have left there. The first that fails starts the next batch.

use std::sync::atomic::{AtomicU32, Ordering};

use anyhow::Result;

use super::faults::Crash;
use super::target::{Emulator, MemoryUse};
use crate::bench::suite::log::{Section, Shape};
use crate::bench::suite::round::{self, Failure, Measurements};
use crate::bench::suite::scheme::{Conditions, Scheme, Step};
use crate::cortex::Machine;
use crate::parallel;

/// The most rounds in a batch, for each thread. Each holds a copy of the static data.
const ROUNDS_A_THREAD: u32 = 8;

pub(super) struct SchemeRun {
    /// Its section of the log.
    pub lines: String,
    pub caution: Option<String>,
    pub has_faulted: bool,
}

struct SpeculativeRound {
    result: Result<Measurements, Failure<Crash>>,
    outputs: Vec<(Step, Vec<u8>)>,
    footprint: MemoryUse,
    statics_after: Vec<u8>,
}

/// `index` is the scheme's index in the executable.
pub(super) fn run_scheme(
    emulator: &Emulator,
    index: usize,
    scheme: &Scheme,
    conditions: Conditions,
    shape: Shape,
    on_round: &(dyn Fn() + Sync),
) -> Result<SchemeRun> {
    let executable = emulator.executable;
    let has_assembly = !executable.code.schemes[index].assembly.is_empty();
    let start = warm_machine(emulator, scheme, conditions);
    let speculate = |number, statics: &[u8]| {
        let mut target = emulator.target(start.clone(), statics, has_assembly);
        let mut outputs = Vec::new();
        let on_output = &mut |step, bytes: &[u8]| outputs.push((step, bytes.to_vec()));
        let round = scheme.counts.round(number);
        let result = round::run(&mut target, scheme, conditions, round, on_output);
        let statics_after = target.statics().to_vec();
        SpeculativeRound { result, outputs, footprint: target.watcher.footprint, statics_after }
    };

    let mut lines = String::new();
    let mut section = Section::begin(&mut lines, scheme, shape)?;
    let mut statics = emulator.initial_statics.clone();
    let mut reached: Vec<bool> = Vec::new();
    let threads = rayon::current_num_threads() as u32;
    let (mut next, mut width) = (0, threads);
    while next < scheme.counts.rounds() {
        let assumed = statics.clone();
        let numbers = next..scheme.counts.rounds().min(next + width);
        width = (2 * width).clamp(threads, ROUNDS_A_THREAD * threads);
        for round in run_batch(numbers, |number| speculate(number, &assumed)) {
            if !round.footprint.reads_the_same(&assumed, &statics) {
                width = 1;
                break;
            }
            let measured = match round.result {
                Ok(measured) => measured,
                Err(failure) => {
                    let has_faulted = matches!(failure, Failure::Fault(_));
                    section.fail(&mut lines, &explained(failure, emulator))?;
                    return Ok(SchemeRun { lines, caution: None, has_faulted });
                }
            };
            round.footprint.copy_writes(&round.statics_after, &mut statics);
            let targets = &round.footprint.branch_targets;
            reached.resize(targets.len(), false);
            reached.iter_mut().zip(targets).for_each(|(ever, now)| *ever |= now);
            round.outputs.iter().for_each(|(step, bytes)| section.add_output(*step, bytes));
            section.write_rows(&mut lines, scheme.counts.round(next), &measured)?;
            next += 1;
            on_round();
        }
    }
    section.finish(&mut lines)?;
    let flash_start = executable.board().flash_start;
    let caution = executable.unused_assembly(index, |address| {
        reached.get((address - flash_start) as usize / 2) == Some(&true)
    });
    Ok(SchemeRun { lines, caution, has_faulted: false })
}

/// In order, up to the first that fails. Rounds after that one may each take until the timeout.
fn run_batch(
    numbers: std::ops::Range<u32>,
    run: impl Fn(u32) -> SpeculativeRound + Sync,
) -> impl Iterator<Item = SpeculativeRound> {
    let first_failure = AtomicU32::new(u32::MAX);
    let attempt = |number| {
        let round = (number < first_failure.load(Ordering::Relaxed)).then(|| run(number))?;
        if round.result.is_err() {
            first_failure.fetch_min(number, Ordering::Relaxed);
        }
        Some(round)
    };
    parallel::map(numbers, attempt).map_while(|round| round)
}

/// The machine that every round starts from. A flash cache is as a round leaves it, which is how
/// a board meets every round but its first.
pub(crate) fn warm_machine<'a>(
    emulator: &'a Emulator,
    scheme: &Scheme,
    conditions: Conditions,
) -> Machine<'a> {
    let machine = emulator.machine();
    if !emulator.executable.board().core.has_flash_cache() {
        return machine;
    }
    let mut target = emulator.target(machine, &emulator.initial_statics, false);
    // If this fails, so will the first round that counts.
    let _ = round::run(&mut target, scheme, conditions, scheme.counts.round(0), &mut |_, _| {});
    target.machine
}

pub(crate) fn explained(failure: Failure<Crash>, emulator: &Emulator) -> Failure<String> {
    match failure {
        Failure::Status(step, status) => Failure::Status(step, status),
        Failure::Wrong(step, what) => Failure::Wrong(step, what),
        Failure::Fault(crash) => {
            Failure::Fault(crash.explain(emulator.executable, emulator.timeout_seconds))
        }
    }
}
