//! Signing times without their luck: base + rejections · cost, at one rate of rejection for all
//! the series that are set side by side.

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::Serialize;

use super::loops;
use crate::model::Series;
use crate::recovery::adjusted::{deviations, expected_time, loop_time};
use crate::recovery::common_shares::{self, CommonShares};
use crate::recovery::counted::CountedFit;
use crate::recovery::exits::{ExitFit, ExitOptions};
use crate::schemes::Looping;
use crate::schemes::mldsa::ParameterSet;
use crate::stats::sampling::Sampling;
use crate::stats::welch::Difference;
use crate::stats::{DEFAULT_CONFIDENCE, Estimate, Moments, dist, quantile, sorted};

/// The chance that any of the series is wrongly found to reject at a rate of its own.
const OFF_RATE: f64 = 0.001;
/// A recovery stands for the device's own counts where it has this share of the attempts right.
const MATCHING_ATTEMPTS: f64 = 0.99;
/// Below this many calls the errors of a line through the counts are not to be trusted.
const FEWEST_COUNTED: usize = 10;
/// Series that are not known to loop are fitted only if one of this many shows a loop.
const PROBES: usize = 3;

/// Where the counts of attempts come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum CountSource {
    /// From the times alone.
    Recovered,
    /// From the capture.
    Counted,
}

/// Where a common rate of rejection comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum CommonRate {
    /// The probabilities of FIPS 204's checks.
    Standard,
    /// The series themselves.
    Pooled,
}

/// How an expected signing time was made up.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SigningCost {
    /// Of the counts.
    pub source: CountSource,
    /// Of `mean_iterations`.
    pub rate: CommonRate,
    /// The attempts a signature at which the time is taken.
    pub mean_iterations: f64,
    /// What a rejected attempt adds.
    pub attempt: Estimate,
    /// The time of a signature whose first attempt is accepted.
    pub first_try: Estimate,
}

/// What stands for the mean of a series.
#[derive(Clone, Debug)]
pub(super) enum FairMean {
    /// It has no rejection loop, or none is known.
    NoLoop,
    Expected(Difference, Box<SigningCost>),
    /// It has one, and this is why its plain mean must do.
    Raw(String),
}

impl FairMean {
    /// How an expected time was made up, or else why a loop has none.
    pub fn explained(self) -> (Option<SigningCost>, Option<String>) {
        match self {
            Self::NoLoop => (None, None),
            Self::Expected(_, cost) => (Some(*cost), None),
            Self::Raw(why) => (None, Some(why)),
        }
    }
}

enum FittedLoop {
    Exits(Box<ExitFit>, CountSource),
    Counted(CountedFit),
}

impl FittedLoop {
    fn of(series: &Series, seed: u64) -> Result<Self, FairMean> {
        if series.looping() == Looping::No {
            return Err(FairMean::NoLoop);
        }
        let raw = |why: String| match series.looping() {
            Looping::Yes => FairMean::Raw(why),
            _ => FairMean::NoLoop,
        };
        if !loops::is_spread_out(&Moments::of(&series.values)) {
            return Err(match series.values.len() {
                1 => FairMean::NoLoop,
                _ => raw("its times hardly vary, so they show no attempts".into()),
            });
        }
        let fit = loops::fit(series, &ExitOptions { seed, ..ExitOptions::default() });
        let Some(counts) = series.true_iterations.as_ref().filter(|_| series.is_signing()) else {
            let fit = fit.map_err(|why| raw(why.reason))?;
            return Ok(Self::Exits(fit.into(), CountSource::Recovered));
        };
        // A fit knows which exits were taken as well, and so leaves less luck than the counts do.
        let matches = |fit: &ExitFit| {
            let wrong = fit.iterations.iter().zip(counts).map(|(a, b)| f64::from(a.abs_diff(*b)));
            let all: f64 = counts.iter().copied().map(f64::from).sum();
            1.0 - wrong.sum::<f64>() / all >= MATCHING_ATTEMPTS
        };
        match fit.ok().filter(matches) {
            Some(fit) => Ok(Self::Exits(fit.into(), CountSource::Counted)),
            None => CountedFit::new(&series.values, counts)
                .filter(|_| counts.len() >= FEWEST_COUNTED)
                .map(Self::Counted)
                .ok_or_else(|| raw("its counts are too few, or do not explain its times".into())),
        }
    }

    /// E\[k\], and the standard error of ln(E\[k\] − 1).
    fn mean_iterations(&self) -> (f64, f64) {
        match self {
            Self::Exits(fit, _) => (fit.mean_iterations.value, fit.log_rejections_se),
            Self::Counted(fit) => fit.mean_iterations(),
        }
    }

    fn exits(&self) -> Option<&ExitFit> {
        if let Self::Exits(fit, _) = self { Some(fit) } else { None }
    }

