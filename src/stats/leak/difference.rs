//! How much longer the second class takes, from pairs of neighbours in different classes.
//!
//! Each estimate δ solves Σ ψ(d − δ) = 0 over those pairs' differences d. With ψ the sign it is
//! Hodges and Lehmann's shift, and with ψ the identity a difference of means. That sum equals the
//! sum of the second class's scores once δ is taken off its times, which gives its variance.

use super::Calls;
use super::randomisation::order_factor;
use super::scores::{REACH, excesses, local_ranks};
use crate::stats::{Estimate, Interval, dist};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Differences {
    /// Of the typical call.
    pub shift: Estimate,
    pub mean: Estimate,
}

/// Each class must have two calls. The intervals miss with the chance `alpha`.
pub(crate) fn differences(calls: &Calls, alpha: f64) -> Differences {
    let Calls { times, is_second } = calls;
    let mut gaps = Vec::with_capacity(times.len() * REACH / 2);
    for (at, (time, second)) in calls.iter().enumerate() {
        for before in (at.saturating_sub(REACH)..at).filter(|&other| is_second[other] != second) {
            gaps.push(if second { time - times[before] } else { times[before] - time });
        }
    }
    let [first, second] = calls.sizes();
    let (pairs, t) = (gaps.len() as f64, dist::t_isf(alpha / 2.0, (first.min(second) - 1) as f64));
    let reach = |delta: f64, score: fn(&[f64]) -> Vec<f64>| t * sum_sd(calls, delta, score);

    let mean = gaps.iter().sum::<f64>() / pairs;
    let mut at_rank = |rank: f64| {
        let is_inside = (0.0..pairs).contains(&rank);
        is_inside.then(|| *gaps.select_nth_unstable_by(rank as usize, f64::total_cmp).1)
    };
    let shift = at_rank(pairs / 2.0).unwrap_or(mean);
    // Each difference that δ passes moves the sum of signs by 2.
    let ranks = reach(shift, local_ranks) / 2.0;
    let ci = Interval {
        low: at_rank(((pairs - 1.0) / 2.0 - ranks).floor()),
        high: at_rank(((pairs - 1.0) / 2.0 + ranks).ceil()),
    };
    Differences {
        shift: Estimate { value: shift, ci },
        mean: Estimate { value: mean, ci: Interval::around(mean, reach(mean, excesses) / pairs) },
    }
}

/// √Σ (classᵢ − p)²·scoreᵢ², which lets the classes differ in spread.
fn sum_sd(calls: &Calls, delta: f64, score: fn(&[f64]) -> Vec<f64>) -> f64 {
    let aligned = calls.iter().map(|(time, second)| time - f64::from(second) * delta);
    let (scores, share) = (score(&Vec::from_iter(aligned)), calls.share_of_second());
    let weighted = scores.iter().zip(&calls.is_second);
    let squares = weighted.map(|(score, &second)| (score * (f64::from(second) - share)).powi(2));
    (squares.sum::<f64>() * order_factor(&scores, &calls.is_second)).sqrt()
}
