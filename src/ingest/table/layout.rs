//! Which columns of a table label its samples, and which hold its numbers.

use super::classes::{self, CLASS};
use super::clock_readings;
use super::columns::{Columns, DurationColumn};
use crate::ingest::builder::{Builder, NO_LINE};
use crate::ingest::error::{ReadError, excerpt, listed, shell_word};
use crate::ingest::formats::{criterion, exported, google};
use crate::ingest::key::{self, Key, Shown};
use crate::ingest::limits;
use crate::ingest::log_line::setting;
use crate::ingest::meaning::{Meaning, has_factor, is_batch_size};
use crate::ingest::number::{self, is_number};
use crate::ingest::options::{DecimalMark, ReadOptions};
use crate::ingest::units::InputUnit;
use crate::model::{Date, WarningKind, plain_text};
use crate::schemes::spelling::{is_among, squashed, words};

#[derive(Default)]
pub(in crate::ingest) struct Layout {
    pub names: Vec<String>,
    /// Each column that is an algorithm, an operation, a level or a label.
    pub keys: Vec<(usize, Meaning)>,
    /// Those that a sound row cannot leave empty.
    pub(super) required: Vec<usize>,
    /// None, for a table that is passed over.
    pub(super) durations: Vec<DurationColumn>,
    /// The label that each of their names is a value of, where they are classes.
    class_label: Option<String>,
    pub(super) run: Option<usize>,
    pub(super) iterations: Option<usize>,
    /// The cycle counter's readings, where the table's one duration is a time.
    pub(super) cycles: Option<usize>,
    pub(super) calls: Option<usize>,
    pub(super) position: Option<usize>,
    /// Google Benchmark's column of names, some of which mark aggregates.
    pub(super) benchmark: Option<usize>,
    pub unit: Option<usize>,
    pub replicate: Option<usize>,
    pub point: Option<usize>,
    /// The date of each point, where a history is read.
    pub(super) date: Option<usize>,
    /// `None` until the user or a number settles it.
    pub(super) decimal: Option<DecimalMark>,
    /// The mark that the delimiter implies.
    pub(super) usual_decimal: Option<DecimalMark>,
}

