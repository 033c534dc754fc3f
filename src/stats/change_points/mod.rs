//! Change-point detection on a sequence of log times. It finds steps (sudden lasting changes),
//! creeps (gradual changes) and spikes (single outliers).

mod levels;
mod lines;
mod noise;
mod runners;
#[cfg(test)]
mod tests;

use std::ops::Range;

use self::levels::RunnerKind;
use self::lines::{LineSums, Segment};
pub(crate) use self::noise::ENOUGH_POINTS;
use self::noise::PointNoise;
use super::welch::Difference;

/// Each segment's penalty is this times ln n. Schwarz's criterion (BIC) uses 2, which gives false
/// steps on real noise.
const PENALTY: f64 = 5.0;
/// The floor on the noise, as a fraction of the margin. It gives noise-free points a finite weight.
const LEAST_NOISE: f64 = 0.02;
/// Before least squares, points are winsorised to this many standard deviations from their level.
const WINSORISED: f64 = 3.0;
/// A point this many standard deviations from its level is a spike.
const SPIKE: f64 = 5.0;
/// A few points estimate their noise poorly, so a change must also pass a t-test at this α.
const CONFIRMING_ALPHA: f64 = 0.01;

/// A history as levels and straight lines. Every size is a difference of logarithms.
pub(crate) struct Segmentation {
    values: Vec<f64>,
    winsorised: Vec<f64>,
    noise: PointNoise,
    segments: Vec<Segment>,
    penalty: f64,
    margin: f64,
    /// The step to which the points were rounded, before their logarithms were taken.
    tick: f64,
}

impl Segmentation {
    /// Fits `points`. A point with no standard error of its own has an infinite `se`. Changes
    /// smaller than `margin` are fitted but not reported. `None` if there are too few points to
    /// tell noise from change.
    pub fn of(points: &[Difference], margin: f64, tick: f64) -> Option<Self> {
        let floor = (LEAST_NOISE * margin).max(f64::EPSILON.sqrt());
        let penalty = PENALTY * (points.len() as f64).ln();
        let alike = runners::on_one_runner(points, floor, penalty);
        let noise = PointNoise::of(&alike, floor)?;
        let [values, mut winsorised] =
            [points, &alike].map(|all| Vec::from_iter(all.iter().map(|point| point.value)));
        let (sds, mut blocks) = (&noise.of_points, Vec::new());
        for (range, level) in levels::partition(&winsorised, &noise, &[RunnerKind::ONLY], penalty).0
        {
            for at in range.clone() {
                let reach = WINSORISED * sds[at];
                winsorised[at] = winsorised[at].clamp(level - reach, level + reach);
            }
            let sums = LineSums::of(range.clone(), &winsorised, sds);
            blocks.push(Segment { range, sums, is_sloped: false });
        }
        // The slope is limited to half the margin per point, so that a line cannot hide a step.
        let segments = lines::join(&blocks, penalty, margin / 2.0);
        Some(Self { values, winsorised, noise, segments, penalty, margin, tick })
    }

    /// The standard deviation of a typical point.
    pub fn noise(&self) -> f64 {
        super::quantile::nearest_rank(&super::sorted(&self.noise.of_points), 0.5)
    }

    /// The fitted value at each point.
    pub fn levels(&self) -> impl Iterator<Item = f64> {
        self.segments.iter().flat_map(|own| own.range.clone().map(|at| own.at(at as f64).0))
    }

    fn estimate(&self, (value, variance): (f64, f64)) -> Difference {
        Difference { value, se: variance.sqrt(), dof: self.noise.dof }
    }

    fn rise(&self, from: (f64, f64), to: (f64, f64)) -> Difference {
        self.estimate((to.0 - from.0, to.1 + from.1))
    }

    /// The change from a segment's first point to its last, along its least-squares line.
    fn along(&self, segment: &Segment) -> Difference {
        self.estimate(segment.sums.combined(true, 0.0, segment.range.len() as f64 - 1.0))
    }

