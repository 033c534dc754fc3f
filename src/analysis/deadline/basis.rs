//! Which probabilities a prediction rests on: the standard's, or the fitted ones.

use serde::Serialize;

use crate::recovery::counted_run::CountedRun;
use crate::recovery::exits::ExitFit;
use crate::recovery::exits::information::Gradient;
use crate::recovery::exits::machine::observed::MachineSeen;
use crate::recovery::exits::model::{Increment, Model};
use crate::schemes::mldsa::ParameterSet;
use crate::signing::{LoopFit, RATE_ALPHA};
use crate::stats::dist;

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
    /// Low, central and high, in the unit of the times.
    pub models: [Model; 3],
    pub machine: MachineSeen,
    /// How the sample contradicts the standard's rate, if it does.
    pub off_standard: Option<String>,
}

/// The standard's probabilities of its three exits, with the hint check at none, its usual rate
/// or twice that for a `side` of −1, 0 or 1.
fn standard_exits(set: &ParameterSet, side: f64) -> [f64; 3] {
    set.exit_probabilities(set.hint_rate * (1.0 + side))
}

pub(super) const SIDES: [f64; 3] = [-1.0, 0.0, 1.0];

impl TailModels {
    pub fn of(fit: &LoopFit, set: Option<&ParameterSet>, confidence: f64) -> Self {
        let off_standard = set.and_then(|set| fit.rate().against(set));
        let set = set.filter(|_| off_standard.is_none());
        let models = match fit {
            LoopFit::Exits(fit, _) => Self::by_exits(fit, set, confidence),
            LoopFit::Line(_, run) => Self::by_line(run, set, confidence),
        };
        Self { off_standard, ..models }
    }

    fn by_line(run: &CountedRun, set: Option<&ParameterSet>, confidence: f64) -> Self {
        let &CountedRun { ref model, log_rejections_se, log_time_se, .. } = run;
        let critical = dist::normal_isf((1.0 - confidence) / 2.0);
        let models = SIDES.map(|side| {
            let rejections = model.mean_rejections() * (side * critical * log_rejections_se).exp();
            let acceptance = match set {
                Some(set) => 1.0 - standard_exits(set, side).iter().sum::<f64>(),
                None => 1.0 / (1.0 + rejections),
            };
            Model { acceptance, ..model.slowed((side * critical * log_time_se).exp()) }
        });
        let probabilities =
            set.map_or(Probabilities::Fitted, |_| Probabilities::StandardAcceptance);
        Self { probabilities, models, machine: run.machine.clone(), off_standard: None }
    }

    fn by_exits(fit: &ExitFit, set: Option<&ParameterSet>, confidence: f64) -> Self {
        let model = &Model { acceptance: 1.0 / fit.mean_iterations.value, ..fit.model.clone() };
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
        let models = SIDES.map(|side| {
            let model =
                fit.information.shifted(model, &mean_time, side * critical).slowed(fit.scale);
            let Some(set) = set else { return model };
            let exits = standard_exits(set, side);
            let model = match probabilities {
                Probabilities::Standard => with_standard_exits(&model, exits),
                _ => model,
            };
            Model { acceptance: 1.0 - exits.iter().sum::<f64>(), ..model }
        });
        Self { probabilities, models, machine: fit.machine.clone(), off_standard: None }
    }
}

/// Whether the exits are the z and w0 checks, whole and in that order, and perhaps the hint check.
fn agrees_on_exits(fit: &ExitFit, set: &ParameterSet) -> bool {
    let ([z, w0] | [z, w0, _]) = &fit.model.exits[..] else { return false };
    let expected = set.exit_probabilities(set.hint_rate);
    let log_odds = Gradient::new(&fit.model, 0.0, |which, _| (0.0, [1.0, -1.0, 0.0][which]));
    let log_ratio = (z.share / w0.share * expected[1] / expected[0]).ln();
    z.share + w0.share >= 1.0 - MOST_HINTS
        && log_ratio.abs()
            <= dist::normal_isf(RATE_ALPHA / 2.0) * fit.information.standard_error(&log_odds)
}

fn with_standard_exits(model: &Model, probabilities: [f64; 3]) -> Model {
    let (z, w0) = (model.exits[0].cost, model.exits[1].cost);
    // The hint exit is seldom seen in a small sample. Its check costs about what the w0 check does.
    let hint = model.exits.get(2).map_or(2.0 * w0 - z, |exit| exit.cost);
    let exits =
        [z, w0, hint].into_iter().zip(probabilities).map(|(cost, share)| Increment { cost, share });
    model.with_exits(exits.filter(|exit| exit.share > 0.0).collect())
}
