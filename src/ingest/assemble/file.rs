//! Turns one file's drafts into named series, and sums up their rows for `check`.

use std::collections::HashSet;

use super::path_labels::PathLabels;
use super::{lone_rows, naming, screening, settings, titles};
use crate::ingest::builder::{Draft, LISTED_BAD_ROWS};
use crate::ingest::meaning::is_total;
use crate::ingest::{Builder, ReadError, limits};
use crate::model::record::{PointRecord, Record, RowTotals, RunNumbers};
use crate::model::{OCCURRENCE, Series, Source, Warning, WarningKind};
use crate::schemes::spelling::normalised;
use crate::stats::Moments;

/// Everything that one file gave.
#[derive(Default)]
pub(in crate::ingest) struct FileContents {
    pub source: Source,
    pub series: Vec<Series>,
    pub warnings: Vec<Warning>,
    /// The replicate that its path names.
    pub replicate: Option<String>,
    /// As [`Builder::applied`].
    pub applied: HashSet<String>,
}

/// Settles what only the whole of a file can show. It is refused if it gave no samples, or fewer
/// than it has damaged rows.
pub(in crate::ingest) fn review(builder: &mut Builder) -> Result<(), ReadError> {
    builder.drafts.retain(|draft| !draft.series.values.is_empty());
    let is_hand_made = !builder.is_export && !builder.is_from_tool;
    if is_hand_made {
        screening::comments(builder);
        settings::settle(builder);
        screening::summary_section(builder);
    }
    titles::apply(builder)?;
    if is_hand_made {
        screening::totals(builder);
        screening::unlabelled_last_row(builder)?;
        screening::last_rows(builder)?;
        settings::explain(builder);
        let is_aggregate =
            |it: &Draft| it.series.values.len() == 1 && is_total(&it.key.operation, |_| false);
        if builder.drafts.len() > 1 && builder.drafts.iter().all(is_aggregate) {
            let reason = "aggregates only, no raw samples; have the benchmark print one row a run";
            return Err(builder.no_samples(reason));
        }
    }
    if builder.are_repeats_apart {
        part_repeats(builder)?;
    } else if !builder.is_export {
        lone_rows::report(builder);
        screening::wrapped_counters(builder)?;
    }
    builder.drafts.retain(|draft| !draft.series.values.is_empty());
    let series = || builder.drafts.iter().map(|draft| &draft.series);
    let samples: u64 = series().map(|series| series.values.len() as u64).sum();
    let bad_rows = builder.source.record.bad_rows;
    match &builder.first_bad_row {
        Some(first) if samples == 0 || bad_rows > samples.max(LISTED_BAD_ROWS) => {
            let reason =
                format!("{bad_rows} of {} rows cannot be read; {first}", bad_rows + samples);
            Err(builder.malformed(reason))
        }
        None if samples == 0 => Err(builder.no_samples("no samples: it has no data rows")),
        _ => Ok(()),
    }
}

pub(in crate::ingest) fn finish(
    mut builder: Builder,
    path_labels: Option<&PathLabels>,
) -> Result<FileContents, ReadError> {
    let mut drafts = std::mem::take(&mut builder.drafts);
    let mut replicate = None;
    if let Some(pattern) = path_labels.filter(|_| !drafts.is_empty()) {
        replicate = pattern.apply(&mut drafts, &mut builder)?;
    }
    if let Some(name) = &builder.options.replicates
        && replicate.is_none()
        && !drafts.is_empty()
        && !drafts.iter().flat_map(|draft| draft.series.samples()).any(|s| s.replicate.is_some())
    {
        return Err(builder.no_samples(format!("no column or label `{name}` for --replicates")));
    }
    // A file's name that gives labels is no series' name.
    let is_name_taken = path_labels.is_some_and(PathLabels::takes_the_name);
    for Draft { key, .. } in drafts.iter_mut().filter(|_| !builder.is_export) {
        match is_name_taken && key.subject().is_empty() {
            true => key.operation = "time".into(),
            false => key.complete(builder.file()),
        }
    }
    naming::label(&mut drafts, &mut builder);
    forget_shared_stacks(&drafts, &mut builder);
    sum_up_lines(&mut builder);
    builder.source.record.points = points(&mut builder, path_labels);
    let are_batch_means = builder.warnings.iter().any(|one| one.kind == WarningKind::BatchMeans);
    let Builder { mut source, mut warnings, numbering, counts_from_one, open_run, applied, .. } =
        builder;
    // Some damage shows only at the end.
    warnings.sort_by_key(|warning| warning.line.unwrap_or(u64::MAX));
    let record = &mut source.record;
    record.unfinished.extend(open_run);
    if let [first, ref others @ ..] = record.clocks_mhz[..] {
        // A frequency counter reads a little differently each time.
        let agree = others.iter().all(|other| (other / first - 1.0).abs() < 1e-3);
        source.metadata.clock_mhz = agree.then_some(first);
    }

    let row_numbers = numbering.faults(false).filter(|faults| number_the_file(faults, &drafts));
    record.row_numbers = row_numbers.unwrap_or_default();
    let mut all = Vec::new();
    for Draft { mut series, numbering, mut footprint, .. } in drafts {
        let scheme = normalised(series.labels.scheme());
        footprint.code = footprint.code.or(stated_once(&record.code_sizes, &scheme));
        footprint.hashing_pct =
            footprint.hashing_pct.or(stated_once(&record.hashing_pct, &series.subject));
        let own = numbering.faults(counts_from_one).filter(|_| row_numbers.is_none());
        record.totals.push(RowTotals { footprint, ..totals(&series, own.unwrap_or_default()) });
        series.values.shrink_to_fit();
        series.positions.shrink_to_fit();
        if !builder.is_export {
            series.true_iterations.take_if(|counts| !are_loop_counts(counts));
        }
        series.are_batch_means |= are_batch_means;
        series.is_in_rounds = builder.is_in_rounds;
        source.metadata.origin = source.metadata.origin.or(series.origin);
        all.push(series);
    }
    mark_wrong_code(record, &all);
    Ok(FileContents { source, series: all, warnings, replicate, applied })
}

