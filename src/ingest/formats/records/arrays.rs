//! Records that hold their samples in arrays, as `{"op": "sign", "times_us": [7, 9]}` does.
//!
//! Each array is a column, and the record's other fields hold for all its rows.

use super::fields::Fields;
use crate::ingest::prelude::*;

/// Arrays that sum samples up.
const SUMMARIES: &str = "percentiles quantiles quartiles histogram bins buckets range interval";

/// The items of a value such as `[7, 9]`.
fn items(value: &str) -> Option<impl Iterator<Item = &str>> {
    Some(value.strip_prefix('[')?.strip_suffix(']')?.split(',').map(str::trim))
}

pub fn has_numbers(value: &str) -> bool {
    items(value).is_some_and(|mut items| items.any(is_number))
}

/// Whether a field so named gives the duration, or one end of it.
pub fn is_time(name: &str, options: &ReadOptions) -> bool {
    match (&options.time_column, meaning(name)) {
        (Some(_), _) => options.is_time_column(name),
        (_, Meaning::Duration(..) | Meaning::Subject | Meaning::Value) => true,
        _ => moment(name).is_some(),
    }
}

/// The rows that a record stands for. `None` if it is one row itself.
pub fn rows<'a>(
    fields: &'a Fields,
    line: u64,
    options: &ReadOptions,
) -> Result<Option<impl Iterator<Item = Fields> + use<'a>>> {
    let sums_up = |name: &str| meaning(name) == Meaning::Aggregate || says(name, SUMMARIES);
    let is_summary = |name: &str| options.time_column.is_none() && sums_up(name);
    if !fields.iter().any(|(name, value)| has_numbers(value) && !is_summary(name)) {
        return Ok(None);
    }
    let arrays = fields.iter().filter(|(name, _)| !is_summary(name));
    let arrays = arrays.filter_map(|(name, value)| Some((name, Vec::from_iter(items(value)?))));
    let mut arrays = Vec::from_iter(arrays);
    let is_figure = |value: &str| is_number(value) || instant::is_instant(value);
    let singles = fields.iter().filter(|(name, value)| is_figure(value) && is_time(name, options));
    let singles = Vec::from_iter(singles.map(|(name, _)| name));
    let times = arrays.iter().filter(|(name, _)| is_time(name, options));
    let longest = times.max_by_key(|(_, items)| items.len());
    let length = match (longest, singles.iter().find(|name| moment(name).is_none())) {
        (Some((array, _)), Some(single)) => return Err(two_readings(array, single, line)),
        (Some((_, items)), None) => items.len(),
        _ if !singles.is_empty() => return Ok(None),
        // As a table, it gets the advice that a table would.
        _ => arrays.iter().map(|(_, items)| items.len()).max().unwrap_or(0),
    };
    let has_times = longest.is_some();
    arrays.retain(|(name, items)| items.len() == length || is_time(name, options));
    // A figure beside the arrays, such as their mean, is no figure of each row.
    let holds_for_rows = |(name, value): &&(String, String)| match meaning(name) {
        _ if items(value).is_some() => false,
        // Nor is the number of the samples, or their spread.
        Meaning::Calls | Meaning::Iterations => *value != length.to_string(),
        Meaning::Unknown | Meaning::Other if has_times => !says(name, "n sem mad skew error"),
        meaning => !is_number(value) || meaning.describes_rows() || options.is_replicate(name),
    };
    let common = Vec::from_iter(fields.iter().filter(holds_for_rows).cloned());
    limits::JSON_FIELDS.check(length * (common.len() + arrays.len()))?;
    Ok(Some((0..length).map(move |row| {
        let cell = |items: &[&str]| items.get(row).copied().unwrap_or_default().to_owned();
        let cells = arrays.iter().map(|(name, items)| (name.to_string(), cell(items)));
        common.iter().cloned().chain(cells).collect()
    })))
}

fn two_readings(array: &str, single: &str, line: u64) -> Refusal {
    let flags =
        [array, single].map(|name| format!("--time-column {}", shell_word(name))).join(" or ");
    let [array, single] = [array, single].map(excerpt);
    let doubt = format!("the samples could be in the array {array}, or {single} could be one");
    NoSamples(format!("line {line}: {doubt}; choose with {flags}"))
}
