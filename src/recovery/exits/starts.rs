//! Where the search starts.

use super::em::{ScoredModel, run_em};
use super::model::{MAX_EXITS, Model, ModelExit, Noise};
use super::outliers::Outliers;
use super::scaled_times::{ScaledTimes, at_share};

/// The distinct fits of one exit whose cost varies, best first.
///
/// If attempts are accepted with probability p, the lowest share p of the times had no rejection
/// and the next p(1 − p) had one. So each guess at p gives a base and a cost.
pub(super) fn one_exit_fits(sample: &ScaledTimes) -> Vec<ScoredModel> {
    let mut starts: Vec<Model> = Vec::new();
    for step in 0..18 {
        let p = 0.8 * 0.83_f64.powi(step);
        let base = at_share(&sample.times, 0.4 * p);
        let cost = at_share(&sample.times, p + 0.5 * p * (1.0 - p)) - base;
        let excess = at_share(&sample.times, 0.8) - base;
        let mut model = Model {
            base,
            exits: vec![ModelExit { cost, share: 1.0 }],
            acceptance: (1.0 - 0.2_f64.powf(cost / (excess + cost))).min(0.9),
            noise: Noise([0.08, 0.12, 0.03].map(|share| (share * cost).powi(2))),
            outliers: Outliers::guess(0.02),
        };
        model.noise.0[0] += sample.noise_floor(&model);
        if cost > 0.0
            && model.acceptance > 0.02
            && !starts.iter().any(|other| alike(other, &model, 0.04))
        {
            starts.push(model);
        }
    }
    let mut fits: Vec<ScoredModel> =
        starts.into_iter().map(|start| run_em(start, sample, 12)).collect();
    fits.sort_by(|a, b| b.score().total_cmp(&a.score()));
    let mut distinct: Vec<ScoredModel> = Vec::new();
    for fit in fits {
        if !distinct.iter().any(|other| alike(&other.model, &fit.model, 0.1)) {
            distinct.push(fit);
        }
    }
    distinct
}

fn alike(a: &Model, b: &Model, tolerance: f64) -> bool {
    let allowed = tolerance * a.mean_cost();
    (a.base - b.base).abs() < 3.0 * allowed && (a.mean_cost() - b.mean_cost()).abs() < allowed
}

/// A model with an exit at each cluster of times up to `reach` mean costs above the base.
pub(super) fn from_clusters(rough: &Model, sample: &ScaledTimes, reach: f64) -> Option<Model> {
    let (cost, flat) = (rough.mean_cost(), rough.noise.variance(0));
    let lowest = (4.0 * flat.sqrt()).clamp(0.2 * cost, 0.5 * cost);
    let excesses: Vec<f64> = (sample.times.iter().map(|time| time - rough.base))
        .filter(|excess| (lowest..reach * cost).contains(excess))
        .collect();
    let mut width = (4.0 * flat.sqrt()).max(0.02 * cost);
    let mut groups = clusters(&excesses, width);
    while groups.len() > MAX_EXITS {
        width *= 1.3;
        groups = clusters(&excesses, width);
    }
    if groups.is_empty() {
        return None;
    }
    let exits = (groups.iter()).map(|group| ModelExit {
        cost: at_share(group, 0.5),
        share: (group.len() as f64).powf(1.5),
    });
    // Noise that grows fast keeps the long times from misleading costs that are still rough.
    let growth = flat.max((width / 8.0).powi(2));
    let noise = Noise([flat, growth / 2.0, growth / 8.0]);
    Some(Model { noise, outliers: Outliers::guess(0.03), ..rough.with_exits(exits.collect()) })
}

/// Cuts `sorted` at gaps of over half of `width`, and then any long run into pieces.
fn clusters(sorted: &[f64], width: f64) -> Vec<&[f64]> {
    let runs = sorted.chunk_by(|a, b| b - a <= width / 2.0);
    runs.flat_map(|run| {
        let span = run[run.len() - 1] - run[0];
        let pieces = (span / width).round().max(1.0);
        let piece = move |time: f64| ((time - run[0]) / span * pieces).min(pieces - 1.0) as usize;
        run.chunk_by(move |&a, &b| piece(a) == piece(b))
    })
    .collect()
}
