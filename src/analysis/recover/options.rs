use serde::Serialize;

use crate::recovery::lattice::{self, Grid};
use crate::stats::{DEFAULT_CONFIDENCE, rng};

/// How counts are recovered.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Method {
    /// By the cost of each exit from the loop.
    #[default]
    Exits,
    /// By the lattice rule of arXiv 2603.19340.
    Lattice,
}

/// What to recover, and how. Start from [`Default`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RecoverOptions {
    /// By default, exits.
    pub method: Method,
    /// Takes every series. Otherwise a capture with signing gives only that.
    pub every_series: bool,
    /// Gives each sample's count.
    pub per_sample: bool,
    /// The lattice's steps to scan. By default they follow from the data.
    pub grid: Option<Grid>,
    /// Bins before the tail in the geometric fit, from 2 to 1,000.
    pub bins: Option<usize>,
    /// Bootstrap repeats of the lattice selection.
    pub repeats: usize,
    /// The confidence of every interval.
    pub confidence: f64,
    /// The seed of all resampling.
    pub seed: u64,
    /// For the exits, the timeout that the capture was made under, in the unit of its series.
    pub cutoff: Option<f64>,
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
            cutoff: None,
        }
    }
}
