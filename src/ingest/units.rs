//! The units that files use, and their conversion to microseconds.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use self::InputUnit::{Cycles, Microseconds, Milliseconds, Nanoseconds, Seconds};
use super::ReadError;
use crate::model::Unit;
use crate::schemes::spelling::is_among;

/// What a rate counts, or a time is divided by, if it is that of one call.
const CALLS: &str = "op ops iter iters iteration iterations call calls";

/// The unit of the numbers in a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
#[non_exhaustive]
pub enum InputUnit {
    /// `s`
    Seconds,
    /// `ms`
    Milliseconds,
    /// `us`
    Microseconds,
    /// `ns`
    Nanoseconds,
    /// `cycles`
    Cycles,
}

/// For each unit in order: its symbol, its picoseconds, and its other spellings.
static UNITS: [(InputUnit, &str, Option<f64>, &str); 5] = [
    (Seconds, "s", Some(1e12), "sec secs second seconds"),
    (Milliseconds, "ms", Some(1e9), "msec msecs millis millisec millisecond milliseconds"),
    (Microseconds, "us", Some(1e6), "usec usecs micros microsec microsecond microseconds"),
    (Nanoseconds, "ns", Some(1e3), "nsec nsecs nanos nanosec nanosecond nanoseconds"),
    (Cycles, "cycles", None, "cycle cyc cc cpucycles clocks"),
];

impl InputUnit {
    /// The unit that `word` spells, in any case.
    pub(super) fn parse(word: &str) -> Option<Self> {
        // An export has a symbol in every row, so those are tried first.
        let found = UNITS.iter().find(|unit| unit.1 == word).or_else(|| {
            let word = word.to_lowercase().replace(['µ', 'μ'], "u");
            UNITS.iter().find(|unit| unit.1 == word || is_among(&word, unit.3))
        });
        found.map(|unit| unit.0)
    }

    pub(super) fn picoseconds(self) -> Option<f64> {
        UNITS[self as usize].2
    }
}

/// The unit in which samples read as `unit` are held.
pub(super) fn held_as(unit: Option<InputUnit>) -> Unit {
    match unit {
        None => Unit::Unknown,
        Some(InputUnit::Cycles) => Unit::Cycles,
        Some(_) => Unit::Microseconds,
    }
}

/// Converts a time to microseconds and leaves anything else as it is.
#[inline]
pub(super) fn convert(value: f64, unit: Option<InputUnit>) -> f64 {
    let picoseconds = unit.and_then(InputUnit::picoseconds).filter(|&scale| scale != 1e6);
    let Some(scale) = picoseconds else { return value };
    // Going through whole picoseconds gives 9935 for 9.935 ms, where a product is a bit off.
    let whole = (value * scale).round();
    if whole < 1e15 && whole / scale == value {
        whole / 1e6
    } else if scale > 1e6 {
        value * (scale / 1e6)
    } else {
        value / (1e6 / scale)
    }
}

impl FromStr for InputUnit {
    type Err = ReadError;

    fn from_str(text: &str) -> Result<Self, ReadError> {
        let reason = format!("`{text}` is not a unit: use s, ms, us, ns or cycles");
        Self::parse(text).ok_or(ReadError::InvalidOption(reason))
    }
}

impl TryFrom<String> for InputUnit {
    type Error = ReadError;

    fn try_from(text: String) -> Result<Self, ReadError> {
        text.parse()
    }
}

impl fmt::Display for InputUnit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(UNITS[*self as usize].1)
    }
}

/// The unit of time in `ns/iter`, `CPU cycles` or `ops/sec`, and whether it is that of a rate.
pub(super) fn of_one_call(text: &str) -> Option<(InputUnit, bool)> {
    // Go's further figures follow a tab.
    let text = text.split('\t').next()?.to_lowercase();
    let (above, below) = text.split_once('/').unwrap_or((&text, "op"));
    let (above, below) = (above.split_whitespace().last()?, below.split_whitespace().next()?);
    let time = InputUnit::parse(above).filter(|_| is_among(below, CALLS));
    let rate = InputUnit::parse(below).filter(|_| is_among(above, CALLS));
    time.or(rate).map(|unit| (unit, rate.is_some()))
}

/// Seconds a call, from whichever of a `time` in units of `seconds` and a `rate` was printed with
/// more digits.
pub(super) fn seconds_a_call(time: &str, seconds: f64, rate: &str) -> Option<f64> {
    let digits = |text: &str| text.replace('.', "").parse::<u64>().ok();
    match digits(rate)? > digits(time)? {
        true => rate.parse().ok().map(|rate: f64| 1.0 / rate),
        false => time.parse().ok().map(|time: f64| time * seconds).filter(|&time| time > 0.0),
    }
}

#[test]
fn only_the_time_or_the_rate_of_calls_has_a_unit() {
    assert_eq!(of_one_call("ns/op\t 0 B/op"), Some((InputUnit::Nanoseconds, false)));
    assert_eq!(of_one_call("CPU Cycles"), Some((InputUnit::Cycles, false)));
    assert_eq!(of_one_call("ops/sec"), Some((InputUnit::Seconds, true)));
    assert_eq!(["B/op", "MB/s", "cycles/byte", "bytes", ""].map(of_one_call), [None; 5]);
}
