//! Turns the cells of rows into samples, whether they come from text or from a frame.

use std::num::NonZeroU64;
use std::sync::Arc;

use super::fields::{Field, OwnedPlace, RowFault};
use super::{Rows, Schema};
use crate::ingest::{prelude::*, record::SharedKey};

/// The name of a first column of text that has none.
const ROW_NAME: &str = "row_name";
/// No rejection loop runs this often.
const MOST_ITERATIONS: u64 = 1000;
/// A longer cell is no run number or loop count.
const LONGEST_COUNT: usize = 24;

/// A sample, with its indices among a batch's keys and places and the schema's durations.
struct BatchSample {
    reading: Reading,
    position: Option<u64>,
    key: u32,
    place: u32,
    column: u32,
}

/// The samples of some rows. Making one needs nothing from the rows before.
#[derive(Default)]
pub struct Batch {
    samples: Vec<BatchSample>,
    /// How many of them were yielded.
    handed_over: usize,
    /// The cells of the key columns, then the `#` that stood before the row, if any. With them is
    /// their start in the table's cache, once that is known.
    keys: Vec<(Vec<String>, Option<usize>)>,
    /// By those cells, joined.
    indices: HashMap<Vec<u8>, u32>,
    joined: Vec<u8>,
    /// The place in `keys` of the row being taken.
    pub last_key: u32,
    /// One for each stretch of rows with the same replicate and point.
    places: Vec<OwnedPlace>,
}

impl Batch {
    pub fn with_capacity(samples: usize) -> Self {
        Self { samples: Vec::with_capacity(samples), ..Self::default() }
    }

    /// Takes the samples of a row, all or none. With no `mark`, its key is `last_key`.
    #[inline]
    pub fn add<'a>(
        &mut self,
        schema: &Schema,
        line: u64,
        mark: Option<&str>,
        field: impl Fn(usize) -> Field<'a>,
    ) -> Result<(), RowFault> {
        let text = |index: usize| field(index).text();
        let count = |index: usize| match field(index) {
            Field::Text(text) => {
                Some(text).filter(|it| it.len() <= LONGEST_COUNT).and_then(whole_number)
            }
            Field::Number(value, _) => number::as_count(value),
        };
        let damaged = |index: usize, expected| Err(schema.bad_cell(index, text(index), expected));
        if let Some(mark) = mark {
            let is_total =
                !schema.is_key(0) && text(0).starts_with(char::is_alphabetic) && is_total(text(0));
            if is_total || schema.only.is_some_and(|(index, is_sample)| !is_sample(text(index))) {
                return Err(RowFault::NoSample);
            } else if let Some(&index) = schema.required.iter().find(|&&at| text(at).is_empty()) {
                return damaged(index, "");
            }
            self.look_up(schema.keys.iter().map(|key| text(key.0)).chain([mark]));
        }
        let row_unit = schema.unit.and_then(|index| InputUnit::parse(text(index)));
        match schema.unit.filter(|_| row_unit.is_none()) {
            Some(index) if !text(index).is_empty() => return Err(RowFault::NoSample),
            // In an export, bare numbers have no unit.
            Some(index) if !schema.is_export => return damaged(index, ""),
            _ => {}
        }
        let place =
            || OwnedPlace::of([schema.replicate, schema.point, schema.date].map(|it| it.map(text)));
        let is_kept = |column: Option<usize>, own: &Option<String>| {
            column.is_none_or(|at| text(at) == own.as_deref().unwrap_or_default())
        };
        let is_same = |OwnedPlace([replicate, point, _]): &OwnedPlace| {
            is_kept(schema.replicate, replicate) && is_kept(schema.point, point)
        };
        if !self.places.last().is_some_and(is_same) {
            self.places.push(place());
        }
        let (run, position) = (schema.run.and_then(count), schema.position.and_then(count));
        let iterations =
            schema.iterations.and_then(count).filter(|it| (1..MOST_ITERATIONS).contains(it));
        let (iterations, start) = (iterations.map(|count| count as u32), self.samples.len());
        let cycles = schema.cycles.and_then(count).and_then(NonZeroU64::new);
        let outcome = schema.durations.iter().zip(0..).try_for_each(|(duration, column)| {
            let (value, unit) = match (field(duration.index), duration.since) {
                (Field::Text(cell), _) if schema.durations.len() > 1 && is_absent(cell) => {
                    return Ok(());
                }
                (end, None) => schema.figure(end, duration.index)?,
                (end, Some(since)) => {
                    schema.elapsed([end, field(since)], [duration.index, since])?
                }
            };
            let is_bad = |&at: &usize| text(at).len() > LONGEST_COUNT || !is_number(text(at));
            if let Some(index) = schema.run.filter(|_| run.is_none()).filter(is_bad) {
                return damaged(index, "a run number");
            }
            let value = match schema.per.map(|index| (index, count(index))) {
                Some((index, None | Some(0))) => return damaged(index, "a count of calls"),
                Some((_, Some(calls))) => value / calls as f64,
                None => value,
            };
            let unit = unit.or(row_unit).or(duration.unit);
            let reading = Reading { value, unit, line, run, iterations, cycles };
            let (key, place) = (self.last_key, self.places.len() as u32 - 1);
            self.samples.push(BatchSample { reading, position, key, place, column });
            Ok(())
        });
        if outcome.is_ok() && self.samples.len() > start {
            return Ok(());
        }
        let fault = match outcome {
            Err(RowFault::Damaged(reason, _)) => RowFault::Damaged(reason, place().into()),
            other => other.err().unwrap_or(RowFault::NoSample),
        };
        self.samples.truncate(start);
        Err(fault)
    }

    fn look_up<'a>(&mut self, cells: impl Iterator<Item = &'a str> + Clone) {
        self.joined.clear();
        for cell in cells.clone() {
            self.joined.extend_from_slice(cell.as_bytes());
            // No text holds this byte.
            self.joined.push(u8::MAX);
        }
        self.last_key = self.indices.get(&self.joined).copied().unwrap_or_else(|| {
            self.keys.push((cells.map(String::from).collect(), None));
            *self.indices.entry(self.joined.clone()).or_insert(self.keys.len() as u32 - 1)
        });
    }

    /// Yields the samples above its line `end`. The batch's lines count on from the line `start`.
    pub fn hand_over(
        &mut self,
        [start, end]: [u64; 2],
        table: &mut RowTable,
        out: &mut Sink,
    ) -> Result {
        let (mut last, waiting) = (None, &self.samples[self.handed_over..]);
        for sample in waiting.iter().take_while(|it| it.reading.line < end) {
            let (cells, first) = &mut self.keys[sample.key as usize];
            let key = *first.get_or_insert_with(|| table.start_of(cells)) + sample.column as usize;
            let reading = Reading { line: start + sample.reading.line, ..sample.reading };
            let place = self.places[sample.place as usize].borrowed(sample.position);
            out.receiver.row(&table.keys[key], reading, place)?;
            (self.handed_over, last) = (self.handed_over + 1, Some(sample.key as usize));
        }
        if let Some(key) = last {
            table.last_key.clone_from(&self.keys[key].0);
        }
        Ok(())
    }
}

