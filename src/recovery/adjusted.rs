//! Two runs of a rejection loop compared at the same counts, so that luck in the rejections does
//! not hide a difference in cost.

use super::exits::ExitFit;
use super::exits::information::Gradient;
use super::exits::model::RARE;
use crate::stats::welch::Difference;
use crate::stats::{Estimate, Interval, dist};

/// Shares further apart than this many standard errors do not belong to the same exit.
const SHARE_ERRORS: f64 = 4.0;
/// Costs this close, once a common factor is taken out, are of one exit whatever its shares.
const SAME_COST: f64 = 0.01;
/// An exit this rare that one side lacks was most likely just not seen, so both sides leave it out.
const EASILY_MISSED: f64 = 0.01;

#[derive(Clone, Copy, Debug)]
pub(crate) struct CostComparison {
    /// New minus base, as a percentage of the base's expected time.
    pub change_pct: Difference,
    pub expected_time: [f64; 2],
    /// What the new side's shares of the paired exits add at the base's costs, in the same percent.
    pub mix_pct: Difference,
    /// E\[k\], new minus base, with a 1 − 2α interval.
    pub iterations_diff: Estimate,
    /// Two-sided, for equal E\[k\].
    pub p_iterations: f64,
}

/// Compares the expected time of a call under each side's costs, at the pooled counts.
///
/// Where the exits pair off, each pair is weighted by its pooled share. Where they do not, each
/// side's mean cost of a rejection is used, and the error is wider by the luck in its shares.
pub(crate) fn compare(base: &ExitFit, new: &ExitFit, alpha: f64) -> CostComparison {
    let [base_n, new_n] = [base, new].map(|fit| fit.iterations.len() as f64);
    let base_weight = base_n / (base_n + new_n);
    let pooled = |base: f64, new: f64| base_weight * base + (1.0 - base_weight) * new;
    let [base_mean, new_mean] = [base, new].map(|fit| fit.mean_iterations.value);
    let rejections = pooled(base_mean, new_mean) - 1.0;

    let [mut base_shares, mut new_shares] = [base, new].map(|fit| vec![None; fit.exits.len()]);
    let (mut mix, mut mix_se) = (0.0, 0.0);
    for (in_base, in_new) in pairs(base, new).unwrap_or_default() {
        let shares = [base.exits[in_base].share.value, new.exits[in_new].share.value];
        let share = pooled(shares[0], shares[1]);
        (base_shares[in_base], new_shares[in_new]) = (Some(share), Some(share));
        let dearer =
            rejections * base.scale * (base.model.exits[in_base].cost - base.model.mean_cost());
        mix += dearer * (shares[1] - shares[0]);
        mix_se += dearer.abs() * share_error(base, in_base).hypot(share_error(new, in_new));
    }
    let (base_time, base_se) = expected_time(base, &base_shares, rejections);
    let (new_time, new_se) = expected_time(new, &new_shares, rejections);
    // In a ratio, the base's error counts in proportion to the new time.
    let errors = [(base_se * new_time / base_time, base), (new_se, new)];
    let change =
        Difference::from_errors(new_time - base_time, errors.map(|(se, fit)| (se * se, fit.dof())));

    let iterations_se = ((base_mean - 1.0) * base.log_rejections_se)
        .hypot((new_mean - 1.0) * new.log_rejections_se);
    let difference = new_mean - base_mean;
    let ci = Interval::around(difference, dist::normal_isf(alpha) * iterations_se);
    CostComparison {
        change_pct: change.as_percent_of(base_time),
        expected_time: [base_time, new_time],
        mix_pct: Difference { value: mix, se: mix_se, dof: change.dof }.as_percent_of(base_time),
        iterations_diff: Estimate { value: difference, ci },
        p_iterations: 2.0 * dist::normal_sf(difference.abs() / iterations_se),
    }
}

