//! Accounts for a line that gave no sample: a header, metadata, text or damage.

use super::header::Header;
use super::open_table::OpenTable;
use crate::ingest::instant::is_instant;
use crate::ingest::meaning::{is_tag, is_total};
use crate::ingest::number::{Number, is_number};
use crate::ingest::schema::rows::RowFault;
use crate::ingest::source::cells::{Delimiter, may_be_row};
use crate::ingest::{Line, Meaning, NO_LINE, ReadError, Sink, TextRole, clean, excerpt, lines};
use crate::schemes::spelling::{is_among, normalised};

/// How Zephyr's logger ends a line when it has overflowed.
const ROWS_LOST: &str = "messages dropped ---";

/// Gives the line back if it is the header of another table. `last_key` is that of a row above.
pub(super) fn account(
    line: Line,
    fault: RowFault,
    table: &OpenTable,
    last_key: Option<&[String]>,
    out: &mut Sink,
) -> Result<Option<Header>, ReadError> {
    let (number, text, header) = (line.number, &clean::cleaned(line.text), &table.header);
    let is_above = number < header.line;
    // `--columns` may be renaming a header.
    let is_renamed = header.line == NO_LINE && last_key.is_none();
    let cells = header.delimiter.cells(text);
    let is_data = || match () {
        _ if !table.schema.has_durations() => false,
        _ if is_above => header.row(text).is_some() && cells.iter().all(|cell| is_number(cell)),
        _ if is_renamed && !may_be_row(text) && !text.starts_with(char::is_numeric) => false,
        _ => looks_like_data(&cells, table, last_key.unwrap_or_default()),
    };
    if number == header.line || header.is_repeated_by(text) {
        out.header(number);
    } else if clean::is_comment(text) {
        out.comment(number, text);
        // NumPy and gnuplot put each header in a comment.
        let next = next_header(header, text.trim_start_matches(['#', ' ']), line);
        return Ok(next.filter(|next| !is_above && header.is_parallel_to(next)));
    } else if !text.contains(char::is_alphanumeric)
        || text.starts_with("```")
        || text.starts_with("sep=")
    {
    } else if let RowFault::TwoReadings(_) = fault {
        fault.report(number, out)?;
    } else if !is_above
        && !is_renamed
        && let Some(next) = next_header(header, text, line)
    {
        out.header(number);
        return Ok(Some(next));
    } else if header.is_titled_by(text, line.below) {
        out.text(number, text, TextRole::Chatter);
    } else if text.ends_with(ROWS_LOST) {
        out.bad_row(number, format!("the logger lost rows here: {}", excerpt(text)));
    } else if matches!(fault, RowFault::NoSample) && may_be_row(text) {
        out.skip(number);
    } else if !is_data() {
        out.text(number, text, TextRole::Chatter);
    } else if header.delimiter == Delimiter::Whole && text.starts_with(char::is_alphabetic) {
        out.text(number, text, TextRole::Damage);
    } else if let RowFault::Damaged(..) = fault {
        fault.report(number, out)?;
    } else {
        let (shown, found, expected) = (excerpt(text), cells.len(), header.names.len());
        let cause =
            if found < expected { "it may be cut short" } else { "rows may have run together" };
        out.bad_row(
            number,
            match is_above {
                true => format!("{shown} stands above the header"),
                false => format!("{shown} has {found} fields and not {expected}; {cause}"),
            },
        );
    }
    Ok(None)
}

/// A header heads the first row below it, unless another comes between.
fn next_header(current: &Header, text: &str, line: Line) -> Option<Header> {
    let mut next = current.followed_by(text, line.number)?;
    let mut below = lines(line.below).take(20).map(clean::cleaned).peekable();
    below.next_if(|units| next.row(units).is_some_and(|it| next.take_units(&it, line.number + 1)));
    let is_row = |text: &String| next.data_row(text).is_some();
    let heads =
        |text: &String| current.is_repeated_by(text) || current.followed_by(text, 0).is_some();
    below.find(|text| is_row(text) || heads(text)).is_none_or(|text| is_row(&text)).then_some(next)
}

/// Whether the `cells` of a line were meant to be a row.
fn looks_like_data(cells: &[String], table: &OpenTable, last_key: &[String]) -> bool {
    let is_figure = |cell: &&String| {
        Number::parse(cell).is_some_and(|number| number.unit.is_none())
            || table.schema.has_spans() && is_instant(cell)
    };
    let figures = cells.iter().filter(is_figure).count();
    let filled = Vec::from_iter(cells.iter().filter(|cell| !cell.is_empty()));
    let Some(first) = filled.first() else { return false };
    let begins_as_row = table.openings.iter().chain(last_key).any(|cell| cell.starts_with(*first));
    let is_other_tag =
        |tag: &String| is_tag(tag) && !first.ends_with(tag) && !tag.ends_with(*first);
    let is_other_record = is_tag(first)
        && table.schema.keys.contains(&(0, Meaning::Label))
        && table.openings.iter().all(is_other_tag);
    let is_message =
        first.contains(':') || filled.len() == 1 || cells.len() == 2 && cells[1].contains(' ');
    match table.header.delimiter {
        _ if is_other_record && !begins_as_row || is_total(first, |_| false) => false,
        // Any lone word among numbers stands where a number should.
        Delimiter::Whole => {
            let is_sign_off = is_among(&normalised(first), "done end ok ready finished complete");
            first.starts_with(|c: char| c.is_numeric() || clean::is_junk(c))
                || !first.contains(' ') && !first.starts_with(['[', '=']) && !is_sign_off
        }
        Delimiter::Gaps | Delimiter::Spaces => {
            begins_as_row || is_figure(first) || figures * 2 >= cells.len()
        }
        Delimiter::Byte(_) => {
            figures > 0 || begins_as_row || cells.len() == table.header.names.len() && !is_message
        }
    }
}
