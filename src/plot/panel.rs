//! Draws one panel. Every label is measured first and given room, so none overlaps or is cut.

use plotters::style::RGBColor;
use plotters::style::text_anchor::HPos;

use super::axis::FittedAxis;
use super::canvas::{Canvas, Drawn, LINE_HEIGHT, Spot, TEXT, text_width, wrap};
use super::figure::{Panel, Pen};
use super::frame::Frame;

const GRID: RGBColor = RGBColor(0xe0, 0xe0, 0xe0);
const FRAME: RGBColor = RGBColor(0x66, 0x66, 0x66);
const GAP: i32 = 14;
const LOW_FRAME: i32 = 140;
/// The height of a low panel with a title of one line and no label below.
pub(super) const LOW_PANEL: i32 = LOW_FRAME + 2 * LINE_HEIGHT + 4 * GAP;

/// A panel, measured for a width.
pub(super) struct SizedPanel<'a> {
    panel: &'a Panel,
    width: i32,
    title: Vec<String>,
    row_labels: Vec<Vec<String>>,
    x_label: Vec<String>,
    y_label: Vec<String>,
    y_ticks: Vec<(f64, String)>,
    x: FittedAxis,
    y: FittedAxis,
    /// The room on each side of the frame, and the frame's height.
    left: i32,
    right: i32,
    frame_height: i32,
}

impl<'a> SizedPanel<'a> {
    pub fn new(panel: &'a Panel, width: i32) -> Self {
        let points = || panel.layers.iter().flat_map(|layer| layer.mark.points());
        let row_labels: Vec<_> =
            panel.rows.iter().map(|row| wrap(&row.label, TEXT, width * 2 / 5)).collect();
        let row_height =
            LINE_HEIGHT * row_labels.iter().map(Vec::len).max().unwrap_or(1).max(1) as i32 + GAP;
        let (y, frame_height) = match panel.rows.len() {
            0 => (
                FittedAxis::new(&panel.y, points().map(|point| point.1)),
                if panel.is_low { LOW_FRAME } else { (width * 9 / 20).clamp(280, 620) },
            ),
            rows => (FittedAxis::rows(rows), row_height * rows as i32 + GAP),
        };
        let y_ticks =
            if panel.rows.is_empty() { y.ticks((frame_height / 55) as usize) } else { Vec::new() };
        let y_label = wrap(&panel.y.label, TEXT, frame_height);
        let widest = |texts: &mut dyn Iterator<Item = &String>| {
            texts.map(|text| text_width(text, TEXT)).max().unwrap_or(0)
        };
        let labels =
            widest(&mut y_ticks.iter().map(|tick| &tick.1).chain(row_labels.iter().flatten()));
        let left = LINE_HEIGHT * y_label.len() as i32 + labels + 2 * GAP;
        let right = widest(&mut panel.rows.iter().map(|row| &row.value)).max(GAP) + 2 * GAP;
        Self {
            panel,
            width,
            title: wrap(&panel.title, TEXT, width - 2 * GAP),
            x_label: wrap(
                panel.message.as_ref().unwrap_or(&panel.x.label),
                TEXT,
                width - left - right,
            ),
            x: FittedAxis::new(&panel.x, points().map(|point| point.0)),
            row_labels,
            y_label,
            y_ticks,
            y,
            left,
            right,
            frame_height: if panel.message.is_some() { 0 } else { frame_height },
        }
    }

    pub fn title_height(&self) -> i32 {
        LINE_HEIGHT * self.title.len() as i32 + GAP
    }

    pub fn body_height(&self) -> i32 {
        self.frame_height + LINE_HEIGHT * (1 + self.x_label.len() as i32) + 3 * GAP
    }

