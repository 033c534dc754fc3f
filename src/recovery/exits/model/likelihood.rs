//! How well a model explains a sample: the E step of expectation-maximisation (EM).

use super::sample::{Expectation, FitSample};
use super::sites::{Site, SiteLayer, layers};
use super::{Increment, Model};
use crate::recovery::exits::machine::delays::{DelaySplit, PerScale};
use crate::stats::dist::normal_cdf;

/// The prior sd of ln(cost) among the exits of a loop, since every attempt does much the same work.
const EXIT_SPREAD: f64 = 0.22;
/// The range of a pause, in rejections, over which its prior is uniform in the logarithm.
const PAUSE_RANGE: (f64, f64) = (0.5, 25.0);

#[derive(Clone, Debug)]
pub(crate) struct ScoredModel {
    pub model: Model,
    pub layers: Vec<SiteLayer>,
    pub splits: Vec<DelaySplit>,
    /// Every site, by ascending time: that time, its layer, and its index there.
    pub ascending: Vec<(f64, usize, usize)>,
    /// At each of the sample's points: the whole density, and the part that lies on no site.
    pub density: Vec<f64>,
    pub off_site: Vec<f64>,
    pub expectation: Expectation,
    /// For each cutoff, how many calls were made, those past it included.
    made: Vec<f64>,
    /// The penalty for the model's parameters, in nats.
    pub penalty: f64,
}

impl ScoredModel {
    pub fn new(model: Model, sample: &FitSample) -> Self {
        let (layers, times) = (layers(&model, &sample.rough_extent(&model)), sample.times());
        let splits = Vec::from_iter(
            layers.iter().map(|layer| model.delays.split(layer.noise, layer.length)),
        );
        let mut ascending = Vec::with_capacity(layers.iter().map(|layer| layer.sites.len()).sum());
        for layer in &layers {
            let sites = layer.sites.iter().enumerate();
            ascending.extend(sites.map(|(index, site)| (site.time, layer.rejections, index)));
        }
        ascending.sort_by(|a, b| a.0.total_cmp(&b.0));

        let strays = times.iter().map(|time| model.delays.stray_density(time - model.base));
        let mut off_site = Vec::from_iter(strays);
        let sources = ascending.iter().map(|&(time, layer, index)| {
            let weight = layers[layer].weight * layers[layer].sites[index].share;
            (time, splits[layer].delayed.map(|share| share * weight))
        });
        sample.points.spread(sources, |at, density| off_site[at] += density);
        let mut density = off_site.clone();
        for (layer, &DelaySplit { on_site, .. }) in layers.iter().zip(&splits) {
            for (index, range) in layer.windows(times) {
                let kernel = layer.kernel(&layer.sites[index]);
                for (density, &time) in density[range.clone()].iter_mut().zip(&times[range]) {
                    *density += on_site * kernel.at(time).0;
                }
            }
        }

        let mut expectation = sample.e_step(&density, model.speed.as_ref());
        // A truncated density is divided by the share of calls that end before the cutoff.
        let mut made = Vec::new();
        for &(cutoff, calls) in &expectation.cutoffs {
            let share = share_below(&layers, cutoff).max(f64::MIN_POSITIVE);
            expectation.log_likelihood -= calls * share.ln();
            made.push(calls / share);
        }
        let penalty = penalty(&model, sample.size);
        Self { model, layers, splits, ascending, density, off_site, expectation, made, penalty }
    }

    pub fn score(&self) -> f64 {
        let score = self.expectation.log_likelihood - self.penalty;
        if score.is_finite() { score } else { f64::NEG_INFINITY }
    }

