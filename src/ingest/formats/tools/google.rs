//! Google Benchmark's JSON. Each repetition is the mean of a batch of calls.

use serde::Deserialize;

use crate::ingest::meaning::is_google_aggregate;
use crate::ingest::schema::known_tables::GOOGLE_AGGREGATES_ONLY;
use crate::ingest::{InputUnit, Key, Meta, NO_LINE, ReadError, Reading, Sink, excerpt};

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
            None if is_google_aggregate(&self.name) => RunType::Aggregate,
            None => RunType::Repetition,
        }
    }
}

pub fn read(report: GoogleReport, out: &mut Sink) -> Result<(), ReadError> {
    let runs = report.benchmarks;
    if runs.iter().all(|run| run.kind() != RunType::Repetition) {
        return Err(out.no_samples(GOOGLE_AGGREGATES_ONLY));
    }
    let figure = out.chosen(&["real_time", "cpu_time"]);
    for run in runs.iter().filter(|run| run.kind() != RunType::Aggregate) {
        let name = excerpt(&run.name);
        let unit = run.time_unit.as_deref().and_then(|unit| InputUnit::parse(unit.trim()));
        let unit = unit.filter(|&unit| unit != InputUnit::Cycles);
        if run.kind() == RunType::Unknown {
            out.bad_row(NO_LINE, format!("a run of {name} has an unknown run_type"));
        } else if let Some(why) = &run.skip_message {
            out.note(format!("{name} was skipped by the benchmark: {}", excerpt(why)));
        } else if let Some(why) = &run.error_message {
            out.bad_row(NO_LINE, format!("a run of {name} failed: {}", excerpt(why)));
        } else if let (Some(time), Some(_)) = ([run.real_time, run.cpu_time][figure], unit) {
            out.sample(Key::named(&run.name), Reading::new(time, unit, NO_LINE))?;
            out.meta(Meta::Batch(run.iterations.unwrap_or(1.0)));
        } else {
            out.bad_row(NO_LINE, format!("a run of {name} has no time or no known time_unit"));
        }
    }
    Ok(())
}
