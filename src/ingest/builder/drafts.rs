//! What one file gave, before its series are named and joined to those of other files.

use std::{collections::BTreeMap, sync::Arc};

use foldhash::HashSet;

use super::{numbering::Numbering, text_lines::TextLines, timeline::Timeline};
use crate::ingest::error::{RefusalKind, Result};
use crate::ingest::record::{Feature, NO_LINE, RowPlace};
use crate::ingest::{InputUnit, ReadOptions, key::Key, limits, units};
use crate::model::{Sample, Series, Source, Warning, WarningKind, record::Footprint};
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
        let (numbering, footprint) = Default::default();
        Self { key, series, input_unit, numbering, footprint }
    }

    /// How many samples it has.
    pub fn len(&self) -> usize {
        self.series.values.len()
    }

    /// The position of its first sample.
    pub fn start(&self) -> u32 {
        self.series.positions[0]
    }

    pub fn emptied(&self) -> Self {
        let (key, series) = (self.key.clone(), self.series.emptied());
        Self { key, series, numbering: Numbering::default(), ..*self }
    }

    /// A draft for each part that `part_of` puts a sample in. Each takes its share of `numbering`.
    /// `earlier` drafts count towards the limit.
    pub fn split<'a>(
        &'a self,
        part_of: impl Fn(&Sample<'a>) -> &'a str,
        mut numbering: BTreeMap<&str, Numbering>,
        earlier: usize,
    ) -> Result<BTreeMap<&'a str, Self>> {
        let mut parts = BTreeMap::new();
        for (part, sample) in self.series.samples().map(|sample| (part_of(&sample), sample)) {
            let new =
                || Self { numbering: numbering.remove(part).unwrap_or_default(), ..self.emptied() };
            parts.entry(part).or_insert_with(new).series.push(sample);
            limits::SERIES.check(earlier + parts.len())?;
        }
        Ok(parts)
    }
}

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
    /// Its kind of refusal, where it was left out and only a history may go on without it.
    pub refusal: Option<RefusalKind>,
}

impl FileDrafts {
    pub fn new(file: &str, options: Arc<ReadOptions>) -> Self {
        let source = Source { file: file.into(), ..Source::default() };
        Self { options, source, ..Self::default() }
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

    pub fn samples(&self) -> usize {
        self.drafts.iter().map(Draft::len).sum()
    }

    /// Records that the file has a label, and says whether `--ignore` lets it stay.
    pub fn keeps_label(&mut self, name: &str) -> bool {
        let is_ignored = self.options.ignores(name);
        self.applied.extend((is_ignored || self.options.groups_by(name)).then(|| normalised(name)));
        !is_ignored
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
