//! Chooses the columns that hold durations.

use super::sample::Sample;
use crate::ingest::collector::Collector;
use crate::ingest::error::{excerpt, listed};
use crate::ingest::log_line::FIRMWARE_COLUMNS;
use crate::ingest::meaning::Meaning;
use crate::ingest::number::is_number;
use crate::ingest::{InputUnit, ReadError, naming};
use crate::model::spelling::{is_among, operations_in, squashed, words};

#[derive(Clone, Debug)]
pub(super) struct DurationColumn {
    pub index: usize,
    pub unit: Option<InputUnit>,
    /// The operation that its name gives, if any.
    pub subject: String,
}

/// A table's columns, as far as they are known.
pub(super) struct Columns<'a> {
    pub names: &'a [String],
    pub meanings: Vec<Meaning>,
    pub sample: &'a Sample,
}

impl Columns<'_> {
    pub fn with(&self, meaning: Meaning) -> impl Iterator<Item = usize> {
        (0..self.names.len()).filter(move |&index| self.meanings[index] == meaning)
    }

    pub fn has(&self, meaning: Meaning) -> bool {
        self.meanings.contains(&meaning)
    }

    /// Whether the table begins with the firmware's five columns, which need no guessing.
    pub fn is_firmware(&self) -> bool {
        self.names.get(..5).is_some_and(|names| names == &FIRMWARE_COLUMNS[..5])
    }

    /// The column that `flag` calls `name`, in any case and spacing.
    pub fn named(&self, name: &str, flag: &str, collector: &Collector) -> Result<usize, ReadError> {
        let exact = self.names.iter().position(|candidate| candidate == name);
        let loose =
            || self.names.iter().position(|candidate| squashed(candidate) == squashed(name));
        exact.or_else(loose).ok_or_else(|| {
            let names = listed(self.names);
            collector.no_samples(format!("no column `{name}` for {flag}; the columns are {names}"))
        })
    }

    fn listed(&self, durations: &[DurationColumn]) -> String {
        listed(durations.iter().map(|column| &self.names[column.index]))
    }

    fn as_duration(&self, index: usize) -> DurationColumn {
        let (unit, subject) = match &self.meanings[index] {
            Meaning::Duration { unit, subject } => (*unit, subject.clone()),
            Meaning::Subject => (None, self.names[index].clone()),
            _ => (
                words(&self.names[index]).last().and_then(|last| InputUnit::spelt(&last.text)),
                String::new(),
            ),
        };
        DurationColumn { index, unit, subject }
    }
}

pub(super) fn choose(
    columns: &Columns,
    collector: &mut Collector,
) -> Result<Vec<DurationColumn>, ReadError> {
    let options = collector.options;
    let mut chosen = match &options.time_column {
        Some(name) => vec![columns.as_duration(columns.named(name, "--time-column", collector)?)],
        None => infer(columns, collector)?,
    };
    for column in &mut chosen {
        let name = excerpt(&columns.names[column.index]);
        match (column.unit, options.unit) {
            (Some(named), Some(given)) if named != given && options.time_column.is_none() => {
                return Err(collector.ambiguous(format!(
                    "column {name} is in {named} but --unit says {given}; drop --unit, or add \
                     --time-column {name} to insist"
                )));
            }
            (Some(named), Some(given)) if named != given => {
                collector
                    .note(format!("read {name} in {given}, as --unit says, and not in {named}"));
            }
            _ => {}
        }
        column.unit = options.unit.or(column.unit);
        if column.unit.is_none() && !columns.has(Meaning::Unit) {
            column.unit = unit_in_file_name(collector);
        }
    }
    Ok(chosen)
}

fn unit_in_file_name(collector: &mut Collector) -> Option<InputUnit> {
    let words = words(&naming::stem(collector.file()));
    let [_, .., last] = &words[..] else { return None };
    let unit = InputUnit::spelt(&last.text).filter(|_| is_among(&last.text, "us ms ns cycles"))?;
    collector.note(format!("took the unit, {unit}, from the file's name (--unit gives another)"));
    Some(unit)
}

