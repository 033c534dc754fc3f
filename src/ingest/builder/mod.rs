//! Takes one file's records, whatever its format. Each is one of three kinds:
//!
//! | record | methods |
//! |---|---|
//! | a row: a sample of some series | `add`, `add_all`; or `draft` once and then `push` |
//! | metadata | `log`, `comment` |
//! | a skipped line: text, no sample, or damage | `text`, `header`, `skip`, `bad_row` |

mod numbering;
pub(super) mod text_lines;
mod timeline;

use std::collections::{HashMap, HashSet};
use std::num::NonZeroU64;

use self::numbering::Numbering;
use self::text_lines::{TextLines, TextRole};
use self::timeline::{RowPlace, Timeline};
use crate::ingest::log_line::{LogLine, classify};
use crate::ingest::number::is_number;
use crate::ingest::{InputUnit, Key, ReadError, ReadOptions, excerpt, limits, units};
use crate::model::record::{Footprint, PointRecord, Stated, Statement, StatementPlace};
use crate::model::{
    Sample, Series, Source, Unit, Warning, WarningKind, plain_text, without_direction_marks,
};
use crate::schemes::spelling::normalised;

/// Damaged rows past this many in a file are counted and not listed.
pub(super) const LISTED_BAD_ROWS: u64 = 20;

/// A series needs this many samples before a row is judged against it.
pub(super) const ESTABLISHED: usize = 4;

/// Keeps a log of nothing but `#` lines from filling memory.
const MOST_FACTS: usize = 30_000;
/// The same, for lists that are searched for repeats.
const MOST_DISTINCT: usize = 100;
/// The line of whatever comes from JSON. Real lines count from 1.
pub(super) const NO_LINE: u64 = 0;

/// A series while its file is being read. It has no name or labels yet.
#[derive(Debug)]
pub(super) struct Draft {
    pub key: Key,
    pub series: Series,
    /// The unit of its first sample, as the file wrote it.
    pub input_unit: Option<InputUnit>,
    pub numbering: Numbering,
    pub footprint: Footprint,
}

impl Draft {
    pub fn emptied(&self) -> Self {
        let (key, series) = (self.key.clone(), self.series.emptied());
        Self { key, series, numbering: Numbering::default(), ..*self }
    }

