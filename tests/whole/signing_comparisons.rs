//! `compare` on series with a rejection loop.

use pqstat::recovery::simulate::Simulation;
use serde_json::Value;

use crate::support::*;

/// Simulated ML-DSA-44 signatures, with the probabilities of leaving by each of two exits.
fn signatures(scratch: &Scratch, name: &str, exits: [f64; 2], n: usize, seed: u64) -> String {
    let mut signer = Simulation::new(71_000.0, &[(25_600.0, exits[0]), (31_000.0, exits[1])]);
    signer.jitter = 50.0;
    let body = rows("ML-DSA,sign,44", &signer.run(n, seed).times);
    scratch.file(name, format!("# origin: simulated\n{HEADER}{body}"))
}

/// The one series of a folder of `tests/cases/signing`, on which `compare` and `table` must agree.
fn both_views(folder: &str, flags: &[&str]) -> Value {
    let [old, new] = ["old", "new"].map(|side| case(&format!("signing/{folder}/{side}.csv")));
    let row = json(&[&["compare", &old, &new], flags].concat())["series"][0].clone();
    let cell = &json(&[&["table", &old, &new, "--across", "file"], flags].concat())["series"][1];
    for key in ["ratio", "ratio_ci", "verdict"] {
        assert_eq!(cell[key], row[key], "{folder}: {key}");
    }
    row
}

#[test]
fn a_captures_own_counts_show_a_slowdown_of_eight_percent() {
    let row = both_views("counted-8-percent", &["--run-noise", "0"]);
    assert_eq!([&row["verdict"], &row["signing"]["source"]], ["different", "counted"]);
    assert_near(number(&row["ratio"]), 1.08, 0.01);
}

#[test]
fn another_mix_of_exits_is_a_real_cost() {
    let row = both_views("other-mix", &[]);
    assert_eq!(row["verdict"], "different");
    assert_near(number(&row["ratio"]), 1.038, 0.005);

    let scratch = Scratch::new();
    let base = signatures(&scratch, "base.csv", [0.46, 0.31], 2000, 1);
    let [same, other] = [[0.46, 0.31], [0.31, 0.46]].map(|exits| {
        json(&["compare", &base, &signatures(&scratch, "new.csv", exits, 2000, 2)])["series"][0]
            .take()
    });
    assert_near(number(&same["diff_pct"]), 0.0, 0.02);
    // 3.35 rejections, of which 0.15 / 0.77 are 5,400 dearer, in 164,000.
    assert_near(number(&other["diff_pct"]), 2.15, 0.3);
    assert_eq!([&same["verdict"], &other["verdict"]], ["equivalent", "different"]);
}

#[test]
fn a_dearer_first_try_gives_one_ratio_at_the_standards_rate() {
    let row = both_views("dearer-base", &[]);
    assert_eq!(row["signing"]["rate"], "standard");
    assert_near(number(&row["ratio"]), 0.9909, 0.003);
    assert_near(number(&row["raw"]["ratio"]), 0.82, 0.01);
}

#[test]
fn a_deadline_has_the_expected_time_of_a_table() {
    for folder in ["counted-8-percent", "dearer-base"] {
        let path = case(&format!("signing/{folder}/old.csv"));
        let cell = &json(&["table", &path, "--across", "file"])["series"][0];
        let deadline = &json(&["deadline", &path])["series"][0];
        assert_near(number(&deadline["mean"]), number(&cell["value"]), 1e-6);
    }
}

