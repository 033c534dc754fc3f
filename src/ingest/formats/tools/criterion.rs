//! criterion's `sample.json`, and a message of cargo-criterion: the total time of each batch of calls.

use serde::Deserialize;

use crate::ingest::source::gzip;
use crate::ingest::{Builder, InputUnit, Key, ReadError, excerpt};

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

pub fn read(all: Vec<BatchTotals>, builder: &mut Builder) -> Result<(), ReadError> {
    let mut largest_batch = 1f64;
    for BatchTotals { id, unit, iters, times } in all {
        if iters.len() != times.len() {
            let (iters, times) = (iters.len(), times.len());
            return Err(
                builder.malformed(format!("{iters} `iters` do not pair with {times} `times`"))
            );
        }
        // `sample.json` does not say what was measured, and a plugin may have counted cycles.
        let unsaid = builder.options.unit.filter(|&unit| unit == InputUnit::Cycles);
        let unit = match unit {
            Some(unit) => InputUnit::parse(&unit)
                .ok_or_else(|| builder.no_samples(format!("{} is no time", excerpt(&unit))))?,
            None => unsaid.unwrap_or(InputUnit::Nanoseconds),
        };
        let name = id.unwrap_or_else(|| benchmark_name(gzip::without_suffix(builder.file())));
        builder.add_all(
            Key::named(&name),
            unit,
            times.iter().zip(&iters).map(|(total, calls)| total / calls),
        )?;
        largest_batch = iters.into_iter().fold(largest_batch, f64::max);
    }
    builder.warn_of_batches(largest_batch);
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