/// A table that is being read: its schema, and the keys of its series, made once for all batches.
#[derive(Default)]
pub struct RowTable {
    pub schema: Arc<Schema>,
    /// The key cells of the last row that was yielded.
    pub last_key: Vec<String>,
    /// By a row's key cells, the index of the first of its keys. It has one for each duration.
    starts: HashMap<Vec<String>, usize>,
    keys: Vec<SharedKey>,
    /// Kept between rows that come one at a time, for the keys that it knows.
    single_rows: Batch,
}

impl RowTable {
    /// Infers the schema from the first `rows`, and yields what was learnt. `None` for a table with
    /// no durations, which is passed over.
    pub fn open(
        names: &[String],
        rows: Rows,
        usual: Option<DecimalMark>,
        out: &mut Sink,
    ) -> Result<Option<Self>> {
        // A pivot table and a data frame's index leave the column of their rows' names unnamed.
        let (mut names, firsts) = (names.to_vec(), rows.iter().map(|row| &*row[0]));
        if names.first().is_some_and(String::is_empty) && variation::is_text(firsts) {
            names[0] = ROW_NAME.into();
        }
        let (schema, learnt) = match Schema::infer(&names, rows, usual, out.file, out.options) {
            Err(NoSamples(reason)) => (None, vec![Meta::PassedOver(reason)]),
            inferred => inferred.map(|(schema, learnt)| (Some(schema.into()), learnt))?,
        };
        let flags = ["--time-column", "--per"].map(Meta::Applied);
        let applied = names.into_iter().map(Meta::Column).chain(flags).filter(|_| schema.is_some());
        learnt.into_iter().chain(applied).for_each(|meta| out.meta(meta));
        Ok(schema.map(|schema| Self { schema, ..Self::default() }))
    }

    #[cold]
    fn start_of(&mut self, cells: &[String]) -> usize {
        let start = *self.starts.entry(cells.to_vec()).or_insert(self.keys.len());
        if start == self.keys.len() {
            let keys = self.schema.durations.iter().map(|column| self.schema.key(cells, column));
            self.keys.extend(keys.map(SharedKey::from));
        }
        start
    }

    /// Yields the samples of one row that is already in cells, or gives its fault.
    pub fn add<'a>(
        &mut self,
        cell: impl Fn(usize) -> &'a str,
        out: &mut Sink,
    ) -> Result<Option<RowFault>> {
        let mut batch = std::mem::take(&mut self.single_rows);
        let fault = batch.add(&self.schema, out.line, Some(""), |at| self.schema.field(cell(at)));
        batch.hand_over([0, u64::MAX], self, out)?;
        batch.samples.clear();
        batch.places.clear();
        self.single_rows = Batch { handed_over: 0, ..batch };
        Ok(fault.err())
    }
}
