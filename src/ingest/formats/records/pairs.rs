//! Lines of `key=value` pairs, or of `key:value` pairs as Arduino's plotter takes them.

use super::fields::{Content, Fields};
use crate::ingest::{meaning::without_counter, number::is_number};

/// These part two pairs wherever a key follows. A space may instead lie inside a key or a value.
const SEPARATORS: [char; 5] = [',', ';', '|', '\t', '&'];

/// Looking no further back keeps the time linear, on a line of nothing but marks.
const LONGEST_KEY: usize = 256;

fn is_gap(character: char) -> bool {
    character == ' ' || SEPARATORS.contains(&character)
}

/// The pairs of a line. Any words before them are its first field.
pub fn parse(line: &str) -> Content {
    let mark = if line.contains('=') { '=' } else { ':' };
    let keys = keys(line, mark);
    // One `caption: value` is a labelled line.
    if keys.len() < if mark == '=' { 1 } else { 2 } {
        return Content::Text;
    }
    let mut fields = Fields::new();
    let ends = keys.iter().skip(1).map(|&(start, _)| start).chain([line.len()]);
    for (&(start, at), end) in keys.iter().zip(ends) {
        let [key, value] = [&line[start..at], &line[at + 1..end]].map(|text| {
            let text = text.trim_matches(is_gap);
            let unquoted = |quote| text.strip_prefix(quote)?.strip_suffix(quote);
            unquoted('"').or(unquoted('\'')).unwrap_or(text)
        });
        // A word such as `OK` may follow a number, in a cell of its own.
        let (first, rest) = value.split_once(SEPARATORS).unwrap_or((value, ""));
        let is_last_cell =
            is_number(first.trim()) && !rest.starts_with(|c: char| c.is_ascii_digit());
        let value = if is_last_cell { first.trim() } else { value };
        fields.push((without_counter(key).trim().into(), value.into()));
    }
    Content::Record(fields).tagged(&line[..keys[0].0])
}

/// Where each key starts, and where its mark stands.
fn keys(line: &str, mark: char) -> Vec<(usize, usize)> {
    let (mut keys, mut is_quoted) = (Vec::<(usize, usize)>::new(), false);
    for (at, character) in line.char_indices() {
        is_quoted ^= character == '"';
        if character != mark || is_quoted {
            continue;
        }
        let from = keys.last().map_or(0, |&(_, last)| last + 1);
        let from = from.max(line.ceil_char_boundary(at.saturating_sub(LONGEST_KEY)));
        let before = line[from..at].trim_end();
        let after = |gap: Option<usize>| gap.map(|at| from + at + 1).or((from == 0).then_some(0));
        let (cell, word) = (after(before.rfind(SEPARATORS)), after(before.rfind(is_gap)));
        // `keygen time: 7 us, sign time: 9 us` has two keys, and `bench: sign time: 7 us` has one.
        let start = match mark {
            '=' => word,
            _ => cell.or(word.filter(|_| !line[at + 1..].starts_with(' '))),
        };
        let is_key = |&start: &usize| {
            let key = line[start..at].trim_start_matches([' ', '"', '>']);
            key.starts_with(|c: char| c.is_alphabetic() || c == '_') && !key.contains(mark)
        };
        keys.extend(start.filter(is_key).map(|start| (start, at)));
    }
    keys
}
