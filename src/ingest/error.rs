use std::io;

use crate::model::{shell_quoted, without_direction_marks};

/// Why a capture could not be read. Each message names the file, the cause and a remedy.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are what their names say")]
pub enum ReadError {
    /// The system could not open or read a file.
    #[error("cannot read {file}: {cause}")]
    Io { file: String, cause: io::Error },
    /// The file is empty, binary, or holds no raw durations.
    #[error("{file}: {reason}")]
    NoSamples { file: String, reason: String },
    /// The file has two readings, and an option must choose.
    #[error("{file}: {reason}")]
    Ambiguous { file: String, reason: String },
    /// The file is of a known format and breaks its rules.
    #[error("{file}: {reason}")]
    Malformed { file: String, reason: String },
    /// A row is damaged and reading is strict.
    #[error("{file}:{line}: {reason}; without --strict the row is left out")]
    BadRow { file: String, line: u64, reason: String },
    /// The input is larger than any real capture.
    #[error("{file}: over the limit of {limit}")]
    OverLimit { file: String, limit: String },
    /// An option is out of range or matches nothing.
    #[error("{0}")]
    InvalidOption(String),
}

impl ReadError {
    pub(super) fn no_samples(file: &str, reason: impl Into<String>) -> Self {
        Self::NoSamples { file: file.into(), reason: reason.into() }
    }

    pub(super) fn ambiguous(file: &str, reason: impl Into<String>) -> Self {
        Self::Ambiguous { file: file.into(), reason: reason.into() }
    }

    pub(super) fn malformed(file: &str, reason: impl Into<String>) -> Self {
        Self::Malformed { file: file.into(), reason: reason.into() }
    }

    /// The same error, with its reason rewritten.
    pub(super) fn with_reason(mut self, rewrite: impl FnOnce(String) -> String) -> Self {
        if let Self::NoSamples { reason, .. }
        | Self::Ambiguous { reason, .. }
        | Self::Malformed { reason, .. }
        | Self::BadRow { reason, .. } = &mut self
        {
            *reason = rewrite(std::mem::take(reason));
        }
        self
    }
}

/// A column's name as one word of a shell's command.
pub(super) fn shell_word(name: &str) -> String {
    // Names match whatever their punctuation, and a leading dash would be taken for a flag.
    shell_quoted(without_direction_marks(name).trim_start_matches('-'))
}

/// Text from a file, made safe and short enough for a message.
pub(super) fn excerpt(text: &str) -> String {
    const LONGEST: usize = 60;
    let printable = |c: char| if c.is_control() { ' ' } else { c };
    let shown: String = text.chars().take(LONGEST).map(printable).collect();
    let shown = without_direction_marks(&shown);
    format!("`{shown}{}`", if text.chars().nth(LONGEST).is_some() { "..." } else { "" })
}

/// The first few of `names`, for a message.
pub(super) fn listed(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let mut names = names.into_iter();
    let shown: Vec<String> = names.by_ref().take(30).map(|name| excerpt(name.as_ref())).collect();
    match names.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}
