//! Tests whether one class is over-represented among the most extreme calls.
//!
//! Among the d most extreme calls, the number in the second class is binomial under the null
//! hypothesis. An exact test is run at each depth d = 16, 32, 64 and so on, with Bonferroni's
//! correction over the depths.

use super::Calls;
use super::randomisation::{ScoreTest, running_z};
use crate::stats::dist;

const LEAST_DEPTH: usize = 16;
/// A tail holds at most one call in this many, or `LEAST_DEPTH` calls if that is more.
const DEEPEST_ONE_IN: usize = 50;

/// The test at the depth with the smallest p-value, and each class's number of calls in that tail.
pub(super) fn tail_test(calls: &Calls, extremity: &[f64]) -> (ScoreTest, [f64; 2]) {
    let deepest = (extremity.len() / DEEPEST_ONE_IN).max(LEAST_DEPTH).min(extremity.len() / 2);
    let mut top = extremity.to_vec();
    top.select_nth_unstable_by(2 * deepest - 1, |a, b| b.total_cmp(a));
    top.truncate(2 * deepest);
    top.sort_unstable_by(|a, b| b.total_cmp(a));
    // A tail takes all of a group of tied calls, or none of it if the group would double its depth.
    let least_in = |depth: usize| match top[2 * depth - 1] == top[depth - 1] {
        true if top[0] > top[depth - 1] => top[depth - 1].next_up(),
        _ => top[depth - 1],
    };
    let depths = std::iter::successors(Some(LEAST_DEPTH.min(deepest)), |depth| Some(2 * depth));
    let bounds = Vec::from_iter(depths.take_while(|&depth| depth <= deepest).map(least_in));

    let class_probabilities = calls.class_probabilities();
    let (mut counts, mut expected) = (vec![[0_u64; 2]; bounds.len()], vec![0.0; bounds.len()]);
    for (at, value) in extremity.iter().enumerate() {
        for tail in (0..bounds.len()).rev().take_while(|&tail| *value >= bounds[tail]) {
            counts[tail][usize::from(calls.is_second[at])] += 1;
            expected[tail] += class_probabilities[calls.class_before(at)];
        }
    }
    let p_of = |tail: usize| {
        let [first, second] = counts[tail];
        let (all, chance) = (first + second, expected[tail] / (first + second) as f64);
        let fewer = dist::binomial_cdf(second, all, chance);
        2.0 * fewer.min(dist::binomial_cdf(first, all, 1.0 - chance))
    };
    let tails = (0..bounds.len()).map(|tail| (tail, p_of(tail)));
    let (tail, p) = tails.min_by(|a, b| a.1.total_cmp(&b.1)).expect("there is a depth");
    let is_in_tail =
        Vec::from_iter(extremity.iter().map(|&value| f64::from(value >= bounds[tail])));
    let running_z = running_z(&calls.without_carry_over(is_in_tail), &calls.is_second);
    let (z, p) =
        (running_z.last().map_or(0.0, |point| point.1), (p * bounds.len() as f64).min(1.0));
    (ScoreTest { z, p, running_z }, counts[tail].map(|count| count as f64))
}
