//! How long each scheme takes, and how well that is known.

use super::exhibit::{Context, Exhibit, Made, Outcome, figure, table};
use crate::analysis::precision::STEADY;
use crate::analysis::scheme_totals::SchemeTotals;
use crate::model::Unit;
use crate::plot::{self, Axis, Figure, Mark, Panel, Pen};
use crate::render::{Cell, Scale, Table, significant, thousands_of};
use crate::report::run::Run;
use crate::schemes::Kind;

const WHISKERS: &str = "Whiskers are 95% intervals of the mean.";
const NO_CLASSICAL: &str = "the main capture has no times of a classical scheme";

pub(super) fn exhibits(context: &Context) -> Vec<Exhibit> {
    let (kem, signature) = ("Key encapsulation latency", "Signature latency");
    let mut exhibits = vec![
        table(
            "kem-latency",
            "Mean time of each operation, and of all three.",
            by_level(context, kem, Kind::Kem),
        ),
        figure(
            "kem-latency",
            "Mean time of each operation, by level.",
            bars_by_level(context, kem, Kind::Kem),
        ),
        table(
            "signature-latency",
            "Mean time of each operation, and of all three.",
            by_level(context, signature, Kind::Signature),
        ),
        figure(
            "signature-latency",
            "Mean time of each operation, by level.",
            bars_by_level(context, signature, Kind::Signature),
        ),
        table("classical", "The classical schemes on the same device.", classical(context)),
        table(
            "against-baseline",
            "One complete key exchange of each scheme, against the baseline's.",
            against_baseline(context),
        ),
        figure(
            "against-classical",
            "Every operation on one logarithmic axis.",
            against_classical(context),
        ),
        table(
            "precision",
            "How tightly the captures pin down the means of steady series.",
            precision(context),
        ),
    ];
    exhibits.extend(run_order(context).into_iter().zip(1..).map(|(page, number)| {
        let id = if number == 1 { "run-order".into() } else { format!("run-order-{number}") };
        figure(id, "Drift, steps and slow first runs show here.", page)
    }));
    for run in &context.evidence.captures {
        for (name, caption, body) in [
            ("summary", "Every series of this capture.", run.summary.spread_table()),
            (
                "quantiles",
                "Order statistics of every series of this capture.",
                run.summary.quantile_table(),
            ),
        ] {
            let body = Table { title: context.title(&body.title, run), ..body };
            exhibits.push(table(
                format!("{name}-{}", run.id),
                caption,
                Made::table(body, run.origins(), ""),
            ));
        }
    }
    exhibits
}

fn of_kind(run: &Run, kind: Kind) -> impl Iterator<Item = &SchemeTotals> {
    run.schemes.iter().filter(move |scheme| scheme.is_of_kind(kind))
}

fn none_with(kind: Kind) -> String {
    format!(
        "the main capture has no times of a post-quantum {} or {}",
        kind.operations()[1],
        kind.operations()[2]
    )
}

/// Milliseconds or kilocycles, to two decimals or to three digits where that is more.
pub(super) fn thousands(value: Option<f64>) -> Cell {
    Cell::at_least_three_digits(value, 2)
}

/// A panel for the schemes of each unit, since times and cycles share no axis.
fn by_unit(
    schemes: &[&SchemeTotals],
    axis: fn(&str) -> Axis,
    draw: impl Fn(&mut Panel, &SchemeTotals),
) -> Vec<Panel> {
    let panel = |unit: Unit| {
        let mut panel = Panel::new("", axis(thousands_of(unit)), Axis::default());
        schemes.iter().filter(|own| own.unit == unit).for_each(|own| draw(&mut panel, own));
        (!panel.rows.is_empty()).then_some(panel)
    };
    [Unit::Microseconds, Unit::Cycles].into_iter().filter_map(panel).collect()
}

fn by_level(context: &Context, title: &str, kind: Kind) -> Outcome {
    let run = context.evidence.main()?;
    let mut table = Table::new(context.title(title, run));
    for scheme in of_kind(run, kind) {
        let mean = |name: &&str| {
            (
                format!("{name} ({})", thousands_of(scheme.unit)),
                thousands(scheme.operation(name).map(|each| each.summary.statistics.mean / 1000.0)),
            )
        };
        let totals = [
            ("total (ms)".into(), thousands(scheme.total_ms())),
            ("total (kcycles)".into(), Cell::at_least_three_digits(scheme.total_kcycles(), 0)),
        ];
        table.row(
            [("scheme".into(), Cell::text(&scheme.name))]
                .into_iter()
                .chain(kind.operations().iter().map(mean))
                .chain(totals),
        );
    }
    Made::table(table, run.origins(), &none_with(kind))
}

fn bars_by_level(context: &Context, title: &str, kind: Kind) -> Outcome {
    let run = context.evidence.main()?;
    let axis = |unit: &str| Axis::from_zero(format!("mean time ({unit})"));
    let panels = by_unit(&Vec::from_iter(of_kind(run, kind)), axis, |panel, scheme| {
        for (index, name) in kind.operations().iter().enumerate() {
            let Some(operation) = scheme.operation(name) else { continue };
            let statistics = &operation.summary.statistics;
            let (mean, unit) = (statistics.mean / 1000.0, thousands_of(scheme.unit));
            let y = panel.row(&operation.summary.name, format!("{} {unit}", significant(mean, 4)));
            panel.add(&operation.name, Pen::nth(index), Mark::bar(y, 0.0, mean));
            panel.add("", Pen::INK, Mark::interval(y, statistics.mean_ci.map(|end| end / 1000.0)));
        }
    });
    let figure = Figure::new(context.title(title, run), 1, panels).noted(WHISKERS);
    Made::figure(figure, run.origins(), &none_with(kind))
}

