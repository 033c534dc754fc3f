//! Recovery by the cost of each exit from the loop.
//!
//! A rejected attempt leaves the loop by one of a few exits, each with its own cost, so a call
//! takes `base + Σ count · cost + noise`. Attempts are independent, which gives every such sum,
//! or *site*, a prior probability. A finer lattice pays for all its empty sites, so the likelihood
//! identifies the costs where the residual alone cannot.
//!
//! | step | files |
//! |---|---|
//! | sort and scale the times | `scaled_times` |
//! | find the exits | `search` tries `starts` and `moves`; `em` fits each; `one_rejection` vets them |
//! | weigh a model | `model`, its `sites` and `outliers`; `smooth` is its rival |
//! | count each sample | `assignment` |
//! | abstain or warn | `checks`, `long_runs` |
//! | give intervals | `information`, `linear`, `fit` |

mod assignment;
mod checks;
mod em;
mod fit;
pub(crate) mod information;
mod linear;
mod long_runs;
pub(crate) mod model;
mod moves;
mod one_rejection;
mod outliers;
mod scaled_times;
mod search;
pub(crate) mod sites;
mod smooth;
mod starts;

pub use fit::{Exit, ExitFit};

use super::Abstention;
use crate::stats::{DEFAULT_CONFIDENCE, rng::DEFAULT_SEED, sorted, tick};
use assignment::Assignments;
use information::FisherInformation;
use scaled_times::{ScaledTimes, at_share, fine_extent, scaled, thin};

/// The most samples that the costs are fitted to. All the rest are still counted.
const FIT_SIZE: usize = 20_000;

/// Settings of [`recover`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ExitOptions {
    /// The level of every interval, between 0 and 1.
    pub confidence: f64,
    /// Affects the widths of intervals, slightly, and nothing else.
    pub seed: u64,
}

impl Default for ExitOptions {
    fn default() -> Self {
        Self { confidence: DEFAULT_CONFIDENCE, seed: DEFAULT_SEED }
    }
}

/// Recovers how many attempts each of `times` took. They may be in any unit, and should be in the
/// order they were measured: the first is often slow, so it is counted but not fitted.
///
/// ```
/// use pqstat::recovery::{exits, simulate::Simulation};
///
/// let mut simulation = Simulation::new(71_000.0, &[(25_600.0, 0.46), (31_000.0, 0.31)]);
/// simulation.jitter = 50.0;
/// let run = simulation.run(200, 1);
/// let fit = exits::recover(&run.times, &exits::ExitOptions::default())?;
/// assert_eq!(fit.iterations, run.iterations);
/// # Ok::<(), pqstat::recovery::Abstention>(())
/// ```
///
/// # Errors
///
/// An [`Abstention`] where the times show no rejection loop, or too blurred a one to count.
pub fn recover(times: &[f64], options: &ExitOptions) -> Result<ExitFit, Abstention> {
    checks::input(times, options.confidence)?;
    let kept = thin(&sorted(&times[1..]), FIT_SIZE);
    let (low, high) = (at_share(&kept, 0.03), at_share(&kept, 0.9));
    let tick = tick::tick(&kept);
    checks::spread(low, high, tick)?;
    let scale = (high - low) / 2.0;
    let sample = ScaledTimes::new(&kept, tick, scale);

    let found = search::search(&sample)?;
    let model = &found.best.model;
    let shortest = scaled(times.iter().copied().fold(f64::MAX, f64::min), scale);
    checks::base(model, shortest, times.len())?;
    let longest = scaled(times.iter().copied().fold(0.0, f64::max), scale);
    let layers = sites::layers(model, &fine_extent(model, times.len(), longest));
    let assignments = Assignments::new(model, &layers, &sample, times, scale);
    let cautions = checks::counts(model, &assignments, found.lead)?;
    checks::steady(times, &assignments.iterations)?;

    let information = FisherInformation::new(model, &layers, &sample, options.seed);
    let fit = ExitFit::new(
        found.best.model,
        information,
        scale,
        assignments,
        cautions,
        options.confidence,
    );
    Ok(long_runs::allow_for(fit))
}

#[cfg(test)]
mod tests;
