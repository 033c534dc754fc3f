//! Samples are written in every dialect and must read back exactly.

use proptest::prelude::*;
use proptest::sample::select;

use pqstat::ingest::{DecimalMark, ReadError, ReadOptions, from_bytes};
use pqstat::model::{Capture, WarningKind};

use super::flags;

const OPERATIONS: [&str; 3] = ["keygen", "encaps", "decaps"];

/// An operation's index, and whole microseconds.
type Timing = (usize, u32);

fn rows() -> impl Strategy<Value = Vec<Timing>> {
    prop::collection::vec(
        (0..OPERATIONS.len(), prop_oneof![0..3000u32, 1000..300_000_000u32]),
        1..40,
    )
}

#[derive(Clone, Debug)]
struct Saving {
    line_end: &'static str,
    encoding: &'static str,
}

fn saving() -> impl Strategy<Value = Saving> {
    let line_ends = select(&["\n", "\r\n", "\r", "\r\r\n", "\n\r"]);
    let encodings = select(&["utf-8", "utf-8 with mark", "utf-16le", "utf-16be", "windows-1252"]);
    (line_ends, encodings).prop_map(|(line_end, encoding)| Saving { line_end, encoding })
}

impl Saving {
    fn read(&self, lines: &[String], options: &ReadOptions) -> Result<Capture, ReadError> {
        let text = lines.join(self.line_end) + self.line_end;
        let marked = format!("\u{feff}{text}");
        let bytes: Vec<u8> = match self.encoding {
            "utf-8" => text.into(),
            "utf-8 with mark" => marked.into(),
            "utf-16le" => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            "utf-16be" => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            _ => encoding_rs::WINDOWS_1252.encode(&text).0.into(),
        };
        from_bytes("capture.txt", &bytes, options)
    }
}

fn assert_holds(capture: &Capture, rows: &[Timing], name: impl Fn(&str) -> String) {
    let mut expected: Vec<(String, Vec<f64>)> = Vec::new();
    for &(operation, time) in rows {
        let name = name(OPERATIONS[operation]);
        match expected.iter_mut().find(|(known, _)| *known == name) {
            Some((_, values)) => values.push(time.into()),
            None => expected.push((name, vec![time.into()])),
        }
    }
    let read: Vec<_> =
        capture.series().iter().map(|series| (series.name(), series.values().to_vec())).collect();
    assert_eq!(read, expected);
    assert!(capture.warnings().iter().all(|warning| warning.kind != WarningKind::BadRow));
}

fn prefix() -> impl Strategy<Value = &'static str> {
    select(&[
        "",
        "14:02:07.113 -> ",
        "[2026-03-02 09:15:10] ",
        "\x1b[0;32mI (310) bench: ",
        "[00:00:01.234,567] <inf> main: ",
    ])
}

/// `time` in the unit that has `places` decimals, with its thousands set off.
fn written(time: u32, places: u32, decimal: char, thousands: &str) -> String {
    let (whole, fraction) = (time / 10u32.pow(places), time % 10u32.pow(places));
    let digits = whole.to_string();
    let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
    let whole = groups.collect::<Vec<_>>().join(thousands);
    if places == 0 { whole } else { format!("{whole}{decimal}{fraction:00$}", places as usize) }
}

