//! A loop whose attempts the device counted: time = base + cost · rejections, by least squares.

use crate::stats::Moments;

pub(crate) struct CountedFit {
    rejections: Vec<f64>,
    moments: Moments,
    base: f64,
    cost: f64,
    pub residuals: Vec<f64>,
}

impl CountedFit {
    /// `None` where the counts are too few or too alike, or give no positive base and cost.
    pub fn new(times: &[f64], iterations: &[u32]) -> Option<Self> {
        let rejections = Vec::from_iter(iterations.iter().map(|&count| f64::from(count) - 1.0));
        let (moments, mean_time) = (Moments::of(&rejections), Moments::of(times).mean);
        let pairs = || rejections.iter().zip(times);
        let products: f64 = pairs().map(|(r, time)| (r - moments.mean) * (time - mean_time)).sum();
        let cost = products / moments.squares();
        let base = mean_time - cost * moments.mean;
        let residuals = pairs().map(|(r, time)| time - base - cost * r).collect();
        let fit = Self { rejections, moments, base, cost, residuals };
        let is_bounded = fit.time(1.0, 0.0).1.is_finite();
        (cost > 0.0 && base > 0.0 && is_bounded).then_some(fit)
    }

    /// `calls` · base + `rejections` · cost, and its standard error. Long calls vary more, so that
    /// is the sandwich HC3: √Σ (w·e / (1 − h))², over each call's weight, residual and leverage.
    pub fn time(&self, calls: f64, rejections: f64) -> (f64, f64) {
        let (n, mean, squares) = (self.moments.n as f64, self.moments.mean, self.moments.squares());
        let term = |(own, residual): (&f64, &f64)| {
            let weight = calls / n + (rejections - calls * mean) * (own - mean) / squares;
            let leverage = 1.0 / n + (own - mean).powi(2) / squares;
            (weight * residual / (1.0 - leverage)).powi(2)
        };
        let variance: f64 = self.rejections.iter().zip(&self.residuals).map(term).sum();
        (calls * self.base + rejections * self.cost, variance.sqrt())
    }
}

#[test]
fn agrees_with_the_matrix_form_of_hc3() {
    let counts = [1, 3, 2, 7, 1, 4, 1, 2, 9, 5];
    let times = [71.0, 130.0, 96.0, 239.0, 72.0, 151.0, 70.0, 102.0, 290.0, 186.0];
    let (time, se) = CountedFit::new(&times, &counts).unwrap().time(1.0, 3.25);
    // NumPy: x'(X'X)⁻¹ X' diag(e²/(1 − h)²) X (X'X)⁻¹x at x = (1, 3.25).
    crate::testing::assert_near(time, 161.4098540, 1e-6);
    crate::testing::assert_near(se, 1.2858874, 1e-6);
}
