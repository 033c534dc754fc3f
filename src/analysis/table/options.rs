use serde::Serialize;

use crate::analysis::compare::CompareOptions;
use crate::model::{InvalidInput, validate};

/// What the cells of a table hold.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Statistic {
    /// For signing, the expected time at a common rate of rejection, where that can be had.
    #[default]
    Mean,
    /// The median.
    #[serde(alias = "median")]
    P50,
    /// The 99th percentile.
    P99,
    /// The peak stack that the capture states, in bytes.
    Stack,
}

/// What to tabulate. Start from [`across`](Self::across).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TableOptions {
    /// The label whose values are the columns.
    pub across: String,
    /// The column that the others are measured against. `None` is the first.
    pub baseline: Option<String>,
    /// What the cells hold.
    pub statistic: Statistic,
    /// Turns times into cycles, at each series' own clock.
    pub cycles: bool,
    /// The largest difference that does not matter, in percent of the baseline.
    pub margin: f64,
    /// As in a comparison. It is held over the whole table.
    pub alpha: f64,
    /// Gives the textbook intervals, whatever the order or the replicates show.
    pub independent: bool,
    /// The seed of the fits to signing times.
    pub seed: u64,
}

impl TableOptions {
    /// The means, with a column for each value of `label`.
    pub fn across(label: &str) -> Self {
        let CompareOptions { margin, alpha, independent, seed, .. } = CompareOptions::default();
        let (across, statistic) = (label.into(), Statistic::default());
        Self { across, baseline: None, statistic, cycles: false, margin, alpha, independent, seed }
    }

    pub(super) fn validate(&self) -> Result<(), InvalidInput> {
        validate::between("the margin", self.margin, 0.0, f64::INFINITY)?;
        validate::between("alpha", self.alpha, 0.0, 0.5)
    }
}
