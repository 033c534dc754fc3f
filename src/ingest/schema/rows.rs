//! Turns the cells of rows into samples, whether they come from text or from a frame.

use std::num::NonZeroU64;

use foldhash::HashMap;

use super::Schema;
use crate::ingest::meaning::is_total;
use crate::ingest::number::{self, CellError, is_absent, is_number, whole_number};
use crate::ingest::record::{RowPlace, RowRecord, SharedKey, SkippedLine};
use crate::ingest::{
    DecimalMark, InputUnit, Meta, ReadError, Reading, Sink, excerpt, instant, variation,
};
use crate::model::plain_text;

/// The name of a first column of text that has none.
const ROW_NAME: &str = "row_name";
/// No rejection loop runs this often.
const MOST_ITERATIONS: u64 = 1000;
/// A longer cell is no run number or loop count.
const LONGEST_COUNT: usize = 24;

/// A key, a unit, a replicate or a point is always text.
#[derive(Clone, Copy)]
pub(in crate::ingest) enum Field<'a> {
    Text(&'a str),
    Number(f64, Option<InputUnit>),
}

impl Field<'_> {
    /// Its value, and the unit that it names.
    #[inline(always)]
    fn number(self, schema: &Schema, column: usize) -> Result<(f64, Option<InputUnit>), RowFault> {
        match self {
            Self::Number(value, unit) => Ok((value, unit)),
            Self::Text(cell) => match number::of_cell(cell, schema.decimal, schema.usual_decimal) {
                Ok(number) => Ok(number),
                Err(CellError::IsNot(what)) => Err(bad_cell(&schema.names[column], cell, what)),
                Err(CellError::TwoReadings) => Err(RowFault::TwoReadings(cell.into())),
            },
        }
    }

    /// The time from one reading of a clock, `start`, to this one.
    #[cold]
    fn less(
        self,
        start: Self,
        schema: &Schema,
        [own, since]: [usize; 2],
    ) -> Result<(f64, Option<InputUnit>), RowFault> {
        let cells =
            [self, start].map(|field| if let Self::Text(cell) = field { cell } else { "0" });
        if let Some(elapsed) = instant::nanoseconds_between(cells[1], cells[0]) {
            return Ok((elapsed, Some(InputUnit::Nanoseconds)));
        }
        let is_unread = |&at: &usize| !is_number(cells[at]) && !instant::is_instant(cells[at]);
        if let Some(at) = (0..2).find(is_unread) {
            return Err(bad_cell(&schema.names[[own, since][at]], cells[at], instant::EXPECTED));
        } else if cells.into_iter().any(instant::is_instant) {
            return Err(bad_cell(&schema.names[since], cells[1], "written as its end is"));
        }
        let ((end, unit), (start, start_unit)) =
            (self.number(schema, own)?, start.number(schema, since)?);
        if start_unit != unit {
            return Err(bad_cell(&schema.names[since], cells[1], "in the unit of its end"));
        }
        Ok((number::difference(cells, [end, start]), unit))
    }
}

/// Why a row gave no sample.
pub(in crate::ingest) enum RowFault {
    /// It has too many cells, or too few.
    Width,
    /// It is sound, and holds no duration.
    NoSample,
    /// The reason, and where it stands.
    Damaged(String, Box<OwnedPlace>),
    /// This cell has two values, and only the user knows which.
    TwoReadings(String),
}

impl RowFault {
    pub fn damaged(reason: String) -> Self {
        Self::Damaged(reason, Box::default())
    }

    /// For a format in which every line is meant as a row.
    pub fn report(self, line: u64, out: &mut Sink) -> Result<(), ReadError> {
        match self {
            Self::Damaged(reason, place) => {
                out.receiver.skipped(line, SkippedLine::Damaged(reason, place.borrowed(None)))
            }
            Self::TwoReadings(cell) => {
                return Err(out.ambiguous(format!("line {line}: {}", number::two_readings(&cell))));
            }
            Self::NoSample | Self::Width => out.skip(line),
        }
        Ok(())
    }
}

/// The replicate, the point and the date of a row.
#[derive(Default)]
pub(in crate::ingest) struct OwnedPlace([Option<String>; 3]);

impl OwnedPlace {
    fn of(cells: [Option<&str>; 3]) -> Self {
        Self(cells.map(|cell| cell.map(plain_text).filter(|text| !text.is_empty())))
    }

    #[inline]
    fn borrowed(&self, position: Option<u64>) -> RowPlace<'_> {
        let [replicate, point, date] = self.0.each_ref().map(Option::as_deref);
        RowPlace { position, replicate, point, date }
    }
}

