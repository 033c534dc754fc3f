//! Both recovery methods on simulated captures of rising noise.

use super::exhibit::{Context, Exhibit, Made, Outcome, figure, table};
use crate::analysis::noise::{self, NoiseLevel, NoiseStudy};
use crate::plot::{Axis, Figure, Mark, Panel, Pen};
use crate::render::{Cell, Table};

type NamedScore = (&'static str, fn(&NoiseLevel) -> &noise::MethodScore);
const METHODS: [NamedScore; 2] =
    [("exits", |level| &level.exits), ("lattice", |level| &level.lattice)];

pub(super) fn exhibits(context: &Context) -> [Exhibit; 2] {
    let caption = "Both methods on simulated captures with known counts.";
    [table("noise", caption, noise_table(context)), figure("noise", caption, noise_figure(context))]
}

fn noise_study<'a>(context: &'a Context) -> Result<(&'a NoiseStudy, String), &'static str> {
    let study = context.evidence.noise.as_ref().ok_or("there is no fitted loop to simulate")?;
    let note = format!(
        "{} simulated captures of {} signatures at each level of normal jitter, with the costs \
         fitted to the longest signing series. Exact counts and errors are over the captures \
         that got an answer.",
        study.runs, study.n
    );
    Ok((study, note))
}

fn noise_table(context: &Context) -> Outcome {
    let (study, note) = noise_study(context)?;
    let mut table = Table::new("Recovery against noise");
    for (name, outcome) in METHODS {
        for level in &study.levels {
            table.row([
                ("method", Cell::text(name)),
                ("jitter, % of cheapest exit", Cell::exact(level.jitter_pct)),
                ("answers", Cell::count(outcome(level).answered)),
                ("exact %", Cell::fixed(outcome(level).exact_pct, 1)),
                ("worst E[k] error %", Cell::fixed(outcome(level).worst_mean_error_pct, 2)),
            ]);
        }
    }
    table.note(note);
    Made::table(table, [Some(study.origin)].into_iter(), "")
}

fn noise_figure(context: &Context) -> Outcome {
    let (study, note) = noise_study(context)?;
    let panel = |y: Axis, value: &dyn Fn(&noise::MethodScore) -> Option<f64>| {
        let mut panel =
            Panel::new("", Axis::log("jitter (% of cheapest exit)").between(0.2, 50.0), y);
        for (index, (name, outcome)) in METHODS.into_iter().enumerate() {
            let points: Vec<_> = study
                .levels
                .iter()
                .filter_map(|level| Some((level.jitter_pct, value(outcome(level))?)))
                .collect();
            panel.add(name, Pen::nth(index), Mark::Markers(points.clone())).add(
                "",
                Pen::nth(index),
                Mark::Line(points),
            );
        }
        panel
    };
    let panels = [
        panel(Axis::linear("answered (%)").between(-4.0, 104.0), &|outcome| {
            Some(100.0 * outcome.answered as f64 / study.runs as f64)
        }),
        panel(Axis::linear("exact counts (%)").between(-4.0, 104.0), &|outcome| outcome.exact_pct),
        panel(Axis::linear("worst E[k] error (%)"), &|outcome| outcome.worst_mean_error_pct),
    ];
    Made::figure(
        Figure::new("Recovery against noise", 3, panels).noted(&note),
        [Some(study.origin)].into_iter(),
        "",
    )
}
