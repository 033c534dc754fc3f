//! One block of a table: each line is cleaned and sorted out, and polars parses the sound rows.

use std::collections::HashMap;
use std::ops::Range;

use polars::prelude::PolarsResult;

use super::header::Header;
use super::layout::Layout;
use super::misfit::{self, Misfit};
use super::sample::is_absent;
use super::{decimal, numbers};
use crate::ingest::log_line::{LogLine, classify};
use crate::ingest::meaning::is_total;
use crate::ingest::number::{Number, is_integer, is_number, whole_number};
use crate::ingest::text::lines;
use crate::ingest::{DecimalMark, InputUnit, clean};

/// Stands between the cells of a key.
pub(super) const KEY_SEPARATOR: char = '\n';

/// No rejection loop runs this often; a larger `iterations` is a batch size.
const MOST_ITERATIONS: u64 = 1000;
/// A longer cell is no run number or loop count.
const LONGEST_COUNT: usize = 24;

/// Where a sample came from. Lines count from the block's start.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub line: u32,
    pub key: u32,
    /// Which of the layout's durations.
    pub column: u16,
    pub unit: Option<InputUnit>,
    /// The row's run number and loop count, where it has them.
    pub run: Option<u64>,
    pub iterations: Option<u32>,
}

/// A line that gave no sample.
pub(super) enum Event {
    Log(Box<LogLine>),
    Damaged(String),
    Skipped,
    /// The cell has two values, and only the user knows which.
    Ambiguous(String),
}

#[derive(Default)]
pub(super) struct Block {
    pub keys: Vec<String>,
    pub places: Vec<Place>,
    /// One a place.
    pub values: Vec<f64>,
    pub events: Vec<(u32, Event)>,
    pub lines: u32,
    /// A new header that ended the block early, and how many bytes were read with it.
    pub next_table: Option<(Header, usize)>,
}

/// Parses `text`, of which the first `preamble` lines lie above the header or are it.
pub(super) fn parse(text: &str, layout: &Layout, preamble: u64) -> PolarsResult<Block> {
    let mut cleaner = Cleaner {
        layout,
        block: Block::default(),
        csv: String::with_capacity(text.len() / 4),
        cells: Vec::new(),
        key_width: layout.keys.iter().map(|key| key.index + 1).max().unwrap_or(0),
        lead: String::new(),
        key: String::new(),
        key_ids: HashMap::new(),
        last_id: 0,
    };
    let mut lines = lines(text);
    while let Some(line) = lines.next() {
        cleaner.block.lines += 1;
        let line = clean::printable(line);
        let bare = clean::without_prefix(&line);
        let number = u64::from(cleaner.block.lines);
        let event = if misfit::is_comment(bare, layout) {
            Event::Log(Box::new(classify(bare)))
        } else if number == preamble {
            continue;
        } else {
            // Above a narrow table, `Runs,30` would pass for a row.
            let is_title = number < preamble && layout.header.names.len() < 4;
            let fault = match if is_title { Err(Fault::Width) } else { cleaner.row(bare, &line) } {
                Ok(()) => continue,
                Err(fault) => fault,
            };
            let last_key = cleaner.block.keys.get(cleaner.last_id as usize).map(String::as_str);
            match (misfit::judge(bare, layout, last_key, lines.rest), fault) {
                (_, Fault::Ambiguous(cell)) => Event::Ambiguous(cell),
                (Misfit::Blank, _) => continue,
                _ if number < preamble => Event::Skipped,
                (Misfit::Header(header), _) => {
                    cleaner.block.next_table = Some((header, text.len() - lines.rest.len()));
                    break;
                }
                (Misfit::Text, _) | (_, Fault::NoSample) => Event::Skipped,
                (Misfit::Row, Fault::Cell(reason)) => Event::Damaged(reason),
                (Misfit::Row, Fault::Width) => Event::Damaged(misfit::wrong_width(bare, layout)),
            }
        };
        cleaner.block.events.push((cleaner.block.lines, event));
    }
    let values = numbers::parse(&cleaner.csv, cleaner.block.places.len())?;
    Ok(Block { values, ..cleaner.block })
}

enum Fault {
    Width,
    Cell(String),
    Ambiguous(String),
    /// A sound row that holds no duration.
    NoSample,
}

struct Cleaner<'a> {
    layout: &'a Layout,
    block: Block,
    /// Each sample's value as plain digits, one a line.
    csv: String,
    cells: Vec<Range<usize>>,
    /// How many cells it takes to reach past the last key column.
    key_width: usize,
    /// Those cells' text, for as long as rows repeat it. They are then neither split nor looked up.
    lead: String,
    key: String,
    key_ids: HashMap<String, u32>,
    last_id: u32,
}

