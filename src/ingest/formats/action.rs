//! The `data.js` of github-action-benchmark: for each suite, one figure a benchmark and commit.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde_json::Value;

use crate::ingest::builder::{Builder, NO_LINE, Reading};
use crate::ingest::error::{excerpt, listed};
use crate::ingest::key::{Key, Shown};
use crate::ingest::{InputUnit, ReadError};
use crate::model::WarningKind;
use crate::schemes::spelling::is_among;

const PREFIX: &str = "window.BENCHMARK_DATA";
/// What a rate counts, or a time is divided by, if it is that of one call.
const CALLS: &str = "op ops iter iters iteration iterations call calls";

/// The runs of each suite, oldest first.
pub(super) type Suites = BTreeMap<String, Vec<SuiteRun>>;

#[derive(Deserialize)]
pub(super) struct SuiteRun {
    commit: Commit,
    benches: Vec<Bench>,
}

#[derive(Deserialize)]
struct Commit {
    id: String,
}

#[derive(Deserialize)]
struct Bench {
    name: String,
    #[serde(default)]
    value: Value,
    #[serde(default)]
    unit: String,
}

pub fn recognises(head: &str) -> bool {
    head.trim_start().starts_with(PREFIX)
}

/// The script is one assignment of JSON.
pub fn json_of(script: &str) -> &str {
    script.split_once('=').map_or(script, |(_, json)| json.trim_end().trim_end_matches(';'))
}

pub(super) fn read(suites: Suites, builder: &mut Builder) -> Result<(), ReadError> {
    builder.source.record.is_in_time_order = true;
    let (mut rates, mut others) = (BTreeSet::new(), BTreeSet::new());
    for (suite, run) in suites.iter().flat_map(|(name, runs)| runs.iter().map(move |r| (name, r))) {
        for Bench { name, value, unit } in &run.benches {
            let Some((time_unit, is_rate)) = time_unit(unit) else {
                others.insert(unit);
                continue;
            };
            let Some(value) = value.as_f64().or_else(|| value.as_str()?.trim().parse().ok()) else {
                let (name, commit) = (excerpt(name), excerpt(&run.commit.id));
                builder.bad_row(NO_LINE, format!("{name} has no number at {commit}"))?;
                continue;
            };
            if run.commit.id.trim().is_empty() {
                builder.bad_row(NO_LINE, format!("a run of {} has no commit", excerpt(name)))?;
                continue;
            }
            rates.extend(is_rate.then_some(unit));
            let mut key = Key::named(name);
            key.label("suite", suite, Shown::WhereItVaries);
            key.label("commit", &run.commit.id, Shown::WhereItVaries);
            let time = if is_rate { 1.0 / value } else { value };
            builder.add(key, Reading::new(time, Some(time_unit), NO_LINE))?;
        }
    }
    if !rates.is_empty() {
        builder.note(format!("read figures in {} as the time of one call", listed(rates)));
    }
    if !others.is_empty() {
        let reason = format!("figures in {} are neither times nor cycles", listed(others));
        if builder.drafts.is_empty() {
            return Err(builder.no_samples(format!("{reason}; give each a unit such as ns")));
        }
        builder.warn(WarningKind::NoUnit, format!("left out: {reason}"));
    }
    Ok(())
}

/// The unit of time in `ns/iter`, `CPU cycles` or `ops/sec`, and whether it is that of a rate.
fn time_unit(text: &str) -> Option<(InputUnit, bool)> {
    // Go's further figures follow a tab.
    let text = text.split('\t').next()?.to_lowercase();
    let (above, below) = text.split_once('/').unwrap_or((&text, "op"));
    let (above, below) = (above.split_whitespace().last()?, below.split_whitespace().next()?);
    let time = InputUnit::spelt(above).filter(|_| is_among(below, CALLS));
    let rate = InputUnit::spelt(below).filter(|_| is_among(above, CALLS));
    time.or(rate).map(|unit| (unit, rate.is_some()))
}

#[test]
fn only_the_time_or_the_rate_of_calls_has_a_unit() {
    assert_eq!(time_unit("ns/op\t 0 B/op"), Some((InputUnit::Nanoseconds, false)));
    assert_eq!(time_unit("CPU Cycles"), Some((InputUnit::Cycles, false)));
    assert_eq!(time_unit("ops/sec"), Some((InputUnit::Seconds, true)));
    assert_eq!(["B/op", "MB/s", "cycles/byte", "bytes", ""].map(time_unit), [None; 5]);
}
