//! Nearest-rank quantiles and their intervals. Every slice here is ascending and not empty.

use super::{Interval, dist, first_where};

/// The rank ⌈q·n⌉, at least 1. It allows for rounding error in `q`: in floating point 0.07 × 100 is
/// just above 7, and the rank must be 7.
pub(crate) fn rank(q: f64, n: usize) -> usize {
    let product = q * n as f64;
    ((product * (1.0 - 2.0 * f64::EPSILON)).ceil() as usize).clamp(1, n)
}

pub(crate) fn nearest_rank(sorted: &[f64], q: f64) -> f64 {
    sorted[rank(q, sorted.len()) - 1]
}

/// Linear interpolation between order statistics, as NumPy does by default.
pub(crate) fn interpolated(sorted: &[f64], q: f64) -> f64 {
    let position = q * (sorted.len() - 1) as f64;
    let (below, above) = (sorted[position.floor() as usize], sorted[position.ceil() as usize]);
    below + (above - below) * position.fract()
}

/// The equal-tailed range that holds the proportion `confidence` of `sorted`.
pub(crate) fn central_range(sorted: &[f64], confidence: f64) -> Interval {
    let tail = (1.0 - confidence) / 2.0;
    Interval::new(interpolated(sorted, tail), interpolated(sorted, 1.0 - tail))
}

/// The distribution-free, equal-tailed interval of the quantile `q`. Its ends are the order
/// statistics whose ranks cut off the two tails of Binomial(n, q). `n` is the effective sample
/// size.
pub(crate) fn exact_interval(sorted: &[f64], n: u64, q: f64, confidence: f64) -> Interval {
    let tail = (1.0 - confidence) / 2.0;
    let low_rank = first_where(0..n, |k| dist::binomial_cdf(k, n, q) > tail).unwrap_or(n);
    let high_rank = first_where(1..n + 1, |k| dist::binomial_at_least(k, n, q) <= tail);
    Interval {
        low: (low_rank > 0).then(|| at_rank(sorted, low_rank, n)),
        high: high_rank.map(|rank| at_rank(sorted, rank, n)),
    }
}

/// The order statistic at the same relative position in `sorted` as `rank` has among `n`.
fn at_rank(sorted: &[f64], rank: u64, n: u64) -> f64 {
    let position = rank as f64 * (sorted.len() + 1) as f64 / (n + 1) as f64;
    sorted[(position.round() as usize).clamp(1, sorted.len()) - 1]
}

/// The smallest n at which [`exact_interval`] bounds both sides.
pub(crate) fn samples_to_bound(q: f64, confidence: f64) -> u64 {
    (((1.0 - confidence) / 2.0).ln() / q.max(1.0 - q).ln()).ceil() as u64
}

/// The percentile bootstrap interval of a quantile, for infinitely many resamples. It has a closed
/// form: a resample's r-th order statistic is at most the sample's j-th with probability
/// P(Binomial(n, j/n) ≥ r). `n` is the effective sample size.
pub(crate) fn bootstrap_interval(sorted: &[f64], n: u64, q: f64, confidence: f64) -> Interval {
    let (tail, rank) = ((1.0 - confidence) / 2.0, rank(q, n as usize) as u64);
    let end = |probability: f64| {
        let reaches = |j| dist::binomial_at_least(rank, n, j as f64 / n as f64) >= probability;
        at_rank(sorted, first_where(1..n, reaches).unwrap_or(n), n)
    };
    Interval::new(end(tail), end(1.0 - tail))
}

/// `p50`, `p99.9`.
pub(crate) fn label(q: f64) -> String {
    format!("p{}", (q * 1e14).round() / 1e12)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranks_match_integer_arithmetic() {
        for n in (1..400).chain([1000, 10_000, 50_000_000]) {
            for thousandths in 1..=1000_usize {
                assert_eq!(rank(thousandths as f64 / 1000.0, n), (thousandths * n).div_ceil(1000));
            }
        }
    }

    #[test]
    fn p99_needs_368_samples_for_its_upper_side() {
        let ramp: Vec<f64> = (0..368).map(f64::from).collect();
        assert_eq!(samples_to_bound(0.99, 0.95), 368);
        assert_eq!(exact_interval(&ramp, 368, 0.99, 0.95).high, Some(367.0));
        assert_eq!(exact_interval(&ramp[..367], 367, 0.99, 0.95).high, None);
        assert_eq!(exact_interval(&ramp[..367], 367, 0.01, 0.95).low, None);
    }

    #[test]
    fn labels_have_no_floating_point_error() {
        assert_eq!([0.07, 0.5, 0.999].map(label), ["p7", "p50", "p99.9"]);
    }
}
