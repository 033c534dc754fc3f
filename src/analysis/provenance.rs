//! What every result says of where its samples came from.

use std::collections::BTreeSet;

use crate::model::{Capture, Warning, WarningKind};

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
