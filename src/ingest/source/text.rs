//! Bytes to lines of text.

use std::io::Read;
use std::ops::Range;

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::cells::{join_quoted_lines, line_end_length};
use super::clean;
use crate::ingest::error::{Refusal, Result};
use crate::ingest::{ReadOptions, limits};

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
        spans(&self.text[..bytes.end], bytes.start)
    }

    pub fn line(&self, number: u64, bytes: Range<usize>) -> Line<'_> {
        let (is_unended, below) =
            (bytes.end == self.text.len(), &self.text[self.next_line(bytes.end)..]);
        Line { number, below, text: &self.text[bytes], is_unended }
    }

    /// Where the line starts after the one that ends at `end`.
    pub fn next_line(&self, end: usize) -> usize {
        end + line_end_length(&self.text.as_bytes()[end..self.length])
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
    decoded: Box<dyn Read + 'a>,
    /// Read, and not yet handed out.
    pending: Vec<u8>,
    bytes_read: usize,
    at_end: bool,
    /// Whether a quoted cell may span lines.
    has_cells: bool,
}

impl<'a> Text<'a> {
    pub fn new(bytes: impl Read + 'a, options: &ReadOptions) -> Result<Self> {
        let encoding = options.encoding.as_deref().map(|label| {
            let reason =
                format!("--encoding `{label}` is unknown: try utf-8, utf-16le or windows-1252");
            Encoding::for_label(label.as_bytes()).ok_or(Refusal::InvalidOption(reason))
        });
        let mut decoder = DecodeReaderBytesBuilder::new();
        decoder.encoding(encoding.transpose()?).utf8_passthru(true).strip_bom(true);
        let (decoded, pending) = (Box::new(decoder.build(bytes)), Vec::new());
        let mut text = Self { decoded, pending, bytes_read: 0, at_end: false, has_cells: false };
        text.fill().map(|()| text)
    }

    fn fill(&mut self) -> Result {
        self.pending.reserve_exact(self.bytes_read.min(BLOCK_BYTES as usize));
        let mut block = (&mut self.decoded).take(BLOCK_BYTES);
        self.bytes_read += block.read_to_end(&mut self.pending).map_err(Refusal::Io)?;
        self.at_end = block.limit() > 0;
        if self.has_cells {
            join_quoted_lines(&mut self.pending, self.at_end);
        }
        limits::FILE_BYTES.check(self.bytes_read)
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

    pub fn next_block(&mut self) -> Result<Option<Block>> {
        let end = loop {
            let first_line = memchr::memchr2(b'\n', b'\r', &self.pending);
            limits::LINE_BYTES.check(first_line.unwrap_or(self.pending.len()))?;
            match if self.at_end { Some(self.pending.len()) } else { cut(&self.pending) } {
                Some(end) => break end,
                None => self.fill()?,
            }
        };
        let rest = self.pending.split_off(end);
        let text = lossy(std::mem::replace(&mut self.pending, rest));
        Ok((end > 0).then(|| Block { length: text.len(), text: text + &self.head() }))
    }

    /// The whole of a JSON file, whose lines may be of any length.
    pub fn whole(mut self) -> Result<String> {
        while !self.at_end {
            self.fill()?;
            limits::JSON_BYTES.check(self.bytes_read)?;
        }
        Ok(lossy(self.pending))
    }

    pub fn for_each_line(mut self, mut visit: impl FnMut(Line) -> Result) -> Result {
        let mut numbers = 1..;
        while let Some(block) = self.next_block()? {
            let mut lines = block.lines(0..block.length).zip(&mut numbers);
            lines.try_for_each(|(bytes, number)| visit(block.line(number, bytes)))?;
        }
        Ok(())
    }
}

/// Whether `head` has `mark`, and one of its lines, without a terminal's prefix, passes `test`.
pub fn has_line(head: &str, mark: &str, test: impl Fn(&str) -> bool) -> bool {
    let mut marked = lines(head).filter(|line| line.contains(mark));
    head.contains(mark) && marked.any(|line| test(&clean::cleaned(line)))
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
pub fn lines(text: &str) -> impl Iterator<Item = &str> {
    spans(text, 0).map(|bytes| &text[bytes])
}

/// Where each line lies from the byte `start` on, less its end.
#[inline]
pub fn spans(text: &str, mut start: usize) -> impl Iterator<Item = Range<usize>> {
    std::iter::from_fn(move || {
        let rest = Some(&text.as_bytes()[start..]).filter(|rest| !rest.is_empty())?;
        let length = memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
        let line = start..start + length;
        start = line.end + line_end_length(&rest[length..]);
        Some(line)
    })
}

/// Whether so much of `head` is unprintable that it cannot be a text file.
pub fn is_binary(head: &str) -> bool {
    let start = || head.chars().take(1 << 14);
    let junk = start().filter(|&c| clean::is_junk(c) && !"\r\n\x1b".contains(c));
    junk.count() * 10 > start().count()
}
