//! Expectation-maximisation (EM) from one starting model.
//!
//! The E step shares each time among the sites, in proportion to prior · density. The M step fits
//! base and costs by least squares weighted by those shares, and the exits' shares by their uses.

use std::ops::Range;

use super::linear::Symmetric;
use super::model::{Model, ModelExit, Noise, WINDOW};
use super::scaled_times::ScaledTimes;
use super::sites::{SiteLayer, layers};

/// A model and how well it explains a sample.
#[derive(Clone, Debug)]
pub(super) struct ScoredModel {
    pub model: Model,
    pub log_likelihood: f64,
    /// The price of the model's freedom, in nats.
    pub penalty: f64,
    /// At each sample, outliers' share included.
    pub density: Vec<f64>,
}

impl ScoredModel {
    pub fn score(&self) -> f64 {
        self.log_likelihood - self.penalty
    }

    /// For each sample, the probability that it belongs to no site.
    pub fn outlier_odds<'a>(&'a self, sample: &'a ScaledTimes) -> impl Iterator<Item = f64> + 'a {
        (sample.shapes.iter().zip(&self.density))
            .map(|(shapes, density)| self.model.outliers.density(shapes) / density)
    }
}

/// Takes EM steps from `model` until one gains little, or `steps` of them.
pub(super) fn run_em(model: Model, sample: &ScaledTimes, steps: usize) -> ScoredModel {
    run_em_towards(model, sample, steps, f64::NEG_INFINITY)
}

/// As [`run_em`], but gives up once the score is clearly not going to reach `target`.
pub(super) fn run_em_towards(
    model: Model,
    sample: &ScaledTimes,
    steps: usize,
    target: f64,
) -> ScoredModel {
    let (mut best, mut layers) = evaluate(model, sample);
    for step in 0..steps {
        let (next, next_layers) = evaluate(maximise(&best, &layers, sample), sample);
        let gain = next.log_likelihood - best.log_likelihood;
        // Merging sites makes the likelihood slightly rough, so a step can lose a little.
        if gain > -1.0 {
            (best, layers) = (next, next_layers);
        }
        let hopeless = step > 0 && best.score() + 6.0 * gain < target;
        if hopeless || gain.is_nan() || gain < 0.05 {
            break;
        }
    }
    best
}

fn evaluate(model: Model, sample: &ScaledTimes) -> (ScoredModel, Vec<SiteLayer>) {
    let layers = layers(&model, &sample.rough_extent(&model));
    let mut density = vec![0.0; sample.times.len()];
    for layer in &layers {
        for (index, range) in windows(layer, &sample.times) {
            let kernel = layer.kernel(&layer.sites[index]);
            for (density, &time) in density[range.clone()].iter_mut().zip(&sample.times[range]) {
                *density += kernel.at(time).0;
            }
        }
    }
    let inliers = 1.0 - model.outliers.share();
    for (density, shapes) in density.iter_mut().zip(&sample.shapes) {
        *density = inliers * *density + model.outliers.density(shapes);
    }
    // Densities lie between 1e-32 and 1e8, so a product of eight is finite.
    let log_likelihood = density.chunks(8).map(|some| some.iter().product::<f64>().ln()).sum();
    let penalty = penalty(&model, sample.size());
    (ScoredModel { model, log_likelihood, penalty, density }, layers)
}

/// Occam's factor: each exit pays for how closely its cost and its share had to be chosen.
fn penalty(model: &Model, n: f64) -> f64 {
    let sharpness = model.mean_cost() / model.noise.variance(1).sqrt();
    let price = |exit: &ModelExit| {
        let uses = (exit.share * model.mean_rejections() * n).max(1.0);
        (sharpness * uses.sqrt()).max(1.0).ln() + 0.5 * n.ln()
    };
    model.exits.iter().map(price).sum()
}

/// Each site of `layer` that has any of the sorted `times` in its window, with their range.
fn windows<'a>(
    layer: &'a SiteLayer,
    times: &'a [f64],
) -> impl Iterator<Item = (usize, Range<usize>)> {
    let start = times.partition_point(|&time| time < layer.sites[0].time);
    let (mut from, mut to) = (start, start);
    let walk = |index: &mut usize, bound: f64| {
        while *index > 0 && times[*index - 1] >= bound {
            *index -= 1;
        }
        while *index < times.len() && times[*index] < bound {
            *index += 1;
        }
    };
    layer.sites.iter().enumerate().filter_map(move |(index, site)| {
        let reach = WINDOW * layer.variance(site).sqrt();
        walk(&mut from, site.time - reach);
        walk(&mut to, site.time + reach);
        (from < to).then_some((index, from..to))
    })
}

/// What the samples near one site add up to, each weighted by its chance of belonging there.
struct Responsibility<'a> {
    layer: &'a SiteLayer,
    site: usize,
    samples: f64,
    /// The powers 0, 1 and 2 of the residual, with far samples trusted less.
    powers: [f64; 3],
}

