//! Optimal partitioning into flat levels with a robust loss, by Viterbi's algorithm on a grid.
//!
//! A point's loss is 5·ln(1 + z²/4), the deviance of Student's t with 4 degrees of freedom, where z
//! is its distance from the level in standard deviations. A candidate level is pruned once its cost
//! is more than one penalty above the best, which keeps the time linear.

use std::ops::Range;

use super::noise::PointNoise;

/// The cap on one point's loss, in penalties. It is under 2, so that an outlier cannot form a
/// segment. It is over 1, so that a point between two different levels can.
const LOSS_CAP: f64 = 1.5;
/// The number of candidate levels on each side of a point, half a standard deviation apart.
const REACH: i64 = 5;

/// A kind of machine that a point may have been measured on.
#[derive(Clone, Copy)]
pub(super) struct RunnerKind {
    /// What it adds to the level.
    pub offset: f64,
    /// −2 · ln(its proportion of the points).
    pub cost: f64,
}

impl RunnerKind {
    pub const ONLY: Self = Self { offset: 0.0, cost: 0.0 };
}

#[derive(Clone, Copy)]
struct CandidateLevel {
    /// Its index on the grid of candidate levels.
    cell: i64,
    start: usize,
    cost: f64,
}

/// The best partition of `values`, as each segment's range and level, and its total cost: −2 ·
/// ln(likelihood) plus one penalty for each segment.
pub(super) fn partition(
    values: &[f64],
    noise: &PointNoise,
    kinds: &[RunnerKind],
    penalty: f64,
) -> (Vec<(Range<usize>, f64)>, f64) {
    let spacing = noise.common / 2.0;
    let loss = |at: usize, cell: i64| {
        let on_kind = |kind: &RunnerKind| {
            let z = (values[at] - kind.offset - cell as f64 * spacing) / noise.of_points[at];
            kind.cost + 5.0 * (1.0 + z * z / 4.0).ln()
        };
        kinds.iter().map(on_kind).fold(LOSS_CAP * penalty, f64::min)
    };
    let mut candidates: Vec<CandidateLevel> = Vec::new();
    let mut best: Vec<CandidateLevel> = Vec::with_capacity(values.len());
    for (at, (&value, &sd)) in values.iter().zip(&noise.of_points).enumerate() {
        let fresh = best.last().map_or(0.0, |before| before.cost) + penalty;
        candidates.retain(|level| level.cost <= fresh);
        // For a noisy point, only every 2nd, 4th, ... level of the grid is a candidate.
        let stride = (sd / noise.common).log2().floor().exp2();
        let nearest =
            kinds.iter().map(|kind| ((value - kind.offset) / spacing / stride).round() as i64);
        for (nearest, offset) in
            nearest.flat_map(|cell| (-REACH..=REACH).map(move |offset| (cell, offset)))
        {
            let cell = nearest.saturating_add(offset).saturating_mul(stride as i64);
            if candidates.iter().all(|level| level.cell != cell) {
                candidates.push(CandidateLevel { cell, start: at, cost: fresh });
            }
        }
        candidates.iter_mut().for_each(|level| level.cost += loss(at, level.cell));
        best.extend(candidates.iter().min_by(|a, b| a.cost.total_cmp(&b.cost)));
    }
    let (mut stretches, mut end) = (Vec::new(), values.len());
    while let Some(last) = best[..end].last() {
        // A level becomes a candidate only near a point, so it may have been missed for earlier,
        // noisier points. Move the segment's start back while that lowers the cost.
        let cost_before = |start: usize| best[..start].last().map_or(0.0, |before| before.cost);
        let (mut start, mut least, mut taken_on) = (last.start, cost_before(last.start), 0.0);
        for earlier in (0..last.start).rev() {
            taken_on += loss(earlier, last.cell);
            match cost_before(earlier) + taken_on {
                cost if cost < least => (start, least) = (earlier, cost),
                cost if cost >= least + penalty => break,
                _ => {}
            }
        }
        stretches.push((start..end, last.cell as f64 * spacing));
        end = start;
    }
    stretches.reverse();
    let of_scales: f64 = noise.of_points.iter().map(|sd| 2.0 * sd.ln()).sum();
    (stretches, best.last().map_or(0.0, |last| last.cost) + of_scales)
}
