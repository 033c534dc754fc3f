//! Numbers as people write them: decimal commas, thousands separators, a unit after.

use super::{DecimalMark, InputUnit, excerpt};

/// What may stand between thousands whatever the decimal mark.
const SPACERS: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];

/// The readings of a cell, each as plain digits with a decimal point.
#[derive(Debug, PartialEq)]
pub(super) struct Number {
    pub with_point: Option<String>,
    pub with_comma: Option<String>,
    pub unit: Option<InputUnit>,
}

impl Number {
    /// `None` if `cell` is no number under either mark.
    pub fn parse(cell: &str) -> Option<Self> {
        if !cell.starts_with(|c: char| c.is_ascii_digit() || "+-.,".contains(c)) {
            return None;
        }
        let digits = cell.trim_end_matches(char::is_alphabetic);
        let unit = match &cell[digits.len()..] {
            "" => None,
            word => Some(InputUnit::parse(word)?),
        };
        let digits = digits.trim_end();
        let (with_point, with_comma) = (plain(digits, '.', ','), plain(digits, ',', '.'));
        (with_point.is_some() || with_comma.is_some()).then_some(Self {
            with_point,
            with_comma,
            unit,
        })
    }

    /// The decimal mark that this number alone proves.
    pub fn evidence(&self) -> Option<DecimalMark> {
        match (&self.with_point, &self.with_comma) {
            (Some(_), None) => Some(DecimalMark::Point),
            (None, Some(_)) => Some(DecimalMark::Comma),
            _ => None,
        }
    }

    /// Whether the two marks give different values, as for `9,935`.
    pub fn is_ambiguous(&self) -> bool {
        self.evidence().is_none() && self.with_point != self.with_comma
    }

    pub fn digits(&self, mark: DecimalMark) -> Option<&str> {
        match mark {
            DecimalMark::Point => self.with_point.as_deref(),
            DecimalMark::Comma => self.with_comma.as_deref(),
        }
    }

    /// The value under `mark`, or under the other mark if only that gives one.
    pub fn value(&self, mark: DecimalMark) -> Option<f64> {
        self.digits(self.evidence().unwrap_or(mark))?.parse().ok()
    }
}

pub(super) fn is_integer(cell: &str) -> bool {
    !cell.is_empty() && cell.bytes().all(|byte| byte.is_ascii_digit())
}

/// The value of a count, which a spreadsheet may have saved as `12.0` or `1,200`.
#[inline]
pub(super) fn whole_number(cell: &str) -> Option<u64> {
    const LARGEST: u64 = 10_u64.pow(15);
    cell.parse().ok().or_else(|| resaved_count(cell)).filter(|&count| count < LARGEST)
}

#[cold]
fn resaved_count(cell: &str) -> Option<u64> {
    let Number { with_point, with_comma, .. } = Number::parse(cell.trim())?;
    let mut values =
        [with_point, with_comma].into_iter().filter_map(|digits| digits?.parse::<f64>().ok());
    values
        .find(|value| value.fract() == 0.0)
        .filter(|value| *value >= 0.0)
        .map(|value| value as u64)
}

pub(super) fn is_number(cell: &str) -> bool {
    is_integer(cell) || Number::parse(cell).is_some()
}

/// Whether a cell says that there is no value.
pub(super) fn is_absent(cell: &str) -> bool {
    matches!(cell, "" | "-" | "NA" | "N/A" | "n/a")
}

/// A number that a program wrote with a decimal point, written so that `9.935` has one reading.
pub(super) fn with_one_reading(number: String) -> String {
    if has_two_readings(&number.as_str()) { number + "0" } else { number }
}

/// The end less the start, from their cells and values. It is taken digit by digit where it can
/// be, since a time since 1970 has more digits than a float holds.
pub(super) fn difference(cells: [&str; 2], values: [f64; 2]) -> f64 {
    let exact = |at: usize| {
        let (whole, fraction) = cells[at].split_once(['.', ',']).unwrap_or((cells[at], ""));
        let digits = format!("{whole}{fraction:0<12}").parse::<i128>().ok()?;
        let is_the_value =
            fraction.len() <= 12 && format!("{digits}e-12").parse() == Ok(values[at]);
        is_the_value.then_some(digits)
    };
    let exact = exact(0).zip(exact(1)).and_then(|(end, start)| end.checked_sub(start));
    exact.and_then(|digits| format!("{digits}e-12").parse().ok()).unwrap_or(values[0] - values[1])
}

