//! Figures of recovered iteration counts.

use super::samples::sample_axis;
use super::{Axis, Figure, Mark, Panel, Pen};
use crate::analysis::recover::{Details, Method, PlacedSample, SeriesRecovery};
use crate::recovery::lattice::{Scan, Score};
use crate::render::{Cell, Scale, labelled};

/// Past this count the sites crowd together.
const COUNTS_WITH_SITES: u32 = 5;
const MOST_COUNTS: u32 = 60;

#[derive(Clone, Copy, Debug)]
pub(crate) enum RecoveryView {
    Sites,
    Counts,
    Residuals,
    Speed,
    ResidualByStep,
    CountByStep,
}

impl RecoveryView {
    pub fn all(method: Method) -> &'static [Self] {
        match method {
            Method::Exits => &[Self::Sites, Self::Counts, Self::Speed, Self::Residuals],
            Method::Lattice => {
                &[Self::Sites, Self::Counts, Self::ResidualByStep, Self::CountByStep]
            }
        }
    }

    fn panel(self, row: &SeriesRecovery) -> Option<Panel> {
        let scale = Scale::new(
            row.heading.unit,
            row.counts.samples.first().map_or(1.0, |sample| sample.time),
        );
        match self {
            Self::ResidualByStep | Self::CountByStep => {
                let Details::Lattice(details) = &row.details else { return None };
                Some(by_step(
                    row,
                    details.scan.as_ref()?,
                    details.step,
                    matches!(self, Self::ResidualByStep),
                ))
            }
            _ if row.heading.reason.is_some() => None,
            Self::Sites => Some(sites(row, scale)),
            Self::Counts => Some(counts(row)),
            Self::Residuals => Some(residuals(row, scale)),
            Self::Speed => Some(speed(row, scale)),
        }
    }
}

/// The given views of each series. An abstention shows its reason.
pub(crate) fn recovery(
    title: &str,
    series: &[SeriesRecovery],
    views: &[RecoveryView],
    columns: usize,
) -> Figure {
    let panels = series.iter().flat_map(|row| {
        let mut panels: Vec<Panel> = views.iter().filter_map(|view| view.panel(row)).collect();
        if let Some(reason) = &row.heading.reason {
            panels.insert(0, Panel::message(&row.heading.name, format!("Abstained: {reason}")));
            panels.resize_with(views.len().max(panels.len()), Panel::blank);
        }
        panels
    });
    Figure::new(labelled(title, series.iter().map(|row| row.heading.origin)), columns, panels)
}

fn sites(row: &SeriesRecovery, scale: Scale) -> Panel {
    let shown = || {
        row.counts
            .samples
            .iter()
            .enumerate()
            .filter(|(_, sample)| sample.iterations <= COUNTS_WITH_SITES)
    };
    let divisor = |index: usize| scale.divisor * row.slowdown().map_or(1.0, |each| each[index]);
    // Where the speed varies, each call has sites of its own.
    let steady = shown().filter(|_| row.slowdown().is_none());
    let mut sites: Vec<f64> = steady.map(|(_, sample)| sample.site / scale.divisor).collect();
    sites.sort_unstable_by(f64::total_cmp);
    let resolution = sites.last().map_or(0.0, |last| (last - sites[0]) / 500.0);
    sites.dedup_by(|a, b| *a - *b <= resolution);

    let speed = row.slowdown().map_or("", |_| ", at the median speed");
    let title = format!("{}, k ≤ {COUNTS_WITH_SITES}{speed}", row.heading.name);
    let mut panel = Panel::new(
        title,
        Axis::linear(sample_axis(row.heading.unit, scale)),
        Axis::linear("run").counting(),
    );
    if !sites.is_empty() {
        panel.add("fitted site", Pen::GREY, Mark::Verticals(sites));
    }
    for k in 1..=COUNTS_WITH_SITES {
        let points = shown()
            .filter(|(_, sample)| sample.iterations == k)
            .map(|(index, sample)| (sample.time / divisor(index), index as f64 + 1.0));
        panel.add(format!("k = {k}"), Pen::nth(k as usize - 1), Mark::Dots(points.collect()));
    }
    panel
}

