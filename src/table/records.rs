//! JSON objects as flat rows, so that CSV has every figure that JSON has.

use serde::Serialize;
use serde_json::Value;

use super::{Cell, Table};
use crate::analysis::Heading;
use crate::ingest::formats::exported::label_column;
use crate::model::Labels;
use crate::stats::quantile;

/// These become columns where they exist, and need no empty one where they do not.
const OPTIONAL_OBJECTS: [&str; 6] =
    ["adjusted", "geometric", "score", "expected_iterations", "grid", "degeneracy"];

/// Adds a column for each label, given the labels of each row.
pub(super) fn add_labels<'a>(
    table: &mut Table,
    rows: impl IntoIterator<Item = Option<&'a Labels>>,
) {
    let rows = Vec::from_iter(rows);
    for name in Labels::names(rows.iter().flatten().copied()) {
        let is_taken = |name: &str| {
            name.starts_with("replicates") || table.headers.iter().any(|header| header == name)
        };
        let cells = rows.iter().map(|labels| labels.and_then(|labels| labels.get(name)));
        table.column(label_column(name, is_taken), cells.map(Cell::optional));
    }
}

/// A row for each of `series`: its JSON's keys, its labels, and its replicates.
pub(super) fn of_series<T: Serialize>(series: &[T], heading: impl Fn(&T) -> &Heading) -> Table {
    let mut table = flatten(&serde_json::to_value(series).unwrap_or_default());
    add_labels(&mut table, series.iter().map(|row| Some(&heading(row).labels)));
    table.column("replicates", series.iter().map(|row| Cell::count(heading(row).replicates)));
    table
}

pub(super) fn flatten(objects: &Value) -> Table {
    let mut table = Table::default();
    for object in objects.as_array().into_iter().flatten() {
        let mut cells = Vec::new();
        walk("", object, &mut cells);
        table.row(cells);
    }
    table
}

fn walk(name: &str, value: &Value, cells: &mut Vec<(String, Cell)>) {
    let child = |key: &str| if name.is_empty() { key.into() } else { format!("{name}_{key}") };
    let is_interval =
        ["_ci", "_ci_pct", "admissible_mean_iterations"].iter().any(|end| name.ends_with(end));
    match value {
        _ if is_interval => ["low", "high"]
            .iter()
            .enumerate()
            .for_each(|(side, end)| walk(&child(end), &value[side], cells)),
        Value::Null if OPTIONAL_OBJECTS.contains(&name) => {}
        Value::Null => cells.push((name.into(), Cell::Missing)),
        Value::Bool(flag) => cells.push((name.into(), Cell::text(flag.to_string()))),
        Value::Number(number) => cells.push((name.into(), Cell::exact(number.as_f64()))),
        Value::String(text) => cells.push((name.into(), Cell::text(text))),
        Value::Object(fields) => {
            for (key, field) in fields {
                match key.as_str() {
                    "q" | "miss" | "observed" | "expected" | "exit_costs" => {}
                    // These follow the released columns.
                    "labels" | "differing_labels" | "replicates" => {}
                    "value" => walk(name, field, cells),
                    _ => walk(&child(key), field, cells),
                }
            }
        }
        Value::Array(items) => {
            let is_pair = items.len() == 2 && !items[0].is_object() && name != "assumptions";
            for (index, item) in items.iter().enumerate() {
                let item_name = match (item["q"].as_f64(), item["miss"].as_f64()) {
                    (Some(q), _) => name.replace("quantiles", &quantile::label(q)),
                    (_, Some(miss)) => format!("deadline_{miss:e}"),
                    _ if is_pair => child(["base", "new"][index]),
                    _ => child(&(index + 1).to_string()),
                };
                walk(&item_name, item, cells);
            }
        }
    }
}

#[test]
fn an_interval_is_two_columns_whichever_ends_it_has() {
    let table =
        flatten(&serde_json::json!([{"a_ci": [1, 2]}, {"a_ci": [1, null]}, {"a_ci": null}]));
    assert_eq!(table.csv(), "a_ci_low,a_ci_high\n1,2\n1,\n,\n");
}
