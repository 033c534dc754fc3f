use rand::RngExt;
use rand_distr::{Distribution, Exp1, Gamma, LogNormal, StandardNormal};
use rayon::prelude::*;

use super::{ExitFit, ExitOptions, recover};
use crate::recovery::Abstention;
use crate::recovery::simulate::Simulation;
use crate::stats::Moments;
use crate::stats::rng::{Stream, stream};
use crate::testing::assert_near;

fn fit(times: &[f64]) -> Result<ExitFit, Abstention> {
    recover(times, &ExitOptions::default())
}

fn two_exits() -> Simulation {
    let exits = [(25_600.0, 0.46), (31_000.0, 0.31)];
    Simulation { jitter: 50.0, tick: 1.0, ..Simulation::new(71_000.0, &exits) }
}

fn normal(rng: &mut Stream) -> f64 {
    rng.sample(StandardNormal)
}

fn exponential(rng: &mut Stream) -> f64 {
    rng.sample(Exp1)
}

type Draw = fn(&mut Stream) -> f64;

/// Times with no loop behind them.
const LOOPLESS: [(&str, Draw); 10] = [
    ("exponential", |rng| 70_000.0 + 90_000.0 * exponential(rng)),
    ("exponential from zero", |rng| 90_000.0 * exponential(rng)),
    ("lognormal", |rng| LogNormal::new(11.8, 0.6).unwrap().sample(rng)),
    ("wide lognormal", |rng| 50_000.0 + LogNormal::new(10.5, 1.5).unwrap().sample(rng)),
    ("gamma", |rng| Gamma::new(2.5, 60_000.0).unwrap().sample(rng)),
    ("steep gamma", |rng| 70_000.0 + Gamma::new(0.4, 200_000.0).unwrap().sample(rng)),
    ("uniform", |rng| rng.random_range(70_000.0..400_000.0)),
    ("two paths", |rng| 70_000.0 + 30_000.0 * f64::from(rng.random_bool(0.4)) + 50.0 * normal(rng)),
    ("a floor and a smooth tail", |rng| {
        70_000.0 + 50.0 * normal(rng) + f64::from(rng.random_bool(0.75)) * 1e5 * exponential(rng)
    }),
    ("a fast path and a smooth slow one", |rng| {
        let slow = LogNormal::new(11.4, 0.7).unwrap().sample(rng);
        70_000.0 + 50.0 * normal(rng) + f64::from(rng.random_bool(0.75)) * slow
    }),
];

const TICKS: [f64; 5] = [1.0, 1000.0, 10_000.0, 15_625.0 / 2.0, 30_000.0];

fn loopless_answers(sizes: &[usize], ticks: &[f64], seeds: u64) -> Vec<String> {
    let mut cases = Vec::new();
    for (name, draw) in LOOPLESS {
        for &tick in ticks {
            for &n in sizes {
                cases.extend((0..seeds).map(|seed| (name, draw, tick, n, seed)));
            }
        }
    }
    (cases.into_par_iter().enumerate())
        .filter_map(|(index, (name, draw, tick, n, seed))| {
            let mut rng = stream(seed, index as u64);
            let times: Vec<f64> =
                (0..n).map(|_| ((draw(&mut rng) / tick).round() * tick).round()).collect();
            fit(&times).ok().map(|_| format!("{name}, tick {tick}, n = {n}"))
        })
        .collect()
}

#[test]
fn abstains_where_there_is_no_loop() {
    assert_eq!(loopless_answers(&[30, 300], &[TICKS[0], TICKS[3]], 1), [""; 0]);
}

#[test]
#[cfg_attr(not(full), ignore = "a long simulation: set PQSTAT_FULL")]
fn abstains_on_hundreds_of_loopless_samples() {
    assert_eq!(loopless_answers(&[30, 50, 100, 300, 1000, 10_000], &TICKS, 3), [""; 0]);
}

