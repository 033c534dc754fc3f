//! One small text for each rule of docs/formats.md.

use super::flags;
use super::{assert_reads, from_bytes, shown};
use pqstat::ingest::{DecimalMark, InputUnit, ReadOptions};

#[test]
fn headers_are_found() {
    assert_reads(
        &ReadOptions::default(),
        &[
            ("Timing results (ms),,\nalg,op,time_us\nA,b,7\n", "A b = 7 us"),
            ("Date,Time\n2026,5\n\nalg,op,time_us\nA,b,7\nA,b,8\n", "A b = 7 8 us"),
            ("Runs,30\nop,time_us\nb,7\n", "b = 7 us"),
            ("sep=;\nop;time_us\nb;7\n", "b = 7 us"),
            ("op,time\n,ms\nb,7\n", "b = 7000 us"),
            ("keygen,sign\nms,us\n1,2\n", "keygen = 1000 us; sign = 2 us"),
            (",op,time_us\n0,b,7\n1,b,8\n", "b = 7 8 us"),
            ("# run time_us\n1 7\n2 5\n", "run = 7 5 us"),
            ("#,time_us\n1,7\n2,5\n", "run = 7 5 us"),
            ("| op | Time (ms) |\n|---|---|\n| b | 7 |\n", "b = 7000 us"),
            ("op       Time (ms)\nkey gen  7.5\n", "key gen = 7500 us"),
            ("Measuring time\nRun 1\nop,time_us\nb,7\nb,8\n", "b = 7 8 us"),
            ("CSV,op,time_us\nCSV,b,7\n", "b = 7 us"),
            ("op,time_us\nCSV,b,7\nCSV,b,8\n", "b = 7 8 us"),
            ("op,time_us\nx,b,7\nx,b,8\n", "error: --columns"),
            ("run,time_ms\n1,9,935\n2,9,947\n", "error: 3 fields"),
            ("A,b,512,7,1\nA,b,512,9,2\nA,b,512,5,3\n", "A-512 b = 7 9 5 us"),
            ("A,b,512,1,7\nA,b,512,2,9\nA,b,512,3,5\n", "error: --columns"),
            ("algorithm,operation,security_level,time_us,run_number\n", "error: no data rows"),
            ("op,t_us\n[ref] b,7\n[m4] b,5\n", "[ref] b = 7 us; [m4] b = 5 us"),
            ("op,t_us\n[INFO] b,7\n[09:15:10] b,5\n", "b = 7 5 us"),
            ("[bench] op,t_us\n[bench] b,7\n", "b = 7 us"),
            ("hello\nworld\n", "error: no samples"),
        ],
    );
}

#[test]
fn a_log_may_hold_several_tables() {
    assert_reads(
        &ReadOptions::default(),
        &[
            ("op,time_us,run\nb,7,1\nb,8,2\nop,run,time_ms\nb,3,9\n", "b = 7 8 9000 us"),
            ("op,time_us\nb,7\nb,8\nop,stack_bytes\nb,6248\n", "b = 7 8 us"),
            ("op,stack_bytes\nb,6248\nc,1\nop,time_us\nb,7\n", "b = 7 us"),
            ("op,time_us\nb,7\nb,8\nop,mean_us,sd_us\nb,7.5,0.7\n", "b = 7 8 us"),
            ("keygen_us\n7\n8\nsign_us\n90\n", "keygen = 7 8 us; sign = 90 us"),
        ],
    );
}

