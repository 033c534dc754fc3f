//! Each sample's count under a fitted model.

use rayon::prelude::*;

use super::model::{Kernel, Model};
use super::outliers::Outliers;
use super::scaled_times::{ScaledTimes, scaled};
use super::sites::{Site, SiteLayer};

/// Samples that one thread counts at a time. Fixed, so that sums do not depend on the threads.
const BLOCK: usize = 1024;
/// The prior probability that the first call is delayed.
const COLD_START: f64 = 0.5;

/// Every sample's count, in input order.
pub(super) struct Assignments {
    pub iterations: Vec<u32>,
    pub probability: Vec<f64>,
    /// In the unit of the times.
    pub fitted: Vec<f64>,
    pub totals: Totals,
}

/// Sums over the samples.
#[derive(Clone, Copy, Default)]
pub(super) struct Totals {
    /// Of the posterior mean and variance of the number of rejections.
    pub rejections: f64,
    pub variance: f64,
    /// The first call is in none of these three.
    pub inliers: usize,
    pub outliers: usize,
    pub squared_residuals: f64,
}

impl Totals {
    fn plus(self, other: Self) -> Self {
        Self {
            rejections: self.rejections + other.rejections,
            variance: self.variance + other.variance,
            inliers: self.inliers + other.inliers,
            outliers: self.outliers + other.outliers,
            squared_residuals: self.squared_residuals + other.squared_residuals,
        }
    }
}

impl Assignments {
    pub fn new(
        model: &Model,
        layers: &[SiteLayer],
        sample: &ScaledTimes,
        times: &[f64],
        scale: f64,
    ) -> Self {
        let labeller = Labeller::new(model, layers, sample);
        // Delays that land on a site go unseen, so allow for more of them than were fitted.
        let unseen = 1.5 * (model.outliers.seen(sample.size()) / sample.size()).sqrt();
        let outliers = model.outliers.plus(unseen);
        let n = times.len();
        let (mut iterations, mut probability, mut fitted) =
            (vec![0; n], vec![0.0; n], vec![0.0; n]);
        let blocks = (iterations.par_chunks_mut(BLOCK).zip(probability.par_chunks_mut(BLOCK)))
            .zip(fitted.par_chunks_mut(BLOCK).zip(times.par_chunks(BLOCK)));
        let totals: Vec<Totals> = (blocks.enumerate())
            .map(|(block, ((iterations, probability), (fitted, times)))| {
                let (mut totals, mut work) = (Totals::default(), Vec::new());
                for (i, &time) in times.iter().enumerate() {
                    let first = block == 0 && i == 0;
                    let prior = if first { outliers.plus(COLD_START) } else { outliers };
                    let assignment = labeller.assignment(scaled(time, scale), &prior, &mut work);
                    (iterations[i], probability[i]) =
                        (assignment.rejections + 1, assignment.probability);
                    fitted[i] = assignment.site * scale;
                    totals.rejections += assignment.mean;
                    totals.variance += assignment.variance;
                    if !first && assignment.outlier {
                        totals.outliers += 1;
                    } else if !first {
                        totals.inliers += 1;
                        totals.squared_residuals += assignment.square;
                    }
                }
                totals
            })
            .collect();
        let totals = totals.into_iter().fold(Totals::default(), Totals::plus);
        Self { iterations, probability, fitted, totals }
    }

    pub fn size(&self) -> f64 {
        self.iterations.len() as f64
    }

    pub fn mean_iterations(&self) -> f64 {
        1.0 + self.totals.rejections / self.size()
    }
}

/// What the model makes of one time.
#[derive(Clone, Copy, Debug)]
struct Assignment {
    /// The most probable number of rejections, and its probability.
    rejections: u32,
    probability: f64,
    /// The most probable site with that many.
    site: f64,
    /// The posterior mean and variance of the number of rejections.
    mean: f64,
    variance: f64,
    /// The squared residual, averaged over the sites that the time may belong to.
    square: f64,
    /// More likely than not, the time belongs to no site.
    outlier: bool,
}

