//! A series' name: what was timed, and the labels that tell it from its neighbours.

use std::path::Path;

use crate::ingest::{key::Label, options::COMMIT, prelude::*, schema::exported};
use crate::model::{Capture, FILE, Labels, OCCURRENCE, Series, qualifier};

/// Gives each series of a file its subject, its labels, and those of them that it always shows.
pub(super) fn label(drafts: &mut [Draft], file: &mut FileDrafts) {
    let mut everywhere = drafts.first().map(|draft| draft.key.labels.clone()).unwrap_or_default();
    everywhere.retain(|label| drafts.iter().all(|draft| draft.key.labels.contains(label)));
    let is_shown = |label: &&Label| match label.shown {
        _ if file.options.groups_by(&label.name) && label.shown != Shown::WhereNeeded => true,
        Shown::Always => true,
        Shown::WhereItVaries | Shown::Inferred => !everywhere.contains(label),
        Shown::WhereNeeded | Shown::Constant | Shown::Undecided => false,
    };
    for draft in &mut *drafts {
        let shown = |of_commit: bool| {
            let is_wanted = |label: &&Label| label.name.eq_ignore_ascii_case(COMMIT) == of_commit;
            let labels = draft.key.labels.iter().filter(is_shown).filter(is_wanted);
            Vec::from_iter(labels.map(|it| qualifier(&it.name, &it.value)))
        };
        let ([mut commit, others], Draft { key, series, .. }) = ([true, false].map(shown), draft);
        match file.is(Feature::Export) {
            true => exported::restore(key, series),
            false => {
                (series.subject, series.labels, series.qualifiers) =
                    (key.subject(), key.to_labels(), others)
            }
        }
        // An export may have its commits as points, and so not in its names.
        commit.retain(|it| {
            !series.qualifiers.iter().flat_map(|it| it.split(", ")).any(|own| own == it)
        });
        series.qualifiers.extend(commit);
    }
    if !file.is(Feature::Export) {
        note_near_namesakes(drafts, file);
    }
}

/// Gives every series a name that no other has. `shown` are the labels that paths and logs gave.
/// Series of several files are told apart by their labels where those files were to be joined or
/// sorted by labels, and otherwise by their files.
pub(super) fn name(capture: &mut Capture, shown: &[&str], is_pooled: bool, is_table: bool) {
    let varying = Labels::varying(capture.series.iter().map(Series::labels));
    let shown = Vec::from_iter(shown.iter().copied().filter(|name| varying.contains(name)));
    capture.series.iter_mut().for_each(|series| show(series, &shown));
    let mut unpooled = BTreeSet::new();
    let files = Vec::from_iter(capture.series.iter().map(|series| series.parts[0].source));
    let all_namesakes = namesakes(capture);
    let are_rivals = |a: &usize, b: &usize| is_pooled || is_table || files[*a] == files[*b];
    for indices in all_namesakes.values().flat_map(|all| all.chunk_by(are_rivals)) {
        let all = Vec::from_iter(indices.iter().map(|&at| capture.series[at].labels.clone()));
        let mut names = Labels::names(&all);
        names.retain(|&it| it != OCCURRENCE && all.iter().any(|own| own.get(it) != all[0].get(it)));
        if is_pooled && !is_table && indices.iter().any(|&at| files[at] != files[indices[0]]) {
            unpooled.extend(names.iter().map(|name| name.to_string()));
        }
        let mut counts = HashMap::default();
        for &at in indices {
            let series = &mut capture.series[at];
            show(series, &names);
            // As when one command is run twice, or is given both in cycles and as a time.
            let count = counts.entry((series.name(), files[at])).or_insert(0);
            *count += 1;
            series.qualifiers.extend((*count > 1).then(|| count.to_string()));
        }
    }
    if !unpooled.is_empty() {
        let (names, remedy) = (listed(unpooled), "--ignore with that name joins them");
        note(capture, format!("files that differ in {names} are not pooled; {remedy}"));
    }
    name_by_file(capture);
}

fn show(series: &mut Series, names: &[&str]) {
    let labels = series.labels.iter().filter(|(name, _)| names.contains(name));
    let mut new = Vec::from_iter(labels.map(|(name, value)| qualifier(name, value)));
    new.retain(|it| {
        !series.qualifiers.contains(it) && series.subject.split(' ').all(|own| own != it)
    });
    series.qualifiers.extend(new);
}

fn note(capture: &mut Capture, message: String) {
    capture.warnings.push(Warning::new(WarningKind::Inferred, message));
}

fn namesakes(capture: &Capture) -> BTreeMap<String, Vec<usize>> {
    let mut by_name: BTreeMap<String, Vec<usize>> = BTreeMap::new();
    for (index, series) in capture.series.iter().enumerate() {
        by_name.entry(series.name()).or_default().push(index);
    }
    by_name.retain(|_, namesakes| namesakes.len() > 1);
    by_name
}

/// Adds to each series that shares its name the shortest part of its path that tells it apart.
fn name_by_file(capture: &mut Capture) {
    let by_name = namesakes(capture);
    let folder = |file: &str| {
        let folder = Path::new(file).parent().and_then(Path::file_name).unwrap_or_default();
        folder.to_string_lossy().into_owned()
    };
    for namesakes in by_name.values() {
        let file = |&at: &usize| capture.sources[capture.series[at].parts[0].source].file.as_str();
        let ways: [fn(&str) -> String; 3] = [key::stem, folder, str::to_owned];
        let labelled = ways.map(|label| Vec::from_iter(namesakes.iter().map(file).map(label)));
        let distinct =
            |all: &[String]| BTreeSet::from_iter(all.iter().filter(|it| !it.is_empty())).len();
        let labels = labelled.iter().find(|all| distinct(all) == all.len()).unwrap_or(&labelled[2]);
        for (&index, label) in namesakes.iter().zip(labels) {
            capture.series[index].labels.add(FILE, &plain_text(label));
            capture.series[index].qualifiers.push(plain_text(label));
        }
    }
    let subject = match by_name.keys().next() {
        Some(name) if by_name.len() == 1 => format!("`{name}` is"),
        Some(name) => format!("`{name}` and {} more series are", by_name.len() - 1),
        None => return,
    };
    note(capture, format!("{subject} in several files, which are kept apart; --pool joins them"));
}

/// Names that may be one name, typed or saved in two ways.
fn note_near_namesakes(drafts: &[Draft], file: &mut FileDrafts) {
    let mut seen = HashMap::default();
    for name in drafts.iter().map(|draft| draft.series.name()) {
        if name.contains('\u{fffd}') {
            file.note("a name is not UTF-8; for a Windows file pass --encoding windows-1252");
        }
        let other = seen.insert(name.to_lowercase(), name.clone());
        if let Some(other) = other.filter(|other| *other != name) {
            let (other, name) = (excerpt(&other), excerpt(&name));
            file.note(format!("{other} and {name} differ only in case, and are kept apart"));
        }
    }
}
