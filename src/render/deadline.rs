use super::{Cell, Scale, Table, Tabulate, interval_label, labelled, records};
use crate::analysis::deadline::{DeadlineResult, SeriesDeadline};
use crate::model::Warning;
use crate::stats::{Interval, quantile};

impl Tabulate for DeadlineResult {
    fn tables(&self) -> Vec<Table> {
        vec![self.deadline_table(), self.quantile_table()]
    }

    /// The sample's figures are all there is after an abstention.
    fn brief_tables(&self) -> Vec<Table> {
        let all_answered = self.series.iter().all(|row| row.heading.reason.is_none());
        if all_answered { vec![self.deadline_table()] } else { self.tables() }
    }

    fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    fn records(&self) -> Table {
        records::of_series(&self.series, |row| &row.heading.labels)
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
            let prediction = &row.prediction;
            let is_quiet = prediction.machine.is_none_or(|machine| machine.is_quiet());
            for (deadline, alone) in prediction.deadlines.iter().zip(&prediction.loop_deadlines) {
                let basis = if deadline.extrapolated { "extrapolated" } else { "within sample" };
                table.row([
                    ("series", Cell::text(&row.heading.name)),
                    ("miss rate", Cell::number(deadline.miss, miss_rate)),
                    ("iterations", Cell::count(deadline.iterations as usize)),
                    ("unit", scale.unit()),
                    ("allow", scale.cell(deadline.value)),
                    (&interval, scale.interval(deadline.ci)),
                    ("basis", Cell::text(basis)),
                    ("loop", scale.cell((!is_quiet).then_some(alone.value))),
                    ("risk %", Cell::significant(deadline.risk.map(|risk| 100.0 * risk), 3)),
                ]);
            }
        }
        table.note("For a watchdog, take the upper end of the interval.");
        table.note(match self.calls {
            Some(calls) => format!("Risk: the chance that any of {calls:e} calls overruns."),
            None => {
                "A miss rate is for one call: over 1e9 calls, 1e-9 is a 63% risk of an overrun."
                    .into()
            }
        });
        self.series.iter().filter_map(machine_note).for_each(|note| table.note(note));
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

/// To three digits: a fleet's rate is no round number.
fn miss_rate(miss: f64) -> String {
    format!("{miss:.2e}").replace(".00e", "e")
}

fn machine_note(row: &SeriesDeadline) -> Option<String> {
    let machine = row.prediction.machine.filter(|machine| !machine.is_quiet())?;
    let spells = (machine.slowest > 1.0)
        .then(|| format!("slow spells of up to {:.2} times", machine.slowest));
    let delays = (machine.delayed_pct > 0.0).then(|| {
        let longest =
            |delay| format!(", of up to {}", Scale::new(row.heading.unit, delay).quantity(delay));
        let share = Cell::significant(machine.delayed_pct, 2);
        format!(
            "delays in {}% of calls{}",
            share.shown(),
            machine.longest_delay.map(longest).unwrap_or_default()
        )
    });
    Some(format!(
        "{}: includes {}. Loop: the loop alone, at the median speed and with no delay.",
        row.heading.name,
        Vec::from_iter(spells.into_iter().chain(delays)).join(", and ")
    ))
}
