//! The verdict on one pair of classes.

use super::pair::{ClassPair, FEWEST_CALLS};
use super::result::{LeakEvidence, LeakVerdict, SeriesLeak};
use super::signing::{Rejections, attempts};
use crate::model::{Series, Unit};
use crate::parallel;
use crate::stats::is_sorted;
use crate::stats::leak::{Calls, Differences, Order, differences, order, order_of_columns};
use crate::stats::welch::Difference;
use crate::stats::{Estimate, Interval, LeakTest, Moments};

/// The most times of one class that are kept for a plot.
const MOST_PLOTTED: usize = 4000;
const HOW_TO_CAPTURE: &str = "Draw each call's class at random within one run, prepare its input \
                              before the timer starts, and keep the rows in the order of the calls";

/// The family-wise α, and the number of tests in Bonferroni's correction.
#[derive(Clone, Copy)]
pub(super) struct Level {
    pub alpha: f64,
    pub tests: f64,
}

pub(super) fn judge(pair: &ClassPair, bonferroni: Level) -> SeriesLeak {
    let untestable = |why: &str| pair.inconclusive(format!("{why}. {HOW_TO_CAPTURE}"));
    let Some(calls) = pair.calls() else { return untestable("it has only one class") };
    if !has_enough_calls(&calls) {
        return untestable(&format!(
            "too few samples: each class needs {FEWEST_CALLS}, and a small leak thousands"
        ));
    }
    if calls.times.iter().all(|&time| time == 0.0) {
        return pair.inconclusive("every time is zero. Use a finer timer");
    }
    let why = match pair.columns().map_or_else(|| order(&calls.is_second), order_of_columns) {
        Order::Clustered => {
            "the classes were not interleaved, so drift would pass for a leak".into()
        }
        _ if [false, true].into_iter().any(|class| is_sorted(calls.of_class(class))) => {
            "the rows are sorted by time, so the order of the calls is lost".into()
        }
        Order::Periodic(period) => format!(
            "the classes repeat every {period} calls, so an effect of a call's position would pass \
             for a leak"
        ),
        Order::NotInTurns => {
            "the columns share no noise, so nothing shows that they took turns".into()
        }
        Order::Positional => {
            "a call's position changes its time, and columns do not say which class came first"
                .into()
        }
        Order::Random => {
            return unless_counts_vary(pair, of_random_order(pair, &calls, bonferroni));
        }
    };
    SeriesLeak { drawn: drawn(&calls), ..untestable(&why) }
}

/// Turns "none found" into "inconclusive" if an emulator's exact counts vary. It has no noise, so
/// the time then depends on the input, even if not on the class.
fn unless_counts_vary(pair: &ClassPair, result: SeriesLeak) -> SeriesLeak {
    let Some(counts) = pair.exact_counts().filter(|&counts| counts > 1) else { return result };
    match result.verdict {
        LeakVerdict::NoneFound => SeriesLeak {
            verdict: LeakVerdict::Inconclusive,
            reason: format!(
                "the classes do not differ, but an exact counter gives {counts} different counts, \
                 so the time depends on the input. `pqstat trace` shows whether a secret is the \
                 cause, and on which line"
            ),
            largest_diff: None,
            ..result
        },
        _ => result,
    }
}

fn has_enough_calls(calls: &Calls) -> bool {
    calls.sizes().iter().all(|&n| n >= FEWEST_CALLS)
}

/// Judges classes that are in random order. For signing, only first-try signatures can show a leak,
/// since the number of attempts varies by design.
fn of_random_order(pair: &ClassPair, calls: &Calls, bonferroni: Level) -> SeriesLeak {
    let whole = tested(pair, calls, bonferroni);
    let obstacle = match attempts(pair, calls, bonferroni.alpha) {
        Rejections::NoLoop => return whole,
        Rejections::Differ([first, second]) => {
            let reason = format!(
                "the classes take {first:.2} and {second:.2} attempts a signature, or succeed at \
                 once unequally often. That is by design where a class repeats one message, so \
                 sign a fresh one in each call. If you did, the rejections depend on the class"
            );
            return SeriesLeak {
                verdict: LeakVerdict::Inconclusive,
                reason,
                largest_diff: None,
                ..whole
            };
        }
        Rejections::Unknown(check) => format!(
            "its attempts could not be recovered (`{check}`). Sign a fresh message in each call, \
             and log each call's attempts in a column `iterations`"
        ),
        Rejections::FirstTry(first_try) if !has_enough_calls(&first_try) => {
            format!("a class has under {FEWEST_CALLS} first-try signatures. Capture more")
        }
        Rejections::FirstTry(first_try) => {
            let found = tested(pair, &first_try, bonferroni);
            if found.verdict == LeakVerdict::Leak || whole.verdict != LeakVerdict::Leak {
                let reason = format!("among first-try signatures, {}", found.reason);
                return SeriesLeak { reason, first_try_n: Some(first_try.times.len()), ..found };
            }
            "first-try signatures show no difference. Time the rejected attempts on their own"
                .into()
        }
    };
    if whole.verdict != LeakVerdict::Leak {
        return whole;
    }
    let reason =
        format!("the classes differ, but rejections vary by design and may be why: {obstacle}");
    SeriesLeak { verdict: LeakVerdict::Inconclusive, reason, ..whole }
}

