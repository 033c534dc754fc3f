//! Text and shapes on plotters' SVG back end.
//!
//! Plotters uses integer coordinates, so one unit is half a pixel at the default width.

use std::sync::Once;

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::register_font;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::PlotError;
use super::figure::{Pen, Shape};
use crate::render::printable;

pub(super) type Drawn = Result<(), PlotError>;
pub(super) type Spot = (i32, i32);

pub(super) const TEXT: i32 = 29;
pub(super) const TITLE: i32 = 38;
pub(super) const LINE_HEIGHT: i32 = 34;
const FAMILY: &str = "sans-serif";

fn font(size: i32) -> FontDesc<'static> {
    static REGISTER: Once = Once::new();
    REGISTER.call_once(|| {
        let registered = register_font(FAMILY, FontStyle::Normal, dejavu::sans::regular());
        assert!(registered.is_ok(), "the embedded font is valid");
    });
    (FAMILY, size).into_font()
}

pub(super) fn text_width(text: &str, size: i32) -> i32 {
    font(size).box_size(&printable(text)).map_or(0, |(width, _)| width as i32)
}

/// The fewest lines of `text` that each fit `width`.
pub(super) fn wrap(text: &str, size: i32, width: i32) -> Vec<String> {
    let text = printable(text);
    let lines = |columns: usize| {
        textwrap::wrap(&text, columns).into_iter().map(String::from).collect::<Vec<_>>()
    };
    let fits = |lines: &Vec<String>| lines.iter().all(|line| text_width(line, size) <= width);
    let most = (3 * width / size).max(1) as usize;
    match text.is_empty() {
        true => Vec::new(),
        false => (1..=most).rev().step_by(2).map(lines).find(fits).unwrap_or_else(|| lines(1)),
    }
}

pub(super) struct Canvas<'a>(pub DrawingArea<SVGBackend<'a>, Shift>);

impl Canvas<'_> {
    /// `at` is on the text's middle line.
    pub fn text(&self, text: &str, size: i32, at: Spot, anchor: HPos) -> Drawn {
        self.styled(text, font(size), at, anchor)
    }

    pub fn upright_text(&self, text: &str, centre: Spot) -> Drawn {
        self.styled(text, font(TEXT).transform(FontTransform::Rotate270), centre, HPos::Center)
    }

    fn styled(&self, text: &str, font: FontDesc, at: Spot, anchor: HPos) -> Drawn {
        if text.is_empty() {
            return Ok(());
        }
        let style = font.color(&Pen::INK.colour).pos(Pos::new(anchor, VPos::Center));
        self.0.draw_text(&printable(text), &style, at).map_err(PlotError::new)
    }

    /// Lines of text, down from `top`.
    pub fn paragraph(&self, lines: &[String], size: i32, (x, top): Spot, anchor: HPos) -> Drawn {
        let spacing = LINE_HEIGHT * size / TEXT;
        (0..).zip(lines).try_for_each(|(index, line)| {
            self.text(line, size, (x, top + index * spacing + spacing / 2), anchor)
        })
    }

    pub fn stroke(&self, spots: Vec<Spot>, colour: RGBColor, width: u32) -> Drawn {
        self.0.draw(&PathElement::new(spots, colour.stroke_width(width))).map_err(PlotError::new)
    }

    pub fn line(&self, spots: Vec<Spot>, pen: Pen) -> Drawn {
        match pen.dashed {
            true => self
                .0
                .draw(&plotters::element::DashedPathElement::new(
                    spots,
                    14,
                    8,
                    pen.colour.stroke_width(3),
                ))
                .map_err(PlotError::new),
            false => self.stroke(spots, pen.colour, 3),
        }
    }

    pub fn fill(&self, corners: [Spot; 2], colour: RGBColor) -> Drawn {
        self.0.draw(&Rectangle::new(corners, colour.filled())).map_err(PlotError::new)
    }

    pub fn polygon(&self, spots: Vec<Spot>, colour: RGBColor) -> Drawn {
        self.0.draw(&Polygon::new(spots, colour.filled())).map_err(PlotError::new)
    }

    pub fn marker(&self, (x, y): Spot, radius: i32, pen: Pen) -> Drawn {
        let reach = radius + radius / 3;
        match pen.shape {
            Shape::Circle => self
                .0
                .draw(&Circle::new((x, y), radius, pen.colour.filled()))
                .map_err(PlotError::new),
            Shape::Square => {
                self.fill([(x - radius, y - radius), (x + radius, y + radius)], pen.colour)
            }
            Shape::Triangle => self.polygon(
                vec![(x, y - reach), (x + reach, y + radius), (x - reach, y + radius)],
                pen.colour,
            ),
            Shape::Diamond => self.polygon(
                vec![(x, y - reach), (x + reach, y), (x, y + reach), (x - reach, y)],
                pen.colour,
            ),
        }
    }
}
