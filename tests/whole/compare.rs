use std::collections::HashMap;

use serde_json::{Value, json as expected};

use crate::support::*;

fn comparison(base: &[f64], new: &[f64]) -> Value {
    let scratch = Scratch::new();
    let (base, new) = (scratch.capture("base.csv", base), scratch.capture("new.csv", new));
    json(&["compare", &base, &new, "--run-noise", "0"])["series"][0].clone()
}

#[test]
#[cfg_attr(not(published_data), ignore = "set PQSTAT_PUBLISHED")]
fn campaign_c_matches_the_authors_28_rows() {
    let boards = [paper("campaign_c/board1"), paper("campaign_c/board2")];
    let default = json(&["compare", &boards[0], &boards[1]]);
    assert_eq!(series(&default, "RSA-2048 keygen")["verdict"], "inconclusive");
    assert!(!each(&default, "verdict").contains(&"different".into()));
    assert!(!has_warning(&default, "single_run"));

    let result = json(&["compare", &boards[0], &boards[1], "--independent"]);
    let mut reader = csv::Reader::from_path(paper("campaign_c/inter_unit_comparison.csv")).unwrap();
    let rows: Vec<HashMap<String, String>> = reader.deserialize().map(Result::unwrap).collect();
    assert_eq!((rows.len(), result["series"].as_array().unwrap().len()), (28, 28));
    for row in rows {
        let (algorithm, level) = (&row["algorithm"], &row["security_level"]);
        let scheme = if algorithm.ends_with(level) {
            algorithm.clone()
        } else {
            format!("{algorithm}-{level}")
        };
        let ours = series(&result, &format!("{scheme} {}", row["operation"]));
        let theirs = |column: &str| row[column].parse::<f64>().unwrap();
        for (column, value) in [
            ("n1", &ours["n"][0]),
            ("mean2_us", &ours["mean"][1]),
            ("cv1_pct", &ours["cv_pct"][0]),
            ("diff_pct", &ours["diff_pct"]),
            ("tost90_lo", &ours["tost_ci_pct"][0]),
            ("tost90_hi", &ours["tost_ci_pct"][1]),
            ("ci95_lo", &ours["welch_ci_pct"][0]),
            ("ci95_hi", &ours["welch_ci_pct"][1]),
        ] {
            assert_near(number(value), theirs(column), 1e-6);
        }
        assert_near(number(&ours["p_welch"]), theirs("p_welch"), 1e-6 * theirs("p_welch"));
        assert_eq!(ours["verdict"], row["verdict"].replace("n/a", "inconclusive"));
    }
    assert_eq!(result["same_board"], false);
}

#[test]
fn three_widely_spread_draws_a_side_are_not_different() {
    let row = comparison(&[50.0, 60.0, 110.0], &[200.0, 240.0, 260.0]);
    assert!(number(&row["tost_ci_pct"][0]) > 0.0);
    // SciPy's Welch test on the logarithms gives p = 0.027.
    assert_eq!((&row["verdict"], &row["n_needed"]), (&expected!("inconclusive"), &expected!(4)));
}

#[test]
fn constant_sides_differ_by_no_less_than_their_timer_can_show() {
    // Each reading of 16 is off by up to half a tick, which is 3%.
    let same = comparison(&[16.0; 10], &[16.0; 10]);
    assert!(same["reason"].as_str().unwrap().contains("timer"), "{same}");
    assert_eq!(comparison(&[16.0; 50], &[17.0; 50])["verdict"], "inconclusive");
    assert_eq!(comparison(&[16.0; 10], &[20.0; 10])["verdict"], "different");
    assert_eq!(comparison(&[1601.0; 10], &[1601.0; 10])["verdict"], "equivalent");
    assert_eq!(comparison(&[1001.0; 40], &around(1000.0, 40))["verdict"], "equivalent");
}

