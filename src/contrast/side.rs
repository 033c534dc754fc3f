//! One side of a comparison: a series with its sampling model, its attempts and its conditions.

use std::collections::{HashMap, HashSet};

use super::conditions::{Conditions, RunNoise, is_quiet, machine_of};
use super::decision::Decision;
use super::effect::InconclusiveReason;
use crate::model::{Capture, Series, Warning, WarningKind};
use crate::parallel;
use crate::signing::{Attempts, attempts_of};
use crate::stats::sampling::Sampling;

pub(crate) struct Side<'a> {
    pub series: &'a Series,
    pub sampling: Sampling,
    /// Whether it has replicates, which show how its runs vary.
    pub is_replicated: bool,
    pub attempts: Attempts,
    /// All zero under `--independent`.
    pub conditions: Conditions,
    /// Why its times are invalid, if they are.
    pub fault: Option<InconclusiveReason>,
}

/// Makes a side of each of `compared`. Series with the same `run_of` were measured together, so
/// they share their run noise and their timer. `uncompared` are series that are not compared, and
/// only help to estimate those two.
pub(crate) fn sides<'a>(
    capture: &Capture,
    compared: &[&'a Series],
    uncompared: &[&Series],
    run_of: impl Fn(&Series) -> Option<&str>,
    decision: &Decision,
) -> Vec<Side<'a>> {
    let all = Vec::from_iter(compared.iter().chain(uncompared).copied());
    let mut places = HashMap::new();
    let run_at = Vec::from_iter(all.iter().map(|series| {
        let next = places.len();
        *places.entry((run_of(series), machine_of(series))).or_insert(next)
    }));
    let mut members = vec![Vec::new(); places.len()];
    run_at.iter().enumerate().for_each(|(at, &run)| members[run].push(at));
    let are_quiet =
        Vec::from_iter(members.iter().map(|run| run.iter().any(|&at| is_quiet(capture, all[at]))));

    // Fitting a rejection loop is slow, so it is done only if an estimate or the run noise needs
    // it.
    let needs_noise = !decision.independent
        && decision.run_noise.is_none()
        && compared.iter().zip(&run_at).any(|(one, &run)| !are_quiet[run] && one.replicates() == 1);
    let fitted = match (needs_noise, decision.adjusts_signing()) {
        (true, _) => all.len(),
        (false, true) => compared.len(),
        (false, false) => 0,
    };
    let mut attempts = attempts_of(&all[..fitted], decision.seed);
    attempts.resize_with(all.len(), || Attempts::NoLoop);

    let runs = parallel::map(members.iter().zip(are_quiet), |(run, is_quiet)| {
        let run = Vec::from_iter(run.iter().map(|&at| (all[at], &attempts[at])));
        RunNoise::of(&run, is_quiet, decision.run_noise)
    });
    let runs: Vec<RunNoise> = runs.collect();
    let side = |((&series, attempts), run): ((&&'a Series, Attempts), usize)| {
        let fault = fault(capture, series);
        let (sampling, conditions) = match decision.independent {
            true => (Sampling::Independent, Conditions::default()),
            false => (
                Sampling::of(&series.values, series.replicate_stretches()),
                Conditions::of(series, &runs[run]),
            ),
        };
        let is_replicated = !decision.independent && series.replicates() > 1;
        Side { series, sampling, is_replicated, attempts, conditions, fault }
    };
    parallel::map(compared.iter().zip(attempts).zip(run_at), side).collect()
}

/// The series of `capture` that are not among `compared`, with those that `--select` left out.
pub(crate) fn uncompared<'a>(capture: &'a Capture, compared: &[&Series]) -> Vec<&'a Series> {
    let compared =
        HashSet::<_>::from_iter(compared.iter().map(|&series| std::ptr::from_ref(series)));
    let others =
        capture.series.iter().filter(|&series| !compared.contains(&std::ptr::from_ref(series)));
    others.chain(&capture.unselected).collect()
}

/// The largest model error, in percent, among pairs whose two sides ran in the same emulator. Their
/// intervals leave that error out, so the output states it separately.
pub(crate) fn shared_model_error_pct<'a>(
    pairs: impl Iterator<Item = (&'a Side<'a>, &'a Side<'a>)>,
) -> Option<f64> {
    let shared = pairs.filter(|(base, new)| base.shares_model_with(new));
    shared
        .map(|(base, _)| base.conditions.model_error_pct)
        .filter(|&error| error > 0.0)
        .reduce(f64::max)
}

fn fault(capture: &Capture, series: &Series) -> Option<InconclusiveReason> {
    let mut runs = series.parts.iter().filter_map(|&part| capture.rows_of(part));
    if capture.failed_self_check(series) {
        Some(InconclusiveReason::FailedSelfCheck)
    } else {
        (series.reads_only_zero() || runs.any(|rows| rows.max == 0.0))
            .then_some(InconclusiveReason::Zero)
    }
}

impl Side<'_> {
    /// Whether both ran in the same emulator, or neither in any. The board must match too, since
    /// the models of two boards may state the same error and still err differently.
    pub(super) fn shares_model_with(&self, other: &Side) -> bool {
        let [own, others] = [self.series, other.series].map(|series| series.labels.get("board"));
        self.conditions.model_error_pct == other.conditions.model_error_pct && own == others
    }

    /// A warning, if its rejection rate differs significantly from the standard's.
    pub fn off_standard(&self) -> Option<Warning> {
        let found = self.attempts.fit()?.rate().against(self.series.parameter_set()?)?;
        Some(Warning::new(WarningKind::OffStandard, found).about(self.series.name()))
    }
}