impl Cleaner<'_> {
    /// Takes the samples of a row, all or none. `whole` is the line with its prefix.
    fn row(&mut self, bare: &str, whole: &str) -> Result<(), Fault> {
        let is_labelled = whole.len() > bare.len()
            && self.layout.header.is_bare
            && self.layout.is_key(0)
            && clean::starts_with_label(whole);
        let line = if !is_labelled && self.split(bare) {
            bare
        } else if whole.len() > bare.len() && self.split(whole) {
            whole
        } else {
            return Err(Fault::Width);
        };
        let (bytes, samples) = (self.csv.len(), self.block.places.len());
        let outcome = self.samples(line);
        if outcome.is_ok() && self.block.places.len() > samples {
            if self.lead.is_empty() {
                self.look_up_key(line);
            }
            self.block.places[samples..].iter_mut().for_each(|place| place.key = self.last_id);
            return Ok(());
        }
        self.csv.truncate(bytes);
        self.block.places.truncate(samples);
        outcome.and(Err(Fault::NoSample))
    }

    fn split(&mut self, line: &str) -> bool {
        let header = &self.layout.header;
        if !line.starts_with(&self.lead) {
            self.lead.clear();
        }
        self.cells.truncate(if self.lead.is_empty() { 0 } else { self.key_width });
        header.delimiter.split(line, self.lead.len(), &mut self.cells);
        let fits = header.fits(self.cells.len(), |index| self.cells[index].is_empty());
        self.cells.resize(header.names.len(), 0..0);
        fits
    }

    fn samples(&mut self, line: &str) -> Result<(), Fault> {
        let layout = self.layout;
        let cell = |index: usize| &line[self.cells[index].clone()];
        let damaged = |index: usize, fault: &str| {
            Fault::Cell(misfit::bad_cell(&layout.header.names[index], cell(index), fault))
        };
        let may_sum_up = !layout.is_key(0) && cell(0).starts_with(char::is_alphabetic);
        if may_sum_up && is_total(cell(0)) {
            return Err(Fault::NoSample);
        }
        if let Some(key) =
            layout.keys.iter().find(|key| key.required && self.cells[key.index].is_empty())
        {
            return Err(damaged(key.index, ""));
        }
        let row_unit = layout
            .unit
            .map(|index| InputUnit::spelt(cell(index).trim()).ok_or(Fault::NoSample))
            .transpose()?;
        let short = |index: usize| Some(cell(index)).filter(|text| text.len() <= LONGEST_COUNT);
        let run = layout.run.and_then(short).and_then(whole_number);
        let iterations = (layout.iterations.and_then(short).and_then(whole_number))
            .filter(|count| (1..MOST_ITERATIONS).contains(count))
            .map(|count| count as u32);
        for (position, column) in layout.durations.iter().enumerate() {
            let text = cell(column.index);
            if layout.durations.len() > 1 && is_absent(text) {
                continue;
            }
            let mut unit = row_unit.or(column.unit);
            if is_plain(text, layout.decimal) {
                self.csv.push_str(text);
            } else {
                let number =
                    Number::parse(text.trim()).ok_or_else(|| damaged(column.index, "a number"))?;
                let mark = decimal::of_cell(&number, text, layout)
                    .ok_or_else(|| Fault::Ambiguous(text.into()))?;
                let digits = number
                    .digits(mark)
                    .ok_or_else(|| damaged(column.index, "written like the other numbers"))?;
                self.csv.push_str(digits);
                unit = number.unit.or(unit);
            }
            if let Some(index) = layout.run.filter(|_| run.is_none())
                && !short(index).is_some_and(|text| is_number(text.trim()))
            {
                return Err(damaged(index, "a run number"));
            }
            self.csv.push('\n');
            self.block.places.push(Place {
                line: self.block.lines,
                key: 0,
                column: position as u16,
                unit,
                run,
                iterations,
            });
        }
        Ok(())
    }

    /// Makes the key of the row just split the current one.
    fn look_up_key(&mut self, line: &str) {
        self.key.clear();
        for key in &self.layout.keys {
            self.key.push_str(&line[self.cells[key.index].clone()]);
            self.key.push(KEY_SEPARATOR);
        }
        let keys = &mut self.block.keys;
        // Most rows have the key of the row before, which saves hashing.
        if keys.get(self.last_id as usize) != Some(&self.key) {
            self.last_id = self.key_ids.get(&self.key).copied().unwrap_or_else(|| {
                self.key_ids.insert(self.key.clone(), keys.len() as u32);
                keys.push(self.key.clone());
                keys.len() as u32 - 1
            });
        }
        // A cell that the row lacks was filled in as 0..0, and marks no place in the line.
        let last_cell = self.cells[..self.key_width].last().filter(|cell| !Range::is_empty(cell));
        self.lead
            .extend(last_cell.and_then(|cell| self.layout.header.delimiter.lead(line, cell.end)));
    }
}

/// Whether polars can take `cell` as it stands.
fn is_plain(cell: &str, decimal: Option<DecimalMark>) -> bool {
    is_integer(cell)
        || decimal == Some(DecimalMark::Point)
            && cell
                .split_once('.')
                .is_some_and(|(whole, part)| is_integer(whole) && is_integer(part))
}
