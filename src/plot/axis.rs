//! An axis fitted to its data: range, ticks and their labels.

use plotters::coord::ranged1d::Ranged;
use plotters::coord::types::RangedCoordf64;

use super::figure::Axis;

pub(super) struct FittedAxis {
    log: bool,
    whole_numbers: bool,
    /// As logarithms on a log axis.
    low: f64,
    high: f64,
}

impl FittedAxis {
    pub fn new(axis: &Axis, values: impl Iterator<Item = f64>) -> Self {
        let transform = |value: f64| if axis.log { value.log10() } else { value };
        let fixed =
            [axis.low, axis.high].map(|end| end.map(transform).filter(|end| end.is_finite()));
        let (low, high) = values
            .map(transform)
            .chain(fixed.into_iter().flatten())
            .filter(|value| value.is_finite())
            .fold(None, |range, value| {
                Some(range.map_or((value, value), |(low, high): (f64, f64)| {
                    (low.min(value), high.max(value))
                }))
            })
            .unwrap_or((0.0, 1.0));
        let margin = if high - low > 1e-9 * high.abs() {
            0.04 * (high - low)
        } else {
            (0.05 * high.abs()).max(1.0)
        };
        let (low, high) = (fixed[0].unwrap_or(low - margin), fixed[1].unwrap_or(high + margin));
        Self {
            log: axis.log,
            whole_numbers: axis.whole_numbers,
            low,
            high: if high > low { high } else { low + margin },
        }
    }

    /// Rows 0 to `count` − 1, the first at the top.
    pub fn rows(count: usize) -> Self {
        Self { log: false, whole_numbers: true, low: count as f64 - 0.4, high: -0.6 }
    }

    /// The position of `value` along the axis: 0 at the low end, and 1 at the high end.
    pub fn share(&self, value: f64) -> f64 {
        let value = if self.log { value.max(0.0).log10() } else { value };
        (value - self.low) / (self.high - self.low)
    }

    /// At most about `most` round values, with their labels.
    pub fn ticks(&self, most: usize) -> Vec<(f64, String)> {
        let most = most.max(3);
        if self.log {
            let ticks = self.log_ticks(most);
            if ticks.len() >= 2 {
                return ticks;
            }
        }
        let [low, high] =
            [self.low, self.high].map(|end| if self.log { 10_f64.powf(end) } else { end });
        // Plotters finds ticks reliably only at moderate sizes.
        let size = 10_f64.powf((high - low).log10().floor());
        if !size.is_normal() {
            return Vec::new();
        }
        let range = RangedCoordf64::from(low / size..high / size);
        let mut values = (most..most + 4)
            .map(|most| range.key_points(most))
            .find(|ticks| ticks.len() >= 2)
            .unwrap_or_default();
        values.iter_mut().for_each(|value| *value *= size);
        values.retain(|value| !self.whole_numbers || (value - value.round()).abs() < 1e-6);
        let step = values.windows(2).map(|pair| pair[1] - pair[0]).next().unwrap_or(1.0);
        let decimals = (-(step * 1.001).log10().floor()).max(0.0) as usize;
        let label = |value: f64| match value.abs() {
            size if size < step * 1e-6 => "0".into(),
            _ if step >= 1e6 || decimals > 6 => format!("{value:.1e}"),
            _ => format!("{value:.decimals$}"),
        };
        values.into_iter().map(|value| (value, label(value))).collect()
    }

    fn log_ticks(&self, most: usize) -> Vec<(f64, String)> {
        let decades = self.high - self.low;
        let digits: &[i32] = if 3.5 * decades <= most as f64 { &[1, 2, 5] } else { &[1] };
        let stride = (decades / most as f64).ceil().max(1.0) as i32;
        let powers =
            (self.low.floor() as i32..=self.high.ceil() as i32).filter(|power| power % stride == 0);
        let scientific = self.low < -4.0 || self.high > 7.0;
        let tick = |digit: i32, power: i32| {
            let value = f64::from(digit) * 10_f64.powi(power);
            let decimals = (-power).max(0) as usize;
            (
                value,
                if scientific && power != 0 {
                    format!("{digit}e{power}")
                } else {
                    format!("{value:.decimals$}")
                },
            )
        };
        powers
            .flat_map(|power| digits.iter().map(move |&digit| tick(digit, power)))
            .filter(|(value, _)| (-1e-9..=1.0 + 1e-9).contains(&self.share(*value)))
            .collect()
    }
}
