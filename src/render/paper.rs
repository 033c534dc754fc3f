//! The table of an implementation paper: under each operation, a line for each implementation with
//! its cycles, speed-up, stack, code size and share of hashing.

use super::{Cell, Table, labelled};
use crate::analysis::table::{TableCell, TableResult};

impl TableResult {
    /// The result must be of mean cycles.
    pub(super) fn for_a_paper(&self, thousands: bool) -> Table {
        let unit = if thousands { "Thousands of cycles" } else { "Cycles" };
        let cycles = |count: Option<f64>| match thousands {
            true => Cell::at_least_three_digits(count.map(|count| count / 1e3), 0),
            false => Cell::fixed(count, 0),
        };
        let bytes = |bytes: Option<u64>| Cell::exact(bytes.map(|bytes| bytes as f64));
        let figures = |cell: &TableCell| {
            let speed_up = match cell.column == self.baseline {
                true => Cell::Blank,
                false => self.ratio_cell(cell.ratio, cell.ratio_ci, cell.verdict),
            };
            let name = format!("{}{}", cell.column, if cell.signing.is_some() { "*" } else { "" });
            [
                (&*self.across, Cell::text(name)),
                ("mean", cycles(Some(cell.value))),
                ("min", cycles(cell.min)),
                ("max", cycles(cell.max)),
                (self.ratio_name(), speed_up),
                ("stack", bytes(cell.stack_bytes)),
                ("code", bytes(cell.flash_bytes)),
                ("hash %", Cell::fixed(cell.hashing_pct, 1)),
            ]
        };
        let how = if self.paired { ", pair by pair" } else { "" };
        let title = format!(
            "{unit} and memory by {}, with the speed-up over {}{how}",
            self.across, self.baseline
        );
        let mut table = Table::new(labelled(&title, self.origins()));
        for row in self.rows() {
            let lines = Vec::from_iter(row.iter().map(figures));
            table.headers = lines[0].iter().map(|(header, _)| header.to_string()).collect();
            let mut heading = vec![Cell::Blank; table.headers.len()];
            heading[0] = Cell::Heading(row[0].row.clone());
            table.rows.push(heading);
            table.rows.extend(lines.into_iter().map(|line| line.map(|(_, cell)| cell).to_vec()));
        }
        table.notes = self.notes(format!(
            "Stack and code are in bytes. Code is the whole scheme's, without its hashes, and hash % \
             is their share of the cycles. Speed-ups have {} intervals.",
            self.confidence_label()
        ));
        table
    }
}
