//! Settles, from the whole file, the columns that its first rows left open. Their rows were kept
//! apart meanwhile, and are joined where the column is no label.

use std::collections::BTreeSet;

use foldhash::HashMap;

use crate::ingest::builder::drafts::Draft;
use crate::ingest::key::Label;
use crate::ingest::options::is_any;
use crate::ingest::variation::{self, Variation};
use crate::ingest::{FileDrafts, Key, Shown, excerpt, shell_word};
use crate::model::{Warning, WarningKind};

fn names(shown: Shown, drafts: &[Draft]) -> BTreeSet<String> {
    let labels = drafts.iter().flat_map(|draft| &draft.key.labels);
    labels.filter(|label| label.shown == shown).map(|label| label.name.clone()).collect()
}

/// The value of the label `name` in each draft, which is empty where it has none.
fn values<'a>(name: &str, drafts: &'a [Draft]) -> Vec<&'a str> {
    let value = |draft: &'a Draft| draft.key.labels.iter().find(|label| label.name == name);
    drafts.iter().map(|draft| value(draft).map_or("", |label| &*label.value)).collect()
}

pub(super) fn settle(file: &mut FileDrafts) {
    let open = names(Shown::Undecided, &file.drafts);
    if !open.is_empty() {
        let series = grouped(&file.drafts);
        let verdicts = open.iter().map(|name| (name, verdict(name, &series, &file.drafts)));
        let verdicts = HashMap::from_iter(verdicts);
        for Draft { key, .. } in &mut file.drafts {
            key.labels.retain(|it| it.shown != Shown::Undecided || verdicts[&it.name].is_some());
            for label in key.labels.iter_mut().filter(|it| it.shown == Shown::Undecided) {
                label.shown = verdicts[&label.name].unwrap_or(label.shown);
            }
        }
        rejoin(file);
    }
}

/// Joins the drafts that have lost the labels that told them apart.
fn rejoin(file: &mut FileDrafts) {
    let groups = groups_by(&file.drafts, Key::folded);
    let mut drafts = Vec::from_iter(file.drafts.drain(..).map(Some));
    let mut take =
        |group: Vec<usize>| group.into_iter().filter_map(|at| drafts[at].take()).collect();
    file.drafts.extend(groups.into_iter().map(|group| Draft::joined(take(group))));
}

/// Says which columns are labels by their values alone.
pub(super) fn explain(file: &mut FileDrafts) {
    let mut inferred = names(Shown::Inferred, &file.drafts);
    inferred.retain(|name| values(name, &file.drafts).windows(2).any(|two| two[0] != two[1]));
    inferred.retain(|name| !file.options.is_named_label(name));
    for name in inferred {
        let (shown, word) = (excerpt(&name), shell_word(&name));
        file.note(format!(
            "{shown} looks like a setting, and tells series apart (--ignore {word} pools over it)"
        ));
    }
}

/// In a study of format 1, an unknown column with one value in each file is no label, so that the
/// files that it pools stay pooled.
#[derive(Default)]
pub(super) struct PooledSettings {
    /// The first value of each setting in each series.
    seen: HashMap<(Key, String), String>,
    /// The settings that had another value too.
    mixed: BTreeSet<String>,
}

impl PooledSettings {
    /// Takes such labels off `file`, except `kept`. `is_pooled` says that it joins earlier files.
    pub fn take(&mut self, file: &mut FileDrafts, kept: Option<&str>, is_pooled: bool) {
        if !is_pooled {
            self.seen.clear();
        }
        for Draft { key, .. } in &mut file.drafts {
            let is_setting =
                |label: &mut Label| label.shown == Shown::Constant && !is_any(kept, &label.name);
            for Label { name, value, .. } in Vec::from_iter(key.labels.extract_if(.., is_setting)) {
                let first = self.seen.entry((key.folded(), name.clone())).or_insert(value.clone());
                self.mixed.extend((*first != value).then_some(name));
            }
        }
    }

    pub fn warnings(self) -> impl Iterator<Item = Warning> {
        self.mixed.into_iter().map(|name| {
            let message = format!(
                "the pooled files differ in {}, which may be a setting; write format = 2 to keep \
                 them apart, or list it in the capture's `ignore`",
                excerpt(&name)
            );
            Warning::new(WarningKind::Inferred, message)
        })
    }
}

/// The drafts that have one unit and one `key`, in order of first use.
fn groups_by(drafts: &[Draft], key: impl Fn(&Key) -> Key) -> Vec<Vec<usize>> {
    let (mut places, mut groups) = (HashMap::default(), Vec::new());
    for (index, draft) in drafts.iter().enumerate() {
        let place = *places.entry((key(&draft.key), draft.series.unit)).or_insert(groups.len());
        groups.resize(places.len(), Vec::new());
        groups[place].push(index);
    }
    groups
}

/// For each series that the open columns part, the draft of each of its rows in turn.
fn grouped(drafts: &[Draft]) -> Vec<Vec<u32>> {
    let settled = |key: &Key| {
        let mut key = key.folded();
        key.labels.retain(|label| label.shown != Shown::Undecided);
        key
    };
    let in_order = |group: Vec<usize>| {
        let rows = group.iter().flat_map(|&at| {
            drafts[at].series.positions.iter().map(move |&position| (position, at as u32))
        });
        let mut rows = Vec::from_iter(rows);
        rows.sort();
        rows.into_iter().map(|(_, draft)| draft).collect()
    };
    groups_by(drafts, settled).into_iter().filter(|group| group.len() > 1).map(in_order).collect()
}

/// How the column `name` is shown, if it is a label.
fn verdict(name: &str, series: &[Vec<u32>], drafts: &[Draft]) -> Option<Shown> {
    let values = values(name, drafts);
    let runs =
        series.iter().map(|rows| variation::runs(rows.iter().map(|&at| values[at as usize])));
    let has_repeats = drafts.iter().any(|draft| draft.series.values.len() > 1);
    // With one value in each series it parts none here, but another file may have another value.
    let is_label = match variation::of(&Vec::from_iter(runs)) {
        Variation::Setting => return Some(Shown::Inferred),
        Variation::Outcome => false,
        _ if variation::is_text(values.iter().copied()) => {
            has_repeats || values.iter().all(|it| variation::is_name(it))
        }
        _ => {
            has_repeats
                && values.iter().all(|value| *value == values[0])
                && values[0].parse() != Ok(0.0)
        }
    };
    is_label.then_some(Shown::Constant)
}
