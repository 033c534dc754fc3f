//! Picks a file's format from its first bytes and lines.

use std::io::{self, Read};

use super::formats::records::pattern::Pattern;
use super::formats::{captions, json, parquet, records, table, tools, workbook};
use super::source::gzip;
use super::{Feature, Meta, ReadError, Sink, Text, limits};

const TAR_MAGIC: &[u8] = b"ustar";
const TAR_MAGIC_AT: usize = 257;

/// A file's bytes, unpacked, by what their first few say.
pub(super) enum Container<'a> {
    Workbook(Vec<u8>),
    Parquet(Vec<u8>),
    Text(Box<dyn Read + 'a>),
}

/// `size` is 0 where it is unknown.
pub(super) fn container<'a>(
    bytes: &'a mut dyn Read,
    mut size: usize,
    file: &str,
) -> Result<Container<'a>, ReadError> {
    limits::FILE_BYTES.check(size, file)?;
    let (mut start, mut bytes) = peek(Box::new(bytes), file)?;
    if start.starts_with(gzip::MAGIC) {
        let (unpacked, unpacked_size) = gzip::unpacked(bytes, size, file)?;
        ((start, bytes), size) = (peek(Box::new(unpacked), file)?, unpacked_size);
    }
    if start.starts_with(workbook::MAGIC) {
        limits::WORKBOOK_BYTES.read(bytes, size, file).map(Container::Workbook)
    } else if start.starts_with(parquet::MAGIC) {
        limits::PARQUET_BYTES.read(bytes, size, file).map(Container::Parquet)
    } else if start.get(TAR_MAGIC_AT..) == Some(TAR_MAGIC) {
        Err(ReadError::no_samples(file, "a tar archive; unpack it, and name the folder"))
    } else {
        Ok(Container::Text(bytes))
    }
}

/// Enough of the first bytes to tell any container by, and all the bytes again.
fn peek<'a>(
    mut bytes: Box<dyn Read + 'a>,
    file: &str,
) -> Result<(Vec<u8>, Box<dyn Read + 'a>), ReadError> {
    let mut start = Vec::new();
    let read = bytes.by_ref().take((TAR_MAGIC_AT + TAR_MAGIC.len()) as u64).read_to_end(&mut start);
    read.map_err(|cause| ReadError::Io { file: file.into(), cause })?;
    Ok((start.clone(), Box::new(io::Cursor::new(start).chain(bytes))))
}

/// A tool's own output comes first. Otherwise the format with the most samples in the file's start
/// is its format.
pub(super) fn read_text(
    bytes: impl Read,
    pattern: Option<&Pattern>,
    out: &mut Sink,
) -> Result<(), ReadError> {
    let (text, options) = (Text::new(out.file, bytes, out.options)?, out.options);
    let head = text.head();
    if let Some(pattern) = pattern {
        return pattern.read(text, out);
    } else if head.trim().is_empty() && head.len() < limits::LINE_BYTES.most as usize {
        return Err(out.no_samples("the file is empty"));
    } else if json::recognises(&head, out.file) {
        return json::read(&text.whole()?, out);
    } else if let Some(read) = tools::reader_of(&head, out)? {
        out.meta(Meta::Feature(Feature::FromTool));
        return read(text, out);
    }
    let (captioned, has_rows) = captions::samples_in(&head, options);
    let is_table = |count| table::outnumbers(&head, count, options);
    match records::lines::syntax(&head, captioned, options) {
        Some((syntax, count)) if !is_table(count) => records::lines::read(text, syntax, out),
        _ if captioned > 0 && !(has_rows && is_table(captioned)) => {
            captions::read(&head, text, out)
        }
        _ => table::read(text, out),
    }
}
