//! Rows that name their own fields: pairs, JSON objects, and the groups of `--pattern`.

use super::changed;
use super::flags;
use super::{assert_reads, from_bytes};
use pqstat::ingest::{InputUnit, ReadOptions};

#[test]
fn pairs_read_in_any_punctuation() {
    let rows = |form: &str| form.replace("{}", "7") + "\n" + &form.replace("{}", "9.5") + "\n";
    for form in [
        "op=sign time_us={}",
        "op = sign, time_us = {}",
        "op=\"sign\";note=\"a b=c\";time={} us",
        "time_us={}\top=sign",
        "op:sign time_us:{}",
        "op: sign, time (us): {}",
        "I (310) bench: op=sign at=12:00:01 time_us={}",
        "sign time_us={}",
        &format!("op=sign sig={}== time_us={{}}", "ab".repeat(2420)),
        "op=sign,time_us={},OK",
        "Run 1: sign_us={}",
        "ROW|op=sign|time_us={}|",
        "{\"op\": \"sign\", \"time_us\": {}}",
        "09:15:10.001 -> result {\"params\": {\"op\": \"sign\"}, \"time_us\": \"{}\", \"tags\": []}",
    ] {
        assert_reads(&ReadOptions::default(), &[(&rows(form), "sign = 7 9.5 us")]);
    }
}

#[test]
fn each_kind_of_record_is_a_table() {
    assert_reads(
        &ReadOptions::default(),
        &[
            ("keygen_us=7\nsign_ms=9\nkeygen_us=8\n", "keygen = 7 8 us; sign = 9000 us"),
            ("keygen: 7 us, sign: 9 us\n", "keygen = 7 us; sign = 9 us"),
            ("timer_us=1\nt_us=7\nt_us=8\nruns=2 elapsed_s=1\n", "run = 7 8 us"),
            ("op=a t_us=7\nop=b t_us=9 iterations=2\nop=a heap=4\n", "a = 7 us; b = 9 us"),
            ("WARM op=a t_us=9\nROW op=a t_us=7\nEND op=a\n", "a [WARM] = 9 us; a [ROW] = 7 us"),
            ("board=x\nt_us=7\nt_us=8\nboard=y\nt_us=9\n", "run [x] = 7 8 us; run [y] = 9 us"),
            ("[ref] op=a t_us=7\n[m4] op=a t_us=5\n", "a [ref] = 7 us; a [m4] = 5 us"),
            ("ref {\"sign_us\": 7}\nm4 {\"sign_us\": 5}\n", "sign [ref] = 7 us; sign [m4] = 5 us"),
            ("sign #1: t_us=7\nsign #2: t_us=8\n", "sign = 7 8 us"),
            ("level=info op=sign t_us=7\n", "sign = 7 us"),
            (
                "op=sign i=1 t_us=7\nop=sign i=2 t_us=9\nop=sign t_us=16 mean_us=8\n",
                "sign = 7 9 us",
            ),
            (
                "op=sign t_us=7\nop=sign t_us=9\nop=sign n=2 elapsed_us=20\n",
                "sign = 7 9 us; sign [elapsed_us] = 20 us",
            ),
            ("op=a mean_us=7 sd_us=1\n", "error: aggregates only"),
            ("duration_s=5\nwarmup_ms=3\n", "error: no samples"),
            ("# clock_measured_hz: 2000000\nop=a cycles=14\n", "a = 7 us"),
        ],
    );
}

#[test]
fn pairs_do_not_take_over_other_formats() {
    assert_reads(
        &ReadOptions::default(),
        &[
            ("op,config,time_us\na,t=3,7\na,t=3,8\n", "a = 7 8 us"),
            ("runs=2 delay_ms=5\n7\n8\n", "run = 7 8"),
            ("sign: 7 us\nheap=4 stack=2\nheap=4 stack=2\n", "sign = 7 us"),
            ("ML-DSA-44: sign time: 7 us\n", "ML-DSA-44: sign = 7 us"),
        ],
    );
}

#[test]
fn a_damaged_record_is_reported_by_line() {
    let pairs =
        ["op=sign t_us=7", "op=sign t_us=", "op=sign", "t_us=7", "op=sign t_us=7op=sign t_us=7"];
    let objects = [
        r#"{"op":"sign","t_us":7}"#,
        r#"{"op":"sign","t_us":null}"#,
        r#"{"op":"si"#,
        r#"gn","t_us":7}"#,
        r#"{"op":"si{"op":"sign","t_us":7}"#,
    ];
    for [row, damaged @ ..] in [pairs, objects] {
        for line in damaged {
            let text = [row, row, line, row, row, ""].join("\n");
            assert_reads(&ReadOptions::default(), &[(&text, "sign = 7 7 7 7 us; bad line 3")]);
            let strict = flags(|it| it.strict = true);
            assert_reads(&strict, &[(&text, "error: run.txt:3: ")]);
        }
    }
}

