//! The samples of two sides, unpaired or paired.

use super::budget::{ErrorBudget, RelativeVariance};
use super::decision::Decision;
use super::estimate::MeanEstimate;
use crate::model::{InvalidInput, Series, Warning, WarningKind};
use crate::schemes::Looping;
use crate::signing::{SAME_INPUT_CORRELATION, is_spread_out};
use crate::stats::sampling::{MeanError, Sampling};
use crate::stats::{Basis, Moments, correlation};

/// The samples of both sides, and how they were drawn.
pub(super) struct TwoSamples<'a> {
    pub values: [&'a [f64]; 2],
    /// Each side's sampling model. If paired, both are that of the differences.
    pub sampling: [Sampling; 2],
    pub is_paired: bool,
}

impl<'a> TwoSamples<'a> {
    pub fn of(
        estimates: [&MeanEstimate<'a>; 2],
        decision: &Decision,
    ) -> Result<Self, InvalidInput> {
        let series = estimates.map(|one| one.side.series);
        let values = series.map(Series::values);
        let [base, new] = values.map(<[f64]>::len);
        if !decision.paired || (base, new) == (1, 1) {
            let sampling = estimates.map(|one| one.side.sampling.clone());
            return Ok(Self { values, sampling, is_paired: false });
        } else if base != new {
            return Err(InvalidInput(format!(
                "{}: the base has {base} samples and the new side {new}, so they are not pairs; run \
                 both on the same inputs in the same order, or compare them unpaired",
                series[0].name()
            )));
        }
        // Pairs that share a replicate on either side are dependent, so the side with fewer
        // replicates gives the groups.
        let replicates = series.map(Series::replicate_stretches).into_iter();
        let coarser = replicates.filter(|all| all.len() > 1).min_by_key(Vec::len);
        let means = estimates.map(|one| one.value.max(f64::MIN_POSITIVE));
        let sampling = match decision.independent {
            true => Sampling::Independent,
            false => {
                let differences = differences(values, |side, time| time / means[side]);
                Sampling::of(&differences, coarser.unwrap_or_default())
            }
        };
        Ok(Self { values, sampling: [sampling.clone(), sampling], is_paired: true })
    }

    /// The mean paired difference, `term(1, new) − term(0, base)`, with its error.
    pub fn of_pairs(&self, term: impl Fn(usize, f64) -> f64) -> Option<MeanError> {
        self.sampling[0].error(&differences(self.values, term), |difference| difference)
    }

    /// The difference of the mean log times, and its errors. A reading of zero is taken as half the
    /// smallest positive one.
    pub fn of_logs(&self, may_pool: bool) -> Option<(f64, ErrorBudget)> {
        let times = self.values.into_iter().flatten().copied();
        let floor = times.filter(|&time| time > 0.0).fold(f64::MAX, f64::min) / 2.0;
        let log = |time: f64| time.max(floor).ln();
        let [base, new] = match self.is_paired {
            true => [MeanError::exact(0.0), self.of_pairs(|_, time| log(time))?],
            false => [
                self.sampling[0].error(self.values[0], log)?,
                self.sampling[1].error(self.values[1], log)?,
            ],
        };
        let shares = [base, new].map(|error| RelativeVariance::of(error, 1.0));
        Some((new.mean - base.mean, ErrorBudget::of_sampling(shares, may_pool)))
    }

    /// An upper bound on each side's relative error: the range of its samples. A drifting run has
    /// few degrees of freedom, so its t interval can be far wider than any drift within that range
    /// could explain. `None` unless a side is dependent and neither has replicates.
    pub fn ranges(&self, means: [f64; 2]) -> Option<[RelativeVariance; 2]> {
        let bases = self.sampling.each_ref().map(Sampling::basis);
        let range = |side: usize| {
            let ends = |(min, max): (f64, f64), &time: &f64| (min.min(time), max.max(time));
            let (min, max) = self.values[side].iter().fold((f64::MAX, 0.0), ends);
            RelativeVariance::known((max - min) / means[side])
        };
        (bases.contains(&Basis::Dependent) && !bases.contains(&Basis::Replicates))
            .then(|| [0, 1].map(range))
    }
}

fn differences([base, new]: [&[f64]; 2], term: impl Fn(usize, f64) -> f64) -> Vec<f64> {
    base.iter().zip(new).map(|(&base, &new)| term(1, new) - term(0, base)).collect()
}

/// Warns if paired signing times are hardly correlated. The paired test is still valid, but it is
/// no more precise than an unpaired one.
pub(super) fn uncorrelated_pairs(series: [&Series; 2]) -> Option<Warning> {
    let [base, new] = series.map(|side| Moments::of(&side.values));
    let pairs = series[0].values.iter().zip(&series[1].values);
    let correlation = correlation(pairs.map(|(old, fresh)| (old - base.mean, fresh - new.mean)));
    let loops = series[0].looping() == Looping::Yes && is_spread_out(&base);
    (loops && correlation < SAME_INPUT_CORRELATION).then(|| {
        let message = format!(
            "the pairs do not share their rejections (correlation {correlation:.2}); give both \
             builds the same keys, messages and signing randomness, or compare them unpaired"
        );
        Warning::new(WarningKind::Unmatched, message).about(series[0].name())
    })
}
