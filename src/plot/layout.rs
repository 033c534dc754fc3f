//! A figure's title, legend, grid of panels and note, as SVG.

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::PlotError;
use super::canvas::{Canvas, Drawn, LINE_HEIGHT, Spot, TEXT, TITLE, text_width, wrap};
use super::figure::{Figure, Layer, Mark};
use super::frame::MARKER;
use super::panel::SizedPanel;

const WIDTH: i32 = 1700;
const MARGIN: i32 = 24;
const INNER: i32 = WIDTH - 2 * MARGIN;
const SWATCH: i32 = 44;

pub(super) fn svg(figure: &Figure) -> Result<String, PlotError> {
    let (title, note) = (wrap(&figure.title, TITLE, INNER), wrap(&figure.note, TEXT, INNER));
    let legend_top = MARGIN + title.len() as i32 * LINE_HEIGHT * TITLE / TEXT + MARGIN / 2;
    let (legend, legend_height) = legend(figure);

    let panel_width = INNER / figure.columns as i32;
    let panels: Vec<_> =
        figure.panels.iter().map(|panel| SizedPanel::new(panel, panel_width)).collect();
    let mut bottom = legend_top + legend_height + MARGIN / 2;
    let mut placed = Vec::new();
    for row in panels.chunks(figure.columns) {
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
            SVGBackend::with_string(&mut svg, (WIDTH as u32, height as u32)).into_drawing_area(),
        );
        canvas.fill([(0, 0), (WIDTH, height)], WHITE)?;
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
    let size =
        |divisor: i32| format!("width=\"{}\" height=\"{}\"", WIDTH / divisor, height / divisor);
    Ok(svg.replacen(&size(1), &size(2), 1))
}

/// A layer, the lines of its label, and its place in the legend.
type Entry<'a> = (&'a Layer, Vec<String>, Spot);

/// Each label once, flowed into lines, and the height that takes.
fn legend(figure: &Figure) -> (Vec<Entry<'_>>, i32) {
    let mut entries: Vec<Entry> = Vec::new();
    let (mut x, mut y, mut height) = (0, 0, 0);
    for layer in figure.panels.iter().flat_map(|panel| &panel.layers) {
        if layer.label.is_empty() || entries.iter().any(|(known, ..)| known.label == layer.label) {
            continue;
        }
        let lines = wrap(&layer.label, TEXT, INNER - 2 * SWATCH);
        let width = SWATCH + MARGIN / 2 + text_width(&layer.label, TEXT);
        if x + width > INNER {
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
        Mark::Boxes(_) => canvas.fill([(x, y - 11), (x + SWATCH, y + 11)], layer.pen.colour),
        Mark::Whiskers(_) => canvas.stroke(across, layer.pen.colour, 3),
        Mark::Line(_) | Mark::Verticals(_) | Mark::Horizontals(_) => canvas.line(across, layer.pen),
    }
}
