//! Runs each operation with its secrets tainted, and finds the source lines where they decide a
//! branch, an address or a division. docs/trace.md has the method.

mod places;
mod run;
mod usual;

use std::collections::BTreeSet;

use anyhow::{Result, ensure};

use self::places::Locator;
pub(crate) use self::places::{Place, Routine, SourceSite};
use self::run::{is_traced, run_scheme};
use super::emulator::Emulator;
use super::executable::Executable;
use super::log_text::LogNotes;
use super::suite::scheme::{Counts, Step};
use crate::parallel;

/// What was found in one executable.
pub(crate) struct TracedBuild {
    pub board: &'static str,
    /// The level of optimisation, as gcc's flag.
    pub optimisation: &'static str,
    pub series: Vec<TracedSeries>,
    /// The routines of the runtime libraries that the code called.
    pub routines: Vec<Routine>,
    /// The entries of `public` that apply to the schemes traced, and those that matched a site.
    pub allowances: BTreeSet<String>,
    pub used_allowances: BTreeSet<String>,
    pub cautions: Vec<String>,
}

pub(crate) struct TracedSeries {
    pub name: String,
    pub keys: u32,
    /// Why there was no secret to follow, if there was none.
    pub no_secret: Option<&'static str>,
    pub sites: Vec<SourceSite>,
}

/// Each run of a series has a key of its own.
pub(crate) fn trace(
    executable: &Executable,
    counts: &[Counts],
    seed: u64,
    timeout_seconds: u64,
) -> Result<TracedBuild> {
    let (notes, emulator) =
        (LogNotes::of(executable)?, Emulator::new(executable, timeout_seconds)?);
    let only_traced = |(&counts, (_, kind)): (&Counts, _)| {
        let runs =
            Step::ALL.map(|step| counts.runs[step as usize] * u32::from(is_traced(kind, step)));
        Counts { runs, keys: runs.into_iter().fold(0, u32::max) }
    };
    let counts = Vec::from_iter(counts.iter().zip(executable.schemes()).map(only_traced));
    let schemes = notes.schemes(executable, &counts);
    ensure!(!schemes.is_empty(), "verification has no secret to trace: select keygen or sign");
    let runs = parallel::map(&schemes, |(_, scheme)| run_scheme(&emulator, scheme, seed));
    let runs = runs.collect::<Result<Vec<_>>>()?;

    let all_sites = runs.iter().flat_map(|run| &run.steps).flat_map(|step| step.sites.iter());
    let locator = Locator::new(&emulator, all_sites)?;
    let mut build = TracedBuild {
        board: executable.board().name,
        optimisation: executable.compiler.optimisation.flag(),
        series: Vec::new(),
        routines: locator.routines(runs.iter().flat_map(|run| run.routines.iter().copied())),
        allowances: BTreeSet::new(),
        used_allowances: BTreeSet::new(),
        cautions: Vec::new(),
    };
    for ((index, scheme), run) in schemes.iter().zip(&runs) {
        let allowances = &executable.code.schemes[*index].public;
        build.allowances.extend(allowances.iter().map(|allowance| allowance.at.clone()));
        build.cautions.extend(executable.unused_assembly(*index, |_| true));
        let steps = scheme.kind.operations().into_iter().zip(scheme.counts.runs).zip(&run.steps);
        for ((operation, keys), step) in steps.filter(|((_, keys), _)| *keys > 0) {
            let mut sites = locator.locate(&step.sites);
            for site in &mut sites {
                let matching = Vec::from_iter(allowances.iter().filter(|it| site.is_named_by(it)));
                site.allowed = !matching.is_empty();
                site.reason = matching.iter().find_map(|allowance| allowance.reason.clone());
                site.usual = usual::purpose(scheme.name, site).filter(|_| !site.allowed);
                build.used_allowances.extend(matching.iter().map(|allowance| allowance.at.clone()));
            }
            let name = format!("{} {operation}", scheme.name);
            build.series.push(TracedSeries { name, keys, no_secret: step.no_secret, sites });
        }
    }
    Ok(build)
}
