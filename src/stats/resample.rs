//! Draws the sums that a bootstrap resample's mean and variance need.
//!
//! Give each sample an independent Poisson count. Conditional on their total, the counts are
//! multinomial, like those of that many uniform picks. So Poisson counts that total a little under
//! n, plus uniform picks for the remainder, are an exact bootstrap resample.
//!
//! This is faster than n picks. A run of tied values needs only one Poisson count. The other
//! samples are put in blocks: each block gets one count, and one random word gives six picks within
//! it.

use std::collections::HashMap;
use std::sync::Arc;

use rand::distr::{Distribution, Uniform};

use super::poisson::Poisson;
use super::rng::{SLOTS, SLOTS_A_WORD, Stream, slots};

/// A run of this many tied values gets one Poisson count, which is faster than picking each.
const LONG_RUN: usize = 3;
/// The expected total of the counts is this many standard deviations below n. The few totals over n
/// are redrawn.
const SHORTFALL_SDS: f64 = 2.0;

/// A deviation from the sample's mean and its square, or sums of them.
#[derive(Clone, Copy, Default)]
#[repr(C, align(16))]
pub(super) struct Sums {
    pub deviations: f64,
    pub squares: f64,
}

impl Sums {
    fn of(deviation: f64) -> Self {
        Self { deviations: deviation, squares: deviation * deviation }
    }

    fn add(&mut self, other: Self, times: f64) {
        self.deviations += times * other.deviations;
        self.squares += times * other.squares;
    }
}

/// Samples that share one Poisson count of picks, with the distribution of that count.
struct Group<T> {
    picks: Arc<Poisson>,
    samples: T,
}

pub(super) struct Resampler<'a> {
    sorted: &'a [f64],
    mean: f64,
    any_sample: Uniform<u64>,
    /// Runs of ties, padded with empty runs to a multiple of `SLOTS_A_WORD`.
    runs: Vec<Group<Sums>>,
    /// Each holds a power-of-two number of samples, repeated to fill its table.
    blocks: Vec<Group<[Sums; SLOTS]>>,
}

impl<'a> Resampler<'a> {
    /// `sorted` is not empty.
    pub fn new(sorted: &'a [f64], mean: f64) -> Self {
        let rate = (1.0 - SHORTFALL_SDS / (sorted.len() as f64).sqrt()).max(0.0);
        let mut by_size = HashMap::new();
        let mut poisson = |size: usize| {
            Arc::clone(
                by_size.entry(size).or_insert_with(|| Poisson::new(rate * size as f64).into()),
            )
        };

        let (mut runs, mut loose) = (Vec::new(), Vec::new());
        for run in sorted.chunk_by(|a, b| a == b) {
            if run.len() >= LONG_RUN {
                runs.push(Group { picks: poisson(run.len()), samples: Sums::of(run[0] - mean) });
            } else {
                loose.extend_from_slice(run);
            }
        }
        let empty = || Group { picks: poisson(0), samples: Sums::default() };
        runs.resize_with(runs.len().next_multiple_of(SLOTS_A_WORD), empty);

        let (mut blocks, mut rest) = (Vec::new(), loose.as_slice());
        while !rest.is_empty() {
            let size = SLOTS.min(1 << rest.len().ilog2());
            let samples = std::array::from_fn(|slot| Sums::of(rest[slot % size] - mean));
            blocks.push(Group { picks: poisson(size), samples });
            rest = &rest[size..];
        }
        let any_sample = Uniform::new(0, sorted.len() as u64).expect("the sample is not empty");
        Self { sorted, mean, any_sample, runs, blocks }
    }

    pub fn draw(&self, rng: &mut Stream) -> Sums {
        loop {
            let (mut sums, picks) = self.draw_about_n(rng);
            if picks <= self.sorted.len() {
                for _ in picks..self.sorted.len() {
                    let value = self.sorted[self.any_sample.sample(rng) as usize];
                    sums.add(Sums::of(value - self.mean), 1.0);
                }
                return sums;
            }
        }
    }

