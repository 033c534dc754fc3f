//! Student-t inference on a difference.

use super::{Interval, dist};

/// An estimated difference. A standard error of zero makes it exact.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Difference {
    pub value: f64,
    pub se: f64,
    pub dof: f64,
}

impl Difference {
    /// From each side's squared standard error and degrees of freedom, by Satterthwaite's rule.
    pub fn from_errors(value: f64, sides: [(f64, f64); 2]) -> Self {
        let variance: f64 = sides.iter().map(|(own, _)| own).sum();
        let shares: f64 = sides.iter().map(|(own, dof)| (own / variance).powi(2) / dof).sum();
        let dof = if variance > 0.0 { 1.0 / shares } else { f64::INFINITY };
        Self { value, se: variance.sqrt(), dof }
    }

    pub fn exact(value: f64) -> Self {
        Self { value, se: 0.0, dof: f64::INFINITY }
    }

    /// Its logarithm, by the delta method: the error becomes se / value.
    pub fn log(self) -> Self {
        Self { value: self.value.ln(), se: self.se / self.value, ..self }
    }

    /// Less an independent estimate.
    pub fn less(self, other: Self) -> Self {
        let errors = [self, other].map(|one| (one.se.powi(2), one.dof));
        Self::from_errors(self.value - other.value, errors)
    }

    pub fn as_percent_of(self, base: f64) -> Self {
        Self { value: 100.0 * self.value / base, se: 100.0 * self.se / base, ..self }
    }

    /// The interval that leaves `tail` on each side.
    pub fn interval(self, tail: f64) -> Interval {
        Interval::around(self.value, dist::t_isf(tail, self.dof) * self.se)
    }

    /// Student's interval for its logarithm, which stays above zero however wide it is.
    pub fn log_interval(self, confidence: f64) -> Interval {
        let half_width = dist::t_isf((1.0 - confidence) / 2.0, self.dof) * self.se;
        let factor = if half_width > 0.0 { (half_width / self.value).exp() } else { 1.0 };
        Interval::new(self.value / factor, self.value * factor)
    }

    /// The two-sided p-value against no difference.
    pub fn p_value(self) -> f64 {
        (2.0 * self.tail_beyond(self.value.abs())).min(1.0)
    }

    /// The larger p-value of the two one-sided tests against `low` and `high`.
    pub fn p_outside(self, low: f64, high: f64) -> f64 {
        self.tail_beyond((self.value - low).min(high - self.value))
    }

    fn tail_beyond(self, distance: f64) -> f64 {
        if self.se > 0.0 {
            dist::t_sf(distance / self.se, self.dof)
        } else {
            f64::from(distance <= 0.0)
        }
    }
}
