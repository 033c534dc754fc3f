//! Which columns of a table name the series, and which hold its numbers.

use super::decimal;
use super::durations::{self, Columns, DurationColumn};
use super::explain::explain;
use super::header::Header;
use super::sample::Sample;
use crate::ingest::collector::Collector;
use crate::ingest::error::excerpt;
use crate::ingest::meaning::{Meaning, meaning};
use crate::ingest::number::{is_integer, is_number};
use crate::ingest::{DecimalMark, InputUnit, ReadError, naming};
use crate::model::spelling::{operations_in, scheme_in, squashed};
use crate::model::{SeriesKey, WarningKind};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Part {
    Algorithm,
    Operation,
    Level,
    Group,
}

#[derive(Debug)]
pub(super) struct KeyColumn {
    pub index: usize,
    pub part: Part,
    /// Whether a row that leaves it empty is damaged.
    pub required: bool,
}

#[derive(Debug)]
pub(super) struct Layout {
    pub header: Header,
    pub keys: Vec<KeyColumn>,
    /// Empty for a table that is passed over.
    pub durations: Vec<DurationColumn>,
    pub run: Option<usize>,
    pub iterations: Option<usize>,
    pub unit: Option<usize>,
    /// `None` until the user or a number settles it.
    pub decimal: Option<DecimalMark>,
    /// How the first row begins, by which a row cut before its first number is known.
    pub opening: String,
}

impl Layout {
    /// A table whose rows are not samples.
    pub fn passed_over(header: Header) -> Self {
        let (keys, durations, opening) = (Vec::new(), Vec::new(), String::new());
        Self {
            header,
            keys,
            durations,
            run: None,
            iterations: None,
            unit: None,
            decimal: None,
            opening,
        }
    }

    pub fn new(
        header: Header,
        sample: &Sample,
        collector: &mut Collector,
    ) -> Result<Self, ReadError> {
        let mut columns =
            Columns { names: &header.names, meanings: meanings(&header.names, sample), sample };
        let durations = durations::choose(&columns, collector)?;
        for column in &durations {
            columns.meanings[column.index] = Meaning::Other;
        }
        let keys = key_columns(&columns, collector)?;
        let is_free =
            |index: &usize| !sample.is_text(*index) && keys.iter().all(|key| key.index != *index);
        // With two counters, such as a run and a sample within it, neither need be unique.
        let is_filled = |&index: &usize| sample.cells(index).count() * 2 > sample.len();
        let counters: Vec<usize> =
            columns.with(Meaning::Run).filter(is_free).filter(is_filled).collect();
        let firmware_counter =
            counters.iter().find(|&&index| squashed(&header.names[index]) == "runnumber");
        collector.counts_from_one |= firmware_counter.is_some();
        let run = firmware_counter.or(counters.first().filter(|_| counters.len() == 1)).copied();
        let unit = columns.with(Meaning::Unit).next();
        let iterations = columns.with(Meaning::Iterations).find(is_free).filter(|_| unit.is_none());
        if let Some(index) = iterations
            && let [calls] = Vec::from_iter(sample.distinct(index))[..]
            && sample.cells(index).count() > 4
            && calls != "1"
        {
            let (name, calls) = (excerpt(&header.names[index]), excerpt(calls));
            let message = format!(
                "{name} is always {calls}; if that is a batch size, each sample is a batch's total \
                 or mean, and batch means hide tails"
            );
            collector.warn(WarningKind::BatchMeans, message);
        }
        let opening = sample.cells(0).next().unwrap_or_default().to_owned();
        let decimal = decimal::of_table(&header, &durations, sample, collector);
        let layout = Self {
            header: header.clone(),
            keys,
            durations,
            run,
            iterations,
            unit,
            decimal,
            opening,
        };
        explain(&layout, &columns, collector);
        Ok(layout)
    }

    pub fn is_key(&self, column: usize) -> bool {
        self.keys.iter().any(|key| key.index == column)
    }

