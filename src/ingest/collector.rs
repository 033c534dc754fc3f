//! Gathers one file's samples, metadata and warnings, whatever its format.

use std::collections::HashMap;

use super::error::excerpt;
use super::log_line::LogLine;
use super::numbering::Numbering;
use super::{InputUnit, ReadError, ReadOptions, limits, naming, units};
use crate::model::record::{Claim, ClaimPlace, Stated};
use crate::model::{SeriesKey, Source, Unit, Warning, WarningKind};

/// Damaged rows past this many in a file are counted and not listed.
pub(super) const LISTED_BAD_ROWS: u64 = 20;

/// Keeps a log of nothing but `#` lines from filling memory.
const MOST_FACTS: usize = 30_000;
/// The same, for lists that are searched for repeats.
const MOST_DISTINCT: usize = 100;
/// The line of whatever comes from JSON. Real lines count from 1.
pub(super) const NO_LINE: u64 = 0;

/// A series while its file is being read.
#[derive(Debug)]
pub(super) struct Draft {
    pub key: SeriesKey,
    pub unit: Unit,
    pub values: Vec<f64>,
    pub iterations: Vec<u32>,
    pub numbering: Numbering,
    pub first_line: u64,
    pub last_line: u64,
}

pub(super) struct Collector<'a> {
    pub options: &'a ReadOptions,
    pub source: Source,
    pub warnings: Vec<Warning>,
    pub drafts: Vec<Draft>,
    /// Run numbers in file order, whatever their series.
    pub numbering: Numbering,
    /// Whether run numbers are known to start at 1.
    pub counts_from_one: bool,
    /// How many lines were not rows, and the first of them.
    pub skipped: Option<(u64, u64)>,
    /// The line of a banner whose end marker has not come yet.
    pub open_run: Option<u64>,
    /// Samples so far, earlier files' too.
    pub samples: usize,
    pub first_bad_row: Option<String>,
    index: HashMap<(SeriesKey, Unit), usize>,
    section: String,
}

impl<'a> Collector<'a> {
    pub fn new(file: &str, options: &'a ReadOptions) -> Self {
        Self {
            options,
            source: Source { file: file.into(), ..Source::default() },
            warnings: Vec::new(),
            drafts: Vec::new(),
            numbering: Numbering::default(),
            counts_from_one: false,
            skipped: None,
            open_run: None,
            samples: 0,
            first_bad_row: None,
            index: HashMap::new(),
            section: String::new(),
        }
    }

    pub fn file(&self) -> &str {
        &self.source.file
    }

    /// The index of the series `key` for samples read in `unit`. It is begun if it is new.
    pub fn series(&mut self, key: SeriesKey, unit: Option<InputUnit>) -> Result<usize, ReadError> {
        self.series_spelt(key.clone(), key, unit)
    }

    /// As [`series`](Self::series), for all keys that share `spelling`. The first names it.
    pub fn series_spelt(
        &mut self,
        spelling: SeriesKey,
        key: SeriesKey,
        unit: Option<InputUnit>,
    ) -> Result<usize, ReadError> {
        let unit = units::held_as(unit);
        let index = *self.index.entry((spelling, unit)).or_insert(self.drafts.len());
        if index == self.drafts.len() {
            limits::SERIES.check(index + 1, self.file())?;
            limits::NAME_BYTES.check(key.to_string().len(), self.file())?;
            self.drafts.push(Draft {
                key: naming::printable(key),
                unit,
                values: Vec::new(),
                iterations: Vec::new(),
                numbering: Numbering::default(),
                first_line: 0,
                last_line: 0,
            });
        }
        Ok(index)
    }

    /// Adds a sample, and says whether it was a possible duration. If not, it is a bad row.
    #[inline]
    pub fn push(
        &mut self,
        series: usize,
        value: f64,
        unit: Option<InputUnit>,
        line: u64,
    ) -> Result<bool, ReadError> {
        let value = units::convert(value, unit);
        // The bound keeps sums of cubes finite, and is thousands of years in any unit.
        if !(0.0..1e24).contains(&value) {
            return self
                .bad_row(line, format!("{value:?} is not a possible duration"))
                .map(|()| false);
        }
        self.samples += 1;
        limits::SAMPLES.check(self.samples, &self.source.file)?;
        let draft = &mut self.drafts[series];
        if draft.values.try_reserve(1).is_err() {
            let limit = format!("this process's memory, at {} samples", self.samples);
            return Err(ReadError::OverLimit { file: self.source.file.clone(), limit });
        }
        if draft.values.is_empty() {
            draft.first_line = line;
        }
        draft.last_line = line;
        // Adding zero turns -0 into 0.
        draft.values.push(value + 0.0);
        Ok(true)
    }

