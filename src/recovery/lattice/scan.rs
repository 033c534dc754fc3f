//! The selection rule, on the sample and on its bootstrap resamples.
//!
//! A lattice's count only rises with time. So the places where it rises, found once, give the
//! bins and the mean count of any resample from that resample's running totals. The lattices of one
//! coarse step, a *family*, differ only in what they carry, and are scored together.

use std::array::from_fn;
use std::sync::OnceLock;

use rand::distr::{Distribution, Uniform};

use super::distinct::{Carry, Distinct, Rises};
use super::sites::{FINE_STEPS, Lattice, NEVER_CARRIED};
use crate::parallel;
use crate::stats::{dist, rng};

pub(super) const ADMISSIBLE_P: f64 = 0.05;
/// Grid steps above the smallest admissible c within which the lowest χ² is taken.
pub(super) const WINDOW: usize = 10;

/// How one lattice does on one sample.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Score {
    pub lattice: Lattice,
    pub mean_iterations: f64,
    pub chi2: f64,
    pub admissible: bool,
}

/// One number for each lattice of a family.
type PerLattice = [f64; FINE_STEPS];

/// How often each time was drawn. The sample itself is one.
struct Resample {
    /// The position of its smallest time.
    minimum: usize,
    /// The mean of the times above that.
    mean_excess: f64,
    /// How many of its times lie before each position, and before the end.
    below: Vec<f64>,
}

impl Resample {
    /// `counts` says how often each of the distinct times was drawn.
    fn new(distinct: &Distinct, counts: &[u32]) -> Self {
        let minimum = counts.iter().position(|&count| count > 0).unwrap_or_default();
        let (mut below, mut so_far, mut excess) = (vec![0.0; counts.len() + 1], 0, 0.0);
        for ((below, &count), time) in below[1..].iter_mut().zip(counts).zip(&distinct.times) {
            so_far += count;
            *below = f64::from(so_far);
            excess += (time - distinct.times[minimum]) * f64::from(count);
        }
        Self { minimum, mean_excess: excess / distinct.n as f64, below }
    }
}

pub(super) struct Scanner<'a> {
    distinct: &'a Distinct,
    steps: Vec<f64>,
    bins: usize,
    critical_chi2: f64,
    /// By the position of the smallest time drawn, then by step. Few minima ever occur.
    rises: Vec<OnceLock<Vec<OnceLock<Rises>>>>,
}

impl<'a> Scanner<'a> {
    pub fn new(distinct: &'a Distinct, steps: impl Iterator<Item = f64>, bins: usize) -> Self {
        Self {
            distinct,
            steps: steps.collect(),
            bins,
            critical_chi2: dist::chi2_isf(ADMISSIBLE_P, (bins - 1) as f64),
            rises: distinct.times.iter().map(|_| OnceLock::new()).collect(),
        }
    }

    pub fn lattices(&self) -> usize {
        self.steps.len() * FINE_STEPS
    }

    pub fn score_sample(&self) -> Vec<Score> {
        self.scores(&Resample::new(self.distinct, &self.distinct.counts), 0).flatten().collect()
    }

    pub fn select_on_sample(&self) -> Option<Score> {
        self.select(&self.distinct.counts)
    }

    /// The whole selection on each of `repeats` resamples; `None` where it abstains.
    pub fn bootstrap(&self, repeats: usize, seed: u64) -> Vec<Option<Score>> {
        let counts = self.distinct.counts.iter().enumerate();
        let index_of_sample: Vec<u32> = counts
            .flat_map(|(index, &count)| std::iter::repeat_n(index as u32, count as usize))
            .collect();
        let repeat = |index| {
            let any_sample = Uniform::new(0, self.distinct.n as u32).ok()?;
            let mut rng = rng::stream(seed, index);
            let mut counts = vec![0; self.distinct.times.len()];
            for _ in 0..self.distinct.n {
                counts[index_of_sample[any_sample.sample(&mut rng) as usize] as usize] += 1;
            }
            self.select(&counts)
        };
        parallel::map(0..repeats as u64, repeat).collect()
    }

    /// The lowest χ² within the window above the smallest admissible c. Of equals, the first: the
    /// smallest c, then the smallest f.
    fn select(&self, counts: &[u32]) -> Option<Score> {
        let drawn = Resample::new(self.distinct, counts);
        let families = self.scores(&drawn, self.hopeless(&drawn));
        let from_first = families.skip_while(|family| family.iter().all(|one| !one.admissible));
        let admissible = from_first.take(WINDOW + 1).flatten().filter(|score| score.admissible);
        admissible.min_by(|a, b| a.chi2.total_cmp(&b.chi2))
    }

    /// How many of the finest families must fail on their first bin alone. They are the dearest
    /// to score, and skipping them changes no result.
    ///
    /// Every count exceeds excess / c, which caps the share that the geometric law expects at
    /// k = 1. A surplus there puts a floor under χ².
    fn hopeless(&self, &Resample { minimum, mean_excess, ref below }: &Resample) -> usize {
        let (times, n, mut end) = (&self.distinct.times, self.distinct.n as f64, minimum);
        let must_fail = |&&step: &&f64| {
            let is_in_first_bin = |time: &&f64| *time - times[minimum] < NEVER_CARRIED * step;
            end += times[end..].iter().take_while(is_in_first_bin).count();
            let most_expected = n * step / mean_excess;
            let surplus = below[end] - most_expected;
            surplus > 0.0
                && surplus * surplus
                    > self.critical_chi2 * most_expected * (1.0 - most_expected / n)
        };
        self.steps.iter().take_while(must_fail).count()
    }

