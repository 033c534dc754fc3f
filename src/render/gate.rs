//! A gate's answer, which is printed first.

use serde::Serialize;

use super::{Table, Tabulate};
use crate::contrast::{Gate, GateOutcome};
use crate::model::{Warning, WarningKind, counted};

/// The most reasons that a headline lists.
const MOST_REASONS: usize = 5;

impl Gate {
    /// The outcome, followed by `tally`, or by the reason if it could not judge.
    pub(crate) fn answer(&self, tally: &str) -> String {
        match self.outcome {
            None => tally.into(),
            Some(GateOutcome::Pass) => format!("PASS: {tally}"),
            Some(GateOutcome::Fail) => format!("FAIL: {tally}"),
            Some(GateOutcome::Unjudged) => format!("CANNOT JUDGE: {}", self.summary),
        }
    }

    /// The first few reasons.
    pub(crate) fn first_reasons(&self) -> Vec<String> {
        let rest = self.reasons.len().checked_sub(MOST_REASONS).filter(|&rest| rest > 0);
        let rest = rest.map(|rest| format!("and {rest} more, which the JSON lists"));
        self.reasons.iter().take(MOST_REASONS).cloned().chain(rest).collect()
    }

    pub(super) fn headline(&self, tally: &str) -> Vec<String> {
        let reasons = self.first_reasons().into_iter().map(|why| format!("- {why}"));
        [self.answer(tally)].into_iter().chain(reasons).collect()
    }
}

/// One line on the comparisons that are inconclusive because each side has only one run.
pub(super) fn one_run_line(warnings: &[Warning]) -> Option<String> {
    let count = warnings.iter().filter(|warning| warning.kind == WarningKind::SingleRun).count();
    (count > 0).then(|| {
        format!(
            "One run a side cannot settle {}: use `pqstat run`, or --pool five or more taken in turns.",
            counted(count as u64, "comparison")
        )
    })
}

/// A note that the comparison is in an emulator's cycles, with that emulator's error against
/// hardware.
pub(super) fn model_note(model_error_pct: Option<f64>) -> Option<String> {
    model_error_pct.map(|percent| {
        format!("Compared in the emulator's cycles; on silicon each side may differ by {percent}%.")
    })
}

/// The whole result of a gate whose input could not be read.
#[derive(Serialize)]
pub(crate) struct Unread {
    pub series: [(); 0],
    pub warnings: [Warning; 0],
    pub gate: Gate,
}

impl Tabulate for Unread {
    fn headline(&self) -> Vec<String> {
        self.gate.headline("")
    }

    fn tables(&self) -> Vec<Table> {
        Vec::new()
    }

    fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    fn records(&self) -> Table {
        Table::default()
    }
}