    fn reaches_margin(&self, size: f64) -> bool {
        size.exp_m1().abs() >= self.margin.exp_m1() * (1.0 - 1e-9)
    }

    /// The largest relative rounding error at each of two points: half a tick, divided by the
    /// value. Rounding moves all points of a level alike, so averaging does not reduce it.
    fn rounding(&self, ends: [usize; 2]) -> [f64; 2] {
        ends.map(|at| self.tick / 2.0 / self.values[at].exp())
    }

    fn with_rounding(&self, change: Difference, ends: [usize; 2]) -> Difference {
        change.with_variance(self.rounding(ends).iter().map(|error| error * error).sum())
    }

    /// Returns `change`, which is between the points `ends`, if it reaches the margin and is still
    /// significant after the largest possible rounding error is subtracted.
    fn if_significant(&self, change: Difference, ends: [usize; 2]) -> Option<Difference> {
        let least = (change.value.abs() - self.rounding(ends).iter().sum::<f64>()).max(0.0);
        let is_significant = self.reaches_margin(change.value)
            && (least / change.se).powi(2) >= self.penalty
            && Difference { value: least, ..change }.p_value() < CONFIRMING_ALPHA;
        is_significant.then(|| self.with_rounding(change, ends))
    }

    /// The first point after each step, and the step's size.
    pub fn steps(&self) -> impl Iterator<Item = (usize, Difference)> {
        self.segments.windows(2).filter_map(|pair| {
            let first = pair[1].range.start;
            let step = self.rise(pair[0].at(first as f64 - 0.5), pair[1].at(first as f64 - 0.5));
            Some((first, self.if_significant(step, [first - 1, first])?))
        })
    }

    /// The range of each creep (gradual change), and its total size.
    pub fn creeps(&self) -> impl Iterator<Item = (Range<usize>, Difference)> {
        self.segments.iter().filter(|segment| segment.is_sloped).filter_map(|own| {
            let ends = [own.range.start, own.range.end - 1];
            Some((own.range.clone(), self.if_significant(self.along(own), ends)?))
        })
    }

    /// The index and the residual of each spike: a point that lies far from the fit.
    pub fn spikes(&self) -> impl Iterator<Item = (usize, f64)> {
        let residuals = self.values.iter().zip(self.levels()).map(|(value, level)| value - level);
        residuals.enumerate().filter(|&(at, residual)| {
            self.reaches_margin(residual) && residual.abs() >= SPIKE * self.noise.of_points[at]
        })
    }

    /// The newest level minus the oldest: the value to report, and an estimate with its error. If
    /// the history is one flat segment, the value is zero and the estimate comes from a
    /// least-squares line.
    pub fn overall(&self) -> (f64, Difference) {
        let change = match &self.segments[..] {
            [first, .., last] => self.rise(first.at(0.0), last.at(self.values.len() as f64 - 1.0)),
            all => self.along(&all[0]),
        };
        let is_level = self.segments.len() == 1 && !self.segments[0].is_sloped;
        (
            if is_level { 0.0 } else { change.value },
            self.with_rounding(change, [0, self.values.len() - 1]),
        )
    }

    /// The newest point minus the level just before it, and a floor for its p-value. The floor is
    /// the proportion of earlier points that were spikes at least half as large in the same
    /// direction, not counting the first.
    pub fn newest(&self) -> (Difference, f64) {
        let (last, sds) = (self.values.len() - 1, &self.noise.of_points);
        let before = &self.segments[self.segments.partition_point(|own| own.range.end < last)];
        let sums = LineSums::of(before.range.start..last, &self.winsorised, sds);
        let level = sums.at(before.is_sloped, last as f64);
        let change = self.rise(level, (self.values[last], sds[last].powi(2)));
        let alike = self.spikes().filter(|&(at, size)| at < last && size / change.value >= 0.5);
        let least_p = alike.count().saturating_sub(1) as f64 / last as f64;
        (self.with_rounding(change, [last - 1, last]), least_p)
    }
}
