//! Restarts of the search, from the largest clusters of times.
//!
//! Small changes seldom lead from one loop to another that has much the same sites, such as one
//! with half the step, or with a second kind of call. But the base, each common exit alone and a
//! second base are all among the largest clusters. So every assignment of clusters to those roles
//! is scored on a few calls, and the best are kept. In a small sample an exit may never be taken
//! alone, and show only as a gap between clusters that recurs.

use super::moves::with_initial_delays;
use super::neighbourhood::{Clustered, Neighbourhood};
use super::second_kind::with_best_pauses;
use crate::parallel;
use crate::recovery::exits::model::likelihood::ScoredModel;
use crate::recovery::exits::model::sample::{FitSample, thin};
use crate::recovery::exits::model::{Increment, Model, Noise};

/// The largest clusters that are looked at.
const CLUSTERS: usize = 32;
/// How many clusters are tried as an exit, how many gaps are, and how many clusters as a second base.
const EXIT_CLUSTERS: usize = 6;
const EXIT_GAPS: usize = 5;
const SECOND_BASES: usize = 2;
/// The calls that the loops are screened on, and the loops of each kind that pass.
const SCREENED_ON: usize = 100;
const PASSED: usize = 2;

/// Each of `items` alone, and each two of them.
fn ones_and_twos(items: &[f64]) -> impl Iterator<Item = Vec<f64>> + '_ {
    let pair = |a: usize, b: usize| if a == b { vec![items[a]] } else { vec![items[a], items[b]] };
    (0..items.len()).flat_map(move |a| (a..items.len()).map(move |b| pair(a, b)))
}

impl Neighbourhood<'_> {
    pub fn restarts(&self) -> Vec<Model> {
        let (model, noise) = (self.model, self.model.noise.variance(0));
        let few = FitSample::steady(thin(&self.times, SCREENED_ON), self.sample.timer);
        let times = self.clustered();
        let clusters = times.most_crowded(few.times(), CLUSTERS);
        let gaps = clusters.iter().flat_map(|a| clusters.iter().map(move |b| a - b));
        let gaps =
            crate::stats::sorted(&Vec::from_iter(gaps.filter(|&gap| gap > 2.0 * times.reach)));
        let gaps = Clustered { sorted: &gaps, ..times }.most_crowded(&gaps, EXIT_GAPS);

        // Shares follow from the clusters, and E[k] from the mean, which is winsorised against long delays.
        let longest = few.times()[few.times().len() * 49 / 50];
        let mean = few.times().iter().map(|time| time.min(longest)).sum::<f64>() / few.size;
        let start = |base: f64, like: &Model, pause: Option<f64>| {
            let share =
                |cost| times.near(base + cost) / (times.near(base + cost) + times.near(base));
            let pauses = Vec::from_iter(pause.map(|cost| Increment { cost, share: share(cost) }));
            let excess = mean - base - pauses.iter().map(|p| p.cost * p.share).sum::<f64>();
            let acceptance = (1.0 / (1.0 + excess / like.mean_cost())).max(0.02);
            let (delays, speed) = (model.delays.cleared(), None);
            let start = Model { base, acceptance, pauses, delays, speed, ..like.clone() };
            (excess > 0.0).then(|| with_initial_delays(start))
        };
        let with_exits = |costs: &[f64], from: f64| {
            let exit = |&cost: &f64| Increment { cost, share: times.near(from + cost) + 1.0 };
            let noise = Noise([noise, noise / 2.0, noise / 8.0]);
            Model { noise, ..model.with_exits(costs.iter().map(exit).collect()) }
        };
        let fastest = self.earlier_base();
        // The model's own exits fit better before EM, so each kind is screened by itself.
        let own = Vec::from_iter(fastest.and_then(|base| start(base, model, None)));
        let (mut paused, mut plain) = (Vec::new(), Vec::new());
        for base in [model.base].into_iter().chain(fastest) {
            let above = clusters.iter().map(|time| time - base);
            let above = Vec::from_iter(above.filter(|&cost| cost > 2.0 * times.reach));
            let crowded = &above[..above.len().min(EXIT_CLUSTERS)];
            for costs in ones_and_twos(crowded) {
                let pauses = crowded.iter().filter(|cost| !costs.contains(cost));
                paused.extend(
                    pauses.filter_map(|&pause| start(base, &with_exits(&costs, base), Some(pause))),
                );
            }
            // Where the slower kind of call is the commoner, its clusters show the exits.
            for &pause in crowded.iter().take(SECOND_BASES) {
                let beyond = above.iter().map(|cost| cost - pause).filter(|&cost| cost > 0.0);
                for costs in ones_and_twos(&Vec::from_iter(beyond.take(EXIT_CLUSTERS))) {
                    paused.extend(start(base, &with_exits(&costs, base + pause), Some(pause)));
                }
            }
            let is_new = |gap: &&f64| crowded.iter().all(|cost| (cost - *gap).abs() > times.reach);
            let steps = Vec::from_iter(crowded.iter().chain(gaps.iter().filter(is_new)).copied());
            plain.extend(
                ones_and_twos(&steps)
                    .filter_map(|costs| start(base, &with_exits(&costs, base), None)),
            );
        }

        let screen = |one: Model| {
            let fit = ScoredModel::new(one, &few);
            (fit.score(), Model { speed: model.speed.clone(), ..fit.model })
        };
        let passed = |loops: Vec<Model>| {
            let mut screened: Vec<_> = parallel::map(loops, screen).collect();
            screened.sort_by(|a, b| b.0.total_cmp(&a.0));
            screened.into_iter().take(PASSED).map(|one| one.1)
        };
        // Gaps show the exits whatever the pause, which a scan then finds. Of two gaps, one that is
        // over twice the other is more likely a sum.
        let are_exits = |costs: &Vec<f64>| matches!(costs[..], [a, b] if a.max(b) < 2.0 * a.min(b));
        let scanned = ones_and_twos(&gaps).filter(are_exits).flat_map(|costs| {
            let base = fastest.unwrap_or(model.base);
            with_best_pauses(&Model { base, ..with_exits(&costs, base) }, few.times(), 1)
        });
        [own, paused, plain, scanned.collect()].into_iter().flat_map(passed).collect()
    }
}
