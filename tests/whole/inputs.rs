//! Files in the shapes people have. Each in tests/inputs holds the same ten times.

mod advice;
mod containers;
mod studies;

use polars::df;
use pqstat::ingest::{self, ReadOptions};
use serde_json::Value;

use crate::support::*;

#[test]
fn every_shape_gives_the_same_ten_times() {
    let shapes: [(&str, &[&str], &[u64]); 15] = [
        ("clean.csv", &[], &[]),
        ("firmware.log", &[], &[]),
        ("powershell-utf16.csv", &[], &[]),
        ("spreadsheet-de.csv", &[], &[]),
        ("terminal-timestamps.log", &[], &[]),
        ("attached-late.log", &[], &[1]),
        ("damaged.log", &[], &[6, 14]),
        ("timestamp-column.csv", &[], &[]),
        ("cycles.csv", &["--clock-mhz", "125"], &[]),
        ("no-header.log", &["--columns", "tag,algorithm,operation,run,time_us"], &[]),
        ("one-per-line.txt", &["--unit", "us"], &[]),
        ("criterion-sample.json", &[], &[]),
        ("google-benchmark.json", &[], &[]),
        ("hyperfine.json", &[], &[]),
        ("go-bench.txt", &[], &[]),
    ];
    for (name, flags, lines) in shapes {
        let result = summary(&input(name), flags);
        let [series] = &result["series"].as_array().unwrap()[..] else {
            panic!("{name}: {result}")
        };
        assert_ten(series, "us", 9960.0);
        assert_eq!([number(&series["min"]), number(&series["max"])], [9919.0, 10180.0], "{name}");
        assert_eq!(bad_lines(&result), lines, "{name}");
        let is_batched = name.contains("bench") || name.contains("criterion");
        assert_eq!(has_warning(&result, "batch_means"), is_batched, "{name}");
    }
}

#[test]
fn cycles_and_bare_numbers_keep_their_unit() {
    assert_ten(&summary(&input("cycles.csv"), &[])["series"][0], "cycles", 1_245_000.0);
    assert_ten(&summary(&input("one-per-line.txt"), &[])["series"][0], Value::Null, 9960.0);
}

#[test]
fn one_file_may_hold_several_series() {
    let pqm4 = summary(&input("pqm4-speed.txt"), &[]);
    assert_eq!(pqm4["series"].as_array().unwrap().len(), 3);
    assert_ten(series(&pqm4, "keypair"), "cycles", 1_245_000.0);
    let wide = summary(&input("wide-esp-idf.log"), &[]);
    assert_eq!(wide["series"].as_array().unwrap().len(), 2);
    assert_ten(series(&wide, "keygen"), "us", 9960.0);
    assert_ten(series(&wide, "encaps"), "us", 11_560.0);
}

#[test]
fn records_containers_and_other_tools_need_no_flag() {
    let both = ["ML-KEM-512 keygen", "ML-KEM-512 encaps"];
    let files: [(&str, &[&str], u64); 12] = [
        ("arduino-plotter.txt", &["keygen", "encaps"], 1),
        ("before-and-after.csv", &["before", "after"], 1),
        ("jmh.json", &["demo.Bench.keygen"], 2),
        ("key-value.log", &both, 1),
        ("pyperf.json", &["keygen"], 2),
        ("pytest-benchmark.json", &["test_keygen"], 1),
        ("r-write-table.txt", &["keygen"], 1),
        ("records.json", &both, 1),
        ("records.jsonl", &both, 1),
        ("table.csv.gz", &both, 1),
        ("tagged-key-value.log", &both[..1], 1),
        ("workbook.xlsx", &both, 1),
    ];
    for (file, names, replicates) in files {
        let result = summary(&input(file), &["--strict"]);
        assert_eq!(each(&result, "name"), names, "{file}");
        for (name, mean) in names.iter().zip([9960.0, 11_560.0]) {
            assert_ten(series(&result, name), "us", mean);
            assert_eq!(series(&result, name)["replicates"], replicates, "{file}");
        }
        run(&["check", &input(file)]).succeeded();
    }
    assert_eq!(summary(&input("jmh.json"), &[])["series"][0]["labels"]["scheme"], "ML-KEM-512");
}

