//! What the columns of a table are, as a pure function of its names, its first rows and the flags.
//!
//! Text, workbooks, frames and records all come here. `rows` then turns their cells into samples.

mod advice;
mod calls;
mod classes;
mod clock_readings;
mod columns;
mod durations;
pub(crate) mod exported;
pub(super) mod known_tables;
mod labels;
pub(super) mod rows;

use self::columns::{Columns, DurationColumn};
use crate::ingest::log_line::setting;
use crate::ingest::meaning::{has_factor, is_clock, is_total, moment};
use crate::ingest::number::{self, is_number};
use crate::ingest::{DecimalMark, InputUnit, Key, Meaning, ReadError, ReadOptions, Shown};
use crate::ingest::{Feature, Meta, NO_LINE, excerpt, key, limits, listed};
use crate::model::{Date, plain_text};
use crate::schemes::spelling::{normalised, says};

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
    usual_decimal: Option<DecimalMark>,
    pub is_export: bool,
}

impl Schema {
    /// `rows` are the table's first, and `usual` is the decimal mark that its delimiter implies.
    /// With the schema comes what the table says of its file.
    pub fn infer(
        names: &[String],
        rows: &[Vec<String>],
        usual: Option<DecimalMark>,
        file: &str,
        options: &ReadOptions,
    ) -> Result<(Self, Vec<Meta>), ReadError> {
        limits::COLUMNS.check(names.len(), file)?;
        let mut columns = Columns::new(names, rows, file, options);
        let only = known_tables::apply(&mut columns)?;
        let class = classes::settle_column(&mut columns);
        columns.apply_flags()?;
        let spans = clock_readings::settle(&mut columns);
        let has_spans = spans.iter().flatten().any(|span| span.since.is_some());
        let by_class = (class.is_none() && !has_spans).then(|| classes::side_by_side(&columns));
        let class_label = options.classes.clone().filter(|_| matches!(by_class, Some(Some(_))));
        let durations = durations::choose(&mut columns, by_class.flatten().or(spans))?;
        calls::settle(&mut columns, &durations)?;
        let cycles = cycles_column(&columns, &durations);
        let mut schema = Self { durations, class_label, cycles, only, ..Self::default() };
        schema.take_single_columns(&mut columns);
        let is_taken = |at| schema.uses(at) && only.is_none_or(|only| only.0 != at);
        schema.keys = labels::key_columns(&columns, class, is_taken)?;
        schema.take_columns_beside_keys(&mut columns);
        schema.settle_decimal_mark(usual, &mut columns)?;
        schema.explain(&mut columns);
        schema.names = names.to_vec();
        if let Some(index) = class.filter(|_| !schema.is_export) {
            schema.names[index] = options.classes.as_deref().unwrap_or(classes::CLASS).into();
        }
        let features = [
            (Feature::Export, schema.is_export),
            (Feature::Rounds, schema.is_export && exported::round_column(names).is_some()),
            (Feature::ClassColumns, schema.class_label.is_some()),
            (Feature::CountsFromOne, schema.run.is_some_and(|at| is_firmwares_counter(&names[at]))),
        ];
        columns.learnt.extend(features.into_iter().filter(|it| it.1).map(|it| Meta::Feature(it.0)));
        Ok((schema, columns.learnt))
    }

    fn take_single_columns(&mut self, columns: &mut Columns) {
        use Meaning::{Per, Point, Position, Replicate, Unit};
        [self.per, self.position, self.unit, self.replicate, self.point] =
            [Per, Position, Unit, Replicate, Point].map(|meaning| columns.with(meaning).next());
        self.is_export = self.position.is_some();
        let date = date_column(columns, &self.durations);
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
        let iterations = columns.with(Meaning::Iterations).find(is_free);
        (self.run, self.iterations) = (run, iterations);
        self.numbered = (0..columns.names.len()).find(|&at| {
            (at == 0 || is_clock(&columns.names[at]))
                && !(self.is_key(at) || self.is_duration(at) || self.point == Some(at))
                && columns.mostly(at, |cell| cell.contains(char::is_numeric))
        });
        for (at, meaning) in &self.keys {
            let values = Vec::from_iter(columns.distinct(*at));
            let names_series = matches!(meaning, Meaning::Algorithm | Meaning::Operation);
            self.required.extend((names_series && !values.is_empty()).then_some(at));
            if let ([only], false) = (&values[..], self.is_export) {
                columns.learnt.extend(
                    setting(&columns.names[*at], only).map(|said| Meta::Log(NO_LINE, said)),
                );
            }
        }
    }

