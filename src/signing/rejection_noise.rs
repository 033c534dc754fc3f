//! Rejection noise: the variation in signing time that comes from the random number of attempts.
//! This file tests whether a series shows it, and whether launches repeat it.

use std::collections::HashMap;
use std::ops::Range;

use crate::model::Series;
use crate::schemes::Looping;
use crate::stats::{Moments, correlation};

/// A series with a smaller CV has no rejection loop that matters.
const SMALLEST_LOOP_CV: f64 = 0.1;
/// The times of signatures of the same inputs have a far higher correlation than this, even on a
/// busy host.
pub(crate) const SAME_INPUT_CORRELATION: f64 = 0.5;

pub(crate) fn is_spread_out(times: &Moments) -> bool {
    times.cv().is_some_and(|cv| cv >= SMALLEST_LOOP_CV)
}

/// Whether at least a quarter of the calls differ from the previous call by over 10%. A rejection
/// loop does that. A machine's slow spells and rare delays do not.
pub(super) fn varies_from_call_to_call(times: &[f64]) -> bool {
    let is_apart =
        |two: &&[f64]| two[0].max(two[1]) > (1.0 + SMALLEST_LOOP_CV) * two[0].min(two[1]);
    4 * times.windows(2).filter(is_apart).count() >= times.len()
}

/// Whether every launch signs the same messages, so that more launches do not average out the
/// rejection noise.
pub(super) fn repeats_its_messages(series: &Series) -> bool {
    let launches = centred_logs(series);
    series.looping() == Looping::Yes
        && is_spread_out(&Moments::of(&series.values))
        && have_same_inputs(launches.windows(2).map(|two| (&two[0].1, &two[1].1)))
}

/// The variance that repeated messages add to ln(new / base): CV² / (signatures per launch), for
/// each side that repeats its messages. It is zero if both sides repeat the same ones.
pub(crate) fn repeated_messages_variance(sides: [&Series; 2]) -> f64 {
    let repeating = sides.into_iter().filter(|side| side.looping() == Looping::Yes);
    let repeating = Vec::from_iter(repeating.filter(|side| repeats_its_messages(side)));
    let is_shared = || {
        let (base, new) =
            (centred_logs(sides[0]), HashMap::<_, _>::from_iter(centred_logs(sides[1])));
        have_same_inputs(base.iter().filter_map(|(round, logs)| Some((logs, new.get(round)?))))
    };
    if repeating.len() == 2 && is_shared() {
        return 0.0;
    }
    let variance = |side: &Series| {
        let cv = Moments::of(&side.values).cv().unwrap_or_default();
        cv * cv * side.replicates() as f64 / side.values.len() as f64
    };
    repeating.into_iter().map(variance).sum()
}

/// Each launch's log times, minus their mean.
fn centred_logs(series: &Series) -> Vec<(&str, Vec<f64>)> {
    let of_launch = |stretches: Vec<Range<usize>>| {
        let logs = Vec::from_iter(stretches.into_iter().flatten().map(|at| series.values[at].ln()));
        let mean = Moments::of(&logs).mean;
        logs.into_iter().map(|log| log - mean).collect()
    };
    series.named_replicates().into_iter().map(|(round, own)| (round, of_launch(own))).collect()
}

/// Whether pairs of launches signed the same inputs: Pearson's correlation between the i-th
/// signatures of the two launches, pooled over all pairs, must be high.
fn have_same_inputs<'a>(launches: impl Iterator<Item = (&'a Vec<f64>, &'a Vec<f64>)>) -> bool {
    let pairs = launches.flat_map(|(one, other)| one.iter().copied().zip(other.iter().copied()));
    correlation(pairs) > SAME_INPUT_CORRELATION
}

#[test]
fn a_loop_varies_from_call_to_call_and_a_busy_machine_does_not() {
    let signer = crate::recovery::simulate::Simulation::new(71e3, &[(25.6e3, 0.3)]);
    assert!(varies_from_call_to_call(&signer.run(300, 1).times));
    let busy = |call: u32| {
        100.0 * f64::from(1 + call / 50 % 2) * if call.is_multiple_of(20) { 9.0 } else { 1.0 }
    };
    assert!(!varies_from_call_to_call(&Vec::from_iter((0..300).map(busy))));
}
