//! What users stored with a release still opens. `tests/released` holds files that releases wrote.

use std::fs;

use serde_json::Value;

use crate::support::*;

fn stored(path: &str) -> String {
    in_repository(&format!("tests/released/{path}"))
}

#[test]
fn firmware_logs_and_the_exports_made_of_them_give_the_same_series() {
    let runs = ["run-1", "run-2"].map(|run| stored(&format!("e74ed16/captures/{run}")));
    run(&["check", &runs[0], &runs[1], "--pool", "--strict"]).succeeded();
    let logs = summary(&runs[0], &[&runs[1], "--pool", "--select", "ML-DSA-44*"]);
    assert_eq!(each(&logs, "origin"), ["emulated"; 3]);
    for format in ["csv", "parquet"] {
        let export = summary(&stored(&format!("67cc151/export.{format}")), &[]);
        for key in ["name", "labels", "n", "replicates", "mean", "origin", "unit"] {
            assert_eq!(each(&export, key), each(&logs, key), "{format}: {key}");
        }
    }
}

#[test]
fn a_study_is_verified_and_its_report_replaces_a_stored_one() {
    let (folder, scratch) = (stored("e74ed16/report"), Scratch::new());
    let listing: Value =
        serde_json::from_slice(&fs::read(format!("{folder}/results.json")).unwrap()).unwrap();
    assert_eq!(listing["schema"], 1);
    for file in listing["files"].as_array().unwrap().iter().filter_map(Value::as_str) {
        scratch.file(&format!("out/{file}"), fs::read(format!("{folder}/{file}")).unwrap());
    }
    let study = stored("e74ed16/study.toml");
    run(&["report", "--study", &study, "--verify", "--out", &scratch.path("out")]).succeeded();
    let page = fs::read_to_string(scratch.path("out/index.html")).unwrap();
    assert!(page.contains("A stored study"));
}
