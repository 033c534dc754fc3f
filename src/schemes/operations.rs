//! The operations of each kind of scheme, and their spellings.

use super::spelling::{Word, is_among, words};

/// What a scheme is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Kem,
    Signature,
    Encryption,
    KeyAgreement,
}

impl Kind {
    pub const ALL: [Self; 4] = [Self::Kem, Self::Signature, Self::Encryption, Self::KeyAgreement];

    /// The operations of one complete use. An encryption key is long-lived, so its keygen is left
    /// out.
    pub fn operations(self) -> &'static [&'static str] {
        match self {
            Self::Kem => &["keygen", "encaps", "decaps"],
            Self::Signature => &["keygen", "sign", "verify"],
            Self::Encryption => &["encrypt", "decrypt"],
            Self::KeyAgreement => &["key_agreement"],
        }
    }
}

/// Each operation's usual name, then its spellings with the spaces taken out.
const OPERATIONS: [(&str, &str); 8] = [
    (
        "keygen",
        "keygen keypair keygeneration keypairgen keypairgeneration genkey genkeypair generatekey \
         generatekeys generatekeypair kg cryptokemkeypair cryptosignkeypair",
    ),
    ("encaps", "encaps encap encapsulate encapsulation cryptokemenc"),
    ("decaps", "decaps decap decapsulate decapsulation cryptokemdec"),
    ("sign", "sign signing signature siggen signaturegeneration cryptosign cryptosignsignature"),
    (
        "verify",
        "verify verif verifying verification sigver signatureverification cryptosignopen \
         cryptosignverify",
    ),
    ("encrypt", "encrypt encryption"),
    ("decrypt", "decrypt decryption"),
    ("keyagreement", "keyagreement keyexchange"),
];

/// The operation that `words` begin with, and the number of words that spell it.
pub(super) fn leading_operation(words: &[Word]) -> Option<(&'static str, usize)> {
    (1..=words.len().min(3)).rev().find_map(|length| {
        let joined: String = words[..length].iter().map(|word| word.text.as_str()).collect();
        let known = OPERATIONS.iter().find(|(_, spellings)| is_among(&joined, spellings))?;
        Some((known.0, length))
    })
}

/// The usual names of the operations that `name` mentions.
pub(crate) fn operations_in(name: &str) -> Vec<&'static str> {
    let words = words(name);
    let mut found = Vec::new();
    let mut at = 0;
    while at < words.len() {
        let operation = leading_operation(&words[at..]);
        found.extend(operation.map(|(usual, _)| usual));
        at += operation.map_or(1, |(_, length)| length);
    }
    found
}

/// Whether `name` mentions signing, and no other operation.
pub(crate) fn is_signing(name: &str) -> bool {
    let operations = operations_in(name);
    !operations.is_empty() && operations.iter().all(|&operation| operation == "sign")
}

#[test]
fn signing_is_told_from_its_neighbours() {
    for name in ["esp32_mldsa44_sign_us", "crypto_sign", "MLDSA44Sign-8", "Signing"] {
        assert!(is_signing(name), "{name}");
    }
    for name in ["crypto_sign_keypair", "crypto_sign_open", "sign_verify", "design"] {
        assert!(!is_signing(name), "{name}");
    }
}
