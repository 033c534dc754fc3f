//! Google Benchmark's JSON and CSV. Each repetition is the mean of a batch of calls.

use serde::Deserialize;

use crate::ingest::builder::{Builder, NO_LINE, Reading};
use crate::ingest::error::excerpt;
use crate::ingest::key::Key;
use crate::ingest::meaning::Meaning;
use crate::ingest::number::whole_number;
use crate::ingest::{InputUnit, ReadError};
use crate::schemes::spelling::squashed;

pub(super) const AGGREGATES_ONLY: &str = "aggregates only, no raw samples; run it again with \
    --benchmark_repetitions=N and --benchmark_report_aggregates_only=false (and no \
    --benchmark_display_aggregates_only if you save standard output)";

#[derive(Deserialize)]
pub(super) struct GoogleReport {
    benchmarks: Vec<BenchmarkRun>,
}

#[derive(Deserialize)]
struct BenchmarkRun {
    name: String,
    /// Early versions leave it out, and mark aggregates by name alone.
    run_type: Option<String>,
    iterations: Option<f64>,
    real_time: Option<f64>,
    time_unit: Option<String>,
    error_message: Option<String>,
    skip_message: Option<String>,
}

#[derive(PartialEq)]
enum RunType {
    Repetition,
    Aggregate,
    Unknown,
}

impl BenchmarkRun {
    fn kind(&self) -> RunType {
        match self.run_type.as_deref() {
            Some("aggregate") => RunType::Aggregate,
            Some(kind) if kind.trim().eq_ignore_ascii_case("iteration") => RunType::Repetition,
            Some(_) => RunType::Unknown,
            None if is_aggregate(&self.name) => RunType::Aggregate,
            None => RunType::Repetition,
        }
    }
}

pub(super) fn read(report: GoogleReport, builder: &mut Builder) -> Result<(), ReadError> {
    let runs = report.benchmarks;
    if runs.iter().all(|run| run.kind() != RunType::Repetition) {
        return Err(builder.no_samples(AGGREGATES_ONLY));
    }
    let mut largest_batch = 1f64;
    for run in runs.iter().filter(|run| run.kind() != RunType::Aggregate) {
        let name = excerpt(&run.name);
        let unit = run.time_unit.as_deref().and_then(|unit| InputUnit::spelt(unit.trim()));
        let unit = unit.filter(|&unit| unit != InputUnit::Cycles);
        if run.kind() == RunType::Unknown {
            builder.bad_row(NO_LINE, format!("a run of {name} has an unknown run_type"))?;
        } else if let Some(why) = &run.skip_message {
            builder.note(format!("{name} was skipped by the benchmark: {}", excerpt(why)));
        } else if let Some(why) = &run.error_message {
            builder.bad_row(NO_LINE, format!("a run of {name} failed: {}", excerpt(why)))?;
        } else if let (Some(time), Some(_)) = (run.real_time, unit) {
            builder.add(Key::named(&run.name), Reading::new(time, unit, NO_LINE))?;
            largest_batch = largest_batch.max(run.iterations.unwrap_or(1.0));
        } else {
            builder.bad_row(
                NO_LINE,
                format!("a run of {name} has no real_time or no known time_unit"),
            )?;
        }
    }
    builder.note("read Google Benchmark's real_time, one sample a repetition");
    builder.warn_of_batches(largest_batch);
    Ok(())
}

/// Whether `name` is that of a row that sums up a benchmark's repetitions.
pub fn is_aggregate(name: &str) -> bool {
    let suffixes = ["_mean", "_median", "_stddev", "_cv", "_BigO", "_RMS"];
    suffixes.iter().any(|suffix| name.ends_with(suffix))
}

/// The column of benchmarks' names, if a table is the CSV. Its other columns then get their
/// `meanings`. `rows` are its first.
pub fn settle_csv(
    names: &[String],
    rows: &[Vec<String>],
    meanings: &mut [Meaning],
    builder: &mut Builder,
) -> Result<Option<usize>, ReadError> {
    let column = |wanted| names.iter().position(|name| squashed(name) == wanted);
    let [Some(name), Some(calls), Some(real), Some(_), Some(_)] =
        ["name", "iterations", "realtime", "cputime", "timeunit"].map(column)
    else {
        return Ok(None);
    };
    let repetitions = Vec::from_iter(rows.iter().filter(|row| !is_aggregate(&row[name])));
    if repetitions.is_empty() && !rows.is_empty() {
        return Err(builder.no_samples(AGGREGATES_ONLY));
    }
    let batches = repetitions.iter().filter_map(|row| whole_number(&row[calls]));
    builder.warn_of_batches(batches.max().unwrap_or(1) as f64);
    if builder.options.time_column.is_none() {
        // A user's counter may be named like a duration.
        let is_duration = |it: &&mut Meaning| {
            matches!(it, Meaning::Duration { .. } | Meaning::Subject | Meaning::Aggregate)
        };
        meanings.iter_mut().filter(is_duration).for_each(|meaning| *meaning = Meaning::Other);
        // As in its JSON, a label names no series.
        column("label").into_iter().for_each(|label| meanings[label] = Meaning::Other);
        meanings[real] = Meaning::Duration { unit: None, subject: String::new() };
    }
    meanings[calls] = Meaning::Other;
    Ok(Some(name))
}
