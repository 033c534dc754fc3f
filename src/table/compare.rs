use super::{Cell, Scale, Table, Tabulate, interval_label, labelled, records};
use crate::analysis::compare::{Comparison, SeriesComparison};
use crate::model::Warning;
use crate::stats::Verdict;

impl Tabulate for Comparison {
    fn tables(&self) -> Vec<Table> {
        vec![self.verdict_table(), self.adjusted_table(), self.p_value_table()]
    }

    fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    fn records(&self) -> Table {
        let mut table = records::flatten(&serde_json::to_value(&self.series).unwrap_or_default());
        records::add_labels(&mut table, self.series.iter().map(|row| Some(&row.labels)));
        for (side, header) in ["replicates_base", "replicates_new"].into_iter().enumerate() {
            table.column(header, self.series.iter().map(|row| Cell::count(row.replicates[side])));
        }
        table
    }
}

impl Comparison {
    fn table(&self, title: &str) -> Table {
        Table::new(labelled(title, self.origins()))
    }

    /// `90% CI`: what two one-sided tests at α amount to.
    pub(crate) fn interval_label(&self) -> String {
        interval_label(1.0 - 2.0 * self.alpha)
    }

    pub(crate) fn verdict_table(&self) -> Table {
        let mut table =
            self.table(&format!("New against base, with a margin of ±{}%", self.margin_pct));
        for row in &self.series {
            let scale = Scale::new(row.unit, row.mean[0]);
            let (change, interval) = Cell::change(row.diff_pct, row.tost_ci_pct);
            let see_adjusted = if row.adjusted.is_some() { "*" } else { "" };
            table.row([
                ("series", Cell::text(&row.name)),
                ("unit", scale.unit()),
                ("base", scale.cell(row.mean[0])),
                ("new", scale.cell(row.mean[1])),
                ("change %", change),
                (&self.interval_label(), interval),
                ("verdict", Cell::text(format!("{}{see_adjusted}", row.verdict.label()))),
            ]);
        }
        table.note(self.tally());
        table.notes.extend(self.series.iter().flat_map(row_notes));
        if self.series.iter().any(|row| row.adjusted.is_some()) {
            table.note("* Rejection-sampled: its adjusted verdict is the one that --fail-on uses.");
        }
        for (side, names) in [("base", &self.only_in_base), ("new", &self.only_in_new)] {
            if !names.is_empty() {
                table.note(format!("Only on the {side} side: {}.", names.join(", ")));
            }
        }
        let [base, new] =
            self.board_ids.each_ref().map(|ids| ids.iter().cloned().collect::<Vec<_>>().join(", "));
        table.note(match self.same_board {
            Some(true) => format!("Boards: the same, {base}."),
            Some(false) => format!("Boards: different, {base} and {new}."),
            None => "Boards: ids are not recorded on both sides.".into(),
        });
        table.without_empty_columns()
    }

    fn tally(&self) -> String {
        let count = |verdict: Verdict| {
            format!(
                "{} {}",
                self.series.iter().filter(|row| row.verdict == verdict).count(),
                verdict.label()
            )
        };
        let tally =
            [Verdict::Equivalent, Verdict::Different, Verdict::Inconclusive].map(count).join(", ");
        let Some(mean) = &self.geometric_mean else { return format!("{tally}.") };
        let conclusive =
            self.geometric_mean_conclusive.as_ref().filter(|firm| firm.series < mean.series);
        let conclusive = conclusive
            .map(|firm| format!(", or {:+.2}% without the inconclusive ones", firm.diff_pct));
        format!(
            "{tally}. Geometric mean of {} series: {:+.2}%{}.",
            mean.series,
            mean.diff_pct,
            conclusive.unwrap_or_default()
        )
    }

    pub(crate) fn adjusted_table(&self) -> Table {
        let mut table = self.table("Adjusted: cost per attempt, at the same iteration counts");
        for (row, adjusted) in
            self.series.iter().filter_map(|row| Some((row, row.adjusted.as_ref()?)))
        {
            let (change, interval) = Cell::change(Some(adjusted.diff_pct), adjusted.tost_ci_pct);
            let (iterations, iterations_interval) =
                Cell::change(Some(adjusted.iterations_diff), adjusted.iterations_diff_ci);
            table.row([
                ("series", Cell::text(&row.name)),
                ("change %", change),
                (&self.interval_label(), interval),
                ("verdict", Cell::text(adjusted.verdict.label())),
                ("E[k] change", iterations),
                ("E[k] CI", iterations_interval),
            ]);
        }
        table.note(
            "This verdict is about cost only, with any delay that fits no exit counted against \
             its side. A build that rejects more often is slower at the same cost, within what \
             the change in E[k] allows.",
        );
        table
    }

    fn p_value_table(&self) -> Table {
        let mut table = self.table("Sample sizes and p-values");
        for row in &self.series {
            table.row([
                ("series", Cell::text(&row.name)),
                ("n base", Cell::count(row.n[0])),
                ("n new", Cell::count(row.n[1])),
                ("TOST", Cell::p_value(row.p_tost)),
                ("Welch", Cell::p_value(row.p_welch)),
                ("Welch, Holm", Cell::p_value(row.p_welch_holm)),
                ("ranks", Cell::p_value(row.p_mann_whitney)),
                ("ranks, Holm", Cell::p_value(row.p_mann_whitney_holm)),
            ]);
        }
        table.note("Ranks: the Mann-Whitney test. Holm: adjusted for the number of series.");
        table
    }
}

fn row_notes(row: &SeriesComparison) -> Vec<String> {
    let mut notes = Vec::new();
    if let Some(reason) = row.reason {
        let advice = match (row.n_needed, row.n_needed_if_equal) {
            (Some(n), _) => {
                format!(" If the estimate holds, about n = {n} a side would settle it.")
            }
            (None, Some(n)) => format!(
                " If the means are in fact equal, that takes n = {n} a side or more to show."
            ),
            (None, None) => String::new(),
        };
        notes.push(format!("{}: {reason}.{advice}", row.name));
    }
    notes.extend(
        row.adjusted_withheld
            .iter()
            .map(|why| format!("{}: not adjusted; {}.", row.name, why.trim_end_matches('.'))),
    );
    notes
}
