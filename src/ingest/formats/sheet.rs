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

pub fn read(sheet: &Sheet, out: &mut Sink) -> Result {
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
    // The header that a row is, where another may stand `above` it.
    let heads = |(line, cells): &(u64, Vec<String>), above: Option<&Header>| {
        let mut header = Header::of_cells(cells.clone(), delimiter, *line)?;
        let (_, first) = below(*line).find(|(at, cells)| !header.take_units(cells, *at))?;
        let named = || first.iter().zip(&header.names).filter(|(_, name)| !name.is_empty());
        let is_first = || header.names_a_duration(options) || named().count() > 1;
        let is_header = above.map_or_else(is_first, |above| above.is_followed_by(&header));
        (is_header && named().any(|(cell, _)| is_number(cell))).then_some(header)
    };
    let first_rows = Vec::from_iter(below(0).map(|it| it.1).filter(|it| number::any(it)).take(100));
    let mut next = match &options.columns[..] {
        [] if below(0).take(1000).any(|row| heads(&row, None).is_some()) => None,
        [] if columns.len() == 1 => Some(Header::of_bare_numbers(options)),
        [] => Header::of_firmware_rows(first_rows.iter().cloned(), out),
        names => Some(Header::given(delimiter, out)).filter(|_| names.len() == columns.len()),
    };
    let (mut open, mut tables) = (None::<(Header, RowTable)>, 0);
    sheet.totals.iter().for_each(|&row| out.at(u64::from(row) + 1).skip(SkippedLine::NoSample));
    if !sheet.uncalculated.is_empty() {
        out.meta(Meta::PassedOver(UNCALCULATED.into()));
    }
    for ref row @ (line, ref cells) in below(0) {
        if let Some(header) = next.take() {
            tables += 1;
            limits::TABLES.check(tables)?;
            let own = below(header.line).take_while(|row| heads(row, Some(&header)).is_none());
            let rows = own.take(PREVIEWED_ROWS).map(|row| row.1).filter(|it| number::any(it));
            // A number that was typed as text may be in any country's style, so its mark gets a note.
            let table = RowTable::open(
                &header.names,
                &Vec::from_iter(rows),
                Some(DecimalMark::Point),
                out,
            )?;
            let mut formulas =
                sheet.uncalculated.range(columns.clone()).map(|at| at - columns.start);
            if table.as_ref().is_some_and(|it| formulas.any(|at| it.schema.is_duration(at))) {
                return Err(Malformed(UNCALCULATED.into()));
            }
            open = table.map(|table| (header, table));
        }
        let filled = Vec::from_iter(cells.iter().filter(|it| !it.is_empty()).map(String::as_str));
        let (text, header, out) = (&filled.join(","), open.as_ref().map(|it| &it.0), out.at(line));
        let found = || heads(row, header.filter(|it| it.line != NO_LINE));
        if header.is_some_and(|it| line <= it.line || it.is_repeated_in(cells.clone())) {
            out.skip(SkippedLine::Header);
        } else if clean::is_comment(text) && !(number::any(cells) && header.is_some()) {
            out.comment(text);
        } else if let Some(found) = found().filter(|_| options.columns.is_empty()) {
            out.skip(SkippedLine::Header);
            next = Some(found);
        } else if let Some((header, table)) = &mut open {
            let rest = || below(line).map(|row| row.1);
            let is_title =
                filled.len() == 2 && rest().next().is_some_and(|it| header.is_titled_in(text, it));
            let is_remark = !number::any(cells) && (filled.len() == 1 || header.line == NO_LINE);
            let is_used = (0..cells.len()).any(|at| table.schema.uses(at) && !cells[at].is_empty());
            let rows_below = rest().take_while(|cells| number::any(cells));
            let fault = match table.schema.doubt_about_total(|at| &cells[at], rows_below) {
                _ if is_title => Some(RowFault::Width),
                None => table.add(|at| &cells[at], out)?,
                doubt => doubt,
            };
            match fault {
                None => {}
                _ if columns.len() == 1 && !text.contains(' ') => {
                    out.skip(SkippedLine::Text(text, TextRole::Damage))
                }
                _ if is_title || is_remark || !is_used || is_total(filled[0]) => out.chatter(text),
                Some(fault) => fault.report(out)?,
            }
        } else {
            out.chatter(text);
        }
    }
    let example = |row: &Vec<String>| format!(" of rows such as {}", excerpt(&row.join(",")));
    let rows = first_rows.first().map(example).unwrap_or_default();
    let reason = format!("no header names the columns{rows}; add one, or pass --columns");
    if tables == 0 {
        out.meta(Meta::PassedOver(reason));
    }
    Ok(())
}
