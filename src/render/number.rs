//! Digits for people.

/// The decimals that show `digits` significant digits of `value`.
pub(super) fn decimals(value: f64, digits: usize) -> usize {
    if value.is_normal() {
        (digits as f64 - 1.0 - value.abs().log10().floor()).clamp(0.0, 12.0) as usize
    } else {
        0
    }
}

pub(crate) fn fixed(value: f64, decimals: usize) -> String {
    if value.abs() >= 1e13 || decimals >= 12 {
        format!("{value:.3e}")
    } else {
        format!("{value:.decimals$}")
    }
}

/// With its sign, unless it rounds to zero.
pub(super) fn signed(value: f64, decimals: usize) -> String {
    let text = format!("{value:+.decimals$}");
    if text.contains(|digit| ('1'..='9').contains(&digit)) { text } else { text[1..].into() }
}

pub(crate) fn significant(value: f64, digits: usize) -> String {
    fixed(value, decimals(value, digits))
}

pub(super) fn at_least_three_digits(value: f64, least_decimals: usize) -> String {
    fixed(value, least_decimals.max(decimals(value, 3)))
}

/// A fraction as `95%` or `99.9%`.
pub(crate) fn percent_label(fraction: f64) -> String {
    format!("{}%", (fraction * 1e10).round() / 1e8)
}

/// `95% CI`.
pub(crate) fn interval_label(confidence: f64) -> String {
    format!("{} CI", percent_label(confidence))
}