    fn settle_decimal_mark(
        &mut self,
        usual: Option<DecimalMark>,
        columns: &mut Columns,
    ) -> Result<(), ReadError> {
        let mark = usual.unwrap_or(DecimalMark::Point);
        (self.usual_decimal, self.decimal) = (Some(mark), columns.options.decimal);
        if self.decimal.is_some() {
            return Ok(());
        }
        let cells = Vec::from_iter(self.durations.iter().flat_map(|it| columns.cells(it.index)));
        let are_cycles = self.durations.iter().all(|it| it.unit == Some(InputUnit::Cycles));
        let all = columns.rows.iter().flatten().map(String::as_str);
        self.decimal = number::decimal_mark(&cells, all, mark, are_cycles);
        let Some(open) = number::unproven(&cells).filter(|_| self.decimal.is_some()) else {
            return Ok(());
        };
        // Three decimals are the rule in milliseconds, and between commas.
        let is_coarse = |it: &DurationColumn| it.unit.and_then(InputUnit::picoseconds) > Some(1e6);
        let may_be_thousands =
            |it: &DurationColumn| number::suit_thousands(columns.cells(it.index));
        if number::mark_in(open) != mark {
        } else if self.durations.iter().any(may_be_thousands) {
            return Err(columns.ambiguous(number::two_readings(open)));
        } else if usual.is_some() && !self.durations.iter().all(is_coarse) {
            let open = excerpt(open);
            columns.note(format!("took the mark in {open} as a decimal mark (--decimal chooses)"));
        }
        Ok(())
    }

    /// Says which columns were read, where another could have been the duration.
    fn explain(&self, columns: &mut Columns) {
        let names = columns.names;
        let is_unitless = self.durations.iter().all(|column| column.unit.is_none());
        let may_be_time = |&at: &usize| match columns.meanings[at] {
            _ if self.uses(at) || names[at].is_empty() || !columns.mostly(at, is_number) => false,
            Meaning::Unknown => is_unitless && !columns.counts_rows(at),
            Meaning::Duration { .. } | Meaning::Subject => true,
            _ => moment(&names[at]).is_some(),
        };
        let others = listed((0..names.len()).filter(may_be_time).map(|at| &names[at]));
        let read = self.durations.iter().take(12).map(|column| match column.since {
            Some(start) => {
                format!("{} less {}", excerpt(&names[column.index]), excerpt(&names[start]))
            }
            None => excerpt(&names[column.index]),
        });
        let read = format!("read durations from {}", Vec::from_iter(read).join(", "));
        if columns.options.time_column.is_some() || columns.is_known {
        } else if !others.is_empty() {
            columns.note(format!("{read}, and not from {others}"));
        } else if self.has_spans() {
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
        self.is_text(column)
            || self.is_duration(column)
            || self.is_clock_reading(column)
            || counts.contains(&Some(column))
    }

    /// Whether a column is used as text, even where it holds numbers.
    pub fn is_text(&self, column: usize) -> bool {
        let others = [self.unit, self.replicate, self.point, self.date, self.only.map(|it| it.0)];
        self.is_key(column) || others.contains(&Some(column))
    }

    /// Keeps the durations that `is_apart` holds for from joining another table's series.
    pub fn name_durations(&mut self, is_apart: impl Fn(&String) -> bool) {
        for column in self.durations.iter_mut().filter(|column| column.subject.is_empty()) {
            if is_apart(&self.names[column.index]) {
                column.subject.clone_from(&self.names[column.index]);
            }
        }
    }

    /// Why a row may be a total with no label: it has nothing where the others have a time of day or
    /// a count, and nor has any of the rows `below`.
    #[inline]
    pub fn doubt_about_total<'a, Rows: Iterator<Item = Vec<String>>>(
        &self,
        cell: impl Fn(usize) -> &'a str,
        below: impl FnOnce() -> Rows,
    ) -> Option<String> {
        let is_numbered = |cell: &str| cell.contains(char::is_numeric);
        let at = self.numbered.filter(|&at| !is_numbered(cell(at)))?;
        let is_total = (0..self.names.len()).any(|at| is_number(cell(at)))
            && !is_total(cell(0), |_| false)
            && !below().take(20).any(|row| is_numbered(&row[at]));
        let name = excerpt(&self.names[at]);
        is_total.then(|| format!("it ends its table and has no {name}, so it may be a total"))
    }

