//! Where the reference code of a known scheme branches on a secret by design.

use super::SourceSite;
use crate::bench::suite::stream::letters;

/// Parts of functions' names, as the Dilithium team's code and its descendants have them.
const ML_DSA: [(&str, &str); 6] = [
    ("rej_eta", "rejects random nibbles, of which the key keeps none"),
    ("uniform_eta", "draws more where too many nibbles were rejected"),
    ("chknorm", "rejects an attempt whose norm is too large"),
    ("challenge", "samples the challenge from a hash of the commitment"),
    ("make_hint", "makes the hints, which the signature publishes"),
    ("pack_sig", "packs the hints, which the signature publishes"),
];

/// What the site is for, if it is in one of the usual functions. None of those should divide a secret.
pub(super) fn purpose(scheme: &str, site: &SourceSite) -> Option<&'static str> {
    let scheme = Vec::from_iter(letters(scheme));
    let is_ml_dsa = scheme.starts_with(b"mldsa") || scheme.starts_with(b"dilithium");
    let known = ML_DSA.iter().find(|(part, _)| site.place.function.contains(part));
    known.filter(|_| is_ml_dsa && site.kind != "division").map(|&(_, purpose)| purpose)
}
