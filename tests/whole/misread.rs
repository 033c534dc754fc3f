//! Files that are easy to misread. Each series in tests/inputs/misread has ten samples.

use serde_json::Value;

use crate::support::*;

fn misread(name: &str) -> String {
    input(&format!("misread/{name}"))
}

#[track_caller]
fn assert_series(result: &Value, names: &[&str]) {
    assert_eq!(each(result, "name"), names);
    for (name, mean) in names.iter().zip([9960.0, 11_560.0, 14_160.0]) {
        assert_ten(series(result, name), "us", mean);
    }
}

#[test]
fn what_a_file_keeps_apart_stays_apart_and_nothing_else_does() {
    let levels = ["ML-KEM-512 keygen", "ML-KEM-768 keygen", "ML-KEM-1024 keygen"];
    let files: [(&str, &[&str], &[u64]); 11] = [
        ("column-after-column.txt", &["keygen", "encaps"], &[]),
        ("titled-lines.log", &levels, &[]),
        ("titled-tables.log", &levels, &[]),
        ("hash-in-a-name.csv", &["first", "#2 board"], &[]),
        ("names-differ-by-case.csv", &["sort -r", "sort -R"], &[]),
        ("go-configurations.txt", &["Sign-8 [baseline]", "Sign-8 [experiment]"], &[]),
        ("accent-in-two-forms.csv", &["clé"], &[]),
        ("grand-total.csv", &["keygen"], &[]),
        ("counter-wrapped.csv", &["keygen"], &[6]),
        ("criterion-raw.csv", &["kem keygen"], &[]),
        ("unlabelled-total.csv", &["keygen", "encaps"], &[12]),
    ];
    for (file, names, damaged) in files {
        let result = summary(&misread(file), &[]);
        assert_series(&result, names);
        assert_eq!(bad_lines(&result), damaged, "{file}");
        let status = i32::from(!damaged.is_empty());
        assert_eq!(run(&["check", &misread(file)]).code, Some(status), "{file}");
        assert_eq!(run(&["summary", &misread(file), "--strict"]).code, Some(2 * status), "{file}");
    }
}

#[test]
fn a_refusal_names_its_cause_and_its_flag_reads_the_file() {
    run(&["summary", &misread("footer-like-a-table.csv")]).refused("line 4 holds its samples side");
    run(&["summary", &misread("scaled-unit.csv")]).refused("--scale 100");
    assert_series(&summary(&misread("scaled-unit.csv"), &["--scale", "100"]), &["keygen"]);
}

#[test]
fn a_table_of_pqm4_gives_its_means_and_never_its_percentages() {
    let result = summary(&misread("aggregates-by-column.csv"), &[]);
    assert_eq!(each(&result, "mean"), [9960.0, 11_560.0, 14_160.0]);
    assert!(has_warning(&result, "batch_means"));
}

#[test]
fn failed_runs_are_left_out_unless_all_failed_alike() {
    let result = summary(&misread("hyperfine-failed-runs.json"), &[]);
    assert_series(&result, &["./bench"]);
    assert!(has_warning(&result, "failed_self_check") && has_warning(&result, "bad_row"));

    let scratch = Scratch::new();
    let exits = |codes| {
        let command = format!(r#"{{"command": "a", "times": [1, 2], "exit_codes": {codes}}}"#);
        scratch.file("run.json", format!(r#"{{"results": [{command}]}}"#))
    };
    let alike = summary(&exits("[1, 1]"), &[]);
    assert!(alike["series"][0]["n"] == 2 && has_warning(&alike, "failed_self_check"));
    run(&["summary", &exits("[1, null]")]).refused("2 of the 2 runs of `a` failed");
}

#[test]
fn equal_files_of_one_run_each_are_all_kept() {
    let result = summary(&misread("one-file-a-run"), &["--pool"]);
    assert_eq!(each(&result, "replicates"), [10]);
    assert_ten(series(&result, "keypair"), "cycles", 9936.0);
    let apart = run(&["summary", &misread("one-file-a-run")]).succeeded();
    assert!(apart.stderr.contains("--pool joins them"), "{}", apart.stderr);
}

#[test]
fn thousands_of_files_are_pooled_or_refused_with_that_advice() {
    let scratch = Scratch::new();
    for run in 0..4000 {
        let cycles = 9930 + run % 11;
        let text = format!("keypair cycles:\n{cycles}\nencaps cycles:\n7\ndecaps cycles:\n8\n");
        scratch.file(&format!("crypto_kem/ml-kem-512/m4f/20260101_{run}"), text);
    }
    let folder = scratch.path("crypto_kem/ml-kem-512/m4f");
    run(&["summary", &folder]).refused("--pool");
    let result = summary(&folder, &["--pool"]);
    assert_eq!([each(&result, "n"), each(&result, "replicates")], [[4000; 3]; 2]);
    assert_eq!(series(&result, "ML-KEM-512 keypair")["labels"]["implementation"], "m4f");
    assert!(result["warnings"].as_array().unwrap().len() < 20);
}

#[test]
fn a_garbled_name_is_kept_and_is_a_finding() {
    let scratch = Scratch::new();
    let clean = std::fs::read_to_string(input("clean.csv")).unwrap();
    let path = scratch.file("run.csv", clean.replace("keygen,512,10180", "kegen,512,10180"));
    let result = summary(&path, &[]);
    assert!(each(&result, "n") == [9, 1] && has_warning(&result, "lone_row"));
    let checked = run(&["check", &path, "--format", "csv"]);
    assert!(
        checked.code == Some(1) && checked.stdout.contains(&format!("damage,lone_row,,{path},5,"))
    );
}

#[test]
fn parquet_from_pandas_is_read_and_a_damaged_copy_is_refused() {
    let path = input("pandas.parquet");
    assert_series(&summary(&path, &[]), &["ML-KEM-512 keygen", "ML-KEM-512 encaps"]);
    let (scratch, bytes) = (Scratch::new(), std::fs::read(path).unwrap());
    run(&["summary", &scratch.file("cut.parquet", &bytes[..2000])]).refused("damaged Parquet");
}
