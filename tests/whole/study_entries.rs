//! Labels, tables and histories in a study, and captures in cycles.

use std::fs;

use serde_json::Value;

use crate::support::*;

const START: &str = "format = 1\ntitle = 'Mine'\n";

fn report(scratch: &Scratch, entries: &str) -> Outcome {
    let study = scratch.file("study.toml", format!("{START}{entries}"));
    run(&["report", "--study", &study, "--out", &scratch.path("out")])
}

fn written(scratch: &Scratch, name: &str) -> String {
    fs::read_to_string(scratch.path(&format!("out/{name}"))).unwrap()
}

#[test]
fn a_table_runs_across_the_labels_that_captures_are_given() {
    let scratch = Scratch::new();
    scratch.capture("a.csv", &around(9000.0, 22));
    scratch.capture("b.csv", &around(3000.0, 22));
    let entries = "[[capture]]\nid = 'a'\npaths = ['a.csv']\nlabels = { impl = 'ref' }\n\
                   [[capture]]\nid = 'b'\npaths = ['b.csv']\nlabels = { impl = 'opt' }\n\
                   [[table]]\nid = 'speed'\nacross = 'impl'\n";
    assert!(!report(&scratch, entries).succeeded().stderr.contains("skipped"));
    let results: Value = serde_json::from_str(&written(&scratch, "results.json")).unwrap();
    assert_near(
        number(&results["tables_across"][0]["result"]["series"][1]["ratio"]),
        1.0 / 3.0,
        1e-9,
    );
    assert!(written(&scratch, "tables/table-speed.tex").contains("\\label{tab:table-speed}"));
    assert!(written(&scratch, "tables/table-speed.csv").contains(",ratio_ci_low,"));
    assert!(written(&scratch, "plots/table-speed.svg").contains("3.00×"));

    report(&scratch, &format!("{entries}captures = ['a', 'c']\n"))
        .refused("study.toml:11: table 'speed' names the capture 'c'");
    report(&scratch, &format!("{entries}baseline = 'asm'\n")).refused("table 'speed' of the study");
    report(&scratch, &entries.replace("impl = 'ref'", "operation = 'sign'"))
        .refused("the value 'keygen'");
}

#[test]
fn a_study_may_be_one_history() {
    let scratch = Scratch::new();
    scratch.file("data.js", fs::read(input("data.js")).unwrap());
    let entries =
        "[[capture]]\nid = 'ci'\npaths = ['data.js']\n[[history]]\nid = 'main'\nalong = 'commit'\n";
    assert!(report(&scratch, entries).succeeded().stdout.contains("In the history main"));
    assert!(written(&scratch, "tables/changes-main.md").contains("acda072f"));
    assert!(written(&scratch, "index.html").contains("data.js"));
}

#[test]
fn a_capture_in_cycles_gets_its_tables_in_cycles() {
    let scratch = Scratch::new();
    let series = [("keygen", 500e3), ("encaps", 600e3), ("decaps", 700e3)];
    let body = series.map(|(name, mean)| rows(&format!("ML-KEM,{name},512"), &around(mean, 11)));
    let path = scratch.file("run.csv", HEADER.replace("time_us", "cycles") + &body.concat());
    let said = run(&["report", &path, "--out", &scratch.path("out")]).succeeded().stdout;
    assert!(said.contains("takes 1800 kcycles"), "{said}");
    let table = written(&scratch, "tables/kem-latency.md");
    assert!(
        table.contains("keygen (kcycles)")
            && table.contains("| 500.00 |")
            && !table.contains("(ms)"),
        "{table}"
    );
    assert!(written(&scratch, "plots/kem-latency.svg").contains("mean time (kcycles)"));
    assert!(!written(&scratch, "results.json").contains("total_ms"));
}

