//! Parquet, through polars.

use std::io::Cursor;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};

use polars::prelude::*;

use super::{decimals, frame};
use crate::ingest::{ReadError, Sink, limits, listed};

/// How every Parquet file begins.
pub const MAGIC: &[u8] = b"PAR1";

static READERS: AtomicUsize = AtomicUsize::new(0);

/// Whether a panic now, on any thread, may be polars' and will be caught.
pub fn is_being_read() -> bool {
    READERS.load(Ordering::SeqCst) > 0
}

pub(in crate::ingest) fn read(bytes: Vec<u8>, out: &mut Sink) -> Result<(), ReadError> {
    let reader = || ParquetReader::new(Cursor::new(&bytes[..]));
    let file = out.file;
    let damaged = |error: PolarsError| {
        ReadError::malformed(
            file,
            format!("a damaged Parquet file ({error}); copy or save it again"),
        )
    };
    let (schema, height) =
        guarded(|| Ok((reader().schema()?, reader().num_rows()?))).map_err(damaged)?;
    limits::SAMPLES.check(height, out.file)?;
    limits::COLUMNS.check(schema.len(), out.file)?;
    let (fields, others): (Vec<_>, Vec<_>) = schema
        .iter_values()
        .partition(|it| is_plain(&it.dtype) || decimals::scale(&it.dtype).is_some());
    if !others.is_empty() {
        let names = listed(others.iter().map(|field| field.name.as_str()));
        out.note(format!("not used, as neither text nor numbers: {names}"));
    }
    if fields.is_empty() {
        return Err(out.no_samples("no column holds text or numbers; save one sample a row"));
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
    frame::read(
        [height, fields.len()],
        &|wanted, start, length| guarded(|| slice(wanted, start, length)),
        out,
    )
}

fn is_plain(dtype: &ArrowDataType) -> bool {
    use ArrowDataType::*;
    matches!(
        dtype,
        Int8 | Int16 | Int32 | Int64 | UInt8 | UInt16 | UInt32 | UInt64 | Float32 | Float64
    ) || matches!(
        dtype,
        Null | Boolean | Utf8 | LargeUtf8 | Utf8View | Dictionary(..) | Duration(_) | Timestamp(..)
    )
}

/// polars panics at some damage.
fn guarded<T>(read: impl FnOnce() -> PolarsResult<T>) -> PolarsResult<T> {
    READERS.fetch_add(1, Ordering::SeqCst);
    let outcome = catch_unwind(AssertUnwindSafe(read));
    READERS.fetch_sub(1, Ordering::SeqCst);
    outcome.unwrap_or_else(|_| {
        Err(PolarsError::ComputeError("its contents contradict each other".into()))
    })
}
