//! What the times with one rejection say about each exit, whatever the rest of the fit wants.

use super::model::Model;
use super::scaled_times::ScaledTimes;
use crate::stats::dist::{binomial_at_least, binomial_cdf};

/// Counts the times near a given distance above the base.
pub(super) struct OneRejection<'a> {
    model: &'a Model,
    times: &'a [f64],
    reach: f64,
}

impl<'a> OneRejection<'a> {
    pub fn new(model: &'a Model, sample: &'a ScaledTimes) -> Self {
        let reach = (2.5 * model.noise.variance(2).sqrt()).max(0.03 * model.mean_cost());
        let reach = reach.max((1.2 * sample.tick).min(0.1 * model.mean_cost()));
        Self { model, times: &sample.times, reach }
    }

    fn below(&self, excess: f64) -> usize {
        self.times.partition_point(|&time| time < self.model.base + excess)
    }

    fn near(&self, excess: f64) -> u64 {
        (self.below(excess + self.reach) - self.below(excess - self.reach)) as u64
    }

    /// Whether more times lie `cost` above the base than pairs of cheaper steps account for.
    ///
    /// Real costs add up only nearly, so an exit at the sum of two others always sharpens the fit
    /// a little, and would take one from many counts. Only the number of times may speak for it.
    pub fn stands_alone(&self, cost: f64) -> bool {
        if cost < 2.0 * self.model.cheapest() - self.reach {
            return true;
        }
        let edge = self.model.cheapest() / 2.0;
        let steps = &self.times[self.below(edge)..self.below((cost - edge).max(edge))];
        let (mut pairs, mut paired) = (0.0, 1.0);
        for time in steps {
            let partners = self.near(cost - (time - self.model.base)) as f64;
            pairs += partners;
            paired += partners.min(1.0);
        }
        let at_base = self.below(edge).max(1) as f64;
        let expected = pairs / at_base;
        let variance = 0.5 + expected + expected * expected * (4.0 / paired + 1.0 / at_base);
        self.near(cost) as f64 > (1.3 * expected).max(expected + 3.7 * variance.sqrt())
    }

    /// The probability that a call takes this exit once and no other.
    fn chance_alone(&self, which: usize) -> f64 {
        self.model.acceptance * (1.0 - self.model.acceptance) * self.model.exits[which].share
    }

    /// The chance of seeing an exit alone this seldom. Where it is small, the exit is only the
    /// difference between two real ones.
    pub fn scarcity(&self, which: usize) -> f64 {
        let seen = self.near(self.model.exits[which].cost);
        // The allowance is for the noise and the outliers that `near` does not take in.
        binomial_cdf(seen, self.times.len() as u64, 0.8 * self.chance_alone(which))
    }

    /// Whether the cheapest exit stands apart from the rest and is seen alone far too often. That
    /// is how a pause looks: it comes once a call, however many attempts there are.
    pub fn cheapest_is_a_pause(&self) -> bool {
        let [cheapest, next, ..] = &self.model.exits[..] else { return false };
        let (seen, n) = (self.near(cheapest.cost), self.times.len() as u64);
        cheapest.share < 0.3
            && cheapest.cost + 2.0 * self.reach < next.cost
            && cheapest.cost < 0.85 * next.cost
            && binomial_at_least(seen, n, (1.3 * self.chance_alone(0)).min(1.0)) < 0.003
    }
}
