//! What one file gave, before its series are named and joined to those of other files.

use std::collections::HashSet;
use std::sync::Arc;

use foldhash::HashMap;

use super::numbering::Numbering;
use super::text_lines::TextLines;
use super::timeline::Timeline;
use crate::ingest::record::{Feature, NO_LINE, RowPlace};
use crate::ingest::{InputUnit, Key, ReadError, ReadOptions, limits, units};
use crate::model::record::Footprint;
use crate::model::{Sample, Series, Source, Warning, WarningKind};
use crate::schemes::spelling::normalised;

/// Damaged rows past this many in a file are counted and not listed.
pub const LISTED_BAD_ROWS: u64 = 20;
/// A series needs this many samples before a row is judged against it.
pub const ESTABLISHED: usize = 4;
/// Keeps short the lists that are searched for repeats.
const MOST_DISTINCT: usize = 100;

/// A series that has no name or labels yet.
#[derive(Clone, Debug)]
pub struct Draft {
    pub key: Key,
    pub series: Series,
    /// The unit of its first sample, as the file wrote it.
    pub input_unit: Option<InputUnit>,
    pub numbering: Numbering,
    pub footprint: Footprint,
}

impl Draft {
    /// For numbers that count `scale` times `input_unit`.
    pub fn new(key: Key, input_unit: Option<InputUnit>, scale: f64) -> Self {
        let mut series = Series::empty(units::held_as(input_unit));
        series.written_unit = units::convert(scale, input_unit);
        Self {
            key,
            series,
            input_unit,
            numbering: Numbering::default(),
            footprint: Footprint::default(),
        }
    }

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
            let rows = draft.series.positions.iter().zip(0u32..);
            rows.map(move |(&position, row)| (position, at, row))
        });
        let (mut places, mut joined) = (Vec::from_iter(places), all[0].emptied());
        places.sort();
        for (_, draft, row) in places {
            joined.series.push(all[draft as usize].series.sample(row as usize));
        }
        let numbering = Numbering::joined(all.into_iter().map(|draft| draft.numbering));
        Self { numbering, ..joined }
    }

    /// A draft for each part that `part_of` puts a sample in, with no run numbers yet. `earlier`
    /// drafts of `file` count towards the limit.
    pub fn split<'a>(
        &'a self,
        part_of: impl Fn(&Sample<'a>) -> &'a str,
        earlier: usize,
        file: &str,
    ) -> Result<Vec<(&'a str, Self)>, ReadError> {
        let (mut places, mut parts) = (HashMap::default(), Vec::new());
        for sample in self.series.samples() {
            let part = part_of(&sample);
            let place = *places.entry(part).or_insert(parts.len());
            if place == parts.len() {
                limits::SERIES.check(earlier + place + 1, file)?;
                parts.push((part, self.emptied()));
            }
            parts[place].1.series.push(sample);
        }
        Ok(parts)
    }
}

/// The error for a file and a reason.
pub type Refusal = fn(&str, String) -> ReadError;

/// One file, or one sheet of a workbook.
#[derive(Clone, Default)]
pub struct FileDrafts {
    pub options: Arc<ReadOptions>,
    pub source: Source,
    pub warnings: Vec<Warning>,
    pub drafts: Vec<Draft>,
    pub features: Vec<Feature>,
    /// The line of each sample.
    pub lines: Vec<u32>,
    pub next_position: u32,
    /// Run numbers in file order, whatever their series.
    pub numbering: Numbering,
    pub timeline: Timeline,
    pub text_lines: TextLines,
    /// How many lines were not samples, and the first of them.
    pub skipped: Option<(u64, u64)>,
    /// Its line and its reason.
    pub first_bad_row: Option<(u64, String)>,
    /// The last line, if the file stops inside its duration.
    pub unended: Option<u64>,
    /// Why the first part that gave no samples gave none.
    pub passed_over: Option<String>,
    /// The flags that applied to it, and the normalised names of the columns that flags name.
    pub applied: HashSet<String>,
    /// Which of the paths led to it.
    pub path: usize,
    /// Where it was left out, and only a history may go on without it.
    pub refusal: Option<Refusal>,
}

impl FileDrafts {
    pub fn new(file: &str, options: Arc<ReadOptions>) -> Self {
        Self {
            options,
            source: Source { file: file.into(), ..Source::default() },
            ..Self::default()
        }
    }

    /// Without its samples. What the file says of its run still counts.
    pub fn left_out(mut self, reason: &str) -> Self {
        (self.drafts, self.warnings, self.skipped) = Default::default();
        self.warn(WarningKind::SkippedFile, format!("left out: {reason}"));
        self.source.record.left_out = Some(reason.into());
        self
    }

    pub fn name(&self) -> &str {
        &self.source.file
    }

    pub fn is(&self, feature: Feature) -> bool {
        self.features.contains(&feature)
    }

    pub fn line_of(&self, position: u32) -> u64 {
        self.lines.get(position as usize).map_or(NO_LINE, |&line| line.into())
    }

    /// Says that the file has a label that `--ignore` or `--group-by` could name.
    pub fn has_column(&mut self, name: &str) {
        self.applied.extend(self.options.names_column(name).then(|| normalised(name)));
    }

    /// Reports a row that is left out.
    pub fn bad_row(&mut self, line: u64, reason: String) {
        self.bad_row_at(line, RowPlace::default(), reason);
    }

    /// The same, for a row that shows its place in a history.
    pub fn bad_row_at(&mut self, line: u64, place: RowPlace, reason: String) {
        self.timeline.damage(line, place);
        self.source.record.bad_rows += 1;
        if self.source.record.bad_rows <= LISTED_BAD_ROWS {
            let mut warning = Warning::new(WarningKind::BadRow, format!("left out: {reason}"));
            warning.line = (line != NO_LINE).then_some(line);
            self.warnings.push(warning.in_file(self.name()));
            self.first_bad_row.get_or_insert((line, reason));
        }
    }

    /// Under `--strict`, the first damaged row is an error.
    pub fn require_sound_rows(&self) -> Result<(), ReadError> {
        match self.first_bad_row.clone().filter(|_| self.options.strict) {
            Some((NO_LINE, reason)) => Err(ReadError::malformed(self.name(), reason)),
            Some((line, reason)) => {
                Err(ReadError::BadRow { file: self.name().into(), line, reason })
            }
            None => Ok(()),
        }
    }

    /// Counts a line that is no sample and no title.
    pub fn skip(&mut self, line: u64) {
        let (count, first) = self.skipped.get_or_insert((0, line));
        (*count, *first) = (*count + 1, line.min(*first));
    }

    /// Says what was inferred, once.
    pub fn note(&mut self, message: impl Into<String>) {
        self.warn(WarningKind::Inferred, message);
    }

    pub fn warn(&mut self, kind: WarningKind, message: impl Into<String>) {
        let warning = Warning::new(kind, message).in_file(self.name());
        push_distinct(&mut self.warnings, warning);
    }
}

pub(super) fn push_distinct<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if list.len() < MOST_DISTINCT && !list.contains(&item) {
        list.push(item);
    }
}
