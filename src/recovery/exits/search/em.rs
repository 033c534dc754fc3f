//! Expectation-maximisation (EM) from one starting model.
//!
//! The E step shares each time among the sites, in proportion to prior · density. The M step fits
//! base and costs by least squares weighted by those shares, and every rate by its expected count.

use crate::recovery::exits::machine::delays::{DelayShrinkage, Delays, PerScale, fit_by_length};
use crate::recovery::exits::model::likelihood::{Responsibility, ScoredModel};
use crate::recovery::exits::model::linear::Symmetric;
use crate::recovery::exits::model::sample::FitSample;
use crate::recovery::exits::model::{Increment, Model, Noise};

/// In nats. A step that gains less ends EM.
const CONVERGED: f64 = 0.05;
/// EM stops where this many more steps like the last would not reach its target.
const PATIENCE: f64 = 6.0;

/// Takes EM steps until one gains little, the score is clearly not going to reach `target`, or
/// `steps` are taken.
pub(crate) fn run_em(model: Model, sample: &FitSample, steps: usize, target: f64) -> ScoredModel {
    // A start whose noise is under the floor could score better than any fit.
    let noise = model.noise.at_least(sample.noise_floor(&model));
    let mut best = ScoredModel::new(Model { noise, ..model }, sample);
    for step in 0..steps {
        let next = ScoredModel::new(maximise(&best, sample, DelayShrinkage::SPARSE), sample);
        let gain = next.score() - best.score();
        // Merging sites makes the likelihood slightly rough, so a step can lose a little.
        if gain > -1.0 {
            best = next;
        }
        let hopeless = step > 0 && best.score() + PATIENCE * gain < target;
        if hopeless || gain.is_nan() || gain < CONVERGED {
            break;
        }
    }
    best
}

