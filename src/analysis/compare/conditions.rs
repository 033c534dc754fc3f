//! What the two sides' files say of their boards, clocks and builds.

use std::collections::BTreeSet;

use crate::analysis::provenance;
use crate::model::{Capture, Metadata, Series, Warning, WarningKind};

pub(super) fn board_ids(capture: &Capture) -> BTreeSet<String> {
    stated(capture, |metadata| metadata.board_ids.clone())
}

fn stated<I: IntoIterator<Item = String>>(
    capture: &Capture,
    field: impl Fn(&Metadata) -> I,
) -> BTreeSet<String> {
    capture.sources.iter().flat_map(|source| field(&source.metadata)).collect()
}

pub(super) fn differences(base: &Capture, new: &Capture) -> Vec<Warning> {
    // A clock is read back by counting, so it is compared to 0.1 MHz.
    let clock = |m: &Metadata| {
        m.clock_mhz.or(m.stated_clock_mhz).map(|mhz| format!("{} MHz", (mhz * 10.0).round() / 10.0))
    };
    let clocks = [base, new].map(|side| stated(side, clock));
    let builds = [base, new].map(|side| stated(side, |metadata| metadata.build.clone()));
    [(WarningKind::ClockDiffers, "clocks", clocks), (WarningKind::BuildDiffers, "builds", builds)]
        .into_iter()
        .filter(|(_, _, [old, fresh])| !old.is_empty() && !fresh.is_empty() && old != fresh)
        .map(|(kind, what, sides)| {
            let [old, fresh] = sides.map(|values| Vec::from_iter(values).join("; "));
            let message = format!(
                "the {what} differ, which alone may explain a difference: base '{old}', \
                 new '{fresh}'"
            );
            Warning::new(kind, message)
        })
        .collect()
}

/// Where neither side has replicates, and runs may vary more than the samples of one run show.
pub(super) fn single_run(captures: [&Capture; 2], series: [&Series; 2]) -> Option<Warning> {
    let is_quiet = |side: usize| provenance::is_quiet(captures[side], series[side]);
    let is_single = series.iter().all(|side| side.replicates() == 1);
    let message = "one run a side leaves run-to-run noise unmeasured, and on a shared host that \
                   alone can pass for a change; run each side five times or more, in turns, a file \
                   a run, and compare the two folders with --pool";
    (is_single && !(is_quiet(0) && is_quiet(1)))
        .then(|| Warning::new(WarningKind::SingleRun, message).about(series[0].name()))
}
