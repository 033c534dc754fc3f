//! A name with one row, where others have many, may be a slip. It is kept, and reported.

use std::ops::RangeInclusive;

use super::screening::is_known;
use crate::ingest::builder::drafts::{ESTABLISHED, LISTED_BAD_ROWS};
use crate::ingest::{FileDrafts, Key, excerpt};
use crate::model::record::LoneRow;

pub(super) fn report(file: &mut FileDrafts) {
    let lines = |positions: &[u32]| {
        file.line_of(positions[0])..=file.line_of(positions[positions.len() - 1])
    };
    let drafts = || file.drafts.iter().map(|draft| (&draft.key, &draft.series.positions));
    let established: Vec<_> = drafts()
        .filter(|(_, positions)| positions.len() >= ESTABLISHED)
        .map(|(key, positions)| (key.text(), lines(positions)))
        .collect();
    let is_lone = |(key, positions): &(&Key, &Vec<u32>)| {
        positions.len() == 1 && !established.is_empty() && !(is_known(key) && key.labels.is_empty())
    };
    let mut found: Vec<LoneRow> = (drafts().filter(is_lone))
        .map(|(key, positions)| {
            let (name, line) = (key.text(), file.line_of(positions[0]));
            let whole = established.iter().find(|whole| is_garbled(&name, line, whole));
            LoneRow { name: excerpt(&name), line, resembles: whole.map(|whole| excerpt(&whole.0)) }
        })
        .collect();
    // Where many names have one row, that is the file's way.
    if found.len() > LISTED_BAD_ROWS as usize {
        found.retain(|row| row.resembles.is_some());
    }
    file.warnings.extend(found.iter().map(|row| row.warning(&file.source.file)));
    file.source.record.lone_rows = found;
}

/// Whether the row at `line` looks like one of `whole`, with bytes lost, added or spoilt.
fn is_garbled(name: &str, line: u64, (whole, lines): &(String, RangeInclusive<u64>)) -> bool {
    let is_beside = (lines.start().saturating_sub(2)..=lines.end() + 2).contains(&line);
    let has_debris = name.contains('\u{fffd}') || name.matches('"').count() % 2 == 1;
    // `ML-KML-KEM-512 keygen`: the start of one row, then all of the next.
    let is_run_into = name.strip_suffix(whole).is_some_and(|start| whole.starts_with(start));
    lines.contains(&line) && (lacks_letters(name, whole) || lacks_letters(whole, name))
        || is_beside && (has_debris || is_run_into || whole.ends_with(name))
}

/// Whether `short` is `long` with letters taken out.
fn lacks_letters(short: &str, long: &str) -> bool {
    let mut rest = long.chars();
    short.chars().all(|letter| rest.any(|other| other == letter))
}
