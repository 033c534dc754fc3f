//! How a table or a figure is set for a paper.

use super::Table;
use crate::model::Origin;

/// TeX's points in each unit of length.
const POINTS: [(&str, f64); 4] =
    [("mm", 2.845_276), ("cm", 28.452_756), ("in", 72.27), ("pt", 1.0)];

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Print {
    pub width_pt: Option<f64>,
    /// Leaves the title and the notes out.
    pub bare: bool,
    /// In place of the title.
    pub caption: Option<String>,
    pub latex_label: Option<String>,
}

/// A length such as `85mm`, in points.
pub(crate) fn width_pt(text: &str) -> Result<f64, &'static str> {
    let text = text.trim().to_lowercase();
    let in_points = |(unit, points): (&str, f64)| {
        Some(text.strip_suffix(unit)?.trim().replace(',', ".").parse::<f64>().ok()? * points)
    };
    let width = POINTS.into_iter().find_map(in_points);
    width
        .filter(|width| (50.0..=500.0).contains(&(width / POINTS[0].1).round()))
        .ok_or("expected a width from 50mm to 500mm, in mm, cm, in or pt")
}

fn is_label_letter(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || ":._-".contains(letter)
}

pub(crate) fn latex_label(text: &str) -> Result<String, &'static str> {
    let is_label = !text.is_empty() && text.chars().all(is_label_letter);
    is_label.then(|| text.into()).ok_or("expected letters, digits and : . _ -, as in tab:speed")
}

/// Adds to a title that its data were not measured on hardware, where that is so.
pub(crate) fn labelled(title: &str, origins: impl IntoIterator<Item = Option<Origin>>) -> String {
    let origins: std::collections::BTreeSet<_> = origins.into_iter().collect();
    let labels: Vec<_> = origins.iter().flatten().map(|origin| origin.label()).collect();
    match (labels.is_empty(), origins.contains(&None)) {
        (true, _) => title.into(),
        (false, true) => format!("{title} (partly {} data)", labels.join(" and ")),
        (false, false) => format!("{title} ({} data)", labels.join(" and ")),
    }
}

/// What [`labelled`] added to `title`.
fn origin_label(title: &str) -> String {
    let all = &Vec::from_iter(Origin::ALL.map(Some).into_iter().chain([None]));
    let subset =
        |bits: usize| (0..all.len()).filter(move |at| bits >> at & 1 == 1).map(|at| all[at]);
    let labels = (0..1 << all.len()).map(|bits| labelled("", subset(bits)));
    labels.filter(|label| title.contains(label)).max_by_key(String::len).unwrap_or_default()
}

impl Table {
    pub(super) fn is_partly_measured(&self) -> bool {
        origin_label(&self.title).contains("partly")
    }
}

impl Print {
    pub fn changes_text(&self) -> bool {
        self.bare || self.caption.is_some()
    }

    /// The title and the notes to show. Either way they say where data were not measured.
    pub fn texts(&self, title: &str, notes: &[String]) -> (String, Vec<String>) {
        let label = origin_label(title);
        let notes = if self.bare { Vec::new() } else { notes.to_vec() };
        match &self.caption {
            Some(caption) => (format!("{}{label}", caption.trim()), notes),
            None if self.bare => {
                (String::new(), Vec::from_iter((!label.is_empty()).then(|| label.trim().into())))
            }
            None => (title.into(), notes),
        }
    }

    pub fn table(&self, table: &Table) -> Table {
        let (title, notes) = self.texts(&table.title, &table.notes);
        Table { title, notes, ..table.clone() }
    }

    /// Of the table at `index` among those of one command.
    pub(super) fn label(&self, table: &Table, index: usize) -> String {
        match (&self.latex_label, index) {
            (Some(label), 0) => label.clone(),
            (Some(label), _) => format!("{label}-{}", index + 1),
            (None, _) => {
                let title = table.title.replace(&origin_label(&table.title), "").to_lowercase();
                let words = title.split(|letter: char| !letter.is_ascii_alphanumeric());
                format!("tab:{}", Vec::from_iter(words.filter(|word| !word.is_empty())).join("-"))
            }
        }
    }
}
