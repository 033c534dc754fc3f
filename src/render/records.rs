//! JSON objects as flat rows, so that CSV has every figure that JSON has.

use serde::Serialize;
use serde_json::Value;

use super::{Cell, Table};
use crate::ingest::schema::exported::label_column;
use crate::model::Labels;
use crate::stats::quantile;

/// These become columns where they exist, and need no empty one where they do not.
const OPTIONAL_OBJECTS: [&str; 9] = [
    "raw",
    "base_signing",
    "geometric",
    "score",
    "expected_iterations",
    "grid",
    "degeneracy",
    "signing",
    "machine",
];

/// Adds a column for each label, given the labels of each row.
pub(super) fn add_labels<'a>(
    table: &mut Table,
    rows: impl IntoIterator<Item = Option<&'a Labels>>,
) {
    let rows = Vec::from_iter(rows);
    for name in Labels::names(rows.iter().flatten().copied()) {
        let is_taken = |name: &str| table.headers.iter().any(|own| own == name);
        let cells = rows.iter().map(|labels| labels.and_then(|labels| labels.get(name)));
        table.column(label_column(name, is_taken), cells.map(Cell::optional));
    }
}

/// A row for each of `series`, with its JSON's keys as columns, and then its labels.
pub(super) fn of_series<'a, T: Serialize>(
    series: &'a [T],
    labels: impl Fn(&'a T) -> &'a Labels,
) -> Table {
    let mut table = Table::default();
    for row in series {
        let mut cells = Vec::new();
        walk("", &serde_json::to_value(row).unwrap_or_default(), &mut cells);
        table.row(cells);
    }
    add_labels(&mut table, series.iter().map(|row| Some(labels(row))));
    table
}

fn walk(name: &str, value: &Value, cells: &mut Vec<(String, Cell)>) {
    let child = |key: &str| if name.is_empty() { key.into() } else { format!("{name}_{key}") };
    let is_interval = name == "ci"
        || ["_ci", "_ci_pct", "admissible_mean_iterations", "_range"]
            .iter()
            .any(|end| name.ends_with(end));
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
                    "labels" | "differing_labels" => {}
                    "value" if !name.is_empty() => walk(name, field, cells),
                    _ => walk(&child(key), field, cells),
                }
            }
        }
        Value::Array(items) => {
            let is_pair = items.len() == 2 && !items[0].is_object() && name != "assumptions";
            for (index, item) in items.iter().enumerate() {
                let item_name = match (item["q"].as_f64(), item["miss"].as_f64()) {
                    (Some(q), _) => name.replace("quantiles", &quantile::label(q)),
                    (_, Some(miss)) => format!("{}_{miss:e}", name.trim_end_matches('s')),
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
    let (rows, labels) = (serde_json::json!([[1, 2], [1, null], null]), Labels::default());
    let rows = rows.as_array().unwrap().iter().map(|ends| serde_json::json!({ "a_ci": ends }));
    let table = of_series(&Vec::from_iter(rows), |_| &labels);
    assert_eq!(table.csv(), "a_ci_low,a_ci_high\n1,2\n1,\n,\n");
}
