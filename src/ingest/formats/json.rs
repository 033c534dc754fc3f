//! Tells the JSON formats apart by their keys, and parses a document once, as its format's type.

use serde::de::DeserializeOwned;
use serde_json::Deserializer;

use super::records::objects;
use super::tools::{action, criterion, google, hyperfine, jmh, pyperf, pytest};
use crate::ingest::{prelude::*, source::text};

const KNOWN: &str = "pqstat reads arrays of records (pandas: orient='records'), JSON Lines, and the \
    JSON of hyperfine, Google Benchmark, criterion, pyperf, pytest-benchmark, JMH and \
    github-action-benchmark";
/// github-action-benchmark's `data.js` is one assignment of JSON.
const SCRIPT: &str = "window.BENCHMARK_DATA";
/// cargo-criterion writes a message a line.
const CARGO_CRITERION: &str = "\"measured_values\"";
/// Far more than any tool's document has down to the depth that tells it.
const MOST_KEYS: usize = 10_000;

/// Google Benchmark writes these words, which JSON does not have.
static NOT_FINITE: LazyLock<Regex> =
    LazyLock::new(|| regex(r#"": -?(NaN|nan|Infinity|inf)(?-u:\b)"#));

pub fn recognises(head: &str, file: &str) -> bool {
    let start = String::from_iter(head.chars().filter(|c| !c.is_whitespace()).take(2));
    let opens = ["{\"", "{}", "[{", "[["].contains(&&*start);
    let is_named_so = gzip::without_suffix(file).to_lowercase().ends_with(".json");
    head.trim_start().starts_with(SCRIPT)
        || opens && head.contains(CARGO_CRITERION)
        || (opens || is_named_so && !text::is_binary(head)) && !objects::are_lines(head)
}

pub fn read(text: &str, out: &mut Sink) -> Result {
    let assigned = text.split_once('=').filter(|(name, _)| name.trim() == SCRIPT);
    let json = assigned.map_or(text, |(_, json)| json.trim_end().trim_end_matches(';'));
    let (keys, depth) = outline(json);
    limits::JSON_DEPTH.check(depth)?;
    // Whether any of `names` is a key inside that many brackets.
    let has = |depth, names: &str| names.split(' ').any(|name| keys.contains(&(depth, name)));
    let read = if has(2, "primaryMetric") {
        jmh::read(parse(json)?, out)
    } else if has(1, "results") && has(3, "command") && has(3, "times mean measurements summary") {
        hyperfine::read(parse(json)?, out)
    } else if has(1, "benchmarks") && has(3, "runs") && has(5, "values warmups samples") {
        pyperf::read(parse(json)?, out)
    } else if has(1, "benchmarks") && has(3, "stats") && has(4, "rounds") {
        pytest::read(parse(json)?, out)
    } else if has(1, "benchmarks") && has(3, "real_time run_type error_occurred") {
        google::read(parse(&NOT_FINITE.replace_all(json, "\": null"))?, out)
    } else if has(1, "entries") && has(4, "benches") {
        action::read(parse(json)?, out)
    } else if has(1, "iters iteration_count") && has(1, "times measured_values") {
        criterion::read(parse_all(json).map_err(invalid)?, out)
    } else if has(2, "point_estimate") {
        let remedy = "the raw samples are in sample.json beside it";
        Err(NoSamples(format!("criterion's estimates are aggregates only; {remedy}")))
    } else {
        limits::JSON_FIELDS.check(json.matches(',').count())?;
        return match parse_all(&NOT_FINITE.replace_all(json, "\": null")) {
            Ok(values) if objects::read(&values, out)? => Ok(()),
            Ok(_) => Err(NoSamples(format!("no raw samples in this JSON: {KNOWN}"))),
            // It is a damaged document of some tool's.
            Err(error) if has(1, "results benchmarks entries iters") => Err(invalid(error)),
            Err(error) => Err(NoSamples(format!("invalid JSON ({error}): {KNOWN}"))),
        };
    };
    out.meta(Meta::Feature(Feature::FromTool));
    read
}

fn parse<T: DeserializeOwned>(json: &str) -> Result<T> {
    serde_json::from_str(json).map_err(invalid)
}

fn parse_all<T: DeserializeOwned>(json: &str) -> serde_json::Result<Vec<T>> {
    Deserializer::from_str(json).into_iter().collect()
}

fn invalid(error: serde_json::Error) -> Refusal {
    Malformed(format!("invalid JSON: {error}"))
}

/// Each key with the number of brackets around it, and the most brackets around anything.
/// serde_json bounds the depth only of values that it keeps.
fn outline(json: &str) -> (HashSet<(usize, &str)>, usize) {
    let (mut keys, mut depth, mut deepest) = (HashSet::default(), 0usize, 0);
    let (mut bytes, mut opened, mut last_string) = (json.bytes().enumerate(), None, "");
    while let Some((at, byte)) = bytes.next() {
        match (byte, opened) {
            (b'\\', _) => drop(bytes.next()),
            (b'"', None) => opened = Some(at + 1),
            (b'"', Some(start)) => (last_string, opened) = (&json[start..at], None),
            (b':', None) if keys.len() < MOST_KEYS => drop(keys.insert((depth, last_string))),
            (b'[' | b'{', None) => depth += 1,
            (b']' | b'}', None) => depth = depth.saturating_sub(1),
            _ => {}
        }
        deepest = deepest.max(depth);
    }
    (keys, deepest)
}
