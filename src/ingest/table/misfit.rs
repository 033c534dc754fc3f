//! What a line is, when it is not a sound row of its table.

use super::cells::Delimiter;
use super::header::Header;
use super::layout::{Layout, Part, is_tag};
use super::rows::KEY_SEPARATOR;
use crate::ingest::clean;
use crate::ingest::error::excerpt;
use crate::ingest::meaning::{Meaning, is_total, meaning};
use crate::ingest::number::{Number, is_number};
use crate::ingest::text::lines;
use crate::model::spelling::squashed;

/// How Zephyr's logger ends a line when it has overflowed.
const ROWS_LOST: &str = "messages dropped ---";

pub(super) enum Misfit {
    /// Nothing, a rule, or the header again.
    Blank,
    /// A message, a title or a total.
    Text,
    /// A damaged row.
    Row,
    /// The start of another table.
    Header(Header),
}

/// `#DIV/0!` and `#N/A` in a first column are a spreadsheet's errors, not comments.
#[inline]
pub(super) fn is_comment(line: &str, layout: &Layout) -> bool {
    let line = line.trim_ascii_start();
    line.starts_with('#') && {
        let first = layout.header.delimiter.cells(line)[0];
        first != "#N/A" && (first.contains(' ') || !first.ends_with(['!', '?']))
    }
}

/// `last_key` is that of a row above, and `rest` the text below.
pub(super) fn judge(line: &str, layout: &Layout, last_key: Option<&str>, rest: &str) -> Misfit {
    let header = &layout.header;
    if !line.contains(char::is_alphanumeric)
        || line.starts_with("```")
        || line.starts_with("sep=")
        || repeats(line, header)
    {
        return Misfit::Blank;
    }
    let cells = header.delimiter.cells(line);
    let is_figure = |cell: &&str| Number::parse(cell).is_some_and(|number| number.unit.is_none());
    let figures = cells.iter().copied().filter(is_figure).count();
    // `--columns` may be renaming a header.
    let is_above_rows = last_key.is_none() && !header.is_written();
    if figures == 0
        && !is_above_rows
        && let Some(next) = other_header(line, header)
        && has_rows(&next, rest)
    {
        return Misfit::Header(next);
    }
    let first = cells.iter().copied().find(|cell| !cell.is_empty()).unwrap_or_default();
    let mut openings = last_key.unwrap_or_default().split(KEY_SEPARATOR).chain([&*layout.opening]);
    let begins_as_row = openings.any(|cell| cell.starts_with(first));
    let is_tagged = is_tag(&layout.opening)
        && layout.keys.iter().any(|key| key.index == 0 && key.part == Part::Group);
    let is_other_record = is_tagged
        && is_tag(first)
        && !begins_as_row
        && !first.ends_with(&layout.opening)
        && !layout.opening.ends_with(first);
    let is_message = first.contains(':') || cells.len() == 2 && cells[1].contains(' ');
    let is_row = match header.delimiter {
        _ if line.ends_with(ROWS_LOST) => true,
        _ if is_other_record => false,
        _ if layout.durations.is_empty()
            || is_total(first)
            || is_above_rows && figures == 0 && !first.starts_with(char::is_numeric) =>
        {
            false
        }
        // Any lone word among numbers stands where a number should.
        Delimiter::Whole => {
            !line.trim().contains(' ') && !is_sign_off(first)
                || first.starts_with(|c: char| c.is_numeric() || clean::is_junk(c))
        }
        Delimiter::Gaps | Delimiter::Spaces => {
            begins_as_row || is_figure(&first) || figures * 2 >= cells.len()
        }
        Delimiter::Byte(_) => {
            figures > 0 || begins_as_row || cells.len() == header.names.len() && !is_message
        }
    };
    if is_row { Misfit::Row } else { Misfit::Text }
}

fn is_sign_off(word: &str) -> bool {
    ["done", "end", "ok", "ready", "finished", "complete"].contains(&squashed(word).as_str())
}

/// Whether `line` is `header` again. Its names may since have taken units from the row below.
fn repeats(line: &str, header: &Header) -> bool {
    let names = header.delimiter.names(line);
    header.fits(names.len(), |index| names[index].is_empty())
        && names.iter().zip(&header.names).all(|(name, known)| {
            name.eq_ignore_ascii_case(known)
                || known.strip_prefix(name.as_str()).is_some_and(|unit| unit.starts_with(" ("))
        })
}

/// `line` as the header of a table that follows `current`.
pub(super) fn other_header(line: &str, current: &Header) -> Option<Header> {
    let delimiter = match Delimiter::candidates(line)[0] {
        marked @ Delimiter::Byte(_) => marked,
        _ => current.delimiter,
    };
    let names = delimiter.names(line);
    if names.iter().any(|name| is_number(name)) || repeats(line, current) {
        return None;
    }
    let meanings: Vec<Meaning> = names.iter().take(100).map(|name| meaning(name)).collect();
    let known = meanings
        .iter()
        .filter(|meaning| !matches!(meaning, Meaning::Unknown | Meaning::Subject))
        .count();
    let is_header = match &meanings[..] {
        [Meaning::Duration { unit: Some(_), .. } | Meaning::Subject] => {
            delimiter == Delimiter::Whole
                && current.is_written()
                && names[0].split(' ').count() <= 3
        }
        _ => known >= 2 && known * 2 >= meanings.len(),
    };
    // The line is set by the caller, which knows where its block starts.
    is_header.then_some(Header { is_bare: current.is_bare, ..Header::unwritten(delimiter, names) })
}

fn has_rows(header: &Header, rest: &str) -> bool {
    const LOOKAHEAD: usize = 20;
    let is_row = |line| header.data_row(&clean::printable(line)).is_some();
    // Near the end of a block, the rows may be in the next.
    lines(rest).take(LOOKAHEAD).any(is_row) || lines(rest).nth(LOOKAHEAD).is_none()
}

pub(super) fn wrong_width(line: &str, layout: &Layout) -> String {
    let (found, expected) = (layout.header.delimiter.cells(line).len(), layout.header.names.len());
    if line.ends_with(ROWS_LOST) {
        return format!("the logger lost rows here: {}", excerpt(line));
    }
    let cause = if found < expected { "it may be cut short" } else { "rows may have run together" };
    format!("{} has {found} fields and not {expected}; {cause}", excerpt(line))
}

/// `expected` completes "is not".
pub(super) fn bad_cell(column: &str, cell: &str, expected: &str) -> String {
    let (column, shown) = (excerpt(column), excerpt(cell));
    if cell.is_empty() {
        format!("{column} is empty")
    } else if cell.contains('\u{fffd}') {
        format!(
            "{column} is {shown}, which is not UTF-8; for a Windows file pass --encoding \
             windows-1252"
        )
    } else {
        format!("{column} is {shown}, which is not {expected}")
    }
}
