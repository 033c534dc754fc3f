//! The `data.js` of github-action-benchmark: for each suite, one figure a benchmark and commit.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::Deserialize;
use serde_json::Value;

use crate::ingest::meaning::is_google_aggregate;
use crate::ingest::options::COMMIT;
use crate::ingest::record::{RowPlace, SkippedLine};
use crate::ingest::{Feature, Key, Meaning, Meta, NO_LINE, ReadError, Reading, Shown, Sink};
use crate::ingest::{excerpt, listed, meaning, units};
use crate::model::WarningKind;

#[derive(Deserialize)]
pub struct BenchmarkData {
    /// The runs of each suite, oldest first.
    entries: BTreeMap<String, Vec<SuiteRun>>,
}

#[derive(Deserialize)]
struct SuiteRun {
    commit: Commit,
    #[serde(default)]
    tool: String,
    benches: Vec<Bench>,
}

#[derive(Deserialize)]
struct Commit {
    id: String,
}

#[derive(Deserialize)]
struct Bench {
    #[serde(default)]
    name: String,
    #[serde(default)]
    value: Value,
    #[serde(default)]
    unit: String,
    #[serde(default)]
    extra: Value,
    /// Forks of the action add fields of their own.
    #[serde(flatten)]
    others: serde_json::Map<String, Value>,
}

impl Bench {
    /// One with no name is told by its other fields.
    fn key(&self, name: &str) -> Key {
        let fields = self.others.iter().filter(|(name, value)| {
            self.name.is_empty()
                && *name != "range"
                && (value.is_string() || meaning(name).describes_rows())
        });
        let is_name = |name: &str| {
            matches!(meaning(name), Meaning::Algorithm | Meaning::Operation | Meaning::Name)
        };
        let (names, labels): (Vec<_>, Vec<_>) = fields.partition(|field| is_name(field.0));
        let names =
            Vec::from_iter([name].into_iter().chain(names.iter().filter_map(|it| it.1.as_str())));
        let mut key = Key::named(&names.join(" "));
        key.parameters(
            labels.into_iter().map(|(name, value)| (name.clone(), value.clone())),
            Shown::WhereItVaries,
        );
        key
    }

    /// JMH's rate is the sum over its threads.
    fn threads(&self) -> Option<f64> {
        self.extra.as_str()?.lines().find_map(|line| line.strip_prefix("threads: ")?.parse().ok())
    }
}

pub fn read(data: BenchmarkData, out: &mut Sink) -> Result<(), ReadError> {
    out.meta(Meta::Feature(Feature::OldestFirst));
    let (mut rates, mut others) = (BTreeSet::new(), BTreeSet::new());
    for (suite, run) in
        data.entries.iter().flat_map(|(name, runs)| runs.iter().map(move |it| (name, it)))
    {
        let (is_google, commit, mut counts) =
            (run.tool == "googlecpp", &run.commit.id, HashMap::new());
        let names = BTreeSet::from_iter(run.benches.iter().map(|bench| &*bench.name));
        for bench @ Bench { name, value, unit, .. } in &run.benches {
            // Google Benchmark's mean stands for its repetitions only where they were not saved.
            let name = match name.strip_suffix("_mean") {
                Some(plain) if is_google && !names.contains(plain) => plain,
                _ if is_google && is_google_aggregate(name) => continue,
                _ => name,
            };
            let Some((time_unit, is_rate)) = units::of_one_call(unit) else {
                others.insert(unit);
                continue;
            };
            let mut key = bench.key(name);
            let threads = bench.threads().filter(|_| run.tool == "jmh");
            key.label("suite", suite, Shown::WhereItVaries);
            key.label(
                "threads",
                &threads.map_or(String::new(), |it| it.to_string()),
                Shown::WhereItVaries,
            );
            // Only Google Benchmark lists repetitions. Elsewhere, one name twice is two benchmarks.
            let count = *counts.entry(key.folded()).and_modify(|count| *count += 1).or_insert(1);
            key.occurrence(if is_google { 1 } else { count });
            let value = value.as_f64().or_else(|| value.as_str()?.trim().parse().ok());
            let Some(value) = value.filter(|_| !commit.trim().is_empty()) else {
                let (name, shown) = (excerpt(&key.text()), excerpt(commit));
                let point =
                    Some(commit.trim()).filter(|it| !it.is_empty() && out.options.is_point(COMMIT));
                let reason = format!("{name} has no number or no commit at {shown}");
                out.receiver.skipped(
                    NO_LINE,
                    SkippedLine::Damaged(reason, RowPlace { point, ..RowPlace::default() }),
                );
                continue;
            };
            rates.extend(is_rate.then_some(unit));
            key.label(COMMIT, commit, Shown::WhereItVaries);
            let time = if is_rate { threads.unwrap_or(1.0) / value } else { value };
            out.sample(key, Reading::new(time, Some(time_unit), NO_LINE))?;
        }
    }
    if !rates.is_empty() {
        out.note(format!("read figures in {} as the time of one call", listed(rates)));
    }
    if !others.is_empty() {
        let reason = format!("figures in {} are neither times nor cycles", listed(others));
        out.meta(Meta::PassedOver(format!("{reason}; give each a unit such as ns")));
        out.warn(WarningKind::NoUnit, format!("left out: {reason}"));
    }
    Ok(())
}
