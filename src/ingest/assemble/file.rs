//! Turns one file's drafts into named series, and sums up their rows for `check`.

use super::{naming, path_labels::PathLabels};
use crate::ingest::builder::numbering::{Faults, summed};
use crate::ingest::{builder::drafts::LISTED_BAD_ROWS, prelude::*};
use crate::model::record::{PointRecord, Record, RowTotals, RunNumbers};
use crate::model::{Series, Source};
use crate::stats::Moments;

/// The series of one file, each with its name.
pub(super) struct FileContents {
    pub source: Source,
    pub series: Vec<Series>,
    pub warnings: Vec<Warning>,
    /// The replicate that its path names.
    pub replicate: Option<String>,
    /// As in [`FileDrafts`].
    pub path: usize,
}

/// `replicate` and `point` are those that the file's path names.
pub(super) fn finish(
    mut file: FileDrafts,
    path_labels: Option<&PathLabels>,
    [replicate, point]: [Option<String>; 2],
) -> Result<FileContents> {
    let (mut drafts, is_export) = (std::mem::take(&mut file.drafts), file.is(Feature::Export));
    let names_one = |draft: &Draft| draft.series.samples().any(|it| it.replicate.is_some());
    let wanted =
        file.options.replicates.as_ref().filter(|_| replicate.is_none() && !drafts.is_empty());
    if let Some(name) = wanted.filter(|_| !drafts.iter().any(names_one)) {
        return Err(NoSamples(format!("no column or label `{name}` for --replicates")));
    }
    // A file's name that gives labels is no series' name.
    let is_name_taken = path_labels.is_some_and(PathLabels::takes_the_name);
    for Draft { key, .. } in drafts.iter_mut().filter(|_| !is_export) {
        match is_name_taken && key.subject().is_empty() {
            true => key.operation = "time".into(),
            false => key.complete(file.name(), file.options.follows_format_1),
        }
    }
    naming::label(&mut drafts, &mut file);
    forget_shared_stacks(&drafts, &mut file);
    sum_up_lines(&mut file);
    // Some damage shows only at the end.
    file.warnings.sort_by_key(|warning| warning.line.unwrap_or(u64::MAX));
    let are_batch_means = file.warnings.iter().any(|one| one.kind == WarningKind::BatchMeans);
    let run_numbers = check_run_numbers(&drafts, &mut file);
    let mut all = Vec::new();
    for (draft, run_numbers) in drafts.into_iter().zip(run_numbers) {
        let Draft { mut series, mut footprint, .. } = draft;
        series.values.shrink_to_fit();
        series.positions.shrink_to_fit();
        series.true_iterations.take_if(|counts| !is_export && !are_loop_counts(counts));
        series.are_batch_means |= are_batch_means;
        series.is_in_rounds = file.is(Feature::Rounds);
        let Source { metadata, record, .. } = &mut file.source;
        metadata.origin = metadata.origin.or(series.origin);
        let scheme = normalised(series.labels.scheme());
        footprint.code = footprint.code.or(stated_once(&record.code_sizes, &scheme));
        footprint.hashing_pct =
            footprint.hashing_pct.or(stated_once(&record.hashing_pct, &series.subject));
        record.totals.push(RowTotals { footprint, run_numbers, ..totals(&series) });
        all.push(series);
    }
    file.source.record.points = points(&mut file, point);
    file.source.record.is_in_time_order = file.is(Feature::OldestFirst);
    file.source.record.has_class_columns = file.is(Feature::ClassColumns);
    let FileDrafts { mut source, warnings, path, .. } = file;
    if let [first, ref others @ ..] = source.record.clocks_mhz[..] {
        // A frequency counter reads a little differently each time.
        let agree = others.iter().all(|other| (other / first - 1.0).abs() < 1e-3);
        source.metadata.clock_mhz = agree.then_some(first);
    }
    mark_wrong_code(&mut source.record, &all);
    Ok(FileContents { source, series: all, warnings, replicate, path })
}

/// The faults of each draft's run numbers. Where one count runs through the file, they are the file's.
fn check_run_numbers(drafts: &[Draft], file: &mut FileDrafts) -> Vec<RunNumbers> {
    let of_file = file.numbering.faults(false).filter(|all| number_the_file(summed(all), drafts));
    let from_one = file.is(Feature::CountsFromOne);
    let mut placed = |faults: Option<Faults>| {
        let faults = faults.unwrap_or_default();
        faults.iter().for_each(|it| file.timeline.damage(it.1.line, RowPlace::default()));
        summed(&faults)
    };
    let own = |draft: &Draft| draft.numbering.faults(from_one).filter(|_| of_file.is_none());
    let all = drafts.iter().map(own).map(&mut placed).collect();
    file.source.record.row_numbers = placed(of_file);
    all
}

