//! A table's column names, and which lines fit them.

use crate::ingest::headings::{Form, forms};
use crate::ingest::{log_line::FIRMWARE_COLUMNS, meaning::rtlf_columns, prelude::*};

#[derive(Clone, Debug)]
pub struct Header {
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

    /// The names of `--columns`.
    pub fn given(delimiter: Delimiter, out: &mut Sink) -> Self {
        out.meta(Meta::Applied("--columns"));
        Self::unwritten(delimiter, out.options.columns.clone())
    }

    pub fn of_bare_numbers(options: &ReadOptions) -> Self {
        let name = options.time_column.clone().unwrap_or("duration".into());
        Self::unwritten(Delimiter::Whole, vec![name])
    }

    /// The firmware's, if most `rows` are two names and three numbers, of which only the last counts up.
    pub fn of_firmware_rows(
        rows: impl ExactSizeIterator<Item = Vec<String>>,
        out: &mut Sink,
    ) -> Option<Self> {
        let is_shaped = |cells: &Vec<String>| {
            let are_names = cells.iter().take(2).all(|cell| cell.starts_with(char::is_alphabetic));
            are_names && cells.get(2..5).is_some_and(|it| it.iter().all(|cell| is_integer(cell)))
        };
        let (enough, shaped) = (rows.len().min(100), Vec::from_iter(rows.filter(is_shaped)));
        let steps = |column: usize, step: f64| {
            let numbers =
                Vec::from_iter(shaped.iter().filter_map(|it| it[column].parse::<f64>().ok()));
            numbers.windows(2).filter(|two| two[1] == two[0] + step).count() * 2 >= shaped.len()
        };
        let fits = shaped.len() * 2 >= enough && steps(2, 0.0) && !steps(3, 1.0) && steps(4, 1.0);
        let width = shaped.get(shaped.len() / 2).filter(|_| fits)?.len();
        let mut names: Vec<String> = FIRMWARE_COLUMNS.map(String::from).into();
        names.truncate(if width == 10 { 6 } else { 5 });
        names[3] = format!("time_{}", out.options.unit.unwrap_or(InputUnit::Microseconds));
        let reading = format!("read as {} (--columns names others)", names.join(","));
        out.note(format!("no header; the rows have the firmware's shape and are {reading}"));
        names.extend((names.len()..width).map(|index| format!("column {}", index + 1)));
        Some(Self::unwritten(Delimiter::Byte(b','), names))
    }

    /// The header that `text` is, unless it is prose or holds a number.
    pub fn of(text: &str, delimiter: Delimiter, line: u64, is_bare: bool) -> Option<Self> {
        // Between spaces, a unit in brackets belongs to the name before it.
        let is_unit =
            |cell: &String| delimiter == Delimiter::Spaces && cell.starts_with(['(', '[']);
        let names =
            delimiter.cells(text).chunk_by(|_, it| is_unit(it)).map(|it| it.join(" ")).collect();
        let header = Self::of_cells(names, delimiter, line)?;
        (text.matches('=').count() < 2).then_some(Self { is_bare, ..header })
    }

    /// The same, for cells that are split already.
    pub fn of_cells(names: Vec<String>, delimiter: Delimiter, line: u64) -> Option<Self> {
        let is_setting = matches!(&names[..], [a, b, ..] if a.ends_with(':') && !b.ends_with(':'));
        let has_value =
            |name: &str| name.rsplit(':').next().is_some_and(|end| is_number(end.trim()));
        let is_prose = names.iter().any(|name| name.split(' ').count() > 7 || has_value(name));
        (!is_setting && !is_prose).then_some(Self { delimiter, names, line, is_bare: false })
    }

    pub fn meanings(&self) -> impl Iterator<Item = Meaning> {
        self.names.iter().take(100).map(|name| meaning(name))
    }

    pub fn names_a_duration(&self, options: &ReadOptions) -> bool {
        let is_one = |(name, meaning): (&String, Meaning)| match meaning {
            _ if options.is_time_column(name) => true,
            // Alone above numbers, `heap_bytes` says that they are no durations.
            Meaning::Aggregate | Meaning::Other => self.names.len() == 1 && !name.contains(' '),
            _ => meaning.is_time() || meaning == Meaning::Unit,
        };
        self.names.iter().zip(self.meanings()).any(is_one)
            || self.has_moments()
            || rtlf_columns(&self.names).is_some()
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
        self.row(line)
            .filter(|it| number::any(it) || instant::has_two(it.iter()) && self.has_moments())
    }

