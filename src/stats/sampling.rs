//! The error of a mean, given how its samples were drawn.

use std::ops::Range;

use serde::Serialize;

use super::dependence::RunOrder;
use super::welch::Difference;
use super::{Interval, dist, quantile, sorted};

/// A long run's median is taken from this many samples, evenly spread.
const PROFILED: usize = 4096;

/// What an interval takes as its unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Basis {
    /// Each sample.
    Independent,
    /// Each sample, less what it shares with its neighbours.
    Dependent,
    /// Each replicate.
    Replicates,
    /// Each round of launches in turns.
    Rounds,
    /// The same, by their 20% trimmed mean.
    TrimmedRounds,
}

impl Basis {
    pub(crate) fn label(self) -> &'static str {
        match self {
            Self::Independent => "independent",
            Self::Dependent => "dependent",
            Self::Replicates => "replicates",
            Self::Rounds => "rounds",
            Self::TrimmedRounds => "trimmed_rounds",
        }
    }
}

/// The stretches of a series that are of one replicate.
pub(crate) type Replicate = Vec<Range<usize>>;

/// How a series was drawn. It is settled once, and every statistic of the series follows it.
#[derive(Clone, Debug)]
pub(crate) enum Sampling {
    Independent,
    Dependent,
    Replicates(Vec<Replicate>),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct MeanError {
    pub mean: f64,
    /// The squared standard error.
    pub variance: f64,
    pub dof: f64,
    /// The same for independent samples: s² / n.
    pub textbook_variance: f64,
    pub n: usize,
    /// The number of replicates, or else of samples.
    pub units: usize,
}

impl Sampling {
    pub fn of(values: &[f64], replicates: Vec<Replicate>) -> Self {
        // Replicates of one sample each are plain samples.
        if (2..values.len()).contains(&replicates.len()) {
            return Self::Replicates(replicates);
        }
        // A few large outliers hide dependence from the values, but not from their signs.
        let picked = values.iter().step_by(values.len().div_ceil(PROFILED)).copied();
        let median = quantile::nearest_rank(&sorted(&Vec::from_iter(picked)), 0.5);
        let is_dependent = RunOrder::of(values.iter().copied()).inflation().is_some()
            || RunOrder::of(values.iter().map(|&v| f64::from(v > median))).inflation().is_some();
        if is_dependent { Self::Dependent } else { Self::Independent }
    }

    pub fn basis(&self) -> Basis {
        match self {
            Self::Independent => Basis::Independent,
            Self::Dependent => Basis::Dependent,
            Self::Replicates(_) => Basis::Replicates,
        }
    }

    /// The error of the mean of `term` over `values`. `None` for one sample.
    pub fn error(&self, values: &[f64], term: impl Fn(f64) -> f64) -> Option<MeanError> {
        if values.len() < 2 {
            return None;
        }
        let order = RunOrder::of(values.iter().map(|&value| term(value)));
        let (n, mean) = (order.n, order.mean);
        let textbook_variance = order.squares / (n as f64 - 1.0) / n as f64;
        let allowing = |order: &RunOrder, variance: f64, dof: f64| match order.inflation() {
            Some(inflation) => (variance * inflation.factor, dof.min(inflation.dof)),
            None => (variance, dof),
        };
        let (units, (variance, dof)) = match self {
            Self::Independent => (n, (textbook_variance, n as f64 - 1.0)),
            Self::Dependent => (n, allowing(&order, textbook_variance, n as f64 - 1.0)),
            Self::Replicates(replicates) => {
                let own = Vec::from_iter(replicates.iter().map(|replicate| {
                    let size = replicate.iter().map(Range::len).sum::<usize>() as f64;
                    let deviations = samples_of(replicate, values).map(|value| term(value) - mean);
                    (size / n as f64, deviations.sum::<f64>() / size)
                }));
                let (variance, dof) = jackknife(&own);
                let order = RunOrder::of(own.iter().map(|&(_, deviation)| deviation));
                let (variance, dof) = allowing(&order, variance, dof);
                // Runs that agree better than their samples allow do so by chance.
                (own.len(), (variance.max(textbook_variance), dof))
            }
        };
        let error = MeanError { mean, variance, dof, textbook_variance, n, units };
        textbook_variance.is_finite().then_some(error)
    }

