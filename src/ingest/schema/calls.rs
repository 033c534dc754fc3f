//! Counts beside a time: the attempts of a rejection loop, a setting, or the calls of a batch.

use super::advice;
use super::columns::{Columns, DurationColumn};
use crate::ingest::{meaning::is_per_call, prelude::*};
use crate::schemes::{Looping, looping};

/// A rejection loop runs this often less than once in ten million calls.
const LONGEST_LOOP: f64 = 100.0;

/// Refuses a time beside a count of calls, which may be their total or their mean, unless a flag
/// or its name says which.
pub(super) fn settle(columns: &mut Columns, durations: &[DurationColumn]) -> Result {
    let is_judged = !columns.is_known && !columns.is_firmware();
    for at in columns.all().filter(|_| is_judged) {
        columns.meanings[at] = match columns.meanings[at] {
            Meaning::Iterations if counts_attempts(columns, at, durations) => continue,
            Meaning::Iterations if normalised(&columns.names[at]) == "k" => Meaning::Unknown,
            Meaning::Iterations => Meaning::Calls,
            // `loops` or `count` beside signing may count attempts too.
            Meaning::Calls
                if is_signing(columns)
                    && columns.distinct(at).len() > 2
                    && counts_attempts(columns, at, durations) =>
            {
                Meaning::Ignored
            }
            _ => continue,
        };
    }
    let (times, per) = (durations.iter().map(|it| it.index), columns.with(Meaning::Per).next());
    let count = per.or_else(|| columns.all().find(|&at| counts_calls(columns, at, durations)));
    let Some((at, count)) = count.map(|at| (at, columns.shown(at))) else { return Ok(()) };
    let is_per_call = times.clone().all(|at| is_per_call(&columns.names[at]));
    if per.is_none() && !is_per_call && columns.options.time_column.is_none() {
        let (shown, flags) = (columns.listed(times.clone()), advice::choices(columns, times));
        return Err(advice::total_or_one_call(
            &shown,
            &count,
            &shell_word(&columns.names[at]),
            &flags,
        ));
    } else if columns.values(at).iter().any(|&calls| calls > 1.0) {
        let message = format!("each sample stands for {count} calls, and batch means hide tails");
        columns.learnt.push(Meta::Warning(WarningKind::BatchMeans, message));
    }
    Ok(())
}

/// Whether the table or its file's name mentions signing.
fn is_signing(columns: &Columns) -> bool {
    let cells = columns.all().filter(|&at| columns.meanings[at].describes_rows());
    let cells = cells.flat_map(|at| columns.distinct(at));
    let mut names = columns.names.iter().map(String::as_str).chain([columns.file]).chain(cells);
    names.any(|name| operations_in(name).contains(&"sign"))
}

/// `iterations` and `K` count the attempts of a rejection loop only where they behave so.
fn counts_attempts(columns: &Columns, at: usize, durations: &[DurationColumn]) -> bool {
    let (values, series) = (columns.values(at), columns.series());
    let subjects = Vec::from_iter(durations.iter().map(|column| &*column.subject)).join(" ");
    let name_of = |row: &Vec<String>| {
        let cells = (0..row.len()).filter(|&at| columns.meanings[at].describes_rows());
        cells.fold(subjects.clone(), |name, at| name + " " + &row[at])
    };
    let repeating = series.iter().filter(|rows| rows[0][at].parse().is_ok_and(|it: f64| it > 1.0));
    let may_loop =
        repeating.map(|rows| name_of(rows[0])).all(|it| looping(None, &it) != Looping::No);
    let is_chosen = values.len() > 4 && columns.variation(at, &series) != Variation::Outcome;
    let rises = values.len() > 4 && values.is_sorted_by(|a, b| a < b);
    // Signing one message again and again repeats its count.
    let is_one_k = normalised(&columns.names[at]) == "k" && columns.distinct(at).len() == 1;
    let may_repeat = is_signing(columns) && (values.contains(&1.0) || is_one_k);
    let most = values.iter().copied().fold(0.0, f64::max);
    most <= 1.0 || most < LONGEST_LOOP && may_loop && !rises && (!is_chosen || may_repeat)
}

fn counts_calls(columns: &Columns, at: usize, durations: &[DurationColumn]) -> bool {
    let name = normalised(&columns.names[at]);
    let is_total = durations.iter().any(|column| columns.says(column.index, "total sum"));
    let is_named_so = match &columns.meanings[at] {
        // `runs` may instead say how many rows each series has.
        Meaning::Calls if columns.says(at, "runs samples trials") => {
            is_total || columns.has_one_row_a_series()
        }
        // `batch` may instead number the batches.
        Meaning::Unknown if name == "batch" => columns.values(at).iter().all(|&it| it > 1.0),
        Meaning::Unknown => is_total && name == "n",
        other => *other == Meaning::Calls,
    };
    if !is_named_so || durations.iter().any(|column| column.index == at) {
        return false;
    }
    // A column that numbers the rows is a count of calls only if the times grow with it.
    let (calls, times) = (columns.values(at), columns.values(durations[0].index));
    let last = calls.iter().zip(&times).max_by(|a, b| a.0.total_cmp(b.0));
    let grows = || last.is_some_and(|(calls, time)| *time > times[0] * (calls + 1.0) / 2.0);
    calls.iter().any(|&count| count > 1.0) && (!columns.counts_rows(at) || grows())
}
