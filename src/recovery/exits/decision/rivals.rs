//! The error in E\[k\] from loops that give other counts and fit nearly as well as the best.
//!
//! A rival's posterior odds are exp(−nats behind), times its prior odds. The error is the cubic
//! mean ∛Σ odds · |Δ|³, where Δ is the difference in ln E\[k\]. The cube makes one answer that is
//! far off count for more than several that are a little off.

use std::collections::BTreeMap;

use super::thresholds::*;
use crate::recovery::exits::model::Model;
use crate::recovery::exits::model::likelihood::penalty;

/// Rivals whose ln E\[k\] agree this closely are one fit, reached from several starts.
const ALIKE: f64 = 0.02;

/// The best model of `n` calls.
#[derive(Clone, Copy)]
pub(crate) struct Leader<'a> {
    pub model: &'a Model,
    pub n: f64,
}

impl Leader<'_> {
    /// Δ, where it is large enough for `other` to give other counts.
    fn difference(self, other: &Model) -> Option<f64> {
        Some((self.model.acceptance / other.acceptance).ln()).filter(|ln| ln.abs() > OTHER_COUNTS)
    }

    /// −ln of the prior on E\[k\]: flat over the usual range, normal in the logarithm beyond it, and
    /// never under a floor. The fitted ln E\[k\] has a sampling variance of (1 − acceptance) / n.
    ///
    /// It only weighs rivals, and moves no estimate. Nothing else tells a loop of 4.3 attempts, of
    /// which about half the calls take half a rejection longer, from a loop of 8 half as dear.
    fn prior_penalty(self, model: &Model) -> f64 {
        let attempts = 1.0 / model.acceptance;
        let beyond = (attempts / attempts.clamp(USUAL_ATTEMPTS.0, USUAL_ATTEMPTS.1)).ln();
        let variance = USUAL_ATTEMPTS_SPREAD.powi(2) + (1.0 - model.acceptance) / self.n;
        (beyond * beyond / (2.0 * variance)).min(UNUSUAL_ATTEMPTS)
    }

    /// The lead over `other`, in nats, at which it alone makes the error as large as is allowed.
    /// `None` where it gives the same counts.
    pub fn lead_needed(self, other: &Model) -> Option<f64> {
        let prior_odds = self.prior_penalty(self.model) - self.prior_penalty(other);
        Some(3.0 * (self.difference(other)?.abs() / MAX_ERROR).ln() + prior_odds)
    }

    /// The error as a share of E\[k\], from `rivals` that each trail by so many nats.
    pub fn error<'a>(self, rivals: impl IntoIterator<Item = (f64, &'a Model)>) -> f64 {
        let mut cubes = BTreeMap::new();
        for (behind, rival) in rivals {
            if let Some((ln, needed)) = self.difference(rival).zip(self.lead_needed(rival)) {
                let cube = cubes.entry((ln / ALIKE).round() as i64).or_insert(0.0);
                *cube = (needed - behind).exp().max(*cube);
            }
        }
        MAX_ERROR * cubes.values().sum::<f64>().cbrt()
    }

    /// A loop of one exit has a twin with just the same times, in which its rejections are paired.
    /// Gives the nats by which the twin's penalty makes it trail, and the twin.
    pub fn twin(self) -> Option<(f64, Model)> {
        let is_lone_exit = self.model.exits.len() == 1 && self.model.pauses.is_empty();
        let twin = is_lone_exit.then(|| self.model.with_cheapest_paired())?;
        Some((penalty(&twin, self.n) - penalty(self.model, self.n), twin))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::recovery::exits::model::{Increment, Noise};
    use crate::testing::assert_near;

    fn with_attempts(attempts: f64) -> Model {
        Model::new(2.0, vec![Increment { cost: 1.0, share: 1.0 }], 1.0 / attempts, Noise([1e-4; 3]))
    }

    #[test]
    fn distinct_rivals_add_their_cubed_errors_and_a_repeated_one_counts_once() {
        let [best, same, fewer, more] = [4.5, 4.6, 3.9, 5.1].map(with_attempts);
        let leader = Leader { model: &best, n: 300.0 };
        let cubes = (-3.0_f64).exp() * (4.5_f64 / 3.9).ln().powi(3)
            + (-4.0_f64).exp() * (5.1_f64 / 4.5).ln().powi(3);
        let rivals = [(0.0, &same), (3.0, &fewer), (3.2, &fewer), (4.0, &more)];
        assert_near(leader.error(rivals), cubes.cbrt(), 1e-12);
    }

    #[test]
    fn an_unusual_loop_needs_a_longer_lead_than_a_usual_one() {
        let [half, usual, double] = [2.1, 4.2, 8.4].map(with_attempts);
        let error = |model, rival| Leader { model, n: 300.0 }.error([(9.0, rival)]);
        assert!(error(&usual, &half) < MAX_ERROR && error(&double, &usual) > MAX_ERROR);
    }
}
