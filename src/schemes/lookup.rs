//! Finds the catalog's schemes and operations in the names that people write.

use std::ops::Range;
use std::sync::LazyLock;

use super::catalog::{CATALOG, Scheme};
use super::mldsa::ParameterSet;
use super::operations::{Kind, is_signing, leading_operation, operations_in};
use super::spelling::{is_among, normalised, words};

/// Each scheme with its name and its security levels, normalised.
static SPELLINGS: LazyLock<Vec<(&Scheme, String, Vec<String>)>> = LazyLock::new(|| {
    let levels = |scheme: &Scheme| scheme.levels.split_whitespace().map(normalised).collect();
    CATALOG.iter().map(|scheme| (scheme, normalised(scheme.name), levels(scheme))).collect()
});

const UNIT_SUFFIXES: &str = "us ms ns cycles";

/// A scheme of the catalog, as found in a name.
#[derive(Clone, Debug)]
pub(crate) struct Mention {
    pub scheme: &'static Scheme,
    /// An index into the scheme's security levels.
    level: Option<usize>,
    /// The bytes of the name that spell the scheme.
    pub span: Range<usize>,
    /// The letters and digits after it.
    rest: String,
}

impl Mention {
    pub fn level(&self) -> Option<&'static str> {
        self.scheme.levels.split_whitespace().nth(self.level?)
    }

    /// Whether it has a security level, or needs none.
    pub fn is_complete(&self) -> bool {
        self.level.is_some() || self.scheme.levels.is_empty()
    }

    /// Spelt the usual way: `ML-DSA-44`.
    pub fn name(&self) -> String {
        let name = format!("{}{}", self.scheme.name, self.level().unwrap_or_default());
        name.trim_end_matches('-').into()
    }

    /// The standard's constants for its rejection loop. `ML-DSA-3` gives NIST's category.
    pub fn parameter_set(&self) -> Option<&'static ParameterSet> {
        let sets = self.scheme.rejection_loop?;
        match self.level {
            Some(level) => sets.get(level),
            None => sets.iter().find(|set| set.category.to_string() == self.rest),
        }
    }
}

/// The first scheme that `name` mentions. For a hybrid, it is the post-quantum half.
pub(crate) fn mention(name: &str) -> Option<Mention> {
    let words = words(name);
    let (mut letters, mut ends) = (String::new(), Vec::new());
    for word in &words {
        letters.push_str(&word.text);
        ends.push(letters.len());
    }
    let word_at = |at: usize| ends.partition_point(|&end| end <= at);
    let is_boundary = |at: usize| at == 0 || ends.binary_search(&at).is_ok();
    let mut found = Vec::new();
    for (scheme, spelling, levels) in SPELLINGS.iter() {
        for (start, _) in letters.match_indices(spelling.as_str()) {
            let after = start + spelling.len();
            let follows = |level: &String| {
                letters[after..].starts_with(level.as_str()) && is_boundary(after + level.len())
            };
            let level = levels.iter().position(follows);
            let end = after + level.map_or(0, |level| levels[level].len());
            let (first, last) = (word_at(start), word_at(end - 1));
            // Without a security level it must begin a word, or `universal` would match RSA.
            if level.is_some() || is_boundary(start) && (first == last || is_boundary(end)) {
                let is_exact = is_boundary(start) && is_boundary(end);
                let span = words[first].span.start..words[last].span.end;
                let span = if is_exact { span } else { span.start..span.start };
                found.push(Mention { scheme, level, span, rest: letters[end..].into() });
            }
        }
    }
    let rank =
        |found: &Mention| (found.scheme.is_classical, !found.is_complete(), found.span.start);
    found.into_iter().min_by_key(rank)
}

/// The scheme that `name` mentions, if it gives the security level or the scheme needs none.
pub(crate) fn scheme_in(name: &str) -> Option<Mention> {
    mention(name).filter(Mention::is_complete)
}

/// Splits `name` into its scheme and its operation, one of which may be empty. `None` if it has any
/// other words.
pub(crate) fn known_parts(name: &str) -> Option<(&str, &str)> {
    let scheme = mention(name).map_or(0..0, |found| found.span);
    let mut others = words(name);
    others.retain(|word| !scheme.contains(&word.span.start));
    others.pop_if(|last| is_among(&last.text, UNIT_SUFFIXES));
    let is_plain = symbols(&name[..scheme.start]).chain(symbols(&name[scheme.end..])).count() == 0;
    let operation = match &others[..] {
        [] if !scheme.is_empty() => "",
        [first, ..] if leading_operation(&others)?.1 == others.len() => {
            &name[first.span.start..others[others.len() - 1].span.end]
        }
        _ => return None,
    };
    is_plain.then_some((&name[scheme], operation))
}

/// Whether an operation repeats an attempt until one is accepted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Looping {
    Yes,
    No,
    /// The name does not say what was timed.
    Unknown,
}

/// Signing is assumed to have a rejection loop, unless the catalog says that the scheme has none.
pub(crate) fn looping(scheme: Option<&Mention>, operation: &str) -> Looping {
    let never_loops = scheme.is_some_and(|found| found.scheme.rejection_loop.is_none());
    let operations = operations_in(operation);
    if never_loops || !operations.is_empty() && !operations.contains(&"sign") {
        Looping::No
    } else if is_signing(operation) {
        Looping::Yes
    } else {
        Looping::Unknown
    }
}

