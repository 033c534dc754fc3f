//! Several files as one capture, and what is known about each.

use super::flags;
use super::{read_files, shown};
use pqstat::ingest::ReadOptions;
use pqstat::model::Origin;

use crate::support::{Scratch, run, summary};

const CSV: &str = "op,cycles\nb,100\nb,300\nb,200\nb,500\nb,400\n";

#[test]
fn a_log_beside_its_csv_adds_metadata_and_no_rows() {
    let log = format!(
        "# origin: emulated\n# clock_measured_hz: 100000000\n# --- B ---\n# PK=8 bytes\n{CSV}"
    );
    let capture = read_files(&[("a.csv", CSV), ("a.log", &log)], &ReadOptions::default()).unwrap();
    assert_eq!(capture.series()[0].origin(), Some(Origin::Emulated));
    let scratch = Scratch::new();
    let both = summary(&scratch.file("a.csv", CSV), &[&scratch.file("a.log", log)]);
    assert_eq!(both["sources"][1]["size_bytes"]["B"]["pk"], 8);
    assert_eq!(shown(Ok(capture)), "b = 1 3 2 5 4 us");
}

#[test]
fn a_stated_clock_converts_nothing() {
    let log = format!("# Platform: Pico @ 133MHz\n{CSV}");
    assert_eq!(
        shown(read_files(&[("a.log", &log)], &ReadOptions::default())),
        "b = 100 300 200 500 400 cycles"
    );
}

#[test]
fn the_fuller_copy_is_kept() {
    let files = [("a.csv", &*CSV.replace("b,200\n", "")), ("a.log", CSV)];
    assert_eq!(
        shown(read_files(&files, &ReadOptions::default())),
        "b = 100 300 200 500 400 cycles"
    );
}

#[test]
fn two_runs_stay_apart_unless_pooled() {
    let files =
        [("one.csv", "op,t_us\nb,1\n"), ("two.csv", "op,t_us\nb,2\n"), ("notes.txt", "hello")];
    assert_eq!(
        shown(read_files(&files, &ReadOptions::default())),
        "b [one] = 1 us; b [two] = 2 us"
    );
    assert_eq!(shown(read_files(&files, &flags(|it| it.pool = true))), "b = 1 2 us");
}

#[test]
fn two_boards_stay_apart_even_with_equal_rows() {
    let files = [
        ("x/a.log", "# board_id: A\nop,t_us\nb,1\n"),
        ("y/a.log", "# board_id: B\nop,t_us\nb,1\n"),
    ];
    assert_eq!(shown(read_files(&files, &ReadOptions::default())), "b [x] = 1 us; b [y] = 1 us");
}

#[test]
fn a_sidecar_is_a_source_with_a_hash() {
    let scratch = Scratch::new();
    scratch.file("a_meta.json", "{}");
    run(&["report", &scratch.file("a.csv", CSV), "--out", &scratch.path("out")]).succeeded();
    let sha256_of_braces = "44136fa355b3678a1146ad16f7e8649e94fb4fc21fe77e8310c060f61caaff8a";
    let results = std::fs::read_to_string(scratch.path("out/results.json")).unwrap();
    assert!(results.contains(sha256_of_braces));
}

#[test]
fn loop_counts_are_kept_only_where_every_row_has_one() {
    let counts = |text| {
        let capture = read_files(&[("a.csv", text)], &ReadOptions::default()).unwrap();
        let of = |series: &pqstat::Series| series.samples().map(|it| it.true_iterations).collect();
        capture.series().iter().map(of).collect::<Vec<Option<Vec<u32>>>>()
    };
    assert_eq!(
        counts("op,t_us,iterations\nkeygen,1,\nsign,9,3\nsign,4,1\n"),
        [None, Some(vec![3, 1])]
    );
    assert_eq!(counts("sign_us,K\n9,3\n4,\n"), [None]);
    assert_eq!(counts("sign_us,K\n9,5\n4,5\n7,5\n5,5\n6,5\n"), [None]);
}

#[test]
fn paths_name_what_other_tools_leave_unnamed() {
    let files = [
        ("target/criterion/kem/keygen/new/sample.json", r#"{"iters": [2], "times": [4000]}"#),
        ("speed/crypto_kem/ml-kem-512/m4fspeed/250101", "encaps cycles:\n7\n"),
    ];
    assert_eq!(
        shown(read_files(&files, &ReadOptions::default())),
        "kem/keygen = 2 us; ML-KEM-512 encaps = 7 cycles"
    );
}

#[test]
fn equal_files_are_copies_only_where_chance_cannot_explain_it() {
    let pooled = |files: &[(&str, &str)]| {
        let capture = read_files(files, &flags(|it| it.pool = true)).unwrap();
        capture.series()[0].values().len()
    };
    let steady = "op,cycles\nb,7\nb,7\nb,7\nb,7\nb,8\n";
    assert_eq!(pooled(&[("one.csv", steady), ("two.csv", steady)]), 10);
    assert_eq!(pooled(&[("one.csv", steady), ("one.log", steady)]), 5);
    assert_eq!(pooled(&[("one.csv", CSV), ("two.csv", CSV)]), 5);
    // Among a hundred runs, five values do come twice in one order.
    let names = Vec::from_iter((0..100).map(|run| format!("{run}.csv")));
    assert_eq!(pooled(&Vec::from_iter(names.iter().map(|name| (name.as_str(), CSV)))), 500);
}
