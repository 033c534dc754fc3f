//! Reads a study file, and says on which line it is wrong.

use std::collections::BTreeSet;

use serde::Deserialize;
use toml::Spanned;

use super::{CaptureEntry, Discrepancy, LeastSquares, QuotedTable, Role, Study};
use crate::report::error::ReportError;

const FORMAT: u32 = 2;

impl Study {
    pub fn parse(file: &str, text: &str) -> Result<Self, ReportError> {
        let at = |offset: usize, message: String| ReportError::Study {
            file: file.into(),
            line: 1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count(),
            message,
        };
        let located = |error: toml::de::Error| {
            at(error.span().map_or(0, |span| span.start), error.message().into())
        };
        #[derive(Deserialize)]
        struct FormatVersion {
            format: Option<Spanned<u32>>,
        }
        // The version comes first, so that a newer file is not blamed for its new keys.
        match toml::from_str::<FormatVersion>(text).map_err(located)?.format {
            None => {
                return Err(at(
                    0,
                    format!(
                        "the format version is missing; start the file with `format = {FORMAT}`"
                    ),
                ));
            }
            Some(format) if !(1..=FORMAT).contains(format.get_ref()) => {
                let message = format!(
                    "this pqstat reads study formats 1 to {FORMAT}, not {}; upgrade pqstat",
                    format.get_ref()
                );
                return Err(at(format.span().start, message));
            }
            Some(_) => {}
        }
        let study: Self = toml::from_str(text).map_err(located)?;
        study.first_fault().map_or(Ok(()), |(offset, message)| Err(at(offset, message)))?;
        Ok(study)
    }

    fn first_fault(&self) -> Option<(usize, String)> {
        let (mut ids, mut mains) = (BTreeSet::new(), 0);
        for entry in &self.captures {
            let CaptureEntry { id, paths, roles, .. } = entry.get_ref();
            mains += usize::from(roles.contains(&Role::Main));
            let fault = if !is_id(id) {
                "needs an id of up to 40 letters, digits, - and _; put other text in `label`"
            } else if !ids.insert(id.to_lowercase()) {
                "has the id of an earlier capture; give each its own"
            } else if paths.is_empty() {
                "has no paths; name a file or a folder"
            } else if mains > 1 {
                "is a second main capture; make it a replication, or list its paths in the first"
            } else {
                continue;
            };
            return Some((entry.span().start, format!("capture '{id}' {fault}")));
        }
        if let Some(fault) = self.projection_fault() {
            return Some(fault);
        }
        for table in &self.tables {
            if let Some(fault) = table.get_ref().fault() {
                return Some((
                    table.span().start,
                    format!("table '{}' {fault}", table.get_ref().id),
                ));
            }
        }
        let is_ragged = |table: &QuotedTable| {
            table.columns.is_empty()
                || table.rows.iter().any(|row| row.len() != table.columns.len())
        };
        let is_no_discrepancy =
            |known: &Discrepancy| (known.published - known.recomputed).abs() <= known.tolerance.0;
        let is_too_fine = |fit: &LeastSquares| {
            fit.step.points().count() * fit.fine_step.points().count() > 1_000_000
        };
        let faults = [
            (self.captures.is_empty().then_some(0), "the study has no captures; add a [[capture]]"),
            (
                first_that(&self.quoted, is_ragged),
                "every row of a quoted table needs one entry for each column",
            ),
            (
                first_that(&self.discrepancies, is_no_discrepancy),
                "published and recomputed agree within the tolerance; make this a claim, or \
                 narrow the tolerance",
            ),
            (
                self.least_squares()
                    .filter(|fit| is_too_fine(fit.get_ref()))
                    .map(|fit| fit.span().start),
                "least_squares may try at most a million lattices; use larger steps",
            ),
        ];
        faults.into_iter().find_map(|(offset, message)| Some((offset?, message.into())))
    }

    fn projection_fault(&self) -> Option<(usize, String)> {
        let tables = self
            .tables
            .iter()
            .map(|one| ("table", one.span(), &one.get_ref().id, &one.get_ref().captures));
        let histories = self
            .histories
            .iter()
            .map(|one| ("history", one.span(), &one.get_ref().id, &one.get_ref().captures));
        let mut ids = BTreeSet::new();
        tables.chain(histories).find_map(|(kind, span, id, captures)| {
            let mut named = BTreeSet::new();
            let is_known = |id: &String| self.captures.iter().any(|entry| entry.get_ref().id == *id);
            let fault = if !is_id(id) {
                "needs an id of up to 40 letters, digits, - and _; put other text in `title`".into()
            } else if !ids.insert((kind, id.to_lowercase())) {
                format!("has the id of an earlier {kind}; give each its own")
            } else {
                let wrong = captures.iter().find(|id| !is_known(id) || !named.insert(*id))?;
                format!("names the capture '{wrong}' twice, or no capture has that id; list each id once")
            };
            Some((span.start, format!("{kind} '{id}' {fault}")))
        })
    }
}

/// An id goes into file names.
fn is_id(id: &str) -> bool {
    (1..=40).contains(&id.len())
        && id.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
}

/// Where in the file the first entry with `fault` starts.
fn first_that<T>(entries: &[Spanned<T>], fault: impl Fn(&T) -> bool) -> Option<usize> {
    entries.iter().find(|entry| fault(entry.get_ref())).map(|entry| entry.span().start)
}
