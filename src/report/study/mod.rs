//! What a study file may hold.

mod capture;
mod parse;
mod positive;
mod projections;

use std::collections::BTreeMap;

use serde::Deserialize;
use toml::Spanned;

pub(super) use self::capture::{CaptureEntry, Role};
use self::positive::Positive;
pub(super) use self::projections::{HistoryEntry, PrintEntry, TableEntry};
use crate::model::Series;
use crate::recovery::lattice::Grid;
use crate::schemes::identity;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Study {
    pub format: u32,
    pub title: String,
    pub credit: Option<String>,
    pub clock_mhz: Option<Positive>,
    pub margin_pct: Option<Positive>,
    pub run_noise_pct: Option<f64>,
    pub seed: Option<u64>,
    /// Whether to give the textbook intervals.
    #[serde(default)]
    pub independent: bool,
    pub device: Option<Device>,
    pub power: Option<Power>,
    /// The scheme that others are measured against.
    pub baseline: Option<String>,
    classical: Option<Vec<String>>,
    #[serde(rename = "capture")]
    pub captures: Vec<Spanned<CaptureEntry>>,
    #[serde(default, rename = "table")]
    pub tables: Vec<Spanned<TableEntry>>,
    #[serde(default, rename = "history")]
    pub histories: Vec<Spanned<HistoryEntry>>,
    #[serde(default)]
    pub print: PrintEntry,
    /// Asks for the lattice's tables and figures, even with no keys.
    pub lattice: Option<LatticeSettings>,
    /// Asks for both methods of recovery to be tried on simulated noise.
    #[serde(default)]
    pub noise_study: bool,
    pub reference: Option<Reference>,
    pub flash: Option<Flash>,
    #[serde(default)]
    pub quoted: Vec<Spanned<QuotedTable>>,
    #[serde(default, rename = "claim")]
    pub claims: Vec<Claims>,
    #[serde(default, rename = "discrepancy")]
    pub discrepancies: Vec<Spanned<Discrepancy>>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Device {
    pub name: String,
    pub ram_kib: Option<Positive>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Power {
    pub mw: Positive,
    pub source: String,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct LatticeSettings {
    pub grid: Option<Grid>,
    pub least_squares: Option<Spanned<LeastSquares>>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct LeastSquares {
    pub step: Grid,
    pub fine_step: Grid,
    pub bins: Option<u8>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Reference {
    pub name: String,
    pub source: String,
    pub cycles: Named<Positive>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Flash {
    pub source: String,
    pub kib: Named<Positive>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct QuotedTable {
    pub title: String,
    pub source: String,
    pub columns: Vec<String>,
    pub rows: Vec<Vec<String>>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Claims {
    pub about: String,
    pub tolerance: Positive,
    pub published: Named<f64>,
}

/// A published value that is known not to follow from the data, with the value that does.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Discrepancy {
    pub about: String,
    pub value: String,
    pub published: f64,
    pub recomputed: f64,
    pub tolerance: Positive,
    pub cause: String,
}

/// A TOML table whose keys are names.
pub(crate) type Named<T> = BTreeMap<Spanned<String>, T>;

/// The entries of `table` in the order they were written.
pub(super) fn in_order<T: Copy>(table: &Named<T>) -> Vec<(&str, T)> {
    let mut entries: Vec<_> = table.iter().collect();
    entries.sort_by_key(|(name, _)| name.span().start);
    entries.into_iter().map(|(name, value)| (name.get_ref().as_str(), *value)).collect()
}

impl Study {
    /// The study that a list of paths implies.
    pub fn of_paths() -> Self {
        Self { title: "Timing report".into(), ..Self::default() }
    }

    pub fn least_squares(&self) -> Option<&Spanned<LeastSquares>> {
        self.lattice.as_ref()?.least_squares.as_ref()
    }

    /// The captures with these ids, in that order. No ids are all of them.
    pub fn captures_named(&self, ids: &[String]) -> Vec<&CaptureEntry> {
        let all = || self.captures.iter().map(Spanned::get_ref);
        let named = ids.iter().filter_map(|id| all().find(|entry| entry.id == *id));
        if ids.is_empty() { all().collect() } else { named.collect() }
    }

    /// Such a capture is read along its label and in no other way, since it may have too many
    /// points for each to be a series.
    pub fn is_only_history(&self, capture: &CaptureEntry) -> bool {
        let lists = self.histories.iter().map(|history| &history.get_ref().captures);
        let mut followed = lists.flat_map(|ids| self.captures_named(ids));
        capture.roles.is_empty() && followed.any(|entry| entry.id == capture.id)
    }

    /// What the study quotes for `series` on its reference chip.
    pub fn reference_cycles(&self, series: &Series) -> Option<f64> {
        let spelling = identity(&series.labelled_subject());
        let mut quoted = self.reference.iter().flat_map(|reference| &reference.cycles);
        quoted.find(|(name, _)| identity(name.get_ref()) == spelling).map(|(_, cycles)| cycles.0)
    }

    /// By the study's globs where it has them, else by the catalog.
    pub fn is_classical(&self, series: &Series) -> bool {
        let Some(globs) = &self.classical else {
            return series.scheme().is_some_and(|found| found.scheme.is_classical);
        };
        let names = [series.labels.scheme().into(), series.qualified(series.labels.scheme())];
        let mut globs = globs.iter().map(|glob| wildmatch::WildMatch::new_case_insensitive(glob));
        globs.any(|glob| names.iter().any(|name: &String| glob.matches(name)))
    }
}
