//! What a reader knows of a series when it meets one of its samples.

use std::path::Path;

use foldhash::HashMap;
use serde_json::Value;
use unicode_normalization::UnicodeNormalization;

use super::source::gzip;
use crate::model::{Labels, OCCURRENCE, SCHEME, plain_text};
use crate::schemes::spelling::{is_among, normalised};
use crate::schemes::{self, Mention, known_parts, operations_in, scheme_in};

/// In a study of format 1, any other scheme that only a file's name gives is not in a series' name.
const SHOWN_IN_FORMAT_1: &str = "ML-KEM- Kyber HQC- ML-DSA- Dilithium Falcon- FN-DSA-";

/// Empty parts are absent.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Key {
    /// With its level.
    pub scheme: String,
    pub operation: String,
    /// A command or a benchmark's name, which may stand for both.
    pub name: String,
    pub labels: Vec<Label>,
    /// For a row that begins with `#`, the key of the rest of it.
    pub uncommented: Option<Box<Key>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Label {
    /// As the file writes it.
    pub name: String,
    pub value: String,
    pub shown: Shown,
}

/// When a series' name shows a label.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Shown {
    Always,
    WhereItVaries,
    /// Only where two series would otherwise have one name.
    WhereNeeded,
    /// As `WhereItVaries`, for a column that is a label by its values. A note says so.
    Inferred,
    /// As `WhereNeeded`, for such a column that has one value in each series.
    Constant,
    /// From a column that the first rows leave open. It may turn out to be no label.
    Undecided,
}

impl Key {
    pub fn new(scheme: &str, operation: &str) -> Self {
        Self { scheme: plain_text(scheme), operation: plain_text(operation), ..Self::default() }
    }

    /// As [`new`](Self::new), with a scheme of the catalog in its usual spelling.
    pub fn usual(scheme: &str, operation: &str) -> Self {
        let is_only_a_scheme = known_parts(scheme).is_some_and(|(_, rest)| rest.is_empty());
        let usual = scheme_in(scheme).filter(|_| is_only_a_scheme).map(|found| found.name());
        Self::new(usual.as_deref().unwrap_or(scheme), operation)
    }

    pub fn named(name: &str) -> Self {
        Self { name: plain_text(name), ..Self::default() }
    }

    /// Adds a label, unless its value is empty.
    pub fn label(&mut self, name: &str, value: &str, shown: Shown) {
        let label = Label { name: plain_text(name), value: plain_text(value), shown };
        self.labels.extend((!label.value.is_empty()).then_some(label));
    }

    /// Counts this benchmark among the `earlier` ones of its file, and marks a name that came before.
    pub fn count_occurrence(&mut self, earlier: &mut HashMap<Key, usize>) {
        if let count @ 2.. = earlier.entry(self.folded()).and_modify(|it| *it += 1).or_insert(1) {
            self.label(OCCURRENCE, &count.to_string(), Shown::WhereNeeded);
        }
    }

    /// Adds a label for each parameter of a benchmark.
    pub fn parameters(&mut self, all: impl IntoIterator<Item = (String, Value)>, shown: Shown) {
        for (name, value) in all {
            self.label(&name, value.as_str().unwrap_or(&value.to_string()), shown);
        }
    }

    /// Adds a label from outside the row, which the row's own outranks.
    pub fn label_unless_present(&mut self, name: &str, value: &str) {
        if !self.labels.iter().any(|label| label.name.eq_ignore_ascii_case(name)) {
            self.label(name, value, Shown::WhereNeeded);
        }
    }

    /// What was timed: `ML-KEM-512 keygen`.
    pub fn subject(&self) -> String {
        let parts = [&self.scheme, &self.name, &self.operation];
        parts.into_iter().filter(|part| !part.is_empty()).cloned().collect::<Vec<_>>().join(" ")
    }

    /// Every part that the file wrote, for a message or a comparison of names.
    pub fn text(&self) -> String {
        let text = self.labels.iter().fold(self.subject(), |text, label| text + " " + &label.value);
        text.trim().into()
    }

    /// Equal for keys that are one series.
    pub fn folded(&self) -> Self {
        let (scheme, operation) = (fold(&self.scheme), fold(&self.operation));
        Self { scheme, operation, name: fold(&self.name), ..self.clone() }
    }

