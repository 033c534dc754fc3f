//! What the user asks to leave out: `--skip-first` and `--select`.

use std::collections::HashMap;

use wildmatch::WildMatch;

use crate::ingest::{ReadError, listed};
use crate::model::{Capture, Series, Warning, WarningKind};

/// Each boot, process and point warms up anew, so each loses its first `count` samples.
pub(super) fn skip_first(capture: &mut Capture, count: usize) -> Result<(), ReadError> {
    if count == 0 {
        return Ok(());
    }
    let mut longest = 0;
    capture.series.retain_mut(|series| {
        let (mut seen, n) = (HashMap::<_, usize>::new(), series.values.len());
        let mut kept = series.emptied();
        for sample in series.samples() {
            let so_far = seen.entry((sample.replicate, sample.point)).or_default();
            *so_far += 1;
            longest = longest.max(*so_far);
            if *so_far > count {
                kept.push(sample);
            }
        }
        let emptied = seen.values().filter(|&&n| n <= count).count();
        let lost = match kept.values.is_empty() {
            true => format!("none of its {n} samples"),
            false => format!("nothing of {emptied} of its {} runs", seen.len()),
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

/// Keeps the series that match a glob, less those that match one with a leading `!`.
pub(crate) fn select(capture: &mut Capture, globs: &[String]) -> Result<(), ReadError> {
    if globs.is_empty() {
        return Ok(());
    }
    let names: Vec<String> = capture.series.iter().map(Series::name).collect();
    let pattern = |glob: &str| WildMatch::new_case_insensitive(glob);
    let left_out = Vec::from_iter(globs.iter().filter_map(|glob| glob.strip_prefix('!')));
    let left_out = Vec::from_iter(left_out.into_iter().map(pattern));
    let kept = globs.iter().filter(|glob| !glob.starts_with('!'));
    let kept = Vec::from_iter(kept.map(|glob| (glob, pattern(glob))));
    let is_selected = |name: &str| {
        (kept.is_empty() || kept.iter().any(|(_, pattern)| pattern.matches(name)))
            && !left_out.iter().any(|pattern| pattern.matches(name))
    };
    capture.unselected.extend(capture.series.extract_if(.., |one| !is_selected(&one.name())));
    capture.warnings.retain(|warning| warning.series.as_deref().is_none_or(is_selected));
    if capture.series.is_empty() {
        let (globs, names) = (listed(globs), listed(&names));
        let message = format!("--select {globs} matches no series; the series are {names}");
        return Err(ReadError::InvalidOption(message));
    }
    for (glob, pattern) in &kept {
        if !names.iter().any(|name| pattern.matches(name)) {
            let message = format!("--select `{glob}` matches no series");
            capture.warnings.push(Warning::new(WarningKind::Unmatched, message));
        }
    }
    Ok(())
}