#[test]
fn a_pattern_reads_any_other_log() {
    let pattern = r"T,(?<scheme>[^,]+),(?<operation>\w+),\d+,(?<time_us>\d+)";
    let result = summary(&input("no-header.log"), &["--pattern", pattern]);
    assert_ten(series(&result, "ML-KEM-512 keygen"), "us", 9960.0);
}

#[test]
fn marks_that_turn_text_around_reach_no_output() {
    let scratch = Scratch::new();
    let marks = "\u{202e}\u{2067}\u{200f}\u{61c}";
    for (index, text) in [
        "# build: a@b\n# ERROR: a@b\nop,board@,t@_us,x@\nsi@gn,a@,7,1\nsi@gn,b@,8,1\nsi@gn,b@,x@,1\n",
        "op=si@gn t_us=7\n",
        "si@gn: 7 us\n",
        r#"{"results": [{"command": "si@gn", "times": [1], "parameters": {"a@": "b@"}}]}"#,
        "7\n8\n",
        "a@,b@\n7,8\n",
    ].into_iter().enumerate() {
        let path = scratch.file(&format!("a{marks}/{index}{marks}.txt"), text.replace('@', marks));
        for command in ["summary", "check"] {
            for format in ["table", "markdown", "json"] {
                let Outcome { stdout, stderr, .. } = run(&[command, &path, "--format", format]);
                let all = stdout + &stderr;
                assert!(!all.is_empty() && !all.contains(|c| marks.contains(c)), "{all:?}");
            }
        }
    }
}

#[test]
fn what_was_inferred_is_said_and_the_firmwares_own_file_needs_no_word() {
    let notes = |name| run(&["summary", &input(name), "--resamples", "0"]).succeeded().stderr;
    assert!(notes("timestamp-column.csv").contains("read durations from `dur_us`"));
    assert!(!notes("clean.csv").contains("note:"));
}

#[test]
fn standard_input_is_a_file() {
    let mut command = pqstat();
    command
        .args(["summary", "-", "--format", "json"])
        .pipe_stdin(input("powershell-utf16.csv"))
        .unwrap();
    let result: Value =
        serde_json::from_str(&Outcome::of(&mut command).succeeded().stdout).unwrap();
    assert_ten(series(&result, "ML-KEM-512 keygen"), "us", 9960.0);
}

#[test]
fn unreadable_input_is_refused_with_its_cause() {
    let scratch = Scratch::new();
    let noise: Vec<u8> =
        (0..4096u32).map(|index| (index.wrapping_mul(2_654_435_761) >> 24) as u8).collect();
    for (path, cause) in [
        (scratch.path("absent.csv"), "absent.csv: No such file"),
        (scratch.file("empty.csv", ""), "empty.csv: the file is empty"),
        (scratch.file("noise.csv", noise), "noise.csv: a binary file"),
        (env!("CARGO_BIN_EXE_pqstat").into(), "a binary file"),
        (scratch.file("header.csv", HEADER), "no data rows"),
        (scratch.file("untimed.csv", "algorithm,operation,run_number\nA,b,1\n"), "time_us"),
        (input("no-header.log"), "--columns"),
        (scratch.path(""), "no file in this folder holds samples"),
    ] {
        run(&["summary", &path]).refused(cause);
    }
    run(&["summary", &input("damaged.log"), "--strict"]).refused("damaged.log:6: ");
    run(&["summary", &input("clean.csv"), "--time-column", "lap"]).refused("no column `lap`");
    run(&["summary", &input("clean.csv"), "--encoding", "morse"]).refused("--encoding `morse`");
}

