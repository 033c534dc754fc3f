//! Excel's workbooks, through calamine: the cells of each sheet.

use std::io::{self, Cursor, Read as _};
use std::sync::LazyLock;

use calamine::{DataRef, Reader, SheetType, Xlsx, XlsxError};
use regex::Regex;

use super::sheet::Sheet;
use crate::ingest::number::with_one_reading;
use crate::ingest::{ReadError, limits};

/// How every zip archive begins.
pub const MAGIC: &[u8] = b"PK\x03\x04";
/// What a cell takes in a sheet's XML beside its text, so that merged cells count as written out.
const CELL_BYTES: usize = "<c r=\"A1\"><v></v></c>".len();

/// A formula over a stretch of one column, such as `AVERAGE(B2:B31)`.
static AGGREGATE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"[A-Z]\((?:[0-9]+,)?([A-Z]{1,3})[0-9]+:([A-Z]{1,3})[0-9]+[,)]").expect("is valid")
});

pub struct Workbook(Xlsx<Cursor<Vec<u8>>>);

impl Workbook {
    pub fn open(bytes: Vec<u8>, file: &str) -> Result<Self, ReadError> {
        let size = unpacked_size(&bytes).map_err(|error| damaged(file, error))?;
        limits::WORKBOOK_BYTES.check(size, file)?;
        Xlsx::new(Cursor::new(bytes)).map(Self).map_err(|error| damaged(file, error))
    }

    pub fn sheet_names(&self, file: &str) -> Result<Vec<String>, ReadError> {
        let sheets = self.0.sheets_metadata().iter().filter(|it| it.typ == SheetType::WorkSheet);
        let names = Vec::from_iter(sheets.map(|sheet| sheet.name.clone()));
        limits::TABLES.check(names.len(), file).map(|()| names)
    }

    pub fn sheet(&mut self, name: &str, file: &str) -> Result<Sheet, ReadError> {
        let damaged = |error: XlsxError| damaged(file, error);
        let merged = self.0.merge_cells_by_sheet_name(name).map_err(damaged)?;
        let merged =
            foldhash::HashMap::from_iter(merged.iter().map(|area| (area.start, area.end.0)));
        let mut reader = self.0.worksheet_cells_reader(name).map_err(damaged)?;
        let (mut sheet, mut names, mut bytes) = (Sheet::default(), Vec::new(), 0);
        let mut is_calculated = false;
        while let Some(cell) = reader.next_cell_with_formula().map_err(damaged)? {
            let ((row, column), text) = (cell.pos, text(&cell.value));
            if let Some(formula) = &cell.formula {
                is_calculated |= !["", "0"].contains(&&*text);
                sheet.totals.extend(sums_its_column(formula, column).then_some(row));
                sheet
                    .uncalculated
                    .extend((!sheet.totals.contains(&row)).then_some(column as usize));
            }
            if text.is_empty() {
                continue;
            }
            limits::SHEET_ROWS.check(row as usize + 1, file)?;
            limits::COLUMNS.check(column as usize + 1, file)?;
            // A name in merged cells holds for each of their rows.
            let is_name =
                matches!(cell.value, DataRef::String(_) | DataRef::SharedString(_)) || column == 0;
            let last = merged.get(&cell.pos).filter(|&&last| is_name && last > row);
            bytes += (text.len() + CELL_BYTES) * last.map_or(1, |last| (last - row) as usize + 1);
            limits::WORKBOOK_BYTES.check(bytes, file)?;
            names.extend(last.map(|&last| (row + 1..=last, column, text.clone())));
            sheet.rows.entry(row).or_default().push((column as usize, text));
        }
        for (rows, column, text) in names {
            sheet
                .rows
                .range_mut(rows)
                .for_each(|(_, cells)| cells.push((column as usize, text.clone())));
        }
        sheet.rows.retain(|row, _| !sheet.totals.contains(row));
        sheet.uncalculated.retain(|_| !is_calculated);
        limits::WORKBOOK_BYTES.check(sheet.rows.len() * sheet.columns().len(), file).map(|()| sheet)
    }
}

/// Counted up to the limit, since an archive may understate its sizes.
fn unpacked_size(bytes: &[u8]) -> io::Result<usize> {
    let (mut archive, mut size) = (zip::ZipArchive::new(Cursor::new(bytes))?, 0);
    for index in 0..archive.len() {
        let room = (limits::WORKBOOK_BYTES.most + 1).saturating_sub(size);
        size += io::copy(&mut archive.by_index(index)?.take(room), &mut io::sink())?;
    }
    Ok(size as usize)
}

fn damaged(file: &str, error: impl std::fmt::Display) -> ReadError {
    let reason =
        format!("not a whole xlsx workbook ({error}); unpack it, or save it again as xlsx or CSV");
    ReadError::malformed(file, reason)
}

/// A range with `$` in it counts up the rows above, as a run number may.
fn sums_its_column(formula: &str, column: u32) -> bool {
    let number =
        |letters: &str| letters.bytes().fold(0, |n, letter| 26 * n + u32::from(letter - b'@'));
    AGGREGATE.captures(formula).is_some_and(|it| it[1] == it[2] && number(&it[1]) == column + 1)
}

fn text(value: &DataRef) -> String {
    let on_one_line = |text: &str| text.trim().replace(['\n', '\r', '\t'], " ");
    match value {
        DataRef::Empty => String::new(),
        DataRef::Int(number) => number.to_string(),
        DataRef::Float(number) => with_one_reading(number.to_string()),
        DataRef::Bool(truth) => truth.to_string(),
        DataRef::Error(error) => error.to_string(),
        DataRef::SharedString(text) => on_one_line(text),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            on_one_line(text)
        }
        // Both are held in days.
        DataRef::DateTime(time) if time.is_duration() => {
            format!("{:.9} s", time.as_f64() * 86_400.0)
        }
        DataRef::DateTime(time) => {
            let (year, month, day, hour, minute, ..) = time.to_ymd_hms_milli();
            format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}")
        }
    }
}
