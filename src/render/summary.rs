use super::{
    Cell, Scale, Table, Tabulate, basis, interval_label, labelled, percent_label, records,
};
use crate::analysis::summary::{IntervalMethod, SeriesSummary, Summary};
use crate::model::{Origin, Warning, WarningKind};
use crate::stats::{Basis, Interval, quantile};

/// Marks a figure that has too few samples to be reliable.
const ROUGH: char = '~';

impl Tabulate for Summary {
    fn tables(&self) -> Vec<Table> {
        let tables = [
            self.spread_table(),
            self.quantile_table(),
            self.quantile_interval_table(),
            self.cost_table(),
        ];
        tables.map(Table::without_empty_columns).to_vec()
    }

    fn brief_tables(&self) -> Vec<Table> {
        vec![self.brief_table()]
    }

    fn is_in_brief(&self, warning: &Warning) -> bool {
        use WarningKind::{FewSamples, MethodSwitched, Skewed};
        matches!(warning.kind, FewSamples | MethodSwitched | Skewed)
    }

    fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// Built cell by cell, since `Summary::to_dataframe` uses it too.
    fn records(&self) -> Table {
        let mut table = Table::default();
        self.series.iter().for_each(|row| table.row(record(row)));
        records::add_labels(&mut table, self.series.iter().map(|row| Some(&row.labels)));
        table
    }
}

fn record(row: &SeriesSummary) -> Vec<(String, Cell)> {
    let statistics = &row.statistics;
    let number = |name: &str, value: Option<f64>| vec![(name.to_owned(), Cell::exact(value))];
    let text = |name: &str, text: Option<&str>| vec![(name.to_owned(), Cell::optional(text))];
    let ends = |name: &str, interval: Interval| {
        [
            number(&format!("{name}_low"), interval.low),
            number(&format!("{name}_high"), interval.high),
        ]
        .concat()
    };
    let quantiles = statistics.quantiles.iter().flat_map(|each| {
        let name = quantile::label(each.q);
        let bootstrap = ends(&format!("{name}_bootstrap_ci"), each.bootstrap_ci);
        [number(&name, Some(each.value)), ends(&format!("{name}_ci"), each.ci), bootstrap].concat()
    });
    let groups = [
        text("name", Some(&row.name)),
        number("replicates", Some(row.replicates as f64)),
        text("unit", row.unit.label()),
        text("origin", row.origin.map(Origin::label)),
        number("n", Some(statistics.n as f64)),
        number("mean", Some(statistics.mean)),
        ends("mean_ci", statistics.mean_ci),
        text("mean_ci_method", Some(statistics.mean_ci_method.label())),
        text("basis", Some(statistics.basis.label())),
        number("effective_n", Some(statistics.effective_n)),
        number("sd", statistics.sd),
        number("cv_pct", statistics.cv_pct),
        ends("cv_ci_pct", statistics.cv_ci_pct),
        number("min", Some(statistics.min)),
        number("max", Some(statistics.max)),
        quantiles.collect(),
        number("mean_cycles", row.mean_cycles),
        number("energy_uj", row.energy_uj),
    ];
    groups.concat()
}

fn marked_rough_if(mut cell: Cell, is_rough: bool) -> Cell {
    if let (Cell::Number(_, text) | Cell::Interval(_, text), true) = (&mut cell, is_rough) {
        text.insert(0, ROUGH);
    }
    cell
}

fn cv_decimals(row: &SeriesSummary) -> usize {
    match row.statistics.cv_pct.unwrap_or_default() {
        10.0.. => 1,
        0.1.. => 2,
        _ => 3,
    }
}

impl Summary {
    /// A table with a row for each series that `cells` has something to say about.
    fn table(
        &self,
        title: &str,
        cells: impl Fn(&SeriesSummary, Scale) -> Vec<(String, Cell)>,
    ) -> Table {
        let mut table = Table::new(labelled(title, self.series.iter().map(|row| row.origin)));
        for row in &self.series {
            let cells = cells(
                row,
                Scale::new(row.unit, row.statistics.mean).resolving(row.statistics.mean_ci),
            );
            if !cells.is_empty() {
                table.row([("series".into(), Cell::text(&row.name))].into_iter().chain(cells));
            }
        }
        table
    }