impl Layout {
    /// `rows` are the table's first.
    pub fn new(
        names: &[String],
        rows: &[Vec<String>],
        usual_decimal: DecimalMark,
        builder: &mut Builder,
    ) -> Result<Self, ReadError> {
        limits::COLUMNS.check(names.len(), builder.file())?;
        let mut columns = Columns::new(names, rows);
        let known = exported::meanings(names).inspect(|_| builder.is_export = true);
        let known = known.or_else(|| criterion::meanings(names));
        let is_inferred = known.is_none();
        columns.meanings = known.unwrap_or(columns.meanings);
        let round = exported::round_column(names).filter(|_| builder.is_export);
        builder.is_in_rounds |= round.is_some();
        let replicate = round.or(names.iter().position(|name| builder.options.is_replicate(name)));
        replicate.into_iter().for_each(|index| columns.meanings[index] = Meaning::Replicate);
        let point = names.iter().position(|name| builder.options.is_point(name));
        point.into_iter().for_each(|index| columns.meanings[index] = Meaning::Point);
        let options = builder.options;
        let benchmark = google::settle_csv(names, rows, &mut columns.meanings, builder)?;
        let class = classes::settle_column(&mut columns, options);
        let is_open = is_inferred && options.time_column.is_none();
        let spans = is_open.then(|| clock_readings::settle(&mut columns, options.unit)).flatten();
        let may_be_classes =
            class.is_none() && is_open && spans.iter().flatten().all(|it| it.since.is_none());
        let side_by_side = options
            .classes
            .as_ref()
            .filter(|_| may_be_classes)
            .and_then(|_| classes::side_by_side(&columns));
        let class_label = side_by_side.as_ref().and(options.classes.clone());
        builder.source.record.has_class_columns |= class_label.is_some();
        let durations = columns.durations(side_by_side.or(spans), builder)?;
        durations.iter().for_each(|column| columns.meanings[column.index] = Meaning::Other);
        let mut keys = key_columns(&columns, is_inferred, builder)?;
        let is_asked_for = |&index: &usize| {
            (options.is_across(&names[index]) || class == Some(index))
                && replicate != Some(index)
                && durations.iter().all(|column| column.index != index)
                && keys.iter().all(|key| key.0 != index)
        };
        keys.extend((0..names.len()).find(is_asked_for).map(|index| (index, Meaning::Label)));
        let is_free =
            |&index: &usize| !columns.is_text(index) && keys.iter().all(|key| key.0 != index);
        // With two counters, such as a run and a sample within it, neither need be unique.
        let counters = columns.with(Meaning::Run).filter(is_free);
        let counters = Vec::from_iter(counters.filter(|&index| columns.mostly(index, |_| true)));
        let firmware_counter =
            counters.iter().find(|&&index| squashed(&names[index]) == "runnumber");
        builder.counts_from_one |= firmware_counter.is_some();
        let is_required = |(index, meaning): &&(usize, Meaning)| {
            matches!(meaning, Meaning::Algorithm | Meaning::Operation)
                && !columns.distinct(*index).is_empty()
        };
        let numbers = durations.iter().flat_map(|column| columns.cells(column.index));
        let are_cycles = durations.iter().all(|column| column.unit == Some(InputUnit::Cycles));
        let all_cells = rows.iter().flatten().map(String::as_str);
        let mut layout = Self {
            names: names.to_vec(),
            class_label,
            benchmark,
            required: keys.iter().filter(is_required).map(|key| key.0).collect(),
            run: firmware_counter.or(counters.first().filter(|_| counters.len() == 1)).copied(),
            iterations: columns
                .with(Meaning::Iterations)
                .find(is_free)
                .filter(|_| !is_inferred || !columns.has(Meaning::Unit)),
            cycles: cycles_column(&columns, &durations, builder.is_export),
            date: options.along.as_ref().and_then(|_| date_column(&columns, &durations)),
            calls: columns.with(Meaning::Calls).next(),
            position: columns.with(Meaning::Position).next(),
            unit: columns.with(Meaning::Unit).next(),
            replicate,
            point,
            decimal: (builder.options.decimal).or_else(|| {
                number::decimal_mark(numbers.collect(), all_cells, usual_decimal, are_cycles)
            }),
            usual_decimal: Some(usual_decimal),
            keys,
            durations,
        };
        if !builder.is_export {
            layout.explain(&columns, builder);
            if let Some(index) = class {
                layout.names[index] = options.classes.as_deref().unwrap_or(CLASS).into();
            }
        }
        Ok(layout)
    }

    pub fn is_key(&self, column: usize) -> bool {
        self.keys.iter().any(|key| key.0 == column)
    }

    pub fn is_duration(&self, column: usize) -> bool {
        self.durations.iter().any(|duration| duration.index == column)
    }

    /// Keeps the durations that `is_apart` holds for from joining another table's series.
    pub fn name_durations(&mut self, is_apart: impl Fn(&String) -> bool) {
        for column in self.durations.iter_mut().filter(|column| column.subject.is_empty()) {
            if is_apart(&self.names[column.index]) {
                column.subject.clone_from(&self.names[column.index]);
            }
        }
    }

    /// Whether a column is the start or the end of a duration.
    pub fn is_clock_reading(&self, column: usize) -> bool {
        let mut spans = self.durations.iter().filter_map(|end| Some([end.since?, end.index]));
        spans.any(|span| span.contains(&column))
    }

    /// How many columns the table begins with that are keys, if those are all its keys.
    pub fn leading_keys(&self) -> usize {
        let are_first = self.keys.iter().all(|key| key.0 < self.keys.len());
        if are_first { self.keys.len() } else { 0 }
    }

    /// Whether any use is made of a column.
    pub fn uses(&self, column: usize) -> bool {
        let counts = [self.run, self.iterations, self.cycles, self.calls, self.position];
        self.is_text(column)
            || self.is_duration(column)
            || self.is_clock_reading(column)
            || counts.contains(&Some(column))
    }

    /// Whether a column is used as text, even where it holds numbers.
    pub fn is_text(&self, column: usize) -> bool {
        self.is_key(column)
            || [self.unit, self.replicate, self.point, self.date].contains(&Some(column))
    }

