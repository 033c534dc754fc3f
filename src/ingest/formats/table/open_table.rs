//! The table that lines belong to, and its rows.

use std::collections::HashSet;
use std::ops::Range;

use super::header::Header;
use crate::ingest::instant::is_instant;
use crate::ingest::log_line::{LogLine, classify};
use crate::ingest::schema::exported::unguarded;
use crate::ingest::schema::rows::{self, Batch, Field, RowFault};
use crate::ingest::schema::{PREVIEWED_ROWS, Schema};
use crate::ingest::source::cells::{Delimiter, Splitter};
use crate::ingest::source::text::Block;
use crate::ingest::{DecimalMark, ReadError, Sink, clean, lines};
use crate::parallel;

/// Each thread parses this much at a time.
const CHUNK_BYTES: usize = 1 << 18;

pub(super) struct OpenTable {
    pub header: Header,
    pub schema: Schema,
    /// The first cell of each previewed row.
    pub openings: HashSet<String>,
}

/// What some lines hold. They count from 1.
#[derive(Default)]
pub(super) struct Parsed {
    pub batch: Batch,
    /// Each line that gave no sample, and its bytes in the block.
    pub others: Vec<(u64, Range<usize>, RowFault)>,
    pub lines: u64,
    /// The byte after them.
    pub end: usize,
}

impl OpenTable {
    /// A table with no durations is passed over.
    pub fn new(header: Header, below: &str, out: &mut Sink) -> Result<Self, ReadError> {
        let mut rows = Vec::new();
        let wanted = (5 * PREVIEWED_ROWS / header.names.len()).clamp(20, PREVIEWED_ROWS);
        for line in lines(below).take(2 * wanted).map(clean::printable) {
            let text = clean::without_prefix(&line).trim_start();
            match header.data_row(&line).filter(|_| !text.starts_with("# ")) {
                Some(cells) if rows.len() < wanted => rows.push(cells),
                None if rows.is_empty() || header.followed_by(text, 0).is_none() => {}
                _ => break,
            }
        }
        // Semicolons imply decimal commas, and commas rule out any but the point.
        let usual = match header.delimiter {
            Delimiter::Byte(b';') => Some(DecimalMark::Comma),
            Delimiter::Byte(b',') | Delimiter::Whole => None,
            _ => Some(DecimalMark::Point),
        };
        let schema = rows::open(&header.names, &rows, usual, out)?.unwrap_or_default();
        let openings = rows.into_iter().map(|mut row| row.swap_remove(0)).collect();
        Ok(Self { header, schema, openings })
    }

    /// Parses about `bytes` of a block from `start` on, on all cores.
    pub fn parse_all(&self, block: &Block, start: usize, bytes: usize) -> Vec<Parsed> {
        parallel::map(block.chunks(start, bytes, CHUNK_BYTES), |chunk| self.parse(block, chunk))
            .collect()
    }

    /// How many columns the table begins with that are keys, if those are all its keys.
    fn leading_keys(&self) -> usize {
        let keys = &self.schema.keys;
        if keys.iter().all(|key| key.0 < keys.len()) { keys.len() } else { 0 }
    }

    /// Parses the lines in `bytes` of a block, all as rows.
    pub fn parse<'a>(&self, block: &'a Block, bytes: Range<usize>) -> Parsed {
        let mut parsed = Parsed { end: bytes.end, ..Parsed::default() };
        let text = &block.text[bytes.clone()];
        let mut splitter = Splitter::new(self.header.delimiter);
        splitter.expects_quotes = memchr::memchr(b'"', text.as_bytes()).is_some();
        let (is_printable, key_width) = (clean::is_printable(text), self.leading_keys());
        // A row that begins with a known key is split from there on, which halves the time.
        let may_lead = is_printable && !splitter.expects_quotes && self.schema.numbered.is_none();
        let lead_of = |line: &'a str| match self.header.delimiter {
            Delimiter::Byte(mark) if may_lead => {
                let mut ends = line.bytes().enumerate().filter(|&(_, byte)| byte == mark);
                ends.nth(key_width.checked_sub(1)?).map(|(end, _)| &line[..=end])
            }
            _ => None,
        };
        let (mut leads, mut last) = (foldhash::HashMap::default(), None);
        for bytes in block.lines(bytes) {
            let line = &block.text[bytes.clone()];
            parsed.lines += 1;
            last = last.filter(|&(lead, _)| line.starts_with(lead)).or_else(|| {
                leads.get_key_value(lead_of(line)?).map(|(&lead, &key): (&&str, _)| (lead, key))
            });
            if let Some((lead, key)) = last {
                let cells = splitter.split(&line[lead.len()..]);
                let field = |index: usize| Field::Text(cells.get(index.wrapping_sub(key_width)));
                parsed.batch.last_key = key;
                if key_width + cells.len() == self.header.names.len()
                    && parsed.batch.add(&self.schema, parsed.lines, None, field).is_ok()
                {
                    continue;
                }
            }
            let whole = if is_printable || self.schema.is_export {
                line.into()
            } else {
                clean::printable(line)
            };
            if let Err(fault) =
                self.row(&whole, || block.below(bytes.end), &mut splitter, &mut parsed)
            {
                parsed.others.push((parsed.lines, bytes, fault));
            } else if let Some(lead) = lead_of(line)
                && clean::without_prefix(line).len() == line.len()
            {
                leads.insert(lead, parsed.batch.last_key);
            }
        }
        parsed
    }

    #[inline]
    fn row<'a>(
        &self,
        whole: &str,
        below: impl Fn() -> &'a str,
        splitter: &mut Splitter,
        parsed: &mut Parsed,
    ) -> Result<(), RowFault> {
        let mut text = if self.schema.is_export { whole } else { clean::without_prefix(whole) };
        let (has_prefix, mut mark) = (text.len() < whole.len(), "");
        if !self.schema.is_export && clean::is_comment(text) {
            if classify(text) != LogLine::Comment {
                return Err(RowFault::NoSample);
            }
            (mark, text) = text
                .trim_start()
                .split_at(text.trim_start().len() - text.trim_start_matches([' ', '#']).len());
        } else if has_prefix
            && self.header.is_bare
            && self.schema.is_key(0)
            && clean::leading_label(whole).is_some()
        {
            text = whole;
        }
        let mut cells = splitter.split(text);
        // What looks like a terminal's time may be the first column.
        let is_start = || {
            self.schema.is_clock_reading(0)
                && self.header.row(whole).is_some_and(|cells| is_instant(&cells[0]))
        };
        if has_prefix && (cells.len() < self.header.names.len() || is_start()) {
            cells = splitter.split(whole);
        }
        if !self.header.fits(cells.len(), |index| cells.get(index).is_empty())
            || self.schema.is_duration(1) && self.header.is_titled_by(text, below())
        {
            return Err(RowFault::Width);
        }
        let rows_below = || lines(below()).map_while(|line| self.header.data_row(line));
        if let Some(reason) = self.schema.doubt_about_total(|at| cells.get(at), rows_below) {
            return Err(RowFault::damaged(reason));
        }
        let cell = |index| {
            if self.schema.is_export { unguarded(cells.get(index)) } else { cells.get(index) }
        };
        parsed.batch.add(&self.schema, parsed.lines, Some(mark), |index| Field::Text(cell(index)))
    }
}