#[test]
fn logged_cycles_resolve_what_rounded_times_cannot() {
    let scratch = Scratch::new();
    let log = |mhz: u32, cycles: u32| {
        let head = format!("# origin: emulated\n# clock_measured_hz: {mhz}000000\n");
        let rows = (1..=10).map(|run| format!("ML-KEM,keygen,512,21,{run},{cycles}\n"));
        let text = head + &HEADER.replace('\n', ",cycles\n") + &String::from_iter(rows);
        scratch.file(&format!("{mhz}-{cycles}.csv"), text)
    };
    let base = log(125, 2550);
    for (new, verdict, ratio) in [
        (base.clone(), "equivalent", 1.0),
        (log(125, 2601), "different", 1.02),
        // More cycles at a faster clock take the same time.
        (log(150, 3060), "equivalent", 1.0),
        // These counts are not of the same calls as the times, and are left alone.
        (log(125, 9000), "inconclusive", 21.0 / 20.4),
    ] {
        let row = &json(&["compare", &base, &new])["series"][0];
        assert_eq!([&row["verdict"], &row["unit"]], [verdict, "us"], "{row}");
        assert_near(number(&row["ratio"]), ratio, 1e-12);
    }
}

#[test]
fn what_cannot_be_tested_is_null_with_a_reason() {
    let zero = comparison(&[0.0; 10], &around(10.0, 10));
    assert!(zero["diff_pct"].is_null() && zero["reason"].as_str().unwrap().contains("zero"));
    let scratch = Scratch::new();
    let (one, two) = (scratch.capture("1.csv", &[10.0]), scratch.capture("2.csv", &[11.0, 12.0]));
    let single = &json(&["compare", &one, &two])["series"][0];
    assert!(single["p_welch"].is_null() && single["p_tost"].is_null());
    assert_eq!([&zero["verdict"], &single["verdict"]], ["inconclusive"; 2]);
}

#[test]
fn unshared_series_and_differing_conditions_are_named() {
    let scratch = Scratch::new();
    let log = |name, hz, build, factor: f64, extra| {
        let head =
            format!("# clock_measured_hz: {hz}\n# build: {build}\n# board_id: AB12\n{HEADER}");
        let body = [("A,keygen,1", 100.0 * factor), ("A,encaps,1", 100.0), (extra, 5.0)]
            .map(|(key, time)| rows(key, &[time; 6]));
        scratch.file(name, head + &body.concat())
    };
    let result = json(&[
        "compare",
        &log("a.csv", 125_000_000, "-O3", 1.0, "B,x,1"),
        &log("b.csv", 133_000_000, "-Os", 4.0, "C,x,1"),
    ]);
    assert_eq!(
        (&result["only_in_base"], &result["only_in_new"]),
        (&expected!(["B-1 x"]), &expected!(["C-1 x"]))
    );
    assert_near(number(&result["geometric_mean"]["ratio"]), 2.0, 1e-12);
    assert!(has_warning(&result, "clock_differs") && has_warning(&result, "build_differs"));
    assert_eq!(result["same_board"], true);
}

#[test]
fn lone_series_are_paired_only_if_their_files_name_them() {
    let scratch = Scratch::new();
    let result = json(&[
        "compare",
        &scratch.file("before.txt", "10\n11\n"),
        &scratch.file("after.txt", "20\n22\n"),
    ]);
    assert_eq!(result["series"][0]["diff_pct"], 100.0);
    let other =
        scratch.file("other.csv", HEADER.to_string() + &rows("ML-KEM,keygen,768", &[1.0, 2.0]));
    run(&["compare", &scratch.capture("one.csv", &[1.0, 2.0]), &other]).refused("share no series");
}

#[test]
fn a_bare_operation_is_paired_only_with_the_one_scheme_that_has_it() {
    let scratch = Scratch::new();
    let bare = scratch.file("bare.csv", "operation,time_us\nkeypair,2\nkeypair,4\n");
    assert_eq!(
        json(&["compare", &scratch.capture("one.csv", &[1.0, 2.0]), &bare])["series"][0]["diff_pct"],
        100.0
    );
    let two = [512, 768].map(|level| rows(&format!("ML-KEM,keygen,{level}"), &[1.0, 2.0])).concat();
    run(&["compare", &scratch.file("two.csv", format!("{HEADER}{two}")), &bare])
        .refused("share no series");
}

