//! Whether a comma or a point is the decimal mark.

use super::cells::Delimiter;
use super::durations::DurationColumn;
use super::header::Header;
use super::layout::Layout;
use super::sample::Sample;
use crate::ingest::collector::Collector;
use crate::ingest::error::excerpt;
use crate::ingest::number::{Number, is_integer};
use crate::ingest::{DecimalMark, InputUnit};

/// `None` where the sample does not settle it.
pub(super) fn of_table(
    header: &Header,
    durations: &[DurationColumn],
    sample: &Sample,
    collector: &mut Collector,
) -> Option<DecimalMark> {
    if collector.options.decimal.is_some() {
        return collector.options.decimal;
    }
    let indices = || durations.iter().map(|column| column.index);
    let mut cells =
        indices().flat_map(|index| sample.cells(index)).filter(|cell| !is_integer(cell));
    let doubtful =
        cells.find(|cell| Number::parse(cell).is_some_and(|number| number.is_ambiguous()));
    let are_in = |units: &[InputUnit]| {
        durations.iter().all(|column| column.unit.is_some_and(|unit| units.contains(&unit)))
    };
    let proven = sample.decimal_mark(indices());
    let mark = proven.or_else(|| {
        let has_comma = doubtful?.contains(',');
        let (as_decimal, as_thousands) = match has_comma {
            true => (DecimalMark::Comma, DecimalMark::Point),
            false => (DecimalMark::Point, DecimalMark::Comma),
        };
        if has_comma == (header.delimiter == Delimiter::Byte(b';')) {
            Some(as_decimal)
        } else if are_in(&[InputUnit::Cycles]) {
            Some(as_thousands)
        } else {
            sample.decimal_mark(0..header.names.len())
        }
    });
    // Three decimals are the rule in milliseconds, and worth a word in any finer unit.
    let is_plain = proven.is_some() || are_in(&[InputUnit::Seconds, InputUnit::Milliseconds]);
    match (mark, doubtful) {
        (Some(DecimalMark::Comma), _) => {
            collector.note("took the comma as the decimal mark (--decimal point takes the point)");
        }
        (Some(_), Some(cell)) if !is_plain => collector.note(format!(
            "took the point as the decimal mark in {} (--decimal comma takes the comma)",
            excerpt(cell)
        )),
        _ => {}
    }
    mark
}

/// Semicolons imply decimal commas, and other delimiters points. A number such as `9,935` that
/// uses the other mark could be either.
pub(super) fn of_cell(number: &Number, cell: &str, layout: &Layout) -> Option<DecimalMark> {
    let has_semicolons = layout.header.delimiter == Delimiter::Byte(b';');
    let usual = if has_semicolons { DecimalMark::Comma } else { DecimalMark::Point };
    let is_doubtful = number.is_ambiguous() && cell.contains(',') != has_semicolons;
    layout.decimal.or(number.evidence()).or((!is_doubtful).then_some(usual))
}
