//! What the checks on a model and on its counts share. The thresholds were tuned by simulation.

use crate::recovery::Abstention;
use crate::recovery::exits::model::Model;

/// Below this many samples, an exit may never be seen alone.
pub(super) const ENOUGH_SAMPLES: usize = 100;

/// Below this many, one odd sample can move the mean count by several percent.
pub(super) const FEW_SAMPLES: usize = 300;

/// The p-value below which the loop's law is rejected.
pub(super) const REJECTING_P: f64 = 1e-4;

/// Nats over any model that gives other counts.
pub(in crate::recovery::exits) const MIN_LEAD: f64 = 5.0;

/// The noise of a sharp base cluster, as a share of the cheapest exit.
const SHARP: f64 = 0.06;

pub(super) const QUIETER: &str = "Time it on a quieter machine or with interrupts off, or count the attempts \
                       in the code";

pub(super) const NO_LOOP: &str = "Recovery applies only to an operation that repeats until it succeeds, such \
                       as ML-DSA signing with a new message each time";

pub(super) fn require(
    holds: bool,
    check: &'static str,
    reason: impl FnOnce() -> String,
) -> Result<(), Abstention> {
    if holds { Ok(()) } else { Err(Abstention::new(check, reason())) }
}

pub(super) fn is_sharp(model: &Model) -> bool {
    model.noise.variance(0).sqrt() <= SHARP * model.cheapest()
}
