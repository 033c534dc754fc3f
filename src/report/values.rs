//! The numbers that a claim can name, as `capture/subject/quantity` or
//! `table.id/row/column/quantity`.

use std::collections::BTreeMap;

use serde::Serialize;

use super::evidence::{Evidence, RunPair};
use super::projections::Projections;
use super::run::Run;
use super::study::Study;
use crate::analysis::recover::{Details, SeriesRecovery};
use crate::analysis::scheme_totals::KIB;
use crate::analysis::summary::SeriesSummary;
use crate::analysis::table::{Statistic, TableCell, TableResult};
use crate::model::Unit;
use crate::schemes::Kind;
use crate::stats::{Interval, Verdict, quantile};

/// Starts the names of a table's numbers. No capture's id has a dot.
pub(super) const TABLE: &str = "table.";

/// How many names are offered in place of one that does not exist.
const MOST_OFFERED: usize = 3;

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

/// A size, named both in bytes and in KiB.
fn in_bytes(name: &str, bytes: Option<u64>) -> Quantities {
    let in_unit = |(unit, size)| (format!("{name}_{unit}"), bytes.map(|bytes| bytes as f64 / size));
    [("bytes", 1.0), ("kib", KIB)].map(in_unit).to_vec()
}

impl Values {
    pub fn of(evidence: &Evidence, projections: &Projections, study: &Study) -> Self {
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
        for table in &projections.tables_across {
            table.result.iter().for_each(|result| values.add_table(&table.id, result));
        }
        values
    }

    /// The names that differ least from `name`, by Levenshtein's distance in lower case.
    pub fn nearest(&self, name: &str) -> Vec<String> {
        let name = name.to_lowercase();
        let mut all = Vec::from_iter(self.0.keys());
        all.sort_by_cached_key(|known| strsim::levenshtein(&known.to_lowercase(), &name));
        all.into_iter().take(MOST_OFFERED).cloned().collect()
    }

    fn add_table(&mut self, id: &str, table: &TableResult) {
        for row in table.rows() {
            let baseline = row.iter().find(|cell| cell.column == table.baseline);
            for cell in row {
                let subject = format!("{TABLE}{id}/{}/{}", cell.row, cell.column);
                self.add(&subject, of_cell(cell, baseline, table.statistic));
                self.add(&subject, of_ratio(table, cell.ratio, cell.ratio_ci));
            }
        }
        for mean in &table.geometric_mean {
            let subject = format!("{TABLE}{id}/geometric mean/{}", mean.column);
            self.add(&subject, of_ratio(table, Some(mean.ratio), mean.ratio_ci));
        }
    }

    fn add(&mut self, subject: &str, quantities: Quantities) {
        let known = quantities.into_iter().filter_map(|(name, value)| {
            Some((format!("{subject}/{name}"), value.filter(|value| value.is_finite())?))
        });
        self.0.extend(known);
    }

    fn add_run(&mut self, run: &Run, study: &Study) {
        let subject = |name: &str| format!("{}/{name}", run.id);
        for (series, summary) in run.capture.series.iter().zip(&run.summary.series) {
            let mut quantities = of_series(summary);
            quantities.extend(in_bytes("stack", run.capture.stack_bytes(series)));
            quantities.extend(named([("hashing_pct", run.capture.hashing_pct(series))]));
            self.add(&subject(&summary.name), quantities);
        }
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
            if let Some(size) = run.code_size(scheme) {
                self.add(&subject(&scheme.name), in_bytes("flash", Some(size.own)));
                self.add(&subject(&scheme.name), in_bytes("flash_with_shared", size.with_hashes));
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

fn of_cell(cell: &TableCell, baseline: Option<&TableCell>, statistic: Statistic) -> Quantities {
    let mut quantities = named([("hashing_pct", cell.hashing_pct)]);
    let time = match statistic {
        Statistic::Mean => Some("mean"),
        Statistic::P50 => Some("p50"),
        Statistic::P99 => Some("p99"),
        Statistic::Stack | Statistic::Flash => None,
    };
    if let Some(name) = time {
        let signing = cell.signing.as_ref();
        let times = [
            (name, Some(cell.value)),
            ("min", cell.min),
            ("max", cell.max),
            ("first_try", signing.map(|cost| cost.first_try.value)),
            ("attempt", signing.map(|cost| cost.attempt.value)),
        ];
        quantities.extend(in_unit(cell.time_unit, times));
    }
    type Size = fn(&TableCell) -> Option<u64>;
    let sizes: [(&str, Size); 2] =
        [("stack", |cell| cell.stack_bytes), ("flash", |cell| cell.flash_bytes)];
    for (name, size) in sizes {
        // Code that failed its self-check has no ratio of any kind.
        let pair = size(cell).zip(baseline.and_then(size)).filter(|_| cell.ratio.is_some());
        quantities.extend(in_bytes(name, size(cell)));
        quantities
            .push((format!("{name}_ratio"), pair.map(|(own, base)| own as f64 / base as f64)));
    }
    quantities
}

/// A ratio to the baseline, in each way that papers state one.
fn of_ratio(table: &TableResult, ratio: Option<f64>, interval: Interval) -> Quantities {
    let Some(ratio) = ratio else { return Vec::new() };
    let mut quantities = named([
        ("ratio", Some(ratio)),
        ("ratio_low", interval.low),
        ("ratio_high", interval.high),
        ("change_pct", Some(100.0 * (ratio - 1.0))),
    ]);
    if !table.statistic.is_in_bytes() {
        let (speedup, interval) = table.shown_ratio(ratio, interval);
        quantities.extend(named([
            ("speedup", Some(speedup)),
            ("speedup_low", interval.low),
            ("speedup_high", interval.high),
        ]));
    }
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
