//! Dates and times of day as ISO 8601 writes them, for tables that give a start and an end.

use chrono::{DateTime, FixedOffset, NaiveDateTime, NaiveTime};

/// The form that messages give as an example.
pub(super) const EXPECTED: &str = "a clock's reading, such as 9935 or 2026-03-02 09:15:10.123";

enum Instant {
    Zoned(DateTime<FixedOffset>),
    Local(NaiveDateTime),
    OfDay(NaiveTime),
}

fn parse(cell: &str) -> Option<Instant> {
    if !cell.starts_with(|c: char| c.is_ascii_digit()) || !cell.contains(':') {
        return None;
    }
    let cell = cell.replace(',', ".").replacen(' ', "T", 1).to_ascii_uppercase();
    // The seconds must be there, since `12:34` may as well be minutes and seconds.
    let of_day = NaiveTime::parse_from_str(&cell, "%H:%M:%S%.f").map(Instant::OfDay);
    of_day.or_else(|_| cell.parse().map(Instant::Local).or(cell.parse().map(Instant::Zoned))).ok()
}

pub(super) fn is_instant(cell: &str) -> bool {
    parse(cell).is_some()
}

/// Whether two of a row's cells are instants, as a start and an end are.
pub(super) fn has_two<'a>(cells: impl Iterator<Item = &'a String>) -> bool {
    cells.filter(|cell| is_instant(cell)).nth(1).is_some()
}

/// `None` unless both are instants, written in one form.
pub(super) fn nanoseconds_between(start: &str, end: &str) -> Option<f64> {
    let elapsed = match (parse(start)?, parse(end)?) {
        (Instant::Zoned(start), Instant::Zoned(end)) => end - start,
        (Instant::Local(start), Instant::Local(end)) => end - start,
        (Instant::OfDay(start), Instant::OfDay(end)) => end - start,
        _ => return None,
    };
    elapsed.num_nanoseconds().map(|nanoseconds| nanoseconds as f64)
}
