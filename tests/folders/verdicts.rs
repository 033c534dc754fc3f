//! What pqstat's other commands make of emulated logs.

use serde_json::Value;

use crate::support::*;

fn series(command: &str, logs: &[&str]) -> Vec<Value> {
    let json = on_logs(&[command, "--strict", "--format=json"], logs).succeeded().text;
    serde_json::from_str::<Value>(&json).unwrap()["series"].as_array().unwrap().clone()
}

/// One ML-KEM-768 key in about 14 needs another block of SHAKE, in all three operations.
#[test]
#[cfg_attr(not(arm_gcc), ignore = "needs ARM's gcc")]
fn one_program_at_20_seeds_is_never_different_from_itself() {
    let logs = Vec::from_iter((1..=20).map(|seed| {
        emulated(&["--impl=mlkem-native", "--select=*768*", &format!("--seed={seed}")])
    }));
    for (seed, log) in (2..).zip(&logs[1..]) {
        let all = series("compare", &[&logs[0], log]);
        assert!(all.len() == 3 && all.iter().all(|it| it["verdict"] != "different"), "{seed}");
    }
}

#[test]
#[cfg_attr(not(arm_gcc), ignore = "needs ARM's gcc")]
fn a_secret_division_leaks_on_every_board_and_its_twin_does_not() {
    let builds = [["--board=pico", "-O3"], ["--board=pico2", "-Os"], ["--board=m4", "-Os"]];
    for (toy, verdict) in [("toy-division", "leak"), ("toy-no-division", "none_found")] {
        let folder = format!("--impl={ROOT}/firmware/examples/{toy}");
        for [board, level] in builds {
            for classes in ["--leak=fixed", "--leak=invalid"] {
                let log = emulated(&[&folder, board, level, classes]);
                on_logs(&["check"], &[&log]).succeeded();
                let found = &series("leak", &[&log])[0];
                assert_eq!(
                    (&found["n"], &found["verdict"]),
                    (&500.into(), &verdict.into()),
                    "{toy} {board} {classes}"
                );
            }
        }
    }
}

/// The truth is board 1 of Chhetri's campaign C, a real Pico. Signing's time varies with its attempts.
#[test]
#[cfg_attr(not(all(arm_gcc, published_data)), ignore = "set PQSTAT_ARM_GCC and PQSTAT_PUBLISHED")]
fn the_pico_is_within_2_5_percent_of_a_real_one() {
    let flags = ["--select=ML-KEM*", "--select=ML-DSA* keygen", "--select=ML-DSA* verify"];
    let folder = Folder::at("model", &[("run.csv", &emulated(&flags))]);
    let board = std::env::var("PQSTAT_PUBLISHED").unwrap()
        + "/pqc-cortex-m0-benchmark/results/campaign_c/board1";
    let mut compare = program();
    compare.args(["compare", "--format=json", &board]).arg(&folder.path).args(flags);
    let result: Value = serde_json::from_str(&outcome(&mut compare).succeeded().text).unwrap();
    let ratios =
        result["series"].as_array().unwrap().iter().map(|it| it["ratio"].as_f64().unwrap());
    let ratios = Vec::from_iter(ratios);
    assert!(ratios.len() == 15 && ratios.iter().all(|it| (it - 1.0).abs() <= 0.025), "{ratios:?}");
}
