//! What goes with an answer: reasons to trust it less, or to read it with care.

use super::divergence;
use super::thresholds::{ENOUGH_SAMPLES, REJECTING_P, SURE_ENOUGH};
use crate::recovery::exits::estimate::assignment::long_delays;
use crate::recovery::exits::search::BestModel;

/// `times` are scaled as the model is.
pub(crate) fn of(best: &BestModel, times: &[f64]) -> Vec<String> {
    let (model, n) = (&best.fit.model, best.calls.len());
    let mut cautions = Vec::new();
    let probability =
        best.calls.iter().map(|call| call.posterior.probability).sum::<f64>() / n as f64;
    if probability < SURE_ENOUGH {
        cautions.push(format!(
            "different numbers of rejections can take the same time here, so expect about {:.0}% \
             of the counts to be right; use each count's probability",
            100.0 * probability
        ));
    }
    let delayed = long_delays(model, &best.calls).round();
    if delayed >= 1.0 {
        cautions.push(format!(
            "about {delayed} of the {n} calls took a delay as long as a rejection or more. Delays are \
             not counted as attempts, though a very long run of rejections can pass for one"
        ));
    }
    for pause in model.pauses.iter().filter(|pause| pause.cost >= model.cheapest() / 2.0) {
        cautions.push(format!(
            "{:.0}% of the calls take a fixed time longer, as much as {:.1} rejections. The series \
             may hold two kinds of call, such as two message sizes; the base is the faster kind's",
            100.0 * pause.share,
            pause.cost / model.mean_cost()
        ));
    }
    let (_, p) = divergence(best);
    if p < REJECTING_P {
        cautions.push(format!(
            "the counts are not quite geometric (p = {p:.1e}), so tails predicted from them may be off"
        ));
    }
    let cut = times.iter().filter(|&&time| !best.sample.timer.is_before_cutoff(time)).count();
    if cut > 0 {
        cautions.push(format!(
            "{cut} of the {n} calls reached the cutoff. They are not fitted, and their counts are \
             lower bounds"
        ));
    }
    if n < ENOUGH_SAMPLES {
        cautions.push(format!(
            "{n} samples can miss an exit altogether, and then many counts are wrong. Capture \
             {ENOUGH_SAMPLES} or more"
        ));
    }
    cautions
}
