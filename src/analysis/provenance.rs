//! The warnings that every result gives about where its samples came from.

use std::collections::BTreeSet;

use crate::model::{Capture, Origin, Warning, WarningKind};

/// The reader's warnings, and one for each file that was not measured on hardware.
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
