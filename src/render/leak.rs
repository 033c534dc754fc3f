//! The table of `leak`, with a sentence on each series.

use super::{Cell, Scale, Table, Tabulate, interval_label, labelled, records, significant};
use crate::analysis::leak::{LeakResult, LeakTest, LeakVerdict, SeriesLeak};
use crate::model::{Unit, Warning};

impl LeakVerdict {
    pub(crate) fn word(self) -> &'static str {
        match self {
            Self::Leak => "leak",
            Self::NoneFound => "none found",
            Self::Inconclusive => "inconclusive",
        }
    }

    /// How many there are of each.
    pub(super) fn tally(verdicts: impl Iterator<Item = Self> + Clone) -> String {
        let counts = [Self::Leak, Self::Inconclusive, Self::NoneFound]
            .map(|each| (verdicts.clone().filter(|&verdict| verdict == each).count(), each.word()));
        let found = counts.into_iter().filter(|&(count, _)| count > 0);
        Vec::from_iter(found.map(|(count, word)| format!("{count} {word}"))).join(", ")
    }
}

impl SeriesLeak {
    /// Uses cycles if the clock is known, since leaks are usually reported in cycles.
    fn scale(&self, typical: f64) -> Scale {
        match (self.unit, self.clock_mhz) {
            (Unit::Microseconds, Some(mhz)) => Scale::of(1.0 / mhz, "cycles", 1),
            (Unit::Cycles, _) => Scale::of(1.0, "cycles", 1),
            _ => Scale::new(self.unit, typical),
        }
    }

    fn amount(&self, size: f64) -> String {
        let scale = self.scale(size);
        format!("{} {}", significant(size / scale.divisor, 3), scale.label).trim_end().into()
    }

    /// Describes the test that fired with the smallest p-value, if the typical call shows no
    /// difference.
    fn other_evidence(&self) -> Option<String> {
        let fired = self.tests.iter().filter(|test| test.fired && !self.diff_ci.excludes_zero());
        let found = fired.min_by(|a, b| a.p.total_cmp(&b.p))?;
        let higher = usize::from(found.z > 0.0);
        let (class, own, other) =
            (&self.classes[higher], found.by_class[higher], found.by_class[1 - higher]);
        let shares = format!("{own:.1}% of comparisons, against {other:.1}%");
        Some(match found.test {
            LeakTest::Location => format!("{class} is the slower in {shares}"),
            LeakTest::Spread => format!("{class} lies further out in {shares}"),
            LeakTest::Mean => {
                format!("{class} takes {} longer on average", self.amount(self.mean_diff?.abs()))
            }
            LeakTest::Tail => format!("{own} of the {} slowest calls are {class}", own + other),
            LeakTest::FastTail => format!("{own} of the {} fastest calls are {class}", own + other),
        })
    }

    /// The reason, followed by the size of the leak or the largest that is still possible.
    fn finding(&self) -> String {
        let size = match (self.verdict, self.largest_diff, self.diff) {
            (_, Some(largest), _) => {
                let means = self.mean_diff_ci.furthest_from_zero().filter(|&means| means > largest);
                let means = means.map(|means| format!(", or {} in the mean,", self.amount(means)));
                let (largest, means) = (self.amount(largest), means.unwrap_or_default());
                format!("; a difference of up to {largest}{means} is still possible")
            }
            (LeakVerdict::Leak, _, Some(diff)) if self.diff_ci.excludes_zero() => {
                let slower = &self.classes[usize::from(diff > 0.0)];
                format!("; {slower} takes {} longer", self.amount(diff.abs()))
            }
            _ => self.other_evidence().map(|shown| format!("; {shown}")).unwrap_or_default(),
        };
        format!("{}{size}", self.reason)
    }
}

impl LeakResult {
    fn table(&self) -> Table {
        let title = format!("Timing leaks, at a false-alarm rate of {}", self.alpha);
        let mut table = Table::new(labelled(&title, self.origins()));
        for series in &self.series {
            let scale = series.scale(series.diff_ci.furthest_from_zero().unwrap_or(0.0));
            let (diff, interval) = Cell::change(
                series.diff.map(|diff| diff / scale.divisor),
                series.diff_ci.map(|end| end / scale.divisor),
            );
            let other = series.other_evidence();
            let unless_other = |cell| if other.is_some() { Cell::Missing } else { cell };
            let unit = if series.diff.is_some() { scale.unit() } else { Cell::Missing };
            let classes = Vec::from_iter(series.classes.iter().rev().map(String::as_str));
            let p = series.p.map_or(Cell::Missing, |p| match p {
                ..1e-15 => Cell::Number(p, "<1e-15".into()),
                ..0.001 => Cell::Number(p, format!("{p:.0e}")),
                _ => Cell::fixed(p, 3),
            });
            table.row([
                ("series", Cell::text(&series.name)),
                ("classes", Cell::text(classes.join(" − "))),
                ("n", Cell::count(series.first_try_n.unwrap_or(series.n))),
                ("diff", unless_other(diff)),
                (&interval_label(1.0 - self.alpha), unless_other(interval)),
                ("unit", unless_other(unit)),
                ("evidence", other.as_ref().map_or(Cell::Missing, Cell::text)),
                ("p", p),
                ("Welch t", Cell::fixed(series.t, 1)),
                ("verdict", Cell::text(series.verdict.word())),
            ]);
            table.note(format!("{}: {}.", series.name, series.finding()));
        }
        if self.series.iter().any(|series| series.verdict == LeakVerdict::NoneFound) {
            table.note("None found holds for these inputs, this build and this machine only.");
        }
        table.without_empty_columns()
    }
}

impl Tabulate for LeakResult {
    fn headline(&self) -> Vec<String> {
        let tally = LeakVerdict::tally(self.series.iter().map(|series| series.verdict));
        self.gate.iter().flat_map(|gate| gate.headline(&tally)).collect()
    }

    fn tables(&self) -> Vec<Table> {
        vec![self.table()]
    }

    fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    fn records(&self) -> Table {
        records::of_series(&self.series, |series| &series.labels)
    }
}
