//! The search over a model's exits and pauses, by penalised likelihood.

use super::em::run_em;
use super::moves::{pruned, resolution, with_initial_delays};
use super::neighbourhood::Neighbourhood;
use super::starts::from_clusters;
use crate::parallel;
use crate::recovery::exits::decision::rivals::Leader;
use crate::recovery::exits::decision::thresholds::MIN_SECOND_KIND;
use crate::recovery::exits::model::likelihood::ScoredModel;
use crate::recovery::exits::model::sample::{FitSample, is_under_search_floor};
use crate::recovery::exits::model::{Increment, MAX_EXITS, Model};

/// The most changes in one search, and the most EM steps after each.
const MAX_MOVES: usize = 24;
const MAX_STEPS: usize = 20;
/// In nats. A smaller gain is within what EM leaves unconverged.
const BETTER: f64 = 0.5;

/// A rival is fitted in full, and again under the final noise floor, while it trails by no more
/// than this many nats beyond the lead that is needed over it.
const WITHIN_REACH: f64 = 3.0;

type MoveKind = fn(&Neighbourhood) -> Vec<Model>;
/// Each is tried only where those before it found nothing.
const EVERY_KIND: [MoveKind; 4] = [
    |near| near.simpler(),
    |near| near.richer(),
    |near| near.role_changes(),
    |near| [near.restarts(), near.second_kinds()].concat(),
];
/// Those that a finer noise floor or more calls can make worthwhile.
const FINAL_KINDS: [MoveKind; 2] = [|near| near.with_rare_exits(), |near| near.pauses_as_exits()];

/// The best model so far, and every other that was tried, with its score.
pub(crate) struct Search {
    best: ScoredModel,
    tried: Vec<(f64, Model)>,
}

impl Search {
    /// Starts from the first three of `rough`, which are fits of one exit, and from the clusters
    /// of times that each of them shows.
    pub fn from_rough(rough: Vec<Model>, sample: &FitSample) -> Option<Self> {
        let mut rough = rough.into_iter();
        let mut search = Self::from_start(rough.next()?, sample);
        let near = Neighbourhood::new(&search.best, sample);
        let mut starts = Vec::from_iter(rough.take(2));
        let all = [near.model].into_iter().chain(&starts);
        starts.extend(Vec::from_iter(all.filter_map(|one| from_clusters(one, &near.times))));
        search.try_all(starts, sample);
        let mut search = search.improved(&EVERY_KIND, sample);
        search.try_paired(sample);
        Some(search)
    }

    /// A pause can pass for half an exit. The loop with paired rejections has nearly the same
    /// times, and can win just by having fewer sites, so it is a rival and is never taken. For a
    /// lone exit, the decision weighs this twin itself.
    fn try_paired(&mut self, sample: &FitSample) {
        let model = &self.best.model;
        if (2..=MAX_EXITS).contains(&(model.exits.len() + model.pauses.len())) {
            let start = model.with_cheapest_paired();
            let target = self.reach(&start, sample).unwrap_or(self.best.score());
            let fit = fit_and_prune(start, sample, target);
            self.tried.push((fit.score(), fit.model));
        }
    }

    fn from_start(start: Model, sample: &FitSample) -> Self {
        Self { best: fit_and_prune(start, sample, f64::NEG_INFINITY), tried: Vec::new() }
    }

    /// The best model on `some` calls and then on `all`, under the final noise floor, which can
    /// reveal a rare exit. Also returns the error of E\[k\] from the loops with other counts.
    pub fn refined(self, some: &FitSample, all: &FitSample) -> (ScoredModel, f64) {
        let refit = |model: &Model| {
            fit_and_prune(with_initial_delays(model.clone()), some, f64::NEG_INFINITY)
        };
        let best = &self.best.model;
        // Pauses can stand in for a misfit that only the finer floor brings out, such as a spell
        // between two of the grid's speeds. So the loop without them starts afresh from that floor.
        let plain = Model { noise: some.noise_floor(best), ..best.with_pauses(Vec::new()) };
        let plain = Some(&plain).filter(|_| !best.pauses.is_empty());
        let rivals = parallel::map(self.close_rivals(some).into_iter().chain(plain), refit);
        // A rival that wins only now may owe that to the finer floor, so it stays a rival.
        let tried = rivals.map(|rival| (rival.score(), rival.model)).collect();
        let (mut search, mut error) = (Self { best: refit(best), tried }, 0.0);
        if all.size > some.size {
            error = search.rival_error(some);
            search = Self::from_start(search.best.model, all);
        }
        let mut search = search.improved(&FINAL_KINDS, all);
        if all.size == some.size && is_under_search_floor(&search.best.model) {
            search.try_finer_pauses(all);
        }
        let error = error.max(search.rival_error(all));
        (search.best, error)
    }

