//! Whether two classes of call, mixed in one run, take different times.
//!
//! Each call gets `scores` from the calls before it, which takes slow noise out. No score sees a
//! class, so where classes were drawn at random, a `randomisation` test of each is valid whatever
//! the machine did. `order` says whether they were, and `difference` how far apart they are.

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
pub(crate) use order::{Order, is_sorted, order};
pub(crate) use randomisation::evidence;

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

    /// 0 or 1: the class of the call before that at `at`. The first call takes the last one's.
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

    /// The chance of the second class, after a call of each class. They differ in shuffled pairs.
    fn chances(&self) -> [f64; 2] {
        let classes = Vec::from_iter(self.is_second.iter().copied().map(f64::from));
        self.means_by(&classes, |at| self.class_before(at))
    }

    /// Each call's class, less the chance of that class.
    fn weights(&self) -> impl Iterator<Item = f64> {
        let chances = self.chances();
        let weight = move |(at, &second)| f64::from(second) - chances[self.class_before(at)];
        self.is_second.iter().enumerate().map(weight)
    }

    /// Takes out of `scores` what the class of the call before does to them.
    fn less_carry_over(&self, mut scores: Vec<f64>) -> Vec<f64> {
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
