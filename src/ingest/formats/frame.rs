//! A polars frame. Its numbers stay numbers, and its columns mean what a file's would.
//!
//! polars is built unoptimised, so it is never called cell by cell: each column is taken as a slice.

use chrono::DateTime;
use polars::prelude::*;
use polars_arrow::array::{Array, PrimitiveArray, Utf8ViewArray};
use polars_arrow::bitmap::utils::ZipValidity;
use polars_arrow::types::NativeType;

use crate::ingest::schema::rows::{self, Batch, Field, KeyCache, RowFault};
use crate::ingest::schema::{PREVIEWED_ROWS, Schema};
use crate::ingest::{InputUnit, ReadError, Sink};

/// Rows are numbered as in a spreadsheet, under a header.
const FIRST_LINE: u64 = 2;
/// A slice has at most this many rows, and this many cells, which bounds the memory.
const SLICE_ROWS: usize = 1 << 17;
const SLICE_CELLS: usize = 1 << 22;

/// Gives the columns at some indices, from a row on and for some number of rows.
pub type Slicer<'a> = dyn Fn(&[usize], usize, usize) -> PolarsResult<DataFrame> + Sync + 'a;

enum TypedColumn {
    /// The distinct texts, and the index of each row's.
    Text(Vec<String>, Vec<u32>),
    Numbers(Vec<Option<f64>>, Option<InputUnit>),
    Unused,
}

pub fn read([height, width]: [usize; 2], slice: &Slicer, out: &mut Sink) -> Result<(), ReadError> {
    let file = out.file;
    let invalid = |error: PolarsError| {
        ReadError::malformed(file, format!("its table cannot be read ({error}); save it again"))
    };
    let mut used = Vec::from_iter(0..width);
    let head = slice(&used, 0, PREVIEWED_ROWS).map_err(invalid)?;
    let names = Vec::from_iter(head.columns().iter().map(|column| column.name().trim().to_owned()));
    let texts = Vec::from_iter(head.columns().iter().map(texts));
    let preview = (0..head.height()).map(|row| texts.iter().map(|it| it[row].clone()).collect());
    let Some(schema) = rows::open(&names, &Vec::from_iter(preview), None, out)? else {
        return Ok(());
    };
    // A first column of text may say that its row is a total.
    used.retain(|&at| schema.uses(at) || at == 0 && head.columns()[0].dtype().is_string());
    let length = (SLICE_CELLS / used.len()).clamp(1, SLICE_ROWS);
    let parse = |start| parse(slice(&used, start, length)?, &used, start, &schema);
    let (mut keys, mut next) = (KeyCache::default(), (height > 0).then(|| parse(0)));
    for start in (length..).step_by(length) {
        let Some((mut batch, faults)) = next.take().transpose().map_err(invalid)? else { break };
        // The next slice is parsed meanwhile.
        rayon::in_place_scope(|scope| {
            scope.spawn(|_| next = (start < height).then(|| parse(start)));
            batch.hand_over(0, u64::MAX, &schema, &mut keys, out)?;
            faults.into_iter().try_for_each(|(line, fault)| fault.report(line, out))
        })?;
    }
    Ok(())
}

/// The samples of a slice that has the columns `used` from the row `start` on, and its other rows.
fn parse(
    mut slice: DataFrame,
    used: &[usize],
    start: usize,
    schema: &Schema,
) -> PolarsResult<(Batch, Vec<(u64, RowFault)>)> {
    let (mut batch, mut faults, mut line) =
        (Batch::default(), Vec::new(), FIRST_LINE + start as u64);
    for chunk in slice.split_chunks() {
        let mut columns = Vec::from_iter(schema.names.iter().map(|_| TypedColumn::Unused));
        for (&at, column) in used.iter().zip(chunk.columns()) {
            columns[at] = typed(column, at, schema)?;
        }
        let codes = Vec::from_iter(columns.iter().filter_map(|column| match column {
            TypedColumn::Text(_, codes) => Some(codes),
            _ => None,
        }));
        let mut is_last_sound = false;
        for row in 0..chunk.height() {
            let field = |index: usize| match &columns[index] {
                TypedColumn::Text(texts, codes) => Field::Text(&texts[codes[row] as usize]),
                TypedColumn::Numbers(values, unit) => {
                    values[row].map_or(Field::Text(""), |value| Field::Number(value, *unit))
                }
                TypedColumn::Unused => Field::Text(""),
            };
            let has_last_key = is_last_sound && codes.iter().all(|it| it[row] == it[row - 1]);
            let fault = batch.add(schema, line, (!has_last_key).then_some(""), field).err();
            is_last_sound = fault.is_none();
            faults.extend(fault.map(|fault| (line, fault)));
            line += 1;
        }
    }
    Ok((batch, faults))
}

