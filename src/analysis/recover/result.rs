//! What a recovery reports.

use serde::Serialize;

use super::Method;
use crate::analysis::heading::Heading;
use crate::model::Warning;
use crate::recovery::Abstention;
use crate::recovery::exits::ExitFit;
use crate::recovery::lattice::{Grid, Scan};
use crate::stats::Interval;
use crate::stats::geometric::GeometricFit;

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Recovery {
    pub series: Vec<SeriesRecovery>,
    pub warnings: Vec<Warning>,
    pub method: Method,
    pub confidence: f64,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct SeriesRecovery {
    #[serde(flatten)]
    pub heading: Heading,
    #[serde(flatten)]
    pub counts: Counts,
    pub expected_iterations: Option<ExpectedIterations>,
    #[serde(flatten)]
    pub details: Details,
    #[serde(flatten)]
    pub per_sample: Option<PerSample>,
}

impl SeriesRecovery {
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
pub(crate) struct Counts {
    pub mean_iterations: Option<f64>,
    pub mean_iterations_ci: Option<Interval>,
    pub max_iterations: Option<u32>,
    pub base: Option<f64>,
    pub geometric: Option<GeometricFit>,
    pub score: Option<TruthScore>,
    #[serde(skip)]
    pub samples: Vec<PlacedSample>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct PlacedSample {
    pub time: f64,
    pub site: f64,
    pub iterations: u32,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct TruthScore {
    pub exact_pct: f64,
    pub true_mean_iterations: f64,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct ExpectedIterations {
    pub fips_204: f64,
    pub corrected: f64,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct PerSample {
    pub iterations: Option<Vec<u32>>,
    pub probability: Option<Vec<f64>>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub(crate) enum Details {
    Exits(ExitDetails),
    Lattice(LatticeDetails),
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct ExitDetails {
    pub base_ci: Option<Interval>,
    pub exit_costs: Option<Vec<f64>>,
    pub exits: Vec<ExitRow>,
    pub residual_sd: Option<f64>,
    pub outliers: Option<usize>,
    #[serde(skip)]
    pub fit: Result<Box<ExitFit>, Abstention>,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct ExitRow {
    pub cost: f64,
    pub cost_ci: Interval,
    pub share: f64,
    pub share_ci: Interval,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct LatticeDetails {
    pub step: Option<f64>,
    pub step_ci: Option<Interval>,
    pub fine_step: Option<f64>,
    pub rms: Option<f64>,
    pub bootstrap_abstained_pct: Option<f64>,
    pub grid: Option<Grid>,
    pub degeneracy: Option<Degeneracy>,
    #[serde(skip)]
    pub scan: Option<Scan>,
}

/// What the residual alone would choose, and how much the geometric test leaves open.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Degeneracy {
    pub lattices: usize,
    pub admissible: usize,
    pub admissible_mean_iterations: Interval,
    pub lowest_rms: f64,
    pub lowest_rms_step: f64,
    pub lowest_rms_fine_step: f64,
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
