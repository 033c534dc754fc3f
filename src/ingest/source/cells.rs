//! What parts lines, and the cells of a line. The csv-core crate splits the cells.

use std::borrow::Cow;
use std::cell::RefCell;
use std::sync::LazyLock;

use foldhash::HashMap;
use regex::Regex;

use super::regex;
use crate::ingest::number::{self, is_number};

/// A quoted cell that is still open after this many lines was never closed.
const LONGEST_CELL_LINES: usize = 100;

/// A row of CSV, whatever its delimiter.
static WHOLE_ROW: LazyLock<regex::bytes::Regex> = LazyLock::new(|| {
    let cell = r#"(?: *"(?:[^"\x00-\x08]|"")*" *|[^"\r\n,;|\t]*)"#;
    regex::bytes::Regex::new(&format!(r"(?-u)\A{cell}(?:[,;|\t]{cell})*\z")).expect("is valid")
});

/// Spaces before an opening quote, which CSV takes for text. Other quoted cells match to be kept.
static PADDED: LazyLock<Regex> = LazyLock::new(|| regex(r#"(^|[,;|\t]) +("[^"]*")|("[^"]*")"#));

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Delimiter {
    Byte(u8),
    /// Two spaces or more, so that a cell may hold one.
    Gaps,
    Spaces,
    /// The line is one cell.
    Whole,
}

impl Delimiter {
    /// The mark that parts the cells of `line`, if any. Commas give way, as they are also decimal marks.
    pub fn mark_in(line: &str) -> Option<Self> {
        let unquoted = || line.split('"').step_by(2).flat_map(str::bytes);
        let count = |mark: u8| unquoted().filter(|&byte| byte == mark).count();
        let weight = |&mark: &u8| if mark == b',' { count(mark) } else { 2 * count(mark) };
        b",|;\t".iter().copied().max_by_key(weight).filter(|&it| count(it) > 0).map(Self::Byte)
    }

    /// The delimiters that `line` could have.
    pub fn candidates(line: &str) -> Vec<Self> {
        match Self::mark_in(line) {
            None if line.trim().contains(' ') => vec![Self::Whole, Self::Gaps, Self::Spaces],
            mark => vec![mark.unwrap_or(Self::Whole)],
        }
    }

    /// The cells of `line`, without their quotes and padding.
    pub fn cells(self, line: &str) -> Vec<String> {
        // A splitter takes far longer to build than to use.
        thread_local!(static SPLITTERS: RefCell<HashMap<Delimiter, Splitter>> = RefCell::default());
        SPLITTERS.with_borrow_mut(|splitters| {
            let cells = splitters.entry(self).or_insert_with(|| Splitter::new(self)).split(line);
            (0..cells.len()).map(|index| cells.get(index).into()).collect()
        })
    }
}

/// Whether some cell of `line` is a number.
pub fn may_be_row(line: &str) -> bool {
    let has_number = |delimiter: Delimiter| number::any(&delimiter.cells(line));
    // Between spaces, the commas may all be decimal marks.
    let is_decimal = |cell: &str| cell.trim_end_matches(',').contains(',') && is_number(cell);
    let has_number = Delimiter::candidates(line).into_iter().any(has_number);
    !line.starts_with("# ") && (has_number || line.split(' ').any(is_decimal))
}

/// Puts each row whose quoted cells span lines on one line. Its line ends follow it, so that the
/// lines below keep their numbers. A stray quote joins nothing, since it makes no sound row.
pub fn join_quoted_lines(text: &mut Vec<u8>, is_whole: bool) {
    let end_of =
        |at: usize| memchr::memchr2(b'\n', b'\r', &text[at..]).map_or(text.len(), |end| at + end);
    let is_open = |line: &[u8]| line.iter().filter(|&&byte| byte == b'"').count() % 2 == 1;
    let (mut joined, mut copied, mut at) = (Vec::new(), 0, 0);
    while let Some(quote) = memchr::memchr(b'"', &text[at..]).map(|quote| at + quote) {
        at = end_of(quote);
        if !is_open(&text[quote..at]) {
            continue;
        }
        let start = memchr::memrchr2(b'\n', b'\r', &text[..quote]).map_or(0, |end| end + 1);
        let (mut row, mut ends, mut end) = (text[start..at].to_vec(), Vec::new(), at);
        for _ in 0..LONGEST_CELL_LINES {
            let next = end + line_end_length(&text[end..]);
            ends.extend(&text[end..next]);
            end = end_of(next);
            row.extend([b' '].iter().chain(&text[next..end]));
            if !is_open(&row) || end == text.len() {
                break;
            }
        }
        if (is_whole || end < text.len()) && WHOLE_ROW.is_match(&text[start..end]) {
            joined.extend(text[copied..start].iter().chain(&row).chain(&ends));
            (copied, at) = (end, end);
        }
    }
    text.splice(..copied, joined);
}

/// Serial drivers also produce CR CR LF and LF CR.
pub fn line_end_length(bytes: &[u8]) -> usize {
    match bytes {
        [] => 0,
        [b'\r', b'\r', b'\n', ..] => 3,
        [b'\r', b'\n', ..] => 2,
        [b'\n', b'\r', b'\n' | b'\r', ..] => 1,
        [b'\n', b'\r', ..] => 2,
        _ => 1,
    }
}

pub struct Splitter {
    /// `false` saves looking for them.
    pub expects_quotes: bool,
    delimiter: Delimiter,
    reader: csv_core::Reader,
    bytes: Vec<u8>,
    ends: Vec<usize>,
}

impl Splitter {
    pub fn new(delimiter: Delimiter) -> Self {
        let mark = match delimiter {
            Delimiter::Byte(mark) => mark,
            Delimiter::Gaps => b'\t',
            Delimiter::Spaces => b' ',
            Delimiter::Whole => u8::MAX,
        };
        let reader = csv_core::ReaderBuilder::new().delimiter(mark).build();
        Self { expects_quotes: true, delimiter, reader, bytes: Vec::new(), ends: Vec::new() }
    }

    #[inline]
    pub fn split(&mut self, line: &str) -> Cells<'_> {
        let mut line = match self.delimiter {
            Delimiter::Gaps => line.trim().replace("  ", "\t").into(),
            Delimiter::Spaces => line.trim().replace('\t', " ").into(),
            _ => Cow::from(line),
        };
        let has_quotes = self.expects_quotes && line.contains('"');
        if has_quotes && line.contains(" \"") {
            line = PADDED.replace_all(&line, "$1$2$3").into_owned().into();
        }
        if self.ends.len() < line.len() + 2 {
            self.bytes.resize(line.len() + 2, 0);
            self.ends.resize(line.len() + 2, 0);
        }
        self.reader.reset();
        let (_, _, mut length, mut count) =
            self.reader.read_record(line.as_bytes(), &mut self.bytes, &mut self.ends);
        // A quote left open keeps its mark, so that a cut number is no number.
        if has_quotes && line.matches('"').count() % 2 == 1 && !self.bytes[..length].contains(&b'"')
        {
            self.bytes[length] = b'"';
            length += 1;
        }
        // The line's end is that of its last cell.
        self.ends[count] = length;
        count += 1;
        if matches!(self.delimiter, Delimiter::Gaps | Delimiter::Spaces) {
            self.ends.truncate(count);
            self.ends.dedup();
            count = self.ends.len();
        }
        let text = str::from_utf8(&self.bytes[..length]).unwrap_or_default();
        Cells { text, ends: &self.ends[..count] }
    }
}

/// The cells of a line.
#[derive(Clone, Copy)]
pub struct Cells<'a> {
    text: &'a str,
    ends: &'a [usize],
}

impl<'a> Cells<'a> {
    pub fn len(self) -> usize {
        self.ends.len()
    }

    /// Empty past the last.
    #[inline]
    pub fn get(self, index: usize) -> &'a str {
        let Some(&end) = self.ends.get(index) else { return "" };
        let start = self.ends[..index].last().copied().unwrap_or(0);
        self.text.get(start..end).unwrap_or_default().trim_ascii()
    }
}

#[test]
fn quotes_and_padding_come_off() {
    assert_eq!(Delimiter::Byte(b',').cells(r#" a , "b, ""c""" ,,"#), ["a", "b, \"c\"", "", ""]);
    assert_eq!(Delimiter::Byte(b'\t').cells("\ta b\t1"), ["", "a b", "1"]);
    assert_eq!(Delimiter::Gaps.cells("  key gen     \"9 935\"  "), ["key gen", "9 935"]);
    assert_eq!(Delimiter::Spaces.cells("a   \"b c\"\t1"), ["a", "b c", "1"]);
    assert_eq!(Delimiter::Byte(b',').cells(r#"a,"99"#), ["a", "99\""]);
    assert_eq!(Delimiter::Byte(b';').cells(&"7;".repeat(40)).len(), 41);
}
