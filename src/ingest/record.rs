//! What a format yields. Each part of a file is one of three records: a [`RowRecord`], a [`Meta`]
//! or a [`SkippedLine`]. A format knows nothing of what becomes of them.

use std::cell::Cell;
use std::num::NonZeroU64;

use super::log_line::{LogLine, classify};
use super::number::is_number;
use super::{InputUnit, Key, ReadError, ReadOptions, excerpt};
use crate::model::record::Footprint;
use crate::model::{WarningKind, without_direction_marks};
use crate::schemes::spelling::normalised;

/// The line of whatever comes from JSON. Real lines count from 1.
pub(super) const NO_LINE: u64 = 0;

/// One sample of a series.
pub(super) struct RowRecord<'a> {
    pub key: &'a SharedKey,
    pub reading: Reading,
    pub place: RowPlace<'a>,
}

/// A key that many rows have. Their receiver notes in it where they go, and so looks it up once.
pub(super) struct SharedKey {
    pub key: Key,
    /// The unit of the last row, the count of a log's changes of label, and the series' index.
    pub found: Cell<Option<(Option<InputUnit>, usize, usize)>>,
}

impl From<Key> for SharedKey {
    fn from(key: Key) -> Self {
        Self { key, found: Cell::default() }
    }
}

/// A duration as a file gives it.
#[derive(Clone, Copy)]
pub(super) struct Reading {
    pub value: f64,
    pub unit: Option<InputUnit>,
    pub line: u64,
    pub run: Option<u64>,
    pub iterations: Option<u32>,
    /// The cycle counter's reading of the same call.
    pub cycles: Option<NonZeroU64>,
}

impl Reading {
    pub fn new(value: f64, unit: Option<InputUnit>, line: u64) -> Self {
        Self { value, unit, line, run: None, iterations: None, cycles: None }
    }
}

/// Where a row stands, as far as it says.
#[derive(Clone, Copy, Default)]
pub(super) struct RowPlace<'a> {
    /// Among the samples of the file that it was exported from.
    pub position: Option<u64>,
    pub replicate: Option<&'a str>,
    /// In a history.
    pub point: Option<&'a str>,
    pub date: Option<&'a str>,
}

/// What a file says beside its samples, or what was learnt in reading it.
pub(super) enum Meta {
    /// A `#` line or the like, with its number.
    Log(u64, LogLine),
    Warning(WarningKind, String),
    Feature(Feature),
    /// A sample is the mean of this many calls. That is infinite where the file does not say.
    Batch(f64),
    /// The stack, code or hashing of a series in cycles. It follows that series' row.
    Footprint(Key, Footprint),
    /// The date of the first row.
    Date(String),
    /// The file stops inside the duration on this line.
    Unended(u64),
    /// Why a part of the file gave no samples. That is its error if no other part gives any.
    PassedOver(String),
    /// A flag that applied, or the normalised name of a column that a flag names.
    Applied(String),
}

/// What holds for a whole file, by its format.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Feature {
    /// A known tool wrote it, so no row is a total or a slip.
    FromTool,
    /// `pqstat export` wrote it, so nothing in it is inferred.
    Export,
    /// Its replicates are the rounds of `pqstat run`.
    Rounds,
    /// Its rows are those lines that fit a header.
    Table,
    /// Its run numbers start at 1.
    CountsFromOne,
    /// It leaves out what was timed, so one name twice may be two things.
    RepeatsApart,
    /// It has a column for each class of input.
    ClassColumns,
    /// Its points are in the order of time.
    OldestFirst,
}

/// A line that gave no sample.
pub(super) enum SkippedLine<'a> {
    Header,
    /// It may turn out to be the title of the samples below it.
    Text(&'a str, TextRole),
    /// A total, or a figure of another kind.
    NoSample,
    /// The reason, and as much of its place as it shows.
    Damaged(String, RowPlace<'a>),
}

/// What a line of text is, if it is no title.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum TextRole {
    Comment,
    Chatter,
    /// One word, where a number should be.
    Damage,
}

/// Takes the records of one file, in order.
pub(super) trait Receiver {
    /// Fails only at a limit.
    fn row(&mut self, row: RowRecord) -> Result<(), ReadError>;
    fn meta(&mut self, meta: Meta);
    fn skipped(&mut self, line: u64, skipped: SkippedLine);
}

