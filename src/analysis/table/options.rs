//! What `table` is asked.

use serde::Serialize;

use crate::analysis::compare::CompareOptions;
use crate::contrast::Decision;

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
    /// The code and constants of the whole implementation, in bytes, where the capture states them.
    Flash,
}

impl Statistic {
    pub(crate) fn is_in_bytes(self) -> bool {
        matches!(self, Self::Stack | Self::Flash)
    }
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
    /// Gives cycles: the log's own, or else the times at each series' clock.
    pub cycles: bool,
    /// The largest difference that does not matter, in percent of the baseline.
    pub margin: f64,
    /// Other margins, for the rows whose names match a glob.
    pub margins: Vec<(String, f64)>,
    /// As in a comparison. It is held over the whole table.
    pub alpha: f64,
    /// As in a comparison.
    pub run_noise: Option<f64>,
    /// All columns ran the same inputs in the same order.
    pub paired: bool,
    /// Gives the textbook figures: plain means, and their sampling error alone.
    pub independent: bool,
    /// The seed of the fits to signing times.
    pub seed: u64,
}

impl TableOptions {
    /// The means, with a column for each value of `label`.
    pub fn across(label: &str) -> Self {
        Self::deciding_as(label, CompareOptions::default())
    }

    /// The same, with the margins and the errors of a comparison.
    pub(crate) fn deciding_as(label: &str, options: CompareOptions) -> Self {
        let CompareOptions { margin, margins, alpha, run_noise, paired, independent, seed, .. } =
            options;
        let (across, baseline, statistic, cycles) = (label.into(), None, Statistic::Mean, false);
        Self {
            across,
            baseline,
            statistic,
            cycles,
            margin,
            margins,
            alpha,
            run_noise,
            paired,
            independent,
            seed,
        }
    }

    pub(super) fn decision(&self) -> Decision<'_> {
        let &Self { margin, ref margins, alpha, run_noise, independent, paired, seed, .. } = self;
        Decision { margin, margins, alpha, run_noise, independent, paired, seed }
    }
}
