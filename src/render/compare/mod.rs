//! A comparison for people: the answer, then the series that matter, then the rest.

mod comment;
mod notes;
mod rows;

use serde::Serialize;

pub(crate) use self::notes::comparison_notes;
use super::{Table, Tabulate, labelled, records};
use crate::analysis::compare::Comparison;
use crate::model::Warning;

/// The keys whose columns follow the labels in CSV.
const LATER_KEYS: [&str; 16] = [
    "/replicates",
    "/ratio",
    "/ratio_ci",
    "/quantiles",
    "/margin_pct",
    "/basis",
    "/effective_n",
    "/p_holm",
    "/detectable_pct",
    "/replicates_needed",
    "/stack_bytes",
    "/adjusted/expected_time",
    "/adjusted/ratio",
    "/adjusted/ratio_ci",
    "/adjusted/mix_diff_pct",
    "/adjusted/inconclusive_because",
];

#[derive(Serialize)]
pub(crate) struct ShownComparison<'a> {
    #[serde(flatten)]
    pub comparison: &'a Comparison,
    /// Otherwise a quantile is shown only where it differs and the mean does not say so.
    #[serde(skip)]
    pub all_quantiles: bool,
}

impl Tabulate for ShownComparison<'_> {
    fn headline(&self) -> Vec<String> {
        let further =
            notes::further_reasons(self.comparison).into_iter().map(|why| format!("- {why}"));
        [notes::answer(self.comparison)].into_iter().chain(further).collect()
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

    fn records(&self) -> Table {
        records::of_series(&self.comparison.series, |row| &row.labels, &LATER_KEYS)
    }
}
