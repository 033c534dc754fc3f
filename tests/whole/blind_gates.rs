//! No gate passes on what it could not see. The inputs are in `tests/cases/gates`.

use serde_json::Value;

use crate::support::*;

fn gates(name: &str) -> String {
    case(&format!("gates/{name}"))
}

/// Runs a gate that must exit 3, with `cause` among its reasons. It gives what was printed.
#[track_caller]
fn unjudged(args: &[&str], cause: &str) -> String {
    let shown = run(args);
    assert_eq!(shown.code, Some(3), "{}{}", shown.stdout, shown.stderr);
    assert!(shown.stdout.starts_with("CANNOT JUDGE: "), "{}", shown.stdout);
    assert!(shown.stdout.contains(cause), "'{cause}' is not in: {}", shown.stdout);
    let as_json = run(&[args, &["--format", "json"]].concat());
    let gate = &serde_json::from_str::<Value>(&as_json.stdout).unwrap()["gate"];
    assert_eq!((as_json.code, &gate["outcome"]), (Some(3), &"unjudged".into()));
    assert!(gate["failed"] == true && gate["reasons"][0].is_string());
    shown.stdout
}

fn regression<'a>(base: &'a str, new: &'a str, flags: &[&'a str]) -> Vec<&'a str> {
    [&["compare", base, new, "--fail-on", "regression"], flags].concat()
}

fn history<'a>(path: &'a str, along: &'a str) -> Vec<&'a str> {
    vec!["history", path, "--along", along, "--fail-on", "slower"]
}

#[test]
fn crashed_launches_are_damage_to_the_gate_and_to_check() {
    let [base, new] = ["base", "new"].map(|side| gates(&format!("crashed-launches/{side}")));
    unjudged(&regression(&base, &new, &["--pool"]), "damaged");
    let checked = run(&["check", &new, "--pool"]);
    assert_eq!(checked.code, Some(1));
    assert!((3..10).all(|launch| checked.stdout.contains(&format!("{launch}.csv"))));
    run(&regression(&base, &new, &["--pool", "--allow-damage"])).succeeded();
}

#[test]
fn rows_that_timed_out_are_damage_unless_something_really_failed() {
    let (base, new) = (gates("base.csv"), gates("timeouts.csv"));
    unjudged(&regression(&base, &new, &[]), "timeouts.csv");
    assert_eq!(run(&["check", &new]).code, Some(1));

    let scratch = Scratch::new();
    let base = scratch.capture("base.csv", &around(1000.0, 30));
    let slow = rows("ML-KEM,keygen,512", &around(2000.0, 30));
    let new = scratch.file("new.csv", format!("{HEADER}{slow}ML-KEM,keygen,512,timeout,31\n"));
    assert_eq!(run(&regression(&base, &new, &[])).code, Some(1));
}

#[test]
fn input_that_cannot_be_read_is_not_judged() {
    let scratch = Scratch::new();
    let (base, empty) = (gates("base.csv"), scratch.file("new.csv", ""));
    unjudged(&regression(&base, &empty, &[]), "new.csv");
    run(&["compare", &base, &empty]).refused("new.csv");
}

#[test]
fn a_series_that_is_gone_blocks_until_it_is_left_out() {
    let (base, new) = (gates("base.csv"), gates("renamed.csv"));
    let args = ["compare", &base, &new, "--fail-on", "not-equivalent"];
    unjudged(&args, "gone");
    assert_eq!(run(&regression(&base, &new, &[])).code, Some(1));

    let args = ["compare", &base, &new, "--fail-on", "slower"];
    let shown = unjudged(&args, "--select '!");
    run(&[&args[..], &["--select", quoted_after("--select", &shown)]].concat()).succeeded();
}

/// What stands in single quotes after `flag`.
fn quoted_after<'a>(flag: &str, shown: &'a str) -> &'a str {
    shown.split_once(&format!("{flag} '")).unwrap().1.split_once('\'').unwrap().0
}

#[test]
fn a_mean_that_may_be_far_slower_blocks_until_its_margin_says_so() {
    let scratch = Scratch::new();
    let side = |name, wild: &[f64]| {
        let steady = rows("ML-KEM,keygen,512", &around(1000.0, 30));
        scratch.file(name, format!("{HEADER}{steady}{}", rows("RSA,keygen,2048", wild)))
    };
    let (base, new) = (side("a.csv", &[50.0, 60.0, 110.0]), side("b.csv", &[40.0, 140.0, 90.0]));
    let shown = unjudged(&regression(&base, &new, &[]), "RSA-2048 keygen: may be up to");
    run(&regression(&base, &new, &["--margin", quoted_after("--margin", &shown)])).succeeded();
}

