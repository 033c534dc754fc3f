//! What a comparison reports.

use std::collections::BTreeSet;

use serde::Serialize;

use super::adjusted::Adjusted;
use crate::model::{Origin, Unit, Warning};
use crate::stats::{Interval, Verdict};

#[derive(Clone, Debug, Serialize)]
pub(crate) struct SeriesComparison {
    pub name: String,
    pub unit: Unit,
    pub origin: [Option<Origin>; 2],
    pub n: [usize; 2],
    pub mean: [f64; 2],
    pub cv_pct: [Option<f64>; 2],
    pub diff_pct: Option<f64>,
    /// At 1 − 2α.
    pub tost_ci_pct: Interval,
    /// At 1 − α.
    pub welch_ci_pct: Interval,
    pub p_tost: Option<f64>,
    pub p_welch: Option<f64>,
    pub p_welch_holm: Option<f64>,
    pub p_mann_whitney: f64,
    pub p_mann_whitney_holm: Option<f64>,
    pub verdict: Verdict,
    pub reason: Option<&'static str>,
    pub n_needed: Option<u64>,
    pub n_needed_if_equal: Option<u64>,
    pub adjusted: Option<Adjusted>,
    /// Why a rejection-sampled series has no adjusted result.
    pub adjusted_withheld: Option<String>,
}

impl SeriesComparison {
    /// The verdict and difference that a gate acts on: the adjusted ones, where there are any.
    pub fn decisive(&self) -> (Verdict, Option<f64>) {
        self.adjusted.as_ref().map_or((self.verdict, self.diff_pct), |adjusted| {
            (adjusted.verdict, Some(adjusted.diff_pct))
        })
    }
}

/// The geometric mean of the ratios new / base, as a change.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct GeometricMean {
    pub series: usize,
    pub ratio: f64,
    pub diff_pct: f64,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Comparison {
    pub series: Vec<SeriesComparison>,
    pub warnings: Vec<Warning>,
    pub margin_pct: f64,
    pub alpha: f64,
    pub geometric_mean: Option<GeometricMean>,
    /// Without the inconclusive series, one of which can swamp the rest.
    pub geometric_mean_conclusive: Option<GeometricMean>,
    pub only_in_base: Vec<String>,
    pub only_in_new: Vec<String>,
    pub board_ids: [BTreeSet<String>; 2],
    /// `None` unless both sides name their board.
    pub same_board: Option<bool>,
}

impl Comparison {
    pub fn origins(&self) -> impl Iterator<Item = Option<Origin>> {
        self.series.iter().flat_map(|row| row.origin)
    }
}
