//! Times at the resolution of the cycle counter, for logs that have cycles beside rounded times.

use std::borrow::Cow;

use super::{Capture, Series, Unit};

/// A count and a time measure the same call if they agree to within this many of the time's units:
/// one for rounding, and one for reading the counters, which only the count is corrected for.
const AGREEMENT: f64 = 2.0;

impl Capture {
    /// The capture with each time replaced by cycles / clock, in every series whose counts are a
    /// finer reading of its times. A call of 21 µs is then known to one cycle, and not to 5%.
    pub(crate) fn at_finest_resolution(&self) -> Cow<'_, Self> {
        let mut capture = Cow::Borrowed(self);
        if self.series.iter().any(|series| times_by_cycles(series).is_some()) {
            let Self { series, unselected, .. } = capture.to_mut();
            for series in series.iter_mut().chain(unselected) {
                if let Some(refined) = times_by_cycles(series) {
                    (series.values, series.written_unit) = refined;
                }
            }
        }
        capture
    }
}

/// Each count in microseconds, and the length of one cycle. `None` unless a cycle is shorter than
/// the unit that the times were written in, and every count agrees with its time.
fn times_by_cycles(series: &Series) -> Option<(Vec<f64>, f64)> {
    let (counts, mhz) = (series.logged_cycles.as_ref()?, series.clock_mhz?);
    let times = Vec::from_iter(counts.iter().map(|&count| count as f64 / mhz));
    let agrees =
        |(fine, rounded): (&f64, &f64)| (fine - rounded).abs() <= AGREEMENT * series.written_unit;
    let is_finer = series.unit == Unit::Microseconds && 1.0 / mhz < series.written_unit;
    (is_finer && times.iter().zip(&series.values).all(agrees)).then_some((times, 1.0 / mhz))
}
