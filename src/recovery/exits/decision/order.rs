//! Tests for serial dependence that a fitted model has left unexplained.

use crate::recovery::exits::estimate::assignment::Assignment;
use crate::recovery::exits::machine::speed::SPEED_STEP;
use crate::stats::dependence::SerialDependence;
use crate::stats::{Moments, dist, quantile, sorted};

/// The autocorrelation is averaged over this many lags: for brief changes of speed, and for spells.
const LAGS: [usize; 2] = [1, 8];
/// A relative residual is clipped to this, so that a few long delays do not dominate.
const LARGEST_RESIDUAL: f64 = 0.1;
/// The share of the calls that most likely had no rejection.
const FASTEST: f64 = 0.2;
/// The p-value below which a test of dependence starts the search for a varying speed.
const DEPENDENCE_P: f64 = 0.01;

/// The one-sided p-value of the mean autocorrelation over the first `lags`. Variation with a
/// variance under `unresolved` counts for little.
fn neighbours_p(values: &[f64], lags: usize, unresolved: f64) -> f64 {
    let moments = Moments::of(values);
    let centred = Vec::from_iter(values.iter().map(|value| value - moments.mean));
    let products =
        |lag: usize| centred.iter().zip(centred.iter().skip(lag)).map(|(a, b)| a * b).sum::<f64>();
    let n = values.len() as f64;
    let variation = (moments.squares() + n * unresolved).max(f64::MIN_POSITIVE);
    let mean = (1..=lags).map(products).sum::<f64>() / lags as f64 / variation;
    dist::normal_sf((mean + 1.0 / n) * (n * lags as f64).sqrt())
}

fn log_counts(calls: &[Assignment]) -> Vec<f64> {
    calls.iter().map(|call| call.posterior.mean.ln_1p()).collect()
}

/// The correlation of the counts within batches of √n, or zero unless it is significant at
/// `alpha`.
pub(crate) fn count_correlation(calls: &[Assignment], alpha: f64) -> f64 {
    let inflation = SerialDependence::of(log_counts(calls).into_iter()).by_batches(alpha);
    inflation.map_or(0.0, |inflation| (inflation.factor - 1.0) / (calls.len() as f64).sqrt())
}

/// Whether a fit at one speed leaves serial dependence: in its residuals, their sizes, the fastest
/// times or the counts. If not, a model whose speed varies cannot fit better.
pub(crate) fn has_serial_dependence(times: &[f64], calls: &[Assignment]) -> bool {
    let residuals = times.iter().zip(calls).map(|(time, call)| {
        let paused =
            call.posterior.delay * (call.posterior.delayed_or_paused - call.posterior.delayed);
        ((time - call.fitted + paused) / call.fitted).clamp(-LARGEST_RESIDUAL, LARGEST_RESIDUAL)
    });
    let residuals = Vec::from_iter(residuals);
    let sizes = Vec::from_iter(residuals.iter().map(|residual| residual.abs()));
    // The fastest calls show the speed even where the fit at one speed has found no loop.
    let low = quantile::nearest_rank(&sorted(times), FASTEST);
    let fastest = Vec::from_iter(times.iter().filter(|&&time| time <= low).map(|time| time / low));
    let unresolved = (SPEED_STEP / 2.0).powi(2);
    let signs = [residuals, sizes, fastest, log_counts(calls)];
    signs.iter().any(|values| {
        LAGS.iter().any(|&lags| neighbours_p(values, lags, unresolved) < DEPENDENCE_P)
    })
}
