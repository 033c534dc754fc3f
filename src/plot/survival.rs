//! The share of samples that take longer than a time: seen, and predicted.

use super::figure::Point;
use super::samples::sample_axis;
use super::{Axis, Figure, Mark, Panel, Pen};
use crate::model::Series;
use crate::stats::{quantile, sorted};
use crate::table::{Scale, labelled};

/// How far below one sample's share the model is followed.
const EXTRAPOLATION: f64 = 100.0;

/// `models` holds each series' predicted (time, share slower), or nothing after an abstention.
pub(crate) fn survival<'a>(
    series: &[&Series],
    models: impl ExactSizeIterator<Item = &'a [Point]>,
) -> Figure {
    let title =
        labelled("Calls that take this long or longer", series.iter().map(|series| series.origin));
    Figure::grid(title, series.iter().zip(models).map(|(series, model)| panel(series, model)))
        .noted(
            "Whiskers are exact 95% intervals of the sample's quantiles; an arrow marks an open \
             one.",
        )
}

fn panel(series: &Series, model: &[Point]) -> Panel {
    let values = sorted(&series.values);
    let (n, scale) =
        (values.len() as f64, Scale::new(series.unit, quantile::nearest_rank(&values, 0.5)));
    let seen = values
        .iter()
        .enumerate()
        .map(|(below, value)| (value / scale.divisor, 1.0 - below as f64 / n));
    let predicted: Vec<Point> = model
        .iter()
        .filter(|point| point.1 >= 1.0 / (n * EXTRAPOLATION))
        .map(|&(time, share)| (time / scale.divisor, share))
        .collect();
    let whisker = |q: f64| {
        let interval = quantile::exact_interval(&values, q, 0.95);
        [interval.low.unwrap_or(f64::NEG_INFINITY), interval.high.unwrap_or(f64::INFINITY)]
            .map(|end| (end / scale.divisor, 1.0 - q))
    };
    let within_reach = [0.5, 0.9, 0.99, 0.999, 0.9999].into_iter().filter(|q| (1.0 - q) * n > 0.99);

    let title = format!("{}, n = {n}", series.name());
    let mut panel = Panel::new(
        title,
        Axis::linear(sample_axis(series.unit, scale)),
        Axis::log("share of calls"),
    );
    panel.add("samples", Pen::SKY, Mark::Dots(seen.collect()));
    if !predicted.is_empty() {
        panel.add("fitted model", Pen::NAVY, Mark::Line(predicted));
    }
    panel.add(
        "interval of a quantile",
        Pen::RUST,
        Mark::Whiskers(within_reach.map(whisker).collect()),
    );
    panel
}
