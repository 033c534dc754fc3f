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
use crate::ingest::log_line::classify;
use crate::ingest::schema::rows::{Batch, KeyCache, RowFault};
use crate::ingest::source::text::{self, Block};
use crate::ingest::{Feature, Meta, ReadError, Sink, Text, clean, limits, lines};

/// What is parsed past a new header is parsed again, so a table starts with this little.
const FIRST_BYTES: usize = 1 << 6;

struct TableReader {
    table: Arc<OpenTable>,
    keys: KeyCache,
    /// Whether no other table lies above the first header, so that rows there may be its own.
    owns_rows_above: bool,
    tables: usize,
    /// The last line read.
    line: u64,
    /// That of the last row, once there is one.
    last_key: Option<Vec<String>>,
    /// How much to parse at once.
    bytes: usize,
}

pub fn read(text: Text, out: &mut Sink) -> Result<(), ReadError> {
    let mut text = text.in_rows();
    let head = &text.head();
    let (header, owns_rows_above) = search::find(head, out).or_else(|error| {
        // A run that died before its first row still has a banner to check.
        lines(head)
            .zip(1..)
            .for_each(|(line, at)| out.meta(Meta::Log(at, classify(&clean::cleaned(line)))));
        if text::is_binary(head) { Err(error) } else { text.next_block().and(Err(error)) }
    })?;
    let mut below = lines(head);
    below.by_ref().take(header.line as usize).for_each(drop);
    out.meta(Meta::Feature(Feature::Table));
    let mut reader = TableReader {
        table: Arc::new(OpenTable::new(header, below.rest, out)?),
        keys: KeyCache::default(),
        owns_rows_above,
        tables: 1,
        line: 0,
        last_key: None,
        bytes: FIRST_BYTES,
    };
    let (mut blocks, mut parsed, mut is_unended) =
        ([text.next_block()?, text.next_block()?], None, false);
    while let [Some(block), next] = blocks {
        let (table, ready) = (reader.table.clone(), parsed.take());
        let read = || reader.read_block(&block, ready, out).and_then(|()| text.next_block());
        let after_next = match &next {
            // The next block is parsed meanwhile, in the hope that the table goes on.
            Some(next) => rayon::in_place_scope(|scope| {
                scope.spawn(|_| parsed = Some(table.parse_all(next, 0, usize::MAX)));
                read()
            }),
            None => read(),
        };
        (blocks, is_unended) = ([next, after_next?], block.is_unended());
        parsed.take_if(|_| !Arc::ptr_eq(&table, &reader.table) || reader.line < table.header.line);
    }
    let OpenTable { header, schema, .. } = &*reader.table;
    if is_unended && schema.is_duration(header.names.len() - 1) {
        out.meta(Meta::Unended(reader.line));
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
    ) -> Result<(), ReadError> {
        let mut at = 0;
        while at < block.length {
            let chunks = match parsed.take() {
                Some(chunks) => chunks,
                None if self.line < self.table.header.line => vec![self.above_header(block, at)],
                None => {
                    self.bytes = self.bytes.saturating_mul(4);
                    self.table.parse_all(block, at, self.bytes)
                }
            };
            for chunk in chunks {
                let tables = self.tables;
                at = self.take(chunk, block, out)?;
                if self.tables > tables {
                    break;
                }
            }
        }
        Ok(())
    }

    /// The one line at the byte `at`.
    fn above_header(&self, block: &Block, at: usize) -> Parsed {
        let (table, line) = (&self.table, block.lines(at..block.length).next().unwrap_or_default());
        // Above a narrow table, `Runs,30` would pass for a row.
        let opens = |cells: Vec<String>| {
            cells.len() >= 4 || table.schema.is_key(0) && table.openings.contains(&cells[0])
        };
        let end = block.next_line(line.end);
        let text = clean::printable(&block.text[line.clone()]);
        if self.owns_rows_above
            && !text.starts_with('#')
            && table.header.data_row(&text).is_some_and(opens)
        {
            return table.parse(block, at..end);
        }
        Parsed { others: vec![(1, line, RowFault::Width)], lines: 1, end, ..Parsed::default() }
    }

    /// Hands lines over in order, up to another table's header, and gives the byte that it reached.
    fn take(
        &mut self,
        mut parsed: Parsed,
        block: &Block,
        out: &mut Sink,
    ) -> Result<usize, ReadError> {
        for (number, bytes, fault) in parsed.others {
            self.hand_over(&mut parsed.batch, number, out)?;
            let line = block.line(self.line + number, bytes.clone());
            if let Some(header) =
                other_lines::account(line, fault, &self.table, self.last_key.as_deref(), out)?
            {
                (self.tables, self.line, self.bytes) = (self.tables + 1, line.number, FIRST_BYTES);
                limits::TABLES.check(self.tables, out.file)?;
                self.table = Arc::new(OpenTable::new(header, line.below, out)?);
                self.keys = KeyCache::default();
                return Ok(block.next_line(bytes.end));
            }
        }
        self.hand_over(&mut parsed.batch, u64::MAX, out)?;
        self.line += parsed.lines;
        Ok(parsed.end)
    }

    /// Yields the rows of `batch` above its line `end`.
    fn hand_over(&mut self, batch: &mut Batch, end: u64, out: &mut Sink) -> Result<(), ReadError> {
        let last = batch.hand_over(self.line, end, &self.table.schema, &mut self.keys, out)?;
        self.last_key = last.map(<[_]>::to_vec).or(self.last_key.take());
        Ok(())
    }
}
