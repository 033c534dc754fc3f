//! Finds where a file's first table starts, and what its columns are called.

use super::cells::Delimiter;
use super::header::Header;
use super::headerless::{bare_numbers, firmware_shaped, given};
use crate::ingest::collector::Collector;
use crate::ingest::error::excerpt;
use crate::ingest::meaning::{Meaning, meaning};
use crate::ingest::number::is_number;
use crate::ingest::text::{self, lines};
use crate::ingest::{InputUnit, ReadError, ReadOptions, clean, limits};
use crate::model::spelling::squashed;

/// How many lines after a possible header are asked whether they fit it.
pub(super) const WITNESSES: usize = 100;

/// A line with something on it.
pub(super) struct Line {
    number: u64,
    pub printable: String,
    pub has_number: bool,
}

impl Line {
    pub fn text(&self) -> &str {
        clean::without_prefix(&self.printable).trim_matches(' ')
    }
}

struct Candidate {
    header: Header,
    /// Its index among the lines.
    at: usize,
    /// How many names mean something.
    known: usize,
    names_a_duration: bool,
    /// How many of the next lines are rows of it.
    rows: usize,
}

/// Whether some cell of `line` is a number.
pub fn may_be_row(line: &str) -> bool {
    let has_number = |delimiter: Delimiter| delimiter.cells(line).into_iter().any(is_number);
    // Between spaces, the commas may all be decimal marks.
    let is_decimal = |cell: &str| cell.trim_end_matches(',').contains(',') && is_number(cell);
    !line.starts_with('#')
        && (Delimiter::candidates(line).into_iter().any(has_number)
            || line.split(' ').any(is_decimal))
}

/// The first table in `head`, the start of a file.
pub(super) fn find(head: &str, collector: &mut Collector) -> Result<Header, ReadError> {
    let mut content = lines(head).zip(1..).filter_map(|(line, number)| {
        let printable = clean::printable(line).into_owned();
        let has_number = may_be_row(clean::without_prefix(&printable).trim_matches(' '));
        let line = Line { number, printable, has_number };
        line.text().contains(char::is_alphanumeric).then_some(line)
    });
    let mut window: Vec<Line> = content.by_ref().take(5 * WITNESSES).collect();
    if !collector.options.columns.is_empty() {
        return Ok(given(&window, collector.options));
    }
    let mut candidates = candidates(&window, collector.options);
    if best(&candidates, true).is_none() {
        // The header may follow a long boot log, or a reset.
        window.extend(content.take(200 * WITNESSES));
        candidates = self::candidates(&window, collector.options);
    }
    // A log may be mostly boot noise, but the strings in a program are no table.
    let is_binary = text::is_binary(head);
    candidates.retain(|candidate| {
        !is_binary || candidate.known > 2 && candidate.header.delimiter == Delimiter::Byte(b',')
    });
    let rows: Vec<&Line> = window.iter().filter(|line| line.has_number).collect();
    let named = best(&candidates, true).or_else(|| firmware_shaped(&rows, collector));
    if let Some(header) = named {
        return Ok(header);
    }
    if is_binary {
        return Err(collector.no_samples(
            "a binary file, not text; unpack it or save it as CSV (for UTF-16 with no byte-order \
             mark, pass --encoding utf-16le)",
        ));
    }
    // A header that no row fits still leads to the best account of what is wrong.
    let unfitted = || {
        let plain = |candidate: &&Candidate| {
            matches!(candidate.header.delimiter, Delimiter::Byte(_)) && candidate.known > 1
        };
        let alone = candidates.last().filter(|last| last.names_a_duration && window.len() == 1);
        candidates.iter().find(plain).or(alone).map(|candidate| candidate.header.clone())
    };
    let header = bare_numbers(&window, collector.options)
        .or_else(|| best(&candidates, false))
        .or_else(unfitted);
    let widths =
        rows.iter().map(|row| Delimiter::candidates(row.text())[0].cells(row.text()).len());
    limits::COLUMNS.check(widths.take(WITNESSES).max().unwrap_or(0), collector.file())?;
    header.ok_or_else(|| collector.no_samples(why_no_table(head, &window, &rows)))
}

fn why_no_table(head: &str, lines: &[Line], rows: &[&Line]) -> String {
    let has_pairs = |text: &str| text.matches('=').count() > 1 && !text.starts_with(['#', '=']);
    match rows.get(rows.len() / 2) {
        Some(row) if is_number(row.text()) => format!(
            "line {}, {}, could be one number or two columns; pass --decimal point or --decimal \
             comma, or name the columns with --columns",
            row.number,
            excerpt(row.text())
        ),
        Some(row) => format!(
            "no header names the columns of rows such as line {}, {}; name them with --columns, \
             as in --columns algorithm,operation,time_us",
            row.number,
            excerpt(row.text())
        ),
        None if !head.contains(['\n', ',']) && !head.is_ascii() => {
            "no samples; if boot noise at its start passed for a UTF-16 mark, pass --encoding utf-8"
                .into()
        }
        None if lines.iter().map(Line::text).any(has_pairs) => {
            "no samples: `name=value` pairs are not read; print a header and one CSV row a run"
                .into()
        }
        None => "no samples: no line is a row of numbers".into(),
    }
}