    /// The series of a sample in `column`, from the row's key cells.
    pub fn key<'a>(
        &self,
        cells: impl Iterator<Item = &'a str>,
        column: &DurationColumn,
    ) -> SeriesKey {
        let (mut algorithm, mut operation, mut level) = (Vec::new(), String::new(), String::new());
        let mut groups = Vec::new();
        for (key, cell) in self.keys.iter().zip(cells) {
            let cell = cell.replace("\"\"", "\"").trim_matches('\0').trim().to_owned();
            match key.part {
                _ if cell.is_empty() => {}
                Part::Algorithm => algorithm.push(cell),
                Part::Operation => operation = cell,
                Part::Level => level = cell,
                Part::Group if is_number(&cell) => {
                    groups.push(format!("{}={cell}", self.header.names[key.index]))
                }
                Part::Group => groups.push(cell),
            }
        }
        if operation.is_empty() || self.durations.len() > 1 {
            let is_nameless = column.subject.is_empty() && self.durations.len() > 1;
            let subject =
                if is_nameless { &self.header.names[column.index] } else { &column.subject };
            operation = format!("{operation} {subject}").trim().to_owned();
        }
        SeriesKey { groups, ..naming::key(&algorithm.join(" "), &operation, &level) }
    }
}

/// By name, and by content where the name says nothing or misleads.
fn meanings(names: &[String], sample: &Sample) -> Vec<Meaning> {
    let mut meanings: Vec<Meaning> = names.iter().map(|name| meaning(name)).collect();
    for index in 0..names.len() {
        let all = |test: &dyn Fn(&str) -> bool| {
            sample.is_text(index) && sample.distinct(index).into_iter().take(20).all(test)
        };
        let is_new = |meaning: Meaning| !meanings.contains(&meaning);
        meanings[index] = match &meanings[index] {
            Meaning::Unit if !sample.cells(index).any(|cell| InputUnit::spelt(cell).is_some()) => {
                Meaning::Group
            }
            Meaning::Name if sample.mostly(index, is_integer) => Meaning::Unknown,
            Meaning::Unknown | Meaning::Group
                if is_new(Meaning::Algorithm) && all(&|cell| scheme_in(cell).is_some()) =>
            {
                Meaning::Algorithm
            }
            Meaning::Unknown | Meaning::Group
                if is_new(Meaning::Operation) && all(&|cell| !operations_in(cell).is_empty()) =>
            {
                Meaning::Operation
            }
            // A first word in capitals marks the kind of record, as `ROW` and `MEM` do.
            Meaning::Unknown if index == 0 && all(&is_tag) => Meaning::Group,
            _ => continue,
        };
    }
    meanings
}

pub(super) fn is_tag(cell: &str) -> bool {
    !cell.is_empty() && cell.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_')
}

fn key_columns(columns: &Columns, collector: &Collector) -> Result<Vec<KeyColumn>, ReadError> {
    let sample = columns.sample;
    let mut parts: Vec<(usize, Part)> = Vec::new();
    let wishes: [(Meaning, &[Part]); 5] = [
        (Meaning::Algorithm, &[Part::Algorithm]),
        (Meaning::Operation, &[Part::Operation]),
        (Meaning::Level, &[Part::Level]),
        (Meaning::Name, &[Part::Operation, Part::Algorithm]),
        (Meaning::Group, &[]),
    ];
    for (meaning, wished) in wishes {
        for index in columns.with(meaning) {
            let free = wished.iter().find(|&&part| parts.iter().all(|&(_, taken)| taken != part));
            // A column that changes on most rows describes the row, and separates no runs.
            let repeats = sample.len() < 6 || sample.distinct(index).len() * 2 <= sample.len();
            parts
                .extend(free.copied().or(repeats.then_some(Part::Group)).map(|part| (index, part)));
        }
    }
    let is_named = parts.iter().any(|&(_, part)| matches!(part, Part::Algorithm | Part::Operation));
    for name in &collector.options.group_by {
        let index = columns.named(name, "--group-by", collector)?;
        parts.retain(|&(taken, part)| taken != index || is_named && part != Part::Group);
        if parts.iter().all(|&(taken, _)| taken != index) {
            parts.push((index, if is_named { Part::Group } else { Part::Algorithm }));
        }
    }
    let column = |(index, part)| {
        let is_name = matches!(part, Part::Algorithm | Part::Operation);
        KeyColumn { index, part, required: is_name && sample.cells(index).next().is_some() }
    };
    Ok(parts.into_iter().map(column).collect())
}
