//! What each column holds, by its name and its first rows, and which hold the durations.

use std::collections::BTreeSet;

use crate::ingest::builder::Builder;
use crate::ingest::error::{ReadError, excerpt, listed};
use crate::ingest::log_line::FIRMWARE_COLUMNS;
use crate::ingest::meaning::{Meaning, is_batch_size, is_rate, is_tag, is_total, meaning};
use crate::ingest::number::{Number, is_absent, is_integer, is_number};
use crate::ingest::options::DecimalMark;
use crate::ingest::units::InputUnit;
use crate::ingest::{key, scale};
use crate::model::WarningKind;
use crate::schemes::spelling::{is_among, squashed, words};
use crate::schemes::{operations_in, scheme_in};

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
}

impl<'a> Columns<'a> {
    /// By name, and by content where the name says nothing or misleads.
    pub fn new(names: &'a [String], rows: &'a [Vec<String>]) -> Self {
        let mut columns =
            Self { names, meanings: names.iter().map(|name| meaning(name)).collect(), rows };
        for index in 0..names.len() {
            let all = |test: &dyn Fn(&str) -> bool| {
                columns.is_text(index) && columns.distinct(index).into_iter().take(20).all(test)
            };
            let own = &columns.meanings[index];
            let is_scheme = |cell: &str| scheme_in(cell).is_some();
            let is_free =
                |meaning| matches!(own, Meaning::Unknown | Meaning::Label) && !columns.has(meaning);
            columns.meanings[index] = match own {
                Meaning::Unit
                    if !columns.cells(index).any(|cell| InputUnit::spelt(cell).is_some()) =>
                {
                    Meaning::Label
                }
                Meaning::Name if columns.mostly(index, is_integer) => Meaning::Unknown,
                Meaning::Unknown if all(&|cell| is_total(cell, |_| false)) => Meaning::Statistic,
                _ if is_free(Meaning::Algorithm) && all(&is_scheme) => Meaning::Algorithm,
                _ if is_free(Meaning::Operation)
                    && all(&|cell| !operations_in(cell).is_empty()) =>
                {
                    Meaning::Operation
                }
                Meaning::Unknown if index == 0 && all(&is_tag) => Meaning::Label,
                _ => continue,
            };
        }
        columns
    }

    pub fn with(&self, meaning: Meaning) -> impl Iterator<Item = usize> {
        (0..self.names.len()).filter(move |&index| self.meanings[index] == meaning)
    }

    pub fn has(&self, meaning: Meaning) -> bool {
        self.meanings.contains(&meaning)
    }

    /// The cells of a column that are not empty.
    pub fn cells(&self, column: usize) -> impl Iterator<Item = &'a str> + use<'a> {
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
        self.cells(column)
            .filter_map(|cell| Number::parse(cell)?.value(DecimalMark::Point))
            .collect()
    }

    /// Whether a column goes up by one on most rows.
    pub fn counts_rows(&self, column: usize) -> bool {
        let values = self.values(column);
        let steps = values.windows(2).filter(|pair| pair[1] == pair[0] + 1.0).count();
        values.first().is_some_and(|&first| first <= 1.0) && 2 * steps >= values.len()
    }

    /// Whether a column holds a few numbers in turn, as a size does, and is no count from 0 or 1.
    pub fn is_setting(&self, column: usize) -> bool {
        let (values, distinct) = (self.values(column), self.distinct(column).len());
        let changes = values.windows(2).filter(|pair| pair[0] != pair[1]).count();
        changes > 0
            && 3 * changes < values.len()
            && values.iter().any(|&value| value > distinct as f64)
    }

    /// Whether a column goes up as a clock does, on at least `rows` rows.
    pub fn rises(&self, column: usize, rows: usize) -> bool {
        let values = self.values(column);
        let rises = values.windows(2).filter(|pair| pair[1] > pair[0]).count();
        // A slow clock may stand still between rows, and a reset takes any clock back.
        let falls = values.windows(2).filter(|pair| pair[1] < pair[0]).count();
        rises >= (10 * falls).max(rows)
    }

    /// Whether a column holds numbers that are no count, clock reading or rate.
    pub fn may_be_durations(&self, column: usize) -> bool {
        self.mostly(column, is_number)
            && !self.counts_rows(column)
            && !self.rises(column, 5)
            && !is_rate(&self.names[column])
            && self.values(column).iter().any(|&value| value > 0.0)
    }