/// Logs of two implementations, whose key generation takes 9 and 3 ms at 100 MHz.
fn two_logs(scratch: &Scratch) -> &'static str {
    for (name, mean, stack, code) in [("ref", 9000.0, 6000, 5000), ("opt", 3000.0, 1500, 7500)] {
        let head = format!(
            "# pqstat-firmware 1\n# origin: simulated\n# implementation: {name}\n\
             # FLASH ML-KEM-512: {code} bytes, 9000 with shared code\n\
             # STACK ML-KEM keygen 512: {stack} bytes\n# HASHING ML-KEM keygen 512: 61.5%\n"
        );
        let body = rows("ML-KEM,keygen,512", &around(mean, 22));
        scratch.file(&format!("{name}.csv"), head + HEADER + &body + "# === complete ===\n");
    }
    "clock_mhz = 100\n[[capture]]\nid = 'ref'\npaths = ['ref.csv']\nroles = ['main']\n\
     [[capture]]\nid = 'opt'\npaths = ['opt.csv']\n\
     [[table]]\nid = 'speed'\nacross = 'implementation'\npaper = true\n"
}

fn verify(scratch: &Scratch, entries: &str, claims: &str) -> Outcome {
    let claims = format!("[[claim]]\nabout = 'x'\ntolerance = 0.001\n[claim.published]\n{claims}");
    let study = scratch.file("study.toml", format!("{START}{entries}{claims}"));
    run(&["report", "--study", &study, "--verify", "--out", &scratch.path("out")])
}

#[test]
fn claims_name_a_tables_cells_and_ratios_a_stack_and_a_code_size() {
    let scratch = Scratch::new();
    let claims = "'table.speed/ML-KEM-512 keygen/opt/mean_cycles' = 300000\n\
                  'table.speed/ML-KEM-512 keygen/opt/speedup' = 3\n\
                  'table.speed/ML-KEM-512 keygen/opt/change_pct' = -66.667\n\
                  'table.speed/ML-KEM-512 keygen/opt/stack_ratio' = 0.25\n\
                  'table.speed/ML-KEM-512 keygen/opt/flash_bytes' = 7500\n\
                  'table.speed/ML-KEM-512 keygen/ref/hashing_pct' = 61.5\n\
                  'table.speed/geometric mean/opt/speedup' = 3\n\
                  'opt/ML-KEM-512 keygen/stack_bytes' = 1500\n\
                  'ref/ML-KEM-512/flash_bytes' = 5000\n\
                  'ref/ML-KEM-512/flash_with_shared_kib' = 8.789\n";
    let said = verify(&scratch, two_logs(&scratch), claims).succeeded().stdout;
    assert!(said.contains("Of 10 claims: 10 agree"), "{said}");
    assert!(written(&scratch, "tables/flash.csv").contains("ML-KEM-512,5000,9000,simulated"));
    assert!(written(&scratch, "tables/table-speed.md").contains("| 1500 | 7500 | 61.5 |"));
}

#[test]
fn a_claim_with_an_unknown_name_gets_the_nearest_real_ones() {
    let scratch = Scratch::new();
    let outcome =
        verify(&scratch, two_logs(&scratch), "'table.speed/ml-kem-512 keygen/opt/speed-up' = 3\n");
    assert!(outcome.code == Some(1) && outcome.stdout.contains("nearest"), "{}", outcome.stdout);
    let results: Value = serde_json::from_str(&written(&scratch, "results.json")).unwrap();
    assert_eq!(results["claims"][0]["nearest"][0], "table.speed/ML-KEM-512 keygen/opt/speedup");
}

#[test]
fn the_lattice_and_the_noise_study_are_shown_only_on_request_and_can_always_be_claimed() {
    let scratch = Scratch::new();
    let log = in_repository("data/emulated/run-2/mldsa.csv");
    let study = scratch.file(
        "study.toml",
        format!("{START}[[capture]]\nid = 'a'\npaths = ['{log}']\nroles = ['main']\n"),
    );
    run(&["report", "--study", &study, "--select=ML-DSA-44 sign", "--out", &scratch.path("out")])
        .succeeded();
    let results: Value = serde_json::from_str(&written(&scratch, "results.json")).unwrap();
    let listed = format!("{}{}", results["files"], results["skipped"]);
    assert!(
        ["lattice", "degeneracy", "noise"].iter().all(|name| !listed.contains(name)),
        "{listed}"
    );
    assert!(
        listed.contains("fitted-sites")
            && !written(&scratch, "tables/iterations.md").contains("lattice")
    );
    assert!(results["values"]["a/ML-DSA-44 sign/lattice/mean_iterations"].is_number());
}
