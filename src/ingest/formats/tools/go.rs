//! The text of `go test -bench`.

use std::collections::BTreeMap;

use crate::ingest::log_line::LogLine;
use crate::ingest::number::is_integer;
use crate::ingest::{InputUnit, Key, Line, Meta, ReadError, Reading, Shown, Sink, Text};
use crate::ingest::{clean, has_line, limits, units};

/// `BenchmarkSign-8  3000  44.6 ns/op  336 MB/s`.
struct GoResult<'a> {
    name: &'a str,
    calls: f64,
    /// Each that is a time or cycles, with its unit as it is written.
    figures: Vec<(&'a str, f64, InputUnit)>,
}

pub fn recognises(head: &str) -> bool {
    has_line(head, "/op", |line| result(line).is_some())
}

pub fn read(text: Text, out: &mut Sink) -> Result<(), ReadError> {
    let mut configuration: BTreeMap<String, String> = BTreeMap::new();
    let options = out.options;
    text.for_each_line(|Line { number, text, .. }| {
        let line = clean::cleaned(text);
        if let Some(GoResult { name, calls, mut figures }) = result(&line) {
            figures.sort_by_key(|figure| (Some(figure.2) != options.unit, figure.0 != "ns/op"));
            let (_, value, unit) =
                figures[out.chosen(&Vec::from_iter(figures.iter().map(|it| it.0)))];
            let mut key = Key::named(name);
            configuration
                .iter()
                .for_each(|(name, value)| key.label(name, value, Shown::WhereItVaries));
            out.sample(key, Reading::new(value, Some(unit), number))?;
            out.meta(Meta::Batch(calls));
        } else if line.starts_with("--- FAIL") || line.starts_with("panic:") {
            out.meta(Meta::Log(number, LogLine::FailedSelfCheck(line)));
        } else if line.contains("ns/op")
            || line.starts_with("Benchmark") && line.split_whitespace().count() > 1
        {
            out.bad_result(number, &line);
        } else if let Some((name, value)) =
            setting(&line).filter(|_| !text.starts_with([' ', '\t']))
        {
            configuration.insert(name.into(), value.into());
            limits::COLUMNS.check(configuration.len(), out.file)?;
        }
        Ok(())
    })?;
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

fn result(line: &str) -> Option<GoResult<'_>> {
    let fields: Vec<&str> = line.strip_prefix("Benchmark")?.split_whitespace().collect();
    let [name, calls, rest @ ..] = &fields[..] else { return None };
    let pairs = rest.chunks_exact(2).map_while(|pair| Some((pair[1], pair[0].parse().ok()?)));
    let figures = Vec::from_iter(pairs.filter_map(|(written, value)| {
        let (unit, is_rate) = units::of_one_call(written)?;
        (!is_rate && written.contains('/')).then_some((written, value, unit))
    }));
    // Two results run together have one unit twice.
    let is_whole = is_integer(calls)
        && rest.iter().filter(|it| Some(**it) == figures.first().map(|it| it.0)).count() == 1;
    is_whole.then_some(GoResult {
        name: name.trim_start_matches('_'),
        calls: calls.parse().ok()?,
        figures,
    })
}
