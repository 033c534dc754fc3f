//! Splits a line into cells.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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

    /// Adds to `cells` where each cell of `line` lies, without its quotes and padding. It starts at
    /// the byte `at`, where a cell must begin.
    pub fn split(self, line: &str, mut at: usize, cells: &mut Vec<Range<usize>>) {
        let bytes = line.as_bytes();
        let is_padding = |byte: u8| matches!(byte, b' ' | b'\t') && self != Self::Byte(byte);
        loop {
            while bytes.get(at).is_some_and(|&byte| is_padding(byte)) {
                at += 1;
            }
            let start = at;
            if start == bytes.len() && !matches!(self, Self::Byte(_)) {
                return;
            }
            let closing = (bytes.get(at) == Some(&b'"')).then(|| closing_quote(bytes, at + 1));
            at = self.cell_end(bytes, closing.unwrap_or(at));
            let mut end = at;
            while end > start && is_padding(bytes[end - 1]) {
                end -= 1;
            }
            let is_quoted = closing.is_some_and(|closing| closing + 1 == end);
            cells.push(if is_quoted { start + 1..end - 1 } else { start..end });
            if at == bytes.len() {
                return;
            }
            at += 1;
        }
    }

    /// `line` up to the cell after the one that ends at `end`. Any line that begins so has the same
    /// cells there. `None` between spaces, where the next byte could change that.
    pub fn lead(self, line: &str, end: usize) -> Option<&str> {
        let Self::Byte(_) = self else { return None };
        line.get(..=self.cell_end(line.as_bytes(), end))
    }

    #[inline]
    fn cell_end(self, bytes: &[u8], from: usize) -> usize {
        let rest = &bytes[from..];
        let length = match self {
            Self::Byte(mark) => rest.iter().position(|&byte| byte == mark),
            Self::Gaps => rest.windows(2).position(|pair| pair == b"  "),
            Self::Spaces => rest.iter().position(|&byte| byte == b' ' || byte == b'\t'),
            Self::Whole => None,
        };
        from + length.unwrap_or(rest.len())
    }

    pub fn cells(self, line: &str) -> Vec<&str> {
        let mut cells = Vec::new();
        self.split(line, 0, &mut cells);
        cells.into_iter().map(|cell| line[cell].trim()).collect()
    }

    /// The cells of a header. Between spaces, a unit in brackets belongs to the name before it.
    pub fn names(self, line: &str) -> Vec<String> {
        let mut names: Vec<String> = Vec::new();
        for cell in self.cells(line) {
            match names.last_mut() {
                Some(name) if self == Self::Spaces && cell.starts_with(['(', '[']) => {
                    *name = format!("{name} {cell}");
                }
                _ => names.push(cell.to_owned()),
            }
        }
        names
    }
}

/// The quote that ends a cell, or the line's end. Two quotes in a row stand for one.
fn closing_quote(bytes: &[u8], mut at: usize) -> usize {
    while at < bytes.len() {
        match &bytes[at..] {
            [b'"', b'"', ..] => at += 2,
            [b'"', ..] => return at,
            _ => at += 1,
        }
    }
    bytes.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn splitting_goes_on_from_a_lead_as_from_the_start() {
        let comma = Delimiter::Byte(b',');
        for line in [r#"a, "b,c" , 1,"2""#, r#""a""", "",x"#, r#""9"5,,"#] {
            let mut whole = Vec::new();
            comma.split(line, 0, &mut whole);
            for known in 1..whole.len() {
                let mut cells = whole[..known].to_vec();
                comma.split(
                    line,
                    comma.lead(line, whole[known - 1].end).unwrap().len(),
                    &mut cells,
                );
                assert_eq!(cells, whole, "{line}");
            }
            assert_eq!(comma.lead(line, whole[whole.len() - 1].end), None);
        }
    }

    #[test]
    fn quotes_and_padding_come_off() {
        assert_eq!(Delimiter::Byte(b',').cells(r#" a , "b,c",,"#), ["a", "b,c", "", ""]);
        assert_eq!(Delimiter::Byte(b'\t').cells("\ta b\t1"), ["", "a b", "1"]);
        assert_eq!(Delimiter::Gaps.cells("  key gen   9935  "), ["key gen", "9935"]);
        assert_eq!(Delimiter::Spaces.names("run time (ms)"), ["run", "time (ms)"]);
        assert_eq!(Delimiter::Byte(b',').cells(r#""99"35,""#), [r#""99"35"#, "\""]);
    }
}
