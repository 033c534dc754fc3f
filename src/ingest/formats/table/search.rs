//! Finds where a file's first table starts, and what its columns are called.

use super::{header::Header, row_names};
use crate::ingest::meaning::{rtlf_columns, samples_along};
use crate::ingest::prelude::{Delimiter::*, *};
use crate::ingest::source::{cells::may_be_row, text::is_binary};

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

impl Trial {
    fn new(header: Header, text: &str, options: &ReadOptions) -> Self {
        let mut known = 2 * usize::from(rtlf_columns(&header.names).is_some());
        for (name, meaning) in header.names.iter().zip(header.meanings()) {
            known += usize::from(meaning != Meaning::Unknown || options.is_time_column(name));
            known += usize::from(matches!(meaning, Meaning::Duration(Some(_), _)));
        }
        let names_a_duration = header.names_a_duration(options);
        Self { header, text: text.into(), known, names_a_duration, rows: 0 }
    }

    fn has_shape_of(&self, Self { header, .. }: &Self) -> bool {
        self.header.delimiter == header.delimiter && self.header.names.len() == header.names.len()
    }
}

/// The lines that have a number, each with its own.
type Rows = [(u64, String)];

/// The first table in `head`, the start of a file, and whether rows above it may be its own.
pub(super) fn find(head: &str, out: &mut Sink) -> Result<(Header, bool)> {
    let (options, is_binary) = (out.options, is_binary(head));
    let (mut trials, rows) = try_headers(head, options);
    if !options.columns.is_empty() {
        return Ok((given(&rows, out), true));
    } else if let Some(header) =
        options.classes.as_ref().and_then(|_| free_text_header(head, &trials))
    {
        return Ok((header, false));
    }
    // A log may be mostly boot noise, but the strings in a program are no table.
    trials.retain(|trial| !is_binary || trial.known > 2 && trial.header.delimiter == Byte(b','));
    let (fitting, rank) =
        (trials.iter().filter(|it| it.rows > 0), |it: &&Trial| (it.rows, it.known));
    let best = fitting.clone().rev().filter(|it| it.names_a_duration).max_by_key(rank);
    refuse_samples_along_a_row(&rows, &trials, best.map_or(0, |best| best.rows))?;
    if let Some(best) = best {
        let mut alike = fitting.filter(|it| it.header.delimiter == best.header.delimiter);
        // One row under `Date,Time` is a title, and not a table.
        let is_table = |trial: &&Trial| trial.known + trial.rows.min(2) > best.known.min(3);
        let first = alike.clone().find(is_table).unwrap_or(best).header.clone();
        return Ok((first.clone(), alike.all(|it| it.header.line >= first.line)));
    }
    let widths = rows.iter().map(|(_, row)| Delimiter::candidates(row)[0].cells(row).len());
    limits::COLUMNS.check(widths.take(ENOUGH_ROWS).max().unwrap_or(0))?;
    // A header that no row fits still leads to the best account of what is wrong.
    let is_plain =
        |it: &&Trial| it.known > 1 && (trials.len() == 1 || matches!(it.header.delimiter, Byte(_)));
    let is_no_prose =
        |it: &&Trial| it.known > 0 || it.header.delimiter != Spaces || options.classes.is_some();
    let other = fitting.rev().max_by_key(rank).filter(is_no_prose).or(trials.iter().find(is_plain));
    let other = bare_numbers(&rows, options).or(other.map(|it| it.header.clone()));
    let firmware = Header::of_firmware_rows(rows.iter().map(|row| Byte(b',').cells(&row.1)), out);
    let header = firmware.or(other.filter(|_| !is_binary));
    Ok((header.ok_or_else(|| NoSamples(why_no_table(head, &rows)))?, true))
}

