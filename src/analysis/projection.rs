//! Sorts series into the rows of a table or the lines of a history, by every label but one.

use std::collections::{BTreeSet, HashMap, HashSet};

use crate::model::{Capture, InvalidInput, Labels, OPERATION, SCHEME, Series, qualifier};
use crate::schemes::identity;
use crate::schemes::spelling::normalised;

/// A series and its value of the one label. That is `None` where its samples have several.
#[derive(Clone, Copy)]
pub(super) struct Placed<'a> {
    pub series: &'a Series,
    pub at: Option<&'a str>,
}

/// The series that differ in the one label only.
pub(super) struct Projected<'a> {
    /// The scheme and the operation, less whichever is the one label.
    pub subject: String,
    /// The labels that tell it from others of that subject, as a name shows them.
    pub qualifiers: Vec<String>,
    /// Those that all its series have.
    pub labels: Labels,
    pub members: Vec<Placed<'a>>,
}

impl Projected<'_> {
    pub fn name(&self) -> String {
        match self.qualifiers.is_empty() {
            true => self.subject.clone(),
            false => format!("{} [{}]", self.subject, self.qualifiers.join(", ")),
        }
    }
}

/// The label that `name` spells, in any case and spacing.
pub(super) fn label_named(capture: &Capture, name: &str) -> Result<String, InvalidInput> {
    let names = Labels::names(capture.series.iter().map(Series::labels));
    let found = names.iter().find(|own| normalised(own) == normalised(name));
    found.map(|own| own.to_string()).ok_or_else(|| {
        InvalidInput(format!(
            "no series has a label `{name}`, only {}; give the files such a column, or take it \
             from their paths, as with --path-labels '{{{name}}}'",
            names.iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ")
        ))
    })
}

/// In input order. `ignored` labels play no part. Nor does one that only describes each value of
/// `label`, as a date does a commit, unless two series would then be in one place.
pub(super) fn project<'a>(
    placed: &[Placed<'a>],
    label: &str,
    ignored: &[&str],
) -> Vec<Projected<'a>> {
    let mut names = Labels::names(placed.iter().map(|one| &one.series.labels));
    names.retain(|name| ![SCHEME, OPERATION, label].contains(name) && !ignored.contains(name));
    let key = |one: &Placed<'a>, names: &[&str], spelling: fn(&str) -> String| {
        let values = names.iter().map(|name| one.series.labels.get(name));
        (spelling(&subject(one.series, label)), Vec::from_iter(values), one.series.unit)
    };
    let places = |names: &[&str], spelling| {
        HashSet::<_>::from_iter(placed.iter().map(|one| (key(one, names, spelling), one.at))).len()
    };
    let kept_apart = places(&names, str::to_owned);
    for name in names.clone().into_iter().rev().filter(|name| describes_places(placed, name)) {
        let others = Vec::from_iter(names.iter().copied().filter(|other| *other != name));
        if places(&others, str::to_owned) == kept_apart {
            names = others;
        }
    }
    let spelling = if places(&names, identity) == kept_apart { identity } else { str::to_owned };

    let (mut indices, mut groups) = (HashMap::new(), Vec::<Vec<Placed>>::new());
    for one in placed {
        let index = *indices.entry(key(one, &names, spelling)).or_insert(groups.len());
        groups.resize(indices.len(), Vec::new());
        groups[index].push(*one);
    }
    let values = |name: &str| {
        BTreeSet::from_iter(groups.iter().map(|group| group[0].series.labels.get(name))).len()
    };
    names.retain(|name| values(name) > 1);
    let mut all = Vec::from_iter(groups.into_iter().map(|group| named(group, label, &names)));
    tell_units_apart(&mut all);
    all
}

fn subject(series: &Series, label: &str) -> String {
    match label {
        SCHEME => series.labels.operation().into(),
        OPERATION => series.labels.scheme().into(),
        _ => series.labelled_subject(),
    }
}

/// Whether each value of the label `name` is found at one place only.
fn describes_places(placed: &[Placed], name: &str) -> bool {
    let mut places = HashMap::new();
    placed.iter().all(|one| {
        one.at.is_some() && *places.entry(one.series.labels.get(name)).or_insert(one.at) == one.at
    })
}

fn named<'a>(members: Vec<Placed<'a>>, label: &str, shown: &[&str]) -> Projected<'a> {
    let first = members[0].series;
    let mut labels = first.labels.clone();
    labels.set(label, "");
    for (name, value) in first.labels.others() {
        if members.iter().any(|other| other.series.labels.get(name) != Some(value)) {
            labels.set(name, "");
        }
    }
    let subject = match label {
        SCHEME | OPERATION => Some(subject(first, label)).filter(|text| !text.is_empty()),
        _ => Some(first.subject.clone()),
    };
    let shown = shown.iter().filter_map(|name| Some(qualifier(name, first.labels.get(name)?)));
    Projected {
        subject: subject.unwrap_or("time".into()),
        qualifiers: shown.collect(),
        labels,
        members,
    }
}

fn tell_units_apart(all: &mut [Projected]) {
    let mut namesakes: HashMap<String, usize> = HashMap::new();
    all.iter().for_each(|one| *namesakes.entry(one.name()).or_default() += 1);
    for one in all.iter_mut().filter(|one| namesakes[&one.name()] > 1) {
        one.qualifiers.push(one.members[0].series.unit.label().unwrap_or("no unit").into());
    }
}