fn classical(context: &Context) -> Outcome {
    let run = context.evidence.main()?;
    let mut table = Table::new(context.title("Classical baselines", run));
    for operation in run
        .schemes
        .iter()
        .filter(|scheme| scheme.is_classical)
        .flat_map(|scheme| &scheme.operations)
    {
        let statistics = &operation.summary.statistics;
        table.row([
            ("series", Cell::text(&operation.summary.name)),
            ("n", Cell::count(statistics.n)),
            (
                &format!("mean ({})", thousands_of(operation.summary.unit)),
                thousands(Some(statistics.mean / 1000.0)),
            ),
            ("CV %", Cell::fixed(statistics.cv_pct, 2)),
        ]);
    }
    Made::table(table, run.origins(), NO_CLASSICAL)
}

fn against_baseline(context: &Context) -> Outcome {
    let run = context.evidence.main()?;
    let baseline = run
        .baseline(context.study)
        .ok_or("the main capture has no times of the baseline scheme")?;
    let mut table =
        Table::new(context.title(&format!("Key exchange against {}", baseline.name), run));
    for scheme in of_kind(run, Kind::Kem) {
        table.row([
            ("scheme", Cell::text(&scheme.name)),
            (
                &format!("total ({})", thousands_of(scheme.unit)),
                thousands(scheme.total_in_thousands()),
            ),
            (
                &format!("baseline ({})", thousands_of(baseline.unit)),
                thousands(baseline.total_in_thousands()),
            ),
            ("times as fast", Cell::significant(scheme.speedup_over(baseline), 3)),
            ("estimated energy saved %", Cell::fixed(scheme.energy_saving_pct(baseline), 1)),
        ]);
    }
    Made::table(table, run.origins(), &none_with(Kind::Kem))
}

fn against_classical(context: &Context) -> Outcome {
    let run = context.evidence.main()?;
    let is_post_quantum =
        |scheme: &&SchemeTotals| scheme.is_of_kind(Kind::Kem) || scheme.is_of_kind(Kind::Signature);
    let post_quantum: Vec<_> = run.schemes.iter().filter(is_post_quantum).collect();
    let classical: Vec<_> = run.schemes.iter().filter(|scheme| scheme.is_classical).collect();
    if post_quantum.is_empty() || classical.is_empty() {
        return Err(
            "the main capture does not have times of both classical and post-quantum schemes"
                .into(),
        );
    }
    let axis = |unit: &str| Axis::log(format!("mean time ({unit}, log scale)"));
    let panels = by_unit(&[post_quantum, classical].concat(), axis, |panel, scheme| {
        let (label, pen) = match scheme.is_classical {
            true => ("classical", Pen::RUST),
            false => ("post-quantum", Pen::NAVY),
        };
        for summary in scheme.operations.iter().map(|operation| &operation.summary) {
            let (mean, interval) = (summary.statistics.mean, summary.statistics.mean_ci);
            let y = panel.row(&summary.name, Scale::new(summary.unit, mean).quantity(mean));
            panel.add("", Pen::GREY, Mark::Horizontals(vec![y]));
            panel.add("", pen, Mark::interval(y, interval.map(|end| end / 1000.0)));
            panel.add(label, pen, Mark::Markers(vec![(mean / 1000.0, y)]));
        }
    });
    Made::figure(
        Figure::new(context.title("Post-quantum against classical", run), 1, panels)
            .noted(&format!("{WHISKERS} Most hide behind their marks.")),
        run.origins(),
        NO_CLASSICAL,
    )
}

fn precision(context: &Context) -> Outcome {
    let run = context.evidence.main()?;
    let steady = format!("n ≥ {} and a CV of at most {}%", STEADY.0, STEADY.1);
    let mut table = Table::new(context.title("Precision of the means", run));
    for row in &run.precision {
        table.row([
            ("series", Cell::text(&row.name)),
            ("t half-width %", Cell::fixed(row.t_pct, 3)),
            ("bootstrap, longer arm %", Cell::fixed(row.percentile_pct, 3)),
        ]);
    }
    table.note(format!(
        "95% intervals, in percent of the mean, for series with {steady}. The bootstrap is the \
         percentile one."
    ));
    Made::table(table, run.origins(), &format!("the main capture has no series with {steady}"))
}

/// A figure for each page.
fn run_order(context: &Context) -> Vec<Outcome> {
    let run = match context.evidence.main() {
        Ok(run) => run,
        Err(absent) => return vec![Err(absent.into())],
    };
    let series = Vec::from_iter((0..run.capture.series.len()).map(|index| run.described(index)));
    let page = |figure: Figure| {
        Made::figure(
            Figure { title: context.title(&figure.title, run), ..figure },
            run.origins(),
            "",
        )
    };
    plot::run_order_pages(&series, context.print).into_iter().map(page).collect()
}
