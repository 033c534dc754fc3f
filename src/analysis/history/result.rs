//! What a history reports.

use serde::Serialize;

use crate::contrast::Gate;
use crate::model::{Labels, Origin, Unit, Warning};
use crate::signing::SigningCost;
use crate::stats::{Interval, Verdict};

/// The result of [`history`](super::history).
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct History {
    /// In input order.
    pub series: Vec<SeriesHistory>,
    /// From reading the capture, and what may make a change mislead.
    pub warnings: Vec<Warning>,
    /// The label of the points.
    pub along: String,
    /// As in the options.
    pub margin_pct: f64,
    /// As in the options. The interval of each ratio is at 1 − 2α.
    pub alpha: f64,
    /// `Some` where the options ask for one.
    pub gate: Option<Gate>,
}

/// One series, point by point.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SeriesHistory {
    /// Its name, without the label of the points.
    pub name: String,
    /// Its other labels.
    pub labels: Labels,
    /// Of the points' values.
    pub unit: Unit,
    /// `Some` where any of its samples were not measured on hardware.
    pub origin: Option<Origin>,
    /// Oldest first. One that read zero or failed its self-check is missing.
    pub points: Vec<HistoryPoint>,
    /// The steps of the margin or more.
    pub changes: Vec<ChangePoint>,
    /// The gradual changes that add up to the margin or more.
    pub creeps: Vec<Creep>,
    /// The lone points that lie far from their level.
    pub spikes: Vec<Spike>,
    /// The newest level over the oldest.
    pub overall: LevelRatio,
    /// The newest point over the level before it. `None` where it cannot be tested.
    pub newest: Option<NewestPoint>,
    /// The standard deviation of a typical point about its level, in percent.
    pub noise_pct: Option<f64>,
    /// What each lone run is taken to vary by, where the points are too few to show that or the
    /// options give it.
    pub run_noise_pct: Option<f64>,
    /// The margin of this series.
    pub margin_pct: f64,
    /// Why no changes could be looked for.
    pub reason: Option<&'static str>,
}

/// A series at one value of the label.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct HistoryPoint {
    /// That value.
    pub at: String,
    /// The number of samples.
    pub n: usize,
    /// Their mean, or the expected time that `signing` explains.
    pub value: f64,
    /// Its 95% interval, which is open for a single figure.
    pub ci: Interval,
    /// What the fit gives here.
    pub level: Option<f64>,
    /// `Some` where `value` is the time expected at a common rate of rejection.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub signing: Option<Box<SigningCost>>,
}

/// A time over an earlier one, so above 1 is slower.
#[derive(Clone, Copy, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct LevelRatio {
    /// `None` where there are too few points.
    pub ratio: Option<f64>,
    /// Its interval.
    pub ratio_ci: Interval,
}

/// A step from one level to another.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ChangePoint {
    /// The first point of the new level.
    pub at: String,
    /// Its place among the points, from 0.
    pub index: usize,
    /// The level after over the level before.
    #[serde(flatten)]
    pub size: LevelRatio,
}

/// A stretch over which the level moves a little at each point.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Creep {
    /// Its first point.
    pub from: String,
    /// Its last.
    pub to: String,
    /// The level at the last over that at the first.
    #[serde(flatten)]
    pub size: LevelRatio,
}

/// A point that its neighbours do not follow.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Spike {
    /// The point.
    pub at: String,
    /// Its value over its level.
    pub ratio: f64,
}

/// The test of the newest point.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct NewestPoint {
    /// The point.
    pub at: String,
    /// Its value over the level before it.
    #[serde(flatten)]
    pub size: LevelRatio,
    /// After Holm's adjustment over all series.
    pub verdict: Verdict,
    /// Why it is inconclusive.
    pub reason: Option<&'static str>,
}

impl LevelRatio {
    pub(crate) fn percent(&self) -> Option<f64> {
        self.ratio.map(|ratio| 100.0 * (ratio - 1.0))
    }
}

impl NewestPoint {
    pub(crate) fn word(&self) -> &'static str {
        self.verdict.word(self.size.ratio)
    }
}

impl History {
    pub(crate) fn origins(&self) -> impl Iterator<Item = Option<Origin>> {
        self.series.iter().map(|series| series.origin)
    }
}
