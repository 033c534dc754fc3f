//! The gate that every command uses for CI: pass, fail, or cannot judge.

use serde::Serialize;

use super::effect::{Effect, InconclusiveReason};
use crate::model::{Warning, shell_quoted};
use crate::stats::Verdict;

/// A gate cannot judge an inconclusive series if its ratio's upper bound is this many times (1 +
/// margin) or more.
const UNJUDGED_FACTOR: f64 = 1.5;

/// What fails a comparison's gate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum FailOn {
    /// A mean that is slower.
    Slower,
    /// A mean that is slower or faster.
    Different,
    /// A mean that is different or inconclusive.
    NotEquivalent,
    /// A slower mean or quantile, more stack or code, a series gone, or a new run that failed its
    /// self-check or did not finish.
    Regression,
}

impl FailOn {
    pub(crate) fn label(self) -> &'static str {
        match self {
            Self::Slower => "slower",
            Self::Different => "different",
            Self::NotEquivalent => "not-equivalent",
            Self::Regression => "regression",
        }
    }
}

/// What a gate decided.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum GateOutcome {
    /// It had the evidence, and found nothing to fail on.
    Pass,
    /// It found what it was asked to fail on.
    Fail,
    /// It lacked the evidence to pass.
    Unjudged,
}

/// The answer for CI.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Gate {
    /// `None` where no gate was asked for.
    pub outcome: Option<GateOutcome>,
    /// Whether a gate was asked for and did not pass.
    pub failed: bool,
    /// Why it did not. Each names a series or a file, and what is wrong with it.
    pub reasons: Vec<String>,
    /// What it was asked to fail on.
    pub fail_on: Option<&'static str>,
    /// The series that it could not judge.
    pub blind_to: Vec<String>,
    /// Why it could not judge, in a few words.
    #[serde(skip)]
    pub(crate) summary: String,
}

/// A reason why a gate cannot judge.
struct Obstacle {
    /// In a few words.
    summary: &'static str,
    reason: String,
    /// The flag that leaves its series out. It is shown only if another series was judged.
    how_to_skip: String,
}

/// Collects failures and obstacles, from which [`GateFindings::close`] makes a [`Gate`].
#[derive(Default)]
pub(crate) struct GateFindings {
    failures: Vec<String>,
    /// Series that `not-equivalent` needed to be equivalent, and that were inconclusive. They fail
    /// the gate only if there is no obstacle, which could be their cause.
    unproven: Vec<String>,
    obstacles: Vec<Obstacle>,
    blind_to: Vec<String>,
    judged: usize,
}

impl GateFindings {
    pub fn fail(&mut self, reason: String) {
        self.failures.push(reason);
    }

    pub fn obstacle(&mut self, summary: &'static str, reason: String) {
        self.obstacles.push(Obstacle { summary, reason, how_to_skip: String::new() });
    }

    pub fn damage(&mut self, damage: &[Warning]) {
        for found in Warning::merged(damage) {
            self.obstacle(
                "the input is damaged (--allow-damage judges what is left)",
                found.to_string(),
            );
        }
    }

    /// Counts a series that the gate could judge.
    pub fn judged(&mut self) {
        self.judged += 1;
    }

    /// Records a series that could not be tested. It does not block the gate if others were judged.
    pub fn untested(&mut self, name: &str) {
        self.blind_to.push(name.into());
    }

    /// Records a series that could not be judged and so blocks the gate. `selected_as` are its
    /// names for `--select`.
    pub fn blind(&mut self, summary: &'static str, name: &str, why: &str, selected_as: &[String]) {
        let mut flags = Vec::from_iter(
            selected_as
                .iter()
                .map(|name| format!("--select {}", shell_quoted(&format!("!{name}")))),
        );
        flags.dedup();
        let how_to_skip = format!("; {} leaves it out", flags.join(" "));
        self.obstacles.push(Obstacle { summary, reason: format!("{name}: {why}"), how_to_skip });
        self.untested(name);
    }

    pub fn gone(&mut self, name: &str, why: &str) {
        self.blind("a series is gone", name, why, &[name.into()]);
    }

    /// Whether `effect` is inconclusive, and may be far slower than its margin allows.
    pub fn may_be_far_slower(effect: &Effect, alpha: f64) -> bool {
        let allowed = 1.0 + effect.margin / 100.0;
        effect.outcome(alpha).is_err()
            && effect.interval.high.is_none_or(|high| high >= UNJUDGED_FACTOR * allowed)
    }

    /// Records the verdict on the mean of the series `name`.
    pub fn mean(
        &mut self,
        name: &str,
        selected_as: &[String],
        effect: &Effect,
        when: FailOn,
        alpha: f64,
    ) {
        let fails_either_way = matches!(when, FailOn::Different | FailOn::NotEquivalent);
        match effect.outcome(alpha) {
            Err(doubt) if Self::may_be_far_slower(effect, alpha) => {
                return self.too_uncertain(name, selected_as, effect, doubt);
            }
            Ok(verdict @ Verdict::Different) if fails_either_way || effect.is_slower(alpha) => {
                let percent = effect.percent().unwrap_or_default();
                self.fail(format!("{name}: {} ({percent:+.1}%)", verdict.word(effect.ratio)));
            }
            Err(doubt) if when == FailOn::NotEquivalent => self.unproven.push(format!(
                "{name}: not shown to be within ±{}%: {}",
                effect.margin,
                doubt.explain()
            )),
            _ => {}
        }
        self.judged();
    }

    fn too_uncertain(
        &mut self,
        name: &str,
        selected_as: &[String],
        effect: &Effect,
        doubt: InconclusiveReason,
    ) {
        let Some(high) = effect.interval.high else {
            return self.blind("a series could not be tested", name, doubt.explain(), selected_as);
        };
        // The smallest margin, in whole percent, at which the gate could judge it.
        let margin = (100.0 * (high / UNJUDGED_FACTOR - 1.0)).floor() + 1.0;
        let reason = format!(
            "{name}: may be up to {:.0}% slower; --margin {} accepts that",
            100.0 * (high - 1.0),
            shell_quoted(&format!("{name}={margin}"))
        );
        self.obstacle("a series may still be far slower than its margin allows", reason);
        self.untested(name);
    }

    /// Decides the outcome. A failure takes precedence over an obstacle.
    pub fn close(mut self, fail_on: &'static str) -> Gate {
        if self.judged == 0 && self.obstacles.is_empty() {
            self.obstacle("nothing could be tested", "no series has enough to test".into());
        }
        let (outcome, summary, reasons) = if !self.failures.is_empty() {
            (GateOutcome::Fail, String::new(), [self.failures, self.unproven].concat())
        } else if !self.obstacles.is_empty() {
            let (mut causes, mut reasons) = (Vec::new(), Vec::new());
            for Obstacle { summary, reason, how_to_skip } in self.obstacles {
                causes.extend((!causes.contains(&summary)).then_some(summary));
                reasons.push(if self.judged > 0 { reason + &how_to_skip } else { reason });
            }
            (GateOutcome::Unjudged, causes.join("; "), reasons)
        } else if !self.unproven.is_empty() {
            (GateOutcome::Fail, String::new(), self.unproven)
        } else {
            (GateOutcome::Pass, String::new(), Vec::new())
        };
        Gate {
            outcome: Some(outcome),
            failed: outcome != GateOutcome::Pass,
            reasons,
            fail_on: Some(fail_on),
            blind_to: self.blind_to,
            summary,
        }
    }
}