#[test]
#[cfg(target_os = "linux")]
fn endless_input_is_refused_under_a_memory_cap() {
    let refused = |source: &str, cause| {
        let script = format!("ulimit -d 400000; {source} | \"$0\" summary -");
        let mut shell = assert_cmd::Command::new("sh");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_pqstat")]);
        Outcome::of(shell.env("RAYON_NUM_THREADS", "2").env("POLARS_MAX_THREADS", "2"))
            .refused(cause);
    };
    refused("cat /dev/zero", "a binary file");
    refused("yes 7 | tr -d '\\n'", "1 MiB in a line");
    refused("(echo op,time_us; seq -f 'op%.0f,7' 1 inf)", "10,000 series");
    refused("(echo '{\"times\": ['; yes '1,')", "64 MiB in a JSON file");
}

#[test]
fn a_csv_beside_its_log_counts_once_and_takes_its_label() {
    let scratch = Scratch::new();
    for name in ["clean.csv", "firmware.log"] {
        scratch.file(name, std::fs::read(input(name)).unwrap());
    }
    scratch.file("README.md", "1\n2\n");
    let result = summary(&scratch.path(""), &[]);
    assert_eq!(result["series"].as_array().unwrap().len(), 1);
    assert_ten(series(&result, "ML-KEM-512 keygen"), "us", 9960.0);
    assert!(has_warning(&result, "not_measured"));
}

#[test]
fn compare_matches_spellings_and_units_but_needs_a_clock_for_cycles() {
    let (cycles, milliseconds) = (input("cycles.csv"), input("spreadsheet-de.csv"));
    run(&["compare", &cycles, &milliseconds]).refused("--clock-mhz");
    let result = json(&["compare", &cycles, &milliseconds, "--clock-mhz", "125"]);
    assert_near(number(&result["series"][0]["diff_pct"]), 0.0, 1e-9);
}

#[test]
fn a_data_frame_reads_as_its_file_would() {
    let frame = df!(
        "Scheme" => ["A, fast", "A, fast", "B"],
        "time_ms" => [Some(0.1 + 0.2), Some(9.935), None],
    );
    let capture = ingest::from_dataframe(&frame.unwrap(), &ReadOptions::default()).unwrap();
    let [series] = capture.series() else { panic!("{capture:?}") };
    assert_eq!(
        (series.name().as_str(), series.values()),
        ("A, fast", &[(0.1 + 0.2) * 1e3, 9935.0][..])
    );
    assert!(
        capture.warnings().iter().any(|warning| warning.message.contains("`time_ms` is empty"))
    );
}

#[test]
#[cfg_attr(not(published_data), ignore = "set PQSTAT_PUBLISHED")]
fn other_peoples_files_need_no_flags() {
    let path = |name: &str| published(name).display().to_string();
    // The means are Python's, from each file's own column.
    for (name, count, n, mean) in [
        ("other-tools/esp32_mldsa44_sign_us.txt", 1, 450, 76577.9288889),
        ("other-tools/mldsa44_sign.csv", 1, 1000, 796.822764),
        ("other-tools/hyperfine.json", 2, 3, 11_614_814.111_52),
        ("other-tools/crc-old.txt", 36, 10, 0.04687),
        ("mldsa-timing-data", 3, 1000, 158874.975),
    ] {
        let result = summary(&path(name), &[]);
        let all = result["series"].as_array().unwrap();
        assert_eq!(
            (all.len(), &all[0]["n"], &all[0]["unit"]),
            (count, &n.into(), &"us".into()),
            "{name}"
        );
        assert_near(number(&all[0]["mean"]), mean, 1e-6);
    }
    let aggregates = path("other-tools/google-benchmark-aggregates.json");
    run(&["summary", &aggregates]).refused("--benchmark_repetitions");
    let go = json(&["compare", &path("other-tools/crc-old.txt"), &path("other-tools/crc-new.txt")]);
    assert_eq!(go["series"].as_array().unwrap().len(), 36);
}

#[test]
fn a_run_number_of_over_24_bytes_is_damage_whatever_its_value() {
    let scratch = Scratch::new();
    for (width, damaged) in [(24, &[][..]), (25, &[4])] {
        let body = rows("ML-KEM,keygen,512", &[9935.0, 9947.0]);
        let text = format!("{HEADER}{body}ML-KEM,keygen,512,9921,{:0width$}\n", 3);
        assert_eq!(bad_lines(&summary(&scratch.file("run.csv", text), &[])), damaged);
    }
}
