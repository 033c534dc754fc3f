//! Parquet's decimal columns, as text.
//!
//! polars decodes them in any build. Its frames hold them only under a feature that compiles every
//! kernel once more, for 128-bit integers.

use std::io::Cursor;

use polars::prelude::*;
use polars_arrow::array::Int128Array;
use polars_parquet::read::{BasicDecompressor, FileMetadata, PageReader, column_iter_to_arrays};

use crate::ingest::number::with_one_reading;

pub(super) struct DecimalColumn {
    name: PlSmallStr,
    digits: Vec<Option<i128>>,
    /// How many of them follow the point.
    scale: usize,
}

/// `None` for any other type.
pub(super) fn scale(dtype: &ArrowDataType) -> Option<usize> {
    use ArrowDataType::{Decimal, Decimal32, Decimal64};
    let (Decimal(_, scale) | Decimal32(_, scale) | Decimal64(_, scale)) = *dtype else {
        return None;
    };
    (scale <= 38).then_some(scale)
}

impl DecimalColumn {
    /// `bytes` are the whole file.
    pub fn read(field: &ArrowField, metadata: &FileMetadata, bytes: &[u8]) -> PolarsResult<Self> {
        let mut digits = Vec::new();
        for group in &metadata.row_groups {
            let chunks = group.columns_under_root_iter(&field.name).into_iter().flatten();
            let (pages, types) = chunks
                .map(|chunk| {
                    let range = chunk.byte_range();
                    let own = Cursor::new(
                        bytes[range.start as usize..range.end as usize].to_vec().into(),
                    );
                    let pages = PageReader::new(own, chunk, Vec::new(), usize::MAX);
                    (
                        BasicDecompressor::new(pages, Vec::new()),
                        &chunk.descriptor().descriptor.primitive_type,
                    )
                })
                .unzip();
            for array in column_iter_to_arrays(pages, types, field.clone(), None)?.0 {
                let array = array.as_any().downcast_ref::<Int128Array>();
                let array =
                    array.ok_or(PolarsError::ComputeError("a decimal is too wide".into()))?;
                digits.extend(array.iter().map(|value| value.copied()));
            }
        }
        Ok(Self { name: field.name.clone(), digits, scale: scale(&field.dtype).unwrap_or(0) })
    }

    pub fn slice(&self, start: usize, length: usize) -> Column {
        let text = |digits: i128| {
            let padded = format!("{:0>1$}", digits.unsigned_abs(), self.scale + 1);
            let (whole, fraction) = padded.split_at(padded.len() - self.scale);
            let number = format!("{}{whole}.{fraction}", if digits < 0 { "-" } else { "" });
            with_one_reading(number.trim_end_matches('0').trim_end_matches('.').into())
        };
        let cells = self.digits.iter().skip(start).take(length).map(|digits| digits.map(text));
        Column::new(self.name.clone(), Vec::from_iter(cells))
    }
}
