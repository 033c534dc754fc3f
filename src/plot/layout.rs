//! A figure's title, legend, grid of panels and note, as SVG.

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::PlotError;
use super::canvas::{Canvas, Drawn, LINE_HEIGHT, Spot, TEXT, TITLE, text_width, wrap};
use super::figure::{Figure, Layer, Mark};
use super::frame::MARKER;
use super::panel::{LOW_PANEL, SizedPanel};
use crate::render::Print;

const DEFAULT_WIDTH: i32 = 1700;
/// For a figure with a given print width, this makes the text 8 pt.
const POINTS_A_UNIT: f64 = 0.34;
const PIXELS_A_POINT: f64 = 96.0 / 72.27;
/// A page's text height divided by its width.
const PAGE_SHAPE: f64 = 1.55;
/// The height reserved on a page for the title, the legend and the note.
const SURROUNDINGS: i32 = 240;
const NARROWEST_PANEL: i32 = 320;
const MARGIN: i32 = 24;
const SWATCH: i32 = 44;

fn width_in_units(print: &Print) -> i32 {
    print.width_pt.map_or(DEFAULT_WIDTH, |points| (points / POINTS_A_UNIT) as i32)
}

/// How many rows of low panels fit a page.
pub(super) fn low_rows_a_page(print: &Print) -> usize {
    (((f64::from(width_in_units(print)) * PAGE_SHAPE) as i32 - SURROUNDINGS) / LOW_PANEL).max(1)
        as usize
}

pub(crate) fn svg(figure: &Figure, print: &Print) -> Result<String, PlotError> {
    let (width, inner) = (width_in_units(print), width_in_units(print) - 2 * MARGIN);
    let (title, notes) = print.texts(&figure.title, std::slice::from_ref(&figure.note));
    let (title, note) = (wrap(&title, TITLE, inner), wrap(&notes.join(" "), TEXT, inner));
    let legend_top = MARGIN + title.len() as i32 * LINE_HEIGHT * TITLE / TEXT + MARGIN / 2;
    let (legend, legend_height) = legend(figure, inner);

    let columns = figure.columns.min((inner / NARROWEST_PANEL).max(1) as usize);
    let panel_width = inner / columns as i32;
    let kept = figure.panels.iter().filter(|panel| columns == figure.columns || !panel.is_blank());
    let panels: Vec<_> = kept.map(|panel| SizedPanel::new(panel, panel_width)).collect();
    let mut bottom = legend_top + legend_height + MARGIN / 2;
    let mut placed = Vec::new();
    for row in panels.chunks(columns) {
        let top = bottom + row.iter().map(SizedPanel::title_height).max().unwrap_or(0);
        placed.extend(
            (0..).zip(row).map(|(column, panel)| (panel, (MARGIN + column * panel_width, top))),
        );
        bottom = top + row.iter().map(SizedPanel::body_height).max().unwrap_or(0);
    }
    let height = (bottom + note.len() as i32 * LINE_HEIGHT + MARGIN) / 2 * 2;

    let mut svg = String::new();
    {
        let canvas = Canvas(
            SVGBackend::with_string(&mut svg, (width as u32, height as u32)).into_drawing_area(),
        );
        canvas.fill([(0, 0), (width, height)], WHITE)?;
        canvas.paragraph(&title, TITLE, (MARGIN, MARGIN), HPos::Left)?;
        for (layer, lines, (x, y)) in legend {
            swatch(&canvas, layer, (MARGIN + x, legend_top + y + LINE_HEIGHT / 2))?;
            canvas.paragraph(
                &lines,
                TEXT,
                (MARGIN + x + SWATCH + MARGIN / 2, legend_top + y),
                HPos::Left,
            )?;
        }
        placed.into_iter().try_for_each(|(panel, at)| panel.draw(&canvas, at))?;
        canvas.paragraph(&note, TEXT, (MARGIN, bottom), HPos::Left)?;
        canvas.0.present().map_err(PlotError::new)?;
    }
    let pixels = print.width_pt.map_or(0.5, |points| points * PIXELS_A_POINT / f64::from(width));
    let size = |scale: f64| {
        let [across, down] = [width, height].map(|units| (f64::from(units) * scale) as f32);
        format!("width=\"{across}\" height=\"{down}\"")
    };
    Ok(svg.replacen(&size(1.0), &size(pixels), 1))
}

/// A layer, the lines of its label, and its place in the legend.
type Entry<'a> = (&'a Layer, Vec<String>, Spot);

/// Each label once, flowed into lines, and the height that takes.
fn legend(figure: &Figure, inner: i32) -> (Vec<Entry<'_>>, i32) {
    let mut entries: Vec<Entry> = Vec::new();
    let (mut x, mut y, mut height) = (0, 0, 0);
    for layer in figure.panels.iter().flat_map(|panel| &panel.layers) {
        if layer.label.is_empty() || entries.iter().any(|(known, ..)| known.label == layer.label) {
            continue;
        }
        let lines = wrap(&layer.label, TEXT, inner - 2 * SWATCH);
        let width = SWATCH + MARGIN / 2 + text_width(&layer.label, TEXT);
        if x + width > inner {
            (x, y) = (0, height);
        }
        height = height.max(y + LINE_HEIGHT * lines.len() as i32 + MARGIN / 4);
        entries.push((layer, lines, (x, y)));
        x += width + MARGIN;
    }
    (entries, height)
}

fn swatch(canvas: &Canvas, layer: &Layer, (x, y): Spot) -> Drawn {
    let across = vec![(x, y), (x + SWATCH, y)];
    match layer.mark {
        Mark::Markers(_) | Mark::Dots(_) => {
            canvas.marker((x + SWATCH - MARKER, y), MARKER, layer.pen)
        }
        Mark::Boxes(_) | Mark::Band(_) | Mark::Spans(_) => {
            canvas.fill([(x, y - 11), (x + SWATCH, y + 11)], layer.pen.colour)
        }
        Mark::Whiskers(_) => canvas.stroke(across, layer.pen.colour, 3),
        Mark::Line(_) | Mark::Verticals(_) | Mark::Horizontals(_) => canvas.line(across, layer.pen),
    }
}
