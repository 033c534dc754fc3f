//! Finds where a file's first table starts, and what its columns are called.

use super::header::Header;
use super::row_names;
use crate::ingest::meaning::{rtlf_columns, samples_along};
use crate::ingest::number::is_number;
use crate::ingest::source::cells::Delimiter::{self, Byte, Gaps, Spaces, Whole};
use crate::ingest::source::cells::may_be_row;
use crate::ingest::source::text;
use crate::ingest::{Meaning, ReadError, ReadOptions, Sink, clean, excerpt, limits, lines};

/// This many rows settle a header, which may follow a long boot log or a reset.
const ENOUGH_ROWS: usize = 100;
const MOST_LINES: usize = 20_000;
const PATTERN: &str = "say with --pattern where a line has its time";

/// A line that may be the header, and the rows that bear it out.
struct Trial {
    header: Header,
    text: String,
    /// How many of its names mean something. A duration with a unit counts twice.
    known: usize,
    names_a_duration: bool,
    rows: usize,
}

/// The first table in `head`, the start of a file, and whether rows above it may be its own.
pub(super) fn find(head: &str, out: &mut Sink) -> Result<(Header, bool), ReadError> {
    let options = out.options;
    let (mut trials, rows) = try_headers(head, options);
    if !options.columns.is_empty() {
        return Ok((given(&rows, out), true));
    }
    if let Some(header) = options.classes.as_ref().and_then(|_| free_text_header(head, &trials)) {
        return Ok((header, false));
    }
    // A log may be mostly boot noise, but the strings in a program are no table.
    let is_binary = text::is_binary(head);
    trials.retain(|trial| !is_binary || trial.known > 2 && trial.header.delimiter == Byte(b','));
    let most_rows = |needs_duration: bool| {
        let eligible = trials.iter().filter(|trial| trial.names_a_duration || !needs_duration);
        eligible.rev().max_by_key(|trial| (trial.rows, trial.known))
    };
    let best = most_rows(true).filter(|best| best.rows > 0);
    refuse_samples_along_a_row(&rows, &trials, best.map_or(0, |best| best.rows), out)?;
    if let Some(best) = best {
        let alike =
            || trials.iter().filter(|t| t.rows > 0 && t.header.delimiter == best.header.delimiter);
        // One row under `Date,Time` is a title, and not a table.
        let is_table = |trial: &&Trial| trial.known + trial.rows.min(2) > best.known.min(3);
        let first = alike().find(is_table).unwrap_or(best);
        return Ok((first.header.clone(), alike().all(|t| t.header.line >= first.header.line)));
    }
    let cells = rows.iter().map(|row| Byte(b',').cells(&row.1));
    let header = Header::of_firmware_rows(cells, out).or_else(|| {
        // A header that no row fits still leads to the best account of what is wrong.
        let is_plain = |trial: &&Trial| {
            trial.known > 1 && (trials.len() == 1 || matches!(trial.header.delimiter, Byte(_)))
        };
        let is_no_prose = |best: &&Trial| {
            best.rows > 0
                && (best.known > 0 || best.header.delimiter != Spaces || options.classes.is_some())
        };
        let other = most_rows(false).filter(is_no_prose).or(trials.iter().find(is_plain));
        bare_numbers(&rows, options)
            .or(other.map(|trial| trial.header.clone()))
            .filter(|_| !is_binary)
    });
    let widths = rows.iter().map(|(_, row)| Delimiter::candidates(row)[0].cells(row).len());
    limits::COLUMNS.check(widths.take(ENOUGH_ROWS).max().unwrap_or(0), out.file)?;
    Ok((
        header
            .ok_or_else(|| out.no_samples(why_no_table(head, &rows) + beyond_the_search(head)))?,
        true,
    ))
}

