//! The ratio of one quantile on two sides.
//!
//! With one run a side, each side's distribution-free interval is joined by Zou and Donner's method
//! (MOVER): on the log scale, an end lies √(a² + b²) from the estimate, where a and b are the arms
//! of the two intervals that point that way. With replicates, each one's quantile is an observation.

use super::change::Change;
use super::equivalence::{InconclusiveReason, Shift};
use super::mean_ratio::TwoSamples;
use super::sampling::{Replicate, Sampling, samples_of};
use super::{Interval, bisect, quantile, sorted};

/// One side's samples in input order and in ascending order, and how they were drawn.
pub(crate) struct OrderedSide<'a> {
    pub values: &'a [f64],
    pub ascending: Vec<f64>,
    pub sampling: Sampling,
}

pub(crate) struct QuantileRatio {
    pub q: f64,
    /// New over base.
    pub ratio: Option<f64>,
    pub shift: Result<Shift, InconclusiveReason>,
    /// The lowest two-sided level at which it could be shown to be slower.
    pub lowest_level: f64,
}

impl QuantileRatio {
    pub fn new(sides: [&OrderedSide; 2], q: f64, alpha: f64) -> Self {
        let values = sides.each_ref().map(|side| quantile::nearest_rank(&side.ascending, q));
        let ratio = Some(values[1] / values[0]).filter(|ratio| ratio.is_finite());
        let untested = |reason| Self { q, ratio, shift: Err(reason), lowest_level: 1.0 };
        match (&sides[0].sampling, &sides[1].sampling) {
            _ if ratio.is_none() => untested(InconclusiveReason::ZeroBase),
            (Sampling::Replicates(base), Sampling::Replicates(new)) => {
                let [base, new] = [(base, sides[0]), (new, sides[1])]
                    .map(|(replicates, side)| log_quantiles(replicates, side.values, q));
                let Some(change) = by_replicates(&base, &new) else {
                    return untested(InconclusiveReason::Unbounded);
                };
                let ratio = Some(1.0 + change.percent() / 100.0);
                Self { q, ratio, shift: Ok(Shift::of(change, alpha)), lowest_level: 0.0 }
            }
            (Sampling::Replicates(_), _) | (_, Sampling::Replicates(_)) => {
                untested(InconclusiveReason::UnlikeSides)
            }
            _ => {
                // A tail's few samples can hide their clusters, so the side that shows more counts.
                let share = |side: usize| {
                    let OrderedSide { values: times, sampling, .. } = &sides[side];
                    let worth = sampling.quantile_worth(times, values[side], 1.0 - 2.0 * alpha);
                    worth as f64 / times.len() as f64
                };
                let share = share(0).min(share(1));
                let worth = sides
                    .each_ref()
                    .map(|side| (share * side.values.len() as f64).round().max(1.0) as u64);
                // The base's maximum must bound its quantile from above, and the new minimum from below.
                let tail = q.powf(worth[0] as f64).max((1.0 - q).powf(worth[1] as f64));
                let shift = Ok(by_order_statistics(sides, q, values, worth, alpha));
                Self { q, ratio, shift, lowest_level: 2.0 * tail }
            }
        }
    }
}

fn by_order_statistics(
    sides: [&OrderedSide; 2],
    q: f64,
    values: [f64; 2],
    worth: [u64; 2],
    alpha: f64,
) -> Shift {
    let log_ratio = (values[1] / values[0]).ln();
    let interval = |tail: f64| {
        let [base, new] = [0, 1].map(|side| {
            let ends =
                quantile::exact_interval(&sides[side].ascending, worth[side], q, 1.0 - 2.0 * tail);
            [ends.low, ends.high]
                .map(|end| end.map_or(f64::INFINITY, |end| (end / values[side]).ln()))
        });
        Interval::new(log_ratio - new[0].hypot(base[1]), log_ratio + new[1].hypot(base[0]))
    };
    let at_alpha = interval(alpha);
    // The p-value is twice the smallest tail at which the interval still excludes zero.
    let p = match at_alpha.excludes_zero() {
        true => {
            2.0 * bisect(-30.0, alpha.ln(), 16, |log| interval(log.exp()).excludes_zero()).exp()
        }
        false => 1.0,
    };
    Shift {
        percent: 100.0 * log_ratio.exp_m1(),
        interval_pct: at_alpha.map(|end| 100.0 * end.exp_m1()),
        p: (at_alpha != Interval::OPEN).then_some(p),
        is_confirmed: true,
    }
}

/// The log of each replicate's quantile. Those too short to have one are joined with the next.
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
    // Hazen's position q·n + 1/2 hardly moves with n, so runs of other lengths compare fairly.
    let hazen = |group: &Vec<f64>| {
        let n = group.len() as f64;
        quantile::interpolated(&sorted(group), ((q * n - 0.5) / (n - 1.0)).clamp(0.0, 1.0)).ln()
    };
    groups.iter().map(hazen).collect()
}

fn by_replicates(base: &[f64], new: &[f64]) -> Option<Change> {
    let is_usable = |logs: &[f64]| logs.len() > 1 && logs.iter().all(|log| log.is_finite());
    let samples = TwoSamples::unpaired([base, new], [Sampling::Dependent, Sampling::Dependent]);
    (is_usable(base) && is_usable(new)).then(|| samples.difference())?.map(Change::LogRatio)
}
