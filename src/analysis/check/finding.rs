//! What `check` reports.

use serde::Serialize;

use crate::model::{Warning, WarningKind};

/// How much a finding matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Severity {
    /// The capture is not what the board measured.
    Damage,
    /// The capture is whole, and its figures need care.
    Advice,
}

/// One thing that is wrong with a capture.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// Damage or advice.
    pub severity: Severity,
    /// Its message says what was found, with its size.
    #[serde(flatten)]
    pub found: Warning,
    /// That size as a number. docs/commands.md says what it measures for each kind.
    pub size: f64,
    /// What to do about it.
    pub remedy: String,
    /// Whether it is large enough to move a mean or an interval.
    #[serde(skip)]
    pub(super) moves_results: bool,
}

impl Finding {
    pub(super) fn new(
        severity: Severity,
        kind: WarningKind,
        size: f64,
        message: String,
        remedy: &str,
    ) -> Self {
        let found = Warning::new(kind, message);
        Self { severity, found, size, remedy: remedy.into(), moves_results: true }
    }

    pub(super) fn placed(self, place: impl FnOnce(Warning) -> Warning) -> Self {
        Self { found: place(self.found), ..self }
    }

    pub(super) fn warning(&self) -> Warning {
        Warning {
            message: format!("{}; {}", self.found.message, self.remedy),
            ..self.found.clone()
        }
    }
}

pub(super) const RECAPTURE: &str = "capture the run again";

pub(super) fn damage(kind: WarningKind, size: u64, message: String, remedy: &str) -> Finding {
    Finding::new(Severity::Damage, kind, size as f64, message, remedy)
}

pub(super) fn advice(kind: WarningKind, size: f64, message: String, remedy: &str) -> Finding {
    Finding::new(Severity::Advice, kind, size, message, remedy)
}

/// Formats a percentage with two significant digits and at most three decimals. A large one keeps
/// its whole integer part.
pub(super) fn percent(value: f64) -> String {
    let decimals = (1.0 - value.abs().log10().floor()).clamp(0.0, 3.0) as usize;
    format!("{value:.decimals$}%")
}
