//! Warnings about a series' statistics.

use super::statistics::{FEWEST_FOR_FULL_COVERAGE, IntervalMethod, Statistics, SummaryOptions};
use crate::model::{Warning, WarningKind};
use crate::stats::{Basis, quantile};

/// Cochran's rule: a mean is close enough to normal if n ≥ 25 · skewness².
const SAMPLES_PER_SQUARED_SKEWNESS: f64 = 25.0;

impl Statistics {
    fn is_too_skewed(&self) -> bool {
        (self.n as f64) < SAMPLES_PER_SQUARED_SKEWNESS * self.skewness.powi(2)
    }

    fn is_too_short_to_resample(&self) -> bool {
        self.mean_ci_method != IntervalMethod::T
            && !self.is_expanded
            && self.n < FEWEST_FOR_FULL_COVERAGE
    }

    /// Whether the mean's interval may have less than its stated coverage.
    pub(crate) fn is_mean_ci_rough(&self) -> bool {
        self.is_too_skewed() || self.is_too_short_to_resample()
    }
}

pub(super) fn of_statistics(
    name: &str,
    statistics: &Statistics,
    options: &SummaryOptions,
) -> Vec<Warning> {
    let mut warnings = Vec::new();
    let mut warn = |kind, message: &str| warnings.push(Warning::new(kind, message).about(name));
    let resampled = statistics.mean_ci_method != IntervalMethod::T;
    if statistics.n == 1 {
        warn(
            WarningKind::FewSamples,
            "one sample has no spread and no interval; capture at least 30",
        );
        return warnings;
    }
    if statistics.min == statistics.max {
        warn(
            WarningKind::Constant,
            "every sample is the same, so the intervals have no width; the timer may be too \
             coarse to show any",
        );
    } else if statistics.is_too_skewed() {
        warn(
            WarningKind::Skewed,
            "skewed for this n: the mean rests on a few far samples, and its interval cannot allow \
             for rarer ones that were not seen; capture more samples",
        );
    } else if statistics.is_too_short_to_resample() {
        warn(
            WarningKind::FewSamples,
            "below n = 30 a bootstrap interval is too narrow; use --interval t or capture more",
        );
    }
    let is_default = options.interval.is_none() && options.resamples > 0;
    if !resampled && is_default && statistics.basis != Basis::Replicates {
        let why = if statistics.n < FEWEST_FOR_FULL_COVERAGE {
            "too few to resample"
        } else {
            "so many that it is as good as the bootstrap"
        };
        warn(
            WarningKind::MethodSwitched,
            &format!(
                "the mean has Student's t interval, as the samples are {why}; --interval bca \
                 overrides"
            ),
        );
    }
    for open in statistics.quantiles.iter().filter(|quantile| quantile.ci.bounds().is_none()) {
        let (label, needed) =
            (quantile::label(open.q), quantile::samples_to_bound(open.q, options.confidence));
        let remedy = match statistics.basis {
            Basis::Independent => format!("n = {needed}"),
            _ => format!("as much as {needed} independent samples tell"),
        };
        warn(
            WarningKind::FewSamples,
            &format!("the interval of {label} is open; bounding both sides takes {remedy}"),
        );
    }
    warnings
}