fn infer(columns: &Columns, collector: &mut Collector) -> Result<Vec<DurationColumn>, ReadError> {
    let sample = columns.sample;
    let is_duration = |&index: &usize| match &columns.meanings[index] {
        // Beside a mean, a total is one more aggregate.
        Meaning::Duration { subject, .. } if columns.has(Meaning::Aggregate) => {
            !is_among(&subject.to_lowercase(), "total sum user system")
        }
        Meaning::Duration { .. } | Meaning::Subject => true,
        _ => {
            let is_value = is_among(&squashed(&columns.names[index]), "value result measurement");
            is_value && (columns.has(Meaning::Unit) || collector.options.unit.is_some())
        }
    };
    let mut found: Vec<_> = (0..columns.names.len())
        .filter(is_duration)
        .map(|index| columns.as_duration(index))
        .collect();
    prefer(&mut found, |column| !sample.is_text(column.index));
    prefer(&mut found, |column| {
        sample.cells(column.index).next().is_some() || !column.subject.is_empty()
    });
    // Six values fall in order once in 720 times. Beside named operations, less proof will do.
    let is_wide = !columns.has(Meaning::Operation)
        && found.iter().any(|column| !operations_in(&column.subject).is_empty());
    let fewest_rises = if is_wide { 1 } else { 5 };
    let is_clock = |column: &DurationColumn| {
        let is_plain = column.subject.is_empty()
            || is_among(&column.subject.to_lowercase(), "wall clock total sys system host");
        is_plain && !columns.is_firmware() && sample.always_rises(column.index, fewest_rises)
    };
    prefer(&mut found, |column| !is_clock(column));
    prefer(&mut found, |column| column.unit.is_some());
    prefer(&mut found, |column| column.unit == collector.options.unit && column.unit.is_some());
    prefer(&mut found, |column| columns.is_firmware() && column.index == 3);
    if columns.has(Meaning::Operation) {
        prefer(&mut found, |column| column.subject.is_empty());
    }
    let all = found.clone();
    found.retain(|column| !all.iter().any(|other| restates(column, other, sample)));

    let repeats = |column: &DurationColumn| {
        found.iter().filter(|other| other.subject == column.subject).count() > 1
    };
    let are_timers = found
        .iter()
        .all(|column| is_among(&column.subject.to_lowercase(), "real cpu wall user sys system"));
    match &found[..] {
        [] => Err(refusal(columns, collector)),
        [_, _, ..]
            if columns.has(Meaning::Operation) || are_timers || found.iter().any(repeats) =>
        {
            let names = columns.listed(&found);
            Err(collector.ambiguous(format!(
                "{names} could each be the duration; choose with --time-column"
            )))
        }
        [only] if is_clock(only) && columns.names.len() > 1 => {
            let name = excerpt(&columns.names[only.index]);
            let measures_more = (0..columns.names.len()).any(|index| {
                index != only.index
                    && matches!(columns.meanings[index], Meaning::Unknown | Meaning::Other)
                    && sample.mostly(index, is_number)
            });
            let message = format!("{name} rises on every row, as a clock reading does");
            if measures_more || sample.values(only.index)[0] > 1e9 {
                return Err(
                    collector.ambiguous(format!("{message}; name the duration with --time-column"))
                );
            }
            collector.note(format!("{message}; it is read as sorted durations"));
            Ok(found)
        }
        _ => Ok(found),
    }
}

/// Whether `column` is the time in `finer` again, in a coarser unit or in cycles.
fn restates(column: &DurationColumn, finer: &DurationColumn, sample: &Sample) -> bool {
    let scales = [column, finer].map(|column| column.unit.and_then(InputUnit::picoseconds));
    column.subject == finer.subject
        && match scales {
            [None, Some(_)] => true,
            [Some(coarse), Some(fine)] if coarse > fine => {
                let mut pairs =
                    sample.values(column.index).into_iter().zip(sample.values(finer.index));
                pairs.all(|(value, exact)| (value - exact * fine / coarse).abs() < 1.0)
            }
            _ => false,
        }
}

/// Keeps the columns that pass `test`, unless none does.
fn prefer(columns: &mut Vec<DurationColumn>, test: impl Fn(&DurationColumn) -> bool) {
    if columns.iter().any(&test) {
        columns.retain(test);
    }
}

fn refusal(columns: &Columns, collector: &Collector) -> ReadError {
    let aggregates: Vec<_> =
        columns.with(Meaning::Aggregate).map(|index| &columns.names[index]).collect();
    collector.no_samples(if aggregates.is_empty() {
        format!(
            "no column is a duration, such as time_us, among {}; name one with --time-column, and \
             its unit with --unit",
            listed(columns.names)
        )
    } else {
        format!(
            "aggregates only ({}), no raw samples; have the benchmark print one row a run, or \
             name a column with --time-column to take its values as samples",
            listed(aggregates)
        )
    })
}
