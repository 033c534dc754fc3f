//! The tables of `check`. Each remedy is printed once, under its table.

use std::collections::HashMap;

use super::{Cell, Table, Tabulate, labelled, records};
use crate::analysis::check::{CheckResult, Finding, Severity};
use crate::model::{Warning, WarningKind};

impl Tabulate for CheckResult {
    fn tables(&self) -> Vec<Table> {
        let with = |severity| self.findings.iter().filter(move |found| found.severity == severity);
        let verdict = if self.has_damage() { "Damaged: not fit to publish" } else { "No damage" };
        let origins = self.series.iter().map(|series| series.origin);
        let mut totals = Table::new(labelled(verdict, origins));
        totals.row([
            ("series", Cell::count(self.series.len())),
            ("samples", Cell::count(self.series.iter().map(|series| series.n).sum())),
            ("damage", Cell::count(with(Severity::Damage).count())),
            ("advice", Cell::count(with(Severity::Advice).count())),
        ]);
        vec![
            findings("Damage", &Vec::from_iter(with(Severity::Damage))),
            findings("Advice", &Vec::from_iter(with(Severity::Advice))),
            totals,
        ]
    }

    /// Leaves out the findings, which the tables already show.
    fn warnings(&self) -> &[Warning] {
        &self.warnings[..self.warnings.len() - self.findings.len()]
    }

    fn records(&self) -> Table {
        let headers = ["severity", "kind", "series", "file", "line", "size", "message", "remedy"];
        let mut table = Table { headers: headers.map(String::from).into(), ..Table::default() };
        for finding in &self.findings {
            let fields = serde_json::to_value(finding).unwrap_or_default();
            table.row(headers.map(|header| match fields[header].as_str() {
                Some(text) => (header, Cell::text(text)),
                None => (header, Cell::exact(fields[header].as_f64())),
            }));
        }
        let labels: HashMap<_, _> =
            self.series.iter().map(|row| (&row.name, &row.labels)).collect();
        let of = |finding: &Finding| labels.get(finding.found.series.as_ref()?).copied();
        records::add_labels(&mut table, self.findings.iter().map(of));
        table
    }
}

fn findings(title: &str, findings: &[&Finding]) -> Table {
    let mut table = Table::new(title);
    let found: Vec<Warning> = findings.iter().map(|finding| finding.found.clone()).collect();
    for Warning { kind, message, file, line, series } in Warning::merged(&found) {
        let place = file.map(|file| line.map_or(file.clone(), |line| format!("{file}:{line}")));
        let place: Vec<String> = place.into_iter().chain(series).collect();
        table.row([
            (
                "where",
                if place.is_empty() {
                    Cell::text("the capture")
                } else {
                    Cell::text(place.join(" "))
                },
            ),
            ("kind", Cell::text(label(kind))),
            ("finding", Cell::text(message)),
        ]);
    }
    for finding in findings {
        table.note(format!("{}: {}.", label(finding.found.kind), finding.remedy));
    }
    table
}

fn label(kind: WarningKind) -> String {
    serde_json::to_value(kind).unwrap_or_default().as_str().unwrap_or_default().replace('_', " ")
}
