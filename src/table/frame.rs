use super::{Cell, Tabulate};
use crate::analysis::summary::Summary;
use crate::ingest::frame::{Frame, FrameColumn, frame};

impl Summary {
    /// A polars `DataFrame` with a row for each series, and the columns of `--format csv`.
    pub fn to_dataframe(&self) -> Frame {
        let table = self.records();
        let columns = table.headers.iter().enumerate().map(|(column, name)| {
            let cells = table.rows.iter().map(|row| &row[column]);
            // These two may be null in every row, and are text all the same.
            let values = if table.is_numeric(column) && !["unit", "origin"].contains(&name.as_str())
            {
                FrameColumn::Numbers(cells.map(Cell::as_number).collect())
            } else {
                FrameColumn::Text(cells.map(|cell| cell.as_text().map(String::from)).collect())
            };
            (name.clone(), values)
        });
        frame(table.rows.len(), columns)
    }
}
