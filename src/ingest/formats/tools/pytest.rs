//! pytest-benchmark's JSON: for each round, the mean time of its calls.

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::ingest::prelude::*;

#[derive(Deserialize)]
pub struct PytestSession {
    benchmarks: Vec<PytestBenchmark>,
}

#[derive(Deserialize)]
struct PytestBenchmark {
    /// With its parameters, as in `test_sign[44]`.
    name: String,
    #[serde(default)]
    fullname: String,
    params: Option<Map<String, Value>>,
    stats: PytestRounds,
}

#[derive(Deserialize)]
struct PytestRounds {
    iterations: Option<f64>,
    data: Option<Vec<f64>>,
}

pub fn read(session: PytestSession, out: &mut Sink) -> Result {
    for PytestBenchmark { name, fullname, params, stats } in session.benchmarks {
        let remedy =
            "run pytest with --benchmark-json, or add --benchmark-save-data to --benchmark-save";
        let times = stats.data.ok_or(super::aggregates_only(&name, remedy))?;
        let mut key = Key::named(&name);
        let module = fullname.split('[').next().and_then(|test| test.rsplit_once("::"));
        key.label("module", module.map_or("", |(module, _)| module), Shown::WhereNeeded);
        // The text of an object holds its address, which would keep two runs from pairing.
        let is_stable = |it: &(String, Value)| !it.1.to_string().contains("UNSERIALIZABLE");
        key.parameters(params.into_iter().flatten().filter(is_stable), Shown::WhereNeeded);
        out.samples(key, None, &times, Some(InputUnit::Seconds))?;
        out.meta(Meta::Batch(stats.iterations.unwrap_or(1.0)));
    }
    Ok(())
}
