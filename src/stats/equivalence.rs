//! The verdict on a change: two one-sided tests (TOST) for equivalence, and for a difference a test
//! that is held to α over the whole comparison.

use serde::Serialize;

use super::change::Change;
use super::{Interval, holm};

/// What a comparison shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Verdict {
    /// The interval of the difference lies inside the margin.
    Equivalent,
    /// The estimate is at or past the margin, and beyond chance for the number of series compared.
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

    /// As people read it: a difference is `slower` or `faster`.
    pub(crate) fn word(self, change_pct: Option<f64>) -> &'static str {
        match self {
            Self::Different if change_pct > Some(0.0) => "slower",
            Self::Different => "faster",
            other => other.label(),
        }
    }
}

/// Why a comparison is inconclusive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum InconclusiveReason {
    OneSample,
    ZeroBase,
    /// There are too few samples to bound a quantile.
    Unbounded,
    /// Only one side has replicates.
    UnlikeSides,
    CrossesMargin,
    IncludesZero,
    WithinChance,
    TooFewToConfirm,
}

impl InconclusiveReason {
    pub fn explain(self) -> &'static str {
        use InconclusiveReason::*;
        match self {
            OneSample => "a side with one sample has no spread; capture at least 5 a side",
            ZeroBase => "the base is zero, so there is no percentage; time a batch of calls",
            Unbounded => "there are too few samples to bound it",
            UnlikeSides => "only one side has replicates",
            CrossesMargin => "the estimate is inside the margin, but its interval reaches past it",
            IncludesZero => "the estimate is past the margin, but its interval includes zero",
            WithinChance => {
                "the interval excludes zero, but chance does that too often in a comparison of this size"
            }
            TooFewToConfirm => {
                "the interval excludes zero, but so few samples can lie this far apart by chance"
            }
        }
    }
}

/// A tested change in one statistic.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shift {
    pub percent: f64,
    /// At 1 − 2α.
    pub interval_pct: Interval,
    /// Two-sided, against no change. `None` for a test that no data could make significant.
    pub p: Option<f64>,
    /// Whether a small sample passes the further test that it needs.
    pub is_confirmed: bool,
}

impl Shift {
    pub fn of(change: Change, alpha: f64) -> Self {
        Self {
            percent: change.percent(),
            interval_pct: change.interval_pct(alpha),
            p: Some(change.difference().p_value()),
            is_confirmed: true,
        }
    }

    /// Its `p` must have been adjusted for the number of tests.
    pub fn verdict(&self, margin: f64, alpha: f64) -> Result<Verdict, InconclusiveReason> {
        let bounds = self.interval_pct.bounds();
        if bounds.is_some_and(|(low, high)| -margin < low && high < margin) {
            Ok(Verdict::Equivalent)
        } else if bounds.is_none() && !self.interval_pct.excludes_zero() {
            Err(InconclusiveReason::Unbounded)
        } else if self.percent.abs() < margin * (1.0 - 1e-12) {
            Err(InconclusiveReason::CrossesMargin)
        } else if !self.interval_pct.excludes_zero() {
            Err(InconclusiveReason::IncludesZero)
        } else if !self.is_confirmed {
            Err(InconclusiveReason::TooFewToConfirm)
        } else if self.p.is_some_and(|p| p < alpha) {
            Ok(Verdict::Different)
        } else {
            Err(InconclusiveReason::WithinChance)
        }
    }
}

/// Adjusts the p-values of one family of tests by Holm's method. It gives the level that the first
/// difference among them must reach.
pub(crate) fn hold_to_alpha<'a>(shifts: impl Iterator<Item = &'a mut Shift>, alpha: f64) -> f64 {
    let shifts = Vec::from_iter(shifts);
    let adjusted = holm(&Vec::from_iter(shifts.iter().map(|shift| shift.p)));
    let tests = adjusted.iter().flatten().count().max(1);
    shifts.into_iter().zip(adjusted).for_each(|(shift, p)| shift.p = p);
    alpha / tests as f64
}