#[test]
#[ignore = "takes minutes"]
fn abstains_on_thousands_of_loopless_samples() {
    assert_eq!(loopless_answers(&[30, 50, 100, 300, 1000, 10_000], &TICKS, 10), [""; 0]);
}

fn check(times: &[f64]) -> &'static str {
    fit(times).unwrap_err().check
}

fn run(simulation: Simulation) -> Vec<f64> {
    simulation.run(1000, 1).times
}

#[test]
fn names_what_the_input_lacks() {
    assert_eq!(check(&run(two_exits())[..29]), "few_samples");
    let blurred = Simulation { jitter: 1500.0, ..two_exits() }.run(100, 1).times;
    assert_eq!(check(&blurred), "few_samples");
    assert_eq!(check(&[f64::NAN; 40]), "input");
    assert_eq!(check(&[7.0; 40]), "no_loop");
}

#[test]
#[cfg_attr(not(full), ignore = "a long simulation: set PQSTAT_FULL")]
fn names_the_check_that_a_fit_failed() {
    assert_eq!(check(&run(Simulation { tick: 10_000.0, ..two_exits() })), "timer");
    assert_eq!(check(&run(Simulation::new(71.0, &[(25.0, 0.75)]))), "timer");
    assert_eq!(check(&run(Simulation { base: 1e6, ..two_exits() })), "small_step");
    assert_eq!(check(&run(Simulation { spikes: 0.15, ..two_exits() })), "outliers");
    assert_eq!(check(&run(Simulation { jitter: 15_000.0, ..two_exits() })), "smooth");
    let blurred =
        Simulation { attempt_jitter: 5_000.0, spikes: 0.06, longest_spike: 1.2e6, ..two_exits() };
    assert_eq!(check(&run(blurred)), "ambiguous");
    // The same costs, but one run rejects far less often.
    let rejects_less =
        Simulation { exits: vec![(25_600.0, 0.39), (31_000.0, 0.26)], ..two_exits() };
    let rejects_more =
        Simulation { exits: vec![(25_600.0, 0.51), (31_000.0, 0.34)], ..two_exits() };
    assert_eq!(check(&[run(rejects_less), rejects_more.run(1000, 2).times].concat()), "unsteady");
    // Sixty messages, each signed twenty times.
    let few = two_exits().run(60, 1).times.repeat(20);
    let mut rng = stream(1, 0);
    let few: Vec<f64> = few.iter().map(|time| time + 50.0 * normal(&mut rng)).collect();
    assert_eq!(check(&few), "not_geometric");
}

#[test]
fn counts_do_not_depend_on_the_unit() {
    let run = two_exits().run(300, 2);
    for unit in [1e-290, 1e-6, 1.0, 125.0, 1e290] {
        let times: Vec<f64> = run.times.iter().map(|time| time * unit).collect();
        let fit = fit(&times).unwrap();
        assert_eq!(fit.iterations, run.iterations, "{unit}");
        assert!((fit.exits[0].cost.value / unit - 25_600.0).abs() < 20.0);
        assert!((fit.residual_sd / unit - 50.0).abs() < 5.0);
    }
}

#[test]
fn an_absurd_time_spoils_only_its_own_count() {
    for (place, absurd) in [(0, 1e300), (57, 1e300), (57, f64::MAX), (57, 4.3e9), (57, 0.0)] {
        let mut run = two_exits().run(300, 3);
        run.times[place] = absurd;
        let mut fit = fit(&run.times).unwrap();
        assert_eq!(fit.outliers, usize::from(place > 0));
        assert!(absurd == 0.0 || fit.probability[place] < 0.5);
        fit.iterations[place] = run.iterations[place];
        assert_eq!(fit.iterations, run.iterations);
    }
}

