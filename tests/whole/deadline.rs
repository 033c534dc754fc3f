//! `deadline`'s flags, on simulated signing.

use crate::support::{
    HEADER, Scratch, assert_near, case, has_warning, json, number, rows, run, series, signer,
};

#[test]
fn deadline_prints_its_contract_and_refuses_bad_flags() {
    let mut simulation = pqstat::recovery::simulate::Simulation::new(
        71_000.0,
        &[(25_600.0, 0.46), (31_000.0, 0.31)],
    );
    simulation.jitter = 50.0;
    let scratch = Scratch::new();
    let file = scratch.file(
        "sign.csv",
        HEADER.to_string() + &rows("ML-DSA,sign,44", &simulation.run(100, 1).times),
    );
    let plot = scratch.path("tail.svg");
    let result = json(&["deadline", &file, "--plot", &plot]);
    let row = series(&result, "ML-DSA-44 sign");
    assert_eq!((&row["status"], &row["probabilities"]), (&"recovered".into(), &"standard".into()));
    // ⌈ln(miss) / ln(1 − 1/4.36)⌉
    for (deadline, iterations) in row["deadlines"].as_array().unwrap().iter().zip([27, 54, 80]) {
        assert_eq!(deadline["iterations"], iterations);
        let attempts = 1.0 + (number(&deadline["value"]) - 71_000.0) / 27_900.0;
        assert_near(attempts, f64::from(iterations), 1.5);
    }
    assert!(std::fs::read_to_string(plot).unwrap().contains("ML-DSA-44 sign"));
    run(&["deadline", &file, "--miss", "0"]).refused("--miss");
    run(&["deadline", &file, "--level", "3"]).refused("--level");
}

fn signatures(scratch: &Scratch, key: &str, times: &[f64]) -> String {
    scratch.file("sign.csv", HEADER.to_string() + &rows(key, times))
}

fn times(n: usize) -> Vec<f64> {
    signer([71_000.0, 25_600.0, 31_000.0]).run(n, 1).times
}

fn warnings(args: &[&str]) -> String {
    json(args)["warnings"].to_string()
}

#[test]
fn a_fleets_risk_sets_the_miss_rate() {
    let scratch = Scratch::new();
    let file = &signatures(&scratch, "ML-DSA,sign,44", &times(100));
    let deadlines = |flags: &[&str]| {
        json(&[&["deadline", file], flags].concat())["series"][0]["deadlines"].clone()
    };
    let fleet = deadlines(&["--calls", "1e9", "--risk", "0.01"]);
    assert_eq!(fleet.as_array().unwrap().len(), 1);
    // −ln(0.99) / 1e9
    assert_near(number(&fleet[0]["miss"]), 1.005_033_585e-11, 1e-19);
    assert_near(number(&fleet[0]["risk"]), 0.01, 1e-12);
    // 1 − 1/e
    assert_near(number(&deadlines(&["--calls", "1e9"])[2]["risk"]), 0.632_120_559, 1e-8);
    assert!(run(&["deadline", file]).succeeded().stdout.contains("63% risk"));
    run(&["deadline", file, "--risk", "0.01"]).refused("--calls");
    run(&["deadline", file, "--calls", "0.5"]).refused("--calls");
    run(&["deadline", file, "--calls", "1e60", "--risk", "0.01"]).refused("miss rate");
    run(&["deadline", file, "--use-counts"]).refused("no series has counts");
}

#[test]
fn no_deadline_is_given_from_a_capture_that_looks_cut() {
    let path = case("signing/timeouts.csv");
    let row = &json(&["deadline", &path])["series"][0];
    assert_eq!((&row["check"], &row["deadlines"]), (&"cut".into(), &serde_json::json!([])));
    assert!(row["reason"].to_string().contains("--cutoff"), "{row}");
    let counted = &json(&["recover", &path])["series"][0]["mean_iterations_ci"];
    assert!(counted[0].is_number() && counted[1].is_null(), "{counted}");
    let longest = (number(&row["sample_max"]) + 1.0).to_string();
    let told = &json(&["deadline", &path, "--cutoff", &longest, "--miss", "1e-6"])["series"][0];
    // The whole capture gives 1,591 ms.
    assert_near(number(&told["deadlines"][0]["value"]), 1_591_000.0, 50_000.0);
}

#[test]
fn a_capture_that_looks_cut_is_named_until_its_cutoff_is_given() {
    let (scratch, whole) = (Scratch::new(), times(2000));
    let p999 = |args: &[&str]| number(&json(args)["series"][0]["quantiles"][1]["value"]);
    let file = &signatures(&scratch, "mine,sign,", &whole);
    let truth = p999(&["deadline", file]);
    assert!(!warnings(&["deadline", file]).contains("--cutoff"));

    let cut = Vec::from_iter(whole.into_iter().filter(|&time| time < 400_000.0));
    let file = &signatures(&scratch, "mine,sign,", &cut);
    for command in ["recover", "deadline"] {
        let asks = |flags: &[&str]| {
            json(&[&[command, file], flags].concat()).to_string().contains("--cutoff")
        };
        assert!(asks(&[]));
        // As if given in the wrong unit.
        assert!(asks(&["--cutoff", "400s"]));
        assert!(!asks(&["--cutoff", "400ms"]));
    }
    assert_near(p999(&["deadline", file, "--cutoff", "400ms"]), truth, 0.06 * truth);
    let bare =
        scratch.file("bare.txt", String::from_iter(cut.iter().map(|time| format!("{time}\n"))));
    run(&["deadline", &bare, "--cutoff", "400ms"]).refused("not known to be times");
    run(&["deadline", file, "--cutoff", "soon"]).refused("--cutoff");
}

#[test]
fn a_rate_that_contradicts_the_named_scheme_is_warned_of() {
    let scratch = Scratch::new();
    for command in ["recover", "deadline"] {
        let is_off = |key| {
            has_warning(&json(&[command, &signatures(&scratch, key, &times(2000))]), "off_standard")
        };
        assert_eq!(["ML-DSA,sign,44", "ML-DSA,sign,65"].map(is_off), [false, true]);
        let result = json(&[command, &scratch.path("sign.csv")]);
        assert_eq!(result["warnings"][0]["series"], "ML-DSA-65 sign");
    }
}

#[test]
fn only_a_scheme_that_may_be_mldsa_is_asked_for_its_level() {
    let scratch = Scratch::new();
    assert!(
        warnings(&["deadline", &signatures(&scratch, "mine,sign,", &times(100))])
            .contains("--level")
    );
    let file = &signatures(&scratch, "HAETAE,sign,2", &times(100));
    assert_eq!(warnings(&["deadline", file]), "[]");
    let given = json(&["deadline", file, "--level", "44"]);
    assert_eq!(given["series"][0]["probabilities"], "fitted");
    assert!(given["warnings"].to_string().contains("was not used for HAETAE-2"));
}
