//! What delays add to the error of E\[k\]. Where the sites of long calls run together, a
//! long delay shows only in the shape of the tail.

use crate::recovery::exits::decision::thresholds::MAX_LONG_DELAYS;
use crate::recovery::exits::machine::delays::{PerScale, SCALES, mean_delay};
use crate::recovery::exits::model::Model;
use crate::recovery::exits::model::likelihood::ScoredModel;
use crate::recovery::exits::model::sample::FitSample;

/// One standard error of the mean number of rejections m, from not knowing which calls meet delays.
/// If all came in proportion to time, a delayed call would have Var(m) · cost / mean time more
/// rejections than the mean call. Whatever of that the model leaves out is taken as two errors.
pub(crate) fn exposure_error(model: &Model, delayed_share: f64) -> f64 {
    let variance = model.mean_rejections() / model.acceptance;
    let more = variance * model.mean_cost() / model.mean_time();
    delayed_share * (1.0 - model.delays.by_length) * more / 2.0
}

/// One standard error of the mean number of rejections, at the scale of delay where it is largest.
///
/// With a share δ more of the calls delayed, the log-likelihood changes by about δ·Σs − δ²·I/2.
/// Here s is a call's score for δ, and I its sum of squares once the part is taken out that a
/// change of E\[k\], whose score is linear in the time, would absorb. The δ
/// that loses 2 nats is taken as 1.5 errors, not 2, since this error only ever raises E\[k\].
pub(crate) fn standard_error(fit: &ScoredModel, sample: &FitSample) -> f64 {
    let (times, calls) = (sample.times(), Vec::from_iter(fit.calls()));
    // Calls that lie on no site are seen for what they are, and hide nothing.
    let on_site = |at: usize| calls[at] * (1.0 - fit.off_site_share(at));
    let n: f64 = (0..times.len()).map(on_site).sum();
    let mean = |of: &dyn Fn(usize) -> f64| {
        (0..times.len()).map(|at| on_site(at) * of(at)).sum::<f64>() / n
    };
    let mean_time = mean(&|at| times[at]);
    let spread = mean(&|at| (times[at] - mean_time).powi(2));
    let at_scale = |scale: usize| {
        let mut ratios = vec![0.0; times.len()];
        let sources = fit.ascending.iter().map(|&(time, layer, site)| {
            let (layer, mut weights) = (&fit.layers[layer], PerScale::default());
            weights[scale] = layer.weight * layer.sites[site].share;
            (time, weights)
        });
        sample.points.spread(sources, |at, density| ratios[at] = density / fit.density[at]);
        let (hidden, with_time) =
            (mean(&|at| ratios[at]), mean(&|at| ratios[at] * (times[at] - mean_time)));
        let information =
            n * (mean(&|at| (ratios[at] - hidden).powi(2)) - with_time * with_time / spread);
        let slope = n * (1.0 - hidden);
        let root = (slope * slope + 4.0 * information.max(1.0)).sqrt();
        let share = (4.0 / (slope + root)).min(MAX_LONG_DELAYS[0]) / 1.5;
        // A call hides no more delay than it took beyond the base.
        let length = |at: usize| mean_delay(scale).min(times[at] - fit.model.base).max(0.0);
        share * mean(&|at| ratios[at] * length(at)) / fit.model.mean_cost()
    };
    (0..SCALES).map(at_scale).fold(0.0, f64::max)
}
