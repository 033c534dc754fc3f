//! What a table reports.

use serde::Serialize;

use super::options::Statistic;
use crate::contrast::RawRatio;
use crate::model::{Labels, Origin, Unit, Warning};
use crate::signing::SigningCost;
use crate::stats::{Basis, Interval, Verdict};

/// The result of [`table`](super::table).
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct TableResult {
    /// The cells, row by row. One that the capture lacks is left out.
    pub series: Vec<TableCell>,
    /// From reading the capture, and what may make a ratio mislead.
    pub warnings: Vec<Warning>,
    /// The label of the columns.
    pub across: String,
    /// Its values: the baseline, then the others in input order.
    pub columns: Vec<String>,
    /// The column that the others are measured against.
    pub baseline: String,
    /// As in the options.
    pub statistic: Statistic,
    /// As in the options.
    pub margin_pct: f64,
    /// As in the options.
    pub alpha: f64,
    /// As in the options.
    pub paired: bool,
    /// How far silicon may differ from the emulator, in percent, where a cell and its baseline ran
    /// in one.
    pub model_error_pct: Option<f64>,
    /// One for each column, where some row has a ratio in all of them.
    pub geometric_mean: Vec<ColumnMean>,
}

/// One series, against the baseline of its row.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct TableCell {
    /// The series' name.
    pub name: String,
    /// Its labels.
    pub labels: Labels,
    /// The name of its row.
    pub row: String,
    /// Its value of the columns' label.
    pub column: String,
    /// Of `value`: `us`, `cycles` or `bytes`.
    pub unit: Option<&'static str>,
    /// `Some` where the samples were not measured on hardware.
    pub origin: Option<Origin>,
    /// The number of samples.
    pub n: usize,
    /// The number of replicates that they come from.
    pub replicates: usize,
    /// What the intervals treat as one observation.
    pub basis: Basis,
    /// The statistic.
    pub value: f64,
    /// Its 95% interval.
    pub ci: Interval,
    /// `value` over the baseline's, so above 1 is slower. `None` in a row with no baseline, and
    /// where either read zero or failed its self-check.
    pub ratio: Option<f64>,
    /// Its interval, at 1 − 2α.
    pub ratio_ci: Interval,
    /// `None` for the baseline, and in a row with none.
    pub verdict: Option<Verdict>,
    /// Why the verdict is inconclusive.
    pub reason: Option<&'static str>,
    /// The margin of its row.
    pub margin_pct: f64,
    /// The standard deviation from run to run that `ratio_ci` allows for.
    pub run_noise_pct: Option<f64>,
    /// The ratio of the plain means, where `ratio` is not that.
    pub raw: Option<RawRatio>,
    /// `Some` where `value` is the time expected at a common rate of rejection.
    pub signing: Option<SigningCost>,
    /// Why a series with a rejection loop has its raw mean as `value`.
    pub raw_because: Option<String>,
    /// The least sample. `None` where each sample is the mean of a batch of calls.
    pub min: Option<f64>,
    /// The greatest sample, likewise.
    pub max: Option<f64>,
    /// The peak stack that its files state.
    pub stack_bytes: Option<u64>,
    /// The size of its scheme's code and constants, without the hashes.
    pub flash_bytes: Option<u64>,
    /// The share of its cycles that hashes took.
    pub hashing_pct: Option<f64>,
    /// The two parts of the row's name.
    #[serde(skip)]
    pub(crate) subject: String,
    #[serde(skip)]
    pub(crate) group: String,
    #[serde(skip)]
    pub(crate) time_unit: Unit,
}

/// The geometric mean of a column's ratios, over the rows that all columns share.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ColumnMean {
    /// Which column.
    pub column: String,
    /// How many rows it is over.
    pub rows: usize,
    /// Above 1 is slower.
    pub ratio: f64,
    /// The geometric means of the rows' own ends, since rows of one run may err together.
    pub ratio_ci: Interval,
}

impl TableResult {
    pub(crate) fn rows(&self) -> impl Iterator<Item = &[TableCell]> {
        self.series.chunk_by(|a, b| a.row == b.row)
    }

    pub(crate) fn origins(&self) -> impl Iterator<Item = Option<Origin>> {
        self.series.iter().map(|cell| cell.origin)
    }
}
