//! The question that the exact test asks, in the form that is quickest to answer.

use std::iter::repeat_n;

/// How often do `size` of the ranks add up to no more than `observed`?
pub(super) struct Choice {
    /// Each rank, ascending from zero, with how many samples are tied at it.
    pub runs: Vec<(usize, usize)>,
    pub size: usize,
    /// At most the mean sum.
    pub observed: usize,
}

impl Choice {
    /// `ranks` ascend, and are not all equal. They are measured from the end that `observed` is
    /// nearer to, in the largest unit that keeps them whole.
    pub fn of_nearer_tail(ranks: &[usize], size: usize, observed: usize) -> Self {
        let is_low = observed * ranks.len() <= size * ranks.iter().sum::<usize>();
        let end = if is_low { ranks[0] } else { ranks[ranks.len() - 1] };
        let unit = ranks.iter().fold(0, |unit, rank| gcd(unit, rank.abs_diff(end)));
        let runs =
            ranks.chunk_by(|a, b| a == b).map(|run| (run[0].abs_diff(end) / unit, run.len()));
        let mut runs = Vec::from_iter(runs);
        runs.sort_unstable();
        Self { runs, size, observed: observed.abs_diff(size * end) / unit }
    }

    pub fn ranks(&self) -> impl DoubleEndedIterator<Item = usize> {
        self.runs.iter().flat_map(|&(rank, ties)| repeat_n(rank, ties))
    }
}

fn gcd(a: usize, b: usize) -> usize {
    if b == 0 { a } else { gcd(b, a % b) }
}

/// C(n, k), for a small k.
pub(super) fn binomial(n: usize, k: usize) -> f64 {
    (0..k).fold(1.0, |ways, taken| ways * (n - taken) as f64 / (taken + 1) as f64)
}
