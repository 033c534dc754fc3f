//! `pqstat build --board host`. It needs the host's C compiler, as building pqstat does.

#![cfg(target_os = "linux")]

use std::path::PathBuf;
use std::process::Command;

use crate::support::*;

fn built(folder: &Folder, flags: &[&str]) -> PathBuf {
    let path = folder.path.with_file_name("program");
    let mut build = folder.command("build", &[&["--board=host", "--force"], flags].concat());
    outcome(build.arg("--out").arg(&path)).succeeded();
    path
}

#[test]
fn a_folder_becomes_a_program_that_prints_a_whole_log() {
    let folder = Folder::toy();
    let log = outcome(&mut Command::new(built(&folder, &["--count=*decaps=5"]))).succeeded().text;
    assert_eq!((note(&log, "board"), note(&log, "origin")), (Some("host"), None));
    assert_eq!(column(&log, "run_number", "decaps"), [1, 2, 3, 4, 5]);
    assert_eq!(column(&log, "time_ns", "").len(), 9);
    on_logs(&["summary", "--strict"], &[&log]).succeeded();
    folder.emulate(&["--board=host"]).says(2, "pqstat build --board host");
}

#[test]
fn a_seed_fixes_the_keys_and_each_round_has_its_own() {
    let folder = Folder::toy_with(r#"fprintf(stderr, "%d,%d\n", sk[0], ct[0]);"#);
    let keys = |flags| outcome(&mut Command::new(built(&folder, flags))).succeeded().messages;
    let usual = keys(&[]);
    assert!(usual.lines().count() == 2 && usual.lines().next() != usual.lines().last());
    assert_eq!(usual, keys(&["--seed=1", "-Os"]));
    assert_ne!(usual, keys(&["--seed=2"]));
}

#[test]
fn a_wrong_result_fails_the_launch() {
    let [api, code] = signature(("", "", "size_t", ""), true);
    let accepts_all =
        Folder::at("toy", &[(api.0, &api.1), (code.0, &code.1.replace("return -1", ""))]);
    for folder in [Folder::toy_with("return 0;"), Folder::toy_with("return 1;"), accepts_all] {
        let outcome = outcome(&mut Command::new(built(&folder, &[])));
        assert!(outcome.code == 1 && outcome.text.contains("FAILED"), "{}", outcome.text);
    }
}

#[test]
fn run_finds_that_much_more_work_is_slower() {
    let folders = ["", "for (volatile int i = 0; i < 99999; i++) {}"].map(Folder::toy_with);
    let programs = folders.each_ref().map(|it| built(it, &["--select=*decaps", "--count=30"]));
    let result = outcome(program().args(["run", "--fail-on=regression"]).args(programs));
    assert!(
        result.code == 1 && result.text.contains("slower"),
        "{}{}",
        result.text,
        result.messages
    );
}

#[test]
fn a_bundled_implementation_of_several_schemes_passes_its_checks() {
    let folder = Folder::toy();
    let path = folder.path.join("program");
    let flags = ["build", "--impl=pqclean", "--board=host", "--count=2", "--out"];
    outcome(program().args(flags).arg(&path)).succeeded();
    let log = outcome(&mut Command::new(path)).succeeded().text;
    assert_eq!(column(&log, "time_ns", "").len(), 36);
}
