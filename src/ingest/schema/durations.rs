//! Which columns hold the durations, and in which unit.

use super::advice;
use super::columns::{Columns, DurationColumn};
use crate::ingest::{factor::unit_despite_factor, meaning::is_set_time, prelude::*};

/// The columns of durations, with their units. Some may be `known` from the table's shape.
pub fn choose(
    columns: &mut Columns,
    known: Option<Vec<DurationColumn>>,
) -> Result<Vec<DurationColumn>> {
    refuse_tables_side_by_side(columns)?;
    let mut chosen = match (&columns.options.time_column, known) {
        (Some(name), _) => {
            let index = columns.named(name, "--time-column")?;
            columns.learnt.extend(advice::doubt_about(columns, index));
            vec![as_duration(columns, index)]
        }
        (None, Some(known)) => known,
        (None, None) => infer(columns)?,
    };
    chosen.iter_mut().try_for_each(|column| settle_unit(column, columns))?;
    Ok(chosen)
}

/// Two tables side by side have an empty column between them. The second repeats a name of the
/// first, or has times and names of its own.
fn refuse_tables_side_by_side(columns: &Columns) -> Result {
    let names = columns.names;
    let is_gap = |&at: &usize| names[at].is_empty() && columns.cells(at).next().is_none();
    let is_time = |at: usize| columns.meanings[at].is_time();
    let Some(gap) = columns.all().skip_while(|&at| !is_time(at)).find(is_gap) else {
        return Ok(());
    };
    let any_right = |test: &dyn Fn(usize) -> bool| (gap..names.len()).any(test);
    let repeats = any_right(&|at| !names[at].is_empty() && names[..gap].contains(&names[at]));
    let reason = "it has two tables side by side; put one below the other, or save each as a file";
    let is_second = repeats || any_right(&is_time) && any_right(&|at| columns.is_text(at));
    if is_second { Err(Ambiguous(reason.into())) } else { Ok(()) }
}

/// A header of several rows names each group of columns once, above its first. The rows below it
/// say what each column is, and that may be anything.
fn head_groups(found: &[DurationColumn], columns: &Columns) -> bool {
    let heads_a_group = |&DurationColumn { index, .. }| {
        columns.names.get(index + 1).is_some_and(String::is_empty)
            && 2 * columns.values(index + 1).len() > columns.values(index).len()
    };
    (found.len() > 1 || columns.meanings[found[0].index] == Meaning::Subject)
        && found.iter().all(heads_a_group)
}

fn settle_unit(column: &mut DurationColumn, columns: &mut Columns) -> Result {
    let (options, name) = (columns.options, &columns.names[column.index]);
    let named = unit_despite_factor(name, column.unit, options, |note| columns.note(note))?;
    if let Some((named, given)) = named.zip(options.unit).filter(|(a, b)| a != b) {
        let (name, flag) = (excerpt(name), advice::choices(columns, [column.index]));
        let insist = column.since.map_or(format!(", or add {flag} to insist"), |_| "".into());
        if options.time_column.is_none() {
            let clash = format!("column {name} is in {named} but --unit says {given}");
            return Err(Ambiguous(format!("{clash}; drop --unit{insist}")));
        }
        columns.note(format!("read {name} in {given}, as --unit says, and not in {named}"));
    }
    column.unit = options.unit.or(named);
    let last = words(&key::stem(columns.file)).into_iter().skip(1).last().map(|word| word.text);
    let unit = last.filter(|word| is_among(word, "us ms ns cycles") && !columns.has(Meaning::Unit));
    if let (None, Some(unit)) = (column.unit, unit) {
        column.unit = InputUnit::parse(&unit);
        columns.note(format!("took the unit, {unit}, from the file's name (--unit gives another)"));
    }
    Ok(())
}

