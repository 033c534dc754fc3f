use rand::RngExt;

use super::*;
use crate::stats::{dist, rng};
use crate::testing::assert_near;

const MARGIN: f64 = 0.01;

/// Points with no error of their own: `level` plus normal noise.
fn simulated(n: usize, noise: f64, seed: u64, level: impl Fn(usize) -> f64) -> Segmentation {
    let mut stream = rng::stream(seed, 0);
    let point = |at| {
        let value = level(at) + noise * dist::normal_isf(stream.random_range(1e-12..1.0));
        Difference { value, se: f64::INFINITY, dof: 1.0 }
    };
    Segmentation::of(&Vec::from_iter((0..n).map(point)), MARGIN, 0.0).unwrap()
}

fn places(fit: &Segmentation) -> Vec<usize> {
    fit.steps().map(|step| step.0).collect()
}

#[test]
fn noise_alone_seldom_raises_an_alarm() {
    for n in [4, 8, 20, 60, 300] {
        let fits = (0..200).map(|seed| simulated(n, 0.006, seed, |_| 9.0));
        let alarms = fits.filter(|fit| fit.steps().count() + fit.creeps().count() > 0).count();
        println!("n = {n}: {alarms} false alarms in 200");
        assert!(alarms <= 10, "{alarms} at n = {n}");
    }
}

#[test]
fn a_step_of_two_percent_is_placed_within_one_point() {
    for (n, at) in [(30, 15), (60, 20), (60, 50), (300, 211)] {
        let fit = |seed| simulated(n, 0.006, seed, |x| if x < at { 9.0 } else { 9.02 });
        let is_placed =
            |fit: &Segmentation| matches!(places(fit)[..], [only] if only.abs_diff(at) <= 1);
        let placed = (0..200).map(fit).filter(is_placed).count();
        println!("at {at} of {n}: {placed} placed in 200");
        assert!(placed >= 180, "{placed} at {at} of {n}");
    }
}

#[test]
fn a_creep_is_one_line_and_no_staircase() {
    for noise in [0.0, 0.001, 0.006] {
        let fits =
            Vec::from_iter((0..100).map(|seed| simulated(50, noise, seed, |x| 0.0015 * x as f64)));
        fits.iter().for_each(|fit| assert_near(fit.overall().0, 0.0735, 0.02));
        let lines = fits.iter().filter(|fit| (fit.creeps().count(), fit.steps().count()) == (1, 0));
        let lines = lines.count();
        println!("noise {noise}: {lines} creeps in 100");
        assert!(lines >= 95, "{lines} at a noise of {noise}");
    }
}

#[test]
fn a_spike_is_no_step_and_a_level_of_one_point_is_two() {
    let level = |x| match x {
        10 => 0.5,
        ..20 => 0.0,
        20 => -0.1,
        _ => -0.2,
    };
    let fit = simulated(40, 0.0005, 1, level);
    assert_eq!(places(&fit), [20, 21]);
    assert_eq!(Vec::from_iter(fit.spikes().map(|spike| spike.0)), [10]);
    assert_near(fit.overall().0, -0.2, 0.001);
}

#[test]
fn steps_under_the_margin_show_only_overall() {
    let fit = simulated(60, 0.0002, 1, |x| 0.008 * (x / 15) as f64);
    assert_eq!(fit.steps().count() + fit.creeps().count(), 0);
    assert_near(fit.overall().0, 0.024, 0.001);
}

#[test]
fn a_history_that_often_spikes_cannot_tell_its_newest_spike_from_a_step() {
    let (change, least_p) =
        simulated(50, 0.001, 1, |x| f64::from(x % 7 == 0 && x > 0) / 10.0).newest();
    assert_near(change.value, 0.1, 0.01);
    assert_near(least_p, 5.0 / 49.0, 1e-9);
}

#[test]
fn a_step_from_a_noisy_stretch_to_a_quiet_one_is_placed_exactly() {
    for seed in 0..20 {
        let level = |x| if x < 30 { 0.008 * (x % 2) as f64 } else { -0.0613 };
        assert_eq!(places(&simulated(150, 0.0002, seed, level)), [30], "seed {seed}");
    }
}

/// Each point is on the slower runner with the chance `share`, which adds `gap` to its `level`.
fn on_two_runners(
    n: usize,
    (share, gap, noise): (f64, f64, f64),
    seed: u64,
    level: impl Fn(usize) -> f64,
) -> Segmentation {
    let mut stream = rng::stream(seed, 1);
    let slower = Vec::from_iter((0..n).map(|_| f64::from(stream.random_bool(share))));
    simulated(n, noise, seed, |at| level(at) + gap * slower[at])
}

const RUNNERS: [(f64, f64, f64); 7] = [
    (0.5, 0.1, 0.005),
    (0.3, 0.2, 0.01),
    (0.1, 0.1, 0.005),
    (0.8, 0.3, 0.02),
    (0.3, 0.05, 0.01),
    (0.15, 0.06, 0.01),
    (0.3, 0.15, 0.0),
];

#[test]
fn two_kinds_of_runner_seldom_make_a_step() {
    for (n, runners) in [30, 100].into_iter().flat_map(|n| RUNNERS.map(|runners| (n, runners))) {
        let fits = (0..200).map(|seed| on_two_runners(n, runners, seed, |_| 9.0));
        let alarms = fits.filter(|fit| fit.steps().count() + fit.creeps().count() > 0).count();
        println!("{runners:?}, n = {n}: {alarms} false alarms in 200");
        assert!(alarms <= 10, "{alarms} at n = {n} with {runners:?}");
    }
}

#[test]
fn a_step_among_two_kinds_of_runner_is_found() {
    for runners @ (_, gap, noise) in RUNNERS {
        for step in [(0.4 * gap).max(8.0 * noise), gap, 2.5 * gap] {
            let fit =
                |seed| on_two_runners(100, runners, seed, |at| 9.0 + step * f64::from(at >= 50));
            let is_found =
                |fit: &Segmentation| matches!(places(fit)[..], [only] if only.abs_diff(50) <= 10);
            let found = (0..100).map(fit).filter(is_found).count();
            println!("{runners:?}, a step of {step}: {found} found in 100");
            assert!(found >= 95, "{found} with {runners:?} and a step of {step}");
        }
    }
}

#[test]
fn rounded_figures_make_no_step() {
    for (level, noise) in [(12.5, 0.004), (12.3, 0.01), (40.4, 0.003), (7.45, 0.01)] {
        let has_step = |&seed: &u64| {
            let rounded = |&log: &f64| Difference {
                value: log.exp().round().ln(),
                se: f64::INFINITY,
                dof: 1.0,
            };
            let points = Vec::from_iter(
                simulated(60, noise, seed, |_| f64::ln(level)).values.iter().map(rounded),
            );
            Segmentation::of(&points, MARGIN, 1.0).unwrap().steps().count() > 0
        };
        assert_eq!((0..100).filter(has_step).count(), 0, "{level}");
    }
}
