//! The score of a call for each test: how it compares with the calls just before it.
//!
//! Later calls play no part, since a call may disturb those that follow it.

use rayon::prelude::*;

/// A call is compared with this many calls before it. On a shared host, 4 to 8 did about equally
/// well.
pub(super) const WINDOW: usize = 8;
/// The fewest calls that are worth giving to another thread.
pub(super) const CHUNK: usize = 1 << 14;

/// Applies `score` to each value and the window of values before it. The first value scores 0.
fn against_earlier(values: &[f64], score: impl Fn(f64, &[f64]) -> f64 + Sync) -> Vec<f64> {
    let of = |at: usize| match &values[at.saturating_sub(WINDOW)..at] {
        [] => 0.0,
        earlier => score(values[at], earlier),
    };
    (0..values.len()).into_par_iter().with_min_len(CHUNK).map(of).collect()
}

/// Σⱼ ψ(xᵢ − xⱼ) over the earlier calls j.
pub(super) fn sums(values: &[f64], psi: impl Fn(f64) -> f64 + Sync) -> Vec<f64> {
    against_earlier(values, |own, earlier| earlier.iter().map(|other| psi(own - other)).sum())
}

/// Σⱼ sign(xᵢ − xⱼ).
pub(super) fn local_ranks(values: &[f64]) -> Vec<f64> {
    sums(values, |gap| f64::from(gap > 0.0) - f64::from(gap < 0.0))
}

/// The lower median of the absolute values of up to [`WINDOW`] numbers. They are sorted by their
/// bit patterns, which have the same order.
fn median(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let (mut bits, middle) = ([u64::MAX; WINDOW], (values.len() - 1) / 2);
    bits.iter_mut().zip(values).for_each(|(bits, value)| *bits = value.abs().to_bits());
    bits.sort_unstable();
    f64::from_bits(bits[middle])
}

/// The median of |xᵢ − xⱼ| over the earlier calls j. It measures spread and, unlike the distance
/// from a centre, hardly changes if one class is shifted.
pub(super) fn median_gaps(times: &[f64]) -> Vec<f64> {
    against_earlier(times, |own, earlier| median(earlier.iter().map(|other| own - other)))
}

/// xᵢ minus the median of the earlier calls.
pub(super) fn excess_over_median(times: &[f64]) -> Vec<f64> {
    against_earlier(times, |own, earlier| own - median(earlier.iter().copied()))
}

/// (m − xᵢ) / (m + xᵢ), where m is the fastest of the earlier calls. Noise only adds time, so
/// little but a shorter path makes this large.
pub(super) fn lead_over_fastest(times: &[f64]) -> Vec<f64> {
    against_earlier(times, |own, earlier| {
        let fastest = earlier.iter().copied().fold(f64::MAX, f64::min);
        (fastest - own) / (fastest + own).max(f64::MIN_POSITIVE)
    })
}
