//! The numbers that a claim can name, as `capture/subject/quantity`.

use std::collections::BTreeMap;

use serde::Serialize;

use super::evidence::{Evidence, RunPair};
use super::run::Run;
use super::study::Study;
use crate::analysis::recover::{Details, SeriesRecovery};
use crate::analysis::summary::SeriesSummary;
use crate::model::Unit;
use crate::schemes::Kind;
use crate::stats::{Verdict, quantile};

#[derive(Default, Serialize)]
pub(super) struct Values(pub BTreeMap<String, f64>);

type Quantities = Vec<(String, Option<f64>)>;

fn named<const N: usize>(quantities: [(&str, Option<f64>); N]) -> Quantities {
    quantities.map(|(name, value)| (name.into(), value)).to_vec()
}

/// Times are named in milliseconds; other units are left as they are.
fn in_unit<const N: usize>(unit: Unit, amounts: [(&str, Option<f64>); N]) -> Quantities {
    let (suffix, divisor) = match unit {
        Unit::Microseconds => ("_ms", 1000.0),
        Unit::Cycles => ("_cycles", 1.0),
        Unit::Unknown => ("", 1.0),
    };
    amounts
        .map(|(name, amount)| (format!("{name}{suffix}"), amount.map(|amount| amount / divisor)))
        .to_vec()
}

impl Values {
    pub fn of(evidence: &Evidence, study: &Study) -> Self {
        let mut values = Self::default();
        evidence.captures.iter().for_each(|run| values.add_run(run, study));
        evidence
            .replications
            .iter()
            .chain(&evidence.units)
            .for_each(|pair| values.add_pair(evidence, pair));
        if let Some(((run, index), fit)) =
            evidence.longest_loop().zip(evidence.least_squares.as_ref())
        {
            let (row, geometric) = (&run.exits.series[index], fit.geometric.as_ref());
            let subject = format!("{}/{}/least_squares", run.id, row.heading.name);
            values.add(
                &subject,
                in_unit(
                    row.heading.unit,
                    [
                        ("step", Some(fit.step)),
                        ("fine_step", Some(fit.fine_step)),
                        ("rms", Some(fit.rms)),
                    ],
                ),
            );
            values.add(
                &subject,
                named([
                    ("mean_iterations", Some(fit.mean_iterations)),
                    ("first_attempt_pct", Some(fit.first_attempt_pct)),
                    ("chi2", geometric.map(|fit| fit.chi2)),
                    ("dof", geometric.map(|fit| fit.dof as f64)),
                    ("p", geometric.map(|fit| fit.p)),
                ]),
            );
        }
        values
    }

    fn add(&mut self, subject: &str, quantities: Quantities) {
        let known = quantities.into_iter().filter_map(|(name, value)| {
            Some((format!("{subject}/{name}"), value.filter(|value| value.is_finite())?))
        });
        self.0.extend(known);
    }

    fn add_run(&mut self, run: &Run, study: &Study) {
        let subject = |name: &str| format!("{}/{name}", run.id);
        run.summary
            .series
            .iter()
            .for_each(|series| self.add(&subject(&series.name), of_series(series)));
        for (method, recovery) in [("exits", &run.exits), ("lattice", &run.lattice)] {
            recovery.series.iter().for_each(|row| {
                self.add(&subject(&format!("{}/{method}", row.heading.name)), of_recovery(row))
            });
        }
        let baseline = run.baseline(study);
        for scheme in &run.schemes {
            self.add(
                &subject(&scheme.name),
                named([
                    ("total_ms", scheme.total_ms()),
                    ("total_kcycles", scheme.total_kcycles()),
                    ("total_mj", scheme.total_mj()),
                    ("ram_kib", scheme.ram_kib()),
                    ("reference_kcycles", scheme.reference_kcycles()),
                    ("slowdown", scheme.slowdown()),
                    ("speedup", baseline.and_then(|baseline| scheme.speedup_over(baseline))),
                    (
                        "energy_saving_pct",
                        baseline.and_then(|baseline| scheme.energy_saving_pct(baseline)),
                    ),
                ]),
            );
            for operation in &scheme.operations {
                self.add(
                    &subject(&operation.summary.name),
                    named([("stack_kib", operation.stack_kib)]),
                );
            }
        }
        let signing = || {
            run.schemes
                .iter()
                .filter(|scheme| !scheme.is_classical)
                .filter_map(|scheme| scheme.operation("sign")?.summary.statistics.cv_pct)
        };
        let slowdowns = || {
            run.schemes
                .iter()
                .filter(|scheme| scheme.is_of_kind(Kind::Kem))
                .filter_map(|scheme| scheme.slowdown())
        };
        self.add(
            &run.id,
            named([
                (
                    "read_back_clock_mhz",
                    run.capture.sources.iter().find_map(|source| source.metadata.clock_mhz),
                ),
                ("lowest_signing_cv_pct", signing().reduce(f64::min)),
                ("highest_signing_cv_pct", signing().reduce(f64::max)),
                ("lowest_kem_slowdown", slowdowns().reduce(f64::min)),
                ("highest_kem_slowdown", slowdowns().reduce(f64::max)),
                (
                    "widest_t_half_width_pct",
                    run.precision.iter().map(|row| row.t_pct).reduce(f64::max),
                ),
                (
                    "widest_percentile_arm_pct",
                    run.precision.iter().map(|row| row.percentile_pct).reduce(f64::max),
                ),
            ]),
        );
    }

