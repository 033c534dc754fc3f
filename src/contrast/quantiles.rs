//! The ratio of one quantile on two sides.
//!
//! With one run per side, the two distribution-free intervals are combined by Zou and Donner's
//! method (MOVER). On the log scale, each end lies √(a² + b²) from the estimate. For the upper end,
//! a is the upper arm of the new side's interval and b the lower arm of the base's; for the lower
//! end, the reverse. With replicates, each replicate's quantile is one observation.
//!
//! Quantiles are tested at α / 2, since a `regression` gate fails on either a mean or a quantile.

use super::budget::{ErrorBudget, RelativeVariance};
use super::effect::{Effect, InconclusiveReason, log_margins};
use super::side::Side;
use crate::stats::sampling::{Replicate, Sampling, samples_of};
use crate::stats::welch::Difference;
use crate::stats::{DEFAULT_CONFIDENCE, Estimate, Interval, bisect, dist, quantile, sorted};

pub(crate) struct QuantileTest {
    pub q: f64,
    pub effect: Effect,
    /// The smallest p-value that a slowdown could have with this many samples.
    pub smallest_p: f64,
}

/// The quantile `q` of one side, with its 95% interval.
pub(crate) fn quantile_estimate(side: &Side, q: f64) -> Estimate {
    let (times, ascending) = (&side.series.values, sorted(&side.series.values));
    let value = quantile::nearest_rank(&ascending, q);
    let effective_n = side.sampling.quantile_effective_n(times, value, DEFAULT_CONFIDENCE);
    let ends = quantile::exact_interval(&ascending, effective_n, q, DEFAULT_CONFIDENCE);
    let run = if side.is_replicated { 0.0 } else { side.conditions.run_noise };
    let other_errors = run.hypot(side.conditions.tick / 2.0 / value);
    let reach = dist::normal_isf((1.0 - DEFAULT_CONFIDENCE) / 2.0) * other_errors;
    let [low, high] = arms(ends, value).map(|arm| arm.hypot(reach));
    Estimate { value, ci: Interval::new(-low, high).map(|log| value * log.exp()) }
}

/// How far each end lies from `value`, on the log scale. An open end is infinitely far.
fn arms(ends: Interval, value: f64) -> [f64; 2] {
    [ends.low, ends.high].map(|end| end.map_or(f64::INFINITY, |end| (end / value).ln().abs()))
}

impl QuantileTest {
    /// `sides` are the base and the new side.
    pub fn new(sides: [&Side; 2], q: f64, margin: f64, alpha: f64) -> Self {
        let ascending = sides.map(|side| sorted(&side.series.values));
        let values = ascending.each_ref().map(|times| quantile::nearest_rank(times, q));
        let ratio = values[1] / values[0];
        let untested =
            |ratio, why| Self { q, effect: Effect::untested(ratio, margin, why), smallest_p: 1.0 };
        let fault = sides.iter().find_map(|side| side.fault);
        if let Some(fault) = fault.or((!ratio.is_normal()).then_some(InconclusiveReason::Zero)) {
            return untested(None, fault);
        }
        // A quantile is a single reading, so the timer's error does not average out.
        let timer = [0, 1].map(|at| (sides[at].conditions.tick / 2.0 / values[at]).powi(2));
        let conditions = ErrorBudget::of_sampling([RelativeVariance::NONE; 2], false)
            .plus_conditions(sides, timer);
        match (&sides[0].sampling, &sides[1].sampling) {
            (Sampling::Replicates(base), Sampling::Replicates(new)) => {
                let logs = [(base, sides[0]), (new, sides[1])]
                    .map(|(replicates, side)| log_quantiles(replicates, &side.series.values, q));
                let Some(log_ratio) = by_replicates(&logs, conditions) else {
                    return untested(Some(ratio), InconclusiveReason::Unbounded);
                };
                let effect = Effect::of(log_ratio, margin, alpha);
                let p = effect.p.map(|p| (2.0 * p).min(1.0));
                Self { q, effect: Effect { p, ..effect }, smallest_p: 0.0 }
            }
            (Sampling::Replicates(_), _) | (_, Sampling::Replicates(_)) => {
                untested(Some(ratio), InconclusiveReason::ReplicatesOnOneSide)
            }
            _ => {
                // A tail has few samples, so one side may not show that they cluster. Both sides
                // use the larger design effect.
                let share = |at: usize| {
                    let times = &sides[at].series.values;
                    let (sampling, confidence) = (&sides[at].sampling, 1.0 - 2.0 * alpha);
                    sampling.quantile_effective_n(times, values[at], confidence) as f64
                        / times.len() as f64
                };
                let share = share(0).min(share(1));
                let effective_n = ascending
                    .each_ref()
                    .map(|times| (share * times.len() as f64).round().max(1.0) as u64);
                let log_interval = |tail: f64| {
                    let [base, new] = [0, 1].map(|at| {
                        let (n, confidence) = (effective_n[at], 1.0 - 2.0 * tail);
                        arms(quantile::exact_interval(&ascending[at], n, q, confidence), values[at])
                    });
                    let reach = dist::normal_isf(tail) * conditions.around(0.0).se;
                    let (below, above) = (new[0].hypot(base[1]), new[1].hypot(base[0]));
                    Interval::new(ratio.ln() - below.hypot(reach), ratio.ln() + above.hypot(reach))
                };
                // At most, the base's maximum bounds its quantile from above, and the new side's
                // minimum bounds its quantile from below. This is the larger probability that one
                // of them fails to.
                let tail = q.powf(effective_n[0] as f64).max((1.0 - q).powf(effective_n[1] as f64));
                let effect = by_inversion(ratio, log_interval, margin, alpha);
                Self { q, effect, smallest_p: 2.0 * tail }
            }
        }
    }
}

