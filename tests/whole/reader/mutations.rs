//! A seeded fuzzer: damaged copies of every format must read soundly or be refused.
//!
//! `PQSTAT_FUZZ_CASES` makes the run longer.

use std::path::Path;

use rand::RngExt;
use rand::seq::IndexedRandom;
use rayon::prelude::*;

use super::flags;
use super::from_bytes;
use crate::support::seeded;
use pqstat::ingest::DecimalMark;

const TOKENS: [&str; 34] = [
    "=",
    "}",
    "\n",
    "\r",
    ",",
    ";",
    "\t",
    " ",
    "  ",
    "\"",
    "#",
    "|",
    ":",
    ".",
    "-",
    "e999",
    "µ",
    "İ",
    "\0",
    "\x1b[",
    "\u{feff}",
    "\u{a0}",
    "٣",
    "18446744073709551616",
    "NaN",
    "[",
    "{",
    "ms",
    "cycles:",
    "time_us",
    "unit",
    "iterations",
    "\nop,t_us\n",
    "\n# SUMMARY a b 1: mean=1.5 n=0\n",
];

fn mutated(seeds: &[Vec<u8>], rng: &mut impl RngExt) -> Vec<u8> {
    let mut bytes = seeds.choose(rng).unwrap().clone();
    for _ in 0..rng.random_range(1..8) {
        let start = rng.random_range(0..=bytes.len());
        let end = bytes.len().min(start + *[0, 1, 4, 40, 4000].choose(rng).unwrap());
        let other = seeds.choose(rng).unwrap();
        let piece = &other[rng.random_range(0..other.len())..];
        let replacement = match rng.random_range(0..5) {
            0 => Vec::new(),
            1 => vec![rng.random()],
            2 => piece[..piece.len().min(rng.random_range(0..120))].to_vec(),
            _ => TOKENS.choose(rng).unwrap().as_bytes().to_vec(),
        };
        bytes.splice(start..end, replacement);
    }
    bytes
}

fn assert_sound(bytes: &[u8], case: u64) {
    let options = flags(|it| {
        it.decimal = (case % 5 == 1).then_some(DecimalMark::Comma);
        it.columns =
            ["op", "run", "t_us"].map(String::from).into_iter().filter(|_| case % 7 == 1).collect();
        it.classes = (case % 3 == 1).then(|| "class".into());
    });
    match from_bytes("case.txt", bytes, &options) {
        Err(error) => assert!(error.to_string().starts_with("case.txt")),
        Ok(capture) => {
            assert!(!capture.series().is_empty());
            for series in capture.series() {
                assert!(!series.values().is_empty() && !series.name().is_empty());
                assert!(
                    series
                        .values()
                        .iter()
                        .all(|value| value.is_finite() && value.is_sign_positive())
                );
                let samples = Vec::from_iter(series.samples());
                assert!(samples.is_sorted_by_key(|sample| sample.position));
                let counted = samples.iter().filter(|it| it.true_iterations.is_some()).count();
                assert!([0, samples.len()].contains(&counted));
                assert!(!series.name().contains(char::is_control));
            }
        }
    }
}

#[test]
fn damaged_files_never_panic() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/inputs");
    let entries =
        [folder.join("misread"), folder].into_iter().flat_map(|it| it.read_dir().unwrap());
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.is_file());
    paths.sort();
    let seeds: Vec<Vec<u8>> = paths.iter().map(|path| std::fs::read(path).unwrap()).collect();
    let cases = std::env::var("PQSTAT_FUZZ_CASES").map_or(500, |cases| cases.parse().unwrap());
    (0..cases).into_par_iter().for_each(|case| {
        let bytes = mutated(&seeds, &mut seeded(0, case));
        let outcome = std::panic::catch_unwind(|| assert_sound(&bytes, case));
        assert!(outcome.is_ok(), "case {case}: b\"{}\"", bytes.escape_ascii());
    });
}