    fn at(
        &self,
        series: &Series,
        rate: SharedRate,
        common: Option<CommonShares>,
        independent: bool,
    ) -> FairMean {
        let (times, rejections) = (&series.values, rate.mean_iterations - 1.0);
        let CommonShares { shares, cost_se } =
            common.unwrap_or(CommonShares { shares: Vec::new(), cost_se: 0.0 });
        let (source, dof, residuals, [whole, attempt, first_try]) = match self {
            Self::Exits(fit, source) => {
                let parts = [
                    expected_time(fit, &shares, rejections),
                    loop_time(fit, &shares, 0.0, 1.0),
                    loop_time(fit, &shares, 1.0, 0.0),
                ];
                (*source, fit.dof(), deviations(times, fit), parts)
            }
            Self::Counted(fit) => {
                let parts = [fit.time(1.0, rejections), fit.time(0.0, 1.0), fit.time(1.0, 0.0)];
                (CountSource::Counted, times.len() as f64 - 2.0, fit.residuals.clone(), parts)
            }
        };
        // Both fits take their residuals as independent. Replicates or neighbours add to that.
        let sampling =
            (!independent).then(|| Sampling::of(&residuals, series.replicate_stretches()));
        let drawn = sampling.and_then(|sampling| sampling.error(&residuals, |e| e));
        let (shared, shared_dof) =
            drawn.map_or((0.0, dof), |e| ((e.variance - e.textbook_variance).max(0.0), e.dof));
        let with_error = |(value, se): (f64, f64), rejections: f64| {
            let own = se.hypot(rejections * cost_se).powi(2);
            let shared = shared * (value / whole.0).powi(2);
            Difference::from_errors(value, [(own, dof), (shared, shared_dof)])
        };
        let estimate = |part: Difference| Estimate {
            value: part.value,
            ci: part.log_interval(DEFAULT_CONFIDENCE),
        };
        let cost = SigningCost {
            source,
            rate: rate.source,
            mean_iterations: rate.mean_iterations,
            attempt: estimate(with_error(attempt, 1.0)),
            first_try: estimate(with_error(first_try, 0.0)),
        };
        FairMean::Expected(with_error(whole, rejections), cost.into())
    }
}

#[derive(Clone, Copy)]
struct SharedRate {
    source: CommonRate,
    mean_iterations: f64,
    /// What ln(E\[k\] − 1) may vary by besides the luck of a sample.
    leeway: f64,
    /// In standard errors.
    critical: f64,
}

impl SharedRate {
    /// The standard's, unless more of the loops agree with a rate of their own.
    fn of(loops: &[&FittedLoop], set: Option<&ParameterSet>) -> Self {
        let critical = dist::normal_isf(OFF_RATE / 2.0 / loops.len() as f64);
        let leeway = set.map_or(0.0, ParameterSet::spread_by_key);
        let rate = |source, mean_iterations| Self { source, mean_iterations, leeway, critical };
        let means = sorted(&Vec::from_iter(loops.iter().map(|one| one.mean_iterations().0)));
        let median = rate(CommonRate::Pooled, quantile::nearest_rank(&means, 0.5));
        let near = loops.iter().filter(|one| median.admits(one)).map(|one| one.mean_iterations().0);
        let pooled = rate(CommonRate::Pooled, Moments::of(&Vec::from_iter(near)).mean);
        let admitted = |rate: &Self| loops.iter().filter(|one| rate.admits(one)).count();
        let standard = set.map(|set| rate(CommonRate::Standard, set.mean_iterations()));
        standard.filter(|standard| admitted(standard) >= admitted(&pooled)).unwrap_or(pooled)
    }

    /// A z-test of ln(E\[k\] − 1).
    fn admits(&self, fitted: &FittedLoop) -> bool {
        let (mean, se) = fitted.mean_iterations();
        loops::rate_distance(mean, self.mean_iterations) <= self.critical * se.hypot(self.leeway)
    }
}

/// One for each of `series`. Those of one scheme and level share a rate.
pub(super) fn fair_means(series: &[&Series], independent: bool, seed: u64) -> Vec<FairMean> {
    let mut probes = series.iter().step_by(series.len().div_ceil(PROBES).max(1));
    let is_worth_fitting = series.len() <= PROBES
        || series.iter().any(|one| one.looping() == Looping::Yes)
        || probes.any(|one| FittedLoop::of(one, seed).is_ok());
    if !is_worth_fitting {
        return vec![FairMean::NoLoop; series.len()];
    }
    let fits: Vec<_> = series.par_iter().map(|one| FittedLoop::of(one, seed)).collect();
    let mut means = vec![FairMean::NoLoop; series.len()];
    let mut by_scheme: BTreeMap<_, Vec<(usize, &FittedLoop)>> = BTreeMap::new();
    for (at, fit) in fits.iter().enumerate() {
        let scheme = series[at].scheme().map(|found| found.name());
        let scheme = scheme.unwrap_or(series[at].labels.scheme().into());
        match fit {
            Ok(fit) => by_scheme.entry(scheme).or_default().push((at, fit)),
            Err(mean) => means[at] = mean.clone(),
        }
    }
    for mut members in by_scheme.into_values() {
        let set = series[members[0].0].parameter_set();
        let rate = SharedRate::of(&Vec::from_iter(members.iter().map(|member| member.1)), set);
        for (at, fit) in members.extract_if(.., |member| !rate.admits(member.1)) {
            means[at] = FairMean::Raw(format!(
                "it makes {:.2} attempts a signature, and not the {:.2} of the others",
                fit.mean_iterations().0,
                rate.mean_iterations
            ));
        }
        let standard = set.filter(|_| rate.source == CommonRate::Standard).map(|set| {
            let [z, w0, _] = set.exit_probabilities(set.hint_rate);
            z / (z + w0)
        });
        let with_exits = Vec::from_iter(members.iter().filter_map(|member| member.1.exits()));
        let mut shares = common_shares::of(&with_exits, standard).into_iter();
        for (at, fit) in members {
            means[at] =
                fit.at(series[at], rate, fit.exits().and_then(|_| shares.next()), independent);
        }
    }
    means
}
