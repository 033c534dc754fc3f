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
    /// An estimate with several independent errors, each given as (variance v, degrees of freedom
    /// ν). The variances add. By the Welch–Satterthwaite equation, the sum has (Σ v)² / Σ (v² / ν)
    /// degrees of freedom.
    pub fn from_errors(value: f64, errors: impl IntoIterator<Item = (f64, f64)> + Clone) -> Self {
        let variance: f64 = errors.clone().into_iter().map(|(own, _)| own).sum();
        let shares: f64 = errors.into_iter().map(|(own, dof)| (own / variance).powi(2) / dof).sum();
        let dof = if variance > 0.0 { 1.0 / shares } else { f64::INFINITY };
        Self { value, se: variance.sqrt(), dof }
    }

    /// Adds an independent error whose variance is known, and so has infinite degrees of freedom.
    pub fn with_variance(self, variance: f64) -> Self {
        Self::from_errors(self.value, [(self.se.powi(2), self.dof), (variance, f64::INFINITY)])
    }

    pub fn exact(value: f64) -> Self {
        Self { value, se: 0.0, dof: f64::INFINITY }
    }

    /// Its logarithm, by the delta method: the error becomes se / value.
    pub fn log(self) -> Self {
        Self { value: self.value.ln(), se: self.se / self.value, ..self }
    }

    /// Student's t interval, with the probability `tail` beyond each end.
    pub fn interval(self, tail: f64) -> Interval {
        Interval::around(self.value, dist::t_isf(tail, self.dof) * self.se)
    }

    /// Student's t interval on the log scale, by the delta method: value · exp(±t · se / value). It
    /// stays above zero however wide it is.
    pub fn log_interval(self, confidence: f64) -> Interval {
        let half_width = dist::t_isf((1.0 - confidence) / 2.0, self.dof) * self.se;
        let factor = if half_width > 0.0 { (half_width / self.value).exp() } else { 1.0 };
        Interval::new(self.value / factor, self.value * factor)
    }

    /// The two-sided p-value against no difference.
    pub fn p_value(self) -> f64 {
        (2.0 * self.tail_beyond(self.value.abs())).min(1.0)
    }

    /// The p-value of equivalence by two one-sided tests (TOST). The null hypothesis is that the
    /// true value lies outside `low` to `high`.
    pub fn p_equivalence(self, low: f64, high: f64) -> f64 {
        self.tail_beyond((self.value - low).min(high - self.value))
    }

    /// The p-value of a minimum-effect test. The null hypothesis is that the true value lies
    /// between `low` and `high`. For an estimate that lies x outside them, p = P(T > x / se) +
    /// P(T > (x + high − low) / se): the probability of an estimate that far outside either end, if
    /// the true value is at the nearer end.
    pub fn p_minimum_effect(self, low: f64, high: f64) -> f64 {
        // An exact value that equals an end counts as outside, despite floating-point error.
        let beyond = (self.value - high).max(low - self.value) + 1e-12;
        (self.tail_beyond(beyond) + self.tail_beyond(beyond + high - low)).min(1.0)
    }

    fn tail_beyond(self, distance: f64) -> f64 {
        if self.se > 0.0 && distance.is_finite() {
            dist::t_sf(distance / self.se, self.dof)
        } else {
            f64::from(distance <= 0.0)
        }
    }
}
