//! Hands a parsed block's samples to the collector, each to its series.

use std::collections::HashMap;

use super::layout::Layout;
use super::rows::{Block, Event, KEY_SEPARATOR, Place};
use crate::ingest::ReadError;
use crate::ingest::collector::Collector;
use crate::ingest::number::two_readings;
use crate::model::SeriesKey;

/// Hands over a block that begins after line `start`, and returns its last line.
pub(super) fn gather(
    block: Block,
    start: u64,
    layout: &Layout,
    collector: &mut Collector,
) -> Result<u64, ReadError> {
    for (line, event) in block.events {
        let line = start + u64::from(line);
        match event {
            Event::Log(said) => collector.log(line, *said),
            Event::Damaged(reason) => collector.bad_row(line, reason)?,
            Event::Skipped => collector.skip(line),
            Event::Ambiguous(cell) => return Err(collector.ambiguous(two_readings(&cell, line))),
        }
    }
    // Most rows go where the last one of their key went, which saves hashing.
    let mut latest = vec![None; block.keys.len()];
    let mut known = HashMap::new();
    let mut numbered_line = 0;
    for (&Place { line, key, column, unit, run, iterations }, &value) in
        block.places.iter().zip(&block.values)
    {
        let series = match latest[key as usize] {
            Some((place, series)) if place == (column, unit) => series,
            _ => match known.get(&(key, column, unit)) {
                Some(&series) => series,
                None => {
                    let cells = block.keys[key as usize].split(KEY_SEPARATOR);
                    let name = layout.key(cells, &layout.durations[usize::from(column)]);
                    let series = collector.series_spelt(folded(&name), name, unit)?;
                    *known.entry((key, column, unit)).or_insert(series)
                }
            },
        };
        latest[key as usize] = Some(((column, unit), series));
        let line = start + u64::from(line);
        if !collector.push(series, value, unit, line)? {
            continue;
        }
        let draft = &mut collector.drafts[series];
        if let Some(run) = run {
            draft.numbering.push(run, line);
            if std::mem::replace(&mut numbered_line, line) != line {
                collector.numbering.push(run, line);
            }
        }
        draft.iterations.extend(iterations);
    }
    Ok(start + u64::from(block.lines))
}

/// Within one table, `KeyGen`, `keygen.` and full-width letters are slips of the hand.
fn folded(key: &SeriesKey) -> SeriesKey {
    let narrow = |letter: char| match letter {
        '！'..='～' => char::from((u32::from(letter) - 0xfee0) as u8),
        _ => letter,
    };
    let fold = |part: &String| {
        part.trim_end_matches('.').chars().map(narrow).collect::<String>().to_lowercase()
    };
    let groups = key.groups.iter().map(fold).collect();
    SeriesKey { groups, ..SeriesKey::new(&fold(&key.scheme()), &fold(&key.operation), "") }
}
