//! From bytes to lines and cells. Nothing here knows what they mean.

pub(super) mod cells;
pub(super) mod clean;
pub(super) mod gzip;
pub(super) mod text;

/// Compiles one of the reader's own regular expressions.
pub(super) fn regex(pattern: &str) -> regex::Regex {
    regex::Regex::new(pattern).expect("is valid")
}
