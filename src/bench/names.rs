//! The schemes whose names a log spells in a fixed way.

use super::suite::stream::letters;

pub(super) const RSA: &str = "RSA-2048";

/// Each name, with its `algorithm` and `security_level` columns.
const STANDARD: [(&str, &str, &str); 9] = [
    ("ML-KEM-512", "ML-KEM", "512"),
    ("ML-KEM-768", "ML-KEM", "768"),
    ("ML-KEM-1024", "ML-KEM", "1024"),
    ("ML-DSA-44", "ML-DSA", "44"),
    ("ML-DSA-65", "ML-DSA", "65"),
    ("ML-DSA-87", "ML-DSA", "87"),
    ("ECDH-P256", "ECDH-P256", "256"),
    ("ECDSA-P256", "ECDSA-P256", "256"),
    (RSA, RSA, "2048"),
];

/// Whether two names differ only in case and punctuation.
pub(super) fn same_name(one: &str, other: &str) -> bool {
    letters(one).eq(letters(other))
}

pub(super) fn standard_spelling(name: &str) -> Option<&'static str> {
    STANDARD.into_iter().map(|(known, ..)| known).find(|known| same_name(known, name))
}

/// The `algorithm` and `security_level` columns.
pub(super) fn columns(name: &str) -> (&str, &str) {
    let found = STANDARD.into_iter().find(|(known, ..)| *known == name);
    found.map_or((name, ""), |(_, algorithm, level)| (algorithm, level))
}
