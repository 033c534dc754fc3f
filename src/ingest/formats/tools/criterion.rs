//! criterion's `sample.json`, and a message of cargo-criterion: the total time of each batch of calls.

use serde::Deserialize;

use crate::ingest::prelude::*;

#[derive(Deserialize)]
pub struct BatchTotals {
    /// Only cargo-criterion gives these two.
    id: Option<String>,
    unit: Option<String>,
    #[serde(default, alias = "iteration_count")]
    iters: Vec<f64>,
    #[serde(default, alias = "measured_values")]
    times: Vec<f64>,
}

pub fn read(all: Vec<BatchTotals>, out: &mut Sink) -> Result {
    for BatchTotals { id, unit, iters, times } in all {
        if iters.len() != times.len() {
            let (iters, times) = (iters.len(), times.len());
            return Err(Malformed(format!("{iters} `iters` do not pair with {times} `times`")));
        }
        // `sample.json` does not say what was measured, and a plugin may have counted cycles.
        let unsaid = out.options.unit.filter(|&unit| unit == InputUnit::Cycles);
        let parse = |it: String| {
            InputUnit::parse(&it).ok_or(NoSamples(format!("{} is no time", excerpt(&it))))
        };
        let unit = unit.map(parse).transpose()?.or(unsaid).or(Some(InputUnit::Nanoseconds));
        let name = id.unwrap_or_else(|| benchmark_name(gzip::without_suffix(out.file)));
        let means = Vec::from_iter(times.iter().zip(&iters).map(|(total, calls)| total / calls));
        out.samples(Key::named(&name), None, &means, unit)?;
        out.meta(Meta::Batch(iters.into_iter().fold(1.0, f64::max)));
    }
    Ok(())
}

/// criterion files samples as `criterion/GROUP/NAME/BASELINE/sample.json`. Empty for other paths.
fn benchmark_name(file: &str) -> String {
    let parts: Vec<&str> = file.split(['/', '\\']).collect();
    let [folders @ .., baseline, "sample.json"] = &parts[..] else { return String::new() };
    match folders.iter().rposition(|&folder| folder == "criterion") {
        Some(root) => folders[root + 1..].join("/"),
        None if ["new", "base"].contains(baseline) => folders.last().copied().unwrap_or("").into(),
        None => String::new(),
    }
}
