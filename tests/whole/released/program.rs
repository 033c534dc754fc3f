//! The program's flags, exit codes, JSON keys, CSV columns and series names, and its stored files.
//!
//! Each folder of `tests/released` holds files that a release read or wrote, and `promises.txt`:
//! one line for each thing that the release did with them. Every line must still be true.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::support::*;

const RELEASES: [&str; 1] = ["e74ed16"];
const COMMANDS: [&str; 9] = [
    "summary",
    "compare",
    "recover",
    "deadline",
    "check",
    "report",
    "capture",
    "completions",
    "man",
];

fn folder(release: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released").join(release)
}

/// What a program does in a release's folder: groups of facts, each under its command.
fn behaviour(program: &Path, folder: &Path) -> Vec<(String, BTreeSet<String>)> {
    let run = |args: &[&str]| {
        Outcome::of(assert_cmd::Command::new(program).current_dir(folder).args(args))
    };
    let mut groups = Vec::new();
    for command in COMMANDS {
        groups.push((format!("{command} --help"), flags(&run(&[command, "--help"]).stdout)));
    }
    // Keys and columns are the same for every file, so a command's first line gives most of them.
    let mut known = BTreeSet::new();
    for line in fs::read_to_string(folder.join("commands.txt")).unwrap().lines() {
        let args: Vec<&str> = line.split(' ').collect();
        let [json, csv] = ["json", "csv"].map(|to| run(&[&args[..], &["--format", to]].concat()));
        let result: Value = serde_json::from_str(&json.stdout).unwrap_or_default();
        let mut facts = BTreeSet::from([format!("exit {:?}", json.code)]);
        keys("", &result, &mut facts);
        facts.retain(|fact| {
            fact.starts_with("exit") || known.insert((args[0].to_owned(), fact.clone()))
        });
        facts.extend(columns("csv", &csv.stdout));
        for (index, row) in result["series"].as_array().into_iter().flatten().enumerate() {
            let [name, unit, origin, n] = ["name", "unit", "origin", "n"].map(|key| &row[key]);
            facts.insert(format!("series {index}: {name} {unit} {origin} n={n}"));
        }
        groups.push((line.to_owned(), facts));
    }
    let scratch = Scratch::new();
    let args = ["report", "--study", "study.toml", "--verify", "--out", &scratch.path("out")];
    let exit = format!("exit {:?}", run(&args).code);
    let facts = report(Path::new(&scratch.path("out"))).into_iter().chain([exit]);
    groups.push(("report --study study.toml".into(), facts.collect()));
    groups
}

/// Each flag, default and possible value that a help text names.
fn flags(help: &str) -> BTreeSet<String> {
    let (mut facts, mut flag) = (BTreeSet::new(), "");
    for line in help.lines().map(str::trim).take_while(|line| *line != "Examples:") {
        let mut words = line.split([' ', ',']).filter(|word| !word.is_empty());
        if let Some((value, _)) = line.strip_prefix("- ").and_then(|rest| rest.split_once(':')) {
            facts.insert(format!("{flag} takes {value}"));
        } else if line.starts_with('-') {
            flag = words.find(|word| word.starts_with("--")).unwrap();
            facts.insert(format!("flag {flag}"));
        }
        let bracket = |name: &str| Some(line.split_once(name)?.1.split_once(']')?.0);
        let values = bracket("[possible values: ").into_iter().flat_map(|list| list.split(", "));
        facts.extend(values.map(|value| format!("{flag} takes {value}")));
        let default = bracket("[default: ").filter(|value| !value.contains(' '));
        facts.extend(default.map(|value| format!("{flag} is {value} by default")));
    }
    facts
}

/// The path and type of every value. A null only shows that its key is there.
fn keys(path: &str, value: &Value, facts: &mut BTreeSet<String>) {
    let kind = match value {
        Value::Null => return,
        Value::Bool(_) => "flag",
        Value::Number(_) => "number",
        Value::String(_) => "text",
        Value::Array(items) => {
            return items.iter().for_each(|item| keys(&format!("{path}[]"), item, facts));
        }
        Value::Object(fields) => {
            for (key, field) in fields {
                facts.insert(format!("key {path}.{key}"));
                keys(&format!("{path}.{key}"), field, facts);
            }
            return;
        }
    };
    facts.insert(format!("{kind} {path}"));
}

