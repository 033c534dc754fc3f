//! criterion's `sample.json` and `raw.csv`: the total time of each batch of calls.

use serde::Deserialize;

use crate::ingest::builder::{Builder, NO_LINE, Reading};
use crate::ingest::key::Key;
use crate::ingest::meaning::Meaning;
use crate::ingest::{InputUnit, ReadError, gzip};
use crate::schemes::spelling::squashed;

const UNIT: Option<InputUnit> = Some(InputUnit::Nanoseconds);

#[derive(Deserialize)]
pub(super) struct BatchTotals {
    iters: Vec<f64>,
    times: Vec<f64>,
}

pub(super) fn read(totals: BatchTotals, builder: &mut Builder) -> Result<(), ReadError> {
    let BatchTotals { iters, times } = totals;
    if iters.len() != times.len() {
        let (iters, times) = (iters.len(), times.len());
        return Err(builder.malformed(format!("{iters} `iters` do not pair with {times} `times`")));
    }
    // The file does not say what was measured, and a plugin may have counted cycles.
    let unit = builder.options.unit.filter(|&unit| unit == InputUnit::Cycles).or(UNIT);
    let name = benchmark_name(gzip::without_suffix(builder.file()));
    let draft = builder.draft(Key::named(&name), unit)?;
    for (calls, total) in iters.iter().zip(times) {
        builder.push(draft, Reading::new(total / calls, unit, NO_LINE))?;
    }
    builder.warn_of_batches(iters.iter().copied().fold(1.0, f64::max));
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

/// What the columns are, if they are those of `raw.csv`. Its `value` is a benchmark's input.
pub fn meanings(names: &[String]) -> Option<Vec<Meaning>> {
    let meaning = |name: &String| match squashed(name).as_str() {
        "group" => Meaning::Algorithm,
        "function" => Meaning::Operation,
        "value" => Meaning::Label,
        "samplemeasuredvalue" => Meaning::Value,
        "sampletimenanos" => Meaning::Duration { unit: UNIT, subject: String::new() },
        "unit" => Meaning::Unit,
        "iterationcount" => Meaning::Calls,
        _ => Meaning::Other,
    };
    let meanings: Vec<Meaning> = names.iter().map(meaning).collect();
    let is_total = |meaning: &Meaning| matches!(meaning, Meaning::Value | Meaning::Duration { .. });
    (meanings.contains(&Meaning::Calls) && meanings.iter().any(is_total)).then_some(meanings)
}
