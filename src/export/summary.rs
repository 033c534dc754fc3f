//! A summary as a frame.

use polars::prelude::{Column, DataFrame, PolarsResult};

use crate::analysis::summary::Summary;
use crate::render::{Cell, Tabulate};

impl Summary {
    /// A polars `DataFrame` with a row for each series, and the columns of `--format csv`.
    pub fn to_dataframe(&self) -> PolarsResult<DataFrame> {
        let table = self.records();
        let columns = table.headers.iter().enumerate().map(|(column, name)| {
            let cells = table.rows.iter().map(|row| &row[column]);
            // These two may be null in every row, and are text all the same.
            if table.is_numeric(column) && !["unit", "origin"].contains(&name.as_str()) {
                Column::new(name.into(), Vec::from_iter(cells.map(Cell::as_number)))
            } else {
                Column::new(name.into(), Vec::from_iter(cells.map(Cell::as_text)))
            }
        });
        DataFrame::new(table.rows.len(), columns.collect())
    }
}