    /// The series of one of a row's durations. Its key `cells` end with its comment mark.
    pub(super) fn key(&self, cells: &[String], duration: usize, options: &ReadOptions) -> Key {
        let shown = if options.group_by.is_empty() { Shown::WhereItVaries } else { Shown::Always };
        let key = |cells: &[String]| self.plain_key(cells, &self.durations[duration], shown);
        let mut cells = cells.to_vec();
        let mark = cells.pop().unwrap_or_default();
        let uncommented = (!mark.is_empty()).then(|| Box::new(key(&cells)));
        if let Some(first) = self.keys.iter().position(|key| key.0 == 0) {
            cells[first].insert_str(0, &mark);
        }
        Key { uncommented, ..key(&cells) }
    }

    fn plain_key(&self, cells: &[String], column: &DurationColumn, shown: Shown) -> Key {
        let (mut algorithm, mut operation, mut level) = (Vec::new(), "", "");
        let (mut names, mut labels) = (Vec::new(), Key::default());
        let cells = Vec::from_iter(cells.iter().map(|cell| plain_text(cell)));
        for ((index, meaning), cell) in
            self.keys.iter().zip(&cells).filter(|(_, cell)| !cell.is_empty())
        {
            match meaning {
                Meaning::Algorithm => algorithm.push(cell.as_str()),
                // With no other name, a column of --group-by stands for it.
                Meaning::Name => {
                    names.push(cell.as_str());
                    labels.label(&self.names[*index], cell, Shown::WhereNeeded);
                }
                Meaning::Operation => operation = cell,
                Meaning::Level => level = cell,
                _ => labels.label(&self.names[*index], cell, shown),
            }
        }
        let mut subject = column.subject.as_str();
        if let Some(label) = &self.class_label {
            labels.label(label, &self.names[column.index], shown);
        } else if self.durations.len() > 1 && subject.is_empty() {
            subject = &self.names[column.index];
        } else if self.durations.len() == 1 && !operation.is_empty() {
            // Another table may time something else of the same operations.
            labels.label("measure", std::mem::take(&mut subject), Shown::WhereNeeded);
        }
        let scheme = key::scheme(&algorithm.join(" "), level);
        let name = names.join(" ");
        Key { name, labels: labels.labels, ..Key::new(&scheme, &format!("{operation} {subject}")) }
    }

    /// Says what was made of each column, unless they are the firmware's own.
    fn explain(&self, columns: &Columns, builder: &mut Builder) {
        for (index, name) in self.names.iter().enumerate() {
            let (values, n) =
                (Vec::from_iter(columns.distinct(index)), columns.cells(index).count());
            let (shown, is_key) = (excerpt(name), self.is_key(index));
            let is_batch = is_batch_size(name);
            if let ([only], true) = (&values[..], is_key) {
                setting(name, only).into_iter().for_each(|said| builder.log(NO_LINE, said));
            } else if (is_batch || self.iterations == Some(index) && values.len() == 1 && n > 4)
                && values != ["1"]
            {
                let message = match self.calls == Some(index) {
                    true => format!(
                        "each sample is the mean of {shown} calls, and batch means hide tails"
                    ),
                    false => format!(
                        "if {shown} is a batch size, each sample is a batch's total or mean, and batch means hide tails"
                    ),
                };
                builder.warn(WarningKind::BatchMeans, message);
            } else if !is_key
                && columns.meanings[index] == Meaning::Unknown
                && (columns.is_text(index) || columns.is_setting(index))
                && (2..=n / 3).contains(&values.len())
            {
                builder.note(format!(
                    "rows with different {shown} are pooled; --group-by {} separates them",
                    shell_word(name)
                ));
            }
        }
        let cells = self.durations.iter().flat_map(|column| columns.cells(column.index));
        // Three decimals are the rule in milliseconds, and worth a word in any finer unit.
        let is_coarse =
            |column: &DurationColumn| column.unit.and_then(InputUnit::picoseconds) > Some(1e6);
        let note = number::decimal_note(self.decimal, cells, self.durations.iter().all(is_coarse));
        note.filter(|_| builder.options.decimal.is_none())
            .into_iter()
            .for_each(|note| builder.note(note));
        if columns.is_firmware() && self.is_duration(3) && self.keys.len() == 3
            || self.names == ["duration"]
        {
            return;
        }
        let durations = self.durations.iter().take(12).map(|column| {
            excerpt(&self.names[column.index])
                + &column
                    .since
                    .map_or(String::new(), |at| format!(" less {}", excerpt(&self.names[at])))
                + &column.unit.map_or(String::new(), |unit| format!(" in {unit}"))
        });
        let unused =
            self.names.iter().enumerate().filter(|(at, name)| !self.uses(*at) && !name.is_empty());
        let parts = [
            ("read durations from", Vec::from_iter(durations).join(", ")),
            (", in series by", listed(self.keys.iter().map(|key| &self.names[key.0]))),
            (", in replicates by", listed(self.replicate.map(|index| &self.names[index]))),
            (", at points by", listed(self.point.map(|index| &self.names[index]))),
            (", in the order of", listed(self.date.map(|index| &self.names[index]))),
            ("; not used:", listed(unused.map(|(_, name)| name))),
        ];
        let parts = parts.iter().filter(|(_, names)| !names.is_empty());
        builder.note(String::from_iter(parts.map(|(lead, names)| format!("{lead} {names}"))));
    }
}

