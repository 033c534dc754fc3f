//! Seeded simulations and properties: do the intervals and tests do what they claim?

use proptest::prelude::*;
use rand::RngExt;
use rand_distr::{Distribution, Exp1, Geometric, StandardNormal};
use rayon::prelude::*;

use super::rng::Stream;
use super::*;
use crate::testing::assert_near;

const TRIALS: u64 = 4000;
const SIGNING_MEAN: f64 = 70.0 + 28.0 * 3.0;

fn normal(rng: &mut Stream, n: usize, mean: f64) -> Vec<f64> {
    (0..n).map(|_| mean + rng.sample::<f64, _>(StandardNormal)).collect()
}

fn signing(rng: &mut Stream, n: usize) -> Vec<f64> {
    let rejections = Geometric::new(0.25).unwrap();
    (0..n).map(|_| 70.0 + 28.0 * rejections.sample(rng) as f64).collect()
}

fn share(trial: impl Fn(&mut Stream, u64) -> bool + Sync) -> f64 {
    let hits = (0..TRIALS).into_par_iter().filter(|&i| trial(&mut rng::stream(7, i), i)).count();
    hits as f64 / TRIALS as f64
}

/// Three standard errors of a simulated proportion near 5% or 95%.
fn simulation_error() -> f64 {
    3.0 * (0.05 * 0.95 / TRIALS as f64).sqrt()
}

#[test]
fn quantile_intervals_cover_at_least_their_confidence() {
    for (n, q) in [(10, 0.5), (100, 0.95), (400, 0.99), (1000, 0.5)] {
        let covered = share(|rng, _| {
            let uniform: Vec<f64> = (0..n).map(|_| rng.random()).collect();
            quantile::exact_interval(&sorted(&uniform), n, q, 0.95).contains(q)
        });
        assert!(covered >= 0.95 - simulation_error(), "n = {n}, q = {q}: {covered}");
    }
}

#[test]
#[cfg_attr(not(full), ignore = "a long simulation: set PQSTAT_FULL")]
fn mean_intervals_are_within_two_points_of_their_confidence() {
    let check = |draw: &(dyn Fn(&mut Stream) -> Vec<f64> + Sync), truth: f64| {
        for method in 0..3 {
            let covered = share(|rng, seed| {
                let values = sorted(&draw(rng));
                let moments = Moments::of(&values);
                let resample = || bootstrap::run(&values, &moments, 1000, seed).mean;
                match method {
                    0 => moments.t_interval(0.95),
                    1 => resample().percentile(0.95),
                    _ => resample().bca(0.95),
                }
                .contains(truth)
            });
            assert_near(covered, 0.95, 0.02);
        }
    };
    check(&|rng| normal(rng, 30, 100.0), 100.0);
    check(&|rng| signing(rng, 300), SIGNING_MEAN);
}

#[test]
fn large_sample_cv_interval_covers_at_the_size_it_is_used_from() {
    let covered = share(|rng, _| {
        let values: Vec<f64> = (0..50_000).map(|_| 1.0 + rng.sample::<f64, _>(Exp1)).collect();
        Moments::of(&values).large_sample_cv_interval(0.95).contains(0.5)
    });
    assert_near(covered, 0.95, simulation_error());
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn bootstrap_intervals_stay_within_the_data(values in prop::collection::vec(0..4_u32, 2..700)) {
        let values = sorted(&values.into_iter().map(f64::from).collect::<Vec<_>>());
        let moments = Moments::of(&values);
        let interval = bootstrap::run(&values, &moments, 200, 1).mean.bca(0.95);
        let (low, high) = interval.bounds().unwrap();
        prop_assert!(values[0] - 1e-9 <= low && high <= values[values.len() - 1] + 1e-9);
        prop_assert!(interval.contains(moments.mean));
    }
}
