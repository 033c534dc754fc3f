//! The table that `pqstat export` writes: a row a sample, and a column a label.
//!
//! Its own columns have fixed names, and every other is a label. So nothing in it is inferred.

use std::borrow::Cow;

use crate::ingest::{log_line, prelude::*};
use crate::model::{Origin, Series};

pub(crate) const SERIES: &str = "series";
/// The columns after the labels.
pub(crate) const SAMPLE_COLUMNS: [&str; 7] =
    ["replicate", "position", "value", "unit", "iterations", "clock_mhz", "origin"];
const CYCLES: &str = "logged_cycles";
/// Launches in turns have this in place of `replicate`. The number of the launch may follow.
pub(crate) const ROUND: &str = "round";
pub(crate) const LAUNCH: &str = "launch";
const BATCH_MEANS: &str = "batch_means";
const MODEL_ERROR: &str = "model_error_pct";
const POINT_DATE: &str = "point_date";
/// These follow, where any series has them.
pub(crate) const OPTIONAL_COLUMNS: [&str; 4] = [CYCLES, BATCH_MEANS, MODEL_ERROR, POINT_DATE];
const LABEL_PREFIX: &str = "label_";

/// The column of the label `name`, in a table that `has` some columns already.
pub(crate) fn label_column(name: &str, has: impl Fn(&str) -> bool) -> String {
    let needs_prefix = has(name) || name.starts_with(LABEL_PREFIX);
    format!("{}{name}", if needs_prefix { LABEL_PREFIX } else { "" })
}

/// Whether a spreadsheet would run `text` as a formula, or it looks like such text once guarded.
fn needs_guard(text: &str) -> bool {
    text.trim_start_matches(['\'', ' ']).starts_with(['=', '+', '-', '@'])
}

/// `text` as a cell that no spreadsheet runs, and that reads back as `text`.
pub(crate) fn guarded(text: &str) -> Cow<'_, str> {
    if needs_guard(text) { format!("'{text}").into() } else { text.into() }
}

/// What the columns are, if they are an export's.
pub(super) fn meanings(names: &[String]) -> Option<Vec<Meaning>> {
    let has = |column: &&str| names.iter().any(|name| name.eq_ignore_ascii_case(column));
    let meaning = |name: &String| match name.to_lowercase().as_str() {
        "position" => Meaning::Position,
        "value" => Meaning::Value,
        "unit" => Meaning::Unit,
        "iterations" => Meaning::Iterations,
        CYCLES => Meaning::LoggedCycles,
        // A data frame's index has no name.
        "" | POINT_DATE => Meaning::Other,
        LAUNCH if round_column(names).is_some() => Meaning::Other,
        ROUND if round_column(names).is_some() => Meaning::Replicate,
        _ => Meaning::Label,
    };
    let own = &SAMPLE_COLUMNS[usize::from(round_column(names).is_some())..];
    [SERIES].iter().chain(own).all(has).then(|| names.iter().map(meaning).collect())
}

/// The column of an export that has rounds for replicates.
pub(super) fn round_column(names: &[String]) -> Option<usize> {
    let place = |column: &str| names.iter().position(|name| name.eq_ignore_ascii_case(column));
    place(ROUND).filter(|_| place(SAMPLE_COLUMNS[0]).is_none())
}

/// `text` without its guard.
pub(in crate::ingest) fn unguarded(text: &str) -> &str {
    text.strip_prefix('\'').filter(|rest| needs_guard(rest)).unwrap_or(text)
}

/// Gives a series the name, the labels and the metadata that its columns hold.
pub(in crate::ingest) fn restore(key: &Key, series: &mut Series) {
    let mut name = "";
    for label in &key.labels {
        let (column, value) = (unguarded(&label.name).to_lowercase(), label.value.as_str());
        match column.as_str() {
            SERIES => name = value,
            "clock_mhz" => series.clock_mhz = log_line::megahertz(&value.replace(',', "."), 1.0),
            BATCH_MEANS => series.are_batch_means = value.eq_ignore_ascii_case("true"),
            MODEL_ERROR => series.model_error_pct = log_line::percentage(value),
            "origin" => series.origin = Origin::parse(value),
            _ => series.labels.add(column.strip_prefix(LABEL_PREFIX).unwrap_or(&column), value),
        }
    }
    // Brackets inside the scheme or the operation are no labels.
    let own = series.labelled_subject();
    let brackets = name.match_indices(" [").nth(own.matches(" [").count());
    let (subject, shown) = match brackets.filter(|_| name.ends_with(']')) {
        Some((at, _)) => (&name[..at], Some(&name[at + 2..name.len() - 1])),
        None => (name, None),
    };
    let subject = [subject, &own].into_iter().find(|text| !text.is_empty());
    series.subject = subject.unwrap_or("time").into();
    series.qualifiers = shown.into_iter().map(String::from).collect();
}
