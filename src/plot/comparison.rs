//! Each difference with its interval, against the margin.

use super::{Axis, Figure, Mark, Panel, Pen};
use crate::analysis::compare::Comparison;
use crate::stats::{Interval, Verdict, sorted};
use crate::table::{Cell, labelled};

const MOST_ROWS: usize = 200;

pub(crate) fn intervals(comparison: &Comparison) -> Figure {
    let mut rows: Vec<(String, Option<f64>, Interval, Verdict)> = Vec::new();
    for row in comparison.series.iter().take(MOST_ROWS) {
        rows.push((row.name.clone(), row.diff_pct, row.tost_ci_pct, row.verdict));
        if let Some(adjusted) = &row.adjusted {
            rows.push((
                format!("{}, adjusted", row.name),
                Some(adjusted.diff_pct),
                adjusted.tost_ci_pct,
                adjusted.verdict,
            ));
        }
    }
    // A few wide intervals would shrink the margin to a line, so those run off the panel.
    let reaches = rows
        .iter()
        .filter_map(|row| row.2.bounds().or(row.1.zip(row.1)))
        .map(|(low, high)| low.abs().max(high.abs()));
    let margin = comparison.margin_pct;
    let reaches = sorted(&reaches.chain([margin]).collect::<Vec<_>>());
    // A few wide intervals must not squeeze the rest.
    let reach = 1.1
        * reaches[reaches.len() - 1]
            .min(3.0 * reaches[(3 * reaches.len()).div_ceil(4) - 1])
            .max(1.5 * margin);

    let label = format!("change in the mean (%), with its {}", comparison.interval_label());
    let mut panel = Panel::new("", Axis::linear(label).between(-reach, reach), Axis::default());
    let band = vec![[(-margin, f64::NEG_INFINITY), (margin, f64::INFINITY)]];
    panel.add(format!("margin, ±{margin}%"), Pen::SHADE, Mark::Boxes(band)).add(
        "",
        Pen::GREY,
        Mark::Verticals(vec![0.0]),
    );
    for (name, change, interval, verdict) in rows {
        let y = panel.row(
            name,
            change.map_or("-".into(), |_| format!("{}%", Cell::change(change, interval).0.shown())),
        );
        let pen = match verdict {
            Verdict::Equivalent => Pen::NAVY,
            Verdict::Different => Pen::RUST,
            Verdict::Inconclusive => Pen::SKY,
        };
        let whisker = interval.bounds().map(|(low, high)| [(low, y), (high, y)]);
        panel.add("", pen, Mark::Whiskers(whisker.into_iter().collect()));
        panel.add(
            verdict.label(),
            pen,
            Mark::Markers(change.map(|change| (change, y)).into_iter().collect()),
        );
    }
    let title = labelled("New against base", comparison.origins());
    let cut = match comparison.series.len() > MOST_ROWS {
        true => format!(" Only the first {MOST_ROWS} series are drawn; choose with --select."),
        false => String::new(),
    };
    Figure::new(title, 1, [panel])
        .noted(&format!("An arrow marks an interval that runs off the axis.{cut}"))
}
