//! The built-in schemes. A new scheme is one entry here.

use super::mldsa::{self, ParameterSet};
use super::operations::Kind::{self, Encryption, Kem, KeyAgreement, Signature};

#[derive(Debug)]
pub(crate) struct Scheme {
    /// The name without its security level. It matches in any case, with any punctuation or none.
    pub name: &'static str,
    /// Its security levels as written after the name, separated by spaces.
    pub levels: &'static str,
    /// The kinds determine its operations.
    pub kinds: &'static [Kind],
    pub is_classical: bool,
    /// `Some` if signing has a rejection loop with attempts of fixed cost. It holds the standard's
    /// constants for each security level, and is empty if there is no standard.
    pub rejection_loop: Option<&'static [ParameterSet]>,
    /// Rough milliseconds per row in the bundled firmware at 125 MHz, including untimed checks:
    /// (security level, keygen, each other operation).
    pub firmware_ms: &'static [(&'static str, u64, u64)],
}

const fn post_quantum(name: &'static str, levels: &'static str, kinds: &'static [Kind]) -> Scheme {
    Scheme { name, levels, kinds, is_classical: false, rejection_loop: None, firmware_ms: &[] }
}

const fn classical(name: &'static str, levels: &'static str, kinds: &'static [Kind]) -> Scheme {
    Scheme { is_classical: true, ..post_quantum(name, levels, kinds) }
}

const HASH_BASED_LEVELS: &str = "SHA2-128s SHA2-128f SHA2-192s SHA2-192f SHA2-256s SHA2-256f \
    SHAKE-128s SHAKE-128f SHAKE-192s SHAKE-192f SHAKE-256s SHAKE-256f 128s 128f 192s 192f 256s 256f";

/// A standard and the submission that it came from are different schemes, so each has an entry.
pub(super) static CATALOG: &[Scheme] = &[
    Scheme {
        firmware_ms: &[("512", 20, 35), ("768", 25, 50), ("1024", 35, 70)],
        ..post_quantum("ML-KEM-", "512 768 1024", &[Kem])
    },
    post_quantum("Kyber", "512 768 1024", &[Kem]),
    // The specification of August 2025 names its security levels by NIST's categories.
    post_quantum("HQC-", "128 192 256 1 3 5", &[Kem]),
    Scheme {
        rejection_loop: Some(&mldsa::PARAMETER_SETS),
        firmware_ms: &[("44", 50, 220), ("65", 80, 350), ("87", 125, 460)],
        ..post_quantum("ML-DSA-", "44 65 87", &[Signature])
    },
    Scheme {
        rejection_loop: Some(&mldsa::PARAMETER_SETS),
        ..post_quantum("Dilithium", "2 3 5", &[Signature])
    },
    Scheme { rejection_loop: Some(&[]), ..post_quantum("HAETAE-", "2 3 5", &[Signature]) },
    // Falcon's signing can start again, but does so too seldom to show in a capture.
    post_quantum("Falcon-", "512 1024", &[Signature]),
    post_quantum("FN-DSA-", "512 1024", &[Signature]),
    post_quantum("SLH-DSA-", HASH_BASED_LEVELS, &[Signature]),
    post_quantum("SPHINCS+-", HASH_BASED_LEVELS, &[Signature]),
    post_quantum("XMSS", "", &[Signature]),
    post_quantum("LMS", "", &[Signature]),
    Scheme {
        firmware_ms: &[("2048", 100_000, 3_500)],
        ..classical("RSA-", "1024 2048 3072 4096", &[Encryption, Signature])
    },
    Scheme {
        firmware_ms: &[("P256", 0, 660)],
        ..classical("ECDH-", "P256 P384 P521", &[KeyAgreement])
    },
    Scheme {
        firmware_ms: &[("P256", 105, 450)],
        ..classical("ECDSA-", "P256 P384 P521", &[Signature])
    },
    classical("secp", "256r1 256k1 384r1 521r1", &[KeyAgreement, Signature]),
    classical("EdDSA", "", &[Signature]),
    classical("Ed25519", "", &[Signature]),
    classical("Ed448", "", &[Signature]),
    classical("X25519", "", &[KeyAgreement]),
    classical("X448", "", &[KeyAgreement]),
];

/// The loops that a standard gives constants for.
pub(crate) fn parameter_sets() -> &'static [ParameterSet] {
    &mldsa::PARAMETER_SETS
}

pub(crate) fn parameter_set(level: u8) -> Option<&'static ParameterSet> {
    parameter_sets().iter().find(|set| set.level == level)
}
