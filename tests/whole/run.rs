//! `pqstat run`, on shell scripts that stand for benchmarks.
#![cfg(unix)]

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::support::*;

/// A command that runs `body`, in which `$n` counts its launches from 0.
fn script(scratch: &Scratch, name: &str, body: &str) -> String {
    let count = scratch.file(&format!("{name}.count"), "0\n");
    let text = format!("read n <'{count}'; echo $((n + 1)) >'{count}'\n{body}\n");
    format!("sh '{}'", scratch.file(&format!("{name} script.sh"), text))
}

/// Prints two series, whose times are near `time`.
fn bench(scratch: &Scratch, name: &str, time: &str) -> String {
    let rows = "echo operation,time_us; for op in keygen decaps keygen decaps; do";
    script(scratch, name, &format!("{rows} echo $op,$(({time} + $$ % 7)); done"))
}

#[test]
fn a_slowdown_is_settled_and_its_file_gives_the_same_answer() {
    let scratch = Scratch::new();
    let (base, new) = (bench(&scratch, "base", "10000"), bench(&scratch, "new", "10300"));
    let out = scratch.path("times.csv");
    let shown =
        run(&["run", &base, &new, "--out", &out, "--fail-on", "slower", "--format", "json"]);
    let result: Value = serde_json::from_str(&shown.stdout).unwrap();
    assert_eq!((shown.code, &result["stopped"]), (Some(1), &"settled".into()));
    assert_eq!(each(&result, "verdict"), ["different"; 2]);
    assert_eq!(result["series"][0]["basis"][0], "trimmed_rounds");
    assert_near(number(&result["series"][0]["ratio"]), 1.03, 0.001);

    let saved = std::fs::read_to_string(&out).unwrap();
    assert!(saved.starts_with("series,operation,side,round,launch,position,value,"), "{saved}");
    assert_eq!(saved.lines().count() as f64, 1.0 + 4.0 * number(&result["launches"]));
    let leaders =
        Vec::from_iter(saved.lines().skip(1).step_by(8).map(|row| row.contains(",base,")));
    assert!(leaders.contains(&true) && leaders.contains(&false));

    let of_side = |side: &str| {
        let is_kept = |row: &&str| row.starts_with("series") || row.contains(&format!(",{side},"));
        scratch.file(
            &format!("{side}.csv"),
            String::from_iter(saved.split_inclusive('\n').filter(is_kept)),
        )
    };
    let exported = scratch.path("again.parquet");
    run(&["export", &out, "--out", &exported]).succeeded();
    for files in [&[&*out][..], &[&of_side("base"), &of_side("new")], &[&exported]] {
        let again = json(&[&["compare"], files].concat());
        for key in ["labels", "ratio", "ratio_ci", "verdict"] {
            assert_eq!(each(&again, key), each(&result, key), "{files:?}: {key}");
        }
    }
    assert_eq!(each(&json(&["compare", &out]), "name"), ["keygen", "decaps"]);
    run(&["run", &base, &new, "--out", &out]).refused("--force");
}

#[test]
fn a_slowdown_of_some_launches_is_not_trimmed_away() {
    let scratch = Scratch::new();
    let base = bench(&scratch, "base", "10000");
    let same = json(&["run", &base, &base]);
    assert_eq!(each(&same, "verdict"), ["equivalent"; 2]);
    let rare = json(&["run", &base, &bench(&scratch, "new", "10000 + 10000 * (n % 10 == 9)")]);
    let row = &rare["series"][0];
    assert_eq!([&row["verdict"], &row["basis"][0]], ["different", "rounds"]);
    assert_near(number(&row["ratio"]), 1.1, 0.01);
}

#[test]
fn more_commands_give_a_table_and_whole_launches_can_be_timed() {
    let result = json(&["run", "--whole", "true", "sleep 0.05", "true", "--max-time", "1.5"]);
    assert_eq!(result["columns"], serde_json::json!(["true", "sleep 0.05", "true #3"]));
    assert!(number(&result["series"][1]["value"]) >= 50_000.0, "{result}");
    run(&["run", "true", "true", "true", "--fail-on", "slower"]).refused("two commands");
}

/// Each launch prints 20 simulated signatures: those of the seed that `seed` gives it.
fn signing(
    scratch: &Scratch,
    name: &str,
    factor: f64,
    has_counts: bool,
    seed: impl Fn(u64) -> u64,
) -> String {
    for launch in 0..400 {
        let drawn =
            signer([71_000.0, 25_600.0, 31_000.0].map(|cost| cost * factor)).run(20, seed(launch));
        let row = |(time, count): (&f64, &u32)| {
            format!("ML-DSA-44,sign,{:.0},{count}\n", time + (launch % 5) as f64)
        };
        let rows = String::from_iter(drawn.times.iter().zip(&drawn.iterations).map(row));
        let last = if has_counts { "iterations" } else { "heap_bytes" };
        scratch
            .file(&format!("{name}/{launch}"), format!("scheme,operation,time_us,{last}\n{rows}"));
    }
    script(scratch, name, &format!("cat '{}'/$((n % 400))", scratch.path(name)))
}

