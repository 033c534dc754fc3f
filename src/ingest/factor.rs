//! Names that put a factor beside their unit, as `time (x100 ns)` does.

use std::sync::LazyLock;

use regex::Regex;

use super::error::{Refusal, Result, excerpt};
use super::{InputUnit, ReadOptions, source::regex};
use crate::schemes::spelling::says;

const FACTOR_WORDS: &str =
    "kilo mega tenths hundredths tens hundreds thousand thousands million millions";

/// Ways to say that a column counts in multiples of its unit, or holds a batch's total.
static FACTOR: LazyLock<Regex> = LazyLock::new(|| {
    let unit = r"(?<unit>[nuµμm]?s(?:ecs?)?|(?:nano|micro|milli)?seconds|cycles?|cyc)";
    let round = r"(?:1[0,.']*0k?|0[.,][0-9]+|1e-?[0-9]+|10\^-?[0-9]+)";
    let (edge, words) = (r"(?:(?-u:\b)|_)", FACTOR_WORDS.replace(' ', "|"));
    regex(&format!(
        r"(?xi)
        # time (x100 ns), time [62.5 ns], ticks (1/32768 s), time_100ns, time_10_us
        (?:[(\[]\ *[x×*]?\ *[0-9][0-9.,e^-]*(?:\ *(?:/|per)\ *[0-9]+)?\ * | [_\ ]x?{round}
            | {edge}(?:time|ticks|duration|of|in)[_\ ]x?{round}[_\ ]) {unit} {edge}
        # time (100 x ns), time (M cycles), time (us x4)
        | [(\[]\ *(?:[0-9.]+\ *[×*]\ * | [0-9.]+\ +x\ + | [kmg]\ ) | \ [x×*]\ ?[0-9.]+\ *[)\]]
        # cycles (x1000), time_us_x10, us*100, us/10, ms per 100 calls, ms (1000)
        | (?:{edge}(?:x|per|div|for)|[×*/÷])[_\ ]*{round}{edge} | \({round}\)
        # 1000 iterations took, tenths of ms
        | (?:^|[(\[]|(?:of|over)\ )[0-9]{{2,}}\ (?:calls|iterations|iters|ops|operations|signatures)
        | {edge}(?:{words}){edge}"
    ))
});

/// Whether the name of a duration has a factor beside its unit. `x100` may mean either way.
pub(super) fn has_factor(name: &str) -> bool {
    // Most names have nothing that a factor is written with, and the search is slow to set up.
    (name.contains(char::is_numeric) || name.contains(['(', '[']) || says(name, FACTOR_WORDS))
        && FACTOR.is_match(name)
}

/// `name` with its unit alone.
pub(super) fn without_factor(name: String) -> String {
    if has_factor(&name) { FACTOR.replace_all(&name, "$unit").into() } else { name }
}

/// The unit that the numbers called `name` are in. A factor needs `--scale`, since `x100` may mean
/// that each number counts a hundred, or that it was multiplied by a hundred.
pub(super) fn unit_despite_factor(
    name: &str,
    named: Option<InputUnit>,
    options: &ReadOptions,
    mut note: impl FnMut(String),
) -> Result<Option<InputUnit>> {
    let ReadOptions { scale, time_column, unit: given, .. } = options;
    let is_settled = scale.is_some() || time_column.is_some() && given.is_some();
    let Some(unit) = named.filter(|_| !is_settled && has_factor(name)) else { return Ok(named) };
    let (name, example) = (excerpt(name), "as in --scale 100 or --scale 0.01");
    let remedy = format!("say with --scale how many {unit} a 1 stands for, {example}");
    let message = format!("{name} has a factor beside its unit; {remedy}");
    if unit != InputUnit::Cycles || given.is_some() {
        return Err(Refusal::Ambiguous(message));
    }
    // Such counts of cycles are still good for ratios.
    note(format!("{message}. Until then its numbers have no unit"));
    Ok(None)
}

#[test]
fn a_factor_is_told_from_a_level() {
    let factors = "time (x100 ns)|time [62.5ns]|ticks (1/32768 s)|time_100ns|sign_10us|\
        time_10_us|Cycles (x1000)|time_us_x10|us*100|time (us/10)|ms per 100 calls|\
        time (0.1 ms)|time (tenths of ms)|time in 100 ns|time (×10 µs)|cycles (10^3)|\
        time (100 x ns)|time (us x4)|time (M cycles)|time [k cycles]|time (4*ns)";
    for name in factors.split('|') {
        assert!(has_factor(name), "{name}");
    }
    let levels = "ML-KEM-512 (us)|kyber512_us|x25519_us|keccak_x4_cycles|sign_100_us|\
        SLH-DSA-128s time|time (ms @ 133MHz)|cycles (125 MHz)|time/ms|time (us, n=100)|t1000_us|\
        time (ms)|keccak x4 (us)|time [m4f] us";
    for name in levels.split('|') {
        assert!(!has_factor(name), "{name}");
    }
}
