//! Each series along its label: the points, the fitted levels and the changes.

use super::samples::sample_axis;
use super::{Axis, Figure, Mark, Panel, Pen};
use crate::analysis::history::{ChangePoint, History, SeriesHistory};
use crate::render::{Scale, labelled, short_name};

/// More intervals than this would hide the points.
const MOST_WHISKERS: usize = 60;
/// Values that span more than this factor get a log axis.
const WIDE_SPAN: f64 = 3.0;

pub(crate) fn history(history: &History) -> Figure {
    let title = labelled(&format!("History by {}", history.along), history.origins());
    let panels = history.series.iter().map(|series| panel(series, &history.along));
    Figure::new(title, 2, panels).noted("The largest steps are named, as far as there is room.")
}

fn panel(series: &SeriesHistory, along: &str) -> Panel {
    let points = &series.points;
    let values = || points.iter().map(|point| point.value);
    let (low, high) = (values().fold(f64::MAX, f64::min), values().fold(0.0, f64::max));
    let scale = Scale::new(series.unit, low);
    let spot = |index: usize, value: f64| (index as f64, value / scale.divisor);

    let mut steps = Vec::from_iter(&series.changes);
    let size = |step: &ChangePoint| step.size.ratio.map_or(0.0, |ratio| ratio.ln().abs());
    steps.sort_by(|a, b| size(b).total_cmp(&size(a)));
    let named = steps.iter().map(|step| step.index).chain([0, points.len() - 1]);
    let names = named.map(|index| (index as f64, short_name(&points[index].at).into())).collect();
    let y = if low > 0.0 && high > WIDE_SPAN * low { Axis::log } else { Axis::linear };
    let overall = series.overall.percent().map(|change| format!(", {change:+.1}% overall"));
    let mut panel = Panel::new(
        format!("{}{}", series.name, overall.unwrap_or_default()),
        Axis { names, ..Axis::linear(along) },
        y(sample_axis(series.unit, scale)),
    );
    let numbered = || points.iter().enumerate();
    let whiskers =
        numbered().filter(|_| points.len() <= MOST_WHISKERS).filter_map(|(at, point)| {
            point.ci.bounds().map(|(low, high)| [spot(at, low), spot(at, high)])
        });
    let levels = numbered().filter_map(|(at, point)| Some(spot(at, point.level?)));
    panel
        .add("", Pen::GREY, Mark::Whiskers(whiskers.collect()))
        .add(
            "point",
            Pen::SKY,
            Mark::Dots(numbered().map(|(at, own)| spot(at, own.value)).collect()),
        )
        .add("level", Pen::NAVY, Mark::Line(levels.collect()));
    for (label, pen, is_slower) in [("slower", Pen::RUST, true), ("faster", Pen::INK, false)] {
        let own = steps.iter().filter(|step| (step.size.ratio > Some(1.0)) == is_slower);
        let marks = Vec::from_iter(own.map(|step| spot(step.index, points[step.index].value)));
        if !marks.is_empty() {
            panel.add(label, pen, Mark::Markers(marks));
        }
    }
    panel
}
