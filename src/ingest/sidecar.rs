//! The `_meta.json` that a capture script leaves beside its CSV.

use serde_json::{Map, Value};

use super::log_line::{classify, setting};
use super::{Builder, NO_LINE};
use crate::model::record::SidecarCounts;

/// How a sidecar's name ends. Alone, it names a sidecar for the whole folder.
pub(super) const SUFFIX: &str = "_meta.json";

/// Adds what `json` says to `builder`. Counts and summaries are taken only from a file's `own`.
pub(super) fn apply(
    file: &str,
    json: &str,
    own: bool,
    builder: &mut Builder,
) -> Result<(), serde_json::Error> {
    let fields: Map<String, Value> = serde_json::from_str(json)?;
    for (name, value) in &fields {
        let said = match value {
            Value::String(text) => setting(name, text),
            Value::Number(number) => setting(name, &number.to_string()),
            _ => None,
        };
        said.into_iter().for_each(|said| builder.log(NO_LINE, said));
    }
    if own {
        let summaries = fields.get("summaries").and_then(Value::as_array).into_iter().flatten();
        for summary in summaries.filter_map(Value::as_str) {
            builder.log(NO_LINE, classify(&format!("# {}", summary.trim_start_matches('#'))));
        }
        builder.source.record.sidecar = Some(SidecarCounts {
            file: file.into(),
            rows_captured: fields.get("rows_captured").and_then(Value::as_u64),
            rows_expected: fields.get("rows_expected").and_then(Value::as_u64),
            completed: fields.get("completed_marker_seen").and_then(Value::as_bool),
        });
    }
    Ok(())
}