    /// Reports a row that is left out.
    pub fn bad_row(&mut self, line: u64, reason: String) -> Result<(), ReadError> {
        if self.options.strict {
            let file = self.file().into();
            return Err(match line {
                NO_LINE => ReadError::Malformed { file, reason },
                _ => ReadError::BadRow { file, line, reason },
            });
        }
        self.source.record.bad_rows += 1;
        if self.source.record.bad_rows <= LISTED_BAD_ROWS {
            let place = if line == NO_LINE { String::new() } else { format!("line {line}: ") };
            self.first_bad_row.get_or_insert_with(|| format!("{place}{reason}"));
            let mut warning = Warning::new(WarningKind::BadRow, format!("left out: {reason}"));
            warning.line = (line != NO_LINE).then_some(line);
            self.warnings.push(warning.in_file(self.file()));
        }
        Ok(())
    }

    /// Counts a line of text that is no row.
    pub fn skip(&mut self, line: u64) {
        self.skipped.get_or_insert((0, line)).0 += 1;
    }

    /// Says what was inferred, once.
    pub fn note(&mut self, message: impl Into<String>) {
        self.warn(WarningKind::Inferred, message);
    }

    pub fn warn(&mut self, kind: WarningKind, message: impl Into<String>) {
        let warning = Warning::new(kind, message).in_file(self.file());
        push_distinct(&mut self.warnings, warning);
    }

    pub fn no_samples(&self, reason: impl Into<String>) -> ReadError {
        ReadError::NoSamples { file: self.file().into(), reason: reason.into() }
    }

    pub fn ambiguous(&self, reason: impl Into<String>) -> ReadError {
        ReadError::Ambiguous { file: self.file().into(), reason: reason.into() }
    }

    pub fn malformed(&self, reason: impl Into<String>) -> ReadError {
        ReadError::Malformed { file: self.file().into(), reason: reason.into() }
    }

    /// Keeps what a `#` line says. A claim with no line is from the file's `_meta.json`.
    pub fn log(&mut self, line: u64, said: LogLine) {
        let Source { metadata, record, .. } = &mut self.source;
        let mut claim = |key: SeriesKey, place, stated| {
            let place = if line == NO_LINE { ClaimPlace::Sidecar } else { place };
            push_bounded(&mut record.claims, Claim { series: key.to_string(), place, stated });
        };
        match said {
            LogLine::Banner => {
                if let Some(earlier) = self.open_run.replace(line) {
                    push_bounded(&mut record.unfinished, earlier);
                }
            }
            LogLine::End => self.open_run = None,
            LogLine::Origin(origin) => metadata.origin = Some(origin),
            LogLine::MeasuredClock(mhz) => push_distinct(&mut record.clocks_mhz, mhz),
            LogLine::StatedClock(mhz) => metadata.stated_clock_mhz = Some(mhz),
            LogLine::BoardId(id) => push_distinct(&mut metadata.board_ids, id),
            LogLine::Build(build) => metadata.build = Some(build),
            LogLine::Plan { key, runs } => {
                let stated = Stated { n: Some(runs), ..Stated::default() };
                claim(key, ClaimPlace::Plan { line }, stated);
            }
            LogLine::Summary { key, stated } => claim(key, ClaimPlace::Summary { line }, stated),
            LogLine::Stack { key, bytes } if metadata.stack_bytes.len() < MOST_FACTS => {
                metadata.stack_bytes.insert(key.to_string(), bytes);
            }
            LogLine::Section(scheme) => self.section = scheme,
            LogLine::Sizes(sizes) if metadata.size_bytes.len() < MOST_FACTS => {
                metadata.size_bytes.insert(self.section.clone(), sizes.into_iter().collect());
            }
            LogLine::FailedSelfCheck(text) => {
                let line = (line != NO_LINE).then_some(line);
                push_bounded(&mut record.failed_checks, (line, excerpt(&text)));
            }
            _ => {}
        }
    }
}

fn push_bounded<T>(list: &mut Vec<T>, item: T) {
    if list.len() < MOST_FACTS {
        list.push(item);
    }
}

fn push_distinct<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if list.len() < MOST_DISTINCT && !list.contains(&item) {
        list.push(item);
    }
}
