//! Turns the cells of rows into samples, whether they come from text or from a frame.

use std::collections::HashMap;
use std::collections::hash_map::Entry::{Occupied, Vacant};
use std::num::NonZeroU64;

use super::{Schema, exported};
use crate::ingest::meaning::is_total;
use crate::ingest::number::{self, CellError, is_absent, is_number, whole_number};
use crate::ingest::{
    Builder, DecimalMark, InputUnit, NO_LINE, ReadError, Reading, excerpt, instant,
};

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
    /// The reason, and the row's point and date where it shows them.
    Damaged(String, Box<[Option<String>; 2]>),
    /// This cell has two values, and only the user knows which.
    TwoReadings(String),
}

impl RowFault {
    pub fn damaged(reason: String) -> Self {
        Self::Damaged(reason, Box::default())
    }

    /// For a format in which every line is meant as a row.
    pub fn report(self, line: u64, builder: &mut Builder) -> Result<(), ReadError> {
        match self {
            Self::Damaged(reason, place) => builder.bad_row_at(line, borrowed(&place), reason)?,
            Self::TwoReadings(cell) => {
                return Err(
                    builder.ambiguous(format!("line {line}: {}", number::two_readings(&cell)))
                );
            }
            Self::NoSample | Self::Width => builder.skip(line),
        }
        Ok(())
    }
}

/// A sample, with its places among a batch's keys and settings and the schema's durations.
struct BatchSample {
    reading: Reading,
    position: Option<u64>,
    key: u32,
    setting: u32,
    column: u32,
}

/// The builder's drafts for one table, by key cells, duration, unit and relabelling.
pub(in crate::ingest) type Drafts = HashMap<(Vec<String>, usize, Option<InputUnit>, usize), usize>;

/// The samples of some rows. Making one needs nothing from the rows before.
#[derive(Default)]
pub(in crate::ingest) struct Batch {
    samples: Vec<BatchSample>,
    /// How many samples the builder has.
    handed_over: usize,
    /// The cells of the key columns, then the `#` that stood before the row, if any.
    keys: Vec<Vec<String>>,
    /// By those cells, joined.
    indices: foldhash::HashMap<Vec<u8>, u32>,
    joined: Vec<u8>,
    /// The place in `keys` of the row being taken.
    pub last_key: u32,
    /// The replicate, the point and the first date of each stretch of rows, where the table has any.
    settings: Vec<[Option<String>; 3]>,
    /// The builder's count of them when `drafts` was filled.
    relabellings: usize,
    /// The draft of each key's durations, for as long as the unit stays the same.
    drafts: Vec<Option<(Option<InputUnit>, usize)>>,
}