#[test]
fn columns_are_chosen_by_meaning() {
    assert_reads(
        &ReadOptions::default(),
        &[
            ("op,time_us,cycles\nb,8,1000\n", "b = 8 us"),
            ("op,time_us,time_ms\nb,9935,9.9\n", "b = 9935 us"),
            ("op,time_us,duration_ms\nb,5000000,9.9\n", "error: --time-column"),
            ("millis,keygen_us\n100,7\n200,5\n", "keygen = 7 5 us"),
            ("op,Cycles (x1000)\nb,5\n", "b = 5"),
            ("op,time_us,hash_us\nb,8,3\n", "b = 8 us"),
            ("op,time_us,elapsed_us\nb,8,3\n", "error: --time-column"),
            ("op,wall_us,cpu_us\nb,8,3\n", "error: --time-column"),
            ("op,value,unit\nb,8,ms\nc,9,cycles\nd,4,bytes\n", "b = 8000 us; c = 9 cycles"),
            ("op,time\nb,8 ms\nb,9.5us\n", "b = 8000 9.5 us"),
            ("time,op,latency\n09:15:10,b,8\n", "b = 8"),
            ("time\top\tdur_us\n09:15:10\tb\t8\n", "b = 8 us"),
            ("time_ms,latency_us\n10,7\n20,5\n30,7\n40,6\n50,7\n60,5\n", "run = 7 5 7 6 7 5 us"),
            (
                "time_ms,heap\n10,7\n20,5\n30,7\n40,6\n50,7\n60,5\n",
                "error: as a clock reading does",
            ),
            ("heap_bytes\n440\n440\n", "error: no column is a duration"),
            ("op,mean_us,sd_us\nb,7.5,0.7\n", "error: aggregates only"),
            (
                "op | Iterations | Total time (s) | Time (us): mean\nb | 9 | 3.0 | 7.5\n",
                "error: aggregates only",
            ),
            (
                "alg,keygen_us,keygen_cycles,sign_us\nA,1,125,N/A\nB,2,250,3\n",
                "A keygen = 1 us; B keygen = 2 us; B sign = 3 us",
            ),
            ("was,wie,Zeit (ms)\nkyber512,keypair,7\n", "kyber512 keypair = 7000 us"),
            (
                "alg,level,op,t_us\nML-DSA-44,2,b,7\nML-KEM,ML-KEM-512,b,7\n",
                "ML-DSA-44 b = 7 us; ML-KEM-512 b = 7 us",
            ),
            ("board,op,t_us\n1,b,7\n2,b,9\n", "b [board=1] = 7 us; b [board=2] = 9 us"),
            ("build,chip,op,t_us\nref,x,b,7\nm4,x,b,9\n", "b [ref] = 7 us; b [m4] = 9 us"),
            ("op,t_us\nKeyGen,7\nkeygen.,8\nｋｅｙｇｅｎ,9\n", "KeyGen = 7 8 9 us"),
            (
                "HEAD,op,t_us\nROW,b,7\nMEM,440\nROW,b,8\nWARM,b,9\n",
                "b [ROW] = 7 8 us; b [WARM] = 9 us",
            ),
        ],
    );
}

#[test]
fn marks_in_numbers_are_never_guessed() {
    assert_reads(
        &ReadOptions::default(),
        &[
            ("op;time_ms\nb;9,935\n", "b = 9935 us"),
            ("op;time_us\nb;9.935\n", "error: --decimal"),
            ("op;time_ms\nb;9.935\nb;9.94\n", "b = 9935 9940 us"),
            ("op,time_us\nb,\"9,935\"\n", "error: --decimal"),
            ("op,time_us\nb,\"9,935\"\nb,\"9,935.5\"\n", "b = 9935 9935.5 us"),
            ("op;cycles\nb;241.875\n", "b = 241875 cycles"),
            ("op,cycles\nb,241.875\n", "b = 241.875 cycles"),
            ("op\ttime_us\nb\t9\u{a0}935\n", "b = 9935 us"),
            ("time_ms\n9,94\n9,935\n", "run = 9940 9935 us"),
            ("9,935\n9,947\n", "error: --decimal"),
        ],
    );
    let comma = flags(|it| it.decimal = Some(DecimalMark::Comma));
    assert_reads(
        &comma,
        &[("9,935\n9,947\n", "run = 9.935 9.947"), ("op;t_us\nb;9.935\n", "b = 9935 us")],
    );
}

