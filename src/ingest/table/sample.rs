//! The first rows of a table, which settle what its names leave open.

use std::collections::BTreeSet;

use super::header::Header;
use crate::ingest::number::{Number, is_integer, is_number};
use crate::ingest::text::lines;
use crate::ingest::{DecimalMark, clean};

const SAMPLED_CELLS: usize = 5000;

pub(super) struct Sample {
    rows: Vec<Vec<String>>,
}

impl Sample {
    /// The rows at the start of `text` that fit `header`, up to the next table.
    pub fn take(text: &str, header: &Header, ends_table: impl Fn(&str) -> bool) -> Self {
        let wanted = (SAMPLED_CELLS / header.names.len().max(1)).clamp(20, 1000);
        let mut rows = Vec::new();
        for line in lines(text).take(2 * wanted).map(clean::printable) {
            let text = clean::without_prefix(&line).trim_start();
            match header.data_row(&line) {
                _ if rows.len() == wanted => break,
                _ if text.starts_with('#') => {}
                Some(cells) => rows.push(cells.into_iter().map(String::from).collect()),
                None if !rows.is_empty() && ends_table(text) => break,
                None => {}
            }
        }
        Self { rows }
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// The cells of a column that are not empty.
    pub fn cells(&self, column: usize) -> impl Iterator<Item = &str> {
        self.rows.iter().map(move |row| row[column].as_str()).filter(|cell| !is_absent(cell))
    }

    /// Whether most cells of a column pass `test`. An empty column does not.
    pub fn mostly(&self, column: usize, test: impl Fn(&str) -> bool) -> bool {
        self.cells(column).filter(|cell| test(cell)).count() * 2 > self.cells(column).count()
    }

    /// Whether a column holds text, and so cannot be a duration or a count.
    pub fn is_text(&self, column: usize) -> bool {
        self.cells(column).next().is_some() && !self.cells(column).any(is_number)
    }

    pub fn distinct(&self, column: usize) -> BTreeSet<&str> {
        self.cells(column).collect()
    }

    pub fn values(&self, column: usize) -> Vec<f64> {
        self.cells(column)
            .filter_map(|cell| Number::parse(cell)?.value(DecimalMark::Point))
            .collect()
    }

    /// Whether a column rises as a clock does, at least `fewest` times.
    pub fn always_rises(&self, column: usize, fewest: usize) -> bool {
        let values = self.values(column);
        let rises = values.windows(2).filter(|pair| pair[1] > pair[0]).count();
        // A slow clock may stand still between rows, and a reset takes any clock back.
        let falls = values.windows(2).filter(|pair| pair[1] < pair[0]).count();
        rises >= fewest && falls * 10 <= rises
    }

    /// The decimal mark that most of the telling numbers in `columns` prove.
    pub fn decimal_mark(&self, columns: impl Iterator<Item = usize>) -> Option<DecimalMark> {
        let cells = columns.flat_map(|column| self.cells(column)).filter(|cell| !is_integer(cell));
        let marks = cells.filter_map(|cell| Number::parse(cell)?.evidence());
        let lead: i64 = marks.map(|mark| if mark == DecimalMark::Point { 1 } else { -1 }).sum();
        (lead != 0).then_some(if lead > 0 { DecimalMark::Point } else { DecimalMark::Comma })
    }
}

/// Whether a cell says that there is no value.
pub(super) fn is_absent(cell: &str) -> bool {
    matches!(cell, "" | "-" | "NA" | "N/A" | "n/a")
}
