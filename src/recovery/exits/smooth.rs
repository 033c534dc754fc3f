//! The case for a loop against the case for a smooth density.

use std::f64::consts::TAU;

use super::em::ScoredModel;
use super::scaled_times::ScaledTimes;
use crate::stats::dist::ln_gamma;

/// How many nats better `fit` explains the times above the base cluster than the best smooth
/// density does, after paying for its exits. The base cluster is left out because any operation
/// with a floor has one.
pub(super) fn evidence(fit: &ScoredModel, sample: &ScaledTimes) -> f64 {
    let model = &fit.model;
    let cut = model.base + model.cheapest() / 2.0;
    // An absurd time would spoil every smooth fit, and so count in favour of the loop.
    let odds = sample.times.iter().zip(fit.outlier_odds(sample));
    let last = odds.filter(|pair| pair.1 < 0.5).last().map_or(cut, |pair| *pair.0);
    let range = sample.times.partition_point(|&time| time <= cut)
        ..sample.times.partition_point(|&time| time <= last);
    if range.len() < 3 {
        return f64::NEG_INFINITY;
    }
    let excesses: Vec<f64> = sample.times[range.clone()].iter().map(|time| time - cut).collect();
    let mass = (excesses.len() as f64 / sample.size()).max(1.0 - model.acceptance);
    let looped: f64 = fit.density[range].iter().map(|density| (density / mass).ln()).sum();
    looped - fit.penalty - best_smooth(&excesses)
}

/// The highest log-likelihood among uniform, exponential, gamma and lognormal densities.
fn best_smooth(sorted: &[f64]) -> f64 {
    let n = sorted.len() as f64;
    let mean = sorted.iter().sum::<f64>() / n;
    let log_mean = sorted.iter().map(|x| x.ln()).sum::<f64>() / n;
    let log_variance = sorted.iter().map(|x| (x.ln() - log_mean).powi(2)).sum::<f64>() / n;
    // Within 1.5% of the maximum-likelihood shape.
    let s = (mean.ln() - log_mean).max(1e-12);
    let shape = (3.0 - s + ((s - 3.0).powi(2) + 24.0 * s).sqrt()) / (12.0 * s);
    let per_sample = [
        -(sorted[sorted.len() - 1] - sorted[0]).ln(),
        -mean.ln() - 1.0,
        (shape - 1.0) * log_mean - shape - shape * (mean / shape).ln() - ln_gamma(shape),
        -log_mean - 0.5 * (TAU * log_variance).ln() - 0.5,
    ];
    n * per_sample.into_iter().fold(f64::NEG_INFINITY, f64::max)
}