/// A sample, with its indices among a batch's keys and places and the schema's durations.
struct BatchSample {
    reading: Reading,
    position: Option<u64>,
    key: u32,
    place: u32,
    column: u32,
}

/// The keys of a table's series, made once for all its batches.
#[derive(Default)]
pub(in crate::ingest) struct KeyCache {
    /// By a row's key cells, the index of the first of its keys. It has one for each duration.
    starts: HashMap<Vec<String>, usize>,
    keys: Vec<SharedKey>,
}

impl KeyCache {
    fn start_of(&mut self, cells: &[String], schema: &Schema) -> usize {
        let start = *self.starts.entry(cells.to_vec()).or_insert(self.keys.len());
        if start == self.keys.len() {
            self.keys.extend((0..schema.durations.len()).map(|at| schema.key(cells, at).into()));
        }
        start
    }
}

/// The samples of some rows. Making one needs nothing from the rows before.
#[derive(Default)]
pub(in crate::ingest) struct Batch {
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
    /// One for each stretch of rows, where the table has replicates or points.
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
        let text = |index: usize| if let Field::Text(text) = field(index) { text } else { "0" };
        let count = |index: usize| match field(index) {
            Field::Text(text) => {
                Some(text).filter(|text| text.len() <= LONGEST_COUNT).and_then(whole_number)
            }
            Field::Number(value, _) => {
                (value.fract() == 0.0 && (0.0..1e15).contains(&value)).then_some(value as u64)
            }
        };
        let damaged =
            |index: usize, expected| bad_cell(&schema.names[index], text(index), expected);
        if let Some(mark) = mark {
            if !schema.is_key(0)
                && text(0).starts_with(char::is_alphabetic)
                && is_total(text(0), |_| false)
                || schema.only.is_some_and(|(index, is_sample)| !is_sample(text(index)))
            {
                return Err(RowFault::NoSample);
            } else if let Some(&index) =
                schema.required.iter().find(|&&index| text(index).is_empty())
            {
                return Err(damaged(index, ""));
            }
            self.look_up(schema.keys.iter().map(|key| text(key.0)).chain([mark]));
        }
        let row_unit = schema.unit.and_then(|index| InputUnit::parse(text(index)));
        match schema.unit.filter(|_| row_unit.is_none()) {
            Some(index) if !text(index).is_empty() => return Err(RowFault::NoSample),
            // In an export, bare numbers have no unit.
            Some(index) if !schema.is_export => return Err(damaged(index, "")),
            _ => {}
        }
        let place = || [schema.replicate, schema.point, schema.date].map(|column| column.map(text));
        if schema.replicate.is_some() || schema.point.is_some() {
            let named = |cell: Option<&'a str>| cell.filter(|cell| !cell.is_empty());
            let (replicate, point) =
                (named(schema.replicate.map(text)), named(schema.point.map(text)));
            let is_same = |last: &OwnedPlace| {
                last.0[0].as_deref() == replicate && last.0[1].as_deref() == point
            };
            if !self.places.last().is_some_and(is_same) {
                self.places.push(OwnedPlace::of(place()));
            }
        }
        let (run, position) = (schema.run.and_then(count), schema.position.and_then(count));
        let iterations =
            schema.iterations.and_then(count).filter(|count| (1..MOST_ITERATIONS).contains(count));
        let (iterations, start) = (iterations.map(|count| count as u32), self.samples.len());
        let cycles = schema.cycles.and_then(count).and_then(NonZeroU64::new);
        let outcome = schema.durations.iter().zip(0..).try_for_each(|(duration, column)| {
            let (value, unit) = match field(duration.index) {
                Field::Text(cell) if schema.durations.len() > 1 && is_absent(cell) => return Ok(()),
                end => match duration.since {
                    None => end.number(schema, duration.index)?,
                    Some(since) => end.less(field(since), schema, [duration.index, since])?,
                },
            };
            let is_bad =
                |&index: &usize| text(index).len() > LONGEST_COUNT || !is_number(text(index));
            if let Some(index) = schema.run.filter(|_| run.is_none()).filter(is_bad) {
                return Err(damaged(index, "a run number"));
            }
            let value = match schema.per.map(|index| (index, count(index))) {
                Some((index, None | Some(0))) => return Err(damaged(index, "a count of calls")),
                Some((_, Some(calls))) => value / calls as f64,
                None => value,
            };
            let unit = unit.or(row_unit).or(duration.unit);
            let reading = Reading { value, unit, line, run, iterations, cycles };
            let (key, place) = (self.last_key, self.places.len().wrapping_sub(1) as u32);
            self.samples.push(BatchSample { reading, position, key, place, column });
            Ok(())
        });
        if outcome.is_err() || self.samples.len() == start {
            self.samples.truncate(start);
            let mut fault = outcome.err().unwrap_or(RowFault::NoSample);
            if let RowFault::Damaged(_, own) = &mut fault {
                **own = OwnedPlace::of(place());
            }
            return Err(fault);
        }
        Ok(())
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

