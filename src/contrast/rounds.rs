//! Compares two programs that were launched in turns. Each round gives one observation: the log
//! ratio of the two launches' mean times.
//!
//! A few launches are always disturbed, so the estimate is the 20% trimmed mean of the log ratios.
//! Trimming would hide a slowdown that only some launches have. So a sign test compares the numbers
//! of high and low outliers, and if it rejects, the ratio of the plain means is used instead.

use std::collections::HashMap;

use super::effect::{Effect, InconclusiveReason};
use super::estimate::MeanEstimate;
use crate::signing::{launch_times, repeated_messages_variance};
use crate::stats::sequential::sign_test;
use crate::stats::trimmed::{TRIMMED_SHARE, trimmed_mean};
use crate::stats::welch::Difference;
use crate::stats::{Basis, Interval, Moments, Verdict, bisect, dist, sorted};

/// Slow launches may not have occurred yet. Unless their proportion is shown to be below this, a
/// verdict must still hold if that proportion of launches were twice as slow.
const RARE_SHARE: f64 = 0.1;
/// The one-sided α of the upper bound on that proportion.
const RARE_ALPHA: f64 = 0.001;

pub(super) struct Rounds {
    pub n: usize,
    pub basis: Basis,
    /// The two values that are compared: the base's and the new side's.
    pub values: [f64; 2],
    pub log_ratio: Difference,
    /// The variance that is added because every launch signs the same messages.
    pub repeated_messages: f64,
    /// For each side, an upper bound on the excess proportion of rounds in which it is far slower
    /// than the other.
    slow_share: [f64; 2],
}

impl Rounds {
    /// `None` unless both sides were launched in turns, for two rounds or more.
    pub fn of(
        estimates: [&MeanEstimate; 2],
        margin: f64,
        alpha: f64,
    ) -> Option<Result<Self, InconclusiveReason>> {
        let series = estimates.map(|one| one.side.series);
        series.iter().all(|side| side.is_in_rounds).then_some(())?;
        let costs = estimates[0].signing.cost().zip(estimates[1].signing.cost());
        let costs = costs.map_or([None, None], |(base, new)| [Some(base), Some(new)]);
        let [base, new] = [0, 1].map(|side| launch_times(series[side], costs[side].as_ref()));
        let new = HashMap::<_, _>::from_iter(new);
        let pairs = base.into_iter().filter_map(|(round, time)| Some([time, *new.get(round)?]));
        let pairs = Vec::from_iter(pairs);
        if pairs.iter().flatten().any(|&time| time <= 0.0) {
            return Some(Err(InconclusiveReason::Zero));
        }
        let repeated_messages = repeated_messages_variance(series);
        (pairs.len() > 1)
            .then(|| Ok(Self { repeated_messages, ..Self::of_pairs(&pairs, margin, alpha) }))
    }

    fn of_pairs(pairs: &[[f64; 2]], margin: f64, alpha: f64) -> Self {
        let of_each =
            |term: &dyn Fn([f64; 2]) -> f64| Vec::from_iter(pairs.iter().copied().map(term));
        let logs = sorted(&of_each(&|[base, new]| (new / base).ln()));
        let (n, trimmed) = (pairs.len(), trimmed_mean(&logs));
        // Trimmed rounds can move the mean by the margin only if they lie at least this far from
        // the centre.
        let fence = (margin / 100.0 / TRIMMED_SHARE).ln_1p();
        let below = logs.partition_point(|&log| log < trimmed.value - fence);
        let above = n - logs.partition_point(|&log| log <= trimmed.value + fence);
        if sign_test(above, below) >= alpha {
            let base = trimmed_mean(&sorted(&of_each(&|[base, _]| base.ln()))).value;
            return Self {
                n,
                basis: Basis::TrimmedRounds,
                values: [base, base + trimmed.value].map(f64::exp),
                log_ratio: trimmed,
                repeated_messages: 0.0,
                slow_share: [excess_bound(below, above, n), excess_bound(above, below, n)],
            };
        }
        // The ratio of the means, by the delta method.
        let values = [0, 1].map(|side| Moments::of(&of_each(&|pair| pair[side])).mean);
        let relative = Moments::of(&of_each(&|[base, new]| new / values[1] - base / values[0]));
        let (se, dof) = (relative.mean_variance().unwrap_or_default().sqrt(), n as f64 - 1.0);
        let log_ratio = Difference { value: (values[1] / values[0]).ln(), se, dof };
        Self {
            n,
            basis: Basis::Rounds,
            values,
            log_ratio,
            repeated_messages: 0.0,
            slow_share: [0.0; 2],
        }
    }

    /// Objects to a verdict that unseen slow launches could overturn. It never objects to "slower",
    /// which lets no regression through.
    pub fn objection(&self, effect: &Effect, alpha: f64) -> Option<InconclusiveReason> {
        let verdict = effect.outcome(alpha).ok().filter(|_| !effect.is_slower(alpha))?;
        let [of_base, of_new] =
            self.slow_share.map(|share| if share < RARE_SHARE { 1.0 } else { 1.0 + share });
        let Interval { low, high } = effect.interval;
        let low = low.map(|low| if verdict == Verdict::Equivalent { low / of_base } else { low });
        let interval = Interval { low, high: high.map(|high| high * of_new) };
        (Effect { interval, ..*effect }.outcome(alpha) != Ok(verdict))
            .then_some(InconclusiveReason::RareLaunches)
    }
}

/// An upper bound on the difference of proportions (`own` − `other`) / n. Clopper–Pearson bounds on
/// the two are combined by Zou and Donner's method (MOVER).
fn excess_bound(own: usize, other: usize, n: usize) -> f64 {
    let arm = |count: usize| {
        let is_ruled_out = |share| dist::binomial_cdf(count as u64, n as u64, share) < RARE_ALPHA;
        bisect(0.0, 1.0, 24, is_ruled_out) - count as f64 / n as f64
    };
    (own as f64 - other as f64) / n as f64 + arm(own).hypot(arm(n - other))
}
