//! A file's structure decides its series, and its times never do.

use rand::RngExt;

use super::flags;
use super::{assert_reads, from_bytes, shown};
use crate::support::seeded;
use pqstat::ingest::{InputUnit, ReadOptions};
use pqstat::model::WarningKind;

/// The name and size of each series.
fn sizes(text: &str, options: &ReadOptions) -> String {
    match from_bytes("run.txt", text.as_bytes(), options) {
        Ok(capture) => {
            let sizes = capture
                .series()
                .iter()
                .map(|one| format!("{}: {}", one.name(), one.values().len()));
            Vec::from_iter(sizes).join("; ")
        }
        Err(error) => format!("error: {error}"),
    }
}

/// `header`, and then `row` of each number below `rows`.
fn table(header: &str, rows: usize, row: impl Fn(usize) -> String) -> String {
    String::from_iter([header.to_owned()].into_iter().chain((0..rows).map(row)).map(|it| it + "\n"))
}

#[test]
fn other_plausible_times_give_the_same_series() {
    let section = |row: &str| format!("{row}\n").repeat(8);
    let [lines, rows, bare] = ["sign: @ us", "sign,@", "@"].map(section);
    let files = [
        format!("Reference\n{lines}Optimised\n{lines}"),
        format!("time_us\nReference code\n{bare}Optimised build\n{bare}"),
        format!("Starting\n{lines}Starting\n{lines}Link is up\n"),
        format!("op,t_us\n{rows}wifi: joined\n{rows}"),
        format!("=== ML-KEM-512 ===\n{lines}=== BIKE-L1 ===\n{lines}"),
        format!("op,t_us\n{rows}sum,@\nsum,@\nverify,@\n"),
        format!("op,t_us\n{rows}Total,@\n"),
        format!("op,t_us\n{rows}Gesamtzeit,@\n"),
        format!("keygen_us,total_us\n{}", "@,@\n".repeat(3)),
        format!("op,t_us,status\n{}", section("sign,@,ok\nsign,@,error")),
        format!("k,t_us\n{}{}", section("2,@"), section("3,@")),
        format!("rtt_ms,t_us\n{}{}", section("5,@"), section("40,@")),
        format!("op,t_us,hash_us\n{}", section("sign,@,@")),
        section("op=sign mode=a t_us=@\nop=sign mode=b t_us=@"),
        section("keypair cycles:\n@\nsign cycles:\n@"),
    ];
    for (file, stream) in files.iter().zip(0..) {
        let mut rng = seeded(27, stream);
        let mut read = |_| {
            // Times that are steady, or scattered, and that may step up or down part of the way.
            let spread = [0.001, 0.05, 1.0][rng.random_range(0..3)];
            let (step_at, step) =
                (rng.random_range(0..20), [0.2, 1.0, 4.0][rng.random_range(0..3)]);
            let mut text = String::new();
            for (at, part) in file.split_inclusive('@').enumerate() {
                let level = if at > step_at { step } else { 1.0 };
                let time = 90_000.0 * level * (1.0 + spread * rng.random::<f64>());
                text += &part.replace('@', &format!("{time:.0}"));
            }
            sizes(&text, &ReadOptions::default())
        };
        let first = read(0);
        assert!(!first.starts_with("error"), "{first}");
        (1..40).for_each(|case| assert_eq!(read(case), first, "{file}"));
    }
}

#[test]
fn a_column_that_looks_like_a_setting_is_a_label_until_it_is_ignored() {
    for (values, expected) in [
        ("on off on off on off", "b [on]: 3; b [off]: 3"),
        ("ok ok ok ok ok failed", "b [ok]: 5; b [failed]: 1"),
        ("fast slow", "b [fast]: 1; b [slow]: 1"),
        ("0 0 0 1 1 1", "b [x=0]: 3; b [x=1]: 3"),
        ("32 64 32 64 32 64", "b [x=32]: 3; b [x=64]: 3"),
        ("32 64 4096", "b [x=32]: 1; b [x=64]: 1; b [x=4096]: 1"),
        ("655 657 657 652 655 656", "b: 6"),
        ("0 0 0 0 1 0 0 0", "b: 8"),
        ("1 2 3 4 5 6", "b: 6"),
        ("msg1 msg2 msg3 msg4", "b: 4"),
        ("2026-03-02 2026-03-02 2026-03-03 2026-03-03", "b: 4"),
    ] {
        let cells = Vec::from_iter(values.split(' '));
        for (header, row) in [("op,x,t_us", "b,{},7"), ("", "op=b x={} t_us=7")] {
            let text = table(header, cells.len(), |at| row.replace("{}", cells[at]));
            assert_eq!(sizes(&text, &ReadOptions::default()), expected, "{text}");
            let pooled = flags(|it| it.ignore = vec!["X".into()]);
            assert_eq!(sizes(&text, &pooled), format!("b: {}", cells.len()));
        }
    }
}

