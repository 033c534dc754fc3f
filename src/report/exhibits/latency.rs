//! How long each scheme takes, and how well that is known.

use super::exhibit::{Context, Exhibit, Made, Outcome, figure, table};
use crate::analysis::precision::STEADY;
use crate::analysis::scheme_totals::SchemeTotals;
use crate::plot::{self, Axis, Figure, Mark, Panel, Pen};
use crate::report::run::Run;
use crate::schemes::Kind;
use crate::table::{Cell, Scale, Table, significant};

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
        figure("run-order", "Drift, steps and slow first runs show here.", run_order(context)),
    ];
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

/// Milliseconds to two decimals, or to three digits where that is more.
pub(super) fn milliseconds(ms: Option<f64>) -> Cell {
    if ms.is_some_and(|ms| ms < 1.0) { Cell::significant(ms, 3) } else { Cell::fixed(ms, 2) }
}

fn by_level(context: &Context, title: &str, kind: Kind) -> Outcome {
    let run = context.evidence.main()?;
    let mut table = Table::new(context.title(title, run));
    for scheme in of_kind(run, kind) {
        let mean = |name: &&str| {
            (
                format!("{name} (ms)"),
                milliseconds(
                    scheme.operation(name).map(|each| each.summary.statistics.mean / 1000.0),
                ),
            )
        };
        let totals = [
            ("total (ms)".into(), milliseconds(scheme.total_ms())),
            ("total (kcycles)".into(), Cell::fixed(scheme.total_kcycles(), 0)),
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
    let mut panel = Panel::new("", Axis::from_zero("mean time (ms)"), Axis::default());
    for scheme in of_kind(run, kind) {
        for (index, operation) in kind
            .operations()
            .iter()
            .enumerate()
            .filter_map(|(index, name)| Some((index, scheme.operation(name)?)))
        {
            let statistics = &operation.summary.statistics;
            let mean = statistics.mean / 1000.0;
            let y = panel.row(&operation.summary.name, format!("{} ms", significant(mean, 4)));
            let whisker = statistics
                .mean_ci
                .bounds()
                .map(|(low, high)| [(low / 1000.0, y), (high / 1000.0, y)]);
            panel.add(&operation.name, Pen::nth(index), Mark::bar(y, 0.0, mean));
            panel.add("", Pen::INK, Mark::Whiskers(whisker.into_iter().collect()));
        }
    }
    let figure = Figure::new(context.title(title, run), 1, [panel])
        .noted("Whiskers are 95% intervals of the mean.");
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
            ("mean (ms)", milliseconds(Some(statistics.mean / 1000.0))),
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
            ("total (ms)", milliseconds(scheme.total_ms())),
            ("baseline (ms)", milliseconds(baseline.total_ms())),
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
    let mut panel = Panel::new("", Axis::log("mean time (ms, log scale)"), Axis::default());
    for (label, pen, schemes) in
        [("post-quantum", Pen::NAVY, post_quantum), ("classical", Pen::RUST, classical)]
    {
        for summary in
            schemes.iter().flat_map(|scheme| &scheme.operations).map(|operation| &operation.summary)
        {
            let mean = summary.statistics.mean;
            let y = panel.row(&summary.name, Scale::new(summary.unit, mean).quantity(mean));
            panel.add("", Pen::GREY, Mark::Horizontals(vec![y])).add(
                label,
                pen,
                Mark::Markers(vec![(mean / 1000.0, y)]),
            );
        }
    }
    Made::figure(
        Figure::new(context.title("Post-quantum against classical", run), 1, [panel]),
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

fn run_order(context: &Context) -> Outcome {
    let run = context.evidence.main()?;
    let figure = plot::run_order((0..run.capture.series.len()).map(|index| run.described(index)));
    Made::figure(
        Figure { title: context.title("Time by run order", run), ..figure },
        run.origins(),
        "",
    )
}
