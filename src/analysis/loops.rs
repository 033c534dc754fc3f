//! Which series a recovery is tried on, and the fit that every analysis of a loop starts from.

use crate::model::{Capture, Series};
use crate::recovery::Abstention;
use crate::recovery::cut::looks_cut;
use crate::recovery::exits::{self, ExitFit, ExitOptions};
use crate::schemes::Looping;
use crate::schemes::mldsa::ParameterSet;
use crate::stats::{Moments, dist, sorted};

/// A rejection loop that matters spreads times at least this much.
const SMALLEST_LOOP_CV: f64 = 0.1;
/// A timeout that cut a capture short lies within this factor of its longest call.
const NEAR_THE_LONGEST: f64 = 1.25;

pub(super) fn is_spread_out(times: &Moments) -> bool {
    times.cv().is_some_and(|cv| cv >= SMALLEST_LOOP_CV)
}

/// How far apart two values of E\[k\] are on the scale that their tests use, ln(E\[k\] − 1).
pub(super) fn rate_distance(found: f64, expected: f64) -> f64 {
    ((found - 1.0) / (expected - 1.0)).ln().abs()
}

/// E\[k\] as a sample gives it.
#[derive(Clone, Copy)]
pub(super) struct Rate {
    pub mean_iterations: f64,
    /// The standard error of ln(E\[k\] − 1).
    pub log_rejections_se: f64,
}

impl Rate {
    /// How often a conforming signer may be found to contradict its standard.
    pub const CONTRADICTED: f64 = 0.001;

    pub fn of(fit: &ExitFit) -> Self {
        Self {
            mean_iterations: fit.mean_iterations.value,
            log_rejections_se: fit.log_rejections_se,
        }
    }

    /// What to say where it contradicts the standard's at the level `alpha`: a z-test against the
    /// nearest rate from the printed one to its correction, allowing for the key.
    pub fn against(self, set: &ParameterSet, alpha: f64) -> Option<String> {
        let found = self.mean_iterations;
        let nearest = found.clamp(set.expected_iterations, set.corrected_iterations);
        let z = rate_distance(found, nearest) / self.log_rejections_se.hypot(set.spread_by_key());
        (2.0 * dist::normal_sf(z) < alpha).then(|| {
            format!(
                "{found:.2} attempts a signature, where FIPS 204 expects {} at level {}; check the \
                 level, its rejection bounds, and that each signature is of a fresh message of one \
                 length",
                set.expected_iterations, set.level
            )
        })
    }
}

/// Says so where a loop's times stop short, and `cutoff` does not account for it.
pub(super) fn cut_caution(series: &Series, cutoff: Option<f64>, is_loop: bool) -> Option<String> {
    let is_loop =
        is_loop || series.looping() == Looping::Yes && is_spread_out(&Moments::of(&series.values));
    let times = sorted(&series.values);
    let longest = times[times.len() - 1];
    let is_told = cutoff.is_some_and(|cutoff| cutoff <= NEAR_THE_LONGEST * longest);
    (is_loop && !is_told && looks_cut(&times)).then(|| {
        format!(
            "the times stop short at {}, as if a timeout had cut the longer calls. That would make \
             E[k] and every deadline too low; if there was one, give it as --cutoff",
            format!("{longest} {}", series.unit.label().unwrap_or_default()).trim_end()
        )
    })
}

/// The signing series if there are any, else all. `every_series` takes all in any case.
pub(crate) fn chosen(capture: &Capture, every_series: bool) -> Vec<&Series> {
    let takes_all = every_series || !capture.series.iter().any(Series::is_signing);
    capture.series.iter().filter(|series| takes_all || series.is_signing()).collect()
}

/// Abstains on a signer that the catalog knows to have no loop, whatever its times look like.
pub(super) fn require_loop(series: &Series) -> Result<(), Abstention> {
    match series.scheme() {
        Some(scheme) if series.is_signing() && series.looping() == Looping::No => {
            let reason = format!(
                "{} signs with no rejection loop, so there are no attempts to count",
                scheme.name()
            );
            Err(Abstention::new("no_loop", reason))
        }
        _ => Ok(()),
    }
}

pub(super) fn fit(series: &Series, options: &ExitOptions) -> Result<ExitFit, Abstention> {
    require_loop(series)?;
    exits::recover(&series.values, options)
}
