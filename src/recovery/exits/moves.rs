//! Changes to a model's list of exits that are worth trying.

use super::em::ScoredModel;
use super::model::{Kernel, Model, ModelExit, RARE};
use super::one_rejection::OneRejection;
use super::scaled_times::{ScaledTimes, at_share};
use super::sites::layers;
use super::starts::from_clusters;

/// Where a rare exit may lie, as multiples of the cheapest and of the dearest common one. Every
/// attempt does most of the same work, so a rare cost far from the others is a delay.
const RARE_RANGE: (f64, f64) = (0.75, 1.6);

fn rare_range(model: &Model) -> (f64, f64) {
    let largest = model.exits.iter().map(|exit| exit.share).fold(0.0, f64::max);
    let common = model.exits.iter().filter(|exit| exit.share >= largest / 8.0);
    let (low, high) = common
        .fold((f64::MAX, 0.0_f64), |(low, high), exit| (low.min(exit.cost), high.max(exit.cost)));
    (RARE_RANGE.0 * low, RARE_RANGE.1 * high)
}

/// Two exits closer than this are one exit, with noise that is not quite the assumed shape or
/// that the timer has cut into ticks.
fn resolution(model: &Model, sample: &ScaledTimes) -> f64 {
    let least = (1.5 * sample.tick).min(0.12 * model.mean_cost()).max(0.012 * model.mean_cost());
    (1.5 * model.noise.variance(1).sqrt()).max(least)
}

/// `model` without the exits that the rules forbid, or `None` where it has none.
pub(super) fn tidied(model: &Model, sample: &ScaledTimes) -> Option<Model> {
    let (low, high) = rare_range(model);
    let uses = |exit: &ModelExit| exit.share * model.mean_rejections() * sample.size();
    let one_rejection = OneRejection::new(model, sample);
    let mut exits: Vec<ModelExit> = Vec::new();
    for exit in &model.exits[usize::from(one_rejection.cheapest_is_a_pause())..] {
        let is_far_off = exit.share < RARE && !(low..high).contains(&exit.cost);
        match exits.last_mut() {
            Some(last) if exit.cost - last.cost < resolution(model, sample) => {
                *last = joined(last, exit)
            }
            _ if is_far_off || uses(exit) < 1.5 || !one_rejection.stands_alone(exit.cost) => {}
            _ => exits.push(*exit),
        }
    }
    (1..model.exits.len()).contains(&exits.len()).then(|| model.with_exits(exits))
}

fn joined(a: &ModelExit, b: &ModelExit) -> ModelExit {
    let share = a.share + b.share;
    ModelExit { cost: (a.cost * a.share + b.cost * b.share) / share, share }
}

fn without(model: &Model, which: usize) -> Model {
    let mut exits = model.exits.clone();
    let gone = exits.remove(which);
    let orphaned = (gone.share * model.mean_rejections()).min(0.2);
    Model { outliers: model.outliers.plus(orphaned / 2.0), ..model.with_exits(exits) }
}

fn with(model: &Model, cost: f64, share: f64) -> Model {
    model.with_exits(model.exits.iter().copied().chain([ModelExit { cost, share }]).collect())
}

/// Models with fewer exits, the likeliest first.
pub(super) fn simpler(model: &Model) -> Vec<Model> {
    let exits = &model.exits;
    if exits.len() < 2 {
        return Vec::new();
    }
    let mut models = Vec::new();
    let single = exits.iter().filter(|exit| !is_sum(model, exit.cost));
    let single: Vec<ModelExit> = single.copied().collect();
    if (1..exits.len()).contains(&single.len()) {
        models.push(model.with_exits(single));
    }
    let least = |count: usize, key: &dyn Fn(usize) -> f64| {
        (0..count).min_by(|&a, &b| key(a).total_cmp(&key(b))).unwrap_or(0)
    };
    models.push(without(model, least(exits.len(), &|which| exits[which].share)));

    // The variance that joining two neighbours hands over to the noise.
    let lost = |left: usize| {
        let (a, b) = (exits[left], exits[left + 1]);
        a.share * b.share / (a.share + b.share) * (b.cost - a.cost).powi(2)
    };
    let left = least(exits.len() - 1, &lost);
    let mut merged = exits.clone();
    merged[left] = joined(&exits[left], &merged.remove(left + 1));
    let mut merged = model.with_exits(merged);
    merged.noise.0[1] += lost(left);
    models.push(merged);
    models
}

/// Models that put their sites in much the same places but count them otherwise.
pub(super) fn harmonics(model: &Model, sample: &ScaledTimes) -> Vec<Model> {
    let (exits, cheapest) = (&model.exits, model.cheapest());
    let mut models = vec![with(model, 2.0 * cheapest, 0.08)];
    let one_rejection = OneRejection::new(model, sample);
    // A lattice finer than the real one has many steps, or steps seldom seen alone. The real costs
    // are then among the clusters further up.
    if model.acceptance < 0.15 || (0..exits.len()).any(|which| one_rejection.scarcity(which) < 0.1)
    {
        let reaches = [0.45, 0.6]
            .map(|share| (at_share(&sample.times, share) - model.base) / model.mean_cost());
        let fresh = Model { acceptance: 0.25, ..model.clone() };
        models.extend(
            reaches.into_iter().filter_map(|reach| from_clusters(&fresh, sample, 1.02 * reach)),
        );
    }
    let dearest = exits[exits.len() - 1];
    if dearest.cost < 1.5 * cheapest {
        return models;
    }
    let cheap: Vec<ModelExit> =
        exits.iter().copied().filter(|exit| exit.cost < 1.5 * cheapest).collect();
    // In a small sample an exit may never be taken alone, and show only in its sums with others.
    let rests = cheap.iter().map(|part| dearest.cost - part.cost).take(6);
    for cost in rests.chain([dearest.cost / 2.0]).filter(|&cost| cost > 0.5 * cheapest) {
        let found = ModelExit { cost, share: dearest.share.min(0.3) };
        models.push(model.with_exits([&exits[..exits.len() - 1], &[found]].concat()));
    }
    models.push(model.with_exits(cheap));
    models
}

