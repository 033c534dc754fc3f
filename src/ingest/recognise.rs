//! Picks a file's format from its first bytes and lines.

use std::io::{self, Read};

use super::formats::records::pattern::Pattern;
use super::formats::{captions, json, parquet, records, table, tools, workbook};
use super::source::gzip;
use super::{Builder, ReadError, Text, limits};

const TAR_MAGIC: &[u8] = b"ustar";
const TAR_MAGIC_AT: usize = 257;

/// Reads a file of `size` bytes into `builder`. A workbook gives a builder a sheet instead.
pub(super) fn read<'a>(
    bytes: &mut dyn Read,
    mut size: usize,
    pattern: Option<&Pattern>,
    builder: &mut Builder<'a>,
) -> Result<Option<Vec<Builder<'a>>>, ReadError> {
    let (file, options) = (&builder.file().to_owned(), builder.options);
    limits::FILE_BYTES.check(size, file)?;
    let (mut start, mut bytes) = peek(Box::new(bytes), file)?;
    if start.starts_with(gzip::MAGIC) {
        let (unpacked, unpacked_size) = gzip::unpacked(bytes, size, file)?;
        ((start, bytes), size) = (peek(Box::new(unpacked), file)?, unpacked_size);
    }
    if start.starts_with(workbook::MAGIC) {
        return workbook::read(limits::WORKBOOK_BYTES.read(bytes, size, file)?, builder).map(Some);
    } else if start.starts_with(parquet::MAGIC) {
        parquet::read(limits::PARQUET_BYTES.read(bytes, size, file)?, builder)?;
    } else if start.get(TAR_MAGIC_AT..) == Some(TAR_MAGIC) {
        return Err(builder.no_samples("a tar archive; unpack it, and name the folder"));
    } else if let Some(pattern) = pattern {
        pattern.read(Text::new(file, bytes, options)?, builder)?;
    } else {
        read_text(Text::new(file, bytes, options)?, builder)?;
    }
    Ok(None)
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
fn read_text(text: Text, builder: &mut Builder) -> Result<(), ReadError> {
    let (head, options) = (text.head(), builder.options);
    if head.trim().is_empty() && head.len() < limits::LINE_BYTES.most as usize {
        return Err(builder.no_samples("the file is empty"));
    } else if json::recognises(&head, builder.file()) {
        return json::read(&text.whole()?, builder);
    } else if let Some(read) = tools::reader_of(&head, builder)? {
        return read(text, builder);
    }
    let (captioned, has_rows) = captions::samples_in(&head, options);
    let is_table = |count| table::outnumbers(&head, count, options);
    match records::lines::syntax(&head, captioned, options) {
        Some((syntax, count)) if !is_table(count) => records::lines::read(text, syntax, builder),
        _ if captioned > 0 && !(has_rows && is_table(captioned)) => {
            captions::read(&head, text, builder)
        }
        _ => table::read(text, builder),
    }
}
