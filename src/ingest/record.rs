//! What a format yields. Each part of a file is one of three records: a row with a [`Reading`], a
//! [`Meta`] or a [`SkippedLine`]. A format knows nothing of what becomes of them.

use std::cell::Cell;
use std::num::NonZeroU64;

use super::error::{Result, excerpt};
use super::log_line::{LogLine, classify};
use super::source::clean;
use super::source::text::{Line, Text};
use super::{InputUnit, ReadOptions, key::Key, number::is_number};
use crate::model::{WarningKind, record::Footprint, without_direction_marks};

/// The line of whatever comes from JSON. Real lines count from 1.
pub(super) const NO_LINE: u64 = 0;

/// A key that many rows have. Their receiver notes in it where they go, and so looks it up once.
pub(super) struct SharedKey {
    pub key: Key,
    /// The index of its series, while that state lasts.
    pub found: Cell<Option<(RowState, usize)>>,
}

/// The unit of a row, and how often its log has changed its labels so far.
type RowState = (Option<InputUnit>, usize);

impl From<Key> for SharedKey {
    fn from(key: Key) -> Self {
        Self { key, found: Cell::default() }
    }
}

/// A duration as a file gives it.
#[derive(Clone, Copy, Default)]
pub(super) struct Reading {
    pub value: f64,
    pub unit: Option<InputUnit>,
    pub line: u64,
    pub run: Option<u64>,
    pub iterations: Option<u32>,
    /// The cycle counter's reading of the same call.
    pub cycles: Option<NonZeroU64>,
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
    /// A flag that applied.
    Applied(&'static str),
    /// The name of a column, which `--ignore` or `--group-by` could name.
    Column(String),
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
    /// One sample of a series. It fails only at a limit.
    fn row(&mut self, key: &SharedKey, reading: Reading, place: RowPlace) -> Result;
    fn meta(&mut self, meta: Meta);
    fn skipped(&mut self, line: u64, skipped: SkippedLine);
}

/// All that a format is given beside its bytes. Most methods are shorthand for one record.
pub(super) struct Sink<'a> {
    pub file: &'a str,
    pub options: &'a ReadOptions,
    /// The line that the next records are from.
    pub line: u64,
    pub receiver: &'a mut dyn Receiver,
}

impl Sink<'_> {
    pub fn at(&mut self, line: u64) -> &mut Self {
        self.line = line;
        self
    }

    /// Visits each line as its program printed it, and as the file has it.
    pub fn each_line(
        &mut self,
        text: Text,
        mut visit: impl FnMut(&mut Self, &str, Line) -> Result,
    ) -> Result {
        text.for_each_line(|raw| visit(self.at(raw.number), clean::cleaned(raw.text).trim(), raw))
    }

    pub fn sample(&mut self, key: Key, value: f64, unit: impl Into<Option<InputUnit>>) -> Result {
        self.samples(key, None, &[value], unit.into())
    }

    /// Samples of one series, from the process of that number where the format tells.
    pub fn samples(
        &mut self,
        key: Key,
        process: Option<u64>,
        values: &[f64],
        unit: Option<InputUnit>,
    ) -> Result {
        let (key, replicate) = (&key.into(), process.map(|number| number.to_string()));
        let place = RowPlace { replicate: replicate.as_deref(), ..RowPlace::default() };
        let reading = Reading { unit, line: self.line, ..Reading::default() };
        let mut readings = values.iter().map(|&value| Reading { value, ..reading });
        readings.try_for_each(|reading| self.receiver.row(key, reading, place))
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

    /// Which of a tool's `figures` `--time-column` chooses: the first, where it names none.
    pub fn chosen(&mut self, figures: &[&str]) -> usize {
        let chosen = figures.iter().position(|name| self.options.is_time_column(name));
        chosen.inspect(|_| self.meta(Meta::Applied("--time-column"))).unwrap_or(0)
    }

    pub fn skip(&mut self, what: SkippedLine) {
        self.receiver.skipped(self.line, what);
    }

    /// A line among a tool's results. It counts as skipped only if it looks like data.
    pub fn remark(&mut self, text: &str) {
        let is_data = text.split([',', ';']).any(|cell| is_number(cell.trim()))
            || text.rsplit(' ').next().and_then(InputUnit::parse).is_some();
        self.skip(SkippedLine::Text(
            text,
            if is_data { TextRole::Chatter } else { TextRole::Comment },
        ));
    }

    pub fn chatter(&mut self, text: &str) {
        self.skip(SkippedLine::Text(text, TextRole::Chatter));
    }

    /// A `#` line: metadata, a title, or both.
    pub fn comment(&mut self, text: &str) {
        use LogLine::{Build, Comment, Label, Section};
        let text = &without_direction_marks(text);
        let said = classify(text);
        if matches!(said, Comment | Section(_) | Build(_) | Label(..)) {
            self.skip(SkippedLine::Text(
                text.trim_start().trim_start_matches('#'),
                TextRole::Comment,
            ));
        }
        self.meta(Meta::Log(self.line, said));
    }

    /// Reports figures that are left out, as they are no times.
    pub fn no_time(&mut self, reason: &str, remedy: &str) {
        self.warn(WarningKind::NoUnit, format!("left out: {reason}"));
        self.meta(Meta::PassedOver(format!("{reason}; {remedy}")));
    }

    pub fn failed_check(&mut self, text: &str) {
        self.meta(Meta::Log(self.line, LogLine::FailedSelfCheck(text.into())));
    }

    pub fn bad_row(&mut self, reason: String) {
        self.skip(SkippedLine::Damaged(reason, RowPlace::default()));
    }

    /// A line of a tool's output that is only part of a result.
    pub fn bad_result(&mut self, text: &str) {
        self.bad_row(format!("{} is not a whole result", excerpt(text)));
    }
}