    /// `top` is that of the frame; the title stands above it.
    pub fn draw(&self, canvas: &Canvas, (edge, top): Spot) -> Drawn {
        canvas.paragraph(
            &self.title,
            TEXT,
            (edge + self.width / 2, top - self.title_height()),
            HPos::Center,
        )?;
        let frame = Frame {
            x: &self.x,
            y: &self.y,
            left: edge + self.left,
            right: edge + self.width - self.right,
            top,
            bottom: top + self.frame_height,
        };
        let label_top =
            frame.bottom + if self.panel.message.is_some() { 0 } else { LINE_HEIGHT + GAP };
        canvas.paragraph(
            &self.x_label,
            TEXT,
            ((frame.left + frame.right) / 2, label_top),
            HPos::Center,
        )?;
        if self.panel.message.is_some() {
            return Ok(());
        }
        let (shading, marks): (Vec<_>, Vec<_>) =
            self.panel.layers.iter().partition(|layer| layer.pen == Pen::SHADE);
        shading.into_iter().try_for_each(|layer| frame.layer(canvas, layer))?;
        self.draw_x_ticks(canvas, &frame, edge)?;
        self.draw_y_side(canvas, &frame, edge)?;
        marks.into_iter().try_for_each(|layer| frame.layer(canvas, layer))?;
        canvas.stroke(
            vec![(frame.left, top), (frame.left, frame.bottom), (frame.right, frame.bottom)],
            FRAME,
            2,
        )
    }

    fn draw_x_ticks(&self, canvas: &Canvas, frame: &Frame, edge: i32) -> Drawn {
        let span = frame.right - frame.left;
        let widest =
            self.x.ticks(8).iter().map(|tick| text_width(&tick.1, TEXT)).max().unwrap_or(0);
        let names = &self.panel.x.names;
        let round = || self.x.ticks((span / (widest + 3 * GAP)).min(10) as usize);
        let mut taken: Vec<(i32, i32)> = Vec::new();
        for (value, label) in if names.is_empty() { round() } else { names.clone() } {
            let (x, half) = (frame.spot((value, 0.0)).0, text_width(&label, TEXT) / 2);
            // A name may be shifted to fit the panel. A number is shown only at its exact position.
            let centre = x.max(edge + half).min(edge + self.width - half - GAP / 2);
            let is_free =
                taken.iter().all(|&(at, reach)| (at - centre).abs() >= reach + half + GAP);
            let is_shown = is_free && centre - half >= edge && (centre == x || !names.is_empty());
            if is_shown || names.is_empty() {
                canvas.stroke(vec![(x, frame.top), (x, frame.bottom + GAP / 2)], GRID, 2)?;
            }
            if is_shown {
                let y = frame.bottom + GAP / 2 + LINE_HEIGHT / 2;
                canvas.text(&label, TEXT, (centre, y), HPos::Center)?;
                taken.push((centre, half));
            }
        }
        Ok(())
    }

    fn draw_y_side(&self, canvas: &Canvas, frame: &Frame, edge: i32) -> Drawn {
        for (index, line) in (0..).zip(&self.y_label) {
            canvas.upright_text(
                line,
                (edge + index * LINE_HEIGHT + LINE_HEIGHT / 2, (frame.top + frame.bottom) / 2),
            )?;
        }
        let mut free_below = i32::MAX;
        for (value, label) in &self.y_ticks {
            let y = frame.spot((0.0, *value)).1;
            canvas.stroke(vec![(frame.left - GAP / 2, y), (frame.right, y)], GRID, 2)?;
            if y <= free_below {
                canvas.text(label, TEXT, (frame.left - GAP, y), HPos::Right)?;
                free_below = y - LINE_HEIGHT;
            }
        }
        for (index, (row, lines)) in self.panel.rows.iter().zip(&self.row_labels).enumerate() {
            let y = frame.spot((0.0, index as f64)).1;
            canvas.paragraph(
                lines,
                TEXT,
                (frame.left - GAP, y - LINE_HEIGHT * lines.len() as i32 / 2),
                HPos::Right,
            )?;
            canvas.text(&row.value, TEXT, (edge + self.width - GAP / 2, y), HPos::Right)?;
        }
        Ok(())
    }
}
