//! Turns the results of a comparison into its gate.

use super::options::CompareOptions;
use super::pair::PairTests;
use crate::analysis::check;
use crate::contrast::{Effect, FailOn, Gate, GateFindings, QuantileTest};
use crate::model::{Capture, Series, Warning, WarningKind};
use crate::stats::quantile;

/// `gone` names the base's series that the new side lacks. `quantile_threshold` is Holm's threshold
/// for the quantiles. Regressions that the gate could not have detected are added to `warnings`,
/// and do not block it.
pub(super) fn gate(
    captures: [&Capture; 2],
    pairs: &[PairTests],
    gone: &[String],
    quantile_threshold: f64,
    options: &CompareOptions,
    warnings: &mut Vec<Warning>,
) -> Gate {
    let Some(when) = options.fail_on else { return Gate::default() };
    let (mut findings, is_regression) = (GateFindings::default(), when == FailOn::Regression);
    let damage = captures.map(check::all_damage);
    if !options.allow_damage {
        findings.damage(&damage.concat());
    }
    for fault in damage[1].iter().filter(|found| is_regression && found.kind.is_code_failure()) {
        findings.fail(fault.to_string());
    }
    for name in gone {
        match is_regression {
            true => findings.fail(format!("{name}: gone from the new side")),
            false => findings.gone(name, "gone from the new side"),
        }
    }
    for pair in pairs {
        let names = pair.series().map(Series::name);
        findings.mean(&names[0], &names, &pair.mean.effect, when, options.alpha);
        if is_regression {
            let (failures, undetectable) = beyond_the_mean(pair, quantile_threshold, options.alpha);
            failures.iter().for_each(|why| findings.fail(format!("{}: {why}", names[0])));
            warnings.extend(undetectable.iter().map(|what| {
                let message = format!("the gate could not fail on {what}");
                Warning::new(WarningKind::BlindGate, message).about(&names[0])
            }));
        }
    }
    findings.close(when.label())
}

/// Checks the quantiles, the stack and the code size. It returns those that regressed, and those in
/// which a regression could not have been detected.
fn beyond_the_mean(pair: &PairTests, threshold: f64, alpha: f64) -> (Vec<String>, Vec<String>) {
    let (mut failures, mut undetectable) = (Vec::new(), Vec::new());
    for &QuantileTest { q, effect, smallest_p } in &pair.quantiles {
        let label = quantile::label(q);
        if let Some(percent) = effect.percent().filter(|_| effect.is_slower(alpha)) {
            failures.push(format!("{label} slower ({percent:+.1}%)"));
        } else if smallest_p >= threshold && effect.ratio.is_some() {
            undetectable.push(match pair.series().map(|side| side.replicates() > 1) {
                [true, false] | [false, true] => {
                    format!("{label}, since only one side has replicates; capture both sides alike")
                }
                _ => format!(
                    "{label} at this n; that takes {} independent samples a side",
                    quantile::samples_to_bound(q, 1.0 - threshold)
                ),
            });
        }
    }
    let sizes = [
        ("stack", pair.stack_bytes),
        ("code", pair.code.map(|size| Some(size?.own))),
        ("code with hashes", pair.code.map(|size| size?.with_hashes)),
    ];
    for (what, bytes) in sizes {
        match bytes {
            [Some(base), Some(new)] => {
                // A base of zero counts as half a byte, so that any growth from zero gives a finite
                // ratio.
                let growth =
                    Effect::exact((base as f64).max(0.5), new as f64, pair.mean.effect.margin);
                let has_grown = growth.is_slower(alpha);
                failures
                    .extend(has_grown.then(|| format!("more {what}, {new} bytes against {base}")));
            }
            [Some(_), None] => undetectable
                .push(format!("the size of the {what}, which the new side does not state")),
            _ => {}
        }
    }
    (failures, undetectable)
}
