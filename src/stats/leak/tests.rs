use rand::RngExt;
use rand_distr::{Exp1, StandardNormal};

use super::*;
use crate::stats::rng::{Stream, stream};

/// The exact two-sided p-value, by enumerating every assignment of the classes.
fn enumerated_p(scores: &[f64], is_second: &[bool]) -> f64 {
    let mean = scores.iter().sum::<f64>() / scores.len() as f64;
    let sum = |second: &dyn Fn(usize) -> bool| -> f64 {
        (0..scores.len()).filter(|&at| second(at)).map(|at| scores[at] - mean).sum()
    };
    let seen = sum(&|at| is_second[at]).abs() - 1e-9;
    let ways = 1u32 << scores.len();
    let as_far = (0..ways).filter(|way| sum(&|at| way >> at & 1 == 1).abs() >= seen).count();
    as_far as f64 / f64::from(ways)
}

#[test]
fn the_saddlepoint_is_near_the_count_of_every_assignment() {
    let mut rng = stream(1, 0);
    let mut far_out = 0;
    for trial in 0..40 {
        // With each class in one block, the design effect is 1 or more.
        let is_second = Vec::from_iter((0..16).map(|at| at >= 8));
        let lift = f64::from(trial % 4);
        let scores = Vec::from_iter(
            is_second.iter().map(|&second| rng.sample::<f64, _>(Exp1) + f64::from(second) * lift),
        );
        if randomisation::design_effect(&scores, &is_second) == 1.0 {
            let (p, exact) = (
                randomisation_test(scores.clone(), &is_second).p,
                enumerated_p(&scores, &is_second),
            );
            assert!((0.8 * exact..5.0 * exact).contains(&p), "{p} for {exact}");
            far_out += usize::from(exact < 0.002);
        }
    }
    assert!(far_out >= 5);
}

#[test]
fn a_few_rare_calls_count_for_no_more_than_their_chance() {
    // Six slow calls in a class of one call in 20: a normal tail would say 1e-26.
    let is_second = Vec::from_iter((0..2000).map(|at| at % 20 == 0));
    let scores = Vec::from_iter((0..2000).map(|at| f64::from(at % 20 == 0 && at < 120)));
    let (p, exact) = (randomisation_test(scores, &is_second).p, 2.0 * 0.05_f64.powi(6));
    assert!((0.3 * exact..30.0 * exact).contains(&p), "{p} for {exact}");
}

type Extra = fn(&mut Stream) -> f64;
type Design = fn(usize, &mut Stream, &[bool]) -> bool;

const DESIGNS: [(&str, Design); 3] = [
    ("random", |_, rng, _| rng.random()),
    ("one in five", |_, rng, _| rng.random_bool(0.2)),
    (
        "shuffled pairs",
        |at, rng, earlier| if at % 2 == 0 { rng.random() } else { !earlier[at - 1] },
    ),
];

/// A random-walk drift, noise, and rare long delays. `leak` is added to the second class.
fn simulated(n: usize, design: Design, seed: u64, leak: Extra) -> Calls {
    let (mut rng, mut calls, mut baseline) = (stream(seed, 16), Calls::default(), 1000.0);
    for at in 0..n {
        let second = design(at, &mut rng, &calls.is_second);
        baseline += 0.3 * rng.sample::<f64, _>(StandardNormal);
        let delay = if rng.random_bool(0.02) { 50.0 } else { 1.0 } * rng.sample::<f64, _>(Exp1);
        calls.times.push(baseline + delay + f64::from(second) * leak(&mut rng));
        calls.is_second.push(second);
    }
    calls
}

/// At a false-alarm rate of 0.05.
fn fires(calls: &Calls) -> bool {
    LeakTest::ALL.iter().any(|test| test.run(calls).0.p <= 0.05 / LeakTest::ALL.len() as f64)
}

#[test]
fn a_call_that_disturbs_the_next_is_no_leak() {
    // In shuffled pairs, the class of a call says something of the one before it, and of no other.
    for ((name, design), disturbed) in [(DESIGNS[0], 3), (DESIGNS[2], 1)] {
        let (mut alarms, mut misses) = (0, 0);
        for seed in 0..100 {
            let mut calls = simulated(1000, design, seed, |_| 0.0);
            for (at, later) in
                (0..1000).flat_map(|at| (1..=disturbed).map(move |lag| (at, at + lag)))
            {
                let delay = f64::from(calls.is_second[at]);
                calls.times.get_mut(later).into_iter().for_each(|time| *time += delay);
            }
            alarms += usize::from(fires(&calls));
            misses += usize::from(!differences(&calls, 0.05).shift.ci.contains(0.0));
        }
        assert!(alarms <= 10 && misses <= 10, "{name}: {alarms} and {misses} of 100");
    }
}

