//! Picks the format of a text from its first lines.

use super::formats::records::pattern::Pattern;
use super::formats::{captions, json, records, table, tools};
use super::prelude::*;

/// A tool's own output comes first. Otherwise the format with the most samples in the file's start
/// is its format.
pub(super) fn read_text(text: Text, pattern: Option<&Pattern>, out: &mut Sink) -> Result {
    let (head, options) = (&text.head(), out.options);
    if let Some(pattern) = pattern {
        return pattern.read(text, out);
    } else if head.trim().is_empty() && head.len() < limits::LINE_BYTES.most as usize {
        return Err(NoSamples("the file is empty".into()));
    } else if json::recognises(head, out.file) {
        return json::read(&text.whole()?, out);
    } else if !options.columns.is_empty() {
        return table::read(text, out);
    } else if let Some(read) = tools::reader_of(head, options)? {
        out.meta(Meta::Feature(Feature::FromTool));
        return read(text, out);
    }
    let (captioned, has_rows) = captions::samples_in(head);
    let is_table = |count| table::outnumbers(head, count, options);
    match records::lines::syntax(head, captioned, options) {
        Some((syntax, count)) if !is_table(count) => records::lines::read(text, syntax, out),
        _ if captioned > 0 && !(has_rows && is_table(captioned)) => captions::read(text, out),
        _ => table::read(text, out),
    }
}
