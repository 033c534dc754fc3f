//! The text of `go test -bench`.

use std::collections::BTreeMap;

use crate::ingest::builder::{Builder, Reading};
use crate::ingest::error::excerpt;
use crate::ingest::key::{Key, Shown};
use crate::ingest::log_line::LogLine;
use crate::ingest::number::is_integer;
use crate::ingest::text::{Line, Text, lines};
use crate::ingest::{InputUnit, ReadError, clean, limits, lone_rows};

const UNIT: Option<InputUnit> = Some(InputUnit::Nanoseconds);

pub fn recognises(head: &str) -> bool {
    head.contains("ns/op") && lines(head).any(|line| result(&clean::cleaned(line)).is_some())
}

pub fn read(text: Text, builder: &mut Builder) -> Result<(), ReadError> {
    let mut configuration: BTreeMap<String, String> = BTreeMap::new();
    let mut largest_batch = 1f64;
    text.for_each_line(|Line { number, text, .. }| {
        let line = clean::cleaned(text);
        if let Some((name, calls, nanoseconds)) = result(&line) {
            let mut key = Key::named(name);
            configuration
                .iter()
                .for_each(|(name, value)| key.label(name, value, Shown::WhereItVaries));
            builder.add(key, Reading::new(nanoseconds, UNIT, number))?;
            largest_batch = largest_batch.max(calls);
        } else if line.starts_with("--- FAIL") || line.starts_with("panic:") {
            builder.log(number, LogLine::FailedSelfCheck(line));
        } else if line.contains("ns/op")
            || line.starts_with("Benchmark") && line.split_whitespace().count() > 1
        {
            builder.bad_row(number, format!("{} is not a whole result", excerpt(&line)))?;
        } else if let Some((name, value)) =
            setting(&line).filter(|_| !text.starts_with([' ', '\t']))
        {
            configuration.insert(name.into(), value.into());
            limits::COLUMNS.check(configuration.len(), builder.file())?;
        }
        Ok(())
    })?;
    builder.warn_of_batches(largest_batch);
    builder.drafts.retain(|draft| !draft.series.values.is_empty());
    lone_rows::report(builder);
    Ok(())
}

/// A configuration line, as Go's benchmark format defines it: `key: value`, where the key begins
/// with a small letter and holds no space or capital.
fn setting(line: &str) -> Option<(&str, &str)> {
    let (key, value) = line.split_once(':')?;
    let is_key = key.starts_with(char::is_lowercase)
        && !key.contains(|c: char| c.is_whitespace() || c.is_uppercase());
    (is_key && (value.is_empty() || value.starts_with([' ', '\t']))).then_some((key, value.trim()))
}

/// The name, batch size and ns/op of `BenchmarkSign-8  3000  44.6 ns/op  336 MB/s`.
fn result(line: &str) -> Option<(&str, f64, f64)> {
    let fields: Vec<&str> = line.strip_prefix("Benchmark")?.split_whitespace().collect();
    let [name, calls, figures @ ..] = &fields[..] else { return None };
    // Two results run together have a name where a figure belongs.
    if !is_integer(calls) || line.matches("ns/op").count() > 1 {
        return None;
    }
    let mut pairs =
        figures.chunks_exact(2).map_while(|pair| Some((pair[0].parse().ok()?, pair[1])));
    let (nanoseconds, _) = pairs.find(|&(_, unit)| unit == "ns/op")?;
    Some((name.trim_start_matches('_'), calls.parse().ok()?, nanoseconds))
}
