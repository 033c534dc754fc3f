//! Lines of plain digits to numbers, through polars.

use std::io::Cursor;
use std::sync::Arc;

use polars::prelude::*;

/// The values of `text`, which has one on each of its `lines`.
pub(super) fn parse(text: &str, lines: usize) -> PolarsResult<Vec<f64>> {
    let mut values = Vec::with_capacity(lines);
    if lines > 0 {
        let schema = Schema::from_iter([Field::new("value".into(), DataType::Float64)]);
        let frame = CsvReadOptions::default()
            .with_has_header(false)
            .with_schema(Some(Arc::new(schema)))
            .with_infer_schema_length(Some(1))
            .with_n_threads(Some(1))
            .map_parse_options(|options| options.with_quote_char(None))
            .into_reader_with_file_handle(Cursor::new(text.as_bytes()))
            .finish()?;
        let column = frame.column("value")?.f64()?;
        let parsed = column.len() - column.null_count();
        polars_ensure!(parsed == lines, ShapeMismatch: "rows were lost in parsing");
        column.downcast_iter().for_each(|chunk| values.extend_from_slice(chunk.values()));
    }
    Ok(values)
}
