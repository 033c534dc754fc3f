//! Whether two classes of call, mixed in one run, take different times.
//!
//! Each call gets four `scores` from its neighbours, which takes slow noise out. No score sees a
//! class, so where classes were drawn at random, a `randomisation` test of each is valid whatever
//! the machine did. `order` says whether they were mixed, and `difference` how far apart they are.

mod difference;
mod order;
mod randomisation;
mod scores;

pub(crate) use difference::{Differences, differences};
pub(crate) use order::{Order, order};
pub(crate) use randomisation::{ScoreTest, evidence};
pub use scores::LeakTest;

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

    fn share_of_second(&self) -> f64 {
        self.sizes()[1] as f64 / self.times.len() as f64
    }

    /// Each test, in the order of [`LeakTest::ALL`]. Both classes must have calls.
    pub fn test(&self) -> [ScoreTest; 4] {
        LeakTest::ALL.map(|test| evidence(test.scores(&self.times), &self.is_second))
    }
}

#[cfg(test)]
mod tests;
