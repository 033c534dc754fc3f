//! What a prediction reports.

use serde::Serialize;

use super::basis::Probabilities;
use crate::analysis::heading::Heading;
use crate::model::Warning;
use crate::stats::Interval;

#[derive(Clone, Debug, Serialize)]
pub(crate) struct DeadlineResult {
    pub series: Vec<SeriesDeadline>,
    pub warnings: Vec<Warning>,
    pub confidence: f64,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct SeriesDeadline {
    #[serde(flatten)]
    pub heading: Heading,
    /// Empty after an abstention.
    #[serde(flatten)]
    pub prediction: Prediction,
    pub sample_mean: f64,
    pub sample_quantiles: Vec<Quantile>,
    pub sample_max: f64,
    /// Times, each with the predicted probability of taking longer.
    #[serde(skip)]
    pub survival: Vec<(f64, f64)>,
    #[serde(skip)]
    pub warnings: Vec<Warning>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct Prediction {
    pub mean: Option<f64>,
    pub mean_ci: Option<Interval>,
    pub quantiles: Vec<Quantile>,
    pub deadlines: Vec<Deadline>,
    pub level: Option<u8>,
    pub probabilities: Option<Probabilities>,
    /// E\[k\] under those probabilities.
    pub mean_iterations: Option<f64>,
    pub assumptions: Vec<String>,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct Quantile {
    pub q: f64,
    pub value: f64,
    pub ci: Interval,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct Deadline {
    pub miss: f64,
    /// The fewest attempts that at most that share of calls exceed.
    pub iterations: u32,
    /// The time that that share of calls exceed.
    pub value: f64,
    pub ci: Interval,
    /// The sample is too small to hold even one such call, on average.
    pub extrapolated: bool,
}
