//! Mathematics on slices.

pub(crate) mod bootstrap;
pub(crate) mod change_points;
pub(crate) mod dependence;
pub(crate) mod dist;
pub(crate) mod geometric;
mod interval;
pub(crate) mod leak;
mod moments;
mod poisson;
pub(crate) mod quantile;
mod resample;
pub(crate) mod rng;
pub(crate) mod sampling;
pub(crate) mod sequential;
pub(crate) mod tick;
pub(crate) mod trimmed;
mod verdict;
pub(crate) mod welch;

#[cfg(test)]
mod coverage_tests;
#[cfg(test)]
mod scipy_tests;

pub use interval::{Estimate, Interval};
pub use leak::LeakTest;
pub(crate) use moments::Moments;
pub use sampling::Basis;
pub use verdict::Verdict;

pub(crate) const DEFAULT_CONFIDENCE: f64 = 0.95;
/// From this many values on, it is faster to split them at the median and sort the halves in
/// parallel.
const SORTED_IN_HALVES: usize = 1 << 18;
const LARGEST_SUBSAMPLE: usize = 4096;

/// An ascending copy of `values`.
pub(crate) fn sorted(values: &[f64]) -> Vec<f64> {
    // These integers have the order of `f64::total_cmp`, and are quicker to compare.
    let flip = |bits: i64| bits ^ ((bits >> 63) as u64 >> 1) as i64;
    let mut keys: Vec<i64> = values.iter().map(|value| flip(value.to_bits() as i64)).collect();
    if keys.len() < SORTED_IN_HALVES {
        keys.sort_unstable();
    } else {
        let (below, _, above) = keys.select_nth_unstable(values.len() / 2);
        rayon::join(|| below.sort_unstable(), || above.sort_unstable());
    }
    keys.into_iter().map(|key| f64::from_bits(flip(key) as u64)).collect()
}

/// Whether `times` only rise or only fall, with at least three changes. Fewer are no sign of
/// sorting: a slow first call makes one.
pub(crate) fn is_sorted(times: impl Iterator<Item = f64> + Clone) -> bool {
    let steps = || times.clone().zip(times.clone().skip(1)).filter(|(one, next)| one != next);
    steps().nth(2).is_some()
        && (steps().all(|(one, next)| one < next) || steps().all(|(one, next)| one > next))
}

/// An ascending, evenly spaced subsample of `values`, which must not be empty. It is for estimates
/// that need not read all of a long series, such as its median or its timer's tick.
pub(crate) fn sorted_subsample(values: impl ExactSizeIterator<Item = f64>) -> Vec<f64> {
    let stride = values.len().div_ceil(LARGEST_SUBSAMPLE);
    sorted(&Vec::from_iter(values.step_by(stride)))
}

/// Pearson's correlation of pairs whose values are already centred. NaN if either side is constant.
pub(crate) fn correlation(centred: impl Iterator<Item = (f64, f64)>) -> f64 {
    let add = |[xy, xx, yy]: [f64; 3], (x, y): (f64, f64)| [xy + x * y, xx + x * x, yy + y * y];
    let [xy, xx, yy] = centred.fold([0.0; 3], add);
    xy / (xx * yy).sqrt()
}

/// The first integer in `range` for which `holds` is true, given that it stays true from there.
pub(crate) fn first_where(range: std::ops::Range<u64>, holds: impl Fn(u64) -> bool) -> Option<u64> {
    let (mut low, mut high) = (range.start, range.end);
    while low < high {
        let middle = low + (high - low) / 2;
        if holds(middle) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    (low < range.end).then_some(low)
}

/// Bisection: the point between `low` and `high` at which `holds` becomes true. It returns the
/// upper end of the bracket that is left after `halvings` steps.
pub(crate) fn bisect(
    mut low: f64,
    mut high: f64,
    halvings: u32,
    holds: impl Fn(f64) -> bool,
) -> f64 {
    for _ in 0..halvings {
        let middle = low + (high - low) / 2.0;
        if holds(middle) {
            high = middle;
        } else {
            low = middle;
        }
    }
    high
}

/// Holm's step-down adjustment: the i-th smallest of m p-values is multiplied by m − i + 1, and
/// raised to the adjusted value before it. A `None` does not count towards m.
pub(crate) fn holm(p_values: &[Option<f64>]) -> Vec<Option<f64>> {
    let mut tests: Vec<(usize, f64)> =
        p_values.iter().enumerate().filter_map(|(index, p)| Some((index, (*p)?))).collect();
    tests.sort_by(|a, b| a.1.total_cmp(&b.1));
    let mut adjusted = vec![None; p_values.len()];
    let mut floor = 0.0_f64;
    for (rank, &(index, p)) in tests.iter().enumerate() {
        floor = floor.max(p * (tests.len() - rank) as f64).min(1.0);
        adjusted[index] = Some(floor);
    }
    adjusted
}

#[test]
fn holm_is_monotone_and_skips_absent_tests() {
    let adjusted = holm(&[Some(0.25), None, Some(0.0625), Some(0.1875)]);
    assert_eq!(adjusted, [Some(0.375), None, Some(0.1875), Some(0.375)]);
}

#[test]
fn sorting_orders_both_signs() {
    let values = [2.5, -1.0, 0.0, f64::INFINITY, -7.0, 1e-300];
    assert_eq!(sorted(&values), [-7.0, -1.0, 0.0, 1e-300, 2.5, f64::INFINITY]);
}

#[test]
fn a_series_long_enough_for_two_cores_is_sorted_whole() {
    let n = SORTED_IN_HALVES + 1;
    let values = Vec::from_iter((0..n).map(|at| (at * 7919 % n) as f64 - 9.0));
    assert!(sorted(&values).into_iter().eq((0..n).map(|at| at as f64 - 9.0)));
}
