//! What the columns of a table are, as a pure function of its names, its first rows and the flags.
//!
//! Text, workbooks, frames and records all come here. `rows` then turns their cells into samples.

pub(super) mod advice;
mod calls;
mod classes;
mod clock_readings;
mod columns;
mod decimal_mark;
mod durations;
pub(crate) mod exported;
pub(super) mod fields;
pub(super) mod known_tables;
mod labels;
pub(super) mod rows;

use self::columns::{Columns, DurationColumn, Rows};
use super::factor::has_factor;
use super::log_line::setting;
use super::prelude::*;
use crate::model::Date;

/// A schema is judged from this many rows.
pub(super) const PREVIEWED_ROWS: usize = 1000;

#[derive(Default)]
pub(super) struct Schema {
    pub names: Vec<String>,
    /// Each column that is an algorithm, an operation, a level or a label.
    pub keys: Vec<(usize, Meaning)>,
    /// Those that a sound row cannot leave empty.
    required: Vec<usize>,
    /// None, for a table that is passed over.
    durations: Vec<DurationColumn>,
    /// The label that each of their names is a value of, where they are classes.
    class_label: Option<String>,
    run: Option<usize>,
    iterations: Option<usize>,
    /// The cycle counter's readings, where the table's one duration is a time.
    cycles: Option<usize>,
    per: Option<usize>,
    position: Option<usize>,
    /// A column, and which of its cells mark a sample, in a table that has other rows too.
    only: Option<known_tables::RowFilter>,
    unit: Option<usize>,
    replicate: Option<usize>,
    point: Option<usize>,
    /// The date of each point.
    date: Option<usize>,
    /// The column that says when each row was taken: a time of day, or a count.
    pub numbered: Option<usize>,
    /// `None` until the user or a number settles it.
    decimal: Option<DecimalMark>,
    /// The mark that the delimiter implies.
    usual_decimal: DecimalMark,
    pub is_export: bool,
}

impl Schema {
    /// `rows` are the table's first, and `usual` is the decimal mark that its delimiter implies.
    /// With the schema comes what the table says of its file.
    pub fn infer(
        names: &[String],
        rows: Rows,
        usual: Option<DecimalMark>,
        file: &str,
        options: &ReadOptions,
    ) -> Result<(Self, Vec<Meta>)> {
        limits::COLUMNS.check(names.len())?;
        let columns = &mut Columns::new(names, rows, file, options);
        let only = known_tables::apply(columns)?;
        let class = classes::settle_column(columns);
        columns.apply_flags()?;
        let spans = clock_readings::settle(columns);
        let has_spans = spans.iter().flatten().any(|span| span.since.is_some());
        let by_class =
            if class.is_none() && !has_spans { classes::side_by_side(columns) } else { None };
        let class_label = options.classes.clone().filter(|_| by_class.is_some());
        let durations = durations::choose(columns, by_class.or(spans))?;
        calls::settle(columns, &durations)?;
        let mut schema = Self { durations, class_label, only, ..Self::default() };
        schema.take_single_columns(columns);
        let is_taken = |at| schema.uses(at) && only.is_none_or(|only| only.0 != at);
        schema.keys = labels::key_columns(columns, class, is_taken)?;
        schema.take_columns_beside_keys(columns);
        schema.usual_decimal = usual.unwrap_or_default();
        schema.decimal = decimal_mark::settle(columns, &schema.durations, usual)?;
        schema.explain(columns);
        schema.names = names.to_vec();
        if let Some(index) = class.filter(|_| !schema.is_export) {
            schema.names[index] = options.classes.as_deref().unwrap_or(classes::CLASS).into();
        }
        let counts_from_one = schema.run.is_some_and(|at| is_firmwares_counter(&names[at]));
        let features = [
            schema.is_export.then_some(Feature::Export),
            exported::round_column(names).filter(|_| schema.is_export).map(|_| Feature::Rounds),
            schema.class_label.as_ref().map(|_| Feature::ClassColumns),
            counts_from_one.then_some(Feature::CountsFromOne),
        ];
        let features = features.into_iter().flatten().map(Meta::Feature);
        Ok((schema, columns.learnt.drain(..).chain(features).collect()))
    }