    /// One draft with the samples of `all`, in the order of the file.
    pub fn joined(mut all: Vec<Self>) -> Self {
        if all.len() == 1 {
            return all.remove(0);
        }
        let places = all.iter().zip(0u32..).flat_map(|(draft, at)| {
            draft
                .series
                .positions
                .iter()
                .zip(0u32..)
                .map(move |(&position, row)| (position, at, row))
        });
        let (mut places, mut joined) = (Vec::from_iter(places), all[0].emptied());
        places.sort();
        for (_, draft, row) in places {
            joined.series.push(all[draft as usize].series.sample(row as usize));
        }
        Self {
            numbering: Numbering::joined(all.into_iter().map(|draft| draft.numbering)),
            ..joined
        }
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

pub(super) struct Builder<'a> {
    pub options: &'a ReadOptions,
    pub source: Source,
    pub warnings: Vec<Warning>,
    pub drafts: Vec<Draft>,
    /// The replicate and the point of the samples to come.
    replicate: Option<String>,
    point: Option<String>,
    timeline: Timeline,
    pub next_position: u32,
    /// Run numbers in file order, whatever their series.
    pub numbering: Numbering,
    /// Whether run numbers are known to start at 1.
    pub counts_from_one: bool,
    /// Whether `pqstat export` wrote the file, so that nothing in it is to be inferred.
    pub is_export: bool,
    pub is_in_rounds: bool,
    pub text_lines: TextLines,
    /// How many lines were not samples, and the first of them.
    pub skipped: Option<(u64, u64)>,
    /// The line of a banner whose end marker has not come yet.
    pub open_run: Option<u64>,
    /// What the `#` lines of the latest run call its rows.
    run_labels: Vec<(&'static str, String)>,
    /// How often they have changed, for a reader that remembers which draft a row goes to.
    pub relabellings: usize,
    /// Whether a known tool wrote it, so that no row is a total or a slip.
    pub is_from_tool: bool,
    /// Whether its format leaves out what was timed, so that one name twice may be two things.
    pub are_repeats_apart: bool,
    /// The last line, if the file stops inside its duration.
    pub unended: Option<u64>,
    /// The flags that applied to it, and the normalised names of its columns and labels.
    pub applied: HashSet<String>,
    pub first_bad_row: Option<String>,
    /// How many samples earlier files gave.
    earlier_samples: usize,
    /// The line of the sample at each position.
    lines: Vec<u32>,
    index: HashMap<(Key, Unit), usize>,
    section: String,
}

impl<'a> Builder<'a> {
    pub fn new(file: &str, earlier_samples: usize, options: &'a ReadOptions) -> Self {
        Self {
            options,
            source: Source { file: file.into(), ..Source::default() },
            warnings: Vec::new(),
            drafts: Vec::new(),
            replicate: None,
            point: None,
            timeline: Timeline::default(),
            next_position: 0,
            numbering: Numbering::default(),
            counts_from_one: false,
            is_export: false,
            is_in_rounds: false,
            text_lines: TextLines::default(),
            skipped: None,
            open_run: None,
            run_labels: Vec::new(),
            relabellings: 0,
            is_from_tool: false,
            are_repeats_apart: false,
            unended: None,
            applied: HashSet::new(),
            first_bad_row: None,
            earlier_samples,
            lines: Vec::new(),
            index: HashMap::new(),
            section: String::new(),
        }
    }

    /// A builder for another part of the same file, such as the next sheet.
    pub fn next(&self) -> Self {
        Self::new(self.file(), self.earlier_samples + self.lines.len(), self.options)
    }

    /// Without its samples. What the file says of its run still counts.
    pub fn left_out(mut self, reason: &str) -> Self {
        self.drafts.clear();
        self.warnings.clear();
        self.skipped = None;
        self.warn(WarningKind::SkippedFile, format!("left out: {reason}"));
        self.source.record.left_out = Some(reason.into());
        self
    }

    pub fn file(&self) -> &str {
        &self.source.file
    }

    /// The index of the draft for samples of `key` that are read in `unit`. It is begun if it is
    /// new. A label that stands for the replicate or the point becomes the current one instead.
    pub fn draft(&mut self, mut key: Key, unit: Option<InputUnit>) -> Result<usize, ReadError> {
        for (name, value) in &self.run_labels {
            key.label_unless_present(name, value);
        }
        key.labels.iter().for_each(|label| self.has_column(&label.name));
        key.labels.retain(|label| !self.options.ignores(&label.name));
        for label in key.labels.extract_if(.., |label| self.options.is_point(&label.name)) {
            self.timeline.move_to(self.lines.len(), [Some(&label.value), None]);
            self.point = Some(label.value);
        }
        for label in key.labels.extract_if(.., |label| self.options.is_replicate(&label.name)) {
            self.replicate = Some(label.value);
        }
        let held_as = units::held_as(unit);
        let index = *self.index.entry((key.folded(), held_as)).or_insert(self.drafts.len());
        if index == self.drafts.len() {
            limits::SERIES.check(index + 1, self.file())?;
            limits::NAME_BYTES.check(key.text().len(), self.file())?;
            let (mut series, (numbering, footprint)) = (Series::empty(held_as), Default::default());
            self.applied.extend((unit == self.options.unit).then(|| "--unit".into()));
            series.written_unit = units::convert(self.options.scale.unwrap_or(1.0), unit);
            self.drafts.push(Draft { key, series, input_unit: unit, numbering, footprint });
        }
        Ok(index)
    }

    /// Adds a sample to a draft. One that is no possible duration is a bad row.
    #[inline]
    pub fn push(&mut self, draft: usize, reading: Reading) -> Result<(), ReadError> {
        let Reading { value, unit, line, run, iterations, cycles } = reading;
        let value = units::convert(value * self.options.scale.unwrap_or(1.0), unit);
        // The bound keeps sums of cubes finite, and is thousands of years in any unit.
        if !(0.0..1e24).contains(&value) {
            let (point, reason) =
                (self.point.clone(), format!("{value:?} is not a possible duration"));
            return self.bad_row_at(line, [point.as_deref(), None], reason);
        }
        let samples = self.earlier_samples + self.lines.len() + 1;
        limits::SAMPLES.check(samples, &self.source.file)?;
        let Draft { series, numbering, .. } = &mut self.drafts[draft];
        let room = series.values.try_reserve(1).and(series.positions.try_reserve(1));
        if room.and(self.lines.try_reserve(1)).is_err() {
            let limit = format!("this process's memory, at {samples} samples");
            return Err(ReadError::OverLimit { file: self.source.file.clone(), limit });
        }
        let (replicate, point) = (self.replicate.as_deref(), self.point.as_deref());
        series.push(Sample {
            // Adding zero turns -0 into 0.
            value: value + 0.0,
            position: self.next_position,
            replicate,
            point,
            true_iterations: iterations,
            cycles: cycles.map(NonZeroU64::get),
        });
        if let Some(run) = run {
            numbering.push(run, line, [replicate, point]);
            self.numbering.push(run, line, [replicate, point]);
        }
        self.lines.push(line.try_into().unwrap_or(u32::MAX));
        self.next_position += 1;
        Ok(())
    }

    /// Takes the position, the replicate, the point and the date that a row gives its samples.
    #[inline]
    pub fn move_to(&mut self, position: Option<u64>, [replicate, point, date]: [Option<&str>; 3]) {
        if self.point.as_deref() != point || date.is_some() && self.lines.is_empty() {
            self.timeline.move_to(self.lines.len(), [point, date]);
        }
        if let Some(position) = position.filter(|&position| position < limits::SAMPLES.most) {
            self.next_position = self.next_position.max(position as u32);
        }
        for (current, name) in [(&mut self.replicate, replicate), (&mut self.point, point)] {
            if current.as_deref() != name {
                *current = name.map(plain_text).filter(|name| !name.is_empty());
            }
        }
    }

    /// Adds a sample of the series `key`.
    pub fn add(&mut self, key: Key, reading: Reading) -> Result<(), ReadError> {
        let draft = self.draft(key, reading.unit)?;
        self.push(draft, reading)
    }

    /// Adds samples of the series `key`, from a format that has no lines.
    pub fn add_all(
        &mut self,
        key: Key,
        unit: InputUnit,
        values: impl IntoIterator<Item = f64>,
    ) -> Result<(), ReadError> {
        let draft = self.draft(key, Some(unit))?;
        values
            .into_iter()
            .try_for_each(|it| self.push(draft, Reading::new(it, Some(unit), NO_LINE)))
    }

    /// Says that the file has a column or a label that `--ignore` or `--group-by` could name.
    pub fn has_column(&mut self, name: &str) {
        if self.options.ignores(name) || self.options.groups_by(name) {
            self.applied.insert(normalised(name));
        }
    }

    /// Which of a tool's `figures` `--time-column` chooses: the first, where it names none.
    pub fn chosen(&mut self, figures: &[&str]) -> usize {
        let chosen = figures.iter().position(|name| self.options.is_time_column(name));
        self.applied.extend(chosen.map(|_| "--time-column".into()));
        chosen.unwrap_or(0)
    }

    /// Reports a line of a tool's output that is only part of a result.
    pub fn bad_result(&mut self, line: u64, text: &str) -> Result<(), ReadError> {
        self.bad_row(line, format!("{} is not a whole result", excerpt(text)))
    }

    /// Says that a header stands above the next sample.
    pub fn header(&mut self) {
        self.text_lines.header(self.next_position);
    }

    /// Reports a row that is left out.
    pub fn bad_row(&mut self, line: u64, reason: String) -> Result<(), ReadError> {
        self.bad_row_at(line, [None; 2], reason)
    }

    /// The same, for a row that shows its place in a history.
    pub fn bad_row_at(
        &mut self,
        line: u64,
        place: RowPlace,
        reason: String,
    ) -> Result<(), ReadError> {
        if self.options.point_label().is_some() {
            self.timeline.bad_row(line, place);
        }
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

    /// Counts a line that is no sample and no title.
    pub fn skip(&mut self, line: u64) {
        let (count, first) = self.skipped.get_or_insert((0, line));
        (*count, *first) = (*count + 1, line.min(*first));
    }

    /// Takes a line of text, which may turn out to be the title of the samples below it.
    pub fn text(&mut self, line: u64, text: &str, role: TextRole) {
        if text.contains(char::is_alphanumeric) {
            self.text_lines.push(line, self.next_position, text, role);
        }
    }

    /// Takes a line among a tool's results. It counts as skipped only if it looks like data.
    pub fn remark(&mut self, line: u64, text: &str) {
        let is_data = text.split([',', ';']).any(|cell| is_number(cell.trim()))
            || text.rsplit(' ').next().and_then(InputUnit::parse).is_some();
        self.text(line, text, if is_data { TextRole::Chatter } else { TextRole::Comment });
    }

    /// Takes a `#` line: metadata, a title, or both.
    pub fn comment(&mut self, line: u64, text: &str) {
        let text = &without_direction_marks(text);
        let said = classify(text);
        let is_text = match said {
            LogLine::Label(..) => self.open_run.is_none(),
            _ => matches!(said, LogLine::Comment | LogLine::Section(_) | LogLine::Build(_)),
        };
        if is_text {
            self.text(line, text.trim_start().trim_start_matches('#'), TextRole::Comment);
        }
        self.log(line, said);
    }

    /// The points that its rows were at, once they are all read.
    pub fn take_points(&mut self) -> Vec<PointRecord> {
        std::mem::take(&mut self.timeline).into_points(&self.lines)
    }

    pub fn line_of(&self, position: u32) -> u64 {
        self.lines.get(position as usize).map_or(NO_LINE, |&line| line.into())
    }

    /// Says what was inferred, once.
    pub fn note(&mut self, message: impl Into<String>) {
        self.warn(WarningKind::Inferred, message);
    }

    pub fn warn(&mut self, kind: WarningKind, message: impl Into<String>) {
        let warning = Warning::new(kind, message).in_file(self.file());
        push_distinct(&mut self.warnings, warning);
    }

    /// `largest_batch` is infinite where the file does not say.
    pub fn warn_of_batches(&mut self, largest_batch: f64) {
        if largest_batch > 1.0 {
            let size = largest_batch.is_finite().then(|| format!("up to {largest_batch} "));
            let size = size.unwrap_or_default();
            let message = format!(
                "each sample is the mean of a batch of {size}calls, and batch \
                 means hide tails: the mean holds, but there are no quantiles, and sd and maximum \
                 are not a single call's"
            );
            self.warn(WarningKind::BatchMeans, message);
        }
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

    /// Keeps what a `#` line says. One with no line is from the file's `_meta.json`.
    pub fn log(&mut self, line: u64, said: LogLine) {
        let Source { metadata, record, .. } = &mut self.source;
        let mut state = |series: String, place, stated| {
            let place = if line == NO_LINE { StatementPlace::Sidecar } else { place };
            push_bounded(&mut record.statements, Statement { series, place, stated });
        };
        match said {
            LogLine::Banner => {
                record.has_banner = true;
                self.relabellings += std::mem::take(&mut self.run_labels).len();
                if let Some(earlier) = self.open_run.replace(line) {
                    push_bounded(&mut record.unfinished, earlier);
                }
            }
            LogLine::End => self.open_run = None,
            LogLine::Portable => record.is_portable = true,
            LogLine::Label(name, value) if self.open_run.is_some() => {
                self.run_labels.retain(|(known, _)| *known != name);
                self.run_labels.push((name, value));
                (self.relabellings, record.has_run_labels) = (self.relabellings + 1, true);
            }
            // Of several runs in a file, the roughest speaks for all.
            LogLine::Origin(origin) => metadata.origin = metadata.origin.max(Some(origin)),
            LogLine::ModelError(percent) => metadata.model_error_pct = Some(percent),
            LogLine::MeasuredClock(mhz) => push_distinct(&mut record.clocks_mhz, mhz),
            LogLine::StatedClock(mhz) => metadata.stated_clock_mhz = Some(mhz),
            LogLine::BoardId(id) => {
                push_distinct(&mut metadata.board_ids, without_direction_marks(&id))
            }
            LogLine::Build(build) => metadata.build = Some(without_direction_marks(&build)),
            LogLine::Plan { key, runs } => {
                let stated = Stated { n: Some(runs), ..Stated::default() };
                state(key.subject(), StatementPlace::Plan { line }, stated);
            }
            LogLine::Summary { key, stated } => {
                state(key.subject(), StatementPlace::Summary { line }, stated)
            }
            LogLine::Stack { key, bytes } if metadata.stack_bytes.len() < MOST_FACTS => {
                metadata.stack_bytes.insert(key.subject(), bytes);
            }
            LogLine::Flash { scheme, size } => {
                push_distinct(&mut record.code_sizes, (normalised(&scheme), size));
            }
            LogLine::Hashing { key, percent } => {
                push_distinct(&mut record.hashing_pct, (key.subject(), percent));
            }
            LogLine::Caution(text) => {
                let text = plain_text(&text).chars().take(500).collect::<String>();
                self.warn(WarningKind::Caution, text);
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
