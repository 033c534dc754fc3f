//! Figures of the samples themselves.

use std::collections::HashMap;

use super::figure::MOST_PANELS;
use super::layout::low_rows_a_page;
use super::{Axis, Figure, Mark, Panel, Pen};
use crate::analysis::summary::Statistics;
use crate::model::{Series, Unit};
use crate::render::{Print, Scale, labelled};
use crate::stats::sorted;

/// The label of an axis that shows samples.
pub(super) fn sample_axis(unit: Unit, scale: Scale) -> String {
    scale.axis(if unit == Unit::Unknown { "value" } else { "time" })
}

pub(crate) fn distributions<'a>(
    series: impl IntoIterator<Item = (&'a Series, &'a Statistics)>,
) -> Figure {
    let series = Vec::from_iter(series);
    let title = labelled("Distribution of times", series.iter().map(|(series, _)| series.origin));
    Figure::grid(title, series.into_iter().map(|(series, own)| histogram(series, own)))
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
        .add("p99", Pen::RUST, Mark::Verticals(Vec::from_iter(p99.map(|p99| p99 / scale.divisor))));
    panel
}

const RUN_ORDER: &str = "Time by run order";
const RUN_ORDER_COLUMNS: usize = 3;

/// A place in the grid, which may be empty. Only those that are shown get a panel.
type GridPlace<'a> = Option<(&'a Series, &'a Statistics)>;

/// Each scheme starts a row.
fn rows_by_scheme<'a>(series: &[(&'a Series, &'a Statistics)]) -> Vec<GridPlace<'a>> {
    let (mut indices, mut schemes) = (HashMap::new(), Vec::<Vec<GridPlace>>::new());
    for &(series, statistics) in series {
        let scheme = series.qualified(series.labels.scheme());
        let index = *indices.entry(scheme).or_insert(schemes.len());
        schemes.resize(indices.len(), Vec::new());
        schemes[index].push(Some((series, statistics)));
    }
    for places in &mut schemes {
        places.resize(places.len().next_multiple_of(RUN_ORDER_COLUMNS), None);
    }
    schemes.concat()
}

fn run_order_figure(title: &str, places: &[GridPlace]) -> Figure {
    let used = places.iter().rposition(Option::is_some).map_or(0, |last| last + 1);
    let panels = places[..used].iter().map(|place| match place {
        Some((series, statistics)) => in_order(series, statistics.median),
        None => Panel::blank(),
    });
    Figure::new(title, RUN_ORDER_COLUMNS, panels)
        .noted("Each panel has its runs from left to right.")
}

pub(crate) fn run_order(series: &[(&Series, &Statistics)]) -> Figure {
    let title = labelled(RUN_ORDER, series.iter().map(|(series, _)| series.origin));
    run_order_figure(&title, &rows_by_scheme(series))
}

/// The same figure, split into pages. The titles do not say whether the data are emulated or
/// simulated.
pub(crate) fn run_order_pages(series: &[(&Series, &Statistics)], print: &Print) -> Vec<Figure> {
    const MOST_PAGES: usize = 6;
    let places = rows_by_scheme(series);
    let pages = places.chunks((RUN_ORDER_COLUMNS * low_rows_a_page(print)).min(MOST_PANELS));
    let is_cut = pages.len() > MOST_PAGES;
    let mut pages =
        Vec::from_iter(pages.take(MOST_PAGES).map(|page| run_order_figure(RUN_ORDER, page)));
    let last = pages.pop_if(|_| is_cut);
    pages.extend(
        last.map(|last| last.noted(&format!("Only the first {MOST_PAGES} pages are drawn."))),
    );
    pages
}

fn in_order(series: &Series, median: f64) -> Panel {
    let scale = Scale::new(series.unit, median);
    let points =
        series.values.iter().zip(1..).map(|(value, run)| (f64::from(run), value / scale.divisor));
    let mut panel =
        Panel::new(series.name(), Axis::linear("").counting(), Axis::linear(scale.label));
    panel.is_low = true;
    panel.add("sample", Pen::NAVY, Mark::Dots(points.collect()));
    panel.add("median", Pen::RUST, Mark::Horizontals(vec![median / scale.divisor]));
    panel
}
