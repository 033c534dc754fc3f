//! The precision of the means of a capture's steady (low-CV) series.

use serde::Serialize;

use super::summary::{IntervalMethod, SeriesSummary, Summary, SummaryOptions, describe};
use crate::model::{Capture, Series};
use crate::stats::Interval;

/// A steady series has at least this n, and at most this CV in percent.
pub(crate) const STEADY: (usize, f64) = (10, 1.5);

/// For the textbook t and percentile intervals of a mean, the distance to the further end, in
/// percent of the mean.
#[derive(Serialize)]
pub(crate) struct MeanPrecision {
    pub name: String,
    pub t_pct: f64,
    pub percentile_pct: f64,
}

/// `options` are those that `summary` was made with.
pub(crate) fn of_steady_series(
    capture: &Capture,
    summary: &Summary,
    options: &SummaryOptions,
) -> Vec<MeanPrecision> {
    let is_steady = |row: &SeriesSummary| {
        row.statistics.n >= STEADY.0 && row.statistics.cv_pct.is_some_and(|cv| cv <= STEADY.1)
    };
    let measure = |(series, row): (&Series, &SeriesSummary)| {
        let mean = row.statistics.mean;
        let longer_arm = |interval: Interval| {
            interval
                .bounds()
                .map_or(f64::NAN, |(low, high)| 100.0 * (mean - low).max(high - mean) / mean)
        };
        // A huge series was not resampled for its summary.
        let percentile_ci = row.statistics.percentile_ci.unwrap_or_else(|| {
            let interval = Some(IntervalMethod::Percentile);
            let options = SummaryOptions { interval, independent: true, ..options.clone() };
            describe(&series.values, Vec::new(), &options).mean_ci
        });
        MeanPrecision {
            name: row.name.clone(),
            t_pct: longer_arm(row.statistics.t_ci),
            percentile_pct: longer_arm(percentile_ci),
        }
    };
    capture
        .series
        .iter()
        .zip(&summary.series)
        .filter(|(_, row)| is_steady(row))
        .map(measure)
        .collect()
}
