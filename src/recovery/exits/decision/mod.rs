//! Whether to answer. A wrong count is worse than none.
//!
//! There are three grounds to abstain: a rival explains the times as well; the times do not look
//! like draws from the model; or the expected error is too large. An abstention's `check` says
//! which rival, or which departure.

pub(crate) mod cautions;
pub(crate) mod loopless;
pub(crate) mod order;
pub(crate) mod rivals;
mod slow_spell;
pub(crate) mod thresholds;

use self::loopless::{Loopless, LooplessLead};
use self::thresholds::*;
use super::estimate::assignment::{Assignment, long_delays};
use super::search::BestModel;
use crate::recovery::Abstention;
use crate::stats::{dist, is_sorted};

const QUIETER: &str =
    "Time it on a quieter machine or with interrupts off, or count the attempts in the code";
const NO_LOOP: &str = "Recovery applies only to an operation that repeats until it succeeds, such \
                       as ML-DSA signing with a new message each time";

fn require(
    holds: bool,
    check: &'static str,
    reason: impl FnOnce() -> String,
) -> Result<(), Abstention> {
    if holds { Ok(()) } else { Err(Abstention::new(check, reason())) }
}

pub(crate) fn input(times: &[f64], confidence: f64) -> Result<(), Abstention> {
    require(confidence > 0.0 && confidence < 1.0, "input", || {
        format!("the confidence is {confidence}. Give one between 0 and 1")
    })?;
    require(times.iter().all(|time| (0.0..f64::INFINITY).contains(time)), "input", || {
        "some times are negative or not finite. Remove them".into()
    })
}

pub(crate) fn enough(n: usize) -> Result<(), Abstention> {
    require(n >= MIN_SAMPLES, "few_samples", || {
        format!(
            "n = {n} is too few. Capture at least {MIN_SAMPLES} samples, and {ENOUGH_SAMPLES} if you can"
        )
    })
}

/// `low` and `high` take in most of the times, so any loop has a rejection between them.
pub(crate) fn spread(low: f64, high: f64, tick: f64) -> Result<(), Abstention> {
    require(high - low > (MIN_COST_TO_BASE * low).max(f64::MIN_POSITIVE), "no_loop", || {
        format!(
            "most times lie within {:.0}% of each other, which leaves no room for a rejected \
             attempt. {NO_LOOP}",
            100.0 * MIN_COST_TO_BASE
        )
    })?;
    timer(high - low, tick)
}

