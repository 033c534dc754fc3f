//! Tests whether two classes of call, interleaved in one run, take different times.
//!
//! Each call is scored against the calls just before it (`scores`), which removes slow noise. The
//! scores do not use the classes. So if the classes were drawn at random, a randomisation test of
//! the scores is valid whatever the machine's noise (`randomisation`). `order` checks that they
//! were drawn at random, and `difference` estimates the size of a leak.

mod battery;
mod columns;
mod difference;
mod order;
mod randomisation;
mod scores;
mod tails;

pub use battery::LeakTest;
pub(crate) use columns::{calls_of_columns, order_of_columns};
pub(crate) use difference::{Differences, differences};
pub(crate) use order::{Order, order};
pub(crate) use randomisation::randomisation_test;

/// The calls of two classes, in the order they were made.
#[derive(Clone, Debug, Default)]
pub(crate) struct Calls {
    pub times: Vec<f64>,
    pub is_second: Vec<bool>,
}

impl FromIterator<(f64, bool)> for Calls {
    fn from_iter<I: IntoIterator<Item = (f64, bool)>>(calls: I) -> Self {
        let (times, is_second) = calls.into_iter().unzip();
        Self { times, is_second }
    }
}

impl Calls {
    pub fn iter(&self) -> impl Iterator<Item = (f64, bool)> + Clone {
        self.times.iter().copied().zip(self.is_second.iter().copied())
    }

    pub fn of_class(&self, second: bool) -> impl Iterator<Item = f64> + Clone {
        self.iter().filter(move |call| call.1 == second).map(|call| call.0)
    }

    pub fn sizes(&self) -> [usize; 2] {
        let second = self.is_second.iter().filter(|&&is_second| is_second).count();
        [self.times.len() - second, second]
    }

    /// The class (0 or 1) of the call before the one at `at`. For the first call, that of the last.
    fn class_before(&self, at: usize) -> usize {
        usize::from(self.is_second[at.checked_sub(1).unwrap_or(self.is_second.len() - 1)])
    }

    /// The means of `values` in two groups of calls.
    fn means_by(&self, values: &[f64], group: impl Fn(usize) -> usize) -> [f64; 2] {
        let (mut sums, mut sizes) = ([0.0; 2], [0.0; 2]);
        for (at, value) in values.iter().enumerate() {
            sums[group(at)] += value;
            sizes[group(at)] += 1.0;
        }
        [0, 1].map(|group| sums[group] / sizes[group])
    }

    /// The probability of the second class, given each class of the previous call. The two differ
    /// where the classes are shuffled in pairs.
    fn class_probabilities(&self) -> [f64; 2] {
        let classes = Vec::from_iter(self.is_second.iter().copied().map(f64::from));
        self.means_by(&classes, |at| self.class_before(at))
    }

    /// Each call's class (0 or 1), minus its probability of being in the second class.
    fn weights(&self) -> impl Iterator<Item = f64> {
        let class_probabilities = self.class_probabilities();
        let weight =
            move |(at, &second)| f64::from(second) - class_probabilities[self.class_before(at)];
        self.is_second.iter().enumerate().map(weight)
    }

    /// Removes the carry-over effect: subtracts from each score the mean score of the calls that
    /// follow the same class.
    fn without_carry_over(&self, mut scores: Vec<f64>) -> Vec<f64> {
        let means = self.means_by(&scores, |at| self.class_before(at));
        scores
            .iter_mut()
            .enumerate()
            .for_each(|(at, score)| *score -= means[self.class_before(at)]);
        scores
    }
}

#[cfg(test)]
mod tests;
