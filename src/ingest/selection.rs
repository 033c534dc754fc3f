//! What the user asks to leave out: `--skip-first` and `--select`.

use std::collections::HashMap;

use wildmatch::WildMatch;

use super::ReadError;
use super::error::listed;
use crate::model::{Capture, Series, Warning, WarningKind};

/// Each boot or process warms up anew. Still, only replicates that the user named each lose their
/// first samples, since a released flag keeps its meaning.
pub(super) fn skip_first(
    capture: &mut Capture,
    count: usize,
    by_replicate: bool,
) -> Result<(), ReadError> {
    if count == 0 {
        return Ok(());
    }
    if !by_replicate && capture.series.iter().any(|series| series.replicates() > 1) {
        let message = "--skip-first leaves out the start of each series in a file; with \
                       --replicates replicate, it leaves out the start of each replicate";
        capture.warnings.push(Warning::new(WarningKind::Inferred, message));
    }
    let mut longest = 0;
    capture.series.retain_mut(|series| {
        let (mut seen, n) = (HashMap::<_, usize>::new(), series.values.len());
        let mut kept = series.emptied();
        for sample in series.samples() {
            let replicate = sample.replicate.filter(|_| by_replicate).unwrap_or_default();
            let so_far = seen.entry((replicate, sample.point)).or_default();
            *so_far += 1;
            longest = longest.max(*so_far);
            if *so_far > count {
                kept.push(sample);
            }
        }
        let emptied = seen.values().filter(|&&n| n <= count).count();
        let lost = match kept.values.is_empty() {
            true => format!("none of its {n} samples"),
            false if by_replicate => {
                format!("nothing of {emptied} of its {} replicates", seen.len())
            }
            false => format!("nothing of {emptied} of its {} points", seen.len()),
        };
        if emptied > 0 {
            let message = format!("left out: --skip-first {count} leaves {lost}");
            let warning = Warning::new(WarningKind::FewSamples, message);
            capture.warnings.push(warning.about(series.name()));
        }
        *series = kept;
        !series.values.is_empty()
    });
    if capture.series.is_empty() {
        return Err(ReadError::InvalidOption(format!(
            "--skip-first {count} leaves no samples: the longest series or replicate has {longest}"
        )));
    }
    Ok(())
}

pub(super) fn select(capture: &mut Capture, globs: &[String]) -> Result<(), ReadError> {
    if globs.is_empty() {
        return Ok(());
    }
    let names: Vec<String> = capture.series.iter().map(Series::name).collect();
    let patterns: Vec<_> = globs.iter().map(|glob| WildMatch::new_case_insensitive(glob)).collect();
    let is_selected = |name: &str| patterns.iter().any(|pattern| pattern.matches(name));
    capture.series.retain(|series| is_selected(&series.name()));
    capture.warnings.retain(|warning| warning.series.as_deref().is_none_or(is_selected));
    if capture.series.is_empty() {
        let (globs, names) = (listed(globs), listed(&names));
        let message = format!("--select {globs} matches no series; the series are {names}");
        return Err(ReadError::InvalidOption(message));
    }
    for (glob, pattern) in globs.iter().zip(&patterns) {
        if !names.iter().any(|name| pattern.matches(name)) {
            let message = format!("--select `{glob}` matches no series");
            capture.warnings.push(Warning::new(WarningKind::Unmatched, message));
        }
    }
    Ok(())
}
