//! Code that goes wrong while it runs.

use crate::support::*;

#[test]
#[cfg_attr(not(arm_gcc), ignore = "needs ARM's gcc")]
fn a_fault_is_named_with_its_line_and_what_came_before_is_kept() {
    let place = "in crypto_kem_dec (kem.c:20)";
    let unaligned = r#"__asm__ volatile("ldmia %0!, {r3}" :: "l"(ss + 1) : "r3");"#;
    for (code, expected, boards) in [
        (
            "volatile char big[n * 300000]; big[0] = 1;",
            format!("stack overflow {place}"),
            &BOARDS[..],
        ),
        ("__builtin_trap();", format!("{place}: a trap"), &BOARDS),
        (
            "*(volatile int *)64 = 1;",
            format!("{place}: a write to the bad address 0x00000040"),
            &BOARDS,
        ),
        (unaligned, format!("{place}: a read of the unaligned address"), &BOARDS),
        (
            "__builtin_memcpy((void *)64, ct, n);",
            "called from crypto_kem_dec (kem.c:20)".into(),
            &BOARDS,
        ),
        ("for (;;) {}", "never returns from crypto_kem_dec".into(), &BOARDS),
        (
            "for (volatile char i = 0;; i++) {}",
            "no return after 1 emulated seconds".into(),
            &BOARDS[2..],
        ),
        (r#"__asm__ volatile(".inst.w 0xfb200000" ::: "r0");"#, "--board".into(), &BOARDS[..1]),
        ("return -3;", "decaps returned -3".into(), &BOARDS[..1]),
        ("return 0;", "decaps gave another result".into(), &BOARDS[..1]),
        ("ss[32] = 0;", "decaps wrote past the end of a buffer".into(), &BOARDS[..1]),
        ("while (malloc(999)) {}", "the heap is full".into(), &BOARDS),
        ("assert(n < 0);", "an assertion of the C code failed".into(), &BOARDS[..1]),
        ("puts(\"here\"); fflush(stdout);", "the C code printed".into(), &BOARDS[..1]),
    ] {
        let folder = Folder::toy_with(&format!("static int n; if (++n > 2) {{ {code} }}"));
        for board in boards {
            let log = folder.emulate(&[board, "--count=9", "--timeout=1"]).says(1, &expected).text;
            assert!(log.contains("FAILED"), "{log}");
            assert_eq!(column(&log, "run_number", ""), [1, 1, 1, 2, 2, 2], "{log}");
        }
    }
}

#[test]
#[cfg_attr(not(arm_gcc), ignore = "needs ARM's gcc")]
fn memory_that_is_never_freed_fills_the_heap_as_on_a_board() {
    let folder = Folder::toy_with("void *volatile kept = malloc(5000); (void)kept;");
    let log = folder.emulate(&["--count=30"]).says(1, "the heap is full").text;
    assert!((7..=9).contains(&column(&log, "cycles", "decaps").len()), "{log}");
}

#[test]
#[cfg_attr(not(arm_gcc), ignore = "needs ARM's gcc")]
fn a_verifier_that_accepts_anything_is_caught() {
    for is_attached in [false, true] {
        let [api, code] = signature(("", "", "size_t", ""), is_attached);
        let code = code.1.replace("return -1", "");
        let folder = Folder::at("toy", &[(api.0, &api.1), ("sign.c", &code)]);
        folder.emulate(&[]).says(1, "verify accepted a changed message");
    }
}

#[test]
#[cfg_attr(not(arm_gcc), ignore = "needs ARM's gcc")]
fn code_that_does_not_restore_the_stack_pointer_is_caught() {
    let assembly = include_str!("known.S").replace("mov sp, r2", "");
    let folder = Folder::at("known", &[("kem.S", &assembly)])
        .with("api.h", &API.replace("CRYPTO_BYTES 32", "CRYPTO_BYTES 1"))
        .with("pqstat.toml", "flags = ['-DTURNS=1', '-DFRAME=8']");
    folder.emulate(&["--board=m4"]).says(1, "did not restore the stack pointer");
}

#[test]
#[cfg_attr(not(arm_gcc), ignore = "needs ARM's gcc")]
fn the_fpus_moves_and_packed_halves_are_no_fault() {
    let (start, _) = KEM.rsplit_once("return 0;").unwrap();
    let code = format!("{start}{} return 0; }}", include_str!("moves.c"));
    for board in &BOARDS[1..] {
        assert!(Folder::toy().with("kem.c", &code).log(&[board]).contains("shared secrets OK"));
    }
}
