//! Robust statistics of a series: its median, spread and outlier fences, and its timer's tick.

use crate::model::{Series, Unit};
use crate::schemes::Looping;
use crate::stats::{quantile, sorted_subsample, tick};

/// No sample within this fraction of the median is an outlier, however little the rest vary.
const OUTLIER_FLOOR: f64 = 0.05;

/// ML-DSA takes over this many times its median in less than one signature in a billion.
const LOOP_CEILING: f64 = 30.0;

pub(super) struct RobustSummary {
    pub median: f64,
    /// The 90th percentile's distance above the median.
    pub upper_spread: f64,
    /// From the 10th percentile to the 90th.
    pub central_range: f64,
    /// Whether a long right tail is expected, as it is from a rejection loop.
    pub has_long_tail: bool,
    /// Samples outside these are outliers.
    pub fences: (f64, f64),
    /// The timer's step, where the samples show one.
    pub step: Option<f64>,
}

impl RobustSummary {
    pub fn of(series: &Series) -> Self {
        let n = series.values.len();
        let sorted = sorted_subsample(series.values.iter().copied());
        let median = quantile::nearest_rank(&sorted, 0.5);
        // At least one sample at each end is trimmed, so that it can be found to be an outlier.
        let trimmed = (sorted.len() / 10).max(1).min((sorted.len() - 1) / 2);
        let lower_spread = median - sorted[trimmed];
        let upper_spread = sorted[sorted.len() - 1 - trimmed] - median;
        let step = tick::visible_tick(&sorted, series.unit == Unit::Microseconds);
        let ticks = 3.0 * step.unwrap_or(0.0);
        let has_long_tail =
            series.looping() == Looping::Yes || upper_spread > (0.4 * median).max(ticks);

        // Assume an exponential tail through the median and the 90th percentile. The maximum of n
        // samples then lies this many spreads above the median in one series of a thousand.
        let spreads = (500.0 * n as f64).ln() / 5f64.ln();
        let reach = |spread: f64| (spreads * spread).max(OUTLIER_FLOOR * median).max(ticks);
        let fences = if has_long_tail {
            (0.0, (median + reach(upper_spread)).max(LOOP_CEILING * median))
        } else {
            (median - reach(lower_spread), median + reach(upper_spread))
        };
        let central_range =
            quantile::nearest_rank(&sorted, 0.9) - quantile::nearest_rank(&sorted, 0.1);
        Self { median, upper_spread, central_range, has_long_tail, fences, step }
    }
}
