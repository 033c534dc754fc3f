//! The entries of a study that ask for a table or a history, and how they are printed.

use serde::{Deserialize, Deserializer};

use super::positive::Positive;
use crate::analysis::table::Statistic;
use crate::render::width_pt;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct TableEntry {
    pub id: String,
    pub title: Option<String>,
    /// Their ids. None is all of them.
    #[serde(default)]
    pub captures: Vec<String>,
    #[serde(default)]
    pub select: Vec<String>,
    pub across: String,
    pub baseline: Option<String>,
    #[serde(default)]
    pub statistic: Statistic,
    #[serde(default)]
    pub cycles: bool,
    #[serde(default)]
    pub paired: bool,
    #[serde(default)]
    pub attempts: bool,
    #[serde(default)]
    pub paper: bool,
    #[serde(default)]
    pub thousands: bool,
}

impl TableEntry {
    /// What is wrong with its keys, taken together.
    pub fn fault(&self) -> Option<&'static str> {
        if self.paper && (self.statistic != Statistic::Mean || self.attempts) {
            Some("has `paper`, which takes neither `statistic` nor `attempts`; make two tables")
        } else {
            (self.thousands && !self.paper).then_some("has `thousands`; add `paper = true`")
        }
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct HistoryEntry {
    pub id: String,
    pub title: Option<String>,
    #[serde(default)]
    pub captures: Vec<String>,
    #[serde(default)]
    pub select: Vec<String>,
    pub along: String,
    pub margin_pct: Option<Positive>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct PrintEntry {
    #[serde(default, rename = "width", deserialize_with = "width")]
    pub width_pt: Option<f64>,
    #[serde(default)]
    pub bare: bool,
}

fn width<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<f64>, D::Error> {
    width_pt(&String::deserialize(deserializer)?).map(Some).map_err(serde::de::Error::custom)
}
