//! The unit in which a row's times read best.

use super::cell::Cell;
use super::number::{at_least_three_digits, decimals};
use crate::model::Unit;
use crate::stats::Interval;

/// The name of a thousand of `unit`.
pub(crate) fn thousands_of(unit: Unit) -> &'static str {
    Scale::new(unit, 1000.0).label
}

/// The unit and digits shared by one row.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Scale {
    pub label: &'static str,
    pub divisor: f64,
    decimals: usize,
}

impl Scale {
    /// The unit in which `typical` reads best, with four significant digits.
    pub fn new(unit: Unit, typical: f64) -> Self {
        let steps: &[(f64, &str)] = match unit {
            Unit::Microseconds => &[(1e6, "s"), (1e3, "ms"), (1.0, "µs"), (1e-3, "ns")],
            Unit::Cycles => &[(1e6, "Mcycles"), (1e3, "kcycles"), (1.0, "cycles")],
            Unit::Unknown => &[(1.0, "")],
        };
        let size = if typical == 0.0 { 1.0 } else { typical.abs() };
        let (divisor, label) =
            steps.iter().copied().find(|step| size >= step.0).unwrap_or(steps[steps.len() - 1]);
        Self { label, divisor, decimals: decimals(typical / divisor, 4) }
    }

    pub fn of(divisor: f64, label: &'static str, decimals: usize) -> Self {
        Self { label, divisor, decimals }
    }

    /// Adds up to two digits, where the ends of `interval` would otherwise look alike.
    pub fn resolving(self, interval: Interval) -> Self {
        let needed = interval
            .bounds()
            .map_or(0, |(low, high)| decimals((high - low) / 2.0 / self.divisor, 1));
        Self { decimals: needed.clamp(self.decimals, self.decimals + 2), ..self }
    }

    /// The same scale with one more digit.
    pub fn finer(self) -> Self {
        Self { decimals: self.decimals + 1, ..self }
    }

    pub fn unit(self) -> Cell {
        if self.label.is_empty() { Cell::Missing } else { Cell::text(self.label) }
    }

    /// A value far below the row's others still shows three digits.
    pub fn cell(self, value: impl Into<Option<f64>>) -> Cell {
        Cell::at_least_three_digits(value.into().map(|value| value / self.divisor), self.decimals)
    }

    /// A small quantity beside large ones, such as a standard deviation, to three digits.
    pub fn small(self, value: impl Into<Option<f64>>) -> Cell {
        Cell::significant(value.into().map(|value| value / self.divisor), 3)
    }

    pub fn interval(self, interval: impl Into<Option<Interval>>) -> Cell {
        let interval = interval.into().unwrap_or_default().map(|end| end / self.divisor);
        Cell::span(interval, "–", |end| at_least_three_digits(end, self.decimals))
    }

    /// `9.960 ms`.
    pub fn quantity(self, value: f64) -> String {
        format!("{} {}", self.cell(value).shown(), self.label).trim_end().into()
    }

    /// `time (ms)`.
    pub fn axis(self, name: &str) -> String {
        if self.label.is_empty() {
            format!("{name} (no unit)")
        } else {
            format!("{name} ({})", self.label)
        }
    }
}

#[test]
fn a_row_gets_the_unit_and_digits_it_needs() {
    let shown = |value| Scale::new(Unit::Microseconds, value).quantity(value);
    assert_eq!(
        [0.0, 0.6575, 9960.0, 215_611_503.0].map(shown),
        ["0 µs", "657.5 ns", "9.960 ms", "215.6 s"]
    );
    let narrow = Interval::new(117_837.3, 117_838.5);
    assert_eq!(
        Scale::new(Unit::Microseconds, 117_838.0).resolving(narrow).cell(117_838.0).shown(),
        "117.838"
    );
}
