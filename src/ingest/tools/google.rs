//! Google Benchmark's `--benchmark_format=json`.

use serde::Deserialize;

use crate::ingest::collector::{Collector, NO_LINE};
use crate::ingest::error::excerpt;
use crate::ingest::{InputUnit, ReadError};
use crate::model::SeriesKey;

#[derive(Deserialize)]
pub(super) struct Run {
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
enum Kind {
    Repetition,
    Aggregate,
    Unknown,
}

impl Run {
    fn kind(&self) -> Kind {
        let suffixes = ["_mean", "_median", "_stddev", "_cv", "_BigO", "_RMS"];
        match self.run_type.as_deref() {
            Some("aggregate") => Kind::Aggregate,
            Some(kind) if kind.trim().eq_ignore_ascii_case("iteration") => Kind::Repetition,
            Some(_) => Kind::Unknown,
            None if suffixes.iter().any(|suffix| self.name.ends_with(suffix)) => Kind::Aggregate,
            None => Kind::Repetition,
        }
    }
}

pub(super) fn read(runs: Vec<Run>, collector: &mut Collector) -> Result<(), ReadError> {
    if runs.iter().all(|run| run.kind() != Kind::Repetition) {
        return Err(collector.no_samples(
            "aggregates only, no raw samples; run it again with --benchmark_repetitions=N and \
             --benchmark_report_aggregates_only=false (and no --benchmark_display_aggregates_only \
             if you save standard output)",
        ));
    }
    let mut largest_batch = 1f64;
    for run in runs.iter().filter(|run| run.kind() != Kind::Aggregate) {
        let name = excerpt(&run.name);
        let unit = run.time_unit.as_deref().and_then(|unit| InputUnit::spelt(unit.trim()));
        let unit = unit.filter(|&unit| unit != InputUnit::Cycles);
        if run.kind() == Kind::Unknown {
            collector.bad_row(NO_LINE, format!("a run of {name} has an unknown run_type"))?;
        } else if let Some(why) = &run.skip_message {
            collector.note(format!("{name} was skipped by the benchmark: {}", excerpt(why)));
        } else if let Some(why) = &run.error_message {
            collector.bad_row(NO_LINE, format!("a run of {name} failed: {}", excerpt(why)))?;
        } else if let (Some(time), Some(_)) = (run.real_time, unit) {
            let series = collector.series(SeriesKey::new(run.name.trim(), "", ""), unit)?;
            collector.push(series, time, unit, NO_LINE)?;
            largest_batch = largest_batch.max(run.iterations.unwrap_or(1.0));
        } else {
            collector.bad_row(
                NO_LINE,
                format!("a run of {name} has no real_time or no known time_unit"),
            )?;
        }
    }
    collector.note("read Google Benchmark's real_time, one sample a repetition");
    super::warn_of_batches(collector, largest_batch);
    Ok(())
}
