//! Tables for a terminal of 100 columns.

use comfy_table::{CellAlignment, TableComponent, presets};
use textwrap::core::display_width;

use super::fitting::ColumnWidths;
use super::{Cell, Table};
use crate::model::without_direction_marks;

const WIDTH: usize = 100;
const GAP: usize = 2;
/// A text column is wrapped down to this before the table is split.
const NARROWEST_TEXT: usize = 24;

/// Replaces control characters, with which a name could drive a terminal or break a row.
pub(crate) fn printable(text: &str) -> String {
    without_direction_marks(text)
        .replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), " ")
}

/// Wraps prose to the terminal's width, keeping names such as `ML-KEM-512` and paths whole.
pub(crate) fn paragraph(text: &str) -> String {
    let options = textwrap::Options::new(WIDTH)
        .subsequent_indent("  ")
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    textwrap::fill(&printable(text), options) + "\n"
}

/// Wraps a cell's text. Every line keeps the indentation of the first.
fn wrapped(text: &str, width: usize) -> String {
    let words = text.trim_start_matches(' ');
    let indent = &text[..text.len() - words.len()];
    let lines = textwrap::wrap(words, width.saturating_sub(indent.len()).max(1));
    Vec::from_iter(lines.iter().map(|line| format!("{indent}{line}"))).join("\n")
}

impl Table {
    pub fn terminal(&self) -> String {
        let mut text = if self.title.is_empty() { String::new() } else { paragraph(&self.title) };
        let table = self.indented();
        let widths = table.widths();
        let block = |columns: &Vec<usize>| table.block(columns, &widths.of(columns));
        text += &Vec::from_iter(widths.parts(&table).iter().map(block)).join("\n");
        text.extend(self.notes.iter().map(|note| paragraph(note)));
        text
    }

    /// The table, with the rows under each heading indented.
    fn indented(&self) -> Self {
        let mut table = self.clone();
        let grouped = table.rows.iter_mut().skip_while(|row| !matches!(row[0], Cell::Heading(_)));
        for row in grouped {
            if let Cell::Text(text) = &mut row[0] {
                text.insert_str(0, "  ");
            }
        }
        table
    }

    fn widths(&self) -> ColumnWidths {
        let of_column = |(column, header): (usize, &String)| {
            let texts = self.rows.iter().map(|row| row[column].shown()).chain([header.as_str()]);
            let width = texts.map(|text| display_width(&printable(text))).max().unwrap_or(0);
            (width, if self.is_numeric(column) { width } else { width.min(NARROWEST_TEXT) })
        };
        let (natural, narrowest) = self.headers.iter().enumerate().map(of_column).unzip();
        ColumnWidths { natural, narrowest, gap: GAP, room: WIDTH }
    }

    fn block(&self, columns: &[usize], widths: &[usize]) -> String {
        let line = |text_of: &dyn Fn(usize) -> String| -> Vec<String> {
            columns
                .iter()
                .zip(widths)
                .map(|(&column, &width)| wrapped(&text_of(column), width))
                .collect()
        };
        let mut table = comfy_table::Table::new();
        table.load_preset(presets::NOTHING).set_style(TableComponent::HeaderLines, '─');
        table.set_header(line(&|column| printable(&self.headers[column])));
        table.add_rows(self.rows.iter().map(|row| line(&|column| printable(row[column].shown()))));
        for (position, drawn) in table.column_iter_mut().enumerate() {
            drawn.set_padding((if position == 0 { 0 } else { GAP as u16 }, 0));
            if self.is_numeric(columns[position]) {
                drawn.set_cell_alignment(CellAlignment::Right);
            }
        }
        table.trim_fmt() + "\n"
    }
}
