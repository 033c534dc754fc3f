//! What a log holds, and what it depends on.

use std::collections::HashSet;

use crate::support::*;

/// A turn is a subtraction and a taken branch.
#[test]
#[cfg_attr(not(arm_gcc), ignore = "needs ARM's gcc")]
fn known_cycles_stack_and_flash_are_measured_on_every_board() {
    for (board, mhz) in BOARDS.into_iter().zip([125, 150, 24]) {
        let [few, more, many] =
            [(1000, 4096), (1001, 4096), (1_000_000, 100_000)].map(|(turns, frame)| {
                let log = Folder::at("known", &[("kem.S", include_str!("known.S"))])
                    .with("api.h", &API.replace("CRYPTO_BYTES 32", "CRYPTO_BYTES 1"))
                    .with("pqstat.toml", &format!("flags = ['-DTURNS={turns}', '-DFRAME={frame}']"))
                    .log(&[board, "--count=*caps=1"]);
                let cycles = column(&log, "cycles", "");
                assert_eq!(cycles.len(), 4);
                let times = Vec::from_iter(cycles.iter().map(|cycles| cycles.div_ceil(mhz)));
                assert_eq!(column(&log, "time_us", ""), times);
                for operation in ["keygen", "encaps", "decaps"] {
                    let stack = bytes(&log, &format!("STACK Toy-KEM {operation}"));
                    assert!((frame..=frame + 8).contains(&stack), "{log}");
                }
                assert!((72..=108).contains(&bytes(&log, "FLASH Toy-KEM")), "{log}");
                assert_eq!(bytes(&log, "clock_measured_hz"), mhz * 1_000_000);
                cycles[0]
            });
        let turn = more - few;
        assert!((2..=4).contains(&turn) && few - 1000 * turn < 40, "{board}: {few}, {more}");
        assert_eq!(many - few, 999_000 * turn, "the count is exact, whatever its length");
    }
}

#[test]
#[cfg_attr(not(arm_gcc), ignore = "needs ARM's gcc")]
fn one_seed_gives_one_log_which_says_what_was_timed() {
    let name = "my \"FAILED\" $kem, #1\n\\";
    let [first, second] = [(); 2].map(|()| Folder::at(name, &[("api.h", API), ("kem.c", KEM)]));
    let [pico, pico2, m4] = BOARDS.map(|board| {
        let Outcome { text: log, messages, .. } = first.emulate(&[board]).succeeded();
        assert_eq!(log, second.log(&[board]));
        assert!(log.starts_with("# pqstat-firmware 1\n# origin: emulated"));
        assert_eq!(note(&log, "implementation"), Some("my \"FAILED\" $kem, #1 \\"));
        assert_eq!(note(&log, "board"), board.strip_prefix("--board="));
        assert_eq!(note(&log, "board_id"), Some("unknown"));
        assert_eq!(log.matches("# model_error_pct: ").count(), 1);
        let error = format!("{}%", note(&log, "model_error_pct").unwrap());
        assert!(messages.lines().count() == 1 && messages.contains(&error), "{messages}");
        assert!(log.contains("# CORRECTNESS: Toy-KEM shared secrets OK"));
        log
    });
    assert!(outputs(&pico) == outputs(&pico2) && outputs(&pico) == outputs(&m4));
    assert_ne!(outputs(&pico), outputs(&first.log(&["--seed=2"])));

    assert_eq!(note(&pico, "sources_sha256"), note(&m4, "sources_sha256"));
    let changed = first.with("api.h", &format!("{API}\n")).log(&[]);
    assert_ne!(note(&pico, "sources_sha256"), note(&changed, "sources_sha256"));
}

/// Its decapsulation takes a time that shows the key's first two bytes.
fn toy_that_shows_its_key() -> Folder {
    Folder::toy_with("for (volatile int i = sk[0] * 256 + sk[1]; i; i--) {}")
}

#[test]
#[cfg_attr(not(arm_gcc), ignore = "needs ARM's gcc")]
fn each_round_has_a_fresh_key_and_the_same_one_whatever_the_other_counts() {
    let folder = toy_that_shows_its_key();
    let keys = |flags: &[&str]| column(&folder.log(flags), "cycles", "decaps");
    let all = keys(&["--count=12"]);
    assert_eq!(HashSet::<_>::from_iter(&all).len(), 12);
    assert_eq!(keys(&["--count=*decaps=5", "--select=*decaps"]), all[..5]);
}

#[test]
#[cfg_attr(not(arm_gcc), ignore = "needs ARM's gcc")]
fn where_keys_are_fewer_than_calls_each_is_a_replicate() {
    let log = toy_that_shows_its_key().log(&["--count=*caps=9", "--keys=3"]);
    assert_eq!(column(&log, "replicate", "decaps"), [1, 1, 1, 2, 2, 2, 3, 3, 3]);
    assert_eq!(cells(&log, "replicate", "keygen,"), ["", ""]);
    let cycles = column(&log, "cycles", "decaps");
    assert!(cycles.chunks(3).all(|key| key == [key[0]; 3]));
    assert_eq!(HashSet::<_>::from_iter(cycles).len(), 3);
    let summary = on_logs(&["summary", "--strict", "--format=json"], &[&log]).succeeded().text;
    let summary: serde_json::Value = serde_json::from_str(&summary).unwrap();
    let replicates = summary["series"].as_array().unwrap().iter().map(|it| &it["replicates"]);
    assert_eq!(Vec::from_iter(replicates), [1, 3, 3]);
}

