//! What a comparison reports.

use std::collections::BTreeSet;

use serde::Serialize;

use super::series_result::SeriesComparison;
use crate::contrast::Gate;
use crate::model::{Origin, Warning};

/// The geometric mean of the ratios new / base, as a change.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct GeometricMean {
    /// The number of series in it.
    pub series: usize,
    /// Above 1 is slower.
    pub ratio: f64,
    /// 100 · (ratio − 1).
    pub diff_pct: f64,
}

/// The result of [`compare`](super::compare).
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// The series that both sides have, in the base's order.
    pub series: Vec<SeriesComparison>,
    /// From reading both sides, and from comparing them.
    pub warnings: Vec<Warning>,
    /// As in the options.
    pub margin_pct: f64,
    /// As in the options.
    pub alpha: f64,
    /// Over all series.
    pub geometric_mean: Option<GeometricMean>,
    /// Over the series that have a verdict. One inconclusive series can dominate the other mean.
    pub geometric_mean_conclusive: Option<GeometricMean>,
    /// The names of the base's series that have no partner.
    pub only_in_base: Vec<String>,
    /// The same for the new side.
    pub only_in_new: Vec<String>,
    /// The boards that each side's files name.
    pub board_ids: [BTreeSet<String>; 2],
    /// `None` unless both sides name their board.
    pub same_board: Option<bool>,
    /// As in the options.
    pub paired: bool,
    /// The emulator's error against hardware, in percent, if both sides ran in the same emulator.
    pub model_error_pct: Option<f64>,
    /// Whether it passes.
    pub gate: Gate,
}

impl Comparison {
    pub(crate) fn origins(&self) -> impl Iterator<Item = Option<Origin>> {
        self.series.iter().flat_map(|row| row.origin)
    }
}
