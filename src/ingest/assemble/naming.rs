//! A series' name: what was timed, and the labels that tell it from its neighbours.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

use crate::ingest::builder::drafts::Draft;
use crate::ingest::key::{self, Label};
use crate::ingest::options::COMMIT;
use crate::ingest::schema::exported;
use crate::ingest::{Feature, FileDrafts, Shown, excerpt, listed};
use crate::model::{
    Capture, FILE, Labels, OCCURRENCE, Series, Warning, WarningKind, plain_text, qualifier,
};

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
        let (commit, others): (Vec<_>, Vec<_>) = (draft.key.labels.iter().filter(is_shown))
            .partition(|label| label.name.eq_ignore_ascii_case(COMMIT));
        let shown = |labels: Vec<&Label>| {
            Vec::from_iter(labels.iter().map(|it| qualifier(&it.name, &it.value)))
        };
        let (commit, others) = (shown(commit), shown(others));
        if file.is(Feature::Export) {
            exported::restore(draft);
        } else {
            let Draft { key, series, .. } = draft;
            (series.subject, series.labels, series.qualifiers) =
                (key.subject(), key.to_labels(), others);
        }
        // An export may have its commits as points, and so not in its names.
        let said = draft.series.qualifiers.join(", ");
        draft
            .series
            .qualifiers
            .extend(commit.into_iter().filter(|it| !said.split(", ").any(|own| own == it)));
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
        names.retain(|&name| {
            name != OCCURRENCE && all.iter().any(|it| it.get(name) != all[0].get(name))
        });
        if is_pooled && !is_table && indices.iter().any(|&at| files[at] != files[indices[0]]) {
            unpooled.extend(names.iter().map(|name| name.to_string()));
        }
        let mut counts = HashMap::new();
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
        let names = listed(unpooled);
        note(
            capture,
            format!(
                "files that differ in {names} are not pooled; --ignore with that name joins them"
            ),
        );
    }
    name_by_file(capture);
}

fn show(series: &mut Series, names: &[&str]) {
    let labels = series.labels.iter().filter(|(name, _)| names.contains(name));
    let mut new = Vec::from_iter(labels.map(|(name, value)| qualifier(name, value)));
    new.retain(|qualifier| {
        !series.qualifiers.contains(qualifier)
            && !series.subject.split(' ').any(|it| it == qualifier)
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
        let labelled = ways.map(|label| namesakes.iter().map(file).map(label).collect::<Vec<_>>());
        let tells_apart = |labels: &&Vec<String>| {
            let distinct: BTreeSet<_> = labels.iter().filter(|label| !label.is_empty()).collect();
            distinct.len() == labels.len()
        };
        let labels = labelled.iter().find(tells_apart).unwrap_or(&labelled[2]);
        for (&index, label) in namesakes.iter().zip(labels) {
            let (series, label) = (&mut capture.series[index], plain_text(label));
            series.labels.add(FILE, &label);
            series.qualifiers.push(label);
        }
    }
    if let Some(name) = by_name.keys().next() {
        let others = match by_name.len() {
            1 => " is".to_owned(),
            count => format!(" and {} more series are", count - 1),
        };
        note(
            capture,
            format!("`{name}`{others} in several files, which are kept apart; --pool joins them"),
        );
    }
}

/// Names that may be one name, typed or saved in two ways.
fn note_near_namesakes(drafts: &[Draft], file: &mut FileDrafts) {
    let mut seen = HashMap::new();
    for name in drafts.iter().map(|draft| draft.series.name()) {
        if name.contains('\u{fffd}') {
            file.note("a name is not UTF-8; for a Windows file pass --encoding windows-1252");
        }
        if let Some(other) = seen.insert(name.to_lowercase(), name.clone()).filter(|it| *it != name)
        {
            let (other, name) = (excerpt(&other), excerpt(&name));
            file.note(format!("{other} and {name} differ only in case, and are kept apart"));
        }
    }
}
