//! The table of RTLF, the R-Time-Leak-Finder: a class under `V1`, and a time under `V2`.

use std::collections::HashSet;

use crate::ingest::meaning::{Meaning, meaning};
use crate::ingest::number::is_number;

/// Whether the names are RTLF's, perhaps after an index.
pub fn is_header(names: &[String]) -> bool {
    let is_index = |name: &String| matches!(meaning(name), Meaning::Run | Meaning::Unknown);
    matches!(names, [index @ .., class, time] if index.len() < 2
        && index.iter().all(is_index)
        && class.eq_ignore_ascii_case("V1")
        && time.eq_ignore_ascii_case("V2"))
}

/// The column of classes, which the column of times follows.
pub fn class_column(names: &[String], rows: &[Vec<String>]) -> Option<usize> {
    let column = is_header(names).then(|| names.len() - 2)?;
    // R gives these names to any two columns, which may both be times.
    let numbers = rows.iter().map(|row| &row[column]).filter(|cell| is_number(cell));
    (HashSet::<_>::from_iter(numbers).len() <= 2).then_some(column)
}
