//! Where a series' ordinary samples lie, and the step of its timer.

use crate::model::{Series, Unit};
use crate::schemes::Looping;
use crate::stats::{self, quantile};

/// Longer series are profiled from this many samples, evenly spread.
const PROFILED: usize = 4096;

/// No sample this close to the median is an outlier, however tight the rest are.
const OUTLIER_FLOOR: f64 = 0.05;

/// Even once in a billion signatures, ML-DSA stays under this many times its median.
const LOOP_CEILING: f64 = 30.0;

/// One tick of a 32,768 Hz watch crystal.
const CRYSTAL_TICK_US: f64 = 1e6 / 32_768.0;

pub(super) struct Profile {
    pub median: f64,
    /// The 90th percentile's distance above the median.
    pub upper_spread: f64,
    /// Whether a long right tail is in the series' nature, as a rejection loop's is.
    pub has_long_tail: bool,
    /// Samples outside these are outliers.
    pub fences: (f64, f64),
    /// The timer's step, where the samples show one.
    pub step: Option<f64>,
}

impl Profile {
    pub fn of(series: &Series) -> Self {
        let n = series.values.len();
        let picked: Vec<f64> =
            series.values.iter().step_by(n.div_ceil(PROFILED)).copied().collect();
        let sorted = stats::sorted(&picked);
        let median = quantile::nearest_rank(&sorted, 0.5);
        // At least one sample at each end is left out, so that it can be judged.
        let trimmed = (sorted.len() / 10).max(1).min((sorted.len() - 1) / 2);
        let lower_spread = median - sorted[trimmed];
        let upper_spread = sorted[sorted.len() - 1 - trimmed] - median;
        let step = timer_step(&sorted, series.unit);
        let ticks = 3.0 * step.unwrap_or(0.0);
        let has_long_tail =
            series.looping() == Looping::Yes || upper_spread > (0.4 * median).max(ticks);

        // An exponential tail through the median and the 90th percentile passes this many
        // spreads in one series of a thousand.
        let spreads = (500.0 * n as f64).ln() / 5f64.ln();
        let reach = |spread: f64| (spreads * spread).max(OUTLIER_FLOOR * median).max(ticks);
        let fences = if has_long_tail {
            (0.0, (median + reach(upper_spread)).max(LOOP_CEILING * median))
        } else {
            (median - reach(lower_spread), median + reach(upper_spread))
        };
        Self { median, upper_spread, has_long_tail, fences, step }
    }
}

fn timer_step(sorted: &[f64], unit: Unit) -> Option<f64> {
    let mut distinct = sorted.to_vec();
    distinct.dedup();
    // A coarse timer makes ties. Without them, round numbers are a coincidence.
    if sorted.len() < 5 || distinct.len() * 2 > sorted.len() + 1 {
        return None;
    }
    let millionths = |value: &f64| (value * 1e6).round() as u64;
    let common = distinct.iter().map(millionths).fold(0, greatest_common_divisor);
    let is_on_crystal =
        |value: &f64| (value - (value / CRYSTAL_TICK_US).round() * CRYSTAL_TICK_US).abs() < 1.0;
    let ticks_apart = distinct.windows(2).filter(|pair| pair[1] - pair[0] > 2.0).count();
    if distinct[distinct.len() - 1] > 1e12 {
        None
    } else if unit == Unit::Microseconds && ticks_apart >= 1 && distinct.iter().all(is_on_crystal) {
        Some(CRYSTAL_TICK_US)
    } else if distinct.len() > 2 {
        Some(common as f64 / 1e6).filter(|&step| step > 0.0)
    } else {
        // One or two values divide by much that is no timer's step: try ms, µs and ns alone.
        let steps = if unit == Unit::Microseconds { &[1e3, 1.0, 1e-3][..] } else { &[1.0] };
        steps.iter().copied().find(|step| {
            if common == 0 { *step == 1.0 } else { common.is_multiple_of(millionths(step)) }
        })
    }
}

fn greatest_common_divisor(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { greatest_common_divisor(b, a % b) }
}
