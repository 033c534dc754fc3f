//! Every figure that is shown can be true.

use crate::support::*;

#[test]
fn no_interval_of_a_time_reaches_below_zero() {
    for name in ["interval-below-zero.csv", "interval-past-range.csv"] {
        let path = case(&format!("gates/{name}"));
        for method in [&[][..], &["--interval", "t"], &["--independent"]] {
            let result = json(&[&["summary", &path], method].concat());
            let ends = &result["series"][0]["mean_ci"];
            assert!(ends[0].as_f64().is_none_or(|low| low >= 0.0), "{name}: {ends}");
        }
    }
    let few = &json(&["summary", &case("gates/interval-below-zero.csv")])["series"][0];
    assert!(few["mean_ci"][0].is_null() && few["mean_ci"][1].is_number(), "{few}");
    let wandering = &json(&["summary", &case("gates/interval-past-range.csv")])["series"][0];
    assert!(wandering["mean_ci"][1].as_f64().is_none_or(|high| high <= number(&wandering["max"])));
}

#[test]
fn a_tiny_value_shows_three_digits_beside_a_large_one() {
    let [base, new] = ["base", "new"].map(|side| case(&format!("gates/tiny-new-{side}.csv")));
    let row = &json(&["compare", &base, &new])["series"][0];
    let digits = format!("{:.2e}", number(&row["mean"][1])).replace('.', "")[..3].to_owned();
    for format in ["table", "markdown", "latex"] {
        let shown = run(&["compare", &base, &new, "--format", format]).stdout;
        assert!(shown.replace('.', "").contains(&digits), "{digits} is not in: {shown}");
    }
}

#[test]
fn batch_means_have_no_quantiles() {
    let path = input("misread/criterion-raw.csv");
    let result = json(&["summary", &path]);
    assert!(has_warning(&result, "batch_means"));
    assert_eq!(result["series"][0]["quantiles"], serde_json::json!([]));
    assert_eq!(json(&["compare", &path, &path])["series"][0]["quantiles"], serde_json::json!([]));
    run(&["table", &path, "--across", "file", "--statistic", "p99"]).refused("batch");
}

#[test]
fn cycles_are_the_logs_own_and_are_not_headed_ms() {
    let scratch = Scratch::new();
    let lines = (1..=6).map(|run| format!("ML-KEM,keygen,512,8,{run},{}\n", 1030 + run % 2 * 2));
    let head =
        "# clock_measured_hz: 125000000\nalgorithm,operation,security_level,time_us,run_number";
    let path = scratch.file("log.csv", format!("{head},cycles\n{}", String::from_iter(lines)));
    assert_eq!(summary(&path, &[])["series"][0]["mean_cycles"], 1031.0);
    let table = json(&["table", &path, "--across", "file", "--cycles"]);
    assert_eq!(table["series"][0]["value"], 1031.0);

    let counts = scratch.file("counts.txt", "48000\n48010\n48020\n");
    let shown = run(&["summary", &counts, "--unit", "cycles"]).succeeded().stdout;
    assert!(shown.contains("cycles") && !shown.contains(" ms"), "{shown}");
}

#[test]
fn names_and_addresses_stay_text_in_markdown() {
    let scratch = Scratch::new();
    let lines = ["@octo/team", "https://example.org/x", "www.example.org"].map(|name| {
        String::from_iter(around(100.0, 6).iter().map(|time| format!("{name},{time}\n")))
    });
    let path = scratch.file("names.csv", format!("benchmark,time_us\n{}", lines.concat()));
    for args in [&["summary", &path][..], &["compare", &path, &path]] {
        let shown = run(&[args, &["--format", "markdown"]].concat()).succeeded().stdout;
        let outside_code = String::from_iter(shown.split('`').step_by(2));
        assert!(shown.contains("`@octo/team`"), "{shown}");
        assert!(!outside_code.contains("octo") && !outside_code.contains("example"), "{shown}");
    }
}
