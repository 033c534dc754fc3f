//! Iteration counts of a rejection loop, recovered from times alone.

pub(crate) mod counted;
pub(crate) mod counted_run;
pub(crate) mod cut;
pub mod exits;
pub(crate) mod lattice;
pub mod simulate;
pub(crate) mod tail;

use serde::Serialize;

/// Why the times do not support an answer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, thiserror::Error)]
#[error("{reason}")]
#[non_exhaustive]
pub struct Abstention {
    /// The name of the check that failed.
    pub check: &'static str,
    /// What was found, and what would help.
    pub reason: String,
}

impl Abstention {
    pub(crate) fn new(check: &'static str, reason: impl Into<String>) -> Self {
        Self { check, reason: reason.into() }
    }

    /// The same abstention, with a sentence on what would help.
    pub(crate) fn with_remedy(self, remedy: &str) -> Self {
        Self { reason: format!("{}. {remedy}", self.reason), ..self }
    }

    /// The same abstention, with the reason of another check that failed too.
    pub(crate) fn and(self, other: &Self) -> Self {
        self.with_remedy(&format!("Also, {other}"))
    }
}
