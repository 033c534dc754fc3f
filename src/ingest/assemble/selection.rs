//! What the user asks to leave out: `--skip-first` and `--select`.

use wildmatch::WildMatch;

use crate::ingest::prelude::*;
use crate::model::{Capture, Series};

/// Each boot, process and point warms up anew, so each loses its first `count` samples.
pub(super) fn skip_first(capture: &mut Capture, count: usize) -> Result<(), ReadError> {
    let mut longest = 0;
    for series in &mut capture.series {
        let (mut seen, mut kept) = (HashMap::<_, usize>::default(), series.emptied());
        for sample in series.samples() {
            let so_far = seen.entry((sample.replicate, sample.point)).or_default();
            *so_far += 1;
            if *so_far > count {
                kept.push(sample);
            }
        }
        longest = seen.values().copied().fold(longest, usize::max);
        let emptied = seen.values().filter(|&&n| n <= count).count();
        let lost = match kept.values.is_empty() {
            true => format!("none of its {} samples", series.values.len()),
            false => format!("nothing of {emptied} of its {} runs", seen.len()),
        };
        let message = format!("left out: --skip-first {count} leaves {lost}");
        let warning = Warning::new(WarningKind::FewSamples, message).about(series.name());
        capture.warnings.extend((emptied > 0).then_some(warning));
        *series = kept;
    }
    capture.series.retain(|series| !series.values.is_empty());
    if capture.series.is_empty() {
        return Err(ReadError::InvalidOption(format!(
            "--skip-first {count} leaves no samples: the longest series or replicate has {longest}"
        )));
    }
    Ok(())
}

/// Keeps the series that match a glob, less those that match one with a leading `!`.
pub(crate) fn select(capture: &mut Capture, globs: &[String]) -> Result<(), ReadError> {
    let names: Vec<String> = capture.series.iter().map(Series::name).collect();
    let matches = |glob: &str, name: &str| WildMatch::new_case_insensitive(glob).matches(name);
    let (left_out, kept): (Vec<_>, Vec<_>) = globs.iter().partition(|glob| glob.starts_with('!'));
    let is_selected = |name: &str| {
        (kept.is_empty() || kept.iter().any(|glob| matches(glob, name)))
            && !left_out.iter().any(|glob| matches(&glob[1..], name))
    };
    capture.unselected.extend(capture.series.extract_if(.., |one| !is_selected(&one.name())));
    capture.warnings.retain(|warning| warning.series.as_deref().is_none_or(is_selected));
    for glob in kept.iter().filter(|glob| !names.iter().any(|name| matches(glob, name))) {
        let message = format!("--select `{glob}` matches no series");
        capture.warnings.push(Warning::new(WarningKind::Unmatched, message));
    }
    if capture.series.is_empty() && !globs.is_empty() {
        let (globs, names) = (listed(globs), listed(&names));
        let message = format!("--select {globs} matches no series; the series are {names}");
        return Err(ReadError::InvalidOption(message));
    }
    Ok(())
}
