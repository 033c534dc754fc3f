//! Which columns hold the durations, and in which unit.

use std::collections::BTreeSet;

use super::advice;
use super::columns::{Columns, DurationColumn};
use crate::ingest::meaning::{is_set_time, unit_despite_factor};
use crate::ingest::number::is_number;
use crate::ingest::variation::Variation;
use crate::ingest::{InputUnit, Meaning, ReadError, excerpt, key, listed};
use crate::schemes::spelling::{is_among, normalised, words};
use crate::schemes::{operations_in, scheme_in};

/// The columns of durations, with their units. Some may be `known` from the table's shape.
pub(super) fn choose(
    columns: &mut Columns,
    known: Option<Vec<DurationColumn>>,
) -> Result<Vec<DurationColumn>, ReadError> {
    refuse_tables_side_by_side(columns)?;
    let mut chosen = match (&columns.options.time_column, known) {
        (Some(name), _) => {
            let index = columns.named(name, "--time-column")?;
            columns.learnt.extend(advice::doubt_about(columns, index));
            vec![as_duration(columns, index)]
        }
        (None, Some(known)) => known,
        (None, None) => infer(columns).and_then(|found| under_one_name_each(found, columns))?,
    };
    chosen.iter_mut().try_for_each(|column| settle_unit(column, columns))?;
    Ok(chosen)
}

/// Two tables side by side have an empty column between them. The second repeats a name of the
/// first, or has times and names of its own.
fn refuse_tables_side_by_side(columns: &Columns) -> Result<(), ReadError> {
    let names = columns.names;
    let is_gap = |&at: &usize| names[at].is_empty() && columns.cells(at).next().is_none();
    let is_time = |at: usize| columns.meanings[at].is_time();
    let first_time = (0..names.len()).find(|&at| is_time(at)).unwrap_or(names.len());
    let Some(gap) = (first_time..names.len()).find(is_gap) else { return Ok(()) };
    let repeats = |at: usize| !names[at].is_empty() && names[..gap].contains(&names[at]);
    let mut right = gap..names.len();
    if right.clone().any(repeats)
        || right.clone().any(is_time) && right.any(|at| columns.is_text(at))
    {
        let reason =
            "it has two tables side by side; put one below the other, or save each as a file";
        return Err(columns.ambiguous(reason.into()));
    }
    Ok(())
}

/// A header of several rows names each group of columns once, above its first. The rows below it
/// say what each column is, and that may be anything.
fn under_one_name_each(
    found: Vec<DurationColumn>,
    columns: &Columns,
) -> Result<Vec<DurationColumn>, ReadError> {
    let heads_a_group = |column: &DurationColumn| {
        let next = column.index + 1;
        columns.names.get(next).is_some_and(String::is_empty)
            && 2 * columns.values(next).len() > columns.values(column.index).len()
    };
    if found.iter().all(heads_a_group)
        && (found.len() > 1 || columns.meanings[found[0].index] == Meaning::Subject)
    {
        let name = excerpt(&columns.names[found[0].index]);
        return Err(columns.ambiguous(format!(
            "{name} stands above several columns of numbers; give each column one name, in one row"
        )));
    }
    Ok(found)
}

fn settle_unit(column: &mut DurationColumn, columns: &mut Columns) -> Result<(), ReadError> {
    let (options, name) = (columns.options, &columns.names[column.index]);
    let (named, note) =
        unit_despite_factor(name, column.unit, options).map_err(|why| columns.ambiguous(why))?;
    note.into_iter().for_each(|note| columns.note(note));
    if let Some((named, given)) = named.zip(options.unit).filter(|(a, b)| a != b) {
        let name = excerpt(name);
        if options.time_column.is_none() {
            let flag = advice::choices(columns, [column.index]);
            let insist = column.since.map_or(format!(", or add {flag} to insist"), |_| "".into());
            return Err(columns.ambiguous(format!(
                "column {name} is in {named} but --unit says {given}; drop --unit{insist}"
            )));
        }
        columns.note(format!("read {name} in {given}, as --unit says, and not in {named}"));
    }
    column.unit = options.unit.or(named);
    if let (None, [_, .., last]) = (column.unit, &words(&key::stem(columns.file))[..])
        && is_among(&last.text, "us ms ns cycles")
        && !columns.has(Meaning::Unit)
    {
        let unit = &last.text;
        column.unit = InputUnit::parse(unit);
        columns.note(format!("took the unit, {unit}, from the file's name (--unit gives another)"));
    }
    Ok(())
}

fn as_duration(columns: &Columns, index: usize) -> DurationColumn {
    let name = &columns.names[index];
    let (unit, subject) = match &columns.meanings[index] {
        Meaning::Duration { unit, subject } => (*unit, subject.clone()),
        Meaning::Subject => (None, name.clone()),
        _ => (advice::unit_of_other(name), String::new()),
    };
    DurationColumn { index, since: None, unit, subject }
}

fn is_of(column: &DurationColumn, subjects: &str) -> bool {
    is_among(&column.subject.to_lowercase(), subjects)
}

