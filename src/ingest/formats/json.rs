//! Tells the JSON formats apart.

use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;

use super::{action, criterion, google, hyperfine};
use crate::ingest::builder::Builder;
use crate::ingest::{ReadError, limits, text};

/// Google Benchmark writes these words, which JSON does not have.
static NOT_FINITE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"": -?(NaN|nan|Infinity|inf)(?-u:\b)"#).expect("is valid"));

/// The top-level keys of every format. Others are passed over without being kept.
#[derive(Deserialize)]
struct Document {
    results: Option<Vec<hyperfine::TimedCommand>>,
    benchmarks: Option<Vec<google::BenchmarkRun>>,
    entries: Option<action::Suites>,
    iters: Option<Vec<f64>>,
    times: Option<Vec<f64>>,
}

pub fn recognises(head: &str, file: &str) -> bool {
    let mut marks = head.chars().filter(|c| !c.is_whitespace());
    let opens = matches!(
        (marks.next(), marks.next()),
        (Some('{'), Some('"' | '}')) | (Some('['), Some('{' | '['))
    );
    opens || file.to_lowercase().ends_with(".json") && !text::is_binary(head)
}

pub fn read(json: &str, builder: &mut Builder) -> Result<(), ReadError> {
    const KNOWN: &str = "pqstat reads the JSON of hyperfine, Google Benchmark, criterion \
                         (sample.json) and github-action-benchmark; save other samples as CSV";
    limits::JSON_DEPTH.check(depth(json), builder.file())?;
    if json.trim_start().starts_with('[') {
        return Err(builder.no_samples(format!("a JSON array is no known format: {KNOWN}")));
    }
    let json = NOT_FINITE.replace_all(json, "\": null");
    let is_known =
        ["\"times\"", "\"real_time\"", "\"benches\""].iter().any(|key| json.contains(key));
    match serde_json::from_str(&json) {
        Ok(Document { results: Some(commands), .. }) => hyperfine::read(commands, builder),
        Ok(Document { benchmarks: Some(runs), .. }) => google::read(runs, builder),
        Ok(Document { entries: Some(suites), .. }) => action::read(suites, builder),
        Ok(Document { iters: Some(iters), times: Some(times), .. }) => {
            criterion::read(&iters, &times, builder)
        }
        Ok(_) if json.contains("\"point_estimate\"") => Err(builder.no_samples(
            "criterion's estimates are aggregates only; the raw samples are in sample.json \
             beside it",
        )),
        Ok(_) => Err(builder.no_samples(format!("no raw samples in this JSON: {KNOWN}"))),
        Err(error) if is_known => Err(builder.malformed(format!("invalid JSON: {error}"))),
        Err(error) => {
            Err(builder.no_samples(format!("invalid or unknown JSON ({error}): {KNOWN}")))
        }
    }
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
