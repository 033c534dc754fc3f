//! A simulation study: the accuracy of both recovery methods as the noise increases.

use serde::Serialize;

use super::recover::TruthScore;
use crate::model::Origin;
use crate::parallel;
use crate::recovery::exits::{self, ExitFit, ExitOptions};
use crate::recovery::simulate::{Simulated, Simulation};
use crate::recovery::{Abstention, lattice};
use crate::stats::geometric::mean_count;

const JITTERS_PCT: [f64; 7] = [0.25, 1.0, 2.0, 4.0, 8.0, 16.0, 32.0];
const RUNS: usize = 6;
const SAMPLES: usize = 1000;

#[derive(Clone, Debug, Serialize)]
pub(crate) struct NoiseStudy {
    pub origin: Origin,
    pub runs: usize,
    pub n: usize,
    pub levels: Vec<NoiseLevel>,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct NoiseLevel {
    /// The noise's sd, in percent of the cheapest exit.
    pub jitter_pct: f64,
    pub exits: MethodScore,
    pub lattice: MethodScore,
}

/// One method's accuracy, over the runs in which it did not abstain.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct MethodScore {
    pub answered: usize,
    pub exact_pct: Option<f64>,
    pub worst_mean_error_pct: Option<f64>,
}

/// Simulates the loop that `fit` describes.
pub(crate) fn noise_study(fit: &ExitFit, seed: u64) -> NoiseStudy {
    let rejection = 1.0 - 1.0 / fit.mean_iterations.value;
    let exits: Vec<_> =
        fit.exits.iter().map(|exit| (exit.cost.value, rejection * exit.share.value)).collect();
    let level = |(index, &jitter_pct): (usize, &f64)| {
        let mut simulation = Simulation::new(fit.base.value, &exits);
        simulation.jitter = exits.first().map_or(0.0, |cheapest| cheapest.0 * jitter_pct / 100.0);
        let draw = |run| simulation.run(SAMPLES, seed.wrapping_add((index * RUNS + run) as u64));
        let runs: Vec<Simulated> = (0..RUNS).map(draw).collect();
        let options = ExitOptions { seed, ..ExitOptions::default() };
        let by_exits = |times: &[f64]| {
            exits::recover(times, &options).map(|fit| (fit.mean_iterations.value, fit.iterations))
        };
        let by_lattice =
            |times: &[f64]| lattice::counts(times).map(|counts| (mean_count(&counts), counts));
        NoiseLevel {
            jitter_pct,
            exits: accuracy(&runs, by_exits),
            lattice: accuracy(&runs, by_lattice),
        }
    };
    NoiseStudy {
        origin: Origin::Simulated,
        runs: RUNS,
        n: SAMPLES,
        levels: parallel::map(JITTERS_PCT.iter().enumerate(), level).collect(),
    }
}

/// `method` gives E\[k\] and each sample's count.
fn accuracy(
    runs: &[Simulated],
    method: impl Fn(&[f64]) -> Result<(f64, Vec<u32>), Abstention> + Sync,
) -> MethodScore {
    let score = |run: &Simulated| {
        let (mean, counts) = method(&run.times).ok()?;
        let score = TruthScore::of(&counts, &run.iterations);
        Some((score.exact_pct, 100.0 * (mean / score.true_mean_iterations - 1.0).abs()))
    };
    let scores: Vec<(f64, f64)> = parallel::map(runs, score).flatten().collect();
    MethodScore {
        answered: scores.len(),
        exact_pct: (!scores.is_empty())
            .then(|| scores.iter().map(|score| score.0).sum::<f64>() / scores.len() as f64),
        worst_mean_error_pct: scores.iter().map(|score| score.1).reduce(f64::max),
    }
}
