//! How often `compare` and `summary` are wrong, by seeded simulation.
//!
//! `PQSTAT_FULL=1` adds the long simulations, and `--nocapture` then prints the figures of
//! docs/methods.md. `PQSTAT_TRIALS=10` runs ten times as many trials.

use std::sync::LazyLock;

use pqstat::recovery::simulate::Simulation;
use pqstat::{
    Capture, CompareOptions, Comparison, FailOn, GateOutcome, Series, SummaryOptions, Unit, Verdict,
};
use rand::rngs::Xoshiro256PlusPlus as Stream;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rayon::prelude::*;

use crate::support::host_capture;

/// The share of `trials` that hold, in percent.
fn rate(what: &str, trials: u64, trial: impl Fn(&mut Stream) -> bool + Sync) -> f64 {
    let trials =
        trials * std::env::var("PQSTAT_TRIALS").map_or(1, |factor| factor.parse().unwrap());
    let holds = |&seed: &u64| trial(&mut Stream::seed_from_u64(seed));
    let percent = 100.0 * (0..trials).into_par_iter().filter(holds).count() as f64 / trials as f64;
    println!("| {what} | {percent:.1}% | {trials} |");
    percent
}

/// Times with a relative sd of `noise`, and a lag-1 correlation of `lag_one`.
fn correlated(rng: &mut Stream, n: usize, mean: f64, noise: f64, lag_one: f64) -> Vec<f64> {
    let mut state: f64 = rng.sample(StandardNormal);
    let mut next = || {
        let step: f64 = rng.sample(StandardNormal);
        state = lag_one * state + (1.0 - lag_one * lag_one).sqrt() * step;
        (mean * (1.0 + noise * state)).max(0.0)
    };
    (0..n).map(|_| next()).collect()
}

fn noisy(rng: &mut Stream, n: usize, mean: f64, noise: f64) -> Vec<f64> {
    correlated(rng, n, mean, noise, 0.0)
}

fn capture(all: impl IntoIterator<Item = Vec<f64>>) -> Capture {
    let series = all.into_iter().enumerate().map(|(index, times)| {
        let series = Series::new("ML-KEM-768 keygen", Unit::Microseconds, &times).unwrap();
        series.with_label("case", &index.to_string())
    });
    Capture::new(series).unwrap()
}

fn with_noise(base: &Capture, new: &Capture, fail_on: FailOn, noise: Option<f64>) -> Comparison {
    let mut options = CompareOptions::default();
    (options.fail_on, options.run_noise) = (Some(fail_on), noise);
    pqstat::compare(base, new, &options).unwrap()
}

/// The simulated runs repeat exactly, but for their sampling.
fn gated(base: &Capture, new: &Capture, fail_on: FailOn) -> Comparison {
    with_noise(base, new, fail_on, Some(0.0))
}

fn fails(comparison: Comparison) -> bool {
    comparison.gate.outcome == Some(GateOutcome::Fail)
}

fn one(base: Vec<f64>, new: Vec<f64>, fail_on: FailOn) -> Comparison {
    gated(&capture([base]), &capture([new]), fail_on)
}

#[test]
fn unchanged_series_seldom_fail_a_gate() {
    assert_seldom_fail(&[(1, 30, FailOn::Slower, 1000)]);
}

#[test]
#[cfg_attr(not(full), ignore = "a long simulation: set PQSTAT_FULL")]
fn many_or_long_unchanged_series_seldom_fail_a_gate() {
    assert_seldom_fail(&[
        (50, 30, FailOn::Slower, 200),
        (500, 30, FailOn::Slower, 100),
        (50, 5, FailOn::Slower, 200),
        (1, 1000, FailOn::Regression, 1000),
        (20, 1000, FailOn::Regression, 200),
    ]);
}

