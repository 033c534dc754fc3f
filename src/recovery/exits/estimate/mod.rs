//! What a recovery returns.

pub(crate) mod assignment;
pub(crate) mod hidden_delays;
pub(crate) mod information;
pub(crate) mod posterior;

use self::assignment::{Assignment, long_delays};
use self::information::{FisherInformation, Gradient};
use super::decision::cautions;
use super::decision::expected_error;
use super::machine::observed::MachineSeen;
use super::machine::time_slices::Wait;
use super::model::sample::fine_layers;
use super::model::{Model, Noise};
use super::search::BestModel;
use crate::stats::{Estimate, Interval, Moments, dist, quantile, sorted};

/// One way for an attempt to be rejected.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Exit {
    /// The time that each such rejection adds.
    pub cost: Estimate,
    /// Its share of all rejections.
    pub share: Estimate,
}

/// A rejection loop fitted to times. Every time in it is in their unit, and the costs are those at
/// the run's median speed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ExitFit {
    /// The time of a call whose first attempt is accepted.
    pub base: Estimate,
    /// By ascending cost. Exits closer together than the noise appear as one.
    pub exits: Vec<Exit>,
    /// E\[k\], the mean number of attempts a call. The value averages each sample's posterior
    /// mean, so it can differ a little from the mean of [`iterations`](Self::iterations). The
    /// interval is for the loop, not for this sample.
    pub mean_iterations: Estimate,
    /// Each sample's most probable number of attempts, in input order.
    pub iterations: Vec<u32>,
    /// The posterior probability of each of those counts.
    pub probability: Vec<f64>,
    /// Each sample's most probable site among those with its count, at the speed of that call.
    pub fitted: Vec<f64>,
    /// For each sample, how many times as long calls took then as at the run's median speed.
    /// `None` where one speed explains the times best.
    pub slowdown: Option<Vec<f64>>,
    /// The root mean square of time minus site, without the outliers and the first call. Each
    /// time is weighted over all the sites it may belong to, so that crowded sites do not
    /// make it too small.
    pub residual_sd: f64,
    /// How many samples, the first call aside, more likely than not belong to no site.
    pub outliers: usize,
    /// Reasons to trust the counts less than their probabilities say.
    pub cautions: Vec<String>,
    /// Times in the model are multiples of `scale`.
    pub(crate) model: Model,
    pub(crate) scale: f64,
    pub(crate) machine: MachineSeen,
    pub(crate) information: FisherInformation,
    /// The standard error of ln(E\[k\] − 1).
    pub(crate) log_rejections_se: f64,
}

