//! Records that hold their samples in arrays, as `{"op": "sign", "times_us": [7, 9]}` does.
//!
//! Each array is a column, and the record's other fields hold for all its rows.

use super::fields::Fields;
use crate::ingest::instant::is_instant;
use crate::ingest::meaning::moment;
use crate::ingest::number::is_number;
use crate::ingest::{Meaning, ReadError, ReadOptions, Sink, excerpt, limits, meaning, shell_word};
use crate::schemes::spelling::says;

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
        (_, Meaning::Duration { .. } | Meaning::Subject | Meaning::Value) => true,
        _ => moment(name).is_some(),
    }
}

/// The rows that a record stands for. `None` if it is one row itself.
pub fn rows<'a>(
    fields: &'a Fields,
    line: u64,
    out: &Sink,
) -> Result<Option<impl Iterator<Item = Fields> + use<'a>>, ReadError> {
    let options = out.options;
    let is_summary = |name: &str| {
        options.time_column.is_none()
            && (meaning(name) == Meaning::Aggregate || says(name, SUMMARIES))
    };
    if !fields.iter().any(|(name, value)| has_numbers(value) && !is_summary(name)) {
        return Ok(None);
    }
    let arrays = fields.iter().filter(|(name, _)| !is_summary(name));
    let arrays = arrays.filter_map(|(name, value)| Some((name, Vec::from_iter(items(value)?))));
    let mut arrays = Vec::from_iter(arrays);
    let is_figure = |value: &str| is_number(value) || is_instant(value);
    let singles = fields.iter().filter(|(name, value)| is_figure(value) && is_time(name, options));
    let singles = Vec::from_iter(singles.map(|(name, _)| name));
    let times = arrays.iter().filter(|(name, _)| is_time(name, options));
    let (length, has_times) = match times.max_by_key(|(_, items)| items.len()) {
        Some((array, items)) => {
            if let Some(single) = singles.iter().find(|name| moment(name).is_none()) {
                return Err(out.no_samples(two_readings(array, single, line)));
            }
            (items.len(), true)
        }
        None if !singles.is_empty() => return Ok(None),
        // As a table, it gets the advice that a table would.
        None => (arrays.iter().map(|(_, items)| items.len()).max().unwrap_or(0), false),
    };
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
    limits::JSON_FIELDS.check(length * (common.len() + arrays.len()), out.file)?;
    Ok(Some((0..length).map(move |row| {
        let cell = |items: &[&str]| items.get(row).copied().unwrap_or_default().to_owned();
        let cells = arrays.iter().map(|(name, items)| (name.to_string(), cell(items)));
        common.iter().cloned().chain(cells).collect()
    })))
}

fn two_readings(array: &str, single: &str, line: u64) -> String {
    let [flag, other] = [array, single].map(|name| format!("--time-column {}", shell_word(name)));
    let (array, single) = (excerpt(array), excerpt(single));
    format!(
        "line {line}: the samples could be in the array {array}, or {single} could be one; choose \
         with {flag} or {other}"
    )
}