fn typed(column: &Column, index: usize, schema: &Schema) -> PolarsResult<TypedColumn> {
    let unit = match column.dtype() {
        DataType::Duration(TimeUnit::Milliseconds) => Some(InputUnit::Milliseconds),
        DataType::Duration(TimeUnit::Microseconds) => Some(InputUnit::Microseconds),
        DataType::Duration(TimeUnit::Nanoseconds) => Some(InputUnit::Nanoseconds),
        // A clock's reading may have more digits than a float holds.
        _ if schema.is_text(index) || schema.is_clock_reading(index) => return coded(column),
        // Widening would turn 9.935 into 9.9350004, so the shortest decimal is taken.
        dtype if !dtype.is_primitive_numeric() || *dtype == DataType::Float32 => {
            return coded(column);
        }
        _ => None,
    };
    // pandas marks a missing number as NaN.
    let floats = |array: &dyn Array| cells(array, |it: f64| Some(it).filter(|it| !it.is_nan()));
    let own = array(column);
    let numbers = floats(&*own)
        .or_else(|| cells(&*own, |it: i64| Some(it as f64)))
        .or_else(|| cells(&*own, |it: u32| Some(it.into())));
    let numbers = match numbers {
        Some(numbers) => numbers,
        None => floats(&*array(&column.cast(&DataType::Float64)?)).unwrap_or_default(),
    };
    Ok(TypedColumn::Numbers(numbers, unit))
}

/// A column as text. Only its distinct cells are converted.
fn coded(column: &Column) -> PolarsResult<TypedColumn> {
    let own = array(column);
    let identities = match own.as_any().downcast_ref::<Utf8ViewArray>() {
        Some(texts) => {
            let views = texts.views().as_slice().iter().map(|view| view.as_u128());
            Some(ZipValidity::new_with_validity(views, texts.validity()).collect())
        }
        None => cells(&*own, |it: f64| Some(it.to_bits().into()))
            .or_else(|| cells(&*own, |it: i64| Some(it as u128)))
            .or_else(|| cells(&*own, |it: u32| Some(it.into()))),
    };
    let Some(identities) = identities else {
        return Ok(TypedColumn::Text(texts(column), (0..column.len() as u32).collect()));
    };
    let (mut codes, mut first_rows, mut all) =
        (foldhash::HashMap::default(), Vec::new(), Vec::new());
    for run in identities.chunk_by(|a, b| a == b) {
        let code = *codes.entry(run[0]).or_insert(first_rows.len() as u32);
        first_rows.resize(codes.len(), all.len() as IdxSize);
        all.resize(all.len() + run.len(), code);
    }
    Ok(TypedColumn::Text(texts(&column.take_slice(&first_rows)?), all))
}

/// The cells of a column of one chunk, as they are stored.
fn array(column: &Column) -> ArrayRef {
    column.as_materialized_series().chunks()[0].clone()
}

/// Each cell through `convert`. `None` unless the cells are of the type `T`.
fn cells<T: NativeType, R>(
    array: &dyn Array,
    convert: impl Fn(T) -> Option<R>,
) -> Option<Vec<Option<R>>> {
    let array = array.as_any().downcast_ref::<PrimitiveArray<T>>()?;
    Some(array.iter().map(|cell| convert(*cell?)).collect())
}

/// Empty where a cell has no text, as a list has none.
fn texts(column: &Column) -> Vec<String> {
    if let Ok(instants) = column.datetime() {
        let instant = match instants.time_unit() {
            TimeUnit::Milliseconds => DateTime::from_timestamp_millis,
            TimeUnit::Microseconds => DateTime::from_timestamp_micros,
            TimeUnit::Nanoseconds => |count| Some(DateTime::from_timestamp_nanos(count)),
        };
        let text = |count: Option<i64>| Some(instant(count?)?.naive_utc().to_string());
        return instants.physical().iter().map(|count| text(count).unwrap_or_default()).collect();
    }
    let column =
        if column.dtype().is_duration() { column.to_physical_repr() } else { column.clone() };
    let trimmed = |text: Option<&str>| text.unwrap_or_default().trim().to_owned();
    let texts =
        column.cast(&DataType::String).and_then(|it| Ok(it.str()?.iter().map(trimmed).collect()));
    texts.unwrap_or_else(|_| vec![String::new(); column.len()])
}
