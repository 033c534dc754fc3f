//! Every folder of `firmware/implementations`, so that a new one needs no test of its own, and the
//! default suite.

use crate::support::*;

/// The number of series that equal RustCrypto's, which must be all that it has.
#[track_caller]
fn cross_checked(log: &str) -> usize {
    let lines = on_logs(&["cross-check"], &[log]).succeeded().text;
    assert!(lines.lines().all(|line| line.ends_with("equals RustCrypto")), "{lines}");
    lines.lines().count()
}

#[test]
#[cfg_attr(not(arm_gcc), ignore = "needs ARM's gcc")]
fn each_passes_its_checks_and_equals_rustcrypto_on_every_board() {
    let help = outcome(program().args(["emulate", "--help"])).text;
    for board in BOARDS {
        let mut series = 0;
        for name in bundled() {
            assert!(help.contains(&name), "--help does not list {name}");
            let log = emulated(&["--impl", &name, board, "--count=1", "--seed=7"]);
            assert!(log.contains(" OK\n") && note(&log, "caution").is_none(), "{log}");
            if log.contains("# PLAN ML-") {
                series += cross_checked(&log);
            }
        }
        assert!(series >= 45);
    }
}

#[test]
#[cfg_attr(not(all(arm_gcc, rust_targets)), ignore = "needs ARM's gcc and the Rust targets")]
fn a_rust_crate_is_timed_and_profiled_by_its_own_names_where_it_fits() {
    let flags = ["--impl=rustcrypto", "--count=1", "--select=ML-KEM-512 keygen"];
    let log = written(program().arg("emulate").args(flags))
        .says(0, "ML-DSA-87 is left out: it needs 440 KiB of RAM, and the pico has 256")
        .text;
    assert!(note(&log, "build").unwrap().starts_with("rustc "), "{log}");
    let folded = outcome(program().args(["profile", "--format=folded"]).args(flags)).succeeded();
    assert!(folded.text.contains(";keccak::") && !folded.text.contains("_ZN"), "{}", folded.text);
}

#[test]
#[cfg_attr(not(arm_gcc), ignore = "needs ARM's gcc")]
fn the_default_suite_equals_rustcrypto_and_shrinks_at_os() {
    let [fast, small] =
        [("-O3", "--seed=7"), ("-Os", "--seed=18446744073709551615")].map(|(level, seed)| {
            let log = emulated(&[level, seed, "--count=1", "--select=ML-*", "--select=EC*"]);
            assert!(note(&log, "build").unwrap().contains(&format!(" {level} ")));
            assert_eq!(cross_checked(&log), 18);
            assert!(
                log.contains("ECDH-P256 shared secrets OK")
                    && log.contains("ECDSA-P256 signatures OK")
            );
            assert_eq!(column(&log, "cycles", "EC").len(), 4);
            let counted = cells(&log, "iterations", "").into_iter().filter(|cell| !cell.is_empty());
            assert_eq!(counted.count(), 3, "only ML-DSA's signing has counts");
            let sizes = log.lines().filter(|line| line.starts_with("# FLASH")).map(|line| {
                let numbers =
                    Vec::from_iter(line.split(' ').filter_map(|word| word.parse::<u32>().ok()));
                assert!(0 < numbers[0] && numbers[0] < numbers[1], "{line}");
                numbers[1]
            });
            Vec::from_iter(sizes)
        });
    assert!(fast.len() == 8 && small.iter().zip(&fast).all(|(small, fast)| small < fast));
}

#[test]
#[cfg_attr(not(arm_gcc), ignore = "needs ARM's gcc")]
fn the_cross_check_follows_keys_and_messages_and_notices_another_seed() {
    let flags =
        ["--impl=pqclean", "--select=*512*", "--select=*44*", "--count=5", "--count=*gen=1"];
    let log = emulated(&[&flags[..], &["--keys=2", "--message-bytes=259", "--seed=5"]].concat());
    assert_eq!(cross_checked(&log), 6);
    let outcome = on_logs(&["cross-check"], &[&log.replace("# seed: 5", "# seed: 6")]);
    assert_eq!((outcome.code, outcome.text.matches("DIFFERS").count()), (1, 6));
}

