//! Checks the rows against a log's `# PLAN` and `# SUMMARY` lines, and against its `_meta.json`.

use std::collections::BTreeMap;
use std::mem::discriminant;

use super::finding::{Finding, RECAPTURE, damage};
use crate::model::record::{Printed, Record, RowTotals, Stated, Statement, StatementPlace};
use crate::model::{WarningKind, counted};

const REMEDY: &str = "rows were lost or edited, so go back to the raw log or capture again";

/// The statements that the rows contradict. Each finding comes with the index of its series in the
/// file, if it is about exactly one.
pub(super) fn contradicted(record: &Record) -> Vec<(Finding, Option<usize>)> {
    let mut by_series: BTreeMap<&str, Vec<&Statement>> = BTreeMap::new();
    for statement in &record.statements {
        by_series.entry(&statement.series).or_default().push(statement);
    }
    let mut findings = Vec::from_iter(of_sidecar(record).into_iter().map(|found| (found, None)));
    for (series, mut statements) in by_series {
        let about = record.totals.iter().enumerate().filter(|(_, rows)| rows.subject == series);
        let (indices, totals): (Vec<usize>, Vec<&RowTotals>) = about.unzip();
        statements.sort_by_key(|statement| statement.place);
        for alike in statements.chunk_by(|a, b| discriminant(&a.place) == discriminant(&b.place)) {
            let found = match (alike, &totals[..]) {
                ([only], []) => disagreement(&only.stated, &RowTotals::default()),
                ([only], [rows]) => disagreement(&only.stated, rows),
                // Where a file holds several runs, only their counts can be added up.
                _ => {
                    let n = alike.iter().try_fold(0u64, |sum, one| sum.checked_add(one.stated.n?));
                    let rows = totals.iter().map(|rows| rows.n).sum();
                    let stated = Stated { n, ..Stated::default() };
                    disagreement(&stated, &RowTotals { n: rows, ..RowTotals::default() })
                }
            };
            let Some((size, what)) = found else { continue };
            let (who, line) = match alike[0].place {
                StatementPlace::Plan { line } => ("the PLAN line", Some(line)),
                StatementPlace::Summary { line } => ("the SUMMARY line", Some(line)),
                StatementPlace::Sidecar => ("its _meta.json", None),
            };
            let mut finding =
                damage(WarningKind::SummaryMismatch, 0, format!("{who} says {what}"), REMEDY);
            (finding.size, finding.found.line) = (size, line);
            let index = indices.first().copied().filter(|_| indices.len() == 1);
            findings.push((finding.placed(|found| found.about(series)), index));
        }
    }
    findings
}

/// The first stated figure that the rows contradict: the size of the error, and a description.
fn disagreement(stated: &Stated, rows: &RowTotals) -> Option<(f64, String)> {
    if let Some(n) = stated.n.filter(|&n| n != rows.n) {
        let what = format!("{} but the file has {}", counted(n, "run"), rows.n);
        return Some((n.abs_diff(rows.n) as f64, what));
    }
    if rows.n == 0 {
        return stated
            .mean
            .map(|mean| (mean.value, "it was timed, but the file has no rows of it".into()));
    }
    // Firmware divides by n or by n - 1.
    let sds = [rows.n, (rows.n - 1).max(1)].map(|divisor| (rows.squares / divisor as f64).sqrt());
    let cvs = sds.map(|sd| if rows.mean > 0.0 { 100.0 * sd / rows.mean } else { 0.0 });
    let figures: [(&str, Option<Printed>, &[f64]); 5] = [
        ("mean", stated.mean, &[rows.mean]),
        ("min", stated.min, &[rows.min]),
        ("max", stated.max, &[rows.max]),
        ("sd", stated.sd, &sds),
        ("cv", stated.cv_pct, &cvs),
    ];
    figures.into_iter().find_map(|(name, printed, readings)| {
        let Printed { value, step } = printed?;
        let gap = readings.iter().map(|reading| (reading - value).abs()).fold(f64::MAX, f64::min);
        // Printing may round or truncate, and a small core may compute in single precision.
        let slack = if matches!(name, "min" | "max") { 0.0 } else { 1e-6 * value.abs() };
        let decimals = (1.0 - step.log10()).round() as usize;
        let what = format!("{name} {value} but the rows give {:.decimals$}", readings[0]);
        (gap >= step + slack).then_some((gap, what))
    })
}

fn of_sidecar(record: &Record) -> Vec<Finding> {
    let mut findings = Vec::new();
    if let Some(file) = &record.unreadable_sidecar {
        let message = "it cannot be read, so the rows cannot be held to it".into();
        let mut finding = damage(WarningKind::SummaryMismatch, 1, message, "repair or remove it");
        finding.moves_results = false;
        findings.push(finding.placed(|found| found.in_file(file)));
    }
    let Some(sidecar) = &record.sidecar else { return findings };
    let rows: u64 = record.totals.iter().map(|rows| rows.n).sum();
    let counts = [(sidecar.rows_captured, "captured"), (sidecar.rows_expected, "expected")];
    if let Some((Some(stated), verb)) =
        counts.into_iter().find(|(n, _)| n.is_some_and(|n| n != rows))
    {
        let message = format!(
            "{} says {} {verb} but the file has {rows}",
            sidecar.file,
            counted(stated, "row")
        );
        findings.push(damage(WarningKind::SummaryMismatch, stated.abs_diff(rows), message, REMEDY));
    }
    if sidecar.completed == Some(false) {
        let message = format!("{} says that the end marker never came", sidecar.file);
        findings.push(damage(WarningKind::Unfinished, 1, message, RECAPTURE));
    }
    findings
}