/// All that a format is given beside its bytes. Most methods are shorthand for one record.
pub(super) struct Sink<'a> {
    pub file: &'a str,
    pub options: &'a ReadOptions,
    pub receiver: &'a mut dyn Receiver,
}

impl Sink<'_> {
    pub fn sample(&mut self, key: Key, reading: Reading) -> Result<(), ReadError> {
        self.samples(key, None, [reading])
    }

    /// Samples of one series, from the `process` of that number where the format tells.
    pub fn samples(
        &mut self,
        key: Key,
        process: Option<u64>,
        readings: impl IntoIterator<Item = Reading>,
    ) -> Result<(), ReadError> {
        let (key, replicate) = (&key.into(), process.map(|number| number.to_string()));
        let place = RowPlace { replicate: replicate.as_deref(), ..RowPlace::default() };
        (readings.into_iter())
            .try_for_each(|reading| self.receiver.row(RowRecord { key, reading, place }))
    }

    /// The same, from a format that has no lines.
    pub fn times(
        &mut self,
        key: Key,
        process: Option<u64>,
        unit: InputUnit,
        times: impl IntoIterator<Item = f64>,
    ) -> Result<(), ReadError> {
        self.samples(
            key,
            process,
            times.into_iter().map(|it| Reading::new(it, Some(unit), NO_LINE)),
        )
    }

    pub fn meta(&mut self, meta: Meta) {
        self.receiver.meta(meta);
    }

    pub fn warn(&mut self, kind: WarningKind, message: impl Into<String>) {
        self.meta(Meta::Warning(kind, message.into()));
    }

    /// Says what was inferred.
    pub fn note(&mut self, message: impl Into<String>) {
        self.warn(WarningKind::Inferred, message);
    }

    /// Says that the file has a column that `--ignore` or `--group-by` could name.
    pub fn has_column(&mut self, name: &str) {
        if self.options.names_column(name) {
            self.meta(Meta::Applied(normalised(name)));
        }
    }

    /// Which of a tool's `figures` `--time-column` chooses: the first, where it names none.
    pub fn chosen(&mut self, figures: &[&str]) -> usize {
        let chosen = figures.iter().position(|name| self.options.is_time_column(name));
        chosen.inspect(|_| self.meta(Meta::Applied("--time-column".into()))).unwrap_or(0)
    }

    pub fn header(&mut self, line: u64) {
        self.receiver.skipped(line, SkippedLine::Header);
    }

    pub fn skip(&mut self, line: u64) {
        self.receiver.skipped(line, SkippedLine::NoSample);
    }

    pub fn text(&mut self, line: u64, text: &str, role: TextRole) {
        self.receiver.skipped(line, SkippedLine::Text(text, role));
    }

    /// A line among a tool's results. It counts as skipped only if it looks like data.
    pub fn remark(&mut self, line: u64, text: &str) {
        let is_data = text.split([',', ';']).any(|cell| is_number(cell.trim()))
            || text.rsplit(' ').next().and_then(InputUnit::parse).is_some();
        self.text(line, text, if is_data { TextRole::Chatter } else { TextRole::Comment });
    }

    /// A `#` line: metadata, a title, or both.
    pub fn comment(&mut self, line: u64, text: &str) {
        use LogLine::{Build, Comment, Label, Section};
        let text = &without_direction_marks(text);
        let said = classify(text);
        if matches!(said, Comment | Section(_) | Build(_) | Label(..)) {
            self.text(line, text.trim_start().trim_start_matches('#'), TextRole::Comment);
        }
        self.meta(Meta::Log(line, said));
    }

    pub fn bad_row(&mut self, line: u64, reason: String) {
        self.receiver.skipped(line, SkippedLine::Damaged(reason, RowPlace::default()));
    }

    /// A line of a tool's output that is only part of a result.
    pub fn bad_result(&mut self, line: u64, text: &str) {
        self.bad_row(line, format!("{} is not a whole result", excerpt(text)));
    }

    pub fn no_samples(&self, reason: impl Into<String>) -> ReadError {
        ReadError::no_samples(self.file, reason)
    }

    pub fn ambiguous(&self, reason: impl Into<String>) -> ReadError {
        ReadError::ambiguous(self.file, reason)
    }

    pub fn malformed(&self, reason: impl Into<String>) -> ReadError {
        ReadError::malformed(self.file, reason)
    }
}
