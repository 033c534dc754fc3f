//! Keeps what the `#` lines of a log say about its runs.

use super::drafts::{FileDrafts, push_distinct};
use crate::ingest::prelude::*;
use crate::model::record::{Stated, Statement, StatementPlace};
use crate::model::{Source, without_direction_marks as safe};

/// Keeps a log of nothing but `#` lines from filling memory.
const MOST_FACTS: usize = 30_000;

/// Where a log stands.
#[derive(Default)]
pub struct RunLog {
    /// The line of a banner whose end marker has not come yet.
    pub open_run: Option<u64>,
    /// What the latest run calls its rows.
    pub labels: Vec<(&'static str, String)>,
    /// How often that has changed.
    pub relabellings: usize,
    /// The scheme that the next lines are about.
    section: String,
}

impl RunLog {
    /// Keeps what a `#` line says. One with no line is from the file's `_meta.json`.
    pub fn take(&mut self, line: u64, said: LogLine, file: &mut FileDrafts) {
        let Source { metadata, record, .. } = &mut file.source;
        let mut state = |key: Key, place, stated| {
            let place = if line == NO_LINE { StatementPlace::Sidecar } else { place };
            push_bounded(
                &mut record.statements,
                Statement { series: key.subject(), place, stated },
            );
        };
        match said {
            LogLine::Banner => {
                record.has_banner = true;
                self.relabellings += std::mem::take(&mut self.labels).len();
                if let Some(earlier) = self.open_run.replace(line) {
                    push_bounded(&mut record.unfinished, earlier);
                }
            }
            LogLine::End => self.open_run = None,
            LogLine::Portable => record.is_portable = true,
            LogLine::Label(name, value) if self.open_run.is_some() => {
                self.labels.retain(|(known, _)| *known != name);
                self.labels.push((name, value));
                (self.relabellings, record.has_run_labels) = (self.relabellings + 1, true);
            }
            // Of several runs in a file, the roughest speaks for all.
            LogLine::Origin(origin) => metadata.origin = metadata.origin.max(Some(origin)),
            LogLine::ModelError(percent) => metadata.model_error_pct = Some(percent),
            LogLine::MeasuredClock(mhz) => push_distinct(&mut record.clocks_mhz, mhz),
            LogLine::StatedClock(mhz) => metadata.stated_clock_mhz = Some(mhz),
            LogLine::BoardId(id) => push_distinct(&mut metadata.board_ids, safe(&id)),
            LogLine::Build(build) => metadata.build = Some(safe(&build)),
            LogLine::Plan(key, runs) => state(
                key,
                StatementPlace::Plan { line },
                Stated { n: Some(runs), ..Stated::default() },
            ),
            LogLine::Summary(key, stated) => state(key, StatementPlace::Summary { line }, stated),
            LogLine::Stack(key, bytes) if metadata.stack_bytes.len() < MOST_FACTS => {
                metadata.stack_bytes.insert(key.subject(), bytes);
            }
            LogLine::Flash(name, size) => {
                push_distinct(&mut record.code_sizes, (normalised(&name), size))
            }
            LogLine::Hashing(key, pct) => {
                push_distinct(&mut record.hashing_pct, (key.subject(), pct))
            }
            LogLine::Caution(text) => {
                let text = String::from_iter(plain_text(&text).chars().take(500));
                file.warn(WarningKind::Caution, text);
            }
            LogLine::Section(scheme) => self.section = scheme,
            LogLine::Sizes(sizes) if metadata.size_bytes.len() < MOST_FACTS => {
                metadata.size_bytes.insert(self.section.clone(), sizes.into_iter().collect());
            }
            LogLine::FailedSelfCheck(text) => {
                let line = (line != NO_LINE).then_some(line);
                push_bounded(&mut record.failed_checks, (line, excerpt(&text)));
            }
            _ => {}
        }
    }
}

fn push_bounded<T>(list: &mut Vec<T>, item: T) {
    if list.len() < MOST_FACTS {
        list.push(item);
    }
}
