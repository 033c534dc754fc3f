//! Parquet, through polars.

use std::io::Cursor;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};

use polars::prelude::*;

use super::{decimals, frame};
use crate::ingest::prelude::{Malformed, NoSamples, Result, Sink, limits, listed};

/// How every Parquet file begins.
pub const MAGIC: &[u8] = b"PAR1";

static READERS: AtomicUsize = AtomicUsize::new(0);

/// Whether a panic now, on any thread, may be polars' and will be caught.
pub fn is_being_read() -> bool {
    READERS.load(Ordering::SeqCst) > 0
}

pub(in crate::ingest) fn read(bytes: Vec<u8>, out: &mut Sink) -> Result {
    let reader = || ParquetReader::new(Cursor::new(&bytes[..]));
    let damaged = |why| Malformed(format!("a damaged Parquet file ({why}); copy or save it again"));
    let shape = guarded(|| Ok((reader().schema()?, reader().num_rows()?)));
    let (schema, height) = shape.map_err(damaged)?;
    limits::SAMPLES.check(height)?;
    limits::COLUMNS.check(schema.len())?;
    let is_read = |it: &&ArrowField| is_plain(&it.dtype) || decimals::scale(&it.dtype).is_some();
    let (fields, others): (Vec<_>, Vec<_>) = schema.iter_values().partition(is_read);
    if !others.is_empty() {
        let names = listed(others.iter().map(|field| field.name.as_str()));
        out.note(format!("not used, as neither text nor numbers: {names}"));
    }
    if fields.is_empty() {
        return Err(NoSamples("no column holds text or numbers; save one sample a row".into()));
    }
    let slice = |wanted: &[usize], start, length| {
        let (plain, decimal): (Vec<_>, Vec<_>) =
            wanted.iter().map(|&at| fields[at]).partition(|it| is_plain(&it.dtype));
        let names = Vec::from_iter(plain.iter().map(|field| field.name.to_string()));
        let mut columns = Vec::new();
        if !names.is_empty() {
            let reader = reader().with_columns(Some(names)).with_slice(Some((start, length)));
            columns = reader.finish()?.into_columns();
        }
        for field in decimal {
            columns.push(decimals::read(
                field,
                start..start + length,
                reader().get_metadata()?,
                &bytes,
            )?);
        }
        columns.sort_by_key(|column| schema.index_of(column.name()));
        DataFrame::new_infer_height(columns)
    };
    frame::read([height, fields.len()], &|at, start, rows| guarded(|| slice(at, start, rows)), out)
}

fn is_plain(dtype: &ArrowDataType) -> bool {
    use ArrowDataType::*;
    matches!(
        dtype,
        Int8 | Int16 | Int32 | Int64 | UInt8 | UInt16 | UInt32 | UInt64 | Null | Boolean
    ) || matches!(dtype, Float32 | Float64 | Duration(_) | Timestamp(..))
        || matches!(dtype, Utf8 | LargeUtf8 | Utf8View | Dictionary(..))
}

/// polars panics at some damage.
fn guarded<T>(read: impl FnOnce() -> PolarsResult<T>) -> PolarsResult<T> {
    READERS.fetch_add(1, Ordering::SeqCst);
    let outcome = catch_unwind(AssertUnwindSafe(read));
    READERS.fetch_sub(1, Ordering::SeqCst);
    outcome.unwrap_or(Err(PolarsError::ComputeError("its contents contradict each other".into())))
}
