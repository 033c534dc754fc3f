//! Parquet's decimal columns, as text.
//!
//! polars decodes them in any build. Its frames hold them only under a feature that compiles every
//! kernel once more, for 128-bit integers.

use std::io::Cursor;
use std::ops::Range;

use polars::prelude::*;
use polars_arrow::array::Int128Array;
use polars_parquet::read::{
    BasicDecompressor, ColumnChunkMetadata, FileMetadata, Filter, PageReader, column_iter_to_arrays,
};

use crate::ingest::number::with_one_reading;

/// How many digits follow the point. `None` for any other type.
pub(super) fn scale(dtype: &ArrowDataType) -> Option<usize> {
    use ArrowDataType::{Decimal, Decimal32, Decimal64};
    let (Decimal(_, scale) | Decimal32(_, scale) | Decimal64(_, scale)) = *dtype else {
        return None;
    };
    (scale <= 38).then_some(scale)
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
        let own =
            rows.start.saturating_sub(start)..rows.end.saturating_sub(start).min(group.num_rows());
        start += group.num_rows();
        if own.is_empty() {
            continue;
        }
        let pages = |chunk| {
            let range = ColumnChunkMetadata::byte_range(chunk);
            let own = Cursor::new(bytes[range.start as usize..range.end as usize].to_vec().into());
            let pages = PageReader::new(own, chunk, Vec::new(), usize::MAX);
            (
                BasicDecompressor::new(pages, Vec::new()),
                &chunk.descriptor().descriptor.primitive_type,
            )
        };
        let (pages, types) =
            group.columns_under_root_iter(&field.name).into_iter().flatten().map(pages).unzip();
        for array in column_iter_to_arrays(pages, types, field.clone(), Some(Filter::Range(own)))?.0
        {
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
