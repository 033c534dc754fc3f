//! Optimal partitioning into flat levels with a robust loss, by Viterbi's algorithm on a grid.
//!
//! A point costs 5·ln(1 + z²/4), the deviance of Student's t on 4 degrees of freedom. Only levels
//! within one penalty of the best stay alive, which keeps the time linear.

use std::ops::Range;

use super::noise::PointNoise;

/// The cap on one point's loss, in penalties. Under two, an outlier cannot form a segment. Over one,
/// a point that lies between two levels still can.
const LOSS_CAP: f64 = 1.5;
/// Levels are tried this many half standard deviations to each side of a point.
const REACH: i64 = 5;

/// A kind of machine that a point may have been measured on.
#[derive(Clone, Copy)]
pub(super) struct RunnerKind {
    /// What it adds to the level.
    pub offset: f64,
    /// −2 · ln of its share of the points.
    pub cost: f64,
}

impl RunnerKind {
    pub const ONLY: Self = Self { offset: 0.0, cost: 0.0 };
}

#[derive(Clone, Copy)]
struct LiveLevel {
    /// Its place on the grid.
    cell: i64,
    start: usize,
    cost: f64,
}

/// Each stretch of `values` with its level, and the whole cost: −2 · ln likelihood and the penalties.
pub(super) fn partition(
    values: &[f64],
    scatter: &PointNoise,
    kinds: &[RunnerKind],
    penalty: f64,
) -> (Vec<(Range<usize>, f64)>, f64) {
    let spacing = scatter.common / 2.0;
    let loss = |at: usize, cell: i64| {
        let on_kind = |kind: &RunnerKind| {
            let z = (values[at] - kind.offset - cell as f64 * spacing) / scatter.of_points[at];
            kind.cost + 5.0 * (1.0 + z * z / 4.0).ln()
        };
        kinds.iter().map(on_kind).fold(LOSS_CAP * penalty, f64::min)
    };
    let mut live: Vec<LiveLevel> = Vec::new();
    let mut best: Vec<LiveLevel> = Vec::with_capacity(values.len());
    for (at, (&value, &sd)) in values.iter().zip(&scatter.of_points).enumerate() {
        let fresh = best.last().map_or(0.0, |before| before.cost) + penalty;
        live.retain(|level| level.cost <= fresh);
        // A noisy stretch takes a coarser part of the same grid.
        let stride = (sd / scatter.common).log2().floor().exp2();
        let nearest =
            kinds.iter().map(|kind| ((value - kind.offset) / spacing / stride).round() as i64);
        for (nearest, offset) in
            nearest.flat_map(|cell| (-REACH..=REACH).map(move |offset| (cell, offset)))
        {
            let cell = nearest.saturating_add(offset).saturating_mul(stride as i64);
            if live.iter().all(|level| level.cell != cell) {
                live.push(LiveLevel { cell, start: at, cost: fresh });
            }
        }
        live.iter_mut().for_each(|level| level.cost += loss(at, level.cell));
        best.extend(live.iter().min_by(|a, b| a.cost.total_cmp(&b.cost)));
    }
    let (mut stretches, mut end) = (Vec::new(), values.len());
    while let Some(last) = best[..end].last() {
        // A noisy point may belong to a level that only a later, quieter one put on the grid.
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
    let of_scales: f64 = scatter.of_points.iter().map(|sd| 2.0 * sd.ln()).sum();
    (stretches, best.last().map_or(0.0, |last| last.cost) + of_scales)
}
