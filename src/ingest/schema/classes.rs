//! The classes of input that a test for leaks compares: the values of one column, or a column each.

use std::collections::HashSet;

use super::columns::{Columns, DurationColumn};
use crate::ingest::Meaning;
use crate::ingest::meaning::rtlf_columns;
use crate::ingest::number::is_number;
use crate::model::{OPERATION, SCHEME};
use crate::schemes::operations_in;
use crate::schemes::spelling::{normalised, words};

/// The label of classes, where none is named.
pub(super) const CLASS: &str = "class";

/// Makes a label of the column that holds the classes, and gives its index.
pub(super) fn settle_column(columns: &mut Columns) -> Option<usize> {
    let options = columns.options;
    let index = if let Some(index) = columns.names.iter().position(|name| options.is_class(name)) {
        index
    } else if options.classes.is_some() || options.time_column.is_none() {
        let [index, time] = rtlf_columns(columns.names)?;
        // R gives the same names to any two columns, which may both be times.
        if columns.distinct(index).into_iter().filter(|cell| is_number(cell)).count() > 2 {
            return None;
        }
        columns.meanings[time] = Meaning::Duration { unit: None, subject: String::new() };
        index
    } else {
        return None;
    };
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
            Meaning::Duration { subject, .. } if subject.is_empty() => return None,
            Meaning::Duration { unit, .. } => *unit,
            _ if columns.counts_rows(index) => continue,
            Meaning::Unknown | Meaning::Subject | Meaning::Name => None,
            // `heap_bytes` is a size, but `zero byte in padding` is a probe.
            Meaning::Other | Meaning::Aggregate | Meaning::Value if words(name).len() > 2 => None,
            _ => continue,
        };
        found.push(DurationColumn { index, since: None, unit, subject: String::new() });
    }
    if found.iter().any(|column| column.unit.is_some()) {
        found.retain(|column| column.unit.is_some());
    }
    let mut operations =
        Vec::from_iter(found.iter().map(|c| operations_in(&columns.names[c.index])));
    operations.retain(|named| !named.is_empty());
    let are_operations =
        2 * operations.len() > found.len() && HashSet::<_>::from_iter(&operations).len() > 1;
    let are_alike = |pair: &[DurationColumn]| pair[0].unit == pair[1].unit;
    (found.len() > 1 && !are_operations && found.windows(2).all(are_alike)).then_some(found)
}