    pub fn to_labels(&self) -> Labels {
        let mut labels = match [&self.scheme, &self.name, &self.operation].map(String::as_str) {
            ["", name, ""] | ["", "", name] => Labels::of_name(name),
            [name, "", ""] if known_parts(name).is_some() => Labels::of_name(name),
            ["", first, last] | [first, "", last] | [first, last, _] => Labels::of(first, last),
        };
        self.labels.iter().for_each(|label| labels.add(&label.name, &label.value));
        labels
    }

    /// Fills in what the rows leave unsaid from the file's path. Only a scheme or an operation is
    /// added to a name that the rows began, so that `old.csv` still matches `new.csv`.
    pub fn complete(&mut self, file: &str, follows_format_1: bool) {
        let (stem, pqm4) = (plain_text(&stem(file)), pqm4_folders(file));
        if self.subject().is_empty() {
            self.name = stem;
        } else if self.scheme.is_empty() && self.name.is_empty() {
            let folder = pqm4.map(|(scheme, _)| scheme);
            let is_shown =
                |it: &Mention| !follows_format_1 || is_among(it.scheme.name, SHOWN_IN_FORMAT_1);
            match (scheme_in(&stem).or(folder.and_then(scheme_in)), folder) {
                _ if schemes::mention(&self.operation).is_some_and(|own| own.is_complete()) => {}
                (Some(found), _) if is_shown(&found) => self.scheme = found.name(),
                (_, Some(folder)) => self.scheme = plain_text(folder),
                (Some(found), None) => self.label(SCHEME, &found.name(), Shown::WhereNeeded),
                (None, None) => {}
            }
        } else if self.operation.is_empty()
            && operations_in(&self.subject()).is_empty()
            && let [operation] = operations_in(&stem)[..]
        {
            self.operation = operation.into();
        }
        if let Some((_, implementation)) = pqm4 {
            self.label_unless_present("implementation", implementation);
        }
    }
}

/// Case and punctuation are slips of the hand only in a name that the catalog knows. Elsewhere
/// they may be all that tells two things apart, as in `sort -r` and `sort -R`.
pub(super) fn fold(name: &str) -> String {
    let plain: String = name.nfkc().collect();
    let lower = plain.to_lowercase();
    let is_known = known_parts(&plain).or(known_parts(&lower)).is_some();
    // No name holds a control character, so none can be taken for a folded one.
    if is_known { format!("\0{}", normalised(&lower)) } else { name.into() }
}

/// The algorithm with its level, said once however the two cells share it out.
pub(crate) fn scheme(algorithm: &str, level: &str) -> String {
    // A spreadsheet may have saved 512 as 512.0 or 5.12E+02.
    let number = level.parse::<f64>().ok().filter(|number| number.fract() == 0.0 && *number < 1e9);
    let level = number.map_or_else(|| level.to_owned(), |number| number.to_string());
    let is_category = is_among(&level, "1 2 3 4 5") && scheme_in(algorithm).is_some();
    let is_said = (algorithm.strip_suffix(&level))
        .is_some_and(|rest| !rest.ends_with(|c: char| c.is_ascii_digit()));
    if level.is_empty() || is_among(&level.to_lowercase(), "- n/a na") || is_category || is_said {
        algorithm.into()
    } else if algorithm.is_empty()
        || number.is_none() && normalised(&level).starts_with(&normalised(algorithm))
    {
        level
    } else {
        format!("{algorithm}-{level}")
    }
}

/// The file's name without its folder and extension.
pub(super) fn stem(file: &str) -> String {
    let file = gzip::without_suffix(file);
    Path::new(file).file_stem().map_or(file.into(), |stem| stem.to_string_lossy().into_owned())
}

/// The path without the extension that names its format. `.r2` may instead number a run.
pub(super) fn without_extension(file: &str) -> &str {
    let file = gzip::without_suffix(file);
    let extension = Path::new(file).extension().and_then(|it| it.to_str());
    let extension = extension.filter(|it| it.chars().all(char::is_alphabetic));
    &file[..file.len() - extension.map_or(0, |it| it.len() + 1)]
}

/// pqm4 files its results under `crypto_kem/SCHEME/IMPLEMENTATION/`.
fn pqm4_folders(file: &str) -> Option<(&str, &str)> {
    let mut folders = Path::new(file).iter().rev().skip(1).map(|folder| folder.to_str());
    let (implementation, scheme) = (folders.next()??, folders.next()??);
    is_among(folders.next()??, "crypto_kem crypto_sign").then_some((scheme, implementation))
}