/// Each call of the first takes longer than the last. The second makes a table on first use, and
/// the third leaves a different rest on the heap each time.
#[test]
#[cfg_attr(not(arm_gcc), ignore = "needs ARM's gcc")]
fn the_log_is_that_of_one_call_after_another_at_any_thread_count() {
    let run = |code: &str, board| {
        let folder = Folder::toy_with(code);
        let [one, five] = ["1", "5"].map(|threads| {
            let mut command = folder.command("emulate", &["--count=70", board]);
            written(command.env("RAYON_NUM_THREADS", threads)).succeeded().text
        });
        assert_eq!(one, five);
        column(&one, "cycles", "decaps")
    };
    for board in BOARDS {
        let growing = run("static int n; for (volatile int i = 99 * ++n; i; i--) {}", board);
        assert!(growing.is_sorted_by(|earlier, later| earlier < later));
        let lazy = run("static volatile int made; while (made < 9999) made++;", board);
        assert!(lazy[1..].iter().all(|&later| later + 9999 < lazy[0]));
        run("volatile char *p = malloc(1 + ct[0]); p[ct[0]] = ct[1]; free((char *)p);", board);
    }
}

#[test]
#[cfg_attr(not(arm_gcc), ignore = "needs ARM's gcc")]
fn every_form_of_the_api_gets_the_same_keys_messages_and_randomness() {
    let context = "const unsigned char *context, size_t context_size,";
    let logs = [
        (("", "", "size_t", ""), false),
        (("PQCLEAN_TOY_CLEAN_", "_ctx", "size_t", context), false),
        (("mine_", "", "size_t", context), false),
        (("", "", "unsigned long long", ""), true),
        (("", "_ctx", "size_t", context), true),
        (("", "", "size_t", context), true),
    ]
    .map(|(form, is_attached)| {
        let [api, code] = signature(form, is_attached);
        Folder::at("crypto_sign/toy-1/ref", &[(api.0, &api.1), (code.0, &code.1)])
            .with("randombytes.c", "#include <sys/random.h>")
            .with("test.c", "int main(void) { return 0; }")
            .log(&[])
    });
    assert_eq!(outputs(&logs[0]).len(), 3);
    for log in &logs {
        assert!(log.contains("# PK=32 SK=32 SIG=32 bytes") && log.contains("toy-1 signatures OK"));
        assert_eq!(outputs(log), outputs(&logs[0]));
    }
}

#[test]
#[cfg_attr(not(arm_gcc), ignore = "needs ARM's gcc")]
fn many_short_draws_equal_one_long_draw() {
    let [whole, pieces] = [3000, 3].map(|piece| {
        let draw = format!("for (int i = 0; i < 3000; i += {piece}) randombytes(sk + i, {piece});");
        Folder::toy()
            .with("api.h", &API.replace("SECRETKEYBYTES 32", "SECRETKEYBYTES 3000"))
            .with("kem.c", &KEM.replace("randombytes(sk, CRYPTO_SECRETKEYBYTES);", &draw))
            .log(&[])
    });
    assert_eq!(outputs(&whole), outputs(&pieces));
}

#[test]
#[cfg_attr(not(arm_gcc), ignore = "needs ARM's gcc")]
fn a_leak_capture_mixes_two_classes_and_repeats_only_the_fixed_ciphertext() {
    let folder = Folder::toy_with("for (volatile int i = ct[0]; i; i--) {}");
    for board in BOARDS {
        for (first, second, repeats) in [("fixed", "fresh", true), ("invalid", "valid", false)] {
            let log = folder.log(&[board, "--leak", first, "--count=100"]);
            assert!(log.contains("# PLAN Toy-KEM decaps: 100\n") && log.contains("secrets OK"));
            let distinct = |class: &str| {
                let cycles = column(&log, "cycles", &format!(",{class}"));
                assert!((30..=70).contains(&cycles.len()), "{log}");
                HashSet::<_>::from_iter(cycles).len()
            };
            assert!(distinct(second) > 20 && (distinct(first) == 1) == repeats, "{log}");
        }
    }
    let one_key = toy_that_shows_its_key().log(&["--leak=fixed", "--count=20"]);
    assert_eq!(HashSet::<_>::from_iter(column(&one_key, "cycles", "")).len(), 1);
    let flags = ["--leak=fixed", "--count=9"];
    Folder::toy_with("return 1;").emulate(&flags).says(1, "decaps returned 1");
    Folder::toy_with("return 0;").emulate(&flags).says(1, "decaps gave another result");
}
