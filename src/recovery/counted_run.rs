//! A loop and its machine, from calls whose attempts the device counted.
//!
//! With the counts known, each time divided by the loop's own measures the speed. Their running
//! median follows the slow spells, and what lies far above it is a delay.

use super::counted::CountedFit;
use super::exits::machine::delays::fit_by_length;
use super::exits::machine::observed::MachineSeen;
use super::exits::model::{Increment, Model, Noise};
use crate::stats::sampling::Sampling;
use crate::stats::{Basis, Moments, quantile, sorted};

/// The half-width of the running median, in calls.
const REACH: usize = 7;
/// A time this many median absolute deviations above its fitted value is delayed: about five sd.
const DELAY_DEVIATIONS: f64 = 7.5;
/// The line and the speeds are fitted in turn, this often.
const ROUNDS: usize = 3;

pub(crate) struct CountedRun {
    /// One exit, of the mean cost, in the unit of the times and at the median speed.
    pub model: Model,
    pub machine: MachineSeen,
    /// The standard errors of ln(E\[k\] − 1) and of ln(the mean time at that E\[k\]).
    pub log_rejections_se: f64,
    pub log_time_se: f64,
}

fn median(values: impl Iterator<Item = f64>) -> Option<f64> {
    let values = sorted(&Vec::from_iter(values));
    (!values.is_empty()).then(|| quantile::interpolated(&values, 0.5))
}

impl CountedRun {
    /// From calls that all ended before `cutoff`. `None` where the counts are
    /// too alike, or give no positive base and cost.
    pub fn new(times: &[f64], counts: &[u32], cutoff: Option<f64>) -> Option<Self> {
        let calls = || times.iter().zip(counts).map(|(&time, &k)| (time, f64::from(k) - 1.0));
        // Medians give a first line that no delay can bend.
        let fewest = calls().map(|call| call.1).reduce(f64::min)?;
        let least = median(calls().filter(|call| call.1 == fewest).map(|call| call.0))?;
        let slopes =
            calls().filter(|call| call.1 > fewest).map(|(t, m)| (t - least) / (m - fewest));
        let cost = median(slopes)?;
        let (mut base, mut cost) = (least - fewest * cost, cost);

        let mut found = None;
        for _ in 0..ROUNDS {
            let ratios = Vec::from_iter(calls().map(|(time, m)| time / (base + m * cost)));
            let slowdowns = slowdowns(&ratios);
            let slowdown = |at: usize| slowdowns.get(at).copied().unwrap_or(1.0);
            let errors = Vec::from_iter((0..times.len()).map(|at| ratios[at] / slowdown(at)));
            let centre = median(errors.iter().copied())?;
            let limit =
                centre + DELAY_DEVIATIONS * median(errors.iter().map(|e| (e - centre).abs()))?;
            let on_time = || (0..times.len()).filter(|&at| errors[at] <= limit);
            let steadied = Vec::from_iter(on_time().map(|at| times[at] / slowdown(at)));
            let line = CountedFit::new(&steadied, &Vec::from_iter(on_time().map(|at| counts[at])))?;
            (base, cost) = (line.time(1.0, 0.0).0, line.time(0.0, 1.0).0);
            let delay = |(at, (time, m)): (usize, (f64, f64))| {
                (f64::from(errors[at] > limit), time / slowdown(at) - base - m * cost)
            };
            let delays = calls().enumerate().map(delay).collect();
            let scatter = Moments::of(&Vec::from_iter(on_time().map(|at| errors[at]))).sd()?;
            let mean = Moments::of(&Vec::from_iter(calls().map(|(_, m)| base + m * cost))).mean;
            let groups = (calls().zip(&errors))
                .map(|((_, m), &error)| [(base + m * cost) / mean, 1.0, f64::from(error > limit)]);
            let by_length = fit_by_length(&Vec::from_iter(groups), !slowdowns.is_empty());
            found = Some((line, scatter, MachineSeen::new(slowdowns, delays, by_length)));
        }
        let (line, scatter, machine) = found?;

        let counted = Moments::of(&Vec::from_iter(calls().map(|call| call.1)));
        let (rejections, variance) = match cutoff {
            None => (counted.mean, counted.mean * (counted.mean + 1.0)),
            Some(cutoff) => {
                let most = (cutoff / machine.mean_slowdown().0 - base) / cost;
                (untruncated(counted.mean, most), counted.variance()?)
            }
        };
        let exits = vec![Increment { cost, share: 1.0 }];
        let mut model = Model::new(base, exits, 1.0 / (1.0 + rejections), Noise([0.0; 3]));
        model.noise = Noise::relative(&model, scatter.max(1e-6));
        let (time, se) = line.time(1.0, rejections);
        let log_rejections_se = (rejections + 1.0) / (counted.n as f64 * variance).sqrt();
        Some(Self { model, machine, log_rejections_se, log_time_se: se / time })
    }
}

/// The running median of `ratios`, divided by its own median. Empty where they are independent.
fn slowdowns(ratios: &[f64]) -> Vec<f64> {
    if Sampling::of(ratios, Vec::new()).basis() == Basis::Independent {
        return Vec::new();
    }
    let around =
        |at: usize| ratios[at.saturating_sub(REACH)..ratios.len().min(at + REACH + 1)].iter();
    let running = Vec::from_iter((0..ratios.len()).filter_map(|at| median(around(at).copied())));
    let typical = median(running.iter().copied()).unwrap_or(1.0);
    running.iter().map(|own| own / typical).collect()
}

/// The mean of the geometric law whose counts of about `most` or fewer have the mean `seen`.
/// With odds q and M = `most` + ½ possible counts, that is q/(1 − q) − M·q^M/(1 − q^M).
fn untruncated(seen: f64, most: f64) -> f64 {
    let possible = most + 0.5;
    let mean = |q: f64| q / (1.0 - q) - possible / (q.powf(-possible) - 1.0);
    let odds = crate::stats::bisect(0.0, 0.98, 40, |q| mean(q) >= seen);
    odds / (1.0 - odds)
}
