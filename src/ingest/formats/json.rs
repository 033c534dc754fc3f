//! Tells the JSON formats apart.

use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Value;

use super::{action, criterion, google, hyperfine, jmh, objects, pyperf, pytest};
use crate::ingest::builder::Builder;
use crate::ingest::{ReadError, gzip, limits, text};

const KNOWN: &str = "pqstat reads arrays of records (pandas: orient='records'), JSON Lines, and the \
    JSON of hyperfine, Google Benchmark, criterion (sample.json), pyperf, pytest-benchmark, JMH and \
    github-action-benchmark";

/// Google Benchmark writes these words, which JSON does not have.
static NOT_FINITE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"": -?(NaN|nan|Infinity|inf)(?-u:\b)"#).expect("is valid"));

/// The keys that tell one tool's document from another's. No value is kept.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Outline {
    results: Vec<ItemOutline>,
    benchmarks: Vec<ItemOutline>,
    entries: Option<IgnoredAny>,
    iters: Option<IgnoredAny>,
    times: Option<IgnoredAny>,
}

/// The same, for one of its benchmarks.
#[derive(Default, Deserialize)]
struct ItemOutline {
    command: Option<IgnoredAny>,
    runs: Option<IgnoredAny>,
    stats: Option<IgnoredAny>,
    #[serde(rename = "primaryMetric")]
    primary_metric: Option<IgnoredAny>,
}

pub fn recognises(head: &str, file: &str) -> bool {
    let mut marks = head.chars().filter(|c| !c.is_whitespace());
    let opens = matches!(
        (marks.next(), marks.next()),
        (Some('{'), Some('"' | '}')) | (Some('['), Some('{' | '['))
    );
    let is_named_so = gzip::without_suffix(file).to_lowercase().ends_with(".json");
    (opens || is_named_so && !text::is_binary(head)) && !objects::are_lines(head)
}

pub fn read(json: &str, builder: &mut Builder) -> Result<(), ReadError> {
    limits::JSON_DEPTH.check(depth(json), builder.file())?;
    let json = &NOT_FINITE.replace_all(json, "\": null");
    let has = |key: &str| json.contains(&format!("\"{key}\""));
    let (outline, items): (Outline, Vec<ItemOutline>) = match json.trim_start().starts_with('[') {
        true => (Outline::default(), serde_json::from_str(json).unwrap_or_default()),
        false => (serde_json::from_str(json).unwrap_or_default(), Vec::new()),
    };
    let benchmark = outline.benchmarks.first();
    if items.iter().any(|item| item.primary_metric.is_some()) {
        jmh::read(parse(json, builder)?, builder)
    } else if outline.results.iter().any(|item| item.command.is_some())
        && (has("times") || has("mean"))
    {
        hyperfine::read(parse(json, builder)?, builder)
    } else if benchmark.is_some_and(|item| item.runs.is_some())
        && (has("values") || has("warmups") || has("samples"))
    {
        pyperf::read(parse(json, builder)?, builder)
    } else if benchmark.is_some_and(|item| item.stats.is_some()) && has("rounds") {
        pytest::read(parse(json, builder)?, builder)
    } else if benchmark.is_some()
        && ["real_time", "run_type", "error_occurred"].into_iter().any(has)
    {
        google::read(parse(json, builder)?, builder)
    } else if outline.entries.is_some() && has("benches") {
        action::read(parse(json, builder)?, builder)
    } else if outline.iters.is_some() && outline.times.is_some() {
        criterion::read(parse(json, builder)?, builder)
    } else if has("point_estimate") {
        Err(builder.no_samples(
            "criterion's estimates are aggregates only; the raw samples are in sample.json \
             beside it",
        ))
    } else {
        limits::JSON_FIELDS.check(json.matches(',').count(), builder.file())?;
        let values: Result<Vec<Value>, _> =
            serde_json::Deserializer::from_str(json).into_iter().collect();
        match values {
            Ok(values) if objects::read(&values, builder)? => Ok(()),
            Ok(_) => Err(builder.no_samples(format!("no raw samples in this JSON: {KNOWN}"))),
            Err(error)
                if ["times", "real_time", "benches", "rawData", "warmups", "rounds"]
                    .into_iter()
                    .any(has) =>
            {
                Err(builder.malformed(format!("invalid JSON: {error}")))
            }
            Err(error) => Err(builder.no_samples(format!("invalid JSON ({error}): {KNOWN}"))),
        }
    }
}

fn parse<T: DeserializeOwned>(json: &str, builder: &Builder) -> Result<T, ReadError> {
    serde_json::from_str(json).map_err(|error| builder.malformed(format!("invalid JSON: {error}")))
}

/// serde_json bounds the depth only of values that it keeps.
fn depth(json: &str) -> usize {
    let (mut depth, mut deepest, mut in_string) = (0usize, 0, false);
    let mut bytes = json.bytes();
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => drop(bytes.next()),
            b'"' => in_string = !in_string,
            b'[' | b'{' if !in_string => depth += 1,
            b']' | b'}' if !in_string => depth = depth.saturating_sub(1),
            _ => {}
        }
        deepest = deepest.max(depth);
    }
    deepest
}
