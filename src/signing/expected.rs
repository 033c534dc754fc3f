//! The expected signing times of several series, at a common rejection rate.

use std::collections::BTreeMap;

use serde::Serialize;

use super::counts::{Attempts, CountSource, LoopFit};
use super::loop_time::{call_time, loop_time};
use super::rate::{CommonRate, SharedRate};
use super::shares::{self, CommonShares};
use crate::model::Series;
use crate::schemes::mldsa::ParameterSet;
use crate::stats::sampling::{MeanError, Sampling};
use crate::stats::welch::Difference;
use crate::stats::{DEFAULT_CONFIDENCE, Estimate};

/// The parts of an expected signing time: first_try + (mean_iterations − 1) · attempt.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SigningCost {
    /// Where the counts of attempts come from.
    pub source: CountSource,
    /// Where `mean_iterations` comes from.
    pub rate: CommonRate,
    /// E\[k\], the mean number of attempts per signature at which the time is computed.
    pub mean_iterations: f64,
    /// The time that a rejected attempt adds.
    pub attempt: Estimate,
    /// The time of a signature whose first attempt is accepted.
    pub first_try: Estimate,
}

#[derive(Clone, Debug)]
pub(crate) struct ExpectedTime {
    /// The expected time and its error, with the common rate taken as exact.
    pub time: MeanError,
    /// The variance that the uncertainty of the common rate adds. It cancels in the ratio of two
    /// expected times.
    pub rate_variance: f64,
    pub cost: SigningCost,
}

/// Which estimate of a series' mean time a comparison uses.
#[derive(Clone, Debug)]
pub(crate) enum SigningTime {
    /// Its plain mean: it has no rejection loop, or none is known.
    NoLoop,
    Expected(Box<ExpectedTime>),
    /// Its plain mean, which includes rejection noise, for this reason.
    Raw(String),
}

impl SigningTime {
    pub fn expected(&self) -> Option<&ExpectedTime> {
        if let Self::Expected(expected) = self { Some(expected) } else { None }
    }

    pub fn cost(&self) -> Option<SigningCost> {
        self.expected().map(|expected| expected.cost.clone())
    }

    pub fn raw_because(&self) -> Option<String> {
        if let Self::Raw(why) = self { Some(why.clone()) } else { None }
    }
}

/// The estimate to use for each of `all`. Series of one scheme and security level get a common
/// rate. A series whose rate differs significantly keeps its plain mean, since that difference is a
/// real cost.
pub(crate) fn expected_times(all: &[(&Series, &Attempts)]) -> Vec<SigningTime> {
    let mut times = Vec::new();
    let mut by_scheme: BTreeMap<String, Vec<(usize, &LoopFit)>> = BTreeMap::new();
    for (at, (series, attempts)) in all.iter().enumerate() {
        times.push(match attempts {
            Attempts::NoLoop => SigningTime::NoLoop,
            Attempts::Unknown(why) => SigningTime::Raw(why.clone()),
            Attempts::Fitted(fit) => {
                let scheme = series.scheme().map(|found| found.name());
                let scheme = scheme.unwrap_or(series.labels.scheme().into());
                by_scheme.entry(scheme).or_default().push((at, fit));
                SigningTime::Raw(format!(
                    "it makes {:.2} attempts a signature, which is not shown to be the rate of \
                     the others",
                    fit.rate().mean_iterations
                ))
            }
        });
    }
    for fits in by_scheme.into_values() {
        let series = Vec::from_iter(fits.iter().map(|&(at, fit)| (all[at].0, fit)));
        let expected = ExpectedTime::of_each(&series, series[0].0.parameter_set());
        for (place, time) in expected {
            times[fits[place].0] = SigningTime::Expected(time.into());
        }
    }
    times
}

impl ExpectedTime {
    /// The expected time of each series whose rate agrees with the common one, with its index in
    /// `all`.
    pub fn of_each(all: &[(&Series, &LoopFit)], set: Option<&ParameterSet>) -> Vec<(usize, Self)> {
        let rates = Vec::from_iter(all.iter().map(|(_, fit)| fit.rate()));
        let Some(shared) = SharedRate::of(&rates, set) else { return Vec::new() };
        let standard_share = set.filter(|_| shared.source == CommonRate::Standard).map(|set| {
            let [z, w0, _] = set.exit_probabilities(set.hint_rate);
            z / (z + w0)
        });
        let with_exits = Vec::from_iter(shared.members.iter().filter_map(|&at| all[at].1.exits()));
        let mut shares = shares::of(&with_exits, standard_share).into_iter();
        let expected = |&at: &usize| {
            let (series, fit) = all[at];
            (at, Self::at(series, fit, &shared, fit.exits().and_then(|_| shares.next())))
        };
        shared.members.iter().map(expected).collect()
    }

    fn at(
        series: &Series,
        fit: &LoopFit,
        shared: &SharedRate,
        common: Option<CommonShares>,
    ) -> Self {
        let rejections = shared.rate.mean_iterations - 1.0;
        let CommonShares { shares, cost_se } =
            common.unwrap_or(CommonShares { shares: Vec::new(), cost_se: 0.0 });
        let residuals = fit.residuals(&series.values);
        let n = residuals.len();
        let (dof, whole, attempt, first_try) = match fit {
            LoopFit::Exits(fit, _) => (
                fit.dof(),
                call_time(fit, &shares, rejections),
                loop_time(fit, &shares, 0.0, 1.0),
                loop_time(fit, &shares, 1.0, 0.0),
            ),
            LoopFit::Line(line, _) => (
                n as f64 - 2.0,
                line.time(1.0, rejections),
                line.time(0.0, 1.0),
                line.time(1.0, 0.0),
            ),
        };
        // Both fits assume independent residuals. Replicates or serial dependence add variance. A
        // cutoff leaves fewer residuals than calls, and then the replicates' ranges do not apply.
        let replicates = (n == series.values.len()).then(|| series.replicate_stretches());
        let drawn =
            Sampling::of(&residuals, replicates.unwrap_or_default()).error(&residuals, |e| e);
        let (shared_variance, shared_dof, units) = drawn.map_or((0.0, dof, n), |drawn| {
            ((drawn.variance - drawn.textbook_variance).max(0.0), drawn.dof, drawn.units)
        });
        let own_variance = |se: f64, rejections: f64| se.hypot(rejections * cost_se).powi(2);
        let with_error = |(value, se): (f64, f64), rejections: f64| {
            let shared = (shared_variance * (value / whole.0).powi(2), shared_dof);
            Difference::from_errors(value, [(own_variance(se, rejections), dof), shared])
        };
        let estimate = |part: Difference| Estimate {
            value: part.value,
            ci: part.log_interval(DEFAULT_CONFIDENCE),
        };
        let Difference { value: mean, se, dof } = with_error(whole, rejections);
        let textbook_variance = own_variance(whole.1, rejections);
        Self {
            time: MeanError { mean, variance: se * se, dof, textbook_variance, n, units },
            rate_variance: (attempt.0 * rejections * shared.rate.log_rejections_se).powi(2),
            cost: SigningCost {
                source: fit.source(),
                rate: shared.source,
                mean_iterations: shared.rate.mean_iterations,
                attempt: estimate(with_error(attempt, 1.0)),
                first_try: estimate(with_error(first_try, 0.0)),
            },
        }
    }
}
