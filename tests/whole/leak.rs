//! `pqstat leak`, on a real host's noise with classes drawn at random, and on simulated signing.

use std::fmt::Write;

use pqstat::polars::df;
use pqstat::{LeakOptions, LeakVerdict, ingest};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;
use serde_json::Value;

use crate::support::{
    Scratch, assert_near, case, each, has_warning, host_capture, json, number, run, signer,
};

type Random = Xoshiro256PlusPlus;

/// 5,000 real decapsulations, in ns.
fn decapsulations() -> Vec<f64> {
    let text = std::fs::read_to_string(host_capture("mlkem768-replicates.csv")).unwrap();
    text.lines().filter_map(|row| row.split_once(",decaps,")?.1.parse().ok()).collect()
}

/// Draws each call's class, and adds `leak` to the times of class B.
fn planted(
    times: &[f64],
    seed: u64,
    leak: impl Fn(&mut Random) -> f64,
) -> Vec<(&'static str, f64)> {
    let mut rng = Random::seed_from_u64(seed);
    let call = |&time| if rng.random() { ("B", time + leak(&mut rng)) } else { ("A", time) };
    times.iter().map(call).collect()
}

fn table(header: &str, calls: &[(&str, f64)]) -> String {
    calls.iter().fold(format!("{header}\n"), |mut text, (class, time)| {
        writeln!(text, "{class},{time}").unwrap();
        text
    })
}

fn leak(text: &str, flags: &[&str]) -> Value {
    json(&[&["leak", &Scratch::new().file("decaps.csv", text)], flags].concat())
}

fn covers(series: &Value, value: f64) -> bool {
    (number(&series["diff_ci"][0])..=number(&series["diff_ci"][1])).contains(&value)
}

/// The proportion of `trials` in which a leak is found at α = 0.05, with `leak` planted.
fn found_on_a_noisy_host(trials: u64, leak: fn(&mut Random) -> f64) -> f64 {
    let times = decapsulations();
    let mut options = LeakOptions::default();
    options.alpha = 0.05;
    let is_found = |&seed: &u64| {
        let (classes, times): (Vec<_>, Vec<_>) = planted(&times, seed, leak).into_iter().unzip();
        let frame = df!("class" => classes, "time_ns" => times).unwrap();
        let capture = ingest::from_dataframe(&frame, &Default::default()).unwrap();
        let verdict = pqstat::leak(&capture, &options).unwrap().series[0].verdict;
        assert_ne!(verdict, LeakVerdict::Inconclusive);
        verdict == LeakVerdict::Leak
    };
    (0..trials).into_par_iter().filter(is_found).count() as f64 / trials as f64
}

#[test]
fn on_a_noisy_host_small_leaks_are_found() {
    assert!(found_on_a_noisy_host(20, |_| 200.0) >= 0.9);
    assert!(found_on_a_noisy_host(20, |rng| if rng.random() { 2000.0 } else { -2000.0 }) >= 0.9);
}

#[test]
#[cfg_attr(not(full), ignore = "a long simulation: set PQSTAT_FULL")]
fn on_a_noisy_host_false_alarms_are_as_stated() {
    assert!(found_on_a_noisy_host(2000, |_| 0.0) <= 0.06);
}

#[test]
fn a_leak_comes_with_its_size_and_fails_the_gate() {
    let scratch = Scratch::new();
    let calls = planted(&decapsulations(), 1, |_| 200.0);
    let path = scratch.file("decaps.csv", table("class,time_ns", &calls));
    let found = &json(&["leak", &path])["series"][0];
    assert_eq!((&found["verdict"], &found["n"]), (&"leak".into(), &5000.into()));
    assert!(covers(found, 0.2) && !covers(found, 0.0), "{found}");
    assert_eq!(found["reason"], "the classes differ in location");
    let gated = run(&["leak", &path, "--fail-on", "leak", "--plot", &scratch.path("leak.svg")]);
    assert_eq!(gated.code, Some(1));
    assert!(gated.stdout.contains("B takes"), "{}", gated.stdout);
    let figure = std::fs::read_to_string(scratch.path("leak.svg")).unwrap();
    assert!(figure.contains("threshold") && figure.contains("calls at or below"));
}

#[test]
fn welchs_t_is_scipys() {
    let times = Vec::from_iter((0..60_u32).map(|call| {
        let is_second = call.count_ones() % 2 == 1;
        (
            ["A", "B"][usize::from(is_second)],
            f64::from(100 + call * call % 17 + u32::from(is_second)),
        )
    }));
    // scipy.stats.ttest_ind(b, a, equal_var=False)
    let t = number(&leak(&table("class,cycles", &times), &[])["series"][0]["t"]);
    assert_near(t, 2.332_012_878_680, 1e-9);
}

