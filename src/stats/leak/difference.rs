//! How much longer the second class takes.
//!
//! Each estimate δ is the amount which, taken off that class's times, leaves no trace of the class:
//! Σᵢ wᵢ · Σⱼ ψ(xᵢ − xⱼ) = 0, over each call i and the calls j just before it. The weight wᵢ is the
//! call's class less the chance of that class. With ψ the identity, δ is a difference of means.
//! With ψ the sign, it is Hodges and Lehmann's shift.
//!
//! On a timer that steps, a sign sees only whole steps. So it is averaged over a dither of two steps
//! each way, which makes it Huber's function.

use rayon::prelude::*;

use super::Calls;
use super::randomisation::order_factor;
use super::scores::{REACH, sums};
use crate::stats::{Estimate, Interval, bisect, dist, sorted};

const DITHER_STEPS: f64 = 2.0;
/// A timer's step is read from this many calls, evenly spread.
const PROFILED: usize = 4096;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Differences {
    /// Of the typical call.
    pub shift: Estimate,
    pub mean: Estimate,
}

/// Each class must have two calls. The intervals miss with the chance `alpha`.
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
    // δ moves only the gaps between unlike calls. They are kept by their weight, of which there are
    // four: one for each class, after each class.
    let (mut unlike, mut of_like) = (<[(f64, Vec<f64>); 4]>::default(), 0.0);
    for ((at, (time, second)), weight) in calls.iter().enumerate().zip(calls.weights()) {
        let kind = &mut unlike[2 * calls.class_before(at) + usize::from(second)];
        kind.0 = weight.abs();
        for before in at.saturating_sub(REACH)..at {
            let gap = time - calls.times[before];
            match calls.is_second[before] == second {
                true => of_like += weight * psi(gap),
                false => kind.1.push(if second { gap } else { -gap }),
            }
        }
    }
    let unlike = unlike.map(|(weight, gaps)| (weight, CountedValues::of(gaps)));
    let sum = |delta: f64| {
        let parts = unlike.iter().map(|(weight, gaps)| weight * gaps.huber_sum(delta, width));
        of_like + parts.sum::<f64>()
    };
    let far = calls.times.iter().copied().fold(0.0, f64::max) + width;
    let reaching = |target: f64| {
        let delta = bisect(-far, far, 100, |delta| sum(delta) <= target);
        (sum(far) < target && target < sum(-far)).then(|| rounded(delta, calls.times[0]))
    };
    let value = reaching(0.0).unwrap_or(0.0);
    let reach = t * sum_sd(calls, value, psi);
    Estimate { value, ci: Interval { low: reaching(reach), high: reaching(-reach) } }
}

/// Without the digits that only the arithmetic made: to twelve of a typical time.
fn rounded(value: f64, typical: f64) -> f64 {
    let scale = 10_f64.powi(11 - typical.max(1e-9).log10().floor() as i32);
    (value * scale).round() / scale + 0.0
}

/// The size that the gaps between calls jump to from nearly nothing. That shows a step even where it
/// is no whole number of the unit, or jitters. A jump among the largest 5% of gaps is to delays,
/// unless most of the gaps above it are of its size.
fn timer_step(times: &[f64]) -> f64 {
    let gaps = || times.windows(2).map(|two| (two[1] - two[0]).abs());
    let least = gaps().filter(|&gap| gap > 0.0).reduce(f64::min).unwrap_or(0.0);
    let gaps = sorted(&Vec::from_iter(gaps().step_by(times.len().div_ceil(PROFILED))));
    let is_step = |&at: &usize| {
        let above = &gaps[at..];
        let is_rare = 20 * above.len() < gaps.len();
        gaps[at] > 3.0 * gaps[at - 1]
            && (!is_rare || gaps[at - 1] <= 2.0 * least && above[above.len() / 2] <= 1.5 * gaps[at])
    };
    (1 + gaps.len() / 20..gaps.len() - gaps.len() / 200).rfind(is_step).map_or(least, |at| gaps[at])
}

/// Numbers in ascending order, each once.
struct CountedValues {
    values: Vec<f64>,
    /// How many lie below each, and then how many there are.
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

    /// Σ (x − centre) / width, with each term held between −1 and 1.
    fn huber_sum(&self, centre: f64, width: f64) -> f64 {
        let [from, to] = [centre - width, centre + width]
            .map(|end| self.values.partition_point(|&value| value < end));
        let within = (from..to)
            .map(|at| (self.below[at + 1] - self.below[at]) * (self.values[at] - centre) / width);
        within.sum::<f64>() + self.below[self.values.len()] - self.below[to] - self.below[from]
    }
}

/// √Σ wᵢ²·scoreᵢ² once `delta` is taken off, which lets the classes differ in spread.
fn sum_sd(calls: &Calls, delta: f64, psi: impl Fn(f64) -> f64 + Sync) -> f64 {
    let aligned = calls.iter().map(|(time, second)| time - f64::from(second) * delta);
    let scores = calls.less_carry_over(sums(&Vec::from_iter(aligned), psi));
    let squares =
        scores.iter().zip(calls.weights()).map(|(score, weight)| (score * weight).powi(2));
    (squares.sum::<f64>() * order_factor(&scores, &calls.is_second)).sqrt()
}
