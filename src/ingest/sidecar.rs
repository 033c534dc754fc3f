//! The `_meta.json` that a capture script leaves beside its CSV.

use std::io::Read;

use serde_json::{Map, Value};

use super::builder::metadata::RunLog;
use super::log_line::{classify, setting};
use super::prelude::*;
use crate::model::record::SidecarCounts;

/// How a sidecar's name ends. Alone, it names a sidecar for the whole folder.
pub(super) const SUFFIX: &str = "_meta.json";

/// Adds what `file` says to `capture`. Counts and summaries are taken only from a capture's `own`.
pub fn apply(
    bytes: impl Read,
    file: &mut FileDrafts,
    own: bool,
    capture: &mut FileDrafts,
) -> Result {
    let (json, mut log) = (Text::new(bytes, &file.options)?.whole()?, RunLog::default());
    let fields: Map<String, Value> = match serde_json::from_str(&json) {
        Ok(fields) => fields,
        Err(error) => {
            let reason = format!("not a valid JSON object ({error}); repair or remove it");
            file.warn(WarningKind::SkippedFile, format!("left out: {reason}"));
            capture.source.record.unreadable_sidecar = Some(file.name().into());
            return if file.options.strict { Err(Malformed(reason)) } else { Ok(()) };
        }
    };
    for (name, value) in fields.iter().filter(|it| it.1.is_string() || it.1.is_number()) {
        let said = setting(name, value.as_str().unwrap_or(&value.to_string()));
        said.into_iter().for_each(|said| log.take(NO_LINE, said, capture));
    }
    if own {
        let summaries = fields.get("summaries").and_then(Value::as_array).into_iter().flatten();
        for summary in summaries.filter_map(Value::as_str) {
            log.take(NO_LINE, classify(&format!("# {}", summary.trim_start_matches('#'))), capture);
        }
        capture.source.record.sidecar = Some(SidecarCounts {
            file: file.name().into(),
            rows_captured: fields.get("rows_captured").and_then(Value::as_u64),
            rows_expected: fields.get("rows_expected").and_then(Value::as_u64),
            completed: fields.get("completed_marker_seen").and_then(Value::as_bool),
        });
    }
    Ok(())
}
