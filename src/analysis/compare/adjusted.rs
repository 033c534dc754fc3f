//! Compares rejection-sampled series by their cost per attempt.

use serde::Serialize;

use super::options::CompareOptions;
use crate::analysis::loops::{Rate, is_spread_out};
use crate::model::{Series, Warning, WarningKind};
use crate::recovery::Abstention;
use crate::recovery::adjusted::{self, CostComparison};
use crate::recovery::exits::ExitFit;
use crate::schemes::Looping;
use crate::stats::change::Change;
use crate::stats::equivalence::Shift;
use crate::stats::mean_ratio::TwoSamples;
use crate::stats::sampling::Sampling;
use crate::stats::welch::Difference;
use crate::stats::{Interval, Moments, Verdict};

/// Below this p-value the two sides reject at different rates, and cost alone would mislead.
/// Each side is held against the standard's rate at half of it.
const COUNTS_DIFFER: f64 = 0.01;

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
    /// Each side's expected time at those same counts.
    pub expected_time: [f64; 2],
    /// The second over the first.
    pub ratio: f64,
    /// Its interval, at 1 − 2α.
    pub ratio_ci: Interval,
    /// What the new side's other mix of exits would add, in percent of the base. It is no part of
    /// `diff_pct`.
    pub mix_diff_pct: f64,
    /// Why the verdict is inconclusive.
    pub inconclusive_because: Option<&'static str>,
}

/// The adjusted result, before its verdict.
pub(super) struct CostTest {
    pub change: Change,
    pub shift: Shift,
    costs: CostComparison,
    mean_iterations: [f64; 2],
}

impl CostTest {
    pub fn result(&self, verdict: Verdict, inconclusive_because: Option<&'static str>) -> Adjusted {
        let Self { shift, costs, mean_iterations, .. } = *self;
        Adjusted {
            diff_pct: shift.percent,
            tost_ci_pct: shift.interval_pct,
            verdict,
            mean_iterations,
            iterations_diff: costs.iterations_diff.value,
            iterations_diff_ci: costs.iterations_diff.ci,
            p_iterations: costs.p_iterations,
            expected_time: costs.expected_time,
            ratio: costs.expected_time[1] / costs.expected_time[0],
            ratio_ci: shift.interval_pct.as_ratio(),
            mix_diff_pct: costs.mix_pct.value,
            inconclusive_because,
        }
    }
}

/// `Ok(None)` for a series with no rejection loop, and `Err` with the reason where one is withheld.
pub(super) fn per_attempt(
    series: [&Series; 2],
    fit: impl Fn(&Series) -> Result<ExitFit, Abstention> + Sync,
    options: &CompareOptions,
    warnings: &mut Vec<Warning>,
) -> Result<Option<CostTest>, String> {
    let ([base, new], looping) = (series, series.map(Series::looping));
    if looping.contains(&Looping::No)
        || !series.iter().any(|side| is_spread_out(&Moments::of(&side.values)))
    {
        return Ok(None);
    }
    let fits: [_; 2] = rayon::join(|| fit(base), || fit(new)).into();
    let is_off_standard = [(0, "base"), (1, "new")].map(|(side, name)| {
        let found = fits[side].as_ref().ok().and_then(|fit| off_standard(name, series, fit));
        warnings.extend(found.clone());
        found.is_some()
    });
    let fits = match &fits {
        [Ok(base), Ok(new)] => [base, new],
        [Err(_), Err(_)] if !looping.contains(&Looping::Yes) => return Ok(None),
        [Err(why), _] => return Err(format!("no counts on the base side: {}", why.reason)),
        [_, Err(why)] => return Err(format!("no counts on the new side: {}", why.reason)),
    };
    let costs = adjusted::compare(fits[0], fits[1], options.alpha);
    let mean_iterations = fits.map(|fit| fit.mean_iterations.value);
    let withheld = |why: &str| {
        let [base, new] = mean_iterations;
        Err(format!("{why} (E[k] {base:.2} against {new:.2}), so the raw verdict stands"))
    };
    if costs.p_iterations < COUNTS_DIFFER {
        return withheld("the iteration counts differ");
    } else if is_off_standard[0] != is_off_standard[1] {
        return withheld("only one side rejects at the standard's rate");
    }
    let mix = costs.mix_pct;
    if mix.p_value() < COUNTS_DIFFER && mix.value.abs() >= options.margin_of(&base.name()) {
        let message = format!(
            "the new side leaves its loop by another mix of exits, which is worth {:+.1}%; the \
             verdict is on the costs of the exits, and leaves that out",
            mix.value
        );
        warnings.push(Warning::new(WarningKind::ExitMixDiffers, message));
    }
    let own = costs.change_pct;
    let shared = if options.independent { None } else { shared_noise(series, fits) };
    let change = Change::Percent(shared.map_or(own, |(variance, dof)| {
        let in_percent = variance * (100.0 / costs.expected_time[0]).powi(2);
        Difference::from_errors(own.value, [(own.se.powi(2), own.dof), (in_percent, dof)])
    }));
    Ok(Some(CostTest { change, shift: Shift::of(change, options.alpha), costs, mean_iterations }))
}

/// The fits take their residuals as independent. This is the variance that replicates or
/// neighbours add to the difference of the residuals' means, with its degrees of freedom.
fn shared_noise(series: [&Series; 2], fits: [&ExitFit; 2]) -> Option<(f64, f64)> {
    let residuals = [0, 1].map(|side| adjusted::deviations(&series[side].values, fits[side]));
    let difference = |sampling: [Sampling; 2]| {
        TwoSamples::unpaired([&residuals[0], &residuals[1]], sampling).difference()
    };
    let drawn =
        [0, 1].map(|side| Sampling::of(&residuals[side], series[side].replicate_stretches()));
    let textbook = difference([Sampling::Independent, Sampling::Independent])?;
    difference(drawn).map(|all| ((all.se.powi(2) - textbook.se.powi(2)).max(0.0), all.dof))
}

fn off_standard(side: &str, series: [&Series; 2], fit: &ExitFit) -> Option<Warning> {
    let set = series.iter().find_map(|side| side.parameter_set())?;
    let found = Rate::of(fit).against(set, COUNTS_DIFFER / 2.0)?;
    Some(Warning::new(WarningKind::OffStandard, format!("{side} side: {found}")))
}
