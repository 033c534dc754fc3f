//! The sentences around a comparison's tables.

use std::collections::BTreeMap;

use super::rows::{self, WORDS};
use crate::analysis::compare::{Comparison, FailOn, SeriesComparison};
use crate::contrast::InconclusiveReason;
use crate::model::listed;
use crate::render::{Cell, basis, gate, significant};
use crate::stats::Verdict;

/// How many series have each verdict.
pub(super) fn tally(comparison: &Comparison) -> String {
    let with = |word| comparison.series.iter().filter(|row| row.word() == word).count();
    let one_sided =
        [(comparison.only_in_base.len(), "gone"), (comparison.only_in_new.len(), "added")];
    let counts = WORDS.map(|word| (with(word), word)).into_iter().chain(one_sided);
    let counts = counts.filter(|&(count, _)| count > 0);
    Vec::from_iter(counts.map(|(count, word)| format!("{count} {word}"))).join(", ")
}

/// One note for each distinct remark, listing the series that it applies to.
fn grouped<'a>(
    comparison: &'a Comparison,
    remark: impl Fn(&'a SeriesComparison) -> Option<String>,
) -> Vec<String> {
    let mut names: BTreeMap<String, Vec<&str>> = BTreeMap::new();
    for row in &comparison.series {
        remark(row).into_iter().for_each(|remark| names.entry(remark).or_default().push(&row.name));
    }
    let note = |(remark, names): (String, Vec<&str>)| {
        format!("{}: {}.", listed(&names), remark.trim_end_matches('.'))
    };
    names.into_iter().map(note).collect()
}

/// Explains the marks and the `needs` column, and says what a gate would have let through.
pub(super) fn on_inconclusive(comparison: &Comparison) -> Vec<String> {
    let (series, mut notes) = (&comparison.series, Vec::new());
    if series.iter().any(|row| row.raw.is_some()) {
        notes.push(
            "* Signing is compared by the time expected at a common number of attempts.".into(),
        );
    }
    if series.iter().any(|row| rows::needs(row) != Cell::Missing) {
        notes.push("Needs: about how much a side would settle it, if the estimate holds.".into());
    }
    let is_strict =
        comparison.gate.fail_on.is_none_or(|when| when == FailOn::NotEquivalent.label());
    let open = series.iter().filter(|row| !is_strict && row.verdict == Verdict::Inconclusive);
    let weakest = open.filter_map(|row| Some((row.detectable_pct?, &row.name)));
    notes.extend(weakest.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(percent, name)| {
        let percent = significant(percent, 2);
        format!("The gate is least sensitive on {name}: a slowdown under {percent}% would pass.")
    }));
    notes
}

/// Notes on why series are inconclusive, what the intervals assume, and which boards ran.
pub(crate) fn comparison_notes(comparison: &Comparison) -> Vec<String> {
    // The headline already covers the series that one run per side cannot settle.
    let reason = |row: &SeriesComparison| {
        row.reason.filter(|&why| why != InconclusiveReason::OneRun.explain())
    };
    let mut notes = grouped(comparison, |row| reason(row).map(String::from));
    notes.extend(grouped(comparison, |row| {
        row.raw_because.as_ref().map(|why| format!("the raw mean, with its rejection noise; {why}"))
    }));
    let noises = comparison.series.iter().filter(|row| row.replicates.contains(&1));
    let noise = noises.map(|row| row.run_noise_pct).fold(0.0, f64::max);
    notes.extend((noise > 0.0).then(|| {
        let noise = significant(noise, 2);
        format!("A lone run is taken to vary by up to {noise}%; --run-noise gives another figure.")
    }));
    notes.extend(gate::model_note(comparison.model_error_pct));
    let bases = comparison.series.iter().map(|row| (&*row.name, row.basis[0].max(row.basis[1])));
    notes.extend(basis::notes(&Vec::from_iter(bases)));
    if let Some(mean) = comparison.geometric_mean.as_ref().filter(|mean| mean.series > 1) {
        let conclusive = comparison
            .geometric_mean_conclusive
            .as_ref()
            .filter(|conclusive| conclusive.series < mean.series);
        let conclusive = conclusive.map(|conclusive| {
            format!(
                ", or {:+.2}% over the {} that are conclusive as they stand",
                conclusive.diff_pct, conclusive.series
            )
        });
        notes.push(format!(
            "Geometric mean of the {} changes: {:+.2}%{}.",
            mean.series,
            mean.diff_pct,
            conclusive.unwrap_or_default()
        ));
    }
    for (side, names) in [("base", &comparison.only_in_base), ("new", &comparison.only_in_new)] {
        let names = Vec::from_iter(names.iter().map(String::as_str));
        notes.extend(
            (!names.is_empty()).then(|| format!("Only on the {side} side: {}.", listed(&names))),
        );
    }
    let [base, new] = comparison
        .board_ids
        .each_ref()
        .map(|ids| listed(&Vec::from_iter(ids.iter().map(String::as_str))));
    notes.extend(comparison.same_board.map(|is_same| match is_same {
        true => format!("Boards: the same, {base}."),
        false => format!("Boards: different, {base} and {new}."),
    }));
    notes
}
