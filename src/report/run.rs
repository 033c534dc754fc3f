//! Every analysis of one of a study's captures.

use serde::Serialize;

use super::load::StudyCapture;
use super::schemes::{self, Scheme};
use super::study::{Role, Study};
use super::{ReportError, Settings};
use crate::analysis::deadline::{self, DeadlineOptions, DeadlineResult};
use crate::analysis::recover::{Method, RecoverOptions, Recovery, SeriesRecovery, recover_each};
use crate::analysis::summary::{
    IntervalMethod, SeriesSummary, Summary, SummaryOptions, statistics, summarize,
};
use crate::model::{Capture, Origin, Series};
use crate::schemes::Looping;
use crate::stats::{Interval, Moments};

const QUANTILES: [f64; 4] = [0.5, 0.95, 0.99, 0.999];
/// The level at which the lattice's intervals were published.
const LATTICE_CONFIDENCE: f64 = 0.9;
/// A series counts as steady, for the table of precision, from this n and up to this CV.
pub(super) const STEADY: (usize, f64) = (10, 1.5);

#[derive(Serialize)]
pub(super) struct Run {
    pub id: String,
    pub label: String,
    pub roles: Vec<Role>,
    pub summary: Summary,
    pub precision: Vec<Precision>,
    pub exits: Recovery,
    pub lattice: Recovery,
    pub deadlines: DeadlineResult,
    #[serde(skip)]
    pub capture: Capture,
    #[serde(skip)]
    pub schemes: Vec<Scheme>,
    /// Indices of the series that may have a rejection loop.
    #[serde(skip)]
    pub loops: Vec<usize>,
}

/// Half-widths of a steady series' 95% intervals, in percent of its mean.
#[derive(Serialize)]
pub(super) struct Precision {
    pub name: String,
    pub t_pct: f64,
    pub percentile_pct: f64,
}

impl Run {
    pub fn origins(&self) -> impl Iterator<Item = Option<Origin>> {
        self.summary.series.iter().map(|series| series.origin)
    }

    pub fn loop_series(&self) -> Vec<&Series> {
        self.loops.iter().map(|&index| &self.capture.series[index]).collect()
    }

    pub fn loop_summaries(&self) -> impl Iterator<Item = &SeriesSummary> {
        self.loops.iter().map(|&index| &self.summary.series[index])
    }

    /// The 99th percentile of the series called `name`.
    pub fn p99(&self, name: &str) -> Option<f64> {
        let series = self.summary.series.iter().find(|series| series.name == name)?;
        series.statistics.quantile(0.99).map(|p99| p99.value)
    }

    pub fn baseline(&self, study: &Study) -> Option<&Scheme> {
        match &study.baseline {
            Some(name) => self.schemes.iter().find(|scheme| &scheme.name == name),
            None => self
                .schemes
                .iter()
                .find(|scheme| scheme.is_classical && scheme.operation("key_agreement").is_some()),
        }
    }
}

pub(super) fn analyse(
    StudyCapture { id, label, roles, capture }: StudyCapture,
    study: &Study,
    settings: &Settings,
) -> Result<Run, ReportError> {
    let seed = settings.seed;
    let options = SummaryOptions {
        quantiles: QUANTILES.to_vec(),
        power_mw: settings.power_mw,
        seed,
        ..SummaryOptions::default()
    };
    let summary = summarize(&capture, &options)?;
    // A series that does not say what it is may be signing too. A capture with no role serves
    // claims only.
    let may_loop = |series: &Series| match series.looping() {
        Looping::Yes => !study.is_classical(series),
        Looping::No => false,
        Looping::Unknown => capture.series.len() == 1,
    };
    let loops: Vec<usize> = (0..capture.series.len())
        .filter(|&index| !roles.is_empty() && may_loop(&capture.series[index]))
        .collect();
    let series: Vec<&Series> = loops.iter().map(|&index| &capture.series[index]).collect();

    let by_exits = RecoverOptions { seed, ..RecoverOptions::default() };
    let by_lattice = RecoverOptions {
        method: Method::Lattice,
        grid: study.lattice.grid,
        confidence: LATTICE_CONFIDENCE,
        ..by_exits.clone()
    };
    let (exits, lattice) = rayon::join(
        || recover_each(&capture, &series, &by_exits),
        || recover_each(&capture, &series, &by_lattice),
    );
    let fits = exits.series.iter().filter_map(SeriesRecovery::exit_fit);
    let deadlines = deadline::from_fits(
        &capture,
        series.iter().copied().zip(fits).collect(),
        &DeadlineOptions { seed, ..DeadlineOptions::default() },
    );
    let precision =
        if roles.contains(&Role::Main) { precision(&capture, &summary, seed)? } else { Vec::new() };
    Ok(Run {
        id,
        label,
        roles,
        schemes: schemes::group(&capture, &summary, study),
        summary,
        precision,
        exits,
        lattice,
        deadlines,
        capture,
        loops,
    })
}

fn precision(
    capture: &Capture,
    summary: &Summary,
    seed: u64,
) -> Result<Vec<Precision>, ReportError> {
    let options = SummaryOptions {
        quantiles: Vec::new(),
        interval: Some(IntervalMethod::Percentile),
        seed,
        ..SummaryOptions::default()
    };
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
        Ok(Precision {
            name: row.name.clone(),
            t_pct: longer_arm(Moments::of(&series.values).t_interval(options.confidence)),
            percentile_pct: longer_arm(statistics(&series.values, &options)?.mean_ci),
        })
    };
    capture
        .series
        .iter()
        .zip(&summary.series)
        .filter(|(_, row)| is_steady(row))
        .map(measure)
        .collect()
}