fn fit_strange_values(seeds: u64) {
    let strange = [0.0, 5e-324, 1e-300, 1.0, 2.0, 3.0, 1e9, 1e300, f64::MAX];
    (0..seeds).into_par_iter().for_each(|seed| {
        let mut rng = stream(seed, 0);
        let pool: Vec<f64> = (0..1 + seed % 5).map(|_| strange[rng.random_range(0..9)]).collect();
        let blur = [0.0, 1e-15, 1e-3, 1.0][seed as usize % 4];
        let times: Vec<f64> = (0..rng.random_range(30..200))
            .map(|_| pool[rng.random_range(0..pool.len())] * (1.0 - blur * rng.random::<f64>()))
            .collect();
        if let Ok(fit) = fit(&times) {
            assert!(fit.mean_iterations.value.is_finite() && fit.residual_sd.is_finite(), "{seed}");
        }
    });
}

#[test]
fn strange_values_end_without_a_panic() {
    fit_strange_values(20);
}

#[test]
#[cfg_attr(not(full), ignore = "a long simulation: set PQSTAT_FULL")]
fn hundreds_of_strange_samples_end_without_a_panic() {
    fit_strange_values(300);
}

#[test]
fn counts_every_sample_of_more_than_it_fits_alike_on_any_threads() {
    let run = Simulation { spikes: 0.001, ..two_exits() }.run(60_000, 4);
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| fit(&run.times).unwrap())
    };
    let fit = on(1);
    assert_eq!(format!("{fit:?}"), format!("{:?}", on(3)));
    assert!(fit.iterations.iter().zip(&run.iterations).filter(|(a, b)| a != b).count() < 90);
}

#[test]
fn finds_exits_of_very_unlike_cost() {
    let simulation =
        Simulation { exits: vec![(10_000.0, 0.375), (27_000.0, 0.375)], ..two_exits() };
    for seed in 0..5 {
        let run = simulation.run(300, seed);
        let fit = fit(&run.times).unwrap();
        assert_eq!(fit.exits.len(), 2);
        assert!((fit.exits[1].cost.value - 27_000.0).abs() < 30.0);
    }
}

#[test]
fn sorted_times_are_counted_too() {
    let times = crate::stats::sorted(&two_exits().run(1000, 1).times);
    assert_eq!(fit(&times).unwrap().iterations[0], 1);
}

#[test]
fn finds_a_dozen_exits() {
    let exits: Vec<(f64, f64)> =
        (0..12).map(|i| (20_000.0 + 500.0 * f64::from(i).powf(1.1), 0.064)).collect();
    let run = Simulation { jitter: 20.0, ..Simulation::new(40_000.0, &exits) }.run(2000, 5);
    let fit = fit(&run.times).unwrap();
    assert_eq!(fit.exits.len(), 12);
    assert!(
        fit.exits.iter().zip(exits).all(|(exit, truth)| (exit.cost.value - truth.0).abs() < 20.0)
    );
}

#[test]
fn costs_that_add_up_only_nearly_make_no_extra_exit() {
    // A cache makes the first rejection dearer than the rest.
    for extra in [-300.0, 60.0, 300.0] {
        let mut run = two_exits().run(5000, 6);
        let rejected = run.times.iter_mut().zip(&run.iterations).filter(|pair| *pair.1 > 1);
        rejected.for_each(|(time, _)| *time += extra);
        let fit = fit(&run.times).unwrap();
        assert_eq!(fit.exits.len(), 2, "{extra}");
        assert!(fit.iterations.iter().zip(&run.iterations).filter(|(a, b)| a != b).count() < 50);
    }
}

#[test]
fn a_pause_of_fixed_length_is_not_an_exit() {
    let mut run = two_exits().run(3000, 7);
    run.times.iter_mut().step_by(50).for_each(|time| *time += 9_000.0);
    let fit = fit(&run.times).unwrap();
    assert!((fit.exits[0].cost.value - 25_600.0).abs() < 20.0);
    let counts = fit.iterations.iter().zip(&run.iterations).zip(&fit.probability);
    assert!(counts.filter(|((a, b), p)| a != b && **p >= 0.99).count() < 10);
}

