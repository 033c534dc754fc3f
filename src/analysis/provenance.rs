//! What every result says of where its samples came from.

use std::collections::BTreeSet;

use crate::model::{Capture, Series, Source, Warning, WarningKind};

/// What reading found, and a label for each file that was not measured on hardware.
pub(crate) fn warnings(capture: &Capture) -> Vec<Warning> {
    let in_use: BTreeSet<usize> =
        capture.series.iter().flat_map(|series| series.sources()).collect();
    let labels = in_use.into_iter().map(|index| &capture.sources[index]).filter_map(|source| {
        let message = format!("{} data, not measured on hardware", source.metadata.origin?.label());
        Some(Warning::new(WarningKind::NotMeasured, message).in_file(&source.file))
    });
    capture.warnings.iter().cloned().chain(labels).collect()
}

/// Whether `series` is from a board or an emulator, whose runs differ no more than their samples.
pub(super) fn is_quiet(capture: &Capture, series: &Series) -> bool {
    // Only bare-metal firmware gives a banner, a board id or a clock that it read back.
    let is_board = |Source { metadata, record, .. }: &Source| {
        record.has_banner || !metadata.board_ids.is_empty() || metadata.clock_mhz.is_some()
    };
    series.origin.is_some() || capture.sources.iter().any(is_board)
}