#[test]
fn a_status_is_a_label_in_any_order() {
    let text = "op,ok,t_us\nb,1,7\nb,1,8\nb,0,2\nb,1,9\n";
    assert_reads(&ReadOptions::default(), &[(text, "b [ok=1] = 7 8 9 us; b [ok=0] = 2 us")]);
}

#[test]
fn a_counter_or_a_use_of_memory_is_no_label() {
    let text = table("op,n,payload,free_heap,t_us", 12, |at| {
        format!("b,{},{},{},7", at % 6 + 1, 32 << (at / 6), 900 - at / 3)
    });
    assert_eq!(sizes(&text, &ReadOptions::default()), "b [payload=32]: 6; b [payload=64]: 6");
}

#[test]
fn the_whole_file_settles_what_its_first_rows_leave_open() {
    let late = |cell: fn(usize) -> usize| {
        table("op,run,x,t_us", 3000, |at| format!("b,{at},{},7", cell(at)))
    };
    assert_eq!(
        sizes(&late(|at| at / 1500), &ReadOptions::default()),
        "b [x=0]: 1500; b [x=1]: 1500"
    );
    let rare = late(|at| usize::from(at > 1500 && at % 97 == 0));
    let capture = from_bytes("a", rare.as_bytes(), &ReadOptions::default()).unwrap();
    assert!(super::positions(&capture.series()[0]).into_iter().eq(0..3000));
    assert!(!pqstat::check(&capture, &Default::default()).unwrap().has_damage());
}

#[test]
fn files_with_one_setting_each_are_not_pooled() {
    let [on, off] = ["on", "off"].map(|simd| format!("op,simd,t_us\nb,{simd},7\nb,{simd},8\n"));
    let files = [("1.csv", &*on), ("2.csv", &*off)];
    let pooled = super::read_files(&files, &flags(|it| it.pool = true));
    assert_eq!(shown(pooled), "b [on] = 7 8 us; b [off] = 7 8 us");
}

#[test]
fn a_time_beside_a_count_of_calls_needs_a_flag() {
    for count in ["calls", "iterations", "Number of messages", "sign_count", "batch", "n_iter"] {
        for text in [
            format!("op,{count},time_us\nkeygen,1000,7000\nkeygen,1000,8000\n"),
            format!("{{\"op\": \"keygen\", \"{count}\": 1000, \"time_us\": [7000, 8000]}}"),
        ] {
            assert_reads(&ReadOptions::default(), &[(&text, "error: --per")]);
            assert_reads(&flags(|it| it.per = Some(count.into())), &[(&text, "keygen = 7 8 us")]);
            let as_they_are = flags(|it| it.time_column = Some("time_us".into()));
            assert_reads(&as_they_are, &[(&text, "keygen = 7000 8000 us")]);
        }
    }
    assert_reads(
        &ReadOptions::default(),
        &[
            ("op,iters,ns/op\nb,1000,7000\n", "b = 7 us"),
            ("op,runs,t_us\nb,2,7\nb,2,8\n", "b = 7 8 us"),
            ("op,runs,t_us\nb,1000,7000\n", "error: --per runs"),
            ("op,loops,t_us\nsign,1,7\nsign,4,28\nsign,2,15\n", "sign = 7 28 15 us"),
            ("1000 iterations took 7 s\n", "error: --scale"),
            ("Iterations: 1000\nsign time: 7 s\n", "error: --per iterations"),
        ],
    );
    let per = flags(|it| it.per = Some("iterations".into()));
    assert_reads(
        &per,
        &[("Iterations: 1000\nsign: 7 s\nverify: 2 s\n", "sign = 7000 us; verify = 2000 us")],
    );
}

#[test]
fn a_flag_that_cannot_apply_is_an_error() {
    let hyperfine = r#"{"results": [{"command": "a", "times": [1], "parameters": {"n": "1"}}]}"#;
    for (flag, options) in [
        ("--time-column", flags(|it| it.time_column = Some("x".into()))),
        ("--per", flags(|it| it.per = Some("x".into()))),
        ("--columns", flags(|it| it.columns = vec!["x".into()])),
        ("--group-by `x`", flags(|it| it.group_by = vec!["x".into()])),
        ("--ignore `x`", flags(|it| it.ignore = vec!["x".into()])),
        ("--titles", flags(|it| it.titles = vec!["x".into()])),
        ("--unit", flags(|it| it.unit = Some(InputUnit::Cycles))),
    ] {
        assert_reads(&options, &[(hyperfine, &format!("error: {flag} cannot apply"))]);
    }
    assert_reads(&flags(|it| it.ignore = vec!["n".into()]), &[(hyperfine, "a = 1000000 us")]);
    assert_reads(
        &flags(|it| it.unit = Some(InputUnit::Cycles)),
        &[("sign: 7 us\n", "error: --unit")],
    );
}

