//! Rows that name their own fields, as JSON objects and `key=value` lines do.
//!
//! The records that have one set of names are a table, whose columns mean what a file's would.

mod arrays;
mod fields;
pub mod lines;
pub mod objects;
mod pairs;
pub mod pattern;

use std::{collections::VecDeque, sync::Arc};

use self::fields::{Content, Fields, is_nested, value};
use crate::ingest::meaning::{LINE_TAG, is_tag};
use crate::ingest::schema::{PREVIEWED_ROWS, rows::RowTable};
use crate::ingest::{builder::drafts::ESTABLISHED, prelude::*};

const LOG_LEVELS: &str = "trace debug info notice warn warning error";
/// Very long lines are held back in smaller numbers.
const MOST_PENDING_BYTES: usize = 1 << 24;

/// The tag that marks a kind of record, such as `ROW`, and its names.
#[derive(Clone, PartialEq, Eq, Hash)]
struct RecordKind {
    tag: String,
    names: BTreeSet<String>,
}

fn kind_tag(fields: &Fields) -> &str {
    Some(value(fields, LINE_TAG)).filter(|tag| is_tag(tag)).unwrap_or_default()
}

struct RecordTable {
    kind: RecordKind,
    table: RowTable,
    /// How many records it was judged from.
    rows: usize,
}

