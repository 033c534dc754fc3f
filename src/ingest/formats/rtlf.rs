//! The table of RTLF, the R-Time-Leak-Finder: a class under `V1`, and a time under `V2`.

use std::collections::HashSet;

use crate::ingest::meaning::{Meaning, meaning};
use crate::ingest::number::is_number;

/// The columns of classes and of times, if no other name means more than an index.
pub fn header(names: &[String]) -> Option<[usize; 2]> {
    let column = |wanted| names.iter().position(|name| name.eq_ignore_ascii_case(wanted));
    let found = [column("V1")?, column("V2")?];
    let says_nothing = |name: &String| matches!(meaning(name), Meaning::Run | Meaning::Unknown);
    (column("V3").is_none() && names.iter().all(says_nothing)).then_some(found)
}

/// The same, if the table's first `rows` bear it out.
pub fn columns(names: &[String], rows: &[Vec<String>]) -> Option<[usize; 2]> {
    let [class, time] = header(names)?;
    // R gives these names to any two columns, which may both be times.
    let numbers = rows.iter().map(|row| &row[class]).filter(|cell| is_number(cell));
    (HashSet::<_>::from_iter(numbers).len() <= 2).then_some([class, time])
}
