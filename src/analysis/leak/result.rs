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
    /// The figure of each class. For location and spread it is the percentage of comparisons with
    /// earlier calls in which the class's call is slower, or further out. For the mean it is the
    /// mean excess over those calls. For a tail it is the number of calls in it.
    pub by_class: [f64; 2],
    /// The number of calls so far, and z of those.
    #[serde(skip)]
    pub(crate) growth: Vec<(usize, f64)>,
}

/// Two classes of one operation. Each difference is the second class less the first.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SeriesLeak {
    /// The series' name, less its class.
    pub name: String,
    /// The labels that both classes have.
    pub labels: Labels,
    /// The unit of every difference.
    pub unit: Unit,
    /// `Some` where the samples were not measured on hardware.
    pub origin: Option<Origin>,
    /// The one that others are set against comes first. There is only one where the series has no other.
    pub classes: Vec<String>,
    /// The number of samples of both.
    pub n: usize,
    /// The number of each.
    pub class_n: Vec<usize>,
    /// The answer.
    pub verdict: LeakVerdict,
    /// What was found, or why the capture cannot tell and what would help.
    pub reason: String,
    /// The least `p` of `tests`.
    pub p: Option<f64>,
    /// Welch's t of the raw times. It plays no part in the verdict.
    pub t: Option<f64>,
    /// The shift of the typical call.
    pub diff: Option<f64>,
    /// Its interval, at the level 1 − α.
    pub diff_ci: Interval,
    /// The difference of the means, with slow noise taken out.
    pub mean_diff: Option<f64>,
    /// Its interval, at the level 1 − α.
    pub mean_diff_ci: Interval,
    /// Where none was found, the largest `diff` that the data leave possible.
    pub largest_diff: Option<f64>,
    /// Where the figures are of first-try signatures only, their number.
    pub first_try_n: Option<usize>,
    /// The clock that turns differences in microseconds into cycles, where it is known.
    pub clock_mhz: Option<f64>,
    /// Empty where the calls could not be tested.
    pub tests: Vec<LeakEvidence>,
    /// Times of each class, spread evenly over the run, for a figure.
    #[serde(skip)]
    pub(crate) drawn: [Vec<f64>; 2],
}

/// The result of [`leak`](super::leak).
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct LeakResult {
    /// A pair of classes each, in input order.
    pub series: Vec<SeriesLeak>,
    /// What to know before relying on it.
    pub warnings: Vec<Warning>,
    /// The label whose values are the classes.
    pub classes: String,
    /// The chance of any false `leak` in the whole result.
    pub alpha: f64,
    /// The |z| at which a test fires, where its scores are near normal.
    pub critical_z: f64,
    /// `Some` where one was asked for.
    pub gate: Option<Gate>,
}

impl LeakResult {
    pub(crate) fn origins(&self) -> impl Iterator<Item = Option<Origin>> {
        self.series.iter().map(|series| series.origin)
    }
}