impl ExitFit {
    pub(crate) fn new(
        best: BestModel,
        times: &[f64],
        scale: f64,
        (confidence, seed): (f64, u64),
    ) -> Self {
        let (cautions, (mean, log_rejections_se)) =
            (cautions::of(&best, times), rate(&best, times));
        let BestModel { fit, sample, calls, .. } = best;
        let each = |of: fn(&Assignment) -> f64| Vec::from_iter(calls.iter().map(of));
        let median_of = |of| quantile::nearest_rank(&sorted(&each(of)), 0.5);
        let (median, speed_variance) = match fit.model.speed {
            Some(_) => (median_of(|call| call.slowdown), median_of(|call| call.speed_variance)),
            None => (1.0, 0.0),
        };
        let slowdowns = calls.iter().map(|call| call.slowdown / median);
        let slowdown = fit.model.speed.as_ref().map(|_| Vec::from_iter(slowdowns));
        // Speeds and pauses are kept call by call from here on.
        let model = Model { speed: None, ..fit.model.with_pauses(Vec::new()).slowed(median) };

        // What is not known of a call's speed blurs the sites as noise does.
        let noise = model.noise.plus(Noise::relative(&model, speed_variance.max(0.0).sqrt()));
        let blurred = Model { noise, ..model.clone() };
        let layers = fine_layers(&blurred, 1, f64::INFINITY);
        let on_sites = sample.size * Moments::of(&each(|call| 1.0 - call.posterior.delayed)).mean;
        let information = FisherInformation::new(&blurred, &layers, on_sites, seed);
        let tail = (1.0 - confidence) / 2.0;
        let critical = dist::t_isf(tail, residual_dof(calls.len(), &model));
        let time = |value: f64, gradient: Gradient| {
            let half_width = critical * information.standard_error(&gradient);
            Estimate {
                value: value * scale,
                ci: Interval::around(value * scale, half_width * scale).not_below_zero(),
            }
        };
        let exit = |index: usize| {
            let exit = model.exits[index];
            let log_share = Gradient::log_share(&model, index);
            let share = match model.exits.len() {
                1 => Interval::new(1.0, 1.0),
                _ => {
                    let logit_se = information.standard_error(&log_share) / (1.0 - exit.share);
                    Interval::around((exit.share / (1.0 - exit.share)).ln(), critical * logit_se)
                        .map(|logit| 1.0 / (1.0 + (-logit).exp()))
                }
            };
            Exit {
                cost: time(
                    exit.cost,
                    Gradient::new(&model, 0.0, |which, _| (f64::from(which == index), 0.0)),
                ),
                share: Estimate { value: exit.share, ci: share },
            }
        };

        let half_width = dist::normal_isf(tail) * log_rejections_se;
        let ci = Interval::around((mean - 1.0).ln(), half_width).map(|log| 1.0 + log.exp());

        let inliers = calls[1..].iter().filter(|call| call.posterior.delayed <= 0.5);
        let squares =
            Vec::from_iter(inliers.map(|call| call.posterior.square * call.slowdown.powi(2)));
        let delays = calls
            .iter()
            .map(|call| (call.posterior.delayed_or_paused, call.posterior.delay * median * scale));
        Self {
            base: time(model.base, Gradient::new(&model, 1.0, |_, _| (0.0, 0.0))),
            exits: (0..model.exits.len()).map(exit).collect(),
            mean_iterations: Estimate { value: mean, ci },
            iterations: calls.iter().map(|call| call.posterior.rejections as u32 + 1).collect(),
            probability: each(|call| call.posterior.probability),
            fitted: calls.iter().map(|call| call.fitted * scale).collect(),
            machine: MachineSeen::new(
                slowdown.clone().unwrap_or_default(),
                delays.collect(),
                fit.model.by_length(),
            ),
            slowdown,
            residual_sd: Moments::of(&squares).mean.sqrt() * scale,
            outliers: calls.len() - 1 - squares.len(),
            cautions,
            model,
            scale,
            information,
            log_rejections_se,
        }
    }

    /// The same fit, for calls that also waited for time slices. `waits` are in scaled time.
    pub(crate) fn with_waits(mut self, waits: &[Wait]) -> Self {
        for (at, wait) in waits.iter().enumerate() {
            self.fitted[at] += wait.time * self.scale;
            self.probability[at] *= wait.probability;
        }
        self.machine.add_time_slices(waits.iter().map(|wait| wait.time * self.scale));
        let waited = waits.iter().filter(|wait| wait.time > 0.0).count();
        self.cautions.push(format!(
            "about {waited} of the {} calls waited for a scheduler's time slice. Those waits are not \
             counted as attempts",
            waits.len()
        ));
        self
    }

    /// The degrees of freedom of the costs' standard errors.
    pub(crate) fn dof(&self) -> f64 {
        residual_dof(self.iterations.len(), &self.model)
    }
}

/// E\[k\], and the standard error of ln(E\[k\] − 1).
fn rate(best @ BestModel { fit, sample, calls, .. }: &BestModel, times: &[f64]) -> (f64, f64) {
    let whole = calls.iter().zip(times).filter(|call| sample.timer.is_before_cutoff(*call.1));
    let rejections = Moments::of(&Vec::from_iter(whole.map(|call| call.0.posterior.mean)));
    // A geometric count has variance μ(μ − 1). The posterior variance of each count is missing
    // information (Louis). Under a cutoff, only the spread of the counts seen is information.
    let (mean, information) = match sample.timer.cutoff {
        None => {
            let (mean, n) = (1.0 + rejections.mean, calls.len() as f64);
            let uncertainty: f64 = calls.iter().map(|call| call.posterior.variance).sum();
            (mean, n * mean * (mean - 1.0) - uncertainty)
        }
        Some(_) => (1.0 / fit.model.acceptance, rejections.squares()),
    };
    let delayed = long_delays(&fit.model, calls) / calls.len() as f64;
    let miscounted = (expected_error(best) * mean)
        .hypot(hidden_delays::standard_error(fit, sample))
        .hypot(hidden_delays::exposure_error(&fit.model, delayed));
    (mean, (mean / information.max(1.0).sqrt()).hypot(miscounted / (mean - 1.0)))
}

/// The noise has a shape as well as a size, and any one cost rests on only part of the sample.
fn residual_dof(n: usize, model: &Model) -> f64 {
    (n.saturating_sub(model.exits.len() + 2) as f64 / 4.0).max(2.0)
}
