//! The range of coarse steps to scan.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

const MOST_POINTS: f64 = 20_000.0;

/// The steps from `FROM`, `STEP` apart, below `TO`. It is parsed from `FROM:TO:STEP`, such as
/// `5ms:60ms:0.05ms`; bare numbers are in the unit of the series.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String")]
#[non_exhaustive]
pub struct Grid {
    pub(crate) from: f64,
    pub(crate) to: f64,
    pub(crate) step: f64,
}

impl Grid {
    /// From about a twentieth to 0.6 of the mean time above the minimum, in 1,100 round steps.
    pub(super) fn for_mean_excess(excess: f64) -> Self {
        let wanted = excess / 2000.0;
        let decade = 10_f64.powi(wanted.log10().floor() as i32);
        let distance = |step: &f64| (step / wanted).ln().abs();
        let candidates = [1.0, 2.0, 5.0, 10.0].map(|digit| digit * decade);
        let step = candidates
            .into_iter()
            .min_by(|a, b| distance(a).total_cmp(&distance(b)))
            .unwrap_or(wanted);
        Self { from: 100.0 * step, to: 1200.0 * step, step }
    }

    pub(crate) fn points(self) -> impl Iterator<Item = f64> + Clone {
        let count = ((self.to - self.from) / self.step - 1e-9).ceil().max(1.0) as usize;
        (0..count).map(move |index| self.from + index as f64 * self.step)
    }
}

impl FromStr for Grid {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parts: Option<Vec<f64>> = text.split(':').map(microseconds).collect();
        let Some(&[from, to, step]) = parts.as_deref() else {
            return Err(
                "expected FROM:TO:STEP with positive numbers, such as 5ms:60ms:0.05ms".into()
            );
        };
        if from >= to {
            Err("FROM must be below TO".into())
        } else if (to - from) / step > MOST_POINTS {
            Err(format!("a grid may have at most {MOST_POINTS} points; use a larger STEP"))
        } else {
            Ok(Self { from, to, step })
        }
    }
}

impl TryFrom<String> for Grid {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

/// A positive time. A bare number is taken as it is.
pub(crate) fn microseconds(text: &str) -> Option<f64> {
    let text = text.trim();
    let scaled = [("ms", 3), ("us", 0), ("µs", 0), ("ns", -3), ("s", 6)]
        .into_iter()
        // Moving the decimal point in the text keeps 0.05ms exactly 50.
        .find_map(|(suffix, power)| Some(format!("{}e{power}", text.strip_suffix(suffix)?.trim())));
    scaled
        .as_deref()
        .unwrap_or(text)
        .parse()
        .ok()
        .filter(|value: &f64| value.is_finite() && *value > 0.0)
}

#[test]
fn the_papers_grid_has_1100_points_in_either_spelling() {
    let grid: Grid = "5ms:60ms:0.05ms".parse().unwrap();
    assert_eq!(Ok(grid), "5000:60000:50".parse());
    assert_eq!(grid.points().count(), 1100);
    for bad in ["5:60", "60:5:1", "0:5:1", "1:1e9:1", "a:b:c", "1:inf:1"] {
        assert!(bad.parse::<Grid>().is_err(), "{bad}");
    }
}
