//! The changes of one series.

use super::points::{self, MeasuredPoints, SeriesPoints};
use super::result::{ChangePoint, Creep, LevelRatio, SeriesHistory, Spike};
use crate::analysis::projection::Projected;
use crate::contrast::{Decision, Effect, Side};
use crate::model::{Warning, WarningKind};
use crate::stats::Interval;
use crate::stats::change_points::{ENOUGH_POINTS, Segmentation};
use crate::stats::welch::Difference;

/// A series' history, and the test of its last point. That gives a verdict once all are adjusted.
pub(super) struct Followed {
    pub history: SeriesHistory,
    pub last_point: Option<Effect>,
    pub warnings: Vec<Warning>,
}

/// Whether its points are too few for their scatter to show how runs vary.
pub(super) fn is_young(points: &SeriesPoints) -> bool {
    points.sound.len() < ENOUGH_POINTS
}

/// `sides` are those of the points that have several samples. `unordered` says why the order of
/// the points is not known.
pub(super) fn follow(
    line: &Projected,
    own: &SeriesPoints,
    sides: &[Side],
    unordered: Option<&'static str>,
    decision: &Decision,
) -> Followed {
    let (name, counts_run) = (line.name(), is_young(own) || decision.run_noise.is_some());
    let MeasuredPoints { points, logs, tick, warning } =
        points::measure(&own.sound, sides, counts_run, decision);
    let margin = decision.margin_of(&name);
    let fit = unordered.map_or(Ok(()), Err).and_then(|()| {
        Segmentation::of(&logs, (margin / 100.0).ln_1p(), tick)
            .ok_or("there are too few points to tell a change from noise")
    });
    let lone_runs = sides.iter().filter(|side| counts_run && !side.is_replicated);
    let run_noise_pct = lone_runs.map(|side| 100.0 * side.conditions.run_noise).reduce(f64::max);
    let mut history = SeriesHistory {
        name,
        labels: line.labels.clone(),
        unit: line.members[0].series.unit,
        origin: line.members.iter().find_map(|member| member.series.origin),
        points,
        changes: Vec::new(),
        creeps: Vec::new(),
        spikes: Vec::new(),
        overall: LevelRatio::default(),
        newest: None,
        noise_pct: None,
        run_noise_pct: decision.run_noise.or(run_noise_pct),
        margin_pct: margin,
        reason: fit.as_ref().err().copied(),
    };
    let last_point = fit.ok().map(|fit| {
        describe(&mut history, &fit, decision.alpha);
        let (change, least_p) = fit.newest();
        let effect = Effect::of(change, margin, decision.alpha);
        Effect { p: effect.p.map(|p| p.max(least_p)), ..effect }
    });
    let unordered = unordered.map(|why| Warning::new(WarningKind::PointOrder, why));
    let warnings = [own.missing(), warning, unordered].into_iter().flatten();
    let warnings = warnings.map(|found| found.about(&history.name)).collect();
    Followed { history, last_point, warnings }
}

fn describe(history: &mut SeriesHistory, fit: &Segmentation, alpha: f64) {
    let size = |change: Difference| LevelRatio {
        ratio: Some(change.value.exp()),
        ratio_ci: change.interval(alpha).map(f64::exp),
    };
    let name = |index: usize| history.points[index].at.clone();
    history.changes = Vec::from_iter(fit.steps().map(|(index, step)| ChangePoint {
        at: name(index),
        index,
        size: size(step),
    }));
    history.creeps = Vec::from_iter(fit.creeps().map(|(range, rise)| Creep {
        from: name(range.start),
        to: name(range.end - 1),
        size: size(rise),
    }));
    history.spikes = Vec::from_iter(
        fit.spikes().map(|(index, log)| Spike { at: name(index), ratio: log.exp() }),
    );
    let (overall, measured) = fit.overall();
    let (ratio, Interval { low, high }) = (overall.exp(), size(measured).ratio_ci);
    let ratio_ci =
        Interval { low: low.map(|low| low.min(ratio)), high: high.map(|high| high.max(ratio)) };
    history.overall = LevelRatio { ratio: Some(ratio), ratio_ci };
    history.noise_pct = Some(100.0 * fit.noise());
    for (point, level) in history.points.iter_mut().zip(fit.levels()) {
        point.level = Some(level.exp());
    }
}