/// A released header must stay the start of the present one.
fn columns(name: &str, csv: &str) -> Option<String> {
    csv.lines().next().map(|header| format!("{name} begins {header},"))
}

fn report(out: &Path) -> BTreeSet<String> {
    let text = fs::read_to_string(out.join("results.json")).unwrap();
    let mut results: Value = serde_json::from_str(&text).unwrap();
    let mut facts = BTreeSet::from([format!("schema {}", results["schema"])]);
    for file in results["files"].as_array().unwrap().iter().filter_map(Value::as_str) {
        facts.insert(format!("file {file}"));
        if file.ends_with(".csv") {
            facts.extend(columns(file, &fs::read_to_string(out.join(file)).unwrap()));
        }
    }
    let values = results["values"].take();
    facts.extend(values.as_object().unwrap().keys().map(|name| format!("value {name}")));
    results["tables"] = results["tables"].as_object().unwrap().values().cloned().collect();
    keys("", &results, &mut facts);
    facts
}

/// Keys that a run had only through a warning that is no longer due: e74ed16 took one signature of
/// run-2 for an outlier. `deadline.rs` holds the warnings of both commands to that key.
const NO_LONGER_DUE: [(&str, &str); 4] = [
    ("recover captures/run-2", " .warnings[].series"),
    ("deadline captures/run-2", " .warnings[].series"),
    ("report --study study.toml", ".deadlines.warnings[].series"),
    ("report --study study.toml", ".exits.warnings[].series"),
];

#[test]
fn everything_that_a_release_did_is_still_done() {
    for release in RELEASES {
        let today = behaviour(Path::new(env!("CARGO_BIN_EXE_pqstat")), &folder(release));
        let promises = fs::read_to_string(folder(release).join("promises.txt")).unwrap();
        let (mut command, mut broken) = ("", Vec::new());
        for line in promises.lines() {
            let Some(promise) = line.strip_prefix("  ") else {
                command = line;
                continue;
            };
            if NO_LONGER_DUE.iter().any(|&(run, key)| command == run && promise.ends_with(key)) {
                continue;
            }
            let (_, facts) = today.iter().find(|(name, _)| name == command).unwrap();
            let is_header = promise.contains(" begins ");
            let next = facts.range(promise.to_owned()..).next();
            if !next.is_some_and(|fact| fact == promise || is_header && fact.starts_with(promise)) {
                broken.push(format!("{command}: {promise}"));
            }
        }
        assert!(promises.lines().count() > 1000 && broken.is_empty(), "{}", broken.join("\n"));
    }
}

#[test]
fn a_released_report_is_replaced_in_its_own_folder() {
    for release in RELEASES {
        let (stored, scratch) = (folder(release).join("report"), Scratch::new());
        let listing = fs::read(stored.join("results.json")).unwrap();
        let listing: Value = serde_json::from_slice(&listing).unwrap();
        let files = listing["files"].as_array().unwrap().iter().filter_map(Value::as_str);
        for file in files {
            scratch.file(&format!("out/{file}"), fs::read(stored.join(file)).unwrap());
        }
        run(&["report", &input("clean.csv"), "--out", &scratch.path("out")]).succeeded();
        let table = fs::read_to_string(scratch.path("out/tables/summary-main.csv")).unwrap();
        assert!(table.contains("ML-KEM-512 keygen,10,"), "{table}");
    }
}

#[test]
#[ignore = "writes the newest promises.txt from the program that PQSTAT_RELEASED names"]
fn record() {
    let program = PathBuf::from(std::env::var_os("PQSTAT_RELEASED").unwrap());
    let folder = folder(RELEASES[RELEASES.len() - 1]);
    let mut text = String::new();
    for (command, facts) in behaviour(&program, &folder) {
        assert!(!facts.contains("exit Some(2)"), "{command}");
        text += &format!("{command}\n");
        text.extend(facts.iter().map(|fact| format!("  {fact}\n")));
    }
    fs::write(folder.join("promises.txt"), text).unwrap();
}
