//! Simulated times that look like a clean loop and are not one. The long tests use seeds that
//! nothing was tuned on, and with `--nocapture` they print the figures of docs/recovery.md.

use std::ops::Range;

use pqstat::recovery::exits::{ExitOptions, recover};
use pqstat::recovery::simulate::{Simulated, Simulation};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rand_distr::{Distribution, Normal, Poisson};
use rayon::prelude::*;

use crate::support::{EXIT_RATES, signer};

type Rng = Xoshiro256PlusPlus;

const HELD_OUT: Range<u64> = 1 << 47..(1 << 47) + 100;
/// The mean cost of a rejection on `board`.
const REJECTION: f64 = 27_800.0;

fn board(jitter: f64) -> Simulation {
    let mut board = signer([71_000.0, 25_600.0, 31_000.0]);
    (board.jitter, board.tick) = (jitter, 1.0);
    board
}

struct Trials {
    runs: usize,
    /// Of each answer's E[k], as a share of the true mean count.
    errors: Vec<f64>,
    /// The answers whose interval covers the loop's E[k].
    covered: usize,
}

impl Trials {
    fn run(
        name: &str,
        seeds: Range<u64>,
        draw: impl Fn(u64, &mut Rng) -> Simulated + Sync,
    ) -> Self {
        let rate = 1.0 / (1.0 - EXIT_RATES.iter().sum::<f64>());
        let trial = |seed: u64| {
            let run = draw(seed, &mut Rng::seed_from_u64(seed));
            let found = recover(&run.times, &ExitOptions::default()).ok()?.mean_iterations;
            let truth = f64::from(run.iterations.iter().sum::<u32>()) / run.times.len() as f64;
            Some((found.value / truth - 1.0, usize::from(found.ci.contains(rate))))
        };
        let runs = seeds.clone().count();
        let (errors, covered): (_, Vec<usize>) = seeds.into_par_iter().filter_map(trial).unzip();
        let trials = Self { runs, errors, covered: covered.iter().sum() };
        println!(
            "{name}: {} of {runs} answered, bias {:+.1}%, {} over 3% off, {} over 10%, {} cover",
            trials.errors.len(),
            100.0 * trials.bias(),
            trials.off_by(0.03),
            trials.off_by(0.1),
            trials.covered
        );
        trials
    }

    fn answered(&self) -> f64 {
        self.errors.len() as f64 / self.runs as f64
    }

    fn coverage(&self) -> f64 {
        self.covered as f64 / self.runs as f64
    }

    fn bias(&self) -> f64 {
        self.errors.iter().sum::<f64>() / self.errors.len().max(1) as f64
    }

    fn off_by(&self, share: f64) -> usize {
        self.errors.iter().filter(|error| error.abs() > share).count()
    }

    #[track_caller]
    fn assert_seldom_far_off(&self) {
        assert!(20 * self.off_by(0.1) <= self.errors.len() && self.off_by(0.3) == 0);
    }
}

fn two_sizes(n: usize, jitter: f64, seeds: Range<u64>) -> Trials {
    longer_by(3_000.0..150_000.0, n, jitter, seeds)
}

/// From 20 to 80% of the calls take one fixed time longer, which is drawn from `extra`.
fn longer_by(extra: Range<f64>, n: usize, jitter: f64, seeds: Range<u64>) -> Trials {
    Trials::run(&format!("longer by {extra:?}, n = {n}, noise {jitter}"), seeds, |seed, rng| {
        let mut run = board(jitter).run(n, seed);
        let (longer, share) = (rng.random_range(extra.clone()), rng.random_range(0.2..0.8));
        run.times.iter_mut().for_each(|time| *time += longer * f64::from(rng.random_bool(share)));
        run
    })
}

#[test]
fn two_message_sizes_get_no_answer_that_is_far_off() {
    let sharp = two_sizes(100, 50.0, 0..12);
    assert!(sharp.off_by(0.1) == 0 && sharp.answered() > 0.5);
    assert_eq!(two_sizes(100, 1500.0, 0..12).off_by(0.1), 0);
}

#[test]
#[cfg_attr(not(full), ignore = "a long simulation: set PQSTAT_FULL")]
fn two_message_sizes_are_seldom_far_off_at_any_noise() {
    assert_eq!(two_sizes(100, 50.0, 0..60).off_by(0.1), 0);
    for n in [30, 50, 100, 200, 300] {
        for jitter in [50.0, 250.0, 500.0, 1000.0, 1500.0] {
            two_sizes(n, jitter, HELD_OUT).assert_seldom_far_off();
        }
    }
}

