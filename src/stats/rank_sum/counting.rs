//! The exact law of a rank sum by Streitberg and Röhmel's shift algorithm.
//!
//! Let ways(k, s) be the choices of k ranks with a sum of at most s. A run of t ties at rank r adds
//! Σⱼ C(t, j) · ways(k − j, s − j·r). Only those s are kept that the ranks still to be chosen can
//! bring to the observed sum.

use super::choice::{Choice, binomial};

/// About how many additions [`lower_tails`] makes.
pub(super) fn steps(Choice { runs, size, observed }: &Choice) -> usize {
    let shifts = |ties: usize| (1..=*size).map(|taken| taken.min(ties)).sum::<usize>();
    runs.iter().map(|&(_, ties)| shifts(ties)).sum::<usize>() * observed / 10
}

/// The shares of choices whose sum is below the observed one, and at most that.
pub(super) fn lower_tails(choice: &Choice) -> [f64; 2] {
    let &Choice { size, observed, .. } = choice;
    let mut ways = Vec::from_iter((0..=size).map(|taken| {
        let most_to_come: usize = choice.ranks().rev().take(size - taken).sum();
        let first = observed.saturating_sub(most_to_come + 1);
        WaysUpTo { first, counts: vec![f64::from(taken == 0)] }
    }));
    for &(rank, ties) in &choice.runs {
        for taken in (1..=size).rev() {
            let (fewer, more) = ways.split_at_mut(taken);
            more[0].keep_up_to((taken * rank).min(observed.saturating_sub((size - taken) * rank)));
            for tied in 1..=taken.min(ties) {
                more[0].add(&fewer[taken - tied], tied * rank, binomial(ties, tied));
            }
        }
    }
    let choices = binomial(choice.ranks().count(), size);
    [observed.checked_sub(1), Some(observed)]
        .map(|sum| sum.map_or(0.0, |sum| ways[size].at(sum) / choices))
}

/// How many choices have a sum of at most `first`, `first` + 1 and so on. The last count holds for
/// larger sums too.
struct WaysUpTo {
    first: usize,
    counts: Vec<f64>,
}

impl WaysUpTo {
    fn at(&self, sum: usize) -> f64 {
        self.counts[(sum - self.first).min(self.counts.len() - 1)]
    }

    fn keep_up_to(&mut self, last: usize) {
        self.counts.resize(last.saturating_sub(self.first) + 1, self.at(usize::MAX));
    }

    /// Adds `times` the choices of `fewer`, each with a sum that is larger by `shift`.
    fn add(&mut self, fewer: &Self, shift: usize, times: f64) {
        let start = self.first.max(fewer.first + shift);
        let to = self.counts.get_mut(start - self.first..).unwrap_or_default();
        let from = fewer.counts.get(start - shift - fewer.first..).unwrap_or_default();
        let (within, beyond) = to.split_at_mut(from.len().min(to.len()));
        within.iter_mut().zip(from).for_each(|(to, from)| *to += times * from);
        let all = times * fewer.at(usize::MAX);
        beyond.iter_mut().for_each(|to| *to += all);
    }
}
