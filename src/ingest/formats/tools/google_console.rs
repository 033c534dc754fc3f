//! The table that Google Benchmark prints to a terminal.

use crate::ingest::schema::known_tables::GOOGLE_AGGREGATES_ONLY;
use crate::ingest::{meaning::is_google_aggregate, prelude::*};

static RESULT: LazyLock<Regex> = LazyLock::new(|| {
    let time = r"\s+([0-9][0-9.e+-]*) ([num]?s)";
    regex(&format!(r"^(\S.*?){time}{time}\s+([0-9]+)(?:\s|$)"))
});
/// A part of a result, or the line of a run that failed.
static REMNANT: LazyLock<Regex> =
    LazyLock::new(|| regex(r"[0-9] [num]?s(?:\s|$)|^\S+ {2,}[0-9]|ERROR OCCURRED"));
const FIGURES: [&str; 2] = ["Time", "CPU"];

fn is_header(line: &str) -> bool {
    line.to_lowercase().split_whitespace().take(4).eq(["benchmark", "time", "cpu", "iterations"])
}

/// A counter's column is left to the reader of tables.
pub fn recognises(head: &str, options: &ReadOptions) -> bool {
    let mut below = lines(head).take(2000).map(clean::cleaned).skip_while(|it| !is_header(it));
    let is_figure = options.time_column.as_ref().is_none_or(|name| is_any(FIGURES, name));
    head.contains("CPU") && is_figure && below.any(|line| RESULT.is_match(&line))
}

pub fn read(text: Text, out: &mut Sink) -> Result {
    let (group, mut is_below_header) = (2 + 2 * out.chosen(&FIGURES), false);
    out.note("Google Benchmark rounds these times; --benchmark_out=FILE keeps every digit");
    out.each_line(text, |out, line, _| {
        let found = RESULT.captures(line);
        // The rows of `_cv` and `_BigO` have other units.
        let name = found.as_ref().map_or(line.split("  ").next().unwrap_or_default(), |it| &it[1]);
        is_below_header |= is_header(line);
        match found.as_ref().filter(|it| !RESULT.is_match(&line[it[0].len()..])) {
            _ if is_header(line) => out.skip(SkippedLine::Header),
            _ if clean::is_comment(line) => out.comment(line),
            _ if is_google_aggregate(name.trim()) => {
                out.meta(Meta::PassedOver(GOOGLE_AGGREGATES_ONLY.into()))
            }
            Some(found) => {
                out.meta(Meta::Batch(found[6].parse().unwrap_or(1.0)));
                let time = found[group].parse().unwrap_or(f64::NAN);
                out.sample(Key::new("", name), time, InputUnit::parse(&found[group + 1]))?;
            }
            None if is_below_header && REMNANT.is_match(line) => out.bad_result(line),
            None => out.remark(line),
        }
        Ok(())
    })
}
