//! What a comparison reports of one series.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::contrast::RawRatio;
use crate::model::{Labels, Origin, Unit};
use crate::signing::SigningCost;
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
    /// What is compared: the mean, the expected time that `signing` explains, or over rounds of
    /// launches the trimmed mean that `basis` names.
    pub value: [f64; 2],
    /// The new value over the base's: above 1 is slower. `None` where a side read zero, or failed
    /// its self-check.
    pub ratio: Option<f64>,
    /// Its interval at 1 − 2α, with the errors of sampling, the run, the timer and the emulator.
    pub ratio_ci: Interval,
    /// What that interval shows, and what a gate acts on.
    pub verdict: Verdict,
    /// Why it is inconclusive.
    pub reason: Option<&'static str>,
    /// The margin of this series.
    pub margin_pct: f64,
    /// The standard deviation from run to run: as the replicates show it, or as it was taken.
    pub run_noise_pct: f64,
    /// `Some` where the new side's value is the time expected at a common rate of rejection.
    pub signing: Option<SigningCost>,
    /// The same for the base.
    pub base_signing: Option<SigningCost>,
    /// The ratio of the plain means, where `ratio` is not that.
    pub raw: Option<RawRatio>,
    /// Why a side with a rejection loop has its plain mean as its value.
    pub raw_because: Option<String>,
    /// 100 · (ratio − 1).
    pub diff_pct: Option<f64>,
    /// Its interval at 1 − 2α. The textbook's takes the base's mean as exact.
    pub tost_ci_pct: Interval,
    /// Its interval at 1 − α.
    pub welch_ci_pct: Interval,
    /// The larger p-value of the two one-sided tests.
    pub p_tost: Option<f64>,
    /// The p-value of equal values, by Welch's test, or by the paired t-test.
    pub p_welch: Option<f64>,
    /// The p-value of a change within the margin, after Holm's adjustment. `different` rests on it.
    pub p_holm: Option<f64>,
    /// The samples a side that would settle it, if the estimate holds.
    pub n_needed: Option<u64>,
    /// The samples a side that would show equivalence, if the means are equal.
    pub n_needed_if_equal: Option<u64>,
    /// What `n_needed` or else `n_needed_if_equal` is, where replicates are the unit.
    pub replicates_needed: Option<u64>,
    /// The least slowdown that would be called slower at these errors, in percent.
    pub detectable_pct: Option<f64>,
    /// What the intervals take as their unit.
    pub basis: [Basis; 2],
    /// How many independent samples, or pairs, would give the same sampling error.
    pub effective_n: [f64; 2],
    /// One for each quantile in the options; none of batch means.
    pub quantiles: Vec<QuantileComparison>,
    /// The peak stack that each side's files state.
    pub stack_bytes: [Option<u64>; 2],
    /// The size of its scheme's code and constants, without the hashes.
    pub flash_bytes: [Option<u64>; 2],
}

impl SeriesComparison {
    /// `slower`, `faster`, `equivalent` or `inconclusive`.
    pub(crate) fn word(&self) -> &'static str {
        self.verdict.word(self.ratio)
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
}

impl QuantileComparison {
    pub(crate) fn word(&self) -> &'static str {
        self.verdict.word(self.ratio)
    }
}
