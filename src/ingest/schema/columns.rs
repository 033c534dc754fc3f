//! The columns of a table while its schema is worked out: their names, first rows and meanings.

use std::ops::Range;

use crate::ingest::prelude::*;
use crate::ingest::{log_line::FIRMWARE_COLUMNS, meaning::is_tag};
use crate::schemes::mention;

#[derive(Clone, Debug)]
pub(super) struct DurationColumn {
    pub index: usize,
    /// The column to take from it, where both are a clock's readings.
    pub since: Option<usize>,
    pub unit: Option<InputUnit>,
    /// The operation that its name gives, if any.
    pub subject: String,
}

/// Rows, each with a cell for every name.
pub(in crate::ingest) type Rows<'a> = &'a [Vec<String>];

pub(super) struct Columns<'a> {
    pub names: &'a [String],
    pub meanings: Vec<Meaning>,
    /// The table's first rows, which settle what its names leave open.
    pub rows: Rows<'a>,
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
        rows: Rows<'a>,
        file: &'a str,
        options: &'a ReadOptions,
    ) -> Self {
        use Meaning::{Algorithm, Label, Level, Name, Operation, Statistic, Unit, Unknown};
        let (meanings, learnt) = (names.iter().map(|name| meaning(name)).collect(), Vec::new());
        let mut columns = Self { names, meanings, rows, is_known: false, file, options, learnt };
        for at in columns.all() {
            let all = |test: &dyn Fn(&str) -> bool| {
                columns.is_text(at) && columns.distinct(at).into_iter().take(20).all(test)
            };
            let is_scheme = |cell: &str| {
                mention(cell).is_some_and(|it| it.is_complete() || columns.has(Level))
                    || is_total(cell)
            };
            let is_operation = |cell: &str| !operations_in(cell).is_empty();
            let own = &columns.meanings[at];
            let is_free = |meaning| matches!(own, Unknown | Label) && !columns.has(meaning);
            columns.meanings[at] = match own {
                Unit if !columns.cells(at).any(|cell| InputUnit::parse(cell).is_some()) => Label,
                Name if columns.mostly(at, is_integer) => Unknown,
                Unknown if all(&is_total) => Statistic,
                _ if is_free(Algorithm) && all(&is_scheme) && !all(&is_total) => Algorithm,
                _ if is_free(Operation) && all(&is_operation) => Operation,
                Unknown if at == 0 && all(&is_tag) => Label,
                _ => continue,
            };
        }
        columns
    }

    /// Gives the columns that flags name their part.
    pub fn apply_flags(&mut self) -> Result {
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

    pub fn all(&self) -> Range<usize> {
        0..self.names.len()
    }

    pub fn with(&self, meaning: Meaning) -> impl Iterator<Item = usize> {
        self.all().filter(move |&index| self.meanings[index] == meaning)
    }

    pub fn has(&self, meaning: Meaning) -> bool {
        self.meanings.contains(&meaning)
    }

    /// Whether a column's name has any word of `list`.
    pub fn says(&self, column: usize, list: &str) -> bool {
        says(&self.names[column], list)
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

    /// Whether a column's name makes it a duration. `value` is one if something gives its unit.
    pub fn is_time(&self, column: usize) -> bool {
        let has_unit = self.has(Meaning::Unit) || self.options.unit.is_some();
        self.meanings[column].is_time() || self.meanings[column] == Meaning::Value && has_unit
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
        let is_new = self.rows.len() >= 6 && 2 * self.distinct(column).len() > self.rows.len();
        !self.is_known
            && is_new
            && self.mostly(column, is_number)
            && !self.values(column).is_sorted()
    }

    /// The rows of each series, as far as the names of columns tell series apart.
    pub fn series(&self) -> Vec<Vec<&'a Vec<String>>> {
        self.series_at_each(&Meaning::Label)
    }

    /// The same, parted by a column of one more meaning, such as a history's point.
    pub fn series_at_each(&self, also: &Meaning) -> Vec<Vec<&'a Vec<String>>> {
        let is_key = |&at: &usize| self.meanings[at].describes_rows() || self.meanings[at] == *also;
        let keys =
            Vec::from_iter(self.all().filter(is_key).filter(|&at| !self.describes_its_row(at)));
        grouped(self.rows, |&row| Vec::from_iter(keys.iter().map(|&at| &row[at])))
    }

    /// Whether no series has two rows, other than at two points of a history.
    pub fn has_one_row_a_series(&self) -> bool {
        self.series_at_each(&Meaning::Point).len() == self.rows.len()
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

    /// The column that `flag` calls `name`, in any case and spacing.
    pub fn named(&self, name: &str, flag: &str) -> Result<usize> {
        let alike = self.all().filter(|&at| is_any([name], &self.names[at]));
        let reason =
            || format!("no column `{name}` for {flag}; the columns are {}", listed(self.names));
        alike.min_by_key(|&at| self.names[at] != name).ok_or_else(|| NoSamples(reason()))
    }

    /// A column's name, for a message.
    pub fn shown(&self, column: usize) -> String {
        excerpt(&self.names[column])
    }

    pub fn listed(&self, columns: impl Iterator<Item = usize>) -> String {
        listed(columns.map(|at| &self.names[at]))
    }

    pub fn note(&mut self, message: String) {
        self.learnt.push(Meta::Warning(WarningKind::Inferred, message));
    }
}
