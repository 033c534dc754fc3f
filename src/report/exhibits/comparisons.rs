//! The main run against its replications, and units against each other.

use super::exhibit::{Context, Exhibit, Made, Outcome, figure, table};
use super::latency::thousands;
use crate::model::Unit;
use crate::plot::{self, Figure};
use crate::render::{Cell, Scale, Table, comparison_notes, thousands_of};
use crate::report::evidence::RunPair;
use crate::stats::Verdict;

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
        "Signing compared by cost per attempt, free of the noise of rejection.",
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
        let unit = thousands_of(row.unit);
        table.row([
            ("series", Cell::text(&row.name)),
            (&format!("main ({unit})"), thousands(Some(row.mean[0] / 1000.0))),
            (&format!("replication ({unit})"), thousands(Some(row.mean[1] / 1000.0))),
            ("change %", Cell::number(row.diff_pct, |change| format!("{change:+.1}"))),
            (&pair.comparison.interval_label(), Cell::interval(row.tost_ci_pct, 1)),
            ("replication's CV %", Cell::fixed(row.cv_pct[1], 2)),
        ]);
    }
    Made::table(
        table,
        pair.comparison.origins(),
        "the two captures share no series of times or cycles; give them a unit",
    )
}

fn verdict(verdict: Verdict, change_pct: Option<f64>, mark: &str) -> Cell {
    Cell::Word(format!("{}{mark}", verdict.label()), format!("{}{mark}", verdict.word(change_pct)))
}

fn verdicts(context: &Context, pair: &RunPair) -> Outcome {
    let comparison = &pair.comparison;
    let what = format!("Equivalence within ±{}%", comparison.margin_pct);
    let mut table = Table::new(title(context, pair, &what));
    for row in &comparison.series {
        let scale = Scale::new(row.unit, row.mean[0]);
        let (change, interval) = Cell::change(row.diff_pct, row.tost_ci_pct);
        let mark = if row.adjusted.is_some() { "*" } else { "" };
        table.row([
            ("series", Cell::text(&row.name)),
            ("unit", scale.unit()),
            ("base", scale.cell(row.mean[0])),
            ("new", scale.cell(row.mean[1])),
            ("change %", change),
            (&comparison.interval_label(), interval),
            ("verdict", verdict(row.verdict, row.diff_pct, mark)),
        ]);
        if row.adjusted.is_some() {
            table.note(
                "* Rejection-sampled: its verdict by cost per attempt is the one that counts.",
            );
        }
    }
    table.notes.extend(comparison_notes(comparison));
    Made::table(table.without_empty_columns(), comparison.origins(), "")
}

fn adjusted(context: &Context, pair: &RunPair) -> Outcome {
    let comparison = &pair.comparison;
    let mut table = Table::new(title(context, pair, "Signing cost per attempt"));
    for row in &comparison.series {
        let Some(adjusted) = &row.adjusted else { continue };
        let (change, interval) = Cell::change(Some(adjusted.diff_pct), adjusted.tost_ci_pct);
        let (iterations, iterations_interval) =
            Cell::change(Some(adjusted.iterations_diff), adjusted.iterations_diff_ci);
        table.row([
            ("series", Cell::text(&row.name)),
            ("change %", change),
            (&comparison.interval_label(), interval),
            ("verdict", verdict(adjusted.verdict, Some(adjusted.diff_pct), "")),
            ("E[k] change", iterations),
            ("E[k] CI", iterations_interval),
        ]);
    }
    table.note(
        "This verdict is about cost only, with any delay that fits no exit counted against its \
         side. A build that rejects more often is slower at the same cost, within what the change \
         in E[k] allows.",
    );
    Made::table(
        table,
        comparison.origins(),
        "no series has recovered counts that agree on both sides",
    )
}

fn intervals(context: &Context, pair: &RunPair) -> Outcome {
    Made::figure(
        Figure { title: title(context, pair, "Equivalence"), ..plot::intervals(&pair.comparison) },
        pair.comparison.origins(),
        "",
    )
}
