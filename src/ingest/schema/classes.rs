//! The classes of input that a test for leaks compares: the values of one column, or a column each.

use super::columns::{Columns, DurationColumn};
use super::durations::prefer;
use crate::ingest::{meaning::rtlf_columns, prelude::*};
use crate::model::{OPERATION, SCHEME};

/// The label of classes, where none is named.
pub(super) const CLASS: &str = "class";

/// Makes a label of the column that holds the classes, and gives its index.
pub(super) fn settle_column(columns: &mut Columns) -> Option<usize> {
    let options = columns.options;
    let index = columns.names.iter().position(|name| options.is_class(name)).or_else(|| {
        let is_free = options.classes.is_some() || options.time_column.is_none();
        // R gives the same names to any two columns, which may both be times.
        let is_class = |at| columns.distinct(at).iter().filter(|cell| is_number(cell)).count() <= 2;
        let [index, time] = rtlf_columns(columns.names).filter(|it| is_free && is_class(it[0]))?;
        columns.meanings[time] = Meaning::Duration(None, String::new());
        Some(index)
    })?;
    // These two are labels already.
    if ![SCHEME, OPERATION].contains(&normalised(&columns.names[index]).as_str()) {
        columns.meanings[index] = Meaning::Label;
    }
    Some(index)
}

/// The columns of a table that has one for each class, as tlsfuzzer's `timing.csv` has.
pub(super) fn side_by_side(columns: &Columns) -> Option<Vec<DurationColumn>> {
    let options = columns.options;
    if options.classes.is_none() || options.time_column.is_some() || columns.is_known {
        return None;
    }
    let mut found = Vec::new();
    for (index, name) in columns.names.iter().enumerate() {
        let unit = match &columns.meanings[index] {
            _ if name.is_empty() || !columns.cells(index).any(is_number) => continue,
            Meaning::Duration(_, subject) if subject.is_empty() => return None,
            Meaning::Duration(unit, _) => *unit,
            _ if columns.counts_rows(index) => continue,
            Meaning::Unknown | Meaning::Subject | Meaning::Name => None,
            // `heap_bytes` is a size, but `zero byte in padding` is a probe.
            Meaning::Other | Meaning::Aggregate | Meaning::Value if words(name).len() > 2 => None,
            _ => continue,
        };
        found.push(DurationColumn { index, since: None, unit, subject: String::new() });
    }
    prefer(&mut found, |column| column.unit.is_some());
    let operations = found.iter().map(|column| operations_in(&columns.names[column.index]));
    let named = Vec::from_iter(operations.filter(|named| !named.is_empty()));
    let are_operations = 2 * named.len() > found.len() && named.iter().any(|it| *it != named[0]);
    let are_alike = found.iter().all(|column| column.unit == found[0].unit);
    (found.len() > 1 && !are_operations && are_alike).then_some(found)
}
