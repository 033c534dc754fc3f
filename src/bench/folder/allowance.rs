//! An entry of the manifest's `public`: code that may depend on a secret by design.

use std::ops::RangeInclusive;

use serde::Deserialize;

#[derive(Clone, Debug, Deserialize)]
#[serde(from = "WrittenAllowance")]
pub(crate) struct Allowance {
    /// A function's name or a glob of names, `file:line`, or `file:first-last`.
    pub at: String,
    pub reason: Option<String>,
}

#[derive(Deserialize)]
#[serde(untagged, deny_unknown_fields)]
#[serde(expecting = r#"write "function", "file.c:12" or { at = "...", reason = "..." }"#)]
enum WrittenAllowance {
    Bare(String),
    Explained { at: String, reason: Option<String> },
}

impl From<WrittenAllowance> for Allowance {
    fn from(entry: WrittenAllowance) -> Self {
        match entry {
            WrittenAllowance::Bare(at) => Self { at, reason: None },
            WrittenAllowance::Explained { at, reason } => Self { at, reason },
        }
    }
}

impl Allowance {
    /// The file's name and the lines, unless it names a function.
    pub fn lines(&self) -> Option<(&str, RangeInclusive<u32>)> {
        let (file, lines) = self.at.rsplit_once(':')?;
        let (first, last) = lines.split_once('-').unwrap_or((lines, lines));
        Some((file.trim(), first.trim().parse().ok()?..=last.trim().parse().ok()?))
    }
}
