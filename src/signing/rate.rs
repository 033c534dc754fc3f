//! A signer's rejection rate, and whether several series have the same one.
//!
//! Every test is a z-test of ln(E\[k\] − 1), the logarithm of the mean rejections per signature.

use serde::Serialize;

use crate::recovery::exits::ExitFit;
use crate::schemes::mldsa::ParameterSet;
use crate::stats::dist;

/// The family-wise α of the tests that a series' rate differs from the others' or from the
/// standard's.
pub(crate) const RATE_ALPHA: f64 = 0.001;

/// Where a common rate of rejection comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum CommonRate {
    /// The probabilities of FIPS 204's checks.
    Standard,
    /// The series themselves.
    Pooled,
}

/// E\[k\], the mean number of attempts per signature.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rate {
    pub mean_iterations: f64,
    /// The standard error of ln(E\[k\] − 1).
    pub log_rejections_se: f64,
}

impl Rate {
    pub fn of(fit: &ExitFit) -> Self {
        Self {
            mean_iterations: fit.mean_iterations.value,
            log_rejections_se: fit.log_rejections_se,
        }
    }

    fn log_rejections(self) -> f64 {
        (self.mean_iterations - 1.0).ln()
    }

    /// Tests at `alpha` whether the rate lies outside the range from the standard's printed value
    /// to its corrected one. The standard error includes the variation from key to key.
    fn contradicts(self, set: &ParameterSet, alpha: f64) -> bool {
        let nearest = self.mean_iterations.clamp(set.expected_iterations, set.corrected_iterations);
        let distance = (self.log_rejections() - (nearest - 1.0).ln()).abs();
        2.0 * dist::normal_sf(distance / self.log_rejections_se.hypot(set.between_key_sd())) < alpha
    }

    /// A message for the user, if the rate differs significantly from the standard's.
    pub fn against(self, set: &ParameterSet) -> Option<String> {
        self.contradicts(set, RATE_ALPHA).then(|| {
            format!(
                "{:.2} attempts a signature, where FIPS 204 expects {} at level {}; check the \
                 level, its rejection bounds, and that each signature is of a fresh message of one \
                 length",
                self.mean_iterations, set.expected_iterations, set.level
            )
        })
    }
}

/// One rate for the series that agree on it.
pub(super) struct SharedRate {
    pub source: CommonRate,
    /// The standard's rate has a standard error of zero.
    pub rate: Rate,
    /// The indices of the series that agree.
    pub members: Vec<usize>,
}

impl SharedRate {
    /// Finds the series whose rates agree. Their common rate is the standard's if none of them
    /// contradicts it, and their pooled rate if they contradict it together.
    ///
    /// `None` if no two agree, or if only some contradict the standard: the others may just be too
    /// short to show that they do too.
    pub fn of(rates: &[Rate], set: Option<&ParameterSet>) -> Option<Self> {
        let (alpha, key_sd) =
            (RATE_ALPHA / rates.len() as f64, set.map_or(0.0, ParameterSet::between_key_sd));
        let members = agreeing(rates, key_sd, dist::normal_isf(alpha / 2.0))?;
        let pooled = |places: &[usize]| {
            let (weight, sum) = weighted_sums(places.iter().map(|&at| rates[at]), key_sd);
            Rate {
                mean_iterations: 1.0 + (sum / weight).exp(),
                log_rejections_se: weight.powf(-0.5),
            }
        };
        let conforms = |rate: Rate| set.is_some_and(|set| !rate.contradicts(set, alpha));
        let conforming = Vec::from_iter(members.iter().copied().filter(|&at| conforms(rates[at])));
        match set.filter(|_| !conforming.is_empty() && conforms(pooled(&conforming))) {
            None => Some(Self { source: CommonRate::Pooled, rate: pooled(&members), members }),
            Some(set) => (conforming == members).then(|| Self {
                source: CommonRate::Standard,
                rate: Rate { mean_iterations: set.mean_iterations(), log_rejections_se: 0.0 },
                members,
            }),
        }
    }
}

/// Σ w and Σ w · ln(E\[k\] − 1), with inverse-variance weights.
fn weighted_sums(rates: impl Iterator<Item = Rate>, key_sd: f64) -> (f64, f64) {
    rates.fold((0.0, 0.0), |(total, sum), rate| {
        let weight = rate.log_rejections_se.hypot(key_sd).powi(-2);
        (total + weight, sum + weight * rate.log_rejections())
    })
}

/// The indices of the rates that agree. It repeatedly drops the rate furthest from the weighted
/// mean of the others, until none is over `critical` standard errors away. `None` if the last two
/// differ, since either could be the outlier.
fn agreeing(rates: &[Rate], key_sd: f64, critical: f64) -> Option<Vec<usize>> {
    let mut members = Vec::from_iter(0..rates.len());
    while members.len() > 1 {
        let (total, sum) = weighted_sums(members.iter().map(|&at| rates[at]), key_sd);
        let z = |at: usize| {
            let (weight, own) = weighted_sums([rates[at]].into_iter(), key_sd);
            let others = (sum - own) / (total - weight);
            (own / weight - others).abs() / (1.0 / weight + 1.0 / (total - weight)).sqrt()
        };
        let (odd, furthest) =
            members.iter().map(|&at| (at, z(at))).max_by(|a, b| a.1.total_cmp(&b.1))?;
        match furthest > critical {
            true if members.len() == 2 => return None,
            true => members.retain(|&at| at != odd),
            false => break,
        }
    }
    Some(members)
}
