//! The few sentences that open the page.

use super::claims::Verification;
use super::evidence::Evidence;
use super::projections::Projections;
use super::run::Run;
use super::study::Study;
use crate::analysis::summary::SeriesSummary;
use crate::render::{Cell, Scale, labelled, significant, thousands_of};
use crate::schemes::Kind;

const MOST_OF_A_KIND: usize = 4;

pub(super) fn findings(
    study: &Study,
    evidence: &Evidence,
    projections: &Projections,
    verification: &Verification,
) -> Vec<String> {
    let mut findings = Vec::new();
    if let Ok(run) = evidence.main() {
        let sentences = [key_exchange(study, run), signing(run), memory(study, run)].concat();
        let sentences = if sentences.is_empty() { means(run) } else { sentences };
        findings.extend(sentences.iter().map(|sentence| labelled(sentence, run.origins()) + "."));
    }
    if let Some((run, index)) = evidence.longest_loop() {
        findings.push(labelled(&rejection_loop(run, index), run.origins()) + ".");
    }
    for pair in &evidence.units {
        let comparison = &pair.comparison;
        let words = comparison.series.iter().map(|row| row.word());
        let count = |word| words.clone().filter(|&own| own == word).count();
        let by_cost = if comparison.series.iter().any(|row| row.raw.is_some()) {
            ", with signing judged by its expected time"
        } else {
            ""
        };
        let sentence = format!(
            "Of the {} series in {}, {} are equivalent within ±{}%, {} slower, {} faster and {} \
             inconclusive{by_cost}",
            comparison.series.len(),
            evidence.name_of(pair),
            count("equivalent"),
            comparison.margin_pct,
            count("slower"),
            count("faster"),
            count("inconclusive")
        );
        findings.push(labelled(&sentence, comparison.origins()) + ".");
    }
    findings.extend(asked_for(projections));
    findings.extend((!verification.is_empty()).then(|| verification.tally()));
    findings
}

fn asked_for(projections: &Projections) -> Vec<String> {
    let tables = projections.tables_across.iter().flat_map(|answered| &answered.result);
    let means = tables.flat_map(|table| {
        table.geometric_mean.iter().skip(1).take(MOST_OF_A_KIND).map(move |mean| {
            let ratio = significant(table.shown_ratio(mean.ratio, mean.ratio_ci).0, 3);
            let sentence = format!(
                "The {} of {} over {} is {ratio}×, as a geometric mean of {} series",
                table.ratio_name(),
                mean.column,
                table.baseline,
                mean.rows
            );
            labelled(&sentence, table.origins()) + "."
        })
    });
    let histories = projections.histories.iter().filter_map(|answered| {
        let history = answered.result.as_ref()?;
        let sentence = format!("In the history {}, {}", answered.id, history.answer());
        Some(labelled(&sentence, history.origins()) + ".")
    });
    means.chain(histories).collect()
}

fn means(run: &Run) -> Vec<String> {
    let sentence = |row: &SeriesSummary| {
        let mean = Scale::new(row.unit, row.statistics.mean).quantity(row.statistics.mean);
        format!("{} has a mean of {mean}, over {} samples", row.name, row.statistics.n)
    };
    run.summary.series.iter().take(MOST_OF_A_KIND).map(sentence).collect()
}

fn key_exchange(study: &Study, run: &Run) -> Vec<String> {
    let schemes = run.schemes.iter().filter(|scheme| scheme.is_of_kind(Kind::Kem));
    let sentences =
        schemes.filter_map(|scheme| {
            let mut sentence = format!(
                "A complete {} exchange takes {} {}",
                scheme.name,
                significant(scheme.total_in_thousands()?, 3),
                thousands_of(scheme.unit)
            );
            sentence.extend(
                scheme
                    .total_mj()
                    .map(|energy| format!(" and an estimated {} mJ", significant(energy, 3))),
            );
            let against = run
                .baseline(study)
                .and_then(|baseline| Some((scheme.speedup_over(baseline)?, &baseline.name)));
            sentence.extend(against.map(|(ratio, name)| {
                format!(", {} times as fast as {name}", significant(ratio, 2))
            }));
            Some(sentence)
        });
    sentences.take(MOST_OF_A_KIND).collect()
}

fn signing(run: &Run) -> Vec<String> {
    let sentences = run.loop_summaries().filter_map(|row| {
        let (statistics, scale) = (&row.statistics, Scale::new(row.unit, row.statistics.mean));
        Some(format!(
            "{} takes {} on average, with a CV of {:.1}%; the slowest of {} took {}",
            row.name,
            scale.quantity(statistics.mean),
            statistics.cv_pct?,
            statistics.n,
            scale.quantity(statistics.max)
        ))
    });
    sentences.take(MOST_OF_A_KIND).collect()
}

fn memory(study: &Study, run: &Run) -> Vec<String> {
    let largest = run
        .schemes
        .iter()
        .filter_map(|scheme| Some((scheme.ram_kib()?, &scheme.name)))
        .max_by(|a, b| a.0.total_cmp(&b.0));
    let of_all = study
        .device
        .as_ref()
        .and_then(|device| device.ram_kib)
        .map(|all| format!(" of the device's {}", all.0));
    Vec::from_iter(largest.map(|(ram, name)| {
        format!("{name} needs the most RAM, an inferred {ram:.1} KiB{}", of_all.unwrap_or_default())
    }))
}

fn rejection_loop(run: &Run, index: usize) -> String {
    let row = &run.exits.series[index];
    match row.counts.mean_iterations {
        None => format!(
            "No iteration counts can be recovered from {} in {}: {}",
            row.heading.name,
            run.label,
            row.heading.reason.as_deref().unwrap_or_default()
        ),
        Some(mean) => format!(
            "From its {} times alone, {} in {} makes {mean:.2} attempts a signature (95% \
             interval {})",
            row.heading.n,
            row.heading.name,
            run.label,
            Cell::interval(row.counts.mean_iterations_ci, 2).shown()
        ),
    }
}