#[test]
#[cfg_attr(not(arm_gcc), ignore = "needs ARM's gcc")]
fn every_iteration_but_the_last_has_one_exit_however_the_c_is_optimised() {
    let [fast, small] = ["-O3", "-Os"].map(|level| {
        let log = emulated(&[level, "--select=ML-DSA-44 sign", "--count=10"]);
        ["iterations", "n_z", "n_w0", "n_ct0", "n_hint"].map(|name| column(&log, name, ""))
    });
    assert_eq!(fast, small);
    let [iterations, exits @ ..] = &fast;
    let attempts = (0..10).map(|row| 1 + exits.iter().map(|exit| exit[row]).sum::<u64>());
    assert_eq!(&Vec::from_iter(attempts), iterations);
    assert!(exits[..2].iter().all(|exit| exit.iter().any(|&count| count > 0)));
}

#[test]
#[cfg_attr(not(arm_gcc), ignore = "needs ARM's gcc")]
fn two_implementations_at_one_seed_make_the_same_signatures_so_counts_carry() {
    let log = |name, keygens| emulated(&["--impl", name, "--select=*44*", "--count=6", keygens]);
    let (counted, bare) = (log("pqclean", "--count=*gen=6"), log("mldsa-native", "--count=*gen=2"));
    let folder = Folder::at("logs", &[("counted.csv", &counted), ("bare.csv", &bare)]);
    let mut command = program();
    command.arg("carry-counts").arg(folder.path.join("bare.csv"));
    let carried =
        written(command.arg("--from").arg(folder.path.join("counted.csv"))).succeeded().text;
    assert_eq!(column(&carried, "iterations", ",sign,"), column(&counted, "iterations", ",sign,"));
    assert_eq!(column(&carried, "cycles", ""), column(&bare, "cycles", ""));
}

/// PQClean's ML-DSA on the other SHA-3, with zeros for the randomness of each signature.
#[test]
#[cfg_attr(not(arm_gcc), ignore = "needs ARM's gcc")]
fn a_deterministic_signer_is_recognised() {
    let manifest = format!(
        "packages = '{ROOT}/firmware/implementations/pqclean'\nsha3_state = 'in-place'\n\
         folder = '{{pqcrypto-mldsa}}/pqclean/crypto_sign/ml-dsa-44/clean'\n\
         sources = ['zeros.c']\nflags = ['-DPQCLEAN_randombytes=zeros']"
    );
    let zeros = "#include <string.h>\nint randombytes(void *, size_t);\n\
                 int zeros(void *out, size_t size) {\n\
                 static int calls;\n\
                 return calls++ % 2 ? !memset(out, 0, size) : randombytes(out, size); }";
    Folder::at("signer", &[("pqstat.toml", &manifest), ("zeros.c", zeros)])
        .emulate(&[])
        .says(0, "ML-DSA-44 keygen equals RustCrypto\n")
        .says(0, "sign equals RustCrypto's deterministic signing");
}

#[test]
#[cfg_attr(not(arm_gcc), ignore = "needs ARM's gcc")]
fn constant_time_code_has_one_count_from_its_first_call_on_despite_a_flash_cache() {
    let flags = ["--impl=pqclean", "--board=pico2", "--select=*512*", "--leak=fixed", "--count=4"];
    let counts = column(&emulated(&flags), "cycles", "");
    assert_eq!(counts, [counts[0]; 4]);
}

/// PQClean's wrappers of SHAKE have its name, and are the scheme's own code.
#[test]
#[cfg_attr(not(arm_gcc), ignore = "needs ARM's gcc")]
fn schemes_that_share_one_hash_count_the_same_bytes_apart() {
    let log = emulated(&[
        "--impl=pqclean",
        "--select=*KEM-512 keygen",
        "--select=*44 keygen",
        "--count=1",
    ]);
    let [kem, signature] = ["FLASH ML-KEM-512", "FLASH ML-DSA-44"].map(|key| {
        let with_shared: u64 = note(&log, key).unwrap().split(' ').nth(2).unwrap().parse().unwrap();
        with_shared - bytes(&log, key)
    });
    assert_eq!(kem, signature);
}
