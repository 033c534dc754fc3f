//! Settles, from the whole file, the columns that its first rows left open. Their rows were kept
//! apart meanwhile, and are joined where the column is no label.

use crate::ingest::{builder::numbering::Numbering, key::Label, prelude::*};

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
    if open.is_empty() {
        return;
    }
    let settled = |&at: &usize| {
        let mut key = file.drafts[at].key.folded();
        key.labels.retain(|label| label.shown != Shown::Undecided);
        (key, file.drafts[at].series.unit)
    };
    // The rows of each series that the open columns part.
    let parted = grouped(0..file.drafts.len(), settled).into_iter().filter(|it| it.len() > 1);
    let series = Vec::from_iter(parted.map(|group| in_order(group, &file.drafts)));
    let verdicts =
        HashMap::from_iter(open.iter().map(|it| (it, verdict(it, &series, &file.drafts))));
    for Draft { key, .. } in &mut file.drafts {
        key.labels.retain(|it| it.shown != Shown::Undecided || verdicts[&it.name].is_some());
        for label in key.labels.iter_mut().filter(|it| it.shown == Shown::Undecided) {
            label.shown = verdicts[&label.name].unwrap_or(label.shown);
        }
    }
    let groups = grouped(file.drafts.drain(..), |draft| (draft.key.folded(), draft.series.unit));
    file.drafts.extend(groups.into_iter().map(joined));
}

/// The samples of some `drafts` in the order of the file: each one's position, draft and row.
fn in_order(some: impl IntoIterator<Item = usize>, drafts: &[Draft]) -> Vec<[u32; 3]> {
    let of = |at: usize| {
        drafts[at].series.positions.iter().zip(0..).map(move |it| [*it.0, at as u32, it.1])
    };
    let mut rows = Vec::from_iter(some.into_iter().flat_map(of));
    rows.sort();
    rows
}

/// One draft with the samples of `all`, which have lost the labels that told them apart.
fn joined(mut all: Vec<Draft>) -> Draft {
    if all.len() == 1 {
        return all.remove(0);
    }
    let mut joined = all[0].emptied();
    for [_, draft, row] in in_order(0..all.len(), &all) {
        joined.series.push(all[draft as usize].series.sample(row as usize));
    }
    Draft { numbering: Numbering::joined(all.into_iter().map(|it| it.numbering)), ..joined }
}

/// Says which columns are labels by their values alone.
pub(super) fn explain(file: &mut FileDrafts) {
    let mut inferred = names(Shown::Inferred, &file.drafts);
    inferred.retain(|name| values(name, &file.drafts).windows(2).any(|two| two[0] != two[1]));
    inferred.retain(|name| !file.options.is_named_label(name));
    for name in inferred {
        let (shown, remedy) =
            (excerpt(&name), format!("--ignore {} pools over it", shell_word(&name)));
        file.note(format!("{shown} looks like a setting, and tells series apart ({remedy})"));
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
                |it: &mut Label| it.shown == Shown::Constant && !is_any(kept, &it.name);
            for Label { name, value, .. } in Vec::from_iter(key.labels.extract_if(.., is_setting)) {
                let first = self.seen.entry((key.folded(), name.clone())).or_insert(value.clone());
                self.mixed.extend((*first != value).then_some(name));
            }
        }
    }

    pub fn warnings(self) -> impl Iterator<Item = Warning> {
        let remedy = "write format = 2 to keep them apart, or list it in the capture's `ignore`";
        self.mixed.into_iter().map(move |name| {
            let doubt =
                format!("the pooled files differ in {}, which may be a setting", excerpt(&name));
            Warning::new(WarningKind::Inferred, format!("{doubt}; {remedy}"))
        })
    }
}

/// How the column `name` is shown, if it is a label.
fn verdict(name: &str, series: &[Vec<[u32; 3]>], drafts: &[Draft]) -> Option<Shown> {
    let (values, has_repeats) = (values(name, drafts), drafts.iter().any(|draft| draft.len() > 1));
    let runs =
        series.iter().map(|rows| variation::runs(rows.iter().map(|it| values[it[1] as usize])));
    // With one value in each series it parts none here, but another file may have another value.
    let is_label =
        match (variation::of(&Vec::from_iter(runs)), variation::is_text(values.iter().copied())) {
            (Variation::Setting, _) => return Some(Shown::Inferred),
            (Variation::Outcome, _) => false,
            (_, true) => has_repeats || values.iter().all(|it| variation::is_name(it)),
            _ => has_repeats && values.iter().all(|it| *it == values[0] && it.parse() != Ok(0.0)),
        };
    is_label.then_some(Shown::Constant)
}