#[test]
fn a_series_that_is_only_new_blocks_nothing() {
    let scratch = Scratch::new();
    let old = rows("ML-KEM,keygen,512", &around(1000.0, 30));
    let base = scratch.file("base.csv", format!("{HEADER}{old}"));
    let new = scratch.file("new.csv", format!("{HEADER}{old}ML-KEM,encaps,512,7,1\n"));
    run(&regression(&base, &new, &[])).succeeded();
}

#[test]
fn a_counter_that_reads_only_zero_is_damage_and_not_faster() {
    let (base, new) = (gates("zeros-base.csv"), gates("zeros-new.csv"));
    let shown = unjudged(&regression(&base, &new, &[]), "zero");
    assert!(!shown.contains("faster"), "{shown}");
    assert_eq!(run(&["check", &new]).code, Some(1));
    assert_eq!(run(&regression(&base, &new, &["--allow-damage"])).code, Some(3));
}

#[test]
fn one_figure_a_side_is_judged_only_once_its_noise_is_given() {
    let (base, new) = (gates("exact-base.csv"), gates("exact-new.csv"));
    unjudged(&regression(&base, &new, &[]), "--run-noise 0");
    assert_eq!(run(&regression(&base, &new, &["--run-noise", "0"])).code, Some(1));
    run(&regression(&base, &base, &["--run-noise", "0"])).succeeded();
}

#[test]
fn a_history_whose_newest_point_is_damaged_is_not_judged() {
    unjudged(&history(&gates("newest-file-empty"), "file"), "v10");
    unjudged(&history(&gates("newest-commit-nan.csv"), "commit"), "newest-commit-nan.csv");
}

#[test]
fn a_zero_or_damage_at_an_older_point_is_a_missing_point() {
    for old in ["0", "NaN", "crashed"] {
        let scratch = Scratch::new();
        let line = |(at, time): (u32, f64)| match at {
            6 => format!("c{at},keygen,{old}\n"),
            _ => format!("c{at},keygen,{time}\n"),
        };
        let lines = String::from_iter((0..).zip(around(5000.0, 20)).map(line));
        let path = scratch.file("all.csv", format!("commit,benchmark,cycles\n{lines}"));
        let series = &json(&history(&path, "commit"))["series"][0];
        assert_eq!(series["points"].as_array().unwrap().len(), 19, "{old}");
        assert_eq!(series["changes"], serde_json::json!([]), "{old}");
    }
}

#[test]
fn a_history_follows_its_dates_and_needs_an_order() {
    assert_eq!(run(&history(&gates("newest-first.csv"), "commit")).code, Some(1));
    unjudged(&history(&gates("named-by-hash"), "file"), "order");
}

#[test]
fn rounded_figures_make_no_step() {
    let result = json(&history(&gates("rounded-history.csv"), "commit"));
    assert_eq!(result["series"][0]["changes"], serde_json::json!([]));
}

#[test]
fn an_inconclusive_leak_test_is_not_judged() {
    for name in ["leak-oneclass.csv", "leak-blocks.csv"] {
        unjudged(&["leak", &gates(name), "--fail-on", "leak"], "inconclusive");
    }
}

#[test]
fn code_that_failed_its_self_check_has_no_speed_up_and_passes_no_gate() {
    let folder = gates("failed-self-check");
    let args = ["table", &folder, "--across", "file", "--baseline", "ref"];
    let result = json(&args);
    let wrong = result["series"].as_array().unwrap().iter().filter(|cell| cell["column"] == "fast");
    assert!(wrong.clone().count() > 0 && wrong.clone().all(|cell| cell["ratio"].is_null()));
    for format in ["table", "markdown", "latex", "csv"] {
        let shown = run(&[&args[..], &["--format", format]].concat()).succeeded().stdout;
        assert!(!shown.contains("faster") && !shown.contains("different"), "{shown}");
    }
    let [base, new] = ["ref", "fast"].map(|name| format!("{folder}/{name}.csv"));
    assert_eq!(run(&regression(&base, &new, &[])).code, Some(1));
    for when in ["slower", "different", "not-equivalent"] {
        let args = ["compare", &base, &new, "--fail-on", when];
        unjudged(&args, "self-check");
        assert_eq!(run(&[&args[..], &["--allow-damage"]].concat()).code, Some(3));
    }
}

#[test]
#[cfg_attr(not(published_data), ignore = "set PQSTAT_PUBLISHED")]
fn campaign_c_passes_once_its_three_rsa_keys_are_excused() {
    let [base, new] = [1, 2].map(|board| paper(&format!("campaign_c/board{board}")));
    let shown = unjudged(&regression(&base, &new, &[]), "RSA-2048 keygen");
    run(&regression(&base, &new, &["--margin", quoted_after("--margin", &shown)])).succeeded();
}
