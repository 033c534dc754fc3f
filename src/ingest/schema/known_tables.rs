//! Tables that a known program writes. Their columns have fixed meanings.

use super::columns::Columns;
use super::exported;
use crate::ingest::meaning::is_google_aggregate;
use crate::ingest::{InputUnit, Meaning, Meta, ReadError};
use crate::schemes::spelling::normalised;

pub(in crate::ingest) const GOOGLE_AGGREGATES_ONLY: &str = "aggregates only, no raw samples; run it \
    again with --benchmark_repetitions=N and --benchmark_report_aggregates_only=false (and no \
    --benchmark_display_aggregates_only if you save standard output)";

/// A column, and the test of its cell that a row must pass to be a sample.
pub(super) type RowFilter = (usize, fn(&str) -> bool);

/// Gives the columns their meanings, if the table is a known one.
pub(super) fn apply(columns: &mut Columns) -> Result<Option<RowFilter>, ReadError> {
    let names = Vec::from_iter(columns.names.iter().map(|name| normalised(name)));
    let column = |wanted: &str| names.iter().position(|name| name == wanted);
    let has = |wanted: &str| wanted.split(' ').all(|name| column(name).is_some());
    let (meanings, only): (Vec<Meaning>, Option<RowFilter>) = if let Some(meanings) =
        exported::meanings(columns.names)
    {
        (meanings, None)
    } else if has("iterationcount samplemeasuredvalue") || has("iterationcount sampletimenanos") {
        (names.iter().map(|name| of_criterion(name)).collect(), None)
    } else if let Some(name) =
        column("name").filter(|_| has("iterations realtime cputime timeunit"))
    {
        if columns.cells(name).next().is_some() && columns.cells(name).all(is_google_aggregate) {
            return Err(columns.no_samples(GOOGLE_AGGREGATES_ONLY));
        }
        let meanings = names.iter().zip(&columns.meanings).map(|(name, own)| of_google(name, own));
        (meanings.collect(), Some((name, |name| !is_google_aggregate(name))))
    } else if let Some(stage) =
        column("measurementiterationstage").filter(|_| has("measurementvalue"))
    {
        let meanings = names.iter().map(|name| of_benchmark_dot_net(name));
        (meanings.collect(), Some((stage, |stage| stage.eq_ignore_ascii_case("result"))))
    } else {
        return Ok(None);
    };
    if only.is_some() {
        columns.learnt.push(Meta::Batch(f64::INFINITY));
    }
    (columns.meanings, columns.is_known) = (meanings, true);
    Ok(only)
}

fn time_in(unit: Option<InputUnit>) -> Meaning {
    Meaning::Duration { unit, subject: String::new() }
}

/// criterion's `raw.csv`. Its `value` is a benchmark's input.
fn of_criterion(name: &str) -> Meaning {
    match name {
        "group" => Meaning::Algorithm,
        "function" => Meaning::Operation,
        "value" => Meaning::Label,
        "samplemeasuredvalue" => Meaning::Value,
        "sampletimenanos" => time_in(Some(InputUnit::Nanoseconds)),
        "unit" => Meaning::Unit,
        "iterationcount" => Meaning::Per,
        _ => Meaning::Other,
    }
}

/// Google Benchmark's CSV. A user's counter may be named like a duration, and as in its JSON, a
/// `label` names no series.
fn of_google(name: &str, by_name: &Meaning) -> Meaning {
    match name {
        "realtime" => time_in(None),
        _ if name != "label" && by_name.describes_rows() => by_name.clone(),
        _ => Meaning::Other,
    }
}

/// BenchmarkDotNet's `-measurements.csv`. Its rows of the stage `Result` are its samples, with the
/// overhead taken off.
fn of_benchmark_dot_net(name: &str) -> Meaning {
    match name {
        "target" => Meaning::Name,
        "params" | "jobid" | "jobruntime" => Meaning::Label,
        "measurementlaunchindex" => Meaning::Replicate,
        "measurementvalue" => time_in(Some(InputUnit::Nanoseconds)),
        _ => Meaning::Other,
    }
}
