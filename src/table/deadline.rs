use super::{Cell, Scale, Table, Tabulate, interval_label, labelled, records};
use crate::analysis::deadline::{DeadlineResult, SeriesDeadline};
use crate::model::Warning;
use crate::stats::{Interval, quantile};

impl Tabulate for DeadlineResult {
    fn tables(&self) -> Vec<Table> {
        vec![self.deadline_table(), self.quantile_table()]
    }

    fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    fn records(&self) -> Table {
        records::of_series(&self.series, |row| &row.heading.labels, &["/replicates"])
    }
}

impl DeadlineResult {
    fn table(&self, title: &str) -> Table {
        Table::new(labelled(title, self.series.iter().map(|row| row.heading.origin)))
    }

    pub(crate) fn deadline_table(&self) -> Table {
        let mut table = self.table("Time to allow for one call");
        let interval = interval_label(self.confidence);
        for row in &self.series {
            let scale = scale(row);
            for deadline in &row.prediction.deadlines {
                table.row([
                    ("series", Cell::text(&row.heading.name)),
                    ("miss rate", Cell::number(deadline.miss, |miss| format!("{miss:e}"))),
                    ("iterations", Cell::count(deadline.iterations as usize)),
                    ("unit", scale.unit()),
                    ("allow", scale.cell(deadline.value)),
                    (&interval, scale.interval(deadline.ci)),
                    (
                        "basis",
                        Cell::text(if deadline.extrapolated {
                            "extrapolated"
                        } else {
                            "within sample"
                        }),
                    ),
                ]);
            }
        }
        table.note("For a watchdog, take the upper end of the interval.");
        // What holds of one series comes before what holds of all.
        let predicted = || {
            self.series
                .iter()
                .filter_map(|row| Some((row, row.prediction.assumptions.split_first()?)))
        };
        predicted().for_each(|(row, (own, _))| table.note(format!("{}: {own}", row.heading.name)));
        predicted()
            .flat_map(|(_, (_, shared))| shared)
            .for_each(|assumption| table.note(assumption));
        table.without_empty_columns()
    }

    pub(crate) fn quantile_table(&self) -> Table {
        let mut table = self.table("The model beside the sample");
        let model_interval = interval_label(self.confidence);
        let sample_interval = format!("sample {model_interval}");
        for row in &self.series {
            let (scale, prediction) = (scale(row), &row.prediction);
            let mut add =
                |what: &str, model: Option<(f64, Interval)>, sample: f64, own: Option<Interval>| {
                    table.row([
                        ("series", Cell::text(&row.heading.name)),
                        ("n", Cell::count(row.heading.n)),
                        ("statistic", Cell::text(what)),
                        ("unit", scale.unit()),
                        ("model", scale.cell(model.map(|model| model.0))),
                        (&model_interval, scale.interval(model.map(|model| model.1))),
                        ("sample", scale.cell(sample)),
                        (&sample_interval, scale.interval(own)),
                    ]);
                };
            add("mean", prediction.mean.zip(prediction.mean_ci), row.sample_mean, None);
            for (index, own) in row.sample_quantiles.iter().enumerate() {
                let model = prediction.quantiles.get(index).map(|model| (model.value, model.ci));
                add(&quantile::label(own.q), model, own.value, Some(own.ci));
            }
            add("max", None, row.sample_max, None);
            if let Some(reason) = &row.heading.reason {
                table.note(format!(
                    "{}: abstained, so there is no deadline: {reason}.",
                    row.heading.name
                ));
            }
        }
        table.without_empty_columns()
    }
}

fn scale(row: &SeriesDeadline) -> Scale {
    Scale::new(row.heading.unit, row.prediction.mean.unwrap_or(row.sample_mean))
}
