//! A sheet of a workbook as CSV, so that its titles, headers and totals are found as a file's are.

use std::collections::HashMap;
use std::io::{Read, Seek};
use std::sync::LazyLock;

use calamine::{DataRef, Xlsx, XlsxCellFormula, XlsxError};
use regex::Regex;

use crate::ingest::builder::Builder;
use crate::ingest::number::with_one_reading;
use crate::ingest::{ReadError, limits};

/// A formula over a stretch of one column, such as `AVERAGE(B2:B31)`.
static AGGREGATE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"[A-Z]\((?:[0-9]+,)?\$?([A-Z]{1,3})\$?[0-9]+:\$?([A-Z]{1,3})\$?[0-9]+[,)]")
        .expect("is valid")
});

/// Each row of the sheet is that line of the text.
pub(super) fn csv(
    workbook: &mut Xlsx<impl Read + Seek>,
    name: &str,
    builder: &mut Builder,
) -> Result<String, ReadError> {
    let file = builder.file().to_owned();
    let damaged = |error: XlsxError| damaged(&file, error);
    let merged = workbook.merge_cells_by_sheet_name(name).map_err(damaged)?;
    let merged = HashMap::<_, _>::from_iter(merged.iter().map(|area| (area.start, area.end.0)));
    let mut reader = workbook.worksheet_cells_reader(name).map_err(damaged)?;
    let (mut grid, mut totals) = (SheetRows::default(), Vec::new());
    while let Some(cell) = reader.next_cell_with_formula().map_err(damaged)? {
        let ((row, column), text) = (cell.pos, text(&cell.value));
        if text.is_empty() {
            continue;
        }
        limits::SHEET_ROWS.check(row as usize + 1, &file)?;
        limits::COLUMNS.check(column as usize + 1, &file)?;
        totals.extend(sums_its_column(&cell).then_some(row));
        // A name in merged cells holds for each of their rows.
        let is_name = matches!(cell.value, DataRef::String(_) | DataRef::SharedString(_));
        let last =
            merged.get(&cell.pos).filter(|_| is_name || column == 0).map_or(row, |&last| last);
        for row in row..=last.min(limits::SHEET_ROWS.most as u32) {
            grid.set(row as usize, column as usize, &text);
            limits::WORKBOOK_BYTES.check(grid.bytes, &file)?;
        }
    }
    totals.dedup();
    for row in totals {
        grid.rows[row as usize].clear();
        builder.skip(u64::from(row) + 1);
    }
    grid.csv(&file)
}

pub(super) fn damaged(file: &str, error: impl std::fmt::Display) -> ReadError {
    let reason =
        format!("not a whole xlsx workbook ({error}); unpack it, or save it again as xlsx or CSV");
    ReadError::Malformed { file: file.into(), reason }
}

fn sums_its_column(cell: &XlsxCellFormula) -> bool {
    let number =
        |letters: &str| letters.bytes().fold(0, |n, letter| 26 * n + u32::from(letter - b'@'));
    let found = cell.formula.as_deref().and_then(|formula| AGGREGATE.captures(formula));
    // A column may also be counted up from its own rows above, as a run number is.
    found.is_some_and(|it| {
        it[1] == it[2] && number(&it[1]) == cell.pos.1 + 1 && !it[0].contains('$')
    })
}

fn text(value: &DataRef) -> String {
    let quoted = |text: &str| {
        let text = text.trim().replace(['\n', '\r', '\t'], " ");
        if text.contains([',', ';', '|', '"']) {
            format!("\"{}\"", text.replace('"', "\"\""))
        } else {
            text
        }
    };
    match value {
        DataRef::Empty => String::new(),
        DataRef::Int(number) => number.to_string(),
        DataRef::Float(number) => with_one_reading(number.to_string()),
        DataRef::Bool(truth) => truth.to_string(),
        DataRef::Error(error) => error.to_string(),
        DataRef::SharedString(text) => quoted(text),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            quoted(text)
        }
        // Both are held in days.
        DataRef::DateTime(time) if time.is_duration() => {
            format!("{:.9} s", time.as_f64() * 86_400.0)
        }
        DataRef::DateTime(time) => format!("day {}", time.as_f64()),
    }
}

/// The cells that are not empty, each row's with their columns.
#[derive(Default)]
struct SheetRows {
    rows: Vec<Vec<(usize, Box<str>)>>,
    bytes: usize,
}

impl SheetRows {
    fn set(&mut self, row: usize, column: usize, text: &str) {
        self.rows.resize_with(self.rows.len().max(row + 1), Vec::new);
        self.rows[row].push((column, text.into()));
        // As much as the cell takes in the sheet's XML, so that merged cells count as written out.
        self.bytes += text.len() + "<c r=\"A1\"><v></v></c>".len();
    }

    fn csv(self, file: &str) -> Result<String, ReadError> {
        let columns = || self.rows.iter().flatten().map(|cell| cell.0);
        let (first, last) = (columns().min().unwrap_or(0), columns().max().unwrap_or(0));
        let filled = self.rows.iter().filter(|row| !row.is_empty()).count();
        limits::WORKBOOK_BYTES.check(filled * (last - first), file)?;
        let mut csv = String::new();
        for row in &self.rows {
            let mut cells = vec![""; if row.is_empty() { 0 } else { last - first + 1 }];
            row.iter().for_each(|(column, text)| cells[column - first] = text);
            csv += &cells.join(",");
            csv.push('\n');
        }
        Ok(csv)
    }
}
