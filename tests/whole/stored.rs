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
    assert!(page.contains("<h2>Findings</h2>"));
}

#[test]
fn a_study_of_format_1_keeps_its_pools_and_its_names_but_no_wrong_result() {
    let (folder, scratch) = (stored("67cc151/study"), Scratch::new());
    let verify = |name: &str, text: &str| {
        let (study, out) = (scratch.file(name, text), scratch.path("out"));
        run(&["report", "--study", &study, "--data", &folder, "--verify", "--out", &out])
    };
    // Its times may be totals of 100 calls, and its claim on `mixed` is the mean of two settings.
    let text = fs::read_to_string(format!("{folder}/study.toml")).unwrap();
    let refused = verify("stored.toml", &text);
    assert!(refused.code == Some(2) && refused.stderr.contains("--per iterations"));
    let text = text.replace("id = \"batches\"", "id = \"batches\"\ntime_column = 'time_us'");
    assert_eq!(verify("merged.toml", &text).code, Some(1));
    let text = (text.replace("keygen/mean_ms\" = 1.5", "keygen [on]/mean_ms\" = 1"))
        .replace("\"batches/ML-KEM-512 keygen/p50_ms", "\"batches/ML-KEM-512 keygen/mean_ms");
    let said = verify("apart.toml", &text).succeeded().stderr;
    assert!(said.contains("the pooled files differ in `rig_note`"), "{said}");
    let results: Value =
        serde_json::from_slice(&fs::read(scratch.path("out/results.json")).unwrap()).unwrap();
    assert_eq!(results["tables_across"][0]["result"]["series"][1]["ratio"], 2.0);

    // In format 2 the same study must say what it pools over.
    let text = text.replace("format = 1", "format = 2").replace("named/", "named/HAETAE-2 ");
    assert_eq!(verify("unpooled.toml", &text).code, Some(1));
    let text = text.replace("pool = true", "pool = true\nignore = ['rig_note']");
    assert!(!verify("pooled.toml", &text).succeeded().stderr.contains("format = 2"));
}
