//! The one self-contained HTML page.

use std::collections::BTreeMap;

use minijinja::{Environment, context};
use serde::Serialize;

use super::error::ReportError;
use super::exhibits::{Body, Exhibit, Section};
use super::results::Results;
use crate::model::Warning;
use crate::render::{Table, printable};

#[derive(Serialize)]
struct ShownExhibit<'a> {
    id: &'a str,
    caption: &'a str,
    basis: &'a str,
    title: &'a str,
    svg: Option<&'a str>,
    table: Option<ShownTable<'a>>,
}

#[derive(Serialize)]
struct ShownTable<'a> {
    numeric: Vec<bool>,
    headers: &'a [String],
    rows: Vec<Vec<String>>,
    notes: &'a [String],
}

impl<'a> ShownTable<'a> {
    fn of(table: &'a Table) -> Self {
        Self {
            numeric: (0..table.headers.len()).map(|column| table.is_numeric(column)).collect(),
            headers: &table.headers,
            rows: table
                .rows
                .iter()
                .map(|row| row.iter().map(|cell| printable(cell.shown())).collect())
                .collect(),
            notes: &table.notes,
        }
    }
}

/// `drawings` holds each figure's SVG by its id.
pub(super) fn html(
    results: &Results,
    sections: &[Section],
    drawings: &BTreeMap<&str, String>,
) -> Result<String, ReportError> {
    let sections: Vec<_> = sections
        .iter()
        .map(|section| {
            (
                section.heading,
                section
                    .exhibits
                    .iter()
                    .filter_map(|exhibit| show(exhibit, drawings))
                    .collect::<Vec<_>>(),
            )
        })
        .filter(|(_, exhibits)| !exhibits.is_empty())
        .collect();
    let warnings: Vec<String> =
        Warning::merged(&results.warnings).iter().map(Warning::to_string).collect();
    let Results { title, credit, findings, skipped, provenance, .. } = results;
    let values = context! { title, credit, findings, skipped, provenance, sections, warnings };
    // The name's `.html` turns on escaping.
    Ok(Environment::new().render_named_str("page.html", include_str!("page.html"), values)? + "\n")
}

fn show<'a>(
    exhibit: &'a Exhibit,
    drawings: &'a BTreeMap<&str, String>,
) -> Option<ShownExhibit<'a>> {
    let made = exhibit.outcome.as_ref().ok()?;
    let (title, svg, table) = match &made.body {
        Body::Table(table) => (&table.title, None, Some(ShownTable::of(table))),
        Body::Figure(figure) => {
            (&figure.title, drawings.get(exhibit.id.as_str()).map(String::as_str), None)
        }
    };
    Some(ShownExhibit {
        id: &exhibit.id,
        caption: exhibit.caption,
        basis: &made.basis,
        title,
        svg,
        table,
    })
}