/// The column that counts the cycles of the same calls as the table's one time.
fn cycles_column(columns: &Columns, chosen: &[DurationColumn], is_export: bool) -> Option<usize> {
    let [time] = chosen else { return None };
    let in_cycles =
        Meaning::Duration { unit: Some(InputUnit::Cycles), subject: time.subject.clone() };
    (0..columns.names.len()).find(|&at| match is_export {
        true => columns.names[at].eq_ignore_ascii_case(exported::CYCLES),
        false => columns.meanings[at] == in_cycles && !has_factor(&columns.names[at]),
    })
}

/// The column that dates the rows: that of the commit, where there are several. A `timestamp` may
/// instead count from a boot, or give the time of day alone.
fn date_column(columns: &Columns, chosen: &[DurationColumn]) -> Option<usize> {
    let says = |at: usize, list| words(&columns.names[at]).iter().any(|w| is_among(&w.text, list));
    let dates = (0..columns.names.len()).filter(|&at| {
        let Some(first) = columns.cells(at).next() else { return false };
        says(at, "date datum")
            || says(at, "timestamp ts datetime time at when day created committed")
                && chosen.iter().all(|duration| duration.index != at)
                && !matches!(columns.meanings[at], Meaning::Duration { unit: Some(_), .. })
                && Date::parse(first).is_some()
    });
    dates.min_by_key(|&at| !says(at, "commit committed committer"))
}

fn key_columns(
    columns: &Columns,
    is_inferred: bool,
    builder: &Builder,
) -> Result<Vec<(usize, Meaning)>, ReadError> {
    use Meaning::{Algorithm, Label, Level, Name, Operation};
    let mut keys: Vec<(usize, Meaning)> = Vec::new();
    let wishes: [(Meaning, &[Meaning]); 5] = [
        (Algorithm, &[Algorithm]),
        (Operation, &[Operation]),
        (Level, &[Level]),
        (Name, &[Operation, Algorithm]),
        (Label, &[]),
    ];
    for (meaning, wished) in wishes {
        for index in columns.with(meaning) {
            let free = wished.iter().find(|&wish| keys.iter().all(|(_, taken)| taken != wish));
            // A number that changes on most rows, such as a message's length, describes its row.
            let rows = columns.rows.len();
            let describes = is_inferred
                && rows >= 6
                && columns.distinct(index).len() * 2 > rows
                && columns.mostly(index, is_number);
            keys.extend(free.cloned().or((!describes).then_some(Label)).map(|part| (index, part)));
        }
    }
    let is_named =
        keys.iter().any(|(_, part)| matches!(part, Algorithm | Operation)) || !is_inferred;
    for name in &builder.options.group_by {
        let index = columns.named(name, "--group-by", builder)?;
        keys.retain(|(taken, part)| *taken != index || is_named && *part != Label);
        if keys.iter().all(|(taken, _)| *taken != index) {
            keys.push((index, if is_named { Label } else { Meaning::Name }));
        }
    }
    Ok(keys)
}
