use std::process::{Command, Stdio};

use crate::support::*;

#[test]
fn a_flag_out_of_range_is_named() {
    let scratch = Scratch::new();
    let path = scratch.capture("run.csv", &[1.0, 2.0]);
    for (command, flag, value) in [
        ("summary", "--confidence", "95"),
        ("summary", "--quantiles", "0.5,1.5"),
        ("summary", "--resamples", "3"),
        ("summary", "--resamples", "99999999999"),
        ("summary", "--clock-mhz", "0"),
        ("summary", "--power-mw", "nan"),
        ("summary", "--plot", "plot.gif"),
        ("summary", "--scale", "0"),
        ("summary", "--path-labels", "{board"),
        ("recover", "--bins", "1"),
        ("recover", "--grid", "9:1:1"),
        ("recover", "--grid", "1:9:1"),
        ("compare", "--margin", "-1"),
        ("compare", "--alpha", "0.5"),
    ] {
        let paths = vec![path.as_str(); if command == "compare" { 2 } else { 1 }];
        run(&[&[command, flag, value], &paths[..]].concat()).refused(flag);
    }
    run(&["summary", &path, "--plot", &scratch.path("absent/plot.svg")]).refused("absent");
}

#[test]
fn a_closed_pipe_is_no_error() {
    let scratch = Scratch::new();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = Command::new(env!("CARGO_BIN_EXE_pqstat"));
    command.args(["summary", &scratch.capture("run.csv", &[1.0, 2.0])]).stdin(Stdio::null());
    assert!(command.stdout(writer.try_clone().unwrap()).stderr(writer).status().unwrap().success());
}

#[test]
fn quiet_silences_warnings_and_keeps_the_result() {
    let scratch = Scratch::new();
    let path = scratch.capture("run.csv", &[2.0, 2.0]);
    let (loud, quiet) = (run(&["summary", &path]), run(&["summary", &path, "--quiet"]));
    assert!(loud.stderr.contains("warning") && quiet.stderr.is_empty());
    assert_eq!(loud.stdout, quiet.stdout);
}

#[test]
fn no_color_removes_colour() {
    let help = |no_color| {
        Outcome::of(pqstat().arg("--help").env("CLICOLOR_FORCE", "1").env("NO_COLOR", no_color))
            .stdout
    };
    assert!(help("").contains('\x1b') && !help("1").contains('\x1b'));
}

#[test]
fn every_command_has_examples_a_manual_and_completions() {
    let completions = run(&["completions", "bash"]).succeeded().stdout;
    for command in
        "summary compare run table history recover deadline leak check export report capture"
            .split(' ')
    {
        assert!(run(&[command, "--help"]).succeeded().stdout.contains("Examples:"), "{command}");
        assert!(
            run(&["man", command]).succeeded().stdout.contains(&format!(".TH pqstat-{command}"))
        );
        assert!(completions.contains(command));
    }
}

#[test]
fn the_readme_shows_what_its_command_prints() {
    let readme = std::fs::read_to_string(in_repository("README.md")).unwrap().replace('\r', "");
    let example = readme.split_once("$ pqstat ").unwrap().1.split_once("```").unwrap().0;
    let (command, printed) = example.split_once('\n').unwrap();
    let args = command.split(' ').map(|word| word.trim_matches('\''));
    let shown = Outcome::of(pqstat().args(args).current_dir(in_repository("."))).succeeded();
    assert_eq!((&*shown.stdout, &*shown.stderr), (printed, ""));
}