#[test]
fn on_a_stepped_timer_the_interval_covers_a_fraction_of_a_step() {
    for (step, noise) in [(24.5, 3.0), (24.5, 20.0), (41.667, 1.0), (100.0, 10.0)] {
        let covers = |&seed: &u64| {
            let mut rng = stream(seed, 0);
            let call = |_| {
                let (second, start): (bool, f64) = (rng.random(), rng.random_range(0.0..1e6));
                let delay = if rng.random_bool(0.01) { 5000.0 } else { noise };
                let end =
                    start + 700.0 + 8.0 * f64::from(second) + delay * rng.sample::<f64, _>(Exp1);
                let read = |time: f64| ((time / step).floor() * step).floor();
                (read(end) - read(start), second)
            };
            let found = differences(&Calls::from_iter((0..5000).map(call)), 0.05).shift.ci;
            assert!(found.excludes_zero(), "{step}: {found:?}");
            found.contains(8.0)
        };
        let covered = (0..40).filter(covers).count();
        assert!(covered >= 35, "a step of {step} with {noise} of noise: {covered} of 40");
    }
}

#[test]
fn no_order_of_classes_raises_the_false_alarms_or_spoils_the_intervals() {
    for (name, design) in DESIGNS {
        let (mut alarms, mut misses) = (0, [0; 2]);
        for seed in 0..1000 {
            let calls = simulated(300, design, seed, |_| 0.0);
            assert_eq!(order(&calls.is_second), Order::Random, "{name} {seed}");
            alarms += usize::from(fires(&calls));
            let found = differences(&simulated(300, design, seed, |_| 3.0), 0.05);
            for (misses, estimate) in misses.iter_mut().zip([found.shift, found.mean]) {
                *misses += usize::from(!estimate.ci.contains(3.0));
            }
        }
        // 50 are expected, with a standard deviation of 7.
        assert!(alarms <= 60 && misses.iter().all(|&n| n <= 70), "{name}: {alarms}, {misses:?}");
    }
}

#[test]
fn each_kind_of_leak_is_found_by_its_own_test() {
    let leaks: [(LeakTest, Extra); 4] = [
        (LeakTest::FastTail, |rng| if rng.random_bool(1.0 / 64.0) { -900.0 } else { 0.0 }),
        (LeakTest::Location, |_| 0.3),
        (LeakTest::Spread, |rng| rng.random_range(-2.0..2.0)),
        (LeakTest::Tail, |rng| if rng.random_bool(0.02) { 300.0 } else { 0.0 }),
    ];
    for (expected, leak) in leaks {
        let (found, _) = expected.run(&simulated(5000, DESIGNS[0].1, 1, leak));
        assert!(found.p < 1e-6 && found.z > 0.0, "{expected:?}: {}", found.p);
    }
}

#[test]
fn an_order_that_hides_drift_is_named() {
    let blocks: [Design; 3] =
        [|at, _, _| at >= 1000, |at, _, _| at / 10 % 2 == 1, |at, rng, _| at > 400 && rng.random()];
    for design in blocks {
        assert_eq!(order(&simulated(2000, design, 1, |_| 0.0).is_second), Order::Clustered);
    }
}

#[test]
fn a_fixed_pattern_is_named_even_with_rows_lost() {
    for pattern in ["AB", "ABBA", "AABB", "AAAAB", "ABBABAABBAABABBA"] {
        for (n, lost) in [(120, usize::MAX), (2000, 300)] {
            let kept = pattern.chars().cycle().take(n).enumerate().filter(|(at, _)| at % lost != 7);
            let classes = Vec::from_iter(kept.map(|(_, class)| class == 'B'));
            assert!(matches!(order(&classes), Order::Periodic(_)), "{pattern}, {n}");
        }
    }
    assert_eq!(order(&Vec::from_iter((0..40).map(|at| at % 2 == 0))), Order::Periodic(2));
}

#[test]
fn columns_must_share_their_noise_and_have_no_effect_of_position() {
    let warming = |seed| {
        let times = simulated(4000, DESIGNS[0].1, seed, |_| 0.0).times.into_iter().zip(0..);
        Vec::from_iter(times.map(|(time, at)| time + 500.0 * (-f64::from(at) / 200.0).exp()))
    };
    let apart =
        |&seed: &u64| order_of_columns([&warming(seed), &warming(seed + 100)]) == Order::NotInTurns;
    assert_eq!((0..20).filter(apart).count(), 20);

    let in_turns = |times: &[f64]| {
        let [first, second] =
            [0, 1].map(|at| Vec::from_iter(times[at..].iter().step_by(2).copied()));
        order_of_columns([&first, &second])
    };
    let mut times = warming(1);
    assert_eq!(in_turns(&times), Order::Random);
    times.iter_mut().step_by(8).for_each(|time| *time += 3.0);
    assert_eq!(in_turns(&times), Order::Positional);
}
