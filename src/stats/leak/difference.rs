//! Estimates how much longer the second class takes.
//!
//! Each estimate δ solves Σᵢ wᵢ · Σⱼ ψ(xᵢ − xⱼ) = 0, after δ is subtracted from the second class's
//! times x. The sums are over each call i and the calls j just before it. The weight wᵢ is the
//! call's class (0 or 1) minus its probability of being in the second class. With ψ(d) = d, δ is a
//! difference of means. With ψ(d) = sign(d), it is the Hodges–Lehmann shift.
//!
//! The sign cannot resolve less than one tick of the timer. So it is averaged over a uniform dither
//! of ±2 ticks, which turns it into Huber's ψ.

use rayon::prelude::*;

use super::Calls;
use super::randomisation::design_effect;
use super::scores::{WINDOW, sums};
use crate::stats::{Estimate, Interval, bisect, dist, sorted_subsample};

const DITHER_STEPS: f64 = 2.0;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Differences {
    /// The Hodges–Lehmann shift: the difference for a typical call.
    pub shift: Estimate,
    pub mean: Estimate,
}

/// Each class must have at least two calls. The intervals have the confidence 1 − `alpha`.
pub(crate) fn differences(calls: &Calls, alpha: f64) -> Differences {
    let [first, second] = calls.sizes();
    let t = dist::t_isf(alpha / 2.0, (first.min(second) - 1) as f64);
    Differences { shift: shift(calls, t), mean: mean(calls, t) }
}

fn mean(calls: &Calls, t: f64) -> Estimate {
    let weighted = |values: &[f64]| -> f64 {
        calls.weights().zip(sums(values, |gap| gap)).map(|(weight, sum)| weight * sum).sum()
    };
    let slope = weighted(&Vec::from_iter(calls.is_second.iter().copied().map(f64::from)));
    let value = rounded(weighted(&calls.times) / slope, calls.times[0]);
    Estimate { value, ci: Interval::around(value, t * sum_sd(calls, value, |gap| gap) / slope) }
}

fn shift(calls: &Calls, t: f64) -> Estimate {
    let width = (DITHER_STEPS * timer_step(&calls.times)).max(1e-12 * calls.times[0]).max(1e-300);
    let psi = |gap: f64| (gap / width).clamp(-1.0, 1.0);
    // δ changes only the gaps between calls of different classes. These are grouped by their
    // weight, which has four values: one for each pair of a call's class and the previous call's.
    let (mut between_classes, mut within_classes) = (<[(f64, Vec<f64>); 4]>::default(), 0.0);
    for ((at, (time, second)), weight) in calls.iter().enumerate().zip(calls.weights()) {
        let kind = &mut between_classes[2 * calls.class_before(at) + usize::from(second)];
        kind.0 = weight.abs();
        for before in at.saturating_sub(WINDOW)..at {
            let gap = time - calls.times[before];
            match calls.is_second[before] == second {
                true => within_classes += weight * psi(gap),
                false => kind.1.push(if second { gap } else { -gap }),
            }
        }
    }
    let between_classes = between_classes.map(|(weight, gaps)| (weight, CountedValues::of(gaps)));
    let sum = |delta: f64| {
        let parts =
            between_classes.iter().map(|(weight, gaps)| weight * gaps.huber_sum(delta, width));
        within_classes + parts.sum::<f64>()
    };
    let far = calls.times.iter().copied().fold(0.0, f64::max) + width;
    let solve_for = |target: f64| {
        let delta = bisect(-far, far, 100, |delta| sum(delta) <= target);
        (sum(far) < target && target < sum(-far)).then(|| rounded(delta, calls.times[0]))
    };
    let value = solve_for(0.0).unwrap_or(0.0);
    let critical_sum = t * sum_sd(calls, value, psi);
    Estimate {
        value,
        ci: Interval { low: solve_for(critical_sum), high: solve_for(-critical_sum) },
    }
}

/// Rounds `value` to the twelfth significant digit of `typical`, to remove floating-point error.
fn rounded(value: f64, typical: f64) -> f64 {
    let scale = 10_f64.powi(11 - typical.max(1e-9).log10().floor() as i32);
    (value * scale).round() / scale + 0.0
}

/// Estimates the timer's tick from the gaps between successive times. Sorted, these jump from
/// nearly zero to one tick, even if the tick jitters or is not a whole number of the unit. A jump
/// among the largest 5% of gaps is put down to delays, unless most gaps above it are about its
/// size. With no jump, the tick is the smallest positive gap.
fn timer_step(times: &[f64]) -> f64 {
    let gaps = || times.windows(2).map(|two| (two[1] - two[0]).abs());
    let least = gaps().filter(|&gap| gap > 0.0).reduce(f64::min).unwrap_or(0.0);
    let gaps = sorted_subsample(gaps());
    let is_step = |&at: &usize| {
        let above = &gaps[at..];
        let is_rare = 20 * above.len() < gaps.len();
        gaps[at] > 3.0 * gaps[at - 1]
            && (!is_rare || gaps[at - 1] <= 2.0 * least && above[above.len() / 2] <= 1.5 * gaps[at])
    };
    (1 + gaps.len() / 20..gaps.len() - gaps.len() / 200).rfind(is_step).map_or(least, |at| gaps[at])
}

/// The distinct values of a sample in ascending order, with their cumulative counts.
struct CountedValues {
    values: Vec<f64>,
    /// The number of samples below each value, followed by the total.
    below: Vec<f64>,
}

impl CountedValues {
    fn of(mut values: Vec<f64>) -> Self {
        values.par_sort_unstable_by(f64::total_cmp);
        let mut below = vec![0.0];
        for ties in values.chunk_by(|a, b| a == b) {
            below.push(below[below.len() - 1] + ties.len() as f64);
        }
        values.dedup();
        values.shrink_to_fit();
        Self { values, below }
    }

    /// The sum of Huber's ψ: Σ (x − centre) / width, with each term clamped to ±1.
    fn huber_sum(&self, centre: f64, width: f64) -> f64 {
        let [from, to] = [centre - width, centre + width]
            .map(|end| self.values.partition_point(|&value| value < end));
        let within = (from..to)
            .map(|at| (self.below[at + 1] - self.below[at]) * (self.values[at] - centre) / width);
        within.sum::<f64>() + self.below[self.values.len()] - self.below[to] - self.below[from]
    }
}

/// The standard deviation of the estimating sum at `delta`: √(design effect · Σ wᵢ² · scoreᵢ²).
/// This sandwich form allows the classes to differ in spread.
fn sum_sd(calls: &Calls, delta: f64, psi: impl Fn(f64) -> f64 + Sync) -> f64 {
    let aligned = calls.iter().map(|(time, second)| time - f64::from(second) * delta);
    let scores = calls.without_carry_over(sums(&Vec::from_iter(aligned), psi));
    let squares =
        scores.iter().zip(calls.weights()).map(|(score, weight)| (score * weight).powi(2));
    (squares.sum::<f64>() * design_effect(&scores, &calls.is_second)).sqrt()
}
