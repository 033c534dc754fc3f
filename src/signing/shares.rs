//! The shares of the exits that several fits of one loop have in common.
//!
//! Which check rejects an attempt is random, with probabilities set by the algorithm. Only the cost
//! of each exit depends on the implementation. So the fits' exits are paired in order of cost, and
//! given common shares if their shares agree. A fit whose shares differ significantly keeps its
//! own, since a different mix of exits is a real cost.

use std::collections::BTreeMap;

use crate::recovery::exits::ExitFit;
use crate::recovery::exits::information::Gradient;
use crate::recovery::exits::model::RARE;
use crate::stats::{dist, quantile, sorted};

/// The α of the test that the fits' shares differ from the standard's.
const STANDARD_SHARES_ALPHA: f64 = 0.001;
/// The α of Cochran's Q test that the fits' shares differ from each other.
const POOLING_ALPHA: f64 = 0.01;
/// The standard error of a median over that of a mean, for normal data: √(π/2).
const MEDIAN_ERROR: f64 = 1.25;

/// The shares at which to evaluate one fit.
#[derive(Clone, Debug)]
pub(super) struct CommonShares {
    /// One for each exit. `None` keeps the fitted share.
    pub shares: Vec<Option<f64>>,
    /// The standard error of the mean cost of a rejection that comes from estimating pooled shares.
    pub cost_se: f64,
}

/// An exit that is not rare, with its share among such exits.
struct MainExit {
    index: usize,
    share: f64,
    se: f64,
}

/// The shares to use for each of `fits`. `standard` is the share of the cheaper of two exits, if a
/// standard gives one.
pub(super) fn of(fits: &[&ExitFit], standard: Option<f64>) -> Vec<CommonShares> {
    let exits = Vec::from_iter(fits.iter().map(|fit| main_exits(fit)));
    let own = |fit: &&ExitFit| CommonShares { shares: vec![None; fit.exits.len()], cost_se: 0.0 };
    let mut common = Vec::from_iter(fits.iter().map(own));
    let mut by_count: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    (0..fits.len()).for_each(|at| by_count.entry(exits[at].len()).or_default().push(at));

    if let Some((share, members)) = standard.zip(by_count.get_mut(&2)) {
        let z = |&at: &usize| (exits[at][0].share - share) / exits[at][0].se;
        let (count, critical) =
            (members.len() as f64, dist::normal_isf(STANDARD_SHARES_ALPHA / 2.0));
        let median = quantile::interpolated(&sorted(&Vec::from_iter(members.iter().map(z))), 0.5);
        if median.abs() * count.sqrt() <= critical * MEDIAN_ERROR {
            for at in members.extract_if(.., |at| z(at).abs() <= critical) {
                for (exit, share) in exits[at].iter().zip([share, 1.0 - share]) {
                    common[at].shares[exit.index] = Some(share);
                }
            }
        }
    }
    for (&count, members) in by_count.iter().filter(|(_, members)| members.len() > 1) {
        let rank = |rank: usize| pooled(Vec::from_iter(members.iter().map(|&at| &exits[at][rank])));
        let Some(shares) = (0..count).map(rank).collect::<Option<Vec<_>>>() else { continue };
        for &at in members {
            let model = &fits[at].model;
            for (exit, &(share, se)) in exits[at].iter().zip(&shares) {
                let excess_cost = model.exits[exit.index].cost - model.mean_cost();
                common[at].shares[exit.index] = Some(share);
                common[at].cost_se += excess_cost.abs() * fits[at].scale * se;
            }
        }
    }
    common
}

fn main_exits(fit: &ExitFit) -> Vec<MainExit> {
    let share = |index: usize| fit.model.exits[index].share;
    let main = (0..fit.exits.len()).filter(|&index| share(index) >= RARE);
    let total: f64 = main.clone().map(share).sum();
    // The share of a fit's only exit has no error. The floor keeps its inverse-variance weight
    // finite.
    let log_se = |index| fit.information.standard_error(&Gradient::log_share(&fit.model, index));
    let se = |index| (share(index) * log_se(index)).max(1e-6);
    main.map(|index| MainExit { index, share: share(index) / total, se: se(index) }).collect()
}

/// The inverse-variance weighted mean of the shares, and its standard error. `None` if Cochran's Q
/// test rejects that they are equal.
fn pooled(exits: Vec<&MainExit>) -> Option<(f64, f64)> {
    let weight: f64 = exits.iter().map(|exit| exit.se.powi(-2)).sum();
    let mean = exits.iter().map(|exit| exit.share * exit.se.powi(-2)).sum::<f64>() / weight;
    let q: f64 = exits.iter().map(|exit| ((exit.share - mean) / exit.se).powi(2)).sum();
    (dist::chi2_sf(q, exits.len() as f64 - 1.0) > POOLING_ALPHA).then(|| (mean, weight.powf(-0.5)))
}