#[test]
fn a_kind_may_begin_anywhere_and_keeps_its_positions() {
    for first in [999, 1000, 1999, 2000] {
        let text = "a_us=7\n".repeat(first) + &"b_us=9\na_us=7\n".repeat(3);
        let capture = from_bytes("a", text.as_bytes(), &ReadOptions::default()).unwrap();
        assert_eq!(super::positions(&capture.series()[1]), [0, 2, 4].map(|at| at + first as u32));
        assert_eq!(capture.series()[0].values().len(), first + 3);
    }
}

#[test]
fn records_may_be_one_document() {
    assert_reads(
        &ReadOptions::default(),
        &[
            ("[\n{\"t_us\": 9.935},\n{\"t_us\": 8}\n]\n", "run = 9.935 8 us"),
            ("{\n\"t_us\": 7\n}\n{\n\"t_us\": 8\n}\n", "run = 7 8 us"),
            (r#"{"unit": "ms", "total_s": 1, "results": [{"op": "a", "time": 7}]}"#, "a = 7000 us"),
            (r#"[{"t_us": 7}]"#, "run = 7 us"),
            (r#"[{"t_us": 7}, 5, {"t_us": 8}]"#, "run = 7 8 us; bad line 2"),
            (r#"[{"op": "a", "mean_us": 7}]"#, "error: aggregates only"),
            (r#"{"duration_s": 5}"#, "error: no raw samples"),
            (r#"[{"t_us": 7}, {"t_u"#, "error: invalid JSON"),
        ],
    );
}

#[test]
fn an_array_of_times_is_a_column() {
    assert_reads(
        &ReadOptions::default(),
        &[
            (r#"[{"op": "a", "n": 2, "mean_us": 8, "times_us": [7, 9.935]}]"#, "a = 7 9.935 us"),
            (r#"{"unit": "ms", "results": [{"op": "a", "times": [7, 8]}]}"#, "a = 7000 8000 us"),
            (r#"{"keygen_us": [7, 8], "sign_us": [9]}"#, "keygen = 7 8 us; sign = 9 us"),
            (r#"{"keygen": {"times_us": [7, 8], "ci_us": [1, 2]}}"#, "keygen = 7 8 us"),
            (r#"{"op": ["a", "b"], "t_us": [7, 9]}"#, "a = 7 us; b = 9 us"),
            (r#"{"start_us": [1, 11], "end_us": [8, 20]}"#, "run = 7 9 us"),
            ("{\"t_us\": [7, 8]}\n{\"t_us\": [9]}\n", "run = 7 8 9 us"),
            ("op=a times_us=[7, 8]\nop=b times_us=[9]\n", "a = 7 8 us; b = 9 us"),
            (r#"[{"t_us": [7, "oops, 5", 8]}]"#, "run = 7 8 us; bad line 1"),
            (r#"{"start": "9:00:00", "end": "9:05:00", "t_us": [7, 8]}"#, "run = 7 8 us"),
            // No figure beside an array is repeated for each of its items.
            (r#"[{"t_us": 7, "heap": [1, 2]}]"#, "run = 7 us"),
            (r#"[{"start_us": 1, "end_us": 8, "heap": [1, 2]}]"#, "run = 7 us"),
            (r#"[{"op": "a", "total_us": 15, "times_us": [7, 8]}]"#, "error: --time-column"),
            (r#"[{"op": "a", "mean_us": 7, "range_us": [6, 9]}]"#, "error: aggregates only"),
        ],
    );
}

#[test]
fn a_pattern_names_the_columns_of_any_log() {
    let by = |pattern: &str| flags(|it| it.pattern = Some(pattern.into()));
    let log = "boot\n[09:15:10] sign done in 7.5\nheap 440\n[09:15:11] verify done in 2\n";
    for pattern in
        [r"^(?<op>\w+) done in (?<time_ms>\S+)$", r"^\[.*\] (?P<op>\w+) \D+(?P<ms>[\d.]+)"]
    {
        assert_reads(&by(pattern), &[(log, "sign = 7500 us; verify = 2000 us")]);
    }
    for (pattern, expected) in [
        (r"(?<op>\w+) done in (?<time_ms>\d+)", "verify = 2000 us; bad line 2"),
        (r"(?<op>\w+) done", "error: no column is a duration"),
        (r"took (?<time>\d+)", "error: no line matches"),
        (r"in (\d+)", "error: no group has a name"),
        (r"in (?<time>\d+", "error: unclosed group"),
    ] {
        assert_reads(&by(pattern), &[(log, expected)]);
    }
    let cycles = changed(by(r"(?<value>\d+)!"), |it| it.unit = Some(InputUnit::Cycles));
    assert_reads(&cycles, &[("a 7!\nb 8!\n", "run = 7 8 cycles")]);
}