    /// One table, with the first and the last quantile. The mark `~` replaces the routine warnings.
    fn brief_table(&self) -> Table {
        let mut table = self.table("Summary", |row, scale| {
            let statistics = &row.statistics;
            let mut cells = vec![
                ("n".into(), Cell::count(statistics.n)),
                ("unit".into(), scale.unit()),
                ("mean".into(), scale.cell(statistics.mean)),
                (
                    interval_label(self.confidence),
                    marked_rough_if(
                        scale.interval(statistics.mean_ci),
                        statistics.is_mean_ci_rough(),
                    ),
                ),
                ("CV %".into(), Cell::fixed(statistics.cv_pct, cv_decimals(row))),
            ];
            for each in statistics.quantiles.first().into_iter().chain(statistics.quantiles.last())
            {
                let cell = marked_rough_if(scale.cell(each.value), each.ci.bounds().is_none());
                cells.push((quantile::label(each.q), cell));
            }
            cells.push(("cycles".into(), Cell::at_least_three_digits(row.mean_cycles, 0)));
            cells.push(("mJ".into(), Cell::significant(row.energy_uj.map(|uj| uj / 1000.0), 4)));
            cells
        });
        let is_rough = |cell: &Cell| cell.as_text().is_none() && cell.shown().starts_with(ROUGH);
        if table.rows.iter().flatten().any(is_rough) {
            table.note(format!("{ROUGH} Too few samples to rely on it; --details says more."));
        }
        if self
            .series
            .iter()
            .any(|row| row.statistics.n > 1 && row.statistics.mean_ci.bounds().is_none())
        {
            table.note("Where the samples cannot bound an end of an interval, it is left out.");
        }
        let bases =
            Vec::from_iter(self.series.iter().map(|row| (&*row.name, row.statistics.basis)));
        if bases.iter().any(|(_, basis)| *basis != Basis::Independent) {
            table.notes.extend(basis::notes(&bases));
        }
        table.notes.extend(self.energy_note());
        table.without_empty_columns()
    }

    fn energy_note(&self) -> Option<String> {
        let power = self.power_mw?;
        Some(format!("Energy is the mean time at a constant {power} mW, not a measurement."))
    }

    pub(crate) fn spread_table(&self) -> Table {
        let mut table = self.table("Mean and spread", |row, scale| {
            let statistics = &row.statistics;
            vec![
                ("n".into(), Cell::count(statistics.n)),
                ("unit".into(), scale.unit()),
                ("mean".into(), scale.cell(statistics.mean)),
                (interval_label(self.confidence), scale.interval(statistics.mean_ci)),
                ("sd".into(), scale.small(statistics.sd)),
                ("CV %".into(), Cell::fixed(statistics.cv_pct, cv_decimals(row))),
                ("CV CI".into(), Cell::interval(statistics.cv_ci_pct, cv_decimals(row))),
            ]
        });
        for method in [IntervalMethod::Bca, IntervalMethod::Percentile, IntervalMethod::T] {
            table.notes.extend(self.method_note(method));
        }
        let bases = self.series.iter().map(|row| (&*row.name, row.statistics.basis));
        table.notes.extend(basis::notes(&Vec::from_iter(bases)));
        table
    }

    pub(crate) fn quantile_table(&self) -> Table {
        self.table("Quantiles, by nearest rank", |row, scale| {
            let mut cells =
                vec![("unit".into(), scale.unit()), ("min".into(), scale.cell(row.statistics.min))];
            cells.extend(
                row.statistics
                    .quantiles
                    .iter()
                    .map(|each| (quantile::label(each.q), scale.cell(each.value))),
            );
            cells.push(("max".into(), scale.cell(row.statistics.max)));
            cells
        })
    }

    fn quantile_interval_table(&self) -> Table {
        let title = format!(
            "Distribution-free {} intervals of the quantiles",
            percent_label(self.confidence)
        );
        let mut table = self.table(&title, |row, scale| {
            let intervals = row
                .statistics
                .quantiles
                .iter()
                .map(|each| (quantile::label(each.q), scale.interval(each.ci)));
            [("unit".into(), scale.unit())].into_iter().chain(intervals).collect()
        });
        let quantiles = || self.series.iter().flat_map(|row| &row.statistics.quantiles);
        if quantiles().any(|each| each.ci.bounds().is_none()) {
            table.note(
                "≥, ≤ and - mark an interval that is open, because n is too small to bound it.",
            );
        }
        table
    }

    fn cost_table(&self) -> Table {
        let mut table =
            self.table("Cost of the mean", |row, _| match row.mean_cycles.or(row.energy_uj) {
                None => Vec::new(),
                Some(_) => vec![
                    ("cycles".into(), Cell::at_least_three_digits(row.mean_cycles, 0)),
                    (
                        "estimated energy (mJ)".into(),
                        Cell::significant(row.energy_uj.map(|uj| uj / 1000.0), 4),
                    ),
                ],
            });
        table.notes.extend(self.energy_note());
        table
    }

    fn method_note(&self, method: IntervalMethod) -> Option<String> {
        let used = |row: &&SeriesSummary| row.statistics.mean_ci_method == method;
        let names: Vec<&str> =
            self.series.iter().filter(used).map(|row| row.name.as_str()).collect();
        let which = match method {
            IntervalMethod::T if names.len() < self.series.len() => {
                format!(" for {}", names.join(", "))
            }
            _ => String::new(),
        };
        (!names.is_empty()).then(|| match method {
            IntervalMethod::Bca => {
                format!("Intervals by the BCa bootstrap, {} resamples.", self.resamples)
            }
            IntervalMethod::Percentile => {
                format!("Intervals by the percentile bootstrap, {} resamples.", self.resamples)
            }
            IntervalMethod::T => format!("Intervals by Student's t{which}."),
        })
    }
}
