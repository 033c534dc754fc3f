//! The text of `go test -bench`.

use std::collections::BTreeMap;

use crate::ingest::collector::Collector;
use crate::ingest::error::excerpt;
use crate::ingest::log_line::LogLine;
use crate::ingest::number::is_integer;
use crate::ingest::text::{Text, lines};
use crate::ingest::{InputUnit, ReadError, clean, strays};
use crate::model::SeriesKey;

const UNIT: Option<InputUnit> = Some(InputUnit::Nanoseconds);

pub fn recognises(head: &str) -> bool {
    head.contains("ns/op") && lines(head).any(|line| result(&clean::cleaned(line)).is_some())
}

pub fn read(text: Text, collector: &mut Collector) -> Result<(), ReadError> {
    // A change in any of these separates series, as it does in benchstat.
    let mut settings: BTreeMap<String, String> = BTreeMap::new();
    let mut largest_batch = 1f64;
    text.for_each_line(|number, line| {
        let line = clean::cleaned(line);
        if let Some((name, calls, nanoseconds)) = result(&line) {
            let mut key = SeriesKey::new(name, "", "");
            key.groups = settings.values().cloned().collect();
            let series = collector.series(key, UNIT)?;
            collector.push(series, nanoseconds, UNIT, number)?;
            largest_batch = largest_batch.max(calls);
        } else if line.starts_with("--- FAIL") || line.starts_with("panic:") {
            collector.log(number, LogLine::FailedSelfCheck(line));
        } else if line.contains("ns/op")
            || line.starts_with("Benchmark") && line.split_whitespace().count() > 1
        {
            collector.bad_row(number, format!("{} is not a whole result", excerpt(&line)))?;
        } else if let Some((name, value)) = line.split_once(": ")
            && ["pkg", "goos", "goarch", "cpu", "commit", "note"].contains(&name)
        {
            settings.insert(name.into(), value.trim().into());
        }
        Ok(())
    })?;
    super::warn_of_batches(collector, largest_batch);
    strays::drop_strays(collector)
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
