//! Histories that were measured on two kinds of CI runner, one slower than the other.
//!
//! Such a history jumps up and down by one fixed amount, and often jumps straight back. It is
//! modelled as a mixture: each point is at its level, or at its level plus that amount. The search
//! for levels assigns each point to a kind.

use super::levels::{self, RunnerKind};
use super::noise::PointNoise;
use crate::stats::welch::Difference;
use crate::stats::{quantile, sorted};

/// Two jumps count as the same size if they differ by at most this fraction.
const SIZE_TOLERANCE: f64 = 0.3;
/// A jump suggests a second kind of runner if it is undone within this many points.
const LONGEST_RETURN: usize = 3;
/// The fewest jumps of one size that count as recurring.
const FEWEST_JUMPS: usize = 3;

/// `points`, adjusted to what the more common kind of runner would have measured. They are left
/// unchanged unless two kinds fit better than one by at least `penalty`.
pub(super) fn on_one_runner(points: &[Difference], floor: f64, penalty: f64) -> Vec<Difference> {
    let values = Vec::from_iter(points.iter().map(|point| point.value));
    let steps = Vec::from_iter(values.windows(2).map(|pair| pair[1] - pair[0]));
    let mut moved = points.to_vec();
    let Some((gap, rarer)) = recurring_jump(&steps) else { return moved };
    let from_nearer_kind = |x: f64, gap: f64| if (x - gap).abs() < x.abs() { x - gap } else { x };
    let within_kinds = steps.iter().map(|step| from_nearer_kind(step.abs(), gap));
    let noise = PointNoise::even(&Vec::from_iter(within_kinds), floor);
    let kind = |offset, share: f64| RunnerKind { offset, cost: -2.0 * share.ln() };
    let [slower, faster] = [gap, -gap].map(|offset| {
        let kinds = [kind(0.0, 1.0 - rarer), kind(offset, rarer)];
        (offset, levels::partition(&values, &noise, &kinds, penalty))
    });
    let (offset, (stretches, cost)) = if slower.1.1 <= faster.1.1 { slower } else { faster };
    let (_, of_one_kind) =
        levels::partition(&values, &PointNoise::even(&steps, floor), &[RunnerKind::ONLY], penalty);
    if cost + penalty < of_one_kind {
        for (range, level) in stretches {
            range.for_each(|at| {
                moved[at].value = level + from_nearer_kind(values[at] - level, offset)
            });
        }
    }
    moved
}

/// The size of jump that accounts for most of the large `steps`, and the proportion of points on
/// the rarer kind of runner. `None` if no size recurs.
fn recurring_jump(steps: &[f64]) -> Option<(f64, f64)> {
    let sizes = sorted(&Vec::from_iter(steps.iter().map(|step| step.abs())));
    let from = |size: f64| sizes.partition_point(|&own| own < size);
    let like = |size: f64| {
        &sizes[from((1.0 - SIZE_TOLERANCE) * size)..from((1.0 + SIZE_TOLERANCE) * size)]
    };
    let is_undone = |&at: &usize| {
        let mut next = steps[at + 1..].iter().take(LONGEST_RETURN);
        next.any(|back| (steps[at] + back).abs() < SIZE_TOLERANCE * steps[at].abs())
    };
    let reversed = (0..steps.len()).filter(is_undone).map(|at| like(steps[at].abs()));
    let explained = |jumps: &[f64]| jumps.len() as f64 * jumps[jumps.len() / 2].powi(2);
    let recurring = reversed.filter(|jumps| jumps.len() >= FEWEST_JUMPS);
    let size = quantile::interpolated(
        recurring.max_by(|a, b| explained(a).total_cmp(&explained(b)))?,
        0.5,
    );
    let jumps = like(size).len();
    // If a proportion p of points is on the rarer kind, a proportion 2p(1 − p) of steps are jumps.
    let rarer = 0.5 - 0.5 * (1.0 - 2.0 * jumps as f64 / steps.len() as f64).max(0.0).sqrt();
    (2 * jumps > sizes.len() - from(size / 2.0)).then_some((size, rarer))
}