/// `None` where the runs of one file state several figures about one thing.
fn stated_once<T: Copy>(stated: &[(String, T)], about: &str) -> Option<T> {
    let mut figures = stated.iter().filter(|(name, _)| name == about).map(|&(_, figure)| figure);
    figures.next().filter(|_| figures.next().is_none())
}

/// A file whose path names its point is that one point, whatever else its rows say.
fn points(file: &mut FileDrafts, of_path: Option<String>) -> Vec<PointRecord> {
    let (mut timeline, record) = (std::mem::take(&mut file.timeline), &file.source.record);
    // A self-check above the first row, or in a format with no lines, may be about any point.
    let among_rows = |line: Option<u64>| line.filter(|&line| line > file.line_of(0));
    let checks = record.failed_checks.iter().map(|(line, _)| among_rows(*line));
    let lone_rows = record.lone_rows.iter().filter(|row| row.resembles.is_some());
    let damage = Vec::from_iter(checks.chain(lone_rows.map(|row| among_rows(Some(row.line)))));
    damage.iter().flatten().for_each(|&line| timeline.damage(line, RowPlace::default()));
    let (date, mut points) = (timeline.first_date.take(), timeline.into_points(&file.lines));
    if of_path.is_some() || points.is_empty() && date.is_some() {
        let date = points.into_iter().find_map(|point| point.date).or(date);
        return vec![PointRecord {
            name: of_path.unwrap_or_default(),
            date,
            may_hold_damage: true,
        }];
    }
    let is_anywhere = damage.contains(&None);
    points.iter_mut().for_each(|point| point.may_hold_damage |= is_anywhere);
    points
}

/// A failed self-check is about the schemes or commands that it names. One that names none of the
/// file's may be about any.
fn mark_wrong_code(record: &mut Record, all: &[Series]) {
    let texts = record.failed_checks.iter().map(|(_, text)| normalised(text));
    let names = Vec::from_iter(all.iter().map(|series| match series.labels.scheme() {
        "" => normalised(&series.subject),
        scheme => normalised(scheme),
    }));
    for text in HashSet::<String>::from_iter(texts) {
        // A short name could be part of any word.
        let is_named = |name: &String| name.len() > 3 && text.contains(name);
        let names_any = names.iter().any(is_named);
        for (rows, name) in record.totals.iter_mut().zip(&names) {
            rows.is_wrong |= !names_any || is_named(name) || name.len() <= 3;
        }
    }
}

/// Whether one count runs through all series: each starts at its own number, and few repeat.
fn number_the_file(faults: RunNumbers, drafts: &[Draft]) -> bool {
    let starts: HashSet<_> = drafts.iter().map(|draft| draft.numbering.first()).collect();
    let rows: usize = drafts.iter().map(Draft::len).sum();
    let repeats = faults.repeated.map_or(0, |fault| fault.count as usize);
    drafts.len() > 1 && starts.len() == drafts.len() && repeats * 5 < rows
}

/// A file keeps one stack for each operation, which cannot stand for two runs' code.
fn forget_shared_stacks(drafts: &[Draft], file: &mut FileDrafts) {
    let Source { metadata, record, .. } = &mut file.source;
    let mut seen = HashSet::default();
    let again = drafts.iter().map(|draft| &draft.series.subject).filter(|it| !seen.insert(*it));
    let again = again.filter(|_| record.has_run_labels);
    if again.filter_map(|subject| metadata.stack_bytes.remove(subject)).count() > 0 {
        file.note("left out the stacks that several of its runs state; keep a file a run");
    }
}

fn sum_up_lines(file: &mut FileDrafts) {
    let unlisted = file.source.record.bad_rows.saturating_sub(LISTED_BAD_ROWS);
    if unlisted > 0 {
        let warning = Warning::new(WarningKind::BadRow, format!("left out {unlisted} more rows"));
        file.warnings.push(warning.in_file(file.name()));
    }
    match file.skipped {
        Some((1, line)) => file.note(format!("skipped line {line}, which is not a sample")),
        Some((n, at)) => {
            file.note(format!("skipped {n} lines that are not samples, from line {at}"))
        }
        None => {}
    }
}

fn totals(series: &Series) -> RowTotals {
    let (values, moments) = (&series.values, Moments::of(&series.values));
    RowTotals {
        subject: series.subject.clone(),
        n: moments.n as u64,
        mean: moments.mean,
        min: values.iter().copied().fold(f64::MAX, f64::min),
        max: values.iter().copied().fold(0.0, f64::max),
        squares: moments.squares(),
        ..RowTotals::default()
    }
}

/// A column called `iterations` may instead count the rows, or hold one number for them all.
fn are_loop_counts(counts: &[u32]) -> bool {
    let always = |step| counts.len() > 4 && counts.windows(2).all(|pair| pair[1] == pair[0] + step);
    !always(1) && (!always(0) || counts[0] == 1)
}
