use rand::RngExt;
use rand_distr::{Exp1, StandardNormal};

use super::*;
use crate::stats::rng::{Stream, stream};

/// Of all ways to draw the classes with equal chances, the share whose sum is as far out.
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
        // In one block each, the order leaves the variance as it is or raises it.
        let is_second = Vec::from_iter((0..16).map(|at| at >= 8));
        let lift = f64::from(trial % 4);
        let scores = Vec::from_iter(
            is_second.iter().map(|&second| rng.sample::<f64, _>(Exp1) + f64::from(second) * lift),
        );
        if randomisation::order_factor(&scores, &is_second) == 1.0 {
            let (p, exact) =
                (evidence(scores.clone(), &is_second).p, enumerated_p(&scores, &is_second));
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
    let (p, exact) = (evidence(scores, &is_second).p, 2.0 * 0.05_f64.powi(6));
    assert!((0.3 * exact..30.0 * exact).contains(&p), "{p} for {exact}");
}

type Extra = fn(&mut Stream) -> f64;
type Design = fn(usize, &mut Stream, &[bool]) -> bool;

const DESIGNS: [(&str, Design); 4] = [
    ("random", |_, rng, _| rng.random()),
    ("one in five", |_, rng, _| rng.random_bool(0.2)),
    (
        "shuffled pairs",
        |at, rng, earlier| if at % 2 == 0 { rng.random() } else { !earlier[at - 1] },
    ),
    ("alternating", |at, _, _| at % 2 == 1),
];

/// A speed that wanders, noise, and rare long delays. `leak` is added to the second class.
fn simulated(n: usize, design: Design, seed: u64, leak: Extra) -> Calls {
    let (mut rng, mut calls, mut level) = (stream(seed, 16), Calls::default(), 1000.0);
    for at in 0..n {
        let second = design(at, &mut rng, &calls.is_second);
        level += 0.3 * rng.sample::<f64, _>(StandardNormal);
        let delay = if rng.random_bool(0.02) { 50.0 } else { 1.0 } * rng.sample::<f64, _>(Exp1);
        calls.times.push(level + delay + f64::from(second) * leak(&mut rng));
        calls.is_second.push(second);
    }
    calls
}

#[test]
fn no_order_of_classes_raises_the_false_alarms_or_spoils_the_intervals() {
    for (name, design) in DESIGNS {
        let (mut alarms, mut misses) = (0, [0; 2]);
        for seed in 0..1000 {
            let calls = simulated(300, design, seed, |_| 0.0);
            assert!(matches!(order(&calls), Order::Mixed | Order::Alternating), "{name} {seed}");
            alarms += usize::from(calls.test().iter().any(|found| found.p <= 0.05 / 4.0));
            let found = differences(&simulated(300, design, seed, |_| 3.0), 0.05);
            for (misses, estimate) in misses.iter_mut().zip([found.shift, found.mean]) {
                *misses += usize::from(!estimate.ci.contains(3.0));
            }
        }
        // 50 are due, give or take 7.
        assert!(alarms <= 60 && misses.iter().all(|&n| n <= 70), "{name}: {alarms}, {misses:?}");
    }
}

#[test]
fn each_kind_of_leak_is_found_by_its_own_test() {
    let leaks: [(LeakTest, Extra); 3] = [
        (LeakTest::Location, |_| 0.3),
        (LeakTest::Spread, |rng| rng.random_range(-2.0..2.0)),
        (LeakTest::Tail, |rng| if rng.random_bool(0.02) { 300.0 } else { 0.0 }),
    ];
    for (expected, leak) in leaks {
        let found = simulated(5000, DESIGNS[0].1, 1, leak).test();
        let own = LeakTest::ALL.iter().position(|test| *test == expected).unwrap();
        assert!(found[own].p < 1e-6 && found[own].z > 0.0, "{expected:?}: {}", found[own].p);
    }
}

#[test]
fn an_order_that_hides_drift_is_named() {
    let blocks: [Design; 3] =
        [|at, _, _| at >= 1000, |at, _, _| at / 10 % 2 == 1, |at, rng, _| at > 400 && rng.random()];
    for design in blocks {
        assert_eq!(order(&simulated(2000, design, 1, |_| 0.0)), Order::Bunched);
    }
    let mut sorted = simulated(2000, DESIGNS[0].1, 1, |_| 0.0);
    sorted.times.sort_by(f64::total_cmp);
    assert_eq!(order(&sorted), Order::Sorted);

    let [one, other] = [1, 2].map(|seed| simulated(2000, DESIGNS[0].1, seed, |_| 0.0).times);
    let columns = one.into_iter().zip(other).flat_map(|(a, b)| [(a, false), (b, true)]);
    assert_eq!(order(&Calls::from_iter(columns)), Order::Apart);
}
