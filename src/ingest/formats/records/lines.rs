//! A log whose rows are JSON objects or pairs.

use super::fields::{Content, Fields};
use super::{Records, arrays, objects, pairs};
use crate::ingest::prelude::*;

pub type Syntax = fn(&str) -> Content;

/// The syntax of the records in `head` and their number, unless more of its lines are rows of a
/// table or are `captioned`.
pub fn syntax(head: &str, captioned: usize, options: &ReadOptions) -> Option<(Syntax, usize)> {
    memchr::memchr2(b'=', b':', head.as_bytes())?;
    let lines = Vec::from_iter(lines(head).take(2000).map(clean::cleaned));
    let is_figure = |value: &str| is_number(value) || arrays::has_numbers(value);
    let has_figures = |it: &&Fields| {
        it.iter().any(|it| is_figure(&it.1)) || instant::has_two(it.iter().map(|it| &it.1))
    };
    let is_timed = |(name, value): &(String, String)| {
        let is_moment = instant::is_instant(value) && moment(name).is_some();
        (is_figure(value) || is_moment) && arrays::is_time(name, options)
    };
    let count = |syntax: Syntax| {
        let contents = Vec::from_iter(lines.iter().map(|line| parse(line, syntax)));
        let numeric = contents.iter().filter_map(Content::fields).filter(has_figures);
        let timed = numeric.clone().filter(|fields| fields.iter().any(is_timed)).count();
        ((timed, numeric.filter(|fields| fields.len() > 1).count()), syntax)
    };
    // An object would also pass for pairs.
    let counts = [pairs::parse, objects::parse].map(count);
    let ((timed, numeric), syntax) = counts.into_iter().max_by_key(|it| it.0)?;
    let others = lines.iter().filter(|line| timed == 0 || !line.contains(['=', ':', '#']));
    let rows = others.filter(|it| it.split([',', ';', '\t']).any(|cell| is_number(cell.trim())));
    // With no duration, the records still give the best account of what is missing.
    let records = if timed == 0 && captioned == 0 { numeric } else { timed };
    (records > rows.count() && records >= captioned).then_some((syntax, records))
}

fn parse(line: &str, syntax: Syntax) -> Content {
    if clean::is_comment(line) { Content::Text } else { syntax(line) }
}

pub fn read(text: Text, syntax: Syntax, out: &mut Sink) -> Result {
    Records { has_settings: true, ..Records::default() }.read(text, out, |line, raw| {
        parse(line, syntax).tagged(clean::leading_label(&clean::printable(raw.text)).unwrap_or(""))
    })
}