struct Labeller<'a> {
    layers: &'a [SiteLayer],
    sample: &'a ScaledTimes,
    /// The usual length of a delay.
    delay: f64,
    /// Each layer as one blur: where a time falls if one of its attempts took an unknown exit.
    blurs: Vec<(f64, Kernel)>,
}

impl<'a> Labeller<'a> {
    fn new(model: &Model, layers: &'a [SiteLayer], sample: &'a ScaledTimes) -> Self {
        let (mean_cost, cost_variance) = (model.mean_cost(), model.cost_variance());
        let blur = |layer: &SiteLayer| {
            let m = layer.rejections as f64;
            let centre = model.base + m * mean_cost;
            let variance = layer.noise + m * cost_variance + (0.25 * mean_cost).powi(2);
            // More rejections give more chances to take one.
            (centre, Kernel::new(centre, variance, 0.3 + m / model.mean_rejections()))
        };
        let delay = 2.0 * mean_cost + 2.0 * model.outliers.distance();
        Self { layers, sample, delay, blurs: layers.iter().map(blur).collect() }
    }

    /// `posterior` is work space.
    fn assignment(&self, time: f64, outliers: &Outliers, posterior: &mut Vec<f64>) -> Assignment {
        let (mut on_sites, mut squares) = (0.0, 0.0);
        let inlier_share = 1.0 - outliers.share();
        posterior.clear();
        posterior.extend(self.layers.iter().map(|layer| {
            let mut sum = 0.0;
            for (_, site) in layer.near(time) {
                let density = inlier_share * layer.kernel(site).at(time).0;
                sum += density;
                squares += density * (time - site.time).powi(2);
            }
            on_sites += sum;
            sum
        }));
        let as_outlier = outliers.density(&self.sample.shapes_at(time));
        let total = on_sites + as_outlier;
        let count = posterior.len();
        posterior.extend((0..count).map(|m| self.delayed_density(m, time)));
        let (posterior, delayed) = posterior.split_at_mut(count);

        let (mut best, mut mean, mut second) = (0, 0.0, 0.0);
        let (per_delayed, per_total) = (as_outlier / delayed.iter().sum::<f64>(), 1.0 / total);
        for m in 0..count {
            posterior[m] = (posterior[m] + per_delayed * delayed[m]) * per_total;
            mean += posterior[m] * m as f64;
            second += posterior[m] * (m * m) as f64;
            if posterior[m] > posterior[best] {
                best = m;
            }
        }
        Assignment {
            rejections: best as u32,
            probability: posterior[best].min(1.0),
            site: likeliest_site(&self.layers[best], time),
            mean,
            variance: (second - mean * mean).max(0.0),
            square: if on_sites > 0.0 { squares / on_sites } else { 0.0 },
            outlier: as_outlier > on_sites,
        }
    }

    /// How an outlier with `m` rejections comes to be at `time`: by an unknown exit, or by a
    /// delay of any length.
    fn delayed_density(&self, m: usize, time: f64) -> f64 {
        let (centre, blur) = self.blurs[m];
        let (delay, usual) = (time - centre, self.delay);
        let delayed = if delay > 0.0 { usual / (usual + delay).powi(2) } else { 0.0 };
        self.layers[m].weight * (blur.at(time).0 + delayed)
    }
}

fn likeliest_site(layer: &SiteLayer, time: f64) -> f64 {
    let likeliest = |sites: &mut dyn Iterator<Item = &Site>| {
        let densities = sites.map(|site| (layer.kernel(site).at(time).0, site.time));
        densities.max_by(|a, b| a.0.total_cmp(&b.0)).map(|best| best.1)
    };
    likeliest(&mut layer.near(time).map(|near| near.1))
        .or_else(|| likeliest(&mut layer.sites.iter()))
        .unwrap_or(time)
}
