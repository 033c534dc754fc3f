//! `pqstat check`, and the footnotes that it gives other commands.

use serde_json::Value;

use crate::support::*;

#[test]
fn a_whole_log_passes_and_keeps_its_label() {
    let outcome = run(&["check", &input("firmware.log")]).succeeded();
    assert!(outcome.stdout.contains("No damage (simulated data)"), "{}", outcome.stdout);
}

#[test]
fn damage_exits_with_one_and_has_a_line_a_size_and_a_remedy() {
    let log = std::fs::read_to_string(input("firmware.log")).unwrap();
    let scratch = Scratch::new();
    let path = scratch.file("lossy.log", log.replace("ML-KEM,keygen,512,9921,3,,,,,\n", ""));
    let outcome = run(&["check", &path, "--format", "json"]);
    assert_eq!(outcome.code, Some(1));
    let result: Value = serde_json::from_str(&outcome.stdout).unwrap();
    let first = &result["findings"][0];
    assert_eq!([&first["severity"], &first["kind"]], ["damage", "missing_runs"]);
    assert_eq!([number(&first["line"]), number(&first["size"])], [13.0, 1.0]);
    assert!(first["remedy"].as_str().unwrap().contains("capture again"));
    assert!(has_warning(&result, "summary_mismatch"));
    assert!(has_warning(&json(&["summary", &path]), "missing_runs"));
}

#[test]
fn advice_passes_and_is_footnoted_until_it_is_taken() {
    let times: Vec<f64> = (0..30)
        .map(|run| if run == 0 { 12_000 } else { 9900 + run * 37 % 23 })
        .map(f64::from)
        .collect();
    let scratch = Scratch::new();
    let path = scratch.capture("cold.csv", &times);
    for command in [&["check", &path][..], &["summary", &path], &["compare", &path, &path]] {
        assert!(has_warning(&json(command), "slow_first_run"), "{command:?}");
        assert!(!has_warning(&json(&[command, &["--skip-first", "1"]].concat()), "slow_first_run"));
    }
}

#[test]
fn it_says_how_many_samples_the_quantiles_need() {
    let result = json(&["check", &input("clean.csv"), "--quantiles", "0.5,0.99"]);
    // The smallest n with 0.99^n at most 0.025.
    assert_eq!(
        (&result["findings"][0]["kind"], number(&result["findings"][0]["size"])),
        (&"few_samples".into(), 368.0)
    );
}

#[test]
fn every_format_and_the_plot_carry_the_findings() {
    let scratch = Scratch::new();
    let plot = scratch.path("order.svg");
    for format in ["table", "markdown", "csv", "json", "latex"] {
        let outcome = run(&["check", &input("damaged.log"), "--format", format, "--plot", &plot]);
        assert_eq!(outcome.code, Some(1));
        assert!(outcome.stdout.contains("fields"), "{}", outcome.stdout);
    }
    assert!(std::fs::read_to_string(plot).unwrap().contains("ML-KEM-512 keygen"));
}

#[test]
#[cfg_attr(not(published_data), ignore = "set PQSTAT_PUBLISHED")]
fn the_papers_campaigns_pass_and_its_first_banner_names_the_wrong_clock() {
    let boards = json(&["check", &paper("campaign_c/board1"), &paper("campaign_c/board2")]);
    assert!(has_warning(&boards, "slow_first_run"));
    assert!(!has_warning(&json(&["check", &paper("campaign_b")]), "outliers"));
    assert!(has_warning(&json(&["check", &paper("raw"), "--clock-mhz", "125"]), "clock_mismatch"));
}
