//! Accounts for each line of a file of tables: a row, a header, metadata, text or damage.

use std::collections::HashSet;

use super::columns::is_tag;
use super::dialect::{Delimiter, Splitter};
use super::header::Header;
use super::layout::Layout;
use super::rows::{Field, RowOutcome, RowReader};
use super::search::{self, may_be_row};
use crate::ingest::builder::{Builder, NO_LINE};
use crate::ingest::error::{ReadError, excerpt};
use crate::ingest::formats::exported::unguarded;
use crate::ingest::log_line::{LogLine, classify};
use crate::ingest::meaning::{Meaning, is_total};
use crate::ingest::number::{Number, is_number};
use crate::ingest::options::DecimalMark;
use crate::ingest::text::{self, Line, Text, lines};
use crate::ingest::text_lines::TextRole;
use crate::ingest::{clean, finish, limits};
use crate::schemes::spelling::{is_among, squashed};

/// A layout is judged from this many rows.
pub const PREVIEWED_ROWS: usize = 1000;
/// How Zephyr's logger ends a line when it has overflowed.
const ROWS_LOST: &str = "messages dropped ---";

struct OpenTable {
    header: Header,
    splitter: Splitter,
    rows: RowReader,
    /// The first cell of each previewed row.
    openings: HashSet<String>,
    /// Whether most of them hold a digit, as a time of day or a count does, and label nothing.
    is_numbered: bool,
    /// Why it has no durations. It is passed over, unless the file has no other.
    refusal: Option<ReadError>,
}

pub fn read(head: &str, mut text: Text, builder: &mut Builder) -> Result<(), ReadError> {
    let (header, owns_rows_above) = search::find(head, builder).or_else(|error| {
        // A run that died before its first row still has a banner to check.
        lines(head)
            .zip(1..)
            .for_each(|(line, at)| builder.log(at, classify(&clean::cleaned(line))));
        if text::is_binary(head) { Err(error) } else { text.next_block().and(Err(error)) }
    })?;
    let mut below = lines(head);
    below.by_ref().take(header.line as usize).for_each(drop);
    let mut table = OpenTable::new(header, below.rest, builder)?;
    let (mut tables, mut refusal, mut unended) = (1, table.refusal.take(), None);
    text.for_each_line(|line| {
        if line.is_unended && table.rows.layout.is_duration(table.header.names.len() - 1) {
            unended = Some(line.number);
        }
        if let Some(header) = table.take(line, owns_rows_above, builder)? {
            tables += 1;
            limits::TABLES.check(tables, builder.file())?;
            table = OpenTable::new(header, line.below, builder)?;
            refusal = refusal.take().or(table.refusal.take());
        }
        Ok(())
    })?;
    let has_rows = !builder.drafts.is_empty();
    finish::review_rows(builder, unended)?;
    match (refusal, &builder.first_bad_row) {
        (Some(error), _) if !has_rows => Err(error),
        (None, Some(first)) if !has_rows => Err(builder
            .malformed(format!("no row fits the columns (--columns names them anew); {first}"))),
        _ => Ok(()),
    }
}

impl OpenTable {
    fn new(header: Header, below: &str, builder: &mut Builder) -> Result<Self, ReadError> {
        let mut rows = Vec::new();
        let wanted = (5 * PREVIEWED_ROWS / header.names.len()).clamp(20, PREVIEWED_ROWS);
        for line in lines(below).take(2 * wanted).map(clean::printable) {
            let text = clean::without_prefix(&line).trim_start();
            match header.data_row(&line).filter(|_| !text.starts_with("# ")) {
                Some(cells) if rows.len() < wanted => rows.push(cells),
                None if rows.is_empty() || next_header(&header, text, 0).is_none() => {}
                _ => break,
            }
        }
        // Semicolons imply decimal commas.
        let is_comma = header.delimiter == Delimiter::Byte(b';');
        let usual = if is_comma { DecimalMark::Comma } else { DecimalMark::Point };
        let (layout, refusal) = match Layout::new(&header.names, &rows, usual, builder) {
            Err(error @ ReadError::NoSamples { .. }) => (Layout::default(), Some(error)),
            layout => (layout?, None),
        };
        let numbered = rows.iter().filter(|row| row[0].contains(char::is_numeric)).count();
        Ok(Self {
            is_numbered: 2 * numbered > rows.len() && !layout.is_key(0) && !layout.is_duration(0),
            openings: rows.into_iter().map(|mut row| row.swap_remove(0)).collect(),
            splitter: Splitter::new(header.delimiter),
            rows: RowReader::new(layout),
            header,
            refusal,
        })
    }

