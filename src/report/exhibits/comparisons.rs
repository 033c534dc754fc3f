//! The main run against its replications, and units against each other.

use super::exhibit::{Context, Exhibit, Made, Outcome, figure, table};
use super::latency::thousands;
use crate::analysis::compare::SeriesComparison;
use crate::model::Unit;
use crate::plot::{self, Figure};
use crate::render::{Cell, Scale, Table, comparison_notes, thousands_of};
use crate::report::evidence::RunPair;

const EXPECTED: &str = "* The times expected at a common number of attempts.";

type Constructor = fn(String, &'static str, Outcome) -> Exhibit;
type Maker = fn(&Context, &RunPair) -> Outcome;

pub(super) fn exhibits(context: &Context) -> Vec<Exhibit> {
    let evidence = context.evidence;
    let replications = (
        &evidence.replications[..],
        "the study does not have both a main capture and a replication",
    );
    let units = (&evidence.units[..], "the study does not have two captures with the role `unit`");
    let mut exhibits = Vec::new();
    // One exhibit for each pair, or one that says why there is none.
    let mut add =
        |kind: Constructor, id: &str, (pairs, absent): (&[RunPair], &str), make: Maker, caption| {
            if pairs.is_empty() {
                exhibits.push(kind(id.into(), caption, Err(absent.into())));
            }
            for (pair, number) in pairs.iter().zip(1..) {
                let id = if number == 1 { id.into() } else { format!("{id}-{number}") };
                exhibits.push(kind(id, caption, make(context, pair)));
            }
        };
    add(table, "replication", replications, replication, "The same operations in another run.");
    add(table, "units", units, verdicts, "Two one-sided tests of equivalence on each series.");
    add(
        table,
        "units-adjusted",
        units,
        adjusted,
        "Signing compared by its expected time, without its rejection noise.",
    );
    add(
        figure,
        "units",
        units,
        intervals,
        "A series is equivalent when its whole interval lies in the band.",
    );
    exhibits
}

fn title(context: &Context, pair: &RunPair, what: &str) -> String {
    format!("{what}: {}", context.evidence.name_of(pair))
}

fn replication(context: &Context, pair: &RunPair) -> Outcome {
    let mut table = Table::new(title(context, pair, "Replication"));
    for row in pair.comparison.series.iter().filter(|row| row.unit != Unit::Unknown) {
        let (unit, (change, interval)) = (thousands_of(row.unit), row.change_cells());
        table.row([
            ("series", marked(row)),
            (&format!("main ({unit})"), thousands(Some(row.value[0] / 1000.0))),
            (&format!("replication ({unit})"), thousands(Some(row.value[1] / 1000.0))),
            ("change %", change),
            (&pair.comparison.interval_label(), interval),
            ("replication's CV %", Cell::fixed(row.cv_pct[1], 2)),
        ]);
        table.notes.extend(row.raw.filter(|_| table.notes.is_empty()).map(|_| EXPECTED.into()));
    }
    Made::table(
        table,
        pair.comparison.origins(),
        "the two captures share no series of times or cycles; give them a unit",
    )
}

fn marked(row: &SeriesComparison) -> Cell {
    Cell::Word(
        row.name.clone(),
        format!("{}{}", row.name, if row.raw.is_some() { "*" } else { "" }),
    )
}

fn verdict(row: &SeriesComparison) -> Cell {
    Cell::Word(row.verdict.label().into(), row.word().into())
}

fn verdicts(context: &Context, pair: &RunPair) -> Outcome {
    let comparison = &pair.comparison;
    let what = format!("Equivalence within ±{}%", comparison.margin_pct);
    let mut table = Table::new(title(context, pair, &what));
    for row in &comparison.series {
        let scale = Scale::new(row.unit, row.value[0]);
        let (change, interval) = row.change_cells();
        table.row([
            ("series", marked(row)),
            ("unit", scale.unit()),
            ("base", scale.cell(row.value[0])),
            ("new", scale.cell(row.value[1])),
            ("change %", change),
            (&comparison.interval_label(), interval),
            ("verdict", verdict(row)),
        ]);
        if row.raw.is_some() {
            table.note(EXPECTED);
        }
    }
    table.notes.extend(comparison_notes(comparison));
    Made::table(table.without_empty_columns(), comparison.origins(), "")
}

fn adjusted(context: &Context, pair: &RunPair) -> Outcome {
    let comparison = &pair.comparison;
    let mut table = Table::new(title(context, pair, "Expected signing time"));
    for row in pair.signing() {
        let (change, interval) = row.change_cells();
        let attempts =
            row.signing.iter().chain(&row.base_signing).map(|cost| cost.mean_iterations).next();
        table.row([
            ("series", Cell::text(&row.name)),
            ("E[k]", Cell::fixed(attempts, 2)),
            ("change %", change),
            (&comparison.interval_label(), interval),
            ("verdict", verdict(row)),
            (
                "raw change %",
                row.raw.map_or(Cell::Missing, |raw| {
                    Cell::change(raw.diff_pct, raw.ratio_ci.as_percent()).0
                }),
            ),
        ]);
    }
    table.note(
        "Both sides are taken at E[k] attempts a signature. The raw change includes rejection noise.",
    );
    Made::table(
        table,
        comparison.origins(),
        "no series signs at one rate of rejection on both sides",
    )
}

fn intervals(context: &Context, pair: &RunPair) -> Outcome {
    Made::figure(
        Figure { title: title(context, pair, "Equivalence"), ..plot::intervals(&pair.comparison) },
        pair.comparison.origins(),
        "",
    )
}
