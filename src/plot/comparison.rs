//! A forest plot: each series' change with its interval, against the margin.

use super::{Axis, Figure, Mark, Panel, Pen};
use crate::analysis::compare::Comparison;
use crate::render::{Cell, labelled};
use crate::stats::{Interval, Verdict, sorted};

const MOST_ROWS: usize = 200;

struct PlottedChange {
    name: String,
    change: Option<f64>,
    interval: Interval,
    verdict: Verdict,
    margin: f64,
}

pub(crate) fn intervals(comparison: &Comparison) -> Figure {
    let mut rows = Vec::new();
    for row in comparison.series.iter().take(MOST_ROWS) {
        rows.push(PlottedChange {
            name: format!("{}{}", row.name, if row.raw.is_some() { "*" } else { "" }),
            change: row.diff_pct,
            interval: row.ratio_ci.as_percent(),
            verdict: row.verdict,
            margin: row.margin_pct,
        });
    }
    // The axis does not stretch to fit a few very wide intervals, which would shrink the margin to
    // a line.
    let reaches = rows
        .iter()
        .filter_map(|row| row.interval.bounds().or(row.change.zip(row.change)))
        .map(|(low, high)| low.abs().max(high.abs()));
    let margin =
        rows.iter().map(|row| row.margin).reduce(f64::max).unwrap_or(comparison.margin_pct);
    let is_common = rows.iter().all(|row| row.margin == margin);
    let reaches = sorted(&reaches.chain([margin]).collect::<Vec<_>>());
    let reach = 1.1
        * reaches[reaches.len() - 1]
            .min(3.0 * reaches[(3 * reaches.len()).div_ceil(4) - 1])
            .max(1.5 * margin);

    let label = format!("change in the mean (%), with its {}", comparison.interval_label());
    let mut panel = Panel::new("", Axis::linear(label).between(-reach, reach), Axis::default());
    let place = |row: &PlottedChange| {
        let shown = format!("{}%", Cell::change(row.change, row.interval).0.shown());
        panel.row(row.name.clone(), row.change.map_or("-".into(), |_| shown))
    };
    let places = Vec::from_iter(rows.iter().map(place));
    let (name, band) = if is_common {
        (
            format!("margin, ±{margin}%"),
            vec![[(-margin, f64::NEG_INFINITY), (margin, f64::INFINITY)]],
        )
    } else {
        let own =
            |(row, y): (&PlottedChange, &f64)| [(-row.margin, y - 0.5), (row.margin, y + 0.5)];
        ("margin".into(), rows.iter().zip(&places).map(own).collect())
    };
    panel.add(name, Pen::SHADE, Mark::Boxes(band)).add("", Pen::GREY, Mark::Verticals(vec![0.0]));
    for (PlottedChange { change, interval, verdict, .. }, y) in rows.into_iter().zip(places) {
        let pen = match verdict {
            Verdict::Equivalent => Pen::NAVY,
            Verdict::Different if change > Some(0.0) => Pen::RUST,
            Verdict::Different => Pen::INK,
            Verdict::Inconclusive => Pen::SKY,
        };
        panel.add("", pen, Mark::interval(y, interval));
        panel.add(
            verdict.word(change.map(|percent| 1.0 + percent / 100.0)),
            pen,
            Mark::Markers(change.map(|change| (change, y)).into_iter().collect()),
        );
    }
    let title = labelled("New against base", comparison.origins());
    let cut = match comparison.series.len() > MOST_ROWS {
        true => format!(" Only the first {MOST_ROWS} series are drawn."),
        false => String::new(),
    };
    let signing = match comparison.series.iter().any(|row| row.raw.is_some()) {
        true => " * The time expected at a common number of attempts.",
        false => "",
    };
    Figure::new(title, 1, [panel])
        .noted(&format!("An arrow marks an interval that runs off the axis.{signing}{cut}"))
}
