//! Where the search starts.

use super::em::run_em;
use super::moves::with_initial_delays;
use crate::parallel;
use crate::recovery::exits::model::likelihood::ScoredModel;
use crate::recovery::exits::model::sample::{FitSample, at_share};
use crate::recovery::exits::model::{Increment, MAX_EXITS, Model, Noise};

/// Two fits are one where their costs differ by less than this share.
const ALIKE: f64 = 0.07;

fn one_exit(base: f64, cost: f64, acceptance: f64, sample: &FitSample) -> Model {
    let noise = Noise([0.08, 0.12, 0.03].map(|share| (share * cost).powi(2)));
    let model = Model::new(base, vec![Increment { cost, share: 1.0 }], acceptance, noise);
    with_initial_delays(Model { noise: noise.plus(sample.noise_floor(&model)), ..model })
}

/// Loops of one exit at one speed. If attempts are accepted with probability p, the lowest share
/// p of the times had no rejection and the next p(1 − p) had one, so each p gives a base and a cost.
pub(crate) fn by_quantiles(sample: &FitSample) -> Vec<Model> {
    let times = sample.times();
    let start = |p: f64| {
        let base = at_share(times, 0.4 * p);
        let cost = at_share(times, p + 0.5 * p * (1.0 - p)) - base;
        let excess = at_share(times, 0.8) - base;
        let acceptance = (1.0 - 0.2_f64.powf(cost / (excess + cost))).min(0.9);
        (cost > 0.0 && acceptance > 0.02).then(|| one_exit(base, cost, acceptance, sample))
    };
    distinct((0..18).filter_map(|step| start(0.8 * 0.83_f64.powi(step))))
}

/// Loops of one exit at a speed that varies. Only cost over base shows then, so that is scanned.
pub(crate) fn by_ratio(base: f64, sample: &FitSample) -> Vec<Model> {
    let start = |ratio: f64| one_exit(base, ratio * base, 0.25, sample).on_a_host();
    (0..24).map(|step| start(2.0 * 0.87_f64.powi(step))).collect()
}

/// The distinct fits that `starts` lead to, best first.
pub(crate) fn fitted_starts(starts: Vec<Model>, sample: &FitSample, steps: usize) -> Vec<Model> {
    let fit = |start| run_em(start, sample, steps, f64::NEG_INFINITY);
    let mut fits: Vec<ScoredModel> = parallel::map(starts, fit).collect();
    fits.sort_by(|a, b| b.score().total_cmp(&a.score()));
    distinct(fits.into_iter().map(|fit| fit.model))
}

fn distinct(models: impl Iterator<Item = Model>) -> Vec<Model> {
    let mut kept: Vec<Model> = Vec::new();
    for model in models {
        let allowed = ALIKE * model.mean_cost();
        let is_alike = |other: &Model| {
            (model.base - other.base).abs() < 3.0 * allowed
                && (model.mean_cost() - other.mean_cost()).abs() < allowed
        };
        if !kept.iter().any(is_alike) {
            kept.push(model);
        }
    }
    kept
}

/// A model with an exit at each cluster of times that lies about one rejection above the base.
pub(crate) fn from_clusters(rough: &Model, sorted: &[f64]) -> Option<Model> {
    let (cost, flat) = (rough.mean_cost(), rough.noise.variance(0));
    let lowest = (4.0 * flat.sqrt()).clamp(0.2 * cost, 0.5 * cost);
    let excesses: Vec<f64> = (sorted.iter().map(|time| time - rough.base))
        .filter(|excess| (lowest..1.55 * cost).contains(excess))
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
    let exits = (groups.iter()).map(|group| Increment {
        cost: at_share(group, 0.5),
        share: (group.len() as f64).powf(1.5),
    });
    // Noise that grows fast keeps the long times from misleading costs that are still rough.
    let growth = flat.max((width / 8.0).powi(2));
    let noise = Noise([flat, growth / 2.0, growth / 8.0]);
    Some(with_initial_delays(Model {
        noise,
        delays: rough.delays.cleared(),
        ..rough.with_exits(exits.collect())
    }))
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