    /// In a small sample, a pause that is nearly a sum of costs shows only under the final floor,
    /// as a rare exit or as noise. Real costs add up only nearly too, so a model with a pause is
    /// a rival if it wins there, and is never taken.
    fn try_finer_pauses(&mut self, sample: &FitSample) {
        let (score, near) = (self.best.score(), Neighbourhood::new(&self.best, sample));
        let fits = parallel::map(near.with_a_pause(), |start| fit_and_prune(start, sample, score));
        let winners = fits.filter(|fit| fit.score() > score);
        self.tried.extend(winners.map(|fit| (fit.score(), fit.model)));
    }

    fn leader(&self, sample: &FitSample) -> Leader<'_> {
        Leader { model: &self.best.model, n: sample.size }
    }

    /// The score under which `model` does not matter as a rival. `None` where it has the same counts.
    fn reach(&self, model: &Model, sample: &FitSample) -> Option<f64> {
        let needed = self.leader(sample).lead_needed(model)?;
        Some(self.best.score() - (needed + WITHIN_REACH).max(0.0))
    }

    /// The distinct models with other counts that came within reach of the best.
    fn close_rivals(&self, sample: &FitSample) -> Vec<&Model> {
        let mut close = Vec::from_iter(self.tried.iter().filter(|(score, model)| {
            self.reach(model, sample).is_some_and(|reach| *score > reach)
        }));
        close.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut distinct: Vec<&Model> = Vec::new();
        for (_, model) in close {
            if !distinct.iter().any(|other| is_alike(model, other, sample)) {
                distinct.push(model);
            }
        }
        distinct
    }

    fn rival_error(&self, sample: &FitSample) -> f64 {
        let best = &self.best.model;
        let rivals = self.tried.iter().filter(|tried| !differs_by_delays(best, &tried.1, sample));
        let rivals = rivals.map(|(score, model)| (self.best.score() - score, model));
        let twin = self.leader(sample).twin();
        self.leader(sample).error(rivals.chain(twin.iter().map(|(behind, twin)| (*behind, twin))))
    }

    /// Makes moves for as long as one raises the score.
    fn improved(mut self, kinds: &[MoveKind], sample: &FitSample) -> Self {
        for _ in 0..MAX_MOVES {
            let is_better = |kind: &MoveKind| {
                let starts = kind(&Neighbourhood::new(&self.best, sample));
                self.try_all(starts, sample)
            };
            if !kinds.iter().any(is_better) {
                break;
            }
        }
        self
    }

    /// Whether any of `starts` led to a better model.
    fn try_all(&mut self, starts: Vec<Model>, sample: &FitSample) -> bool {
        let before = self.best.score();
        let fit_from = |start: Model| {
            // A rival matters while it is close. Any other model matters only if it wins.
            let target = self.reach(&start, sample).unwrap_or(before);
            fit_and_prune(start, sample, target)
        };
        for fit in parallel::map(starts, fit_from) {
            let beaten = match fit.score() > self.best.score().max(before + BETTER) {
                true => std::mem::replace(&mut self.best, fit),
                false => fit,
            };
            self.tried.push((beaten.score(), beaten.model));
        }
        self.best.score() > before
    }
}

/// Whether two fits have the same exits and pauses, as far as `sample` can tell.
fn is_alike(a: &Model, b: &Model, sample: &FitSample) -> bool {
    let resolution = resolution(b, sample);
    let is_near = |a: f64, b: f64| (a - b).abs() < resolution;
    let are_near = |a: &[Increment], b: &[Increment]| {
        a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_near(a.cost, b.cost))
    };
    is_near(a.base, b.base) && are_near(&a.exits, &b.exits) && are_near(&a.pauses, &b.pauses)
}

/// Whether `other` is the same loop with other delays, or only takes a few long calls for paused.
/// The interval of E\[k\] allows for delays, so it is no rival.
fn differs_by_delays(best: &Model, other: &Model, sample: &FitSample) -> bool {
    (is_alike(other, best, sample) || other.pauses.len() > best.pauses.len())
        && other.paused_share() - best.paused_share() < MIN_SECOND_KIND
}

/// Runs EM, dropping what the times turn out not to support.
pub(crate) fn fit_and_prune(start: Model, sample: &FitSample, target: f64) -> ScoredModel {
    let mut fit = run_em(start, sample, MAX_STEPS, target);
    while let Some(model) = pruned(&fit.model, sample) {
        fit = run_em(model, sample, MAX_STEPS, target);
    }
    fit
}