pub(super) enum CellError {
    /// What the cell should have been.
    IsNot(&'static str),
    TwoReadings,
}

/// The value of a cell, and the unit that it names. Where no `mark` is settled, a number such as
/// `9,935` has two readings unless its mark is the `usual` one.
#[inline]
pub(super) fn of_cell(
    cell: &str,
    mark: Option<DecimalMark>,
    usual: Option<DecimalMark>,
) -> Result<(f64, Option<InputUnit>), CellError> {
    cell.parse::<u64>()
        .map(|whole| (whole as f64, None))
        .or_else(|_| of_fraction(cell, mark, usual))
}

fn of_fraction(
    cell: &str,
    mark: Option<DecimalMark>,
    usual: Option<DecimalMark>,
) -> Result<(f64, Option<InputUnit>), CellError> {
    let is_plain = |(whole, part)| is_integer(whole) && is_integer(part);
    if mark == Some(DecimalMark::Point) && cell.split_once('.').is_some_and(is_plain) {
        return cell.parse().map(|value| (value, None)).map_err(|_| CellError::IsNot("a number"));
    }
    let number = Number::parse(cell.trim()).ok_or(CellError::IsNot("a number"))?;
    let usual = usual.filter(|&usual| !number.is_ambiguous() || usual == mark_in(cell));
    let mark = mark.or(number.evidence()).or(usual).ok_or(CellError::TwoReadings)?;
    let value = number.digits(mark).and_then(|digits| digits.parse().ok());
    Ok((value.ok_or(CellError::IsNot("written like the other numbers"))?, number.unit))
}

pub(super) fn mark_in(cell: &str) -> DecimalMark {
    if cell.contains(',') { DecimalMark::Comma } else { DecimalMark::Point }
}

fn has_two_readings(cell: &&str) -> bool {
    !is_integer(cell) && Number::parse(cell).is_some_and(|number| number.is_ambiguous())
}

/// The mark that most of the telling numbers among `cells` prove.
fn proven<'a>(cells: impl Iterator<Item = &'a str>) -> Option<DecimalMark> {
    let numbers = cells.filter(|cell| !is_integer(cell)).filter_map(Number::parse);
    let marks = numbers.filter_map(|number| number.evidence());
    let lead: i64 = marks.map(|mark| if mark == DecimalMark::Point { 1 } else { -1 }).sum();
    (lead != 0).then_some(if lead > 0 { DecimalMark::Point } else { DecimalMark::Comma })
}

/// The decimal mark of a table's `durations`, as far as they, or else `all` its cells, settle it.
pub(super) fn decimal_mark<'a>(
    durations: &[&str],
    all: impl Iterator<Item = &'a str>,
    usual: DecimalMark,
    are_cycles: bool,
) -> Option<DecimalMark> {
    proven(durations.iter().copied()).or_else(|| {
        let open = durations.iter().copied().find(has_two_readings)?;
        // Cycles are whole, so an unusual mark in them stands between thousands.
        if mark_in(open) == usual || are_cycles { Some(usual) } else { proven(all) }
    })
}

/// A cell such as `9.935`, unless others among `cells` prove what its mark is.
pub(super) fn unproven<'a>(cells: &[&'a str]) -> Option<&'a str> {
    let open = cells.iter().copied().find(has_two_readings)?;
    proven(cells.iter().copied()).is_none().then_some(open)
}

/// Whether marks between thousands would bring `cells` closer together than decimal marks would, as
/// for `9.935` beside `987`.
pub(super) fn suit_thousands<'a>(cells: impl Iterator<Item = &'a str> + Clone) -> bool {
    let whole_part = |cell: &str| cell.split(['.', ',']).next()?.parse::<u32>().ok();
    let marked = cells.clone().filter(has_two_readings).filter_map(whole_part).min();
    let bare =
        cells.filter(|cell| is_integer(cell) && cell.len() <= 3).filter_map(whole_part).max();
    // Half way to a thousandfold, on a scale of ratios.
    marked.zip(bare).is_some_and(|(marked, bare)| bare > 32 * marked)
}

/// The message for a number that `--decimal` must settle.
pub(super) fn two_readings(cell: &str) -> String {
    format!(
        "the mark in {} could be a decimal mark or stand between thousands; pass --decimal point or \
         --decimal comma",
        excerpt(cell)
    )
}

fn plain(text: &str, decimal: char, thousands: char) -> Option<String> {
    let (sign, text) = match text.strip_prefix('-') {
        Some(rest) => ("-", rest),
        None => ("", text.strip_prefix('+').unwrap_or(text)),
    };
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once(decimal).unwrap_or((mantissa, ""));
    let groups: Vec<&str> = whole.split(|c| c == thousands || SPACERS.contains(&c)).collect();
    let whole_is_valid = match groups[..] {
        [""] => !fraction.is_empty(),
        [only] => is_integer(only),
        [first, ref rest @ ..] => {
            is_integer(first)
                && first.len() <= 3
                && !first.starts_with('0')
                && mantissa == text
                && rest.iter().all(|group| group.len() == 3 && is_integer(group))
        }
        [] => false,
    };
    let exponent: i16 = exponent.parse().ok()?;
    (whole_is_valid && (fraction.is_empty() || is_integer(fraction)))
        .then(|| format!("{sign}0{}.{fraction}0e{exponent}", groups.concat()))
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
