//! The table that Google Benchmark prints to a terminal.

use std::sync::LazyLock;

use regex::Regex;

use crate::ingest::meaning::is_google_aggregate;
use crate::ingest::schema::known_tables::GOOGLE_AGGREGATES_ONLY;
use crate::ingest::{Builder, InputUnit, Key, ReadError, ReadOptions, Reading, Text};
use crate::ingest::{clean, lines};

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
        && lines().skip_while(|line| !is_header(line)).any(|line| RESULT.is_match(&line))
}

pub fn read(text: Text, builder: &mut Builder) -> Result<(), ReadError> {
    let group = 2 + 2 * builder.chosen(&["Time", "CPU"]);
    builder.is_from_tool = true;
    let (mut largest_batch, mut is_below_header) = (1f64, false);
    text.for_each_clean_line(|number, line| {
        let found = RESULT.captures(line);
        // The rows of `_cv` and `_BigO` have other units.
        let name = found.as_ref().map_or(line.split("  ").next().unwrap_or_default(), |it| &it[1]);
        if is_header(line) {
            is_below_header = true;
            builder.header();
        } else if clean::is_comment(line) {
            builder.comment(number, line);
        } else if is_google_aggregate(name.trim()) {
        } else if let Some(found) =
            found.as_ref().filter(|it| !RESULT.is_match(&line[it[0].len()..]))
        {
            largest_batch = largest_batch.max(found[6].parse().unwrap_or(1.0));
            let (time, unit) =
                (found[group].parse().unwrap_or(f64::NAN), InputUnit::parse(&found[group + 1]));
            builder.add(Key::new("", name), Reading::new(time, unit, number))?;
        } else if is_below_header && REMNANT.is_match(line) {
            builder.bad_result(number, line)?;
        } else {
            builder.remark(number, line);
        }
        Ok(())
    })?;
    if builder.drafts.is_empty() && builder.first_bad_row.is_none() {
        return Err(builder.no_samples(GOOGLE_AGGREGATES_ONLY));
    }
    builder.note("Google Benchmark rounds these times; --benchmark_out=FILE keeps every digit");
    builder.warn_of_batches(largest_batch);
    Ok(())
}