/// Each line without a number is tried as a header of the lines with one, which are returned too.
fn try_headers(head: &str, options: &ReadOptions) -> (Vec<Trial>, Vec<(u64, String)>) {
    let (mut trials, mut rows, mut open) = (Vec::<Trial>::new(), Vec::new(), Vec::<usize>::new());
    for (line, number) in lines(head).map(clean::printable).zip(1..).take(MOST_LINES) {
        let text = clean::without_prefix(&line).trim_matches(' ');
        let is_span = |&at: &usize| trials[at].header.data_row(&line).is_some();
        if may_be_row(text) || line.matches(':').count() >= 4 && open.iter().any(is_span) {
            rows.push((number, text.to_owned()));
            for &index in &open {
                trials[index].rows += usize::from(trials[index].header.data_row(&line).is_some());
            }
            if open.iter().any(|&at| trials[at].names_a_duration && trials[at].rows >= ENOUGH_ROWS)
            {
                break;
            }
            continue;
        }
        let above = trials.iter_mut().rev().take_while(|trial| trial.header.line + 1 == number);
        if above.fold(false, |took, trial| {
            took | trial.header.row(&line).is_some_and(|it| trial.header.take_units(&it, number))
        }) {
            continue;
        }
        // NumPy and gnuplot put the header in a comment. `#,time` names its first column.
        let comment = text.strip_prefix('#').filter(|rest| !rest.starts_with([',', ';', '\t']));
        if comment.is_some_and(|text| text.contains([':', '=']) || text.contains("--")) {
            continue;
        }
        let (text, is_bare) = (comment.unwrap_or(text), clean::without_prefix(&line) == line);
        for delimiter in
            Delimiter::candidates(text).into_iter().filter(|_| text.contains(char::is_alphabetic))
        {
            let Some(trial) =
                Header::of(text, delimiter, number, is_bare).map(|h| judge(h, text, options))
            else {
                continue;
            };
            let shape = |trial: &Trial| (trial.header.delimiter, trial.header.names.len());
            if open.iter().all(|&at| {
                shape(&trials[at]) != shape(&trial) || trials[at].header.names != trial.header.names
            }) {
                // A title is followed by a better header of the same shape.
                open.retain(|&at| {
                    shape(&trials[at]) != shape(&trial) || trials[at].known > trial.known
                });
                open.push(trials.len());
                trials.push(trial);
            }
        }
    }
    for trial in trials.iter_mut().filter(|trial| trial.known > 0 || trial.text.starts_with('"')) {
        let below = rows[rows.partition_point(|row| row.0 < trial.header.line)..].iter();
        let below = below.map(|row| row.1.as_str()).take(ENOUGH_ROWS);
        if let Some(header) = row_names::completed(&trial.header, &trial.text, below.clone()) {
            trial.rows = below.filter(|row| header.data_row(row).is_some()).count();
            trial.header = header;
        }
    }
    (trials, rows)
}

/// Whether `head` has a table of durations with at least `count` rows, or enough to settle it.
pub fn outnumbers(head: &str, count: usize, options: &ReadOptions) -> bool {
    let is_larger = |trial: &Trial| {
        // In pqm4's log, a caption stands above each number.
        trial.names_a_duration && trial.rows >= count.min(ENOUGH_ROWS) && !trial.text.ends_with(':')
    };
    try_headers(head, options).0.iter().any(is_larger)
}

/// The line above the first row of nothing but numbers, where it is too wordy to be a trial.
fn free_text_header(head: &str, trials: &[Trial]) -> Option<Header> {
    let mut above = (0, "");
    for (line, number) in lines(head).zip(1..).take(MOST_LINES) {
        let delimiter = Delimiter::candidates(line)[0];
        let cells = delimiter.cells(line);
        if matches!(delimiter, Byte(_)) && cells.iter().all(|cell| is_number(cell)) {
            let (line, names) = (above.0, delimiter.cells(above.1));
            let is_header = names.len() == cells.len()
                && !names.iter().any(|name| is_number(name))
                && trials.iter().all(|trial| {
                    trial.header.line != line && trial.rows == 0
                        || trial.known < 2 && trial.header.line < line
                });
            return is_header.then_some(Header { delimiter, names, line, is_bare: true });
        } else if line.contains(char::is_alphanumeric) {
            above = (number, line);
        }
    }
    None
}

