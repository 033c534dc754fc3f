//! The columns of a table while its schema is worked out: their names, first rows and meanings.

use std::collections::BTreeSet;

use crate::ingest::log_line::FIRMWARE_COLUMNS;
use crate::ingest::meaning::{is_tag, is_total};
use crate::ingest::number::{Number, is_absent, is_integer, is_number};
use crate::ingest::variation::{self, Variation};
use crate::ingest::{
    DecimalMark, InputUnit, Meaning, Meta, ReadError, ReadOptions, listed, meaning,
};
use crate::model::WarningKind;
use crate::schemes::spelling::normalised;
use crate::schemes::{mention, operations_in};

#[derive(Clone, Debug)]
pub(super) struct DurationColumn {
    pub index: usize,
    /// The column to take from it, where both are a clock's readings.
    pub since: Option<usize>,
    pub unit: Option<InputUnit>,
    /// The operation that its name gives, if any.
    pub subject: String,
}

pub(super) struct Columns<'a> {
    pub names: &'a [String],
    pub meanings: Vec<Meaning>,
    /// The table's first rows, which settle what its names leave open.
    pub rows: &'a [Vec<String>],
    /// Whether a known program wrote the table, so that nothing in it is to be inferred.
    pub is_known: bool,
    pub file: &'a str,
    pub options: &'a ReadOptions,
    /// What the table says of its file, and what was inferred.
    pub learnt: Vec<Meta>,
}

impl<'a> Columns<'a> {
    /// By name, and by content where the name says nothing or misleads.
    pub fn new(
        names: &'a [String],
        rows: &'a [Vec<String>],
        file: &'a str,
        options: &'a ReadOptions,
    ) -> Self {
        use Meaning::{Algorithm, Label, Name, Operation, Statistic, Unit, Unknown};
        let meanings = names.iter().map(|name| meaning(name)).collect();
        let mut columns =
            Self { names, meanings, rows, is_known: false, file, options, learnt: Vec::new() };
        for at in 0..names.len() {
            let all = |test: &dyn Fn(&str) -> bool| {
                columns.is_text(at) && columns.distinct(at).into_iter().take(20).all(test)
            };
            let sums_up = |cell: &str| is_total(cell, |_| false);
            let is_scheme = |cell: &str| {
                let found = mention(cell);
                found.is_some_and(|it| it.is_complete() || columns.has(Meaning::Level))
                    || sums_up(cell)
            };
            let own = &columns.meanings[at];
            let is_free = |meaning| matches!(own, Unknown | Label) && !columns.has(meaning);
            columns.meanings[at] = match own {
                Unit if !columns.cells(at).any(|cell| InputUnit::parse(cell).is_some()) => Label,
                Name if columns.mostly(at, is_integer) => Unknown,
                Unknown if all(&sums_up) => Statistic,
                _ if is_free(Algorithm) && all(&is_scheme) && !all(&sums_up) => Algorithm,
                _ if is_free(Operation) && all(&|cell| !operations_in(cell).is_empty()) => {
                    Operation
                }
                Unknown if at == 0 && all(&is_tag) => Label,
                _ => continue,
            };
        }
        columns
    }

    /// Gives the columns that flags name their part.
    pub fn apply_flags(&mut self) -> Result<(), ReadError> {
        for (name, meaning) in self.names.iter().zip(&mut self.meanings) {
            if self.options.ignores(name) {
                *meaning = Meaning::Ignored;
            } else if self.options.is_point(name) {
                *meaning = Meaning::Point;
            } else if self.options.is_replicate(name) {
                *meaning = Meaning::Replicate;
            }
        }
        if let Some(name) = &self.options.per {
            let at = self.named(name, "--per")?;
            self.meanings[at] = Meaning::Per;
        }
        Ok(())
    }

    pub fn with(&self, meaning: Meaning) -> impl Iterator<Item = usize> {
        (0..self.names.len()).filter(move |&index| self.meanings[index] == meaning)
    }

    pub fn has(&self, meaning: Meaning) -> bool {
        self.meanings.contains(&meaning)
    }

    /// The cells of a column that are not empty.
    pub fn cells(&self, column: usize) -> impl Iterator<Item = &'a str> + Clone + use<'a> {
        self.rows.iter().map(move |row| row[column].as_str()).filter(|cell| !is_absent(cell))
    }

