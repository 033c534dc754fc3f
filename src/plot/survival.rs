//! The survival function: the proportion of calls that take longer than a time, observed and
//! predicted.

use super::figure::Point;
use super::samples::sample_axis;
use super::{Axis, Figure, Mark, Panel, Pen};
use crate::analysis::deadline::{SeriesDeadline, TailQuantile};
use crate::model::Series;
use crate::render::{Scale, labelled};
use crate::stats::sorted;

pub(crate) fn survival<'a>(
    rows: impl IntoIterator<Item = (&'a Series, &'a SeriesDeadline)>,
) -> Figure {
    let rows = Vec::from_iter(rows);
    let title =
        labelled("Calls that take this long or longer", rows.iter().map(|row| row.0.origin));
    Figure::grid(title, rows.into_iter().map(|(series, row)| panel(series, row))).noted(
        "Whiskers are exact 95% intervals of the sample's quantiles; an arrow marks an open one.",
    )
}

fn panel(series: &Series, row: &SeriesDeadline) -> Panel {
    let values = sorted(&series.values);
    let typical = row.marks.first().map_or(row.sample_mean, |median| median.value);
    let (n, scale) = (values.len() as f64, Scale::new(series.unit, typical));
    let seen = values
        .iter()
        .enumerate()
        .map(|(below, value)| (value / scale.divisor, 1.0 - below as f64 / n));
    let curve = |points: &[(f64, f64)]| -> Vec<Point> {
        points.iter().map(|&(time, share)| (time / scale.divisor, share)).collect()
    };
    let [low, predicted, high] = row.survival.each_ref().map(|points| curve(points));

    let title = format!("{}, n = {n}", series.name());
    let mut panel = Panel::new(
        title,
        Axis::linear(sample_axis(series.unit, scale)),
        Axis::log("share of calls"),
    );
    panel.add("samples", Pen::SKY, Mark::Dots(seen.collect()));
    if !predicted.is_empty() {
        let outline = low.into_iter().chain(high.into_iter().rev());
        panel.add("fitted model", Pen::NAVY, Mark::Line(predicted));
        panel.add("its interval", Pen::SHADE, Mark::Band(outline.collect()));
    }
    if !row.loop_survival.is_empty() {
        panel.add("loop alone", Pen::INK, Mark::Line(curve(&row.loop_survival)));
    }
    let deadlines =
        row.prediction.deadlines.iter().map(|one| (one.value / scale.divisor, one.miss));
    if !row.prediction.deadlines.is_empty() {
        panel.add("deadline", Pen::nth(5), Mark::Markers(deadlines.collect()));
    }
    for &TailQuantile { q, ci, .. } in &row.marks {
        let whisker = Mark::interval(1.0 - q, ci.map(|end| end / scale.divisor));
        panel.add("interval of a quantile", Pen::RUST, whisker);
    }
    panel
}
