//! How long to allow for a call with a rejection loop, predicted from its fitted costs.

mod assumptions;
mod basis;
mod options;
mod overruns;
mod predict;
mod result;

pub use self::basis::Probabilities;
use self::basis::TailModels;
pub use self::options::DeadlineOptions;
pub(crate) use self::options::RAREST_MISS;
pub use self::result::{
    Deadline, DeadlineResult, MachineEffects, Prediction, SeriesDeadline, TailQuantile,
};
use super::heading::Heading;
use super::loops::{self, Audience};
use super::{check, provenance};
use crate::model::{Capture, InvalidInput, Series, Warning, WarningKind};
use crate::parallel;
use crate::recovery::Abstention;
use crate::recovery::exits::ExitOptions;
use crate::signing::{ExpectedTime, LoopFit};
use crate::stats::{DEFAULT_CONFIDENCE, Moments, quantile, sorted};

/// The quantiles that a figure marks, where the sample reaches them.
const MARKED: [f64; 5] = [0.5, 0.9, 0.99, 0.999, 0.9999];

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
/// Where an option is out of range, or counts are to be used and no series has any.
pub fn deadline(
    capture: &Capture,
    options: &DeadlineOptions,
) -> Result<DeadlineResult, InvalidInput> {
    options.validate()?;
    let series = loops::chosen(capture, options.every_series);
    if options.use_counts && series.iter().all(|series| series.true_iterations.is_none()) {
        return Err(InvalidInput(
            "no series has counts of its own. Add a column `iterations` or `K` with each call's \
             attempts, or leave out --use-counts"
                .into(),
        ));
    }
    Ok(of_each(capture, &series, options, Audience::Command))
}

pub(crate) fn of_each(
    capture: &Capture,
    series: &[&Series],
    options: &DeadlineOptions,
    audience: Audience,
) -> DeadlineResult {
    let &DeadlineOptions { confidence, seed, calls, cutoff, .. } = options;
    let predicted = |series: &&Series| {
        let fit = match series.true_iterations.as_ref().filter(|_| options.use_counts) {
            Some(counts) => LoopFit::line(&series.values, counts, cutoff),
            None => LoopFit::of(series, &ExitOptions { confidence, seed, cutoff }),
        };
        let fit = match (loops::cut(series, cutoff, fit.is_ok(), audience), fit) {
            (None, fit) => fit,
            (Some(cut), Ok(_)) => Err(cut),
            // The cut may be why there is no fit.
            (Some(cut), Err(abstention)) => Err(abstention.and(&cut)),
        };
        row(series, fit.as_ref(), options)
    };
    let series: Vec<SeriesDeadline> = parallel::map(series, predicted).collect();
    let mut warnings = [provenance::warnings(capture), check::damage_footnotes(capture)].concat();
    warnings.extend(series.iter().flat_map(|row| row.warnings.iter().cloned()));
    DeadlineResult { series, warnings, confidence, calls, cutoff }
}

fn row(
    series: &Series,
    found: Result<&LoopFit, &Abstention>,
    options: &DeadlineOptions,
) -> SeriesDeadline {
    let times = sorted(&series.values);
    let own_quantile = |q: f64, confidence: f64| TailQuantile {
        q,
        value: quantile::nearest_rank(&times, q),
        ci: quantile::exact_interval(&times, times.len() as u64, q, confidence),
    };
    let marked = MARKED
        .into_iter()
        .filter(|q| !series.are_batch_means && (1.0 - q) * times.len() as f64 > 0.99);
    let mut row = SeriesDeadline {
        heading: Heading::new(series, found.err()),
        prediction: Prediction::default(),
        sample_mean: Moments::of(&times).mean,
        sample_quantiles: options
            .quantiles
            .iter()
            .filter(|_| !series.are_batch_means)
            .map(|&q| own_quantile(q, options.confidence))
            .collect(),
        sample_max: times[times.len() - 1],
        marks: marked.map(|q| own_quantile(q, DEFAULT_CONFIDENCE)).collect(),
        survival: Default::default(),
        loop_survival: Vec::new(),
        warnings: Vec::new(),
    };
    let mut cautions = Vec::new();
    match found {
        Ok(found) => {
            let (set, on_level) = assumptions::level(series, options.level);
            if let LoopFit::Exits(fit, _) = found {
                cautions.extend(fit.cautions.iter().cloned());
            }
            let mut models = TailModels::of(found, set, options.confidence);
            let overruns = models.allow_for_overruns(&times);
            let expected = ExpectedTime::of_each(&[(series, found)], set).pop();
            let expected = expected.map(|(_, expected)| expected.time.mean);
            predict::predict(&mut row, &models, set, expected, options);
            row.prediction.counts = Some(found.source());
            cautions.extend(on_level.into_iter().chain(overruns));
            row.warnings.extend(models.off_standard.map(|found| {
                let message = format!("{found}. The probabilities are fitted");
                Warning::new(WarningKind::OffStandard, message).about(&row.heading.name)
            }));
        }
        Err(_)
            if series.true_iterations.is_some() && !options.use_counts && !series.is_signing() =>
        {
            cautions
                .push("it has counts of its own; --use-counts gives deadlines from those".into());
        }
        Err(_) => {}
    }
    row.warnings.extend(cautions.into_iter().map(|caution| row.heading.caution(caution)));
    row
}

#[cfg(test)]
mod tests;