    /// The columns that hold a mean or a median of times.
    pub fn typical_times(&self) -> impl Iterator<Item = usize> {
        self.with(Meaning::Aggregate).filter(|&index| {
            let (middle, rest): (Vec<_>, Vec<_>) = (words(&self.names[index]).into_iter())
                .map(|word| word.text)
                .partition(|word| is_among(word, "mean avg average median"));
            !middle.is_empty()
                && !is_rate(&self.names[index])
                && !matches!(meaning(&rest.join(" ")), Meaning::Other | Meaning::Aggregate)
                && !self.has(Meaning::Statistic)
        })
    }

    /// Whether the table begins with the firmware's five columns, which need no guessing.
    pub fn is_firmware(&self) -> bool {
        self.names.get(..5).is_some_and(|names| names == &FIRMWARE_COLUMNS[..5])
    }

    /// The column that `flag` calls `name`, in any case and spacing.
    pub fn named(&self, name: &str, flag: &str, builder: &Builder) -> Result<usize, ReadError> {
        let exact = self.names.iter().position(|own| own == name);
        let found =
            exact.or_else(|| self.names.iter().position(|own| squashed(own) == squashed(name)));
        found.ok_or_else(|| {
            let names = listed(self.names);
            builder.no_samples(format!("no column `{name}` for {flag}; the columns are {names}"))
        })
    }

    /// The columns of durations, with their units. Some may be `known` from the table's shape.
    pub fn durations(
        &self,
        known: Option<Vec<DurationColumn>>,
        builder: &mut Builder,
    ) -> Result<Vec<DurationColumn>, ReadError> {
        let options = builder.options;
        let mut chosen = match &options.time_column {
            Some(name) => {
                let index = self.named(name, "--time-column", builder)?;
                if let Some(doubt) = self.doubt_about(index) {
                    builder.warn(WarningKind::NotDuration, doubt);
                }
                vec![self.as_duration(index)]
            }
            None => known.map_or_else(|| self.infer_durations(builder), Ok)?,
        };
        for column in &mut chosen {
            let name = excerpt(&self.names[column.index]);
            column.unit = scale::unit_of(&self.names[column.index], column.unit, builder)?;
            if let Some((named, given)) = column.unit.zip(options.unit).filter(|(a, b)| a != b) {
                if options.time_column.is_none() {
                    let insist = match column.since {
                        None => format!(", or add {} to insist", self.choices([column.index])),
                        Some(_) => String::new(),
                    };
                    return Err(builder.ambiguous(format!(
                        "column {name} is in {named} but --unit says {given}; drop --unit{insist}"
                    )));
                }
                builder.note(format!("read {name} in {given}, as --unit says, and not in {named}"));
            }
            column.unit = options.unit.or(column.unit);
            if let (None, [_, .., last]) = (column.unit, &words(&key::stem(builder.file()))[..])
                && is_among(&last.text, "us ms ns cycles")
                && !self.has(Meaning::Unit)
            {
                column.unit = InputUnit::spelt(&last.text);
                let unit = &last.text;
                builder.note(format!(
                    "took the unit, {unit}, from the file's name (--unit gives another)"
                ));
            }
        }
        Ok(chosen)
    }

    pub fn as_duration(&self, index: usize) -> DurationColumn {
        let name = &self.names[index];
        let (unit, subject) = match &self.meanings[index] {
            Meaning::Duration { unit, subject } => (*unit, subject.clone()),
            Meaning::Subject => (None, name.clone()),
            _ => (words(name).last().and_then(|last| InputUnit::spelt(&last.text)), String::new()),
        };
        DurationColumn { index, since: None, unit, subject }
    }

