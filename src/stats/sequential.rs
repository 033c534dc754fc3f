//! Sequential tests, whose false-alarm rate holds however often the data are examined and whenever
//! sampling stops.
//!
//! The method is Robbins's normal mixture. For n observations with the z-score z, the likelihood
//! ratio is Λ = exp(z²u / (2 + 2u)) / √(1 + u), with u = n / 10. Under the null hypothesis, the
//! probability that Λ ever reaches 1 / (2α) in a given direction is at most about α.

use statrs::function::beta::ln_beta;

use super::dist;

/// The precision of the mixing distribution, in observations. This value makes the boundary
/// tightest at about 100 observations, and only a little wider at 20 or 10,000.
const PRIOR_OBSERVATIONS: f64 = 10.0;

/// Whether sampling may have stopped because of what the data showed.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Stopping {
    /// The sample size did not depend on the data.
    FixedSample,
    /// The data may be examined any number of times. It holds the number of observations so far.
    Sequential(usize),
}

impl Stopping {
    /// The tail probability to use at each examination, so that the overall one is `tail`.
    pub fn nominal_tail(self, tail: f64) -> f64 {
        let Self::Sequential(n) = self else { return tail };
        let u = n as f64 / PRIOR_OBSERVATIONS;
        dist::normal_sf(((1.0 + 1.0 / u) * ((1.0 + u) / (2.0 * tail).powi(2)).ln()).sqrt())
    }

    /// Converts a one-sided fixed-sample p-value to an always-valid one: 1 / (2Λ). This is the
    /// inverse of [`Self::nominal_tail`].
    pub fn always_valid_p(self, p: f64) -> f64 {
        let Self::Sequential(n) = self else { return p };
        let (u, z) = (n as f64 / PRIOR_OBSERVATIONS, dist::normal_isf(p.clamp(1e-300, 0.5)));
        ((1.0 + u).sqrt() * (-z * z * u / (2.0 + 2.0 * u)).exp() / 2.0).min(1.0)
    }
}

/// The sequential sign test, by the beta-binomial mixture: p = 1 / (2^(a + b) · B(a + 1, b + 1)).
pub(crate) fn sign_test(above: usize, below: usize) -> f64 {
    let (a, b) = (above as f64, below as f64);
    (-(a + b) * std::f64::consts::LN_2 - ln_beta(a + 1.0, b + 1.0)).exp().min(1.0)
}
