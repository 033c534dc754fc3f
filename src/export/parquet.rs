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
        let mut rows = rows(capture);
        let mut next_group =
            || table.arrays(capture, &Vec::from_iter(rows.by_ref().take(ROW_GROUP)), dictionary);
        let (mut arrays, mut written) =
            (next_group(), Vec::from_iter(types.iter().map(|_| Vec::new())));
        let mut last = Vec::<ArrayRef>::new();
        while let Some(height) = Some(arrays[0].len()).filter(|&height| height > 0) {
            let encode = |(at, own): (usize, &mut Vec<_>)| {
                // Most tables leave several columns empty, and their pages stay the same.
                let is_empty =
                    |array: &ArrayRef| array.null_count() == height && array.len() == height;
                if !(is_empty(&arrays[at]) && last.get(at).is_some_and(is_empty)) {
                    *own = pages(&arrays[at], &types[at])?;
                }
                PolarsResult::Ok(())
            };
            let (next, encoded) = rayon::join(&mut next_group, || {
                written.par_iter_mut().enumerate().try_for_each(encode)
            });
            encoded?;
            writer.write_row_group(height as u64, &written)?;
            last = std::mem::replace(&mut arrays, next);
        }
        writer.finish().map(drop)
    };
    write().map_err(io::Error::other)
}

fn dictionary<'a>(cells: &mut dyn Iterator<Item = Option<&'a str>>) -> ArrayRef {
    let (mut indices, mut texts) = (foldhash::HashMap::default(), Vec::new());
    let mut last = None;
    let mut index_of = |text: &'a str| {
        // Neighbouring rows mostly share a series, and so the very same text.
        let index = match last {
            Some((own, index)) if std::ptr::eq(own, text) => index,
            _ => *indices.entry(text).or_insert(texts.len() as u32),
        };
        texts.resize(indices.len(), text);
        last = Some((text, index));
        index
    };
    let keys = UInt32Array::from_iter(cells.map(|cell| cell.map(&mut index_of)));
    let texts = Utf8ViewArray::from_slice_values(texts).boxed();
    DictionaryArray::try_from_keys(keys, texts, false)
        .expect("each key is an index of a text")
        .boxed()
}

fn pages(array: &ArrayRef, kind: &ParquetType) -> PolarsResult<Vec<CompressedPage>> {
    let (compression, statistics) = (CompressionOptions::Snappy, StatisticsOptions::empty());
    let options =
        WriteOptions { statistics, compression, version: Version::V1, data_page_size: None };
    let is_text = matches!(array.dtype(), ArrowDataType::Dictionary(..));
    let encoding = if is_text { Encoding::RleDictionary } else { Encoding::Plain };
    let pages = array_to_columns(array, kind.clone(), options, &[encoding])?.into_iter().flatten();
    pages.map(|page| Ok(compress(page?, Vec::new(), compression)?)).collect()
}
