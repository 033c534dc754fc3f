//! How long to allow for a call with a rejection loop, predicted from its fitted costs.

mod assumptions;
mod basis;
mod result;

use rayon::prelude::*;

use self::assumptions::{assumptions, contradiction, level_caution};
pub use self::basis::Probabilities;
use self::basis::TailModels;
pub use self::result::{Deadline, DeadlineResult, Prediction, SeriesDeadline, TailQuantile};
use super::heading::Heading;
use super::{loops, provenance};
use crate::model::{Capture, InvalidInput, Series, validate};
use crate::recovery::Abstention;
use crate::recovery::exits::{ExitFit, ExitOptions};
use crate::recovery::tail::{Latency, attempts_for};
use crate::schemes::{self, mldsa::ParameterSet};
use crate::stats::{DEFAULT_CONFIDENCE, Interval, Moments, quantile, rng, sorted};

/// Points of the predicted survival curve, between those of its interval's ends.
const CURVE_POINTS: [usize; 3] = [150, 400, 150];
/// The predicted tail is laid out, and tested, no further than this.
pub(crate) const RAREST_MISS: f64 = 1e-40;
/// The quantiles that a figure marks, where the sample reaches them.
const MARKED: [f64; 5] = [0.5, 0.9, 0.99, 0.999, 0.9999];

/// What to predict. Start from [`Default`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DeadlineOptions {
    /// Takes every series. Otherwise a capture with signing gives only that.
    pub every_series: bool,
    /// Each between 0 and 1.
    pub quantiles: Vec<f64>,
    /// The shares of calls that may overrun.
    pub misses: Vec<f64>,
    /// The ML-DSA level, for series whose names do not give it.
    pub level: Option<u8>,
    /// The level of every interval.
    pub confidence: f64,
    /// Affects the widths of intervals, slightly.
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

/// Predicts how long to allow for a signature, from the fitted costs of its rejection loop.
///
/// ```
/// use pqstat::recovery::simulate::Simulation;
/// use pqstat::{Capture, DeadlineOptions, Series, Unit};
///
/// let mut signer = Simulation::new(71_000.0, &[(25_600.0, 0.46), (31_000.0, 0.31)]);
/// signer.jitter = 50.0;
/// let series = Series::new("ML-DSA-44 sign", Unit::Microseconds, &signer.run(200, 1).times)?;
///
/// let mut options = DeadlineOptions::default();
/// options.misses = vec![1e-6];
/// let row = pqstat::deadline(&Capture::new([series])?, &options)?.series.remove(0);
/// let one_in_a_million = row.prediction.deadlines[0];
/// assert!(one_in_a_million.extrapolated && one_in_a_million.value > row.sample_max);
/// # Ok::<(), pqstat::InvalidInput>(())
/// ```
///
/// # Errors
///
/// Where an option is out of range.
pub fn deadline(
    capture: &Capture,
    options: &DeadlineOptions,
) -> Result<DeadlineResult, InvalidInput> {
    validate::levels(options.confidence, &options.quantiles)?;
    for &miss in &options.misses {
        validate::between("a miss rate", miss, RAREST_MISS.next_down(), 1.0)?;
    }
    if let Some(level) = options.level.filter(|&level| schemes::parameter_set(level).is_none()) {
        return Err(InvalidInput(format!("{level} is no level of ML-DSA")));
    }
    let series = loops::chosen(capture, options.every_series);
    let exit_options = ExitOptions { confidence: options.confidence, seed: options.seed };
    let fits: Vec<_> = series.par_iter().map(|series| loops::fit(series, &exit_options)).collect();
    let fits = series.into_iter().zip(fits.iter().map(Result::as_ref));
    Ok(from_fits(capture, fits.collect(), options))
}

/// As [`deadline`], given what `exits::recover` made of each series.
pub(crate) fn from_fits(
    capture: &Capture,
    fits: Vec<(&Series, Result<&ExitFit, &Abstention>)>,
    options: &DeadlineOptions,
) -> DeadlineResult {
    let series: Vec<SeriesDeadline> =
        fits.into_par_iter().map(|(series, fit)| deadline_from_fit(series, fit, options)).collect();
    let mut warnings = provenance::warnings(capture);
    warnings.extend(series.iter().flat_map(|row| row.warnings.iter().cloned()));
    DeadlineResult { series, warnings, confidence: options.confidence }
}

fn deadline_from_fit(
    series: &Series,
    fit: Result<&ExitFit, &Abstention>,
    options: &DeadlineOptions,
) -> SeriesDeadline {
    let times = sorted(&series.values);
    let own_quantile = |q: f64, confidence: f64| TailQuantile {
        q,
        value: quantile::nearest_rank(&times, q),
        ci: quantile::exact_interval(&times, times.len() as u64, q, confidence),
    };
    let marked = MARKED.into_iter().filter(|q| (1.0 - q) * times.len() as f64 > 0.99);
    let mut row = SeriesDeadline {
        heading: Heading::new(series, fit.err()),
        prediction: Prediction::default(),
        sample_mean: Moments::of(&times).mean,
        sample_quantiles: options
            .quantiles
            .iter()
            .map(|&q| own_quantile(q, options.confidence))
            .collect(),
        sample_max: times[times.len() - 1],
        marks: marked.map(|q| own_quantile(q, DEFAULT_CONFIDENCE)).collect(),
        survival: Default::default(),
        warnings: Vec::new(),
    };
    if let Ok(fit) = fit {
        let named = series.parameter_set().map(|set| set.level);
        let set = options.level.or(named).and_then(schemes::parameter_set);
        (row.prediction, row.survival) = predict(fit, set, options);
        let cautions = (fit.cautions.iter().cloned())
            .chain(level_caution(fit, set, named, &row.prediction))
            .chain(contradiction(&times, &row.prediction));
        row.warnings = cautions.map(|caution| row.heading.caution(caution)).collect();
    }
    row
}

fn predict(
    fit: &ExitFit,
    set: Option<&ParameterSet>,
    options: &DeadlineOptions,
) -> (Prediction, [Vec<(f64, f64)>; 3]) {
    let n = fit.iterations.len() as f64;
    let TailModels { probabilities, models } = TailModels::new(fit, set, options.confidence);
    let misses = options.quantiles.iter().map(|q| 1.0 - q).chain(options.misses.iter().copied());
    let rarest = misses.fold(0.1 / n, f64::min);
    let latencies = models.each_ref().map(|model| Latency::new(model, fit.scale, rarest));
    let exceeded =
        |miss: f64| with_interval(latencies.each_ref().map(|latency| latency.exceeded(miss)));
    let (mean, mean_ci) =
        with_interval(models.each_ref().map(|model| model.mean_time() * fit.scale));
    let quantile = |&q: &f64| {
        let (value, ci) = exceeded(1.0 - q);
        TailQuantile { q, value, ci }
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
    (prediction, [0, 1, 2].map(|model| latencies[model].curve(rarest, CURVE_POINTS[model])))
}

/// Times come in steps, so the three models' values need not be in order.
fn with_interval([low, value, high]: [f64; 3]) -> (f64, Interval) {
    (value, Interval::new(low.min(value).min(high), high.max(value).max(low)))
}

#[cfg(test)]
mod tests;
