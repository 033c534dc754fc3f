//! pyperf's JSON. Each run is a process, and each of its values the mean of a loop of calls.

use serde::Deserialize;

use crate::ingest::prelude::*;

#[derive(Deserialize)]
pub struct PyperfSuite {
    #[serde(default)]
    metadata: PyperfMetadata,
    benchmarks: Vec<PyperfBenchmark>,
}

#[derive(Deserialize)]
struct PyperfBenchmark {
    #[serde(default, alias = "common_metadata")]
    metadata: PyperfMetadata,
    runs: Vec<PyperfRun>,
}

#[derive(Deserialize)]
struct PyperfRun {
    #[serde(default)]
    metadata: PyperfMetadata,
    /// A run that only calibrates has none.
    #[serde(default, alias = "samples")]
    values: Vec<f64>,
}

/// What all runs or all benchmarks share is said once, a level up.
#[derive(Default, Deserialize)]
struct PyperfMetadata {
    name: Option<String>,
    unit: Option<String>,
    loops: Option<f64>,
    inner_loops: Option<f64>,
}

pub fn read(suite: PyperfSuite, out: &mut Sink) -> Result {
    for PyperfBenchmark { metadata, runs } in &suite.benchmarks {
        for (run, number) in runs.iter().filter(|run| !run.values.is_empty()).zip(1..) {
            let levels = || [&run.metadata, metadata, &suite.metadata].into_iter();
            let name = levels().find_map(|level| level.name.as_deref()).unwrap_or_default();
            let unit = levels().find_map(|level| level.unit.as_deref()).unwrap_or("second");
            if InputUnit::parse(unit.trim()) != Some(InputUnit::Seconds) {
                let reason = format!("{} is in {}, which is no time", excerpt(name), excerpt(unit));
                out.no_time(&reason, "run pyperf without tracking memory");
                continue;
            }
            let loops = levels().find_map(|level| level.loops).unwrap_or(1.0);
            out.meta(Meta::Batch(loops * levels().find_map(|it| it.inner_loops).unwrap_or(1.0)));
            out.samples(Key::named(name), Some(number), &run.values, Some(InputUnit::Seconds))?;
        }
    }
    Ok(())
}