impl Batch {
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
        if schema.replicate.is_some() || schema.point.is_some() || schema.date.is_some() {
            // An export may hold series with points and series without.
            if let Some(index) = schema.point.filter(|&at| text(at).is_empty() && !schema.is_export)
            {
                return Err(damaged(index, ""));
            }
            let setting =
                [schema.replicate, schema.point, schema.date].map(|column| column.map(text));
            if self.settings.last().is_none_or(|last| borrowed(last)[..2] != setting[..2]) {
                self.settings.push(setting.map(|name| name.map(String::from)));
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
            let (key, setting) = (self.last_key, self.settings.len().wrapping_sub(1) as u32);
            self.samples.push(BatchSample { reading, position, key, setting, column });
            Ok(())
        });
        if outcome.is_err() || self.samples.len() == start {
            self.samples.truncate(start);
            let mut fault = outcome.err().unwrap_or(RowFault::NoSample);
            if let RowFault::Damaged(_, place) = &mut fault {
                **place =
                    [schema.point, schema.date].map(|column| column.map(text).map(String::from));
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
            self.keys.push(cells.map(String::from).collect());
            *self.indices.entry(self.joined.clone()).or_insert(self.keys.len() as u32 - 1)
        });
    }

    /// Hands over the samples above its line `end`, and gives the key of the last. The batch's
    /// lines count on from line `start`.
    pub fn hand_over(
        &mut self,
        start: u64,
        end: u64,
        schema: &Schema,
        drafts: &mut Drafts,
        builder: &mut Builder,
    ) -> Result<Option<&[String]>, ReadError> {
        if std::mem::replace(&mut self.relabellings, builder.relabellings) != builder.relabellings {
            self.drafts.clear();
        }
        self.drafts.resize(self.keys.len() * schema.durations.len(), None);
        let mut last = None;
        while let Some(sample) =
            self.samples.get(self.handed_over).filter(|sample| sample.reading.line < end)
        {
            let (key, column, unit) =
                (sample.key as usize, sample.column as usize, sample.reading.unit);
            let setting = self.settings.get(sample.setting as usize);
            builder.move_to(sample.position, setting.map(borrowed).unwrap_or_default());
            let known = &mut self.drafts[key * schema.durations.len() + column];
            let draft = match *known {
                Some((known, draft)) if known == unit => draft,
                _ => {
                    match drafts.entry((self.keys[key].clone(), column, unit, self.relabellings)) {
                        Occupied(known) => *known.get(),
                        Vacant(new) => {
                            *new.insert(builder.draft(schema.key(&self.keys[key], column), unit)?)
                        }
                    }
                }
            };
            *known = Some((unit, draft));
            builder.push(draft, Reading { line: start + sample.reading.line, ..sample.reading })?;
            (self.handed_over, last) = (self.handed_over + 1, Some(key));
        }
        Ok(last.map(|key| &self.keys[key][..]))
    }
}

/// Infers the schema of a table from its first `rows`, and tells the builder what it found.
pub(in crate::ingest) fn open(
    names: &[String],
    rows: &[Vec<String>],
    usual: Option<DecimalMark>,
    builder: &mut Builder,
) -> Result<Schema, ReadError> {
    let mut schema = Schema::infer(names, rows, usual, builder.file(), builder.options)?;
    schema.notes.drain(..).for_each(|(kind, message)| builder.warn(kind, message));
    schema.facts.drain(..).for_each(|fact| builder.log(NO_LINE, fact));
    builder.is_export |= schema.is_export;
    builder.is_in_rounds |= schema.is_export && exported::round_column(names).is_some();
    builder.source.record.has_class_columns |= schema.class_label.is_some();
    builder.counts_from_one |= schema.counts_from_one;
    builder.applied.extend(["--time-column", "--per"].map(String::from));
    names.iter().for_each(|name| builder.has_column(name));
    Ok(schema)
}

/// A table whose rows come one at a time, already as cells.
pub(in crate::ingest) struct CellRows {
    pub schema: Schema,
    batch: Batch,
    drafts: Drafts,
}

impl CellRows {
    pub fn open(
        names: &[String],
        rows: &[Vec<String>],
        builder: &mut Builder,
    ) -> Result<Self, ReadError> {
        let schema = open(names, rows, None, builder)?;
        Ok(Self { schema, batch: Batch::default(), drafts: Drafts::new() })
    }

    /// Hands over the samples of a row, or gives its fault.
    #[inline]
    pub fn add<'a>(
        &mut self,
        line: u64,
        field: impl Fn(usize) -> Field<'a>,
        builder: &mut Builder,
    ) -> Result<Option<RowFault>, ReadError> {
        let Self { schema, batch, drafts } = self;
        let fault = batch.add(schema, line, Some(""), field).err();
        batch.hand_over(0, u64::MAX, schema, drafts, builder)?;
        batch.samples.clear();
        batch.handed_over = 0;
        batch.settings.drain(..batch.settings.len().saturating_sub(1));
        Ok(fault)
    }
}

fn borrowed<const N: usize>(setting: &[Option<String>; N]) -> [Option<&str>; N] {
    setting.each_ref().map(Option::as_deref)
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