fn responsibilities<'a>(
    current: &ScoredModel,
    layers: &'a [SiteLayer],
    sample: &'a ScaledTimes,
) -> Vec<Responsibility<'a>> {
    let inlier_share = 1.0 - current.model.outliers.share();
    let scale: Vec<f64> = current.density.iter().map(|density| inlier_share / density).collect();
    let mut responsibilities = Vec::new();
    for layer in layers {
        for (site, range) in windows(layer, &sample.times) {
            let (kernel, centre) = (layer.kernel(&layer.sites[site]), layer.sites[site].time);
            let (mut samples, mut powers) = (0.0, [0.0; 3]);
            for (&time, scale) in sample.times[range.clone()].iter().zip(&scale[range]) {
                let (density, trust) = kernel.at(time);
                let (posterior, residual) = (density * scale, time - centre);
                samples += posterior;
                powers[0] += posterior * trust;
                powers[1] += posterior * trust * residual;
                powers[2] += posterior * trust * residual * residual;
            }
            if samples > 1e-6 {
                responsibilities.push(Responsibility { layer, site, samples, powers });
            }
        }
    }
    responsibilities
}

fn maximise(current: &ScoredModel, layers: &[SiteLayer], sample: &ScaledTimes) -> Model {
    let model = &current.model;
    let exit_count = model.exits.len();
    let responsibilities = responsibilities(current, layers, sample);
    // Weighted least squares for the change in the base and in each cost.
    let (mut normal, mut pull) = (Symmetric::zeros(exit_count + 1), vec![0.0; exit_count + 1]);
    let (mut row, mut uses, mut inliers) = (vec![1.0; exit_count + 1], vec![0.0; exit_count], 0.0);
    for &Responsibility { layer, site, samples, powers } in &responsibilities {
        let inverse_variance = 1.0 / layer.variance(&layer.sites[site]);
        row[1..].copy_from_slice(layer.counts(site));
        normal.add_outer(powers[0] * inverse_variance, &row);
        pull.iter_mut().zip(&row).for_each(|(pull, x)| *pull += x * powers[1] * inverse_variance);
        uses.iter_mut().zip(&row[1..]).for_each(|(uses, count)| *uses += count * samples);
        inliers += samples;
    }
    // An exit that no sample uses stays where it is.
    for exit in 0..=exit_count {
        row.fill(0.0);
        row[exit] = 1.0;
        normal.add_outer(1e-3 / model.noise.variance(1), &row);
    }
    let change = normal.solve(&pull);

    let mut scatter = vec![Scatter::default(); layers.len()];
    for &Responsibility { layer, site, samples, powers } in &responsibilities {
        let moves =
            layer.counts(site).iter().zip(&change[1..]).map(|(count, change)| count * change);
        let (moved, site) = (change[0] + moves.sum::<f64>(), &layer.sites[site]);
        let squares = powers[2] - moved * (2.0 * powers[1] - moved * powers[0]);
        // A merged site says less about the noise, the wider it is.
        let relevance = (layer.noise / layer.variance(site)).powi(2);
        scatter[layer.rejections].samples += relevance * samples;
        scatter[layer.rejections].squares += relevance * (squares - samples * site.spread);
    }

    let exits = (model.exits.iter().zip(&change[1..]).zip(&uses)).map(|((exit, change), uses)| {
        ModelExit { cost: (exit.cost + change).max(exit.cost / 2.0), share: uses + 1e-3 }
    });

    Model {
        base: model.base + change[0],
        acceptance: ((inliers + 0.1) / (inliers + uses.iter().sum::<f64>() + 0.2))
            .clamp(0.02, 0.98),
        noise: fit_noise(model.noise, &scatter, sample.noise_floor(model)),
        outliers: model.outliers.refitted(&sample.shapes, &current.density),
        ..model.with_exits(exits.collect())
    }
}

/// The residuals of one layer.
#[derive(Clone, Default)]
struct Scatter {
    samples: f64,
    squares: f64,
}

/// Multiplicative updates, which keep every coefficient positive.
fn fit_noise(mut noise: Noise, scatter: &[Scatter], floor: f64) -> Noise {
    for _ in 0..8 {
        let (mut seen, mut expected) = ([1e-12; 3], [1e-12; 3]);
        for (rejections, layer) in scatter.iter().enumerate() {
            let (m, inverse_variance) = (rejections as f64, 1.0 / noise.variance(rejections));
            for (term, power) in [1.0, m, m * m].into_iter().enumerate() {
                seen[term] += power * layer.squares.max(0.0) * inverse_variance * inverse_variance;
                expected[term] += power * layer.samples * inverse_variance;
            }
        }
        let [flat, linear, square] =
            [0, 1, 2].map(|term| noise.0[term] * seen[term] / expected[term]);
        // A term that reached zero could never grow again.
        let flat = flat.max(floor);
        noise = Noise([flat, linear.max(1e-3 * flat), square.max(1e-4 * flat)]);
    }
    noise
}
