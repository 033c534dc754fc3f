//! Excel's workbooks, through calamine: the cells of each sheet.

use std::io::{self, Cursor, Read as _};

use calamine::{DataRef, Reader, SheetType, Xlsx};

use super::sheet::Sheet;
use crate::ingest::prelude::*;

/// How every zip archive begins.
pub const MAGIC: &[u8] = b"PK\x03\x04";
/// What a cell takes in a sheet's XML beside its text, so that merged cells count as written out.
const CELL_BYTES: usize = "<c r=\"A1\"><v></v></c>".len();

/// A formula over a stretch of one column, such as `AVERAGE(B2:B31)`.
static AGGREGATE: LazyLock<Regex> =
    LazyLock::new(|| regex(r"[A-Z]\((?:[0-9]+,)?([A-Z]{1,3})[0-9]+:([A-Z]{1,3})[0-9]+[,)]"));

type Workbook = Xlsx<Cursor<Vec<u8>>>;

/// A workbook, and the names of its sheets.
pub fn open(bytes: Vec<u8>) -> Result<(Workbook, Vec<String>)> {
    limits::WORKBOOK_BYTES.check(unpacked_size(&bytes).map_err(damaged)?)?;
    let workbook = Xlsx::new(Cursor::new(bytes)).map_err(damaged)?;
    let sheets = workbook.sheets_metadata().iter().filter(|it| it.typ == SheetType::WorkSheet);
    let names = Vec::from_iter(sheets.map(|sheet| sheet.name.clone()));
    limits::TABLES.check(names.len()).map(|()| (workbook, names))
}

pub fn sheet(workbook: &mut Workbook, name: &str) -> Result<Sheet> {
    let merged = workbook.merge_cells_by_sheet_name(name).map_err(damaged)?;
    let merged = HashMap::from_iter(merged.iter().map(|area| (area.start, area.end.0)));
    let mut reader = workbook.worksheet_cells_reader(name).map_err(damaged)?;
    let (mut sheet, mut names, mut bytes, mut is_calculated) = (Sheet::default(), vec![], 0, false);
    while let Some(cell) = reader.next_cell_with_formula().map_err(damaged)? {
        let (row, column, text) = (cell.pos.0, cell.pos.1 as usize, text(&cell.value));
        if let Some(formula) = &cell.formula {
            is_calculated |= !["", "0"].contains(&&*text);
            sheet.totals.extend(sums_its_column(formula, column).then_some(row));
            sheet.uncalculated.extend((!sheet.totals.contains(&row)).then_some(column));
        }
        if text.is_empty() {
            continue;
        }
        limits::SHEET_ROWS.check(row as usize + 1)?;
        limits::COLUMNS.check(column + 1)?;
        // A name in merged cells holds for each of their rows.
        let is_name = matches!(cell.value, DataRef::String(_) | DataRef::SharedString(_));
        let last = merged.get(&cell.pos).filter(|&&last| (is_name || column == 0) && last > row);
        bytes += (text.len() + CELL_BYTES) * last.map_or(1, |last| (last - row) as usize + 1);
        limits::WORKBOOK_BYTES.check(bytes)?;
        names.extend(last.map(|&last| (row + 1..=last, (column, text.clone()))));
        sheet.rows.entry(row).or_default().push((column, text));
    }
    for (rows, cell) in names {
        sheet.rows.range_mut(rows).for_each(|(_, cells)| cells.push(cell.clone()));
    }
    sheet.rows.retain(|row, _| !sheet.totals.contains(row));
    sheet.uncalculated.retain(|_| !is_calculated);
    limits::WORKBOOK_BYTES.check(sheet.rows.len() * sheet.columns().len()).map(|()| sheet)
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

fn damaged(error: impl std::fmt::Display) -> Refusal {
    let remedy = "unpack it, or save it again as xlsx or CSV";
    Malformed(format!("not a whole xlsx workbook ({error}); {remedy}"))
}

/// A range with `$` in it counts up the rows above, as a run number may.
fn sums_its_column(formula: &str, column: usize) -> bool {
    let number = |letters: &str| letters.bytes().fold(0, |n, it| 26 * n + usize::from(it - b'@'));
    AGGREGATE.captures(formula).is_some_and(|it| it[1] == it[2] && number(&it[1]) == column + 1)
}

fn text(value: &DataRef) -> String {
    let on_one_line = |text: &str| text.trim().replace(['\n', '\r', '\t'], " ");
    match value {
        DataRef::Empty => String::new(),
        DataRef::Int(number) => number.to_string(),
        DataRef::Float(number) => number::with_one_reading(number.to_string()),
        DataRef::Bool(truth) => truth.to_string(),
        DataRef::Error(error) => error.to_string(),
        DataRef::SharedString(text) => on_one_line(text),
        DataRef::String(it) | DataRef::DateTimeIso(it) | DataRef::DurationIso(it) => {
            on_one_line(it)
        }
        // Both are held in days.
        DataRef::DateTime(it) if it.is_duration() => format!("{:.9} s", it.as_f64() * 86_400.0),
        DataRef::DateTime(time) => {
            let (year, month, day, hour, minute, ..) = time.to_ymd_hms_milli();
            format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}")
        }
    }
}