/// Each case is the number of unchanged series, the samples in each, the gate and the trials.
fn assert_seldom_fail(cases: &[(usize, usize, FailOn, u64)]) {
    for &(count, n, fail_on, trials) in cases {
        let what = format!("{count} unchanged series of {n} fail {fail_on:?}");
        let failed = rate(&what, trials, |rng| {
            let mut side = || capture((0..count).map(|_| noisy(rng, n, 100.0, 0.03)));
            fails(gated(&side(), &side(), fail_on))
        });
        assert!(failed <= 6.0, "{what}: {failed}%");
    }
}

#[test]
#[cfg_attr(not(full), ignore = "a long simulation: set PQSTAT_FULL")]
fn slower_by_less_than_the_margin_seldom_fails() {
    for (count, n, slower, trials) in
        [(20, 1000, 0.8, 100), (1, 1000, 0.99, 1000), (20, 30, 0.99, 200)]
    {
        let what = format!("{count} series of {n}, each {slower}% slower, fail a margin of 1%");
        let failed = rate(&what, trials, |rng| {
            let mut side = |mean| capture((0..count).map(|_| noisy(rng, n, mean, 0.01)));
            fails(gated(&side(100.0), &side(100.0 + slower), FailOn::Slower))
        });
        assert!(failed <= 5.0, "{what}: {failed}%");
    }
}

#[test]
fn a_ratio_on_the_margin_is_called_equivalent_at_alpha() {
    let wrong = rate("a series of 50, exactly 1% slower, is equivalent", 2000, |rng| {
        let (base, new) = (noisy(rng, 50, 100.0, 0.01), noisy(rng, 50, 101.0, 0.01));
        one(base, new, FailOn::Slower).series[0].verdict == Verdict::Equivalent
    });
    assert!((3.0..6.5).contains(&wrong), "{wrong}%");
}

#[test]
fn a_quiet_board_needs_no_banner_to_show_three_percent() {
    let found = rate("30 calls with 0.15% noise and no banner, 3% slower, fail", 200, |rng| {
        let mut side = |mean| capture([noisy(rng, 30, mean, 0.0015)]);
        fails(with_noise(&side(9940.0), &side(1.03 * 9940.0), FailOn::Slower, None))
    });
    assert_eq!(found, 100.0);
}

#[test]
#[cfg_attr(not(full), ignore = "a long simulation: set PQSTAT_FULL")]
fn a_short_side_that_missed_the_delays_is_not_different() {
    let failed = rate(
        "20 unchanged series with 1% of calls delayed, 100 against 1,000, fail Different",
        100,
        |rng| {
            let mut delayed = |n| {
                let mut times = noisy(rng, n, 100.0, 0.01);
                times.iter_mut().filter(|_| rng.random_bool(0.01)).for_each(|time| *time *= 10.0);
                times
            };
            let [base, new] = [100, 1000].map(|n| capture((0..20).map(|_| delayed(n))));
            fails(gated(&base, &new, FailOn::Different))
        },
    );
    assert!(failed <= 6.0, "{failed}%");
}

#[test]
#[cfg_attr(not(full), ignore = "a long simulation: set PQSTAT_FULL")]
fn real_slowdowns_fail_the_gate() {
    for fail_on in [FailOn::Slower, FailOn::Regression] {
        let tail =
            rate(&format!("2% of 1,000 calls ten times slower fail {fail_on:?}"), 200, |rng| {
                let mut new = noisy(rng, 1000, 100.0, 0.03);
                new.iter_mut().filter(|_| rng.random_bool(0.02)).for_each(|time| *time *= 10.0);
                fails(one(noisy(rng, 1000, 100.0, 0.03), new, fail_on))
            });
        assert!(tail >= 90.0, "{tail}%");
    }
    let among_many = rate("one of 50 series of 30, 5% slower, is slower", 200, |rng| {
        let mut side = |first| {
            capture(
                (0..50).map(|index| noisy(rng, 30, if index == 0 { first } else { 100.0 }, 0.03)),
            )
        };
        gated(&side(100.0), &side(105.0), FailOn::Slower).series[0].verdict == Verdict::Different
    });
    assert!(among_many >= 90.0, "{among_many}%");
}

