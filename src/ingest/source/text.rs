//! Bytes to lines of text.

use std::io::Read;
use std::ops::Range;

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::cells::{join_quoted_lines, line_end_length};
use super::clean;
use crate::ingest::{ReadError, ReadOptions, limits};

const BLOCK_BYTES: u64 = limits::LINE_BYTES.most;
/// A reader sees at least this much of the text below each line.
const LOOKAHEAD_BYTES: usize = 1 << 16;

#[derive(Clone, Copy)]
pub struct Line<'a> {
    /// From 1.
    pub number: u64,
    pub text: &'a str,
    pub below: &'a str,
    /// Whether the file stops inside it.
    pub is_unended: bool,
}

/// Whole lines, and then some of the text below them. Only a file's last line may lack its end.
pub struct Block {
    pub text: String,
    /// The bytes of those lines.
    pub length: usize,
}

impl Block {
    /// Where each line in `bytes` lies, less its end.
    pub fn lines(&self, bytes: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let mut lines = lines(&self.text[bytes.clone()]);
        std::iter::from_fn(move || {
            let start = bytes.end - lines.rest.len();
            lines.next().map(|line| start..start + line.len())
        })
    }

    pub fn line(&self, number: u64, bytes: Range<usize>) -> Line<'_> {
        let is_unended = bytes.end == self.text.len();
        Line { number, below: self.below(bytes.end), text: &self.text[bytes], is_unended }
    }

    /// Where the line starts after the one that ends at `end`.
    pub fn next_line(&self, end: usize) -> usize {
        end + line_end_length(&self.text.as_bytes()[end..self.length])
    }

    pub fn below(&self, end: usize) -> &str {
        &self.text[self.next_line(end)..]
    }

    pub fn is_unended(&self) -> bool {
        !self.text[..self.length].ends_with(['\n', '\r'])
    }

    /// About `total` bytes from `start` on, in chunks of whole lines of about `each`.
    pub fn chunks(&self, mut start: usize, total: usize, each: usize) -> Vec<Range<usize>> {
        let (mut chunks, stop) = (Vec::new(), self.length.min(start.saturating_add(total)));
        while start < stop {
            let end = line_start(&self.text.as_bytes()[..self.length], stop.min(start + each));
            chunks.push(std::mem::replace(&mut start, end)..end);
        }
        chunks
    }
}

/// The first byte from `at` on that follows a line end and is none, or the end of `bytes`.
fn line_start(bytes: &[u8], at: usize) -> usize {
    let is_end = |byte: &u8| matches!(byte, b'\n' | b'\r');
    let start = bytes[at - 1..].windows(2).position(|pair| is_end(&pair[0]) && !is_end(&pair[1]));
    start.map_or(bytes.len(), |offset| at + offset)
}

/// A file as text, a block at a time.
pub struct Text<'a> {
    file: &'a str,
    decoded: Box<dyn Read + 'a>,
    /// Read, and not yet handed out.
    pending: Vec<u8>,
    bytes_read: usize,
    at_end: bool,
    /// Whether a quoted cell may span lines.
    has_cells: bool,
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
        let mut text = Self {
            file,
            decoded,
            pending: Vec::new(),
            bytes_read: 0,
            at_end: false,
            has_cells: false,
        };
        text.fill()?;
        Ok(text)
    }

    fn fill(&mut self) -> Result<(), ReadError> {
        if self.bytes_read > 0 {
            self.pending.reserve_exact(BLOCK_BYTES as usize);
        }
        let read = (&mut self.decoded).take(BLOCK_BYTES).read_to_end(&mut self.pending);
        let read = read.map_err(|cause| ReadError::Io { file: self.file.into(), cause })?;
        self.at_end = (read as u64) < BLOCK_BYTES;
        self.bytes_read += read;
        if self.has_cells {
            join_quoted_lines(&mut self.pending, self.at_end);
        }
        limits::FILE_BYTES.check(self.bytes_read, self.file)
    }

    /// The same text with each row of a table on one line.
    pub fn in_rows(mut self) -> Self {
        join_quoted_lines(&mut self.pending, self.at_end);
        Self { has_cells: true, ..self }
    }

    /// The start of the file, before any block is taken. Its last line may be cut.
    pub fn head(&self) -> String {
        lossy(self.pending.clone())
    }

    pub fn next_block(&mut self) -> Result<Option<Block>, ReadError> {
        loop {
            let first_line = memchr::memchr2(b'\n', b'\r', &self.pending);
            limits::LINE_BYTES.check(first_line.unwrap_or(self.pending.len()), self.file)?;
            let end = if self.at_end { Some(self.pending.len()) } else { cut(&self.pending) };
            match end {
                Some(0) => return Ok(None),
                Some(end) => {
                    let rest = self.pending.split_off(end);
                    let text = lossy(std::mem::replace(&mut self.pending, rest));
                    let length = text.len();
                    return Ok(Some(Block { text: text + &lossy(self.pending.clone()), length }));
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

    /// Each line with its number, as its program printed it.
    pub fn for_each_clean_line(
        self,
        mut visit: impl FnMut(u64, &str) -> Result<(), ReadError>,
    ) -> Result<(), ReadError> {
        self.for_each_line(|line| visit(line.number, clean::cleaned(line.text).trim()))
    }

    pub fn for_each_line(
        mut self,
        mut visit: impl FnMut(Line) -> Result<(), ReadError>,
    ) -> Result<(), ReadError> {
        let mut number = 0;
        while let Some(block) = self.next_block()? {
            for bytes in block.lines(0..block.length) {
                number += 1;
                visit(block.line(number, bytes))?;
            }
        }
        Ok(())
    }
}

/// Whether `head` has `mark`, and one of its lines, without a terminal's prefix, passes `test`.
pub fn has_line(head: &str, mark: &str, test: impl Fn(&str) -> bool) -> bool {
    head.contains(mark)
        && lines(head).any(|line| line.contains(mark) && test(&clean::cleaned(line)))
}

fn lossy(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes).unwrap_or_else(|bad| String::from_utf8_lossy(bad.as_bytes()).into())
}

/// Just after the last line end that has enough text below it.
fn cut(bytes: &[u8]) -> Option<usize> {
    let settled = &bytes[..bytes.len().saturating_sub(LOOKAHEAD_BYTES)];
    let at = memchr::memrchr2(b'\n', b'\r', settled)?;
    Some(at + line_end_length(&bytes[at..]))
}

/// The lines of a text, whatever ends them.
#[derive(Clone)]
pub struct Lines<'a> {
    pub rest: &'a str,
}

pub fn lines(text: &str) -> Lines<'_> {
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
pub fn is_binary(head: &str) -> bool {
    let start = || head.chars().take(1 << 14);
    let junk = start().filter(|&c| clean::is_junk(c) && !"\r\n\x1b".contains(c));
    junk.count() * 10 > start().count()
}
