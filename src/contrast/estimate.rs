//! The estimate of one side's time: its mean, or for signing its expected time.

use super::decision::Decision;
use super::side::Side;
use crate::signing::{SigningTime, expected_times};
use crate::stats::sampling::MeanError;
use crate::stats::welch::Difference;
use crate::stats::{DEFAULT_CONFIDENCE, Interval, Moments};

pub(crate) struct MeanEstimate<'a> {
    pub side: &'a Side<'a>,
    pub value: f64,
    /// Its sampling error, which includes the variation between replicates. `None` for a single
    /// sample whose error is not known.
    pub error: Option<MeanError>,
    pub signing: SigningTime,
}

/// An estimate for each of `sides`, which will be compared with each other.
pub(crate) fn estimates<'a>(sides: &[&'a Side<'a>], decision: &Decision) -> Vec<MeanEstimate<'a>> {
    let times = match decision.adjusts_signing() {
        true => {
            expected_times(&Vec::from_iter(sides.iter().map(|one| (one.series, &one.attempts))))
        }
        false => vec![SigningTime::NoLoop; sides.len()],
    };
    let estimate = |(&side, signing): (&&'a Side<'a>, SigningTime)| match signing.expected() {
        Some(expected) => {
            MeanEstimate { side, value: expected.time.mean, error: Some(expected.time), signing }
        }
        None => MeanEstimate { signing, ..MeanEstimate::plain(side, decision) },
    };
    sides.iter().zip(times).map(estimate).collect()
}

impl<'a> MeanEstimate<'a> {
    /// The arithmetic mean. A single sample can be tested only if the user gives the run noise,
    /// which is then its only random error.
    pub(super) fn plain(side: &'a Side<'a>, decision: &Decision) -> Self {
        let value = Moments::of(&side.series.values).mean;
        let of_one_figure = decision.run_noise.map(|_| MeanError::exact(value));
        let error = side.sampling.error(&side.series.values, |time| time).or(of_one_figure);
        Self { side, value, error, signing: SigningTime::NoLoop }
    }

    /// The value with its sampling error, plus its run noise if `counts_run`.
    pub fn with_error(&self, counts_run: bool) -> Option<Difference> {
        let is_lone = counts_run && !self.side.is_replicated;
        let run = if is_lone { self.side.conditions.run_noise * self.value } else { 0.0 };
        self.error.map(|error| Difference::from(error).with_variance(run * run))
    }

    /// Its 95% interval, which also includes the timer's error.
    pub fn interval(&self, counts_run: bool) -> Interval {
        let timer = self.side.conditions.timer_variance(1.0);
        let error = self.with_error(counts_run).map(|error| error.with_variance(timer));
        error.map_or(Interval::OPEN, |error| error.log_interval(DEFAULT_CONFIDENCE))
    }

    /// The relative run-to-run variance that its replicates show, and its degrees of freedom. The
    /// sampling variance within replicates is subtracted, unless each has only one sample.
    pub(super) fn between_runs(&self) -> Option<(f64, f64)> {
        let error = self.error.filter(|_| self.side.is_replicated)?;
        let within = if error.units < error.n { error.textbook_variance } else { 0.0 };
        Some(((error.variance - within) * error.units as f64 / self.value.powi(2), error.dof))
    }
}
