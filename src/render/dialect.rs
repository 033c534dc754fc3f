//! Markdown and CSV. Each keeps a series' name as text, whatever it contains.

use std::sync::LazyLock;

use regex::Regex;

use super::{Cell, Table, printable};

/// What GitHub would turn into a mention, a link or an emoji, whatever is escaped in it: @names,
/// addresses, bare URLs, #12 and :smile:.
static LINKED: LazyLock<Regex> = LazyLock::new(|| {
    let word = r"[^\s`|<>\\]";
    let marks =
        r"@[[:alnum:]] | [[:alpha:]]:// | (?i:www)\. | \#[0-9] | (?-u:\B):[a-z0-9_+-]+:(?-u:\B)";
    Regex::new(&format!("(?x){word}*?({marks}){word}*")).expect("is valid")
});

impl Table {
    /// The lines that stand above the tables. One that starts with a dash is an item of a list.
    pub(super) fn markdown_headline(lines: &[String]) -> String {
        String::from_iter(lines.iter().map(|line| match line.strip_prefix("- ") {
            Some(item) => format!("- {}\n\n", markdown_text(item)),
            None => format!("{}\n\n", markdown_text(line)),
        }))
    }

    pub fn markdown(&self) -> String {
        let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
        let mut text = match &*self.title {
            "" => String::new(),
            title => format!("**{}**\n\n", markdown_text(title)),
        };
        text += &line(self.headers.iter().map(|header| markdown_text(header)).collect());
        text += &line(
            (0..self.headers.len())
                .map(|column| if self.is_numeric(column) { "--:" } else { ":--" }.into())
                .collect(),
        );
        for row in &self.rows {
            text += &line(row.iter().map(markdown_cell).collect());
        }
        self.notes.iter().fold(text, |text, note| format!("{text}\n{}\n", markdown_text(note)))
    }

    /// Full precision, with an interval as two columns.
    pub fn csv(&self) -> String {
        if self.headers.is_empty() {
            return String::new();
        }
        let holds_intervals =
            |column: usize| self.rows.iter().any(|row| matches!(row[column], Cell::Interval(..)));
        let split: Vec<bool> = (0..self.headers.len()).map(holds_intervals).collect();
        let headers =
            self.headers.iter().enumerate().flat_map(|(column, header)| match split[column] {
                // Several columns may be called `95% CI`; the estimate before each tells them
                // apart.
                true if column > 0
                    && header.ends_with("% CI")
                    && header.starts_with(char::is_numeric) =>
                {
                    ["low", "high"]
                        .map(|end| {
                            csv_text(&format!(
                                "{} {} {end}",
                                self.headers[column - 1],
                                header.trim()
                            ))
                        })
                        .to_vec()
                }
                true => ["low", "high"].map(|end| csv_text(&format!("{header} {end}"))).to_vec(),
                false => vec![csv_text(header)],
            });
        let full = |value: Option<f64>| value.map(|value| value.to_string()).unwrap_or_default();
        let fields = |(cell, &split): (&Cell, &bool)| match cell {
            Cell::Interval(interval, _) => vec![full(interval.low), full(interval.high)],
            _ if split => vec![String::new(); 2],
            Cell::Number(value, _) => vec![value.to_string()],
            Cell::Text(text) | Cell::Heading(text) | Cell::Word(text, _) => vec![csv_text(text)],
            Cell::Missing | Cell::Blank => vec![String::new()],
        };
        let rows =
            self.rows.iter().map(|row| row.iter().zip(&split).flat_map(fields).collect::<Vec<_>>());
        let mut writer = csv::Writer::from_writer(Vec::new());
        for record in [headers.collect()].into_iter().chain(rows) {
            writer.write_record(record).expect("records of equal length are written to memory");
        }
        String::from_utf8_lossy(&writer.into_inner().unwrap_or_default()).into_owned()
    }
}

fn markdown_cell(cell: &Cell) -> String {
    let text = markdown_text(cell.shown());
    if matches!(cell, Cell::Heading(_)) { format!("**{text}**") } else { text }
}

/// Only a code span keeps a mention or a link from being one.
pub(super) fn markdown_text(text: &str) -> String {
    let text = printable(text);
    let text = text.trim();
    let (mut shown, mut end) = (String::new(), 0);
    for linked in LINKED.find_iter(text) {
        shown += &format!("{}`{}`", markdown_escaped(&text[end..linked.start()]), linked.as_str());
        end = linked.end();
    }
    shown + &markdown_escaped(&text[end..])
}

fn markdown_escaped(text: &str) -> String {
    let escape = |c| match c {
        '<' => "&lt;".into(),
        '>' => "&gt;".into(),
        '&' => "&amp;".into(),
        '\\' | '|' | '*' | '_' | '`' | '[' | ']' | '~' | '$' | '#' => format!("\\{c}"),
        _ => c.to_string(),
    };
    text.chars().map(escape).collect()
}

/// A leading apostrophe keeps a spreadsheet from running text as a formula.
fn csv_text(text: &str) -> String {
    let text = printable(text);
    if text.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{text}") } else { text }
}