    /// The sums of a Poisson number of picks, and that number.
    fn draw_about_n(&self, rng: &mut Stream) -> (Sums, usize) {
        // Separate lanes, so that one addition need not wait for the last.
        let (mut lanes, mut total) = ([Sums::default(); SLOTS_A_WORD], 0);
        for runs in self.runs.as_chunks::<SLOTS_A_WORD>().0 {
            let slots = slots(rng);
            for lane in 0..SLOTS_A_WORD {
                let picks = runs[lane].picks.draw(slots[lane], rng);
                total += picks as usize;
                lanes[lane].add(runs[lane].samples, f64::from(picks));
            }
        }
        for block in &self.blocks {
            let picks = block.picks.draw(slots(rng)[0], rng) as usize;
            total += picks;
            let mut pick = |count: usize| {
                let slots = slots(rng);
                for lane in 0..SLOTS_A_WORD {
                    lanes[lane].add(block.samples[slots[lane]], f64::from(lane < count));
                }
            };
            (0..picks / SLOTS_A_WORD).for_each(|_| pick(SLOTS_A_WORD));
            pick(picks % SLOTS_A_WORD);
        }
        let mut sums = Sums::default();
        lanes.into_iter().for_each(|lane| sums.add(lane, 1.0));
        (sums, total)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use statrs::function::factorial::factorial;

    use super::*;
    use crate::stats::{Moments, dist, rng};
    use crate::testing::assert_near;

    const DRAWS: u64 = 100_000;

    fn draws(sorted: &[f64], mean: f64) -> impl Iterator<Item = Sums> {
        let resampler = Resampler::new(sorted, mean);
        (0..DRAWS).map(move |index| resampler.draw(&mut rng::stream(5, index)))
    }

    #[test]
    fn counts_are_multinomial_and_add_up_to_n() {
        // No Poisson part; blocks alone; a run beside blocks; runs alone.
        for sizes in [[1, 1, 1], [2, 2, 2], [1, 2, 9], [3, 6, 20]] {
            // With these values, a sum's digits in base 100 are the counts.
            let values = [1.0, 100.0, 10_000.0].into_iter().zip(sizes);
            let sorted: Vec<f64> = values.flat_map(|(value, size)| vec![value; size]).collect();
            let mut seen: BTreeMap<[u64; 3], f64> = BTreeMap::new();
            for sum in draws(&sorted, 0.0).map(|sums| sums.deviations as u64) {
                *seen.entry([sum % 100, sum / 100 % 100, sum / 10_000]).or_default() += 1.0;
            }
            let n = sorted.len() as u64;
            assert!(seen.keys().all(|counts| counts.iter().sum::<u64>() == n));

            let term = |(&count, size): (&u64, usize)| {
                (size as f64 / n as f64).powi(count as i32) / factorial(count)
            };
            let expected = |counts: &[u64; 3]| {
                DRAWS as f64 * factorial(n) * counts.iter().zip(sizes).map(term).product::<f64>()
            };
            let common = seen.iter().filter(|(counts, _)| expected(counts) >= 10.0);
            let terms: Vec<f64> = common
                .map(|(counts, seen)| (seen - expected(counts)).powi(2) / expected(counts))
                .collect();
            let p = dist::chi2_sf(terms.iter().sum(), terms.len() as f64);
            assert!(terms.len() >= 10 && p > 1e-3, "{sizes:?}: p = {p}");
        }
    }

    #[test]
    fn sums_over_many_blocks_and_runs_have_the_bootstraps_moments() {
        // Long runs of ties at the low end, and none at the high end.
        let sorted: Vec<f64> = (0..3333).map(|i| (f64::from(i).powi(3) / 1e7).floor()).collect();
        let sample = Moments::of(&sorted);
        let squares = sample.squares();
        let (deviations, resampled_squares): (Vec<f64>, Vec<f64>) =
            draws(&sorted, sample.mean).map(|sums| (sums.deviations, sums.squares)).unzip();

        let [deviations, resampled_squares] =
            [&deviations, &resampled_squares].map(|v| Moments::of(v));
        let error = |moments: &Moments| 4.0 * moments.mean_variance().unwrap().sqrt();
        assert_near(deviations.mean, 0.0, error(&deviations));
        assert_near(resampled_squares.mean, squares, error(&resampled_squares));
        let variance_error = 4.0 * (2.0 / DRAWS as f64).sqrt();
        assert_near(deviations.variance().unwrap() / squares, 1.0, variance_error);
    }
}
