use super::*;
use crate::model::Unit;
use crate::schemes;

use crate::recovery::simulate::{Simulated, Simulation};

/// ML-DSA-44's own probabilities, times `rejecting`.
fn signer(rejecting: f64) -> Simulation {
    let set = schemes::parameter_set(44).unwrap();
    let probabilities = set.exit_probabilities(set.hint_rate).map(|p| p * rejecting);
    let exits: Vec<_> = [25_600.0, 31_000.0, 36_700.0].into_iter().zip(probabilities).collect();
    let mut simulation = Simulation::new(71_000.0, &exits);
    simulation.jitter = 50.0;
    simulation
}

fn row(name: &str, times: Vec<f64>, level: Option<u8>) -> SeriesDeadline {
    let series = Series::new(&format!("{name} sign"), Unit::Microseconds, &times).unwrap();
    let options = DeadlineOptions { level, ..DeadlineOptions::default() };
    deadline(&Capture::new([series]).unwrap(), &options).unwrap().series.remove(0)
}

fn warns(row: &SeriesDeadline, text: &str) -> bool {
    row.warnings.iter().any(|warning| warning.message.contains(text))
}

#[test]
fn the_standard_is_used_only_where_it_is_named_and_fits() {
    let times = |simulation: Simulation| simulation.run(1000, 1).times;
    let used = |row: &SeriesDeadline| row.prediction.probabilities.unwrap();
    assert_eq!(used(&row("ML-DSA-44", times(signer(1.0)), None)), Probabilities::Standard);
    assert_eq!(used(&row("mine", times(signer(1.0)), Some(44))), Probabilities::Standard);

    let unnamed = row("mine", times(signer(1.0)), None);
    assert!(used(&unnamed) == Probabilities::Fitted && warns(&unnamed, "give --level"));
    let rejects_more = row("ML-DSA-44", times(signer(1.1)), None);
    assert!(
        used(&rejects_more) == Probabilities::Fitted && warns(&rejects_more, "check the level")
    );

    let mut w0_first = signer(1.0);
    (w0_first.exits[0].1, w0_first.exits[1].1) = (0.57, 0.197);
    assert_eq!(used(&row("ML-DSA-44", times(w0_first), None)), Probabilities::StandardAcceptance);
}

/// In how many of `trials` the interval from 100 samples covers the p99.9 of `population` calls.
fn p999_covered(level: Option<u8>, trials: u64, population: usize) -> usize {
    let truth = quantile::nearest_rank(&sorted(&signer(1.0).run(population, 999).times), 0.999);
    let covers = |seed: u64| {
        let row = row("mine", signer(1.0).run(100, seed).times, level);
        row.prediction.quantiles.get(1).is_some_and(|p999| p999.ci.contains(truth))
    };
    parallel::map(0..trials, covers).filter(|&is_covered| is_covered).count()
}

#[test]
fn intervals_from_a_hundred_samples_mostly_cover_a_far_quantile() {
    assert!(p999_covered(None, 5, 200_000) >= 4);
}

#[test]
#[cfg_attr(not(full), ignore = "a long simulation: set PQSTAT_FULL")]
fn intervals_from_a_hundred_samples_cover_the_quantile_of_a_million() {
    for (level, least) in [(None, 90), (Some(44), 98)] {
        let hits = p999_covered(level, 100, 1_000_000);
        assert!(hits >= least, "{level:?}: {hits}");
    }
}

#[test]
fn a_delay_that_was_seen_is_in_the_deadline_and_not_in_the_loops_own() {
    let mut times = signer(1.0).run(300, 2).times;
    let quiet = row("ML-DSA-44", times.clone(), None).prediction;
    assert_eq!(quiet.deadlines[2].value, quiet.loop_deadlines[2].value);
    times[40] = 1e9;
    let row = row("ML-DSA-44", times, None);
    assert!(warns(&row, "about 1 of the 300 calls took a delay"));
    assert!((1e9..1.01e9).contains(&row.prediction.deadlines[0].value));
    assert!(row.prediction.loop_deadlines[2].value < 3e6);
}

#[test]
fn no_deadline_is_one_that_the_sample_already_overruns() {
    let mut signer = Simulation::new(71_000.0, &[(27_800.0, 0.77)]);
    signer.jitter = 50.0;
    let mut times = signer.run(300, 2).times;
    assert!(!warns(&row("ML-DSA-44", times.clone(), None), "can account for"));
    // This lies on a site, though the loop puts under one call in a million there.
    times[40] = 71_000.0 + 55.0 * 27_800.0;
    let row = row("ML-DSA-44", times, None);
    assert!(warns(&row, "1 of the 300 calls took longer than the loop can account for"));
    let Prediction { deadlines, loop_deadlines, .. } = &row.prediction;
    assert!(loop_deadlines[1].value < row.sample_max);
    assert!((1.0..1.2).contains(&(deadlines[0].value / row.sample_max)), "{deadlines:?}");
}

/// A fifth of the calls take 1.7 times as long, and one in fifty is delayed.
fn busy_host(n: usize, seed: u64) -> Simulated {
    let mut run = Simulation { spikes: 0.02, longest_spike: 1.5e6, jitter: 500.0, ..signer(1.0) }
        .run(n, seed);
    let slow = run.times.iter_mut().enumerate().filter(|call| call.0 % 500 >= 400);
    slow.for_each(|(_, time)| *time *= 1.7);
    run
}

#[test]
fn deadlines_with_spells_and_delays_are_those_of_a_long_run_by_either_counts() {
    let long = sorted(&busy_host(2_000_000, 99).times);
    let run = busy_host(3000, 2);
    let mut series = Series::new("ML-DSA-44 sign", Unit::Microseconds, &run.times).unwrap();
    series.true_iterations = Some(run.iterations);
    let capture = Capture::new([series]).unwrap();
    for use_counts in [false, true] {
        let options =
            DeadlineOptions { use_counts, misses: vec![1e-3, 1e-4], ..Default::default() };
        let prediction = deadline(&capture, &options).unwrap().series.remove(0).prediction;
        for (seen, alone) in prediction.deadlines.iter().zip(&prediction.loop_deadlines) {
            let truth = quantile::nearest_rank(&long, 1.0 - seen.miss);
            assert!(seen.ci.contains(truth) && alone.value < 0.7 * truth, "{truth}: {seen:?}");
            assert!((0.8..1.25).contains(&(seen.value / truth)), "{truth}: {seen:?}");
        }
    }
}

#[test]
fn the_captures_own_counts_allow_for_a_cutoff_too() {
    let run = signer(1.0).run(5000, 3);
    let times = Vec::from_iter(run.times.iter().map(|time| time.min(300_000.0)));
    let mut series = Series::new("mine sign", Unit::Microseconds, &times).unwrap();
    series.true_iterations = Some(run.iterations);
    let options =
        DeadlineOptions { use_counts: true, cutoff: Some(300_000.0), ..Default::default() };
    let row = deadline(&Capture::new([series]).unwrap(), &options).unwrap().series.remove(0);
    crate::testing::assert_near(row.prediction.mean_iterations.unwrap(), 4.37, 0.3);
}

#[test]
fn an_abstention_keeps_the_samples_own_figures() {
    let row = row("ML-DSA-44", vec![5.0; 100], None);
    assert_eq!(
        (row.heading.status, row.prediction.mean, row.sample_quantiles[0].value),
        ("abstained", None, 5.0)
    );
    assert!(row.prediction.deadlines.is_empty() && row.survival.iter().all(Vec::is_empty));
}
