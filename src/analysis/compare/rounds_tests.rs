//! How often launches in turns end on a wrong verdict, by seeded simulation with drift.

use rand::RngExt;
use rand_distr::{Exp1, StandardNormal};
use rayon::prelude::*;

use super::*;
use crate::model::{Sample, Unit};
use crate::stats::rng::{Stream, stream};

const MOST_ROUNDS: usize = 400;

/// Simulates rounds, tests them as often as `run` does, and returns the verdict at which it stops.
/// `factor` gives each launch of the new side its true ratio.
fn outcome(seed: u64, margin: f64, factor: fn(&mut Stream) -> f64) -> &'static str {
    let (mut rng, mut drift, mut next_look) = (stream(seed, 0), 0.0, 10);
    let mut sides =
        [(); 2].map(|()| Series::new("keygen", Unit::Unknown, &[1.0]).unwrap().emptied());
    sides.iter_mut().for_each(|side| side.is_in_rounds = true);
    let options = CompareOptions { margin, quantiles: Vec::new(), ..CompareOptions::default() };
    for round in 1..=MOST_ROUNDS {
        let first = rng.random_range(0..2);
        for side in [first, 1 - first] {
            // The speed wanders, the first launch of a round is colder, and 3% are disturbed.
            drift += 0.005 * rng.sample::<f64, _>(StandardNormal);
            let noise = if rng.random_bool(0.03) { 0.3 } else { 0.01 } * rng.sample::<f64, _>(Exp1);
            let log = drift + noise + 0.005 * f64::from(side == first);
            let value = 1000.0 * log.exp() * if side == 1 { factor(&mut rng) } else { 1.0 };
            let (position, name) = (round as u32, round.to_string());
            sides[side].push(Sample {
                value,
                position,
                replicate: Some(&name),
                point: None,
                true_iterations: None,
                cycles: None,
            });
        }
        if round >= next_look {
            next_look = round + round / 10;
            let [base, new] = sides.clone().map(|side| Capture::new([side]).unwrap());
            match compare(&base, &new, &options).unwrap().series[0].word() {
                "inconclusive" => {}
                word => return word,
            }
        }
    }
    "inconclusive"
}

/// Of 200 trials, those that end on each of `words`.
fn count(words: &[&str], margin: f64, factor: fn(&mut Stream) -> f64) -> usize {
    let count = (0..200)
        .into_par_iter()
        .filter(|&seed| words.contains(&outcome(seed, margin, factor)))
        .count();
    println!("{words:?} at a margin of {margin}%: {count} of 200");
    count
}

#[test]
#[cfg_attr(not(full), ignore = "a long simulation: set PQSTAT_FULL")]
fn alpha_holds_under_repeated_testing_where_the_truth_is_on_the_margin() {
    assert!(count(&["slower", "faster"], 0.001, |_| 1.0) <= 10);
    assert!(count(&["slower"], 1.0, |_| 1.01) <= 10);
    assert!(count(&["equivalent"], 1.0, |_| 1.01) <= 10);
}

#[test]
#[cfg_attr(not(full), ignore = "a long simulation: set PQSTAT_FULL")]
fn no_change_and_three_percent_are_both_settled() {
    assert!(count(&["equivalent"], 1.0, |_| 1.0) >= 180);
    assert!(count(&["slower"], 1.0, |_| 1.03) >= 195);
}

#[test]
#[cfg_attr(not(full), ignore = "a long simulation: set PQSTAT_FULL")]
fn one_launch_in_ten_twice_as_slow_is_neither_equivalent_nor_faster() {
    assert_eq!(count(&["equivalent"], 1.0, |rng| 1.0 + f64::from(rng.random_bool(0.1))), 0);
    assert_eq!(count(&["faster"], 1.0, |rng| 0.97 * (1.0 + f64::from(rng.random_bool(0.1)))), 0);
}
