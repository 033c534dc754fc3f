//! The `data.js` of github-action-benchmark: for each suite, one figure a benchmark and commit.

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::ingest::{meaning::is_google_aggregate, options::COMMIT, prelude::*};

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

#[derive(Default, Deserialize)]
#[serde(default)]
struct Bench {
    name: String,
    value: Value,
    unit: String,
    extra: Value,
    /// Forks of the action add fields of their own.
    #[serde(flatten)]
    others: Map<String, Value>,
}

impl Bench {
    /// One with no name is told by its other fields.
    fn key(&self, name: &str) -> Key {
        let mut fields = if self.name.is_empty() { self.others.clone() } else { Map::new() };
        fields.retain(|name, it| {
            name != "range" && (it.is_string() || meaning(name).describes_rows())
        });
        let is_name = |it| matches!(it, Meaning::Algorithm | Meaning::Operation | Meaning::Name);
        let (names, labels): (Vec<_>, Vec<_>) =
            fields.into_iter().partition(|it| is_name(meaning(&it.0)));
        let names = names.iter().filter_map(|it| it.1.as_str());
        let mut key = Key::named(&names.fold(name.to_owned(), |all, more| all + " " + more));
        key.parameters(labels, Shown::WhereItVaries);
        key
    }

    /// JMH's rate is the sum over its threads.
    fn threads(&self) -> Option<f64> {
        self.extra.as_str()?.lines().find_map(|line| line.strip_prefix("threads: ")?.parse().ok())
    }
}

pub fn read(data: BenchmarkData, out: &mut Sink) -> Result {
    out.meta(Meta::Feature(Feature::OldestFirst));
    let (mut rates, mut others) = (BTreeSet::new(), BTreeSet::new());
    let runs = data.entries.iter().flat_map(|(suite, runs)| runs.iter().map(move |it| (suite, it)));
    for (suite, SuiteRun { commit: Commit { id: commit }, tool, benches }) in runs {
        let (is_google, mut counts) = (tool == "googlecpp", HashMap::default());
        let names = BTreeSet::from_iter(benches.iter().map(|bench| &*bench.name));
        for bench @ Bench { name, value, unit, .. } in benches {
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
            let (mut key, threads) = (bench.key(name), bench.threads().filter(|_| tool == "jmh"));
            key.label("suite", suite, Shown::WhereItVaries);
            let shown_threads = threads.map(|count| count.to_string()).unwrap_or_default();
            key.label("threads", &shown_threads, Shown::WhereItVaries);
            // Only Google Benchmark lists repetitions. Elsewhere, one name twice is two benchmarks.
            if !is_google {
                key.count_occurrence(&mut counts);
            }
            let value = value.as_f64().or_else(|| value.as_str()?.trim().parse().ok());
            let point = Some(commit.trim()).filter(|it| !it.is_empty());
            let Some(value) = point.and(value) else {
                let (name, commit) = (excerpt(&key.text()), excerpt(commit));
                let point = point.filter(|_| out.options.is_point(COMMIT));
                let reason = format!("{name} has no number or no commit at {commit}");
                out.skip(SkippedLine::Damaged(reason, RowPlace { point, ..RowPlace::default() }));
                continue;
            };
            rates.extend(is_rate.then_some(unit));
            key.label(COMMIT, commit, Shown::WhereItVaries);
            out.sample(
                key,
                if is_rate { threads.unwrap_or(1.0) / value } else { value },
                time_unit,
            )?;
        }
    }
    if !rates.is_empty() {
        out.note(format!("read figures in {} as the time of one call", listed(rates)));
    }
    if !others.is_empty() {
        let reason = format!("figures in {} are neither times nor cycles", listed(others));
        out.no_time(&reason, "give each a unit such as ns");
    }
    Ok(())
}