const HALF_A_REJECTION: Range<f64> = 11_000.0..17_000.0;

/// Each of these is fitted best by a loop with a cheaper exit, and 50 to 95% more attempts.
#[test]
fn a_call_that_is_half_a_rejection_longer_does_not_double_the_count() {
    for seed in [1015, 1022, 1023, 1155] {
        assert_eq!(two_sizes(300, 1500.0, seed..seed + 1).off_by(0.1), 0, "seed {seed}");
    }
    assert_eq!(longer_by(HALF_A_REJECTION, 500, 1500.0, 1067..1070).off_by(0.1), 0);
    for (n, seed) in [(300, 5059), (300, 5213), (500, 1073), (500, 5274)] {
        let trials = longer_by(HALF_A_REJECTION, n, 1500.0, seed..seed + 1);
        assert_eq!(trials.off_by(0.1), 0, "seed {seed}");
    }
}

#[test]
#[cfg_attr(not(full), ignore = "a long simulation: set PQSTAT_FULL")]
fn half_a_rejection_longer_is_never_far_off() {
    for (n, jitter) in [(200, 750.0), (300, 1500.0), (500, 2500.0)] {
        let trials = longer_by(HALF_A_REJECTION, n, jitter, HELD_OUT);
        assert!(trials.answered() >= 0.4);
        trials.assert_seldom_far_off();
    }
}

/// The pause passes for a rare exit, or two rejections for one exit.
#[test]
fn thirty_calls_get_no_exit_that_the_loop_lacks() {
    for seed in [1154, 1226, 1490, 1517, 1738, 1818, 20_116] {
        assert_eq!(two_sizes(30, 50.0, seed..seed + 1).off_by(0.1), 0, "seed {seed}");
    }
    for seed in [1308, 71_051, 71_132, 71_226] {
        let clean = Trials::run("n = 30", seed..seed + 1, |seed, _| board(50.0).run(30, seed));
        assert_eq!(clean.off_by(0.1), 0, "seed {seed}");
    }
}

#[test]
fn many_rejections_are_not_counted_in_pairs() {
    let two_exits = vec![(25_600.0, 0.576), (31_000.0, 0.384)];
    for (n, exits) in [(100, vec![(27_800.0, 0.96)]), (300, two_exits)] {
        let mut board = board(50.0);
        board.exits = exits;
        let trials = Trials::run("25 attempts", 2..3, |seed, _| board.run(n, seed));
        assert_eq!(trials.off_by(0.1), 0, "n = {n}");
    }
}

/// From 5 to 20% of the calls, in a row, take up to 2.5 times as long.
fn short_spell(n: usize, jitter: f64, seeds: Range<u64>) -> Trials {
    Trials::run(&format!("a short spell, n = {n}, noise {jitter}"), seeds, |seed, rng| {
        let mut run = board(jitter).run(n, seed);
        let (length, factor) = (rng.random_range(n / 20..=n / 5), rng.random_range(1.05..2.5));
        let from = rng.random_range(0..n - length);
        run.times[from..from + length].iter_mut().for_each(|time| *time *= factor);
        run
    })
}

#[test]
#[cfg_attr(not(full), ignore = "a long simulation: set PQSTAT_FULL")]
fn a_short_slow_spell_is_followed_or_gets_no_answer() {
    for jitter in [250.0, 600.0] {
        let trials = short_spell(100, jitter, HELD_OUT);
        assert!(trials.answered() >= 0.4);
        trials.assert_seldom_far_off();
    }
}

/// The share of runs of 100 that are answered, where `steps` draws a call's time above its base.
fn answered<Steps: Fn(&mut Rng) -> f64>(
    name: &str,
    seeds: Range<u64>,
    steps: impl Fn(&mut Rng) -> Steps + Sync,
) -> f64 {
    let draw = |seed, rng: &mut Rng| {
        let (steps, noise) =
            (steps(rng), Normal::new(70_000.0, rng.random_range(50.0..500.0)).unwrap());
        let mut run = Simulation::new(0.0, &[]).run(100, seed);
        run.times.fill_with(|| (noise.sample(rng) + steps(rng)).round());
        run
    };
    Trials::run(name, seeds, draw).answered()
}

