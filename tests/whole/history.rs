use std::fmt::Write;

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;
use serde_json::Value;

use crate::support::*;

/// One figure a commit, `c0` onwards, with a little noise.
fn figures(scratch: &Scratch, commits: u32, level: impl Fn(u32) -> f64) -> String {
    let lines = (0..)
        .zip(around(0.0, commits))
        .map(|(at, noise)| format!("c{at},keygen,{}\n", level(at) + noise));
    scratch.file("history.csv", "commit,benchmark,cycles\n".to_owned() + &String::from_iter(lines))
}

fn changes(series: &Value) -> Vec<&str> {
    series["changes"].as_array().unwrap().iter().map(|step| step["at"].as_str().unwrap()).collect()
}

#[test]
fn data_js_needs_no_flag_but_the_label() {
    let result = json(&["history", &input("data.js"), "--along", "commit"]);
    assert!(!has_warning(&result, "point_order"));
    for series in result["series"].as_array().unwrap() {
        assert_eq!(series["points"].as_array().unwrap().len(), 20);
        assert!(matches!(changes(series)[..], [at] if at.starts_with("acda072f")), "{series}");
        assert_near(number(&series["changes"][0]["ratio"]), 1.02, 0.003);
        assert!(series["labels"].get("commit").is_none());
    }
}

#[test]
fn the_gate_fails_on_the_newest_point_alone() {
    let scratch = Scratch::new();
    let gate = |commits, level: &dyn Fn(u32) -> f64| {
        run(&[
            "history",
            &figures(&scratch, commits, level),
            "--along",
            "commit",
            "--fail-on",
            "slower",
        ])
    };
    let step = |first, factor| move |at| if at < first { 5000.0 } else { 5000.0 * factor };
    let failed = gate(30, &step(29, 1.02));
    assert!(failed.code == Some(1) && failed.stderr.contains("slower at c29"), "{}", failed.stdout);
    for (first, factor) in [(29, 0.9), (29, 1.005), (20, 1.1)] {
        assert!(gate(30, &step(first, factor)).succeeded().stdout.starts_with("PASS:"));
    }
    assert_eq!(gate(2, &step(1, 2.0)).code, Some(3));
}

#[test]
fn a_creep_is_reported_overall() {
    let scratch = Scratch::new();
    let path = figures(&scratch, 50, |at| 5000.0 * 1.0015_f64.powi(at as i32));
    let series = &json(&["history", &path, "--along", "commit"])["series"][0];
    assert_near(number(&series["overall"]["ratio"]), 1.0762, 0.002);
    assert_eq!(
        (&series["creeps"][0]["from"], &series["creeps"][0]["to"]),
        (&"c0".into(), &"c49".into())
    );
}

#[test]
fn points_do_not_count_as_series() {
    let scratch = Scratch::new();
    let path = figures(&scratch, 30_000, |at| if at < 12_345 { 5000.0 } else { 4000.0 });
    assert_eq!(changes(&json(&["history", &path, "--along", "commit"])["series"][0]), ["c12345"]);
}

#[test]
fn signing_is_followed_by_its_cost() {
    let trials: u64 = std::env::var("PQSTAT_TRIALS").map_or(1, |times| times.parse().unwrap());
    for trial in 0..trials {
        let scratch = Scratch::new();
        for commit in 0..24 {
            let factor = if commit < 14 { 1.0 } else { 1.015 };
            let times = signer([71_000.0, 25_600.0, 31_000.0].map(|cost| cost * factor))
                .run(100, 24 * trial + commit)
                .times;
            scratch.file(
                &format!("v{commit}.csv"),
                HEADER.to_owned() + &rows("ML-DSA,sign,44", &times),
            );
        }
        let result = json(&[
            "history",
            &scratch.path(""),
            "--path-labels",
            "{release}",
            "--along",
            "release",
        ]);
        let series = series(&result, "ML-DSA-44 sign");
        assert_eq!(changes(series), ["v14"], "trial {trial}");
        assert_near(number(&series["changes"][0]["ratio"]), 1.015, 0.002);
    }
}

