//! When not to answer. A wrong count is worse than none. The thresholds were tuned by simulation.

mod counts;
mod shared;

pub(super) use counts::{counts, steady};

pub(super) use self::shared::MIN_LEAD;
use self::shared::{ENOUGH_SAMPLES, FEW_SAMPLES, NO_LOOP, QUIETER, REJECTING_P, is_sharp, require};
use super::em::ScoredModel;
use super::model::{Model, RARE};
use super::one_rejection::OneRejection;
use super::scaled_times::ScaledTimes;
use super::smooth;
use crate::recovery::Abstention;

const MIN_SAMPLES: usize = 30;
/// The cheapest exit, in ticks of the timer and as a share of the base.
const MIN_TICKS: f64 = 4.0;
const MIN_COST_TO_BASE: f64 = 0.05;
/// The cheapest exit as a share of the mean cost.
const MIN_COST_TO_MEAN: f64 = 0.35;
/// From this ratio, one exit's cost is near a sum of others.
const UNLIKE_COSTS: f64 = 1.85;
/// Nats over the best smooth density. A sharp base cluster is evidence in itself, and more so in
/// a sample large enough to show that its size fits the rest.
const MIN_EVIDENCE: f64 = 10.0;
const MIN_EVIDENCE_IF_SHARP: f64 = 2.0;
const MIN_EVIDENCE_IF_SHARP_AND_MANY: f64 = -4.0;

pub(super) fn input(times: &[f64], confidence: f64) -> Result<(), Abstention> {
    require(confidence > 0.0 && confidence < 1.0, "input", || {
        format!("the confidence is {confidence}. Give one between 0 and 1")
    })?;
    require(times.iter().all(|time| (0.0..f64::INFINITY).contains(time)), "input", || {
        "some times are negative or not finite. Remove them".into()
    })?;
    require(times.len() >= MIN_SAMPLES, "few_samples", || {
        let n = times.len();
        format!(
            "n = {n} is too few. Capture at least {MIN_SAMPLES} samples, and \
             {ENOUGH_SAMPLES} if you can"
        )
    })
}

/// `low` and `high` take in most of the times, so any loop has a rejection between them.
pub(super) fn spread(low: f64, high: f64, tick: f64) -> Result<(), Abstention> {
    require(high - low > (MIN_COST_TO_BASE * low).max(f64::MIN_POSITIVE), "no_loop", || {
        format!(
            "most times lie within 5% of each other, which leaves no room for a rejected \
             attempt. {NO_LOOP}"
        )
    })?;
    timer(high - low, tick)
}

pub(super) fn no_clusters() -> Abstention {
    Abstention::new("no_loop", format!("the times form no ladder of clusters. {NO_LOOP}"))
}

fn timer(step: f64, tick: f64) -> Result<(), Abstention> {
    require(step >= MIN_TICKS * tick, "timer", || {
        format!(
            "the steps in the times are under {MIN_TICKS} ticks of the timer, so they may be the \
             timer's own. Use a finer timer, such as a cycle counter"
        )
    })
}

/// The checks that more samples cannot change.
pub(super) fn resolution(model: &Model, sample: &ScaledTimes) -> Result<(), Abstention> {
    timer(model.cheapest(), sample.tick)?;
    require(model.noise.variance(1).sqrt() < 0.5 * model.mean_cost(), "smooth", blurred)?;
    require(model.cheapest() >= MIN_COST_TO_BASE * model.base, "small_step", || {
        let percent = 100.0 * model.cheapest() / model.base;
        format!(
            "the smallest step in the times is {percent:.1}% of the base time, more like an extra \
             hash block or an interrupt than a rejected attempt. {NO_LOOP}"
        )
    })
}

fn blurred() -> String {
    format!(
        "a smooth density explains the times about as well as a loop does: there is no rejection \
         loop, or noise hides it. If there is one, capture more samples. {QUIETER}"
    )
}

pub(super) fn model(fit: &ScoredModel, sample: &ScaledTimes) -> Result<(), Abstention> {
    let model = &fit.model;
    timer(model.cheapest(), sample.tick)?;
    let needed = match is_sharp(model) {
        true if sample.calls() >= FEW_SAMPLES => MIN_EVIDENCE_IF_SHARP_AND_MANY,
        true if sample.calls() >= ENOUGH_SAMPLES => MIN_EVIDENCE_IF_SHARP,
        _ => MIN_EVIDENCE,
    };
    require(smooth::evidence(fit, sample) >= needed, "smooth", blurred)?;
    resolution(model, sample)?;
    let common = || model.exits.iter().filter(|exit| exit.share >= RARE).map(|exit| exit.cost);
    let unlike = common().any(|cost| common().any(|other| cost > UNLIKE_COSTS * other));
    require(!unlike || sample.calls() >= FEW_SAMPLES, "rival", || {
        format!(
            "one step in the times is about twice another or more, and so few samples \
             cannot tell a dear rejection from two cheap ones. Capture {FEW_SAMPLES} or \
             more"
        )
    })?;
    let one_rejection = OneRejection::new(model, sample);
    let vouched = |which: usize| {
        model.exits[which].share < RARE || one_rejection.scarcity(which) >= REJECTING_P
    };
    require((0..model.exits.len()).all(vouched), "not_geometric", || {
        "the best fit needs a step that is hardly ever seen alone, so it is not the cost of \
         an attempt. Time one kind of call, with interrupts off"
            .into()
    })?;
    require(model.cheapest() >= MIN_COST_TO_MEAN * model.mean_cost(), "small_step", || {
        let percent = 100.0 * model.cheapest() / model.mean_cost();
        format!(
            "one step in the times is only {percent:.0}% of the usual one, and may be an interrupt \
             or a second kind of call. Time one kind of call, with interrupts off"
        )
    })
}

/// A small sample may hold only one call that was accepted at once, and take it for an outlier.
pub(super) fn base(model: &Model, shortest: f64, n: usize) -> Result<(), Abstention> {
    require(n >= ENOUGH_SAMPLES || shortest > model.base - model.cheapest() / 2.0, "rival", || {
        format!(
            "the shortest time lies well below the lowest cluster, so every count may be \
             too low. Capture {ENOUGH_SAMPLES} samples or more"
        )
    })
}