    pub fn distinct(&self, column: usize) -> BTreeSet<&'a str> {
        self.cells(column).collect()
    }

    /// Whether most rows have a cell there that passes `test`.
    pub fn mostly(&self, column: usize, test: impl Fn(&str) -> bool) -> bool {
        self.cells(column).filter(|cell| test(cell)).count() * 2 > self.rows.len()
    }

    /// Whether a column holds text, and so cannot be a duration or a count.
    pub fn is_text(&self, column: usize) -> bool {
        self.cells(column).next().is_some() && !self.cells(column).any(is_number)
    }

    pub fn values(&self, column: usize) -> Vec<f64> {
        let value = |cell| Number::parse(cell)?.value(DecimalMark::Point);
        self.cells(column).filter_map(value).collect()
    }

    /// Whether a column starts at 0 or 1 and goes up by one on most rows, of the table or of their
    /// series.
    pub fn counts_rows(&self, column: usize) -> bool {
        let counts = |rows: &[&Vec<String>]| {
            let values = Vec::from_iter(rows.iter().filter_map(|row| row[column].parse().ok()));
            let steps = values.windows(2).filter(|pair: &&[f64]| pair[1] == pair[0] + 1.0).count();
            values.first().is_some_and(|&first| first <= 1.0) && 2 * steps >= values.len()
        };
        counts(&Vec::from_iter(self.rows)) || self.series().first().is_some_and(|rows| counts(rows))
    }

    /// Whether a column goes up as a clock does, on at least `rows` rows.
    pub fn rises(&self, column: usize, rows: usize) -> bool {
        let values = self.values(column);
        let rises = values.windows(2).filter(|pair| pair[1] > pair[0]).count();
        // A slow clock may stand still between rows, and a reset takes any clock back.
        let falls = values.windows(2).filter(|pair| pair[1] < pair[0]).count();
        rises >= (10 * falls).max(rows)
    }

    /// Whether a label is a number that differs from row to row in no order, as the length of a
    /// random message does. It then describes its row, and no series.
    pub fn describes_its_row(&self, column: usize) -> bool {
        !self.is_known
            && self.rows.len() >= 6
            && 2 * self.distinct(column).len() > self.rows.len()
            && self.mostly(column, is_number)
            && !self.values(column).is_sorted()
    }

    /// The rows of each series, as far as the names of columns tell series apart.
    pub fn series(&self) -> Vec<Vec<&'a Vec<String>>> {
        self.grouped(Meaning::describes_rows)
    }

    /// The same, with each point of a history apart.
    pub fn series_at_each_point(&self) -> Vec<Vec<&'a Vec<String>>> {
        self.grouped(|meaning| meaning.describes_rows() || *meaning == Meaning::Point)
    }

    fn grouped(&self, parts_rows: fn(&Meaning) -> bool) -> Vec<Vec<&'a Vec<String>>> {
        let is_key = |&at: &usize| parts_rows(&self.meanings[at]) && !self.describes_its_row(at);
        let keys = Vec::from_iter((0..self.names.len()).filter(is_key));
        let (mut places, mut series) = (foldhash::HashMap::default(), Vec::new());
        for row in self.rows {
            let key = Vec::from_iter(keys.iter().map(|&at| &row[at]));
            let place = *places.entry(key).or_insert(series.len());
            series.resize(places.len(), Vec::new());
            series[place].push(row);
        }
        series
    }

    /// How a column varies within each of `series`.
    pub fn variation(&self, column: usize, series: &[Vec<&Vec<String>>]) -> Variation {
        let runs = series.iter().map(|rows| variation::runs(rows.iter().map(|row| &*row[column])));
        variation::of(&Vec::from_iter(runs))
    }

    /// Whether the table begins with the firmware's five columns, which need no guessing.
    pub fn is_firmware(&self) -> bool {
        self.names.get(..5).is_some_and(|names| names == &FIRMWARE_COLUMNS[..5])
    }

    /// The column that is called `name`, in any case and spacing.
    pub fn find(&self, name: &str) -> Option<usize> {
        let exact = self.names.iter().position(|own| own == name);
        exact.or_else(|| self.names.iter().position(|own| normalised(own) == normalised(name)))
    }

    /// The same, where `flag` names it.
    pub fn named(&self, name: &str, flag: &str) -> Result<usize, ReadError> {
        self.find(name).ok_or_else(|| {
            let names = listed(self.names);
            self.no_samples(format!("no column `{name}` for {flag}; the columns are {names}"))
        })
    }

    pub fn note(&mut self, message: String) {
        self.warn(WarningKind::Inferred, message);
    }

    pub fn warn(&mut self, kind: WarningKind, message: String) {
        self.learnt.push(Meta::Warning(kind, message));
    }

    pub fn no_samples(&self, reason: impl Into<String>) -> ReadError {
        ReadError::no_samples(self.file, reason)
    }

    pub fn ambiguous(&self, reason: String) -> ReadError {
        ReadError::ambiguous(self.file, reason)
    }
}
