use super::{Cell, Scale, Table, Tabulate, interval_label, labelled, records};
use crate::analysis::recover::{Details, Method, Recovery, SeriesRecovery};
use crate::model::Warning;

impl Tabulate for Recovery {
    fn tables(&self) -> Vec<Table> {
        vec![self.count_table(), self.cost_table(), self.lattice_table(), self.sample_table()]
    }

    /// The lattice's own table stays, since it shows how far to trust its counts.
    fn brief_tables(&self) -> Vec<Table> {
        vec![self.count_table(), self.lattice_table(), self.sample_table()]
    }

    fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    fn records(&self) -> Table {
        if self.series.iter().all(|row| row.per_sample.is_none()) {
            return records::of_series(&self.series, |row| &row.heading.labels);
        }
        let mut table = self.sample_table();
        let each = self
            .series
            .iter()
            .flat_map(|row| row.counts.samples.iter().map(|_| Some(&row.heading.labels)));
        records::add_labels(&mut table, each);
        table
    }
}

impl Recovery {
    fn table(&self, title: &str) -> Table {
        Table::new(labelled(title, self.series.iter().map(|row| row.heading.origin)))
    }

    pub(crate) fn count_table(&self) -> Table {
        let mut table = self.table(match self.method {
            Method::Exits => "Iterations k of the rejection loop, from exit costs",
            Method::Lattice => "Iterations k of the rejection loop, from the lattice",
        });
        for row in &self.series {
            let (counts, standard) = (&row.counts, row.expected_iterations.as_ref());
            table.row([
                ("series", Cell::text(&row.heading.name)),
                ("n", Cell::count(row.heading.n)),
                ("status", Cell::text(row.heading.status)),
                ("E[k]", Cell::fixed(counts.mean_iterations, 3)),
                (&interval_label(self.confidence), Cell::interval(counts.mean_iterations_ci, 2)),
                (
                    "FIPS 204",
                    standard.map_or(Cell::Missing, |k| {
                        Cell::text(format!("{:.2} ({:.2})", k.fips_204, k.corrected))
                    }),
                ),
                ("max", Cell::fixed(counts.max_iterations.map(f64::from), 0)),
                ("fit p", Cell::p_value(counts.geometric.as_ref().map(|fit| fit.p))),
                ("exact %", Cell::fixed(counts.score.as_ref().map(|score| score.exact_pct), 1)),
            ]);
            if let Some(reason) = &row.heading.reason {
                table.note(format!("{}: {}.", row.heading.name, reason.trim_end_matches('.')));
            }
        }
        let fits = self.series.iter().filter_map(|row| row.counts.geometric.as_ref());
        let fits: Vec<String> = fits.map(|fit| format!("{:.2} on {}", fit.chi2, fit.dof)).collect();
        if !fits.is_empty() {
            table.note(format!(
                "Fit p: against the geometric law; χ² on its degrees of freedom is {}.",
                fits.join(", ")
            ));
        }
        if self.series.iter().any(|row| row.expected_iterations.is_some()) {
            table.note(
                "FIPS 204: E[k] as printed in 2024 (and under NIST's potential corrections of \
                 July 2026).",
            );
        }
        if self.series.iter().any(|row| row.counts.score.is_some()) {
            table.note(
                "Exact: agreement with the capture's own counts, which the estimator does not see.",
            );
        }
        table.without_empty_columns()
    }

