//! The ratio of two means, or of two expected signing times, with the errors of both.

use serde::Serialize;

use super::budget::{ErrorBudget, RelativeVariance};
use super::decision::Decision;
use super::effect::{Effect, InconclusiveReason, log_margins};
use super::estimate::MeanEstimate;
use super::rounds::Rounds;
use super::samples::{TwoSamples, uncorrelated_pairs};
use crate::model::{InvalidInput, Warning, WarningKind};
use crate::stats::sampling::Sampling;
use crate::stats::sequential::Stopping;
use crate::stats::welch::Difference;
use crate::stats::{Basis, Interval, first_where};

/// With fewer samples than this, a few draws from a heavy tail can make two runs of one program
/// look different. The mean log times must then differ too, at [`CONFIRMING_ALPHA`].
const LARGE_SAMPLE: usize = 30;
const CONFIRMING_ALPHA: f64 = 0.01;
const MOST_UNITS_ADVISED: u64 = 1 << 40;

/// The ratio of the plain means, where a comparison is of expected signing times.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct RawRatio {
    /// Above 1 is slower.
    pub ratio: Option<f64>,
    /// Its interval, at 1 − 2α.
    pub ratio_ci: Interval,
    /// 100 · (ratio − 1).
    pub diff_pct: Option<f64>,
}

pub(crate) struct MeanTest {
    pub effect: Effect,
    /// The two values that are compared: the base's and the new side's.
    pub values: [f64; 2],
    pub raw: Option<RawRatio>,
    /// What each side's interval treats as one observation.
    pub basis: [Basis; 2],
    pub effective_n: [f64; 2],
    /// The standard deviation from run to run in percent: the root mean square of both sides'.
    pub run_noise_pct: f64,
    uncorrelated_pairs: Option<Warning>,
    errors: Option<MeanErrors>,
}

struct MeanErrors {
    log_ratio: f64,
    budget: ErrorBudget,
    /// new / base − 1, with the denominator taken as exact: Welch's test on the untransformed
    /// times.
    linear: Difference,
    /// For a small sample, the difference of the mean logarithms.
    logs: Option<(f64, ErrorBudget)>,
    stopping: Stopping,
}

impl MeanTest {
    /// `estimates` are the base's and the new side's. It fails where pairs are asked for, and the
    /// sides differ in length.
    pub fn new(
        estimates: [&MeanEstimate; 2],
        margin: f64,
        decision: &Decision,
    ) -> Result<Self, InvalidInput> {
        let (sides, values) = (estimates.map(|one| one.side), estimates.map(|one| one.value));
        let (samples, ratio) = (TwoSamples::of(estimates, decision)?, values[1] / values[0]);
        let mut test = Self {
            effect: Effect::untested(Some(ratio), margin, InconclusiveReason::OneFigure),
            values,
            raw: None,
            basis: samples.sampling.each_ref().map(Sampling::basis),
            effective_n: estimates.map(|one| one.error.map_or(1.0, |error| error.effective_n())),
            run_noise_pct: 0.0,
            uncorrelated_pairs: samples
                .is_paired
                .then(|| uncorrelated_pairs(sides.map(|side| side.series)))
                .flatten(),
            errors: None,
        };
        if let Some(fault) = sides.iter().find_map(|side| side.fault) {
            test.effect = Effect::untested(None, margin, fault);
            return Ok(test);
        }
        match (!decision.independent)
            .then(|| Rounds::of(estimates, margin, decision.alpha))
            .flatten()
        {
            Some(Ok(rounds)) => return test.by_rounds(&rounds, estimates, decision),
            Some(Err(fault)) => {
                return Ok(Self { effect: Effect::untested(None, margin, fault), ..test });
            }
            None => {}
        }
        let [Some(base), Some(new)] = estimates.map(|one| one.error) else { return Ok(test) };
        let expected = estimates.map(|one| one.signing.expected());
        let may_pool = !decision.independent
            && !samples.is_paired
            && sides[0].is_replicated == sides[1].is_replicated
            && expected[0].is_some() == expected[1].is_some();
        // The budget with each side's times divided by its entry in `scales`.
        let budget_on = |scales: [f64; 2], may_pool| {
            let pairs =
                samples.is_paired.then(|| samples.of_pairs(|side, time| time / scales[side]));
            let shares = match pairs.flatten() {
                Some(pairs) => [RelativeVariance::NONE, RelativeVariance::of(pairs, 1.0)],
                None => {
                    [RelativeVariance::of(base, scales[0]), RelativeVariance::of(new, scales[1])]
                }
            };
            (
                pairs.flatten(),
                with_conditions(ErrorBudget::of_sampling(shares, may_pool), estimates, decision),
            )
        };
        let ((pairs, budget), (_, linear)) =
            (budget_on(values, may_pool), budget_on([values[0]; 2], false));
        test.effective_n = pairs.map_or(test.effective_n, |pairs| [pairs.effective_n(); 2]);
        let run = |at: usize| estimates[at].between_runs().unwrap_or(budget.run[at]).0;
        test.run_noise_pct = 100.0 * ((run(0) + run(1)) / 2.0).sqrt();

        let is_plain = expected.iter().all(Option::is_none);
        let is_small = is_plain && samples.values.iter().any(|side| side.len() < LARGE_SAMPLE);
        let errors = MeanErrors {
            log_ratio: ratio.ln(),
            budget,
            linear: linear.around(ratio - 1.0),
            logs: is_small.then(|| samples.of_logs(may_pool)).flatten(),
            stopping: Stopping::FixedSample,
        };
        let mut effect = errors.effect(margin, decision.alpha);
        if let Some(sampling) = samples.ranges(values) {
            let by_range = ErrorBudget { sampling, may_pool: false, ..budget }.around(ratio.ln());
            let by_range = Effect::of(by_range, margin, decision.alpha);
            if by_range.interval.low > effect.interval.low {
                effect.interval = by_range.interval;
            }
            effect.p = effect.p.zip(by_range.p).map(|(own, other)| own.min(other));
        }
        Self { effect: Effect { ratio: Some(ratio), ..effect }, errors: Some(errors), ..test }
            .with_raw(estimates, decision)
    }