    fn take_single_columns(&mut self, columns: &mut Columns) {
        use Meaning::{LoggedCycles, Per, Point, Position, Replicate, Unit};
        [self.per, self.position, self.unit, self.replicate, self.point, self.cycles] =
            [Per, Position, Unit, Replicate, Point, LoggedCycles].map(|it| columns.with(it).next());
        self.is_export = self.position.is_some();
        if let ([time], None) = (&self.durations[..], self.cycles.or(self.per)) {
            let mut same =
                columns.with(Meaning::Duration(Some(InputUnit::Cycles), time.subject.clone()));
            self.cycles = same.find(|&at| at != time.index && !has_factor(&columns.names[at]));
        }
        // A `timestamp` may count from a boot, or give the time of day alone.
        let is_date = |&at: &usize| {
            let Some(first) = columns.cells(at).next() else { return false };
            columns.says(at, "date datum")
                || columns.says(at, "timestamp ts datetime time at when day created committed")
                    && !self.is_duration(at)
                    && !matches!(columns.meanings[at], Meaning::Duration(Some(_), _))
                    && Date::parse(first).is_some()
        };
        // Of several dates, the commit's counts.
        let dates = columns.all().filter(is_date);
        let date = dates.min_by_key(|&at| !columns.says(at, "commit committed committer"));
        self.date = date.filter(|_| self.point.is_some());
        let first = date.and_then(|at| columns.cells(at).next());
        columns.learnt.extend(first.map(|date| Meta::Date(plain_text(date))));
    }

    fn take_columns_beside_keys(&mut self, columns: &mut Columns) {
        let is_free = |&at: &usize| !columns.is_text(at) && !self.is_key(at);
        let counters = columns.with(Meaning::Run).filter(is_free);
        let counters = Vec::from_iter(counters.filter(|&at| columns.mostly(at, |_| true)));
        let firmwares = counters.iter().find(|&&at| is_firmwares_counter(&columns.names[at]));
        // With two counters, such as a run and a sample within it, neither need be unique.
        let run = firmwares.or(counters.first().filter(|_| counters.len() == 1)).copied();
        (self.iterations, self.run) = (columns.with(Meaning::Iterations).find(is_free), run);
        self.numbered = columns.all().find(|&at| {
            (at == 0 || columns.says(at, "timestamp ts date datetime uptime"))
                && !(self.is_key(at) || self.is_duration(at) || self.point == Some(at))
                && columns.mostly(at, |cell| cell.contains(char::is_numeric))
        });
        for (at, meaning) in &self.keys {
            let values = Vec::from_iter(columns.distinct(*at));
            let names_series = matches!(meaning, Meaning::Algorithm | Meaning::Operation);
            self.required.extend((names_series && !values.is_empty()).then_some(at));
            if let ([only], false) = (&values[..], self.is_export) {
                let said = setting(&columns.names[*at], only);
                columns.learnt.extend(said.map(|said| Meta::Log(NO_LINE, said)));
            }
        }
    }

    /// Says which columns were read, where another could have been the duration.
    fn explain(&self, columns: &mut Columns) {
        let (names, is_unitless) =
            (columns.names, self.durations.iter().all(|it| it.unit.is_none()));
        let may_be_time = |&at: &usize| match &columns.meanings[at] {
            _ if self.uses(at) || names[at].is_empty() || !columns.mostly(at, is_number) => false,
            Meaning::Unknown => is_unitless && !columns.counts_rows(at),
            other => other.is_time() || moment(&names[at]).is_some(),
        };
        let others = columns.listed(columns.all().filter(may_be_time));
        let read = self.durations.iter().take(12).map(|it| match it.since {
            Some(start) => format!("{} less {}", columns.shown(it.index), columns.shown(start)),
            None => columns.shown(it.index),
        });
        let read = format!("read durations from {}", Vec::from_iter(read).join(", "));
        let is_inferred = columns.options.time_column.is_none() && !columns.is_known;
        if is_inferred && !others.is_empty() {
            columns.note(format!("{read}, and not from {others}"));
        } else if is_inferred && self.has_spans() {
            columns.note(read);
        }
    }