/// In how many of `trials` the intervals of the base, a cost, a share and E\[k\] cover.
fn coverage(trials: u64) -> [usize; 4] {
    let simulation = Simulation { attempt_jitter: 80.0, ..two_exits() };
    let covers = |fit: ExitFit| {
        [
            fit.base.ci.contains(71_000.0),
            fit.exits[1].cost.ci.contains(31_000.0),
            fit.exits[0].share.ci.contains(0.46 / 0.77),
            fit.mean_iterations.ci.contains(1.0 / 0.23),
        ]
    };
    let covered: Vec<_> = (0..trials)
        .into_par_iter()
        .map(|seed| covers(fit(&simulation.run(150, seed).times).unwrap()))
        .collect();
    std::array::from_fn(|which| covered.iter().filter(|run| run[which]).count())
}

#[test]
fn intervals_mostly_cover() {
    let hits = coverage(20);
    assert!(hits.iter().all(|&hits| hits >= 16), "{hits:?} of 20");
}

#[test]
#[cfg_attr(not(full), ignore = "a long simulation: set PQSTAT_FULL")]
fn intervals_cover_about_as_often_as_they_claim() {
    let hits = coverage(200);
    assert!(hits.iter().all(|hits| (180..=198).contains(hits)), "{hits:?} of 200");
}

fn true_mean(counts: &[u32]) -> f64 {
    crate::stats::geometric::mean_count(counts)
}

fn exact_share(fit: &ExitFit, truth: &[u32]) -> f64 {
    fit.iterations.iter().zip(truth).filter(|(a, b)| a == b).count() as f64 / truth.len() as f64
}

fn warns(fit: &ExitFit, text: &str) -> bool {
    fit.cautions.iter().any(|caution| caution.contains(text))
}

#[test]
fn blurred_counts_come_with_their_low_probabilities() {
    let run = Simulation { jitter: 5_000.0, ..two_exits() }.run(1000, 1);
    let fit = fit(&run.times).unwrap();
    let (exact, probability) =
        (exact_share(&fit, &run.iterations), Moments::of(&fit.probability).mean);
    assert!(probability < 0.93 && warns(&fit, "of the counts to be right"), "{probability}");
    assert_near(exact, probability, 0.06);
    assert_near(fit.mean_iterations.value / true_mean(&run.iterations), 1.0, 0.03);
}

#[test]
fn long_delays_are_warned_of_and_left_out_and_honest_runs_are_neither() {
    for (spikes, seed) in [0.0, 0.02].into_iter().flat_map(|share| (0..4).map(move |s| (share, s)))
    {
        let simulation =
            Simulation { spikes, longest_spike: 750_000.0, jitter: 250.0, ..two_exits() };
        let run = simulation.run(3000, seed);
        let fit = fit(&run.times).unwrap();
        assert_eq!(warns(&fit, "took a delay"), spikes > 0.0, "seed {seed}");
        // Counted as rejections, the delays would add 6%.
        assert_near(fit.mean_iterations.value / true_mean(&run.iterations), 1.0, 0.02);
    }
}

#[test]
fn a_slow_spell_is_followed_and_a_steady_board_has_one_speed() {
    let mut run = two_exits().run(600, 8);
    assert_eq!(fit(&run.times).unwrap().slowdown, None);
    run.times[200..350].iter_mut().for_each(|time| *time *= 1.6);
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| fit(&run.times).unwrap())
    };
    let fit = on(1);
    assert_eq!(format!("{fit:?}"), format!("{:?}", on(3)));
    assert!(exact_share(&fit, &run.iterations) > 0.97);
    assert_near(fit.base.value, 71_000.0, 500.0);
    let slowdown = fit.slowdown.unwrap();
    assert_near(Moments::of(&slowdown[205..345]).mean, 1.6, 0.02);
    assert_near(Moments::of(&slowdown[..195]).mean, 1.0, 0.01);
}