pub(crate) fn no_clusters() -> Abstention {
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

pub(crate) fn decide(best: &BestModel, times: &[f64]) -> Result<(), Abstention> {
    no_rival_without_a_loop(best)?;
    fits(best, times)?;
    require(best.rival_error <= MAX_ERROR, "rival", || {
        "two models fit about equally well and give different counts. Check that the series holds \
         one kind of call, and capture more samples"
            .into()
    })?;
    enough_for_the_noise(best)?;
    no_slow_spell(best, times)?;
    let error = expected_error(best);
    require(error <= MAX_ERROR, "ambiguous", || {
        format!(
            "the clusters overlap so far that E[k] is uncertain by {:.1}%, and at most {:.1}% is \
             allowed. {QUIETER}",
            100.0 * error,
            100.0 * MAX_ERROR
        )
    })
}

/// A second kind of call passes for more rejections where its extra time is a sum of costs, to
/// within the noise. No fit can find such a rival, so the sample must make it unlikely. The chance
/// of so close a match falls as 1/(sharpness · √n), and the chance that the counts then hide it
/// about as 1/n. The thresholds were set by simulation.
fn enough_for_the_noise(best: &BestModel) -> Result<(), Abstention> {
    let sharpness = best.fit.model.sharpness();
    let needed = 100.0 * (SHARP_ENOUGH / sharpness).powf(SHARPNESS_DECAY.recip());
    require(best.sample.size >= needed, "few_samples", || {
        format!(
            "the noise is {:.0}% of a rejection, so {} calls are too few to tell attempts from a \
             second kind of call, such as a longer message. Capture {} or more",
            100.0 / sharpness,
            best.calls.len(),
            100.0 * (needed / 100.0 + 0.5).ceil()
        )
    })
}

/// Only a fit at one speed can have missed a spell, and sorted times show none.
fn no_slow_spell(best: &BestModel, times: &[f64]) -> Result<(), Abstention> {
    if best.fit.model.speed.is_some() || is_sorted(times.iter().copied()) {
        return Ok(());
    }
    let excess = slow_spell::expected_excess(best, times);
    require(excess <= MAX_ERROR, "unsteady", || {
        format!(
            "some calls in a row may have run slower, in a spell too short to follow, and counting \
             them would raise E[k] by about {:.0}%. Capture more samples. {QUIETER}",
            100.0 * excess
        )
    })
}

fn no_rival_without_a_loop(best: &BestModel) -> Result<(), Abstention> {
    let (model, LooplessLead { rival, nats: lead, .. }) = (&best.fit.model, best.loopless);
    // The timer's ticks are one such rival, and steps too small to be attempts another.
    timer(model.cheapest(), best.sample.timer.tick)?;
    let (check, what) = match rival {
        Loopless::Smooth => ("smooth", "a smooth density explains".into()),
        Loopless::FixedTimes(count) => ("no_loop", format!("{count} fixed times explain")),
        Loopless::Interrupts => ("no_loop", "a Poisson count of interrupts explains".into()),
    };
    require(lead >= rival.lead_needed(), check, || {
        format!(
            "{what} the times about as well as a loop does: there is no rejection loop, or noise \
             hides it. If there is one, capture more samples. {QUIETER}"
        )
    })?;
    let (of_base, of_mean) = (model.cheapest() / model.base, model.cheapest() / model.mean_cost());
    require(of_base.abs() >= MIN_COST_TO_BASE && of_mean >= MIN_COST_TO_MEAN, "small_step", || {
        format!(
            "the smallest step in the times is {:.1}% of the base time and {:.0}% of the mean \
             step, more like an extra hash block or an interrupt than a rejected attempt. {NO_LOOP}",
            100.0 * of_base,
            100.0 * of_mean
        )
    })
}

fn fits(best: &BestModel, times: &[f64]) -> Result<(), Abstention> {
    let (long, n) = (long_delays(&best.fit.model, &best.calls), best.calls.len() as f64);
    let most = MAX_LONG_DELAYS[usize::from(best.fit.model.speed.is_some())];
    require(long <= most * n, "outliers", || {
        format!(
            "about {long:.0} of the {n} times fit no sum of exit costs, and at most {:.0}% may. \
             Check that the series holds one kind of call. {QUIETER}",
            100.0 * most
        )
    })?;
    let correlation = order::count_correlation(&best.calls, REJECTING_P);
    let is_steady = correlation <= MAX_CORRELATION || is_sorted(times.iter().copied());
    require(is_steady, "unsteady", || {
        "the short times gather in some parts of the run, and no change of speed explains it, as \
         if runs of different code had been joined. Recover each part by itself"
            .into()
    })?;
    let (divergence, p) = divergence(best);
    require(p >= REJECTING_P || divergence <= MAX_DIVERGENCE, "not_geometric", || {
        format!(
            "the counts are far from geometric (p < {REJECTING_P}), so the attempts are not \
             independent tries at one test. Check that every call has its own message or fresh \
             randomness"
        )
    })
}

/// The G-test of the calls at each site against the model's prior, with the sites in order of time
/// pooled into about √n bins. Gives the divergence in nats a call, less its mean by chance, and p.
pub(crate) fn divergence(best: &BestModel) -> (f64, f64) {
    let (fit, n) = (&best.fit, best.sample.size);
    let responsibilities = fit.responsibilities(&best.sample);
    let mut bins = vec![(0.0, 0.0)];
    for &(_, layer, site) in &fit.ascending {
        let (layer, calls) = (&fit.layers[layer], responsibilities[layer][site].calls());
        let exposure = fit.calls_made().map_or(n, |_| fit.calls_seen_at(layer, site));
        let (seen, expected) = bins.last_mut().expect("there is a bin");
        *seen += calls;
        *expected += exposure * layer.weight * layer.sites[site].share;
        if *expected >= n.sqrt() {
            bins.push((0.0, 0.0));
        }
    }
    let term = |&(seen, expected): &(f64, f64)| match seen > 0.0 {
        true => seen * (seen / expected).ln() - seen + expected,
        false => expected,
    };
    let (nats, dof) = (bins.iter().map(term).sum::<f64>(), (bins.len() - 1) as f64);
    ((nats - dof / 2.0) / n, dist::chi2_sf(2.0 * nats, dof.max(1.0)))
}

/// The standard error of the mean count, as a share of it. The errors of single counts are
/// independent if the model is right. As it never quite is, a part of them is taken to be shared.
/// That part grows as the sites fade, since only they can show that the model is wrong.
///
/// On a host, a delayed call's count is drawn from the loop's own, so those errors are not shared.
/// On a board they are, since it is not known how the chance of a delay depends on the count.
pub(crate) fn expected_error(BestModel { calls, loopless, fit, .. }: &BestModel) -> f64 {
    let sum = |of: &dyn Fn(&Assignment) -> f64| calls.iter().map(of).sum::<f64>();
    let share = (SHARED_ERROR * CLEAR_CONTRAST / loopless.contrast).clamp(SHARED_ERROR, 1.0);
    let independent = |call: &Assignment| match fit.model.speed {
        Some(_) => call.posterior.delayed_or_paused.min(1.0),
        None => 0.0,
    };
    let shared = share * sum(&|call| call.posterior.deviation * (1.0 - independent(call)));
    sum(&|call| call.posterior.variance).sqrt().hypot(shared)
        / sum(&|call| 1.0 + call.posterior.mean)
}
