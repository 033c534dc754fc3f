//! The time that a fitted rejection loop takes, at a given rejection rate and given shares of its
//! exits.

use crate::recovery::exits::ExitFit;
use crate::recovery::exits::information::Gradient;

/// An exit with a smaller share that one side lacks was probably just not observed there, so both
/// sides leave it out.
const RARE_EXIT_SHARE: f64 = 0.01;

/// `calls` · base + `rejections` · the mean cost of a rejection, and its standard error. An exit
/// with no share in `pooled` keeps its fitted share. The pooled shares are scaled to fill the rest.
pub(super) fn loop_time(
    fit: &ExitFit,
    pooled: &[Option<f64>],
    calls: f64,
    rejections: f64,
) -> (f64, f64) {
    let model = &fit.model;
    let shared: f64 = pooled.iter().flatten().sum();
    let own_share = |which: usize| match (pooled[which], model.exits[which].share) {
        (None, share) if shared == 0.0 || share >= RARE_EXIT_SHARE => share,
        _ => 0.0,
    };
    let own: f64 = (0..pooled.len()).map(own_share).sum();
    let share =
        |which: usize| pooled[which].map_or(own_share(which), |share| share / shared * (1.0 - own));
    let cost: f64 =
        model.exits.iter().enumerate().map(|(which, exit)| share(which) * exit.cost).sum();
    let gradient = Gradient::new(model, calls, |which, exit| {
        (rejections * share(which), rejections * own_share(which) * (exit.cost - cost))
    });
    // The other side may lack an unpaired exit, or just not have shown it. A third of the exit's
    // effect is added to the standard error.
    let unpaired = (model.exits.iter().zip(pooled))
        .filter(|pair| pair.1.is_none() && shared > 0.0)
        .map(|(exit, _)| rejections * exit.share * (exit.cost - cost).abs() / 3.0);
    let se = fit.information.standard_error(&gradient).hypot(unpaired.sum());
    ((calls * model.base + rejections * cost) * fit.scale, se * fit.scale)
}

/// The time of a call with `rejections` rejections, and its standard error. It includes the
/// machine's mean slowdown and mean delay: a build that sometimes stalls is slower, even if its
/// attempts cost the same.
pub(super) fn call_time(fit: &ExitFit, pooled: &[Option<f64>], rejections: f64) -> (f64, f64) {
    let ((time, se), (delay, delay_se)) =
        (loop_time(fit, pooled, 1.0, rejections), fit.machine.mean_delay());
    let (slowdown, slowdown_se) = fit.machine.mean_slowdown();
    (slowdown * (time + delay), (slowdown * se.hypot(delay_se)).hypot(slowdown_se * (time + delay)))
}

/// Each call's contribution to the error of the expected time: its residual, plus the time that its
/// slowdown would add to a mean call.
pub(super) fn deviations(times: &[f64], fit: &ExitFit) -> Vec<f64> {
    let mean_call = fit.model.mean_time() * fit.scale;
    let slowed = |at: usize| fit.slowdown.as_ref().map_or(0.0, |each| (each[at] - 1.0) * mean_call);
    (0..times.len()).map(|at| times[at] - fit.fitted[at] + slowed(at)).collect()
}