#[test]
fn a_spell_too_short_to_follow_is_not_counted_as_attempts() {
    let mut run = Simulation { jitter: 250.0, ..two_exits() }.run(100, 1);
    assert_eq!(fit(&run.times).unwrap().iterations, run.iterations);
    run.times[40..47].iter_mut().for_each(|time| *time *= 2.2);
    assert_eq!(fit(&run.times).unwrap_err().check, "unsteady");
}

#[test]
fn a_pause_of_half_an_exit_is_not_an_exit() {
    for seed in 0..3 {
        let mut run = Simulation { jitter: 250.0, ..two_exits() }.run(200, seed);
        run.times.iter_mut().step_by(2).for_each(|time| *time += 15_200.0);
        let fit = fit(&run.times).unwrap();
        assert_near(fit.mean_iterations.value / true_mean(&run.iterations), 1.0, 0.03);
    }
}

#[test]
fn a_second_kind_of_call_is_named_and_adds_no_attempts() {
    let mut run = two_exits().run(300, 9);
    run.times.iter_mut().step_by(2).for_each(|time| *time += 66_000.0);
    let fit = fit(&run.times).unwrap();
    assert_near(fit.mean_iterations.value / true_mean(&run.iterations), 1.0, 0.03);
    assert!(exact_share(&fit, &run.iterations) > 0.9 && warns(&fit, "two kinds of call"));
}

#[test]
fn a_cutoff_gives_back_the_rate_of_the_whole_loop() {
    let (run, cutoff) = (two_exits().run(4000, 10), 300_000.0);
    let lost = Vec::from_iter(run.times.iter().copied().filter(|&time| time < cutoff));
    let piled = Vec::from_iter(run.times.iter().map(|time| time.min(cutoff)));
    let slowed = Vec::from_iter(run.times.iter().enumerate().filter_map(|(call, time)| {
        Some(time * if call % 2000 < 500 { 1.3 } else { 1.0 }).filter(|&time| time < cutoff)
    }));
    for times in [lost, piled, slowed] {
        let fit =
            recover(&times, &ExitOptions { cutoff: Some(cutoff), ..Default::default() }).unwrap();
        // The calls that ended in time make a fifth fewer attempts.
        assert_near(fit.mean_iterations.value / true_mean(&run.iterations), 1.0, 0.05);
        assert_eq!(warns(&fit, "reached the cutoff"), times.len() == 4000);
    }
}

#[test]
fn a_coarse_timers_grid_makes_no_extra_step() {
    let exits = [(16_676.0, 0.47), (21_918.0, 0.23)];
    for seed in 0..6 {
        let run = Simulation { tick: 1000.0, ..Simulation::new(48_482.0, &exits) }.run(2000, seed);
        let fit = fit(&run.times).unwrap();
        assert_near(fit.mean_iterations.value / true_mean(&run.iterations), 1.0, 0.01);
    }
}

#[test]
fn the_prior_on_attempts_moves_no_estimate() {
    for attempts in [1.5, 2.2, 8.5, 25.0] {
        let rejected = 1.0 - 1.0 / attempts;
        let two = vec![(25_600.0, 0.6 * rejected), (31_000.0, 0.4 * rejected)];
        for exits in [vec![(27_800.0, rejected)], two] {
            let run = Simulation { exits, ..two_exits() }.run(1000, 1);
            let found = fit(&run.times).unwrap().mean_iterations.value;
            assert_near(found / true_mean(&run.iterations), 1.0, 0.01);
        }
    }
}

#[test]
fn one_exit_is_not_taken_for_its_double_and_a_pause() {
    let one_exit = Simulation::new(64_143.0, &[(37_656.0, 0.83)]);
    let run = Simulation { tick: 1000.0, drift: 0.01, spikes: 0.02, ..one_exit }.run(3000, 1);
    let fit = fit(&run.times).unwrap();
    assert_near(fit.mean_iterations.value / true_mean(&run.iterations), 1.0, 0.02);
}
