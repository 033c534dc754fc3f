//! LaTeX that needs the booktabs package and no other, and that fits the width of the text.

use super::fitting::ColumnWidths;
use super::{Cell, Print, Table, printable};

/// The text width of the article class at 10 pt. Its other sizes hold about as many letters.
const ARTICLE_PT: f64 = 345.0;
/// Past this many lines a table is continued in another, since a float cannot break.
const LINES_A_PAGE: usize = 40;
/// A text column is wrapped down to this before the table is split.
const NARROWEST_TEXT_PT: usize = 75;

/// A size of Computer Modern. It measures text, erring on the wide side.
#[derive(Clone, Copy)]
struct Typeface {
    command: &'static str,
    digit_pt: f64,
    column_gap_pt: usize,
}

const SMALL: Typeface = Typeface { command: "small", digit_pt: 4.7, column_gap_pt: 8 };
const FOOTNOTE: Typeface = Typeface { command: "footnotesize", digit_pt: 4.3, column_gap_pt: 8 };
const SCRIPT: Typeface = Typeface { command: "scriptsize", digit_pt: 4.05, column_gap_pt: 5 };

/// The settings to try in turn for a table in one piece: a size, and whether text may wrap.
const SETTINGS: [(Typeface, bool); 4] =
    [(SMALL, false), (FOOTNOTE, false), (FOOTNOTE, true), (SCRIPT, true)];

impl Typeface {
    fn width(self, text: &str) -> usize {
        let in_digits = |c: char| match c {
            'i' | 'l' | '.' | ',' | ':' | ';' | '!' | '[' | ']' | '\'' => 0.56,
            ' ' | '-' | 'f' | 'j' => 0.67,
            'r' | 's' | 't' | 'I' | '(' | ')' => 0.8,
            'c' | 'e' | 'z' => 0.9,
            '0'..='9' | 'a' | 'g' | 'o' | '–' | '/' | '*' | '?' => 1.0,
            'M' | 'W' => 2.06,
            'm' | '%' => 1.67,
            'a'..='v' | 'x' | 'y' | 'S' | 'µ' => 1.12,
            _ if escaped(c).starts_with("U+") => 8.5,
            _ => 1.56,
        };
        (printable(text).chars().map(in_digits).sum::<f64>() * self.digit_pt).ceil() as usize
    }

    fn wrap(self, text: &str, width: usize) -> Vec<String> {
        let text = printable(text.trim());
        let lines = |letters: usize| {
            let whole_names = textwrap::WordSplitter::NoHyphenation;
            let options = textwrap::Options::new(letters).word_splitter(whole_names);
            Vec::from_iter(textwrap::wrap(&text, options).into_iter().map(String::from))
        };
        let fits = |lines: &Vec<String>| lines.iter().all(|line| self.width(line) <= width);
        (1..=width / 2).rev().map(lines).find(fits).unwrap_or_else(|| lines(1))
    }

    /// Measures the columns. Unless `wraps_text`, only the headers may wrap.
    fn columns(self, table: &Table, room: usize, wraps_text: bool) -> ColumnWidths {
        let of_column = |(column, header): (usize, &String)| {
            let rows = table.rows.iter().filter(|row| !is_title_row(row));
            let cells = rows.map(|row| self.width(row[column].shown())).max().unwrap_or(0);
            let word = header.split(' ').map(|word| self.width(word)).max().unwrap_or(0);
            let is_wrapped = wraps_text && !table.is_numeric(column);
            let least = if is_wrapped { cells.min(NARROWEST_TEXT_PT) } else { cells };
            (cells.max(self.width(header.trim())), least.max(word.min(NARROWEST_TEXT_PT)))
        };
        let (natural, narrowest) = table.headers.iter().enumerate().map(of_column).unzip();
        ColumnWidths { natural, narrowest, gap: self.column_gap_pt, room }
    }
}

fn is_title_row(row: &[Cell]) -> bool {
    matches!(row[0], Cell::Heading(_)) && row[1..].iter().all(|cell| *cell == Cell::Blank)
}

