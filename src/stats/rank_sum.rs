//! The Mann-Whitney test, with ties.

use rand::seq::index;

use super::{dist, rng};

/// From this size on both sides, the normal approximation is used.
const LARGE_SAMPLE: usize = 30;
/// Past this many steps, the permutation distribution is sampled and not counted.
const MOST_EXACT_STEPS: f64 = 4e8;
const SAMPLED_PERMUTATIONS: usize = 200_000;

/// Two-sided: twice the smaller tail. Both sides are in ascending order.
pub(crate) fn p_value(base: &[f64], new: &[f64], seed: u64) -> f64 {
    let (n_base, n_new) = (base.len() as f64, new.len() as f64);
    let n = n_base + n_new;
    let runs = tie_runs(base, new);
    let rank_sum =
        |side: usize| runs.iter().map(|run| run.doubled_rank * run.counts[side]).sum::<usize>();
    let shift = (rank_sum(1) as f64 - n_new * (n + 1.0)) / 2.0;
    let ties: f64 = runs.iter().map(|run| run.len() as f64).map(|t| t * t * t - t).sum();
    let sd = (n_base * n_new / 12.0 * (n + 1.0 - ties / (n * (n - 1.0)))).sqrt();
    if runs.len() == 1 {
        return 1.0;
    }

    let (side, size) = if new.len() < base.len() { (1, new.len()) } else { (0, base.len()) };
    let tail = if size >= LARGE_SAMPLE {
        dist::normal_sf((shift.abs() - 0.5) / sd)
    } else {
        let ranks: Vec<usize> =
            runs.iter().flat_map(|run| std::iter::repeat_n(run.doubled_rank, run.len())).collect();
        if (n * size as f64).powi(2) <= MOST_EXACT_STEPS {
            counted_tail(&ranks, size, rank_sum(side))
        } else {
            sampled_tail(&ranks, size, rank_sum(side), seed)
        }
    };
    (2.0 * tail).min(1.0)
}

/// Equal values in the pooled sample. Mid-ranks are doubled to keep them whole.
struct TieRun {
    doubled_rank: usize,
    counts: [usize; 2],
}

impl TieRun {
    fn len(&self) -> usize {
        self.counts[0] + self.counts[1]
    }
}

fn tie_runs(base: &[f64], new: &[f64]) -> Vec<TieRun> {
    let (mut sides, mut below, mut runs) = ([base, new], 0, Vec::new());
    while let Some(value) = sides.iter().filter_map(|side| side.first().copied()).reduce(f64::min) {
        let counts = sides.map(|side| side.iter().take_while(|&&other| other == value).count());
        sides = [&sides[0][counts[0]..], &sides[1][counts[1]..]];
        runs.push(TieRun { doubled_rank: 2 * below + counts[0] + counts[1] + 1, counts });
        below += counts[0] + counts[1];
    }
    runs
}

/// The smaller tail at `observed` of the sum of `size` of the ascending `ranks`, over all choices.
fn counted_tail(ranks: &[usize], size: usize, observed: usize) -> f64 {
    let largest: usize = ranks.iter().rev().take(size).sum();
    let mut ways = vec![vec![0.0_f64; largest + 1]; size + 1];
    ways[0][0] = 1.0;
    for &rank in ranks {
        for taken in (1..=size).rev() {
            let (fewer, more) = ways.split_at_mut(taken);
            let sources = fewer[taken - 1].iter().take((taken - 1) * rank + 1);
            more[0][rank..].iter_mut().zip(sources).for_each(|(to, from)| *to += from);
        }
    }
    let total = |ways: &[f64]| ways.iter().sum::<f64>();
    total(&ways[size][..=observed]).min(total(&ways[size][observed..])) / total(&ways[size])
}

fn sampled_tail(ranks: &[usize], size: usize, observed: usize, seed: u64) -> f64 {
    let mut rng = rng::stream(seed, 0);
    // The observed split counts as one of the permutations, so p is never zero.
    let (mut at_most, mut at_least) = (1, 1);
    for _ in 0..SAMPLED_PERMUTATIONS {
        let sum: usize = index::sample(&mut rng, ranks.len(), size).iter().map(|i| ranks[i]).sum();
        at_most += usize::from(sum <= observed);
        at_least += usize::from(sum >= observed);
    }
    at_most.min(at_least) as f64 / (SAMPLED_PERMUTATIONS + 1) as f64
}

#[test]
fn sampling_agrees_with_counting() {
    let ranks: Vec<usize> = (1..=60).map(|rank| 2 * rank).collect();
    let (counted, sampled) = (counted_tail(&ranks, 5, 170), sampled_tail(&ranks, 5, 170, 1));
    crate::testing::assert_near(sampled, counted, 0.002);
    assert!(counted > 0.01 && counted < 0.1);
}
