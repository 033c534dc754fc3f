//! The three answers of a comparison.

use serde::Serialize;

/// What a comparison shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Verdict {
    /// The interval of the ratio lies inside the margin.
    Equivalent,
    /// It lies beyond the margin, after Holm's adjustment for the number of series.
    Different,
    /// Neither is shown.
    Inconclusive,
}

impl Verdict {
    pub(crate) fn label(self) -> &'static str {
        match self {
            Self::Equivalent => "equivalent",
            Self::Different => "different",
            Self::Inconclusive => "inconclusive",
        }
    }

    /// The word that is printed: `different` becomes `slower` or `faster`.
    pub(crate) fn word(self, ratio: Option<f64>) -> &'static str {
        match self {
            Self::Different if ratio > Some(1.0) => "slower",
            Self::Different => "faster",
            other => other.label(),
        }
    }
}
