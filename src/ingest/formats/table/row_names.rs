//! R's tables, whose header has no name for the first column.

use super::header::Header;
use crate::ingest::prelude::*;

/// `header`, which is the line `text`, with a name for the row names that begin the rows `below`.
pub(super) fn completed(header: &Header, text: &str, below: &[(u64, String)]) -> Option<Header> {
    let below = Vec::from_iter(below.iter().map(|row| &*row.1).take(20));
    let delimiter = match header.delimiter {
        Delimiter::Whole if text.starts_with('"') && text.matches('"').count() == 2 => {
            *Delimiter::candidates(below.first()?).last()?
        }
        delimiter => delimiter,
    };
    let is_wider = |cells: &Vec<String>| {
        cells.len() == header.names.len() + 1
            && number::any(&cells[1..])
            && !cells[cells.len() - 1].is_empty()
    };
    let rows = below.iter().map(|row| (row.starts_with('"'), delimiter.cells(row)));
    let rows = Vec::from_iter(rows.filter(|(_, cells)| is_wider(cells)));
    let are_quoted = text.starts_with('"') && rows.iter().all(|(is_quoted, _)| *is_quoted);
    // With no quotes, a number that its own mark has split in two looks much the same.
    let are_counted = delimiter != Delimiter::Byte(b',')
        && header.meanings().next() != Some(Meaning::Run)
        && rows.len() > 1
        && rows.iter().zip(1u64..).all(|((_, cells), row)| cells[0] == row.to_string());
    let names = [&[String::new()], &header.names[..]].concat();
    let have_names = 2 * rows.len() > below.len() && (are_quoted || are_counted);
    have_names.then_some(Header { delimiter, names, ..*header })
}
