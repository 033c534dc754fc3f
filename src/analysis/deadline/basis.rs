//! Which probabilities a prediction rests on: the standard's, or the fitted ones.

use serde::Serialize;

use crate::analysis::loops::rate_distance;
use crate::recovery::exits::ExitFit;
use crate::recovery::exits::information::Gradient;
use crate::recovery::exits::model::{Model, ModelExit};
use crate::schemes::mldsa::ParameterSet;
use crate::stats::dist;

/// The counts must reject the standard at this level for it to be set aside.
pub(super) const ALPHA: f64 = 0.001;
/// A third exit with more than this share of the rejections is not the hint check.
const MOST_HINTS: f64 = 0.05;

/// Where a prediction's probabilities come from. Its costs are always fitted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Probabilities {
    /// Of every exit, from FIPS 204.
    Standard,
    /// Of acceptance from FIPS 204, and the exits' shares as fitted.
    StandardAcceptance,
    /// All from the sample.
    Fitted,
}

/// The model to predict from, and those at the ends of the interval.
pub(super) struct TailModels {
    pub probabilities: Probabilities,
    /// Low, central and high.
    pub models: [Model; 3],
}

impl TailModels {
    pub fn new(fit: &ExitFit, set: Option<&ParameterSet>, confidence: f64) -> Self {
        let model = &Model { acceptance: 1.0 / fit.mean_iterations.value, ..fit.model.clone() };
        let set = set.filter(|set| agrees_on_acceptance(fit, set));
        let probabilities = match set {
            Some(set) if agrees_on_exits(fit, set) => Probabilities::Standard,
            Some(_) => Probabilities::StandardAcceptance,
            None => Probabilities::Fitted,
        };
        // Every quantile of the tail moves with the mean time, so its interval gives theirs.
        let mean_time = Gradient::new(model, 1.0, |_, exit| {
            let uses = exit.share * model.mean_rejections();
            let by_uses = match probabilities {
                Probabilities::Standard => 0.0,
                Probabilities::StandardAcceptance => exit.cost - model.mean_cost(),
                Probabilities::Fitted => exit.cost,
            };
            (uses, uses * by_uses)
        });
        let mut critical = dist::t_isf((1.0 - confidence) / 2.0, fit.dof());
        if probabilities == Probabilities::Fitted {
            // The fit's own error for E[k] also allows for delays that were taken for rejections.
            let log_rejections = Gradient::new(model, 0.0, |_, exit| (0.0, exit.share));
            critical *=
                (fit.log_rejections_se / fit.information.standard_error(&log_rejections)).max(1.0);
        }
        let models = [-1.0, 0.0, 1.0].map(|side: f64| {
            let model = fit.information.shifted(model, &mean_time, side * critical);
            let Some(set) = set else { return model };
            let exits = set.exit_probabilities(set.hint_rate * (1.0 + side));
            let model = match probabilities {
                Probabilities::Standard => with_standard_exits(&model, exits),
                _ => model,
            };
            Model { acceptance: 1.0 - exits.iter().sum::<f64>(), ..model }
        });
        Self { probabilities, models }
    }
}

fn agrees_on_acceptance(fit: &ExitFit, set: &ParameterSet) -> bool {
    let distance = rate_distance(fit.mean_iterations.value, set.mean_iterations());
    let se = fit.log_rejections_se.hypot(set.spread_by_key());
    distance <= dist::normal_isf(ALPHA / 2.0) * se
}

/// Whether the exits are the z and w0 checks, whole and in that order, and perhaps the hint check.
fn agrees_on_exits(fit: &ExitFit, set: &ParameterSet) -> bool {
    let ([z, w0] | [z, w0, _]) = &fit.model.exits[..] else { return false };
    let expected = set.exit_probabilities(set.hint_rate);
    let log_odds = Gradient::new(&fit.model, 0.0, |which, _| (0.0, [1.0, -1.0, 0.0][which]));
    let log_ratio = (z.share / w0.share * expected[1] / expected[0]).ln();
    z.share + w0.share >= 1.0 - MOST_HINTS
        && log_ratio.abs()
            <= dist::normal_isf(ALPHA / 2.0) * fit.information.standard_error(&log_odds)
}

fn with_standard_exits(model: &Model, probabilities: [f64; 3]) -> Model {
    let (z, w0) = (model.exits[0].cost, model.exits[1].cost);
    // The hint exit is seldom seen in a small sample. Its check costs about what the w0 check does.
    let hint = model.exits.get(2).map_or(2.0 * w0 - z, |exit| exit.cost);
    let exits =
        [z, w0, hint].into_iter().zip(probabilities).map(|(cost, share)| ModelExit { cost, share });
    model.with_exits(exits.filter(|exit| exit.share > 0.0).collect())
}
