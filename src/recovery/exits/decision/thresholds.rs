//! The numbers that decide whether to answer. Those of the model and the search stand beside
//! their use.

// What the input must offer.

/// The fewest calls.
pub(crate) const MIN_SAMPLES: usize = 30;
/// The cheapest exit, in ticks of the timer.
pub(crate) const MIN_TICKS: f64 = 4.0;
/// The cheapest exit, as a share of the base and of the mean cost. Every attempt does much the
/// same work, so a smaller step is something else.
pub(crate) const MIN_COST_TO_BASE: f64 = 0.05;
pub(crate) const MIN_COST_TO_MEAN: f64 = 0.35;

// Ground 1: a rival explains the times as well.

/// In nats, over every model with no loop.
pub(crate) const MIN_LEAD: f64 = 5.0;
/// The same over a Poisson count of interrupts, which differs from a loop only in the law of its
/// counts, and seldom has steps as large as an attempt.
pub(crate) const MIN_LEAD_OVER_INTERRUPTS: f64 = 2.0;
/// Two loops have other counts where their E\[k\] differ by this share.
pub(crate) const OTHER_COUNTS: f64 = 0.08;
/// The prior on E\[k\]: the range of ML-DSA's three levels, the sd of ln E\[k\]
/// beyond it, and the most that any E\[k\] costs, in nats.
pub(crate) const USUAL_ATTEMPTS: (f64, f64) = (3.8, 5.2);
pub(crate) const USUAL_ATTEMPTS_SPREAD: f64 = 0.05;
pub(crate) const UNUSUAL_ATTEMPTS: f64 = 3.0;
/// The least share of the calls that makes a rival's pause a second kind of call.
pub(crate) const MIN_SECOND_KIND: f64 = 0.12;
/// The sharpness at which a second kind of call is unlikely to hide among 100 calls.
pub(crate) const SHARP_ENOUGH: f64 = 35.0;
/// That sharpness falls as this power of the number of calls.
pub(crate) const SHARPNESS_DECAY: f64 = 1.6;

// Ground 2: the times do not look like draws from the model.

/// The p-value below which the model is rejected. No real loop fits exactly, so the departure
/// must be large too.
pub(crate) const REJECTING_P: f64 = 1e-4;
/// The divergence of the sites' shares from the model's, in nats a call.
pub(crate) const MAX_DIVERGENCE: f64 = 0.02;
/// The correlation of a call's count with those of its neighbours.
pub(crate) const MAX_CORRELATION: f64 = 0.04;
/// The share of calls that are delayed by as much as a rejection: at one speed, and on a host,
/// whose scheduler explains them.
pub(crate) const MAX_LONG_DELAYS: [f64; 2] = [0.1, 0.4];

// Ground 3: the expected error is too large.

/// The share of the errors in single counts that is taken not to cancel in their mean.
pub(crate) const SHARED_ERROR: f64 = 0.3;
/// Below this lead over a smooth density, in nats a call, that share grows in inverse proportion.
pub(crate) const CLEAR_CONTRAST: f64 = 0.1;
/// The error of the mean count, as a share of it: from single counts, from rivals, or from a spell.
pub(crate) const MAX_ERROR: f64 = 0.035;

// Below these an answer comes with a caution.

/// Calls enough for each common exit to be seen alone.
pub(crate) const ENOUGH_SAMPLES: usize = 100;
/// The mean probability of the counts.
pub(crate) const SURE_ENOUGH: f64 = 0.93;
