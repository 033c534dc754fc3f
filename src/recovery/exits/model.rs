//! The parameters of a rejection loop, and the shape of its noise.

use super::outliers::Outliers;

/// The most exits that a model may have.
pub(super) const MAX_EXITS: usize = 16;
/// An exit with less than this share of the rejections is rare.
pub(crate) const RARE: f64 = 0.03;
/// Degrees of freedom of the Student t noise. At 7 its density needs no root and no power.
pub(super) const DOF: f64 = 7.0;
/// The density of that distribution at zero.
const PEAK: f64 = 0.384_991_450_832_267_3;
/// Scales beyond which a site's density is taken as zero.
pub(super) const WINDOW: f64 = 10.0;

/// `time = base + Σ count · cost + noise`, with independent attempts.
#[derive(Clone, Debug)]
pub(crate) struct Model {
    pub base: f64,
    /// By ascending cost.
    pub exits: Vec<ModelExit>,
    /// The probability that an attempt is accepted.
    pub acceptance: f64,
    pub noise: Noise,
    pub outliers: Outliers,
}

/// An exit as the model holds it: in scaled time, and with no intervals.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ModelExit {
    pub cost: f64,
    /// Of all rejections.
    pub share: f64,
}

/// The noise's squared scale after m rejections is a quadratic in m with these coefficients.
/// Between them they cover jitter per call, jitter per attempt, and drift.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Noise(pub [f64; 3]);

impl Noise {
    pub fn variance(&self, rejections: usize) -> f64 {
        let (m, [flat, linear, square]) = (rejections as f64, self.0);
        flat + m * (linear + m * square)
    }
}

impl Model {
    /// The mean cost of a rejection.
    pub fn mean_cost(&self) -> f64 {
        self.exits.iter().map(|exit| exit.cost * exit.share).sum()
    }

    /// The variance of a rejection's cost from one exit to another.
    pub fn cost_variance(&self) -> f64 {
        let mean = self.mean_cost();
        self.exits.iter().map(|exit| exit.share * (exit.cost - mean).powi(2)).sum()
    }

    pub fn mean_rejections(&self) -> f64 {
        1.0 / self.acceptance - 1.0
    }

    pub fn mean_time(&self) -> f64 {
        self.base + self.mean_rejections() * self.mean_cost()
    }

    pub fn cheapest(&self) -> f64 {
        self.exits[0].cost
    }

    /// The same model with other exits, put in order and with their shares scaled to add up to 1.
    pub fn with_exits(&self, mut exits: Vec<ModelExit>) -> Self {
        let total: f64 = exits.iter().map(|exit| exit.share).sum();
        exits.iter_mut().for_each(|exit| exit.share /= total);
        exits.sort_by(|a, b| a.cost.total_cmp(&b.cost));
        Self { exits, ..*self }
    }
}

/// The noise around one site.
#[derive(Clone, Copy)]
pub(super) struct Kernel {
    centre: f64,
    height: f64,
    narrowness: f64,
}

impl Kernel {
    pub fn new(centre: f64, variance: f64, weight: f64) -> Self {
        Self { centre, height: weight * PEAK / variance.sqrt(), narrowness: 1.0 / (DOF * variance) }
    }

    /// The weighted density at `time`, and the weight that least squares gives its residual.
    #[inline]
    pub fn at(&self, time: f64) -> (f64, f64) {
        let residual = time - self.centre;
        let closeness = 1.0 / (1.0 + residual * residual * self.narrowness);
        (self.height * (closeness * closeness).powi(2), closeness * ((DOF + 1.0) / DOF))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_kernel_is_students_t() {
        // scipy.stats.t.pdf(5, 7, loc=2, scale=2)
        assert!((Kernel::new(2.0, 4.0, 1.0).at(5.0).0 - 0.063_131_530_6).abs() < 1e-9);
    }
}
