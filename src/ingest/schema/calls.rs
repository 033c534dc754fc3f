//! Counts beside a time: the attempts of a rejection loop, a setting, or the calls of a batch.

use super::advice;
use super::columns::{Columns, DurationColumn};
use crate::ingest::meaning::is_per_call;
use crate::ingest::variation::Variation;
use crate::ingest::{Meaning, ReadError, excerpt, listed, shell_word};
use crate::model::WarningKind;
use crate::schemes::spelling::{normalised, says};
use crate::schemes::{Looping, looping, operations_in};

/// A rejection loop runs this often less than once in ten million calls.
const LONGEST_LOOP: f64 = 100.0;

/// Refuses a time beside a count of calls, which may be their total or their mean, unless a flag
/// or its name says which.
pub(super) fn settle(columns: &mut Columns, durations: &[DurationColumn]) -> Result<(), ReadError> {
    if !columns.is_known && !columns.is_firmware() {
        for at in Vec::from_iter(columns.with(Meaning::Iterations)) {
            columns.meanings[at] = meaning_of_count(columns, at, durations);
        }
        // `loops` or `count` beside signing may count attempts too.
        for at in Vec::from_iter(columns.with(Meaning::Calls).filter(|_| is_signing(columns))) {
            if columns.distinct(at).len() > 2
                && meaning_of_count(columns, at, durations) == Meaning::Iterations
            {
                columns.meanings[at] = Meaning::Ignored;
            }
        }
    }
    let times = Vec::from_iter(durations.iter().map(|column| &columns.names[column.index]));
    let is_batch = |&at: &usize| counts_calls(columns, at, durations);
    let per = columns.with(Meaning::Per).next();
    let Some(at) = per.or_else(|| (0..columns.names.len()).find(is_batch)) else { return Ok(()) };
    let (count, is_per_call) =
        (excerpt(&columns.names[at]), times.iter().all(|it| is_per_call(it)));
    if per.is_none() && !is_per_call && columns.options.time_column.is_none() {
        return Err(columns.ambiguous(format!(
            "{} stands beside {count}, a count of calls; if it is their total, pass --per {}, and if \
             it is the time of one call, {}",
            listed(times),
            shell_word(&columns.names[at]),
            advice::choices(columns, durations.iter().map(|column| column.index))
        )));
    } else if columns.values(at).iter().any(|&calls| calls > 1.0) {
        let message = format!("each sample stands for {count} calls, and batch means hide tails");
        columns.warn(WarningKind::BatchMeans, message);
    }
    Ok(())
}

/// Whether the table or its file's name mentions signing.
fn is_signing(columns: &Columns) -> bool {
    let cells = (0..columns.names.len()).filter(|&at| columns.meanings[at].describes_rows());
    let cells = cells.flat_map(|at| columns.distinct(at));
    let mut names = columns.names.iter().map(String::as_str).chain([columns.file]).chain(cells);
    names.any(|name| operations_in(name).contains(&"sign"))
}

/// `iterations` and `K` count the attempts of a rejection loop only where they behave so.
fn meaning_of_count(columns: &Columns, at: usize, durations: &[DurationColumn]) -> Meaning {
    let (values, series) = (columns.values(at), columns.series());
    let subjects = Vec::from_iter(durations.iter().map(|column| &*column.subject)).join(" ");
    let name_of = |row: &Vec<String>| {
        let cells = (0..row.len()).filter(|&at| columns.meanings[at].describes_rows());
        cells.fold(subjects.clone(), |name, at| name + " " + &row[at])
    };
    let repeats =
        |rows: &&Vec<&Vec<String>>| rows[0][at].parse().is_ok_and(|count: f64| count > 1.0);
    let names = Vec::from_iter(series.iter().filter(repeats).map(|rows| name_of(rows[0])));
    let is_chosen = values.len() > 4 && columns.variation(at, &series) != Variation::Outcome;
    let is_k = normalised(&columns.names[at]) == "k";
    let is_loop = values.iter().all(|&count| count < LONGEST_LOOP)
        && names.iter().all(|name| looping(None, name) != Looping::No)
        && !(values.len() > 4 && values.is_sorted_by(|a, b| a < b))
        // Signing one message again and again repeats its count.
        && (!is_chosen || is_signing(columns) && (values.contains(&1.0) || is_k && columns.distinct(at).len() == 1));
    match () {
        _ if is_loop || values.iter().all(|&count| count <= 1.0) => Meaning::Iterations,
        _ if is_k => Meaning::Unknown,
        _ => Meaning::Calls,
    }
}

fn counts_calls(columns: &Columns, at: usize, durations: &[DurationColumn]) -> bool {
    let name = &columns.names[at];
    let is_total = durations.iter().any(|column| says(&columns.names[column.index], "total sum"));
    let is_named_so = match columns.meanings[at] {
        // `runs` may instead say how many rows each series has.
        Meaning::Calls if says(name, "runs samples trials") => {
            is_total || columns.series_at_each_point().iter().all(|rows| rows.len() == 1)
        }
        // `batch` may instead number the batches.
        Meaning::Unknown if normalised(name) == "batch" => {
            columns.values(at).iter().all(|&it| it > 1.0)
        }
        Meaning::Unknown => is_total && normalised(name) == "n",
        ref other => *other == Meaning::Calls,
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
