//! The output of `compare`: the answer, then the series in order of importance.

mod comment;
mod notes;
mod rows;

use serde::Serialize;

pub(crate) use self::notes::comparison_notes;
use super::{Table, Tabulate, gate, labelled, records};
use crate::analysis::compare::Comparison;
use crate::model::{Warning, WarningKind};

#[derive(Serialize)]
pub(crate) struct ShownComparison<'a> {
    #[serde(flatten)]
    pub comparison: &'a Comparison,
    /// If false, a quantile is shown only if it differs and the mean has another verdict.
    #[serde(skip)]
    pub all_quantiles: bool,
}

impl Tabulate for ShownComparison<'_> {
    fn headline(&self) -> Vec<String> {
        let Comparison { gate, warnings, .. } = self.comparison;
        let mut lines = gate.headline(&notes::tally(self.comparison));
        lines.extend(gate::one_run_line(warnings));
        lines
    }

    fn tables(&self) -> Vec<Table> {
        let comparison = self.comparison;
        let series = rows::by_importance(comparison);
        let mut means = rows::means(comparison, &series);
        means.title = labelled(&rows::title(comparison), comparison.origins());
        means.notes = [notes::on_inconclusive(comparison), comparison_notes(comparison)].concat();
        let mut quantiles = rows::quantiles(comparison, &series, self.all_quantiles);
        quantiles.title = labelled("Quantiles, new over base", comparison.origins());
        vec![means, quantiles]
    }

    fn markdown(&self) -> Option<String> {
        Some(comment::markdown(self.comparison))
    }

    fn warnings(&self) -> &[Warning] {
        &self.comparison.warnings
    }

    fn is_in_brief(&self, warning: &Warning) -> bool {
        warning.kind == WarningKind::SingleRun
    }

    fn records(&self) -> Table {
        records::of_series(&self.comparison.series, |row| &row.labels)
    }
}
