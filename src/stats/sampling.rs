//! The standard error of a mean, for samples that are independent, serially dependent or grouped in
//! replicates.

use std::ops::Range;

use serde::Serialize;

use super::dependence::SerialDependence;
use super::welch::Difference;
use super::{Interval, dist, quantile, sorted_subsample};

/// What an interval treats as one observation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Basis {
    /// Each sample.
    Independent,
    /// Each sample, with the variance inflated for serial dependence.
    Dependent,
    /// Each replicate.
    Replicates,
    /// Each round of `pqstat run`, which launches every command once.
    Rounds,
    /// Each round, with the 20% trimmed mean as the estimate.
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

/// The index ranges of a series' samples that belong to one replicate.
pub(crate) type Replicate = Vec<Range<usize>>;

/// The sampling model of a series. It is chosen once, and every statistic of the series uses it.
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
    /// The squared standard error if the samples were independent: s² / n.
    pub textbook_variance: f64,
    pub n: usize,
    /// The number of replicates if there are several, and otherwise of samples.
    pub units: usize,
}

impl Sampling {
    pub fn of(values: &[f64], replicates: Vec<Replicate>) -> Self {
        // Replicates of one sample each are plain samples.
        if (2..values.len()).contains(&replicates.len()) {
            return Self::Replicates(replicates);
        }
        // A few large outliers can hide the dependence, so the test is also run on whether each
        // value is above the median.
        let median = quantile::nearest_rank(&sorted_subsample(values.iter().copied()), 0.5);
        let is_dependent = SerialDependence::of(values.iter().copied()).inflation().is_some()
            || SerialDependence::of(values.iter().map(|&v| f64::from(v > median)))
                .inflation()
                .is_some();
        if is_dependent { Self::Dependent } else { Self::Independent }
    }

    pub fn basis(&self) -> Basis {
        match self {
            Self::Independent => Basis::Independent,
            Self::Dependent => Basis::Dependent,
            Self::Replicates(_) => Basis::Replicates,
        }
    }

    /// The mean of `term(value)` over `values`, with its error. `None` for one sample.
    pub fn error(&self, values: &[f64], term: impl Fn(f64) -> f64) -> Option<MeanError> {
        if values.len() < 2 {
            return None;
        }
        let order = SerialDependence::of(values.iter().map(|&value| term(value)));
        let (n, mean) = (order.n, order.mean);
        let textbook_variance = order.squares / (n as f64 - 1.0) / n as f64;
        let inflated = |order: &SerialDependence, variance: f64, dof: f64| match order.inflation() {
            Some(inflation) => (variance * inflation.factor, dof.min(inflation.dof)),
            None => (variance, dof),
        };
        let (units, (variance, dof)) = match self {
            Self::Independent => (n, (textbook_variance, n as f64 - 1.0)),
            Self::Dependent => (n, inflated(&order, textbook_variance, n as f64 - 1.0)),
            Self::Replicates(replicates) => {
                let own = Vec::from_iter(replicates.iter().map(|replicate| {
                    let size = replicate.iter().map(Range::len).sum::<usize>() as f64;
                    let deviations = samples_of(replicate, values).map(|value| term(value) - mean);
                    (size / n as f64, deviations.sum::<f64>() / size)
                }));
                let (variance, dof) = jackknife(&own);
                let order = SerialDependence::of(own.iter().map(|&(_, deviation)| deviation));
                let (variance, dof) = inflated(&order, variance, dof);
                // Replicates that agree more closely than independent samples would do so by
                // chance, so s² / n is a floor.
                (own.len(), (variance.max(textbook_variance), dof))
            }
        };
        let error = MeanError { mean, variance, dof, textbook_variance, n, units };
        textbook_variance.is_finite().then_some(error)
    }

    /// [`MeanError::widening`] for the mean of `term(value)`.
    pub fn widening(&self, values: &[f64], term: impl Fn(f64) -> f64, confidence: f64) -> f64 {
        if matches!(self, Self::Independent) {
            return 1.0;
        }
        self.error(values, term).map_or(1.0, |error| error.widening(confidence))
    }

    /// The effective sample size for a quantile: n divided by the design effect of the indicator
    /// `value <= quantile` (Woodruff; Korn and Graubard).
    pub fn quantile_effective_n(&self, values: &[f64], quantile: f64, confidence: f64) -> u64 {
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

/// The variance of a mean by the delete-one-replicate jackknife: (m − 1)/m · Σ (w·d / (1 − w))²
/// over m replicates. w is a replicate's share of the samples, and d its mean's deviation from the
/// overall mean. With equal shares this is the variance of the replicates' means, divided by m. The
/// degrees of freedom are 1 / Σ w² − 1, from Kish's effective sample size.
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
    /// A single value that is assumed to have no sampling error.
    pub fn exact(mean: f64) -> Self {
        Self { mean, variance: 0.0, dof: f64::INFINITY, textbook_variance: 0.0, n: 1, units: 1 }
    }

    /// The effective sample size: how many independent samples would give the mean this variance.
    pub fn effective_n(&self) -> f64 {
        let share = if self.variance > 0.0 { self.textbook_variance / self.variance } else { 1.0 };
        self.n as f64 * share
    }

    /// The width of its t interval, divided by the width that independent samples would give.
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
