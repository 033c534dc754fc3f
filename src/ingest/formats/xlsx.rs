//! Excel's workbooks, through calamine. Each sheet is read as a file of its own would be.

use std::io::{self, Cursor, Read};

use calamine::{Reader, SheetType, Xlsx};

use super::sheet;
use crate::ingest::builder::Builder;
use crate::ingest::error::{ReadError, excerpt};
use crate::ingest::key::Shown;
use crate::ingest::text::Text;
use crate::ingest::{ReadOptions, finish, limits, table};
use crate::model::WarningKind;

/// How every zip archive begins.
pub const MAGIC: &[u8] = b"PK\x03\x04";

/// A builder for each sheet that holds samples. `book` has none yet.
pub fn read<'a>(source: impl Read, book: &Builder<'a>) -> Result<Vec<Builder<'a>>, ReadError> {
    let file = book.file();
    let bytes = limits::WORKBOOK_BYTES.read(source, file)?;
    limits::WORKBOOK_BYTES
        .check(unpacked_size(&bytes).map_err(|e| sheet::damaged(file, e))?, file)?;
    let mut workbook =
        Xlsx::new(Cursor::new(bytes)).map_err(|error| sheet::damaged(file, error))?;
    let sheets =
        workbook.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
    let names = Vec::from_iter(sheets.map(|sheet| sheet.name.clone()));
    limits::TABLES.check(names.len(), file)?;
    let (mut read, mut refusals) = (Vec::<(&str, Builder)>::new(), Vec::new());
    for name in &names {
        let mut builder = read.last().map_or(book, |(_, last)| last).next();
        let csv = sheet::csv(&mut workbook, name, &mut builder)?;
        if csv.is_empty() {
            continue;
        }
        let text = Text::new(file, csv.as_bytes(), &ReadOptions::default())?;
        let outcome = table::read(&text.head(), text, &mut builder);
        let on_sheet = |reason| format!("sheet {}: {reason}", excerpt(name));
        match outcome.and_then(|()| finish::require_samples(&mut builder)) {
            Ok(()) => read.push((name, builder)),
            Err(ReadError::NoSamples { reason, .. }) => refusals.push(on_sheet(reason)),
            Err(error) => return Err(error.with_reason(on_sheet)),
        }
    }
    if read.is_empty() {
        return Err(
            book.no_samples(refusals.first().map_or("the workbook is empty", String::as_str))
        );
    }
    let are_several = read.len() > 1;
    for (name, builder) in read.iter_mut().filter(|_| are_several) {
        builder.drafts.iter_mut().for_each(|draft| draft.key.label("sheet", name, Shown::Always));
        for warning in &mut builder.warnings {
            warning.message = format!("sheet {}: {}", excerpt(name), warning.message);
        }
    }
    for reason in refusals {
        // A flag for this sheet would spoil the others.
        let cause = reason.split("; ").next().unwrap_or_default();
        read[0].1.warn(WarningKind::SkippedFile, format!("left out {cause}"));
    }
    Ok(read.into_iter().map(|(_, builder)| builder).collect())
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
