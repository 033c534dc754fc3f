//! The `data.js` of github-action-benchmark: for each suite, one figure a benchmark and commit.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde_json::Value;

use crate::ingest::builder::{Builder, NO_LINE, Reading};
use crate::ingest::error::{excerpt, listed};
use crate::ingest::key::{Key, Shown};
use crate::ingest::{ReadError, units};
use crate::model::WarningKind;

const PREFIX: &str = "window.BENCHMARK_DATA";

#[derive(Deserialize)]
pub(super) struct BenchmarkData {
    /// The runs of each suite, oldest first.
    entries: BTreeMap<String, Vec<SuiteRun>>,
}

#[derive(Deserialize)]
struct SuiteRun {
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

pub(super) fn read(data: BenchmarkData, builder: &mut Builder) -> Result<(), ReadError> {
    let suites = data.entries;
    builder.source.record.is_in_time_order = true;
    let (mut rates, mut others) = (BTreeSet::new(), BTreeSet::new());
    for (suite, run) in suites.iter().flat_map(|(name, runs)| runs.iter().map(move |r| (name, r))) {
        for Bench { name, value, unit } in &run.benches {
            let Some((time_unit, is_rate)) = units::of_one_call(unit) else {
                others.insert(unit);
                continue;
            };
            let Some(value) = value.as_f64().or_else(|| value.as_str()?.trim().parse().ok()) else {
                let (name, commit) = (excerpt(name), excerpt(&run.commit.id));
                let place = [builder.options.is_point("commit").then_some(&*run.commit.id), None];
                builder.bad_row_at(NO_LINE, place, format!("{name} has no number at {commit}"))?;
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
