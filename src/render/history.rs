//! The tables of `history`: the answer, each change, and then each series as a whole.

use super::{Cell, Scale, Table, Tabulate, interval_label, labelled, records};
use crate::analysis::history::{History, LevelRatio, SeriesHistory, is_hash};
use crate::model::{Origin, Warning, counted, listed};

/// The number of digits to which a commit's hash is shortened.
const SHORT_HASH: usize = 8;

/// A point's name, shortened if it is a commit's hash.
pub(crate) fn short_name(point: &str) -> &str {
    if point.len() >= 4 * SHORT_HASH && is_hash(point) { &point[..SHORT_HASH] } else { point }
}

fn percent(size: &LevelRatio) -> (Cell, Cell) {
    Cell::change(size.percent(), size.ratio_ci.as_percent())
}

impl History {
    fn interval_label(&self) -> String {
        interval_label(1.0 - 2.0 * self.alpha)
    }

    pub(crate) fn change_table(&self) -> Table {
        let title = format!("Changes of {}% or more, by {}", self.margin_pct, self.along);
        let mut table = Table::new(labelled(&title, self.origins()));
        for series in &self.series {
            let steps =
                series.changes.iter().map(|step| ("step", short_name(&step.at).into(), &step.size));
            let creeps = series.creeps.iter().map(|creep| {
                (
                    "creep",
                    format!("{} to {}", short_name(&creep.from), short_name(&creep.to)),
                    &creep.size,
                )
            });
            for (kind, at, size) in steps.chain(creeps) {
                let (change, interval) = percent(size);
                table.row([
                    ("series", Cell::text(&series.name)),
                    ("kind", Cell::text(kind)),
                    ("at", Cell::Text(at)),
                    ("change %", change),
                    (&self.interval_label(), interval),
                ]);
            }
        }
        table
    }

    pub(crate) fn overall_table(&self) -> Table {
        let title = format!("The newest level over the oldest, by {}", self.along);
        let mut table = Table::new(labelled(&title, self.origins()));
        for series in &self.series {
            let last = &series.points[series.points.len() - 1];
            let now = last.level.unwrap_or(last.value);
            let (scale, (change, interval)) =
                (Scale::new(series.unit, now), percent(&series.overall));
            let is_signing = series.points.iter().any(|point| point.signing.is_some());
            let spikes = Some(series.spikes.len()).filter(|&count| count > 0);
            table.row([
                (
                    "series",
                    Cell::text(format!("{}{}", series.name, if is_signing { "*" } else { "" })),
                ),
                ("points", Cell::count(series.points.len())),
                ("now", Cell::Number(now / scale.divisor, scale.quantity(now))),
                ("change %", change),
                (&self.interval_label(), interval),
                ("noise %", Cell::fixed(series.noise_pct, 2)),
                ("spikes", spikes.map_or(Cell::Missing, Cell::count)),
                (
                    "newest point",
                    Cell::optional(series.newest.as_ref().map(|newest| newest.word())),
                ),
            ]);
            if is_signing {
                table.note("* The time expected at one rate of rejection for all its points.");
            }
        }
        for reason in self.series.iter().filter_map(|series| series.reason) {
            let series = self.series.iter().filter(|series| series.reason == Some(reason));
            let names = Vec::from_iter(series.map(|series| series.name.as_str()));
            table.note(format!("{}: {reason}.", listed(&names)));
        }
        table.without_empty_columns()
    }

    pub(crate) fn answer(&self) -> String {
        let count = |series: &SeriesHistory| series.changes.len() + series.creeps.len();
        let searched = self.series.iter().filter(|series| series.reason.is_none()).count();
        let changed = self.series.iter().filter(|series| count(series) > 0).count();
        match self.series.iter().map(count).sum::<usize>() {
            0 if searched == 0 => "no series could be searched for changes".into(),
            0 => {
                format!("no change of {}% or more stands out in {searched} series", self.margin_pct)
            }
            all => format!("{} in {changed} of {searched} series", counted(all as u64, "change")),
        }
    }
}

impl Tabulate for History {
    fn headline(&self) -> Vec<String> {
        let Some(gate) = &self.gate else { return vec![self.answer()] };
        let finding = if gate.failed { "slower" } else { "not shown slower" };
        gate.headline(&format!("the newest point is {finding}; {}", self.answer()))
    }

    fn tables(&self) -> Vec<Table> {
        vec![self.change_table(), self.overall_table()]
    }

    fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// One row for each point. The ratio is that of the step that starts there, if one does.
    fn records(&self) -> Table {
        let mut table = Table::default();
        for series in &self.series {
            let mut changes = series.changes.iter().peekable();
            for (index, point) in series.points.iter().enumerate() {
                let step = changes.next_if(|step| step.index == index).map(|step| step.size);
                let step = step.unwrap_or_default();
                table.row([
                    ("name", Cell::text(&series.name)),
                    ("unit", Cell::optional(series.unit.label())),
                    ("origin", Cell::optional(series.origin.map(Origin::label))),
                    ("at", Cell::text(&point.at)),
                    ("n", Cell::count(point.n)),
                    ("value", Cell::exact(point.value)),
                    ("ci_low", Cell::exact(point.ci.low)),
                    ("ci_high", Cell::exact(point.ci.high)),
                    ("level", Cell::exact(point.level)),
                    ("ratio", Cell::exact(step.ratio)),
                    ("ratio_ci_low", Cell::exact(step.ratio_ci.low)),
                    ("ratio_ci_high", Cell::exact(step.ratio_ci.high)),
                    ("overall_ratio", Cell::exact(series.overall.ratio)),
                ]);
            }
        }
        let labels =
            self.series.iter().flat_map(|one| one.points.iter().map(|_| Some(&one.labels)));
        records::add_labels(&mut table, labels);
        table
    }
}