#[test]
fn any_quoted_cell_may_span_lines_and_a_stray_quote_joins_none() {
    assert_reads(
        &ReadOptions::default(),
        &[
            (
                "op,\"time\n(us)\"\n\"key\r\ngen\",7\n\"key\n\ngen\",x\n",
                "key gen = 7 us; bad line 5",
            ),
            ("op,log,t_us\nb,\"a,\n1,2,3\n\"\"4\"\"\",7\nb,,8\n", "b = 7 8 us"),
            ("\"op\",\"t_us\"\n\"b\",\"7\n\"b\",\"8\"\n", "b = 8 us; bad line 2"),
        ],
    );
    let long = table("log,op,t_us", 150_000, |at| format!("\"{at}\nb,c,9\",b,7"));
    assert_eq!(sizes(&long, &ReadOptions::default()), "b: 150000");
}

#[test]
fn a_clean_table_gets_no_note_and_a_logs_caution_is_a_warning() {
    let warnings = |text: &str| {
        from_bytes("mlkem512.csv", text.as_bytes(), &ReadOptions::default())
            .unwrap()
            .warnings()
            .to_vec()
    };
    for text in [
        "time_us\n9.935\n9.947\n",
        "scheme,operation,run,time_ms,heap_bytes\nA,b,1,9.935,40\nA,b,2,9.947,40\n",
        "op;board;Time (ms)\nkeygen;pico;9,935\nkeygen;esp;9,94\n",
    ] {
        assert_eq!(warnings(text), [], "{text}");
    }
    let [caution] = &warnings("# caution: ntt.S never ran\nop,t_us\nb,7\n")[..] else { panic!() };
    assert_eq!((caution.kind, &*caution.message), (WarningKind::Caution, "ntt.S never ran"));
}

#[test]
fn a_name_above_several_columns_is_refused_and_nested_records_are_named() {
    assert_reads(
        &ReadOptions::default(),
        &[
            (
                ",kyber512,,kyber768,\n,x86,arm,x86,arm\nntt,7,1,9,2\nadd,3,1,4,1\n",
                "error: stands above several columns",
            ),
            ("op,time_us,\nsign,7,1\nsign,8,1\n", "sign = 7 8 us"),
            ("mode,latency_p50,delta_vs_classical\npqc,7,+9.6%\n", "error: aggregates only"),
        ],
    );
    let run = r#"{"total_us": 9, "steps": [{"name": "sign", "us": 7}]}"#;
    let capture =
        from_bytes("run.json", format!("[{run}, {run}]").as_bytes(), &ReadOptions::default());
    assert!(capture.unwrap().warnings()[0].message.contains("inside `steps` are not read"));
}

#[test]
fn unnamed_row_names_and_headings_that_name_an_aggregate_keep_figures_apart() {
    let table = ",kyber512,kyber768\nntt,7,9\nreduce,3,4\n";
    let both = format!("average\n{table}median\n{}", table.replace(",7,", ",6,"));
    for (text, expected) in [
        (",time_us\nntt,7\nreduce,3\n", "run [ntt]: 1; run [reduce]: 1"),
        (",time_us\nrun1,7\nrun2,3\nrun3,3\n", "run: 3"),
        (",time_us\n0,7\n1,3\n", "run: 2"),
    ] {
        assert_eq!(sizes(text, &ReadOptions::default()), expected);
    }
    let read = sizes(&both, &ReadOptions::default());
    assert!(
        read.starts_with("kyber512 [ntt, average]: 1") && read.matches(": 1").count() == 8,
        "{read}"
    );
}

#[test]
fn rows_are_judged_within_each_commit_too() {
    let text = "commit,load,time_us\na,64,1\na,128,2\na,256,3\nb,100,1\nb,200,2\nb,400,3\n";
    assert_eq!(sizes(text, &ReadOptions::default()).matches(": 1").count(), 6);
    let totals = "commit,runs,time_us\na,100,900\nb,100,910\n";
    assert_reads(&ReadOptions::default(), &[(totals, "error: a count of calls")]);
}

#[test]
fn a_figure_worked_out_from_times_is_no_time() {
    assert_reads(
        &ReadOptions::default(),
        &[
            ("op,mean_us,elapsed_s\nsign,70,10\nverify,20,10\n", "error: --time-column mean_us"),
            ("op,mean (µs),EDP (J·s)\nsign,70,101\nverify,20,105\n", "error: aggregates only"),
            ("op,time_ratio\nsign,0.8\nverify,0.9\n", "error: no column is a duration"),
            // A running mean stands beside the time of each call.
            ("op,time_us,mean_us\nsign,7,7\nsign,9,8\n", "sign = 7 9 us"),
            ("op,time_us,avg_cpu\nsign,7,91\nverify,2,88\n", "sign = 7 us; verify = 2 us"),
        ],
    );
}
