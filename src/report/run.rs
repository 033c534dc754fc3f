//! Every analysis of one of a study's captures.

use serde::Serialize;

use super::error::ReportError;
use super::load::StudyCapture;
use super::study::{Role, Study};
use crate::analysis::deadline::{self, DeadlineOptions, DeadlineResult};
use crate::analysis::loops::Audience;
use crate::analysis::precision::{MeanPrecision, of_steady_series};
use crate::analysis::recover::{Method, RecoverOptions, Recovery, recover_each};
use crate::analysis::scheme_totals::{self, SchemeTotals};
use crate::analysis::summary::{SeriesSummary, Statistics, Summary, SummaryOptions, summarize};
use crate::model::record::CodeSize;
use crate::model::{Capture, Origin, Series};
use crate::parallel;
use crate::schemes::Looping;

const QUANTILES: [f64; 4] = [0.5, 0.95, 0.99, 0.999];
/// The confidence at which the lattice's intervals were published.
const LATTICE_CONFIDENCE: f64 = 0.9;

/// What every capture is analysed with.
pub(super) struct Settings {
    pub seed: u64,
    pub margin_pct: f64,
    pub run_noise_pct: Option<f64>,
    pub independent: bool,
    pub power_mw: Option<f64>,
}

#[derive(Serialize)]
pub(super) struct Run {
    pub id: String,
    pub label: String,
    pub roles: Vec<Role>,
    pub summary: Summary,
    pub precision: Vec<MeanPrecision>,
    pub exits: Recovery,
    /// Claims can name its figures, whether or not the study asks for its exhibits.
    pub lattice: Recovery,
    pub deadlines: DeadlineResult,
    #[serde(skip)]
    pub capture: Capture,
    #[serde(skip)]
    pub schemes: Vec<SchemeTotals>,
    /// Indices of the series that may have a rejection loop.
    #[serde(skip)]
    pub loops: Vec<usize>,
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

    pub fn described(&self, index: usize) -> (&Series, &Statistics) {
        (&self.capture.series[index], &self.summary.series[index].statistics)
    }

    /// How far below `other`'s the 99th percentile of the series called `name` is here.
    pub fn p99_lower_pct(&self, other: &Self, name: &str) -> Option<f64> {
        let p99 =
            |run: &Self| run.summary.series.iter().find(|row| row.name == name)?.statistics.p99;
        Some(100.0 * (1.0 - p99(self)? / p99(other)?))
    }

    /// What the logs state of a scheme's code.
    pub fn code_size(&self, scheme: &SchemeTotals) -> Option<CodeSize> {
        let is_its_own = |series: &&Series| {
            scheme.operations.iter().any(|operation| operation.summary.name == series.name())
        };
        let mut own = self.capture.series.iter().filter(is_its_own);
        own.find_map(|series| self.capture.own_footprint(series).code)
    }

    pub fn baseline(&self, study: &Study) -> Option<&SchemeTotals> {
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
        independent: settings.independent,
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
        grid: study.lattice.as_ref().and_then(|lattice| lattice.grid),
        confidence: LATTICE_CONFIDENCE,
        ..by_exits.clone()
    };
    let (exits, lattice) = parallel::join(
        || recover_each(&capture, &series, &by_exits, Audience::Report),
        || recover_each(&capture, &series, &by_lattice, Audience::Report),
    );
    let deadlines = deadline::of_each(
        &capture,
        &series,
        &DeadlineOptions { seed, ..DeadlineOptions::default() },
        Audience::Report,
    );
    let precision =
        roles.contains(&Role::Main).then(|| of_steady_series(&capture, &summary, &options));
    let schemes = scheme_totals::group(
        &capture,
        &summary,
        |series| study.is_classical(series),
        |series| study.reference_cycles(series),
    );
    Ok(Run {
        id,
        label,
        roles,
        schemes,
        summary,
        precision: precision.unwrap_or_default(),
        exits,
        lattice,
        deadlines,
        capture,
        loops,
    })
}
