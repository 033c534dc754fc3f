//! Rows that name their own fields, as JSON objects and `key=value` lines do.
//!
//! The records that have one set of names are a table, whose columns mean what a file's would.

mod arrays;
mod fields;
pub mod lines;
pub mod objects;
mod pairs;
pub mod pattern;

use std::collections::{HashSet, VecDeque};

use foldhash::HashMap;

use self::fields::{Content, Fields, is_nested, value};
use crate::ingest::builder::drafts::ESTABLISHED;
use crate::ingest::meaning::{LINE_TAG, is_tag};
use crate::ingest::schema::PREVIEWED_ROWS;
use crate::ingest::schema::rows::{CellRows, Field};
use crate::ingest::{
    Line, Meaning, Meta, ReadError, Sink, TextRole, clean, excerpt, limits, meaning,
};
use crate::schemes::operations_in;
use crate::schemes::spelling::is_among;

const LOG_LEVELS: &str = "trace debug info notice warn warning error";
/// Very long lines are held back in smaller numbers.
const MOST_PENDING_BYTES: usize = 1 << 24;

/// The tag that marks a kind of record, such as `ROW`, and its names in order.
#[derive(Clone, PartialEq, Eq, Hash)]
struct RecordKind {
    tag: String,
    names: Vec<String>,
}

impl RecordKind {
    fn of(fields: &Fields) -> Self {
        let mut names = Vec::from_iter(fields.iter().map(|(name, _)| name.clone()));
        names.sort();
        Self { tag: kind_tag(fields).into(), names }
    }

    fn has(&self, name: &String) -> bool {
        self.names.binary_search(name).is_ok()
    }
}

fn kind_tag(fields: &Fields) -> &str {
    Some(value(fields, LINE_TAG)).filter(|tag| is_tag(tag)).unwrap_or_default()
}

struct RecordTable {
    kind: RecordKind,
    cells: CellRows,
    /// How many records it was judged from.
    rows: usize,
}

impl RecordTable {
    /// Whether `count` records of `kind` are its own, with a field left out or a name garbled.
    fn takes(&self, kind: &RecordKind, count: usize) -> bool {
        let shared = kind.names.iter().filter(|name| self.kind.has(name)).count();
        let mut names = self.cells.schema.names.iter().enumerate();
        let has_duration =
            names.any(|(at, name)| self.cells.schema.is_duration(at) && kind.has(name));
        let is_rare = count * ESTABLISHED <= self.rows;
        match shared {
            _ if kind.tag != self.kind.tag && !kind.tag.is_empty() => false,
            _ if shared == kind.names.len() => has_duration || is_rare,
            _ => {
                count == 1
                    && (has_duration || kind.names.len() == self.kind.names.len())
                    && is_rare
                    && shared < self.kind.names.len()
                    && 2 * shared > kind.names.len()
            }
        }
    }
}

/// Takes lines in order, and holds enough of them back to judge each table by its first rows.
#[derive(Default)]
pub struct Records {
    /// Whether one pair on a line of its own may be a setting.
    has_settings: bool,
    pending: VecDeque<(u64, String, Content)>,
    /// The memory that they take.
    pending_bytes: usize,
    tables: Vec<RecordTable>,
    /// The table of each kind that is settled. One with no durations has none.
    settled: HashMap<RecordKind, Option<usize>>,
}

impl Records {
    pub fn among_settings() -> Self {
        Self { has_settings: true, ..Self::default() }
    }

    /// Takes a line of a log. `parse` gets it without a terminal's prefix.
    pub fn push_line(
        &mut self,
        line: Line,
        parse: impl FnOnce(&str) -> Content,
        out: &mut Sink,
    ) -> Result<(), ReadError> {
        let text = clean::cleaned(line.text);
        let content = parse(&text);
        if line.is_unended && text.ends_with(|c: char| c.is_ascii_digit()) {
            out.meta(Meta::Unended(line.number));
        }
        self.push(line.number, text, content, out)
    }

    pub fn push(
        &mut self,
        line: u64,
        mut text: String,
        content: Content,
        out: &mut Sink,
    ) -> Result<(), ReadError> {
        let mut fields = match content {
            Content::Text if !text.contains(char::is_alphanumeric) => return Ok(()),
            Content::Record(fields) => fields,
            other => return self.hold(line, text, other, out),
        };
        // A logger's level is no security level.
        fields.retain(|(name, value)| {
            name != "level" || !is_among(&value.to_lowercase(), LOG_LEVELS)
        });
        limits::COLUMNS.check(fields.len(), out.file)?;
        if let Some(mut rows) = arrays::rows(&fields, line, out)? {
            return rows.try_for_each(|row| {
                self.hold(line, std::mem::take(&mut text), Content::Record(row), out)
            });
        }
        self.hold(line, text, Content::Record(fields), out)
    }

    fn hold(
        &mut self,
        line: u64,
        text: String,
        content: Content,
        out: &mut Sink,
    ) -> Result<(), ReadError> {
        self.pending_bytes += text.len() + content.bytes();
        self.pending.push_back((line, text, content));
        if self.pending.len() == 2 * PREVIEWED_ROWS || self.pending_bytes > MOST_PENDING_BYTES {
            self.flush(self.pending.len() / 2, out)?;
        }
        Ok(())
    }

    pub fn finish(mut self, out: &mut Sink) -> Result<(), ReadError> {
        self.flush(self.pending.len(), out)
    }

