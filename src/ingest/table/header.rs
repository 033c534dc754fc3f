//! A table's column names, and which lines fit them.

use super::cells::Delimiter;
use crate::ingest::clean;
use crate::ingest::collector::NO_LINE;
use crate::ingest::number::is_number;

#[derive(Clone, Debug)]
pub(super) struct Header {
    pub delimiter: Delimiter,
    pub names: Vec<String>,
    /// Its last line.
    pub line: u64,
    /// Whether it has no prefix, so that a `[label]` before a row belongs to the first cell.
    pub is_bare: bool,
}

impl Header {
    /// Names that are not written in the file.
    pub fn unwritten(delimiter: Delimiter, names: Vec<String>) -> Self {
        Self { delimiter, names, line: NO_LINE, is_bare: false }
    }

    pub fn is_written(&self) -> bool {
        self.line != NO_LINE
    }

    /// The cells of `line`, if it is a row that holds a number.
    pub fn data_row<'a>(&self, line: &'a str) -> Option<Vec<&'a str>> {
        self.row(line).filter(|cells| cells.iter().copied().any(is_number))
    }

    /// The cells of `line`, if they are as many as the names. Empty ones at the end are let pass.
    pub fn row<'a>(&self, line: &'a str) -> Option<Vec<&'a str>> {
        // What looks like a terminal's time may be the first column.
        [clean::without_prefix(line), line].into_iter().find_map(|text| {
            let mut cells = self.delimiter.cells(text);
            let fits = self.fits(cells.len(), |index| cells[index].is_empty());
            cells.resize(self.names.len(), "");
            fits.then_some(cells)
        })
    }

    pub fn fits(&self, cells: usize, is_empty: impl Fn(usize) -> bool) -> bool {
        (self.names.len()..cells).all(is_empty)
            && self.names.iter().skip(cells).all(String::is_empty)
    }
}
