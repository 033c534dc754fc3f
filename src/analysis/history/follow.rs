//! The changes of one series.

use super::points::{self, PointSamples};
use super::result::{ChangePoint, Creep, LevelRatio, SeriesHistory, Spike};
use crate::analysis::projection::Projected;
use crate::model::{Warning, WarningKind};
use crate::stats::Interval;
use crate::stats::change::Change;
use crate::stats::change_points::{ENOUGH_POINTS, Segmentation};
use crate::stats::equivalence::Shift;
use crate::stats::welch::Difference;

/// A series' history, and the test that judges its newest point once all are held to α.
pub(super) struct Followed {
    pub history: SeriesHistory,
    pub newest: Option<Shift>,
    pub warnings: Vec<Warning>,
}

/// `margin` is in percent.
pub(super) fn follow(
    line: &Projected,
    samples: &[PointSamples],
    margin: f64,
    alpha: f64,
    seed: u64,
) -> Followed {
    let (measured, mut warnings) = points::measure(samples, seed);
    let (points, logs): (Vec<_>, Vec<_>) =
        measured.into_iter().map(|(point, mean)| (point, mean.log())).unzip();
    let mut history = SeriesHistory {
        name: line.name(),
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
        reason: None,
    };
    let fit = match logs.iter().all(|log| log.value.is_finite()) {
        true => Segmentation::of(&logs, (margin / 100.0).ln_1p())
            .ok_or("there are too few points to tell a change from noise"),
        false => Err("a point is zero, so there is no ratio; time a batch of calls"),
    };
    history.reason = fit.as_ref().err().copied();
    let newest = fit.ok().map(|fit| {
        describe(&mut history, &fit, alpha);
        let (change, least_p) = fit.newest();
        let shift = Shift::of(Change::LogRatio(change), alpha);
        Shift { p: shift.p.map(|p| p.max(least_p)), ..shift }
    });
    if newest.is_some() && logs.len() < ENOUGH_POINTS {
        let message = format!(
            "under {ENOUGH_POINTS} points hardly measure run-to-run noise, and on a shared host \
             that alone can pass for a change"
        );
        warnings.push(Warning::new(WarningKind::SingleRun, message));
    }
    let warnings = warnings.into_iter().map(|found| found.about(&history.name)).collect();
    Followed { history, newest, warnings }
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