    /// The test is sequential, because the launches may have stopped once the answer looked clear.
    fn by_rounds(
        self,
        rounds: &Rounds,
        estimates: [&MeanEstimate; 2],
        decision: &Decision,
    ) -> Result<Self, InvalidInput> {
        let sampling =
            [RelativeVariance::NONE, RelativeVariance::of_log_ratio(rounds.log_ratio, rounds.n)];
        let timer = estimates.map(|one| one.side.conditions.timer_variance(one.value));
        let budget = ErrorBudget::of_sampling(sampling, false)
            .plus_conditions(estimates.map(|one| one.side), timer);
        let (budget, log_ratio) = (
            ErrorBudget { repeated_messages: rounds.repeated_messages, ..budget },
            rounds.log_ratio.value,
        );
        let (linear, stopping) = (budget.around(log_ratio), Stopping::Sequential(rounds.n));
        let errors = MeanErrors { log_ratio, budget, linear, logs: None, stopping };
        let effect = errors.effect(self.effect.margin, decision.alpha);
        // `--run-noise 0` says that launches repeat exactly, so none is rarely slow.
        let objection =
            rounds.objection(&effect, decision.alpha).filter(|_| decision.run_noise != Some(0.0));
        let test = Self {
            effect: Effect { objection, ..effect },
            values: rounds.values,
            basis: [rounds.basis; 2],
            effective_n: [rounds.n as f64; 2],
            run_noise_pct: 100.0 * rounds.log_ratio.se * (rounds.n as f64 / 2.0).sqrt(),
            errors: Some(errors),
            ..self
        };
        test.with_raw(estimates, decision)
    }

    /// Adds the ratio of the plain means, if either side uses an expected signing time.
    fn with_raw(
        self,
        estimates: [&MeanEstimate; 2],
        decision: &Decision,
    ) -> Result<Self, InvalidInput> {
        if estimates.iter().all(|one| one.signing.expected().is_none()) {
            return Ok(self);
        }
        let [base, new] = estimates.map(|one| MeanEstimate::plain(one.side, decision));
        let raw = Self::new([&base, &new], self.effect.margin, decision)?.effect;
        let raw = RawRatio { ratio: raw.ratio, ratio_ci: raw.interval, diff_pct: raw.percent() };
        Ok(Self { raw: Some(raw), ..self })
    }

    /// The warnings about the series `name`. Call it after [`holm_adjust`](super::holm_adjust).
    pub fn warnings(&self, name: &str, alpha: f64) -> impl Iterator<Item = Warning> + use<> {
        let one_run = (self.effect.outcome(alpha) == Err(InconclusiveReason::OneRun)).then(|| {
            Warning::new(WarningKind::SingleRun, InconclusiveReason::OneRun.explain()).about(name)
        });
        self.uncorrelated_pairs.clone().into_iter().chain(one_run)
    }

    /// The p-value of equal means, by Welch's test or by the paired t-test.
    pub fn p_welch(&self) -> Option<f64> {
        self.errors.as_ref().map(|errors| {
            (2.0 * errors.stopping.always_valid_p(errors.linear.p_value() / 2.0)).min(1.0)
        })
    }

