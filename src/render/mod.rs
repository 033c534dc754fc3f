//! Results as text: one table type, and a thin dialect for each format.

mod across;
mod basis;
mod cell;
mod check;
mod compare;
mod deadline;
mod dialect;
mod fitting;
mod gate;
mod history;
mod latex;
mod launches;
mod leak;
mod number;
mod paper;
mod print;
mod profile;
mod records;
mod recover;
mod scale;
mod summary;
mod terminal;
mod trace;

use serde::Serialize;

pub(crate) use across::{ShownTableResult, TableLayout};
pub(crate) use cell::Cell;
pub(crate) use compare::{ShownComparison, comparison_notes};
pub(crate) use gate::Unread;
pub(crate) use history::short_name;
pub(crate) use launches::ShownLaunches;
pub(crate) use number::{fixed, interval_label, percent_label, significant};
pub(crate) use print::{Print, labelled, latex_label, width_pt};
pub(crate) use scale::{Scale, thousands_of};
pub(crate) use terminal::{paragraph, printable};

use crate::model::{Warning, WarningKind};

/// The version of the JSON that commands print.
const SCHEMA: u32 = 2;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Format {
    /// For a terminal: no more than answers the question.
    #[default]
    Brief,
    Terminal,
    Markdown,
    Csv,
    Json,
    Latex,
    /// Stacks of calls, for other viewers of profiles.
    Folded,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Table {
    pub title: String,
    pub headers: Vec<String>,
    pub rows: Vec<Vec<Cell>>,
    /// Printed once, under the table.
    pub notes: Vec<String>,
}

impl Table {
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), ..Self::default() }
    }

    /// Adds a row of (header, cell) pairs. A header not seen before starts a column.
    pub fn row<H: AsRef<str>>(&mut self, cells: impl IntoIterator<Item = (H, Cell)>) {
        let mut row = vec![Cell::Missing; self.headers.len()];
        for (header, cell) in cells {
            match self.headers.iter().position(|known| known == header.as_ref()) {
                Some(column) => row[column] = cell,
                None => {
                    self.headers.push(header.as_ref().into());
                    self.rows.iter_mut().for_each(|earlier| earlier.push(Cell::Missing));
                    row.push(cell);
                }
            }
        }
        self.rows.push(row);
    }

    /// Adds a column, with a cell for each row.
    pub fn column(&mut self, header: impl Into<String>, cells: impl IntoIterator<Item = Cell>) {
        self.headers.push(header.into());
        self.rows.iter_mut().zip(cells).for_each(|(row, cell)| row.push(cell));
    }

    /// Adds a note, unless the table has it already.
    pub fn note(&mut self, note: impl Into<String>) {
        let note = note.into();
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    pub fn without_empty_columns(mut self) -> Self {
        for column in (0..self.headers.len()).rev() {
            if self.rows.iter().all(|row| row[column] == Cell::Missing) {
                self.headers.remove(column);
                self.rows.iter_mut().for_each(|row| drop(row.remove(column)));
            }
        }
        self
    }

    /// Numbers are set flush right.
    pub fn is_numeric(&self, column: usize) -> bool {
        !self.rows.iter().any(|row| row[column].as_text().is_some())
    }
}

/// A command's result. Its JSON has `series` and `warnings`.
pub(crate) trait Tabulate: Serialize {
    /// The tables for people, with rounded figures.
    fn tables(&self) -> Vec<Table>;

    /// The shortest tables that answer the command's question.
    fn brief_tables(&self) -> Vec<Table> {
        self.tables()
    }

    fn warnings(&self) -> &[Warning];

    /// Whether the brief tables say what `warning` does.
    fn is_in_brief(&self, _warning: &Warning) -> bool {
        false
    }

    /// The one table for programs, with JSON's keys as columns.
    fn records(&self) -> Table;

    /// The answer in a few lines, to stand above the tables.
    fn headline(&self) -> Vec<String> {
        Vec::new()
    }

    /// For [`Format::Folded`].
    fn folded(&self) -> String {
        String::new()
    }

    /// The Markdown output, for a result that has more to say there than its tables.
    fn markdown(&self) -> Option<String> {
        None
    }
}

pub(crate) fn render(
    result: &impl Tabulate,
    format: Format,
    print: &Print,
) -> serde_json::Result<String> {
    let each = |dialect: &dyn Fn(Table, String) -> String| {
        let tables = if format == Format::Brief { result.brief_tables() } else { result.tables() };
        let tables = tables.into_iter().filter(|table| !table.rows.is_empty());
        let set = |(index, table)| dialect(print.table(&table), print.label(&table, index));
        Vec::from_iter(tables.enumerate().map(set)).join("\n")
    };
    Ok(match format {
        Format::Brief | Format::Terminal => {
            let headline = String::from_iter(result.headline().iter().map(|line| paragraph(line)));
            let gap = if headline.is_empty() { "" } else { "\n" };
            format!("{headline}{gap}{}", each(&|table, _| table.terminal()))
        }
        Format::Markdown => {
            result.markdown().filter(|_| !print.changes_text()).unwrap_or_else(|| {
                let headline = if print.bare { Vec::new() } else { result.headline() };
                Table::markdown_headline(&headline) + &each(&|table, _| table.markdown())
            })
        }
        Format::Latex => each(&|table, label| table.latex(print, &label)),
        Format::Csv => with_caveat(result.records(), result.warnings()).csv(),
        Format::Folded => result.folded(),
        Format::Json => json(result)?,
    })
}

/// The warnings to print beside [`render`]'s text.
pub(crate) fn warnings(result: &impl Tabulate, format: Format) -> Vec<Warning> {
    let mut warnings = result.warnings().to_vec();
    if format == Format::Brief {
        warnings.retain(|warning| !result.is_in_brief(warning));
        // A title says that data were not measured, but not which.
        let is_origin = |warning: &Warning| warning.kind == WarningKind::NotMeasured;
        if warnings.iter().any(is_origin)
            && !result.brief_tables().iter().any(Table::is_partly_measured)
        {
            warnings.retain(|warning| !is_origin(warning));
        }
    }
    warnings
}

/// A CSV file has no title to say that its times are approximate, and is kept without its warnings.
fn with_caveat(mut records: Table, warnings: &[Warning]) -> Table {
    if warnings.iter().any(|warning| warning.kind == WarningKind::Approximate) {
        let caveat = Cell::text("this table has approximate emulated times");
        records.column("caveat", std::iter::repeat(caveat));
    }
    records
}

pub(crate) fn json(result: &impl Serialize) -> serde_json::Result<String> {
    #[derive(Serialize)]
    struct Versioned<'a, T> {
        schema: u32,
        #[serde(flatten)]
        result: &'a T,
    }
    Ok(serde_json::to_string_pretty(&Versioned { schema: SCHEMA, result })? + "\n")
}
