use super::{Interval, dist};

/// The size, mean and central moments of a sample that is not empty.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Moments {
    pub n: usize,
    pub mean: f64,
    /// Sums of the second, third and fourth powers of the deviations from the mean.
    powers: [f64; 3],
}

impl Moments {
    pub fn of(values: &[f64]) -> Self {
        let n = values.len();
        let first = values.first().copied().unwrap_or_default();
        // Summing offsets keeps a constant sample's mean exact, and so its variance zero.
        let mean = first + values.iter().map(|value| value - first).sum::<f64>() / n as f64;
        let powers = values.iter().fold([0.0; 3], |[second, third, fourth], value| {
            let deviation = value - mean;
            let square = deviation * deviation;
            [second + square, third + square * deviation, fourth + square * square]
        });
        Self { n, mean, powers }
    }

    /// The sum of squared deviations from the mean.
    pub fn squares(&self) -> f64 {
        self.powers[0]
    }

    /// The sample variance, with divisor n − 1. `None` for one sample.
    pub fn variance(&self) -> Option<f64> {
        (self.n > 1 && self.powers[0].is_finite()).then(|| self.powers[0] / (self.n - 1) as f64)
    }

    pub fn sd(&self) -> Option<f64> {
        self.variance().map(f64::sqrt)
    }

    /// sd / mean, as a fraction.
    pub fn cv(&self) -> Option<f64> {
        self.sd().filter(|_| self.mean != 0.0).map(|sd| sd / self.mean)
    }

    /// The variance of the mean of independent samples: s² / n.
    pub fn mean_variance(&self) -> Option<f64> {
        self.variance().map(|variance| variance / self.n as f64)
    }

    /// Zero for constant data.
    pub fn skewness(&self) -> f64 {
        let [second, third, _] = self.powers;
        if second > 0.0 { third * (self.n as f64).sqrt() / second.powf(1.5) } else { 0.0 }
    }

    /// Student's interval for the mean.
    pub fn t_interval(&self, confidence: f64) -> Interval {
        self.mean_variance().map_or(Interval::OPEN, |variance| {
            let t = dist::t_isf((1.0 - confidence) / 2.0, (self.n - 1) as f64);
            Interval::around(self.mean, t * variance.sqrt())
        })
    }

    /// Student's interval with Hall's transformation for skewness γ. With T the studentised mean
    /// and a = γ / (3√n), T + a·T² + a²·T³/3 + a/2 is taken to have Student's distribution.
    pub fn hall_interval(&self, confidence: f64) -> Interval {
        self.mean_variance().map_or(Interval::OPEN, |variance| {
            let a = self.skewness() / (3.0 * (self.n as f64).sqrt());
            let end = |t: f64| {
                // This is (root − 1) / a, in a form that also holds at a = 0.
                let root = (1.0 + 3.0 * a * (t - a / 2.0)).cbrt();
                self.mean - variance.sqrt() * 3.0 * (t - a / 2.0) / (root * root + root + 1.0)
            };
            let t = dist::t_isf((1.0 - confidence) / 2.0, (self.n - 1) as f64);
            Interval::new(end(t), end(-t))
        })
    }

    /// The delta-method interval for the CV, valid for large samples of any distribution: var(CV) /
    /// CV² = (CV² − CV · skewness + (kurtosis − 1) / 4) / n.
    pub fn large_sample_cv_interval(&self, confidence: f64) -> Interval {
        let (n, [second, _, fourth]) = (self.n as f64, self.powers);
        self.cv().map_or(Interval::OPEN, |cv| {
            let kurtosis = if second > 0.0 { n * fourth / (second * second) } else { 1.0 };
            let relative_variance = (cv * cv - cv * self.skewness() + (kurtosis - 1.0) / 4.0) / n;
            let z = dist::normal_isf((1.0 - confidence) / 2.0);
            Interval::around(cv, z * cv * relative_variance.max(0.0).sqrt())
        })
    }
}
