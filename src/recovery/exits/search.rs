//! The search over the number of exits and their costs.

use super::checks;
use super::em::{ScoredModel, run_em, run_em_towards};
use super::model::{MAX_EXITS, Model};
use super::moves::{harmonics, richer, simpler, tidied};
use super::scaled_times::ScaledTimes;
use super::starts::{from_clusters, one_exit_fits};
use crate::recovery::Abstention;

/// Samples that the starting points are chosen on.
const START_SIZE: usize = 400;
/// Samples that the exits are searched for on.
const SEARCH_SIZE: usize = 1200;
/// The most changes to the list of exits in one search.
const MAX_MOVES: usize = 24;
/// Models whose mean counts differ by this share are rivals.
const RIVAL_GAP: f64 = 0.04;

/// In nats. With less evidence than this, a heavy tail is a few honest runs of rejections.
const BUMP_PRICE: f64 = 5.0;

pub(super) struct Found {
    /// Fitted to the whole sample.
    pub best: ScoredModel,
    /// In nats, over the best of the models that give other counts.
    pub lead: f64,
}

/// The best model for `whole`, unless it is no model of a rejection loop.
pub(super) fn search(whole: &ScaledTimes) -> Result<Found, Abstention> {
    let sample = &whole.thinned(SEARCH_SIZE);
    let rough = one_exit_fits(&whole.thinned(START_SIZE));
    let top = best_of(&rough).ok_or_else(checks::no_clusters)?.score();
    let mut tried: Vec<ScoredModel> = Vec::new();
    for (rank, fit) in rough.into_iter().take(3).enumerate() {
        let promising = rank == 0 || fit.score() > top - 15.0;
        let fit = run_em(fit.model, sample, 20);
        if promising {
            let reaches: &[f64] = if rank == 0 { &[1.55, 2.6] } else { &[1.55] };
            for &reach in reaches {
                let target = best_of(&tried).map_or(f64::NEG_INFINITY, ScoredModel::score);
                let start = from_clusters(&fit.model, sample, reach);
                tried.extend(start.map(|start| settle(start, sample, target)));
            }
        }
        tried.push(fit);
    }
    let start = best_of(&tried).ok_or_else(checks::no_clusters)?.clone();
    let mut best = improve(start, sample, &mut tried);

    for _ in 0..3 {
        let target = best.score() - checks::MIN_LEAD;
        tried.extend(
            harmonics(&best.model, sample).into_iter().map(|start| settle(start, sample, target)),
        );
        match best_of(&tried).filter(|other| other.score() > best.score() + 0.5) {
            Some(better) => best = improve(better.clone(), sample, &mut tried),
            None => break,
        }
    }
    let lead = tried
        .iter()
        .filter(|other| count_otherwise(&best.model, &other.model))
        .map(|other| best.score() - other.score())
        .fold(f64::INFINITY, f64::min);

    if whole.times.len() > sample.times.len() {
        // Spares the larger fit where it could not help.
        checks::resolution(&best.model, sample)?;
        // More samples can show an exit that was too rare to see.
        best = improve(settle(best.model, whole, f64::NEG_INFINITY), whole, &mut Vec::new());
    }
    let bumpy = Model { outliers: best.model.outliers.with_bumps(), ..best.model.clone() };
    let bumpy = run_em(bumpy, whole, 25);
    if bumpy.score() > best.score() + BUMP_PRICE {
        best = bumpy;
    }
    checks::model(&best, whole)?;
    Ok(Found { best, lead })
}

/// Whether two models give a time of the usual length counts that differ by more than the gap.
fn count_otherwise(best: &Model, other: &Model) -> bool {
    let count = 1.0 + (best.mean_time() - other.base) / other.mean_cost();
    (count * best.acceptance - 1.0).abs() > RIVAL_GAP
}

fn best_of(candidates: &[ScoredModel]) -> Option<&ScoredModel> {
    let finite = candidates.iter().filter(|candidate| candidate.score().is_finite());
    finite.max_by(|a, b| a.score().total_cmp(&b.score()))
}

/// Runs EM, dropping forbidden exits on the way.
fn settle(start: Model, sample: &ScaledTimes, target: f64) -> ScoredModel {
    let mut fit = run_em_towards(start, sample, 3, target - 30.0);
    let mut converged = false;
    loop {
        let model = match tidied(&fit.model, sample) {
            Some(model) => model,
            None if converged => return fit,
            None => fit.model,
        };
        fit = run_em_towards(model, sample, 12, target);
        converged = true;
    }
}

/// Takes exits away and adds them for as long as that raises the score.
fn improve(
    mut best: ScoredModel,
    sample: &ScaledTimes,
    tried: &mut Vec<ScoredModel>,
) -> ScoredModel {
    for _ in 0..MAX_MOVES {
        let room = best.model.exits.len() < MAX_EXITS;
        let additions =
            std::iter::once_with(|| if room { richer(&best, sample) } else { Vec::new() });
        let mut better = None;
        for start in simpler(&best.model).into_iter().chain(additions.flatten()) {
            let fit = settle(start, sample, best.score());
            tried.push(fit.clone());
            if fit.score() > best.score() + 0.5 {
                better = Some(fit);
                break;
            }
        }
        match better {
            Some(fit) => best = fit,
            None => break,
        }
    }
    best
}
