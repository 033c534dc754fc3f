//! The error of a log ratio: error² = sampling² + run to run² + timer² + model².
//!
//! By the delta method, the variance of ln(new / base) is the sum over both sides of variance /
//! mean². So every variance in this file is relative: divided by the squared mean.

use super::effect::InconclusiveReason;
use super::side::Side;
use crate::stats::sampling::MeanError;
use crate::stats::welch::Difference;

/// The relative sampling variance of one side's mean, or of the mean paired difference.
#[derive(Clone, Copy, Debug)]
pub(super) struct RelativeVariance {
    pub variance: f64,
    dof: f64,
    /// The number of replicates if there are several, and otherwise of samples.
    pub units: f64,
}

impl RelativeVariance {
    pub const NONE: Self = Self { variance: 0.0, dof: f64::INFINITY, units: f64::INFINITY };

    /// Divides the variance of `error` by `scale`².
    pub fn of(error: MeanError, scale: f64) -> Self {
        Self { variance: error.variance / scale.powi(2), dof: error.dof, units: error.units as f64 }
    }

    /// For an estimate that is already a log ratio.
    pub fn of_log_ratio(Difference { se, dof, .. }: Difference, units: usize) -> Self {
        Self { variance: se * se, dof, units: units as f64 }
    }

    /// A standard deviation that is known, and not estimated.
    pub fn known(sd: f64) -> Self {
        Self { variance: sd * sd, ..Self::NONE }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct ErrorBudget {
    pub sampling: [RelativeVariance; 2],
    /// Whether to use the pooled variance of Student's test if it is larger than Welch's. That
    /// guards against a short side that has missed the rare delays which a long side shows.
    pub may_pool: bool,
    /// Each side's run-to-run variance, with its degrees of freedom. For a side with replicates it
    /// is zero, because `sampling` includes it.
    pub run: [(f64, f64); 2],
    pub timer: f64,
    pub model: f64,
    /// The variance from signing the same few messages in every launch.
    pub repeated_messages: f64,
}

impl ErrorBudget {
    /// Sampling alone.
    pub fn of_sampling(sampling: [RelativeVariance; 2], may_pool: bool) -> Self {
        Self {
            sampling,
            may_pool,
            run: [(0.0, f64::INFINITY); 2],
            timer: 0.0,
            model: 0.0,
            repeated_messages: 0.0,
        }
    }

    /// Adds the run-to-run, timer and model errors, which the samples cannot show. `timer` is each
    /// side's relative variance.
    pub fn plus_conditions(self, sides: [&Side; 2], timer: [f64; 2]) -> Self {
        let run =
            sides.map(|side| if side.is_replicated { 0.0 } else { side.conditions.run_noise });
        // If both sides ran in the same emulator, they are compared in its cycles and its error
        // against hardware is left out.
        let [base, new] = sides.map(|side| side.conditions.model_error_pct / 100.0);
        let model =
            if sides[0].shares_model_with(sides[1]) { 0.0 } else { base * base + new * new };
        let run = run.map(|sd| (sd * sd, f64::INFINITY));
        Self { run, timer: timer[0] + timer[1], model, ..self }
    }

    /// The pooled variance, Σ (m − 1) · m · v / Σ (m − 1) · Σ 1/m, divided by Welch's, Σ v, and at
    /// least 1. A side has m units and the variance v.
    fn pooling(&self) -> f64 {
        let sum = |term: fn(&RelativeVariance) -> f64| self.sampling.iter().map(term).sum::<f64>();
        let pooled = sum(|side| (side.units - 1.0) * side.units * side.variance)
            / sum(|side| side.units - 1.0)
            * sum(|side| 1.0 / side.units);
        if self.may_pool { (pooled / sum(|side| side.variance)).max(1.0) } else { 1.0 }
    }

    /// `value` with the total error of this budget.
    pub fn around(&self, value: f64) -> Difference {
        let [base, new] = self.sampling.map(|side| (self.pooling() * side.variance, side.dof));
        let known = (self.timer + self.model + self.repeated_messages, f64::INFINITY);
        Difference::from_errors(value, [base, new, self.run[0], self.run[1], known])
    }

    /// The budget if each side had `units` samples or replicates.
    pub fn resized(&self, units: f64) -> Self {
        let resized = |share: RelativeVariance| {
            let growth = units / share.units;
            let dof = ((share.dof + 1.0) * growth - 1.0).max(1.0);
            if share.variance > 0.0 {
                RelativeVariance { variance: share.variance / growth, dof, units }
            } else {
                share
            }
        };
        Self { sampling: self.sampling.map(resized), may_pool: false, ..*self }
    }

    /// The largest of the errors, unless it is the sampling error. More samples would not shrink
    /// it.
    pub fn dominant_error(&self) -> Option<InconclusiveReason> {
        let errors = [
            (self.run[0].0 + self.run[1].0, Some(InconclusiveReason::OneRun)),
            (self.timer, Some(InconclusiveReason::Timer)),
            (self.model, Some(InconclusiveReason::Model)),
            (self.repeated_messages, Some(InconclusiveReason::RepeatedMessages)),
            (self.sampling[0].variance + self.sampling[1].variance, None),
        ];
        errors.into_iter().max_by(|a, b| a.0.total_cmp(&b.0))?.1
    }
}
