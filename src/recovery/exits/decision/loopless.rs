//! The best explanation of the times that has no rejection loop.
//!
//! One rival is the fitted model with a Poisson count of steps, as interrupts have. The others are
//! mixtures of a few fixed times and a smooth density, gamma or lognormal. Each is given the
//! loop's own speed and delays, and pays for its parameters as the loop does.

use std::f64::consts::TAU;

use super::thresholds::{MIN_LEAD, MIN_LEAD_OVER_INTERRUPTS};
use crate::parallel;
use crate::recovery::exits::model::likelihood::{ScoredModel, occam_penalty};
use crate::recovery::exits::model::sample::FitSample;
use crate::recovery::exits::model::{CountLaw, Kernel, Model};
use crate::recovery::exits::search::local::fit_and_prune;
use crate::stats::dist::ln_gamma;

const MAX_FIXED_TIMES: usize = 5;
const EM_STEPS: usize = 8;
/// The least variance of ln x in a smooth density. Anything narrower is a fixed time.
const NARROWEST: f64 = 0.01;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Loopless {
    /// A smooth density, above a floor or not.
    Smooth,
    /// This many fixed times.
    FixedTimes(usize),
    Interrupts,
}

impl Loopless {
    pub fn lead_needed(self) -> f64 {
        if self == Self::Interrupts { MIN_LEAD_OVER_INTERRUPTS } else { MIN_LEAD }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct LooplessLead {
    /// The closest rival, and the loop's lead over it in nats.
    pub rival: Loopless,
    pub nats: f64,
    /// How far the sites stand out: the lead over a smooth density alone, in nats a call.
    pub contrast: f64,
}

pub(crate) fn best_rival(fit: &ScoredModel, sample: &FitSample) -> LooplessLead {
    let interrupts = || {
        let poisson = Model { law: CountLaw::Poisson, ..fit.model.clone() };
        let starts = [poisson.with_pauses(Vec::new()), poisson];
        let starts = starts.into_iter().take(1 + fit.model.pauses.len());
        let scores =
            starts.map(|start| fit_and_prune(start, sample, fit.score() - MIN_LEAD).score());
        (Loopless::Interrupts, scores.fold(f64::NEG_INFINITY, f64::max))
    };
    let (a, (b, contrast)) = parallel::join(interrupts, || best_mixture(fit, sample));
    let (rival, score) = if a.1 + a.0.lead_needed() > b.1 + b.0.lead_needed() { a } else { b };
    LooplessLead { rival, nats: fit.score() - score, contrast }
}

#[derive(Clone, Copy)]
struct FixedTime {
    centre: f64,
    variance: f64,
    share: f64,
}

/// ln density = `constant` + a·ln x + b·(ln x)² + c·x, at x above `origin`. Without b it is a gamma
/// density, and without c a lognormal one.
#[derive(Clone, Copy)]
struct SmoothDensity {
    origin: f64,
    is_gamma: bool,
    constant: f64,
    coefficients: [f64; 3],
}

impl SmoothDensity {
    /// From the means of ln x, (ln x)² and x.
    fn fitted(origin: f64, is_gamma: bool, [log, log_square, mean]: [f64; 3]) -> Self {
        let (constant, coefficients) = if is_gamma {
            // Within 1.5% of the maximum-likelihood shape.
            let s = (mean.ln() - log).max(NARROWEST / 2.0);
            let shape = (3.0 - s + ((s - 3.0).powi(2) + 24.0 * s).sqrt()) / (12.0 * s);
            (shape * (shape / mean).ln() - ln_gamma(shape), [shape - 1.0, 0.0, -shape / mean])
        } else {
            let variance = (log_square - log * log).max(NARROWEST);
            let constant = -0.5 * ((TAU * variance).ln() + log * log / variance);
            (constant, [log / variance - 1.0, -0.5 / variance, 0.0])
        };
        Self { origin, is_gamma, constant, coefficients }
    }

    /// The density at `time`, and its ln x, (ln x)² and x. It is flat over the first `blur`.
    fn at(&self, time: f64, blur: f64) -> (f64, [f64; 3]) {
        let x = time - self.origin;
        if x <= 0.0 {
            return (0.0, [0.0; 3]);
        }
        let x = x.max(blur);
        let (log, [a, b, c]) = (x.ln(), self.coefficients);
        ((self.constant + log * (a + b * log) + c * x).exp(), [log, log * log, x])
    }
}

#[derive(Clone)]
struct Mixture {
    peaks: Vec<FixedTime>,
    smooth: SmoothDensity,
    score: f64,
}

/// The best mixture's kind and score, and the sites' contrast.
fn best_mixture(fit: &ScoredModel, sample: &FitSample) -> ((Loopless, f64), f64) {
    let model = &fit.model;
    let mut peaks = Vec::new();
    for (layer, shares) in fit.layers.iter().zip(fit.responsibilities(sample)) {
        peaks.extend(layer.sites.iter().zip(shares).map(|(site, share)| FixedTime {
            centre: site.time,
            variance: layer.variance(site),
            share: 0.9 * share.on_site / sample.size,
        }));
    }
    // The base first, and then the most crowded.
    peaks[1..].sort_by(|a, b| b.share.total_cmp(&a.share));

    let mean = model.mean_time();
    let start = |count: usize, origin: f64, is_gamma: bool| {
        // The moments of an exponential density.
        let (x, log) = (mean - origin, (mean - origin).ln() - 0.577);
        let smooth = SmoothDensity::fitted(origin, is_gamma, [log, log * log + 1.645, x]);
        fit_mixture(Mixture { peaks: peaks[..count].to_vec(), smooth, score: 0.0 }, fit, sample)
    };
    let lowest = model.base - 3.0 * model.noise.variance(0).sqrt();
    let origins =
        [(0, 0.0), (0, lowest), (1, model.base), (1, model.base + model.cheapest() / 2.0)];
    let smooth = origins
        .into_iter()
        .flat_map(|(count, origin)| [true, false].map(|is_gamma| start(count, origin, is_gamma)));
    let better = |a: Mixture, b: Mixture| if b.score > a.score { b } else { a };
    let smooth = smooth.reduce(better).expect("there are origins");
    let contrast = (fit.score() - smooth.score) / sample.size;
    let SmoothDensity { origin, is_gamma, .. } = smooth.smooth;
    let more = (2..=MAX_FIXED_TIMES.min(peaks.len())).map(|count| start(count, origin, is_gamma));
    let best = more.fold(smooth, better);
    let is_stepped = best.peaks.iter().skip(1).map(|peak| peak.share).sum::<f64>()
        > 1.0 - best.peaks.iter().map(|peak| peak.share).sum::<f64>();
    let kind = if is_stepped { Loopless::FixedTimes(best.peaks.len()) } else { Loopless::Smooth };
    ((kind, best.score), contrast)
}

/// Fits the mixture by EM. The density of delayed calls stays as the loop has it.
fn fit_mixture(mut mixture: Mixture, fit: &ScoredModel, sample: &FitSample) -> Mixture {
    let (model, times, n) = (&fit.model, sample.times(), sample.size);
    let off_site =
        fit.layers.iter().zip(&fit.splits).map(|(layer, s)| layer.weight * (1.0 - s.on_site));
    let on_site = 1.0 - off_site.sum::<f64>();
    // No part may be sharper than the loop's noise there, or it would gain from ties.
    let least = |time: f64| {
        model.noise.0[0] + model.noise.growth((time - model.base).max(0.0) / model.mean_cost())
    };
    let mut speed = model.speed.clone();
    for _ in 0..EM_STEPS {
        let Mixture { peaks, smooth, score } = &mut mixture;
        let smooth_share = on_site * (1.0 - peaks.iter().map(|peak| peak.share).sum::<f64>());
        let kernels = peaks.iter().map(|l| Kernel::new(l.centre, l.variance, on_site * l.share));
        let kernels = Vec::from_iter(kernels);
        let terms = Vec::from_iter(times.iter().map(|&time| smooth.at(time, least(time).sqrt())));
        let density = (times.iter().zip(&terms).zip(&fit.off_site)).map(|((&time, term), off)| {
            off + smooth_share * term.0 + kernels.iter().map(|k| k.at(time).0).sum::<f64>()
        });
        let expectation = sample.e_step(&Vec::from_iter(density), speed.as_ref());

        // The base is free, as the loop's is. The smooth density has two parameters: ln n by the BIC.
        let occam_penalty =
            |l: &FixedTime| occam_penalty(model.mean_cost() / l.variance.sqrt(), l.share * n, n);
        let penalty = peaks.iter().skip(1).map(occam_penalty).sum::<f64>()
            + n.ln()
            + model.delays.penalty(n)
            + speed.as_ref().map_or(0.0, |chain| chain.penalty);
        *score = expectation.log_likelihood - penalty;
        speed = expectation.next_speed;

        let (mut calls, mut sums) = (1e-9, [0.0; 3]);
        for ((density, terms), weight) in terms.iter().zip(&expectation.weights) {
            let own = smooth_share * density * weight;
            calls += own;
            sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += own * term);
        }
        if calls > 2.0 {
            *smooth =
                SmoothDensity::fitted(smooth.origin, smooth.is_gamma, sums.map(|s| s / calls));
        }
        for (peak, kernel) in peaks.iter_mut().zip(&kernels) {
            let (mut own, mut powers) = (1e-9, [1e-9, 0.0, 0.0]);
            for (&time, weight) in times.iter().zip(&expectation.weights) {
                let ((density, robust_weight), residual) = (kernel.at(time), time - peak.centre);
                own += density * weight;
                let weighted = density * weight * robust_weight;
                powers = [
                    powers[0] + weighted,
                    powers[1] + weighted * residual,
                    powers[2] + weighted * residual * residual,
                ];
            }
            let shift = powers[1] / powers[0];
            let variance = ((powers[2] - shift * powers[1]) / own).max(least(peak.centre));
            *peak = FixedTime { centre: peak.centre + shift, variance, share: own };
            calls += own;
        }
        peaks.iter_mut().for_each(|peak| peak.share /= calls);
    }
    mixture
}
