//! Percentile and BCa intervals for the mean and the coefficient of variation.

use rayon::prelude::*;

use super::resample::{Resampler, Sums};
use super::{Interval, Moments, dist, quantile, rng};

/// The bootstrap distribution of one statistic.
pub(crate) struct BootstrapDistribution {
    estimate: f64,
    sorted: Vec<f64>,
    acceleration: f64,
}

pub(crate) struct Bootstrap {
    pub mean: BootstrapDistribution,
    /// `None` where the mean is zero.
    pub cv: Option<BootstrapDistribution>,
}

/// Resamples `sorted`, which has at least two values. Resample i always uses random stream i.
pub(crate) fn run(sorted: &[f64], moments: &Moments, resamples: usize, seed: u64) -> Bootstrap {
    let (n, mean) = (sorted.len() as f64, moments.mean);
    let resampler = Resampler::new(sorted, mean);
    let draws: Vec<Sums> = (0..resamples as u64)
        .into_par_iter()
        .map(|index| resampler.draw(&mut rng::stream(seed, index)))
        .collect();

    let cv_of = |sums: Sums, size: f64| {
        let variance = (sums.squares - sums.deviations.powi(2) / size) / (size - 1.0);
        variance.max(0.0).sqrt() / (mean + sums.deviations / size)
    };
    let squares = moments.squares();
    let without =
        |value: &f64| Sums { deviations: mean - value, squares: squares - (value - mean).powi(2) };
    Bootstrap {
        mean: BootstrapDistribution::new(
            mean,
            draws.iter().map(|sums| mean + sums.deviations / n),
            moments,
        ),
        cv: moments.cv().map(|cv| {
            // The CV without a sample falls as that sample's influence rises, hence the minus sign.
            let influence: Vec<f64> = sorted.iter().map(|v| -cv_of(without(v), n - 1.0)).collect();
            BootstrapDistribution::new(
                cv,
                draws.iter().map(|&sums| cv_of(sums, n)),
                &Moments::of(&influence),
            )
        }),
    }
}

/// The confidence to ask of a bootstrap of `n` samples, so that it covers at `confidence`. This is
/// Hesterberg's expanded interval: the normal quantile z becomes √(n / (n − 1)) · t, where t is
/// Student's quantile with n − 1 degrees of freedom.
pub(crate) fn expanded_confidence(confidence: f64, n: usize) -> f64 {
    let (n, tail) = (n as f64, (1.0 - confidence) / 2.0);
    1.0 - 2.0 * dist::normal_sf((n / (n - 1.0)).sqrt() * dist::t_isf(tail, n - 1.0))
}

impl BootstrapDistribution {
    fn new(estimate: f64, values: impl Iterator<Item = f64>, influence: &Moments) -> Self {
        let mut sorted: Vec<f64> = values.filter(|value| value.is_finite()).collect();
        sorted.sort_unstable_by(f64::total_cmp);
        let acceleration = influence.skewness() / (6.0 * (influence.n as f64).sqrt());
        Self { estimate, sorted, acceleration }
    }

    pub fn percentile(&self, confidence: f64) -> Interval {
        if self.sorted.is_empty() {
            return Interval::OPEN;
        }
        quantile::central_range(&self.sorted, confidence)
    }

    /// Efron's bias-corrected and accelerated (BCa) interval. Each end is the bootstrap
    /// distribution's quantile Φ(z₀ + (z₀ + z) / (1 − a·(z₀ + z))), where a is the acceleration and
    /// Φ(z₀) is the share of resamples below the estimate. Resamples equal to the estimate count
    /// half, which matters under heavy ties.
    pub fn bca(&self, confidence: f64) -> Interval {
        let tolerance = self.estimate.abs() * 1e-13;
        let below = self.sorted.partition_point(|&value| value < self.estimate - tolerance);
        let not_above = self.sorted.partition_point(|&value| value <= self.estimate + tolerance);
        if not_above == 0 || below == self.sorted.len() {
            return Interval::OPEN;
        }
        let bias = -dist::normal_isf((below + not_above) as f64 / (2 * self.sorted.len()) as f64);
        let end = |z: f64| {
            let denominator = 1.0 - self.acceleration * (bias + z);
            let q = (denominator > 0.0).then(|| dist::normal_cdf(bias + (bias + z) / denominator));
            q.map(|q| quantile::interpolated(&self.sorted, q))
        };
        let z = dist::normal_isf((1.0 - confidence) / 2.0);
        Interval { low: end(-z), high: end(z) }
    }
}
