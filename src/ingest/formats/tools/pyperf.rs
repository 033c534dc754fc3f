//! pyperf's JSON. Each run is a process, and each of its values the mean of a loop of calls.

use serde::Deserialize;

use crate::ingest::{Builder, InputUnit, Key, ReadError, excerpt};
use crate::model::WarningKind;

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

pub fn read(suite: PyperfSuite, builder: &mut Builder) -> Result<(), ReadError> {
    let (mut largest_batch, mut left_out) = (1f64, None);
    for benchmark in &suite.benchmarks {
        for (run, number) in benchmark.runs.iter().filter(|run| !run.values.is_empty()).zip(1u64..)
        {
            let levels = || [&run.metadata, &benchmark.metadata, &suite.metadata].into_iter();
            let name = levels().find_map(|level| level.name.as_deref()).unwrap_or_default();
            let unit = levels().find_map(|level| level.unit.as_deref()).unwrap_or("second");
            if InputUnit::parse(unit.trim()) != Some(InputUnit::Seconds) {
                let reason = format!("{} is in {}, which is no time", excerpt(name), excerpt(unit));
                builder.warn(WarningKind::NoUnit, format!("left out: {reason}"));
                left_out = Some(reason);
                continue;
            }
            let loops = levels().find_map(|level| level.loops).unwrap_or(1.0);
            let inner_loops = levels().find_map(|level| level.inner_loops).unwrap_or(1.0);
            largest_batch = largest_batch.max(loops * inner_loops);
            builder.move_to(None, [Some(&number.to_string()), None, None]);
            builder.add_all(Key::named(name), InputUnit::Seconds, run.values.iter().copied())?;
        }
    }
    if let Some(reason) = left_out.filter(|_| builder.drafts.is_empty()) {
        return Err(builder.no_samples(format!("{reason}; run pyperf without tracking memory")));
    }
    builder.warn_of_batches(largest_batch);
    Ok(())
}