    /// The scores of all families but the first `skipped`.
    fn scores(
        &self,
        drawn: &Resample,
        skipped: usize,
    ) -> impl Iterator<Item = [Score; FINE_STEPS]> {
        let table = self.rises[drawn.minimum]
            .get_or_init(|| self.steps.iter().map(|_| OnceLock::new()).collect());
        let (n, mut observed) = (self.distinct.n as f64, vec![[0.0; FINE_STEPS]; self.bins + 1]);
        self.steps.iter().zip(table).skip(skipped).map(move |(&step, rises)| {
            let rises = rises.get_or_init(|| self.distinct.rises(step, drawn.minimum));
            let means = tally(rises, &drawn.below, &mut observed).map(|total| total / n);
            let (chi2, family) = (pearson(&observed, n, &means), Lattice::family(step));
            from_fn(|at| Score {
                lattice: family[at],
                mean_iterations: means[at],
                chi2: chi2[at],
                admissible: means[at] > 1.0 && chi2[at] < self.critical_chi2,
            })
        })
    }
}

/// Fills in the `observed` bins, of which the last is the tail, and gives the sums of the counts.
fn tally(rises: &Rises, below: &[f64], observed: &mut [PerLattice]) -> PerLattice {
    let (n, tail) = (below[below.len() - 1], observed.len() - 1);
    let (mut total, mut before, mut in_tail) = (n, 0.0, n);
    observed.fill([0.0; FINE_STEPS]);
    for rung in &rises.rungs {
        let up_to = below[rung.end as usize];
        total += (up_to - before) * f64::from(rung.whole_steps);
        if (rung.whole_steps as usize) < tail {
            observed[rung.whole_steps as usize] = [up_to - before; FINE_STEPS];
            in_tail = n - up_to;
        }
        before = up_to;
    }
    observed[tail] = [in_tail; FINE_STEPS];

    let mut totals = [total; FINE_STEPS];
    for Carry { rung, starts } in &rises.carries {
        let carried: PerLattice =
            from_fn(|at| below[rung.end as usize] - below[starts[at] as usize]);
        totals = from_fn(|at| totals[at] + carried[at]);
        if let Some([from, to, ..]) = observed.get_mut(rung.whole_steps as usize..) {
            *from = from_fn(|at| from[at] - carried[at]);
            *to = from_fn(|at| to[at] + carried[at]);
        }
    }
    totals
}

/// Pearson's χ² against the geometric law, as Σ observed² / expected − n. Each bin expects
/// 1 − 1/mean times what the last did, so Horner's rule needs no division for it.
fn pearson(observed: &[PerLattice], n: f64, means: &PerLattice) -> PerLattice {
    let (tail, bins) = observed.split_last().expect("there is a tail bin");
    let growth: PerLattice = from_fn(|at| means[at] / (means[at] - 1.0));
    let mut sums: PerLattice = from_fn(|at| tail[at] * tail[at] / means[at]);
    for seen in bins.iter().rev() {
        sums = from_fn(|at| sums[at] * growth[at] + seen[at] * seen[at]);
    }
    from_fn(|at| sums[at] * means[at] / n - n)
}

#[test]
fn running_totals_agree_with_placing_every_sample() {
    use rand::RngExt;

    use crate::stats::geometric;
    let mut rng = rng::stream(3, 0);
    // Whole times fall exactly on many of these lattices' edges.
    let times: Vec<f64> =
        (0..300).map(|_| (500.0 - 900.0 * rng.random::<f64>().ln()).round()).collect();
    let distinct = Distinct::of(&times);
    for (bins, undrawn) in [(12, 0), (12, 3), (2, 1), (40, 0)] {
        let mut counts = distinct.counts.clone();
        counts[undrawn] += counts[..undrawn].iter_mut().map(std::mem::take).sum::<u32>();
        let minimum = distinct.times[undrawn];
        let scanner = Scanner::new(&distinct, [0.7, 7.0, 80.0, 240.0, 3000.0].into_iter(), bins);
        for score in scanner.scores(&Resample::new(&distinct, &counts), 0).flatten() {
            let count = |time: &f64| score.lattice.place((time - minimum).max(0.0)).0 as u32;
            let counts = Vec::from_iter(times.iter().map(count));
            let chi2 = geometric::fit(&counts, Some(bins)).unwrap().chi2;
            assert_eq!(score.mean_iterations, geometric::mean_count(&counts));
            crate::testing::assert_near(score.chi2, chi2, 1e-10 * chi2);
        }
    }
}

#[test]
fn only_inadmissible_lattices_are_skipped() {
    use crate::recovery::simulate::Simulation;
    for (seed, n) in [30, 100, 1000, 5000].into_iter().enumerate() {
        let times =
            Simulation::new(700.0, &[(260.0, 0.46), (310.0, 0.31)]).run(n, seed as u64).times;
        let distinct = Distinct::of(&times);
        let scanner = Scanner::new(&distinct, (20..400).map(f64::from), 12);
        let skipped = FINE_STEPS * scanner.hopeless(&Resample::new(&distinct, &distinct.counts));
        assert!(
            skipped > 0 && scanner.score_sample()[..skipped].iter().all(|score| !score.admissible)
        );
    }
}
