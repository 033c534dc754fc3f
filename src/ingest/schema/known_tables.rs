//! Tables that a known program writes. Their columns have fixed meanings.

use super::{columns::Columns, exported};
use crate::ingest::{meaning::is_google_aggregate, prelude::*};

pub(in crate::ingest) const GOOGLE_AGGREGATES_ONLY: &str = "aggregates only, no raw samples; run it \
    again with --benchmark_repetitions=N and --benchmark_report_aggregates_only=false (and no \
    --benchmark_display_aggregates_only if you save standard output)";

/// A column, and the test of its cell that a row must pass to be a sample.
pub(super) type RowFilter = (usize, fn(&str) -> bool);

/// Gives the columns their meanings, if the table is a known one.
pub(super) fn apply(columns: &mut Columns) -> Result<Option<RowFilter>> {
    let names = Vec::from_iter(columns.names.iter().map(|name| normalised(name)));
    let column = |wanted: &str| names.iter().position(|name| name == wanted);
    let has = |wanted: &str| wanted.split(' ').all(|name| column(name).is_some());
    let by_name = |of: fn(&str) -> Meaning| names.iter().map(|name| of(name)).collect();
    let google = column("name").filter(|_| has("iterations realtime cputime timeunit"));
    let dot_net = column("measurementiterationstage").filter(|_| has("measurementvalue"));
    let mut only: Option<RowFilter> = None;
    columns.meanings = if let Some(meanings) = exported::meanings(columns.names) {
        meanings
    } else if has("iterationcount samplemeasuredvalue") || has("iterationcount sampletimenanos") {
        by_name(of_criterion)
    } else if let Some(name) = google {
        if columns.cells(name).next().is_some() && columns.cells(name).all(is_google_aggregate) {
            return Err(NoSamples(GOOGLE_AGGREGATES_ONLY.into()));
        }
        only = Some((name, |name| !is_google_aggregate(name)));
        names.iter().zip(&columns.meanings).map(|(name, own)| of_google(name, own)).collect()
    } else if let Some(stage) = dot_net {
        only = Some((stage, |stage| stage.eq_ignore_ascii_case("result")));
        by_name(of_benchmark_dot_net)
    } else {
        return Ok(None);
    };
    columns.learnt.extend(only.map(|_| Meta::Batch(f64::INFINITY)));
    columns.is_known = true;
    Ok(only)
}

const NANOSECONDS: Meaning = Meaning::Duration(Some(InputUnit::Nanoseconds), String::new());

/// criterion's `raw.csv`. Its `value` is a benchmark's input.
fn of_criterion(name: &str) -> Meaning {
    match name {
        "group" => Meaning::Algorithm,
        "function" => Meaning::Operation,
        "value" => Meaning::Label,
        "samplemeasuredvalue" => Meaning::Value,
        "sampletimenanos" => NANOSECONDS,
        "unit" => Meaning::Unit,
        "iterationcount" => Meaning::Per,
        _ => Meaning::Other,
    }
}

/// Google Benchmark's CSV. A user's counter may be named like a duration, and as in its JSON, a
/// `label` names no series.
fn of_google(name: &str, by_name: &Meaning) -> Meaning {
    match name {
        "realtime" => Meaning::Duration(None, String::new()),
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
        "measurementvalue" => NANOSECONDS,
        _ => Meaning::Other,
    }
}
