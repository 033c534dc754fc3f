//! Tells a setting from an outcome, by how its values follow each other within a series.
//!
//! A setting is chosen: its text repeats, and its numbers fill blocks, go in a cycle or sweep a
//! range. An outcome, such as a signature's length or a count that is nearly always zero, does none
//! of these.

use foldhash::{HashMap, HashSet};

use super::number::is_absent;

/// A benchmark that prints one row for each case has no more cases than this.
const MOST_CASES: usize = 30;
/// Shorter stretches of one value are common by chance.
const SHORTEST_BLOCK: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Variation {
    /// It has one value in each series.
    Constant,
    Setting,
    Outcome,
}

/// The values of one series in order, each with the number of rows that it lasts.
pub(super) type ValueRuns<'a> = Vec<(&'a str, usize)>;

pub(super) fn runs<'a>(values: impl IntoIterator<Item = &'a str>) -> ValueRuns<'a> {
    joined(values.into_iter().map(|value| (value, 1)))
}

fn joined<'a>(parts: impl Iterator<Item = (&'a str, usize)>) -> ValueRuns<'a> {
    let mut runs = ValueRuns::new();
    for (value, rows) in parts {
        match runs.last_mut() {
            Some(last) if last.0 == value => last.1 += rows,
            _ => runs.push((value, rows)),
        }
    }
    runs
}

/// How many rows have each value.
pub(super) fn sizes<'a>(runs: &[(&'a str, usize)]) -> HashMap<&'a str, usize> {
    let mut sizes = HashMap::default();
    runs.iter().for_each(|&(value, rows)| *sizes.entry(value).or_default() += rows);
    sizes
}

/// What most rows show, among the `series` in which the value varies.
pub(super) fn of(series: &[ValueRuns]) -> Variation {
    let tests: &[fn(&ValueRuns) -> bool] = match is_text(series.iter().flatten().map(|run| run.0)) {
        true => &[repeats, are_names],
        false => &[fills_blocks, goes_in_a_cycle, is_balanced, sweeps],
    };
    let varying = || series.iter().filter(|runs| runs.len() > 1);
    let settings = varying().filter(|runs| tests.iter().any(|is_setting| is_setting(runs)));
    match varying().map(rows).sum() {
        0 => Variation::Constant,
        all if 2 * settings.map(rows).sum::<usize>() >= all => Variation::Setting,
        _ => Variation::Outcome,
    }
}

/// Whether most of `values` are words. `32 KB` and `45%` count as numbers.
pub(super) fn is_text<'a>(values: impl Iterator<Item = &'a str>) -> bool {
    let lead = |value: &str| if leading_number(value).is_some() { -1 } else { 1 };
    values.filter(|value| !is_absent(value)).map(lead).sum::<i64>() > 0
}

fn leading_number(value: &str) -> Option<f64> {
    let end = value.find(|c: char| !c.is_ascii_digit() && !"+-.,".contains(c));
    let number = &value[..end.unwrap_or(value.len())];
    number.contains(|c: char| c.is_ascii_digit()).then(|| number.parse().unwrap_or(f64::NAN))
}

/// Whether `text` is a word, and not a hash or a line of prose.
pub(super) fn is_name(text: &str) -> bool {
    let is_word = text.contains(|c: char| c.is_alphabetic() && !c.is_ascii_hexdigit());
    (is_word || text.len() < 4) && text.len() <= 40 && text.split(' ').count() <= 3
}

/// Whether `texts` are a few that differ in their letters, as `ref` and `avx2` do, and `key1` and
/// `key2` do not.
pub(super) fn differ_in_letters<'a>(texts: impl ExactSizeIterator<Item = &'a str>) -> bool {
    let count = texts.len();
    let letters = |text: &str| text.replace(|c: char| !c.is_alphabetic(), "");
    count <= MOST_CASES && 2 * HashSet::from_iter(texts.map(letters)).len() > count
}

fn rows(runs: &ValueRuns) -> usize {
    runs.iter().map(|run| run.1).sum()
}