impl RecordTable {
    /// Whether `count` records of a kind are its own, with a field left out or a name garbled.
    fn takes(&self, RecordKind { tag, names }: &RecordKind, count: usize) -> bool {
        let (own, schema) = (&self.kind.names, &self.table.schema);
        let mut columns = schema.names.iter().enumerate();
        let has_duration = columns.any(|(at, name)| schema.is_duration(at) && names.contains(name));
        let (shared, is_rare) = (names.intersection(own).count(), count * ESTABLISHED <= self.rows);
        let is_garbled = count == 1 && shared < own.len() && 2 * shared > names.len();
        match shared == names.len() {
            _ if *tag != self.kind.tag && !tag.is_empty() => false,
            true => has_duration || is_rare,
            false => is_garbled && is_rare && (has_duration || names.len() == own.len()),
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
    /// Reads a log. `parse` gets each line without a terminal's prefix, and with it.
    fn read(
        mut self,
        text: Text,
        out: &mut Sink,
        mut parse: impl FnMut(&str, Line) -> Content,
    ) -> Result {
        out.each_line(text, |out, line, raw| {
            if raw.is_unended && line.ends_with(|c: char| c.is_ascii_digit()) {
                out.meta(Meta::Unended(raw.number));
            }
            self.push(raw.number, line, parse(line, raw), out)
        })?;
        self.flush(self.pending.len(), out)
    }

    fn push(&mut self, line: u64, text: &str, mut content: Content, out: &mut Sink) -> Result {
        if let Content::Record(fields) = &mut content {
            // A logger's level is no security level.
            fields.retain(|it| it.0 != "level" || !is_among(&it.1.to_lowercase(), LOG_LEVELS));
            limits::COLUMNS.check(fields.len())?;
            if let Some(rows) = arrays::rows(fields, line, out.options)? {
                let mut rows = rows.zip([text].into_iter().chain(std::iter::repeat("")));
                return rows
                    .try_for_each(|(row, text)| self.hold(line, text, Content::Record(row), out));
            }
        }
        let is_blank = matches!(content, Content::Text) && !text.contains(char::is_alphanumeric);
        if is_blank { Ok(()) } else { self.hold(line, text, content, out) }
    }

    fn hold(&mut self, line: u64, text: &str, content: Content, out: &mut Sink) -> Result {
        self.pending_bytes += text.len() + content.bytes();
        self.pending.push_back((line, text.into(), content));
        let is_full =
            self.pending.len() == 2 * PREVIEWED_ROWS || self.pending_bytes > MOST_PENDING_BYTES;
        if is_full { self.flush(self.pending.len() / 2, out) } else { Ok(()) }
    }

    /// Hands over the first `count` lines.
    fn flush(&mut self, count: usize, out: &mut Sink) -> Result {
        let mut pending = std::mem::take(&mut self.pending);
        let records = pending.iter().enumerate().filter_map(|(at, it)| Some((at, it.2.fields()?)));
        // Fields may come in any order.
        let mut kinds = grouped(records, |&(_, fields)| {
            let mut names = Vec::from_iter(fields::names(fields));
            names.sort();
            (kind_tag(fields), names)
        });
        kinds.sort_by_key(|records| std::cmp::Reverse(records.len()));
        let mut tables = vec![None; pending.len()];
        for records in kinds.into_iter().filter(|records| records[0].0 < count) {
            let table = self.table_of(&Vec::from_iter(records.iter().map(|it| it.1)), out)?;
            records.iter().for_each(|&(at, _)| tables[at] = table);
        }
        for ((line, text, content), table) in pending.drain(..count).zip(tables) {
            self.pending_bytes -= text.len() + content.bytes();
            match (content, table) {
                (Content::Record(fields), Some(at)) => {
                    add(&mut self.tables[at].table, &fields, out.at(line))?
                }
                (Content::Damage(reason), _) => out.at(line).bad_row(reason),
                _ if clean::is_comment(&text) => out.at(line).comment(&text),
                _ => out.at(line).chatter(&text),
            }
        }
        self.pending = pending;
        Ok(())
    }

    /// The table of some `records` of one kind. It is begun if it is new.
    fn table_of(&mut self, records: &[&Fields], out: &mut Sink) -> Result<Option<usize>> {
        let (first, names) = (records[0], fields::names(records[0]));
        let kind =
            RecordKind { tag: kind_tag(first).into(), names: names.clone().cloned().collect() };
        let is_new = |name: &&String| !self.tables.iter().any(|it| it.kind.names.contains(*name));
        let extends_a_table = self.tables.iter().any(|it| it.kind.names.is_subset(&kind.names));
        // A summary has a mean or the like, where the records with samples have none.
        let has_mean = names.clone().filter(is_new).any(|name| meaning(name) == Meaning::Aggregate);
        // A lone record such as `runs=30 elapsed_s=12` is a setting or a total.
        let is_operation = |text: &str| !operations_in(text).is_empty();
        let is_lone = records.len() == 1
            && (self.has_settings && first.len() == 1 || self.tables.iter().any(|it| it.rows > 1))
            && !first.iter().any(|(name, value)| is_operation(name) || is_operation(value));
        match (
            self.settled.get(&kind),
            self.tables.iter().position(|it| it.takes(&kind, records.len())),
        ) {
            (Some(&table), _) => return Ok(table),
            _ if has_mean && !self.tables.is_empty() && !extends_a_table => return Ok(None),
            (_, Some(table)) => return Ok(Some(table)),
            _ if is_lone && !extends_a_table => return Ok(None),
            _ => limits::TABLES.check(self.settled.len() + 1)?,
        }
        let names = Vec::from_iter(grouped(names, |name| *name).iter().map(|all| all[0].clone()));
        let cells =
            |fields: &&Fields| names.iter().map(|name| value(fields, name).into()).collect();
        let table = RowTable::open(&names, &Vec::from_iter(records.iter().map(cells)), None, out)?;
        self.settled.insert(kind.clone(), table.as_ref().map(|_| self.tables.len()));
        let Some(mut table) = table else { return Ok(None) };
        for (name, _) in first.iter().filter(|(_, value)| is_nested(value)) {
            let remedy = "write each as a record of its own";
            out.note(format!("the records inside {} are not read; {remedy}", excerpt(name)));
        }
        // `elapsed_s` may be the total of the rows that have `time_us`.
        if let Some((first, schema)) = self.tables.first().zip(Arc::get_mut(&mut table.schema)) {
            schema.name_durations(|name| !first.kind.names.contains(name));
        }
        self.tables.push(RecordTable { kind, table, rows: records.len() });
        Ok(Some(self.tables.len() - 1))
    }
}

fn add(table: &mut RowTable, fields: &Fields, out: &mut Sink) -> Result {
    let mut seen = HashSet::default();
    if let Some(name) = fields::names(fields).find(|name| !seen.insert(*name)) {
        out.bad_row(format!("it has {} twice; rows may have run together", excerpt(name)));
        return Ok(());
    }
    let cells = Vec::from_iter(table.schema.names.iter().map(|name| value(fields, name)));
    table.add(|at| cells[at], out)?.map_or(Ok(()), |fault| fault.report(out))
}
