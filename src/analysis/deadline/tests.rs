use super::*;
use crate::model::Unit;
use crate::recovery::simulate::Simulation;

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

#[test]
fn intervals_from_a_hundred_samples_cover_the_quantile_of_a_million() {
    let truth = quantile::nearest_rank(&sorted(&signer(1.0).run(1_000_000, 999).times), 0.999);
    for (level, least) in [(None, 90), (Some(44), 98)] {
        let covers = |&seed: &u64| {
            let row = row("mine", signer(1.0).run(100, seed).times, level);
            row.prediction.quantiles.get(1).is_some_and(|p999| p999.ci.contains(truth))
        };
        let hits = (0..100).into_par_iter().filter(covers).count();
        assert!(hits >= least, "{level:?}: {hits}");
    }
}

#[test]
fn a_sample_that_overruns_its_own_deadline_is_warned_of() {
    let mut times = signer(1.0).run(300, 2).times;
    assert!(!warns(&row("ML-DSA-44", times.clone(), None), "overrun"));
    times[40] = 1e9;
    let row = row("ML-DSA-44", times, None);
    assert!(warns(&row, "1 of the 300 samples already overrun"));
    assert!(row.prediction.deadlines[2].value < 3e6);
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