    /// The series of one of a row's durations. Its key `cells` end with its comment mark.
    fn key(&self, cells: &[String], duration: usize) -> Key {
        let key = |cells: &[String]| self.plain_key(cells, &self.durations[duration]);
        let mut cells = cells.to_vec();
        let mark = cells.pop().unwrap_or_default();
        let uncommented = (!mark.is_empty()).then(|| Box::new(key(&cells)));
        if let Some(first) = self.keys.iter().position(|key| key.0 == 0) {
            cells[first].insert_str(0, &mark);
        }
        Key { uncommented, ..key(&cells) }
    }

    fn plain_key(&self, cells: &[String], column: &DurationColumn) -> Key {
        let (mut algorithm, mut operation, mut level) = (Vec::new(), "", "");
        let (mut names, mut labels) = (Vec::new(), Key::default());
        let cells = Vec::from_iter(cells.iter().map(|cell| plain_text(cell)));
        for ((index, meaning), cell) in self.keys.iter().zip(&cells) {
            let name = &self.names[*index];
            match meaning {
                _ if cell.is_empty() => {}
                Meaning::Algorithm => algorithm.push(cell.as_str()),
                Meaning::Operation => operation = cell,
                Meaning::Level => level = cell,
                // With no other name, a column of --group-by stands for it.
                Meaning::Name => {
                    names.push(cell.as_str());
                    labels.label(name, cell, Shown::WhereNeeded);
                }
                Meaning::Setting => labels.label(name, cell, Shown::Inferred),
                Meaning::Unknown => labels.label(name, cell, Shown::Undecided),
                _ => labels.label(name, cell, Shown::WhereItVaries),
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
        let (scheme, name) = (key::scheme(&algorithm.join(" "), level), names.join(" "));
        Key { name, labels: labels.labels, ..Key::new(&scheme, &format!("{operation} {subject}")) }
    }
}

fn is_firmwares_counter(name: &str) -> bool {
    normalised(name) == "runnumber"
}

/// The column that counts the cycles of the same calls as the table's one time.
fn cycles_column(columns: &Columns, chosen: &[DurationColumn]) -> Option<usize> {
    let [time] = chosen else { return None };
    let unit = Some(InputUnit::Cycles);
    let mut same = columns.with(Meaning::Duration { unit, subject: time.subject.clone() });
    let same = same.find(|&at| at != time.index && !has_factor(&columns.names[at]));
    columns.with(Meaning::LoggedCycles).next().or(same.filter(|_| !columns.has(Meaning::Per)))
}

/// The column that dates the rows: that of the commit, where there are several. A `timestamp` may
/// instead count from a boot, or give the time of day alone.
fn date_column(columns: &Columns, chosen: &[DurationColumn]) -> Option<usize> {
    let dates = (0..columns.names.len()).filter(|&at| {
        let Some(first) = columns.cells(at).next() else { return false };
        says(&columns.names[at], "date datum")
            || says(&columns.names[at], "timestamp ts datetime time at when day created committed")
                && chosen.iter().all(|duration| duration.index != at)
                && !matches!(columns.meanings[at], Meaning::Duration { unit: Some(_), .. })
                && Date::parse(first).is_some()
    });
    dates.min_by_key(|&at| !says(&columns.names[at], "commit committed committer"))
}