#[test]
fn a_tenfold_slowdown_of_four_samples_fails_the_gate() {
    let few = rate("four samples, ten times slower, fail", 200, |rng| {
        fails(one(noisy(rng, 4, 100.0, 0.1), noisy(rng, 4, 1000.0, 0.1), FailOn::Slower))
    });
    assert_eq!(few, 100.0);
}

/// The chosen launches of one real program, with each time scaled by `factor`.
fn launches(chosen: &[u32], factor: f64) -> Capture {
    static ALL: LazyLock<Capture> = LazyLock::new(|| {
        pqstat::ingest::read(&[host_capture("mlkem768-replicates.csv")], &Default::default())
            .unwrap()
    });
    let names = Vec::from_iter(chosen.iter().map(u32::to_string));
    let of = |series: &Series| {
        let chosen =
            series.samples().filter(|one| names.iter().any(|name| one.replicate == Some(name)));
        let (times, launches): (Vec<_>, Vec<_>) =
            chosen.map(|one| (factor * one.value, one.replicate.unwrap())).unzip();
        let own = Series::new(&series.name(), series.unit(), &times).unwrap();
        own.with_replicates(&launches).unwrap()
    };
    Capture::new(ALL.series().iter().map(of)).unwrap()
}

#[test]
#[cfg_attr(not(full), ignore = "a long simulation: set PQSTAT_FULL")]
fn one_real_launch_against_the_next_fails_only_when_it_is_far_slower() {
    let [unchanged, slower] = [1.0, 3.0].map(|factor| {
        let outcome = |launch| {
            let (base, new) = (launches(&[launch], 1.0), launches(&[launch + 1], factor));
            with_noise(&base, &new, FailOn::Regression, None).gate.outcome.unwrap()
        };
        let outcomes = Vec::from_iter((1..100).map(outcome));
        let counts = [GateOutcome::Pass, GateOutcome::Fail, GateOutcome::Unjudged]
            .map(|wanted| outcomes.iter().filter(|&&outcome| outcome == wanted).count());
        println!("one launch against the next, times {factor}: {counts:?} exit 0, 1 and 3");
        counts[1]
    });
    assert!(unchanged <= 4 && slower >= 95, "{unchanged} and {slower} of 99");
}

#[test]
#[cfg_attr(not(full), ignore = "a long simulation: set PQSTAT_FULL")]
fn ten_real_launches_differ_only_when_they_are_made_slower() {
    let compared = |rng: &mut Stream, factor: f64, fail_on| {
        let mut all = Vec::from_iter(1..=100);
        all.shuffle(rng);
        with_noise(&launches(&all[..10], 1.0), &launches(&all[10..20], factor), fail_on, None)
    };
    for fail_on in [FailOn::Different, FailOn::Regression] {
        let what = format!("ten real launches against ten others pass {fail_on:?}");
        assert!(rate(&what, 100, |rng| !compared(rng, 1.0, fail_on).gate.failed) >= 90.0);
    }
    let each_caught = rate("the same, 40% slower: all three series are slower", 100, |rng| {
        let series = compared(rng, 1.4, FailOn::Slower).series;
        series.iter().all(|one| one.verdict == Verdict::Different)
    });
    assert!(each_caught >= 90.0, "{each_caught}%");
}

#[test]
#[cfg_attr(not(full), ignore = "a long simulation: set PQSTAT_FULL")]
fn a_dependent_mean_is_covered() {
    for (n, lag_one, least) in
        [(100, 0.0, 93.0), (30, 0.5, 83.0), (100, 0.5, 91.0), (1000, 0.9, 91.0)]
    {
        let what = format!(
            "the mean's 95% interval covers, at n = {n} and a lag-1 correlation of {lag_one}"
        );
        let covered = rate(&what, 1000, |rng| {
            let mut options = SummaryOptions::default();
            options.resamples = 1000;
            let times = correlated(rng, n, 100.0, 0.03, lag_one);
            pqstat::statistics(&times, &options).unwrap().mean_ci.contains(100.0)
        });
        assert!(covered >= least, "{what}: {covered}%");
    }
}

