//! The tables on a sheet of a workbook, whose cells need no splitting.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::table::header::Header;
use crate::ingest::meaning::is_total;
use crate::ingest::number::is_number;
use crate::ingest::schema::PREVIEWED_ROWS;
use crate::ingest::schema::exported::unguarded;
use crate::ingest::schema::rows::{CellRows, Field, RowFault};
use crate::ingest::source::cells::Delimiter;
use crate::ingest::{
    DecimalMark, Meta, NO_LINE, ReadError, Sink, TextRole, clean, excerpt, limits,
};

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

fn has_number(cells: &[String]) -> bool {
    cells.iter().any(|cell| is_number(cell))
}

pub fn read(sheet: &Sheet, out: &mut Sink) -> Result<(), ReadError> {
    let (columns, options) = (sheet.columns(), out.options);
    let delimiter = if columns.len() == 1 { Delimiter::Whole } else { Delimiter::Byte(b',') };
    // Each row below the line `line`, with its own.
    let below = |line: u64| {
        sheet.rows.range(line as u32..).map(|(&row, own)| {
            let mut cells = vec![String::new(); columns.len()];
            own.iter().for_each(|(column, text)| cells[column - columns.start].clone_from(text));
            (u64::from(row) + 1, cells)
        })
    };
    let heads = |cells: Vec<String>, line: u64, above: Option<&Header>| {
        let mut header = Header::of_cells(cells, delimiter, line)?;
        let mut rest = below(line).skip_while(|(at, cells)| header.take_units(cells, *at));
        let (_, first) = rest.next()?;
        let heads_it =
            first.iter().zip(&header.names).any(|(cell, name)| is_number(cell) && !name.is_empty());
        let is_first = || {
            header.names_a_duration(options)
                || header.names.iter().filter(|it| !it.is_empty()).count() > 1
        };
        (heads_it && above.map_or_else(is_first, |above| above.is_followed_by(&header)))
            .then_some(header)
    };
    let first_rows =
        Vec::from_iter(below(0).map(|row| row.1).filter(|it| has_number(it)).take(100));
    let has_header = below(0).take(1000).any(|(line, cells)| heads(cells, line, None).is_some());
    let mut next = match &options.columns[..] {
        [] if has_header => None,
        [] if columns.len() == 1 => Some(Header::of_bare_numbers(options)),
        [] => Header::of_firmware_rows(first_rows.iter().cloned(), out),
        names => Some(Header::given(delimiter, out)).filter(|_| names.len() == columns.len()),
    };
    let (mut open, mut tables) = (None::<(Header, CellRows)>, 0);
    sheet.totals.iter().for_each(|&row| out.skip(u64::from(row) + 1));
    if !sheet.uncalculated.is_empty() {
        out.meta(Meta::PassedOver(UNCALCULATED.into()));
    }
    for (line, cells) in below(0) {
        if let Some(header) = next.take() {
            tables += 1;
            limits::TABLES.check(tables, out.file)?;
            let is_own = |(at, cells): &(u64, Vec<String>)| {
                heads(cells.clone(), *at, Some(&header)).is_none()
            };
            let rows =
                below(header.line).take(2 * PREVIEWED_ROWS).take_while(is_own).map(|row| row.1);
            let rows = Vec::from_iter(rows.filter(|it| has_number(it)).take(PREVIEWED_ROWS));
            // A number that was typed as text may be in any country's style, so its mark gets a note.
            open = CellRows::open(&header.names, &rows, Some(DecimalMark::Point), out)?
                .map(|table| (header, table));
            let is_read = |at: &&usize| {
                open.as_ref().is_some_and(|it| it.1.schema.is_duration(**at - columns.start))
            };
            if sheet.uncalculated.range(columns.clone()).any(|at| is_read(&at)) {
                return Err(out.malformed(UNCALCULATED));
            }
        }
        let filled =
            Vec::from_iter(cells.iter().filter(|cell| !cell.is_empty()).map(String::as_str));
        let (text, header) = (filled.join(","), open.as_ref().map(|open| &open.0));
        if header.is_some_and(|header| line <= header.line || header.is_repeated_in(cells.clone()))
        {
            out.header(line);
        } else if clean::is_comment(&text) && !(has_number(&cells) && header.is_some()) {
            out.comment(line, &text);
        } else if let Some(found) =
            heads(cells.clone(), line, header.filter(|it| it.line != NO_LINE))
                .filter(|_| options.columns.is_empty())
        {
            out.header(line);
            next = Some(found);
        } else if let Some((header, table)) = &mut open {
            let rest = || below(line).map(|row| row.1).take_while(|cells| has_number(cells));
            let is_export = table.schema.is_export;
            let cell = |at: usize| if is_export { unguarded(&cells[at]) } else { &cells[at] };
            let is_title =
                || below(line).next().is_some_and(|next| header.is_titled_in(&text, next.1));
            let fault = match table.schema.doubt_about_total(cell, rest) {
                _ if filled.len() == 2 && is_title() => Some(RowFault::Width),
                Some(reason) => Some(RowFault::damaged(reason)),
                None => table.add(line, |at| Field::Text(cell(at)), out)?,
            };
            let is_used = (0..cells.len()).any(|at| table.schema.uses(at) && !cells[at].is_empty());
            match fault {
                None => {}
                Some(_) if columns.len() == 1 && !text.contains(' ') => {
                    out.text(line, &text, TextRole::Damage)
                }
                Some(RowFault::Width) => out.text(line, &text, TextRole::Chatter),
                Some(_)
                    if !has_number(&cells) && (filled.len() == 1 || header.line == NO_LINE)
                        || !is_used
                        || is_total(filled[0], |_| false) =>
                {
                    out.text(line, &text, TextRole::Chatter)
                }
                Some(fault) => fault.report(line, out)?,
            }
        } else {
            out.text(line, &text, TextRole::Chatter);
        }
    }
    if tables == 0 {
        let example = |row: &Vec<String>| format!(" of rows such as {}", excerpt(&row.join(",")));
        let rows = first_rows.first().map(example).unwrap_or_default();
        out.meta(Meta::PassedOver(format!(
            "no header names the columns{rows}; add one, or pass --columns"
        )));
    }
    Ok(())
}

const UNCALCULATED: &str =
    "its formulas were never calculated; open the workbook in a spreadsheet, and save it again";