#[test]
fn signing_is_settled_unless_each_side_repeats_its_own_messages() {
    let judged = |factor, has_counts, seeds: [fn(u64) -> u64; 2], time| {
        let scratch = Scratch::new();
        let base = signing(&scratch, "base", 1.0, has_counts, seeds[0]);
        let new = signing(&scratch, "new", factor, has_counts, seeds[1]);
        json(&["run", &base, &new, "--max-time", time])["series"][0].take()
    };
    let fresh: [fn(u64) -> u64; 2] = [|launch| launch, |launch| 1000 + launch];
    for (row, factor) in [
        (judged(1.03, false, [|_| 1; 2], "60"), 1.03),
        (judged(1.03, true, fresh, "60"), 1.03),
        (judged(1.5, false, fresh, "60"), 1.5),
    ] {
        assert_eq!(row["verdict"], "different", "{row}");
        assert!(
            (number(&row["ratio_ci"][0])..number(&row["ratio_ci"][1]) + 1e-4).contains(&factor),
            "{row}"
        );
    }
    let repeated = judged(1.0, false, [|_| 1, |_| 2], "1");
    assert!(repeated["reason"].to_string().contains("its own signatures"), "{repeated}");
}

#[test]
fn a_command_that_goes_wrong_is_named_and_never_passes() {
    let scratch = Scratch::new();
    let base = bench(&scratch, "base", "10000");
    let later = |name: &str, what: &str| {
        script(&scratch, name, &format!("echo no luck >&2; [ $n -lt 3 ] || {{ {what}; }}; {base}"))
    };
    for (at, (what, cause)) in [
        ("exit 7", "failed (exit status: 7)"),
        ("kill -SEGV $$", "SIGSEGV"),
        ("sleep 100", "did not finish"),
        ("echo hello; exit", "printed no samples"),
        ("yes", "printed over 64 MiB"),
        (
            "echo operation,time_us; echo keygen,5; echo keygen,6; exit",
            "decaps: this launch lacks it",
        ),
    ]
    .into_iter()
    .enumerate()
    {
        let time = if cause == "did not finish" { "2" } else { "60" };
        let names = [format!("{at}a"), format!("{at}b")];
        let plain = run(&["run", &base, &later(&names[0], what), "--max-time", time]);
        plain.refused(cause);
        assert!(plain.stderr.contains("no luck"), "{}", plain.stderr);
        let gated = run(&[
            "run",
            &base,
            &later(&names[1], what),
            "--max-time",
            time,
            "--fail-on",
            "regression",
        ]);
        assert!(
            gated.code == Some(3) && gated.stdout.starts_with("CANNOT JUDGE"),
            "{}",
            gated.stdout
        );
    }
    run(&["run", &base, "./no-such-bench"]).refused("could not be started");
    run(&["run", &base, "'unclosed"]).refused("quote");
    let wrong = script(&scratch, "wrong", &format!("{base}; echo '# CORRECTNESS: FAILED'"));
    assert_eq!(
        run(&["run", &base, &wrong, "--fail-on", "regression", "--allow-damage"]).code,
        Some(1)
    );
}

#[test]
fn ctrl_c_gives_the_answer_so_far_and_leaves_no_child() {
    let scratch = Scratch::new();
    let (base, out, child) =
        (bench(&scratch, "base", "10000"), scratch.path("times.csv"), scratch.path("child"));
    let hangs = format!(
        "[ $n -lt 5 ] || {{ sleep 100 & echo $! >'{child}.new'; mv '{child}.new' '{child}'; wait; }}; {base}"
    );
    let mut command = Command::new(env!("CARGO_BIN_EXE_pqstat"));
    command.args([
        "run",
        &base,
        &script(&scratch, "new", &hangs),
        "--out",
        &out,
        "--format",
        "json",
    ]);
    let running = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let started = Instant::now();
    while !std::path::Path::new(&child).exists() && started.elapsed().as_secs() < 50 {
        std::thread::sleep(Duration::from_millis(20));
    }
    Command::new("sh").args(["-c", &format!("kill -INT {}", running.id())]).status().unwrap();
    let done = running.wait_with_output().unwrap();
    let result: Value = serde_json::from_slice(&done.stdout).unwrap();
    assert_eq!((done.status.code(), &result["stopped"]), (Some(130), &"interrupted".into()));
    assert_eq!(result["rounds"], 4);
    assert_eq!(each(&json(&["compare", &out]), "ratio"), each(&result, "ratio"));
    // A process that is gone, or that only waits to be reaped, has no command line.
    let id = std::fs::read_to_string(&child).unwrap();
    assert_eq!(std::fs::read(format!("/proc/{}/cmdline", id.trim())).unwrap_or_default(), b"");
}
