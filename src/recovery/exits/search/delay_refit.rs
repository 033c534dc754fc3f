//! The last step of a fit: the delays, once the loop is chosen.
//!
//! The search shrinks delays towards none, so that they cannot stand in for exits. On a machine
//! that does delay calls, that leaves long delays counted as rejections.

use super::em::maximise;
use super::moves::with_initial_delays;
use crate::recovery::exits::machine::delays::DelayShrinkage;
use crate::recovery::exits::model::likelihood::ScoredModel;
use crate::recovery::exits::model::sample::FitSample;

/// A machine delays calls if more than this many are likelier delayed than not. A loop with no
/// delays often has one or two such calls: its longest.
const BY_CHANCE: f64 = 2.5;
/// The number is fixed, since the likelihood is too flat along the delays to show convergence.
const EM_STEPS: usize = 8;

/// `fit` with its delays fitted afresh. `None` where the machine shows none.
pub(crate) fn refit_delays(fit: &ScoredModel, sample: &FitSample) -> Option<ScoredModel> {
    let start = ScoredModel::new(with_initial_delays(fit.model.clone()), sample);
    let delayed = start.calls().enumerate().filter(|&(at, _)| start.off_site_share(at) > 0.5);
    if delayed.map(|(_, calls)| calls).sum::<f64>() < BY_CHANCE {
        return None;
    }
    // A host's changes of speed already leave more calls off their sites than delays do.
    let shrinkage = match fit.model.speed {
        Some(_) => DelayShrinkage::SPARSE,
        None => DelayShrinkage::EXPECTING_DELAYS,
    };
    let step = |fit, _| ScoredModel::new(maximise(&fit, sample, shrinkage), sample);
    Some((0..EM_STEPS).fold(start, step))
}
