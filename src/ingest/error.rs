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

/// A [`ReadError`] that does not name its file yet.
pub(super) enum Refusal {
    Io(io::Error),
    NoSamples(String),
    Ambiguous(String),
    Malformed(String),
    BadRow(u64, String),
    OverLimit(String),
    InvalidOption(String),
}

/// Makes a refusal from its reason.
pub(super) type RefusalKind = fn(String) -> Refusal;

pub(super) type Result<T = (), E = Refusal> = std::result::Result<T, E>;

impl Refusal {
    pub fn in_file(self, file: &str) -> ReadError {
        let file = file.into();
        match self {
            Self::Io(cause) => ReadError::Io { file, cause },
            Self::NoSamples(reason) => ReadError::NoSamples { file, reason },
            Self::Ambiguous(reason) => ReadError::Ambiguous { file, reason },
            Self::Malformed(reason) => ReadError::Malformed { file, reason },
            Self::BadRow(line, reason) => ReadError::BadRow { file, line, reason },
            Self::OverLimit(limit) => ReadError::OverLimit { file, limit },
            Self::InvalidOption(reason) => ReadError::InvalidOption(reason),
        }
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
    let shown = String::from_iter(text.chars().take(LONGEST)).replace(char::is_control, " ");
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
