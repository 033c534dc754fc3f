//! The files of tests/cases/reading, which imitate result files in public repositories.

use serde_json::Value;

use crate::support::*;

fn reading(name: &str) -> String {
    case(&format!("reading/{name}"))
}

/// The file has `count` series. Some of them have these names and sizes, and these means within 3%.
#[track_caller]
fn assert_series(file: &str, flags: &[&str], count: usize, some: &[(&str, u64, f64)]) -> Value {
    let result = summary(&reading(file), &[flags, &["--strict"]].concat());
    assert_eq!(each(&result, "name").len(), count, "{file}: {:?}", each(&result, "name"));
    for &(name, n, mean) in some {
        assert_eq!(series(&result, name)["n"], n, "{file}: {name}");
        assert_near(number(&series(&result, name)["mean"]) / mean, 1.0, 0.03);
    }
    result
}

#[test]
fn every_heading_ends_its_section() {
    let schemes = [("ML-KEM-1024 keygen", 4, 70.0), ("FrodoKEM-640-AES keygen", 4, 2500.0)];
    assert_series("unknown-scheme-title.log", &[], 4, &schemes);
    let sizes = [
        ("ML-DSA-44 Sign [0 bytes]", 1, 1100.0),
        ("ML-DSA-44 Sign [4096 bytes]", 1, 1400.0),
        ("ML-DSA-44 Sign [1000000 bytes]", 1, 9800.0),
    ];
    assert_series("message-size-titles.txt", &[], 6, &sizes);
    assert_eq!(each(&assert_series("overlapping-sections.log", &[], 2, &[]), "n"), [30, 30]);
    let groups = [("X25519 Handshake", 4, 404e3), ("ML-KEM-512 Handshake", 4, 414e3)];
    assert_series("settings-above-log.log", &[], 2, &groups);
}

#[test]
fn settings_are_labels() {
    assert_series("parameter-k.csv", &[], 3, &[("parameter-k [k=3]", 20, 3000.0)]);
    assert_series("parameter-k.csv", &["--ignore", "k"], 1, &[("parameter-k", 60, 3000.0)]);
    let delays = [("mlkem768 [rtt_ms=5]", 5, 35e3), ("mlkem768 [rtt_ms=120]", 5, 380e3)];
    assert_series("setting-as-duration.csv", &[], 3, &delays);
    assert_series("status-column.csv", &[], 2, &[("kg [ok]", 20, 100.0)]);
    assert_series("p256-column.csv", &[], 3, &[("P-256", 10, 5.2)]);
    assert_series("named-sum.csv", &[], 4, &[("sum", 3, 300.0)]);

    let [base, new] = ["base", "new"].map(|side| reading(&format!("simd-column/{side}")));
    let result = json(&["compare", &base, &new, "--pool"]);
    assert_near(number(&series(&result, "keygen [on]")["ratio"]), 2.0, 0.02);
    assert_eq!(run(&["compare", &base, &new, "--pool", "--fail-on", "regression"]).code, Some(1));
}

#[test]
fn totals_are_refused_until_a_flag_divides_them() {
    for file in ["batch-number-of-messages.csv", "batch-total-and-count.txt"] {
        run(&["summary", &reading(file)]).refused("if it is their total, pass --per");
    }
    let per = ["--per", "Number of messages"];
    assert_series("batch-number-of-messages.csv", &per, 1, &[("ML-KEM-512 keygen", 10, 1800.0)]);
    let signing =
        [("ML-DSA-44 sign", 1, 2e3), ("ML-DSA-65 sign", 1, 3.2e3), ("ML-DSA-87 sign", 1, 4e3)];
    assert_series("batch-total-and-count.txt", &["--per", "count"], 6, &signing);
}

#[test]
fn a_refusal_names_its_cause_and_gives_no_wrong_advice() {
    for (file, cause) in [
        ("thousands.tsv", "--decimal"),
        ("formula-cached-as-zero.xlsx", "formulas were never calculated"),
        ("two-tables-side-by-side.csv", "two tables side by side"),
        ("aggregates-as-side-by-side.csv", "aggregates only"),
        ("rates.csv", "rates such as `ops_per_sec`"),
    ] {
        let refusal = run(&["summary", &reading(file)]);
        refusal.refused(cause);
        assert!(!refusal.stderr.contains("transpose") && !refusal.stderr.contains("repeat"));
    }
    assert_series("thousands.tsv", &["--decimal", "comma"], 1, &[("kg", 5, 6363.0)]);
}

