//! Optimal partitioning into flat levels with a robust loss, by Viterbi's algorithm on a grid.
//!
//! A point costs 5·ln(1 + z²/4), the deviance of Student's t on 4 degrees of freedom. Only levels
//! within one penalty of the best stay alive, which keeps the time linear.

use std::ops::Range;

use super::noise::PointNoise;

/// A point costs this many penalties at most. That is under the two which would make a lone spike a
/// level, and over the one that gives a point between two levels its own.
const LOSS_CAP: f64 = 1.5;
/// Levels are tried this many half standard deviations to each side of a point.
const REACH: i64 = 5;

#[derive(Clone, Copy)]
struct LiveLevel {
    /// Its place on the grid.
    cell: i64,
    start: usize,
    cost: f64,
}

/// Each stretch of `values`, with its level.
pub(super) fn partition(
    values: &[f64],
    scatter: &PointNoise,
    penalty: f64,
) -> Vec<(Range<usize>, f64)> {
    let spacing = scatter.common / 2.0;
    let loss = |at: usize, cell: i64| {
        let z = (values[at] - cell as f64 * spacing) / scatter.of_points[at];
        (5.0 * (1.0 + z * z / 4.0).ln()).min(LOSS_CAP * penalty)
    };
    let mut live: Vec<LiveLevel> = Vec::new();
    let mut best: Vec<LiveLevel> = Vec::with_capacity(values.len());
    for (at, (&value, &sd)) in values.iter().zip(&scatter.of_points).enumerate() {
        let fresh = best.last().map_or(0.0, |before| before.cost) + penalty;
        live.retain(|level| level.cost <= fresh);
        // A noisy stretch takes a coarser part of the same grid.
        let stride = (sd / scatter.common).log2().floor().exp2();
        let nearest = (value / spacing / stride).round() as i64;
        for offset in -REACH..=REACH {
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
    stretches
}