fn assert_no_loop_is_found(seeds: Range<u64>) {
    let interrupts = answered("Poisson interrupts", seeds.clone(), |rng| {
        let count = Poisson::<f64>::new(rng.random_range(0.5..4.0)).unwrap();
        let cost = rng.random_range(5_000.0..40_000.0);
        move |rng| cost * count.sample(rng)
    });
    let fixed = answered("three fixed times", seeds, |rng| {
        let (step, chances) = (rng.random_range(8_000.0..40_000.0), [0.3..0.7, 0.2..0.6]);
        // Evenly spaced times are the most like a loop.
        let next = if rng.random() { step } else { rng.random_range(8_000.0..60_000.0) };
        let [second, third] = chances.map(|range| rng.random_range(range));
        move |rng| {
            f64::from(rng.random_bool(second)) * (step + next * f64::from(rng.random_bool(third)))
        }
    });
    assert!(interrupts <= 0.1 && fixed <= 0.1);
}

#[test]
fn interrupts_and_fixed_times_are_no_loop() {
    assert_no_loop_is_found(0..10);
}

#[test]
#[cfg_attr(not(full), ignore = "a long simulation: set PQSTAT_FULL")]
fn interrupts_and_fixed_times_are_no_loop_in_a_hundred_trials() {
    assert_no_loop_is_found(HELD_OUT);
}

/// `share` of the calls are delayed by up to 25 rejections.
fn long_delays(n: usize, share: f64, jitter: f64, seeds: Range<u64>) -> Trials {
    let mut delayed = board(jitter);
    (delayed.spikes, delayed.longest_spike) = (share, 25.0 * REJECTION);
    Trials::run(&format!("{share} delayed, n = {n}, noise {jitter}"), seeds, |seed, _| {
        delayed.run(n, seed)
    })
}

#[test]
fn delays_as_long_as_honest_runs_are_not_counted() {
    assert_eq!(long_delays(1000, 0.02, 50.0, 0..4).off_by(0.03), 0);
    // Counted as rejections, they would add 5.7%.
    assert!(long_delays(1000, 0.02, 1000.0, 0..8).bias().abs() < 0.03);
}

#[test]
#[cfg_attr(not(full), ignore = "a long simulation: set PQSTAT_FULL")]
fn long_delays_leave_a_bias_under_2_percent_and_an_interval_that_covers() {
    let sharp = long_delays(1000, 0.02, 50.0, 0..20);
    assert!(sharp.off_by(0.03) == 0 && sharp.coverage() >= 0.9);
    for (share, jitter) in [(0.02, 50.0), (0.02, 250.0), (0.02, 1000.0), (0.0, 1000.0)] {
        let trials = long_delays(1000, share, jitter, HELD_OUT);
        assert!(trials.answered() >= 0.8 && trials.bias().abs() < 0.02 && trials.coverage() >= 0.9);
    }
}

#[test]
#[cfg_attr(not(full), ignore = "a long simulation: set PQSTAT_FULL")]
fn the_interval_covers_where_long_delays_are_too_few_to_show() {
    for (n, jitter) in [(100, 50.0), (300, 1000.0)] {
        let trials = long_delays(n, 0.02, jitter, HELD_OUT);
        assert!(trials.answered() >= 0.8 && trials.coverage() >= 0.9 * trials.answered());
    }
}

#[test]
fn a_schedulers_slices_add_no_attempts_though_long_calls_meet_more() {
    let trials = Trials::run("a scheduler", 0..3, |seed, _| {
        let (mut run, slice, mut used) = (board(250.0).run(1000, seed), 80.3 * REJECTION, 0.0);
        for time in &mut run.times {
            used += *time;
            *time += slice * (used / slice).floor();
            used %= slice;
        }
        run
    });
    assert!(trials.answered() == 1.0 && trials.off_by(0.03) == 0);
}

fn thirty_clean_calls(seeds: Range<u64>) {
    let trials = Trials::run("n = 30", seeds, |seed, _| board(50.0).run(30, seed));
    assert!(trials.answered() >= 0.8);
    trials.assert_seldom_far_off();
}

#[test]
fn thirty_clean_signatures_are_answered_eight_times_in_ten() {
    thirty_clean_calls(0..30);
}

#[test]
#[cfg_attr(not(full), ignore = "a long simulation: set PQSTAT_FULL")]
fn thirty_clean_signatures_are_answered_in_eighty_trials_of_a_hundred() {
    thirty_clean_calls(HELD_OUT);
}
