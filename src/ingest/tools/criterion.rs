//! criterion's `sample.json`: the total time of each batch, in nanoseconds.

use crate::ingest::collector::{Collector, NO_LINE};
use crate::ingest::{InputUnit, ReadError};
use crate::model::SeriesKey;

const UNIT: Option<InputUnit> = Some(InputUnit::Nanoseconds);

pub(super) fn read(
    iters: &[f64],
    times: &[f64],
    collector: &mut Collector,
) -> Result<(), ReadError> {
    if iters.len() != times.len() {
        let (iters, times) = (iters.len(), times.len());
        return Err(
            collector.malformed(format!("{iters} `iters` do not pair with {times} `times`"))
        );
    }
    let key = SeriesKey::new(&benchmark_name(collector.file()), "", "");
    let series = collector.series(key, UNIT)?;
    for (calls, total) in iters.iter().zip(times) {
        collector.push(series, total / calls, UNIT, NO_LINE)?;
    }
    super::warn_of_batches(collector, iters.iter().copied().fold(1.0, f64::max));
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
