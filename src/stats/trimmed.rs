//! The 20% trimmed mean, with Tukey and McLaughlin's error.

use super::Moments;
use super::welch::Difference;

/// The share that is cut from each end.
pub(crate) const TRIMMED_SHARE: f64 = 0.2;

/// The mean of the h values that remain after trimming. Its squared standard error is Σ (w − w̄)² /
/// (h · (h − 1)), with h − 1 degrees of freedom, where w are the winsorised values. `ascending` has
/// at least two values.
pub(crate) fn trimmed_mean(ascending: &[f64]) -> Difference {
    let cut = (TRIMMED_SHARE * ascending.len() as f64 + 1e-9) as usize;
    let kept = &ascending[cut..ascending.len() - cut];
    let winsorised = ascending.iter().map(|value| value.clamp(kept[0], kept[kept.len() - 1]));
    let (squares, h) = (Moments::of(&Vec::from_iter(winsorised)).squares(), kept.len() as f64);
    Difference {
        value: kept.iter().sum::<f64>() / h,
        se: (squares / (h * (h - 1.0))).sqrt(),
        dof: h - 1.0,
    }
}