/// Whether two rejections together cost about `cost`.
fn is_sum(model: &Model, cost: f64) -> bool {
    let allowed = 2.0 * model.noise.variance(2).sqrt();
    let exits = &model.exits;
    exits.iter().any(|a| exits.iter().any(|b| (a.cost + b.cost - cost).abs() < allowed))
}

/// Models with one more exit, the likeliest first.
pub(super) fn richer(current: &ScoredModel, sample: &ScaledTimes) -> Vec<Model> {
    let model = &current.model;
    let mut models: Vec<Model> = wanted_exits(current, sample)
        .into_iter()
        .map(|exit| with(model, exit.cost, exit.share))
        .collect();
    // Noise that grows with each rejection may be two exits taken for one.
    let growth = model.noise.variance(1) - model.noise.variance(0);
    let mut by_share: Vec<usize> = (0..model.exits.len()).collect();
    by_share.sort_by(|&a, &b| model.exits[b].share.total_cmp(&model.exits[a].share));
    for &which in by_share.iter().take(2) {
        let ModelExit { cost, share } = model.exits[which];
        let offset = (0.8 * growth / share).sqrt().min(cost / 3.0);
        let mut exits = model.exits.clone();
        exits[which] = ModelExit { cost: cost - offset, share: share / 2.0 };
        exits.push(ModelExit { cost: cost + offset, share: share / 2.0 });
        let mut split = model.with_exits(exits);
        split.noise.0[1] *= 0.3;
        split.noise.0[2] *= 0.5;
        if 2.0 * offset > resolution(&split, sample) {
            models.push(split);
        }
    }
    models
}

/// The new exits that the worst-explained samples vote for.
fn wanted_exits(current: &ScoredModel, sample: &ScaledTimes) -> Vec<ModelExit> {
    const VOTERS: usize = 64;
    let model = &current.model;
    let layers = layers(model, &sample.rough_extent(model));
    let mut voters: Vec<(usize, f64)> = current.outlier_odds(sample).enumerate().collect();
    voters.sort_by(|a, b| b.1.total_cmp(&a.1));
    voters.truncate(VOTERS.min(sample.times.len() / 4));
    let rejections = model.mean_rejections() * sample.size();
    let outliers: f64 = voters.iter().map(|voter| voter.1).sum();
    let share = (outliers.max(3.0) / rejections).clamp(0.002, 0.1);

    let (low, high) = (0.4 * model.cheapest(), 1.5 * rare_range(model).1);
    let step = (0.7 * model.noise.variance(1).sqrt()).max((high - low) / 1500.0);
    let costs: Vec<f64> =
        (0..=((high - low) / step) as usize).map(|i| low + i as f64 * step).collect();
    let (mut votes, mut gain) = (vec![0.0; costs.len()], vec![0.0; costs.len()]);
    for &(voter, _) in &voters {
        let time = sample.times[voter];
        gain.fill(0.0);
        for layer in &layers {
            let orders = (layer.rejections + 1) as f64;
            let weight = share * orders * layer.weight * (1.0 - model.acceptance);
            for (_, site) in layer.between(time - high, time - low).filter(|s| s.1.share > 1e-3) {
                let variance = model.noise.variance(layer.rejections + 1) + site.spread;
                let variance = variance + step * step / 4.0;
                let kernel = Kernel::new(time - site.time, variance, weight * site.share);
                let (centre, reach) =
                    ((time - site.time - low) / step, 3.0 * variance.sqrt() / step);
                for bin in (centre - reach) as usize..costs.len().min((centre + reach) as usize + 2)
                {
                    gain[bin] += kernel.at(costs[bin]).0;
                }
            }
        }
        for (votes, gain) in votes.iter_mut().zip(&gain).filter(|pair| *pair.1 > 0.0) {
            *votes += (gain / current.density[voter]).ln_1p();
        }
    }

    let mut order: Vec<usize> = (0..costs.len()).filter(|&bin| votes[bin] > 5.0).collect();
    order.sort_by(|&a, &b| votes[b].total_cmp(&votes[a]));
    let mut wanted: Vec<ModelExit> = Vec::new();
    for cost in order.into_iter().map(|bin| costs[bin]) {
        let apart = |exit: &ModelExit| (exit.cost - cost).abs() > resolution(model, sample);
        if wanted.len() < 2 && model.exits.iter().chain(&wanted).all(apart) && !is_sum(model, cost)
        {
            wanted.push(ModelExit { cost, share });
        }
    }
    wanted
}
