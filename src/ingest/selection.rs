//! What the user asks to leave out: `--skip-first` and `--select`.

use wildmatch::WildMatch;

use super::ReadError;
use super::error::listed;
use crate::model::{Capture, Series, Warning, WarningKind};

pub(super) fn skip_first(capture: &mut Capture, count: usize) -> Result<(), ReadError> {
    let longest = capture.series.iter().map(|series| series.values.len()).max().unwrap_or(0);
    if count >= longest {
        return Err(ReadError::InvalidOption(format!(
            "--skip-first {count} leaves no samples: the longest series has {longest}"
        )));
    }
    capture.series.retain_mut(|series| {
        let n = series.values.len();
        if n <= count {
            let message = format!("left out: --skip-first {count} leaves none of its {n} samples");
            capture
                .warnings
                .push(Warning::new(WarningKind::FewSamples, message).about(series.name()));
            return false;
        }
        series.values.drain(..count);
        series.true_iterations.iter_mut().for_each(|counts| drop(counts.drain(..count)));
        true
    });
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
