//! A log whose rows are JSON objects or pairs.

use super::fields::{Content, Fields};
use super::{Records, arrays, objects, pairs};
use crate::ingest::meaning::moment;
use crate::ingest::number::is_number;
use crate::ingest::{ReadError, ReadOptions, Sink, Text, clean, instant, lines};

pub type Syntax = fn(&str) -> Content;

/// The syntax of the records in `head` and their number, unless more of its lines are rows of a
/// table or are `captioned`.
pub fn syntax(head: &str, captioned: usize, options: &ReadOptions) -> Option<(Syntax, usize)> {
    if !options.columns.is_empty() || memchr::memchr2(b'=', b':', head.as_bytes()).is_none() {
        return None;
    }
    let lines = Vec::from_iter(lines(head).take(2000).map(clean::cleaned));
    let is_figure = |value: &str| is_number(value) || arrays::has_numbers(value);
    let has_figures = |fields: &Fields| {
        fields.iter().any(|field| is_figure(&field.1))
            || instant::has_two(fields.iter().map(|field| &field.1))
    };
    let is_timed = |(name, value): &(String, String)| {
        (is_figure(value) || instant::is_instant(value) && moment(name).is_some())
            && arrays::is_time(name, options)
    };
    let count = |syntax: Syntax| {
        let rows = lines.iter().map(|line| parse(line, syntax));
        let records =
            rows.filter_map(|row| if let Content::Record(it) = row { Some(it) } else { None });
        let numeric = Vec::from_iter(records.filter(has_figures));
        let timed = numeric.iter().filter(|fields: &&Fields| fields.iter().any(is_timed)).count();
        (timed, numeric.iter().filter(|fields| fields.len() > 1).count(), syntax)
    };
    // An object would also pass for pairs.
    let counts = [pairs::parse, objects::parse].map(count);
    let (timed, numeric, syntax) =
        counts.into_iter().max_by_key(|&(timed, all, _)| (timed, all))?;
    if timed + numeric == 0 {
        return None;
    }
    let is_row = |line: &&String| {
        (timed == 0 || !line.contains(['=', ':', '#']))
            && line.split([',', ';', '\t']).any(|cell| is_number(cell.trim()))
    };
    let rows = lines.iter().filter(is_row).count();
    // With no duration, the records still give the best account of what is missing.
    let records = if timed == 0 && captioned == 0 { numeric } else { timed };
    (records > rows && records >= captioned).then_some((syntax, records))
}

fn parse(line: &str, syntax: Syntax) -> Content {
    if clean::is_comment(line) { Content::Text } else { syntax(line) }
}

pub fn read(text: Text, syntax: Syntax, out: &mut Sink) -> Result<(), ReadError> {
    let mut records = Records::among_settings();
    text.for_each_line(|line| {
        let whole = clean::printable(line.text);
        let label = clean::leading_label(&whole).unwrap_or_default();
        records.push_line(line, |text| parse(text, syntax).tagged(label), out)
    })?;
    records.finish(out)
}
