//! Reads one file into drafts: those of the whole, or of each sheet of a workbook.

use std::io::{Cursor, Read};

use super::assemble::review::review;
use super::builder::Builder;
use super::formats::records::pattern::Pattern;
use super::formats::{parquet, sheet, workbook};
use super::prelude::*;
use super::recognise;

/// A tar archive has this word so far into it.
const TAR_MAGIC: (&[u8], usize) = (b"ustar", 257);

/// The first bytes tell the container. `size` is 0 where it is unknown, and `earlier` samples count
/// towards the limit. `file` keeps what was learnt before any error.
pub(super) fn read(
    bytes: &mut dyn Read,
    mut size: usize,
    pattern: Option<&Pattern>,
    file: &mut FileDrafts,
    earlier: usize,
) -> Result<Vec<FileDrafts>> {
    limits::FILE_BYTES.check(size)?;
    let (mut start, mut bytes) = peek(bytes)?;
    if start.starts_with(gzip::MAGIC) {
        let (unpacked, unpacked_size) = gzip::unpacked(bytes, size)?;
        ((start, bytes), size) = (peek(unpacked)?, unpacked_size);
    }
    if start.starts_with(workbook::MAGIC) {
        return sheets(limits::WORKBOOK_BYTES.read(bytes, size)?, file, earlier);
    } else if start.get(TAR_MAGIC.1..) == Some(TAR_MAGIC.0) {
        return Err(NoSamples("a tar archive; unpack it, and name the folder".into()));
    }
    gather(file, earlier, |out| match start.starts_with(parquet::MAGIC) {
        true => parquet::read(limits::PARQUET_BYTES.read(bytes, size)?, out),
        false => recognise::read_text(Text::new(bytes, out.options)?, pattern, out),
    })?;
    Ok(vec![std::mem::take(file)])
}

/// Enough of the first bytes to tell any container by, and all the bytes again.
fn peek<'a>(mut bytes: impl Read + 'a) -> Result<(Vec<u8>, Box<dyn Read + 'a>)> {
    let (mut start, length) = (Vec::new(), TAR_MAGIC.1 + TAR_MAGIC.0.len());
    bytes.by_ref().take(length as u64).read_to_end(&mut start).map_err(Refusal::Io)?;
    Ok((start.clone(), Box::new(Cursor::new(start).chain(bytes))))
}

/// Gathers into `file` the records that `format` yields, and reviews them.
pub fn gather(
    file: &mut FileDrafts,
    earlier: usize,
    format: impl FnOnce(&mut Sink) -> Result,
) -> Result {
    let (name, options) = (&file.name().to_owned(), &file.options.clone());
    let mut builder = Builder::new(file, earlier);
    let read = format(&mut Sink { file: name, options, line: NO_LINE, receiver: &mut builder });
    builder.finish();
    let reviewed = read.and_then(|()| review(file));
    // Under `--strict`, the first damaged row is an error.
    match file.first_bad_row.clone().filter(|_| options.strict) {
        Some((NO_LINE, reason)) => Err(Malformed(reason)),
        Some((line, reason)) => Err(Refusal::BadRow(line, reason)),
        None => reviewed,
    }
}

/// Each sheet that holds samples is read as a file of its own would be.
fn sheets(bytes: Vec<u8>, book: &FileDrafts, mut earlier: usize) -> Result<Vec<FileDrafts>> {
    let (mut workbook, names) = workbook::open(bytes)?;
    let (mut read, mut refusals) = (Vec::new(), Vec::new());
    let on_sheet = |name: &str, text: &str| format!("sheet {}: {text}", excerpt(name));
    for name in names {
        let (cells, mut file) = (workbook::sheet(&mut workbook, &name)?, book.clone());
        let mut outcome = gather(&mut file, earlier, |out| sheet::read(&cells, out));
        if let Err(NoSamples(why) | Ambiguous(why) | Malformed(why) | Refusal::BadRow(_, why)) =
            &mut outcome
        {
            *why = on_sheet(&name, why);
        }
        earlier += file.lines.len();
        match outcome {
            _ if cells.rows.is_empty() => {}
            Ok(()) => read.push((name, file)),
            Err(NoSamples(reason)) => refusals.push(reason),
            Err(refusal) => return Err(refusal),
        }
    }
    if read.is_empty() {
        return Err(NoSamples(
            refusals.into_iter().next().unwrap_or("the workbook is empty".into()),
        ));
    }
    let are_several = read.len() > 1;
    for (name, file) in read.iter_mut().filter(|_| are_several) {
        if file.keeps_label("sheet") {
            file.drafts.iter_mut().for_each(|it| it.key.label("sheet", name, Shown::Always));
        }
        file.warnings.iter_mut().for_each(|it| it.message = on_sheet(name, &it.message));
    }
    for reason in refusals {
        // A flag for this sheet would spoil the others.
        let cause = reason.split("; ").next().unwrap_or_default();
        read[0].1.warn(WarningKind::SkippedFile, format!("left out {cause}"));
    }
    Ok(read.into_iter().map(|(_, file)| file).collect())
}
