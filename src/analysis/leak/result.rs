//! What `leak` found.

use serde::Serialize;

use crate::contrast::Gate;
use crate::model::{Labels, Origin, Unit, Warning};
use crate::stats::{Interval, LeakTest};

/// Whether the time depends on the class of input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum LeakVerdict {
    /// The classes take different times.
    Leak,
    /// No test fired. A difference up to [`SeriesLeak::largest_diff`] is still possible.
    NoneFound,
    /// The capture cannot tell.
    Inconclusive,
}

/// One test of one pair of classes.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct LeakEvidence {
    /// What it tests.
    pub test: LeakTest,
    /// In standard deviations; positive where the second class is slower, more scattered, or more
    /// often in the tail.
    pub z: f64,
    /// Its two-sided p-value, times the number of tests in the whole result.
    pub p: f64,
    /// Whether `p` is at most α.
    pub fired: bool,
    /// Each class's statistic. For location and spread, it is the percentage of comparisons with
    /// earlier calls in which the class's call is slower, or more dispersed. For the mean, it is
    /// the mean excess over those calls. For a tail, it is the class's number of calls in the tail.
    pub by_class: [f64; 2],
    /// At each checkpoint, the number of calls so far and their z.
    #[serde(skip)]
    pub(crate) running_z: Vec<(usize, f64)>,
}

/// Two classes of one operation. Each difference is the second class minus the first.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SeriesLeak {
    /// The series' name, without its class.
    pub name: String,
    /// The labels that both classes have.
    pub labels: Labels,
    /// The unit of every difference.
    pub unit: Unit,
    /// `Some` where the samples were not measured on hardware.
    pub origin: Option<Origin>,
    /// The reference class, then the class that is tested against it. A series with only one class
    /// has only that.
    pub classes: Vec<String>,
    /// The total number of samples.
    pub n: usize,
    /// The number of samples in each class.
    pub class_n: Vec<usize>,
    /// The answer.
    pub verdict: LeakVerdict,
    /// What was found, or why the capture cannot tell and what would help.
    pub reason: String,
    /// The smallest `p` among `tests`.
    pub p: Option<f64>,
    /// Welch's t of the raw times. It plays no part in the verdict.
    pub t: Option<f64>,
    /// The Hodges–Lehmann shift: the difference for a typical call.
    pub diff: Option<f64>,
    /// Its 1 − α confidence interval.
    pub diff_ci: Interval,
    /// The difference of the means, with slow noise taken out.
    pub mean_diff: Option<f64>,
    /// Its 1 − α confidence interval.
    pub mean_diff_ci: Interval,
    /// If no leak was found, the largest absolute value in `diff_ci`.
    pub largest_diff: Option<f64>,
    /// The number of first-try signatures, if only those were tested.
    pub first_try_n: Option<usize>,
    /// The clock that turns differences in microseconds into cycles, where it is known.
    pub clock_mhz: Option<f64>,
    /// Empty where the calls could not be tested.
    pub tests: Vec<LeakEvidence>,
    /// An evenly spaced subsample of each class's times, for a plot.
    #[serde(skip)]
    pub(crate) drawn: [Vec<f64>; 2],
}

/// The result of [`leak`](super::leak).
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct LeakResult {
    /// One for each pair of classes, in input order.
    pub series: Vec<SeriesLeak>,
    /// What to know before relying on it.
    pub warnings: Vec<Warning>,
    /// The label whose values are the classes.
    pub classes: String,
    /// The chance of any false `leak` in the whole result.
    pub alpha: f64,
    /// The |z| at which a test fires, if its statistic is close to normal.
    pub critical_z: f64,
    /// `Some` if a gate was asked for.
    pub gate: Option<Gate>,
}

impl LeakResult {
    pub(crate) fn origins(&self) -> impl Iterator<Item = Option<Origin>> {
        self.series.iter().map(|series| series.origin)
    }
}
