//! Assigns each series to a row and a column, and warns where that layout could mislead.

use std::collections::{BTreeSet, HashMap};

use crate::analysis::projection::{Placed, Projected, project};
use crate::model::{FILE, InvalidInput, Labels, Series, Warning, WarningKind, listed};

pub(super) struct Arrangement<'a> {
    /// The baseline comes first.
    pub columns: Vec<&'a str>,
    /// Those of one group are neighbours, and each row's members are in the columns' order.
    pub rows: Vec<Projected<'a>>,
}

pub(super) fn arrange<'a>(
    series: &'a [Series],
    label: &str,
    baseline: Option<&str>,
    warnings: &mut Vec<Warning>,
) -> Result<Arrangement<'a>, InvalidInput> {
    let placed = series.iter().map(|series| Placed { series, at: series.labels.get(label) });
    let (placed, unplaced): (Vec<_>, Vec<_>) = placed.partition(|one| one.at.is_some());
    warnings.extend(unplaced.iter().map(|one| {
        Warning::new(WarningKind::Unmatched, format!("left out: it has no label `{label}`"))
            .about(one.series.name())
    }));
    let mut seen = BTreeSet::new();
    let columns = placed.iter().filter_map(|one| one.at).filter(|&value| seen.insert(value));
    let mut columns = Vec::from_iter(columns);
    if let Some(baseline) = baseline {
        let at = baseline_among(&columns, baseline, label)?;
        columns[..=at].rotate_right(1);
    }
    let places = HashMap::<_, _>::from_iter(columns.iter().map(|&value| Some(value)).zip(0..));

    let mut rows = project(&placed, label, &constant_within_columns(&placed));
    let mut groups = HashMap::new();
    for row in &mut rows {
        let next = groups.len();
        groups.entry(row.qualifiers.clone()).or_insert(next);
        row.members.sort_by_key(|member| places[&member.at]);
        if let Some([one, other]) = row.members.windows(2).find(|pair| pair[0].at == pair[1].at) {
            let [one, other] = [one, other].map(|member| member.series.name());
            return Err(InvalidInput(format!(
                "'{one}' and '{other}' belong in the same cell; give them a label that differs"
            )));
        }
    }
    rows.sort_by_key(|row| groups[&row.qualifiers]);
    warnings.extend(confounded(&rows, label).into_iter().chain(unshared(&rows, &columns, label)));
    Ok(Arrangement { columns, rows })
}

/// The baseline's index among `columns`: by its exact name, or else ignoring letter case.
fn baseline_among(columns: &[&str], baseline: &str, label: &str) -> Result<usize, InvalidInput> {
    let alike = |at: &usize| columns[*at].to_lowercase() == baseline.trim().to_lowercase();
    let alike = Vec::from_iter((0..columns.len()).filter(alike));
    let exact = columns.iter().position(|column| *column == baseline);
    exact.or(alike.first().copied().filter(|_| alike.len() == 1)).ok_or_else(|| {
        let known = listed(columns);
        InvalidInput(format!(
            "the baseline '{baseline}' is no value of `{label}`; choose from {known}"
        ))
    })
}

/// The labels that have one value within each column. They describe columns, and make no rows.
fn constant_within_columns<'a>(placed: &[Placed<'a>]) -> Vec<&'a str> {
    let mut names = Labels::names(placed.iter().map(|one| &one.series.labels));
    names.retain(|name| {
        let mut values = HashMap::new();
        placed.iter().all(|one| {
            let value = one.series.labels.get(name);
            *values.entry(one.at).or_insert(value) == value
        })
    });
    names
}

fn confounded(rows: &[Projected], label: &str) -> Option<Warning> {
    let differing = rows.iter().flat_map(|row| {
        let varying = Labels::varying(row.members.iter().map(|member| &member.series.labels));
        let others = row.members[0].series.labels.others().map(|(name, _)| name);
        others.filter(move |name| varying.contains(name) && ![label, FILE].contains(name))
    });
    let differing = BTreeSet::from_iter(differing);
    (!differing.is_empty()).then(|| {
        let names = listed(&Vec::from_iter(differing));
        let message =
            format!("the columns also differ in {names}, which alone may explain a ratio");
        Warning::new(WarningKind::Confounded, message)
    })
}

/// Says why a column is in no row of the baseline's.
fn unshared(rows: &[Projected], columns: &[&str], label: &str) -> Option<Warning> {
    let with_baseline = rows.iter().filter(|row| row.members[0].at == Some(columns[0]));
    let compared =
        BTreeSet::from_iter(with_baseline.flat_map(|row| &row.members).map(|one| one.at));
    let alone =
        Vec::from_iter(columns.iter().copied().filter(|&one| !compared.contains(&Some(one))));
    let members = || rows.iter().flat_map(|row| &row.members).map(|member| member.series);
    let remedy = if members().any(|series| series.unit != rows[0].members[0].series.unit) {
        "the units differ, so give the clock or the unit"
    } else if label != FILE && members().any(|series| series.labels.get(FILE).is_some()) {
        "several files hold the same series, so pool them"
    } else {
        "their other labels must agree"
    };
    let message = match (columns, &alone[..]) {
        ([only], _) => format!("`{label}` has the one value {only}, so nothing is compared"),
        (_, []) => return None,
        _ => format!("no row has both {} and {}; {remedy}", columns[0], listed(&alone)),
    };
    Some(Warning::new(WarningKind::Unmatched, message))
}
