//! A ratio with its interval, and its verdict after correction for multiple tests.

use crate::stats::welch::Difference;
use crate::stats::{Interval, Verdict, holm};

/// Why a comparison is inconclusive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum InconclusiveReason {
    FailedSelfCheck,
    Zero,
    /// The baseline of a table failed its self-check or read zero.
    UnsoundBaseline,
    /// A side has only one sample.
    OneFigure,
    /// There are too few samples to bound a quantile.
    Unbounded,
    /// Only one side has replicates.
    ReplicatesOnOneSide,
    /// The run noise is the largest error.
    OneRun,
    /// The timer's resolution is the largest error.
    Timer,
    /// The emulator's error is the largest error.
    Model,
    /// Each launch signs the same messages, but the two sides sign different ones.
    RepeatedMessages,
    /// There are too few rounds to rule out rare slow launches.
    RareLaunches,
    CrossesMargin,
    /// The difference is not significant after Holm's correction.
    NotSignificant,
    /// A small sample differs, but its logarithms do not.
    TooFewToConfirm,
}

impl InconclusiveReason {
    pub fn explain(self) -> &'static str {
        match self {
            Self::FailedSelfCheck => {
                "the code failed its self-check, and the time of a wrong result means nothing"
            }
            Self::Zero => {
                "a timer read zero, so there is no ratio; start it, or time a batch of calls"
            }
            Self::UnsoundBaseline => {
                "the baseline's time means nothing; choose another with --baseline"
            }
            Self::OneFigure => {
                "one figure has no spread; capture 5 or more, or give --run-noise 0 if runs repeat \
                 exactly"
            }
            Self::Unbounded => "there are too few samples to bound it",
            Self::ReplicatesOnOneSide => "only one side has replicates",
            Self::OneRun => {
                "one run a side cannot settle it; take many in turns with `pqstat run`, or compare \
                 five or more with --pool"
            }
            Self::Timer => {
                "the timer is too coarse to settle it; time a batch of calls, or count cycles"
            }
            Self::Model => {
                "the emulator's own error is too large to settle it; measure both sides alike"
            }
            Self::RepeatedMessages => {
                "each side repeats its own signatures in every launch; give both the same messages \
                 and signing randomness, or fresh ones in each launch"
            }
            Self::RareLaunches => {
                "there are too few rounds to rule out that one launch in ten is far slower"
            }
            Self::CrossesMargin => "its interval lies neither inside the margin nor beyond it",
            Self::NotSignificant => {
                "its interval lies beyond the margin, but chance does that too often among this many tests"
            }
            Self::TooFewToConfirm => {
                "its interval lies beyond the margin, but so few samples can lie this far apart by chance"
            }
        }
    }
}

/// The ratio new / base of one statistic, with its test.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Effect {
    pub ratio: Option<f64>,
    /// Its confidence is 1 − 2α.
    pub interval: Interval,
    /// The largest change that does not matter, in percent.
    pub margin: f64,
    /// The minimum-effect test's p-value: the null hypothesis is a ratio within the margin. `None`
    /// if no data could make the test significant.
    pub p: Option<f64>,
    /// False if the sample is small and its logarithms do not confirm the difference.
    pub is_confirmed: bool,
    /// A reason that makes it inconclusive whatever its interval is.
    pub objection: Option<InconclusiveReason>,
    /// The reason to report if it is inconclusive, where more samples would not help.
    pub dominant_error: Option<InconclusiveReason>,
}

/// ln(1 − margin) and ln(1 + margin), for a margin in percent.
pub(super) fn log_margins(margin: f64) -> (f64, f64) {
    ((-margin / 100.0).max(-1.0).ln_1p(), (margin / 100.0).ln_1p())
}

impl Effect {
    /// Tests the estimate of ln(new / base) with Student's t.
    pub fn of(log_ratio: Difference, margin: f64, alpha: f64) -> Self {
        let (low, high) = log_margins(margin);
        Self {
            ratio: Some(log_ratio.value.exp()),
            interval: log_ratio.interval(alpha).map(f64::exp),
            margin,
            p: Some(log_ratio.p_minimum_effect(low, high)),
            is_confirmed: true,
            objection: None,
            dominant_error: None,
        }
    }

    /// The ratio of two values that have no error, such as bytes of stack.
    pub fn exact(base: f64, new: f64, margin: f64) -> Self {
        let ratio = new / base;
        if !ratio.is_normal() {
            return Self::untested(None, margin, InconclusiveReason::Zero);
        }
        let effect = Self::of(Difference::exact(ratio.ln()), margin, 0.25);
        Self { ratio: Some(ratio), interval: Interval::new(ratio, ratio), ..effect }
    }

    pub fn untested(ratio: Option<f64>, margin: f64, why: InconclusiveReason) -> Self {
        let (interval, dominant_error) = (Interval::OPEN, Some(why));
        Self {
            ratio,
            interval,
            margin,
            p: None,
            is_confirmed: true,
            objection: None,
            dominant_error,
        }
    }

    /// Equivalent by two one-sided tests, or different by a minimum-effect test. `p` must already
    /// have been through [`holm_adjust`].
    pub fn outcome(&self, alpha: f64) -> Result<Verdict, InconclusiveReason> {
        let Interval { low, high } = self.interval.as_percent();
        // An exact ratio that equals the margin counts as beyond it, despite floating-point error.
        let margin = self.margin * (1.0 - 1e-10);
        let is_beyond = low >= Some(margin) || high.is_some_and(|high| high <= -margin);
        if let Some(objection) = self.objection {
            Err(objection)
        } else if low > Some(-margin) && high.is_some_and(|high| high < margin) {
            Ok(Verdict::Equivalent)
        } else if !is_beyond {
            let is_open = self.interval.bounds().is_none();
            Err(self.dominant_error.unwrap_or(if is_open {
                InconclusiveReason::Unbounded
            } else {
                InconclusiveReason::CrossesMargin
            }))
        } else if !self.is_confirmed {
            Err(InconclusiveReason::TooFewToConfirm)
        } else if self.p.is_some_and(|p| p < alpha) {
            Ok(Verdict::Different)
        } else {
            Err(self.dominant_error.unwrap_or(InconclusiveReason::NotSignificant))
        }
    }

    pub fn verdict(&self, alpha: f64) -> Verdict {
        self.outcome(alpha).unwrap_or(Verdict::Inconclusive)
    }

    pub fn reason(&self, alpha: f64) -> Option<&'static str> {
        self.outcome(alpha).err().map(InconclusiveReason::explain)
    }

    pub fn is_slower(&self, alpha: f64) -> bool {
        self.outcome(alpha) == Ok(Verdict::Different) && self.ratio > Some(1.0)
    }

    /// 100 · (ratio − 1).
    pub fn percent(&self) -> Option<f64> {
        self.ratio.map(|ratio| 100.0 * (ratio - 1.0))
    }
}

/// Adjusts the p-values of one family of m tests by Holm's method. It returns α / m, the threshold
/// that the smallest unadjusted p-value must be under.
pub(crate) fn holm_adjust<'a>(family: impl Iterator<Item = &'a mut Effect>, alpha: f64) -> f64 {
    let family = Vec::from_iter(family);
    let adjusted = holm(&Vec::from_iter(family.iter().map(|effect| effect.p)));
    let tests = adjusted.iter().flatten().count().max(1);
    family.into_iter().zip(adjusted).for_each(|(effect, p)| effect.p = p);
    alpha / tests as f64
}
