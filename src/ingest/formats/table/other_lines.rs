//! Accounts for a line that gave no sample: a header, metadata, text or damage.

use super::{header::Header, open_table::OpenTable};
use crate::ingest::{
    meaning::is_tag, prelude::*, schema::fields::RowFault, source::cells::may_be_row,
};

/// How Zephyr's logger ends a line when it has overflowed.
const ROWS_LOST: &str = "messages dropped ---";

/// Gives the line back if it is the header of another table. `last_key` is that of a row above.
pub(super) fn account(
    line: Line,
    fault: RowFault,
    table: &OpenTable,
    last_key: &[String],
    out: &mut Sink,
) -> Result<Option<Header>> {
    let (text, header, out) = (&clean::cleaned(line.text), &table.header, out.at(line.number));
    // `--columns` may be renaming a header.
    let is_renamed = header.line == NO_LINE && last_key.is_empty();
    let (cells, is_above) = (header.delimiter.cells(text), line.number < header.line);
    let is_data = || match () {
        _ if !table.schema.has_durations() => false,
        _ if is_above => header.row(text).is_some() && cells.iter().all(|cell| is_number(cell)),
        _ if is_renamed && !may_be_row(text) && !text.starts_with(char::is_numeric) => false,
        _ => looks_like_data(&cells, table, last_key),
    };
    let is_markup = text.starts_with("```") || text.starts_with("sep=");
    if line.number == header.line || header.is_repeated_by(text) {
        out.skip(SkippedLine::Header);
    } else if clean::is_comment(text) {
        out.comment(text);
        // NumPy and gnuplot put each header in a comment.
        let next = next_header(header, text.trim_start_matches(['#', ' ']), line);
        return Ok(next.filter(|next| !is_above && header.is_parallel_to(next)));
    } else if is_markup || !text.contains(char::is_alphanumeric) {
    } else if let RowFault::TwoReadings(_) = fault {
        fault.report(out)?;
    } else if !is_above
        && !is_renamed
        && let Some(next) = next_header(header, text, line)
    {
        out.skip(SkippedLine::Header);
        return Ok(Some(next));
    } else if text.ends_with(ROWS_LOST) {
        out.bad_row(format!("the logger lost rows here: {}", excerpt(text)));
    } else if matches!(fault, RowFault::NoSample) && may_be_row(text) {
        out.skip(SkippedLine::NoSample);
    } else if header.is_titled_by(text, line.below) || !is_data() {
        out.chatter(text);
    } else if header.delimiter == Delimiter::Whole && text.starts_with(char::is_alphabetic) {
        out.skip(SkippedLine::Text(text, TextRole::Damage));
    } else if let RowFault::Damaged(..) = fault {
        fault.report(out)?;
    } else if is_above {
        out.bad_row(format!("{} stands above the header", excerpt(text)));
    } else {
        let (shown, found, wanted) = (excerpt(text), cells.len(), header.names.len());
        let cause =
            if found < wanted { "it may be cut short" } else { "rows may have run together" };
        out.bad_row(format!("{shown} has {found} fields and not {wanted}; {cause}"));
    }
    Ok(None)
}

/// A header heads the first row below it, unless another comes between.
fn next_header(current: &Header, text: &str, line: Line) -> Option<Header> {
    let mut next = current.followed_by(text, line.number)?;
    let mut below = lines(line.below).take(20).map(clean::cleaned).peekable();
    below.next_if(|units| next.row(units).is_some_and(|it| next.take_units(&it, line.number + 1)));
    let is_row = |text: &String| next.data_row(text).is_some();
    let heads = |it: &String| current.is_repeated_by(it) || current.followed_by(it, 0).is_some();
    below.find(|text| is_row(text) || heads(text)).is_none_or(|text| is_row(&text)).then_some(next)
}

/// Whether the `cells` of a line were meant to be a row.
fn looks_like_data(cells: &[String], table: &OpenTable, last_key: &[String]) -> bool {
    let is_figure = |cell: &&String| {
        Number::parse(cell).is_some_and(|number| number.unit.is_none())
            || table.schema.has_spans() && instant::is_instant(cell)
    };
    let figures = cells.iter().filter(is_figure).count();
    let filled = Vec::from_iter(cells.iter().filter(|cell| !cell.is_empty()));
    let Some(first) = filled.first() else { return false };
    let begins_as_row = table.openings.iter().chain(last_key).any(|cell| cell.starts_with(*first));
    let is_other = |tag: &String| is_tag(tag) && !first.ends_with(tag) && !tag.ends_with(*first);
    let has_tags = table.schema.keys.contains(&(0, Meaning::Label));
    let is_other_record = has_tags && is_tag(first) && table.openings.iter().all(is_other);
    let is_message =
        first.contains(':') || filled.len() == 1 || cells.len() == 2 && cells[1].contains(' ');
    match table.header.delimiter {
        _ if is_other_record && !begins_as_row || is_total(first) => false,
        // Any lone word among numbers stands where a number should.
        Delimiter::Whole => {
            let is_sign_off = is_among(&normalised(first), "done end ok ready finished complete");
            first.starts_with(|c: char| c.is_numeric() || clean::is_junk(c))
                || !first.contains(' ') && !first.starts_with(['[', '=']) && !is_sign_off
        }
        _ if begins_as_row => true,
        Delimiter::Gaps | Delimiter::Spaces => is_figure(first) || figures * 2 >= cells.len(),
        Delimiter::Byte(_) => figures > 0 || cells.len() == table.header.names.len() && !is_message,
    }
}