    /// Takes a line, and gives it back if it is the header of another table.
    fn take(
        &mut self,
        line: Line,
        owns_rows_above: bool,
        builder: &mut Builder,
    ) -> Result<Option<Header>, ReadError> {
        let whole = if builder.is_export { line.text.into() } else { clean::printable(line.text) };
        let bare = if builder.is_export { &whole } else { clean::without_prefix(&whole) };
        let is_above = line.number < self.header.line;
        if line.number == self.header.line {
            builder.text_lines.header(builder.next_position);
        } else if !builder.is_export && is_comment(bare) {
            let rest = bare.trim_start_matches([' ', '#']);
            let mark = bare[..bare.len() - rest.len()].trim_start();
            let may_be_row = !is_above && classify(bare) == LogLine::Comment;
            if !may_be_row
                || !matches!(self.row(line, mark, rest, builder)?, Some(RowOutcome::Read))
            {
                builder.comment(line.number, bare);
            }
        } else {
            // Above a narrow table, `Runs,30` would pass for a row.
            let is_wide = self.header.names.len() >= 4;
            let opens = |cells: Vec<String>| {
                is_wide || self.rows.layout.is_key(0) && self.openings.contains(&cells[0])
            };
            let mut outcome = None;
            if !is_above || owns_rows_above && self.header.row(&whole).is_some_and(opens) {
                let has_prefix = whole.len() > bare.len();
                if !(has_prefix
                    && self.header.is_bare
                    && self.rows.layout.is_key(0)
                    && clean::starts_with_label(&whole))
                {
                    outcome = self.row(line, "", bare, builder)?;
                }
                if outcome.is_none() && has_prefix {
                    outcome = self.row(line, "", &whole, builder)?;
                }
            }
            if !matches!(outcome, Some(RowOutcome::Read)) {
                return self.other_line(Line { text: bare, ..line }, outcome, builder);
            }
        }
        Ok(None)
    }

    /// `None` where `text` has the wrong number of cells.
    #[inline]
    fn row(
        &mut self,
        line: Line,
        mark: &str,
        text: &str,
        builder: &mut Builder,
    ) -> Result<Option<RowOutcome>, ReadError> {
        let cells = self.splitter.split(text);
        if !self.header.fits(cells.len(), |index| cells.get(index).is_empty()) {
            return Ok(None);
        }
        // Rows that end a table with nothing where the others have a time or a count sum it up.
        let is_numbered = |cell: &str| cell.contains(char::is_numeric);
        if self.is_numbered
            && !is_numbered(cells.get(0))
            && may_be_row(text)
            && !is_total(cells.get(0), |_| false)
        {
            let mut below = lines(line.below).map_while(|line| self.header.data_row(line));
            if !below.by_ref().take(20).any(|row| is_numbered(&row[0])) {
                let name = excerpt(&self.header.names[0]);
                return Ok(Some(RowOutcome::Damaged(format!(
                    "it ends its table and has no {name}, so it may be a total"
                ))));
            }
        }
        let is_guarded = builder.is_export;
        let text = |index| if is_guarded { unguarded(cells.get(index)) } else { cells.get(index) };
        self.rows.read(line.number, mark, |index| Field::Text(text(index)), builder).map(Some)
    }

    fn other_line(
        &self,
        line: Line,
        outcome: Option<RowOutcome>,
        builder: &mut Builder,
    ) -> Result<Option<Header>, ReadError> {
        let Line { number, text, .. } = line;
        let (header, is_above) = (&self.header, number < self.header.line);
        let is_repeat = |text: &str| {
            Header::of(text, header.delimiter, 0, false)
                .is_some_and(|other| header.is_repeated_by(&other))
        };
        if !text.contains(char::is_alphanumeric)
            || text.starts_with("```")
            || text.starts_with("sep=")
        {
            return Ok(None);
        } else if is_repeat(text) {
            builder.text_lines.header(builder.next_position);
            return Ok(None);
        }
        // `--columns` may be renaming a header.
        let is_renamed = header.line == NO_LINE && builder.next_position == 0;
        if let Some(mut next) =
            next_header(header, text, number).filter(|_| !is_above && !is_renamed)
        {
            // It heads the first row below, unless another header comes between.
            let below = || lines(line.below).take(20).map(clean::cleaned);
            below().take(1).for_each(|units| next.take_units(&units, number + 1));
            let is_row = |text: &String| next.data_row(text).is_some();
            let heads = |text: &String| is_repeat(text) || next_header(header, text, 0).is_some();
            let mut below = below().skip((next.line - number) as usize);
            if below.find(|text| is_row(text) || heads(text)).is_none_or(|text| is_row(&text)) {
                builder.text_lines.header(builder.next_position);
                return Ok(Some(next));
            }
        }
        let cells = header.delimiter.cells(text);
        let is_word = header.delimiter == Delimiter::Whole
            && text.trim().starts_with(char::is_alphabetic)
            && !text.trim().contains(' ');
        let is_data = match outcome {
            _ if text.ends_with(ROWS_LOST) => true,
            _ if is_above => header.row(text).is_some() && cells.iter().all(|cell| is_number(cell)),
            _ if is_renamed && !may_be_row(text) && !text.starts_with(char::is_numeric) => false,
            _ => self.looks_like_data(&cells),
        };
        match outcome {
            Some(RowOutcome::NoSample) if may_be_row(text) => builder.skip(number),
            _ if !is_data || self.rows.layout.durations.is_empty() => {
                builder.text(number, text, TextRole::Chatter)
            }
            _ if is_word => builder.text(number, text, TextRole::Damage),
            Some(RowOutcome::Damaged(reason)) => builder.bad_row(number, reason)?,
            _ if text.ends_with(ROWS_LOST) => {
                builder.bad_row(number, format!("the logger lost rows here: {}", excerpt(text)))?
            }
            _ if is_above => {
                builder.bad_row(number, format!("{} stands above the header", excerpt(text)))?
            }
            _ => {
                let (found, expected) = (cells.len(), header.names.len());
                let cause = if found < expected {
                    "it may be cut short"
                } else {
                    "rows may have run together"
                };
                builder.bad_row(
                    number,
                    format!("{} has {found} fields and not {expected}; {cause}", excerpt(text)),
                )?;
            }
        }
        Ok(None)
    }

