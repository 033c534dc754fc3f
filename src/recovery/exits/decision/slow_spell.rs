//! A slow spell that a fit at one speed has taken for rejections.
//!
//! A dozen slow calls show no serial dependence, and gain less than the speed's chain costs. But
//! they lie on sites again once divided by one factor s. With f the fitted density, a call's
//! likelihood ratio for that is L = f(t/s) / (s·f(t)). The Shiryaev–Roberts recursion
//! R ← (1 + R)·L sums its product over every spell that ends at a call.

use crate::recovery::exits::model::likelihood::ScoredModel;
use crate::recovery::exits::model::sample::FitSample;
use crate::recovery::exits::model::{Model, Noise};
use crate::recovery::exits::search::BestModel;

/// The prior: the odds that a capture has a spell, and its mean length in calls. Its factor is
/// uniform in the logarithm, up to the slowest.
const ODDS: f64 = 0.1;
const MEAN_LENGTH: f64 = 10.0;
const SLOWEST: f64 = 4.0;
/// The least step between factors, in the logarithm, and the same for each call. In a long run
/// only a long spell matters, and that needs no fine scan.
const LEAST_STEP: f64 = 5e-4;
const LEAST_STEP_A_CALL: f64 = 2e-6;
/// The ratio of the grid's ends. Longer calls are delays at any factor.
const SPAN: f64 = 1e4;
/// Sums of likelihood ratios are kept under this, so that they stay finite.
const CERTAIN: f64 = 1e100;

/// The share of the counted attempts that a slow spell is expected to have added. `times` are in
/// order.
pub(crate) fn expected_excess(best: &BestModel, times: &[f64]) -> f64 {
    let (model, timer) = (&best.fit.model, best.sample.timer);
    let n = times.len() as f64;
    let step = LEAST_STEP.max(LEAST_STEP_A_CALL * n);
    let factors = (SLOWEST.ln() / step) as usize;
    if factors == 0 {
        return 0.0;
    }

    // On a grid in ln(time), a factor is a shift.
    let origin = model.base.max(model.cheapest() / 10.0) / (2.0 * SLOWEST);
    let node = |time: f64| ((time / origin).clamp(SLOWEST, SPAN).ln() / step).round() as usize;
    let calls =
        times.iter().zip(&best.calls).skip(1).filter(|call| timer.is_before_cutoff(*call.0));
    let calls = Vec::from_iter(calls.map(|(&time, call)| (node(time), call.posterior.mean)));
    let last = calls.iter().map(|call| call.0).max().unwrap_or(0);
    let grid = Vec::from_iter((0..=last).map(|node| origin * (node as f64 * step).exp()));
    let noise = model.noise.at_least(Noise::relative(model, 0.6 * step));
    let blurred =
        ScoredModel::new(Model { noise, ..model.clone() }, &FitSample::steady(grid.clone(), timer));
    let density =
        Vec::from_iter(blurred.density.iter().zip(&grid).map(|(density, time)| density * time));
    let rejections =
        Vec::from_iter(grid.iter().map(|time| (time - model.base) / model.mean_cost()));

    // Sums over all spells of their likelihood ratio, and of that times the attempts they add.
    let (mut evidence, mut excess) = (0.0, 0.0);
    let goes_on = 1.0 - 1.0 / MEAN_LENGTH;
    for shift in 1..=factors {
        let (mut ratio, mut added) = (0.0, 0.0);
        for &(node, counted) in &calls {
            let (own, before) = (density[node - shift] / density[node], 1.0 + goes_on * ratio);
            let own = own.min(CERTAIN / before);
            added = own * (goes_on * added + before * (counted - rejections[node - shift]));
            ratio = own * before;
            evidence += ratio;
            excess += added;
        }
    }
    let prior = ODDS / (n * MEAN_LENGTH * factors as f64);
    let attempts: f64 = best.calls.iter().map(|call| 1.0 + call.posterior.mean).sum();
    prior * excess / (1.0 + prior * evidence) / attempts
}
