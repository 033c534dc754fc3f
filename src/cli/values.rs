//! Parsers for flags that have a range.

use clap::builder::{PossibleValuesParser, TypedValueParser};

pub(super) fn positive(text: &str) -> Result<f64, String> {
    text.trim()
        .parse()
        .ok()
        .filter(|value: &f64| value.is_normal() && *value > 0.0)
        .ok_or("expected a number above 0".into())
}

/// With or without its sign.
pub(super) fn percent(text: &str) -> Result<f64, String> {
    positive(text.trim().trim_end_matches('%'))
}

pub(super) fn probability(text: &str) -> Result<f64, String> {
    positive(text)
        .ok()
        .filter(|&value| value < 1.0)
        .ok_or("expected a fraction above 0 and below 1, such as 0.95".into())
}

pub(super) fn alpha(text: &str) -> Result<f64, String> {
    positive(text)
        .ok()
        .filter(|&value| value < 0.5)
        .ok_or("expected a fraction above 0 and below 0.5, such as 0.05".into())
}

pub(super) fn resamples(text: &str) -> Result<usize, String> {
    let in_range = |count: &usize| matches!(count, 0 | 20..=10_000_000);
    text.parse()
        .ok()
        .filter(in_range)
        .ok_or("expected 0, or a whole number from 20 to 10000000".into())
}

/// One of the named values, so that the library's enums need not know of clap.
pub(super) fn one_of<T: Copy + Send + Sync + 'static>(
    choices: &'static [(&'static str, T)],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(choices.iter().map(|choice| choice.0)).try_map(|name| {
        choices.iter().find(|choice| choice.0 == name).map(|choice| choice.1).ok_or("no such value")
    })
}