fn as_duration(columns: &Columns, index: usize) -> DurationColumn {
    let name = &columns.names[index];
    let (unit, subject) = match &columns.meanings[index] {
        Meaning::Duration(unit, subject) => (*unit, subject.clone()),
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
    let (has_mean, has_per) = (columns.has(Meaning::Aggregate), columns.has(Meaning::Per));
    let are_statistics = columns.with(Meaning::Statistic).any(|at| columns.distinct(at).len() > 1);
    let all = columns.all().filter(|&at| columns.is_time(at) && !are_statistics);
    let mut all = Vec::from_iter(all.map(|at| as_duration(columns, at)));
    // Beside a mean, a total is one more aggregate. Where each row sums up a series, so is any time
    // that is not an operation's: it may be the whole run's.
    let rows_sum_up =
        !advice::named_typical_times(columns).is_empty() && columns.has_one_row_a_series();
    let is_aggregate = |column: &DurationColumn| {
        let is_of_the_run = rows_sum_up && operations_in(&column.subject).is_empty();
        !has_per && (is_of_the_run || is_of(column, "total sum user system"))
    };
    all.retain(|column| !has_mean || !columns.is_text(column.index) && !is_aggregate(column));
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
    let (set, measured): (Vec<_>, Vec<_>) = all.iter().cloned().partition(is_set);
    // The same time in two units may repeat in the coarser one.
    let is_restated = |one: &DurationColumn| measured.iter().any(|it| restates(columns, one, it));
    if measured.is_empty() || columns.is_firmware() || set.iter().any(is_restated) {
        return all;
    }
    set.iter().for_each(|column| columns.meanings[column.index] = Meaning::Unknown);
    measured
}

/// Keeps the columns that pass `test`, if any does.
pub fn prefer(found: &mut Vec<DurationColumn>, test: impl Fn(&DurationColumn) -> bool) {
    let any = found.iter().any(&test);
    found.retain(|column| !any || test(column));
}

fn infer(columns: &mut Columns) -> Result<Vec<DurationColumn>> {
    let mut found = candidates(columns);
    let (given, has_operation) = (columns.options.unit, columns.has(Meaning::Operation));
    let is_wide = !has_operation && found.iter().any(|it| !operations_in(&it.subject).is_empty());
    let are_totals = columns.has(Meaning::Per) || columns.has(Meaning::Calls);
    let may_be_clock = !(columns.is_known || columns.is_firmware() || are_totals);
    // Six values fall in order once in 720 times. Beside named operations, Arduino's clocks need
    // no proof.
    let is_clock = |it: &DurationColumn| {
        let is_plain = it.subject.is_empty() || is_of(it, "wall clock total sys system host");
        is_wide && is_among(&normalised(&columns.names[it.index]), "millis micros")
            || is_plain && may_be_clock && columns.rises(it.index, 5)
    };
    prefer(&mut found, |it| !columns.is_text(it.index));
    prefer(&mut found, |it| columns.cells(it.index).next().is_some() || !it.subject.is_empty());
    prefer(&mut found, |it| !is_clock(it));
    prefer(&mut found, |it| it.unit.is_some());
    prefer(&mut found, |it| given.is_some() && it.unit == given);
    prefer(&mut found, |it| columns.is_firmware() && it.index == 3);
    prefer(&mut found, |it| has_operation && it.subject.is_empty());
    let all = found.clone();
    found.retain(|column| !all.iter().any(|finer| restates(columns, column, finer)));

    let first = found.first().ok_or_else(|| NoSamples(advice::why_no_duration(columns)))?.index;
    let indices = found.iter().map(|column| column.index);
    let (names, flags) = (columns.listed(indices.clone()), advice::choices(columns, indices));
    let are_timers = found.iter().all(|column| is_of(column, "real cpu wall user sys system"));
    let are_rivals =
        has_operation || are_timers || grouped(&found, |it| &it.subject).len() < found.len();
    let rise = format!("{names} rises on every row, as a clock reading does");
    let (are_clocks, remedy) = (found.iter().all(is_clock), advice::name_the_column(columns));
    if found.len() > 1 && are_rivals && are_clocks {
        return Err(Ambiguous(format!("each of {rise}; {remedy}")));
    } else if found.len() > 1 && are_rivals {
        return Err(Ambiguous(format!("{names} could each be the duration; choose with {flags}")));
    } else if head_groups(&found, columns) {
        let (name, remedy) = (columns.shown(first), "give each column one name, in one row");
        return Err(Ambiguous(format!("{name} stands above several columns of numbers; {remedy}")));
    }
    // Along a history, times that rise on every row are a creep.
    if found.len() == 1 && are_clocks && columns.names.len() > 1 && !columns.has(Meaning::Point) {
        let is_figure = |at| columns.mostly(at, is_number) && !columns.rises(at, 5);
        let has_figures =
            columns.with(Meaning::Unknown).chain(columns.with(Meaning::Other)).any(is_figure);
        if has_figures || columns.values(first).first() > Some(&1e9) {
            return Err(Ambiguous(format!("{rise}; {remedy}")));
        }
        columns.note(format!("{rise}; it is read as sorted durations"));
    }
    Ok(found)
}

/// Whether `column` is the time in `finer` again, in a coarser unit or in cycles.
fn restates(columns: &Columns, column: &DurationColumn, finer: &DurationColumn) -> bool {
    let mut pairs = columns.values(column.index).into_iter().zip(columns.values(finer.index));
    match [column, finer].map(|column| column.unit.and_then(InputUnit::picoseconds)) {
        _ if column.subject != finer.subject => false,
        [Some(coarse), Some(fine)] => {
            coarse > fine && pairs.all(|(value, exact)| (value - exact * fine / coarse).abs() < 1.0)
        }
        [coarse, fine] => coarse.is_none() && fine.is_some(),
    }
}
