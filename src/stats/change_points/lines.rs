//! Merges neighbouring levels that one straight line fits, so that a gradual change is not reported
//! as a series of steps.

use std::ops::Range;

/// The beam width: how many candidate starts of the last segment the search keeps.
const BEAM: usize = 64;

/// Weighted least squares on a range of points, held as centred sums. Two ranges can be merged by
/// Chan's pairwise update.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct LineSums {
    n: usize,
    weight: f64,
    x: f64,
    y: f64,
    xx: f64,
    xy: f64,
    yy: f64,
}

impl LineSums {
    pub fn of(range: Range<usize>, values: &[f64], sds: &[f64]) -> Self {
        let point = |at: usize| Self {
            n: 1,
            weight: sds[at].powi(-2),
            x: at as f64,
            y: values[at],
            ..Self::default()
        };
        range.map(point).fold(Self::default(), Self::merged)
    }

    fn merged(self, other: Self) -> Self {
        let (weight, dx, dy) = (self.weight + other.weight, other.x - self.x, other.y - self.y);
        let (share, joint) = (other.weight / weight, self.weight * other.weight / weight);
        Self {
            n: self.n + other.n,
            weight,
            x: self.x + share * dx,
            y: self.y + share * dy,
            xx: self.xx + other.xx + joint * dx * dx,
            xy: self.xy + other.xy + joint * dx * dy,
            yy: self.yy + other.yy + joint * dy * dy,
        }
    }

    fn slope(&self, is_sloped: bool) -> f64 {
        if is_sloped && self.xx > 0.0 { self.xy / self.xx } else { 0.0 }
    }

    /// The residual sum of squares.
    fn squares(&self, is_sloped: bool) -> f64 {
        self.yy - self.slope(is_sloped) * self.xy
    }

    /// Estimates `of_mean` · (the weighted mean) + `of_slope` · (the slope), and gives its
    /// variance. The variance is scaled up if the residuals are larger than the weights imply.
    pub fn combined(&self, is_sloped: bool, of_mean: f64, of_slope: f64) -> (f64, f64) {
        let dof = self.n.saturating_sub(1 + usize::from(is_sloped)).max(1) as f64;
        let slope_variance =
            if is_sloped && self.xx > 0.0 { of_slope * of_slope / self.xx } else { 0.0 };
        let variance =
            (of_mean / self.weight + slope_variance) * (self.squares(is_sloped) / dof).max(1.0);
        (of_mean * self.y + of_slope * self.slope(is_sloped), variance)
    }

    /// The fit at `x`, and its variance.
    pub fn at(&self, is_sloped: bool, x: f64) -> (f64, f64) {
        self.combined(is_sloped, 1.0, x - self.x)
    }
}

/// A range of points that is fitted by one level or one sloped line.
#[derive(Clone, Debug)]
pub(super) struct Segment {
    pub range: Range<usize>,
    pub sums: LineSums,
    pub is_sloped: bool,
}

impl Segment {
    pub fn at(&self, x: f64) -> (f64, f64) {
        self.sums.at(self.is_sloped, x)
    }
}

/// Optimal partitioning by least squares, with boundaries only between `blocks`. Each segment costs
/// `penalty`, and each slope another. A slope must be less than `steepest` in size.
pub(super) fn join(blocks: &[Segment], penalty: f64, steepest: f64) -> Vec<Segment> {
    #[derive(Clone)]
    struct Opening {
        first_block: usize,
        cost_before: f64,
        cost: f64,
        segment: Segment,
    }
    let (mut open, mut best) = (Vec::<Opening>::new(), Vec::<Opening>::new());
    for (first_block, block) in blocks.iter().enumerate() {
        let cost_before = best.last().map_or(0.0, |before| before.cost);
        let segment = Segment { sums: LineSums::default(), ..block.clone() };
        open.push(Opening { first_block, cost_before, cost: 0.0, segment });
        for Opening { cost_before, cost, segment, .. } in &mut open {
            (segment.sums, segment.range.end) = (segment.sums.merged(block.sums), block.range.end);
            let (flat, sloped) =
                (segment.sums.squares(false), segment.sums.squares(true) + penalty);
            segment.is_sloped = sloped < flat && segment.sums.slope(true).abs() < steepest;
            *cost = *cost_before + penalty + if segment.is_sloped { sloped } else { flat };
        }
        open.sort_by(|a, b| a.cost.total_cmp(&b.cost));
        open.truncate(BEAM);
        best.push(open[0].clone());
    }
    let (mut segments, mut end) = (Vec::new(), blocks.len());
    while let Some(last) = best[..end].last() {
        segments.push(last.segment.clone());
        end = last.first_block;
    }
    segments.reverse();
    segments
}
