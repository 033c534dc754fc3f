//! What a figure shows, apart from how it is drawn.

use plotters::style::RGBColor;

use crate::stats::Interval;

pub(crate) type Point = (f64, f64);

/// More panels than this are too small, or too tall, to read.
pub(super) const MOST_PANELS: usize = 48;

#[derive(Clone, Debug)]
pub(crate) struct Figure {
    pub title: String,
    pub panels: Vec<Panel>,
    pub columns: usize,
    pub note: String,
}

impl Figure {
    pub fn new(
        title: impl Into<String>,
        columns: usize,
        panels: impl IntoIterator<Item = Panel>,
    ) -> Self {
        let mut panels = panels.into_iter();
        let shown: Vec<Panel> = panels.by_ref().take(MOST_PANELS).collect();
        let note = match panels.next() {
            Some(_) => format!("Only the first {MOST_PANELS} panels are drawn."),
            None => String::new(),
        };
        Self { title: title.into(), columns: columns.min(shown.len()).max(1), panels: shown, note }
    }

    /// A panel for each of several series.
    pub fn grid(title: String, panels: impl ExactSizeIterator<Item = Panel>) -> Self {
        Self::new(title, if panels.len() == 4 { 2 } else { 3 }, panels)
    }

    pub fn noted(self, note: &str) -> Self {
        Self { note: format!("{note} {}", self.note).trim().into(), ..self }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Panel {
    pub title: String,
    pub x: Axis,
    pub y: Axis,
    /// In place of a y axis: row i lies at y = i, from the top.
    pub rows: Vec<Row>,
    pub layers: Vec<Layer>,
    /// Shown in place of a chart.
    pub message: Option<String>,
    /// Half as high as others, so that many fit a page.
    pub is_low: bool,
}

/// A row's label is drawn left of the frame and its value right of it, so neither overlaps a mark.
#[derive(Clone, Debug)]
pub(crate) struct Row {
    pub label: String,
    pub value: String,
}

#[derive(Clone, Debug)]
pub(crate) struct Layer {
    /// Its name in the legend, or empty.
    pub label: String,
    pub pen: Pen,
    pub mark: Mark,
}

impl Panel {
    pub fn new(title: impl Into<String>, x: Axis, y: Axis) -> Self {
        Self { title: title.into(), x, y, ..Self::default() }
    }

    pub fn message(title: impl Into<String>, message: impl Into<String>) -> Self {
        Self { title: title.into(), message: Some(message.into()), ..Self::default() }
    }

    /// An empty panel that holds a place in a grid.
    pub fn blank() -> Self {
        Self::message("", "")
    }

    pub fn is_blank(&self) -> bool {
        self.message.as_deref() == Some("")
    }

    /// Adds a row, and returns its y.
    pub fn row(&mut self, label: impl Into<String>, value: impl Into<String>) -> f64 {
        self.rows.push(Row { label: label.into(), value: value.into() });
        (self.rows.len() - 1) as f64
    }

    pub fn add(&mut self, label: impl Into<String>, pen: Pen, mark: Mark) -> &mut Self {
        self.layers.push(Layer { label: label.into(), pen, mark });
        self
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Mark {
    /// Large markers, for estimates.
    Markers(Vec<Point>),
    /// Small markers, for samples.
    Dots(Vec<Point>),
    Line(Vec<Point>),
    /// A filled outline.
    Band(Vec<Point>),
    /// Rectangles, by opposite corners. An infinite side reaches the frame.
    Boxes(Vec<[Point; 2]>),
    /// Intervals. One that runs off the panel ends in an arrow.
    Whiskers(Vec<[Point; 2]>),
    /// Bars that fill their rows, each with as much of its name as fits inside.
    Spans(Vec<NamedSpan>),
    Verticals(Vec<f64>),
    Horizontals(Vec<f64>),
}

#[derive(Clone, Debug)]
pub(crate) struct NamedSpan {
    pub name: String,
    pub from: f64,
    pub to: f64,
    pub y: f64,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Axis {
    pub label: String,
    pub log: bool,
    pub whole_numbers: bool,
    /// Ends that are fixed, and not taken from the marks.
    pub low: Option<f64>,
    pub high: Option<f64>,
    /// Named ticks, which replace numeric ones. If two names would overlap, the earlier is shown.
    pub names: Vec<(f64, String)>,
}

impl Axis {
    pub fn linear(label: impl Into<String>) -> Self {
        Self { label: label.into(), ..Self::default() }
    }

    pub fn from_zero(label: impl Into<String>) -> Self {
        Self { low: Some(0.0), ..Self::linear(label) }
    }

    pub fn log(label: impl Into<String>) -> Self {
        Self { log: true, ..Self::linear(label) }
    }

    pub fn counting(self) -> Self {
        Self { whole_numbers: true, ..self }
    }

    pub fn between(self, low: f64, high: f64) -> Self {
        Self { low: Some(low), high: Some(high), ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Shape {
    Circle,
    Square,
    Triangle,
    Diamond,
}

/// A colour, a marker shape and a line style. The first three pens differ in lightness and shape as
/// well as hue, so they stay distinct in grey print and for colour-blind readers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Pen {
    pub colour: RGBColor,
    pub shape: Shape,
    pub dashed: bool,
}

impl Pen {
    pub const NAVY: Self = Self::new(0x14_3d_6b, Shape::Circle, false);
    pub const RUST: Self = Self::new(0xd5_5e_00, Shape::Square, true);
    pub const SKY: Self = Self::new(0x7c_c4_ee, Shape::Triangle, false);
    pub const SAND: Self = Self::new(0xf7_d9_a3, Shape::Square, false);
    pub const INK: Self = Self::new(0x22_22_22, Shape::Diamond, true);
    pub const GREY: Self = Self::new(0xb4_b4_b4, Shape::Circle, false);
    pub const SHADE: Self = Self::new(0xe3_ea_f0, Shape::Square, false);

    const fn new(rgb: u32, shape: Shape, dashed: bool) -> Self {
        let [_, red, green, blue] = rgb.to_be_bytes();
        Self { colour: RGBColor(red, green, blue), shape, dashed }
    }

    pub fn nth(index: usize) -> Self {
        let green = Self::new(0x00_9e_73, Shape::Circle, true);
        let gold = Self::new(0xe6_b8_00, Shape::Square, false);
        let pink = Self::new(0xcc_79_a7, Shape::Triangle, false);
        let pens = [Self::NAVY, Self::RUST, Self::SKY, Self::INK, gold, green, pink];
        pens[index % pens.len()]
    }
}

impl Mark {
    /// The points that the axes must reach. NaN stands for a coordinate that does not matter.
    pub fn points(&self) -> Box<dyn Iterator<Item = Point> + '_> {
        match self {
            Self::Markers(points)
            | Self::Dots(points)
            | Self::Line(points)
            | Self::Band(points) => Box::new(points.iter().copied()),
            Self::Boxes(pairs) | Self::Whiskers(pairs) => Box::new(pairs.iter().flatten().copied()),
            Self::Spans(spans) => {
                Box::new(spans.iter().flat_map(|it| [(it.from, it.y), (it.to, it.y)]))
            }
            Self::Verticals(xs) => Box::new(xs.iter().map(|&x| (x, f64::NAN))),
            Self::Horizontals(ys) => Box::new(ys.iter().map(|&y| (f64::NAN, y))),
        }
    }

    /// An interval along the row at `y`. An open end runs off the panel.
    pub fn interval(y: f64, interval: Interval) -> Self {
        let ends =
            [interval.low.unwrap_or(f64::NEG_INFINITY), interval.high.unwrap_or(f64::INFINITY)];
        Self::Whiskers(Vec::from_iter(
            (interval != Interval::OPEN).then(|| ends.map(|end| (end, y))),
        ))
    }

    /// A bar along the row at `y`.
    pub fn bar(y: f64, from: f64, to: f64) -> Self {
        Self::Boxes(vec![[(from, y - 0.33), (to, y + 0.33)]])
    }
}
