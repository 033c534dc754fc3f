//! A polars frame. Its numbers stay numbers, and its columns mean what a file's would.

use chrono::DateTime;
use polars::prelude::*;

use crate::ingest::schema::rows::{CellRows, Field};
use crate::ingest::schema::{PREVIEWED_ROWS, Schema};
use crate::ingest::{InputUnit, ReadError, Sink};

/// Rows are numbered as in a spreadsheet, under a header.
const FIRST_LINE: u64 = 2;

enum TypedColumn {
    Text(StringChunked),
    Numbers(Vec<Option<f64>>, Option<InputUnit>),
    Unused,
}

/// Reads a frame of `height` rows, of which `slice` gives any stretch.
pub fn read(
    height: usize,
    slice: impl Fn(usize, usize) -> PolarsResult<DataFrame>,
    out: &mut Sink,
) -> Result<(), ReadError> {
    let file = out.file;
    let invalid = |error: PolarsError| {
        ReadError::malformed(file, format!("its table cannot be read ({error}); save it again"))
    };
    let head = slice(0, PREVIEWED_ROWS).map_err(invalid)?;
    let names = Vec::from_iter(head.columns().iter().map(|column| column.name().trim().to_owned()));
    let texts: Vec<_> = head.columns().iter().map(as_text).collect();
    let cell = |column: &StringChunked, row| column.get(row).unwrap_or_default().trim().to_owned();
    let preview =
        (0..head.height()).map(|row| texts.iter().map(|column| cell(column, row)).collect());
    let Some(mut table) = CellRows::open(&names, &Vec::from_iter(preview), out)? else {
        return Ok(());
    };
    // A few million cells at a time bound the memory.
    let length = ((1 << 22) / names.len().max(1)).max(1);
    for start in (0..height).step_by(length) {
        let frame = slice(start, length).map_err(invalid)?;
        let columns =
            frame.columns().iter().enumerate().map(|(at, column)| typed(column, at, &table.schema));
        let columns: Vec<TypedColumn> = columns.collect::<PolarsResult<_>>().map_err(invalid)?;
        for row in 0..frame.height() {
            let field = |index: usize| match &columns[index] {
                TypedColumn::Text(texts) => Field::Text(texts.get(row).unwrap_or_default().trim()),
                TypedColumn::Numbers(values, unit) => {
                    values[row].map_or(Field::Text(""), |value| Field::Number(value, *unit))
                }
                TypedColumn::Unused => Field::Text(""),
            };
            let line = FIRST_LINE + (start + row) as u64;
            table.add(line, field, out)?.map_or(Ok(()), |fault| fault.report(line, out))?;
        }
    }
    Ok(())
}

/// Empty where a column has no text, as a list has none.
fn as_text(column: &Column) -> StringChunked {
    if let Ok(instants) = column.datetime() {
        let instant = match instants.time_unit() {
            TimeUnit::Milliseconds => DateTime::from_timestamp_millis,
            TimeUnit::Microseconds => DateTime::from_timestamp_micros,
            TimeUnit::Nanoseconds => |count| Some(DateTime::from_timestamp_nanos(count)),
        };
        let text = |count: Option<i64>| Some(instant(count?)?.naive_utc().to_string());
        return instants.physical().iter().map(text).collect();
    }
    let column =
        if column.dtype().is_duration() { column.to_physical_repr() } else { column.clone() };
    let text =
        column.cast(&DataType::String).and_then(|text| Ok(text.str()?.rechunk().into_owned()));
    text.unwrap_or_else(|_| StringChunked::full_null(column.name().clone(), column.len()))
}

fn typed(column: &Column, index: usize, schema: &Schema) -> PolarsResult<TypedColumn> {
    let is_text = schema.is_text(index);
    let unit = match column.dtype() {
        // A first column of text may say that its row is a total.
        dtype if !schema.uses(index) && (index > 0 || !dtype.is_string()) => {
            return Ok(TypedColumn::Unused);
        }
        // A clock's reading may have more digits than a float holds.
        dtype if schema.is_clock_reading(index) && !dtype.is_duration() => {
            return Ok(TypedColumn::Text(as_text(column)));
        }
        DataType::Duration(TimeUnit::Milliseconds) => Some(InputUnit::Milliseconds),
        DataType::Duration(TimeUnit::Microseconds) => Some(InputUnit::Microseconds),
        DataType::Duration(TimeUnit::Nanoseconds) => Some(InputUnit::Nanoseconds),
        // Widening would turn 9.935 into 9.9350004, so the shortest decimal is taken.
        dtype if is_text || !dtype.is_primitive_numeric() || *dtype == DataType::Float32 => {
            return Ok(TypedColumn::Text(as_text(column)));
        }
        _ => None,
    };
    let numbers = column.to_physical_repr().cast(&DataType::Float64)?;
    // pandas marks a missing number as NaN.
    let values = numbers.f64()?.iter().map(|value| value.filter(|value| !value.is_nan()));
    Ok(TypedColumn::Numbers(values.collect(), unit))
}
