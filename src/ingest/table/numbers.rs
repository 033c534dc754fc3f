//! Rows of plain numbers to columns, through polars.

use std::io::Cursor;
use std::sync::Arc;

use polars::prelude::*;

/// Fills `columns` from `csv`, which has `rows` lines and no header. An empty cell gives NaN.
pub(super) fn parse(csv: &str, rows: usize, columns: Vec<&mut Vec<f64>>) -> PolarsResult<()> {
    if rows == 0 {
        return Ok(());
    }
    let field = |index: usize| Field::new(index.to_string().into(), DataType::Float64);
    let frame = CsvReadOptions::default()
        .with_has_header(false)
        .with_schema(Some(Arc::new((0..columns.len()).map(field).collect())))
        .with_infer_schema_length(Some(1))
        .with_n_threads(Some(1))
        .map_parse_options(|options| options.with_quote_char(None))
        .into_reader_with_file_handle(Cursor::new(csv.as_bytes()))
        .finish()?;
    polars_ensure!(frame.height() == rows, ShapeMismatch: "rows were lost in parsing");
    for (column, parsed) in columns.into_iter().zip(frame.columns()) {
        column.reserve_exact(rows);
        for chunk in parsed.f64()?.downcast_iter() {
            match chunk.validity() {
                None => column.extend_from_slice(chunk.values()),
                Some(_) => {
                    column.extend(chunk.iter().map(|cell| cell.copied().unwrap_or(f64::NAN)))
                }
            }
        }
    }
    Ok(())
}
