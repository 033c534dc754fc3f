//! What a recovery returns.

use super::assignment::Assignments;
use super::information::{FisherInformation, Gradient};
use super::model::Model;
use crate::stats::{Estimate, Interval, dist};

/// One way for an attempt to be rejected.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Exit {
    /// The time that each such rejection adds.
    pub cost: Estimate,
    /// Its share of all rejections.
    pub share: Estimate,
}

/// A rejection loop fitted to times. Every time in it is in their unit.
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
    /// Each sample's most probable site among those with its count.
    pub fitted: Vec<f64>,
    /// The root mean square of time minus site, without the outliers and the first call. Each
    /// time is weighted over all the sites it may belong to, so that crowded sites do not
    /// flatter it.
    pub residual_sd: f64,
    /// How many samples, the first call aside, more likely than not belong to no site.
    pub outliers: usize,
    /// Reasons to trust the counts less than their probabilities say.
    pub cautions: Vec<String>,
    /// Times in the model are multiples of `scale`.
    pub(crate) model: Model,
    pub(crate) scale: f64,
    pub(crate) information: FisherInformation,
    /// The standard error of ln(E\[k\] − 1).
    pub(crate) log_rejections_se: f64,
}

impl ExitFit {
    pub(super) fn new(
        model: Model,
        information: FisherInformation,
        scale: f64,
        assignments: Assignments,
        cautions: Vec<String>,
        confidence: f64,
    ) -> Self {
        let (n, totals) = (assignments.size(), assignments.totals);
        let tail = (1.0 - confidence) / 2.0;
        let critical = dist::t_isf(tail, residual_dof(assignments.iterations.len(), &model));
        let time = |value: f64, gradient: Gradient| {
            let half_width = critical * information.standard_error(&gradient);
            Estimate {
                value: value * scale,
                ci: Interval::around(value * scale, half_width * scale),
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

        // A geometric count has variance μ(μ − 1). Doubt about each count takes from what it tells.
        let mean = assignments.mean_iterations();
        let variance = mean * (mean - 1.0);
        let told = (variance - totals.variance / n).max(variance / 10.0);
        // Some delays land on a site and are counted as rejections, however large the sample.
        let per_delay = 1.5 + 0.5 * model.outliers.distance() / model.mean_cost();
        let unseen = per_delay * totals.outliers as f64 / n / (mean - 1.0);
        let log_rejections_se = (mean / (n * told).sqrt()).hypot(unseen);
        let half_width = dist::normal_isf(tail) * log_rejections_se;
        let ci = Interval::around((mean - 1.0).ln(), half_width).map(|log| 1.0 + log.exp());
        Self {
            base: time(model.base, Gradient::new(&model, 1.0, |_, _| (0.0, 0.0))),
            exits: (0..model.exits.len()).map(exit).collect(),
            mean_iterations: Estimate { value: mean, ci },
            iterations: assignments.iterations,
            probability: assignments.probability,
            fitted: assignments.fitted,
            residual_sd: (totals.squared_residuals / totals.inliers as f64).sqrt() * scale,
            outliers: totals.outliers,
            cautions,
            model,
            scale,
            information,
            log_rejections_se,
        }
    }

    /// The degrees of freedom of the costs' standard errors.
    pub(crate) fn dof(&self) -> f64 {
        residual_dof(self.iterations.len(), &self.model)
    }
}

/// The noise has a shape as well as a size, and any one cost rests on only part of the sample.
fn residual_dof(n: usize, model: &Model) -> f64 {
    (n.saturating_sub(model.exits.len() + 2) as f64 / 4.0).max(2.0)
}
