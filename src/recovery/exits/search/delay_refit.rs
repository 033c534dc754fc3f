//! The last step of a fit: the delays, once the loop is chosen.
//!
//! Where the sites of long calls overlap, the likelihood hardly tells a long delay from a long run
//! of rejections. So the prior decides, and it depends on whether any delays are evident. If some
//! are, others are taken to be hidden. If none is, long calls are taken as rejections.

use super::em::{maximise, run_em};
use super::moves::with_initial_delays;
use crate::recovery::exits::machine::delays::DelayShrinkage;
use crate::recovery::exits::model::Model;
use crate::recovery::exits::model::likelihood::ScoredModel;
use crate::recovery::exits::model::sample::FitSample;

/// Delays are evident if more than this many calls are likelier delayed than not. A loop with no
/// delays often has one such call: its longest.
const BY_CHANCE: f64 = 1.5;
/// The number is fixed, since the likelihood is too flat along the delays to show convergence.
const EM_STEPS: usize = 8;

/// `fit` with its delays fitted afresh. `None` where it stands as it is.
pub(crate) fn refit_delays(fit: &ScoredModel, sample: &FitSample) -> Option<ScoredModel> {
    let without = without_long_delays(fit, sample);
    let start = ScoredModel::new(with_initial_delays(fit.model.clone()), sample);
    // A host's changes of speed pass for delays, so there the evidence must be stronger, and the
    // delays need no help from a prior.
    let (evidence, shrinkage) = match fit.model.speed {
        Some(_) => (without.as_ref().unwrap_or(fit), DelayShrinkage::SPARSE),
        None => (&start, DelayShrinkage::EXPECTING_DELAYS),
    };
    let delayed = evidence.calls().enumerate().filter(|&(at, _)| evidence.off_site_share(at) > 0.5);
    if delayed.map(|(_, calls)| calls).sum::<f64>() < BY_CHANCE {
        return without;
    }
    let step = |fit, _| ScoredModel::new(maximise(&fit, sample, shrinkage), sample);
    Some((0..EM_STEPS).fold(start, step))
}

/// `fit` with no delay as long as half a rejection, if that scores better.
fn without_long_delays(fit: &ScoredModel, sample: &FitSample) -> Option<ScoredModel> {
    let delays = fit.model.delays.shorter_than(fit.model.mean_cost() / 2.0, sample.size)?;
    let without = run_em(Model { delays, ..fit.model.clone() }, sample, EM_STEPS, fit.score());
    (without.score() > fit.score()).then_some(without)
}
