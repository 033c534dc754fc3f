//! Recovery by the cost of each exit from the loop.
//!
//! A rejected attempt leaves the loop by one of a few exits, each with its own cost, so a call
//! takes `slowdown · (base + Σ count · cost + noise + delay)`. Attempts are independent, which
//! gives every such sum, or *site*, a prior probability. A finer lattice pays for all its empty
//! sites, so the likelihood identifies the costs where the residual alone cannot. The same
//! penalised likelihood chooses the exits, the pauses, and whether the speed varies.
//!
//! | folder | job |
//! |---|---|
//! | `model` | the loop's parameters, its sites, and their likelihood on a sample |
//! | `machine` | delays, time slices, and the speed as a hidden Markov chain |
//! | `search` | the best model, by EM from several starts and by local moves |
//! | `decision` | whether to abstain, and what to warn of |
//! | `estimate` | each call's count, E\[k\], and the intervals |

mod decision;
mod estimate;
pub(crate) mod machine;
pub(crate) mod model;
mod search;

pub(crate) use estimate::information;
pub use estimate::{Exit, ExitFit};

use super::Abstention;
use crate::stats::{DEFAULT_CONFIDENCE, rng::DEFAULT_SEED, sorted, tick};
use model::sample::{Timer, at_share, thin};

/// Scaled times are clipped to this, so that their squares stay finite.
const LONGEST: f64 = 1e12;

/// Settings of [`recover`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ExitOptions {
    /// The confidence of every interval, between 0 and 1.
    pub confidence: f64,
    /// Affects the widths of intervals, slightly, and nothing else.
    pub seed: u64,
    /// The timeout that the capture was made under. Calls that reached it may be missing, or
    /// recorded at it; either way the loop is fitted to those that ended before.
    pub cutoff: Option<f64>,
}

impl Default for ExitOptions {
    fn default() -> Self {
        Self { confidence: DEFAULT_CONFIDENCE, seed: DEFAULT_SEED, cutoff: None }
    }
}

/// Recovers how many attempts each of `times` took. They may be in any unit, and should be in the
/// order they were measured: neighbours show the speed, and the first is often slow, so it is
/// counted but not fitted.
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
    decision::input(times, options.confidence)?;
    let is_whole = |time: &f64| options.cutoff.is_none_or(|cutoff| *time < cutoff);
    decision::enough(times.iter().copied().filter(is_whole).count())?;
    let whole = Vec::from_iter(times[1..].iter().copied().filter(is_whole));
    let kept = thin(&sorted(&whole), search::SIZES[2]);
    let (low, high) = (at_share(&kept, 0.03), at_share(&kept, 0.9));
    let tick = tick::tick(&kept);
    decision::spread(low, high, tick)?;

    let scale = (high - low) / 2.0;
    let scaled =
        |times: &[f64]| Vec::from_iter(times.iter().map(|time| (time / scale).min(LONGEST)));
    let timer = Timer { tick: tick / scale, cutoff: options.cutoff.map(|cutoff| cutoff / scale) };
    let times = scaled(times);
    let choice = search::choose(&times, &scaled(&kept), timer).ok_or_else(decision::no_clusters)?;
    let fitted = |best, times: &[f64]| {
        decision::decide(&best, times)?;
        Ok(ExitFit::new(best, times, scale, (options.confidence, options.seed)))
    };
    match search::without_time_slices(&choice, &times) {
        Some((best, own_times, waits)) => Ok(fitted(best, &own_times)?.with_waits(&waits)),
        None => fitted(choice.counted(&times).ok_or_else(decision::no_clusters)?, &times),
    }
}

#[cfg(test)]
mod tests;