/// The M step.
pub(crate) fn maximise(
    current: &ScoredModel,
    sample: &FitSample,
    shrinkage: DelayShrinkage,
) -> Model {
    let model = &current.model;
    let (exit_count, columns) = (model.exits.len(), model.exits.len() + model.pauses.len());
    let responsibilities = current.responsibilities(sample);
    let sites = || {
        (current.layers.iter().zip(&responsibilities)).flat_map(|(layer, sites)| {
            sites.iter().enumerate().map(move |(site, share)| (layer, site, share))
        })
    };
    let used = || sites().filter(|site| site.2.on_site > 1e-6);

    // Weighted least squares for the change in the base and in each cost.
    let (mut normal, mut pull) = (Symmetric::zeros(columns + 1), vec![0.0; columns + 1]);
    let mut row = vec![1.0; columns + 1];
    for (layer, site, Responsibility { powers, .. }) in used() {
        let inverse_variance = 1.0 / layer.variance(&layer.sites[site]);
        row[1..].copy_from_slice(layer.counts(site));
        normal.add_outer(powers[0] * inverse_variance, &row);
        pull.iter_mut().zip(&row).for_each(|(pull, x)| *pull += x * powers[1] * inverse_variance);
    }
    // A cost that no sample uses stays where it is.
    (0..=columns).for_each(|at| normal.add_diagonal(at, 1e-3 / model.noise.variance(1)));
    let change = normal.solve(&pull);

    let mut scatter = vec![Scatter::default(); current.layers.len()];
    for (layer, site, &Responsibility { on_site, powers, .. }) in used() {
        let moves =
            layer.counts(site).iter().zip(&change[1..]).map(|(count, change)| count * change);
        let (moved, site) = (change[0] + moves.sum::<f64>(), &layer.sites[site]);
        let squares = powers[2] - moved * (2.0 * powers[1] - moved * powers[0]);
        // A merged site says less about the noise, the wider it is.
        let relevance = (layer.noise / layer.variance(site)).powi(2);
        scatter[layer.rejections].samples += relevance * on_site;
        scatter[layer.rejections].squares += relevance * (squares - on_site * site.spread);
    }

    // Calls lost past a cutoff are all that were made, less those that each site lets be seen.
    let made = current.calls_made();
    let each_call = (model.exits.iter().map(|exit| exit.share * model.mean_rejections()))
        .chain(model.pauses.iter().map(|pause| pause.share));
    let mut calls = made.unwrap_or(0.0);
    let mut uses = Vec::from_iter(each_call.map(|uses| uses * calls));
    let mut delayed = PerScale::default();
    let mut by_layer = Vec::from_iter(current.layers.iter().map(|layer| [layer.length, 0.0, 0.0]));
    let mut paused_by_layer = by_layer.clone();
    for (layer, site, share) in sites() {
        let prior = layer.weight * layer.sites[site].share;
        let own = share.calls() - made.map_or(0.0, |_| prior * current.calls_seen_at(layer, site));
        calls += own;
        uses.iter_mut().zip(layer.counts(site)).for_each(|(uses, count)| *uses += count * own);
        delayed.iter_mut().zip(share.delayed).for_each(|(sum, more)| *sum += more);
        let paused: f64 = layer.counts(site)[exit_count..].iter().sum();
        let (at, here) = (layer.rejections, share.calls());
        by_layer[at][1] += here;
        by_layer[at][2] += here - share.on_site;
        paused_by_layer[at][1] += here;
        paused_by_layer[at][2] += here * paused;
    }
    let strays = (sample.times().iter().zip(&current.expectation.weights))
        .map(|(time, weight)| weight * model.delays.stray_density(time - model.base));

    let steps = (model.exits.iter().chain(&model.pauses).zip(&change[1..]).zip(&uses)).map(
        |((step, change), uses)| Increment {
            cost: (step.cost + change).max(step.cost / 2.0),
            share: (uses.max(0.0) + 1e-3) / (calls + 1e-2),
        },
    );
    let is_host = model.speed.is_some();
    let by_length = fit_by_length(&by_layer, is_host);
    let mut exits = Vec::from_iter(steps);
    let pauses = exits.split_off(exit_count);
    let rejections: f64 = exits.iter().map(|exit| exit.share).sum();
    Model {
        base: model.base + change[0],
        acceptance: (1.0 / (1.0 + rejections)).clamp(0.02, 0.98),
        noise: fit_noise(model, &scatter, sample.noise_floor(model)),
        delays: Delays::fitted((delayed, strays.sum()), sample.size, by_length, shrinkage),
        paused_by_length: fit_by_length(&paused_by_layer, is_host),
        speed: current.expectation.next_speed.clone(),
        ..model.with_exits(exits)
    }
    .with_pauses(pauses)
}

/// The residuals of one layer.
#[derive(Clone, Default)]
struct Scatter {
    samples: f64,
    squares: f64,
}

/// Multiplicative updates, which keep every coefficient positive.
fn fit_noise(model: &Model, scatter: &[Scatter], Noise(floor): Noise) -> Noise {
    let (mut noise, mean) = (model.noise, model.mean_rejections().max(1.0));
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
        // A term that reached zero could never grow again. The least is set for the mean call, or a
        // loop could win just by making fewer rejections.
        let flat = flat.max(floor[0]);
        let least = [floor[1].max(3e-3 * flat / mean), floor[2].max(1e-3 * flat / mean.powi(2))];
        noise = Noise([flat, linear.max(least[0]), square.max(least[1])]);
    }
    noise
}

#[test]
fn a_start_under_the_noise_floor_is_raised_to_it() {
    use crate::recovery::exits::model::sample::Timer;
    let times = Vec::from_iter((0..60).map(|call| 1.0 + f64::from(call / 20)));
    let sample = FitSample::steady(times, Timer { tick: 0.01, cutoff: None });
    let start = Model::new(1.0, vec![Increment { cost: 1.0, share: 1.0 }], 0.5, Noise([1e-12; 3]));
    let floor = sample.noise_floor(&start).variance(0);
    assert_eq!(run_em(start, &sample, 5, f64::NEG_INFINITY).model.noise.variance(0), floor);
}
