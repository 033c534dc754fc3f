//! Pearson's χ² test of counts of attempts against the geometric distribution.

use serde::Serialize;

use super::dist;

const SMALLEST_EXPECTED_COUNT: f64 = 5.0;
const MOST_DEFAULT_BINS: usize = 1000;

/// A fit on the bins k = 1..=m and one tail bin, with the success probability 1 / mean(k).
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct GeometricFit {
    /// Pearson's statistic.
    pub chi2: f64,
    /// Its degrees of freedom.
    pub dof: usize,
    /// Its p-value.
    pub p: f64,
    /// The samples in each bin.
    pub observed: Vec<f64>,
    /// The expected count in each bin.
    pub expected: Vec<f64>,
}

/// `bins` is m; by default the largest at which every expected count is at least 5.
/// `None` where the counts leave nothing to test.
pub(crate) fn fit(iterations: &[u32], bins: Option<usize>) -> Option<GeometricFit> {
    let n = iterations.len() as f64;
    let mean = mean_count(iterations);
    let well_filled = |&bins: &usize| expected(n, mean, bins).all(|e| e >= SMALLEST_EXPECTED_COUNT);
    let bins = bins.or_else(|| (2..=MOST_DEFAULT_BINS).take_while(well_filled).last())?;
    if bins < 2 || iterations.iter().all(|&k| k <= 1) {
        return None;
    }
    let mut observed = vec![0.0; bins + 1];
    for &k in iterations {
        observed[(k as usize).clamp(1, bins + 1) - 1] += 1.0;
    }
    let (chi2, dof) = (pearson(&observed, n, mean), bins - 1);
    let p = dist::chi2_sf(chi2, dof as f64);
    Some(GeometricFit { chi2, dof, p, observed, expected: expected(n, mean, bins).collect() })
}

pub(crate) fn mean_count(iterations: &[u32]) -> f64 {
    iterations.iter().map(|&k| f64::from(k)).sum::<f64>() / iterations.len() as f64
}

/// χ² = Σ (o − e)² / e, over the observed and expected counts. The last bin is the tail.
fn pearson(observed: &[f64], n: f64, mean: f64) -> f64 {
    let terms = observed.iter().zip(expected(n, mean, observed.len() - 1));
    terms.map(|(&o, e)| if o == e { 0.0 } else { (o - e).powi(2) / e }).sum()
}

fn expected(n: f64, mean: f64, bins: usize) -> impl Iterator<Item = f64> {
    let success = 1.0 / mean;
    (0..=bins).scan(n, move |remaining, bin| {
        let count = if bin == bins { *remaining } else { *remaining * success };
        *remaining *= 1.0 - success;
        Some(count)
    })
}
