//! Damage: signs that a file is not one complete run, as it was measured.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

use super::finding::{Finding, RECAPTURE, Severity, damage};
use super::statements;
use crate::model::record::RunNumbers;
use crate::model::{Capture, Part, Series, Source, WarningKind, counted};

/// At most this many findings of one kind are listed for a file.
const LISTED: usize = 20;

/// The damage that the reader has already warned of: rows and files that were left out, and names
/// that look garbled.
pub(super) fn found_by_reading(capture: &Capture) -> Vec<Finding> {
    let remedy = "capture again at a slower pace, or report that the row is missing";
    let bad_rows = capture.warnings.iter().filter(|warning| warning.kind == WarningKind::BadRow);
    let bad_rows = bad_rows.map(|found| {
        damage(WarningKind::BadRow, 1, String::new(), remedy).placed(|_| found.clone())
    });
    let lone_rows = capture.sources.iter().flat_map(lone_rows);
    bad_rows.chain(lost_captures(&capture.sources)).chain(lone_rows).collect()
}

/// Files with no samples that should have had some, such as the output of a crashed launch. A file
/// counts if it has the same extension as one that gave samples. Any other is assumed to be notes.
fn lost_captures(sources: &[Source]) -> impl Iterator<Item = Finding> {
    let kind = |source: &Source| {
        let extension = Path::new(&source.file).extension().unwrap_or_default().to_string_lossy();
        // The `2` of `v1.2` is no extension.
        extension.starts_with(char::is_alphabetic).then(|| extension.to_lowercase())
    };
    let captures = sources.iter().filter(|source| !source.record.totals.is_empty());
    let kinds = BTreeSet::from_iter(captures.map(kind));
    sources.iter().filter_map(move |source| {
        let reason = source.record.left_out.as_ref().filter(|_| kinds.contains(&kind(source)))?;
        let remedy = "capture that run again, or move the file away if it is no capture";
        let finding = damage(WarningKind::SkippedFile, 1, format!("left out: {reason}"), remedy);
        Some(finding.placed(|found| found.in_file(&source.file)))
    })
}

/// A name with only one row is damage if it looks like a garbled copy of its neighbour's. Otherwise
/// it may be intended, and gets advice.
fn lone_rows(source: &Source) -> impl Iterator<Item = Finding> {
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
        for (mut finding, series) in
            of_file.chain(of_series).chain(statements::contradicted(record))
        {
            if let Some(series) = series {
                // A missing series was left out by `--select`.
                let Some(series) = series_of.get(&Part { source: index, series }) else { continue };
                finding.found.series = Some(series.name());
            }
            finding.found.file.get_or_insert_with(|| source.file.clone());
            findings.push(finding);
        }
    }
    findings.extend(zero_counters(capture).chain(mixed_boards(&capture.sources)));
    findings
}

/// Series whose samples are all zero. Each file is checked on its own, since pooling would hide one
/// such run among good ones.
fn zero_counters(capture: &Capture) -> impl Iterator<Item = Finding> {
    let remedy = "start the counter before the first call, or time a batch of calls";
    let finding = move |series: &Series, file: Option<&String>| {
        let message = "every sample is zero, so its timer never moved".into();
        let mut finding = damage(WarningKind::ZeroCounter, 1, message, remedy);
        (finding.found.series, finding.found.file) = (Some(series.name()), file.cloned());
        finding
    };
    capture.series.iter().flat_map(move |series| {
        let is_zero = |part: &&Part| capture.rows_of(**part).is_some_and(|rows| rows.max == 0.0);
        let files = series.parts.iter().filter(is_zero).map(|at| &capture.sources[at.source].file);
        let without_files = (series.parts.is_empty() && series.reads_only_zero()).then_some(None);
        Vec::from_iter(files.map(Some).chain(without_files).map(|file| finding(series, file)))
    })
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

/// Folders whose files name more than one board. The files of one folder count as one capture.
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