fn judge(header: Header, text: &str, options: &ReadOptions) -> Trial {
    let mut known = 2 * usize::from(rtlf_columns(&header.names).is_some());
    for (name, meaning) in header.names.iter().zip(header.meanings()) {
        known += usize::from(meaning != Meaning::Unknown || options.is_time_column(name));
        known += usize::from(matches!(meaning, Meaning::Duration { unit: Some(_), .. }));
    }
    Trial {
        names_a_duration: header.names_a_duration(options),
        header,
        text: text.into(),
        known,
        rows: 0,
    }
}

/// Refuses a line that is no row of any table, and holds more samples than the table has `rows`.
fn refuse_samples_along_a_row(
    lines: &[(u64, String)],
    trials: &[Trial],
    rows: usize,
    out: &Sink,
) -> Result<(), ReadError> {
    for (line, text) in lines {
        if let Some((label, _)) = samples_along(text).filter(|along| along.1 > rows)
            && !trials.iter().any(|trial| trial.known > 1 && trial.header.row(text).is_some())
        {
            return Err(out.no_samples(format!(
                "line {line} holds its samples side by side, after {}; pqstat reads one sample a \
                 row, so transpose the table",
                excerpt(&label)
            )));
        }
    }
    Ok(())
}

/// The names of `--columns`, with the delimiter that gives most rows that many cells.
fn given(rows: &[(u64, String)], out: &mut Sink) -> Header {
    let marked = [Spaces, Gaps, Byte(b','), Byte(b'|'), Byte(b'\t'), Byte(b';')];
    let delimiters = if out.options.columns.len() == 1 { &[Whole][..] } else { &marked };
    let fitting = |header: &Header| {
        let count =
            rows.iter().take(5 * ENOUGH_ROWS).filter_map(|it| header.data_row(&it.1)).count();
        (count, count == 0 && header.delimiter == Byte(b','))
    };
    let headers = delimiters.iter().map(|&delimiter| Header::given(delimiter, out));
    headers.max_by_key(fitting).expect("there is a delimiter")
}

/// One number a line.
fn bare_numbers(rows: &[(u64, String)], options: &ReadOptions) -> Option<Header> {
    // `1,250` may as well be two columns, and so may `1 250`.
    let is_bare = |(_, text): &&(u64, String)| {
        let cell = text.trim().trim_matches('"');
        let may_be_two =
            cell.contains(',') || cell.split(' ').filter(|part| is_number(part)).count() > 1;
        is_number(cell) && (!may_be_two || options.decimal.is_some() || text.starts_with('"'))
    };
    let bare = rows.iter().filter(is_bare).count();
    let from_first = rows.iter().skip_while(|row| !is_bare(row)).count();
    (bare * 2 > from_first && bare * 10 > rows.len()).then(|| Header::of_bare_numbers(options))
}

fn why_no_table(head: &str, rows: &[(u64, String)]) -> String {
    match rows.get(rows.len() / 2).map(|(line, row)| (line, is_number(row), excerpt(row))) {
        _ if text::is_binary(head) => "a binary file, not text; unpack it or save it as CSV (for \
            UTF-16 with no byte-order mark, pass --encoding utf-16le)"
            .into(),
        Some((line, true, row)) => format!(
            "line {line}, {row}, could be one number or two columns; pass --decimal point or \
             --decimal comma, or name two with --columns"
        ),
        Some((line, false, row)) => format!(
            "no header names the columns of rows such as line {line}, {row}; name each with \
             --columns, using names such as algorithm, operation, run and time_us, or {PATTERN}"
        ),
        None if !head.contains(['\n', ',']) && !head.is_ascii() => {
            "no samples; if boot noise at its start passed for a UTF-16 mark, pass --encoding utf-8"
                .into()
        }
        None => format!("no samples: no line is a row of numbers; for another log, {PATTERN}"),
    }
}

fn beyond_the_search(head: &str) -> &'static str {
    let is_cut =
        head.len() as u64 >= limits::LINE_BYTES.most || lines(head).nth(MOST_LINES).is_some();
    match is_cut && !text::is_binary(head) {
        true => {
            ". If the header is further down, it is over the limit of 1 MiB or 20,000 lines above it"
        }
        false => "",
    }
}
