//! The times as the fit sees them: sorted, and scaled so that the unit does not matter.

use super::model::Model;
use super::outliers::{Shapes, shapes};
use super::sites::Extent;

/// Scaled times are held to this, so that their squares stay finite.
const LONGEST: f64 = 1e12;
/// The most rejections that one sample is ever given.
const MAX_DEPTH: f64 = 500.0;

#[derive(Clone, Debug)]
pub(super) struct ScaledTimes {
    /// Ascending.
    pub times: Vec<f64>,
    /// The outliers' shapes at each of them.
    pub shapes: Vec<Shapes>,
    /// Just below the base.
    origin: f64,
    /// The timer's resolution, or zero.
    pub tick: f64,
}

pub(super) fn scaled(time: f64, scale: f64) -> f64 {
    (time / scale).min(LONGEST)
}

/// At most `most` of `sorted`, at evenly spaced ranks.
pub(super) fn thin(sorted: &[f64], most: usize) -> Vec<f64> {
    let kept = most.min(sorted.len());
    let stride = sorted.len() as f64 / kept as f64;
    (0..kept).map(|i| sorted[((i as f64 + 0.5) * stride) as usize]).collect()
}

/// The value that a share `q` of `sorted` lies below.
pub(super) fn at_share(sorted: &[f64], q: f64) -> f64 {
    sorted[((q * sorted.len() as f64) as usize).min(sorted.len() - 1)]
}

impl ScaledTimes {
    pub fn new(sorted: &[f64], tick: f64, scale: f64) -> Self {
        let times: Vec<f64> = sorted.iter().map(|&time| scaled(time, scale)).collect();
        Self::of(at_share(&times, 0.02) - 0.05, times, tick / scale)
    }

    fn of(origin: f64, times: Vec<f64>, tick: f64) -> Self {
        let shapes = times.iter().map(|time| shapes(time - origin)).collect();
        Self { times, shapes, origin, tick }
    }

    pub fn shapes_at(&self, time: f64) -> Shapes {
        shapes(time - self.origin)
    }

    pub fn thinned(&self, most: usize) -> Self {
        Self::of(self.origin, thin(&self.times, most), self.tick)
    }

    pub fn size(&self) -> f64 {
        self.times.len() as f64
    }

    /// With the first call, which is not fitted.
    pub fn calls(&self) -> usize {
        self.times.len() + 1
    }

    /// The least squared scale that the noise may have. Below it one tick of the timer, or one
    /// lone sample, would pass for a sharp site.
    pub fn noise_floor(&self, model: &Model) -> f64 {
        (0.35 * self.tick).max(2e-4 * model.mean_cost()).powi(2)
    }

    /// Sites enough to compare one model with another.
    pub fn rough_extent(&self, model: &Model) -> Extent {
        Extent {
            until: self.times[self.times.len() - 1],
            depth: depth(model, 1e-4 / self.size()),
            detail: 320,
            taper: (1.0 - model.acceptance).sqrt(),
            negligible: 1e-4,
        }
    }
}

/// Sites enough to count `n` samples, of which the longest is `until`.
pub(super) fn fine_extent(model: &Model, n: usize, until: f64) -> Extent {
    let depth = depth(model, 1e-4 / n as f64);
    Extent { until, depth, detail: 1024, taper: 1.0, negligible: 1e-7 }
}

/// The number of rejections that is exceeded with probability `rarity`.
fn depth(model: &Model, rarity: f64) -> usize {
    (rarity.ln() / (1.0 - model.acceptance).ln()).clamp(3.0, MAX_DEPTH) as usize
}
