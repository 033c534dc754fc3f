//! The `--columns` to suggest for a table with no header.

use std::collections::HashMap;

use super::columns::Columns;
use super::dialect::Delimiter;
use crate::ingest::meaning::is_tag;
use crate::ingest::number::is_number;
use crate::ingest::units::InputUnit;
use crate::schemes::{mention, operations_in, scheme_in};

/// A name for each field of most `rows`, if one of the fields may be a duration.
pub(super) fn suggested(rows: &[(u64, String)]) -> Option<String> {
    let mut shapes: HashMap<_, Vec<Vec<String>>> = HashMap::new();
    for (_, row) in rows.iter().take(1000) {
        let delimiter = *Delimiter::candidates(row).last()?;
        let cells = delimiter.cells(row);
        shapes.entry((cells.len(), delimiter)).or_default().push(cells);
    }
    let rows = shapes.into_values().max_by(|a, b| (a.len(), &a[0]).cmp(&(b.len(), &b[0])))?;
    let blank = vec![String::new(); rows[0].len()];
    let columns = Columns::new(&blank, &rows);
    let is_level = |at: usize| {
        let completes = |row: &Vec<String>| {
            row[..at].iter().any(|name| {
                scheme_in(name).is_none() && scheme_in(&format!("{name}-{}", row[at])).is_some()
            })
        };
        columns.mostly(at, is_number) && rows.iter().take(20).all(completes)
    };
    let size = |at: usize| columns.values(at).into_iter().sum::<f64>();
    // Times vary more than anything else in a row, and are seldom its smallest number.
    let times = (0..blank.len()).filter(|&at| columns.may_be_durations(at) && !is_level(at));
    let time = times.max_by(|&a, &b| {
        let varies = |at: usize| 2 * columns.distinct(at).len() > rows.len();
        varies(a).cmp(&varies(b)).then(size(a).total_cmp(&size(b)))
    })?;
    if (0..blank.len()).any(|at| are_reciprocal(&columns.values(time), &columns.values(at))) {
        return None;
    }
    let mut names = Vec::new();
    for at in 0..blank.len() {
        let distinct = columns.distinct(at);
        let all = |test: &dyn Fn(&str) -> bool| distinct.iter().take(20).all(|cell| test(cell));
        let name = match () {
            _ if at == time => "time",
            _ if distinct.is_empty() => "unused",
            _ if is_level(at) => "level",
            _ if columns.counts_rows(at) && !names.contains(&"run") => "run",
            _ if columns.is_setting(at) => "group",
            _ if columns.mostly(at, is_number) => "unused",
            _ if at == time + 1 && all(&|cell| InputUnit::spelt(cell).is_some()) => "unit",
            _ if all(&|cell| !operations_in(cell).is_empty()) => "operation",
            _ if all(&|cell| scheme_in(cell).is_some()) && names.contains(&"algorithm") => "level",
            _ if all(&|cell| mention(cell).is_some()) => "algorithm",
            _ if at == 0 && distinct.len() == 1 && all(&is_tag) => "tag",
            _ if 2 * distinct.len() > rows.len() && rows.len() > 5 => "unused",
            _ if at < time && !names.contains(&"operation") => "name",
            _ if distinct.len() > 1 => "variant",
            _ => "unused",
        };
        names.push(name);
    }
    Some(names.join(","))
}

/// Whether one column is a time and the other its rate, which nothing in the numbers tells apart.
fn are_reciprocal(one: &[f64], other: &[f64]) -> bool {
    let products = Vec::from_iter(one.iter().zip(other).map(|(one, other)| one * other));
    let spread =
        |values: &[f64]| values.iter().map(|value| (value / values[0] - 1.0).abs()).sum::<f64>();
    products.len() > 2 && 4.0 * spread(&products) < spread(one)
}
