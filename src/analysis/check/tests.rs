use rand::RngExt;
use rand_distr::StandardNormal;

use super::*;
use crate::ingest::{self, ReadOptions};
use crate::model::Series;
use crate::model::WarningKind::*;
use crate::stats::rng;
use crate::testing::{assert_near, published};

const OPTIONS: CheckOptions =
    CheckOptions { quantiles: Vec::new(), confidence: 0.95, clock_mhz: None };

fn advice_on(name: &str, values: Vec<f64>) -> Vec<Finding> {
    advice::on_samples(&Series::new(name, Unit::Microseconds, &values).unwrap())
}

fn kinds(findings: &[Finding]) -> Vec<WarningKind> {
    findings.iter().map(|finding| finding.found.kind).collect()
}

/// Whole microseconds around 10 ms, with AR(1) noise whose coefficient is `memory`.
fn steady(seed: u64, n: usize, memory: f64) -> Vec<f64> {
    let (mut rng, mut noise) = (rng::stream(seed, 0), 0.0);
    let mut next = || {
        noise = memory * noise + rng.sample::<f64, _>(StandardNormal);
        (10_000.0 + 20.0 * noise).round()
    };
    (0..n).map(|_| next()).collect()
}

fn signing(seed: u64, n: usize) -> Vec<f64> {
    let mut rng = rng::stream(seed, 0);
    let mut next = || {
        let rejections = (rng.random::<f64>().ln() / (1.0 - 1.0 / 5.1f64).ln()).floor();
        (70_000.0 + 30_000.0 * rejections + 50.0 * rng.sample::<f64, _>(StandardNormal)).round()
    };
    (0..n).map(|_| next()).collect()
}

#[test]
fn sound_series_seldom_draw_advice() {
    for n in [10, 30, 100, 1000] {
        let alarms = |name, make: &dyn Fn(u64) -> Vec<f64>| {
            (0..300).filter(|&seed| !advice_on(name, make(seed)).is_empty()).count()
        };
        assert!(alarms("keygen", &|seed| steady(seed, n, 0.0)) <= 3, "steady, n = {n}");
        assert!(alarms("sign", &|seed| signing(seed, n)) <= 3, "signing, n = {n}");
    }
}

#[test]
fn a_loop_needs_no_name_to_keep_its_tail() {
    assert_eq!(kinds(&advice_on("run", signing(1, 100_000))), []);
    let mut stalled = signing(1, 1000);
    stalled[500] = 2e7;
    assert_eq!(kinds(&advice_on("sign", stalled)), [Outliers]);
}

#[test]
fn a_slow_first_run_is_not_also_an_outlier() {
    let mut values = steady(1, 30, 0.0);
    values[0] = 12_000.0;
    let findings = advice_on("keygen", values);
    assert_eq!(kinds(&findings), [SlowFirstRun]);
    assert_near(findings[0].size, 20.0, 0.2);
}

#[test]
fn outliers_must_pass_the_floor() {
    let mut values = steady(2, 1000, 0.0);
    values[100] = 10_400.0;
    assert_eq!(kinds(&advice_on("keygen", values.clone())), []);
    (values[200], values[300]) = (15_000.0, 900.0);
    let findings = advice_on("keygen", values);
    assert_eq!((kinds(&findings), findings[0].size), (vec![Outliers], 2.0));
    assert!(findings[0].found.message.contains("sample 301 is 91% below"));
}

#[test]
fn drift_is_measured_from_end_to_end() {
    let values = steady(3, 1000, 0.0).into_iter().zip(0..).map(|(v, run)| v + 0.2 * f64::from(run));
    let findings = advice_on("keygen", values.collect());
    assert_eq!(kinds(&findings), [Drift]);
    assert_near(findings[0].size, 1.98, 0.07);
}

#[test]
fn autocorrelation_says_how_much_too_narrow_intervals_are() {
    let findings = advice_on("keygen", steady(4, 20_000, 0.8));
    assert_eq!(kinds(&findings), [Autocorrelation]);
    assert_near(findings[0].size, (1.8f64 / 0.2).sqrt(), 0.3);
}

#[test]
fn a_coarse_timer_is_found_by_its_step() {
    let rounded = |step: f64, scale: f64| {
        let ticks = steady(5, 200, 0.0).into_iter().map(|v| ((v - 9900.0) * scale / step).round());
        advice_on("keygen", ticks.map(|ticks| (ticks * step).round()).collect())
    };
    for (step, scale, shown) in
        [(1000.0, 50.0, "1000 µs"), (1.0, 0.02, "1 µs"), (1e6 / 32_768.0, 2.0, "30.518 µs")]
    {
        let findings = rounded(step, scale);
        assert_eq!(kinds(&findings), [CoarseTimer]);
        assert!(findings[0].found.message.contains(shown), "{findings:?}");
    }
    assert_eq!(kinds(&advice_on("rng", vec![0.0; 50])), [CoarseTimer]);
    assert_eq!(kinds(&advice_on("keygen", vec![9935.0; 50])), []);
}

const LOG: &str = "\
# pqstat-firmware 1
# board_id: AA
# clock_configured_hz: 125000000
# PLAN ML-KEM keygen 512: 4
algorithm,operation,security_level,time_us,run_number
ML-KEM,keygen,512,9935,1
ML-KEM,keygen,512,9947,2
ML-KEM,keygen,512,9921,3
ML-KEM,keygen,512,9940,4
# SUMMARY ML-KEM keygen 512: mean=9936 min=9921 max=9947 stddev=9.5 cv=0.10%
# CORRECTNESS: ML-KEM-512 shared secrets OK
# === benchmarks complete ===
";

