//! Draws marks inside a panel's axes.

use std::collections::HashSet;

use plotters::style::text_anchor::HPos;

use super::axis::FittedAxis;
use super::canvas::{Canvas, Drawn, Spot, text_width};
use super::figure::{Layer, Mark, NamedSpan, Pen, Point};

pub(super) const MARKER: i32 = 8;
const DOT: i32 = 4;

pub(super) struct Frame<'a> {
    pub x: &'a FittedAxis,
    pub y: &'a FittedAxis,
    pub left: i32,
    pub right: i32,
    pub top: i32,
    pub bottom: i32,
}

impl Frame<'_> {
    /// The nearest spot inside the frame.
    pub fn spot(&self, (x, y): Point) -> Spot {
        let along = |share: f64, from: i32, to: i32| {
            from + (share.clamp(0.0, 1.0) * f64::from(to - from)).round() as i32
        };
        (
            along(self.x.share(x), self.left, self.right),
            along(self.y.share(y), self.bottom, self.top),
        )
    }

    fn holds(&self, (x, y): Point) -> bool {
        [self.x.share(x), self.y.share(y)].iter().all(|share| (-1e-9..=1.0 + 1e-9).contains(share))
    }

    pub fn layer(&self, canvas: &Canvas, Layer { pen, mark, .. }: &Layer) -> Drawn {
        let inside = |points: &[Point]| {
            points
                .iter()
                .filter(|&&point| self.holds(point))
                .map(|&point| self.spot(point))
                .collect::<Vec<_>>()
        };
        let rule = |ends: [Spot; 2]| match *pen == Pen::GREY {
            true => canvas.stroke(ends.to_vec(), pen.colour, 1),
            false => canvas.line(ends.to_vec(), *pen),
        };
        match mark {
            Mark::Markers(points) => {
                inside(points).into_iter().try_for_each(|spot| canvas.marker(spot, MARKER, *pen))
            }
            Mark::Dots(points) => {
                // Dots that would hide each other are drawn once, which bounds the file's size.
                let mut taken = HashSet::new();
                let mut visible = inside(points)
                    .into_iter()
                    .filter(|(x, y)| taken.insert((x / (DOT + 1), y / (DOT + 1))));
                visible.try_for_each(|spot| canvas.marker(spot, DOT, *pen))
            }
            Mark::Line(points) => {
                let mut spots = inside(points);
                spots.dedup();
                canvas.line(spots, *pen)
            }
            Mark::Band(outline) => {
                canvas.polygon(outline.iter().map(|&point| self.spot(point)).collect(), pen.colour)
            }
            Mark::Boxes(boxes) => boxes.iter().try_for_each(|corners| {
                let [(x0, y0), (x1, y1)] = corners.map(|corner| self.spot(corner));
                canvas.fill([(x0.min(x1), y0.min(y1)), (x0.max(x1), y0.max(y1))], pen.colour)
            }),
            Mark::Whiskers(whiskers) => {
                whiskers.iter().try_for_each(|&ends| self.whisker(canvas, ends, *pen))
            }
            Mark::Spans(spans) => spans.iter().try_for_each(|span| self.span(canvas, span, *pen)),
            Mark::Verticals(xs) => xs
                .iter()
                .map(|&x| self.spot((x, 0.0)).0)
                .try_for_each(|x| rule([(x, self.top), (x, self.bottom)])),
            Mark::Horizontals(ys) => ys
                .iter()
                .map(|&y| self.spot((0.0, y)).1)
                .try_for_each(|y| rule([(self.left, y), (self.right, y)])),
        }
    }

    fn span(&self, canvas: &Canvas, span: &NamedSpan, pen: Pen) -> Drawn {
        const SIZE: i32 = 23;
        const MARGIN: i32 = 5;
        let (left, top) = self.spot((span.from, span.y - 0.46));
        let (right, bottom) = self.spot((span.to, span.y + 0.46));
        canvas.fill([(left + 1, top), ((right - 1).max(left + 2), bottom)], pen.colour)?;
        let ends = span.name.char_indices().map(|(end, _)| end).skip(4);
        let cuts =
            Vec::from_iter(ends).into_iter().rev().map(|end| format!("{}…", &span.name[..end]));
        let fits = |text: &String| text_width(text, SIZE) <= right - left - 2 * MARGIN;
        let text = [span.name.clone()].into_iter().chain(cuts).find(fits).unwrap_or_default();
        canvas.text(&text, SIZE, (left + MARGIN, (top + bottom) / 2), HPos::Left)
    }

    fn whisker(&self, canvas: &Canvas, ends: [Point; 2], pen: Pen) -> Drawn {
        canvas.stroke(ends.map(|end| self.spot(end)).to_vec(), pen.colour, 3)?;
        let is_level = ends[0].1 == ends[1].1;
        for end in ends {
            let (x, y) = self.spot(end);
            match (self.holds(end), is_level) {
                (true, true) => {
                    canvas.stroke(vec![(x, y - MARKER), (x, y + MARKER)], pen.colour, 3)?
                }
                (true, false) => {
                    canvas.stroke(vec![(x - MARKER, y), (x + MARKER, y)], pen.colour, 3)?
                }
                (false, true) => {
                    let back = if x == self.left { x + 2 * MARKER } else { x - 2 * MARKER };
                    canvas.polygon(
                        vec![(x, y), (back, y - MARKER), (back, y + MARKER)],
                        pen.colour,
                    )?;
                }
                (false, false) => {}
            }
        }
        Ok(())
    }
}
