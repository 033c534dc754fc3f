//! Tables, alone or inside a serial log.
//!
//! `search` finds the first `header`. The `open_table` makes rows of the lines that fit it, and
//! `other_lines` accounts for the rest.

pub(super) mod header;
mod open_table;
mod other_lines;
mod row_names;
mod search;

use std::sync::Arc;

use self::open_table::{OpenTable, Parsed};
pub use self::search::outnumbers;
use crate::ingest::schema::{fields::RowFault, rows::RowTable};
use crate::ingest::source::text::{self, Block};
use crate::ingest::{log_line::classify, prelude::*};

/// What is parsed past a new header is parsed again, so a table starts with this little.
const FIRST_BYTES: usize = 1 << 6;

struct TableReader {
    open: Arc<OpenTable>,
    table: RowTable,
    /// Whether no other table lies above the first header, so that rows there may be its own.
    owns_rows_above: bool,
    tables: usize,
    /// The last line read.
    line: u64,
    /// How much to parse at once.
    bytes: usize,
}

pub fn read(text: Text, out: &mut Sink) -> Result {
    let mut text = text.in_rows();
    let head = &text.head();
    let (header, owns_rows_above) = search::find(head, out).or_else(|error| {
        // A run that died before its first row still has a banner to check.
        for (line, at) in lines(head).zip(1..) {
            out.meta(Meta::Log(at, classify(&clean::cleaned(line))));
        }
        if text::is_binary(head) { Err(error) } else { text.next_block().and(Err(error)) }
    })?;
    let start = text::spans(head, 0).nth(header.line as usize).map_or(head.len(), |it| it.start);
    out.meta(Meta::Feature(Feature::Table));
    let ((open, table), bytes) = (OpenTable::new(header, &head[start..], out)?, FIRST_BYTES);
    let mut reader = TableReader { open, table, owns_rows_above, tables: 1, line: 0, bytes };
    let (mut blocks, mut parsed) = ([text.next_block()?, text.next_block()?], None);
    while let [Some(block), next] = blocks {
        let (open, ready) = (reader.open.clone(), parsed.take());
        // The next block is parsed meanwhile, in the hope that the table goes on.
        let read = || reader.read_block(&block, ready, out).and_then(|()| text.next_block());
        let after_next = match &next {
            Some(next) => rayon::in_place_scope(|scope| {
                scope.spawn(|_| parsed = Some(open.parse_all(next, 0, usize::MAX)));
                read()
            })?,
            None => read()?,
        };
        blocks = [next, after_next];
        parsed.take_if(|_| !Arc::ptr_eq(&open, &reader.open) || reader.line < open.header.line);
        let ends_in_duration = reader.open.schema.is_duration(reader.open.header.names.len() - 1);
        if ends_in_duration && !block.text[..block.length].ends_with(['\n', '\r']) {
            out.meta(Meta::Unended(reader.line));
        }
    }
    Ok(())
}

impl TableReader {
    /// `parsed` is the whole block, if that was done ahead.
    fn read_block(
        &mut self,
        block: &Block,
        mut parsed: Option<Vec<Parsed>>,
        out: &mut Sink,
    ) -> Result {
        let mut at = 0;
        while at < block.length {
            let (tables, chunks) =
                (self.tables, parsed.take().unwrap_or_else(|| self.parse(block, at)));
            for chunk in chunks {
                at = self.take(chunk, block, out)?;
                if self.tables > tables {
                    break;
                }
            }
        }
        Ok(())
    }

    /// Some lines from the byte `at` on. Above the header, that is one.
    fn parse(&mut self, block: &Block, at: usize) -> Vec<Parsed> {
        let (open, line) = (&self.open, block.lines(at..block.length).next().unwrap_or_default());
        if self.line >= open.header.line {
            self.bytes = self.bytes.saturating_mul(4);
            return open.parse_all(block, at, self.bytes);
        }
        // Above a narrow table, `Runs,30` would pass for a row.
        let opens = |it: Vec<String>| {
            it.len() >= 4 || open.schema.is_key(0) && open.openings.contains(&it[0])
        };
        let (text, end) = (clean::printable(&block.text[line.clone()]), block.next_line(line.end));
        let is_row = !text.starts_with('#') && open.header.data_row(&text).is_some_and(opens);
        let other =
            Parsed { others: vec![(1, line, RowFault::Width)], lines: 1, end, ..Parsed::default() };
        vec![if self.owns_rows_above && is_row { open.parse(block, at..end) } else { other }]
    }

    /// Hands lines over in order, up to another table's header, and gives the byte that it reached.
    fn take(&mut self, mut parsed: Parsed, block: &Block, out: &mut Sink) -> Result<usize> {
        for (number, bytes, fault) in parsed.others {
            parsed.batch.hand_over([self.line, number], &mut self.table, out)?;
            let (line, last_key) =
                (block.line(self.line + number, bytes.clone()), &self.table.last_key);
            if let Some(header) = other_lines::account(line, fault, &self.open, last_key, out)? {
                (self.tables, self.line, self.bytes) = (self.tables + 1, line.number, FIRST_BYTES);
                limits::TABLES.check(self.tables)?;
                let last_key = last_key.clone();
                (self.open, self.table) = OpenTable::new(header, line.below, out)?;
                self.table.last_key = last_key;
                return Ok(block.next_line(bytes.end));
            }
        }
        parsed.batch.hand_over([self.line, u64::MAX], &mut self.table, out)?;
        self.line += parsed.lines;
        Ok(parsed.end)
    }
}