/// Which exit of `base` is which of `new`, at the common factor on the costs that pairs off most
/// rejections. `None` unless all but the rarest pair off.
fn pairs(base: &ExitFit, new: &ExitFit) -> Option<Vec<(usize, usize)>> {
    let costs = |fit: &ExitFit| Vec::from_iter(fit.model.exits.iter().map(|exit| exit.cost));
    let (base_costs, new_costs) = (costs(base), costs(new));
    let of_exits = base_costs.iter().flat_map(|old| new_costs.iter().map(move |fresh| fresh / old));
    let factors = [new.model.mean_cost() / base.model.mean_cost()].into_iter().chain(of_exits);
    let unpaired = |pairs: &[(usize, usize)]| {
        let in_base: f64 = pairs.iter().map(|pair| base.exits[pair.0].share.value).sum();
        let in_new: f64 = pairs.iter().map(|pair| new.exits[pair.1].share.value).sum();
        1.0 - in_base.min(in_new)
    };
    let best = factors.map(|factor| pairs_at(base, new, factor));
    best.min_by(|a, b| unpaired(a).total_cmp(&unpaired(b))).filter(|best| unpaired(best) <= RARE)
}

fn pairs_at(base: &ExitFit, new: &ExitFit, factor: f64) -> Vec<(usize, usize)> {
    let relative = |fit: &ExitFit, factor: f64| -> Vec<f64> {
        fit.model.exits.iter().map(|exit| exit.cost / factor / base.model.mean_cost()).collect()
    };
    let (base_costs, new_costs) = (relative(base, 1.0), relative(new, factor));
    // Within a third of the way to its neighbour, an exit can be taken for no other.
    let room = |costs: &[f64], which: usize| {
        let others = costs.iter().enumerate().filter(|other| other.0 != which);
        others.map(|other| (other.1 - costs[which]).abs() / 3.0).fold(0.1, f64::min)
    };
    let same = |a: usize, b: usize| {
        let gap = (base_costs[a] - new_costs[b]).abs();
        let shares_agree = || {
            let (share_a, share_b) = (base.exits[a].share.value, new.exits[b].share.value);
            let share_se = share_error(base, a).hypot(share_error(new, b));
            (share_a - share_b).abs() <= (SHARE_ERRORS * share_se).max(RARE)
        };
        gap < room(&base_costs, a).min(room(&new_costs, b)) && (gap < SAME_COST || shares_agree())
    };
    (0..base_costs.len())
        .filter_map(|a| Some((a, (0..new_costs.len()).find(|&b| same(a, b))?)))
        .collect()
}

pub(crate) fn share_error(fit: &ExitFit, which: usize) -> f64 {
    fit.model.exits[which].share
        * fit.information.standard_error(&Gradient::log_share(&fit.model, which))
}

/// `calls` · base + `rejections` · the mean cost of one, and its standard error. An exit with no
/// pooled share keeps its own; the pooled shares divide up the rest.
pub(crate) fn loop_time(
    fit: &ExitFit,
    pooled: &[Option<f64>],
    calls: f64,
    rejections: f64,
) -> (f64, f64) {
    let model = &fit.model;
    let shared: f64 = pooled.iter().flatten().sum();
    let own_share = |which: usize| match (pooled[which], model.exits[which].share) {
        (None, share) if shared == 0.0 || share >= EASILY_MISSED => share,
        _ => 0.0,
    };
    let own: f64 = (0..pooled.len()).map(own_share).sum();
    let share =
        |which: usize| pooled[which].map_or(own_share(which), |share| share / shared * (1.0 - own));
    let cost: f64 =
        model.exits.iter().enumerate().map(|(which, exit)| share(which) * exit.cost).sum();
    let gradient = Gradient::new(model, calls, |which, exit| {
        (rejections * share(which), rejections * own_share(which) * (exit.cost - cost))
    });
    // The other side may have this rare exit unseen, or not at all: its effect is in doubt.
    let unpaired = (model.exits.iter().zip(pooled))
        .filter(|pair| pair.1.is_none() && shared > 0.0)
        .map(|(exit, _)| rejections * exit.share * (exit.cost - cost).abs() / 3.0);
    let se = fit.information.standard_error(&gradient).hypot(unpaired.sum());
    ((calls * model.base + rejections * cost) * fit.scale, se * fit.scale)
}

/// The time of a call with `rejections` rejections, and its standard error. It is at the mean speed
/// and with the mean delay: a build that stalls now and then is slower, at the same costs.
pub(crate) fn expected_time(fit: &ExitFit, pooled: &[Option<f64>], rejections: f64) -> (f64, f64) {
    let ((time, se), (delay, delay_se)) =
        (loop_time(fit, pooled, 1.0, rejections), fit.machine.mean_delay());
    let (slowdown, slowdown_se) = fit.machine.mean_slowdown();
    (slowdown * (time + delay), (slowdown * se.hypot(delay_se)).hypot(slowdown_se * (time + delay)))
}

