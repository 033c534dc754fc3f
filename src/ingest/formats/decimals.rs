//! Parquet's decimal columns, as text.
//!
//! polars decodes them in any build. Its frames hold them only under a feature that compiles every
//! kernel once more, for 128-bit integers.

use std::io::Cursor;
use std::ops::Range;

use polars::prelude::*;
use polars_arrow::array::Int128Array;
use polars_parquet::read::{
    BasicDecompressor, FileMetadata, Filter, PageReader, column_iter_to_arrays,
};

use crate::ingest::number::with_one_reading;

/// How many digits follow the point. `None` for any other type.
pub(super) fn scale(dtype: &ArrowDataType) -> Option<usize> {
    use ArrowDataType::{Decimal, Decimal32, Decimal64};
    let (Decimal(_, it) | Decimal32(_, it) | Decimal64(_, it)) = *dtype else { return None };
    (it <= 38).then_some(it)
}

/// Some `rows` of a column. `bytes` are the whole file.
pub(super) fn read(
    field: &ArrowField,
    rows: Range<usize>,
    metadata: &FileMetadata,
    bytes: &[u8],
) -> PolarsResult<Column> {
    let (mut cells, mut start, scale) = (Vec::new(), 0, scale(&field.dtype).unwrap_or(0));
    for group in &metadata.row_groups {
        let [first, end] =
            [rows.start, rows.end].map(|at| at.saturating_sub(start).min(group.num_rows()));
        start += group.num_rows();
        let Some(mut chunks) = group.columns_under_root_iter(&field.name) else { continue };
        let Some(chunk) = chunks.next().filter(|_| first < end) else { continue };
        let own =
            bytes[chunk.byte_range().start as usize..chunk.byte_range().end as usize].to_vec();
        let pages = PageReader::new(Cursor::new(own.into()), chunk, Vec::new(), usize::MAX);
        let (pages, kind) =
            (BasicDecompressor::new(pages, Vec::new()), &chunk.descriptor().descriptor);
        let (kinds, filter) = (vec![&kind.primitive_type], Some(Filter::Range(first..end)));
        for array in column_iter_to_arrays(vec![pages], kinds, field.clone(), filter)?.0 {
            let array = array.as_any().downcast_ref::<Int128Array>();
            let array = array.ok_or(PolarsError::ComputeError("a decimal is too wide".into()))?;
            cells.extend(array.iter().map(|digits| Some(text(*digits?, scale))));
        }
    }
    Ok(Column::new(field.name.clone(), cells))
}

fn text(digits: i128, scale: usize) -> String {
    let padded = format!("{:0>1$}", digits.unsigned_abs(), scale + 1);
    let (whole, fraction) = padded.split_at(padded.len() - scale);
    let number = format!("{}{whole}.{fraction}", if digits < 0 { "-" } else { "" });
    with_one_reading(number.trim_end_matches('0').trim_end_matches('.').into())
}
