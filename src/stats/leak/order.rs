//! Tests whether the classes were drawn at random. In any other order, a leak is confounded with
//! drift or with a call's position.

use crate::stats::dependence::SerialDependence;
use crate::stats::dist;

/// The α of each test of randomness.
const RANDOMNESS_ALPHA: f64 = 1e-5;
/// Clustering is ignored if it inflates the variance of a class's proportion by less than this.
const CLUSTERED_FACTOR: f64 = 1.2;
/// A pattern is looked for in this many calls, up to this period.
const PATTERN_CALLS: usize = 4096;
const LONGEST_PERIOD: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Order {
    Random,
    /// Calls of a class come together.
    Clustered,
    /// The classes repeat after this many calls.
    Periodic(usize),
    /// One column for each class, with no correlated noise to show that they were measured in
    /// turns.
    NotInTurns,
    /// One column for each class, in a run where a call's position changes its time.
    Positional,
}

pub(crate) fn order(is_second: &[bool]) -> Order {
    match is_clustered(is_second) {
        true => Order::Clustered,
        false => period(is_second).map_or(Order::Random, Order::Periodic),
    }
}

/// Two tests for clustering: the runs test, in the form of a lag-1 autocorrelation, and a χ² test
/// of the classes' proportions in batches of √n calls.
fn is_clustered(is_second: &[bool]) -> bool {
    let classes = SerialDependence::of(is_second.iter().map(|&second| f64::from(second)));
    let (r, n) = (classes.lag_one, classes.n as f64);
    dist::normal_sf(r * n.sqrt()) < RANDOMNESS_ALPHA && (1.0 + r) / (1.0 - r) > CLUSTERED_FACTOR
        || classes.by_batches(RANDOMNESS_ALPHA).is_some_and(|found| found.factor > CLUSTERED_FACTOR)
}

/// The smallest lag at which two calls differ in class less than half as often as random classes
/// would. Allowing some differences finds a pattern even if rows were lost.
fn period(is_second: &[bool]) -> Option<usize> {
    let classes = &is_second[..is_second.len().min(PATTERN_CALLS)];
    let share = classes.iter().filter(|&&second| second).count() as f64 / classes.len() as f64;
    let (by_chance, longest) = (2.0 * share * (1.0 - share), LONGEST_PERIOD.min(classes.len() / 2));
    (2..=longest).find(|&lag| {
        let changes =
            classes.iter().zip(&classes[lag..]).filter(|(one, later)| one != later).count();
        let pairs = classes.len() - lag;
        (changes as f64) < by_chance * pairs as f64 / 2.0
            && dist::binomial_cdf(changes as u64, pairs as u64, by_chance) * (longest as f64)
                < RANDOMNESS_ALPHA
    })
}
