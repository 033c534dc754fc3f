//! What the two sides' files say of their boards, clocks and builds.

use std::collections::BTreeSet;

use crate::model::{Capture, Metadata, Warning, WarningKind};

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
