//! Deadlines and quantiles from a loop and its machine.

use super::assumptions::assumptions;
use super::basis::{SIDES, TailModels};
use super::options::DeadlineOptions;
use super::result::{Deadline, MachineEffects, Prediction, SeriesDeadline, TailQuantile};
use crate::parallel;
use crate::recovery::tail::{Latency, attempts_for};
use crate::schemes::mldsa::ParameterSet;
use crate::stats::{Interval, dist};

/// Points on the survival curve: for the low end of its interval, the estimate and the high end.
const CURVE_POINTS: [usize; 3] = [150, 400, 150];

/// Fills in `row`'s prediction and its curves. `expected` is the expected time of a call.
pub(super) fn predict(
    row: &mut SeriesDeadline,
    TailModels { probabilities, models, machine, .. }: &TailModels,
    set: Option<&ParameterSet>,
    expected: Option<f64>,
    options: &DeadlineOptions,
) {
    let (n, misses) = (row.heading.n as f64, options.all_misses());
    let shares = options.quantiles.iter().map(|q| 1.0 - q).chain(misses.iter().copied());
    let rarest = shares.fold(0.1 / n, f64::min);
    let critical = dist::normal_isf((1.0 - options.confidence) / 2.0);
    let laws = SIDES.map(|side| machine.law(side * critical));
    let (alone, seen): (Vec<Latency>, Vec<Latency>) =
        parallel::map(models.iter().zip(&laws), |(model, law)| {
            let alone = Latency::new(model, rarest);
            let seen = alone.on(law.clone());
            (alone, seen)
        })
        .unzip();
    let exceeded = |latencies: &[Latency], miss| {
        with_interval([0, 1, 2].map(|at| latencies[at].exceeded(miss)))
    };
    let deadlines = |latencies: &[Latency]| {
        let deadline = |&miss: &f64| {
            let (value, ci) = exceeded(latencies, miss);
            let iterations = attempts_for(miss, models[1].acceptance);
            // 1 − (1 − miss)^calls
            let risk = options.calls.map(|calls| -(calls * (-miss).ln_1p()).exp_m1());
            Deadline { miss, iterations, value, ci, extrapolated: n * miss < 1.0, risk }
        };
        misses.iter().map(deadline).collect()
    };
    let quantile = |&q: &f64| {
        let (value, ci) = exceeded(&seen, 1.0 - q);
        TailQuantile { q, value, ci }
    };
    let [low, central, high] = [0, 1, 2].map(|at| laws[at].mean_time(models[at].mean_time()));
    let mean = expected.unwrap_or(central);
    let (_, mean_ci) = with_interval([low, central, high].map(|end| end * mean / central));
    row.prediction = Prediction {
        mean: Some(mean),
        mean_ci: Some(mean_ci),
        quantiles: options.quantiles.iter().map(quantile).collect(),
        deadlines: deadlines(&seen),
        level: set.map(|set| set.level),
        probabilities: Some(*probabilities),
        mean_iterations: Some(1.0 / models[1].acceptance),
        assumptions: assumptions(*probabilities, set),
        counts: None,
        machine: Some(MachineEffects {
            slowest: machine.slowest(),
            delayed_pct: 100.0 * machine.delayed() / n,
            longest_delay: machine.longest_delay(),
        }),
        loop_deadlines: deadlines(&alone),
    };
    row.survival = [0, 1, 2].map(|at| seen[at].curve(rarest, CURVE_POINTS[at]));
    if !laws[1].is_quiet() {
        row.loop_survival = alone[1].curve(rarest, CURVE_POINTS[0]);
    }
}

/// Times come in steps, so the three models' values need not be in order.
fn with_interval([low, value, high]: [f64; 3]) -> (f64, Interval) {
    (value, Interval::new(low.min(value).min(high), high.max(value).max(low)))
}
