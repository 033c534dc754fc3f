//! What a comparison reports of one series.

use std::collections::BTreeMap;

use serde::Serialize;

use super::adjusted::Adjusted;
use crate::model::{Labels, Origin, Unit};
use crate::stats::{Basis, Interval, Verdict};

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
    /// The p-value of equal means, by Welch's test, or by the paired t-test.
    pub p_welch: Option<f64>,
    /// The same, adjusted for the number of series by Holm's method.
    pub p_welch_holm: Option<f64>,
    /// The p-value of the Mann-Whitney test, which takes all samples as independent. No verdict
    /// rests on it.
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
    /// The new mean over the base's: above 1 is slower.
    pub ratio: Option<f64>,
    /// Its interval at 1 − 2α, with the uncertainty of both means.
    pub ratio_ci: Interval,
    /// One for each quantile in the options.
    pub quantiles: Vec<QuantileComparison>,
    /// The margin of this series.
    pub margin_pct: f64,
    /// What the intervals take as their unit.
    pub basis: [Basis; 2],
    /// How many independent samples, or pairs, would give the same error.
    pub effective_n: [f64; 2],
    /// The p-value that `different` rests on, adjusted for the whole comparison by Holm's method.
    pub p_holm: Option<f64>,
    /// The least slowdown that the gate would call slower at these spreads, in percent.
    pub detectable_pct: Option<f64>,
    /// What `n_needed` or else `n_needed_if_equal` is, where replicates are the unit.
    pub replicates_needed: Option<u64>,
    /// The peak stack that each side's files state.
    pub stack_bytes: [Option<u64>; 2],
}

impl SeriesComparison {
    /// The verdict and difference that a gate acts on: the adjusted ones, where there are any.
    pub fn decisive(&self) -> (Verdict, Option<f64>) {
        self.adjusted.as_ref().map_or((self.verdict, self.diff_pct), |adjusted| {
            (adjusted.verdict, Some(adjusted.diff_pct))
        })
    }
}

/// One quantile on both sides.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct QuantileComparison {
    /// Between 0 and 1.
    pub q: f64,
    /// The new side's over the base's. With replicates, it is of their geometric means.
    pub ratio: Option<f64>,
    /// Its interval at 1 − 2α.
    pub ratio_ci: Interval,
    /// By the same rules as the mean's.
    pub verdict: Verdict,
    /// Why it is inconclusive.
    pub reason: Option<&'static str>,
    /// Whether any new side of this size could be shown to be slower.
    #[serde(skip)]
    pub(crate) is_testable: bool,
}

impl QuantileComparison {
    pub(crate) fn diff_pct(&self) -> Option<f64> {
        self.ratio.map(|ratio| 100.0 * (ratio - 1.0))
    }
}
