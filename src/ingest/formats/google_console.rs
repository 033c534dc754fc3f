//! The table that Google Benchmark prints to a terminal.

use std::sync::LazyLock;

use regex::Regex;

use super::google::{AGGREGATES_ONLY, is_aggregate};
use crate::ingest::builder::{Builder, Reading};
use crate::ingest::error::excerpt;
use crate::ingest::key::Key;
use crate::ingest::text::{Line, Text, lines};
use crate::ingest::text_lines::TextRole;
use crate::ingest::{InputUnit, ReadError, ReadOptions, clean, finish};

static RESULT: LazyLock<Regex> = LazyLock::new(|| {
    let time = r"\s+([0-9][0-9.e+-]*) ([num]?s)";
    Regex::new(&format!(r"^(\S.*?){time}{time}\s+([0-9]+)(?:\s|$)")).expect("is valid")
});
/// A part of a result, or the line of a run that failed.
static REMNANT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"[0-9] [num]?s(?:\s|$)|^\S+ {2,}[0-9]|ERROR OCCURRED").expect("is valid")
});

fn is_header(line: &str) -> bool {
    let words = line.split_whitespace().take(4).map(str::to_lowercase);
    words.eq(["benchmark", "time", "cpu", "iterations"])
}

/// A counter's column is left to the reader of tables.
pub fn recognises(head: &str, options: &ReadOptions) -> bool {
    let lines = || lines(head).take(2000).map(clean::cleaned);
    head.contains("CPU")
        && (options.time_column.as_deref())
            .is_none_or(|name| ["time", "cpu"].contains(&name.to_lowercase().as_str()))
        && options.columns.is_empty()
        && lines().skip_while(|line| !is_header(line)).any(|line| RESULT.is_match(&line))
}

pub fn read(text: Text, builder: &mut Builder) -> Result<(), ReadError> {
    let column = builder.options.time_column.as_deref().unwrap_or("Time");
    let group = if column.eq_ignore_ascii_case("cpu") { 4 } else { 2 };
    let (mut largest_batch, mut is_below_header) = (1f64, false);
    text.for_each_line(|Line { number, text, .. }| {
        let line = clean::cleaned(text);
        let found = RESULT.captures(&line);
        // The rows of `_cv` and `_BigO` have other units.
        let name = found.as_ref().map_or(line.split("  ").next().unwrap_or_default(), |it| &it[1]);
        if is_header(&line) {
            is_below_header = true;
            builder.text_lines.header(builder.next_position);
        } else if clean::is_comment(&line) {
            builder.comment(number, &line);
        } else if is_aggregate(name.trim()) || !line.contains(char::is_alphanumeric) {
        } else if let Some(found) =
            found.as_ref().filter(|it| !RESULT.is_match(&line[it[0].len()..]))
        {
            largest_batch = largest_batch.max(found[6].parse().unwrap_or(1.0));
            let (time, unit) =
                (found[group].parse().unwrap_or(f64::NAN), InputUnit::spelt(&found[group + 1]));
            builder.add(Key::new("", name), Reading::new(time, unit, number))?;
        } else if is_below_header && REMNANT.is_match(&line) {
            builder.bad_row(number, format!("{} is not a whole result", excerpt(&line)))?;
        } else {
            builder.text(number, &line, TextRole::Chatter);
        }
        Ok(())
    })?;
    if builder.drafts.is_empty() && builder.first_bad_row.is_none() {
        return Err(builder.no_samples(AGGREGATES_ONLY));
    }
    builder.note(format!(
        "read Google Benchmark's {}, which it rounds; --benchmark_out=FILE keeps every digit",
        excerpt(column)
    ));
    builder.warn_of_batches(largest_batch);
    finish::review_rows(builder, None)
}
