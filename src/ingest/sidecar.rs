//! The `_meta.json` that a capture script leaves beside its CSV.

use serde_json::{Map, Value};

use super::builder::metadata::RunLog;
use super::log_line::{classify, setting};
use super::{FileDrafts, NO_LINE};
use crate::model::record::SidecarCounts;

/// How a sidecar's name ends. Alone, it names a sidecar for the whole folder.
pub(super) const SUFFIX: &str = "_meta.json";

/// Adds what `json` says to `capture`. Counts and summaries are taken only from a file's `own`.
pub(super) fn apply(
    file: &str,
    json: &str,
    own: bool,
    capture: &mut FileDrafts,
) -> Result<(), serde_json::Error> {
    let fields: Map<String, Value> = serde_json::from_str(json)?;
    let mut log = RunLog::default();
    for (name, value) in &fields {
        let said = match value {
            Value::String(text) => setting(name, text),
            Value::Number(number) => setting(name, &number.to_string()),
            _ => None,
        };
        said.into_iter().for_each(|said| log.take(NO_LINE, said, capture));
    }
    if own {
        let summaries = fields.get("summaries").and_then(Value::as_array).into_iter().flatten();
        for summary in summaries.filter_map(Value::as_str) {
            log.take(NO_LINE, classify(&format!("# {}", summary.trim_start_matches('#'))), capture);
        }
        capture.source.record.sidecar = Some(SidecarCounts {
            file: file.into(),
            rows_captured: fields.get("rows_captured").and_then(Value::as_u64),
            rows_expected: fields.get("rows_expected").and_then(Value::as_u64),
            completed: fields.get("completed_marker_seen").and_then(Value::as_bool),
        });
    }
    Ok(())
}
