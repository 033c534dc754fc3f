//! What a comparison reports.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::adjusted::Adjusted;
use crate::model::{Labels, Origin, Unit, Warning};
use crate::stats::{Interval, Verdict};

/// One series on both sides. Each pair of values is the base's, then the new side's.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SeriesComparison {
    /// The base's name for it.
    pub name: String,
    /// Its labels, but for those in which the two sides differ.
    pub labels: Labels,
    /// Those in which they do, such as the build.
    pub differing_labels: BTreeMap<String, [String; 2]>,
    /// The number of replicates.
    pub replicates: [usize; 2],
    /// The unit of the means.
    pub unit: Unit,
    /// `Some` where a side was not measured on hardware.
    pub origin: [Option<Origin>; 2],
    /// The number of samples.
    pub n: [usize; 2],
    /// The arithmetic mean.
    pub mean: [f64; 2],
    /// 100 · sd / mean.
    pub cv_pct: [Option<f64>; 2],
    /// The new mean less the base's, in percent of the base's.
    pub diff_pct: Option<f64>,
    /// Its interval at 1 − 2α, on which the verdict rests.
    pub tost_ci_pct: Interval,
    /// Its interval at 1 − α.
    pub welch_ci_pct: Interval,
    /// The larger p-value of the two one-sided tests.
    pub p_tost: Option<f64>,
    /// The p-value of equal means, by Welch's test.
    pub p_welch: Option<f64>,
    /// The same, adjusted for the number of series by Holm's method.
    pub p_welch_holm: Option<f64>,
    /// The p-value of the Mann-Whitney test.
    pub p_mann_whitney: f64,
    /// The same, adjusted likewise.
    pub p_mann_whitney_holm: Option<f64>,
    /// The verdict on the raw means. See also [`decisive`](Self::decisive).
    pub verdict: Verdict,
    /// Why it is inconclusive.
    pub reason: Option<&'static str>,
    /// The samples a side that would settle it, if the estimate holds.
    pub n_needed: Option<u64>,
    /// The samples a side that would show equivalence, if the means are equal.
    pub n_needed_if_equal: Option<u64>,
    /// For a rejection loop, the comparison by cost per attempt.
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
#[non_exhaustive]
pub struct GeometricMean {
    /// How many series it is of.
    pub series: usize,
    /// Above 1 is slower.
    pub ratio: f64,
    /// 100 · (ratio − 1).
    pub diff_pct: f64,
}

/// The result of [`compare`](super::compare).
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// The series that both sides have, in the base's order.
    pub series: Vec<SeriesComparison>,
    /// From reading both sides, and from comparing them.
    pub warnings: Vec<Warning>,
    /// As in the options.
    pub margin_pct: f64,
    /// As in the options.
    pub alpha: f64,
    /// Over all series.
    pub geometric_mean: Option<GeometricMean>,
    /// Without the inconclusive series, one of which can swamp the rest.
    pub geometric_mean_conclusive: Option<GeometricMean>,
    /// The names of the base's series that have no partner.
    pub only_in_base: Vec<String>,
    /// The same for the new side.
    pub only_in_new: Vec<String>,
    /// The boards that each side's files name.
    pub board_ids: [BTreeSet<String>; 2],
    /// `None` unless both sides name their board.
    pub same_board: Option<bool>,
}

impl Comparison {
    pub(crate) fn origins(&self) -> impl Iterator<Item = Option<Origin>> {
        self.series.iter().flat_map(|row| row.origin)
    }
}
