//! Bytes to lines of text.

use std::io::Read;

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::{ReadError, ReadOptions, limits};

const BLOCK_BYTES: u64 = limits::LINE_BYTES.most;
/// A reader sees at least this much of the text below each line.
const LOOKAHEAD_BYTES: usize = 1 << 16;

#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    /// From 1.
    pub number: u64,
    pub text: &'a str,
    pub below: &'a str,
    /// Whether the file stops inside it.
    pub is_unended: bool,
}

/// A file as text, a block at a time.
pub(super) struct Text<'a> {
    file: &'a str,
    decoded: Box<dyn Read + 'a>,
    /// Read, and not yet handed out.
    pending: Vec<u8>,
    bytes_read: usize,
    at_end: bool,
}

impl<'a> Text<'a> {
    pub fn new(
        file: &'a str,
        bytes: impl Read + 'a,
        options: &ReadOptions,
    ) -> Result<Self, ReadError> {
        let encoding = options.encoding.as_deref().map(|label| {
            Encoding::for_label(label.as_bytes()).ok_or_else(|| {
                ReadError::InvalidOption(format!(
                    "--encoding `{label}` is unknown: try utf-8, utf-16le or windows-1252"
                ))
            })
        });
        let decoded = DecodeReaderBytesBuilder::new()
            .encoding(encoding.transpose()?)
            .utf8_passthru(true)
            .strip_bom(true)
            .build(bytes);
        let decoded = Box::new(decoded);
        let mut text = Self { file, decoded, pending: Vec::new(), bytes_read: 0, at_end: false };
        text.fill()?;
        Ok(text)
    }

    fn fill(&mut self) -> Result<(), ReadError> {
        self.pending.reserve_exact(BLOCK_BYTES as usize);
        let read = (&mut self.decoded).take(BLOCK_BYTES).read_to_end(&mut self.pending);
        let read = read.map_err(|cause| ReadError::Io { file: self.file.into(), cause })?;
        self.at_end = (read as u64) < BLOCK_BYTES;
        self.bytes_read += read;
        limits::FILE_BYTES.check(self.bytes_read, self.file)
    }

    /// The start of the file, before any block is taken. Its last line may be cut.
    pub fn head(&self) -> String {
        String::from_utf8_lossy(&self.pending).into_owned()
    }

    /// The next whole lines. Only the file's last block may lack a final line end.
    pub fn next_block(&mut self) -> Result<Option<String>, ReadError> {
        loop {
            let first_line = memchr::memchr2(b'\n', b'\r', &self.pending);
            limits::LINE_BYTES.check(first_line.unwrap_or(self.pending.len()), self.file)?;
            let end = if self.at_end { Some(self.pending.len()) } else { cut(&self.pending) };
            match end {
                Some(0) => return Ok(None),
                Some(end) => {
                    let rest = self.pending.split_off(end);
                    return Ok(Some(lossy(std::mem::replace(&mut self.pending, rest))));
                }
                None => self.fill()?,
            }
        }
    }

    /// The whole of a JSON file, whose lines may be of any length.
    pub fn whole(mut self) -> Result<String, ReadError> {
        while !self.at_end {
            self.fill()?;
            limits::JSON_BYTES.check(self.bytes_read, self.file)?;
        }
        Ok(lossy(self.pending))
    }

    pub fn for_each_line(
        mut self,
        mut visit: impl FnMut(Line) -> Result<(), ReadError>,
    ) -> Result<(), ReadError> {
        let (mut number, mut unread) = (0, String::new());
        loop {
            let block = self.next_block()?;
            let held_back = if block.is_some() { LOOKAHEAD_BYTES } else { 0 };
            unread.push_str(block.as_deref().unwrap_or_default());
            let mut lines = lines(&unread);
            while lines.rest.len() > held_back {
                let (length, text) = (lines.rest.len(), lines.next().unwrap_or_default());
                number += 1;
                visit(Line { number, text, below: lines.rest, is_unended: text.len() == length })?;
            }
            unread.drain(..unread.len() - lines.rest.len());
            if block.is_none() {
                return Ok(());
            }
        }
    }
}

fn lossy(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes).unwrap_or_else(|bad| String::from_utf8_lossy(bad.as_bytes()).into())
}

/// Just after the last line end that the bytes still to come cannot lengthen.
fn cut(bytes: &[u8]) -> Option<usize> {
    let settled = &bytes[..bytes.len().saturating_sub(3)];
    let at = memchr::memrchr2(b'\n', b'\r', settled)?;
    Some(at + line_end_length(&bytes[at..]))
}

/// Serial drivers also produce CR CR LF and LF CR.
fn line_end_length(bytes: &[u8]) -> usize {
    match bytes {
        [] => 0,
        [b'\r', b'\r', b'\n', ..] => 3,
        [b'\r', b'\n', ..] => 2,
        [b'\n', b'\r', b'\n' | b'\r', ..] => 1,
        [b'\n', b'\r', ..] => 2,
        _ => 1,
    }
}

/// The lines of a text, whatever ends them.
#[derive(Clone)]
pub(super) struct Lines<'a> {
    pub rest: &'a str,
}

pub(super) fn lines(text: &str) -> Lines<'_> {
    Lines { rest: text }
}

impl<'a> Iterator for Lines<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        if self.rest.is_empty() {
            return None;
        }
        let end = memchr::memchr2(b'\n', b'\r', self.rest.as_bytes()).unwrap_or(self.rest.len());
        let (line, rest) = self.rest.split_at(end);
        self.rest = &rest[line_end_length(rest.as_bytes())..];
        Some(line)
    }
}

/// Whether so much of `head` is unprintable that it cannot be a text file.
pub(super) fn is_binary(head: &str) -> bool {
    let start = || head.chars().take(1 << 14);
    let junk = start().filter(|&c| super::clean::is_junk(c) && !"\r\n\x1b".contains(c));
    junk.count() * 10 > start().count()
}
