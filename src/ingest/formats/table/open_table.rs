//! The table that lines belong to, and its rows.

use std::ops::Range;
use std::sync::Arc;

use super::header::Header;
use crate::ingest::schema::fields::{Field, RowFault};
use crate::ingest::schema::rows::{Batch, RowTable};
use crate::ingest::schema::{PREVIEWED_ROWS, Schema};
use crate::ingest::source::{cells::Splitter, text::Block};
use crate::ingest::{log_line::classify, prelude::*};
use crate::parallel;

/// Each thread parses this much at a time.
const CHUNK_BYTES: usize = 1 << 18;

pub(super) struct OpenTable {
    pub header: Header,
    pub schema: Arc<Schema>,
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
    pub fn new(header: Header, below: &str, out: &mut Sink) -> Result<(Arc<Self>, RowTable)> {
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
        let table = RowTable::open(&header.names, &rows, usual, out)?.unwrap_or_default();
        let openings = rows.into_iter().map(|mut row| row.swap_remove(0)).collect();
        Ok((Self { header, schema: table.schema.clone(), openings }.into(), table))
    }

    /// Parses about `bytes` of a block from `start` on, on all cores.
    pub fn parse_all(&self, block: &Block, start: usize, bytes: usize) -> Vec<Parsed> {
        let chunks = block.chunks(start, bytes, CHUNK_BYTES);
        parallel::map(chunks, |chunk| self.parse(block, chunk)).collect()
    }

    /// Parses the lines in `bytes` of a block, all as rows.
    pub fn parse<'a>(&self, block: &'a Block, bytes: Range<usize>) -> Parsed {
        let mut parsed = Parsed { end: bytes.end, ..Parsed::default() };
        let text = &block.text[bytes.clone()];
        let mut splitter = Splitter::new(self.header.delimiter);
        splitter.expects_quotes = memchr::memchr(b'"', text.as_bytes()).is_some();
        let (is_printable, key_width) = (clean::is_printable(text), self.schema.keys.len());
        // Where the keys come first, a row with a known key is split from there on. That halves the time.
        let may_lead = is_printable && !splitter.expects_quotes && self.schema.numbered.is_none();
        let may_lead = may_lead && self.schema.keys.iter().all(|key| key.0 < key_width);
        let lead_of = |line: &'a str| match self.header.delimiter {
            Delimiter::Byte(mark) if may_lead => {
                let mut ends = line.bytes().enumerate().filter(|&(_, byte)| byte == mark);
                ends.nth(key_width.checked_sub(1)?).map(|(end, _)| &line[..=end])
            }
            _ => None,
        };
        let (mut leads, mut last) = (HashMap::default(), None);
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
            let is_raw = is_printable || self.schema.is_export;
            let whole = if is_raw { line.into() } else { clean::printable(line) };
            let below = &block.text[block.next_line(bytes.end)..];
            if let Err(fault) = self.row(&whole, below, &mut splitter, &mut parsed) {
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
    fn row(
        &self,
        whole: &str,
        below: &str,
        splitter: &mut Splitter,
        parsed: &mut Parsed,
    ) -> Result<(), RowFault> {
        let Self { header, schema, .. } = self;
        let mut text = if schema.is_export { whole } else { clean::without_prefix(whole) };
        let (has_prefix, mut mark) = (text.len() < whole.len(), "");
        if !schema.is_export && clean::is_comment(text) {
            if classify(text) != LogLine::Comment {
                return Err(RowFault::NoSample);
            }
            let rest = text.trim_start().trim_start_matches([' ', '#']);
            (mark, text) = (text[..text.len() - rest.len()].trim_start(), rest);
        } else if has_prefix && header.is_bare && schema.is_key(0) {
            text = clean::leading_label(whole).map_or(text, |_| whole);
        }
        let mut cells = splitter.split(text);
        // What looks like a terminal's time may be the first column.
        let is_start = || header.row(whole).is_some_and(|cells| instant::is_instant(&cells[0]));
        if has_prefix
            && (cells.len() < header.names.len() || schema.is_clock_reading(0) && is_start())
        {
            cells = splitter.split(whole);
        }
        let is_title = schema.is_duration(1) && header.is_titled_by(text, below);
        if is_title || !header.fits(cells.len(), |index| cells.get(index).is_empty()) {
            return Err(RowFault::Width);
        }
        let rows_below = lines(below).map_while(|line| header.data_row(line));
        schema.doubt_about_total(|at| cells.get(at), rows_below).map_or(Ok(()), Err)?;
        parsed.batch.add(schema, parsed.lines, Some(mark), |index| schema.field(cells.get(index)))
    }
}
