//! pytest-benchmark's JSON: for each round, the mean time of its calls.

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::ingest::{InputUnit, Key, Meta, ReadError, Shown, Sink, excerpt};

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

pub fn read(session: PytestSession, out: &mut Sink) -> Result<(), ReadError> {
    for PytestBenchmark { name, fullname, params, stats } in session.benchmarks {
        let Some(times) = stats.data else {
            return Err(out.no_samples(format!(
                "{} has aggregates only; run pytest with --benchmark-json, or add \
                 --benchmark-save-data to --benchmark-save",
                excerpt(&name)
            )));
        };
        let mut key = Key::named(&name);
        let module = fullname.split('[').next().and_then(|test| test.rsplit_once("::"));
        key.label("module", module.map_or("", |(module, _)| module), Shown::WhereNeeded);
        // The text of an object holds its address, which would keep two runs from pairing.
        let is_stable =
            |(_, value): &(String, Value)| !value.to_string().contains("UNSERIALIZABLE");
        key.parameters(params.into_iter().flatten().filter(is_stable), Shown::WhereNeeded);
        out.times(key, None, InputUnit::Seconds, times)?;
        out.meta(Meta::Batch(stats.iterations.unwrap_or(1.0)));
    }
    Ok(())
}