/// Gets the p-value by inverting the interval: it is twice the smallest tail probability at which
/// the interval still lies beyond the margin.
fn by_inversion(
    ratio: f64,
    log_interval: impl Fn(f64) -> Interval,
    margin: f64,
    alpha: f64,
) -> Effect {
    let (low, high) = log_margins(margin);
    let is_beyond =
        |ends: Interval| ends.low > Some(high) || ends.high.is_some_and(|end| end < low);
    let at_alpha = log_interval(alpha);
    let p = match is_beyond(at_alpha) {
        true => 2.0 * bisect(-30.0, alpha.ln(), 16, |log| is_beyond(log_interval(log.exp()))).exp(),
        false => 1.0,
    };
    Effect {
        ratio: Some(ratio),
        interval: at_alpha.map(f64::exp),
        margin,
        p: (at_alpha != Interval::OPEN).then_some(p),
        is_confirmed: true,
        objection: None,
        dominant_error: None,
    }
}

/// The log of each replicate's quantile. A replicate with too few samples for the quantile is
/// merged with the next.
fn log_quantiles(replicates: &[Replicate], values: &[f64], q: f64) -> Vec<f64> {
    let fewest = (1.0 / q.min(1.0 - q)).round() as usize;
    let mut groups: Vec<Vec<f64>> = Vec::new();
    for replicate in replicates {
        match groups.last_mut().filter(|group| group.len() < fewest) {
            Some(group) => group.extend(samples_of(replicate, values)),
            None => groups.push(samples_of(replicate, values).collect()),
        }
    }
    let rest = groups.pop_if(|last| last.len() < fewest).unwrap_or_default();
    groups.last_mut().into_iter().for_each(|last| last.extend(&rest));
    // Hazen's plotting position, q·n + 1/2, has a bias that hardly depends on n. So replicates of
    // different lengths compare fairly.
    let hazen = |group: &Vec<f64>| {
        let n = group.len() as f64;
        quantile::interpolated(&sorted(group), ((q * n - 0.5) / (n - 1.0)).clamp(0.0, 1.0)).ln()
    };
    groups.iter().map(hazen).collect()
}

/// The difference of the mean log quantiles. `None` if a side has only one, or a quantile is zero.
fn by_replicates(logs: &[Vec<f64>; 2], conditions: ErrorBudget) -> Option<Difference> {
    let [base, new] = logs.each_ref().map(|logs| Sampling::Dependent.error(logs, |log| log));
    let (base, new) = base.zip(new).filter(|(base, new)| (new.mean - base.mean).is_finite())?;
    let sampling = [base, new].map(|error| RelativeVariance::of(error, 1.0));
    Some(ErrorBudget { sampling, may_pool: true, ..conditions }.around(new.mean - base.mean))
}
