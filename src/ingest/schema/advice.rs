//! What to tell a user whose table has no column that is plainly the duration.
//!
//! A column is suggested only if its name says that it is a time.

use super::columns::Columns;
use crate::ingest::meaning::{is_rate, is_typical_time, names_a_moment, says_time};
use crate::ingest::prelude::*;

/// The unit in a name that is no plain duration's, such as `Time (us): mean`.
pub(super) fn unit_of_other(name: &str) -> Option<InputUnit> {
    let words = words(name);
    let units = words.iter().rev().enumerate().filter(|(at, word)| *at == 0 || word.text.len() > 1);
    units.filter(|_| !is_rate(name)).find_map(|(_, word)| InputUnit::parse(&word.text))
}

/// The flags that choose each of some columns, as a user would type them.
pub(super) fn choices(columns: &Columns, indices: impl IntoIterator<Item = usize>) -> String {
    let flag = |index: usize| format!("--time-column {}", shell_word(&columns.names[index]));
    Vec::from_iter(indices.into_iter().take(6).map(flag)).join(" or ")
}

pub(super) fn name_the_column(columns: &Columns) -> String {
    let names = listed(columns.names.iter().filter(|name| !name.is_empty()));
    let remedy = "name it with --time-column, and its unit with --unit";
    format!("if one of {names} holds the time of a call, {remedy}")
}

/// The refusal of a `time` beside a `count` of calls. `per` and `flags` settle it either way.
pub fn total_or_one_call(time: &str, count: &str, per: &str, flags: &str) -> Refusal {
    Ambiguous(format!(
        "{time} stands beside {count}, a count of calls; if it is their total, pass --per {per}, and \
         if it is the time of one call, {flags}"
    ))
}

/// The columns that hold a mean or a median of times.
pub(super) fn typical_times(columns: &Columns) -> Vec<usize> {
    let aggregates = columns.with(Meaning::Aggregate).filter(|_| !columns.has(Meaning::Statistic));
    aggregates.filter(|&at| is_typical_time(&columns.names[at])).collect()
}

/// Those of them whose names say that they are times, as `avg_ms` does and `avg_cpu` does not.
pub(super) fn named_typical_times(columns: &Columns) -> Vec<usize> {
    let is_time = |name| unit_of_other(name).is_some() || says_time(name);
    typical_times(columns).into_iter().filter(|&at| is_time(&columns.names[at])).collect()
}

pub(super) fn why_no_duration(columns: &Columns) -> String {
    let aggregates = columns.with(Meaning::Aggregate).chain(columns.with(Meaning::Statistic));
    let name_of = |at: usize| Some(&*columns.names[at]).filter(|name| !name.is_empty());
    let aggregates = listed(aggregates.filter_map(|at| name_of(at).or(columns.cells(at).next())));
    let rates = listed(columns.names.iter().filter(|name| is_rate(name)));
    let remedy = "have the benchmark print the time of each call";
    if !aggregates.is_empty() {
        let flags = choices(columns, named_typical_times(columns));
        let or = if flags.is_empty() { "" } else { ", or take each row as one batch mean with " };
        format!("aggregates only ({aggregates}), no raw samples; {remedy}{or}{flags}")
    } else if !rates.is_empty() {
        format!("no column is a duration, and rates such as {rates} are not read; {remedy}")
    } else {
        format!("no column is a duration, such as time_us; {}", name_the_column(columns))
    }
}

/// What the user should know of the column that `--time-column` chose.
pub(super) fn doubt_about(columns: &Columns, index: usize) -> Option<Meta> {
    let (name, shown) = (&columns.names[index], excerpt(&columns.names[index]));
    let is_named_so = columns.meanings[index] == Meaning::Other && names_a_moment(name);
    let may_rise = [Meaning::Point, Meaning::Per, Meaning::Calls, Meaning::Iterations];
    let rises = !may_rise.into_iter().any(|meaning| columns.has(meaning))
        && columns.rises(index, if is_named_so { 1 } else { 5 });
    let what = match is_rate(name) {
        true => "is a rate, so a larger figure is faster",
        _ if is_typical_time(name) => {
            let message =
                format!("each sample of {shown} stands for a batch, and batch means hide tails");
            return Some(Meta::Warning(WarningKind::BatchMeans, message));
        }
        _ => rises.then_some("rises from row to row, as a clock's reading does")?,
    };
    let message = format!("{shown} {what}; every result takes its values for durations");
    Some(Meta::Warning(WarningKind::NotDuration, message))
}