fn checked(files: &[(&str, &str)], options: &ReadOptions) -> Vec<WarningKind> {
    let files: Vec<_> = files.iter().map(|(name, text)| (*name, text.as_bytes())).collect();
    let result = check(&ingest::read_embedded(&files, options).unwrap(), &OPTIONS).unwrap();
    kinds(&result.findings)
}

#[test]
fn each_kind_of_damage_is_named() {
    let cases: [(&str, &str, &[WarningKind]); 10] = [
        ("", "", &[]),
        ("stddev=9.5 cv=0.10", "stddev=11.0 cv=0.11", &[]),
        ("stddev=9.5", "stddev=10.2", &[SummaryMismatch]),
        ("9940,4", "9930,4", &[SummaryMismatch]),
        ("9940,4", "9940,5", &[MissingRuns]),
        ("9940,4", "9940,3", &[RepeatedRuns]),
        ("9940,4", "99", &[BadRow, SummaryMismatch, SummaryMismatch]),
        ("# === benchmarks complete ===", "", &[Unfinished]),
        ("secrets OK", "secrets FAILED", &[FailedSelfCheck]),
        ("# PLAN", "# board_id: BB\n# PLAN", &[MixedBoards]),
    ];
    for (from, to, expected) in cases {
        assert_eq!(
            checked(&[("a.log", &LOG.replace(from, to))], &ReadOptions::default()),
            expected,
            "{to}"
        );
    }
}

#[test]
fn a_reset_leaves_an_unfinished_run_and_repeats() {
    let log = format!("{}{LOG}", &LOG[..LOG.find("ML-KEM,keygen,512,9921").unwrap()]);
    let found = checked(&[("a.log", &log)], &ReadOptions::default());
    assert!(found.contains(&Unfinished) && found.contains(&RepeatedRuns), "{found:?}");
}

#[test]
fn a_log_that_died_before_its_first_row_counts_against_its_folder() {
    let files = [("a.log", LOG), ("b.log", "# pqstat-firmware 1\n")];
    assert_eq!(checked(&files, &ReadOptions::default()), [SkippedFile, Unfinished]);
    let files = [("a.log", LOG), ("notes.txt", "Measured on Tuesday.\n")];
    assert_eq!(checked(&files, &ReadOptions::default()), []);
}

#[test]
fn rows_are_held_to_their_own_sidecar_only() {
    let with = |name, json| checked(&[("a.log", LOG), (name, json)], &ReadOptions::default());
    assert_eq!(with("a_meta.json", r#"{"rows_captured": 4, "board_unique_id": "aa"}"#), []);
    assert_eq!(with("a_meta.json", r#"{"rows_captured": 5}"#), [SummaryMismatch]);
    assert_eq!(with("b_meta.json", r#"{"rows_captured": 5}"#), []);
    assert_eq!(with("a_meta.json", r#"{"completed_marker_seen": false}"#), [Unfinished]);
    assert_eq!(with("a_meta.json", r#"{"board_unique_id": "BB"}"#), [MixedBoards]);
    assert_eq!(
        with("a_meta.json", r#"{"summaries": ["SUMMARY ML-KEM keygen 512: min=1"]}"#),
        [SummaryMismatch]
    );
    assert_eq!(with("a_meta.json", "{"), [SummaryMismatch]);
}

#[test]
fn flags_do_not_make_damage() {
    let options = ReadOptions { skip_first: 1, clock_mhz: Some(125.0), ..ReadOptions::default() };
    assert_eq!(checked(&[("a.log", LOG)], &options), []);
    let options = ReadOptions { clock_mhz: Some(133.0), ..ReadOptions::default() };
    assert_eq!(checked(&[("a.log", LOG)], &options), [ClockMismatch]);
}

#[test]
fn numbers_that_count_the_whole_file_are_not_gaps() {
    let csv = "index,op,time_us\n0,a,910\n1,a,912\n2,a,911\n3,b,920\n4,b,923\n5,a,911\n6,a,910\n";
    let found = checked(&[("a.csv", csv)], &ReadOptions::default());
    assert_eq!(found, []);
    let doubled = format!("{csv}6,a,910\n");
    let found = checked(&[("a.csv", &doubled)], &ReadOptions::default());
    assert_eq!(found, [RepeatedRuns]);
}

#[test]
#[cfg_attr(not(published_data), ignore = "set PQSTAT_PUBLISHED")]
fn the_published_campaigns_are_whole() {
    for folder in [
        "raw",
        "campaign_b",
        "campaign_c/board1",
        "campaign_c/board2",
        "old_data/raw_run1",
        "old_data/local",
    ] {
        let path = published(&format!("pqc-cortex-m0-benchmark/results/{folder}"));
        let result =
            check(&ingest::read(&[path], &ReadOptions::default()).unwrap(), &OPTIONS).unwrap();
        assert!(!result.has_damage(), "{folder}: {:?}", result.findings[0]);
        let about = |name: &str| {
            let about = result.findings.iter().filter(|f| f.found.series.as_deref() == Some(name));
            about.map(|finding| finding.found.kind).collect::<Vec<_>>()
        };
        assert!(!about("ML-DSA-44 sign").contains(&Outliers), "{folder}");
        if folder.starts_with("campaign_c") {
            assert!(about("RSA-2048 decrypt").contains(&SlowFirstRun), "{folder}");
        }
    }
}
