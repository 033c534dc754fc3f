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
use crate::ingest::builder::Draft;
use crate::ingest::log_line::classify;
use crate::ingest::schema::rows::{Drafts, RowFault};
use crate::ingest::source::text::{self, Block};
use crate::ingest::{Builder, ReadError, Text, clean, limits, lines};

/// What is parsed past a new header is parsed again, so a table starts with this little.
const FIRST_BYTES: usize = 1 << 10;

struct TableReader {
    table: Arc<OpenTable>,
    drafts: Drafts,
    /// Whether no other table lies above the first header, so that rows there may be its own.
    owns_rows_above: bool,
    /// Why the first table that was passed over has no durations.
    refusal: Option<ReadError>,
    tables: usize,
    /// The last line read.
    line: u64,
    last_key: Vec<String>,
    /// How much to parse at once.
    bytes: usize,
}

pub fn read(text: Text, builder: &mut Builder) -> Result<(), ReadError> {
    let mut text = text.in_rows();
    let head = &text.head();
    let (header, owns_rows_above) = search::find(head, builder).or_else(|error| {
        // A run that died before its first row still has a banner to check.
        lines(head)
            .zip(1..)
            .for_each(|(line, at)| builder.log(at, classify(&clean::cleaned(line))));
        if text::is_binary(head) { Err(error) } else { text.next_block().and(Err(error)) }
    })?;
    let mut below = lines(head);
    below.by_ref().take(header.line as usize).for_each(drop);
    let (table, refusal) = OpenTable::new(header, below.rest, builder)?;
    let mut reader = TableReader {
        table: Arc::new(table),
        drafts: Drafts::new(),
        owns_rows_above,
        refusal,
        tables: 1,
        line: 0,
        last_key: Vec::new(),
        bytes: FIRST_BYTES,
    };
    let (mut blocks, mut parsed, mut is_unended) =
        ([text.next_block()?, text.next_block()?], None, false);
    while let [Some(block), next] = blocks {
        let (table, ready) = (reader.table.clone(), parsed.take());
        let read = || reader.read_block(&block, ready, builder).and_then(|()| text.next_block());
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
    let is_cut = is_unended && schema.is_duration(header.names.len() - 1);
    let has_rows = !builder.drafts.is_empty();
    // Beside a table of aggregates, one bare figure for each name is more of the same.
    let is_figure = |draft: &Draft| draft.input_unit.is_none() && draft.series.values.len() == 1;
    let has_samples = !builder.drafts.iter().all(is_figure);
    builder.unended = is_cut.then_some(reader.line);
    match (reader.refusal, &builder.first_bad_row) {
        (Some(error), _) if !has_samples => Err(error),
        (None, Some(first)) if !has_rows => Err(builder
            .malformed(format!("no row fits the columns (--columns names them anew); {first}"))),
        _ => Ok(()),
    }
}

impl TableReader {
    /// `parsed` is the whole block, if that was done ahead.
    fn read_block(
        &mut self,
        block: &Block,
        mut parsed: Option<Vec<Parsed>>,
        builder: &mut Builder,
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
                at = self.take(chunk, block, builder)?;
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
        builder: &mut Builder,
    ) -> Result<usize, ReadError> {
        let start = self.line;
        for (number, bytes, fault) in parsed.others {
            if let Some(key) = parsed.batch.hand_over(
                start,
                number,
                &self.table.schema,
                &mut self.drafts,
                builder,
            )? {
                self.last_key = key.to_vec();
            }
            let line = block.line(start + number, bytes.clone());
            if let Some(header) =
                other_lines::account(line, fault, &self.table, &self.last_key, builder)?
            {
                (self.tables, self.line, self.bytes) = (self.tables + 1, line.number, FIRST_BYTES);
                limits::TABLES.check(self.tables, builder.file())?;
                let (table, refusal) = OpenTable::new(header, line.below, builder)?;
                (self.table, self.refusal) = (Arc::new(table), self.refusal.take().or(refusal));
                self.drafts.clear();
                return Ok(block.next_line(bytes.end));
            }
        }
        parsed.batch.hand_over(start, u64::MAX, &self.table.schema, &mut self.drafts, builder)?;
        self.line += parsed.lines;
        Ok(parsed.end)
    }
}