/// Each way to read a line without numbers as a header.
fn candidates(lines: &[Line], options: &ReadOptions) -> Vec<Candidate> {
    let mut found: Vec<Candidate> = Vec::new();
    for (at, line) in lines.iter().enumerate().filter(|(_, line)| !line.has_number) {
        let is_near_rows = lines[at..].iter().take(WITNESSES).any(|line| line.has_number);
        let is_units = found.last().is_some_and(|last| last.header.line == line.number);
        if is_units || !is_near_rows && at > WITNESSES || found.len() > 20 * WITNESSES {
            continue;
        }
        // NumPy and gnuplot put the header in a comment. `#,time` names its first column.
        let text = line.text();
        let is_bare = clean::without_prefix(&line.printable).len() == line.printable.len();
        let uncommented = text.strip_prefix('#').filter(|rest| !rest.starts_with([',', ';', '\t']));
        let text = uncommented.unwrap_or(text);
        for delimiter in Delimiter::candidates(text) {
            let mut header =
                Header { delimiter, names: delimiter.names(text), line: line.number, is_bare };
            if let Some(next) = lines.get(at + 1) {
                take_units(&mut header, next);
            }
            let is_prose =
                header.names.iter().any(|name| name.split(' ').count() > 5 || is_number(name))
                    || text.matches('=').count() > 1
                    || uncommented.is_some() && (text.contains([':', '=']) || text.contains("--"));
            if !is_prose {
                found.push(judge(header, at, options));
            }
        }
    }
    for index in 0..found.len() {
        let Candidate { header, at, known, .. } = &found[index];
        // A title is followed by a better header before any row.
        let rival = found[index + 1..].iter().find(|later| {
            later.known >= *known
                && later.header.delimiter == header.delimiter
                && later.header.names.len() == header.names.len()
                && later.header.names != header.names
        });
        let below = &lines[at + 1..rival.map_or(lines.len(), |rival| rival.at.max(at + 1))];
        let below = below.iter().take(3 * WITNESSES).filter(|line| line.has_number).take(WITNESSES);
        found[index].rows = below.filter_map(|line| header.data_row(&line.printable)).count();
    }
    found
}

fn judge(header: Header, at: usize, options: &ReadOptions) -> Candidate {
    let (mut known, mut names_a_duration) = (0, false);
    for name in header.names.iter().take(WITNESSES) {
        let meaning = meaning(name);
        let is_asked_for =
            options.time_column.as_ref().is_some_and(|asked| squashed(asked) == squashed(name));
        known += usize::from(meaning != Meaning::Unknown || is_asked_for);
        names_a_duration |= is_asked_for
            || match meaning {
                Meaning::Duration { .. } | Meaning::Subject => true,
                // Alone above numbers, `heap_bytes` says that they are no durations.
                Meaning::Aggregate | Meaning::Other => {
                    header.names.len() == 1 && !name.contains(' ')
                }
                _ => false,
            };
    }
    Candidate { header, at, known, names_a_duration, rows: 0 }
}

/// Adds to the names a row of units below them.
fn take_units(header: &mut Header, next: &Line) {
    let Some(cells) = header.row(&next.printable).filter(|_| !next.has_number) else { return };
    let unit = |cell: &str| InputUnit::spelt(cell.trim_matches(['(', ')', '[', ']']));
    let is_short = cells.iter().all(|cell| unit(cell).is_some() || cell.len() <= 7);
    if is_short
        && cells.iter().any(|cell| unit(cell).is_some())
        && header.names.iter().all(|name| unit(name).is_none())
    {
        let is_header = cells.iter().any(|&cell| {
            !matches!(meaning(cell), Meaning::Duration { .. } | Meaning::Unknown | Meaning::Other)
        });
        if is_header {
            return;
        }
        for (name, cell) in header.names.iter_mut().zip(cells) {
            let has_unit = matches!(meaning(name), Meaning::Duration { unit: Some(_), .. });
            if let Some(unit) = unit(cell).filter(|_| !has_unit) {
                *name = format!("{name} ({unit})");
            }
        }
        header.line = next.number;
    }
}

/// The header with the most rows, or an earlier table in the same style.
fn best(candidates: &[Candidate], needs_duration: bool) -> Option<Header> {
    let eligible = || {
        candidates.iter().filter(|candidate| {
            candidate.rows > 0 && (candidate.names_a_duration || !needs_duration)
        })
    };
    let best = eligible().max_by_key(|candidate| (candidate.rows, candidate.known))?;
    let first = eligible().find(|candidate| {
        let is_table = candidate.rows > 1
            && candidate.known > 1
            && candidate.header.delimiter == best.header.delimiter;
        is_table || candidate.header.names == best.header.names
    });
    Some(first.unwrap_or(best).header.clone())
}