    fn add_pair(&mut self, evidence: &Evidence, pair: &RunPair) {
        let (base, new) = (&evidence.captures[pair.base], &evidence.captures[pair.new]);
        let subject = format!("{}:{}", base.id, new.id);
        for row in &pair.comparison.series {
            self.add(
                &format!("{subject}/{}", row.name),
                named([
                    ("change_pct", row.raw.map_or(row.diff_pct, |raw| raw.diff_pct)),
                    ("base_p99_lower_pct", base.p99_lower_pct(new, &row.name)),
                ]),
            );
        }
        for row in pair.signing() {
            self.add(
                &format!("{subject}/{}", row.name),
                named([("adjusted_change_pct", row.diff_pct)]),
            );
        }
        let (looping, steady): (Vec<_>, Vec<_>) = pair
            .comparison
            .series
            .iter()
            .partition(|row| base.loop_summaries().any(|series| series.name == row.name));
        let with = |verdict| steady.iter().filter(move |row| row.verdict == verdict);
        self.add(
            &subject,
            named([
                ("rejection_sampled", Some(looping.len() as f64)),
                ("equivalent", Some(with(Verdict::Equivalent).count() as f64)),
                ("different", Some(with(Verdict::Different).count() as f64)),
                ("inconclusive", Some(with(Verdict::Inconclusive).count() as f64)),
                (
                    "largest_equivalent_change_pct",
                    with(Verdict::Equivalent)
                        .filter_map(|row| row.diff_pct)
                        .map(f64::abs)
                        .reduce(f64::max),
                ),
            ]),
        );
    }
}

fn of_series(series: &SeriesSummary) -> Quantities {
    let statistics = &series.statistics;
    let amounts = [
        ("mean", Some(statistics.mean)),
        ("sd", statistics.sd),
        ("min", Some(statistics.min)),
        ("max", Some(statistics.max)),
    ];
    let mut quantities = in_unit(series.unit, amounts);
    for each in &statistics.quantiles {
        quantities.extend(in_unit(series.unit, [(&quantile::label(each.q), Some(each.value))]));
    }
    quantities.extend(named([
        ("n", Some(statistics.n as f64)),
        ("cv_pct", statistics.cv_pct),
        ("max_over_min", Some(statistics.max_over_min())),
        ("max_over_median", statistics.max_over_median()),
        ("kcycles", series.mean_cycles.map(|cycles| cycles / 1000.0)),
        ("energy_mj", series.energy_uj.map(|energy| energy / 1000.0)),
    ]));
    quantities
}

fn of_recovery(row: &SeriesRecovery) -> Quantities {
    let (counts, interval) = (&row.counts, row.counts.mean_iterations_ci.unwrap_or_default());
    let mut quantities = named([
        ("mean_iterations", counts.mean_iterations),
        ("mean_iterations_low", interval.low),
        ("mean_iterations_high", interval.high),
        ("max_iterations", counts.max_iterations.map(f64::from)),
        ("p", counts.geometric.as_ref().map(|fit| fit.p)),
        ("exact_pct", counts.score.as_ref().map(|score| score.exact_pct)),
    ]);
    quantities.extend(in_unit(row.heading.unit, [("base", counts.base)]));
    if let Details::Lattice(details) = &row.details {
        let degeneracy = details.degeneracy.as_ref();
        quantities.extend(in_unit(
            row.heading.unit,
            [
                ("step", details.step),
                ("fine_step", details.fine_step),
                ("lowest_rms_step", degeneracy.map(|lowest| lowest.lowest_rms_step)),
                ("lowest_rms_fine_step", degeneracy.map(|lowest| lowest.lowest_rms_fine_step)),
            ],
        ));
        quantities.extend(named([(
            "lowest_rms_mean_iterations",
            degeneracy.map(|lowest| lowest.lowest_rms_mean_iterations),
        )]));
    }
    quantities
}
