//! One seed gives the same log in an image as from `pqstat emulate`, but for what is measured.

use std::fs;

use chip_test::image::{Image, emulated_log};

use crate::support::{BOARDS, TOY, toy_with};

/// Without times, cycles, stack, and the lines that only the model writes.
fn unmeasured(log: &str) -> Vec<String> {
    let mut lines = log.lines();
    let header = Vec::from_iter(lines.find(|line| !line.starts_with('#')).unwrap().split(','));
    let keep = |line: &str| {
        if line.starts_with('#') {
            let differs = ["# origin", "# model_error_pct", "# STACK", "# HASHING"];
            return (!differs.iter().any(|start| line.starts_with(start))).then(|| line.into());
        }
        let cells =
            line.split(',').zip(&header).filter(|(_, it)| !["time_us", "cycles"].contains(it));
        Some(Vec::from_iter(cells.map(|(cell, _)| cell)).join(","))
    };
    log.lines().filter_map(keep).collect()
}

fn agreed_log(flags: &[&str]) -> String {
    let log = Image::starting_at_once(flags).log();
    assert_eq!(unmeasured(&log), unmeasured(&emulated_log(flags)), "{flags:?}");
    assert!(log.contains(" OK\n") && !log.contains("FAILED"), "{log}");
    log
}

fn every_bundled_implementation(board: &str) {
    let mut outputs = 0;
    for entry in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../implementations")).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        let log = agreed_log(&["--impl", &name, board, "--count=1", "--seed=7"]);
        outputs += log.matches("# OUTPUT").count();
    }
    assert!(outputs >= 48);
}

#[test]
fn every_bundled_implementation_on_the_pico() {
    every_bundled_implementation(BOARDS[0]);
}

#[test]
fn every_bundled_implementation_on_the_pico_2() {
    every_bundled_implementation(BOARDS[1]);
}

#[test]
fn the_default_suite_with_its_baselines() {
    let flags = ["--select=EC*", "--select=ML-DSA-44 sign", "--count=2", "--seed=1", "-Os"];
    let log = agreed_log(&flags);
    assert!(
        log.contains("ECDH-P256 shared secrets OK") && log.contains("ECDSA-P256 signatures OK")
    );
}

#[test]
fn shared_keys_and_tests_for_leaks() {
    for board in BOARDS {
        for more in ["--keys=3", "--leak=fixed", "--leak=invalid"] {
            let seed = "--seed=18446744073709551615";
            agreed_log(&[TOY, board, "--select=*decaps", "--count=20", seed, more]);
        }
    }
}

/// Its keys depend on all calls before them, and on more random bytes than the pool holds.
#[test]
fn code_that_keeps_state_between_calls() {
    let (folder, flag) = toy_with("");
    let file = folder.path().join("kem.c");
    let state = "static uint8_t all[3001], sum = 5; randombytes(all, 3001); sum += all[3000];\n\
                 sk[0] = sum; sha3_256(pk,";
    fs::write(&file, fs::read_to_string(&file).unwrap().replace("sha3_256(pk,", state)).unwrap();
    for board in BOARDS {
        agreed_log(&[&flag, board, "--count=40", "--seed=3"]);
    }
}
