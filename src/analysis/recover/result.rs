//! What a recovery reports.

use serde::Serialize;

use super::options::Method;
use crate::analysis::heading::Heading;
use crate::model::{Series, Warning};
use crate::recovery::Abstention;
use crate::recovery::exits::ExitFit;
use crate::recovery::lattice::{Grid, Scan};
use crate::stats::geometric::{self, GeometricFit, mean_count};
use crate::stats::{Estimate, Interval};

/// The result of [`recover`](super::recover).
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Recovery {
    /// In input order.
    pub series: Vec<SeriesRecovery>,
    /// From reading the capture, and reasons to trust the counts less.
    pub warnings: Vec<Warning>,
    /// As in the options.
    pub method: Method,
    /// As in the options.
    pub confidence: f64,
}

/// The recovery of one series.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SeriesRecovery {
    /// Which series, and whether it was recovered.
    #[serde(flatten)]
    pub heading: Heading,
    /// What both methods give.
    #[serde(flatten)]
    pub counts: Counts,
    /// The standard's figures, where the name gives the scheme and level.
    pub expected_iterations: Option<ExpectedIterations>,
    /// What only one method gives.
    #[serde(flatten)]
    pub details: Details,
    /// On request.
    #[serde(flatten)]
    pub per_sample: Option<PerSample>,
}

impl SeriesRecovery {
    /// Each call's factor on the time at the median speed, where the speed varied.
    pub(crate) fn slowdown(&self) -> Option<&[f64]> {
        self.exit_fit()?.ok()?.slowdown.as_deref()
    }

    /// `None` where the method was the lattice.
    pub fn exit_fit(&self) -> Option<Result<&ExitFit, &Abstention>> {
        match &self.details {
            Details::Exits(details) => Some(details.fit.as_deref()),
            Details::Lattice(_) => None,
        }
    }
}

/// What both methods give. All absent after an abstention.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Counts {
    /// E\[k\], the mean number of attempts a call.
    pub mean_iterations: Option<f64>,
    /// Its interval.
    pub mean_iterations_ci: Option<Interval>,
    /// The most attempts of any sample.
    pub max_iterations: Option<u32>,
    /// The time of a call whose first attempt is accepted.
    pub base: Option<f64>,
    /// The test of the counts against the geometric law.
    pub geometric: Option<GeometricFit>,
    /// Where the capture has true counts, how these compare.
    pub score: Option<TruthScore>,
    #[serde(skip)]
    pub(crate) samples: Vec<PlacedSample>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct PlacedSample {
    pub time: f64,
    pub site: f64,
    pub iterations: u32,
}

/// Recovered counts against those that the device made.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct TruthScore {
    /// The share of samples whose count is right.
    pub exact_pct: f64,
    /// The mean of the true counts.
    pub true_mean_iterations: f64,
}

/// E\[k\] by the standard.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ExpectedIterations {
    /// As printed in FIPS 204 (2024).
    pub fips_204: f64,
    /// Under NIST's potential corrections of July 2026.
    pub corrected: f64,
}

/// Each sample's count, in input order.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct PerSample {
    /// `None` after an abstention.
    pub iterations: Option<Vec<u32>>,
    /// The posterior probability of each count, by the exits method.
    pub probability: Option<Vec<f64>>,
    /// Each call's factor on the time at the median speed, where the speed varied.
    pub slowdown: Option<Vec<f64>>,
}

/// What one method gives. After an abstention its figures are absent.
#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Details {
    /// Of [`Method::Exits`].
    Exits(ExitDetails),
    /// Of [`Method::Lattice`].
    Lattice(LatticeDetails),
}

/// The fitted costs.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ExitDetails {
    /// The interval of the base time.
    pub base_ci: Option<Interval>,
    /// Ascending.
    pub exit_costs: Option<Vec<f64>>,
    /// In that order.
    pub exits: Vec<ExitRow>,
    /// The root mean square of time minus site.
    pub residual_sd: Option<f64>,
    /// How many samples belong to no site.
    pub outliers: Option<usize>,
    /// The mean probability of the counts: the share of them to expect right.
    pub mean_probability: Option<f64>,
    /// The least and the largest factor on the time at the median speed. `None` at one speed.
    pub slowdown_range: Option<Interval>,
    #[serde(skip)]
    pub(crate) fit: Result<Box<ExitFit>, Abstention>,
}

/// One way for an attempt to be rejected.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ExitRow {
    /// The time that it adds.
    pub cost: f64,
    /// Its interval.
    pub cost_ci: Interval,
    /// Its share of all rejections.
    pub share: f64,
    /// Its interval.
    pub share_ci: Interval,
}

/// The chosen lattice.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct LatticeDetails {
    /// The time that a rejection adds.
    pub step: Option<f64>,
    /// Its bootstrap interval.
    pub step_ci: Option<Interval>,
    /// The spacing of sites within a step.
    pub fine_step: Option<f64>,
    /// The root mean square of time minus site.
    pub rms: Option<f64>,
    /// The share of bootstrap repeats with no admissible lattice.
    pub bootstrap_abstained_pct: Option<f64>,
    /// The steps that were scanned.
    pub grid: Option<Grid>,
    /// What else the scan allowed.
    pub degeneracy: Option<Degeneracy>,
    #[serde(skip)]
    pub(crate) scan: Option<Scan>,
}

/// What the residual alone would choose, and how much the geometric test leaves open.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Degeneracy {
    /// How many were scanned.
    pub lattices: usize,
    /// How many of them give geometric counts.
    pub admissible: usize,
    /// The range of their E\[k\].
    pub admissible_mean_iterations: Interval,
    /// The lowest residual of any lattice.
    pub lowest_rms: f64,
    /// That lattice's step.
    pub lowest_rms_step: f64,
    /// Its fine step.
    pub lowest_rms_fine_step: f64,
    /// Its E\[k\].
    pub lowest_rms_mean_iterations: f64,
}

/// The lowest-residual lattice in a box of steps, with no test of admissibility.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct LeastSquaresFit {
    pub step: f64,
    pub fine_step: f64,
    pub rms: f64,
    pub mean_iterations: f64,
    pub first_attempt_pct: f64,
    pub geometric: Option<GeometricFit>,
}

impl Counts {
    pub(super) fn new(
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
    pub(crate) fn of(iterations: &[u32], truth: &[u32]) -> Self {
        let exact = truth.iter().zip(iterations).filter(|(a, b)| a == b).count();
        Self {
            exact_pct: 100.0 * exact as f64 / truth.len() as f64,
            true_mean_iterations: mean_count(truth),
        }
    }
}
