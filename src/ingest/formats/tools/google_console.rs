//! The table that Google Benchmark prints to a terminal.

use std::sync::LazyLock;

use regex::Regex;

use crate::ingest::meaning::is_google_aggregate;
use crate::ingest::schema::known_tables::GOOGLE_AGGREGATES_ONLY;
use crate::ingest::{InputUnit, Key, Meta, ReadError, ReadOptions, Reading, Sink, Text};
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

pub fn read(text: Text, out: &mut Sink) -> Result<(), ReadError> {
    let group = 2 + 2 * out.chosen(&["Time", "CPU"]);
    let mut is_below_header = false;
    text.for_each_clean_line(|number, line| {
        let found = RESULT.captures(line);
        // The rows of `_cv` and `_BigO` have other units.
        let name = found.as_ref().map_or(line.split("  ").next().unwrap_or_default(), |it| &it[1]);
        if is_header(line) {
            is_below_header = true;
            out.header(number);
        } else if clean::is_comment(line) {
            out.comment(number, line);
        } else if is_google_aggregate(name.trim()) {
            out.meta(Meta::PassedOver(GOOGLE_AGGREGATES_ONLY.into()));
        } else if let Some(found) =
            found.as_ref().filter(|it| !RESULT.is_match(&line[it[0].len()..]))
        {
            out.meta(Meta::Batch(found[6].parse().unwrap_or(1.0)));
            let (time, unit) =
                (found[group].parse().unwrap_or(f64::NAN), InputUnit::parse(&found[group + 1]));
            out.sample(Key::new("", name), Reading::new(time, unit, number))?;
        } else if is_below_header && REMNANT.is_match(line) {
            out.bad_result(number, line);
        } else {
            out.remark(number, line);
        }
        Ok(())
    })?;
    out.note("Google Benchmark rounds these times; --benchmark_out=FILE keeps every digit");
    Ok(())
}
