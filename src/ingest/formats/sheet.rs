//! The tables on a sheet of a workbook, whose cells need no splitting.

use std::ops::Range;

use super::table::header::Header;
use crate::ingest::prelude::*;
use crate::ingest::schema::{PREVIEWED_ROWS, fields::RowFault, rows::RowTable};

const UNCALCULATED: &str =
    "its formulas were never calculated; open the workbook in a spreadsheet, and save it again";

#[derive(Default)]
pub struct Sheet {
    /// The cells that are not empty, with their columns, for each row that has any.
    pub rows: BTreeMap<u32, Vec<(usize, String)>>,
    /// The columns with formulas, where no formula has a result.
    pub uncalculated: BTreeSet<usize>,
    /// The rows that a formula over their own column makes totals. They are not among `rows`.
    pub totals: BTreeSet<u32>,
}

impl Sheet {
    /// From the first that is used to the last.
    pub fn columns(&self) -> Range<usize> {
        let used = || self.rows.values().flatten().map(|cell| cell.0);
        used().min().unwrap_or(0)..used().max().map_or(0, |last| last + 1)
    }
}

/// A row's line, and a cell for each column that is used.
type GridRow = (u64, Vec<String>);

/// A sheet as rows of one width.
struct SheetGrid<'a> {
    sheet: &'a Sheet,
    columns: Range<usize>,
    options: &'a ReadOptions,
}

pub fn read(sheet: &Sheet, out: &mut Sink) -> Result {
    let grid = SheetGrid { sheet, columns: sheet.columns(), options: out.options };
    sheet.totals.iter().for_each(|&row| out.at(u64::from(row) + 1).skip(SkippedLine::NoSample));
    if !sheet.uncalculated.is_empty() {
        out.meta(Meta::PassedOver(UNCALCULATED.into()));
    }
    let (mut next, mut open, mut tables) = (grid.unwritten_header(out), None, 0);
    for ref row @ (line, ref cells) in grid.below(0) {
        if let Some(header) = next.take() {
            tables += 1;
            limits::TABLES.check(tables)?;
            open = grid.open(&header, out)?.map(|table| (header, table));
        }
        let (text, header) = (&filled(cells).join(","), open.as_ref().map(|it| &it.0));
        let (written, out) = (header.filter(|header| header.line != NO_LINE), out.at(line));
        if header.is_some_and(|it| line <= it.line || it.is_repeated_in(cells.clone())) {
            out.skip(SkippedLine::Header);
        } else if clean::is_comment(text) && !(number::any(cells) && header.is_some()) {
            out.comment(text);
        } else if let Some(found) =
            grid.header_in(row, written).filter(|_| grid.options.columns.is_empty())
        {
            out.skip(SkippedLine::Header);
            next = Some(found);
        } else if let Some((header, table)) = &mut open {
            grid.account(cells, header, table, out)?;
        } else {
            out.chatter(text);
        }
    }
    if tables == 0 {
        let example = |row: Vec<String>| format!(" of rows such as {}", excerpt(&row.join(",")));
        let rows = grid.rows_of_numbers().next().map(example).unwrap_or_default();
        let remedy = "add one, or pass --columns";
        out.meta(Meta::PassedOver(format!("no header names the columns{rows}; {remedy}")));
    }
    Ok(())
}

fn filled(cells: &[String]) -> Vec<&str> {
    cells.iter().filter(|cell| !cell.is_empty()).map(String::as_str).collect()
}

impl SheetGrid<'_> {
    fn below(&self, line: u64) -> impl Iterator<Item = GridRow> {
        self.sheet.rows.range(line as u32..).map(|(&row, own)| {
            let mut cells = vec![String::new(); self.columns.len()];
            own.iter().for_each(|(at, text)| cells[at - self.columns.start].clone_from(text));
            (u64::from(row) + 1, cells)
        })
    }

    fn rows_of_numbers(&self) -> impl Iterator<Item = Vec<String>> {
        self.below(0).map(|row| row.1).filter(|cells| number::any(cells))
    }

    fn delimiter(&self) -> Delimiter {
        if self.columns.len() == 1 { Delimiter::Whole } else { Delimiter::Byte(b',') }
    }

    /// The header that a row is, where another may stand `above` it.
    fn header_in(&self, (line, cells): &GridRow, above: Option<&Header>) -> Option<Header> {
        let mut header = Header::of_cells(cells.clone(), self.delimiter(), *line)?;
        let (_, first) = self.below(*line).find(|(at, cells)| !header.take_units(cells, *at))?;
        let named = || first.iter().zip(&header.names).filter(|(_, name)| !name.is_empty());
        let is_first = || header.names_a_duration(self.options) || named().count() > 1;
        let is_header = above.map_or_else(is_first, |above| above.is_followed_by(&header));
        (is_header && named().any(|(cell, _)| is_number(cell))).then_some(header)
    }

    /// The names of `--columns`, or those that the shape of a sheet with no header implies.
    fn unwritten_header(&self, out: &mut Sink) -> Option<Header> {
        let (width, first_rows) = (self.columns.len(), self.rows_of_numbers().take(100));
        match self.options.columns.len() {
            0 if self.below(0).take(1000).any(|row| self.header_in(&row, None).is_some()) => None,
            0 if width == 1 => Some(Header::of_bare_numbers(self.options)),
            0 => Header::of_firmware_rows(Vec::from_iter(first_rows).into_iter(), out),
            names => Some(Header::given(self.delimiter(), out)).filter(|_| names == width),
        }
    }

    fn open(&self, header: &Header, out: &mut Sink) -> Result<Option<RowTable>> {
        let is_own = |row: &GridRow| self.header_in(row, Some(header)).is_none();
        let rows = self.below(header.line).take_while(is_own).take(PREVIEWED_ROWS);
        let rows = Vec::from_iter(rows.map(|row| row.1).filter(|cells| number::any(cells)));
        // A number that was typed as text may be in any country's style, so its mark gets a note.
        let table = RowTable::open(&header.names, &rows, Some(DecimalMark::Point), out)?;
        let mut formulas = self.sheet.uncalculated.range(self.columns.clone());
        match table {
            Some(it) if formulas.any(|at| it.schema.is_duration(at - self.columns.start)) => {
                Err(Malformed(UNCALCULATED.into()))
            }
            table => Ok(table),
        }
    }

    /// Yields a row of a table as its samples, as text or as damage.
    fn account(
        &self,
        cells: &[String],
        header: &Header,
        table: &mut RowTable,
        out: &mut Sink,
    ) -> Result {
        let (line, filled) = (out.line, filled(cells));
        let (text, rest) = (&filled.join(","), || self.below(line).map(|row| row.1));
        let is_title =
            filled.len() == 2 && rest().next().is_some_and(|it| header.is_titled_in(text, it));
        let rows_below = rest().take_while(|cells| number::any(cells));
        let fault = match table.schema.doubt_about_total(|at| &cells[at], rows_below) {
            _ if is_title => Some(RowFault::Width),
            None => table.add(|at| &cells[at], out)?,
            doubt => doubt,
        };
        let Some(fault) = fault else { return Ok(()) };
        let is_remark = !number::any(cells) && (filled.len() == 1 || header.line == NO_LINE);
        let is_used = (0..cells.len()).any(|at| table.schema.uses(at) && !cells[at].is_empty());
        if cells.len() == 1 && !text.contains(' ') {
            out.skip(SkippedLine::Text(text, TextRole::Damage));
        } else if is_title || is_remark || !is_used || is_total(filled[0]) {
            out.chatter(text);
        } else {
            fault.report(out)?;
        }
        Ok(())
    }
}
