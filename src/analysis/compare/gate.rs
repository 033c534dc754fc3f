//! Whether a comparison passes, and what it could not have caught.

use serde::Serialize;

use super::options::{CompareOptions, FailOn};
use super::series_result::{QuantileComparison, SeriesComparison};
use crate::model::{Warning, WarningKind};
use crate::stats::{Verdict, quantile};

/// A gate that lets a doubled time pass guards nothing.
const BLIND_FROM_PCT: f64 = 100.0;

/// The answer for CI.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Gate {
    /// Whether there is any reason to fail.
    pub failed: bool,
    /// Each names a series or a file, and what is wrong with it.
    pub reasons: Vec<String>,
    /// As in the options.
    pub fail_on: Option<FailOn>,
    /// The series whose mean could have doubled and still passed.
    pub blind_to: Vec<String>,
    /// The reasons that the verdicts on the means do not show.
    #[serde(skip)]
    pub(crate) further_reasons: Vec<String>,
    /// The series or file of each reason, once each.
    #[serde(skip)]
    pub(crate) tripped_by: Vec<String>,
}

impl Gate {
    /// `findings` are of the new side's files. What the gate cannot see is added to `warnings`.
    pub(super) fn of(
        series: &[SeriesComparison],
        gone: &[String],
        findings: &[Warning],
        options: &CompareOptions,
        warnings: &mut Vec<Warning>,
    ) -> Self {
        let Some(fail_on) = options.fail_on else { return Self::default() };
        let mut gate = Self { fail_on: Some(fail_on), ..Self::default() };
        let is_regression = fail_on == FailOn::Regression;
        if is_regression {
            let faults = [WarningKind::FailedSelfCheck, WarningKind::Unfinished];
            for fault in findings.iter().filter(|finding| faults.contains(&finding.kind)) {
                gate.trip(fault.file.as_deref().unwrap_or_default(), fault.to_string(), true);
            }
            for name in gone {
                gate.trip(name, format!("{name}: gone from the new side"), true);
            }
        }
        // Two-sided tests at α, over as many quantiles as there are.
        let tail = options.alpha / 2.0 / (series.len() * options.quantiles.len()) as f64;
        for row in series {
            let of_mean = mean_reason(row, fail_on);
            let mut trip = |why: String, is_further: bool| {
                gate.trip(&row.name, format!("{}: {why}", row.name), is_further);
            };
            of_mean.iter().for_each(|why| trip(why.clone(), false));
            let (mut unseen, is_passing) = (Vec::new(), of_mean.is_none());
            if is_regression {
                row.quantiles.iter().filter_map(slower).for_each(|why| trip(why, is_passing));
                more_stack(row).into_iter().for_each(|why| trip(why, true));
                let untestable = row.quantiles.iter().filter(|quantile| !quantile.is_testable);
                unseen.extend(untestable.map(|quantile| unseen_quantile(row, quantile, tail)));
                if matches!(row.stack_bytes, [Some(_), None]) {
                    unseen.push("on stack use, which the new side does not state".into());
                }
            }
            let is_blind = row.detectable_pct.is_none_or(|percent| percent >= BLIND_FROM_PCT);
            if is_blind && is_passing && row.decisive().0 == Verdict::Inconclusive {
                gate.blind_to.push(row.name.clone());
                let what = "at this n, even if the mean had doubled; capture more samples or runs";
                unseen.insert(0, what.into());
            }
            warnings.extend(unseen.into_iter().map(|what| {
                Warning::new(WarningKind::BlindGate, format!("the gate could not fail {what}"))
                    .about(&row.name)
            }));
        }
        gate
    }

    fn trip(&mut self, subject: &str, reason: String, is_further: bool) {
        self.failed = true;
        if self.tripped_by.last().is_none_or(|last| last != subject) {
            self.tripped_by.push(subject.into());
        }
        self.further_reasons.extend(is_further.then(|| reason.clone()));
        self.reasons.push(reason);
    }
}

fn mean_reason(row: &SeriesComparison, fail_on: FailOn) -> Option<String> {
    let (verdict, change) = row.decisive();
    let trips = match fail_on {
        FailOn::Slower | FailOn::Regression => verdict == Verdict::Different && change > Some(0.0),
        FailOn::Different => verdict == Verdict::Different,
        FailOn::NotEquivalent => verdict != Verdict::Equivalent,
    };
    trips.then(|| match (verdict, change) {
        (Verdict::Different, Some(percent)) => format!("{} ({percent:+.1}%)", verdict.word(change)),
        _ => format!("not shown to be within ±{}%", row.margin_pct),
    })
}

fn slower(compared: &QuantileComparison) -> Option<String> {
    let percent = compared.diff_pct().filter(|_| compared.verdict == Verdict::Different)?;
    (percent > 0.0).then(|| format!("{} slower ({percent:+.1}%)", quantile::label(compared.q)))
}

fn more_stack(row: &SeriesComparison) -> Option<String> {
    let [Some(base), Some(new)] = row.stack_bytes else { return None };
    let has_grown = new > base && 100.0 * (new - base) as f64 >= row.margin_pct * base as f64;
    has_grown.then(|| format!("more stack, {new} bytes against {base}"))
}

fn unseen_quantile(row: &SeriesComparison, compared: &QuantileComparison, tail: f64) -> String {
    let label = quantile::label(compared.q);
    match row.replicates.map(|count| count > 1) {
        [true, false] | [false, true] => {
            format!("on {label}, since only one side has replicates; capture both sides alike")
        }
        _ => format!(
            "on {label} at this n; that takes {} independent samples a side",
            quantile::samples_to_bound(compared.q, 1.0 - 2.0 * tail)
        ),
    }
}
