//! A name with one row, where others have many, may be a slip. It is kept, and reported.

use std::ops::RangeInclusive;

use crate::ingest::builder::drafts::{ESTABLISHED, LISTED_BAD_ROWS};
use crate::ingest::prelude::*;
use crate::model::record::LoneRow;
use crate::schemes::known_parts;

pub(super) fn report(file: &mut FileDrafts) {
    let lines =
        |it: &Draft| file.line_of(it.start())..=file.line_of(it.series.positions[it.len() - 1]);
    let established = file.drafts.iter().filter(|draft| draft.len() >= ESTABLISHED);
    let established = Vec::from_iter(established.map(|draft| (draft.key.text(), lines(draft))));
    // An operation that the catalog knows is no slip.
    let is_known = |key: &Key| known_parts(&key.subject()).is_some_and(|it| !it.1.is_empty());
    let is_lone = |it: &&Draft| it.len() == 1 && !(it.key.labels.is_empty() && is_known(&it.key));
    let lone = file.drafts.iter().filter(|it| !established.is_empty() && is_lone(it));
    let mut found = Vec::from_iter(lone.map(|draft| {
        let (name, line) = (draft.key.text(), file.line_of(draft.start()));
        let whole = established.iter().find(|whole| is_garbled(&name, line, whole));
        LoneRow { name: excerpt(&name), line, resembles: whole.map(|whole| excerpt(&whole.0)) }
    }));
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
