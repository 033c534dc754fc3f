//! Notes that say what the intervals of a table treat as one observation.

use crate::model::listed;
use crate::stats::Basis;

/// A note for each basis in use. The most common comes last, and does not list its series.
pub(super) fn notes(series: &[(&str, Basis)]) -> Vec<String> {
    let phrases = [
        (Basis::TrimmedRounds, "are of the 20% trimmed mean of the rounds' ratios"),
        (
            Basis::Rounds,
            "are of the plain mean over the rounds, since one side has more slow launches",
        ),
        (Basis::Replicates, "take each replicate as one observation"),
        (Basis::Dependent, "allow for dependence between neighbouring samples"),
        (Basis::Independent, "take the samples as independent"),
    ];
    let mut groups = Vec::from_iter(phrases.map(|(basis, phrase)| {
        (Vec::from_iter(series.iter().filter(|row| row.1 == basis).map(|row| row.0)), phrase)
    }));
    groups.retain(|(names, _)| !names.is_empty());
    groups.sort_by_key(|(names, _)| names.len());
    let note = |(index, (names, phrase)): (usize, &(Vec<&str>, &str))| match groups.len() {
        1 => format!("The intervals {phrase}."),
        count if index + 1 == count => format!("The others {phrase}."),
        _ => format!("The intervals of {} {phrase}.", listed(names)),
    };
    groups.iter().enumerate().map(note).collect()
}