#[test]
fn none_found_says_what_is_still_possible() {
    let scratch = Scratch::new();
    let noisy = table("class,time_ns", &planted(&decapsulations(), 1, |_| 10.0));
    // A timer of 1 µs that hides a fraction of a step, and one that reads the same every time.
    let dither = |rng: &mut Random| f64::from(rng.random_bool(0.03));
    let coarse = table("class,time_us", &planted(&[80.0; 400], 1, dither));
    let constant = table("class,time_ms", &planted(&[2.0; 400], 1, |_| 0.0));
    for (text, low, high) in [(noisy, 0.01, 0.15), (coarse, 0.01, 0.1), (constant, 999.0, 1001.0)] {
        let found = &leak(&text, &[])["series"][0];
        assert_eq!(found["verdict"], "none_found");
        assert!((low..high).contains(&number(&found["largest_diff"])), "{found}");
        let shown = run(&["leak", &scratch.file("a.csv", text), "--fail-on", "inconclusive"]);
        let words = Vec::from_iter(shown.succeeded().stdout.split_whitespace().map(String::from));
        assert!(words.join(" ").contains("is still possible"));
        assert!(!words.iter().any(|word| word.contains("constant")));
    }
}

#[test]
fn a_capture_that_cannot_tell_says_how_to_make_one() {
    let times = decapsulations();
    let mixed = planted(&times, 1, |_| 5000.0);
    let (mut by_class, mut by_time) = (mixed.clone(), planted(&times, 1, |_| 0.0));
    by_class.sort_by_key(|call| call.0);
    by_time.sort_by(|a, b| a.1.total_cmp(&b.1));
    let one_after_the_other = times[..2500].iter().zip(&times[2500..]);
    for (calls, cause) in [
        (by_class, "not interleaved"),
        (by_time, "sorted by time"),
        (
            one_after_the_other.flat_map(|(&a, &b)| [("A", a), ("B", b)]).collect(),
            "repeat every 2 calls",
        ),
        (mixed[..20].to_vec(), "too few samples"),
        (mixed.iter().copied().filter(|call| call.0 == "A").collect(), "only one class"),
    ] {
        let text = table("class,time_ns", &calls);
        let result = leak(&text, &[]);
        let (found, reason) = (&result["series"][0], result["series"][0]["reason"].to_string());
        assert!(found["verdict"] == "inconclusive" && found["p"].is_null(), "{found}");
        assert!(reason.contains(cause) && reason.contains("at random"), "{reason}");
        let scratch = Scratch::new();
        let flags = ["--fail-on", "inconclusive", "--plot", &scratch.path("a.svg")];
        assert_eq!(
            run(&[&["leak", &scratch.file("a.csv", text)], &flags[..]].concat()).code,
            Some(1)
        );
    }
    run(&["leak", &host_capture("mlkem768-replicates.csv")]).refused("--classes");
}

#[test]
fn every_shape_of_file_gives_the_leak() {
    let times = decapsulations();
    let calls = planted(&times, 1, |_| 400.0);
    let numbered = Vec::from_iter(
        calls.iter().map(|&(class, time)| (if class == "A" { "0" } else { "1" }, time)),
    );
    let columns = times.chunks(2).fold(String::from("probe a,probe b\n"), |text, two| {
        text + &format!("{:e},{:e}\n", two[0] * 1e-9, (two[1] + 400.0) * 1e-9)
    });
    for (text, flags) in [
        (table("V1,V2", &calls), &["--unit", "ns"][..]),
        (table("Secret Bit,time_ns", &numbered), &["--classes", "secret_bit"]),
        (columns, &["--unit", "s"]),
    ] {
        let result = leak(&text, flags);
        assert_eq!(each(&result, "verdict"), ["leak"], "{result}");
        assert!(covers(&result["series"][0], 0.4), "{result}");
    }
}

#[test]
fn two_launches_as_columns_are_inconclusive() {
    let times = decapsulations();
    let rows =
        times[..2500].iter().zip(&times[2500..]).map(|(one, other)| format!("{one},{other}\n"));
    let found = &leak(&format!("a_ns,b_ns\n{}", String::from_iter(rows)), &[])["series"][0];
    assert!(found["reason"].to_string().contains("took turns"), "{found}");
}