fn repeats(runs: &ValueRuns) -> bool {
    let filled = Vec::from_iter(runs.iter().copied().filter(|run| !is_absent(run.0)));
    !filled.is_empty() && 2 * sizes(&filled).len() <= rows(&filled)
}

fn are_names(runs: &ValueRuns) -> bool {
    runs.iter().all(|run| !is_absent(run.0) && is_name(run.0))
        && differ_in_letters(runs.iter().map(|run| run.0))
}

/// Blocks of comparable size, or one block for each value. One row in ten may stand outside them.
fn fills_blocks(runs: &ValueRuns) -> bool {
    let blocks = joined(runs.iter().copied().filter(|run| run.1 >= SHORTEST_BLOCK));
    let lengths = || blocks.iter().map(|block| block.1);
    let are_comparable = lengths().max() <= lengths().min().map(|least| 4 * least);
    let fill = blocks.len() > 1 && 10 * rows(&blocks) >= 9 * rows(runs);
    runs.iter().all(|run| run.1 == 2)
        || fill && (are_comparable || sizes(&blocks).len() == blocks.len())
}

/// Each value comes twice or more, and four rows in five are followed by their value's usual
/// successor.
fn goes_in_a_cycle(runs: &ValueRuns) -> bool {
    let (mut pairs, mut usual) = (HashMap::<_, usize>::default(), HashMap::default());
    for two in runs.windows(2) {
        let count = pairs.entry((two[0].0, two[1].0)).or_default();
        *count += 1;
        let most = usual.entry(two[0].0).or_insert(0);
        *most = (*count).max(*most);
    }
    runs.len() >= 2 * sizes(runs).len() && 5 * usual.values().sum::<usize>() >= 4 * (rows(runs) - 1)
}

/// Each value comes exactly as often as the others, as in a design whose order was shuffled.
fn is_balanced(runs: &ValueRuns) -> bool {
    let sizes = sizes(runs);
    sizes.values().all(|&size| size >= 5 && size * sizes.len() == rows(runs))
}

/// One row for each of a few rising sizes, which are round numbers or at least double each time.
fn sweeps(runs: &ValueRuns) -> bool {
    let sizes = Vec::from_iter(runs.iter().filter_map(|run| leading_number(run.0)));
    let are_round = sizes.iter().skip(1).all(|size| size % 5.0 == 0.0 || size % 8.0 == 0.0);
    let rise_in_round_steps = sizes.len() > 2 && are_round && sizes.is_sorted_by(|a, b| a < b);
    sizes.len() == rows(runs)
        && sizes.len() <= MOST_CASES
        && sizes[sizes.len() - 1] > sizes.len() as f64
        && (rise_in_round_steps || sizes.is_sorted_by(|a, b| 2.0 * a <= *b))
}

#[test]
fn settings_are_told_from_outcomes() {
    let of = |values: &str| of(&[runs(values.split(' '))]);
    for values in [
        "off on off on",
        "ok ok ok ok ok error ok",
        "fast slow",
        "2 2 2 3 3 3 4 4 4",
        "0 0 1 1",
        "3 2 2 3 2 3 3 3 2 2",
        "32 64 128 32 64 128 32 128 32 64 128",
        "5 5 5 5 5 5 5 5 5 5 5 5 5 5 5 5 9 9 9",
        "25 50 75 100",
        "1KB 4KB",
    ] {
        assert_eq!(of(values), Variation::Setting, "{values}");
    }
    for values in [
        "655 657 655 655 652 657 656 655 653 655",
        "0 0 0 0 0 0 1 0 0 0 0 0 0 0 0 1 0 0 0 0",
        "1 2 3 4 5 6",
        "key1 key2 key3 key4",
        "a3f9c2 b71e04 c0ffee",
        "- - - hiccup - -",
    ] {
        assert_eq!(of(values), Variation::Outcome, "{values}");
    }
    assert_eq!(of("7 7 7"), Variation::Constant);
}