    fn infer_durations(&self, builder: &mut Builder) -> Result<Vec<DurationColumn>, ReadError> {
        let given = builder.options.unit;
        let says = |column: &DurationColumn, list| is_among(&column.subject.to_lowercase(), list);
        let is_duration = |column: &DurationColumn| match self.meanings[column.index] {
            _ if self.with(Meaning::Statistic).any(|index| self.distinct(index).len() > 1) => false,
            // Beside a mean, a total is one more aggregate.
            Meaning::Duration { .. } => {
                !self.has(Meaning::Aggregate) || !says(column, "total sum user system")
            }
            Meaning::Value => self.has(Meaning::Unit) || given.is_some(),
            ref other => *other == Meaning::Subject,
        };
        let mut found = Vec::from_iter(
            (0..self.names.len()).map(|at| self.as_duration(at)).filter(is_duration),
        );
        let has_operation = self.has(Meaning::Operation);
        // Six values fall in order once in 720 times. Beside named operations, less proof will do.
        let is_wide = !has_operation && found.iter().any(|c| !operations_in(&c.subject).is_empty());
        let is_clock = |column: &DurationColumn| {
            (column.subject.is_empty() || says(column, "wall clock total sys system host"))
                && !self.is_firmware()
                && !self.has(Meaning::Calls)
                && self.rises(column.index, if is_wide { 1 } else { 5 })
        };
        let preferences: [&dyn Fn(&DurationColumn) -> bool; 7] = [
            &|column| !self.is_text(column.index),
            &|column| self.cells(column.index).next().is_some() || !column.subject.is_empty(),
            &|column| !is_clock(column),
            &|column| column.unit.is_some(),
            &|column| given.is_some() && column.unit == given,
            &|column| self.is_firmware() && column.index == 3,
            &|column| has_operation && column.subject.is_empty(),
        ];
        for prefers in preferences {
            if found.iter().any(prefers) {
                found.retain(prefers);
            }
        }
        let all = found.clone();
        found.retain(|column| !all.iter().any(|finer| self.restates(column, finer)));

        let names = listed(found.iter().map(|column| &self.names[column.index]));
        let subjects = BTreeSet::from_iter(found.iter().map(|column| &column.subject));
        let are_timers = found.iter().all(|column| says(column, "real cpu wall user sys system"));
        if let Some(calls) = found.first().and_then(|first| self.calls_summed_in(first)) {
            let (calls, flag) = (excerpt(&self.names[calls]), self.choices([found[0].index]));
            return Err(builder.ambiguous(format!(
                "{names} grows in step with {calls}, as the total of a batch of calls does; \
                 write the time of one call, or take the totals with {flag}"
            )));
        }
        match &found[..] {
            [] => return Err(builder.no_samples(self.why_no_duration())),
            [_, _, ..] if has_operation || are_timers || subjects.len() < found.len() => {
                let choices = found.iter().filter(|column| !is_clock(column));
                return Err(builder.ambiguous(
                    match self.choices(choices.map(|it| it.index)).as_str() {
                        "" => format!(
                            "{names} rise as a clock's readings do; {}",
                            self.other_choices()
                        ),
                        flags => format!("{names} could each be the duration; choose with {flags}"),
                    },
                ));
            }
            // Along a history, times that rise on every row are a creep.
            [only]
                if is_clock(only)
                    && !builder.is_export
                    && self.names.len() > 1
                    && !self.has(Meaning::Point) =>
            {
                let mut others = self.with(Meaning::Unknown).chain(self.with(Meaning::Other));
                let message = format!("{names} rises on every row, as a clock reading does");
                if others.any(|index| self.mostly(index, is_number))
                    || self.values(only.index)[0] > 1e9
                {
                    return Err(builder.ambiguous(format!("{message}; {}", self.other_choices())));
                }
                builder.note(format!("{message}; it is read as sorted durations"));
            }
            _ => {}
        }
        Ok(found)
    }

    /// The column of batch sizes, if dividing by it takes most of the spread out of `column`.
    pub fn calls_summed_in(&self, column: &DurationColumn) -> Option<usize> {
        let spread = |values: &[f64]| {
            values.iter().fold(0.0, |a: f64, &b| a.max(b))
                / values.iter().fold(f64::MAX, |a, &b| a.min(b))
        };
        let times = self.values(column.index);
        (0..self.names.len()).filter(|_| !self.has(Meaning::Calls)).find(|&at| {
            let is_count = self.meanings[at] == Meaning::Iterations;
            if !is_count && !is_batch_size(&self.names[at]) {
                return false;
            }
            let calls = self.values(at);
            let each = Vec::from_iter(times.iter().zip(&calls).map(|(time, calls)| time / calls));
            // A rejection loop's time is in step with its count too, which comes in no order.
            (!is_count || calls.len() > 5 && calls.is_sorted_by(|a, b| a < b))
                && calls.len() == times.len()
                && spread(&each).powi(2) < spread(&times)
                && spread(&times) > 2.0
        })
    }

    /// Whether `column` is the time in `finer` again, in a coarser unit or in cycles.
    fn restates(&self, column: &DurationColumn, finer: &DurationColumn) -> bool {
        let scales = [column, finer].map(|column| column.unit.and_then(InputUnit::picoseconds));
        let pairs = || self.values(column.index).into_iter().zip(self.values(finer.index));
        column.subject == finer.subject
            && match scales {
                [Some(coarse), Some(fine)] => {
                    coarse > fine
                        && pairs().all(|(value, exact)| (value - exact * fine / coarse).abs() < 1.0)
                }
                [coarse, fine] => coarse.is_none() && fine.is_some(),
            }
    }
}
