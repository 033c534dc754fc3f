//! Recovery on real machines whose speed varies.

use serde_json::Value;

use crate::exits::{column, each, exact_share, on_blocks};
use crate::support::{Scratch, assert_near, host_capture, json, number, published, run};

/// 2,000 signatures each, with their true counts.
const CAPTURES: [&str; 9] = [
    "haetae2-idle",
    "haetae2-loaded",
    "mldsa44-idle",
    "mldsa44-loaded",
    "mldsa65-idle",
    "mldsa65-loaded",
    "mldsa65-avx2-idle",
    "mldsa65-avx2-loaded",
    "mldsa87-idle",
];

fn path(name: &str) -> String {
    host_capture(&format!("{name}.csv"))
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// Signing times with no counts, in a file that is named for ML-DSA.
fn times_alone(scratch: &Scratch, folder: &str, times: &[f64]) -> String {
    let rows = String::from_iter(times.iter().map(|time| format!("{time}\n")));
    scratch.file(&format!("{folder}/mldsa.csv"), "sign_ns\n".to_string() + &rows)
}

/// Fails unless E[k] is within 5%, its interval covers the true mean, and the counts given 0.9 or
/// more are right at least `sure` of the time. Returns the share of all counts that are right.
#[track_caller]
fn assert_counted(name: &str, sure: f64) -> f64 {
    let (result, truth) =
        (json(&["recover", "--per-sample", &path(name)]), column(&path(name), "", 1));
    let row = &each(&result)[0];
    let (exact, found) = (exact_share(row, &truth), number(&row["mean_iterations"]));
    let likely = (0..truth.len()).filter(|&at| number(&row["probability"][at]) >= 0.9);
    let likely = mean(&Vec::from_iter(
        likely.map(|at| f64::from(number(&row["iterations"][at]) == truth[at])),
    ));
    println!("{name}: E[k] {found:.2} for {:.2}; {exact} right, {likely:.3} at 0.9", mean(&truth));
    assert_near(found / mean(&truth), 1.0, 0.05);
    let [low, high] = [0, 1].map(|end| number(&row["mean_iterations_ci"][end]));
    assert!((low..high).contains(&mean(&truth)), "{name}: {low} to {high}");
    assert!(likely >= sure && number(&row["slowdown_range"][1]) > 1.1, "{name}");
    exact
}

#[test]
fn a_loaded_capture_is_counted() {
    assert!(assert_counted("mldsa44-loaded", 0.93) >= 0.85);
}

#[test]
#[cfg_attr(not(full), ignore = "a long simulation: set PQSTAT_FULL")]
fn every_idle_and_loaded_capture_is_counted() {
    let mut shares = CAPTURES.map(|name| assert_counted(name, 0.93));
    shares.sort_by(f64::total_cmp);
    assert!(shares[4] >= 0.85);
}

#[test]
#[cfg_attr(not(full), ignore = "a long simulation: set PQSTAT_FULL")]
fn captures_with_more_threads_than_cores_are_counted() {
    assert_counted("mldsa44-preempted", 0.93);
    assert_counted("mldsa65-avx2-preempted", 0.85);
}

/// A slice is 4 ms in a slow spell too. Fitted as a delay that scales, E[k] was 8% low.
#[test]
#[cfg_attr(not(full), ignore = "a long simulation: set PQSTAT_FULL")]
fn time_slices_are_subtracted_whatever_the_speed_and_stay_in_the_deadline() {
    assert!(assert_counted("mldsa44-sliced", 0.93) >= 0.85);
    let scratch = Scratch::new();
    let times = times_alone(&scratch, "sliced", &column(&path("mldsa44-sliced"), "", 0));
    assert_agrees_with_its_sample(&each(&json(&["deadline", &times]))[0]);
}

/// The capture's speed changes from call to call.
fn assert_no_wrong_answer(calls: usize, block: usize) {
    let path = &host_capture("mldsa44_sign_x86.csv");
    let (times, truth) = (column(path, "", 1), column(path, "", 2));
    let rows = on_blocks(&["recover"], &times[..calls], block);
    for (row, truth) in rows.iter().zip(truth.chunks(block)) {
        match row["mean_iterations"].as_f64() {
            Some(found) => assert_near(found / mean(truth), 1.0, 0.05),
            None => assert_eq!(row["status"], "abstained"),
        }
    }
}

#[test]
fn a_speed_that_changes_from_call_to_call_gets_no_wrong_answer() {
    assert_no_wrong_answer(1000, 500);
}

#[test]
#[cfg_attr(not(full), ignore = "a long simulation: set PQSTAT_FULL")]
fn a_speed_that_changes_from_call_to_call_gets_no_wrong_answer_at_any_size() {
    for block in [3000, 1000, 600, 500, 375, 300, 100] {
        assert_no_wrong_answer(3000, block);
    }
    let result = json(&["deadline", &host_capture("mldsa44_sign_x86.csv")]);
    assert_eq!(result["series"][0]["counts"], "counted");
}

/// The model's p99 and mean against the sample's own.
#[track_caller]
fn assert_agrees_with_its_sample(row: &Value) {
    let (p99, own) = (number(&row["quantiles"][0]["value"]), &row["sample_quantiles"][0]["ci"]);
    // The standard's rate and the sample's differ by luck, so the two intervals need only meet.
    let model = &row["quantiles"][0]["ci"];
    assert!(
        number(&model[0]) <= number(&own[1]) && number(&own[0]) <= number(&model[1]),
        "{p99}: {own}"
    );
    assert_near(number(&row["mean"]) / number(&row["sample_mean"]), 1.0, 0.05);
}

#[test]
fn a_file_with_counts_always_gets_deadlines_that_its_sample_bears_out() {
    for name in CAPTURES.into_iter().chain([
        "mldsa44_sign_x86",
        "mldsa44-preempted",
        "mldsa65-avx2-preempted",
    ]) {
        let result = json(&["deadline", "--use-counts", &path(name)]);
        assert_eq!(each(&result)[0]["counts"], "counted");
        assert_agrees_with_its_sample(&each(&result)[0]);
    }
}

#[test]
fn deadlines_include_the_slow_spell_and_the_figures_show_it() {
    let (scratch, file) = (Scratch::new(), &path("mldsa65-avx2-idle"));
    let plot = scratch.path("figure.svg");
    let result = json(&["deadline", file, "--plot", &plot]);
    let row = &each(&result)[0];
    assert_agrees_with_its_sample(row);
    // A fifth of the run is about 1.7 times as slow.
    let ratio = number(&row["deadlines"][2]["value"]) / number(&row["loop_deadlines"][2]["value"]);
    assert!((1.4..2.2).contains(&ratio), "{ratio}");
    assert!(std::fs::read_to_string(&plot).unwrap().contains("loop alone"));
    run(&["recover", file, "--plot", &plot]).succeeded();
    assert!(std::fs::read_to_string(&plot).unwrap().contains("a speed that varies"));
}

#[test]
#[cfg_attr(not(published_data), ignore = "set PQSTAT_PUBLISHED")]
fn a_raspberry_pi_5_gets_a_p99_inside_its_samples_interval() {
    let result =
        json(&["deadline", &published("other-tools/mldsa44_sign.csv").display().to_string()]);
    let row = &each(&result)[0];
    let (p99, own) = (number(&row["quantiles"][0]["value"]), &row["sample_quantiles"][0]["ci"]);
    assert!((number(&own[0])..number(&own[1])).contains(&p99), "{p99}: {own}");
}

#[test]
fn compare_takes_no_slow_spell_for_a_change() {
    let (scratch, loaded) = (Scratch::new(), column(&path("mldsa44-loaded"), "", 0));
    // One run's two halves, of which the first has a slow spell.
    let [spell, after] = [("spell", &loaded[..1000]), ("after", &loaded[1000..])]
        .map(|(folder, times)| times_alone(&scratch, folder, times));
    assert_eq!(each(&json(&["compare", &spell, &after]))[0]["verdict"], "inconclusive");
}

#[test]
#[cfg_attr(not(full), ignore = "a long simulation: set PQSTAT_FULL")]
fn compare_and_table_see_a_faster_build_through_the_drift() {
    let scratch = Scratch::new();
    let [plain, vectorised] = [("plain", "mldsa65-idle"), ("avx2", "mldsa65-avx2-idle")]
        .map(|(folder, name)| times_alone(&scratch, folder, &column(&path(name), "", 0)));
    let faster = &json(&["compare", &plain, &vectorised])["series"][0];
    assert!(faster["verdict"] == "different" && number(&faster["ratio"]) < 0.25, "{faster}");

    let table = json(&[
        "table",
        &plain,
        &vectorised,
        "--path-labels",
        "{impl}/{scheme}",
        "--across",
        "impl",
    ]);
    let cell = &each(&table)[1];
    assert_eq!(
        (&cell["signing"]["source"], &cell["verdict"]),
        (&"recovered".into(), &"different".into())
    );
}
