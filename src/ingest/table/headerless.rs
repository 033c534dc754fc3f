//! Names the columns of a table that has no header.

use super::cells::Delimiter;
use super::header::Header;
use super::search::{Line, WITNESSES};
use crate::ingest::ReadOptions;
use crate::ingest::collector::Collector;
use crate::ingest::log_line::FIRMWARE_COLUMNS;
use crate::ingest::number::{is_integer, is_number};

/// The names of `--columns`, with the delimiter that gives most lines that many cells.
pub(super) fn given(lines: &[Line], options: &ReadOptions) -> Header {
    use Delimiter::{Byte, Gaps, Spaces, Whole};
    let delimiters = match options.columns.len() {
        1 => vec![Whole],
        _ => vec![Spaces, Gaps, Byte(b'|'), Byte(b'\t'), Byte(b';'), Byte(b',')],
    };
    let header = |delimiter| Header::unwritten(delimiter, options.columns.clone());
    let rows = |&delimiter: &Delimiter| {
        let header = header(delimiter);
        let rows = lines.iter().filter_map(|line| header.data_row(&line.printable)).count();
        (rows, matches!(delimiter, Byte(mark) if mark != b','))
    };
    let fitting = delimiters.iter().copied().max_by_key(rows).filter(|best| rows(best).0 > 0);
    header(fitting.unwrap_or(delimiters[delimiters.len() - 1]))
}

/// Rows of two names and three numbers, of which only the last counts up.
pub(super) fn firmware_shaped(lines: &[&Line], collector: &mut Collector) -> Option<Header> {
    let delimiter = Delimiter::Byte(b',');
    let rows: Vec<Vec<&str>> = lines.iter().map(|line| delimiter.cells(line.text())).collect();
    let rows: Vec<&Vec<&str>> = rows
        .iter()
        .filter(|cells| {
            cells.len() >= 5
                && cells[..2].iter().all(|cell| cell.starts_with(char::is_alphabetic))
                && cells[2..5].iter().copied().all(is_integer)
        })
        .collect();
    let steps = |column: usize, step: u64| {
        let number = |cells: &[&str]| cells[column].parse::<u64>().ok();
        rows.windows(2)
            .filter(|pair| number(pair[1]).and_then(|n| n.checked_sub(step)) == number(pair[0]))
            .count()
    };
    let width = rows.get(rows.len() / 2)?.len();
    let counts_up = steps(4, 1) * 2 >= rows.len() && steps(3, 1) * 2 < rows.len();
    if !counts_up || steps(2, 0) * 2 < rows.len() || rows.len() * 2 < lines.len().min(WITNESSES) {
        return None;
    }
    let mut names: Vec<String> = FIRMWARE_COLUMNS.map(String::from).into();
    names.truncate(if width == 10 { 6 } else { 5 });
    if let Some(unit) = collector.options.unit {
        names[3] = format!("time_{unit}");
    }
    collector.note(format!(
        "no header; the rows have the firmware's shape and are read as {} (--columns names others)",
        names.join(",")
    ));
    names.extend((names.len()..width).map(|index| format!("column {}", index + 1)));
    Some(Header::unwritten(delimiter, names))
}

/// One number a line.
pub(super) fn bare_numbers(lines: &[Line], options: &ReadOptions) -> Option<Header> {
    // `1,250` may as well be two columns, and so may `1 250`.
    let is_bare = |text: &str| {
        let cell = text.trim().trim_matches('"');
        let may_be_two =
            cell.contains(',') || cell.split(' ').filter(|part| is_number(part)).count() > 1;
        is_number(cell) && (!may_be_two || options.decimal.is_some() || text.starts_with('"'))
    };
    let bare = lines.iter().filter(|line| is_bare(line.text())).count();
    let rows = lines.iter().skip_while(|line| !is_bare(line.text())).filter(|line| line.has_number);
    let all_rows = lines.iter().filter(|line| line.has_number).count();
    let is_most = bare * 2 > rows.count() && bare * 10 > all_rows;
    let name = options.time_column.clone().unwrap_or("duration".into());
    is_most.then(|| Header::unwritten(Delimiter::Whole, vec![name]))
}
