//! The value of one cell under a schema, or why its row gives no sample.

use super::{Schema, exported::unguarded};
use crate::ingest::prelude::*;

/// A key, a unit, a replicate or a point is always text.
#[derive(Clone, Copy)]
pub enum Field<'a> {
    Text(&'a str),
    Number(f64, Option<InputUnit>),
}

impl<'a> Field<'a> {
    #[inline]
    pub(super) fn text(self) -> &'a str {
        if let Self::Text(text) = self { text } else { "0" }
    }
}

/// A number, and the unit that its cell names.
type Quantity = Result<(f64, Option<InputUnit>), RowFault>;

impl Schema {
    #[inline(always)]
    pub(super) fn figure(&self, field: Field, column: usize) -> Quantity {
        match field {
            Field::Number(value, unit) => Ok((value, unit)),
            Field::Text(cell) => match cell.parse::<u64>() {
                Ok(whole) => Ok((whole as f64, None)),
                Err(_) => self.fraction(cell, column),
            },
        }
    }

    /// Where no mark is settled, a number such as `9,935` has two readings unless its mark is usual.
    fn fraction(&self, cell: &str, column: usize) -> Quantity {
        let is_not = |what| self.bad_cell(column, cell, what);
        let is_plain = |(whole, part)| is_integer(whole) && is_integer(part);
        if self.decimal == Some(DecimalMark::Point) && cell.split_once('.').is_some_and(is_plain) {
            return cell.parse().map(|value| (value, None)).map_err(|_| is_not("a number"));
        }
        let number = Number::parse(cell.trim()).ok_or_else(|| is_not("a number"))?;
        let is_usual = !number.is_ambiguous() || self.usual_decimal == number::mark_in(cell);
        let mark = self.decimal.or(number.evidence()).or(is_usual.then_some(self.usual_decimal));
        let value = number.under(mark.ok_or_else(|| RowFault::TwoReadings(cell.into()))?);
        Ok((value.ok_or_else(|| is_not("written like the other numbers"))?, number.unit))
    }

    /// The time between two readings of a clock: an end and its start.
    #[cold]
    pub(super) fn elapsed(&self, fields: [Field; 2], columns: [usize; 2]) -> Quantity {
        let cells = fields.map(Field::text);
        let is_not = |at: usize, what| Err(self.bad_cell(columns[at], cells[at], what));
        let is_unread = |cell: &&str| !is_number(cell) && !instant::is_instant(cell);
        if let Some(elapsed) = instant::nanoseconds_between(cells[1], cells[0]) {
            return Ok((elapsed, Some(InputUnit::Nanoseconds)));
        } else if let Some(at) = cells.iter().position(is_unread) {
            return is_not(at, instant::EXPECTED);
        } else if cells.into_iter().any(instant::is_instant) {
            return is_not(1, "written as its end is");
        }
        let (end, start) =
            (self.figure(fields[0], columns[0])?, self.figure(fields[1], columns[1])?);
        let elapsed = (number::difference(cells, [end.0, start.0]), end.1);
        if start.1 == end.1 { Ok(elapsed) } else { is_not(1, "in the unit of its end") }
    }

    /// Why a row may be a total with no label: it has nothing where the others have a time of day or
    /// a count, and nor has any of the rows `below`.
    #[inline]
    pub fn doubt_about_total<'a>(
        &self,
        cell: impl Fn(usize) -> &'a str,
        below: impl Iterator<Item = Vec<String>>,
    ) -> Option<RowFault> {
        let is_numbered = |cell: &str| cell.contains(char::is_numeric);
        let at = self.numbered.filter(|&at| !is_numbered(cell(at)))?;
        let is_total = (0..self.names.len()).any(|at| is_number(cell(at)))
            && !is_total(cell(0))
            && !below.take(20).any(|row| is_numbered(&row[at]));
        let name = excerpt(&self.names[at]);
        let reason = format!("it ends its table and has no {name}, so it may be a total");
        is_total.then(|| RowFault::Damaged(reason, Box::default()))
    }

    /// `expected` completes "is not".
    #[cold]
    pub(super) fn bad_cell(&self, column: usize, cell: &str, expected: &str) -> RowFault {
        const UTF_8: &str = "UTF-8; for a Windows file pass --encoding windows-1252";
        let expected = if cell.contains('\u{fffd}') { UTF_8 } else { expected };
        let (column, shown) = (excerpt(&self.names[column]), excerpt(cell));
        let what =
            if cell.is_empty() { "empty" } else { &format!("{shown}, which is not {expected}") };
        RowFault::Damaged(format!("{column} is {what}"), Box::default())
    }

    /// A cell of a file as a field. An export's cells lose their guard.
    #[inline]
    pub fn field<'a>(&self, cell: &'a str) -> Field<'a> {
        Field::Text(if self.is_export { unguarded(cell) } else { cell })
    }
}

/// Why a row gave no sample.
pub enum RowFault {
    /// It has too many cells, or too few.
    Width,
    /// It is sound, and holds no duration.
    NoSample,
    /// The reason, and where it stands.
    Damaged(String, Box<OwnedPlace>),
    /// This cell has two values, and only the user knows which.
    TwoReadings(String),
}

impl RowFault {
    /// For a format in which every line is meant as a row.
    pub fn report(self, out: &mut Sink) -> Result {
        match self {
            Self::Damaged(reason, place) => {
                out.skip(SkippedLine::Damaged(reason, place.borrowed(None)))
            }
            Self::TwoReadings(cell) => return Err(number::two_readings_at(out.line, &cell)),
            Self::NoSample | Self::Width => out.skip(SkippedLine::NoSample),
        }
        Ok(())
    }
}

/// The replicate, the point and the date of a row.
#[derive(Default)]
pub struct OwnedPlace(pub(super) [Option<String>; 3]);

impl OwnedPlace {
    #[inline(never)]
    pub(super) fn of(cells: [Option<&str>; 3]) -> Self {
        Self(cells.map(|cell| cell.map(plain_text).filter(|text| !text.is_empty())))
    }

    #[inline]
    pub(super) fn borrowed(&self, position: Option<u64>) -> RowPlace<'_> {
        let [replicate, point, date] = self.0.each_ref().map(Option::as_deref);
        RowPlace { position, replicate, point, date }
    }
}