/// What each of `times` adds to the expected time, with its luck taken out: its residual, and what
/// its speed would make of the mean call.
pub(crate) fn deviations(times: &[f64], fit: &ExitFit) -> Vec<f64> {
    let mean_call = fit.model.mean_time() * fit.scale;
    let slowed = |at: usize| fit.slowdown.as_ref().map_or(0.0, |each| (each[at] - 1.0) * mean_call);
    (0..times.len()).map(|at| times[at] - fit.fitted[at] + slowed(at)).collect()
}

#[cfg(test)]
mod tests {
    use rayon::prelude::*;

    use super::*;
    use crate::recovery::exits::{ExitOptions, recover};
    use crate::recovery::simulate::Simulation;

    const EXITS: [(f64, f64); 3] = [(25_600.0, 0.46), (31_000.0, 0.306), (37_500.0, 0.004)];

    fn board(exits: &[(f64, f64)], slowdown: f64, jitter: f64) -> Simulation {
        let exits: Vec<_> = exits.iter().map(|exit| (exit.0 * slowdown, exit.1)).collect();
        Simulation { jitter, ..Simulation::new(71_000.0 * slowdown, &exits) }
    }

    fn compared(
        base: &Simulation,
        new: &Simulation,
        sizes: [usize; 2],
        seed: u64,
    ) -> Option<CostComparison> {
        let (base, new) =
            (base.run(sizes[0], 2 * seed).times, new.run(sizes[1], 2 * seed + 1).times);
        let fit = |times| recover(times, &ExitOptions::default()).ok();
        Some(compare(&fit(&base)?, &fit(&new)?, 0.05))
    }

    #[test]
    fn the_interval_covers_the_truth_whichever_exits_each_side_finds() {
        let many: Vec<_> =
            (0..6).map(|i| (25_000.0 + 900.0 * f64::from(i).powf(1.2), 0.128)).collect();
        let close = [(25_600.0, 0.46), (26_600.0, 0.31)];
        // A rare exit that one side misses; exits that one side cannot tell apart; many exits.
        for (exits, jitter) in [(&EXITS[..], 50.0), (&close[..], 900.0), (&many[..], 200.0)] {
            let covers = |&seed: &u64| {
                let result = compared(
                    &board(exits, 1.0, 50.0),
                    &board(exits, 1.02, jitter),
                    [800, 300],
                    seed,
                );
                // An abstention counts as a miss.
                result.is_some_and(|r| r.change_pct.interval(0.05).contains(2.0))
            };
            let hits = (0..40).into_par_iter().filter(covers).count();
            assert!(hits >= 32, "{hits} of 40 with {} exits, jitter {jitter}", exits.len());
        }
    }

    #[test]
    fn more_rejections_show_in_the_counts_and_not_in_the_costs() {
        let more = EXITS.map(|(cost, probability)| (cost, probability * 0.823 / 0.77));
        let result =
            compared(&board(&EXITS, 1.0, 50.0), &board(&more, 1.0, 50.0), [1000; 2], 1).unwrap();
        assert!(result.p_iterations < 1e-4 && result.change_pct.value.abs() < 0.1, "{result:?}");
        assert!(result.iterations_diff.ci.contains(1.3));
    }

    #[test]
    fn another_mix_of_the_same_exits_shows_apart_from_their_costs() {
        let swapped = [(25_600.0, 0.2), (31_000.0, 0.57)];
        for slowdown in [1.0, 1.05] {
            let new = board(&swapped, slowdown, 50.0);
            let result = compared(&board(&EXITS[..2], 1.0, 50.0), &new, [3000; 2], 1).unwrap();
            assert!(
                (result.change_pct.value - 100.0 * (slowdown - 1.0)).abs() < 0.05,
                "{result:?}"
            );
            // 3.3 rejections, each 1,840 dearer, in 163,000.
            assert!((result.mix_pct.value - 3.7).abs() < 0.5, "{result:?}");
        }
    }

    #[test]
    fn a_build_that_stalls_is_slower() {
        let base = board(&EXITS, 1.0, 50.0);
        let stalling = Simulation { spikes: 0.03, longest_spike: 1e7, ..base.clone() };
        let result = compared(&base, &stalling, [1000; 2], 1).unwrap();
        let change = result.change_pct;
        assert!(change.value > 2.0 * change.se && change.value > 30.0, "{result:?}");
    }
}
