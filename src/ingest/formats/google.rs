//! Google Benchmark's `--benchmark_format=json`.

use serde::Deserialize;

use crate::ingest::builder::{Builder, NO_LINE, Reading};
use crate::ingest::error::excerpt;
use crate::ingest::key::Key;
use crate::ingest::{InputUnit, ReadError};

#[derive(Deserialize)]
pub(super) struct BenchmarkRun {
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
        let suffixes = ["_mean", "_median", "_stddev", "_cv", "_BigO", "_RMS"];
        match self.run_type.as_deref() {
            Some("aggregate") => RunType::Aggregate,
            Some(kind) if kind.trim().eq_ignore_ascii_case("iteration") => RunType::Repetition,
            Some(_) => RunType::Unknown,
            None if suffixes.iter().any(|suffix| self.name.ends_with(suffix)) => RunType::Aggregate,
            None => RunType::Repetition,
        }
    }
}

pub(super) fn read(runs: Vec<BenchmarkRun>, builder: &mut Builder) -> Result<(), ReadError> {
    if runs.iter().all(|run| run.kind() != RunType::Repetition) {
        return Err(builder.no_samples(
            "aggregates only, no raw samples; run it again with --benchmark_repetitions=N and \
             --benchmark_report_aggregates_only=false (and no --benchmark_display_aggregates_only \
             if you save standard output)",
        ));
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
