//! Which series a recovery is tried on, and the fit that every analysis of a loop starts from.

use crate::model::{Capture, Series};
use crate::recovery::Abstention;
use crate::recovery::exits::{self, ExitFit, ExitOptions};
use crate::schemes::Looping;
use crate::stats::Moments;

/// A rejection loop that matters spreads times at least this much.
const SMALLEST_LOOP_CV: f64 = 0.1;

pub(super) fn is_spread_out(times: &Moments) -> bool {
    times.cv().is_some_and(|cv| cv >= SMALLEST_LOOP_CV)
}

/// How far apart two values of E\[k\] are on the scale that their tests use, ln(E\[k\] − 1).
pub(super) fn rate_distance(found: f64, expected: f64) -> f64 {
    ((found - 1.0) / (expected - 1.0)).ln().abs()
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
