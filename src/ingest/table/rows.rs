//! Turns the cells of a row into samples, whether they come from text or from a frame.

use std::collections::HashMap;

use super::layout::Layout;
use crate::ingest::builder::{Builder, Reading};
use crate::ingest::error::{ReadError, excerpt};
use crate::ingest::key::{Key, Shown};
use crate::ingest::meaning::is_total;
use crate::ingest::number::{self, CellError, is_absent, is_number, two_readings, whole_number};
use crate::ingest::units::InputUnit;

/// No rejection loop runs this often; a larger `iterations` is a batch size.
const MOST_ITERATIONS: u64 = 1000;
/// A longer cell is no run number or loop count.
const LONGEST_COUNT: usize = 24;

/// A key, a unit or a replicate is always text.
#[derive(Clone, Copy)]
pub(in crate::ingest) enum Field<'a> {
    Text(&'a str),
    Number(f64, Option<InputUnit>),
}

/// What became of a row.
pub(in crate::ingest) enum RowOutcome {
    Read,
    /// It is sound, and holds no duration.
    NoSample,
    Damaged(String),
}

/// The draft of each duration column, for as long as its unit stays the same.
type Drafts = Vec<Option<(Option<InputUnit>, usize)>>;

#[derive(Default)]
pub(in crate::ingest) struct RowReader {
    pub layout: Layout,
    /// The last row's key cells, then its comment mark. Most rows repeat them, which saves hashing.
    pub(super) key_cells: Vec<String>,
    current: usize,
    indices: HashMap<Vec<String>, usize>,
    drafts: Vec<Drafts>,
    durations: Vec<(usize, f64, Option<InputUnit>)>,
}

impl RowReader {
    pub fn new(layout: Layout) -> Self {
        Self { key_cells: vec![String::new(); layout.keys.len() + 1], layout, ..Self::default() }
    }

    /// Takes the samples of a row, all or none. `mark` is the `#` that stood before it, if any.
    #[inline]
    pub fn read<'a>(
        &mut self,
        line: u64,
        mark: &str,
        field: impl Fn(usize) -> Field<'a>,
        builder: &mut Builder,
    ) -> Result<RowOutcome, ReadError> {
        let layout = &self.layout;
        let text = |index: usize| if let Field::Text(text) = field(index) { text } else { "0" };
        let count = |index: usize| match field(index) {
            Field::Text(text) => {
                Some(text).filter(|text| text.len() <= LONGEST_COUNT).and_then(whole_number)
            }
            Field::Number(value, _) => {
                (value.fract() == 0.0 && (0.0..1e15).contains(&value)).then_some(value as u64)
            }
        };
        let damaged = |index: usize, expected| {
            Ok(RowOutcome::Damaged(bad_cell(&layout.names[index], text(index), expected)))
        };
        if !layout.is_key(0)
            && text(0).starts_with(char::is_alphabetic)
            && is_total(text(0), |_| false)
        {
            return Ok(RowOutcome::NoSample);
        }
        if let Some(&index) = layout.required.iter().find(|&&index| text(index).is_empty()) {
            return damaged(index, "");
        }
        let row_unit = match layout.unit.map(|index| (index, InputUnit::spelt(text(index)))) {
            Some((index, None)) if !text(index).is_empty() => return Ok(RowOutcome::NoSample),
            Some((index, None)) if !builder.is_export => return damaged(index, ""),
            unit => unit.and_then(|(_, unit)| unit),
        };
        self.durations.clear();
        for (place, column) in layout.durations.iter().enumerate() {
            let (value, unit) = match field(column.index) {
                Field::Number(value, unit) => (value, unit),
                Field::Text(cell) if layout.durations.len() > 1 && is_absent(cell) => continue,
                Field::Text(cell) => {
                    match number::of_cell(cell, layout.decimal, layout.usual_decimal) {
                        Ok(reading) => reading,
                        Err(CellError::IsNot(expected)) => return damaged(column.index, expected),
                        Err(CellError::TwoReadings) => {
                            return Err(builder.ambiguous(two_readings(cell, line)));
                        }
                    }
                }
            };
            let calls = layout.calls.map(|index| count(index).unwrap_or(0) as f64);
            self.durations.push((
                place,
                calls.map_or(value, |calls| value / calls),
                unit.or(row_unit).or(column.unit),
            ));
        }
        let run = layout.run.and_then(count);
        let is_bad = |&index: &usize| {
            run.is_none() && (text(index).len() > LONGEST_COUNT || !is_number(text(index)))
        };
        match layout.run.filter(is_bad) {
            _ if self.durations.is_empty() => return Ok(RowOutcome::NoSample),
            Some(index) => return damaged(index, "a run number"),
            None => {}
        }
        let iterations =
            layout.iterations.and_then(count).filter(|count| (1..MOST_ITERATIONS).contains(count));
        let iterations = iterations.map(|count| count as u32);
        builder.move_to(layout.position.and_then(count), layout.replicate.map(text));

        let mut is_new = self.drafts.is_empty();
        for (cell, known) in
            layout.keys.iter().map(|key| text(key.0)).chain([mark]).zip(&mut self.key_cells)
        {
            // For a few bytes, this is far quicker than a call to memcmp.
            if !cell.bytes().eq(known.bytes()) {
                cell.clone_into(known);
                is_new = true;
            }
        }
        if is_new {
            self.current = self.indices.get(&self.key_cells).copied().unwrap_or_else(|| {
                self.indices.insert(self.key_cells.clone(), self.drafts.len());
                self.drafts.push(vec![None; layout.durations.len()]);
                self.drafts.len() - 1
            });
        }
        for &(place, value, unit) in &self.durations {
            let draft = match self.drafts[self.current][place] {
                Some((known, draft)) if known == unit => draft,
                _ => self.draft(place, unit, builder)?,
            };
            self.drafts[self.current][place] = Some((unit, draft));
            builder.push(draft, Reading { value, unit, line, run, iterations })?;
        }
        Ok(RowOutcome::Read)
    }

    fn draft(
        &self,
        place: usize,
        unit: Option<InputUnit>,
        builder: &mut Builder,
    ) -> Result<usize, ReadError> {
        let shown =
            if builder.options.group_by.is_empty() { Shown::WhereItVaries } else { Shown::Always };
        let key = |cells: &[String]| self.layout.key(cells, &self.layout.durations[place], shown);
        let mut cells = self.key_cells.clone();
        let mark = cells.pop().unwrap_or_default();
        let uncommented = (!mark.is_empty()).then(|| Box::new(key(&cells)));
        if let Some(first) = self.layout.keys.iter().position(|key| key.0 == 0) {
            cells[first].insert_str(0, &mark);
        }
        builder.draft(Key { uncommented, ..key(&cells) }, unit)
    }
}

/// `expected` completes "is not".
fn bad_cell(column: &str, cell: &str, expected: &str) -> String {
    let (column, shown) = (excerpt(column), excerpt(cell));
    match cell {
        "" => format!("{column} is empty"),
        _ if cell.contains('\u{fffd}') => format!(
            "{column} is {shown}, which is not UTF-8; for a Windows file pass --encoding windows-1252"
        ),
        _ => format!("{column} is {shown}, which is not {expected}"),
    }
}