    /// Yields the samples above its line `end`, and gives the key cells of the last. The batch's
    /// lines count on from line `start`.
    pub fn hand_over(
        &mut self,
        start: u64,
        end: u64,
        schema: &Schema,
        cache: &mut KeyCache,
        out: &mut Sink,
    ) -> Result<Option<&[String]>, ReadError> {
        let (mut last, nowhere) = (None, OwnedPlace::default());
        for sample in self.samples[self.handed_over..].iter().take_while(|it| it.reading.line < end)
        {
            let (cells, first) = &mut self.keys[sample.key as usize];
            let first = *first.get_or_insert_with(|| cache.start_of(cells, schema));
            out.receiver.row(RowRecord {
                key: &cache.keys[first + sample.column as usize],
                reading: Reading { line: start + sample.reading.line, ..sample.reading },
                place: self
                    .places
                    .get(sample.place as usize)
                    .unwrap_or(&nowhere)
                    .borrowed(sample.position),
            })?;
            (self.handed_over, last) = (self.handed_over + 1, Some(sample.key as usize));
        }
        Ok(last.map(|key| &self.keys[key].0[..]))
    }
}

/// Infers the schema of a table from its first `rows`, and yields what was learnt. `None` for a
/// table with no durations, which is passed over.
pub(in crate::ingest) fn open(
    names: &[String],
    rows: &[Vec<String>],
    usual: Option<DecimalMark>,
    out: &mut Sink,
) -> Result<Option<Schema>, ReadError> {
    // A pivot table and a data frame's index leave the column of their rows' names unnamed.
    let (mut names, firsts) = (names.to_vec(), rows.iter().map(|row| &*row[0]));
    if names.first().is_some_and(String::is_empty) && variation::is_text(firsts) {
        names[0] = ROW_NAME.into();
    }
    let (schema, learnt) = match Schema::infer(&names, rows, usual, out.file, out.options) {
        Err(ReadError::NoSamples { reason, .. }) => {
            out.meta(Meta::PassedOver(reason));
            return Ok(None);
        }
        inferred => inferred?,
    };
    let flags = ["--time-column", "--per"].map(|flag| Meta::Applied(flag.into()));
    learnt.into_iter().chain(flags).for_each(|meta| out.meta(meta));
    names.iter().for_each(|name| out.has_column(name));
    Ok(Some(schema))
}

/// A table whose rows come one at a time, already as cells.
pub(in crate::ingest) struct CellRows {
    pub schema: Schema,
    batch: Batch,
    keys: KeyCache,
}

impl CellRows {
    pub fn open(
        names: &[String],
        rows: &[Vec<String>],
        usual: Option<DecimalMark>,
        out: &mut Sink,
    ) -> Result<Option<Self>, ReadError> {
        let (batch, keys) = Default::default();
        Ok(open(names, rows, usual, out)?.map(|schema| Self { schema, batch, keys }))
    }

    /// Yields the samples of a row, or gives its fault.
    #[inline]
    pub fn add<'a>(
        &mut self,
        line: u64,
        field: impl Fn(usize) -> Field<'a>,
        out: &mut Sink,
    ) -> Result<Option<RowFault>, ReadError> {
        let Self { schema, batch, keys } = self;
        let fault = batch.add(schema, line, Some(""), field).err();
        batch.hand_over(0, u64::MAX, schema, keys, out)?;
        batch.samples.clear();
        batch.handed_over = 0;
        batch.places.drain(..batch.places.len().saturating_sub(1));
        Ok(fault)
    }
}

/// `expected` completes "is not".
fn bad_cell(column: &str, cell: &str, expected: &str) -> RowFault {
    let (column, shown) = (excerpt(column), excerpt(cell));
    RowFault::damaged(match cell {
        "" => format!("{column} is empty"),
        _ if cell.contains('\u{fffd}') => format!(
            "{column} is {shown}, which is not UTF-8; for a Windows file pass --encoding windows-1252"
        ),
        _ => format!("{column} is {shown}, which is not {expected}"),
    })
}
