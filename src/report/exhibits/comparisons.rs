//! The main run against its replications, and units against each other.

use super::latency::milliseconds;
use super::{Context, Exhibit, Made, Outcome, figure, table};
use crate::model::Unit;
use crate::plot::{self, Figure};
use crate::report::evidence::Pair;
use crate::table::{Cell, Table};

type Maker = fn(&Context, &Pair) -> Outcome;

pub(super) fn exhibits(context: &Context) -> Vec<Exhibit> {
    let (replications, units) = (&context.evidence.replications, &context.evidence.units);
    let no_replication = "the study does not have both a main capture and a replication";
    let no_units = "the study does not have two captures with the role `unit`";
    let each = |id: &str, pairs: &[Pair], absent: &str, make: Maker| -> Vec<(String, Outcome)> {
        let id_of =
            |index: usize| if index == 0 { id.into() } else { format!("{id}-{}", index + 1) };
        let made: Vec<_> = pairs
            .iter()
            .enumerate()
            .map(|(index, pair)| (id_of(index), make(context, pair)))
            .collect();
        if made.is_empty() { vec![(id.into(), Err(absent.into()))] } else { made }
    };
    let mut exhibits = Vec::new();
    let mut add = |kind: fn(String, &'static str, Outcome) -> Exhibit,
                   caption,
                   made: Vec<(String, Outcome)>| {
        exhibits.extend(made.into_iter().map(|(id, outcome)| kind(id, caption, outcome)));
    };
    add(
        table,
        "The same operations in another run.",
        each("replication", replications, no_replication, replication),
    );
    add(
        table,
        "Two one-sided tests of equivalence on each series.",
        each("units", units, no_units, verdicts),
    );
    add(
        table,
        "Signing compared by cost per attempt, free of the noise of rejection.",
        each("units-adjusted", units, no_units, adjusted),
    );
    add(
        figure,
        "A series is equivalent when its whole interval lies in the band.",
        each("units", units, no_units, intervals),
    );
    exhibits
}

fn title(context: &Context, pair: &Pair, what: &str) -> String {
    format!("{what}: {}", context.evidence.name_of(pair))
}

fn replication(context: &Context, pair: &Pair) -> Outcome {
    let mut table = Table::new(title(context, pair, "Replication"));
    for row in pair.comparison.series.iter().filter(|row| row.unit == Unit::Microseconds) {
        table.row([
            ("series", Cell::text(&row.name)),
            ("main (ms)", milliseconds(Some(row.mean[0] / 1000.0))),
            ("replication (ms)", milliseconds(Some(row.mean[1] / 1000.0))),
            ("change %", Cell::number(row.diff_pct, |change| format!("{change:+.1}"))),
            (&pair.comparison.interval_label(), Cell::interval(row.tost_ci_pct, 1)),
            ("replication's CV %", Cell::fixed(row.cv_pct[1], 2)),
        ]);
    }
    Made::table(
        table,
        pair.comparison.origins(),
        "the two captures share no series of times; give the study a clock",
    )
}

fn verdicts(context: &Context, pair: &Pair) -> Outcome {
    let what = format!("Equivalence within ±{}%", pair.comparison.margin_pct);
    Made::table(
        Table { title: title(context, pair, &what), ..pair.comparison.verdict_table() },
        pair.comparison.origins(),
        "",
    )
}

fn adjusted(context: &Context, pair: &Pair) -> Outcome {
    let table = Table {
        title: title(context, pair, "Signing cost per attempt"),
        ..pair.comparison.adjusted_table()
    };
    Made::table(
        table,
        pair.comparison.origins(),
        "no series has recovered counts that agree on both sides",
    )
}

fn intervals(context: &Context, pair: &Pair) -> Outcome {
    Made::figure(
        Figure { title: title(context, pair, "Equivalence"), ..plot::intervals(&pair.comparison) },
        pair.comparison.origins(),
        "",
    )
}
