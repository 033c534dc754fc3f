//! The bundled emulated captures, held to the firmware's own counters and to real boards.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::support::{json, number, paper, pqstat};

const FOLDERS: [&str; 3] = ["run-1", "run-2", "os-build"];

fn folder(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("data/emulated").join(name)
}

/// Every file in a folder whose name ends so, end to end.
fn text_of(folder: &Path, ending: &str) -> String {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let wanted = paths.filter(|path| path.to_str().unwrap().ends_with(ending));
    wanted.map(|path| fs::read_to_string(path).unwrap()).collect()
}

fn path(name: &str) -> String {
    folder(&format!("{name}.csv")).display().to_string()
}

fn log(name: &str) -> String {
    fs::read_to_string(path(name)).unwrap()
}

/// One column of each series, by `algorithm,operation,level`, read without pqstat's help.
fn column(log: &str, index: usize) -> BTreeMap<String, Vec<u64>> {
    let mut series = BTreeMap::<_, Vec<_>>::new();
    for line in log.lines().filter(|line| !line.starts_with('#')) {
        let cells: Vec<_> = line.split(',').collect();
        if let Ok(value) = cells[index].parse() {
            series.entry(cells[..3].join(",")).or_default().push(value);
        }
    }
    series
}

fn times(log: &str) -> BTreeMap<String, Vec<u64>> {
    column(log, 3)
}

fn stacks(log: &str) -> BTreeMap<&str, f64> {
    let lines = log.lines().filter_map(|line| line.strip_prefix("# STACK ")?.split_once(": "));
    lines.map(|(series, rest)| (series, rest.split(' ').next().unwrap().parse().unwrap())).collect()
}

#[test]
fn the_captures_are_whole_labelled_and_small() {
    let mut bytes = 0;
    for (name, series, signatures) in
        [("run-1", 25, 300), ("run-2", 22, 100), ("os-build", 6, 1000)]
    {
        let log = text_of(&folder(name), ".csv");
        bytes += log.len();
        assert_eq!(times(&log).len(), series);
        assert_eq!(times(&log)["ML-DSA,sign,44"].len(), signatures);
        let files = fs::read_dir(folder(name)).unwrap().count();
        assert_eq!(log.matches("# origin: emulated").count(), files);
        pqstat().arg("check").arg(folder(name)).assert().success();
    }
    assert!(bytes < 1_000_000);
}

#[test]
fn times_alone_give_the_firmwares_counts() {
    for name in FOLDERS {
        let log = text_of(&folder(name), ".csv");
        for (series, truth) in column(&log, 5) {
            let bare: String =
                times(&log)[&series].iter().map(|time| format!("{time}\n")).collect();
            let arguments = ["recover", "-", "--unit=us", "--per-sample", "--format=json"];
            let run = pqstat().args(arguments).write_stdin(bare).assert().success();
            let result: Value = serde_json::from_slice(&run.get_output().stdout).unwrap();
            let result = &result["series"][0];
            assert_eq!(result["status"], "recovered", "{name} {series}: {}", result["reason"]);
            let found = result["iterations"].as_array().unwrap();
            let right = found.iter().zip(&truth).filter(|&(found, truth)| found == truth).count();
            assert!(right * 100 >= truth.len() * 99, "{name} {series}: {right} of {}", truth.len());
        }
    }
}

#[test]
#[cfg_attr(not(published_data), ignore = "set PQSTAT_PUBLISHED")]
fn means_are_within_2_5_percent_of_a_real_board() {
    let mean = |times: &[u64]| times.iter().sum::<u64>() as f64 / times.len() as f64;
    let board = times(&text_of(Path::new(&paper("campaign_c/board1")), ".csv"));
    for (log, count) in [(text_of(&folder("run-1"), ".csv"), 15), (log("pico/pqclean"), 11)] {
        let mut emulated = times(&log);
        emulated.retain(|series, _| series.starts_with("ML-") && !series.contains(",sign,"));
        assert_eq!(emulated.len(), count);
        for (series, times) in emulated {
            let ratio = mean(&times) / mean(&board[&series]);
            assert!((ratio - 1.0).abs() < 0.025, "{series}: {ratio}");
        }
    }
}

#[test]
#[cfg_attr(not(published_data), ignore = "set PQSTAT_PUBLISHED")]
fn peak_stack_is_within_5_percent_of_a_real_board() {
    let board = text_of(Path::new(&paper("raw")), "_full.txt");
    let emulated = text_of(&folder("run-1"), ".csv");
    let (board, emulated) = (stacks(&board), stacks(&emulated));
    assert_eq!(board.len(), 18);
    for (series, bytes) in board {
        let ratio = emulated[series] / bytes;
        assert!((ratio - 1.0).abs() < 0.05, "{series}: {ratio}");
    }
}

#[test]
fn every_implementation_on_every_board_had_the_same_inputs() {
    let reference = log("pico/pqclean");
    for board in ["pico", "pico2", "m4"] {
        let logs = text_of(&folder(board), ".csv");
        let outputs = Vec::from_iter(logs.lines().filter(|line| line.starts_with("# OUTPUT")));
        assert_eq!(outputs.len(), 27);
        assert!(outputs.iter().all(|line| reference.contains(line)));
        assert_eq!(logs.matches("# model_error_pct: ").count(), 4);
        pqstat().arg("check").arg(folder(board)).assert().success();
    }
}

/// The change is printed in percent of PQClean's time, and its interval is held to ±1 of those.
#[test]
fn thirty_paired_signatures_set_mldsa_native_beside_pqclean() {
    let [base, new] = ["pico/pqclean", "pico/mldsa-native"].map(path);
    let result = json(&["compare", &base, &new, "--paired", "--select", "*sign"]);
    let row = &result["series"][0];
    assert_eq!(row["n"], serde_json::json!([30, 30]));
    for end in row["ratio_ci"].as_array().unwrap() {
        assert!((number(end) - number(&row["ratio"])).abs() < 0.01, "{row}");
    }
}