/// A canonical form that is equal for all spellings of a name, such as `ML-KEM-512 keypair` and
/// `mlkem512_KeyGen`.
pub(crate) fn identity(name: &str) -> String {
    let mut words = words(name);
    // In `sign_us` the unit only says how it was timed, and is dropped. In `sleep 10us` it is part
    // of the name.
    if matches!(&words[..], [.., before, last] if before.span.end < last.span.start || !before.text.starts_with(char::is_numeric))
    {
        words.pop_if(|last| is_among(&last.text, UNIT_SUFFIXES));
    }
    let is_kem = words.iter().any(|word| word.text == "kem")
        || mention(name).is_some_and(|found| found.scheme.kinds.contains(&Kind::Kem));
    let mut identity = String::new();
    let (mut at, mut end) = (0, 0);
    while let Some(word) = words.get(at) {
        let (text, length) = match word.text.as_str() {
            "enc" if is_kem => ("encaps", 1),
            "dec" if is_kem => ("decaps", 1),
            text => leading_operation(&words[at..]).unwrap_or((text, 1)),
        };
        let gap = &name[end..word.span.start];
        identity.extend(symbols(gap));
        if gap.ends_with("=-") {
            identity.push('-');
        } else if identity.ends_with(char::is_numeric) && text.starts_with(char::is_numeric) {
            identity.push(if gap == "." { '.' } else { ' ' });
        }
        identity.push_str(text);
        at += length;
        end = words[at - 1].span.end;
    }
    identity.extend(symbols(&name[end..]));
    identity
}

/// The characters between two words that are not separators, such as the `+` of `NTRU+`.
fn symbols(gap: &str) -> impl Iterator<Item = char> {
    gap.chars()
        .filter(|&c| !c.is_alphanumeric() && !c.is_whitespace() && !"-_/.,:=()[]–".contains(c))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_series_share_an_identity() {
        for name in ["ML-KEM-512 keypair", "mlkem512_KeyGen", "ML_KEM_512 Key Generation"] {
            assert_eq!(identity(name), identity("ML-KEM-512 keygen"), "{name}");
        }
        assert_eq!(identity("MlKem768/enc"), identity("ML-KEM-768 Encapsulate"));
        assert_eq!(identity("mldsa44_sign_us"), identity("ML-DSA-44 signing"));
    }

    #[test]
    fn distinct_series_do_not() {
        for (one, other) in [
            ("CRC/size=1/15-8", "CRC/size=11/5-8"),
            ("Pow/x=1.5", "Pow/x=15"),
            ("Pow/x=-1", "Pow/x=1"),
            ("NTRU+768 keygen", "NTRU-768 keygen"),
            ("Kyber512 keygen", "ML-KEM-512 keygen"),
            ("RSA enc", "RSA encaps"),
            ("sleep 10us", "sleep 10ms"),
        ] {
            assert_ne!(identity(one), identity(other));
        }
    }

    #[test]
    fn every_entry_is_found_at_every_level_however_it_is_written() {
        for scheme in CATALOG {
            for level in scheme.levels.split(' ') {
                let usual = format!("{}{level}", scheme.name);
                let snake = usual.to_lowercase().replace('-', "_");
                for name in [usual.clone(), format!("bench_{snake}_sign"), usual.to_uppercase()] {
                    assert_eq!(scheme_in(&name).map(|found| found.name()), Some(usual.clone()));
                }
            }
            let (sets, levels) = (scheme.rejection_loop, scheme.levels.split(' ').count());
            assert!(sets.is_none_or(|sets| sets.is_empty() || sets.len() == levels));
        }
    }

    #[test]
    fn the_standards_constants_are_found_in_any_spelling() {
        let level = |name| Some(mention(name)?.parameter_set()?.level);
        assert_eq!(
            ["ML_DSA_44", "esp32_mldsa65_sign_us", "ML-DSA-5", "dilithium3"].map(level),
            [44, 65, 87, 65].map(Some)
        );
        assert_eq!(["mldsa440", "ML-KEM-512", "HAETAE-2", "mldsa_2_sign"].map(level), [None; 4]);
    }

    #[test]
    fn only_some_signing_loops() {
        let of = |name| looping(mention(name).as_ref(), name);
        for name in ["ML-DSA sign", "haetae2_sign", "p256_ecdsa_mldsa44 sign", "universal sign"] {
            assert_eq!(of(name), Looping::Yes, "{name}");
        }
        for name in ["Falcon-512 sign", "SLH-DSA sign", "RSASSA-PSS sign", "ML-DSA-44 verify"] {
            assert_eq!(of(name), Looping::No, "{name}");
        }
        for name in ["run", "ML-DSA-44", "sort -r sample", "sign_verify"] {
            assert_eq!(of(name), Looping::Unknown, "{name}");
        }
    }

    #[test]
    fn a_name_is_known_only_as_a_whole() {
        assert_eq!(known_parts("mlkem512_KeyGen_us"), Some(("mlkem512", "KeyGen")));
        assert_eq!(known_parts("key gen."), Some(("", "key gen")));
        assert_eq!(known_parts("ML-DSA"), Some(("ML-DSA", "")));
        for name in ["", "sort -r", "sign fast", "ML-KEM-51", "mymlkem512", "#sign", "sign*"] {
            assert_eq!(known_parts(name), None, "{name}");
        }
    }
}
