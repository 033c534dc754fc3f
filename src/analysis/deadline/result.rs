//! What a prediction reports.

use serde::Serialize;

use super::basis::Probabilities;
use crate::analysis::heading::Heading;
use crate::model::Warning;
use crate::signing::CountSource;
use crate::stats::Interval;

/// The result of [`deadline`](super::deadline).
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct DeadlineResult {
    /// In input order.
    pub series: Vec<SeriesDeadline>,
    /// From reading the capture, and signs that a prediction does not hold.
    pub warnings: Vec<Warning>,
    /// As in the options.
    pub confidence: f64,
    /// As in the options.
    pub calls: Option<f64>,
    /// As in the options.
    pub cutoff: Option<f64>,
}

/// The prediction for one series, beside what its samples show.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SeriesDeadline {
    /// Which series, and whether its loop was recovered.
    #[serde(flatten)]
    pub heading: Heading,
    /// Empty after an abstention.
    #[serde(flatten)]
    pub prediction: Prediction,
    /// The samples' own mean.
    pub sample_mean: f64,
    /// Their own quantiles, with exact intervals.
    pub sample_quantiles: Vec<TailQuantile>,
    /// The longest of them.
    pub sample_max: f64,
    /// The sample quantiles that a figure marks, with 95% intervals.
    #[serde(skip)]
    pub(crate) marks: Vec<TailQuantile>,
    /// Times, each with the predicted probability of taking longer: the low end of its interval,
    /// the estimate and the high end.
    #[serde(skip)]
    pub(crate) survival: [Vec<(f64, f64)>; 3],
    /// The same for the loop alone, where the machine adds anything.
    #[serde(skip)]
    pub(crate) loop_survival: Vec<(f64, f64)>,
    #[serde(skip)]
    pub(crate) warnings: Vec<Warning>,
}

/// What the fitted loop predicts.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Prediction {
    /// The expected time of a call, as `compare` and `table` have it.
    pub mean: Option<f64>,
    /// Its interval.
    pub mean_ci: Option<Interval>,
    /// In the order asked.
    pub quantiles: Vec<TailQuantile>,
    /// One for each miss rate.
    pub deadlines: Vec<Deadline>,
    /// The ML-DSA level that was given or named.
    pub level: Option<u8>,
    /// Where the probabilities come from.
    pub probabilities: Option<Probabilities>,
    /// E\[k\] under those probabilities.
    pub mean_iterations: Option<f64>,
    /// Assumptions behind the prediction.
    pub assumptions: Vec<String>,
    /// Where the counts of attempts come from.
    pub counts: Option<CountSource>,
    /// What the machine added to the loop. Every time above includes it.
    pub machine: Option<MachineEffects>,
    /// The deadlines of the loop alone: at the median speed, and with no delay.
    pub loop_deadlines: Vec<Deadline>,
}

/// The slow spells and delays that a sample shows.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct MachineEffects {
    /// The largest factor on the time at the median speed; 1 where there was one speed.
    pub slowest: f64,
    /// The share of calls that were delayed.
    pub delayed_pct: f64,
    /// The longest of the delays that are more likely than not.
    pub longest_delay: Option<f64>,
}

impl MachineEffects {
    pub(crate) fn is_quiet(&self) -> bool {
        self.slowest == 1.0 && self.delayed_pct == 0.0
    }
}

/// A quantile of the times.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct TailQuantile {
    /// The share of calls at or below it.
    pub q: f64,
    /// The time.
    pub value: f64,
    /// Its interval.
    pub ci: Interval,
}

/// How long to allow for one call.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct Deadline {
    /// The share of calls that may overrun.
    pub miss: f64,
    /// The (1 − `miss`) quantile of the number of attempts.
    pub iterations: u32,
    /// The (1 − `miss`) quantile of the time.
    pub value: f64,
    /// Its interval. For a watchdog, take the upper end.
    pub ci: Interval,
    /// Whether `miss` is below 1/n, so that the sample is not expected to hold such a call.
    pub extrapolated: bool,
    /// Where a number of calls was given, the chance that any of them overruns.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub risk: Option<f64>,
}