#[test]
fn of_real_harnesses_only_those_with_an_early_exit_leak() {
    for (kind, verdict) in [
        ("rare-early-exit", "leak"),
        ("none-random", "none_found"),
        ("none-logged-after", "none_found"),
        ("none-alternating", "inconclusive"),
    ] {
        for path in [1, 2].map(|copy| host_capture(&format!("leak/{kind}-{copy}.csv.gz"))) {
            assert_eq!(each(&json(&["leak", &path]), "verdict"), [verdict], "{path}");
            let shown = run(&["leak", &path, "--format", "markdown"]).stdout;
            let row =
                shown.lines().find(|line| line.starts_with('|') && line.contains(" − ")).unwrap();
            assert_eq!(row.contains("fastest calls are random"), verdict == "leak", "{row}");
        }
    }
}

#[test]
fn counts_that_vary_on_an_exact_counter_do_not_pass() {
    let shown = run(&[
        "leak",
        &case("gates/kyberslash-missed.csv"),
        "--fail-on",
        "leak",
        "--format",
        "json",
    ]);
    assert_eq!(shown.code, Some(3));
    assert!(shown.stdout.contains("429 different counts") && shown.stdout.contains("pqstat trace"));
    let steady = table("# origin: emulated\nclass,cycles", &planted(&[91_000.0; 200], 1, |_| 0.0));
    assert_eq!(each(&leak(&steady, &["--fail-on", "leak"]), "verdict"), ["none_found"]);
}

#[test]
fn more_series_and_classes_share_one_false_alarm_rate() {
    let calls = planted(&decapsulations()[..1000], 1, |_| 150.0);
    let alone = number(&leak(&table("class,time_ns", &calls), &[])["series"][0]["p"]);
    let mut text = String::from("operation,class,time_ns\n");
    for (at, (class, time)) in calls.iter().enumerate() {
        let third = ["A", "B", "C"][at.pow(3) % 1009 % 3];
        writeln!(text, "decaps,{class},{time}\nverify,{third},{time}\nkeygen,,{time}").unwrap();
    }
    let result = leak(&text, &[]);
    assert_eq!(each(&result, "name"), ["decaps", "verify [A, B]", "verify [A, C]"]);
    assert_near(number(&result["series"][0]["p"]) / alone, 3.0, 1e-9);
    assert!(has_warning(&result, "unmatched"));
}

#[test]
fn a_garbled_class_does_not_hide_the_leak_between_the_others() {
    let mut calls = planted(&decapsulations(), 1, |_| 400.0);
    calls[7].0 = "1A";
    assert_eq!(
        each(&leak(&table("class,time_ns", &calls), &[]), "verdict"),
        ["inconclusive", "leak"]
    );
}

#[test]
fn signing_leaks_only_where_its_rejections_cannot_be_why() {
    let fresh = signer([71_000.0, 25_600.0, 31_000.0]).run(1200, 1);
    let one_with = |count| fresh.iterations.iter().position(|&k| k == count).unwrap();
    for has_counts in [false, true] {
        // `of_b` gives the call that class B makes in place of a fresh one, and its extra time.
        let judged = |of_b: &dyn Fn(usize) -> (usize, f64)| {
            let column = if has_counts { ",iterations" } else { "" };
            let mut text = format!("scheme,operation,class,time_us{column}\n");
            for (at, (class, _)) in planted(&fresh.times, 1, |_| 0.0).into_iter().enumerate() {
                let (call, extra) = if class == "B" { of_b(at) } else { (at, 0.0) };
                let count = format!(",{}", fresh.iterations[call]);
                let (time, count) =
                    (fresh.times[call] + extra, if has_counts { &count } else { "" });
                writeln!(text, "ML-DSA-44,sign,{class},{time}{count}").unwrap();
            }
            leak(&text, &[])["series"][0].clone()
        };
        let clean = judged(&|at| (at, 0.0));
        assert!(
            clean["verdict"] == "none_found" && number(&clean["largest_diff"]) < 50.0,
            "{clean}"
        );
        // The times have a standard deviation of 100 ms.
        let leaky = judged(&|at| (at, 60.0));
        assert!(leaky["verdict"] == "leak" && covers(&leaky, 60.0), "{leaky}");
        assert!(number(&leaky["t"]) > 4.5 && number(&leaky["first_try_n"]) < 400.0);
        for count in [1, 2, 4, 9] {
            let repeated = judged(&|at| (one_with(count), (at % 7) as f64));
            assert_eq!(repeated["verdict"], "inconclusive", "{count}: {repeated}");
            assert!(repeated["reason"].to_string().contains("by design"));
        }
    }
}
