//! Variance inflation: the factor by which serial dependence multiplies the variance of a mean.
//!
//! There are two estimates. Under an AR(1) model the factor is (1 + r) / (1 − r), where r is the
//! lag-1 autocorrelation. The method of batch means, with batches of √n samples, detects slow drift
//! that hardly shows at lag 1.

use super::{Moments, dist};

/// A series with fewer samples is not tested for dependence.
pub(crate) const FEWEST_TO_JUDGE: usize = 20;
/// The α of the two tests of independence: at lag 1, and by batch means. Both are tuned on the
/// simulations of docs/methods.md.
const LAG_ONE_ALPHA: f64 = 0.025;
const BATCH_ALPHA: f64 = 0.005;
/// A smaller factor widens an interval by under 5%.
const SMALLEST_INFLATION: f64 = 1.1;

/// The mean, variance and serial dependence of a sequence, computed in one pass.
pub(crate) struct SerialDependence {
    pub n: usize,
    pub mean: f64,
    /// The sum of squared deviations from the mean.
    pub squares: f64,
    /// The lag-1 autocorrelation.
    pub lag_one: f64,
    batch_means: Vec<f64>,
}

/// The factor on s² / n, the variance of a mean of independent samples, and the degrees of freedom
/// of the inflated variance.
#[derive(Clone, Copy, Debug)]
pub(crate) struct VarianceInflation {
    pub factor: f64,
    pub dof: f64,
}

impl SerialDependence {
    /// `values` must not be empty.
    pub fn of(values: impl ExactSizeIterator<Item = f64>) -> Self {
        let (n, mut values) = (values.len(), values.peekable());
        let (length, count) = (n.isqrt(), n as f64);
        // Offsets from the first value keep a constant run's variance at exactly zero.
        let first = values.peek().copied().unwrap_or_default();
        let (mut sum, mut squares, mut products, mut last) = (0.0, 0.0, 0.0, 0.0);
        let mut batch_means = Vec::with_capacity(n / length + 1);
        for _ in 0..n.div_ceil(length) {
            let mut batch = 0.0;
            for offset in values.by_ref().take(length).map(|value| value - first) {
                batch += offset;
                squares += offset * offset;
                products += offset * last;
                last = offset;
            }
            sum += batch;
            batch_means.push(batch / length as f64);
        }
        batch_means.truncate(n / length);
        let mean = sum / count;
        let squares = (squares - sum * mean).max(0.0);
        let products = products - mean * (2.0 * sum - last) + (count - 1.0) * mean * mean;
        let lag_one = if squares > 0.0 { (products / squares).min(0.999) } else { 0.0 };
        Self { n, mean: first + mean, squares, lag_one, batch_means }
    }

    /// The batch-means estimate: batch length · variance of the batch means / variance of the
    /// samples. `None` unless a χ² test rejects independence at `alpha`.
    pub fn by_batches(&self, alpha: f64) -> Option<VarianceInflation> {
        let variance = Moments::of(&self.batch_means).variance()?;
        let factor = variance * self.n.isqrt() as f64 / (self.squares / self.n as f64);
        let dof = (self.batch_means.len() - 1) as f64;
        (dist::chi2_sf(factor * dof, dof) < alpha).then_some(VarianceInflation { factor, dof })
    }

    /// The larger of the two estimates, if it is significant and large enough to matter. It is
    /// capped at n / 2, so that the effective sample size is at least 2.
    pub fn inflation(&self) -> Option<VarianceInflation> {
        if self.n < FEWEST_TO_JUDGE || self.squares == 0.0 {
            return None;
        }
        let (n, r) = (self.n as f64, self.lag_one);
        let by_lag_one = (dist::normal_sf((r + 1.0 / n) * n.sqrt()) < LAG_ONE_ALPHA).then(|| {
            // Kendall's correction for the bias of r.
            let r = r + (1.0 + 3.0 * r) / n;
            let effective = (n * (1.0 - r) / (1.0 + r)).max(2.0);
            VarianceInflation { factor: n / effective, dof: effective - 1.0 }
        });
        // A drift that is slower than a batch makes the batch means dependent too, so the same
        // estimate is applied to them.
        let by_batches = self.by_batches(BATCH_ALPHA).map(|own| {
            let outer = Self::of(self.batch_means.iter().copied()).inflation();
            outer.map_or(own, |outer| VarianceInflation {
                factor: own.factor * outer.factor,
                ..outer
            })
        });
        let all = by_lag_one.into_iter().chain(by_batches);
        let larger = all.max_by(|a, b| a.factor.total_cmp(&b.factor))?;
        let factor = larger.factor.min(n / 2.0);
        (factor >= SMALLEST_INFLATION).then_some(VarianceInflation { factor, ..larger })
    }
}

#[test]
fn one_pass_gives_the_two_pass_correlation() {
    let values = [103.0, 101.0, 104.0, 101.0, 105.0, 109.0, 102.0, 106.0, 105.0, 103.0];
    let (order, moments) = (SerialDependence::of(values.into_iter()), Moments::of(&values));
    let products = values.windows(2).map(|two| (two[0] - moments.mean) * (two[1] - moments.mean));
    crate::testing::assert_near(order.squares, moments.squares(), 1e-10);
    crate::testing::assert_near(order.lag_one, products.sum::<f64>() / moments.squares(), 1e-12);
}