    /// How many times as wide as the textbook's the interval of the mean of `term` is.
    pub fn widening(&self, values: &[f64], term: impl Fn(f64) -> f64, confidence: f64) -> f64 {
        if matches!(self, Self::Independent) {
            return 1.0;
        }
        self.error(values, term).map_or(1.0, |error| error.widening(confidence))
    }

    /// How many independent samples would place a quantile as well: n over the design effect of
    /// being at or below it (Woodruff; Korn and Graubard).
    pub fn quantile_worth(&self, values: &[f64], quantile: f64, confidence: f64) -> u64 {
        let widening = self.widening(values, |value| f64::from(value <= quantile), confidence);
        ((values.len() as f64 / widening.powi(2)).round() as u64).max(1)
    }
}

pub(crate) fn samples_of<'a>(
    replicate: &'a Replicate,
    values: &'a [f64],
) -> impl Iterator<Item = f64> + 'a {
    replicate.iter().flat_map(|stretch| values[stretch.clone()].iter().copied())
}

/// The delete-a-replicate jackknife, from each one's share w of the samples and its mean's deviation
/// d: (m − 1)/m · Σ (w·d / (1 − w))². With equal shares it is the variance of the means, over m.
/// The degrees of freedom are Kish's effective count, less one.
fn jackknife(replicates: &[(f64, f64)]) -> (f64, f64) {
    let count = replicates.len() as f64;
    let squares: f64 = replicates.iter().map(|(w, d)| (w * d / (1.0 - w)).powi(2)).sum();
    let effective = 1.0 / replicates.iter().map(|(w, _)| w * w).sum::<f64>();
    (squares * (count - 1.0) / count, (effective - 1.0).max(1.0))
}

impl From<MeanError> for Difference {
    fn from(MeanError { mean, variance, dof, .. }: MeanError) -> Self {
        Self { value: mean, se: variance.sqrt(), dof }
    }
}

impl MeanError {
    /// Of one figure that is taken to have no sampling error.
    pub fn exact(mean: f64) -> Self {
        Self { mean, variance: 0.0, dof: f64::INFINITY, textbook_variance: 0.0, n: 1, units: 1 }
    }

    /// How many independent samples would give the mean this variance.
    pub fn effective_n(&self) -> f64 {
        let share = if self.variance > 0.0 { self.textbook_variance / self.variance } else { 1.0 };
        self.n as f64 * share
    }

    /// How many times as wide as the textbook's its interval is.
    pub fn widening(&self, confidence: f64) -> f64 {
        if self.textbook_variance == 0.0 {
            return 1.0;
        }
        let t = |dof| dist::t_isf((1.0 - confidence) / 2.0, dof);
        t(self.dof) / t(self.n as f64 - 1.0) * (self.variance / self.textbook_variance).sqrt()
    }

    pub fn log_interval(&self, confidence: f64) -> Interval {
        Difference::from(*self).log_interval(confidence)
    }
}

#[test]
fn equal_replicates_give_the_t_interval_of_their_means() {
    let values = [9.0, 11.0, 19.0, 21.0, 14.0, 16.0];
    let replicates = Vec::from_iter([0, 2, 4].map(|at| vec![at..at + 1, at + 1..at + 2]));
    let error = Sampling::of(&values, replicates).error(&values, |value| value).unwrap();
    crate::testing::assert_near(error.variance, 25.0 / 3.0, 1e-12);
    crate::testing::assert_near(error.dof, 2.0, 1e-12);
}
