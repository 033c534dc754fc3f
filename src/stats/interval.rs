use serde::{Serialize, Serializer};

/// A confidence interval. In JSON it is `[low, high]`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Interval {
    /// `None` where the data cannot bound this side.
    pub low: Option<f64>,
    /// `None` where the data cannot bound this side.
    pub high: Option<f64>,
}

impl Interval {
    pub(crate) const OPEN: Self = Self { low: None, high: None };

    /// A side that is not finite is open.
    pub(crate) fn new(low: f64, high: f64) -> Self {
        Self { low: low.is_finite().then_some(low), high: high.is_finite().then_some(high) }
    }

    pub(crate) fn around(centre: f64, half_width: f64) -> Self {
        Self::new(centre - half_width, centre + half_width)
    }

    /// Applies an increasing function to both sides.
    pub(crate) fn map(self, function: impl Fn(f64) -> f64) -> Self {
        let end = |end: Option<f64>| end.map(&function).filter(|end| end.is_finite());
        Self { low: end(self.low), high: end(self.high) }
    }

    /// For a quantity that cannot be negative. A lower end below zero becomes open, since the data
    /// do not bound that side.
    pub(crate) fn not_below_zero(self) -> Self {
        Self { low: self.low.filter(|&low| low >= 0.0), ..self }
    }

    /// Moves each end `factor` times as far from `centre`.
    pub(crate) fn widened(self, centre: f64, factor: f64) -> Self {
        if factor == 1.0 { self } else { self.map(|end| centre + factor * (end - centre)) }
    }

    /// The smallest interval that holds both.
    pub(crate) fn hull(self, other: Self) -> Self {
        Self {
            low: self.low.zip(other.low).map(|(a, b)| a.min(b)),
            high: self.high.zip(other.high).map(|(a, b)| a.max(b)),
        }
    }

    /// Converts the interval of a ratio to that of a change in percent.
    pub(crate) fn as_percent(self) -> Self {
        self.map(|ratio| 100.0 * (ratio - 1.0))
    }

    pub(crate) fn excludes_zero(self) -> bool {
        !self.contains(0.0)
    }

    pub(crate) fn bounds(self) -> Option<(f64, f64)> {
        self.low.zip(self.high)
    }

    /// The largest absolute value in the interval. `None` where a side is open.
    pub(crate) fn furthest_from_zero(self) -> Option<f64> {
        self.bounds().map(|(low, high)| low.abs().max(high.abs()))
    }

    /// Whether `value` lies in the interval, ends included.
    pub fn contains(self, value: f64) -> bool {
        self.low.is_none_or(|low| low <= value) && self.high.is_none_or(|high| value <= high)
    }
}

impl Serialize for Interval {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        [self.low, self.high].serialize(serializer)
    }
}

/// A value with its confidence interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Estimate {
    /// The point estimate.
    pub value: f64,
    /// Its interval, at the confidence that was asked for.
    pub ci: Interval,
}
