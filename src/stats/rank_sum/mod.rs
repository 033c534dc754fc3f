//! The Mann-Whitney test, with ties.

mod choice;
mod counting;
mod fourier;
mod inversion;

use rand::seq::index;

use self::choice::Choice;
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
            exact_tail(&ranks, size, rank_sum(side))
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
fn exact_tail(ranks: &[usize], size: usize, observed: usize) -> f64 {
    let choice = Choice::of_nearer_tail(ranks, size, observed);
    let [below, at_most] = inversion::lower_tails(&choice, counting::steps(&choice))
        .unwrap_or_else(|| counting::lower_tails(&choice));
    at_most.min(1.0 - below)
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
    let (counted, sampled) = (exact_tail(&ranks, 5, 170), sampled_tail(&ranks, 5, 170, 1));
    crate::testing::assert_near(sampled, counted, 0.002);
    assert!(counted > 0.01 && counted < 0.1);
}

#[test]
fn counting_agrees_with_listing_every_choice() {
    use rand::RngExt;
    let mut rng = rng::stream(2, 0);
    for _ in 0..200 {
        let (n, levels) = (rng.random_range(2..=11), rng.random_range(2..=30));
        let values = Vec::from_iter((0..n).map(|_| f64::from(rng.random_range(0..levels))));
        let runs = tie_runs(&super::sorted(&values), &[]);
        let ranks = Vec::from_iter(runs.iter().flat_map(|run| vec![run.doubled_rank; run.len()]));
        for size in (1..n).filter(|_| runs.len() > 1) {
            let choices = (0..1_usize << n).filter(|chosen| chosen.count_ones() as usize == size);
            let sum = |chosen: usize| (0..n).map(|at| (chosen >> at & 1) * ranks[at]).sum();
            let mut sums: Vec<usize> = choices.map(sum).collect();
            sums.sort_unstable();
            let mut below = 0;
            for equal in sums.chunk_by(|a, b| a == b) {
                let tail = (below + equal.len()).min(sums.len() - below) as f64 / sums.len() as f64;
                crate::testing::assert_near(exact_tail(&ranks, size, equal[0]), tail, 1e-13);
                below += equal.len();
            }
        }
    }
}

#[test]
fn inversion_agrees_with_counting_in_the_middle_and_far_into_the_tail() {
    use rand::RngExt;
    let (mut rng, mut answered, mut smallest) = (rng::stream(3, 0), 0, 1.0_f64);
    for case in 0..150 {
        let (n, size) = (rng.random_range(30..400), rng.random_range(2..LARGE_SAMPLE));
        let (levels, skew) = ([2.0, 5.0, 30.0, 3000.0, 1e9][case % 5], rng.random_range(1..4));
        let mut side = |n: usize, top: f64| {
            let draw = |_| (levels * (top * rng.random::<f64>()).powi(skew)).floor();
            super::sorted(&Vec::from_iter((0..n).map(draw)))
        };
        let runs = tie_runs(&side(n, 1.0), &side(size, [1.0, 0.7, 0.4, 0.2][case % 4]));
        let ranks = Vec::from_iter(runs.iter().flat_map(|run| vec![run.doubled_rank; run.len()]));
        let observed = runs.iter().map(|run| run.doubled_rank * run.counts[1]).sum();
        let choice = Choice::of_nearer_tail(&ranks, size, observed);
        let Some(inverted) = inversion::lower_tails(&choice, 40_000_000) else { continue };
        for (inverted, counted) in inverted.into_iter().zip(counting::lower_tails(&choice)) {
            crate::testing::assert_near(inverted, counted, 1e-9 * counted);
        }
        (answered, smallest) = (answered + 1, smallest.min(inverted[1]));
    }
    assert!(answered >= 50 && smallest < 1e-9, "{answered} answers, down to {smallest}");
}