    /// Whether the `cells` of a line that is no sound row were meant to be one.
    fn looks_like_data(&self, cells: &[String]) -> bool {
        let is_figure =
            |cell: &&String| Number::parse(cell).is_some_and(|number| number.unit.is_none());
        let figures = cells.iter().filter(is_figure).count();
        let Some(first) = cells.iter().find(|cell| !cell.is_empty()) else { return false };
        let mut openings = self.openings.iter().chain(&self.rows.key_cells);
        let begins_as_row = openings.any(|cell| cell.starts_with(first.as_str()));
        let is_other_tag = |tag: &String| {
            is_tag(tag) && !first.ends_with(tag.as_str()) && !tag.ends_with(first.as_str())
        };
        let is_other_record = is_tag(first)
            && !begins_as_row
            && self.openings.iter().all(is_other_tag)
            && self.rows.layout.keys.contains(&(0, Meaning::Label));
        let is_message = first.contains(':') || cells.len() == 2 && cells[1].contains(' ');
        match self.header.delimiter {
            _ if is_other_record || is_total(first, |_| false) => false,
            // Any lone word among numbers stands where a number should.
            Delimiter::Whole => {
                first.starts_with(|c: char| c.is_numeric() || clean::is_junk(c))
                    || !first.contains(' ')
                        && !first.starts_with(['[', '='])
                        && !is_among(&squashed(first), "done end ok ready finished complete")
            }
            Delimiter::Gaps | Delimiter::Spaces => {
                begins_as_row || is_figure(&first) || figures * 2 >= cells.len()
            }
            Delimiter::Byte(_) => {
                figures > 0
                    || begins_as_row
                    || cells.len() == self.header.names.len()
                        && !is_message
                        && cells.iter().filter(|cell| !cell.is_empty()).count() > 1
            }
        }
    }
}

/// `#DIV/0!` and `#N/A` in a first column are a spreadsheet's errors, not comments.
#[inline]
fn is_comment(text: &str) -> bool {
    let Some(rest) = text.trim_ascii_start().strip_prefix('#') else { return false };
    let first = rest.split([',', ';', '\t', '|']).next().unwrap_or_default();
    first != "N/A" && (first.contains(' ') || !first.ends_with(['!', '?']))
}

/// `text` as the header of a table that follows `current`.
fn next_header(current: &Header, text: &str, line: u64) -> Option<Header> {
    let delimiter = match Delimiter::candidates(text)[0] {
        marked @ Delimiter::Byte(_) => marked,
        _ => current.delimiter,
    };
    let next = Header::of(text, delimiter, line, current.is_bare)
        .filter(|next| !current.is_repeated_by(next))?;
    let is_plain =
        |meaning| matches!(meaning, Meaning::Duration { subject, .. } if subject.is_empty());
    let known = next
        .meanings()
        .filter(|meaning| !matches!(meaning, Meaning::Unknown | Meaning::Subject))
        .count();
    let is_header = match next.meanings().next()? {
        _ if next.names.len() > 1 => known >= 2 && known * 2 >= next.names.len().min(100),
        _ if delimiter != Delimiter::Whole
            || current.line == NO_LINE
            || text.trim().split(' ').count() > 3 =>
        {
            false
        }
        // Under `time_us`, a scheme's name is a title.
        Meaning::Subject => !current.meanings().any(is_plain),
        Meaning::Aggregate | Meaning::Other => !text.trim().contains(' '),
        meaning => matches!(meaning, Meaning::Duration { unit: Some(_), .. }),
    };
    is_header.then_some(next)
}
