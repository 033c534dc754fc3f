//! Is a capture fit to publish? `damage` holds its files to their own word, and `advice` looks
//! at the samples.

mod advice;
mod damage;
mod order;
mod profile;
mod statements;
#[cfg(test)]
mod tests;

use rayon::prelude::*;
use serde::Serialize;

use crate::model::{Capture, Origin, Unit, Warning, WarningKind};

pub(crate) struct CheckOptions {
    /// The quantiles that will be reported.
    pub quantiles: Vec<f64>,
    pub confidence: f64,
    pub clock_mhz: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Severity {
    /// The capture is not what the board measured.
    Damage,
    /// The capture is whole, and its figures need care.
    Advice,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Finding {
    pub severity: Severity,
    /// Its message says what was found, with its size.
    #[serde(flatten)]
    pub found: Warning,
    /// That size as a number; docs/check.md says what it counts for each kind.
    pub size: f64,
    pub remedy: String,
    /// Whether it is large enough to move a mean or an interval.
    #[serde(skip)]
    moves_results: bool,
}

impl Finding {
    fn new(
        severity: Severity,
        kind: WarningKind,
        size: f64,
        message: String,
        remedy: &str,
    ) -> Self {
        let found = Warning::new(kind, message);
        Self { severity, found, size, remedy: remedy.into(), moves_results: true }
    }

    fn placed(self, place: impl FnOnce(Warning) -> Warning) -> Self {
        Self { found: place(self.found), ..self }
    }

    fn warning(&self) -> Warning {
        Warning {
            message: format!("{}; {}", self.found.message, self.remedy),
            ..self.found.clone()
        }
    }
}

#[derive(Debug, Serialize)]
pub(crate) struct CheckedSeries {
    pub name: String,
    pub unit: Unit,
    pub n: usize,
    pub origin: Option<Origin>,
}

#[derive(Debug, Serialize)]
pub(crate) struct CheckResult {
    pub series: Vec<CheckedSeries>,
    /// Damage first.
    pub findings: Vec<Finding>,
    /// What reading noted, then every finding.
    pub warnings: Vec<Warning>,
}

impl CheckResult {
    pub fn has_damage(&self) -> bool {
        self.findings.iter().any(|finding| finding.severity == Severity::Damage)
    }
}

pub(crate) fn check(capture: &Capture, options: &CheckOptions) -> CheckResult {
    let (bad_rows, mut notes): (Vec<_>, Vec<_>) =
        capture.warnings.iter().cloned().partition(|warning| warning.kind == WarningKind::BadRow);
    let mut findings: Vec<Finding> = bad_rows.into_iter().map(damage::bad_row).collect();
    notes.retain(|warning| warning.kind != WarningKind::LoneRow);
    findings.extend(capture.sources.iter().flat_map(damage::lone_rows));
    findings.extend(standing_findings(capture, options.clock_mhz));
    findings.extend(capture.series.iter().filter_map(|series| advice::too_few(series, options)));
    findings.sort_by_key(|finding| finding.severity != Severity::Damage);
    let series = capture.series.iter().map(|series| CheckedSeries {
        name: series.name(),
        unit: series.unit,
        n: series.values.len(),
        origin: series.origin,
    });
    let warnings = notes.into_iter().chain(findings.iter().map(Finding::warning)).collect();
    CheckResult { series: series.collect(), findings, warnings }
}

/// The findings that bear on means and intervals. Reading has already warned of bad rows.
pub(crate) fn footnotes(capture: &Capture) -> Vec<Warning> {
    let mut findings = standing_findings(capture, None);
    findings.retain(|finding| finding.moves_results);
    let mut seen = std::collections::HashSet::new();
    // A CSV and its log have the same faults.
    findings
        .retain(|Finding { found, .. }| seen.insert((found.series.clone(), found.message.clone())));
    findings.iter().map(Finding::warning).collect()
}

/// The findings that do not depend on what will be reported.
fn standing_findings(capture: &Capture, clock_mhz: Option<f64>) -> Vec<Finding> {
    let mut findings = damage::find(capture);
    findings.extend(advice::clocks(capture, clock_mhz));
    findings.par_extend(capture.series.par_iter().flat_map_iter(advice::on_samples));
    findings
}

/// `count` and its noun: `1 row`, `3 rows`.
fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
