//! Leak tests of signing. Its number of attempts varies by design, so only first-try signatures are
//! compared.

use super::pair::ClassPair;
use crate::recovery::exits::{self, ExitOptions};
use crate::schemes::Looping;
use crate::stats::Moments;
use crate::stats::leak::{Calls, randomisation_test};

pub(super) enum Rejections {
    /// The operation has no rejection loop.
    NoLoop,
    /// Why they could not be counted.
    Unknown(String),
    /// The classes differ significantly in their attempts. It holds each class's mean count.
    Differ([f64; 2]),
    /// The calls that took one attempt.
    FirstTry(Calls),
}

/// Gets each call's attempts from the capture's counts, or else from one fit to both classes
/// together. That fit does not see the classes, so selecting calls by it leaves the tests valid.
pub(super) fn attempts(pair: &ClassPair, calls: &Calls, alpha: f64) -> Rejections {
    let varies = |counts: &Calls| counts.times.iter().any(|&count| count != counts.times[0]);
    let counts = match (pair.first().looping(), pair.counts()) {
        (Looping::Yes, Some(counts)) => counts,
        (Looping::Unknown, Some(counts)) if varies(&counts) => counts,
        (Looping::Yes, None) => match exits::recover(&calls.times, &ExitOptions::default()) {
            Ok(fit) => {
                fit.iterations.into_iter().map(f64::from).zip(calls.is_second.clone()).collect()
            }
            Err(abstention) => return Rejections::Unknown(abstention.check.into()),
        },
        _ => return Rejections::NoLoop,
    };
    // A class that repeats one signature has a constant count. Its mean count may match the other
    // class's, but then its proportion of first tries does not.
    let first_tries = Vec::from_iter(counts.times.iter().map(|&count| f64::from(count == 1.0)));
    let differs = |scores: Vec<f64>| randomisation_test(scores, &counts.is_second).p <= alpha / 2.0;
    if differs(counts.times.clone()) || differs(first_tries) {
        let mean = |class| Moments::of(&Vec::from_iter(counts.of_class(class))).mean;
        return Rejections::Differ([false, true].map(mean));
    }
    let kept = calls.iter().zip(&counts.times).filter(|(_, count)| **count == 1.0);
    Rejections::FirstTry(kept.map(|(call, _)| call).collect())
}
