//! Logs that were saved earlier still cross-check, and manifests still build.

use std::fs;

use crate::support::*;

fn series_that_equal_rustcrypto(folder: &str) -> usize {
    let runs = fs::read_dir(format!("{ROOT}/{folder}")).unwrap().map(|entry| entry.unwrap().path());
    let files = runs.filter(|run| run.is_dir()).flat_map(|run| fs::read_dir(run).unwrap());
    let logs = files.map(|file| fs::read_to_string(file.unwrap().path()).unwrap());
    let checked = logs.filter(|log| log.contains("# PLAN ML-")).map(|log| {
        on_logs(&["cross-check"], &[&log]).succeeded().text.matches("equals RustCrypto\n").count()
    });
    checked.sum()
}

#[test]
fn a_releases_logs_which_used_one_key() {
    assert_eq!(series_that_equal_rustcrypto("tests/released/e74ed16/captures"), 36);
}

#[test]
fn the_bundled_captures() {
    assert!(series_that_equal_rustcrypto("data/emulated") >= 123);
}

#[test]
fn a_log_as_windows_saves_it_checks_and_a_cut_one_is_refused() {
    let path = format!("{ROOT}/tests/released/e74ed16/captures/run-1/mlkem.csv");
    let log = fs::read_to_string(path).unwrap();
    on_logs(&["cross-check"], &[&format!("\u{FEFF}{}", log.replace('\n', "\r\n"))]).succeeded();
    on_logs(&["cross-check"], &[&log[..log.len() / 2]]).says(2, "incomplete");
    on_logs(&["cross-check"], &[&log.replace("512: 30", "512: 4000000000")]).says(2, "more runs");
    on_logs(&["cross-check"], &["1\n2\n"]).says(2, "no `# seed:` line");
}

#[test]
#[cfg_attr(not(arm_gcc), ignore = "needs ARM's gcc")]
fn a_releases_manifest_with_every_key_builds() {
    let log = emulated(&[
        &format!("--impl={ROOT}/firmware/examples/toy-kem"),
        &format!("--manifest={ROOT}/tests/released/67cc151/pqstat.toml"),
        "--count=1",
    ]);
    assert_eq!(note(&log, "implementation"), Some("tuned"));
    assert_eq!(note(&log, "FLAGS ML-KEM-512"), Some("-DUNUSED"));
    on_logs(&["cross-check"], &[&log]).succeeded();
}
