//! How far dependence between neighbours multiplies the variance of a mean.
//!
//! Two estimates are made. Under an AR(1) model the factor is (1 + r) / (1 − r), for a lag-1
//! correlation r. The means of batches of √n see a slow wander that hardly shows at lag 1.

use super::{Moments, dist};

/// Shorter runs say too little of their order.
pub(crate) const FEWEST_TO_JUDGE: usize = 20;
/// How often independent samples may pass for dependent, at lag 1 and by batches. Both are tuned
/// on the simulations of docs/methods.md.
const NEIGHBOUR_LEVEL: f64 = 0.025;
const BATCH_LEVEL: f64 = 0.005;
/// A smaller factor widens an interval by under 5%.
const NOTABLE_FACTOR: f64 = 1.1;

/// What one pass over a run shows of its order.
pub(crate) struct RunOrder {
    pub n: usize,
    pub mean: f64,
    /// The sum of squared deviations from the mean.
    pub squares: f64,
    pub lag_one: f64,
    batch_means: Vec<f64>,
}

/// A factor on the textbook variance of a mean, and the degrees of freedom that are left.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Inflation {
    pub factor: f64,
    pub dof: f64,
}

impl RunOrder {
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

    /// The factor by batch means, if independent samples reach it with a chance under `level`.
    pub fn by_batches(&self, level: f64) -> Option<Inflation> {
        let variance = Moments::of(&self.batch_means).variance()?;
        let factor = variance * self.n.isqrt() as f64 / (self.squares / self.n as f64);
        let dof = (self.batch_means.len() - 1) as f64;
        (dist::chi2_sf(factor * dof, dof) < level).then_some(Inflation { factor, dof })
    }

    /// The larger estimate, where it is beyond chance and large enough to matter. It leaves at
    /// least two samples' worth.
    pub fn inflation(&self) -> Option<Inflation> {
        if self.n < FEWEST_TO_JUDGE || self.squares == 0.0 {
            return None;
        }
        let (n, r) = (self.n as f64, self.lag_one);
        let by_neighbours =
            (dist::normal_sf((r + 1.0 / n) * n.sqrt()) < NEIGHBOUR_LEVEL).then(|| {
                // Kendall's correction for the bias of r.
                let r = r + (1.0 + 3.0 * r) / n;
                let effective = (n * (1.0 - r) / (1.0 + r)).max(2.0);
                Inflation { factor: n / effective, dof: effective - 1.0 }
            });
        // A drift slower than a batch makes the batches depend on each other in turn.
        let by_batches = self.by_batches(BATCH_LEVEL).map(|own| {
            let outer = Self::of(self.batch_means.iter().copied()).inflation();
            outer.map_or(own, |outer| Inflation { factor: own.factor * outer.factor, ..outer })
        });
        let all = by_neighbours.into_iter().chain(by_batches);
        let larger = all.max_by(|a, b| a.factor.total_cmp(&b.factor))?;
        let factor = larger.factor.min(n / 2.0);
        (factor >= NOTABLE_FACTOR).then_some(Inflation { factor, ..larger })
    }
}

#[test]
fn one_pass_gives_the_two_pass_correlation() {
    let values = [103.0, 101.0, 104.0, 101.0, 105.0, 109.0, 102.0, 106.0, 105.0, 103.0];
    let (order, moments) = (RunOrder::of(values.into_iter()), Moments::of(&values));
    let products = values.windows(2).map(|two| (two[0] - moments.mean) * (two[1] - moments.mean));
    crate::testing::assert_near(order.squares, moments.squares(), 1e-10);
    crate::testing::assert_near(order.lag_one, products.sum::<f64>() / moments.squares(), 1e-12);
}