/// Each line without a number is tried as a header of the lines with one, which are returned too.
fn try_headers(head: &str, options: &ReadOptions) -> (Vec<Trial>, Vec<(u64, String)>) {
    let (mut trials, mut rows, mut open) = (Vec::<Trial>::new(), Vec::new(), Vec::<usize>::new());
    for (line, number) in lines(head).map(clean::printable).zip(1..).take(MOST_LINES) {
        let text = clean::without_prefix(&line).trim_matches(' ');
        let fits = |trial: &Trial| trial.header.data_row(&line).is_some();
        if may_be_row(text)
            || line.matches(':').count() >= 4 && open.iter().any(|&at| fits(&trials[at]))
        {
            rows.push((number, text.to_owned()));
            open.iter().for_each(|&at| trials[at].rows += usize::from(fits(&trials[at])));
            let is_settled = |it: &Trial| it.names_a_duration && it.rows >= ENOUGH_ROWS;
            if open.iter().any(|&at| is_settled(&trials[at])) {
                break;
            }
            continue;
        }
        let above =
            trials.iter_mut().rev().map(|it| &mut it.header).take_while(|it| it.line + 1 == number);
        let with_units =
            above.filter_map(|it| it.take_units(&it.row(&line)?, number).then_some(()));
        // NumPy and gnuplot put the header in a comment. `#,time` names its first column.
        let comment = text.strip_prefix('#').filter(|rest| !rest.starts_with([',', ';', '\t']));
        let is_remark =
            comment.is_some_and(|text| text.contains([':', '=']) || text.contains("--"));
        if with_units.count() > 0 || is_remark || !text.contains(char::is_alphabetic) {
            continue;
        }
        let (text, is_bare) = (comment.unwrap_or(text), clean::without_prefix(&line) == line);
        let delimiters = Delimiter::candidates(text).into_iter();
        for header in delimiters.filter_map(|it| Header::of(text, it, number, is_bare)) {
            let trial = Trial::new(header, text, options);
            let is_same =
                |it: &Trial| it.has_shape_of(&trial) && it.header.names == trial.header.names;
            if !open.iter().any(|&at| is_same(&trials[at])) {
                // A title is followed by a better header of the same shape.
                open.retain(|&at| {
                    !trials[at].has_shape_of(&trial) || trials[at].known > trial.known
                });
                open.push(trials.len());
                trials.push(trial);
            }
        }
    }
    for trial in trials.iter_mut().filter(|trial| trial.known > 0 || trial.text.starts_with('"')) {
        let below = &rows[rows.partition_point(|row| row.0 < trial.header.line)..];
        if let Some(header) = row_names::completed(&trial.header, &trial.text, below) {
            trial.rows =
                below.iter().take(ENOUGH_ROWS).filter_map(|it| header.data_row(&it.1)).count();
            trial.header = header;
        }
    }
    (trials, rows)
}

/// Whether `head` has a table of durations with at least `count` rows, or enough to settle it.
pub fn outnumbers(head: &str, count: usize, options: &ReadOptions) -> bool {
    // In pqm4's log, a caption stands above each number.
    let mut tables = try_headers(head, options).0.into_iter().filter(|it| !it.text.ends_with(':'));
    tables.any(|trial| trial.names_a_duration && trial.rows >= count.min(ENOUGH_ROWS))
}

/// The line above the first row of nothing but numbers, where it is too wordy to be a trial.
fn free_text_header(head: &str, trials: &[Trial]) -> Option<Header> {
    let texts =
        lines(head).zip(1..).take(MOST_LINES).filter(|it| it.0.contains(char::is_alphanumeric));
    let (above, line, delimiter, width) = Vec::from_iter(texts).windows(2).find_map(|two| {
        let delimiter = Delimiter::mark_in(two[1].0)?;
        let cells = delimiter.cells(two[1].0);
        cells.iter().all(|it| is_number(it)).then_some((two[0].0, two[0].1, delimiter, cells.len()))
    })?;
    let names = delimiter.cells(above);
    let yields = |it: &Trial| {
        it.header.line != line && it.rows == 0 || it.known < 2 && it.header.line < line
    };
    let is_header = names.len() == width && !number::any(&names) && trials.iter().all(yields);
    is_header.then_some(Header { delimiter, names, line, is_bare: true })
}

