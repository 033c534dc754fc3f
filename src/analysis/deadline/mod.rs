//! How long to allow for a call with a rejection loop, predicted from its fitted costs.

mod basis;
mod doubts;
mod result;

use rayon::prelude::*;

use self::basis::Basis;
use self::doubts::{assumptions, contradiction, level_doubt};
pub(crate) use self::result::*;
use super::heading::Heading;
use super::{caveats, loops};
use crate::model::{Capture, Series};
use crate::recovery::Abstention;
use crate::recovery::exits::{ExitFit, ExitOptions};
use crate::recovery::tail::{Latency, attempts_for};
use crate::schemes::{self, mldsa::ParameterSet};
use crate::stats::{DEFAULT_CONFIDENCE, Interval, Moments, quantile, rng, sorted};

/// Points of the predicted survival curve.
const CURVE_POINTS: usize = 400;

#[derive(Clone, Debug)]
pub(crate) struct DeadlineOptions {
    pub every_series: bool,
    pub quantiles: Vec<f64>,
    /// The shares of calls that may overrun.
    pub misses: Vec<f64>,
    /// The ML-DSA level, for series whose names do not give it.
    pub level: Option<u8>,
    pub confidence: f64,
    pub seed: u64,
}

impl Default for DeadlineOptions {
    fn default() -> Self {
        Self {
            every_series: false,
            quantiles: vec![0.99, 0.999],
            misses: vec![1e-3, 1e-6, 1e-9],
            level: None,
            confidence: DEFAULT_CONFIDENCE,
            seed: rng::DEFAULT_SEED,
        }
    }
}

pub(crate) fn deadline(capture: &Capture, options: &DeadlineOptions) -> DeadlineResult {
    let series = loops::chosen(capture, options.every_series);
    let exit_options = ExitOptions { confidence: options.confidence, seed: options.seed };
    let fits: Vec<_> = series.par_iter().map(|series| loops::fit(series, &exit_options)).collect();
    from_fits(
        capture,
        series.iter().copied().zip(fits.iter().map(Result::as_ref)).collect(),
        options,
    )
}

/// The same, given what `exits::recover` made of each series.
pub(crate) fn from_fits(
    capture: &Capture,
    fits: Vec<(&Series, Result<&ExitFit, &Abstention>)>,
    options: &DeadlineOptions,
) -> DeadlineResult {
    let series: Vec<SeriesDeadline> =
        fits.into_par_iter().map(|(series, fit)| deadline_from_fit(series, fit, options)).collect();
    let mut warnings = caveats::of_capture(capture);
    warnings.extend(series.iter().flat_map(|row| row.warnings.iter().cloned()));
    DeadlineResult { series, warnings, confidence: options.confidence }
}

fn deadline_from_fit(
    series: &Series,
    fit: Result<&ExitFit, &Abstention>,
    options: &DeadlineOptions,
) -> SeriesDeadline {
    let times = sorted(&series.values);
    let own_quantile = |&q: &f64| Quantile {
        q,
        value: quantile::nearest_rank(&times, q),
        ci: quantile::exact_interval(&times, q, options.confidence),
    };
    let mut row = SeriesDeadline {
        heading: Heading::new(series, fit.err()),
        prediction: Prediction::default(),
        sample_mean: Moments::of(&times).mean,
        sample_quantiles: options.quantiles.iter().map(own_quantile).collect(),
        sample_max: times[times.len() - 1],
        survival: Vec::new(),
        warnings: Vec::new(),
    };
    if let Ok(fit) = fit {
        let named = series.parameter_set().map(|set| set.level);
        let set = options.level.or(named).and_then(schemes::parameter_set);
        (row.prediction, row.survival) = predict(fit, set, options);
        let doubts = (fit.cautions.iter().cloned())
            .chain(level_doubt(fit, set, named, &row.prediction))
            .chain(contradiction(&times, &row.prediction));
        row.warnings = doubts.map(|doubt| row.heading.doubt(doubt)).collect();
    }
    row
}

fn predict(
    fit: &ExitFit,
    set: Option<&ParameterSet>,
    options: &DeadlineOptions,
) -> (Prediction, Vec<(f64, f64)>) {
    let n = fit.iterations.len() as f64;
    let Basis { probabilities, models } = Basis::new(fit, set, options.confidence);
    let misses = options.quantiles.iter().map(|q| 1.0 - q).chain(options.misses.iter().copied());
    let rarest = misses.fold(0.1 / n, f64::min);
    let latencies = models.each_ref().map(|model| Latency::new(model, fit.scale, rarest));
    let exceeded =
        |miss: f64| with_interval(latencies.each_ref().map(|latency| latency.exceeded(miss)));
    let (mean, mean_ci) =
        with_interval(models.each_ref().map(|model| model.mean_time() * fit.scale));
    let quantile = |&q: &f64| {
        let (value, ci) = exceeded(1.0 - q);
        Quantile { q, value, ci }
    };
    let deadline = |&miss: &f64| {
        let (value, ci) = exceeded(miss);
        Deadline {
            miss,
            iterations: attempts_for(miss, models[1].acceptance),
            value,
            ci,
            extrapolated: n * miss < 1.0,
        }
    };
    let prediction = Prediction {
        mean: Some(mean),
        mean_ci: Some(mean_ci),
        quantiles: options.quantiles.iter().map(quantile).collect(),
        deadlines: options.misses.iter().map(deadline).collect(),
        level: set.map(|set| set.level),
        probabilities: Some(probabilities),
        mean_iterations: Some(1.0 / models[1].acceptance),
        assumptions: assumptions(probabilities, set),
    };
    (prediction, latencies[1].curve(rarest, CURVE_POINTS))
}

/// Times come in steps, so the three models' values need not be in order.
fn with_interval([low, value, high]: [f64; 3]) -> (f64, Interval) {
    (value, Interval::new(low.min(value).min(high), high.max(value).max(low)))
}

#[cfg(test)]
mod tests;
