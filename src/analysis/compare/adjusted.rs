//! Compares rejection-sampled series by their cost per attempt.

use serde::Serialize;

use super::options::CompareOptions;
use crate::model::Series;
use crate::recovery::Abstention;
use crate::recovery::adjusted;
use crate::recovery::exits::ExitFit;
use crate::schemes::Looping;
use crate::stats::{Interval, Moments, Verdict};

/// Below this p-value the two sides reject at different rates, and cost alone would mislead.
const COUNTS_DIFFER: f64 = 0.01;
/// A rejection loop that matters spreads times at least this much.
const SMALLEST_LOOP_CV: f64 = 0.1;

/// The difference in expected latency at the same exit counts.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Adjusted {
    /// In percent of the base.
    pub diff_pct: f64,
    /// Its interval, at 1 − 2α.
    pub tost_ci_pct: Interval,
    /// The verdict on it.
    pub verdict: Verdict,
    /// E\[k\] of the base and of the new side.
    pub mean_iterations: [f64; 2],
    /// The second less the first.
    pub iterations_diff: f64,
    /// Its interval.
    pub iterations_diff_ci: Interval,
    /// The p-value of equal counts.
    pub p_iterations: f64,
}

/// `Ok(None)` for a series with no rejection loop, and `Err` with the reason where one is withheld.
pub(super) fn per_attempt(
    base: &Series,
    new: &Series,
    fit: impl Fn(&Series) -> Result<ExitFit, Abstention> + Sync,
    options: &CompareOptions,
) -> Result<Option<Adjusted>, String> {
    let spread_out =
        |series: &Series| Moments::of(&series.values).cv().is_some_and(|cv| cv >= SMALLEST_LOOP_CV);
    let looping = [base, new].map(Series::looping);
    if looping.contains(&Looping::No) || !spread_out(base) && !spread_out(new) {
        return Ok(None);
    }
    let (base_fit, new_fit) = match rayon::join(|| fit(base), || fit(new)) {
        (Ok(base_fit), Ok(new_fit)) => (base_fit, new_fit),
        (Err(_), Err(_)) if !looping.contains(&Looping::Yes) => return Ok(None),
        (Err(abstention), _) => {
            return Err(format!("no counts on the base side: {}", abstention.reason));
        }
        (_, Err(abstention)) => {
            return Err(format!("no counts on the new side: {}", abstention.reason));
        }
    };
    let costs = adjusted::compare(&base.values, &base_fit, &new.values, &new_fit, options.alpha);
    let mean_iterations = [base_fit.mean_iterations.value, new_fit.mean_iterations.value];
    if costs.p_iterations < COUNTS_DIFFER {
        return Err(format!(
            "the iteration counts differ (E[k] {:.2} against {:.2}, p < {COUNTS_DIFFER}), so the \
             raw verdict stands",
            mean_iterations[0], mean_iterations[1]
        ));
    }

    Ok(Some(Adjusted {
        diff_pct: costs.change_pct.value,
        tost_ci_pct: costs.change_pct.interval(options.alpha),
        verdict: Verdict::of(costs.change_pct, options.margin, options.alpha),
        mean_iterations,
        iterations_diff: costs.iterations_diff.value,
        iterations_diff_ci: costs.iterations_diff.ci,
        p_iterations: costs.p_iterations,
    }))
}