#[test]
fn other_tools_need_no_flag() {
    for (file, count, one, are_batch_means) in [
        ("benchmarkdotnet-measurements.csv", 1, ("Kem.Encaps", 6, 60.0), true),
        ("hyperfine-2.json", 2, ("./sign", 20, 10e3), false),
        ("cargo-criterion.json", 2, ("ml-kem/encaps", 100, 25.0), true),
        ("go-cycles.txt", 1, ("Custom-2", 5, 1234.0), true),
        ("supercop-data", 2, ("Kyber768 decaps", 3, 51e3), false),
        ("liboqs-speed.txt", 12, ("ML-KEM-1024 keygen", 1, 70.0), true),
        ("openssl-speed.txt", 9, ("ML-DSA-44 sign", 1, 130.0), true),
        ("wolfssl-benchmark.txt", 9, ("ML-KEM-512 key gen", 1, 20.0), true),
        ("test-speed.txt", 4, ("Sign", 1, 212_500.0), true),
    ] {
        let result = assert_series(file, &[], count, &[one]);
        assert_eq!(has_warning(&result, "batch_means"), are_batch_means, "{file}");
    }
}

#[test]
fn one_figure_a_tool_is_enough_for_a_table() {
    let files = ["liboqs-speed.txt", "wolfssl-benchmark.txt"].map(reading);
    let table =
        run(&["table", &files[0], &files[1], "--across", "file", "--select", "ML-KEM-512*"]);
    let row =
        table.succeeded().stdout.lines().find(|line| line.contains("keygen")).map(String::from);
    assert!(
        row.as_ref().is_some_and(|row| row.contains("25.0") && row.contains("20.0")),
        "{row:?}"
    );
}

#[test]
fn a_history_follows_each_benchmark_apart() {
    let history = |file| json(&["history", &reading(file), "--along", "commit"]);
    let twice = history("same-name-twice.data.js");
    assert_eq!(each(&twice, "name"), ["BenchmarkEncaps", "BenchmarkEncaps [occurrence=2]"]);
    let gate = run(&[
        "history",
        &reading("same-name-twice.data.js"),
        "--along=commit",
        "--fail-on=slower",
    ]);
    assert_eq!(gate.code, Some(1), "{}", gate.stdout);

    let fields = history("fields-for-name.data.js");
    assert_eq!(series(&fields, "Sign [plain]")["changes"], serde_json::json!([]));
    let change = &series(&fields, "Sign [simd]")["changes"][0];
    assert_eq!(change["at"], "05".repeat(20));
    assert_near(number(&change["ratio"]), 1.2, 0.02);

    assert_eq!(each(&history("google-aggregates.data.js"), "name"), ["sign"]);
    assert_eq!(each(&summary(&reading("google-aggregates.data.js"), &[]), "n"), [10; 30]);
    assert_series("jmh-threads.data.js", &["--ignore", "commit"], 1, &[("a.B.sign", 30, 1000.0)]);
}

#[test]
fn export_takes_any_history_and_keeps_its_dates() {
    let scratch = Scratch::new();
    // Newest first, and 12,000 pairs of a commit and a benchmark.
    let row = |at: u32| {
        let (age, benchmark) = (at / 400, at % 400);
        let time = if age < 10 && benchmark == 0 { 1300 } else { 1000 } + at * 7 % 11;
        format!("c{age},2026-03-{:02},fix {age},b{benchmark},{time}\n", 30 - age)
    };
    let rows = String::from_iter((0..12_000).map(row));
    let path = scratch.file("a.csv", format!("commit,date,message,benchmark,time_us\n{rows}"));
    let expected = json(&["history", &path, "--along=commit", "--select=b0"]);
    assert_eq!(expected["series"][0]["changes"][0]["at"], "c9");
    for out in [scratch.path("out.csv"), scratch.path("out.parquet")] {
        run(&["export", &path, "--out", &out]).succeeded();
        assert_eq!(
            json(&["history", &out, "--along=commit", "--select=b0"])["series"],
            expected["series"]
        );
    }
}

#[test]
#[cfg_attr(not(published_data), ignore = "set PQSTAT_PUBLISHED")]
fn pqm4s_published_table_gives_cycles_stack_and_code_size() {
    let path = published("pqm4/benchmarks.csv").display().to_string();
    let result = summary(&path, &["--strict"]);
    assert_eq!(each(&result, "n"), [1; 414]);
    assert_eq!(series(&result, "bikel1 decaps [m4f]")["mean"], 56_744_036.0);
    let across = ["table", &path, "--across", "implementation", "--select", "bikel1 keygen*"];
    let bytes =
        |statistic| each(&json(&[&across[..], &["--statistic", statistic]].concat()), "value");
    assert_eq!(bytes("stack"), [43_976.0, 35_748.0]);
    assert_eq!(bytes("flash"), [181_088.0 + 24.0, 34_451.0 + 24.0]);
}
