//! How far the points of a history scatter about their level.

use crate::stats::welch::Difference;
use crate::stats::{quantile, sorted};

/// With at least this many points, the noise is estimated from their scatter, even if each point
/// has its own standard error.
pub(crate) const ENOUGH_POINTS: usize = 5;
/// The median of |x − y| for two independent standard normal draws.
const MEDIAN_DIFFERENCE: f64 = 0.954;
/// A successive difference of more standard deviations than this is a step or a spike, and is left
/// out of the noise.
const NOISE_REACH: f64 = 5.0;
/// A zigzag is a rise followed by a fall, or the reverse, and its size is that of the smaller move.
/// A point's local noise is the fourth largest zigzag within six points of it, so that three spikes
/// do not raise it. For normal noise that is about 0.8 standard deviations. Both numbers are tuned.
const ZIGZAG_RANK: usize = 4;
const ZIGZAG_REACH: usize = 6;

pub(super) struct PointNoise {
    /// The standard deviation of the history as a whole. It is the floor for each point's.
    pub common: f64,
    pub of_points: Vec<f64>,
    pub dof: f64,
}

impl PointNoise {
    /// One standard deviation for all points, estimated from their successive differences `steps`.
    pub fn even(steps: &[f64], floor: f64) -> Self {
        let (common, dof) = successive_differences(steps, floor);
        Self { common: common.max(floor), of_points: vec![common.max(floor); steps.len() + 1], dof }
    }

    /// Each point's noise is the largest of the common noise, its local noise and its own standard
    /// error, if that is finite. `None` if there are too few points.
    pub fn of(points: &[Difference], floor: f64) -> Option<Self> {
        let steps = Vec::from_iter(points.windows(2).map(|pair| pair[1].value - pair[0].value));
        let has_errors = points.iter().all(|point| point.se.is_finite());
        let (common, dof) = match points.len() {
            2..ENOUGH_POINTS if has_errors => {
                (0.0, points.iter().map(|point| point.dof).fold(f64::INFINITY, f64::min))
            }
            count if count < 3 => return None,
            _ => successive_differences(&steps, floor),
        };
        let common = common.max(floor);
        let zigzag = |pair: &[f64]| match pair[0] * pair[1] < 0.0 {
            true => pair[0].abs().min(pair[1].abs()),
            false => 0.0,
        };
        let zigzags = Vec::from_iter([0.0].into_iter().chain(steps.windows(2).map(zigzag)));
        let of_point = |(at, point): (usize, &Difference)| {
            let near = at.saturating_sub(ZIGZAG_REACH)..zigzags.len().min(at + ZIGZAG_REACH + 1);
            let local = sorted(&zigzags[near]).into_iter().nth_back(ZIGZAG_RANK - 1);
            let own = Some(point.se).filter(|se| se.is_finite());
            local.into_iter().chain(own).fold(common, f64::max)
        };
        Some(Self { common, of_points: points.iter().enumerate().map(of_point).collect(), dof })
    }
}

/// Von Neumann's estimate of the standard deviation, √(mean(d²) / 2), and its degrees of freedom.
/// Differences d that are steps are left out. Neighbouring differences share a point, so each
/// counts as two thirds of a degree of freedom.
fn successive_differences(steps: &[f64], floor: f64) -> (f64, f64) {
    let sizes = sorted(&Vec::from_iter(steps.iter().map(|step| step.abs())));
    let rough = (quantile::nearest_rank(&sizes, 0.5) / MEDIAN_DIFFERENCE).max(floor);
    let kept = &sizes[..sizes.partition_point(|&size| size <= NOISE_REACH * rough)];
    let (count, squares) = (kept.len() as f64, kept.iter().map(|size| size * size).sum::<f64>());
    ((squares / count / 2.0).sqrt(), (2.0 * count / 3.0).max(1.0))
}
