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
    /// The labels on which the two sides agree.
    pub labels: Labels,
    /// The labels on which they differ, such as the build.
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
    /// The values that are compared: the mean, the expected time that `signing` describes, or the
    /// trimmed mean over rounds if `basis` says so.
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
    /// The run-to-run standard deviation in percent: estimated from the replicates, or else
    /// assumed.
    pub run_noise_pct: f64,
    /// `Some` where the new side's value is the time expected at a common rate of rejection.
    pub signing: Option<SigningCost>,
    /// The same for the base.
    pub base_signing: Option<SigningCost>,
    /// The ratio of the plain means, if `ratio` is of expected signing times.
    pub raw: Option<RawRatio>,
    /// Why a side that has a rejection loop uses its plain mean.
    pub raw_because: Option<String>,
    /// 100 · (ratio − 1).
    pub diff_pct: Option<f64>,
    /// The interval of `diff_pct` at 1 − 2α. Under `independent`, it takes the base's mean as
    /// exact.
    pub tost_ci_pct: Interval,
    /// The same at 1 − α.
    pub welch_ci_pct: Interval,
    /// The larger p-value of the two one-sided tests.
    pub p_tost: Option<f64>,
    /// The p-value of equal values, by Welch's test, or by the paired t-test.
    pub p_welch: Option<f64>,
    /// The p-value of the minimum-effect test, after Holm's correction. The null hypothesis is a
    /// change within the margin. The verdict `different` needs it to be under α.
    pub p_holm: Option<f64>,
    /// The samples per side that would give a verdict, if the true ratio equals the estimate.
    pub n_needed: Option<u64>,
    /// The samples per side that would show equivalence, if the true means are equal.
    pub n_needed_if_equal: Option<u64>,
    /// With replicates, the number needed per side. It replaces `n_needed` and `n_needed_if_equal`.
    pub replicates_needed: Option<u64>,
    /// The smallest slowdown, in percent, that would be called slower with these errors.
    pub detectable_pct: Option<f64>,
    /// What each side's interval treats as one observation.
    pub basis: [Basis; 2],
    /// How many independent samples, or pairs, would give the same sampling error.
    pub effective_n: [f64; 2],
    /// One for each quantile in the options. It is empty for batch means.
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
    /// The new side's quantile over the base's. With replicates, each side's is the geometric mean
    /// of its replicates' quantiles.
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
