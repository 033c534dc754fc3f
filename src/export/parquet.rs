//! The table of `export` as Parquet.
//!
//! Given a frame, polars would hash every cell to find each column's dictionary. Here text comes
//! as dictionaries already, and numbers are written plain.

use std::io::{self, Write};

use polars::prelude::*;
use polars_arrow::array::{DictionaryArray, UInt32Array, Utf8ViewArray};
use polars_parquet::write::{
    CompressedPage, CompressionOptions, Encoding, ParquetType, Version, WriteOptions,
    array_to_columns, compress,
};
use rayon::prelude::*;

use super::samples::{SampleTable, rows};
use crate::model::Capture;

/// This many rows are written at a time, which bounds the memory.
const ROW_GROUP: usize = 1 << 17;

pub(crate) fn write_parquet(capture: &Capture, out: impl Write) -> io::Result<()> {
    let table = SampleTable::new(capture);
    let write = || {
        let writer = ParquetWriter::new(out)
            .with_compression(ParquetCompression::Snappy)
            .with_statistics(StatisticsOptions::empty());
        let mut writer = writer.batched(table.frame(capture, &[])?.schema())?;
        let types = writer.parquet_schema().fields().to_vec();
        let mut rows = rows(capture).peekable();
        while rows.peek().is_some() {
            let group = Vec::from_iter(rows.by_ref().take(ROW_GROUP));
            let arrays = table.arrays(capture, &group, dictionary);
            let columns =
                arrays.into_par_iter().zip(&types).map(|(array, kind)| pages(array, kind));
            writer
                .write_row_group(group.len() as u64, &columns.collect::<PolarsResult<Vec<_>>>()?)?;
        }
        writer.finish().map(drop)
    };
    write().map_err(io::Error::other)
}

fn dictionary(cells: &mut dyn Iterator<Item = Option<&str>>) -> ArrayRef {
    let (mut indices, mut texts) = (foldhash::HashMap::default(), Vec::new());
    let mut index_of = |text| {
        *indices.entry(text).or_insert_with(|| {
            texts.push(text);
            texts.len() as u32 - 1
        })
    };
    let keys = UInt32Array::from_iter(cells.map(|cell| cell.map(&mut index_of)));
    let texts = Utf8ViewArray::from_slice_values(texts).boxed();
    DictionaryArray::try_from_keys(keys, texts, false)
        .expect("each key is an index of a text")
        .boxed()
}

fn pages(array: ArrayRef, kind: &ParquetType) -> PolarsResult<Vec<CompressedPage>> {
    let (compression, statistics) = (CompressionOptions::Snappy, StatisticsOptions::empty());
    let options =
        WriteOptions { statistics, compression, version: Version::V1, data_page_size: None };
    let is_text = matches!(array.dtype(), ArrowDataType::Dictionary(..));
    let encoding = if is_text { Encoding::RleDictionary } else { Encoding::Plain };
    let pages = array_to_columns(array, kind.clone(), options, &[encoding])?.into_iter().flatten();
    pages.map(|page| Ok(compress(page?, Vec::new(), compression)?)).collect()
}
