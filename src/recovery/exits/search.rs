//! The search over the number of exits and their costs.

use super::checks;
use super::em::{Candidate, climb, climb_towards};
use super::model::{MAX_EXITS, Model};
use super::moves::{harmonics, richer, simpler, tidied};
use super::sample::Sample;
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
    pub best: Candidate,
    /// In nats, over the best of the models that give other counts.
    pub lead: f64,
}

/// The best model for `whole`, unless it is no model of a rejection loop.
pub(super) fn search(whole: &Sample) -> Result<Found, Abstention> {
    let sample = &whole.thinned(SEARCH_SIZE);
    let rough = one_exit_fits(&whole.thinned(START_SIZE));
    let top = best_of(&rough).ok_or_else(checks::no_clusters)?.score();
    let mut tried: Vec<Candidate> = Vec::new();
    for (rank, fit) in rough.into_iter().take(3).enumerate() {
        let promising = rank == 0 || fit.score() > top - 15.0;
        let fit = climb(fit.model, sample, 20);
        if promising {
            let reaches: &[f64] = if rank == 0 { &[1.55, 2.6] } else { &[1.55] };
            for &reach in reaches {
                let target = best_of(&tried).map_or(f64::NEG_INFINITY, Candidate::score);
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
    let bumpy = climb(bumpy, whole, 25);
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

fn best_of(candidates: &[Candidate]) -> Option<&Candidate> {
    let finite = candidates.iter().filter(|candidate| candidate.score().is_finite());
    finite.max_by(|a, b| a.score().total_cmp(&b.score()))
}

/// Climbs, dropping forbidden exits on the way.
fn settle(start: Model, sample: &Sample, target: f64) -> Candidate {
    let mut fit = climb_towards(start, sample, 3, target - 30.0);
    let mut converged = false;
    loop {
        let model = match tidied(&fit.model, sample) {
            Some(model) => model,
            None if converged => return fit,
            None => fit.model,
        };
        fit = climb_towards(model, sample, 12, target);
        converged = true;
    }
}

/// Takes exits away and adds them for as long as that raises the score.
fn improve(mut best: Candidate, sample: &Sample, tried: &mut Vec<Candidate>) -> Candidate {
    for _ in 0..MAX_MOVES {
        let room = best.model.routes.len() < MAX_EXITS;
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