/// The times along the run, over the base at each call's fitted speed.
fn speed(row: &SeriesRecovery, scale: Scale) -> Panel {
    let (samples, base) =
        (&row.counts.samples, row.counts.base.unwrap_or_default() / scale.divisor);
    let found = row.slowdown().map_or("one speed", |_| "a speed that varies");
    let y = Axis::log(sample_axis(row.heading.unit, scale));
    let mut panel =
        Panel::new(format!("{}: {found}", row.heading.name), Axis::linear("run").counting(), y);
    let fitted = match row.slowdown() {
        Some(each) => (1..).map(f64::from).zip(each.iter().map(|own| own * base)).collect(),
        None => vec![(1.0, base), (samples.len() as f64, base)],
    };
    panel.add("base at the fitted speed", Pen::GREY, Mark::Line(fitted));
    for k in 1..=COUNTS_WITH_SITES {
        let own = samples.iter().zip(1..).filter(|(sample, _)| sample.iterations == k);
        let points = own.map(|(sample, run)| (f64::from(run), sample.time / scale.divisor));
        panel.add(format!("k = {k}"), Pen::nth(k as usize - 1), Mark::Dots(points.collect()));
    }
    panel
}

fn counts(row: &SeriesRecovery) -> Panel {
    let (n, success) = (row.heading.n as f64, 1.0 / row.counts.mean_iterations.unwrap_or(1.0));
    let largest = row.counts.max_iterations.unwrap_or(1);
    let mut tally = vec![0_usize; largest.min(MOST_COUNTS) as usize];
    for sample in &row.counts.samples {
        if let Some(seen) = tally.get_mut(sample.iterations as usize - 1) {
            *seen += 1;
        }
    }
    let seen = (1..).map(f64::from).zip(&tally).map(|(k, &seen)| (k, 100.0 * seen as f64 / n));
    let law = (1..=tally.len() as i32)
        .map(|k| (f64::from(k), 100.0 * success * (1.0 - success).powi(k - 1)));
    let mut title = format!("{}, n = {n}, acceptance p = {success:.3}", row.heading.name);
    title.extend((largest > MOST_COUNTS).then(|| format!(", k ≤ {MOST_COUNTS}")));
    title.extend(
        row.counts
            .geometric
            .as_ref()
            .map(|fit| format!("; χ² test, p-value {}", Cell::p_value(fit.p).shown())),
    );
    let y = Axis::log("share (%, log scale)");
    let mut panel = Panel::new(title, Axis::from_zero("iterations k").counting(), y);
    panel.add("geometric law", Pen::NAVY, Mark::Line(law.collect()));
    panel.add("recovered counts", Pen::RUST, Mark::Markers(seen.collect()));
    panel
}

fn residuals(row: &SeriesRecovery, scale: Scale) -> Panel {
    let residual = |sample: &PlacedSample| sample.time - sample.site;
    let small = Scale::new(
        row.heading.unit,
        row.counts.samples.iter().map(|sample| residual(sample).abs()).fold(0.0, f64::max),
    );
    let points = row
        .counts
        .samples
        .iter()
        .map(|sample| (sample.time / scale.divisor, residual(sample) / small.divisor));
    let mut panel = Panel::new(
        &row.heading.name,
        Axis::linear(sample_axis(row.heading.unit, scale)),
        Axis::linear(small.axis("residual")),
    );
    panel.add("", Pen::GREY, Mark::Horizontals(vec![0.0])).add(
        "",
        Pen::NAVY,
        Mark::Dots(points.collect()),
    );
    panel
}

/// The degeneracy: every lattice's residual, or its E[k], over the step c.
fn by_step(row: &SeriesRecovery, scan: &Scan, chosen: Option<f64>, show_residual: bool) -> Panel {
    let scale = Scale::new(row.heading.unit, scan.grid.to);
    let heights = match show_residual {
        true => Vec::from_iter(scan.rms().iter().map(|rms| rms / scale.divisor)),
        false => scan.scores.iter().map(|score| score.mean_iterations).collect(),
    };
    let points = |is_shown: &dyn Fn(&Score) -> bool| {
        let shown = scan.scores.iter().zip(&heights).filter(|(score, _)| is_shown(score));
        shown.map(|(score, &height)| (score.lattice.step / scale.divisor, height)).collect()
    };
    let lowest = scan.lowest_residual.map(|(score, _)| score.lattice);
    let y = Axis::from_zero(if show_residual { scale.axis("RMS residual") } else { "E[k]".into() });
    let mut panel = Panel::new(&row.heading.name, Axis::linear(scale.axis("step c")), y);
    panel
        .add("fails the geometric test", Pen::GREY, Mark::Dots(points(&|one| !one.admissible)))
        .add("admissible", Pen::NAVY, Mark::Dots(points(&|one| one.admissible)))
        .add(
            "lowest residual",
            Pen::INK,
            Mark::Markers(points(&|one| Some(one.lattice) == lowest)),
        );
    if let Some(step) = chosen {
        panel.add("chosen step", Pen::RUST, Mark::Verticals(vec![step / scale.divisor]));
    }
    panel
}
