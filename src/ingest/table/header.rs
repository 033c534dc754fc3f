//! A table's column names, and which lines fit them.

use super::dialect::Delimiter;
use crate::ingest::builder::NO_LINE;
use crate::ingest::meaning::{Meaning, meaning, moment};
use crate::ingest::number::is_number;
use crate::ingest::text::lines;
use crate::ingest::title_forms::{Form, forms};
use crate::ingest::units::InputUnit;
use crate::ingest::{clean, instant};

#[derive(Clone, Debug)]
pub(super) struct Header {
    pub delimiter: Delimiter,
    pub names: Vec<String>,
    /// Its last line, or none if the names are not written in the file.
    pub line: u64,
    /// Whether it has no prefix, so that a `[label]` before a row belongs to the first cell.
    pub is_bare: bool,
}

impl Header {
    pub fn unwritten(delimiter: Delimiter, names: Vec<String>) -> Self {
        Self { delimiter, names, line: NO_LINE, is_bare: false }
    }

    /// The header that `text` is, unless it is prose or holds a number.
    pub fn of(text: &str, delimiter: Delimiter, line: u64, is_bare: bool) -> Option<Self> {
        let mut names: Vec<String> = Vec::new();
        for cell in delimiter.cells(text) {
            match names.last_mut() {
                // Between spaces, a unit in brackets belongs to the name before it.
                Some(name) if delimiter == Delimiter::Spaces && cell.starts_with(['(', '[']) => {
                    *name = format!("{name} {cell}");
                }
                _ => names.push(cell),
            }
        }
        let is_setting =
            matches!(&names[..], [name, value, ..] if name.ends_with(':') && !value.ends_with(':'));
        let has_value =
            |name: &String| name.rsplit_once(':').is_some_and(|(_, end)| is_number(end.trim()));
        let is_prose = names.iter().any(|name| name.split(' ').count() > 7 || is_number(name));
        (!is_setting && !is_prose && text.matches('=').count() < 2 && !names.iter().any(has_value))
            .then_some(Self { delimiter, names, line, is_bare })
    }

    pub fn meanings(&self) -> impl Iterator<Item = Meaning> {
        self.names.iter().take(100).map(|name| meaning(name))
    }

    /// Whether cells are as many as the names. Empty ones at the end of either are let pass.
    #[inline]
    pub fn fits(&self, cells: usize, is_empty: impl Fn(usize) -> bool) -> bool {
        (self.names.len()..cells).all(is_empty)
            && self.names.iter().skip(cells).all(String::is_empty)
    }

    /// The cells of `line`, if it fits. What looks like a terminal's time may be the first.
    pub fn row(&self, line: &str) -> Option<Vec<String>> {
        let fitting = |text| {
            let mut cells = self.delimiter.cells(text);
            let fits = self.fits(cells.len(), |index| cells[index].is_empty());
            cells.resize(self.names.len(), String::new());
            fits.then_some(cells)
        };
        let (whole, bare) = (fitting(line), clean::without_prefix(line));
        let is_first = whole.as_ref().is_some_and(|cells| instant::is_instant(&cells[0]));
        if is_first || bare.len() == line.len() { whole } else { fitting(bare).or(whole) }
    }

    /// The same, if one cell is a number, or two are a start and an end.
    pub fn data_row(&self, line: &str) -> Option<Vec<String>> {
        self.row(line).filter(|cells| {
            cells.iter().any(|cell| is_number(cell))
                || instant::has_two(cells.iter()) && self.has_moments()
        })
    }

    /// Whether it may name a start and an end.
    pub fn has_moments(&self) -> bool {
        self.names.iter().take(100).filter_map(|name| moment(name)).count() > 1
    }

