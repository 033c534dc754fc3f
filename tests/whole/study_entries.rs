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