#[test]
fn each_side_is_held_against_the_standards_rate() {
    let scratch = Scratch::new();
    let lax =
        [1, 2].map(|seed| signatures(&scratch, &format!("{seed}.csv"), [0.4, 0.27], 500, seed));
    let both = json(&["compare", &lax[0], &lax[1]]);
    assert_eq!(both["warnings"].to_string().matches("FIPS 204 expects 4.25").count(), 2);
    assert_eq!(both["series"][0]["verdict"], "equivalent");

    // The base is too short to differ from the new side, but the standard does: 5 attempts for 4.37.
    let base = signatures(&scratch, "base.csv", [0.46, 0.31], 60, 1);
    let strict = signatures(&scratch, "strict.csv", [0.48, 0.32], 5000, 2);
    let row = &json(&["compare", &base, &strict])["series"][0];
    assert!(row["signing"].is_null() && row["value"] == row["mean"], "{row}");
    assert!(row["raw_because"].as_str().unwrap().contains("4.97 attempts"), "{row}");
}

#[test]
fn runs_that_differ_widen_the_interval_of_the_expected_time() {
    let scratch = Scratch::new();
    let signer = Simulation::new(71_000.0, &[(25_600.0, 0.46), (31_000.0, 0.31)]);
    for (seed, offset) in (0..8).zip([0.0, 400.0, -300.0, 100.0, 250.0, -450.0, 50.0, -100.0]) {
        let mut boot = signer.clone();
        (boot.base, boot.jitter) = (signer.base + offset, 300.0);
        let text = HEADER.to_owned() + &rows("ML-DSA,sign,44", &boot.run(250, seed).times);
        scratch.file(&format!("{}/{seed}.csv", seed / 4), text);
    }
    let result = json(&["compare", &scratch.path("0"), &scratch.path("1"), "--pool"]);
    let ends = &result["series"][0]["tost_ci_pct"];
    // The four offsets of each side have an sd near 300, which Welch's test turns into ±0.25%.
    assert_near(number(&ends[1]) - number(&ends[0]), 0.5, 0.05);
}

#[test]
fn one_message_signed_again_and_again_is_named() {
    let scratch = Scratch::new();
    let steady =
        |key| scratch.file("steady.csv", HEADER.to_owned() + &rows(key, &around(120_000.0, 50)));
    for (key, is_named) in
        [("ML-DSA,sign,44", true), ("ML-DSA,verify,44", false), ("Falcon,sign,512", false)]
    {
        let path = steady(key);
        for args in [&["summary", &path][..], &["check", &path], &["compare", &path, &path]] {
            assert_eq!(has_warning(&json(args), "one_message"), is_named, "{key}: {args:?}");
        }
    }
    let honest = signatures(&scratch, "honest.csv", [0.46, 0.31], 50, 1);
    assert!(!has_warning(&json(&["check", &honest]), "one_message"));
}

#[test]
fn real_pairs_give_a_narrower_interval_and_must_be_pairs() {
    let [fast, small] =
        ["O3", "Os"].map(|build| host_capture(&format!("mldsa44-paired-{build}.csv")));
    let width = |flags: &[&str]| {
        let row = &json(&[&["compare", &fast, &small], flags].concat())["series"][0];
        assert!(row["verdict"] == "different" || !flags.contains(&"--independent"));
        number(&row["ratio_ci"][1]) - number(&row["ratio_ci"][0])
    };
    assert!(2.0 * width(&["--paired", "--independent"]) < width(&["--independent"]));
    // The host sped up 1.7 times during the second run, which no pairing can take out.
    assert!(width(&["--paired", "--independent"]) < width(&["--paired"]));
    let table = json(&["table", &fast, &small, "--across", "file", "--paired"]);
    let ends = &table["series"][1]["ratio_ci"];
    assert_eq!(number(&ends[1]) - number(&ends[0]), width(&["--paired"]));

    let scratch = Scratch::new();
    let [base, longer, other] = [("a.csv", 50, 1), ("b.csv", 51, 1), ("c.csv", 50, 2)]
        .map(|(name, n, seed)| signatures(&scratch, name, [0.46, 0.31], n, seed));
    run(&["compare", &base, &longer, "--paired"]).refused("50 samples and the new side 51");
    assert!(
        run(&["compare", &base, &other, "--paired"])
            .stderr
            .contains("do not share their rejections")
    );
}