#[test]
fn hashes_in_alphabetical_order_are_warned_of() {
    let scratch = Scratch::new();
    let paths = ["f00d123", "1badb02", "c0ffee1", "5eed5ee", "abcdef0"];
    let paths = Vec::from_iter((0..).zip(paths).map(|(at, hash)| {
        scratch.capture(&format!("{hash}.csv"), &around(900.0 + f64::from(at), 11))
    }));
    assert!(has_warning(&json(&["history", &scratch.path(""), "--along", "file"]), "point_order"));
    let named = json(
        &[&["history", "--along", "file"], &Vec::from_iter(paths.iter().map(String::as_str))[..]]
            .concat(),
    );
    assert!(
        !has_warning(&named, "point_order") && named["series"][0]["points"][0]["at"] == "f00d123"
    );
}

#[test]
fn a_series_blocks_the_gate_only_at_the_point_where_it_goes_missing() {
    for (last, code) in [(14, 0), (18, 3)] {
        let mut text = String::from("commit,benchmark,cycles\n");
        for (at, noise) in around(0.0, 20).into_iter().enumerate() {
            writeln!(text, "c{at},kept,{}", 5000.0 + noise).unwrap();
            if at <= last {
                writeln!(text, "c{at},gone,{}", if at == 14 { 9000.0 } else { 5000.0 + noise })
                    .unwrap();
            }
            if at >= 18 {
                writeln!(text, "c{at},young,{}", 1000 * at).unwrap();
            }
        }
        let scratch = Scratch::new();
        let path = scratch.file("all.csv", text);
        let args = ["history", &path, "--along", "commit", "--fail-on", "slower"];
        assert_eq!(run(&args).code, Some(code));
        run(&[&args[..], &["--select", "!gone"]].concat()).succeeded();
    }
}

#[test]
#[cfg_attr(not(published_data), ignore = "set PQSTAT_PUBLISHED")]
fn mozillas_two_valued_series_has_no_step() {
    let path = published("other-tools/mozilla-runs5.csv").display().to_string();
    assert_eq!(changes(&json(&["history", &path, "--along", "commit"])["series"][0]), [""; 0]);
}

#[test]
#[cfg_attr(not(published_data), ignore = "set PQSTAT_PUBLISHED")]
fn each_sharp_step_of_a_real_history_is_placed_exactly() {
    let path = published("other-tools/mlkem-native-history.csv").display().to_string();
    let result = json(&["history", &path, "--along", "commit"]);
    let mut sharp = 0;
    for series in result["series"].as_array().unwrap() {
        let points = series["points"].as_array().unwrap();
        let logs = Vec::from_iter(points.iter().map(|point| number(&point["value"]).ln()));
        let mut moves = Vec::from_iter(logs.windows(2).map(|two| (two[1] - two[0]).abs()));
        moves.sort_by(f64::total_cmp);
        // Sharp: five times the series' usual move, and any among three points to either side.
        let least = (5.0 * moves[moves.len() / 2]).max(0.012);
        for (start, six) in logs.windows(6).enumerate() {
            let step = (six[3] - six[2]).abs();
            let is_flat =
                |side: &[f64]| side.iter().all(|a| side.iter().all(|b| a - b < step / 5.0));
            if step > least && is_flat(&six[..3]) && is_flat(&six[3..]) {
                let at = points[start + 3]["at"].as_str().unwrap();
                assert!(changes(series).contains(&at), "{} at {at}", series["name"]);
                sharp += 1;
            }
        }
    }
    println!("{sharp} sharp steps");
    assert!(sharp > 50);
}