    /// Whether it may name a start and an end.
    pub fn has_moments(&self) -> bool {
        self.names.iter().take(100).filter_map(|name| moment(name)).count() > 1
    }

    /// Whether `text` is this header again. Its names may since have taken units.
    pub fn is_repeated_by(&self, text: &str) -> bool {
        let again = Self::of(text, self.delimiter, NO_LINE, false);
        again.is_some_and(|it| self.is_repeated_in(it.names))
    }

    pub fn is_repeated_in(&self, mut names: Vec<String>) -> bool {
        // R writes no name for its row names.
        if self.names[0].is_empty() && names.len() + 1 == self.names.len() {
            names.insert(0, String::new());
        }
        let is_same = |(name, own): (&String, &String)| {
            own.eq_ignore_ascii_case(name) || own.starts_with(&format!("{name} ("))
        };
        self.fits(names.len(), |at| names[at].is_empty())
            && names.iter().zip(&self.names).all(is_same)
    }

    /// `text` as the header of a table that follows this one.
    pub fn followed_by(&self, text: &str, line: u64) -> Option<Self> {
        let delimiter = Delimiter::mark_in(text).unwrap_or(self.delimiter);
        Self::of(text, delimiter, line, self.is_bare).filter(|next| self.is_followed_by(next))
    }

    pub fn is_followed_by(&self, next: &Self) -> bool {
        let is_plain = |it| matches!(it, Meaning::Duration(_, subject) if subject.is_empty());
        let known = next.meanings().filter(|it| !matches!(it, Meaning::Unknown | Meaning::Subject));
        let (known, words) = (known.count(), next.names[0].split(' ').count());
        let width = next.names.iter().filter(|it| !it.is_empty()).count();
        let is_header = match meaning(&next.names[0]) {
            _ if self.is_parallel_to(next) => true,
            _ if next.names.len() > 1 => known >= 2 && known * 2 >= width.min(100),
            _ if next.delimiter != Delimiter::Whole || self.line == NO_LINE || words > 3 => false,
            // Under `time_us`, a scheme's name is a title.
            Meaning::Subject => !self.meanings().any(is_plain),
            Meaning::Aggregate | Meaning::Other => words == 1,
            meaning => matches!(meaning, Meaning::Duration(Some(_), _)),
        };
        is_header && !self.is_repeated_in(next.names.clone())
    }

    /// Whether `other` has the same columns, for another operation: `run,sign` after `run,keygen`.
    pub fn is_parallel_to(&self, other: &Self) -> bool {
        let is_parallel =
            |(own, other): (&String, &String)| match [own, other].map(|it| meaning(it)) {
                _ if own == other => true,
                [Meaning::Duration(unit @ Some(_), it), Meaning::Duration(other, _)] => {
                    unit == other && !it.is_empty()
                }
                both => both == [Meaning::Subject, Meaning::Subject],
            };
        let is_as_wide = self.line != NO_LINE && self.names.len() == other.names.len();
        is_as_wide && self.names.iter().zip(&other.names).all(is_parallel)
    }

    /// Whether `text` labels the table that starts anew `below` it, as `Level,512` does.
    pub fn is_titled_by(&self, text: &str, below: &str) -> bool {
        let below = below.trim_start_matches(['\r', '\n']);
        let next = || self.delimiter.cells(lines(below).next().unwrap_or_default());
        below.starts_with(&self.names[0]) && self.is_titled_in(text, next())
    }

    /// The same, where the `next` row is split already.
    pub fn is_titled_in(&self, text: &str, next: Vec<String>) -> bool {
        self.is_repeated_in(next) && forms(text).iter().any(|it| matches!(it.0, Form::Label(_)))
    }

    /// Adds the units to the names, and says so, if `cells` are a row of units.
    pub fn take_units(&mut self, cells: &[String], line: u64) -> bool {
        let unit = |cell: &str| InputUnit::parse(cell.trim_matches(['(', ')', '[', ']']));
        let is_unit = |cell: &String| {
            let names_nothing = matches!(meaning(cell), Meaning::Unknown | Meaning::Other);
            unit(cell).is_some() || cell.len() <= 7 && !is_number(cell) && names_nothing
        };
        for (name, cell) in self.names.iter_mut().zip(cells).filter(|_| cells.iter().all(is_unit)) {
            let Some(unit) = unit(cell) else { continue };
            self.line = line;
            if !matches!(meaning(name), Meaning::Duration(Some(_), _)) {
                *name = format!("{name} ({unit})");
            }
        }
        self.line == line
    }
}