    pub(crate) fn cost_table(&self) -> Table {
        let mut table = self.table("Fitted costs");
        for row in &self.series {
            let (Details::Exits(details), Some(base)) = (&row.details, row.counts.base) else {
                continue;
            };
            let scale =
                Scale::new(row.heading.unit, base).resolving(details.base_ci.unwrap_or_default());
            let part = |name: String, cost, interval| {
                vec![
                    ("series".to_string(), Cell::text(&row.heading.name)),
                    ("part".into(), Cell::text(name)),
                    ("unit".into(), scale.unit()),
                    ("cost".into(), scale.cell(cost)),
                    (interval_label(self.confidence), scale.interval(interval)),
                ]
            };
            table.row(part("base".into(), base, details.base_ci));
            for (index, exit) in details.exits.iter().enumerate() {
                let share = [
                    ("share %".into(), Cell::fixed(100.0 * exit.share, 1)),
                    (
                        "share CI".into(),
                        Cell::interval(exit.share_ci.map(|share| 100.0 * share), 1),
                    ),
                ];
                table.row(
                    part(format!("exit {}", index + 1), exit.cost, Some(exit.cost_ci))
                        .into_iter()
                        .chain(share),
                );
            }
            let residual = details.residual_sd.unwrap_or_default();
            table.note(format!(
                "{}: residual sd {}; outliers: {}.",
                row.heading.name,
                Scale::new(row.heading.unit, residual).quantity(residual),
                details.outliers.unwrap_or_default()
            ));
            if let Some(range) = details.slowdown_range {
                table.note(format!(
                    "{}: the machine's speed varied. Costs are at its median speed, and calls took \
                     {} times as long.",
                    row.heading.name,
                    Cell::interval(range, 2).shown()
                ));
            }
        }
        table.note(
            "Base: a signature accepted at once. Exit: one rejected attempt, with its share of \
             all rejections.",
        );
        table.without_empty_columns()
    }

    pub(crate) fn lattice_table(&self) -> Table {
        let mut table = self.table("The chosen lattice, beside the one that fits best");
        for row in &self.series {
            let Details::Lattice(details) = &row.details else { continue };
            let (Some(step), Some(degeneracy)) = (details.step, &details.degeneracy) else {
                continue;
            };
            let scale = Scale::new(row.heading.unit, step);
            let mut add = |which,
                           step,
                           interval,
                           fine_step: Option<f64>,
                           rms: Option<f64>,
                           mean: Option<f64>| {
                table.row([
                    ("series", Cell::text(&row.heading.name)),
                    ("lattice", Cell::text(which)),
                    ("unit", scale.unit()),
                    ("step c", scale.cell(step)),
                    (&interval_label(self.confidence), scale.interval(interval)),
                    ("fine step f", scale.small(fine_step)),
                    ("RMS", scale.small(rms)),
                    ("E[k]", Cell::fixed(mean, 3)),
                ]);
            };
            add(
                "chosen",
                step,
                details.step_ci,
                details.fine_step,
                details.rms,
                row.counts.mean_iterations,
            );
            add(
                "lowest RMS",
                degeneracy.lowest_rms_step,
                None,
                Some(degeneracy.lowest_rms_fine_step),
                Some(degeneracy.lowest_rms),
                Some(degeneracy.lowest_rms_mean_iterations),
            );
            let abstained = details.bootstrap_abstained_pct.map(|share| {
                format!(
                    " {share:.0}% of bootstrap repeats abstained, and are left out of the \
                     intervals."
                )
            });
            table.note(format!(
                "{}: {} of {} lattices pass the geometric test, with E[k] of {}.{}",
                row.heading.name,
                degeneracy.admissible,
                degeneracy.lattices,
                Cell::interval(degeneracy.admissible_mean_iterations, 2).shown(),
                abstained.unwrap_or_default()
            ));
        }
        table.note(
            "A finer lattice always fits better, so the residual cannot choose. The geometric \
             test does.",
        );
        table.without_empty_columns()
    }

    fn sample_table(&self) -> Table {
        let mut table = self.table("Each sample");
        table.headers = ["series", "sample", "value", "iterations", "probability", "slowdown"]
            .map(String::from)
            .to_vec();
        table.rows = self
            .series
            .iter()
            .filter(|row| row.per_sample.is_some())
            .flat_map(sample_rows)
            .collect();
        if table.rows.is_empty() { table } else { table.without_empty_columns() }
    }
}

fn sample_rows(row: &SeriesRecovery) -> impl Iterator<Item = Vec<Cell>> {
    let probability = row.per_sample.as_ref().and_then(|each| each.probability.as_ref());
    row.counts.samples.iter().enumerate().map(move |(index, sample)| {
        vec![
            Cell::text(&row.heading.name),
            Cell::count(index + 1),
            Cell::exact(sample.time),
            Cell::count(sample.iterations as usize),
            Cell::fixed(probability.map(|each| each[index]), 4),
            Cell::fixed(row.slowdown().map(|each| each[index]), 4),
        ]
    })
}