#[test]
fn replicates_are_the_unit_unless_the_textbook_is_asked_for() {
    let scratch = Scratch::new();
    for (side, means) in [("base", [1000.0, 1200.0, 900.0]), ("new", [1100.0, 1300.0, 950.0])] {
        for (run, mean) in means.into_iter().enumerate() {
            scratch.capture(&format!("{side}/{run}.csv"), &around(mean, 110));
        }
    }
    let args = ["compare", &scratch.path("base"), &scratch.path("new"), "--pool"];
    let result = json(&args);
    let row = &result["series"][0];
    assert_eq!((&row["verdict"], &row["basis"][0]), (&"inconclusive".into(), &"replicates".into()));
    // SciPy's Welch test on the three means of each side.
    assert_near(number(&row["p_welch"]), 0.5693351, 1e-6);
    assert!(row["n_needed"].is_null() && number(&row["replicates_needed"]) > 3.0);
    assert!(!has_warning(&result, "single_run"));
    assert!(run(&args).stdout.contains("take each replicate as one observation"));

    let textbook = &json(&[&args[..], &["--independent"]].concat())["series"][0];
    assert_eq!(
        (&textbook["verdict"], &textbook["basis"][0]),
        (&"different".into(), &"independent".into())
    );

    let pooled = &summary(&scratch.path("base"), &["--pool"])["series"][0];
    assert_eq!(pooled["basis"], "replicates");
    assert!(number(&pooled["mean_ci"][0]) < 900.0 && number(&pooled["effective_n"]) < 3.0);
}

#[test]
fn one_run_a_side_has_run_noise_unless_a_board_made_it() {
    let scratch = Scratch::new();
    let host = scratch.capture("host.csv", &around(1000.0, 33));
    let log =
        format!("# board_id: AB12\n{HEADER}{}", rows("ML-KEM,keygen,512", &around(1000.0, 33)));
    let board = scratch.file("board.csv", log);
    let row = |base, new, flags: &[&str]| json(&[&["compare", base, new], flags].concat());
    let hosts = row(&host, &host, &[]);
    let three_cvs = 3.0 * number(&hosts["series"][0]["cv_pct"][0]);
    assert_near(number(&hosts["series"][0]["run_noise_pct"]), three_cvs, 1e-9);
    assert!(hosts["series"][0]["verdict"] == "inconclusive" && has_warning(&hosts, "single_run"));
    let shown = run(&["compare", &host, &host]);
    assert_eq!((shown.stdout + &shown.stderr).to_lowercase().matches("one run a side").count(), 1);
    for quiet in [row(&board, &board, &[]), row(&host, &host, &["--run-noise", "0"])] {
        assert!(
            quiet["series"][0]["verdict"] == "equivalent" && !has_warning(&quiet, "single_run")
        );
    }
    // Each side adds (5%)², and the 90% interval reaches 1.645 errors to each side.
    let given = &row(&board, &board, &["--run-noise", "5"])["series"][0];
    assert_near(number(&given["ratio_ci"][1]).ln(), 1.645 * 0.05 * 2.0_f64.sqrt(), 1e-4);
}

#[test]
fn an_emulator_against_a_board_adds_its_own_error() {
    let scratch = Scratch::new();
    let log = |name, head: &str, mean| {
        let body = rows("ML-KEM,keygen,512", &around(mean, 33));
        scratch.file(name, format!("{head}\n{HEADER}{body}"))
    };
    let model = "# origin: emulated\n# model_error_pct: 2";
    let (emulated, board) = (log("a.csv", model, 1e5), log("b.csv", "# board_id: AB12", 1.02e5));
    let row = &json(&["compare", &emulated, &board])["series"][0];
    assert_near(number(&row["ratio_ci"][1]).ln(), 1.02_f64.ln() + 1.645 * 0.02, 1e-4);
    assert!(row["reason"].as_str().unwrap().contains("emulator"), "{row}");
    let both = json(&["compare", &emulated, &log("c.csv", model, 1.02e5)]);
    assert!(both["series"][0]["verdict"] == "different" && both["model_error_pct"] == 2.0);
    let [one, other] = [("pico2", 1e5), ("m4", 1.02e5)].map(|(board, mean)| {
        log(board, &format!("# pqstat-firmware 1\n{model}\n# board: {board}"), mean)
    });
    let apart = json(&["compare", &one, &other]);
    assert!(apart["series"][0]["verdict"] == "inconclusive" && apart["model_error_pct"].is_null());
}

#[test]
fn a_far_shift_is_different_however_each_run_drifts() {
    let ramp = |start: f64| Vec::from_iter((0..200).map(|run| start + f64::from(run)));
    let (near, far) =
        (comparison(&ramp(1000.0), &ramp(1050.0)), comparison(&ramp(1000.0), &ramp(3000.0)));
    assert_eq!(
        [&near["basis"][0], &near["verdict"], &far["verdict"]],
        ["dependent", "inconclusive", "different"]
    );
}