    /// Whether `text` is this header again. Its names may since have taken units.
    pub fn is_repeated_by(&self, text: &str) -> bool {
        let Some(Self { mut names, .. }) = Self::of(text, self.delimiter, NO_LINE, false) else {
            return false;
        };
        // R writes no name for its row names.
        if self.names[0].is_empty() && names.len() + 1 == self.names.len() {
            names.insert(0, String::new());
        }
        self.fits(names.len(), |index| names[index].is_empty())
            && names.iter().zip(&self.names).all(|(name, known)| {
                name.eq_ignore_ascii_case(known)
                    || known.strip_prefix(name.as_str()).is_some_and(|unit| unit.starts_with(" ("))
            })
    }

    /// `text` as the header of a table that follows this one.
    pub fn followed_by(&self, text: &str, line: u64) -> Option<Self> {
        let marked = Delimiter::candidates(text)
            .into_iter()
            .find(|found| matches!(found, Delimiter::Byte(_)));
        let next = Self::of(text, marked.unwrap_or(self.delimiter), line, self.is_bare)?;
        let is_plain =
            |meaning| matches!(meaning, Meaning::Duration { subject, .. } if subject.is_empty());
        let known = next
            .meanings()
            .filter(|meaning| !matches!(meaning, Meaning::Unknown | Meaning::Subject))
            .count();
        let words = text.trim().split(' ').count();
        let is_header = match next.meanings().next()? {
            _ if self.is_parallel_to(&next) => true,
            _ if next.names.len() > 1 => known >= 2 && known * 2 >= next.names.len().min(100),
            _ if next.delimiter != Delimiter::Whole || self.line == NO_LINE || words > 3 => false,
            // Under `time_us`, a scheme's name is a title.
            Meaning::Subject => !self.meanings().any(is_plain),
            Meaning::Aggregate | Meaning::Other => words == 1,
            meaning => matches!(meaning, Meaning::Duration { unit: Some(_), .. }),
        };
        (is_header && !self.is_repeated_by(text)).then_some(next)
    }

    /// Whether `other` has the same columns, for another operation: `run,sign` after `run,keygen`.
    pub fn is_parallel_to(&self, other: &Self) -> bool {
        let times_another = |meanings: (Meaning, Meaning)| match meanings {
            (Meaning::Duration { unit, subject }, Meaning::Duration { unit: other, .. }) => {
                unit.is_some() && unit == other && !subject.is_empty()
            }
            (own, other) => own == Meaning::Subject && other == own,
        };
        let mut pairs = self.names.iter().zip(&other.names);
        self.line != NO_LINE
            && self.names.len() == other.names.len()
            && pairs
                .all(|(own, other)| own == other || times_another((meaning(own), meaning(other))))
    }

    /// Whether `text` labels the table that starts anew `below` it, as `Level,512` does.
    pub fn is_titled_by(&self, text: &str, below: &str) -> bool {
        let next = below.trim_start_matches(['\r', '\n']);
        next.starts_with(&self.names[0])
            && lines(next).next().is_some_and(|line| self.is_repeated_by(line))
            && forms(text).iter().any(|(form, _)| matches!(form, Form::Label(_)))
    }

    /// Adds the units to the names, and says so, if `text` is a row of units.
    pub fn take_units(&mut self, text: &str, line: u64) -> bool {
        let unit = |cell: &str| InputUnit::spelt(cell.trim_matches(['(', ')', '[', ']']));
        let is_unit = |cell: &String| {
            let names_nothing = matches!(meaning(cell), Meaning::Unknown | Meaning::Other);
            unit(cell).is_some() || cell.len() <= 7 && !is_number(cell) && names_nothing
        };
        let cells = self.row(text).filter(|cells| cells.iter().all(is_unit)).unwrap_or_default();
        for (name, cell) in self.names.iter_mut().zip(&cells) {
            let Some(unit) = unit(cell) else { continue };
            self.line = line;
            if !matches!(meaning(name), Meaning::Duration { unit: Some(_), .. }) {
                *name = format!("{name} ({unit})");
            }
        }
        self.line == line
    }
}
