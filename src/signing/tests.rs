use rayon::prelude::*;

use super::*;
use crate::model::{Series, Unit};
use crate::recovery::simulate::Simulation;
use crate::stats::welch::Difference;
use crate::testing::assert_near;

const EXITS: [(f64, f64); 3] = [(25_600.0, 0.46), (31_000.0, 0.306), (37_500.0, 0.004)];

fn board(exits: &[(f64, f64)], slowdown: f64, jitter: f64) -> Simulation {
    let exits: Vec<_> = exits.iter().map(|exit| (exit.0 * slowdown, exit.1)).collect();
    Simulation { jitter, ..Simulation::new(71_000.0 * slowdown, &exits) }
}

fn times_of(name: &str, signers: &[(&Simulation, usize)], seed: u64) -> Vec<SigningTime> {
    let series = Vec::from_iter(signers.iter().zip(2 * seed..).map(|(&(signer, n), seed)| {
        Series::new(name, Unit::Microseconds, &signer.run(n, seed).times).unwrap()
    }));
    let attempts = attempts_of(&Vec::from_iter(&series), 1);
    expected_times(&Vec::from_iter(series.iter().zip(&attempts)))
}

/// ln(new / base), where both have an expected time.
fn log_ratio(signers: [(&Simulation, usize); 2], seed: u64) -> Option<Difference> {
    let times = times_of("mine sign", &signers, seed);
    let logs =
        [times[0].expected()?, times[1].expected()?].map(|one| Difference::from(one.time).log());
    Some(Difference::from_errors(
        logs[1].value - logs[0].value,
        logs.map(|log| (log.se.powi(2), log.dof)),
    ))
}

#[test]
#[cfg_attr(not(full), ignore = "a long simulation: set PQSTAT_FULL")]
fn the_interval_covers_the_truth_whichever_exits_each_side_finds() {
    let many: Vec<_> = (0..6).map(|i| (25_000.0 + 900.0 * f64::from(i).powf(1.2), 0.128)).collect();
    let close = [(25_600.0, 0.46), (26_600.0, 0.31)];
    // A rare exit that one side misses; exits that one side cannot tell apart; many exits.
    for (exits, jitter) in [(&EXITS[..], 50.0), (&close[..], 900.0), (&many[..], 200.0)] {
        let signers = [(&board(exits, 1.0, 50.0), 800), (&board(exits, 1.02, jitter), 300)];
        // An abstention counts as a miss.
        let covers = |&seed: &u64| {
            log_ratio(signers, seed).is_some_and(|log| log.interval(0.05).contains(1.02_f64.ln()))
        };
        let hits = (0..40).into_par_iter().filter(covers).count();
        assert!(hits >= 32, "{hits} of 40 with {} exits, jitter {jitter}", exits.len());
    }
}

#[test]
fn only_the_signer_that_rejects_more_often_keeps_its_plain_mean() {
    let more = EXITS.map(|(cost, probability)| (cost, probability * 0.823 / 0.77));
    let [usual, wasteful] = [EXITS, more].map(|exits| board(&exits, 1.0, 50.0));
    let are_expected = |signers: &[(&Simulation, usize)]| {
        Vec::from_iter(
            times_of("ML-DSA-44 sign", signers, 1).iter().map(|one| one.expected().is_some()),
        )
    };
    assert_eq!(
        are_expected(&[(&usual, 1000), (&wasteful, 1000), (&usual, 1000)]),
        [true, false, true]
    );
    assert_eq!(are_expected(&[(&usual, 1000), (&wasteful, 1000)]), [false; 2]);
    assert_eq!(are_expected(&[(&wasteful, 1000), (&wasteful, 1000)]), [true; 2]);
    // Forty signatures are too few to show that their rate also differs from the standard's.
    assert_eq!(are_expected(&[(&wasteful, 40), (&wasteful, 3000)]), [false; 2]);
}

#[test]
fn another_mix_of_the_same_exits_is_a_cost() {
    let (base, swapped) = (board(&EXITS[..2], 1.0, 50.0), [(25_600.0, 0.2), (31_000.0, 0.57)]);
    for slowdown in [1.0, 1.05] {
        let log = log_ratio([(&base, 3000), (&board(&swapped, slowdown, 50.0), 3000)], 1).unwrap();
        // 3.3 rejections, each costing 1,840 more, in a mean time of 163,000.
        assert_near(log.value.exp(), 1.037 * slowdown, 0.005);
    }
}

#[test]
fn a_build_that_stalls_is_slower() {
    let base = board(&EXITS, 1.0, 50.0);
    let stalling = Simulation { spikes: 0.03, longest_spike: 1e7, ..base.clone() };
    let log = log_ratio([(&base, 1000), (&stalling, 1000)], 1).unwrap();
    assert!(log.value > 2.0 * log.se && log.value.exp() > 1.3, "{log:?}");
}

#[test]
fn a_slow_spell_is_not_searched_for_attempts_and_sorted_signatures_are() {
    let attempts = |times: &[f64]| {
        let series = Series::new("sign", Unit::Microseconds, times).unwrap();
        attempts_of(&[&series], 1).remove(0)
    };
    let spell = Vec::from_iter((0..900).map(|call| f64::from(500 + 200 * (call / 450) + call % 7)));
    assert!(matches!(attempts(&spell), Attempts::Unknown(why) if why.contains("hardly vary")));
    let mut signer = Simulation::new(71e3, &[(25.6e3, 0.46), (31e3, 0.31)]);
    signer.jitter = 50.0;
    assert!(attempts(&crate::stats::sorted(&signer.run(300, 1).times)).fit().is_some());
}
