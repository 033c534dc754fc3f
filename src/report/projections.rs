//! The tables and histories that a study asks for.

use serde::Serialize;

use super::error::ReportError;
use super::load::Shelf;
use super::run::Settings;
use super::study::{HistoryEntry, Study, TableEntry};
use crate::analysis::history::{History, HistoryOptions, history};
use crate::analysis::table::{TableOptions, TableResult, table};
use crate::ingest::Grouping;
use crate::model::{Capture, InvalidInput, Source, Warning};

#[derive(Serialize)]
pub(super) struct Answered<T> {
    pub id: String,
    /// `None` where an optional capture is absent.
    pub result: Option<T>,
    #[serde(skip)]
    sources: Vec<Source>,
}

/// In the order of the study's entries.
#[derive(Serialize)]
pub(super) struct Projections {
    pub tables_across: Vec<Answered<TableResult>>,
    pub histories: Vec<Answered<History>>,
}

impl<T> Answered<T> {
    fn of(
        kind: &'static str,
        id: &str,
        capture: Option<Capture>,
        analyse: impl Fn(&Capture) -> Result<T, InvalidInput>,
    ) -> Result<Self, ReportError> {
        let result = capture.as_ref().map(analyse).transpose();
        let result = result.map_err(|cause| ReportError::Entry { kind, id: id.into(), cause })?;
        Ok(Self { id: id.into(), result, sources: capture.map_or(Vec::new(), |own| own.sources) })
    }
}

impl Projections {
    pub fn of(study: &Study, shelf: &Shelf, settings: &Settings) -> Result<Self, ReportError> {
        let &Settings { seed, margin_pct: margin, run_noise_pct: run_noise, independent, .. } =
            settings;
        let of_table = |entry: &TableEntry| {
            let &TableEntry { statistic, paired, .. } = entry;
            let cycles = entry.cycles || entry.paper;
            let (baseline, usual) = (entry.baseline.clone(), TableOptions::across(&entry.across));
            let options = TableOptions {
                baseline,
                statistic,
                cycles,
                margin,
                run_noise,
                paired,
                independent,
                seed,
                ..usual
            };
            let capture = shelf.joined(
                study,
                &entry.captures,
                Grouping::Across(&entry.across),
                &entry.select,
            )?;
            Answered::of("table", &entry.id, capture, |capture| table(capture, &options))
        };
        let of_history = |entry: &HistoryEntry| {
            let margin = entry.margin_pct.map_or(margin, |own| own.0);
            let options = HistoryOptions {
                margin,
                run_noise,
                independent,
                seed,
                ..HistoryOptions::along(&entry.along)
            };
            let capture = shelf.joined(
                study,
                &entry.captures,
                Grouping::Along(Some(&entry.along)),
                &entry.select,
            )?;
            Answered::of("history", &entry.id, capture, |capture| history(capture, &options))
        };
        Ok(Self {
            tables_across: study
                .tables
                .iter()
                .map(|one| of_table(one.get_ref()))
                .collect::<Result<_, _>>()?,
            histories: study
                .histories
                .iter()
                .map(|one| of_history(one.get_ref()))
                .collect::<Result<_, _>>()?,
        })
    }

    /// A table's captures are read for themselves too; a history's may not be.
    pub fn sources(&self) -> impl Iterator<Item = &Source> {
        self.histories.iter().flat_map(|one| &one.sources)
    }

    pub fn warnings(&self) -> impl Iterator<Item = &Warning> {
        let tables =
            self.tables_across.iter().flat_map(|one| &one.result).flat_map(|one| &one.warnings);
        tables
            .chain(self.histories.iter().flat_map(|one| &one.result).flat_map(|one| &one.warnings))
    }
}