fn tested(pair: &ClassPair, calls: &Calls, Level { alpha, tests }: Level) -> SeriesLeak {
    let (found, Differences { shift, mean }) =
        parallel::join(|| LeakTest::ALL.map(|test| test.run(calls)), || differences(calls, alpha));
    let tests =
        Vec::from_iter(LeakTest::ALL.into_iter().zip(found).map(|(test, (found, by_class))| {
            let p = (found.p * tests).min(1.0);
            LeakEvidence {
                test,
                z: found.z,
                p,
                fired: p <= alpha,
                by_class,
                running_z: found.running_z,
            }
        }));
    let mut fired = Vec::from_iter(tests.iter().filter(|test| test.fired));
    fired.sort_by(|a, b| b.z.abs().total_cmp(&a.z.abs()));
    let fired = Vec::from_iter(fired.iter().map(|found| found.test.name()));
    let diff = reported_difference(shift, mean, || coarsest_step(pair.first()));
    let (verdict, reason) = match &fired[..] {
        [] => (LeakVerdict::NoneFound, "no test fired".into()),
        [only] => (LeakVerdict::Leak, format!("the classes differ in {only}")),
        [most @ .., last] => {
            (LeakVerdict::Leak, format!("the classes differ in {} and {last}", most.join(", ")))
        }
    };
    SeriesLeak {
        verdict,
        p: tests.iter().map(|test| test.p).reduce(f64::min),
        t: welch_t(calls),
        diff: Some(diff.value),
        diff_ci: diff.ci,
        mean_diff: Some(mean.value),
        mean_diff_ci: mean.ci,
        largest_diff: diff.ci.furthest_from_zero().filter(|_| fired.is_empty()),
        tests,
        drawn: drawn(calls),
        ..pair.inconclusive(reason)
    }
}

/// The difference to report: the shift, or the difference of means if the shift's interval is open.
/// If all times are equal, it is zero with an interval of ± one tick.
fn reported_difference(shift: Estimate, mean: Estimate, step: impl FnOnce() -> f64) -> Estimate {
    if mean.value == 0.0 && mean.ci.bounds() == Some((0.0, 0.0)) {
        Estimate { value: 0.0, ci: Interval::around(0.0, step()) }
    } else if shift.ci.bounds().is_none() {
        mean
    } else {
        shift
    }
}

/// The coarsest tick that could have given a constant series its value: a power of ten, or one
/// cycle.
fn coarsest_step(series: &Series) -> f64 {
    let divides = |step: &f64| {
        let steps = series.values[0] / step;
        steps > 0.5 && (steps - steps.round()).abs() < 1e-6
    };
    let decimal = (-12..=3).rev().map(|power| 10_f64.powi(power)).find(divides).unwrap_or(0.0);
    match (series.unit, series.clock_mhz) {
        (Unit::Cycles, _) => 1.0,
        (Unit::Microseconds, Some(mhz)) if decimal < 1.0 => 1.0 / mhz,
        _ => decimal,
    }
}

fn welch_t(calls: &Calls) -> Option<f64> {
    let [first, second] =
        [false, true].map(|class| Moments::of(&Vec::from_iter(calls.of_class(class))));
    let error = |own: Moments| Some((own.mean_variance()?, (own.n - 1) as f64));
    let found = Difference::from_errors(second.mean - first.mean, [error(first)?, error(second)?]);
    Some(found.value / found.se).filter(|t| t.is_finite())
}

fn drawn(calls: &Calls) -> [Vec<f64>; 2] {
    let sizes = calls.sizes();
    [false, true].map(|class| {
        calls.of_class(class).step_by(sizes[usize::from(class)].div_ceil(MOST_PLOTTED)).collect()
    })
}