    /// The interval of the change in percent, with the probability `tail` beyond each end, and the
    /// p-value of two one-sided tests (TOST) against the margin. They use the log scale, or the
    /// untransformed times if `is_textbook`.
    pub fn tost(&self, tail: f64, is_textbook: bool) -> (Interval, Option<f64>) {
        let Some(errors) = &self.errors else { return (Interval::OPEN, None) };
        let margin = self.effect.margin;
        if is_textbook {
            let p = errors.linear.p_equivalence(-margin / 100.0, margin / 100.0);
            return (errors.linear.interval(tail).map(|end| 100.0 * end), Some(p));
        }
        let (log_ratio, (low, high)) =
            (errors.budget.around(errors.log_ratio), log_margins(margin));
        let interval =
            log_ratio.interval(errors.stopping.nominal_tail(tail)).map(f64::exp).as_percent();
        (interval, Some(errors.stopping.always_valid_p(log_ratio.p_equivalence(low, high))))
    }

    /// The smallest slowdown, in percent, that would be called slower with these errors.
    /// `threshold` is Holm's, from [`holm_adjust`](super::holm_adjust).
    pub fn detectable_pct(&self, threshold: f64) -> Option<f64> {
        let errors = self.errors.as_ref()?;
        let beyond_margin = errors
            .budget
            .around(log_margins(self.effect.margin).1)
            .interval(errors.stopping.nominal_tail(threshold));
        let confirmed =
            errors.logs.map(|(_, logs)| logs.around(0.0).interval(CONFIRMING_ALPHA / 2.0));
        let least = beyond_margin.high?.max(confirmed.map_or(Some(0.0), |logs| logs.high)?);
        Some(100.0 * least.exp_m1()).filter(|percent| percent.is_finite())
    }

    /// The number of samples or replicates per side that would give a verdict, if the standard
    /// deviations stayed the same. The true ratio is taken to be the estimate if `keeps_ratio`, and
    /// 1 otherwise. `threshold` is Holm's.
    pub fn units_to_settle(&self, keeps_ratio: bool, alpha: f64, threshold: f64) -> Option<u64> {
        let errors = self.errors.as_ref().filter(|errors| {
            errors.budget.dominant_error().is_none()
                && matches!(errors.stopping, Stopping::FixedSample)
        })?;
        let units = errors.budget.sampling.map(|side| side.units);
        first_where(units[0].min(units[1]) as u64 + 1..MOST_UNITS_ADVISED, |units| {
            let logs = errors.logs.filter(|_| units < LARGE_SAMPLE as u64);
            let resized = MeanErrors {
                log_ratio: if keeps_ratio { errors.log_ratio } else { 0.0 },
                budget: errors.budget.resized(units as f64),
                logs: logs.map(|(value, logs)| (value, logs.resized(units as f64))),
                ..*errors
            };
            let effect = resized.effect(self.effect.margin, alpha);
            Effect { p: effect.p.map(|p| p * alpha / threshold), ..effect }.outcome(alpha).is_ok()
        })
    }
}

impl MeanErrors {
    fn effect(&self, margin: f64, alpha: f64) -> Effect {
        let is_confirmed = self.logs.is_none_or(|(value, logs)| {
            logs.around(value).p_value() < CONFIRMING_ALPHA && value * self.log_ratio > 0.0
        });
        let effect = Effect::of(
            self.budget.around(self.log_ratio),
            margin,
            self.stopping.nominal_tail(alpha),
        );
        Effect {
            p: effect.p.map(|p| self.stopping.always_valid_p(p)),
            is_confirmed,
            dominant_error: self.budget.dominant_error(),
            ..effect
        }
    }
}

/// Adds the run-to-run, timer and model errors. If only one side uses an expected signing time, it
/// also adds the error of that side's rejection rate.
fn with_conditions(
    sampling: ErrorBudget,
    estimates: [&MeanEstimate; 2],
    decision: &Decision,
) -> ErrorBudget {
    let sides = estimates.map(|one| one.side);
    let mut budget = sampling
        .plus_conditions(sides, estimates.map(|one| one.side.conditions.timer_variance(one.value)));
    for (own, other) in [(0, 1), (1, 0)] {
        // A side with one run takes its run noise from the other side's replicates, if both
        // machines are quiet or neither is.
        let borrows = !sides[own].is_replicated
            && !decision.paired
            && decision.run_noise.is_none()
            && sides[own].conditions.is_quiet == sides[other].conditions.is_quiet;
        if let Some(between) = estimates[other].between_runs().filter(|_| borrows) {
            budget.run[own] = between;
        }
        if let (Some(expected), None) =
            (estimates[own].signing.expected(), estimates[other].signing.expected())
        {
            budget.sampling[own].variance += expected.rate_variance / estimates[own].value.powi(2);
        }
    }
    budget
}