    /// Hands over the first `count` lines.
    fn flush(&mut self, count: usize, out: &mut Sink) -> Result<(), ReadError> {
        let mut pending = std::mem::take(&mut self.pending);
        let mut orders: HashMap<_, Vec<(usize, &Fields)>> = HashMap::default();
        for (at, (_, _, content)) in pending.iter().enumerate() {
            if let Content::Record(fields) = content {
                let names = Vec::from_iter(fields.iter().map(|(name, _)| name));
                orders.entry((kind_tag(fields), names)).or_default().push((at, fields));
            }
        }
        // Fields may come in any order.
        let mut kinds: HashMap<RecordKind, Vec<_>> = HashMap::default();
        for records in orders.into_values() {
            kinds.entry(RecordKind::of(records[0].1)).or_default().extend(records);
        }
        let mut kinds = Vec::from_iter(kinds);
        kinds.iter_mut().for_each(|(_, records)| records.sort_by_key(|record| record.0));
        kinds.sort_by_key(|(_, records)| (std::cmp::Reverse(records.len()), records[0].0));
        let mut tables = vec![None; pending.len()];
        for (kind, records) in kinds.into_iter().filter(|(_, records)| records[0].0 < count) {
            let table = self.table_of(kind, &Vec::from_iter(records.iter().map(|r| r.1)), out)?;
            records.iter().for_each(|&(at, _)| tables[at] = table);
        }
        for ((line, text, content), table) in pending.drain(..count).zip(tables) {
            self.pending_bytes -= text.len() + content.bytes();
            match (content, table) {
                (Content::Record(fields), Some(table)) => self.add(table, line, &fields, out)?,
                (Content::Damage(reason), _) => out.bad_row(line, reason),
                _ if clean::is_comment(&text) => out.comment(line, &text),
                _ => out.text(line, &text, TextRole::Chatter),
            }
        }
        self.pending = pending;
        Ok(())
    }

    fn table_of(
        &mut self,
        kind: RecordKind,
        records: &[&Fields],
        out: &mut Sink,
    ) -> Result<Option<usize>, ReadError> {
        if let Some(&table) = self.settled.get(&kind) {
            return Ok(table);
        } else if self.is_summary(&kind) {
            return Ok(None);
        } else if let Some(table) = self.tables.iter().position(|t| t.takes(&kind, records.len())) {
            return Ok(Some(table));
        } else if matches!(records, [only] if self.is_about_the_run(&kind, only)) {
            return Ok(None);
        }
        limits::TABLES.check(self.settled.len() + 1, out.file)?;
        let mut seen = HashSet::new();
        let names = records[0].iter().map(|(name, _)| name).filter(|name| seen.insert(*name));
        let names = Vec::from_iter(names.cloned());
        let cells =
            |fields: &&Fields| names.iter().map(|name| value(fields, name).into()).collect();
        let rows = Vec::from_iter(records.iter().map(cells));
        let table = CellRows::open(&names, &rows, None, out)?.map(|mut cells| {
            for (name, _) in records[0].iter().filter(|(_, value)| is_nested(value)) {
                out.note(format!(
                    "the records inside {} are not read; write each as a record of its own",
                    excerpt(name)
                ));
            }
            // `elapsed_s` may be the total of the rows that have `time_us`.
            if let Some(first) = self.tables.first() {
                cells.schema.name_durations(|name| !first.kind.has(name));
            }
            self.tables.push(RecordTable { kind: kind.clone(), cells, rows: rows.len() });
            self.tables.len() - 1
        });
        self.settled.insert(kind, table);
        Ok(table)
    }

    /// Whether `kind` has every field of some table.
    fn extends_a_table(&self, kind: &RecordKind) -> bool {
        self.tables.iter().any(|table| table.kind.names.iter().all(|name| kind.has(name)))
    }

    /// Whether records of `kind` have a mean or the like, where those with samples have none.
    fn is_summary(&self, kind: &RecordKind) -> bool {
        let is_new = |name: &&String| !self.tables.iter().any(|table| table.kind.has(name));
        !self.tables.is_empty()
            && !self.extends_a_table(kind)
            && kind.names.iter().filter(is_new).any(|name| meaning(name) == Meaning::Aggregate)
    }

    /// Whether the only record of its kind is a setting or a total, as `runs=30 elapsed_s=12` is.
    fn is_about_the_run(&self, kind: &RecordKind, fields: &Fields) -> bool {
        let names_an_operation = |(name, value): &(String, String)| {
            !operations_in(name).is_empty() || !operations_in(value).is_empty()
        };
        (self.has_settings && fields.len() == 1 || self.tables.iter().any(|table| table.rows > 1))
            && !self.extends_a_table(kind)
            && !fields.iter().any(names_an_operation)
    }

    fn add(
        &mut self,
        table: usize,
        line: u64,
        fields: &Fields,
        out: &mut Sink,
    ) -> Result<(), ReadError> {
        let mut seen = foldhash::HashSet::default();
        if let Some((name, _)) = fields.iter().find(|(name, _)| !seen.insert(name)) {
            let reason = format!("it has {} twice; rows may have run together", excerpt(name));
            out.bad_row(line, reason);
            return Ok(());
        }
        let table = &mut self.tables[table].cells;
        let cells = Vec::from_iter(table.schema.names.iter().map(|name| value(fields, name)));
        let fault = table.add(line, |index| Field::Text(cells[index]), out)?;
        fault.map_or(Ok(()), |fault| fault.report(line, out))
    }
}