#[test]
#[cfg_attr(not(published_data), ignore = "set PQSTAT_PUBLISHED")]
fn real_noise_seldom_raises_an_alarm_and_hides_no_step_of_two_percent() {
    const POINTS: usize = 22;
    let path = published("other-tools/mlkem-native-history.csv").display().to_string();
    let result = json(&["history", &path, "--along", "commit", "--select", "*xeon*"]);
    // The last level of each series, where it scatters by about 0.6%.
    let mut levels = Vec::from_iter(result["series"].as_array().unwrap().iter().map(|series| {
        let points = series["points"].as_array().unwrap().iter().rev().take(POINTS);
        Vec::from_iter(points.map(|point| number(&point["value"])))
    }));
    levels.retain(|level| {
        let mean = level.iter().sum::<f64>() / POINTS as f64;
        let squares: f64 = level.iter().map(|value| (value / mean - 1.0).powi(2)).sum();
        (0.005..0.007).contains(&(squares / (POINTS - 1) as f64).sqrt())
    });
    let (scratch, mut stream) = (Scratch::new(), Xoshiro256PlusPlus::seed_from_u64(1));
    let [alarms, placed] = [1.0, 1.02].map(|factor| {
        let mut text = String::from("commit,benchmark,cycles\n");
        for (trial, mut level) in levels.iter().cloned().cycle().take(1000).enumerate() {
            level.shuffle(&mut stream);
            level[POINTS / 2..].iter_mut().for_each(|value| *value *= factor);
            text.extend((0..POINTS).map(|at| format!("c{at},trial {trial},{:.0}\n", level[at])));
        }
        let result = json(&["history", &scratch.file("all.csv", text), "--along", "commit"]);
        let found = |series: &&Value| match factor == 1.0 {
            true => series["changes"][0].is_object() || series["creeps"][0].is_object(),
            false => matches!(changes(series)[..], ["c10" | "c11" | "c12"]),
        };
        result["series"].as_array().unwrap().iter().filter(found).count()
    });
    println!("{} levels: {alarms} false alarms and {placed} placed in 1,000", levels.len());
    assert!(alarms <= 50 && placed >= 900, "{alarms}, {placed}");
}

#[test]
fn damage_in_a_file_of_many_points_bears_only_on_the_points_beside_it() {
    let scratch = Scratch::new();
    let lose_a_row = |rows: String| rows.replace(",3\n", ",9\n").replace(",4\n", ",10\n");
    let fail_a_check = |rows: String| rows.replacen('\n', "\n# CORRECTNESS: keygen FAILED\n", 1);
    let lose_the_commit = |rows: String| rows.replace("c7,", ",").replace("c19,", ",");
    for damage in [&lose_a_row as &dyn Fn(String) -> String, &fail_a_check, &lose_the_commit] {
        for (damaged, code) in [(7, 0), (19, 3)] {
            let mut text = String::from("commit,benchmark,cycles,run_number\n");
            for (at, noise) in around(5000.0, 20).into_iter().enumerate() {
                let row = |run| format!("c{at},keygen,{},{run}\n", noise + f64::from(run % 2));
                let rows = String::from_iter((1..=4).map(row));
                text += &if at == damaged { damage(rows) } else { rows };
            }
            let path = scratch.file("all.csv", &text);
            let gate = run(&["history", &path, "--along", "commit", "--fail-on", "slower"]);
            assert_eq!(gate.code, Some(code), "{text}{}{}", gate.stdout, gate.stderr);
        }
    }
}

#[test]
fn export_takes_whatever_history_does() {
    let scratch = Scratch::new();
    for release in 0..101 {
        let rows = (0..100).map(|at| format!("b{at},{}\n", 5000 + (at + 7 * release) % 5));
        scratch.file(
            &format!("v{release}.csv"),
            "benchmark,cycles\n".to_owned() + &String::from_iter(rows),
        );
    }
    let export = run(&["export", &scratch.path(""), "--path-labels", "{release}"]).succeeded();
    assert_eq!(export.stdout.lines().count(), 1 + 10_100);
    assert!(export.stderr.contains("--along"), "{}", export.stderr);
}
