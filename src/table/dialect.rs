//! Markdown, CSV and LaTeX. Each keeps a series' name as text, whatever it contains.

use super::{Cell, Table, printable};

/// Past this many rows a LaTeX table is continued in another, since a float cannot break.
const LATEX_ROWS_A_PAGE: usize = 40;

impl Table {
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
            text += &line(row.iter().map(|cell| markdown_text(cell.shown())).collect());
        }
        self.notes.iter().fold(text, |text, note| format!("{text}\n{}\n", markdown_text(note)))
    }

    /// Full precision, with an interval as two columns.
    pub fn csv(&self) -> String {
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
            Cell::Text(text) | Cell::Word(text, _) => vec![csv_text(text)],
            Cell::Missing => vec![String::new()],
        };
        let rows =
            self.rows.iter().map(|row| row.iter().zip(&split).flat_map(fields).collect::<Vec<_>>());
        let mut writer = csv::Writer::from_writer(Vec::new());
        for record in [headers.collect()].into_iter().chain(rows) {
            writer.write_record(record).expect("records of equal length are written to memory");
        }
        String::from_utf8_lossy(&writer.into_inner().unwrap_or_default()).into_owned()
    }

    /// Needs the booktabs package and no other.
    pub fn latex(&self) -> String {
        // The braces keep a row that starts with `[` or `*` from being read as an argument of `\\`.
        let line = |cells: Vec<&str>| {
            let text = cells.into_iter().map(latex_text).collect::<Vec<_>>().join(" & ");
            format!("{}{text} \\\\\n", if text.starts_with(['[', '*']) { "{}" } else { "" })
        };
        let alignment: String = (0..self.headers.len())
            .map(|column| if self.is_numeric(column) { 'r' } else { 'l' })
            .collect();
        let mut text = String::new();
        let pages = self.rows.chunks(LATEX_ROWS_A_PAGE);
        let last = pages.len().saturating_sub(1);
        for (page, rows) in pages.enumerate() {
            let continued = if page > 0 { ", continued" } else { "" };
            text += &format!(
                "\\begin{{table}}[htbp]\n\\centering\\small\n\\caption{{{}{continued}}}\n",
                latex_text(&self.title)
            );
            // In this box a wide table overhangs both margins evenly, and so stays on the page.
            text += "\\setlength{\\tabcolsep}{4pt}\\makebox[\\linewidth]{%\n";
            text += &format!("\\begin{{tabular}}{{{alignment}}}\n\\toprule\n");
            text += &line(self.headers.iter().map(|header| header.trim()).collect());
            text += "\\midrule\n";
            text.extend(rows.iter().map(|row| line(row.iter().map(Cell::shown).collect())));
            text += "\\bottomrule\n\\end{tabular}}\n";
            let notes = self.notes.iter().filter(|_| page == last);
            text.extend(
                notes.map(|note| {
                    format!("\\par\\smallskip{{\\footnotesize {}}}\n", latex_text(note))
                }),
            );
            text += "\\end{table}\n";
        }
        text
    }
}

pub(super) fn markdown_text(text: &str) -> String {
    let escape = |c| match c {
        '<' => "&lt;".into(),
        '>' => "&gt;".into(),
        '&' => "&amp;".into(),
        '\\' | '|' | '*' | '_' | '`' | '[' | ']' | '~' | '$' | '#' => format!("\\{c}"),
        _ => c.to_string(),
    };
    printable(text).trim().chars().map(escape).collect()
}

/// A leading apostrophe keeps a spreadsheet from running text as a formula.
fn csv_text(text: &str) -> String {
    let text = printable(text);
    if text.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{text}") } else { text }
}

fn latex_text(text: &str) -> String {
    let escape = |c| match c {
        '&' | '%' | '$' | '#' | '_' | '{' | '}' => format!("\\{c}"),
        '\\' => "\\textbackslash{}".into(),
        '~' => "\\textasciitilde{}".into(),
        '^' => "\\textasciicircum{}".into(),
        '<' => "\\textless{}".into(),
        '>' => "\\textgreater{}".into(),
        '|' => "\\textbar{}".into(),
        '–' => "--".into(),
        '−' => "$-$".into(),
        'µ' | 'μ' => "$\\mu$".into(),
        '±' => "$\\pm$".into(),
        '×' => "$\\times$".into(),
        '≥' => "$\\geq$".into(),
        '≤' => "$\\leq$".into(),
        'χ' => "$\\chi$".into(),
        'α' => "$\\alpha$".into(),
        '²' => "$^2$".into(),
        'Ð' | 'Þ' | 'ð' | 'þ' => format!("U+{:04X}", u32::from(c)),
        ' '..='~' | 'À'..='ÿ' => c.to_string(),
        // pdfLaTeX stops at a character that its fonts lack.
        _ => format!("U+{:04X}", u32::from(c)),
    };
    printable(text).chars().map(escape).collect()
}
