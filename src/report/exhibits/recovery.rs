//! Iteration counts by both methods, and the lattice's degeneracy.

use super::exhibit::{ALL_ABSTAINED, Context, Exhibit, Made, NO_SIGNING, Outcome, figure, table};
use super::noise;
use crate::analysis::recover::Recovery;
use crate::plot::{self, RecoveryView};
use crate::render::{Cell, Scale, Table, interval_label, percent_label};
use crate::report::run::Run;
use crate::stats::geometric::GeometricFit;

const ABSTAINED: &str = "the method abstained on the longest signing series";

pub(super) fn exhibits(context: &Context) -> Vec<Exhibit> {
    let mut exhibits = vec![table(
        "iterations",
        "Iterations of the rejection loop, from times alone.",
        iterations(context),
    )];
    for run in context.runs_with_loops() {
        let body =
            Table { title: context.title("Fitted exit costs", run), ..run.exits.cost_table() };
        let made = Made::table(body, run.origins(), ALL_ABSTAINED);
        exhibits.push(table(
            format!("exit-costs-{}", run.id),
            "What a first attempt costs, and what each kind of rejection adds.",
            made,
        ));
    }
    let view = |title, method: fn(&Run) -> &Recovery, views: &[RecoveryView]| -> Outcome {
        let (run, index) = context.longest_loop()?;
        let figure = plot::recovery(
            &context.title(title, run),
            &method(run).series[index..=index],
            views,
            views.len(),
        );
        Made::figure(figure, run.origins(), ABSTAINED)
    };
    use RecoveryView::{CountByStep, Counts, ResidualByStep, Residuals, Sites};
    exhibits.extend([
        figure(
            "fitted-sites",
            "Times fall on sums of exit costs. The residuals show how closely.",
            view("The fitted sites", |run| &run.exits, &[Sites, Residuals]),
        ),
        figure(
            "geometric-law",
            "Independent attempts give geometric counts.",
            view("Counts against the geometric law", |run| &run.exits, &[Counts]),
        ),
    ]);
    if context.study.lattice.is_some() {
        exhibits.extend([
            table(
                "lattice",
                "The published rule's choice, and the lattices that the residual alone prefers.",
                lattice(context),
            ),
            table("lattice-chi2", "The counts behind the lattice's χ² test.", chi2(context)),
            figure(
                "degeneracy",
                "The residual falls with the step, so it cannot choose one. Few lattices give \
             geometric counts.",
                view(
                    "The lattice's degeneracy",
                    |run| &run.lattice,
                    &[ResidualByStep, CountByStep],
                ),
            ),
        ]);
    }
    if context.study.noise_study {
        exhibits.extend(noise::exhibits(context));
    }
    exhibits
}

fn iterations(context: &Context) -> Outcome {
    let has_lattice = context.study.lattice.is_some();
    let also = if has_lattice { " and from the lattice" } else { "" };
    let mut table = Table::new(format!("Iterations of each signing series, from exit costs{also}"));
    for run in &context.evidence.captures {
        for (index, row) in run.exits.series.iter().enumerate() {
            let mut cells = vec![
                ("capture".to_string(), Cell::text(&run.id)),
                ("series".into(), Cell::text(&row.heading.name)),
                ("n".into(), Cell::count(row.heading.n)),
            ];
            let lattice = has_lattice.then_some(("lattice", &run.lattice));
            for (name, recovery) in [("exits", &run.exits)].into_iter().chain(lattice) {
                let row = &recovery.series[index];
                cells.extend([
                    (format!("{name} E[k]"), Cell::fixed(row.counts.mean_iterations, 2)),
                    (
                        interval_label(recovery.confidence),
                        Cell::interval(row.counts.mean_iterations_ci, 2),
                    ),
                    (
                        format!("{name} exact %"),
                        Cell::fixed(row.counts.score.as_ref().map(|score| score.exact_pct), 1),
                    ),
                ]);
                if let Some(reason) = &row.heading.reason {
                    table.note(format!(
                        "{}, {}: the {name} method abstained; {reason}.",
                        run.id, row.heading.name
                    ));
                }
            }
            cells.push((
                "FIPS 204".into(),
                Cell::fixed(row.expected_iterations.as_ref().map(|standard| standard.fips_204), 2),
            ));
            cells.push((
                "corrected".into(),
                Cell::fixed(row.expected_iterations.as_ref().map(|standard| standard.corrected), 2),
            ));
            table.row(cells);
        }
    }
    table.note(
        "FIPS 204 and corrected are quoted: the standard of 2024, and NIST's potential \
         corrections of July 2026.",
    );
    table
        .notes
        .extend(has_lattice.then(|| "The lattice rule is unreliable on small samples.".into()));
    Made::table(table, context.origins(|run| !run.exits.series.is_empty()), NO_SIGNING)
}

fn lattice(context: &Context) -> Outcome {
    let (run, index) = context.longest_loop()?;
    let row = &run.lattice.series[index];
    let mut table =
        Recovery { series: vec![row.clone()], warnings: Vec::new(), ..run.lattice }.lattice_table();
    table.title = context.title("The lattice fit", run);
    if let Some((fit, interval)) = row.counts.geometric.as_ref().zip(row.counts.mean_iterations_ci)
    {
        table.note(format!(
            "Chosen: {}; largest k {}; {} interval of E[k] {}.",
            pearson(fit, 5),
            row.counts.max_iterations.unwrap_or_default(),
            percent_label(run.lattice.confidence),
            Cell::interval(interval, 2).shown()
        ));
    }
    if let Some(fit) = &context.evidence.least_squares {
        let scale = Scale::new(row.heading.unit, fit.step);
        table.row([
            ("series", Cell::text(&row.heading.name)),
            ("lattice", Cell::text("least squares")),
            ("unit", scale.unit()),
            ("step c", scale.cell(fit.step)),
            ("fine step f", scale.small(fit.fine_step)),
            ("RMS", scale.small(fit.rms)),
            ("E[k]", Cell::fixed(fit.mean_iterations, 3)),
        ]);
        let test = fit.geometric.as_ref().map(|fit| format!("; {}", pearson(fit, 4)));
        table.note(format!(
            "Least squares, over the steps that the study names: {:.2}% with k = 1{}.",
            fit.first_attempt_pct,
            test.unwrap_or_default()
        ));
    }
    Made::table(table, run.origins(), ABSTAINED)
}

fn chi2(context: &Context) -> Outcome {
    let (run, index) = context.longest_loop()?;
    let row = &run.lattice.series[index];
    let least_squares =
        context.evidence.least_squares.as_ref().map(|fit| ("least-squares", &fit.geometric));
    let (which, fit) = least_squares.unwrap_or(("chosen", &row.counts.geometric));
    let fit = fit.as_ref().ok_or(ABSTAINED)?;
    let mut table = Table::new(
        context.title(&format!("Counts of the {which} lattice, {}", row.heading.name), run),
    );
    for (k, (&observed, &expected)) in (1..).zip(fit.observed.iter().zip(&fit.expected)) {
        let bin = if k == fit.observed.len() { format!("≥ {k}") } else { k.to_string() };
        table.row([
            ("k", Cell::text(bin)),
            ("observed", Cell::fixed(observed, 0)),
            ("geometric law", Cell::fixed(expected, 1)),
        ]);
    }
    table.note(pearson(fit, 4) + ".");
    Made::table(table, run.origins(), ABSTAINED)
}

fn pearson(fit: &GeometricFit, p_decimals: usize) -> String {
    format!("χ² = {:.3} on {} degrees of freedom, p = {:.p_decimals$}", fit.chi2, fit.dof, fit.p)
}