#[test]
fn damaged_rows_are_reported_by_line() {
    let rows = "A,keygen,7\nA,keygen,8\n";
    let around = |line: &str| format!("alg,op,time_us\n{rows}{line}\n{rows}");
    let damaged = [
        "A,keygen,NaN",
        "A,keygen,inf",
        "A,keygen,-3",
        "A,keygen,",
        "A,keygen,1e999",
        "A,keygen,9\u{fffd}5",
        "A,key",
        ",,7",
        "A,keygen,#DIV/0!",
        "--- 5 messages dropped ---",
    ];
    for line in damaged {
        assert_reads(
            &ReadOptions::default(),
            &[(&around(line), "A keygen = 7 8 7 8 us; bad line 4")],
        );
        let strict = flags(|it| it.strict = true);
        assert_reads(&strict, &[(&around(line), "error: run.txt:4: ")]);
    }
    for (scheme, operation) in [("A", "kegen"), ("AA", "keygen"), ("end of a cell\"", "keygen")] {
        let expected = format!("A keygen = 7 8 7 8 us; {scheme} {operation} = 7 us; lone line 4");
        let strict = flags(|it| it.strict = true);
        assert_reads(&strict, &[(&around(&format!("{scheme},{operation},7")), &expected)]);
    }
    for line in ["", ",,", "Total,,30", "load:0x3fff0030,len:1184", "# note", "alg,op,time_us"] {
        assert_reads(&ReadOptions::default(), &[(&around(line), "A keygen = 7 8 7 8 us")]);
    }
    assert_reads(
        &ReadOptions::default(),
        &[
            ("run,t_us\n1,7\n2,8\n3,6\n,21\n", "run = 7 8 6 us; bad line 5"),
            ("who,t_us\nme,7\nme,8\nme,7\nme,8\nAverage,7.5\n", "run = 7 8 7 8 us"),
            ("7\nNaN\n8\n#N/A\n9\ndone\n", "run = 7 8 9; bad line 2; bad line 4"),
            ("9935\n9947\n9921\n9940\n9928\n99", "run = 9935 9947 9921 9940 9928; bad line 6"),
            ("9935\n9947\n9921\n9940\n9928\n9952", "run = 9935 9947 9921 9940 9928 9952"),
        ],
    );
}

#[test]
fn flags_settle_what_a_file_leaves_open() {
    let options = flags(|it| {
        it.time_column = Some("X".into());
        it.unit = Some(InputUnit::Milliseconds);
        it.group_by = vec!["who".into()];
    });
    assert_reads(
        &options,
        &[
            ("who,x\na,1\nb,2\n", "a = 1000 us; b = 2000 us"),
            ("op,who,x\nc,a,1\n", "c [a] = 1000 us"),
            ("who,y\na,1\n", "error: no column `X` for --time-column; the columns are `who`, `y`"),
            ("x,y\n1,1\n", "error: no column `who` for --group-by"),
        ],
    );
    let unit = flags(|it| it.unit = Some(InputUnit::Cycles));
    assert_reads(
        &unit,
        &[("t_us,cycles\n8,1000\n", "run = 1000 cycles"), ("t_us\n8\n", "error: --unit")],
    );
    let columns = flags(|it| it.columns = vec!["op".into(), "t_us".into()]);
    assert_reads(&columns, &[("a b\nc 7\n", "c = 7 us"), ("a,b,7\n", "error: 3 fields")]);
    let chosen = flags(|it| {
        it.select = vec!["K*".into()];
        it.skip_first = 1;
    });
    assert_reads(
        &chosen,
        &[
            ("keygen_us,sign_us\n1,2\n3,4\n", "keygen = 3 us"),
            ("sign_us\n1\n2\n", "error: the series are `sign`"),
            ("keygen_us\n1\n", "error: leaves no samples"),
        ],
    );
    let noisy = b"\xff\xfeop,t_us\nb,7\n";
    assert!(shown(from_bytes("a", noisy, &ReadOptions::default())).contains("--encoding utf-8"));
    let utf8 = flags(|it| it.encoding = Some("utf-8".into()));
    assert_eq!(shown(from_bytes("a", noisy, &utf8)), "b = 7 us");
    let windows = flags(|it| it.encoding = Some("windows-1252".into()));
    assert_eq!(shown(from_bytes("a", b"op;t_us\ncl\xe9;9\xa0935\n", &windows)), "clé = 9935 us");
}

