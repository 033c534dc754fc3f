//! Fits a table's columns to a width: by wrapping them, and then by splitting the table.

use super::Table;

/// The column of a ratio to the baseline, which stays beside its value.
pub(super) const RATIO_HEADERS: [&str; 2] = ["speed-up", "ratio"];
/// These say what a row's figures are, so each part of a split table repeats them.
const REPEATED_HEADERS: [&str; 2] = ["series", "unit"];

/// The widths of a table's columns, all in one unit of length.
pub(super) struct ColumnWidths {
    pub natural: Vec<usize>,
    /// With its text wrapped as far as it will still read.
    pub narrowest: Vec<usize>,
    pub gap: usize,
    pub room: usize,
}

impl ColumnWidths {
    fn fit(&self, widths: impl Iterator<Item = usize>) -> bool {
        widths.map(|width| width + self.gap).sum::<usize>() <= self.room + self.gap
    }

    /// Whether `columns` can stand side by side.
    pub fn hold(&self, columns: &[usize]) -> bool {
        self.fit(columns.iter().map(|&column| self.narrowest[column]))
    }

    /// The columns of each part.
    pub fn parts(&self, table: &Table) -> Vec<Vec<usize>> {
        let header = |column: usize| table.headers[column].as_str();
        let all = Vec::from_iter(0..table.headers.len());
        let belongs_to_last = |_: &usize, &next: &usize| {
            header(next).ends_with("CI") || RATIO_HEADERS.contains(&header(next))
        };
        let (mut parts, mut repeated) = (vec![vec![0]], vec![0]);
        for together in all[1..].chunk_by(belongs_to_last) {
            let last = parts.len() - 1;
            if self.hold(&[&parts[last], together].concat()) || parts[last] == repeated {
                parts[last].extend(together);
            } else {
                parts.push([&repeated, together].concat());
            }
            repeated.extend(together.iter().filter(|&&at| REPEATED_HEADERS.contains(&header(at))));
        }
        parts
    }

    /// The widths of `columns`. To make them fit, the widest is narrowed first.
    pub fn of(&self, columns: &[usize]) -> Vec<usize> {
        let mut widths = Vec::from_iter(columns.iter().map(|&at| self.natural[at].min(self.room)));
        while !self.fit(widths.iter().copied()) {
            let wrappable =
                (0..widths.len()).filter(|&at| widths[at] > self.narrowest[columns[at]]);
            let Some(widest) = wrappable.max_by_key(|&at| widths[at]) else { break };
            widths[widest] -= 1;
        }
        widths
    }
}
