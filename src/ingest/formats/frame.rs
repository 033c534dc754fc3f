//! A polars frame. Its numbers stay numbers, and its columns mean what a file's would.
//!
//! polars is built unoptimised, so it is never called cell by cell: each column is taken as a slice.

use std::hash::Hash;

use chrono::DateTime;
use polars::prelude::*;
use polars_arrow::array::{Array, PrimitiveArray, Utf8ViewArray};
use polars_arrow::bitmap::utils::ZipValidity;
use polars_arrow::types::NativeType;

use crate::ingest::prelude::{InputUnit, Malformed, Result, Sink};
use crate::ingest::schema::fields::{Field, RowFault};
use crate::ingest::schema::rows::{Batch, RowTable};
use crate::ingest::schema::{PREVIEWED_ROWS, Schema};
use crate::parallel;

/// Rows are numbered as in a spreadsheet, under a header.
const FIRST_LINE: u64 = 2;
/// A slice has at most this many rows, and this many cells, which bounds the memory.
const SLICE_ROWS: usize = 1 << 17;
const SLICE_CELLS: usize = 1 << 21;
const SLICES_AT_ONCE: usize = 2;

/// Gives the columns at some indices, from a row on and for some number of rows.
pub type Slicer<'a> = dyn Fn(&[usize], usize, usize) -> PolarsResult<DataFrame> + Sync + 'a;

/// The samples of a slice, and each of its rows that gave none.
type ParsedSlice = (Batch, Vec<(u64, RowFault)>);

enum TypedColumn {
    /// The distinct texts, and the index of each row's.
    Text(Vec<String>, Vec<u32>),
    /// A missing number is NaN, as in pandas.
    Numbers(Vec<f64>, Option<InputUnit>),
    Empty,
}

pub fn read_whole(frame: &DataFrame, out: &mut Sink) -> Result {
    let slice = |wanted: &[usize], start, length| {
        let columns = wanted.iter().map(|&at| frame[at].slice(start as i64, length));
        DataFrame::new_infer_height(columns.collect())
    };
    read(frame.shape().into(), &slice, out)
}

pub fn read([height, width]: [usize; 2], slice: &Slicer, out: &mut Sink) -> Result {
    let invalid = |error| Malformed(format!("its table cannot be read ({error}); save it again"));
    let mut used = Vec::from_iter(0..width);
    let head = slice(&used, 0, PREVIEWED_ROWS).map_err(invalid)?;
    let names = Vec::from_iter(head.columns().iter().map(|column| column.name().trim().to_owned()));
    let texts = Vec::from_iter(head.columns().iter().map(texts));
    let rows = Vec::from_iter(
        (0..head.height()).map(|row| texts.iter().map(|it| it[row].clone()).collect()),
    );
    let Some(mut table) = RowTable::open(&names, &rows, None, out)? else { return Ok(()) };
    let schema = &table.schema.clone();
    // A first column of text may say that its row is a total.
    used.retain(|&at| schema.uses(at) || at == 0 && head.columns()[0].dtype().is_string());
    let length = (SLICE_CELLS / used.len()).clamp(1, SLICE_ROWS);
    let parse = |start| parse(slice(&used, start, length)?, &used, start, schema);
    let (starts, mut parsed) = (Vec::from_iter((0..height).step_by(length)), Vec::new());
    // The samples of some slices are yielded while the next are parsed. The last step parses none.
    for starts in starts.chunks(SLICES_AT_ONCE).chain([&[][..]]) {
        let ready: Vec<PolarsResult<_>> = std::mem::take(&mut parsed);
        rayon::in_place_scope(|scope| {
            scope.spawn(|_| parsed = parallel::map(starts.iter().copied(), parse).collect());
            ready.into_iter().try_for_each(|slice| {
                let (mut batch, faults): ParsedSlice = slice.map_err(invalid)?;
                batch.hand_over([0, u64::MAX], &mut table, out)?;
                faults.into_iter().try_for_each(|(line, fault)| fault.report(out.at(line)))
            })
        })?;
    }
    Ok(())
}

/// `slice` has the columns `used`, from the row `start` on.
fn parse(
    mut slice: DataFrame,
    used: &[usize],
    start: usize,
    schema: &Schema,
) -> PolarsResult<ParsedSlice> {
    let (mut batch, mut faults) = (Batch::with_capacity(slice.height()), Vec::new());
    let mut lines = FIRST_LINE + start as u64..;
    for chunk in slice.split_chunks() {
        let mut columns = Vec::from_iter(schema.names.iter().map(|_| TypedColumn::Empty));
        for (&at, column) in used.iter().zip(chunk.columns()) {
            columns[at] = typed(column, at, schema)?;
        }
        let codes = Vec::from_iter(columns.iter().filter_map(|column| match column {
            TypedColumn::Text(_, codes) => Some(codes),
            _ => None,
        }));
        let mut is_last_sound = false;
        for (row, line) in (0..chunk.height()).zip(&mut lines) {
            let field = |index: usize| match &columns[index] {
                TypedColumn::Text(texts, codes) => Field::Text(&texts[codes[row] as usize]),
                TypedColumn::Numbers(all, unit) if !all[row].is_nan() => {
                    Field::Number(all[row], *unit)
                }
                _ => Field::Text(""),
            };
            let has_last_key = is_last_sound && codes.iter().all(|it| it[row] == it[row - 1]);
            let fault = batch.add(schema, line, (!has_last_key).then_some(""), field).err();
            is_last_sound = fault.is_none();
            faults.extend(fault.map(|fault| (line, fault)));
        }
    }
    Ok((batch, faults))
}

