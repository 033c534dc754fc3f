//! What an image says of code that goes wrong.

use chip_test::image::Image;

use crate::support::{BOARDS, rows, toy_with};

/// Thumb for `movs r0, #0; bx lr`.
const RETURN_ZERO: [u8; 4] = [0x00, 0x20, 0x70, 0x47];

/// The default image's log, where a function does nothing but report success.
fn log_without(function: &str, series: &str) -> String {
    let image = Image::starting_at_once(&["--select", series, "--count=1", "--seed=1"]);
    let address = image.address_of(function);
    image.patched(address, &RETURN_ZERO).log()
}

#[test]
fn a_wrong_answer_is_reported_and_not_timed() {
    for (function, series) in [
        ("PQCLEAN_MLKEM512_CLEAN_crypto_kem_dec", "ML-KEM-512 encaps"),
        ("PQCLEAN_MLDSA44_CLEAN_crypto_sign_signature_ctx", "ML-DSA-44 sign"),
        ("baseline_ecdh_agree", "ECDH*"),
        ("baseline_ecdsa_sign", "ECDSA-P256 sign"),
        ("baseline_rsa_keygen", "RSA-2048 keygen"),
    ] {
        let log = log_without(function, series);
        assert!(log.contains("FAILED") && rows(&log).is_empty(), "{log}");
    }
}

#[test]
fn a_verifier_that_accepts_anything_is_caught() {
    for (function, series) in [
        ("PQCLEAN_MLDSA44_CLEAN_crypto_sign_verify_ctx", "ML-DSA-44 verify"),
        ("baseline_ecdsa_verify", "ECDSA-P256 verify"),
    ] {
        let log = log_without(function, series);
        assert!(log.contains("signatures FAILED (verify accepted a changed message)"), "{log}");
    }
}

#[test]
fn a_fault_is_named_and_what_came_before_is_kept() {
    // The lowest word of RAM is the floor of the stack.
    let overflow = "*(volatile int *)0x20000000 = 0;";
    for (code, expected) in [
        ("__builtin_trap();", "firmware FAILED (hard fault at 0x100"),
        (overflow, "stack overflow: the code needs more than"),
        ("ss[32] = 0;", "decaps wrote past the end of a buffer"),
        ("while (malloc(999)) {}", "the heap is full"),
        ("assert(n < 0);", "an assertion of the C code failed"),
        ("puts(\"here\"); fflush(stdout);", "the C code printed"),
    ] {
        let (_folder, flag) = toy_with(code);
        for board in BOARDS {
            let log = Image::starting_at_once(&[&flag, board, "--count=3"]).log();
            assert!(log.contains(expected) && rows(&log).len() == 6, "{expected}: {log}");
        }
    }
}
