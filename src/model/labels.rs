//! Labels: the named values that identify a series.

use serde::{Serialize, Serializer};
use unicode_normalization::UnicodeNormalization;

use crate::schemes;

pub(crate) const SCHEME: &str = "scheme";
pub(crate) const OPERATION: &str = "operation";
/// The label that tells the commands of `pqstat run` apart.
pub(crate) const SIDE: &str = "side";
/// Given only to series that nothing in their files tells apart.
pub(crate) const FILE: &str = "file";
/// Numbers the repeats, from 2, where one file has separate series with the same name.
pub(crate) const OCCURRENCE: &str = "occurrence";

/// Named values such as `scheme`, `operation` and `board`. Names are in lower case, and no value
/// is empty. In JSON they are an object of strings.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Labels(Vec<(String, String)>);

impl Labels {
    /// The value of the label `name`.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.iter().find(|(known, _)| *known == name).map(|(_, value)| value)
    }

    /// Each name and value: the scheme and the operation, then the others as the input has them.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }

    /// The labels for a bare name: a scheme and an operation if the catalog can split it, and
    /// otherwise an operation.
    pub(crate) fn of_name(name: &str) -> Self {
        let (scheme, operation) = schemes::known_parts(name).unwrap_or(("", name));
        Self::of(scheme, operation)
    }

    pub(crate) fn of(scheme: &str, operation: &str) -> Self {
        let mut labels = Self::default();
        labels.set(SCHEME, scheme);
        labels.set(OPERATION, operation);
        labels
    }

    /// An empty value takes the label away.
    pub(crate) fn set(&mut self, name: &str, value: &str) {
        let name = name.to_lowercase();
        self.0.retain(|(known, _)| *known != name);
        if !value.is_empty() {
            self.0.push((name, value.into()));
            self.0.sort_by_key(|(name, _)| (name != SCHEME, name != OPERATION));
        }
    }

    /// As [`set`](Self::set), but a name that is taken gets a number, so that no value is lost.
    pub(crate) fn add(&mut self, name: &str, value: &str) {
        let name = name.to_lowercase();
        let mut names = [name.clone()].into_iter().chain((2..).map(|n| format!("{name}_{n}")));
        let free = names.find(|name| self.get(name).is_none()).unwrap_or_default();
        self.set(&free, value);
    }

    pub(crate) fn scheme(&self) -> &str {
        self.get(SCHEME).unwrap_or_default()
    }

    pub(crate) fn operation(&self) -> &str {
        self.get(OPERATION).unwrap_or_default()
    }

    /// All but the scheme and the operation.
    pub(crate) fn others(&self) -> impl Iterator<Item = (&str, &str)> {
        self.iter().filter(|(name, _)| ![SCHEME, OPERATION].contains(name))
    }

    /// The names that any of `all` has, in order of first use.
    pub(crate) fn names<'a>(all: impl IntoIterator<Item = &'a Self>) -> Vec<&'a str> {
        let mut seen = std::collections::HashSet::new();
        let mut names: Vec<&str> =
            all.into_iter().flat_map(Self::iter).map(|(name, _)| name).collect();
        names.retain(|name| seen.insert(*name));
        names.sort_by_key(|name| (*name != SCHEME, *name != OPERATION));
        names
    }

    /// The names that have more than one value among `all`. An absent label has no value.
    pub(crate) fn varying<'a>(all: impl IntoIterator<Item = &'a Self> + Clone) -> Vec<&'a str> {
        let mut names = Self::names(all.clone());
        names.retain(|name| {
            let mut values = all.clone().into_iter().filter_map(|labels| labels.get(name));
            values.next().is_some_and(|first| values.any(|value| value != first))
        });
        names
    }
}

impl Serialize for Labels {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter())
    }
}

/// A label as a series' name shows it. A bare number would say nothing, so it gets its name.
pub(crate) fn qualifier(name: &str, value: &str) -> String {
    let is_number = value.contains(|c: char| c.is_ascii_digit())
        && value.replace([',', ' '], "").parse::<f64>().is_ok();
    if is_number { format!("{name}={value}") } else { value.into() }
}

/// `text` without Unicode's Bidi_Control characters, which could make a terminal show the numbers
/// beside a name in reverse.
pub(crate) fn without_direction_marks(text: &str) -> String {
    let is_mark = |c| matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.replace(is_mark, "")
}

/// `text` on one line, in Unicode's NFC form, with each control character replaced by U+FFFD.
pub(crate) fn plain_text(text: &str) -> String {
    let text = without_direction_marks(text);
    let text = text.trim_matches('\0').trim().replace(['\t', '\n', '\r'], " ");
    text.replace(char::is_control, "\u{fffd}").nfc().collect()
}
