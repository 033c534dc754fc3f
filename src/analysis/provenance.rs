//! What every result says of where its samples came from.

use std::collections::BTreeSet;

use crate::model::{Capture, Origin, Series, Source, Warning, WarningKind};

/// What reading found, and a label for each file that was not measured on hardware.
pub(crate) fn warnings(capture: &Capture) -> Vec<Warning> {
    let in_use: BTreeSet<usize> =
        capture.series.iter().flat_map(|series| series.sources()).collect();
    let mut warnings = capture.warnings.clone();
    for source in in_use.into_iter().map(|index| &capture.sources[index]) {
        let Some(origin) = source.metadata.origin else { continue };
        let message = format!("{} data, not measured on hardware", origin.label());
        warnings.push(Warning::new(WarningKind::NotMeasured, message).in_file(&source.file));
        if origin == Origin::Approximate {
            let message = "this emulator's times, and their ratios, can be far from a board's";
            warnings.push(Warning::new(WarningKind::Approximate, message).in_file(&source.file));
        }
    }
    warnings
}

/// Whether `series` is from a board or an emulator, whose runs differ no more than their samples.
pub(super) fn is_quiet(capture: &Capture, series: &Series) -> bool {
    // Bare-metal firmware gives a board id, a banner or a clock that it read back. The portable
    // header gives the last two on a host too.
    let is_board = |Source { metadata, record, .. }: &Source| {
        !metadata.board_ids.is_empty()
            || !record.is_portable && (record.has_banner || metadata.clock_mhz.is_some())
    };
    series.origin.is_some() || capture.sources.iter().any(is_board)
}