proptest! {
    #![proptest_config(ProptestConfig {
        failure_persistence: None,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        ..ProptestConfig::default()
    })]

    #[test]
    fn tables_read_back_or_ask_for_the_decimal_mark(
        rows in rows(),
        saving in saving(),
        delimiter in select(&[",", ", ", ";", "\t", " | ", "   "]),
        (column, places) in
            select(&[("time_us", 0), ("Time (µs)", 0), ("DURATION_MS", 3), ("elapsed [s]", 6)]),
        (decimal, thousands) in select(&[('.', ""), (',', ""), ('.', ","), (',', "."), (',', " ")]),
        order in Just([0, 1, 2, 3]).prop_shuffle(),
        title in select(&["", "Timing results", "Exported 2026-03-02\n"]),
        quoted: bool,
        repeats_header: bool,
    ) {
        let line = |cells: [&str; 4]| {
            let quote = |cell: &str| {
                if quoted || cell.contains(',') && delimiter.contains(',') {
                    format!("\"{cell}\"")
                } else {
                    cell.into()
                }
            };
            order.map(|index: usize| quote(cells[index])).join(delimiter)
        };
        let header = line(["Scheme", "op", column, "heap_bytes"]);
        let mut lines: Vec<String> =
            title.split('\n').map(String::from).chain([header.clone()]).collect();
        for &(operation, time) in &rows {
            lines.push(line([
                "ML-KEM-512",
                OPERATIONS[operation],
                &written(time, places, decimal, thousands),
                "440",
            ]));
            lines.extend((repeats_header && time % 5 == 0).then(|| header.clone()));
        }
        let mark = if decimal == '.' { DecimalMark::Point } else { DecimalMark::Comma };
        let told = flags(|it| it.decimal = Some(mark));
        let name = |operation: &str| format!("ML-KEM-512 {operation}");
        assert_holds(&saving.read(&lines, &told).unwrap(), &rows, name);

        // Untold, `9.935` is taken as the delimiter's habit says, which only the flag can overrule.
        let is_against_habit = places == 0 && thousands == if delimiter == ";" { "," } else { "." };
        match saving.read(&lines, &ReadOptions::default()) {
            Err(error @ ReadError::Ambiguous { .. }) => {
                prop_assert!(error.to_string().contains("--decimal"))
            }
            capture if !is_against_habit => assert_holds(&capture.unwrap(), &rows, name),
            capture => prop_assert!(capture.is_ok()),
        }
    }

    #[test]
    fn logs_read_back(rows in rows(), saving in saving(), prefix in prefix(), noisy: bool) {
        let mut lines =
            vec!["rst:0x1 (POWERON_RESET),boot:0x13".to_owned(), format!("{prefix}# bench")];
        lines.push(format!("{prefix}algorithm,operation,security_level,time_us,run_number"));
        for (run, &(operation, time)) in rows.iter().enumerate() {
            lines.push(format!("{prefix}ML-KEM,{},512,{time},{run}", OPERATIONS[operation]));
            lines.extend((noisy && time % 3 == 0).then(|| format!("{prefix}wifi: retry 3 of 5")));
        }
        let capture = saving.read(&lines, &ReadOptions::default()).unwrap();
        assert_holds(&capture, &rows, |operation| format!("ML-KEM-512 {operation}"));
    }

    #[test]
    fn wide_tables_read_back(
        times in prop::collection::vec(prop::array::uniform3(0..1_000_000u32), 1..30),
        saving in saving(),
        prefix in prefix(),
    ) {
        let mut lines = vec![format!("{prefix}run keygen_us encaps_us decaps_us")];
        lines.extend(
            times.iter().enumerate().map(|(run, [a, b, c])| format!("{prefix}{run} {a} {b} {c}")),
        );
        let rows: Vec<Timing> = times.iter().flat_map(|row| row.iter().copied().enumerate()).collect();
        assert_holds(&saving.read(&lines, &ReadOptions::default()).unwrap(), &rows, str::to_owned);
    }

    #[test]
    fn other_tools_read_back(rows in rows(), saving in saving(), prefix in prefix(), tool in 0..5) {
        let mut rows = rows;
        let each = |rows: &[Timing], line: &dyn Fn(&str, u32) -> String| -> Vec<String> {
            rows.iter().map(|&(operation, time)| line(OPERATIONS[operation], time)).collect()
        };
        let text = match tool {
            0 => each(&rows, &|name, time| format!("{prefix}{name} cycles:\n{prefix}{time}"))
                .join("\n"),
            1 => each(&rows, &|name, time| format!("{prefix}{name}: {time} us")).join("\n"),
            2 => {
                each(&rows, &|name, time| format!("Benchmark{name} \t 1\t{time}000 ns/op\t8 B/op"))
                    .join("\n")
            }
            3 => {
                let runs = each(&rows, &|name, time| {
                    format!(r#"{{"name": "{name}", "real_time": {time}e-3, "time_unit": "ms"}}"#)
                });
                format!("{{\"benchmarks\": [\n{}]}}", runs.join(",\n"))
            }
            _ => {
                rows.iter_mut().for_each(|row| row.0 = 0);
                let times = each(&rows, &|_, time| format!("{time}e-6")).join(",\n");
                format!(r#"{{"results": [{{"command": "keygen", "times": [{times}]}}]}}"#)
            }
        };
        let lines: Vec<String> = text.lines().map(String::from).collect();
        let options = flags(|it| it.clock_mhz = Some(1.0));
        assert_holds(&saving.read(&lines, &options).unwrap(), &rows, str::to_owned);
    }

    /// Whatever part of a row is lost, no value appears that the board did not print.
    #[test]
    fn a_cut_never_invents_a_sample(row in 0..12usize, from in 0..24usize, keeps_line_end: bool) {
        let line = |run: usize| format!("ML-KEM,keygen,512,{},{}\n", 9900 + 7 * (run % 5), run + 1);
        let cut = |run: usize| {
            if run == row {
                line(run)[..from].to_owned() + if keeps_line_end { "\n" } else { "" }
            } else {
                line(run)
            }
        };
        let text = "algorithm,operation,security_level,time_us,run_number\n".to_owned()
            + &(0..12).map(cut).collect::<String>();
        let capture =
            from_bytes("a.log", text.as_bytes(), &ReadOptions::default()).unwrap();
        let values: Vec<f64> = capture.series().iter().flat_map(|one| one.values().to_vec()).collect();
        let lone = capture.warnings().iter().filter(|warning| warning.kind == WarningKind::LoneRow);
        prop_assert_eq!(capture.series().len(), 1 + lone.count());
        prop_assert!(
            values.len() >= 10 && values.iter().all(|value| (9900.0..9930.0).contains(value))
        );
        let is_reported =
            capture.warnings().iter().any(|warning| warning.line.is_some());
        prop_assert!(is_reported || values.len() == 12 || from == 0, "{:?}", capture.warnings());
    }
}
