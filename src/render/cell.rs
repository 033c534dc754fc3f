use super::number;
use crate::stats::Interval;

/// One entry of a table. Numbers keep their full value for CSV beside the text that people read.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Cell {
    Missing,
    /// Nothing belongs here.
    Blank,
    /// Opens a group of rows, or a row that sums them up.
    Heading(String),
    Text(String),
    /// A word for programs, and the one that people read.
    Word(String, String),
    Number(f64, String),
    Interval(Interval, String),
}

impl Cell {
    pub fn text(text: impl Into<String>) -> Self {
        Self::Text(text.into())
    }

    pub fn optional(text: Option<&str>) -> Self {
        text.map_or(Self::Missing, Self::text)
    }

    pub fn count(count: usize) -> Self {
        Self::Number(count as f64, count.to_string())
    }

    pub fn number(value: impl Into<Option<f64>>, show: impl Fn(f64) -> String) -> Self {
        value
            .into()
            .filter(|value| value.is_finite())
            .map_or(Self::Missing, |value| Self::Number(value, show(value)))
    }

    pub fn fixed(value: impl Into<Option<f64>>, decimals: usize) -> Self {
        Self::number(value, |value| number::fixed(value, decimals))
    }

    /// With `decimals`, or with more where that shows under three digits.
    pub fn at_least_three_digits(value: impl Into<Option<f64>>, decimals: usize) -> Self {
        Self::number(value, |value| number::at_least_three_digits(value, decimals))
    }

    pub fn significant(value: impl Into<Option<f64>>, digits: usize) -> Self {
        Self::number(value, |value| number::significant(value, digits))
    }

    pub fn p_value(p: impl Into<Option<f64>>) -> Self {
        Self::number(p, |p| if p < 0.001 { "<0.001".into() } else { format!("{p:.3}") })
    }

    /// With every digit.
    pub fn exact(value: impl Into<Option<f64>>) -> Self {
        Self::number(value, |value| value.to_string())
    }

    /// A difference in percent and its interval, to the digits that the interval supports.
    pub fn change(value: Option<f64>, interval: Interval) -> (Self, Self) {
        let width = interval.bounds().map_or(1.0, |(low, high)| high - low);
        let decimals = if width > 0.0 { number::decimals(width, 2).min(4) } else { 2 };
        let show = |value: f64| number::signed(value, decimals);
        (Self::number(value, show), Self::span(interval, " to ", show))
    }

    pub fn interval(interval: impl Into<Option<Interval>>, decimals: usize) -> Self {
        let interval = interval.into().unwrap_or_default();
        let joint = if interval.low.is_some_and(|low| low < 0.0) { " to " } else { "–" };
        Self::span(interval, joint, |end| number::fixed(end, decimals))
    }

    pub(super) fn span(interval: Interval, joint: &str, show: impl Fn(f64) -> String) -> Self {
        let text = match (interval.low.map(&show), interval.high.map(&show)) {
            (Some(low), Some(high)) => format!("{low}{joint}{high}"),
            (Some(low), None) => format!("≥ {low}"),
            (None, Some(high)) => format!("≤ {high}"),
            (None, None) => return Self::Missing,
        };
        Self::Interval(interval, text)
    }

    pub fn as_number(&self) -> Option<f64> {
        if let Self::Number(value, _) = self { Some(*value) } else { None }
    }

    pub fn as_text(&self) -> Option<&str> {
        match self {
            Self::Text(text) | Self::Heading(text) | Self::Word(text, _) => Some(text),
            _ => None,
        }
    }

    pub fn shown(&self) -> &str {
        match self {
            Self::Missing => "-",
            Self::Blank => "",
            Self::Text(text)
            | Self::Heading(text)
            | Self::Word(_, text)
            | Self::Number(_, text)
            | Self::Interval(_, text) => text,
        }
    }
}

impl serde::Serialize for Cell {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Missing | Self::Blank => serializer.serialize_none(),
            Self::Text(text) | Self::Heading(text) | Self::Word(text, _) => {
                text.serialize(serializer)
            }
            Self::Number(value, _) => value.serialize(serializer),
            Self::Interval(interval, _) => interval.serialize(serializer),
        }
    }
}
