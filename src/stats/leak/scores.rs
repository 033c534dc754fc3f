//! What each test sees of a call: how it stands among the calls around it.

use rayon::prelude::*;
use serde::Serialize;

/// A call is compared with this many on each side. On a shared host 3 to 7 did about equally
/// well. An even reach keeps the tests on the safe side where classes alternate.
pub(super) const REACH: usize = 4;
/// The tail is the slowest call in this many, and at least [`FEWEST_IN_TAIL`] calls.
const TAIL_ONE_IN: usize = 50;
const FEWEST_IN_TAIL: usize = 20;
/// Less work than this is not worth a second core.
pub(super) const CHUNK: usize = 1 << 14;

/// A way in which two classes can differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum LeakTest {
    /// The typical call: each call's rank among its neighbours.
    Location,
    /// The mean, which rare long calls move too.
    Mean,
    /// The scatter: how far each call lies from its neighbours.
    Spread,
    /// The slowest 2% of calls.
    Tail,
}

impl LeakTest {
    pub(crate) const ALL: [Self; 4] = [Self::Location, Self::Mean, Self::Spread, Self::Tail];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Location => "location",
            Self::Mean => "mean",
            Self::Spread => "spread",
            Self::Tail => "tail",
        }
    }

    pub(super) fn scores(self, times: &[f64]) -> Vec<f64> {
        match self {
            Self::Location => local_ranks(times),
            Self::Mean => excesses(times),
            Self::Spread => local_ranks(&median_gaps(times)),
            Self::Tail => tail_ranks(excesses(times)),
        }
    }
}

/// `score` of each value and the window around it, which holds the value too.
fn in_windows(values: &[f64], score: impl Fn(f64, &[f64]) -> f64 + Sync) -> Vec<f64> {
    let window = |at: usize| &values[at.saturating_sub(REACH)..values.len().min(at + REACH + 1)];
    let places = (0..values.len()).into_par_iter().with_min_len(CHUNK);
    places.map(|at| score(values[at], window(at))).collect()
}

/// Σⱼ sign(xᵢ − xⱼ) over the neighbours j.
pub(super) fn local_ranks(values: &[f64]) -> Vec<f64> {
    in_windows(values, |own, window| {
        let signs = window.iter().map(|&other| i32::from(own > other) - i32::from(own < other));
        f64::from(signs.sum::<i32>())
    })
}

/// Σⱼ (xᵢ − xⱼ) over the neighbours j.
pub(super) fn excesses(values: &[f64]) -> Vec<f64> {
    in_windows(values, |own, window| window.iter().map(|other| own - other).sum())
}

/// The median of |xᵢ − xⱼ|. Unlike a distance from a centre, it hardly sees a shift of one class.
fn median_gaps(values: &[f64]) -> Vec<f64> {
    in_windows(values, |own, window| {
        // The bits of numbers that are not negative have their order.
        let mut gaps = [u64::MAX; 2 * REACH + 1];
        gaps.iter_mut().zip(window).for_each(|(gap, other)| *gap = (own - other).abs().to_bits());
        gaps.sort_unstable();
        f64::from_bits(gaps[window.len() / 2])
    })
}

/// Each value's rank in the tail, and 0 outside it.
fn tail_ranks(mut values: Vec<f64>) -> Vec<f64> {
    let n = values.len();
    let outside = n.saturating_sub((n / TAIL_ONE_IN).max(FEWEST_IN_TAIL) + 1);
    let mut ordered = values.clone();
    ordered.select_nth_unstable_by(outside, f64::total_cmp);
    let tail = &mut ordered[outside..];
    tail.sort_unstable_by(f64::total_cmp);
    for value in &mut values {
        let is_in_tail = *value > tail[0];
        *value = if is_in_tail { tail.partition_point(|other| other < value) as f64 } else { 0.0 };
    }
    values
}
