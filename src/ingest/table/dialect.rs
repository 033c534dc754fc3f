//! What parts the cells of a line. The csv-core crate splits them.

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;

/// Spaces before an opening quote, which CSV takes for text. Other quoted cells match to be kept.
static PADDED: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(^|[,;|\t]) +("[^"]*")|("[^"]*")"#).expect("is valid"));

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Delimiter {
    Byte(u8),
    /// Two spaces or more, so that a cell may hold one.
    Gaps,
    Spaces,
    /// The line is one cell.
    Whole,
}

impl Delimiter {
    /// The delimiters that `line` could have. Commas give way, as they are also decimal marks.
    pub fn candidates(line: &str) -> Vec<Self> {
        let unquoted = || line.split('"').step_by(2).flat_map(str::bytes);
        let count = |mark: u8| unquoted().filter(|&byte| byte == mark).count();
        let weight = |&mark: &u8| if mark == b',' { count(mark) } else { 2 * count(mark) };
        match [b',', b'|', b';', b'\t'].into_iter().max_by_key(weight) {
            Some(mark) if count(mark) > 0 => vec![Self::Byte(mark)],
            _ if line.trim().contains(' ') => vec![Self::Whole, Self::Gaps, Self::Spaces],
            _ => vec![Self::Whole],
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

pub(super) struct Splitter {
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
        Cells {
            text: str::from_utf8(&self.bytes[..length]).unwrap_or_default(),
            ends: &self.ends[..count],
        }
    }
}

/// The cells of a line.
#[derive(Clone, Copy)]
pub(super) struct Cells<'a> {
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
