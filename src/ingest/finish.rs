//! Turns one file's drafts into named series, and tallies them for `check`.

use std::collections::{HashMap, HashSet};

use super::collector::{Collector, Draft, LISTED_BAD_ROWS};
use super::error::listed;
use super::{ReadError, naming};
use crate::model::record::{RunNumbers, Tally};
use crate::model::{Series, Source, Warning, WarningKind};
use crate::stats::Moments;

/// Everything that one file gave.
pub(super) struct FileContents {
    pub source: Source,
    pub series: Vec<Series>,
    pub warnings: Vec<Warning>,
}

/// Refuses a file that gave no samples, or fewer samples than damaged rows.
pub(super) fn require_samples(collector: &Collector) -> Result<(), ReadError> {
    let samples: u64 = collector.drafts.iter().map(|draft| draft.values.len() as u64).sum();
    let bad_rows = collector.source.record.bad_rows;
    match &collector.first_bad_row {
        Some(first) if samples == 0 || bad_rows > samples.max(LISTED_BAD_ROWS) => Err(collector
            .malformed(format!(
                "{bad_rows} of {} rows cannot be read; {first}",
                bad_rows + samples
            ))),
        None if samples == 0 => Err(collector.no_samples("no samples: it has no data rows")),
        _ => Ok(()),
    }
}

pub(super) fn finish(mut collector: Collector) -> FileContents {
    let mut drafts = std::mem::take(&mut collector.drafts);
    drafts.retain(|draft| !draft.values.is_empty());
    name(&mut drafts, &mut collector);
    sum_up_lines(&mut collector);
    let Collector { mut source, warnings, numbering, counts_from_one, open_run, .. } = collector;
    let record = &mut source.record;
    record.unfinished.extend(open_run);
    if let [first, ref others @ ..] = record.clocks_mhz[..] {
        // A frequency counter reads a little differently each time.
        let agree = others.iter().all(|other| (other / first - 1.0).abs() < 1e-3);
        source.metadata.clock_mhz = agree.then_some(first);
    }

    let row_numbers = numbering.faults(false).filter(|faults| number_the_file(faults, &drafts));
    record.row_numbers = row_numbers.unwrap_or_default();
    let mut series = Vec::new();
    for Draft { key, unit, mut values, iterations, numbering, .. } in drafts {
        let mut tally = tally(&values);
        if row_numbers.is_none() {
            tally.run_numbers = numbering.faults(counts_from_one).unwrap_or_default();
        }
        record.tallies.insert(key.to_string(), tally);
        values.shrink_to_fit();
        let mut finished = Series::new(key, unit, values);
        finished.true_iterations = are_loop_counts(&iterations, &finished).then_some(iterations);
        series.push(finished);
    }
    FileContents { source, series, warnings }
}

/// Whether one count runs through all series: each starts at its own number, and few repeat.
fn number_the_file(faults: &RunNumbers, drafts: &[Draft]) -> bool {
    let starts: HashSet<_> = drafts.iter().map(|draft| draft.numbering.first()).collect();
    let rows: usize = drafts.iter().map(|draft| draft.values.len()).sum();
    let repeats = faults.repeated.map_or(0, |fault| fault.count as usize);
    drafts.len() > 1 && starts.len() == drafts.len() && repeats * 5 < rows
}

fn name(drafts: &mut [Draft], collector: &mut Collector) {
    if collector.options.group_by.is_empty() {
        // A value that every series has separates nothing.
        let mut common = drafts.first().map(|draft| draft.key.groups.clone()).unwrap_or_default();
        common.retain(|value| drafts.iter().all(|draft| draft.key.groups.contains(value)));
        for draft in drafts.iter_mut() {
            for value in &common {
                if let Some(at) = draft.key.groups.iter().position(|group| group == value) {
                    draft.key.groups.remove(at);
                }
            }
        }
    }
    let mut from_file = Vec::new();
    let mut taken = HashMap::new();
    for draft in drafts {
        let before = draft.key.clone();
        naming::complete(&mut draft.key, collector.file());
        if draft.key != before {
            from_file.push(draft.key.to_string());
        }
        // As when one operation is given both in cycles and as a time.
        let copies = taken.entry(draft.key.to_string()).or_insert(0);
        *copies += 1;
        draft.key.groups.extend((*copies > 1).then(|| copies.to_string()));
    }
    if !from_file.is_empty() {
        collector.note(format!("named {} with the help of the file's name", listed(from_file)));
    }
}

fn sum_up_lines(collector: &mut Collector) {
    let unlisted = collector.source.record.bad_rows.saturating_sub(LISTED_BAD_ROWS);
    if unlisted > 0 {
        let warning = Warning::new(WarningKind::BadRow, format!("left out {unlisted} more rows"));
        collector.warnings.push(warning.in_file(collector.file()));
    }
    match collector.skipped {
        Some((1, line)) => collector.note(format!("skipped line {line}, which is not a sample")),
        Some((count, first)) => {
            collector
                .note(format!("skipped {count} lines that are not samples, from line {first}"));
        }
        None => {}
    }
}

fn tally(values: &[f64]) -> Tally {
    let moments = Moments::of(values);
    Tally {
        n: moments.n as u64,
        mean: moments.mean,
        min: values.iter().copied().fold(f64::MAX, f64::min),
        max: values.iter().copied().fold(0.0, f64::max),
        squares: moments.squares(),
        run_numbers: RunNumbers::default(),
    }
}

/// A column called `iterations` may instead hold a batch size, or count the rows.
fn are_loop_counts(counts: &[u32], series: &Series) -> bool {
    let always = |step| counts.len() > 4 && counts.windows(2).all(|pair| pair[1] == pair[0] + step);
    counts.len() == series.values.len() && !always(1) && (!always(0) || counts[0] == 1)
}
