//! What other benchmark tools write.

use super::flags;
use super::{assert_reads, from_bytes};
use pqstat::ingest::{InputUnit, ReadOptions};
use pqstat::model::WarningKind;

fn is_batched(text: &str) -> bool {
    let capture = from_bytes("run.txt", text.as_bytes(), &ReadOptions::default()).unwrap();
    capture.warnings().iter().any(|warning| warning.kind == WarningKind::BatchMeans)
}

#[test]
fn each_mode_of_jmh_gives_the_time_of_a_call() {
    let jmh = |mode: &str, threads: u32, metric: &str| {
        format!(
            r#"[{{"benchmark": "a", "mode": "{mode}", "threads": {threads}, "primaryMetric": {{"scoreError": "NaN", {metric}}}}}]"#
        )
    };
    for (text, expected, batched) in [
        (
            jmh("avgt", 2, r#""scoreUnit": "ns/op", "rawData": [[7000], [8000]]"#),
            "a = 7 8 us",
            true,
        ),
        (jmh("thrpt", 1, r#""scoreUnit": "ops/ms", "rawData": [[125, 250]]"#), "a = 8 4 us", true),
        (jmh("thrpt", 2, r#""scoreUnit": "ops/ms", "rawData": [[250]]"#), "a = 8 us", true),
        (jmh("ss", 1, r#""scoreUnit": "us/op", "rawData": [[7]]"#), "a = 7 us", false),
        (
            jmh("sample", 1, r#""scoreUnit": "us/op", "rawDataHistogram": [[[[7, 2]], [[9, 1]]]]"#),
            "a = 7 7 9 us",
            false,
        ),
    ] {
        assert_reads(&ReadOptions::default(), &[(&text, expected)]);
        assert_eq!(is_batched(&text), batched, "{text}");
    }
    assert_reads(
        &ReadOptions::default(),
        &[
            (&jmh("avgt", 1, r#""scoreUnit": "us/op", "score": 7"#), "error: aggregates only"),
            (&jmh("avgt", 1, r#""scoreUnit": "min/op", "rawData": [[7]]"#), "error: -tu us"),
            (
                &jmh("sample", 1, r#""scoreUnit": "us/op", "rawDataHistogram": [[[[7, 1e12]]]]"#),
                "error: 250 million",
            ),
        ],
    );
}

#[test]
fn pythons_tools_give_raw_times_or_say_how() {
    let pyperf = r#"{"metadata": {"loops": 8}, "benchmarks": [
        {"metadata": {"name": "a"}, "runs": [{"warmups": [[1, 9]]}, {"values": [7e-6]}]},
        {"metadata": {"name": "b", "unit": "byte"}, "runs": [{"values": [4096]}]}]}"#;
    let pytest = |stats: &str| {
        let test = |file| {
            format!(
                r#"{{"name": "t", "fullname": "{file}::t", "params": null, "stats": {{"rounds": 1, {stats}}}}}"#
            )
        };
        format!(r#"{{"benchmarks": [{}, {}]}}"#, test("a.py"), test("b.py"))
    };
    let raw = pytest(r#""iterations": 10, "data": [7e-6]"#);
    assert_reads(
        &ReadOptions::default(),
        &[
            (pyperf, "a = 7 us"),
            (&pyperf.replace("\"loops\": 8", "\"unit\": \"byte\""), "error: which is no time"),
            (&raw, "t [a.py] = 7 us; t [b.py] = 7 us"),
            (&pytest(r#""mean": 7e-6"#), "error: --benchmark-save-data"),
        ],
    );
    assert!(is_batched(pyperf) && is_batched(&raw));
}

#[test]
fn google_benchmarks_tables_hold_batch_means_and_aggregates() {
    let console = |rows: &str| {
        format!(
            "Run on (2 X 2500 MHz CPU s)\n-------\nBenchmark  Time  CPU  Iterations\n-------\n{rows}\
             f<a, 2>_mean   7.5 us   6.5 us   2\nf<a, 2>_cv   9.43 %   10.9 %   2\nf<a, 2>_BigO  0.5 N  0.5 N\n"
        )
    };
    let csv = |rows: &str| {
        format!(
            "name,iterations,real_time,cpu_time,time_unit,label,\"setup_us\"\n{rows}\
             \"f<a, 2>_mean\",2,7.5,6.5,us,,1\n\"f<a, 2>_cv\",2,0.09,0.1,,,1\n"
        )
    };
    let rows =
        "f<a, 2>   7.00 us   6.00 us   1000 bytes=1k/s\nf<a, 2>   8000 ns   7000 ns   1000\n";
    let texts =
        [console(rows), csv("\"f<a, 2>\",1000,7,6,us,,1\n\"f<a, 2>\",1000,8000,7000,ns,,1\n")];
    for (text, cpu) in texts.iter().zip(["CPU", "cpu_time"]) {
        assert_reads(&ReadOptions::default(), &[(text, "f<a, 2> = 7 8 us")]);
        let cpu = flags(|it| it.time_column = Some(cpu.into()));
        assert_reads(&cpu, &[(text, "f<a, 2> = 6 7 us")]);
        assert!(is_batched(text));
    }
    assert_reads(
        &ReadOptions::default(),
        &[
            (&console(""), "error: --benchmark_repetitions"),
            (&csv(""), "error: --benchmark_repetitions"),
            (&console(&format!("{rows}g  ERROR OCCURRED: 'no'\n")), "f<a, 2> = 7 8 us; bad line 7"),
        ],
    );
}

#[test]
fn criterion_may_have_counted_cycles() {
    let cycles = flags(|it| it.unit = Some(InputUnit::Cycles));
    assert_reads(&cycles, &[(r#"{"iters": [2], "times": [4000]}"#, "run = 2000 cycles")]);
}

#[test]
fn rs_row_names_need_no_name() {
    assert_reads(
        &ReadOptions::default(),
        &[
            ("\"op\" \"time (us)\"\n\"1\" \"a b\" 7\n\"5\" \"a b\" 8\n", "a b = 7 8 us"),
            ("\"op\",\"t_us\"\n\"1\",\"a\",7\n\"op\",\"t_us\"\n\"1\",\"a\",8\n", "a = 7 8 us"),
            ("\"t_us\"\n\"1\" 935\n\"2\" 947\n", "run = 935 947 us"),
            ("\"V1\" \"V2\"\n\"1\" \"X\" 7\n\"2\" \"Y\" 8\n", "run [X] = 7; run [Y] = 8"),
            ("op\tt_us\n1\ta\t7\n2\ta\t8\n", "a = 7 8 us"),
            ("  op t_us\n1  a    7\n2  a    8\n", "a = 7 8 us"),
            ("run t_us\n1 9 935\n2 9 947\n", "error: no header names"),
        ],
    );
}

#[test]
fn a_start_and_an_end_give_a_duration() {
    assert_reads(
        &ReadOptions::default(),
        &[
            ("op,start_us,end_us\na,10,17\na,20,29\na,40,3\n", "a = 7 9 us; bad line 4"),
            ("Start Time (s);Stop Time (s)\n1772442910,123456;1772442910,123463\n", "run = 7 us"),
            ("ts_begin_ns,ts_end_ns\n1772442910123456789,1772442910123463790\n", "run = 7.001 us"),
            ("sign_start,sign_end,verify_start,verify_end\n1,8,8,10\n", "sign = 7; verify = 2"),
            ("start_us,end_us,time_us\n10,17,5\n", "run = 5 us"),
            ("start_us,end_us,min_free_heap\n10,17,4096\n", "run = 7 us"),
            ("start_us,end_ms\n10,17\n", "error: no column is a duration"),
            ("heap_before,heap_after\n10,17\n20,29\n", "error: no column is a duration"),
            ("op,before_us,after_us\na,9,7\n", "a before = 9 us; a after = 7 us"),
            ("t0_us,t1_us\n10,17\n20,29\n30,38\n", "run = 7 9 8 us"),
            ("before_us,after_us\n10,17\n20,29\n30,38\n", "run = 7 9 8 us"),
            (
                "before_us,after_us\n10,17\n11,19\n12,18\n",
                "before = 10 11 12 us; after = 17 19 18 us",
            ),
        ],
    );
    let in_ms = flags(|it| it.unit = Some(InputUnit::Milliseconds));
    assert_reads(&in_ms, &[("start,end,value\n10,17,5\n", "run = 5000 us")]);
}

#[test]
fn a_start_and_an_end_may_be_dates_or_times_of_day() {
    for instant in [
        "2026-03-02T09:15:10.{}",
        "2026-03-02 09:15:10.{}",
        "2026-03-02t09:15:10.{}z",
        "2026-03-02 09:15:10.{}+01:00",
        "2026-03-02 09:15:10.{} +0100",
        "9:15:10.{}",
    ] {
        let at = |fraction| instant.replace("{}", fraction);
        let spans = [[at("1"), at("100007")], [at("200000"), at("200009500")]];
        for (header, row) in [
            ("start,end\n", "{s},{e}"),
            ("Timings\n\nStart Time\tEnd Time\n", "{s}\t{e}"),
            ("run;t0;t1\n", "1;{s};{e}"),
            ("", r#"{"started_at": "{s}", "finished_at": "{e}"}"#),
        ] {
            let rows = spans.iter().map(|[s, e]| row.replace("{s}", s).replace("{e}", e) + "\n");
            let text = header.to_owned() + &String::from_iter(rows);
            assert_reads(&ReadOptions::default(), &[(&text, "run = 7 9.5 us")]);
        }
    }
    let after =
        |row: &str| format!("op,start,end\na,23:59:58,23:59:59\n{row}\na,0:00:01,0:00:03\n");
    let twice = |row: &str| format!("start;end\n{row}\n{row}\n");
    let damaged = "a = 1000000 2000000 us; bad line 3";
    assert_reads(
        &ReadOptions::default(),
        &[
            (&twice("2026-03-02 23:59:59,9;2026-03-03 00:00:00,1"), "run = 200000 200000 us"),
            (
                &twice("2026-03-29T01:59:59.9+01:00;2026-03-29T03:00:00+02:00"),
                "run = 100000 100000 us",
            ),
            (&after("a,23:59:59,0:00:00"), damaged),
            (&after("b,23:59:59"), damaged),
            (&after("a,5,0:00:01"), damaged),
            (&after("a,0:00:00,2026-03-02 00:00:01"), damaged),
            ("op,start,end\na,15:10,15:12\n", "error: such as 9935 or 2026-03-02 09:15:10.123"),
            ("start,end,time_us\n9:15:10,9:15:11,5\n", "run = 5 us"),
            ("start,end,mean_us\n9:15:10,9:15:11,5\n9:15:12,9:15:13,6\n", "error: aggregates only"),
            (
                "Date,Start,End\n2026-03-02,9:00:00,9:05:00\n\nrun,time_us\n1,7\n2,8\n",
                "run = 7 8 us",
            ),
            (
                "run,time_us\n1,7\n2,8\n\nDate,Start,End\n2026-03-02,9:00:00,9:05:00\n",
                "run = 7 8 us",
            ),
        ],
    );
}