#[test]
fn the_mean_of_a_short_series_is_covered() {
    for n in [10, 20] {
        let covered = rate(&format!("the mean's 95% interval covers, at n = {n}"), 2000, |rng| {
            let mut options = SummaryOptions::default();
            (options.resamples, options.quantiles) = (1000, Vec::new());
            // With one seed, every trial would share the error of these few resamples.
            options.seed = rng.random();
            let times = noisy(rng, n, 100.0, 0.03);
            pqstat::statistics(&times, &options).unwrap().mean_ci.contains(100.0)
        });
        assert!(covered >= 93.0, "n = {n}: {covered}%");
    }
}

#[test]
#[cfg_attr(not(full), ignore = "a long simulation: set PQSTAT_FULL")]
fn the_mean_of_a_few_signatures_is_covered() {
    let mut signer = Simulation::new(71.0, &[(25.6, 0.46), (31.0, 0.31)]);
    signer.jitter = 0.05;
    let truth = 71.0 + (25.6 * 0.46 + 31.0 * 0.31) / 0.23;
    for n in [10, 20, 30, 60, 100] {
        let what = format!("the mean's 95% interval covers, for {n} signatures");
        let covered = rate(&what, 4000, |rng| {
            let mut options = SummaryOptions::default();
            (options.resamples, options.quantiles, options.seed) = (1000, Vec::new(), rng.random());
            let times = signer.run(n, rng.random()).times;
            pqstat::statistics(&times, &options).unwrap().mean_ci.contains(truth)
        });
        assert!(covered >= 93.5, "n = {n}: {covered}%");
    }
}

#[test]
#[cfg_attr(not(full), ignore = "a long simulation: set PQSTAT_FULL")]
fn ratios_are_covered() {
    for ratio in [0.25, 1.0, 4.0] {
        let compared = |rng: &mut Stream, n| {
            let (base, new) = (noisy(rng, n, 100.0, 0.2), noisy(rng, n, 100.0 * ratio, 0.2));
            one(base, new, FailOn::Slower).series.remove(0)
        };
        let of_means =
            rate(&format!("the 90% interval covers a ratio of {ratio}, at n = 30"), 1000, |rng| {
                let row = compared(rng, 30);
                row.ratio_ci.contains(ratio) && row.tost_ci_pct.contains(100.0 * (ratio - 1.0))
            });
        let of_p99 = rate(&format!("the same of p99 at {ratio}, at n = 1,000"), 500, |rng| {
            let interval = compared(rng, 1000).quantiles[0].ratio_ci;
            interval.low.is_some() && interval.contains(ratio)
        });
        assert!(of_means >= 87.0 && of_p99 >= 87.0, "{ratio}: {of_means}% and {of_p99}%");
    }
}

#[test]
fn pairing_cancels_rejection_noise() {
    let signer = Simulation::new(71_000.0, &[(25_600.0, 0.46), (31_000.0, 0.31)]);
    let is_slower = |rng: &mut Stream, factor: f64| {
        let times = signer.run(30, rng.random()).times;
        let mut side = |factor: f64| {
            let speeds = noisy(rng, times.len(), factor, 0.02);
            let times = Vec::from_iter(times.iter().zip(speeds).map(|(time, speed)| time * speed));
            Capture::new([Series::new("ML-DSA-44 sign", Unit::Microseconds, &times).unwrap()])
                .unwrap()
        };
        let mut options = CompareOptions::default();
        (options.paired, options.fail_on) = (true, Some(FailOn::Slower));
        options.run_noise = Some(0.0);
        fails(pqstat::compare(&side(1.0), &side(factor), &options).unwrap())
    };
    assert!(
        rate("30 paired signatures with 2% noise, 3% slower, fail", 400, |rng| is_slower(
            rng, 1.03
        )) >= 90.0
    );
    assert!(rate("the same, unchanged", 400, |rng| is_slower(rng, 1.0)) <= 6.0);
}
