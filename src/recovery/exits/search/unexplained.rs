//! New exits and pauses, proposed from the times that a model explains worst.

use super::moves::resolution;
use super::neighbourhood::Neighbourhood;
use crate::recovery::exits::model::likelihood::cost_prior_penalty;
use crate::recovery::exits::model::{Increment, Kernel};

/// The calls that vote for a new exit.
const VOTERS: usize = 64;
/// The most costs that they vote on.
const CANDIDATES: f64 = 1500.0;
/// Exits or pauses to propose at a time, and the least expected gain of each, in nats.
const PROPOSALS: usize = 2;
const MIN_GAIN: f64 = 3.0;

/// The best of `scored` costs, of those that `is_new` allows, no two within `apart`.
fn best_proposals(
    mut scored: Vec<(f64, f64)>,
    apart: f64,
    is_new: impl Fn(f64) -> bool,
) -> Vec<f64> {
    scored.retain(|&(_, gain)| gain > MIN_GAIN);
    scored.sort_by(|a, b| b.1.total_cmp(&a.1));
    let mut chosen: Vec<f64> = Vec::new();
    for (cost, _) in scored {
        let is_apart = chosen.iter().all(|other| (other - cost).abs() > apart);
        if chosen.len() < PROPOSALS && is_apart && is_new(cost) {
            chosen.push(cost);
        }
    }
    chosen
}

impl Neighbourhood<'_> {
    /// The new exits that would add most to the likelihood of the calls furthest off their sites.
    pub fn proposed_exits(&self) -> impl Iterator<Item = Increment> {
        let (fit, model) = (self.fit, self.model);
        let off_site = |&point: &usize| (point, fit.off_site_share(point));
        let mut voters = Vec::from_iter(self.points.iter().map(off_site));
        voters.sort_by(|a, b| b.1.total_cmp(&a.1));
        voters.truncate(VOTERS.min(self.points.len() / 4));
        let uses = voters.iter().map(|voter| voter.1).sum::<f64>().max(3.0);
        let share = (uses / (model.mean_rejections() * self.sample.size)).min(0.1);

        let (low, high) = (0.4 * model.cheapest(), 2.4 * model.exits[model.exits.len() - 1].cost);
        let step = (0.7 * model.noise.variance(1).sqrt()).max((high - low) / CANDIDATES);
        let costs = (0..=((high - low) / step) as usize).map(|bin| low + bin as f64 * step);
        let mut votes = Vec::from_iter(costs.map(|cost| (cost, -cost_prior_penalty(cost, model))));
        let mut gain = vec![0.0; votes.len()];
        for &(voter, _) in &voters {
            let time = self.sample.times()[voter];
            gain.fill(0.0);
            for layer in &fit.layers {
                let rejections = layer.rejections + 1;
                let weight =
                    share * rejections as f64 * layer.weight * model.probability_ratio(rejections);
                for (_, site) in layer.between(time - high, time - low).filter(|s| s.1.share > 1e-3)
                {
                    let variance =
                        model.noise.variance(rejections) + site.spread + step * step / 4.0;
                    let kernel = Kernel::new(time - site.time, variance, weight * site.share);
                    let (centre, reach) =
                        ((time - site.time - low) / step, 3.0 * variance.sqrt() / step);
                    let last = votes.len().min((centre + reach) as usize + 2);
                    for bin in (centre - reach) as usize..last {
                        gain[bin] += kernel.at(votes[bin].0).0;
                    }
                }
            }
            for (vote, gain) in votes.iter_mut().zip(&gain).filter(|pair| *pair.1 > 0.0) {
                vote.1 += (gain / fit.density[voter]).ln_1p();
            }
        }
        let apart = resolution(model, self.sample);
        let is_sum = |cost: f64| {
            let (exits, allowed) = (&model.exits, 2.0 * model.noise.variance(2).sqrt());
            exits.iter().any(|a| exits.iter().any(|b| (a.cost + b.cost - cost).abs() < allowed))
        };
        let is_new = |cost: f64| {
            model.exits.iter().all(|exit| (exit.cost - cost).abs() > apart) && !is_sum(cost)
        };
        best_proposals(votes, apart, is_new).into_iter().map(move |cost| Increment { cost, share })
    }

    /// How far above the base lie the clusters that hold most calls beyond what the model expects,
    /// by the Poisson deviance. A second kind of call has its own base at the largest.
    pub fn crowded_clusters(&self) -> Vec<f64> {
        let (model, times) = (self.model, &self.times);
        let noise = model.noise.variance(0).sqrt();
        let (mut from, mut to) = (0, 0);
        let deviance = |(&point, &time): (&usize, &f64)| {
            from += times[from..].iter().take_while(|&&other| other < time - noise).count();
            to += times[to..].iter().take_while(|&&other| other <= time + noise).count();
            let expected = self.sample.size * self.fit.density[point] * 2.0 * noise;
            // A call is no evidence for a cluster at its own time.
            let seen = ((to - from - 1) as f64).max(expected);
            (time - model.base, seen * (seen / expected).ln() - seen + expected)
        };
        let scored = self.points.iter().zip(times).map(deviance).collect();
        best_proposals(scored, 2.0 * noise, |cost| cost.abs() > noise)
    }
}
