//! Simulated times that look like a clean loop and are not one. With `PQSTAT_TRIALS=200` and
//! `--nocapture` it prints the figures of docs/recovery.md, from seeds that CI does not use.

use pqstat::recovery::exits::{ExitFit, ExitOptions, recover};
use pqstat::recovery::simulate::Simulation;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rand_distr::{Distribution, Normal, Poisson};
use rayon::prelude::*;

use crate::support::{EXIT_RATES, signer};

type Rng = Xoshiro256PlusPlus;

fn board(jitter: f64) -> Simulation {
    let mut board = signer([71_000.0, 25_600.0, 31_000.0]);
    (board.jitter, board.tick) = (jitter, 1.0);
    board
}

/// How many trials there were, and each answer with its error against the true mean count.
fn trials(
    usual: u64,
    draw: impl Fn(u64, &mut Rng) -> (Vec<f64>, Vec<u32>) + Sync,
) -> (usize, Vec<(ExitFit, f64)>) {
    let asked = std::env::var("PQSTAT_TRIALS").ok().map(|count| count.parse::<u64>().unwrap());
    let seeds = asked.map_or(0..usual, |count| 1 << 44..(1 << 44) + count);
    let trial = |seed: u64| {
        let (times, counts) = draw(seed, &mut Rng::seed_from_u64(seed));
        let fit = recover(&times, &ExitOptions::default()).ok()?;
        let truth = f64::from(counts.iter().sum::<u32>()) / counts.len() as f64;
        let error = (fit.mean_iterations.value / truth - 1.0).abs();
        Some((fit, error))
    };
    (seeds.clone().count(), seeds.into_par_iter().filter_map(trial).collect())
}

fn off_by(answers: &[(ExitFit, f64)], share: f64) -> usize {
    answers.iter().filter(|answer| answer.1 > share).count()
}

fn two_sizes(jitter: f64) -> usize {
    let (runs, answers) = trials(60, |seed, rng| {
        let mut run = board(jitter).run(100, seed);
        let (longer, share) = (rng.random_range(3_000.0..150_000.0), rng.random_range(0.2..0.8));
        run.times.iter_mut().for_each(|time| *time += longer * f64::from(rng.random_bool(share)));
        (run.times, run.iterations)
    });
    let wrong = off_by(&answers, 0.1);
    println!(
        "two sizes, jitter {jitter}: {} of {runs} answered, {wrong} over 10% off",
        answers.len()
    );
    wrong
}

#[test]
fn two_message_sizes_get_no_answer_that_is_far_off() {
    assert_eq!(two_sizes(50.0), 0);
}

/// The share of runs of 100 that are answered, where `steps` draws a call's time above its base.
fn answered<Steps: Fn(&mut Rng) -> f64>(
    name: &str,
    steps: impl Fn(&mut Rng) -> Steps + Sync,
) -> f64 {
    let (runs, answers) = trials(30, |_, rng| {
        let (steps, noise) =
            (steps(rng), Normal::new(70_000.0, rng.random_range(50.0..500.0)).unwrap());
        ((0..100).map(|_| (noise.sample(rng) + steps(rng)).round()).collect(), vec![1])
    });
    println!("{name}: {} of {runs} answered", answers.len());
    answers.len() as f64 / runs as f64
}

#[test]
fn interrupts_and_fixed_levels_are_no_loop() {
    let interrupts = answered("Poisson interrupts", |rng| {
        let count = Poisson::<f64>::new(rng.random_range(0.5..4.0)).unwrap();
        let cost = rng.random_range(5_000.0..40_000.0);
        move |rng| cost * count.sample(rng)
    });
    let levels = answered("three levels", |rng| {
        let (step, chances) = (rng.random_range(8_000.0..40_000.0), [0.3..0.7, 0.2..0.6]);
        // Evenly spaced levels are the most like a loop.
        let next = if rng.random() { step } else { rng.random_range(8_000.0..60_000.0) };
        let [second, third] = chances.map(|range| rng.random_range(range));
        move |rng| {
            f64::from(rng.random_bool(second)) * (step + next * f64::from(rng.random_bool(third)))
        }
    });
    assert!(interrupts <= 0.1 && levels <= 0.1);
}

/// The answers over 3% off, and the share of all runs whose interval covers.
fn long_delays(jitter: f64) -> (usize, f64) {
    let mut delayed = board(jitter);
    (delayed.spikes, delayed.longest_spike) = (0.02, 25.0 * 27_800.0);
    let (runs, answers) = trials(20, |seed, _| {
        let run = delayed.run(1000, seed);
        (run.times, run.iterations)
    });
    let rate = 1.0 / (1.0 - EXIT_RATES.iter().sum::<f64>());
    let covered =
        answers.iter().filter(|answer| answer.0.mean_iterations.ci.contains(rate)).count();
    let (wrong, answered) = (off_by(&answers, 0.03), answers.len());
    println!(
        "delays, jitter {jitter}: {answered} of {runs} answered, {wrong} over 3% off, {covered} cover"
    );
    (wrong, covered as f64 / runs as f64)
}

#[test]
fn delays_as_long_as_honest_runs_leave_the_mean_within_3_percent() {
    let (wrong, covered) = long_delays(50.0);
    assert!(wrong == 0 && covered >= 0.9);
}

#[test]
fn thirty_clean_signatures_are_answered_eight_times_in_ten() {
    let (runs, answers) = trials(100, |seed, _| {
        let run = board(50.0).run(30, seed);
        (run.times, run.iterations)
    });
    println!(
        "n = 30: {} of {runs} answered, {} over 10% off",
        answers.len(),
        off_by(&answers, 0.1)
    );
    assert!(10 * answers.len() >= 8 * runs);
}

#[test]
#[ignore = "shows the limits, and takes a minute"]
fn noise_hides_a_second_size_and_long_delays() {
    assert!(two_sizes(500.0) <= two_sizes(1500.0));
    assert!(long_delays(250.0).0 <= long_delays(1000.0).0);
}
