//! Google Benchmark's JSON. Each repetition is the mean of a batch of calls.

use serde::Deserialize;

use crate::ingest::schema::known_tables::GOOGLE_AGGREGATES_ONLY;
use crate::ingest::{meaning::is_google_aggregate, prelude::*};

#[derive(Deserialize)]
pub struct GoogleReport {
    benchmarks: Vec<BenchmarkRun>,
}

#[derive(Deserialize)]
struct BenchmarkRun {
    name: String,
    /// Early versions leave it out, and mark aggregates by name alone.
    run_type: Option<String>,
    iterations: Option<f64>,
    real_time: Option<f64>,
    cpu_time: Option<f64>,
    time_unit: Option<String>,
    error_message: Option<String>,
    skip_message: Option<String>,
}

pub fn read(report: GoogleReport, out: &mut Sink) -> Result {
    let is_aggregate = |run: &BenchmarkRun| match &run.run_type {
        Some(kind) => kind == "aggregate",
        None => is_google_aggregate(&run.name),
    };
    if report.benchmarks.iter().all(is_aggregate) {
        return Err(NoSamples(GOOGLE_AGGREGATES_ONLY.into()));
    }
    let figure = out.chosen(&["real_time", "cpu_time"]);
    for run in report.benchmarks.into_iter().filter(|run| !is_aggregate(run)) {
        let (name, kind) = (excerpt(&run.name), run.run_type.as_deref());
        let unit = run.time_unit.and_then(|unit| InputUnit::parse(unit.trim()));
        if kind.is_some_and(|kind| !is_any(["iteration"], kind)) {
            out.bad_row(format!("a run of {name} has an unknown run_type"));
        } else if let Some(why) = &run.skip_message {
            out.note(format!("{name} was skipped by the benchmark: {}", excerpt(why)));
        } else if let Some(why) = &run.error_message {
            out.bad_row(format!("a run of {name} failed: {}", excerpt(why)));
        } else if let Some((time, unit)) = [run.real_time, run.cpu_time][figure].zip(unit) {
            out.sample(Key::named(&run.name), time, unit)?;
            out.meta(Meta::Batch(run.iterations.unwrap_or(1.0)));
        } else {
            out.bad_row(format!("a run of {name} has no time or no known time_unit"));
        }
    }
    Ok(())
}
