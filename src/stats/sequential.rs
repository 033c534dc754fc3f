//! Tests that hold their level however often they are looked at, and whenever the data stop.
//!
//! Robbins's normal mixture gives n observations with the score z a likelihood ratio of
//! Λ = exp(z²u / (2 + 2u)) / √(1 + u), with u = n / 10. With no effect, Λ ever reaches 1 / 2α on one
//! given side with a chance of about α at most.

use statrs::function::beta::ln_beta;

use super::dist;

/// With this, the bound is tightest at about 100 observations, and little wider at 20 or 10,000.
const PRIOR_OBSERVATIONS: f64 = 10.0;

/// How often a test may be looked at before it is acted on.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Looks {
    One,
    /// Any number of times. There are this many observations so far.
    Any(usize),
}

impl Looks {
    /// The tail that a single look must leave, for all of them together to leave `tail`.
    pub fn tail(self, tail: f64) -> f64 {
        let Self::Any(n) = self else { return tail };
        let u = n as f64 / PRIOR_OBSERVATIONS;
        dist::normal_sf(((1.0 + 1.0 / u) * ((1.0 + u) / (2.0 * tail).powi(2)).ln()).sqrt())
    }

    /// The inverse: what the one-sided p-value of a single look is worth.
    pub fn p(self, p: f64) -> f64 {
        let Self::Any(n) = self else { return p };
        let (u, z) = (n as f64 / PRIOR_OBSERVATIONS, dist::normal_isf(p.clamp(1e-300, 0.5)));
        ((1.0 + u).sqrt() * (-z * z * u / (2.0 + 2.0 * u)).exp() / 2.0).min(1.0)
    }
}

/// The sequential sign test, by the beta-binomial mixture: p = 1 / (2^(a + b) · B(a + 1, b + 1)).
pub(crate) fn sign_test(above: usize, below: usize) -> f64 {
    let (a, b) = (above as f64, below as f64);
    (-(a + b) * std::f64::consts::LN_2 - ln_beta(a + 1.0, b + 1.0)).exp().min(1.0)
}
