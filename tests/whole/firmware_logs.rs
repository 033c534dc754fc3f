//! What the `#` lines of a log with labels, cycles or approximate times come to.

use serde_json::json;

use crate::support::{Scratch, each, has_warning, json, run, series};

const APPROXIMATE: &str = "# origin: emulated (an emulator); times are approximate\n";

fn log(implementation: &str, notes: &str, time_us: u64) -> String {
    let row = |run| format!("Toy-KEM,keygen,,{},{run},,{}\n", time_us + run, (time_us + run) * 150);
    format!(
        "# pqstat-firmware 1\n{notes}# implementation: {implementation}\n# board: pico2\n\
         # PLAN Toy-KEM keygen: 9\n\
         algorithm,operation,security_level,time_us,run_number,iterations,cycles\n\
         {}# STACK Toy-KEM keygen: {time_us} bytes\n# === benchmarks complete ===\n",
        String::from_iter((1..10).map(row))
    )
}

#[test]
fn a_log_labels_its_rows_in_a_file_of_its_own_or_after_another() {
    let scratch = Scratch::new();
    let logs = [log("ref", "", 2000), log("a, \"b\": #1", "", 1000)];
    scratch.file("apart/1.csv", &logs[0]);
    scratch.file("apart/2.csv", &logs[1]);
    for path in [scratch.path("apart"), scratch.file("joined.csv", logs.concat())] {
        let result = json(&["summary", "--strict", &path]);
        assert_eq!(each(&result, "mean"), [2005.0, 1005.0]);
        assert_eq!(
            series(&result, "Toy-KEM keygen [a, \"b\": #1]")["labels"],
            json!({"scheme": "Toy-KEM", "operation": "keygen", "board": "pico2",
                   "implementation": "a, \"b\": #1"})
        );
        run(&["check", &path]).succeeded();
    }
    let stacks = |path| {
        let result = json(&["compare", &scratch.path(path), &scratch.path(path)]);
        each(&result, "stack_bytes")
    };
    assert_eq!(stacks("apart"), [json!([2000, 2000]), json!([1000, 1000])]);
    assert_eq!(stacks("joined.csv"), [json!([null, null]), json!([null, null])]);
}

#[test]
fn the_same_lines_outside_a_run_give_no_label() {
    let text = log("ref", "", 2000).replace("# pqstat-firmware 1\n", "");
    let result = json(&["summary", &Scratch::new().file("a.csv", text)]);
    assert_eq!(each(&result, "labels"), [json!({"scheme": "Toy-KEM", "operation": "keygen"})]);
}

#[test]
fn approximate_times_say_so_in_every_format_and_after_export() {
    let scratch = Scratch::new();
    let [one, other] =
        ["a", "b"].map(|name| scratch.file(&format!("{name}.csv"), log(name, APPROXIMATE, 1000)));
    let exported = scratch.file("exported.csv", run(&["export", &one]).succeeded().stdout);
    for command in [
        &["summary", &one][..],
        &["summary", &exported],
        &["check", &one],
        &["deadline", &one],
        &["compare", &one, &other],
        &["table", &one, &other, "--across", "implementation"],
    ] {
        for format in ["markdown", "latex --bare", "json", "csv"] {
            let format = Vec::from_iter(["--format"].into_iter().chain(format.split(' ')));
            let outcome = run(&[command, &format].concat()).succeeded();
            assert!(outcome.stdout.contains("approximate"), "{command:?} {format:?}");
        }
    }
    assert_eq!(each(&json(&["summary", &one]), "origin"), ["emulated"]);
}

#[test]
fn the_portable_header_does_not_pass_for_a_quiet_board() {
    let scratch = Scratch::new();
    for (notes, is_doubted) in [
        ("", false),
        ("# harness: pqstat_log.h\n# clock_measured_hz: 150000000\n", true),
        ("# harness: pqstat_log.h\n# board_id: E663\n", false),
    ] {
        let path = scratch.file("a.csv", log("ref", notes, 1000));
        assert_eq!(has_warning(&json(&["compare", &path, &path]), "single_run"), is_doubted);
    }
}
