//! The text of `go test -bench`.

use crate::ingest::prelude::*;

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

pub fn read(text: Text, out: &mut Sink) -> Result {
    let mut configuration: BTreeMap<String, String> = BTreeMap::new();
    out.each_line(text, |out, line, raw| {
        let is_cut = line.starts_with("Benchmark") && line.contains(char::is_whitespace);
        if let Some(GoResult { name, calls, mut figures }) = result(line) {
            figures.sort_by_key(|figure| (Some(figure.2) != out.options.unit, figure.0 != "ns/op"));
            let chosen = out.chosen(&Vec::from_iter(figures.iter().map(|it| it.0)));
            let mut key = Key::named(name);
            configuration.iter().for_each(|(name, it)| key.label(name, it, Shown::WhereItVaries));
            out.sample(key, figures[chosen].1, figures[chosen].2)?;
            out.meta(Meta::Batch(calls));
        } else if line.starts_with("--- FAIL") || line.starts_with("panic:") {
            out.failed_check(line);
        } else if is_cut || line.contains("ns/op") {
            out.bad_result(line);
        } else if let Some((name, value)) =
            setting(line).filter(|_| !raw.text.starts_with([' ', '\t']))
        {
            configuration.insert(name.into(), value.into());
        }
        limits::COLUMNS.check(configuration.len())
    })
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
    let (unit, name) = (figures.first()?.0, name.trim_start_matches('_'));
    let is_whole = is_integer(calls) && rest.iter().filter(|it| **it == unit).count() == 1;
    is_whole.then_some(GoResult { name, calls: calls.parse().ok()?, figures })
}