    pub fn is_key(&self, column: usize) -> bool {
        self.keys.iter().any(|key| key.0 == column)
    }

    pub fn is_duration(&self, column: usize) -> bool {
        self.durations.iter().any(|duration| duration.index == column)
    }

    pub fn has_durations(&self) -> bool {
        !self.durations.is_empty()
    }

    /// Whether a duration is the difference of two columns.
    pub fn has_spans(&self) -> bool {
        self.durations.iter().any(|column| column.since.is_some())
    }

    /// Whether a column is the start or the end of a duration.
    pub fn is_clock_reading(&self, column: usize) -> bool {
        let mut spans = self.durations.iter().filter_map(|end| Some([end.since?, end.index]));
        spans.any(|span| span.contains(&column))
    }

    /// Whether any use is made of a column.
    pub fn uses(&self, column: usize) -> bool {
        let counts = [self.run, self.iterations, self.cycles, self.per, self.position];
        let is_time = self.is_duration(column) || self.is_clock_reading(column);
        is_time || self.is_text(column) || counts.contains(&Some(column))
    }

    /// Whether a column is used as text, even where it holds numbers.
    pub fn is_text(&self, column: usize) -> bool {
        let others = [self.unit, self.replicate, self.point, self.date, self.only.map(|it| it.0)];
        self.is_key(column) || others.contains(&Some(column))
    }

    /// Keeps the durations that `is_apart` holds for from joining another table's series.
    pub fn name_durations(&mut self, is_apart: impl Fn(&String) -> bool) {
        for column in &mut self.durations {
            if column.subject.is_empty() && is_apart(&self.names[column.index]) {
                column.subject.clone_from(&self.names[column.index]);
            }
        }
    }

    /// The series of one of a row's durations. Its key `cells` end with its comment mark.
    fn key(&self, cells: &[String], column: &DurationColumn) -> Key {
        let mark = &cells[self.keys.len()];
        let uncommented = (!mark.is_empty()).then(|| self.marked_key(cells, "", column).into());
        Key { uncommented, ..self.marked_key(cells, mark, column) }
    }

    /// The `mark` counts as part of the first column.
    fn marked_key(&self, cells: &[String], mark: &str, column: &DurationColumn) -> Key {
        let [mut algorithm, mut operation, mut level, mut name] = [const { String::new() }; 4];
        let mut labels = Key::default();
        for ((index, meaning), cell) in self.keys.iter().zip(cells) {
            let (label, mark) = (&self.names[*index], if *index == 0 { mark } else { "" });
            let cell = plain_text(&format!("{mark}{cell}"));
            match meaning {
                Meaning::Algorithm => algorithm = cell,
                Meaning::Operation => operation = cell,
                Meaning::Level => level = cell,
                // With no other name, a column of --group-by stands for it.
                Meaning::Name => {
                    name = format!("{name} {cell}").trim().into();
                    labels.label(label, &cell, Shown::WhereNeeded);
                }
                Meaning::Setting => labels.label(label, &cell, Shown::Inferred),
                Meaning::Unknown => labels.label(label, &cell, Shown::Undecided),
                _ => labels.label(label, &cell, Shown::WhereItVaries),
            }
        }
        let mut subject = column.subject.as_str();
        if let Some(label) = &self.class_label {
            labels.label(label, &self.names[column.index], Shown::WhereItVaries);
        } else if self.durations.len() > 1 && subject.is_empty() {
            subject = &self.names[column.index];
        } else if self.durations.len() == 1 && !operation.is_empty() {
            // Another table may time something else of the same operations.
            labels.label("measure", std::mem::take(&mut subject), Shown::WhereNeeded);
        }
        let scheme = key::scheme(&algorithm, &level);
        Key { name, labels: labels.labels, ..Key::new(&scheme, &format!("{operation} {subject}")) }
    }
}

fn is_firmwares_counter(name: &str) -> bool {
    normalised(name) == "runnumber"
}
