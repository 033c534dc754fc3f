//! What `check` takes for damage, through the library.

use pqstat::ingest::{self, ReadOptions};
use pqstat::model::WarningKind::{self, *};
use pqstat::{Capture, CheckOptions, CheckResult};

use crate::reader::{flags, read_files};
use crate::support::published;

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

fn check(capture: &Capture) -> CheckResult {
    let mut options = CheckOptions::default();
    options.quantiles.clear();
    pqstat::check(capture, &options).unwrap()
}

fn checked(files: &[(&str, &str)], options: &ReadOptions) -> Vec<WarningKind> {
    let findings = check(&read_files(files, options).unwrap()).findings;
    findings.iter().map(|finding| finding.found.kind).collect()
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
    let options = flags(|it| (it.skip_first, it.clock_mhz) = (1, Some(125.0)));
    assert_eq!(checked(&[("a.log", LOG)], &options), []);
    let options = flags(|it| it.clock_mhz = Some(133.0));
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
        let result = check(&ingest::read(&[path], &ReadOptions::default()).unwrap());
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
