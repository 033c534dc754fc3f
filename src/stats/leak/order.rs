//! Whether the classes were mixed well enough to tell a leak from drift.

use super::Calls;
use crate::stats::dependence::RunOrder;
use crate::stats::dist;

/// How often classes that were drawn at random may pass for bunched.
const BUNCHED_LEVEL: f64 = 1e-5;
/// Bunching that multiplies the variance of a class's share by less than this does no harm.
const BUNCHED_FACTOR: f64 = 1.2;
/// Alternating classes ran apart if they share under half of their slow noise, and the shortfall
/// is this many standard errors. Set on stretches of a shared host's times.
const APART_Z: f64 = 3.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Order {
    Mixed,
    /// One of each in turn, as a column a class reads.
    Alternating,
    /// Calls of a class come together.
    Bunched,
    /// The rows are in the order of their times.
    Sorted,
    /// They alternate in the file, but each class drifts on its own.
    Apart,
}

pub(crate) fn order(calls: &Calls) -> Order {
    let [first, second] = [false, true].map(|class| calls.of_class(class));
    if is_bunched(&calls.is_second) {
        Order::Bunched
    } else if is_sorted(first.clone()) || is_sorted(second.clone()) {
        Order::Sorted
    } else if !alternates(calls) {
        Order::Mixed
    } else if drift_apart(&sides_of_median(first), &sides_of_median(second)) {
        Order::Apart
    } else {
        Order::Alternating
    }
}

/// The runs test, as a lag-1 correlation, and a χ² test of the share in batches of √n.
fn is_bunched(is_second: &[bool]) -> bool {
    let classes = RunOrder::of(is_second.iter().map(|&second| f64::from(second)));
    let (r, n) = (classes.lag_one, classes.n as f64);
    dist::normal_sf(r * n.sqrt()) < BUNCHED_LEVEL && (1.0 + r) / (1.0 - r) > BUNCHED_FACTOR
        || classes.by_batches(BUNCHED_LEVEL).is_some_and(|found| found.factor > BUNCHED_FACTOR)
}

/// One step is no sign of sorting: a cold first call makes one.
fn is_sorted(times: impl Iterator<Item = f64> + Clone) -> bool {
    let steps = || times.clone().zip(times.clone().skip(1)).filter(|(one, next)| one != next);
    steps().nth(2).is_some()
        && (steps().all(|(one, next)| one < next) || steps().all(|(one, next)| one > next))
}

/// One column may be longer than the other.
fn alternates(calls: &Calls) -> bool {
    let [first, second] = calls.sizes();
    calls.is_second[..2 * first.min(second)].windows(2).all(|two| two[0] != two[1])
}

/// +1 above the median and −1 below, less their mean. No shift or scaling of a class changes them.
fn sides_of_median(times: impl Iterator<Item = f64> + Clone) -> Vec<f64> {
    let mut sides = Vec::from_iter(times.clone());
    let middle = sides.len() / 2;
    let median = *sides.select_nth_unstable_by(middle, f64::total_cmp).1;
    for (side, time) in sides.iter_mut().zip(times) {
        *side = f64::from(time > median) - f64::from(time < median);
    }
    let mean = sides.iter().sum::<f64>() / sides.len() as f64;
    sides.iter_mut().for_each(|side| *side -= mean);
    sides
}

/// In one run, a call is as like its neighbour of the other class as the next of its own.
fn drift_apart(first: &[f64], second: &[f64]) -> bool {
    let pairs = first.len().min(second.len()) as f64;
    let covariance =
        |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>() / pairs;
    let own = (covariance(first, &first[1..]) + covariance(second, &second[1..])) / 2.0;
    let shared = (covariance(first, second) + covariance(&first[1..], second)) / 2.0;
    shared < own / 2.0 && (own - shared) * pairs.sqrt() > APART_Z
}
