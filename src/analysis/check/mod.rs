//! Checks whether a capture is fit to publish. Each file's rows are checked against what the file
//! states about them, and the samples are tested for drift, outliers and similar problems.

mod advice;
mod damage;
mod finding;
mod order;
mod robust;
mod statements;
#[cfg(test)]
mod tests;

use std::collections::HashSet;

use serde::Serialize;

pub use self::finding::{Finding, Severity};
use crate::model::{Capture, InvalidInput, Labels, Origin, Unit, Warning, WarningKind, validate};
use crate::parallel;
use crate::stats::DEFAULT_CONFIDENCE;

/// How the capture will be analysed. Start from [`Default`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CheckOptions {
    /// The quantiles that will be reported, each between 0 and 1.
    pub quantiles: Vec<f64>,
    /// The confidence at which their intervals must be bounded.
    pub confidence: f64,
    /// The clock that will be used, where it is not the one that the capture was read with.
    pub clock_mhz: Option<f64>,
}

impl Default for CheckOptions {
    fn default() -> Self {
        Self { quantiles: vec![0.5, 0.95, 0.99], confidence: DEFAULT_CONFIDENCE, clock_mhz: None }
    }
}

/// A series that was checked.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct CheckedSeries {
    /// Its name, by which findings refer to it.
    pub name: String,
    /// Its labels.
    pub labels: Labels,
    /// The unit of its samples.
    pub unit: Unit,
    /// The number of samples.
    pub n: usize,
    /// The number of replicates that they come from.
    pub replicates: usize,
    /// `Some` where they were not measured on hardware.
    pub origin: Option<Origin>,
}

/// The result of [`check`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct CheckResult {
    /// In input order.
    pub series: Vec<CheckedSeries>,
    /// Damage first.
    pub findings: Vec<Finding>,
    /// The reader's warnings, followed by one for each finding.
    pub warnings: Vec<Warning>,
}

impl CheckResult {
    /// Whether the capture is not what the board measured.
    pub fn has_damage(&self) -> bool {
        self.findings.iter().any(|finding| finding.severity == Severity::Damage)
    }
}

/// Says whether a capture is fit to publish.
///
/// ```
/// use pqstat::model::WarningKind;
/// use pqstat::{Capture, Series, Unit};
///
/// let times = [12_000.0, 9947.0, 9921.0, 9940.0, 9928.0, 9952.0, 9919.0, 9933.0];
/// let capture = Capture::new([Series::new("keygen", Unit::Microseconds, &times)?])?;
/// let result = pqstat::check(&capture, &Default::default())?;
/// assert!(!result.has_damage());
/// assert_eq!(result.findings[0].found.kind, WarningKind::SlowFirstRun);
/// # Ok::<(), pqstat::InvalidInput>(())
/// ```
///
/// # Errors
///
/// Where an option is out of range.
pub fn check(capture: &Capture, options: &CheckOptions) -> Result<CheckResult, InvalidInput> {
    validate::levels(options.confidence, &options.quantiles)?;
    options
        .clock_mhz
        .map(|mhz| validate::between("clock_mhz", mhz, 0.0, f64::INFINITY))
        .transpose()?;
    let mut findings = damage::found_by_reading(capture);
    let mut notes = capture.warnings.clone();
    let said =
        HashSet::<_>::from_iter(findings.iter().map(|one| (one.found.kind, &one.found.file)));
    notes.retain(|note| !said.contains(&(note.kind, &note.file)));
    let of_origin = super::provenance::warnings(capture).into_iter();
    notes.extend(of_origin.filter(|warning| warning.kind == WarningKind::Approximate));
    findings.extend(general_findings(capture, options.clock_mhz));
    findings.extend(
        capture
            .series
            .iter()
            .filter(|series| !series.are_batch_means)
            .filter_map(|series| advice::too_few(series, &options.quantiles, options.confidence)),
    );
    findings.sort_by_key(|finding| finding.severity != Severity::Damage);
    let series = capture.series.iter().map(|series| CheckedSeries {
        name: series.name(),
        labels: series.labels.clone(),
        replicates: series.replicates(),
        unit: series.unit,
        n: series.values.len(),
        origin: series.origin,
    });
    let warnings = notes.into_iter().chain(findings.iter().map(Finding::warning)).collect();
    Ok(CheckResult { series: series.collect(), findings, warnings })
}

/// The findings that affect means and intervals, as warnings for other commands. The reader has
/// already warned of bad rows.
pub(crate) fn footnotes(capture: &Capture) -> Vec<Warning> {
    let mut findings = general_findings(capture, None);
    // In `pqstat run`, drift affects both sides alike, and the test itself handles slow launches.
    let is_in_rounds = capture.series.iter().all(|series| series.is_in_rounds);
    let of_order = [
        WarningKind::Drift,
        WarningKind::Autocorrelation,
        WarningKind::Outliers,
        WarningKind::SlowFirstRun,
    ];
    findings.retain(|finding| {
        finding.moves_results && !(is_in_rounds && of_order.contains(&finding.found.kind))
    });
    let mut seen = HashSet::new();
    // A CSV and its log have the same faults.
    findings
        .retain(|Finding { found, .. }| seen.insert((found.series.clone(), found.message.clone())));
    findings.iter().map(Finding::warning).collect()
}

/// Everything that [`check`] calls damage. A gate cannot judge a capture that has any.
pub(crate) fn all_damage(capture: &Capture) -> Vec<Warning> {
    let findings = damage::found_by_reading(capture).into_iter().chain(damage::find(capture));
    findings.filter(|one| one.severity == Severity::Damage).map(|one| one.found).collect()
}

/// The damage that the reader has not already warned of.
pub(crate) fn damage_footnotes(capture: &Capture) -> Vec<Warning> {
    damage::find(capture).iter().map(Finding::warning).collect()
}

/// The findings that do not depend on what will be reported.
fn general_findings(capture: &Capture, clock_mhz: Option<f64>) -> Vec<Finding> {
    let mut findings = damage::find(capture);
    findings.extend(advice::clocks(capture, clock_mhz));
    findings.extend(parallel::map(&capture.series, advice::on_samples).flatten());
    findings
}
