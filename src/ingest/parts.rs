//! Reads one file into drafts: those of the whole, or of each sheet of a workbook.

use std::io::Read;

use super::assemble::review::review;
use super::builder::Builder;
use super::formats::records::pattern::Pattern;
use super::formats::workbook::Workbook;
use super::formats::{parquet, sheet};
use super::recognise::{self, Container};
use super::{FileDrafts, ReadError, Shown, Sink, excerpt};
use crate::model::WarningKind;

/// `file` keeps what was learnt before any error. `earlier` samples count towards the limit.
pub(super) fn read(
    bytes: &mut dyn Read,
    size: usize,
    pattern: Option<&Pattern>,
    file: &mut FileDrafts,
    earlier: usize,
) -> Result<Vec<FileDrafts>, ReadError> {
    match recognise::container(bytes, size, file.name())? {
        Container::Workbook(bytes) => {
            return sheets(Workbook::open(bytes, file.name())?, file, earlier);
        }
        Container::Parquet(bytes) => gather(file, earlier, |out| parquet::read(bytes, out))?,
        Container::Text(bytes) => {
            gather(file, earlier, |out| recognise::read_text(bytes, pattern, out))?
        }
    }
    Ok(vec![std::mem::take(file)])
}

/// Gathers into `file` the records that `format` yields, and reviews them.
pub(super) fn gather(
    file: &mut FileDrafts,
    earlier: usize,
    format: impl FnOnce(&mut Sink) -> Result<(), ReadError>,
) -> Result<(), ReadError> {
    let (name, options) = (file.name().to_owned(), file.options.clone());
    let mut builder = Builder::new(file, earlier);
    let read = format(&mut Sink { file: &name, options: &options, receiver: &mut builder });
    builder.finish();
    let reviewed = read.and_then(|()| review(file));
    file.require_sound_rows().and(reviewed)
}

/// Each sheet that holds samples is read as a file of its own would be.
fn sheets(
    mut workbook: Workbook,
    book: &FileDrafts,
    mut earlier: usize,
) -> Result<Vec<FileDrafts>, ReadError> {
    let (mut read, mut refusals) = (Vec::new(), Vec::new());
    for name in workbook.sheet_names(book.name())? {
        let (cells, mut file) = (workbook.sheet(&name, book.name())?, book.clone());
        let on_sheet = |reason| format!("sheet {}: {reason}", excerpt(&name));
        match gather(&mut file, earlier, |out| sheet::read(&cells, out)) {
            _ if cells.rows.is_empty() => {}
            Ok(()) => {
                earlier += file.lines.len();
                read.push((name, file));
            }
            Err(ReadError::NoSamples { reason, .. }) => refusals.push(on_sheet(reason)),
            Err(error) => return Err(error.with_reason(on_sheet)),
        }
    }
    if read.is_empty() {
        let reason = refusals.first().map_or("the workbook is empty", String::as_str);
        return Err(ReadError::no_samples(book.name(), reason));
    }
    let are_several = read.len() > 1;
    for (name, file) in read.iter_mut().filter(|_| are_several) {
        file.has_column("sheet");
        for draft in file.drafts.iter_mut().filter(|_| !book.options.ignores("sheet")) {
            draft.key.label("sheet", name, Shown::Always);
        }
        for warning in &mut file.warnings {
            warning.message = format!("sheet {}: {}", excerpt(name), warning.message);
        }
    }
    for reason in refusals {
        // A flag for this sheet would spoil the others.
        let cause = reason.split("; ").next().unwrap_or_default();
        read[0].1.warn(WarningKind::SkippedFile, format!("left out {cause}"));
    }
    Ok(read.into_iter().map(|(_, file)| file).collect())
}
