//! For each pair of classes: their two distributions, and each test's |z| against the number of
//! calls.

use super::samples::sample_axis;
use super::{Axis, Figure, Mark, Panel, Pen};
use crate::analysis::leak::{LeakResult, SeriesLeak};
use crate::render::{Scale, labelled};
use crate::stats::sorted;

/// A distribution is drawn through this many quantiles.
const STEPS: usize = 200;

pub(crate) fn leaks(result: &LeakResult) -> Figure {
    let panels = |series| [distributions(series), evidence(series, result.critical_z)];
    Figure::new(
        labelled("Timing leaks", result.origins()),
        2,
        result.series.iter().flat_map(panels),
    )
    .noted("Distributions lack 0.25% at each end. The threshold holds for the last point only.")
}

fn distributions(series: &SeriesLeak) -> Panel {
    let first_try = if series.first_try_n.is_some() { ", first try" } else { "" };
    let title = format!("{}{first_try}", series.name);
    let Some(&typical) = series.drawn[0].first() else {
        return Panel::message(title, "Too few samples to draw.");
    };
    let scale = Scale::new(series.unit, typical);
    let (x, y) = (Axis::linear(sample_axis(series.unit, scale)), "calls at or below (%)");
    let mut panel = Panel::new(title, x, Axis::linear(y).between(0.0, 100.0));
    for (index, (class, times)) in series.classes.iter().zip(&series.drawn).enumerate() {
        let times = sorted(times);
        let point = |step: usize| {
            let share = (step as f64 + 0.5) / STEPS as f64;
            (times[(share * times.len() as f64) as usize] / scale.divisor, 100.0 * share)
        };
        panel.add(class, Pen::nth(index), Mark::Line((0..STEPS).map(point).collect()));
    }
    panel
}

fn evidence(series: &SeriesLeak, critical_z: f64) -> Panel {
    let title = series.verdict.word();
    if series.tests.is_empty() {
        return Panel::message(title, format!("Not tested: {}.", series.reason));
    }
    let mut panel = Panel::new(title, Axis::from_zero("calls").counting(), Axis::from_zero("|z|"));
    let below = [(f64::NEG_INFINITY, 0.0), (f64::INFINITY, critical_z)];
    panel.add("below the threshold", Pen::SHADE, Mark::Boxes(vec![below]));
    // The first two pens are the classes'.
    for (index, found) in (2..).zip(&series.tests) {
        let points = found.running_z.iter().map(|&(calls, z)| (calls as f64, z.abs()));
        panel.add(found.test.name(), Pen::nth(index), Mark::Line(points.collect()));
    }
    panel
}

#[test]
fn no_two_classes_or_tests_share_a_colour() {
    use crate::model::{Capture, Series, Unit};
    let class = |call: u32| ["a", "b"][(call.pow(3) % 1009 % 2) as usize];
    let of_class = |name: &str| {
        let mut series =
            Series::new("calls", Unit::Cycles, &[0.0]).unwrap().with_label("class", name);
        series.positions = (0..200).filter(|&call| class(call) == name).collect();
        series.values =
            series.positions.iter().map(|call| f64::from(100 + call * call % 17)).collect();
        series
    };
    let capture = Capture { series: vec![of_class("a"), of_class("b")], ..Capture::default() };
    let figure = leaks(&crate::analysis::leak::leak(&capture, &Default::default()).unwrap());
    let layers = figure.panels.iter().flat_map(|panel| &panel.layers);
    let lines = layers.filter(|layer| matches!(layer.mark, Mark::Line(_)));
    let colours = std::collections::HashSet::<_>::from_iter(lines.map(|layer| layer.pen.colour));
    assert_eq!(colours.len(), 2 + crate::stats::LeakTest::ALL.len());
}
