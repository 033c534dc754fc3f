//! How tightly a capture pins down the means of its steady series.

use serde::Serialize;

use super::summary::{IntervalMethod, SeriesSummary, Summary, SummaryOptions, describe};
use crate::model::{Capture, Series};
use crate::stats::Interval;

/// A series counts as steady from this n, and up to this CV in percent.
pub(crate) const STEADY: (usize, f64) = (10, 1.5);

/// The longer arms of a mean's textbook intervals, in percent of it.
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
