//! Numbers as people write them: decimal commas, thousands separators, a unit after.

use super::error::{Refusal, excerpt};
use super::{DecimalMark, InputUnit};

/// What may stand between thousands whatever the decimal mark.
const SPACERS: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];

/// The values of a cell under each decimal mark.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Number {
    with_point: Option<f64>,
    with_comma: Option<f64>,
    pub unit: Option<InputUnit>,
}

impl Number {
    /// `None` if `cell` is no number under either mark.
    pub fn parse(cell: &str) -> Option<Self> {
        if !cell.starts_with(|c: char| c.is_ascii_digit() || "+-.,".contains(c)) {
            return None;
        }
        let (digits, word) = cell.split_at(cell.trim_end_matches(char::is_alphabetic).len());
        let unit = if word.is_empty() { None } else { Some(InputUnit::parse(word)?) };
        let (with_point, with_comma) = (value(digits, '.', ','), value(digits, ',', '.'));
        with_point.or(with_comma).map(|_| Self { with_point, with_comma, unit })
    }

    /// The decimal mark that this number alone proves.
    pub fn evidence(self) -> Option<DecimalMark> {
        let point = self.with_point.map(|_| DecimalMark::Point);
        point.xor(self.with_comma.map(|_| DecimalMark::Comma))
    }

    /// Whether the two marks give different values, as for `9,935`.
    pub fn is_ambiguous(self) -> bool {
        self.evidence().is_none() && self.with_point != self.with_comma
    }

    pub fn under(self, mark: DecimalMark) -> Option<f64> {
        if mark == DecimalMark::Point { self.with_point } else { self.with_comma }
    }

    /// The value under `mark`, or under the other mark if only that gives one.
    pub fn value(self, mark: DecimalMark) -> Option<f64> {
        self.under(self.evidence().unwrap_or(mark))
    }
}

fn value(text: &str, decimal: char, thousands: char) -> Option<f64> {
    let (text, is_separator) = (text.trim_end(), |c| c == thousands || SPACERS.contains(&c));
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    let (whole, rest) = unsigned.split_at(unsigned.find(decimal).unwrap_or(unsigned.len()));
    let is_grouped = whole.split(is_separator).enumerate().all(|(at, group)| match at {
        0 => group == whole || (1..=3).contains(&group.len()) && !group.starts_with('0'),
        _ => group.len() == 3 && !text.contains(['e', 'E']),
    });
    let plain = text.replace(is_separator, "").replace(decimal, ".");
    // A commit's hash such as `12e45678` is no number, and nor is `-inf`.
    let exponent = text.split_once(char::is_alphabetic).map_or("0", |(_, exponent)| exponent);
    let is_sound = is_grouped && !rest.contains(is_separator) && exponent.parse::<i16>().is_ok();
    plain.parse().ok().filter(|_| is_sound)
}

pub(super) fn is_integer(cell: &str) -> bool {
    !cell.is_empty() && cell.bytes().all(|byte| byte.is_ascii_digit())
}

pub(super) fn is_number(cell: &str) -> bool {
    is_integer(cell) || Number::parse(cell).is_some()
}

pub(super) fn any(cells: &[String]) -> bool {
    cells.iter().any(|cell| is_number(cell))
}

/// Whether a cell says that there is no value.
pub(super) fn is_absent(cell: &str) -> bool {
    matches!(cell, "" | "-" | "NA" | "N/A" | "n/a")
}

/// The value of a count, which a spreadsheet may have saved as `12.0` or `1,200`.
#[inline]
pub(super) fn whole_number(cell: &str) -> Option<u64> {
    cell.parse().ok().filter(|&count| count < 10_u64.pow(15)).or_else(|| resaved_count(cell))
}

#[cold]
fn resaved_count(cell: &str) -> Option<u64> {
    let Number { with_point, with_comma, .. } = Number::parse(cell.trim())?;
    with_point.and_then(as_count).or(with_comma.and_then(as_count))
}

pub(super) fn as_count(value: f64) -> Option<u64> {
    (value.fract() == 0.0 && (0.0..1e15).contains(&value)).then_some(value as u64)
}

pub(super) fn has_two_readings(cell: &str) -> bool {
    !is_integer(cell) && Number::parse(cell).is_some_and(Number::is_ambiguous)
}

/// A number that a program wrote with a decimal point, written so that `9.935` has one reading.
pub(super) fn with_one_reading(number: String) -> String {
    if has_two_readings(&number) { number + "0" } else { number }
}

pub(super) fn mark_in(cell: &str) -> DecimalMark {
    if cell.contains(',') { DecimalMark::Comma } else { DecimalMark::Point }
}

/// The message for a number that `--decimal` must settle.
pub(super) fn two_readings(cell: &str) -> String {
    let (cell, remedy) = (excerpt(cell), "pass --decimal point or --decimal comma");
    format!("the mark in {cell} could be a decimal mark or stand between thousands; {remedy}")
}

pub(super) fn two_readings_at(line: u64, cell: &str) -> Refusal {
    Refusal::Ambiguous(format!("line {line}: {}", two_readings(cell)))
}

/// The end less the start, from their cells and values. It is taken digit by digit where it can
/// be, since a time since 1970 has more digits than a float holds.
pub(super) fn difference(cells: [&str; 2], values: [f64; 2]) -> f64 {
    let exact = |at: usize| {
        let (whole, fraction) = cells[at].split_once(['.', ',']).unwrap_or((cells[at], ""));
        let digits = format!("{whole}{fraction:0<12}").parse::<i128>().ok()?;
        let is_the_value = format!("{digits}e-12").parse() == Ok(values[at]);
        (fraction.len() <= 12 && is_the_value).then_some(digits)
    };
    let exact = exact(0).zip(exact(1)).and_then(|(end, start)| end.checked_sub(start));
    exact.and_then(|digits| format!("{digits}e-12").parse().ok()).unwrap_or(values[0] - values[1])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unambiguous_numbers_have_one_value() {
        for (cell, value) in [
            ("1,234.5", 1234.5),
            ("1.234,5", 1234.5),
            ("1\u{a0}234,5", 1234.5),
            ("1'234", 1234.0),
            ("1,234,567", 1_234_567.0),
            ("0,935", 0.935),
            ("9.935E+03", 9935.0),
            (".5 ms", 0.5),
        ] {
            let number = Number::parse(cell).unwrap();
            assert!(!number.is_ambiguous(), "{cell}");
            assert_eq!(number.value(DecimalMark::Point), Some(value), "{cell}");
            assert_eq!(number.value(DecimalMark::Comma), Some(value), "{cell}");
        }
    }

    #[test]
    fn three_digits_after_a_mark_have_two() {
        let number = Number::parse("9,935").unwrap();
        assert!(number.is_ambiguous());
        assert_eq!(number.value(DecimalMark::Point), Some(9935.0));
        assert_eq!(number.value(DecimalMark::Comma), Some(9.935));
    }

    #[test]
    fn counts_survive_a_spreadsheet() {
        let cells = ["12", "12.0", "1,200", "1.2E+03", "1.5", "-3", "1e20", ""];
        assert_eq!(
            cells.map(whole_number),
            [Some(12), Some(12), Some(1200), Some(1200), None, None, None, None]
        );
    }

    #[test]
    fn other_text_is_no_number() {
        for cell in ["", "-", ".", "NaN", "1.2.3", "12 34", "0x1f", "9935x", "1e", "2026-03-02"] {
            assert_eq!(Number::parse(cell), None, "{cell}");
        }
    }
}