/// `None` where the runs of one file state several figures about one thing.
fn stated_once<T: Copy>(stated: &[(String, T)], about: &str) -> Option<T> {
    let mut figures = stated.iter().filter(|(name, _)| name == about).map(|&(_, figure)| figure);
    figures.next().filter(|_| figures.next().is_none())
}

/// A file whose path names its point is that one point, whatever else its rows say.
fn points(builder: &mut Builder, path_labels: Option<&PathLabels>) -> Vec<PointRecord> {
    let of_rows = builder.take_points();
    let Some(name) = path_labels.and_then(|pattern| pattern.point(builder)) else { return of_rows };
    let (date, has_bad_row) =
        (of_rows.into_iter().find_map(|point| point.date), builder.source.record.bad_rows > 0);
    vec![PointRecord { name, date, has_bad_row }]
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
fn number_the_file(faults: &RunNumbers, drafts: &[Draft]) -> bool {
    let starts: HashSet<_> = drafts.iter().map(|draft| draft.numbering.first()).collect();
    let rows: usize = drafts.iter().map(|draft| draft.series.values.len()).sum();
    let repeats = faults.repeated.map_or(0, |fault| fault.count as usize);
    drafts.len() > 1 && starts.len() == drafts.len() && repeats * 5 < rows
}

/// Gives each further sample of a name a series of its own.
fn part_repeats(builder: &mut Builder) -> Result<(), ReadError> {
    builder.has_column(OCCURRENCE);
    if builder.options.ignores(OCCURRENCE)
        || builder.drafts.iter().all(|it| it.series.values.len() == 1)
    {
        return Ok(());
    }
    for draft in std::mem::take(&mut builder.drafts) {
        for (sample, count) in draft.series.samples().zip(1..) {
            let mut own = draft.emptied();
            own.series.push(sample);
            own.key.occurrence(count);
            builder.drafts.push(own);
            limits::SERIES.check(builder.drafts.len(), builder.file())?;
        }
    }
    builder.drafts.sort_by_key(|draft| draft.series.positions[0]);
    builder.note("results with one name are kept apart, as they may be of other schemes (--ignore occurrence joins them)");
    Ok(())
}

/// A file keeps one stack for each operation, which cannot stand for two runs' code.
fn forget_shared_stacks(drafts: &[Draft], builder: &mut Builder) {
    let Source { metadata, record, .. } = &mut builder.source;
    let mut seen = HashSet::new();
    let again = drafts.iter().map(|draft| &draft.series.subject).filter(|it| !seen.insert(*it));
    let again = again.filter(|_| record.has_run_labels);
    if again.filter_map(|subject| metadata.stack_bytes.remove(subject)).count() > 0 {
        builder.note("left out the stacks that several of its runs state; keep a file a run");
    }
}

fn sum_up_lines(builder: &mut Builder) {
    let unlisted = builder.source.record.bad_rows.saturating_sub(LISTED_BAD_ROWS);
    if unlisted > 0 {
        let warning = Warning::new(WarningKind::BadRow, format!("left out {unlisted} more rows"));
        builder.warnings.push(warning.in_file(builder.file()));
    }
    match builder.skipped {
        Some((1, line)) => builder.note(format!("skipped line {line}, which is not a sample")),
        Some((count, first)) => {
            builder.note(format!("skipped {count} lines that are not samples, from line {first}"));
        }
        None => {}
    }
}

fn totals(series: &Series, run_numbers: RunNumbers) -> RowTotals {
    let (values, moments) = (&series.values, Moments::of(&series.values));
    RowTotals {
        subject: series.subject.clone(),
        n: moments.n as u64,
        mean: moments.mean,
        min: values.iter().copied().fold(f64::MAX, f64::min),
        max: values.iter().copied().fold(0.0, f64::max),
        squares: moments.squares(),
        run_numbers,
        ..RowTotals::default()
    }
}

/// A column called `iterations` may instead count the rows, or hold one number for them all.
fn are_loop_counts(counts: &[u32]) -> bool {
    let always = |step| counts.len() > 4 && counts.windows(2).all(|pair| pair[1] == pair[0] + step);
    !always(1) && (!always(0) || counts[0] == 1)
}