    /// The expected number of calls at each point.
    pub fn calls(&self) -> impl Iterator<Item = f64> + '_ {
        self.expectation.weights.iter().zip(&self.density).map(|(weight, density)| weight * density)
    }

    /// The probability that a call at `point` lies on no site.
    pub fn off_site_share(&self, point: usize) -> f64 {
        self.off_site[point] / self.density[point]
    }

    /// How many calls were made in all, where some were lost past a cutoff.
    pub fn calls_made(&self) -> Option<f64> {
        (!self.made.is_empty()).then(|| self.made.iter().sum())
    }

    /// How many of those would end before the cutoff if all lay on one site.
    pub fn calls_seen_at(&self, layer: &SiteLayer, site: usize) -> f64 {
        let site = &layer.sites[site];
        let seen = |cutoff: f64| normal_cdf((cutoff - site.time) / layer.variance(site).sqrt());
        self.expectation.cutoffs.iter().zip(&self.made).map(|(at, made)| made * seen(at.0)).sum()
    }

    /// What the calls at each site add up to, each weighted by its chance of belonging there.
    pub fn responsibilities(&self, sample: &FitSample) -> Vec<Vec<Responsibility>> {
        let (times, weights) = (sample.times(), &self.expectation.weights);
        let splits = &self.splits;
        let of_layer = |(layer, &DelaySplit { on_site, .. }): (&SiteLayer, &DelaySplit)| {
            let mut sites = vec![Responsibility::default(); layer.sites.len()];
            for (index, range) in layer.windows(times) {
                let (kernel, centre) = (layer.kernel(&layer.sites[index]), layer.sites[index].time);
                let (mut calls, mut powers) = (0.0, [0.0; 3]);
                for (&time, weight) in times[range.clone()].iter().zip(&weights[range]) {
                    let (density, robust_weight) = kernel.at(time);
                    let (posterior, residual) = (density * weight, time - centre);
                    calls += posterior;
                    powers[0] += posterior * robust_weight;
                    powers[1] += posterior * robust_weight * residual;
                    powers[2] += posterior * robust_weight * residual * residual;
                }
                sites[index].on_site = on_site * calls;
                sites[index].powers = powers.map(|power| on_site * power);
            }
            sites
        };
        let mut all = Vec::from_iter(self.layers.iter().zip(splits).map(of_layer));
        let descending = || self.ascending.iter().rev();
        let gathered = sample.points.gather(weights, descending().map(|site| site.0));
        for (&(_, layer, index), sums) in descending().zip(gathered) {
            let weight = self.layers[layer].weight * self.layers[layer].sites[index].share;
            all[layer][index].delayed =
                std::array::from_fn(|scale| weight * splits[layer].delayed[scale] * sums[scale]);
        }
        all
    }
}

/// The calls that one site accounts for.
#[derive(Clone, Copy, Default)]
pub(crate) struct Responsibility {
    pub on_site: f64,
    /// Their residuals to the powers 0, 1 and 2, weighted as Student's t has it.
    pub powers: [f64; 3],
    pub delayed: PerScale,
}

impl Responsibility {
    pub fn calls(&self) -> f64 {
        self.on_site + self.delayed.iter().sum::<f64>()
    }
}

/// The share of calls that take less than `time`, delays aside.
pub(crate) fn share_below(layers: &[SiteLayer], time: f64) -> f64 {
    let of_layer = |layer: &SiteLayer| -> f64 {
        let below = |site: &Site| normal_cdf((time - site.time) / layer.variance(site).sqrt());
        layer.weight * layer.sites.iter().map(|site| site.share * below(site)).sum::<f64>()
    };
    layers.iter().map(of_layer).sum()
}

/// −ln of Occam's factor for a cluster of `uses` calls among `n`: ln(`sharpness` · √uses) for its
/// place, and ½·ln n for its share. `sharpness` is the place's prior range over the noise.
pub(crate) fn occam_penalty(sharpness: f64, uses: f64, n: f64) -> f64 {
    (sharpness * uses.max(1.0).sqrt()).max(1.0).ln() + 0.5 * n.ln()
}

/// −ln of the lognormal prior on an exit's cost, whose centre is the mean cost.
pub(crate) fn cost_prior_penalty(cost: f64, model: &Model) -> f64 {
    0.5 * ((cost / model.mean_cost()).ln() / EXIT_SPREAD).powi(2)
}

/// The prior density of a pause of `length` rejections: 1/length over its range and flat below
/// that, since nothing sets a pause's scale.
fn pause_prior(length: f64) -> f64 {
    let (shortest, longest) = PAUSE_RANGE;
    1.0 / (length.clamp(shortest, longest) * (1.0 + (longest / shortest).ln()))
}

/// The penalty for `model`'s parameters on `n` calls, in nats.
pub(crate) fn penalty(model: &Model, n: f64) -> f64 {
    let sharpness = model.sharpness();
    let exit = |exit: &Increment| {
        occam_penalty(sharpness, exit.share * model.mean_rejections() * n, n)
            + cost_prior_penalty(exit.cost, model)
    };
    let pause = |pause: &Increment| {
        occam_penalty(sharpness / pause_prior(pause.cost / model.mean_cost()), pause.share * n, n)
    };
    model.exits.iter().map(exit).chain(model.pauses.iter().map(pause)).sum::<f64>()
        + model.delays.penalty(n)
        + model.speed.as_ref().map_or(0.0, |chain| chain.penalty)
}