/// Every column that its name makes a duration, less those that are settings.
fn candidates(columns: &mut Columns) -> Vec<DurationColumn> {
    let series = columns.series();
    // Beside a column that is named for a scheme, other figures are those of other schemes.
    if columns.with(Meaning::Subject).any(|at| scheme_in(&columns.names[at]).is_some()) {
        let are_times = |&at: &usize| {
            columns.mostly(at, is_number)
                && columns.names[at].contains(char::is_alphabetic)
                && !columns.counts_rows(at)
                && columns.variation(at, &series) != Variation::Setting
        };
        for at in Vec::from_iter(columns.with(Meaning::Unknown).filter(are_times)) {
            columns.meanings[at] = Meaning::Subject;
        }
    }
    let is_duration = |column: &DurationColumn| match columns.meanings[column.index] {
        _ if columns.with(Meaning::Statistic).any(|at| columns.distinct(at).len() > 1) => false,
        _ if columns.has(Meaning::Aggregate) && columns.is_text(column.index) => false,
        // Beside a mean, a total is one more aggregate.
        Meaning::Duration { .. } if is_of(column, "total sum user system") => {
            !columns.has(Meaning::Aggregate) || columns.has(Meaning::Per)
        }
        Meaning::Value => columns.has(Meaning::Unit) || columns.options.unit.is_some(),
        ref other => other.is_time(),
    };
    let all = (0..columns.names.len()).map(|at| as_duration(columns, at)).filter(is_duration);
    // A time that was set, such as a network's delay, stands beside one that was measured.
    let is_set = |column: &DurationColumn| match columns.variation(column.index, &series) {
        Variation::Outcome => false,
        _ if is_set_time(&columns.names[column.index]) => true,
        Variation::Constant => false,
        Variation::Setting => {
            operations_in(&column.subject).is_empty()
                && 3 * columns.distinct(column.index).len() <= columns.rows.len()
        }
    };
    let (set, measured): (Vec<_>, Vec<_>) = all.partition(is_set);
    // The same time in two units may repeat in the coarser one.
    let is_restated = |one: &DurationColumn| measured.iter().any(|it| restates(columns, one, it));
    if measured.is_empty() || columns.is_firmware() || set.iter().any(is_restated) {
        let mut all = [set, measured].concat();
        all.sort_by_key(|column| column.index);
        return all;
    }
    set.iter().for_each(|column| columns.meanings[column.index] = Meaning::Unknown);
    measured
}

fn infer(columns: &mut Columns) -> Result<Vec<DurationColumn>, ReadError> {
    let mut found = candidates(columns);
    let (given, has_operation) = (columns.options.unit, columns.has(Meaning::Operation));
    let is_wide = !has_operation && found.iter().any(|it| !operations_in(&it.subject).is_empty());
    // Six values fall in order once in 720 times. Beside named operations, Arduino's clocks need
    // no proof.
    let is_clock = |column: &DurationColumn| {
        is_wide && is_among(&normalised(&columns.names[column.index]), "millis micros")
            || (column.subject.is_empty() || is_of(column, "wall clock total sys system host"))
                && !(columns.is_known
                    || columns.is_firmware()
                    || columns.has(Meaning::Per)
                    || columns.has(Meaning::Calls))
                && columns.rises(column.index, 5)
    };
    let preferences: [&dyn Fn(&DurationColumn) -> bool; 7] = [
        &|column| !columns.is_text(column.index),
        &|column| columns.cells(column.index).next().is_some() || !column.subject.is_empty(),
        &|column| !is_clock(column),
        &|column| column.unit.is_some(),
        &|column| given.is_some() && column.unit == given,
        &|column| columns.is_firmware() && column.index == 3,
        &|column| has_operation && column.subject.is_empty(),
    ];
    for prefers in preferences {
        if found.iter().any(prefers) {
            found.retain(prefers);
        }
    }
    let all = found.clone();
    found.retain(|column| !all.iter().any(|finer| restates(columns, column, finer)));

    let names = listed(found.iter().map(|column| &columns.names[column.index]));
    let subjects = BTreeSet::from_iter(found.iter().map(|column| &column.subject));
    let are_timers = found.iter().all(|column| is_of(column, "real cpu wall user sys system"));
    let rise = format!("{names} rises on every row, as a clock reading does");
    let flags = advice::choices(columns, found.iter().map(|column| column.index));
    match &found[..] {
        [] => return Err(columns.no_samples(advice::why_no_duration(columns))),
        [_, _, ..] if has_operation || are_timers || subjects.len() < found.len() => {
            return Err(columns.ambiguous(match found.iter().all(is_clock) {
                true => format!("each of {rise}; {}", advice::name_the_column(columns)),
                false => format!("{names} could each be the duration; choose with {flags}"),
            }));
        }
        // Along a history, times that rise on every row are a creep.
        [only] if is_clock(only) && columns.names.len() > 1 && !columns.has(Meaning::Point) => {
            let mut others = columns.with(Meaning::Unknown).chain(columns.with(Meaning::Other));
            let is_figure = |at| columns.mostly(at, is_number) && !columns.rises(at, 5);
            if others.any(is_figure) || columns.values(only.index)[0] > 1e9 {
                let remedy = advice::name_the_column(columns);
                return Err(columns.ambiguous(format!("{rise}; {remedy}")));
            }
        }
        _ => return Ok(found),
    }
    columns.note(format!("{rise}; it is read as sorted durations"));
    Ok(found)
}

/// Whether `column` is the time in `finer` again, in a coarser unit or in cycles.
fn restates(columns: &Columns, column: &DurationColumn, finer: &DurationColumn) -> bool {
    let mut pairs = columns.values(column.index).into_iter().zip(columns.values(finer.index));
    column.subject == finer.subject
        && match [column, finer].map(|column| column.unit.and_then(InputUnit::picoseconds)) {
            [Some(coarse), Some(fine)] => {
                coarse > fine
                    && pairs.all(|(value, exact)| (value - exact * fine / coarse).abs() < 1.0)
            }
            [coarse, fine] => coarse.is_none() && fine.is_some(),
        }
}
