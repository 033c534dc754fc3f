//! Distribution functions. As in SciPy, `sf` is the survival function P(X > x), and `isf` its
//! inverse.
//!
//! All are tested against SciPy up to 1e8 degrees of freedom or trials.

use std::f64::consts::SQRT_2;

use statrs::distribution::{ChiSquared, ContinuousCDF, StudentsT};
use statrs::function::erf::{erfc, erfc_inv};
use statrs::function::factorial::ln_binomial;
pub(crate) use statrs::function::gamma::ln_gamma;

/// From here Hill's normal approximation (1970) is closer than statrs's incomplete beta function.
const LARGE_DOF: f64 = 1e5;

pub(crate) fn normal_sf(z: f64) -> f64 {
    0.5 * erfc(z / SQRT_2)
}

pub(crate) fn normal_cdf(z: f64) -> f64 {
    normal_sf(-z)
}

pub(crate) fn normal_isf(p: f64) -> f64 {
    SQRT_2 * erfc_inv(2.0 * p)
}

pub(crate) fn t_sf(t: f64, dof: f64) -> f64 {
    if t.is_nan() {
        return t;
    }
    if dof >= LARGE_DOF {
        let shifted = dof.min(1e100) - 0.5;
        let y = shifted * (t * t / (shifted + 0.5)).ln_1p();
        let z = y.sqrt() * (1.0 + (y + 3.0) / (48.0 * shifted * shifted));
        return normal_sf(z.copysign(t));
    }
    StudentsT::new(0.0, 1.0, dof).map_or(f64::NAN, |student| student.sf(t))
}

/// Inverts [`t_sf`], because statrs's own inverse drifts and then hangs at large `dof`.
pub(crate) fn t_isf(p: f64, dof: f64) -> f64 {
    if p > 0.5 { -t_isf(1.0 - p, dof) } else { invert_tail(p, |t| t_sf(t, dof)) }
}

pub(crate) fn chi2_sf(statistic: f64, dof: f64) -> f64 {
    if statistic.is_nan() {
        return statistic;
    }
    ChiSquared::new(dof).map_or(f64::NAN, |chi2| chi2.sf(statistic))
}

pub(crate) fn chi2_isf(p: f64, dof: f64) -> f64 {
    invert_tail(p, |statistic| chi2_sf(statistic, dof))
}

/// The x ≥ 0 at which the decreasing function `tail` equals `p`, by bisection.
fn invert_tail(p: f64, tail: impl Fn(f64) -> f64) -> f64 {
    let (mut low, mut high) = (0.0, 2.0);
    while tail(high) > p && high < 1e150 {
        (low, high) = (high, 2.0 * high);
    }
    super::bisect(low, high, 56, |x| tail(x) <= p)
}

/// P(X ≤ k) for X ~ Binomial(n, p).
///
/// Sums the terms of the nearer tail, because statrs's is wrong near the centre from n = 1e6.
pub(crate) fn binomial_cdf(k: u64, n: u64, p: f64) -> f64 {
    if k >= n || p <= 0.0 {
        1.0
    } else if p >= 1.0 {
        0.0
    } else if (k as f64) < n as f64 * p {
        binomial_lower_tail(k, n, p, 1.0 - p)
    } else {
        1.0 - binomial_lower_tail(n - k - 1, n, 1.0 - p, p)
    }
}

/// P(X ≥ k) for X ~ Binomial(n, p).
pub(crate) fn binomial_at_least(k: u64, n: u64, p: f64) -> f64 {
    n.checked_sub(k).map_or(0.0, |failures| binomial_cdf(failures, n, 1.0 - p))
}

fn binomial_lower_tail(k: u64, n: u64, success: f64, failure: f64) -> f64 {
    let mut term =
        (ln_binomial(n, k) + k as f64 * success.ln() + (n - k) as f64 * failure.ln()).exp();
    let mut sum = term;
    for successes in (1..=k).rev() {
        if term <= sum * f64::EPSILON {
            break;
        }
        term *= successes as f64 * failure / ((n - successes + 1) as f64 * success);
        sum += term;
    }
    sum
}