#[test]
fn other_tools_give_raw_samples_or_say_how() {
    assert_reads(
        &ReadOptions::default(),
        &[
            (
                "sign cycles:\n7\nsign stack usage:\n900\nsign cycles:\nverify cycles:\n3\n",
                "sign = 7 cycles; verify = 3 cycles; bad line 5",
            ),
            (
                "Run 1: sign time: 7 ms\nRun 2: sign time: 8 ms\nAverage: 7.5 ms\nheap: 440\n",
                "sign = 7000 8000 us",
            ),
            (
                "pkg: a\nBenchmarkX-8 1 5 ns/op\npkg: b\nBenchmarkX-8 1 7 ns/op\nBenchmarkX-8 1 7 ns\n",
                "X-8 [a] = 0.005 us; X-8 [b] = 0.007 us; bad line 5",
            ),
            (r#"{"results": [{"command": "a", "mean": 1}]}"#, "error: --export-json"),
            (
                r#"{"results": [{"command": "a", "times": [1]}, {"command": "a", "times": [2]}]}"#,
                "a = 1000000 us; a [2] = 2000000 us",
            ),
            (
                r#"{"benchmarks": [{"name": "a", "real_time": 1, "time_unit": "us"}, {"name": "a_cv", "real_time": NaN}]}"#,
                "a = 1 us",
            ),
            (
                r#"{"benchmarks": [{"name": "a", "error_occurred": true, "error_message": "no"}]}"#,
                "error: failed",
            ),
            ("Keygen took 9935 us\nKeygen took 9.9 ms\n", "Keygen = 9935 9900 us"),
            (r#"{"iters": [1, 2], "times": [1000]}"#, "error: do not pair"),
            (r#"{"iters": [0, 2], "times": [1000, 4000]}"#, "run = 2 us; bad line 0"),
            (r#"{"iters": [1], "times": [10"#, "error: invalid JSON"),
            (r#"{"mean": {"point_estimate": 1}}"#, "error: sample.json"),
        ],
    );
}

#[test]
fn a_garbled_name_is_kept_and_reported_in_every_text_format() {
    for (header, row, expected) in [
        ("op,t_us", "sign,7", "sign = 7 7 7 7 us; si\u{fffd}gn = 7 us; lone line 4"),
        ("", "sign cycles: 7", "sign = 7 7 7 7 cycles; si\u{fffd}gn = 7 cycles; lone line 4"),
        ("", "Benchmarksign 1 7000 ns/op", "sign = 7 7 7 7 us; si\u{fffd}gn = 7 us; lone line 4"),
    ] {
        let text = [header, row, row, &row.replace("sign", "si\x16gn"), row, row, ""].join("\n");
        assert_reads(&ReadOptions::default(), &[(&text, expected)]);
    }
}

#[test]
fn each_limit_is_named() {
    let table = |rows: usize, row: &dyn Fn(usize) -> String| {
        "op,t_us\n".to_owned() + &(0..rows).map(row).collect::<String>()
    };
    assert_reads(
        &ReadOptions::default(),
        &[
            (
                &table(2, &|row| format!("{},7\n", "b".repeat(1 + row * 2_000_000))),
                "error: 1 MiB in a line",
            ),
            (&table(1, &|_| format!("{},7\n", "b".repeat(5000))), "error: in a series name"),
            (&table(10_001, &|row| format!("b{row},7\n")), "error: 10,000 series"),
            (
                &format!("t_us{}\n7{}\n", ",x".repeat(5000), ",1".repeat(5000)),
                "error: 4,096 columns",
            ),
            (&format!("{{\"a\": {}", "[".repeat(100_000)), "error: 64 levels"),
        ],
    );
}

#[test]
fn lines_are_counted_across_blocks() {
    let row = |run: usize| {
        format!(
            "ML-KEM,keygen,512,{},{run}\r\n",
            if run == 70_000 { "x".into() } else { run.to_string() }
        )
    };
    let rows: String = (1..=80_000).map(row).collect();
    let text = format!(
        "algorithm,operation,security_level,time_us,run_number\r\n{rows}op,t_ms\r\nb,7\r\n"
    );
    let capture = from_bytes("a", text.as_bytes(), &ReadOptions::default()).unwrap();
    let expected = (1..=80_000).filter(|&run| run != 70_000).map(f64::from);
    assert!(capture.series()[0].values().iter().copied().eq(expected));
    assert_eq!(capture.series()[1].values(), [7000.0]);
    assert_eq!(
        capture.warnings().iter().filter_map(|warning| warning.line).collect::<Vec<_>>(),
        [70_001, 80_003]
    );
}