fn typed(column: &Column, index: usize, schema: &Schema) -> PolarsResult<TypedColumn> {
    let unit = match column.dtype() {
        _ if column.null_count() == column.len() => return Ok(TypedColumn::Empty),
        DataType::Duration(TimeUnit::Milliseconds) => Some(InputUnit::Milliseconds),
        DataType::Duration(TimeUnit::Microseconds) => Some(InputUnit::Microseconds),
        DataType::Duration(TimeUnit::Nanoseconds) => Some(InputUnit::Nanoseconds),
        // A clock's reading may have more digits than a float holds.
        _ if schema.is_text(index) || schema.is_clock_reading(index) => return coded(column),
        // Widening would turn 9.935 into 9.9350004, so the shortest decimal is taken.
        DataType::Float32 => return coded(column),
        dtype if !dtype.is_primitive_numeric() => return coded(column),
        _ => None,
    };
    fn floats<T: NativeType>(array: &dyn Array, convert: impl Fn(T) -> f64) -> Option<Vec<f64>> {
        Some(cells(array)?.map(|cell| cell.map_or(f64::NAN, &convert)).collect())
    }
    let own = array(column);
    let numbers = floats(&*own, |it: f64| it)
        .or_else(|| floats(&*own, |it: i64| it as f64))
        .or_else(|| floats(&*own, |it: u32| it.into()))
        .or_else(|| floats(&*array(&column.cast(&DataType::Float64).ok()?), |it: f64| it));
    let numbers = numbers.ok_or(PolarsError::ComputeError("a column holds no numbers".into()))?;
    Ok(TypedColumn::Numbers(numbers, unit))
}

/// A column as text. Only its distinct cells are converted.
fn coded(column: &Column) -> PolarsResult<TypedColumn> {
    let own = array(column);
    let found = match own.as_any().downcast_ref::<Utf8ViewArray>() {
        Some(texts) => {
            let views = texts.views().as_slice().iter().map(|view| view.as_u128());
            Some(codes(ZipValidity::new_with_validity(views, texts.validity())))
        }
        None => (cells::<i64>(&*own).map(codes))
            .or_else(|| cells::<i32>(&*own).map(codes))
            .or_else(|| Some(codes(cells::<f64>(&*own)?.map(|cell| cell.map(f64::to_bits))))),
    };
    Ok(match found {
        Some((rows, codes)) => TypedColumn::Text(texts(&column.take_slice(&rows)?), codes),
        None => TypedColumn::Text(texts(column), (0..column.len() as u32).collect()),
    })
}

/// The first row of each distinct cell, and for each row the index of its cell among those.
fn codes<T: Copy + Eq + Hash>(cells: impl Iterator<Item = T>) -> (Vec<IdxSize>, Vec<u32>) {
    let (mut known, mut first_rows, mut last) = (foldhash::HashMap::default(), Vec::new(), None);
    let code = |(cell, row)| {
        let code = match last {
            Some((own, code)) if own == cell => code,
            _ => *known.entry(cell).or_insert(first_rows.len() as u32),
        };
        first_rows.resize(known.len(), row);
        last = Some((cell, code));
        code
    };
    let codes = cells.zip(0..).map(code).collect();
    (first_rows, codes)
}

/// The cells of a column of one chunk, as they are stored.
fn array(column: &Column) -> ArrayRef {
    column.as_materialized_series().chunks()[0].clone()
}

/// `None` unless the cells are of the type `T`.
fn cells<T: NativeType>(array: &dyn Array) -> Option<impl Iterator<Item = Option<T>>> {
    Some(array.as_any().downcast_ref::<PrimitiveArray<T>>()?.iter().map(|cell| cell.copied()))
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
    let trimmed = |text: Option<&str>| text.unwrap_or_default().trim().to_owned();
    let plain = if column.dtype().is_duration() { &column.to_physical_repr() } else { column };
    let texts =
        plain.cast(&DataType::String).and_then(|it| Ok(it.str()?.iter().map(trimmed).collect()));
    texts.unwrap_or_else(|_| vec![String::new(); column.len()])
}
