//! Rejection-loop counts from times, by either method, scored where true counts are known.

mod by_exits;
mod by_lattice;
mod result;

use rayon::prelude::*;
use serde::Serialize;

pub(crate) use self::by_lattice::least_squares;
pub(crate) use self::result::*;
use super::heading::Heading;
use super::{caveats, loops};
use crate::model::{Capture, Series};
use crate::recovery::lattice::{self, Grid};
use crate::stats::geometric::{self, mean_count};
use crate::stats::{DEFAULT_CONFIDENCE, Estimate, rng};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Method {
    #[default]
    Exits,
    Lattice,
}

#[derive(Clone, Debug)]
pub(crate) struct RecoverOptions {
    pub method: Method,
    pub every_series: bool,
    pub per_sample: bool,
    pub grid: Option<Grid>,
    pub bins: Option<usize>,
    /// Bootstrap repeats of the lattice selection.
    pub repeats: usize,
    pub confidence: f64,
    pub seed: u64,
}

impl Default for RecoverOptions {
    fn default() -> Self {
        Self {
            method: Method::default(),
            every_series: false,
            per_sample: false,
            grid: None,
            bins: None,
            repeats: lattice::PAPER_REPEATS,
            confidence: DEFAULT_CONFIDENCE,
            seed: rng::DEFAULT_SEED,
        }
    }
}

pub(crate) fn recover(capture: &Capture, options: &RecoverOptions) -> Recovery {
    recover_each(capture, &loops::chosen(capture, options.every_series), options)
}

pub(crate) fn recover_each(
    capture: &Capture,
    series: &[&Series],
    options: &RecoverOptions,
) -> Recovery {
    let series: Vec<_> = series.par_iter().map(|series| recover_one(series, options)).collect();
    let mut warnings = caveats::of_capture(capture);
    for row in &series {
        warnings.extend(cautions(row).into_iter().map(|caution| row.heading.doubt(caution)));
    }
    Recovery { series, warnings, method: options.method, confidence: options.confidence }
}

fn recover_one(series: &Series, options: &RecoverOptions) -> SeriesRecovery {
    let (counts, details) = match options.method {
        Method::Exits => by_exits::recover(series, options),
        Method::Lattice => by_lattice::recover(series, options),
    };
    let per_sample = options.per_sample.then(|| PerSample {
        iterations: (counts.as_ref().ok())
            .map(|counts| counts.samples.iter().map(|sample| sample.iterations).collect()),
        probability: match &details {
            Details::Exits(ExitDetails { fit: Ok(fit), .. }) => Some(fit.probability.clone()),
            _ => None,
        },
    });
    let parameters = series.parameter_set().filter(|_| series.is_signing());
    SeriesRecovery {
        heading: Heading::new(series, counts.as_ref().err()),
        counts: counts.unwrap_or_default(),
        expected_iterations: parameters.map(|set| ExpectedIterations {
            fips_204: set.expected_iterations,
            corrected: set.corrected_iterations,
        }),
        details,
        per_sample,
    }
}

fn cautions(row: &SeriesRecovery) -> Vec<String> {
    match &row.details {
        Details::Exits(ExitDetails { fit: Ok(fit), .. }) => fit.cautions.clone(),
        Details::Lattice(_) if row.heading.reason.is_none() => {
            vec![by_lattice::caution(row.heading.n).into()]
        }
        _ => Vec::new(),
    }
}

impl Counts {
    fn new(
        series: &Series,
        iterations: &[u32],
        sites: &[f64],
        mean: Estimate,
        base: f64,
        bins: Option<usize>,
    ) -> Self {
        let score = series.true_iterations.as_ref().map(|truth| TruthScore::of(iterations, truth));
        let samples = series.values.iter().zip(sites).zip(iterations);
        Self {
            mean_iterations: Some(mean.value),
            mean_iterations_ci: Some(mean.ci),
            max_iterations: iterations.iter().copied().max(),
            base: Some(base),
            geometric: geometric::fit(iterations, bins),
            score,
            samples: samples
                .map(|((&time, &site), &iterations)| PlacedSample { time, site, iterations })
                .collect(),
        }
    }
}

impl TruthScore {
    pub fn of(iterations: &[u32], truth: &[u32]) -> Self {
        let exact = truth.iter().zip(iterations).filter(|(a, b)| a == b).count();
        Self {
            exact_pct: 100.0 * exact as f64 / truth.len() as f64,
            true_mean_iterations: mean_count(truth),
        }
    }
}
