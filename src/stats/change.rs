//! A change of new against base, on the scale on which its error is taken as normal.

use super::Interval;
use super::welch::Difference;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Change {
    /// In percent of the base.
    Percent(Difference),
    /// ln(new / base).
    LogRatio(Difference),
}

impl Change {
    pub fn difference(self) -> Difference {
        let (Self::Percent(difference) | Self::LogRatio(difference)) = self;
        difference
    }

    /// Another difference on the same scale.
    pub fn with(self, difference: Difference) -> Self {
        match self {
            Self::Percent(_) => Self::Percent(difference),
            Self::LogRatio(_) => Self::LogRatio(difference),
        }
    }

    /// A value on its scale, in percent of the base.
    pub fn to_percent(self, value: f64) -> f64 {
        match self {
            Self::Percent(_) => value,
            Self::LogRatio(_) => 100.0 * value.exp_m1(),
        }
    }

    pub fn percent(self) -> f64 {
        self.to_percent(self.difference().value)
    }

    /// The interval that leaves `tail` on each side.
    pub fn interval_pct(self, tail: f64) -> Interval {
        self.difference().interval(tail).map(|end| self.to_percent(end))
    }

    /// The larger p-value of the two one-sided tests against ±`margin` percent.
    pub fn p_equivalence(self, margin: f64) -> f64 {
        let [low, high] = [-margin, margin].map(|percent| match self {
            Self::Percent(_) => percent,
            Self::LogRatio(_) => (percent / 100.0).max(-1.0).ln_1p(),
        });
        self.difference().p_outside(low, high)
    }

    /// The least rise, in percent, whose two-sided p-value would be under `level`.
    pub fn detectable_pct(self, level: f64) -> Option<f64> {
        self.with(Difference { value: 0.0, ..self.difference() }).interval_pct(level / 2.0).high
    }
}