/// Refuses a line that is no row of any table, and holds more samples than the table has `rows`.
fn refuse_samples_along_a_row(lines: &Rows, trials: &[Trial], rows: usize) -> Result {
    for (line, text) in lines {
        let is_row =
            || trials.iter().any(|trial| trial.known > 1 && trial.header.row(text).is_some());
        if let Some((label, _)) = samples_along(text).filter(|along| along.1 > rows && !is_row()) {
            let cause =
                format!("line {line} holds its samples side by side, after {}", excerpt(&label));
            let remedy = "pqstat reads one sample a row, so transpose the table";
            return Err(NoSamples(format!("{cause}; {remedy}")));
        }
    }
    Ok(())
}

/// The names of `--columns`, with the delimiter that gives most rows that many cells.
fn given(rows: &Rows, out: &mut Sink) -> Header {
    let marked = [Spaces, Gaps, Byte(b','), Byte(b'|'), Byte(b'\t'), Byte(b';')];
    let delimiters = if out.options.columns.len() == 1 { &[Whole][..] } else { &marked };
    let fitting = |header: &Header| {
        let count = rows.iter().take(500).filter_map(|it| header.data_row(&it.1)).count();
        (count, count == 0 && header.delimiter == Byte(b','))
    };
    let headers = delimiters.iter().map(|&delimiter| Header::given(delimiter, out));
    headers.max_by_key(fitting).expect("there is a delimiter")
}

/// One number a line.
fn bare_numbers(rows: &Rows, options: &ReadOptions) -> Option<Header> {
    // `1,250` may as well be two columns, and so may `1 250`.
    let is_bare = |(_, text): &&(u64, String)| {
        let cell = text.trim().trim_matches('"');
        let may_be_two =
            cell.contains(',') || cell.split(' ').filter(|it| is_number(it)).count() > 1;
        is_number(cell) && (!may_be_two || options.decimal.is_some() || text.starts_with('"'))
    };
    let bare = rows.iter().filter(is_bare).count();
    let from_first = rows.iter().skip_while(|row| !is_bare(row)).count();
    (bare * 2 > from_first && bare * 10 > rows.len()).then(|| Header::of_bare_numbers(options))
}

fn why_no_table(head: &str, rows: &Rows) -> String {
    const BINARY: &str = "a binary file, not text; unpack it or save it as CSV (for UTF-16 with no \
        byte-order mark, pass --encoding utf-16le)";
    const NOISE: &str =
        "if boot noise at its start passed for a UTF-16 mark, pass --encoding utf-8";
    const LIMIT: &str = "it is over the limit of 1 MiB or 20,000 lines above it";
    let reason = match rows.get(rows.len() / 2).map(|(line, it)| (line, is_number(it), excerpt(it)))
    {
        _ if is_binary(head) => return BINARY.into(),
        Some((line, true, row)) => format!(
            "line {line}, {row}, could be one number or two columns; pass --decimal point or \
             --decimal comma, or name two with --columns"
        ),
        Some((line, false, row)) => format!(
            "no header names the columns of rows such as line {line}, {row}; name each with \
             --columns, using names such as algorithm, operation, run and time_us, or {PATTERN}"
        ),
        None if !head.contains(['\n', ',']) && !head.is_ascii() => format!("no samples; {NOISE}"),
        None => format!("no samples: no line is a row of numbers; for another log, {PATTERN}"),
    };
    let is_cut = head.len() as u64 >= limits::LINE_BYTES.most || lines(head).count() > MOST_LINES;
    if is_cut { format!("{reason}. If the header is further down, {LIMIT}") } else { reason }
}
