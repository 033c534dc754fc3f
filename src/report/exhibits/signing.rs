//! The spread and the tail of rejection-sampled signing.

use super::exhibit::{ALL_ABSTAINED, Context, Exhibit, Made, NO_SIGNING, Outcome, figure, table};
use crate::plot::{self, Figure};
use crate::render::{Cell, Scale, Table};
use crate::stats::{Interval, quantile};

const NO_MAIN_SIGNING: &str = "the main capture has no post-quantum signing series";

pub(super) fn exhibits(context: &Context) -> Vec<Exhibit> {
    let mut exhibits = vec![
        table(
            "signing-variance",
            "Each rejected attempt adds time, so signing varies widely.",
            variance(context),
        ),
        figure(
            "signing-distributions",
            "Signing times, with their mean and 99th percentile.",
            distributions(context),
        ),
        table("signing-tail", "The longest signing series of the study.", tail(context)),
        figure(
            "signing-tail",
            "The share of signatures that take longer than a given time, seen and predicted.",
            survival(context),
        ),
    ];
    for run in context.runs_with_loops() {
        for (id, caption, body) in [
            (
                "deadlines",
                "From the fitted model. Far deadlines are extrapolations.",
                run.deadlines.deadline_table(),
            ),
            (
                "predicted-tail",
                "What the fitted model predicts, beside what the sample shows.",
                run.deadlines.quantile_table(),
            ),
        ] {
            let body = Table { title: context.title(&body.title, run), ..body };
            let made = Made::table(body, run.origins(), ALL_ABSTAINED);
            exhibits.push(table(
                format!("{id}-{}", run.id),
                caption,
                made.map(|made| made.also("predictions estimated")),
            ));
        }
    }
    if context.evidence.longest_loop().is_none() {
        exhibits.push(table("deadlines", "", Err(NO_SIGNING.into())));
    }
    exhibits
}

fn variance(context: &Context) -> Outcome {
    let run = context.evidence.main()?;
    let mut table = Table::new(context.title("Signing variance", run));
    for row in run.loop_summaries() {
        let (statistics, scale) = (&row.statistics, Scale::new(row.unit, row.statistics.mean));
        let mut cells = vec![
            ("series".to_string(), Cell::text(&row.name)),
            ("n".into(), Cell::count(statistics.n)),
            ("unit".into(), scale.unit()),
            ("mean".into(), scale.cell(statistics.mean)),
            ("CV %".into(), Cell::fixed(statistics.cv_pct, 1)),
        ];
        for each in [0.95, 0.99].into_iter().filter_map(|q| statistics.quantile(q)) {
            let label = quantile::label(each.q);
            cells.extend([
                (label.clone(), scale.cell(each.value)),
                (format!("{label} CI"), scale.interval(each.ci)),
            ]);
        }
        table.row(cells);
    }
    table.note("Nearest-rank quantiles with exact 95% intervals; ≥ marks one that n leaves open.");
    Made::table(table, run.origins(), NO_MAIN_SIGNING)
}

fn distributions(context: &Context) -> Outcome {
    let run = context.evidence.main()?;
    let figure = plot::distributions(run.loops.iter().map(|&index| run.described(index)));
    Made::figure(
        Figure { title: context.title("Signing times", run), ..figure },
        run.origins(),
        NO_MAIN_SIGNING,
    )
}

fn tail(context: &Context) -> Outcome {
    let (run, index) = context.longest_loop()?;
    let row = &run.summary.series[run.loops[index]];
    let (statistics, scale) = (&row.statistics, Scale::new(row.unit, row.statistics.mean).finer());
    let mut table =
        Table::new(context.title(&format!("The tail of {}, n = {}", row.name, statistics.n), run));
    let mut add = |name: &str, unit: Cell, value: Cell, interval: Interval| {
        table.row([
            ("statistic", Cell::text(name)),
            ("unit", unit),
            ("value", value),
            ("95% CI", scale.interval(interval)),
        ]);
    };
    add("mean", scale.unit(), scale.cell(statistics.mean), statistics.mean_ci);
    add("min", scale.unit(), scale.cell(statistics.min), Interval::OPEN);
    statistics.quantiles.iter().for_each(|each| {
        add(&quantile::label(each.q), scale.unit(), scale.cell(each.value), each.ci)
    });
    add("max", scale.unit(), scale.cell(statistics.max), Interval::OPEN);
    for (name, ratio) in [
        ("max / min", Some(statistics.max_over_min())),
        ("max / median", statistics.max_over_median()),
    ] {
        add(name, Cell::Missing, Cell::fixed(ratio, 1), Interval::OPEN);
    }
    let shorter = context.evidence.main().ok().filter(|main| main.id != run.id);
    if let Some((main, lower)) =
        shorter.and_then(|main| Some((main, main.p99_lower_pct(run, &row.name)?)))
    {
        table.note(format!(
            "The p99 of {} is {:.0}% {}.",
            main.label,
            lower.abs(),
            if lower > 0.0 { "lower" } else { "higher" }
        ));
    }
    Made::table(table, run.origins(), NO_SIGNING)
}

fn survival(context: &Context) -> Outcome {
    let (run, index) = context.longest_loop()?;
    let figure = plot::survival([(run.loop_series()[index], &run.deadlines.series[index])]);
    Made::figure(
        Figure { title: context.title("Signatures that take this long or longer", run), ..figure },
        run.origins(),
        NO_SIGNING,
    )
}
