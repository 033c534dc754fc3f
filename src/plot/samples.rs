//! Figures of the samples themselves.

use super::{Axis, Figure, Mark, Panel, Pen};
use crate::analysis::summary::Statistics;
use crate::model::{Series, Unit};
use crate::stats::sorted;
use crate::table::{Scale, labelled};

/// The label of an axis that shows samples.
pub(super) fn sample_axis(unit: Unit, scale: Scale) -> String {
    scale.axis(if unit == Unit::Unknown { "value" } else { "time" })
}

fn per_series<'a>(
    title: &str,
    series: impl IntoIterator<Item = (&'a Series, &'a Statistics)>,
    panel: fn(&Series, &Statistics) -> Panel,
) -> Figure {
    let series = Vec::from_iter(series);
    let title = labelled(title, series.iter().map(|(series, _)| series.origin));
    Figure::grid(title, series.into_iter().map(|(series, statistics)| panel(series, statistics)))
}

pub(crate) fn distributions<'a>(
    series: impl IntoIterator<Item = (&'a Series, &'a Statistics)>,
) -> Figure {
    per_series("Distribution of times", series, histogram)
}

fn histogram(series: &Series, &Statistics { mean, p99, .. }: &Statistics) -> Panel {
    let values = sorted(&series.values);
    let (low, span) = (values[0], values[values.len() - 1] - values[0]);
    let mut width = span / (2.0 * (values.len() as f64).sqrt()).clamp(8.0, 80.0);
    let mut start = low;
    if span == 0.0 || values.iter().all(|value| value.fract() == 0.0) {
        // Bins of whole ticks, or some would hold one more tick than their neighbours.
        (width, start) = (width.ceil().max(1.0), low - 0.5);
    }
    let scale = Scale::new(series.unit, mean);
    let bin_of = |value: &f64| ((value - start) / width).floor();
    let bar = |run: &[f64]| {
        let edge = |offset: f64| (start + (bin_of(&run[0]) + offset) * width) / scale.divisor;
        [(edge(0.04), 0.0), (edge(0.96), run.len() as f64)]
    };
    let title = format!("{}, n = {}", series.name(), values.len());
    let mut panel = Panel::new(
        title,
        Axis::linear(sample_axis(series.unit, scale)),
        Axis::from_zero("samples").counting(),
    );
    panel
        .add(
            "samples",
            Pen::SKY,
            Mark::Boxes(values.chunk_by(|a, b| bin_of(a) == bin_of(b)).map(bar).collect()),
        )
        .add("mean", Pen::NAVY, Mark::Verticals(vec![mean / scale.divisor]))
        .add("p99", Pen::RUST, Mark::Verticals(vec![p99 / scale.divisor]));
    panel
}

pub(crate) fn run_order<'a>(
    series: impl IntoIterator<Item = (&'a Series, &'a Statistics)>,
) -> Figure {
    per_series("Time by run order", series, |series, &Statistics { median, .. }| {
        let scale = Scale::new(series.unit, median);
        let points = series
            .values
            .iter()
            .enumerate()
            .map(|(index, value)| (index as f64 + 1.0, value / scale.divisor));
        let mut panel = Panel::new(
            series.name(),
            Axis::linear("run").counting(),
            Axis::linear(sample_axis(series.unit, scale)),
        );
        panel.add("sample", Pen::NAVY, Mark::Dots(points.collect())).add(
            "median",
            Pen::RUST,
            Mark::Horizontals(vec![median / scale.divisor]),
        );
        panel
    })
}
