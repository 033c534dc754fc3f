//! Signs that a file is not the whole, single run that it claims to be.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

use super::finding::{Finding, RECAPTURE, Severity, damage};
use super::statements;
use crate::model::record::RunNumbers;
use crate::model::{Capture, Part, Series, Source, Warning, WarningKind, counted};

/// Findings of one kind past this many in a file are left unsaid.
const LISTED: usize = 20;

pub(super) fn bad_row(found: Warning) -> Finding {
    let remedy = "capture again at a slower pace, or report that the row is missing";
    damage(WarningKind::BadRow, 1, String::new(), remedy).placed(|_| found)
}

/// A name that looks like its neighbour's, garbled, is damage. Any other lone name may be meant.
pub(super) fn lone_rows(source: &Source) -> impl Iterator<Item = Finding> {
    source.record.lone_rows.iter().map(|row| {
        let severity = if row.resembles.is_some() { Severity::Damage } else { Severity::Advice };
        let remedy = "correct its name if that is a slip, or take the row out if it is no sample";
        let finding = Finding::new(severity, WarningKind::LoneRow, 1.0, String::new(), remedy);
        finding.placed(|_| row.warning(&source.file))
    })
}

pub(super) fn find(capture: &Capture) -> Vec<Finding> {
    let parts =
        capture.series.iter().flat_map(|one| one.parts.iter().map(move |&part| (part, one)));
    let series_of: HashMap<Part, &Series> = parts.collect();
    let mut findings = Vec::new();
    for (index, source) in capture.sources.iter().enumerate() {
        let record = &source.record;
        let of_file = of_run(source).into_iter().chain(run_numbers(record.row_numbers));
        let of_series = record.totals.iter().enumerate().flat_map(|(series, rows)| {
            run_numbers(rows.run_numbers).map(move |finding| (finding, Some(series)))
        });
        let of_file = of_file.map(|finding| (finding, None));
        for (mut finding, series) in of_file.chain(of_series).chain(statements::broken(record)) {
            if let Some(series) = series {
                // A series that is not there was not selected.
                let Some(series) = series_of.get(&Part { source: index, series }) else { continue };
                finding.found.series = Some(series.name());
            }
            finding.found.file.get_or_insert_with(|| source.file.clone());
            findings.push(finding);
        }
    }
    findings.extend(mixed_boards(&capture.sources));
    findings
}

fn of_run(source: &Source) -> Vec<Finding> {
    let record = &source.record;
    let mut findings = Vec::new();
    for &line in record.unfinished.iter().take(LISTED) {
        let message = "the run that starts here has no end marker: it was cut short or reset";
        let finding = damage(WarningKind::Unfinished, 1, message.into(), RECAPTURE);
        findings.push(finding.placed(|found| found.at_line(line)));
    }
    for (line, text) in record.failed_checks.iter().take(LISTED) {
        let message = format!("the benchmark reported a failure: {text}");
        let remedy = "fix it first, since the time of a wrong result means nothing";
        let mut finding = damage(WarningKind::FailedSelfCheck, 1, message, remedy);
        finding.found.line = *line;
        findings.push(finding);
    }
    if source.metadata.clock_mhz.is_none() && !record.clocks_mhz.is_empty() {
        let clocks: Vec<String> =
            record.clocks_mhz.iter().take(LISTED).map(f64::to_string).collect();
        let message = format!("it mixes runs at {} MHz", clocks.join(" and "));
        let count = record.clocks_mhz.len() as u64;
        findings.push(damage(
            WarningKind::ClockMismatch,
            count,
            message,
            "give each run its own file",
        ));
    }
    findings
}

fn run_numbers(faults: RunNumbers) -> impl Iterator<Item = Finding> {
    let missing = faults.missing.map(|fault| {
        let count = counted(fault.count, "run number");
        let message = format!("{count} missing, from {}", fault.first);
        let remedy = "rows were lost, so capture again at a slower pace";
        damage(WarningKind::MissingRuns, fault.count, message, remedy)
            .placed(|found| found.at_line(fault.line))
    });
    let repeated = faults.repeated.map(|fault| {
        let count = counted(fault.count, "run number");
        let message =
            format!("{count} repeated, from {}, as after a reset or joined files", fault.first);
        let remedy = "keep one run a file, or name the column that separates them with --group-by or --replicates";
        damage(WarningKind::RepeatedRuns, fault.count, message, remedy)
            .placed(|found| found.at_line(fault.line))
    });
    missing.into_iter().chain(repeated)
}

/// The files of one folder are one capture.
fn mixed_boards(sources: &[Source]) -> Vec<Finding> {
    let mut folders: BTreeMap<&Path, Vec<&Source>> = BTreeMap::new();
    for source in sources.iter().filter(|source| !source.metadata.board_ids.is_empty()) {
        let folder = Path::new(&source.file).parent().unwrap_or(Path::new(""));
        folders.entry(folder).or_default().push(source);
    }
    let finding = |sources: Vec<&Source>| {
        let mut seen = BTreeSet::new();
        let boards: Vec<String> = sources
            .iter()
            .flat_map(|source| source.metadata.board_ids.iter().map(move |id| (id, &source.file)))
            .filter(|(id, _)| seen.insert(*id))
            .map(
                |(id, file)| if sources.len() > 1 { format!("{id} in {file}") } else { id.clone() },
            )
            .collect();
        let listed = boards[..boards.len().min(LISTED)].join(", ");
        let message = format!("one capture mixes {} boards: {listed}", boards.len());
        let remedy = "give each board its own folder, and use `pqstat compare`";
        let mut finding = damage(WarningKind::MixedBoards, boards.len() as u64, message, remedy);
        finding.found.file = (sources.len() == 1).then(|| sources[0].file.clone());
        (boards.len() > 1).then_some(finding)
    };
    folders.into_values().filter_map(finding).collect()
}
