//! The five tests of a difference between two classes.

use serde::Serialize;

use super::Calls;
use super::randomisation::{ScoreTest, randomisation_test};
use super::scores::{
    WINDOW, excess_over_median, lead_over_fastest, local_ranks, median_gaps, sums,
};
use super::tails::tail_test;

/// A way in which two classes can differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum LeakTest {
    /// The typical call: each call's rank among those just before it.
    Location,
    /// The mean, which also responds to rare long calls.
    Mean,
    /// The scatter: how far each call lies from those just before it.
    Spread,
    /// The slowest calls.
    Tail,
    /// The fastest calls, such as those that take a rare early exit.
    FastTail,
}

impl LeakTest {
    pub(crate) const ALL: [Self; 5] =
        [Self::Location, Self::Mean, Self::Spread, Self::Tail, Self::FastTail];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Location => "location",
            Self::Mean => "mean",
            Self::Spread => "spread",
            Self::Tail => "tail",
            Self::FastTail => "fast tail",
        }
    }

    /// Runs the test. It also gives each class's statistic, for `LeakEvidence::by_class`. Both
    /// classes must have calls.
    pub(crate) fn run(self, calls: &Calls) -> (ScoreTest, [f64; 2]) {
        let of_scores = |scores: Vec<f64>, figure: fn(f64) -> f64| {
            let means = calls.means_by(&scores, |at| usize::from(calls.is_second[at]));
            let found = randomisation_test(calls.without_carry_over(scores), &calls.is_second);
            (found, means.map(|sum| figure(sum / WINDOW as f64)))
        };
        let percent_won = |mean_sign: f64| 50.0 * (1.0 + mean_sign);
        match self {
            Self::Location => of_scores(local_ranks(&calls.times), percent_won),
            Self::Mean => of_scores(sums(&calls.times, |gap| gap), |excess| excess),
            Self::Spread => of_scores(local_ranks(&median_gaps(&calls.times)), percent_won),
            Self::Tail => tail_test(calls, &excess_over_median(&calls.times)),
            Self::FastTail => tail_test(calls, &lead_over_fastest(&calls.times)),
        }
    }
}
