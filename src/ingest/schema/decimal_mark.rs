//! Whether `9,935` in a table is near ten or ten thousand.

use super::columns::{Columns, DurationColumn};
use crate::ingest::number::{has_two_readings, mark_in, two_readings};
use crate::ingest::prelude::*;

/// The decimal mark, as far as the durations, or else all cells, settle it. `usual` is the one that
/// the delimiter implies.
pub(super) fn settle(
    columns: &mut Columns,
    times: &[DurationColumn],
    usual: Option<DecimalMark>,
) -> Result<Option<DecimalMark>> {
    let (mut cells, mark) =
        (times.iter().flat_map(|it| columns.cells(it.index)), usual.unwrap_or_default());
    let settled = columns.options.decimal.or_else(|| proven(cells.clone()));
    let (None, Some(open)) = (settled, cells.find(|it| has_two_readings(it))) else {
        return Ok(settled);
    };
    // Cycles are whole, so an unusual mark in them stands between thousands.
    let are_cycles = times.iter().all(|it| it.unit == Some(InputUnit::Cycles));
    // Three decimals are the rule in milliseconds, and between commas.
    let are_coarse = times.iter().all(|it| it.unit.and_then(InputUnit::picoseconds) > Some(1e6));
    if mark_in(open) != mark {
        let all = columns.rows.iter().flatten().map(String::as_str);
        return Ok(if are_cycles { Some(mark) } else { proven(all) });
    } else if times.iter().any(|it| suit_thousands(columns.cells(it.index))) {
        return Err(Ambiguous(two_readings(open)));
    } else if usual.is_some() && !are_coarse {
        let open = excerpt(open);
        columns.note(format!("took the mark in {open} as a decimal mark (--decimal chooses)"));
    }
    Ok(Some(mark))
}

/// The mark that most of the telling numbers among `cells` prove.
fn proven<'a>(cells: impl Iterator<Item = &'a str>) -> Option<DecimalMark> {
    let marks = cells.filter(|it| !is_integer(it)).filter_map(|it| Number::parse(it)?.evidence());
    let lead: i64 = marks.map(|mark| if mark == DecimalMark::Point { 1 } else { -1 }).sum();
    (lead != 0).then_some(if lead > 0 { DecimalMark::Point } else { DecimalMark::Comma })
}

/// Whether marks between thousands would bring `cells` closer together than decimal marks would, as
/// for `9.935` beside `987`.
fn suit_thousands<'a>(cells: impl Iterator<Item = &'a str> + Clone) -> bool {
    let whole_part = |cell: &str| cell.split(['.', ',']).next()?.parse::<u32>().ok();
    let marked = cells.clone().filter(|it| has_two_readings(it)).filter_map(whole_part).min();
    let bare = cells.filter(|it| is_integer(it) && it.len() <= 3).filter_map(whole_part).max();
    // Half way to a thousandfold, on a scale of ratios.
    marked.zip(bare).is_some_and(|(marked, bare)| bare > 32 * marked)
}