impl Table {
    /// A float with a caption and `label`, or the bare tabular where the table has no title.
    pub fn latex(&self, print: &Print, label: &str) -> String {
        let room = print.width_pt.unwrap_or(ARTICLE_PT) as usize;
        let all = Vec::from_iter(0..self.headers.len());
        let measured = |(face, wraps): (Typeface, bool)| (face, face.columns(self, room, wraps));
        let whole = SETTINGS.into_iter().map(measured).find(|(_, widths)| widths.hold(&all));
        let (face, widths) = whole.unwrap_or_else(|| measured((FOOTNOTE, true)));
        let parts = widths.parts(self);
        let tabulars = parts.iter().flat_map(|columns| self.tabulars(columns, &widths, face));

        // Parts share a float for as long as they fit a page.
        let mut floats: Vec<(String, usize)> = Vec::new();
        for (tabular, lines) in tabulars {
            match floats.last_mut().filter(|float| float.1 + lines <= LINES_A_PAGE) {
                Some(float) => {
                    *float = (format!("{}\\par\\medskip\n{tabular}", float.0), float.1 + lines)
                }
                None => floats.push((tabular, lines)),
            }
        }
        let note =
            |note: &String| format!("\\par\\smallskip{{\\footnotesize {}}}\n", latex_text(note));
        floats.last_mut().into_iter().for_each(|last| last.0.extend(self.notes.iter().map(note)));
        let padding = face.column_gap_pt as f64 / 2.0;
        let setting = format!("\\{}\\setlength{{\\tabcolsep}}{{{padding}pt}}", face.command);
        let float = |(page, (body, _)): (usize, (String, usize))| {
            let caption = match (latex_text(&self.title), page) {
                (title, _) if title.is_empty() => return format!("{{{setting}%\n{body}\\par}}\n"),
                (title, 0) => format!("\\caption{{{title}}}\n\\label{{{label}}}"),
                (title, _) => format!("\\caption{{{title}, continued}}"),
            };
            format!(
                "\\begin{{table}}[htbp]\n\\centering{setting}\n{caption}\n{body}\\end{{table}}\n"
            )
        };
        floats.into_iter().enumerate().map(float).collect()
    }

    /// The tabulars of `columns`, one for each page, each with its number of lines.
    fn tabulars(
        &self,
        columns: &[usize],
        all: &ColumnWidths,
        face: Typeface,
    ) -> Vec<(String, usize)> {
        let widths = all.of(columns);
        let side = |column: usize| if self.is_numeric(column) { 'r' } else { 'l' };
        let sides = String::from_iter(columns.iter().map(|&column| side(column)));
        let line = |text_of: &dyn Fn(usize) -> String, anchor: char| {
            let wrapped =
                columns.iter().zip(&widths).map(|(&at, &width)| face.wrap(&text_of(at), width));
            let wrapped = Vec::from_iter(wrapped);
            let cells =
                wrapped.iter().zip(sides.chars()).map(|(own, side)| stacked(own, anchor, side));
            let height = wrapped.iter().map(Vec::len).max().unwrap_or(1);
            (format!("{} \\\\\n", guarded(Vec::from_iter(cells).join(" & "))), height)
        };
        let header = line(&|column| self.headers[column].clone(), 'b');
        let mut pages = vec![(String::new(), header.1)];
        for row in &self.rows {
            let (text, height) = if is_title_row(row) {
                let title = stacked(&face.wrap(row[0].shown(), all.room), 't', 'l');
                (
                    format!(
                        "\\multicolumn{{{}}}{{@{{}}l@{{}}}}{{\\itshape {title}}} \\\\*\n",
                        columns.len()
                    ),
                    1,
                )
            } else {
                line(&|column| row[column].shown().into(), 't')
            };
            let is_full =
                |page: &(String, usize)| page.1 + height > LINES_A_PAGE && !page.0.is_empty();
            if pages.last().is_some_and(is_full) {
                pages.push((String::new(), header.1));
            }
            let last = pages.len() - 1;
            let is_ruled = matches!(row[0], Cell::Heading(_)) && !pages[last].0.is_empty();
            pages[last].0 += &format!("{}{text}", if is_ruled { "\\midrule\n" } else { "" });
            pages[last].1 += height;
        }
        let tabular = |(body, lines)| {
            let top = format!(
                "\\begin{{tabular}}{{@{{}}{sides}@{{}}}}\n\\toprule\n{}\\midrule\n",
                header.0
            );
            (format!("{top}{body}\\bottomrule\n\\end{{tabular}}\n"), lines)
        };
        pages.into_iter().map(tabular).collect()
    }
}

/// The lines of one cell, level with its row at their top (`t`) or their bottom (`b`).
fn stacked(lines: &[String], anchor: char, side: char) -> String {
    if let [only] = lines {
        return latex_text(only);
    }
    let body = Vec::from_iter(lines.iter().map(|line| guarded(latex_text(line)))).join("\\\\");
    format!("\\begin{{tabular}}[{anchor}]{{@{{}}{side}@{{}}}}{body}\\end{{tabular}}")
}

/// The braces keep a line that starts with `[` or `*` from being read as an argument of `\\`.
fn guarded(line: String) -> String {
    if line.starts_with(['[', '*']) { format!("{{}}{line}") } else { line }
}

fn latex_text(text: &str) -> String {
    printable(text).chars().map(escaped).collect()
}

fn escaped(c: char) -> String {
    match c {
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
        '≈' => "$\\approx$".into(),
        '≥' => "$\\geq$".into(),
        '≤' => "$\\leq$".into(),
        'χ' => "$\\chi$".into(),
        'α' => "$\\alpha$".into(),
        '²' => "$^2$".into(),
        'Ð' | 'Þ' | 'ð' | 'þ' => format!("U+{:04X}", u32::from(c)),
        ' '..='~' | 'À'..='ÿ' => c.to_string(),
        // pdfLaTeX stops at a character that its fonts lack.
        _ => format!("U+{:04X}", u32::from(c)),
    }
}
