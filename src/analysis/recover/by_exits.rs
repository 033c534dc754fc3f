//! The exits method's results.

use super::options::RecoverOptions;
use super::result::{Counts, Details, ExitDetails, ExitRow};
use crate::analysis::loops::{self, Audience};
use crate::model::Series;
use crate::recovery::Abstention;
use crate::recovery::exits::{self, Exit, ExitOptions};
use crate::signing::require_loop;
use crate::stats::{Interval, Moments};

pub(super) fn recover(
    series: &Series,
    options: &RecoverOptions,
    audience: Audience,
) -> (Result<Counts, Abstention>, Details) {
    let &RecoverOptions { confidence, seed, bins, cutoff, .. } = options;
    let fit = require_loop(series)
        .and_then(|()| exits::recover(&series.values, &ExitOptions { confidence, seed, cutoff }));
    let fit = match (loops::cut(series, cutoff, fit.is_ok(), audience), fit) {
        (None, fit) => fit,
        // Each call's count still holds, but their mean is only a lower bound for the loop's.
        (Some(cut), Ok(mut fit)) => {
            fit.mean_iterations.ci.high = None;
            fit.cautions.push(format!("E[k] is only a lower bound: {cut}"));
            Ok(fit)
        }
        (Some(cut), Err(abstention)) => Err(abstention.and(&cut)),
    };
    let counts = fit.as_ref().map_err(Abstention::clone).map(|fit| {
        Counts::new(series, &fit.iterations, &fit.fitted, fit.mean_iterations, fit.base.value, bins)
    });
    let row = |exit: &Exit| ExitRow {
        cost: exit.cost.value,
        cost_ci: exit.cost.ci,
        share: exit.share.value,
        share_ci: exit.share.ci,
    };
    let found = fit.as_ref().ok();
    let details = ExitDetails {
        base_ci: found.map(|fit| fit.base.ci),
        exit_costs: found.map(|fit| fit.exits.iter().map(|exit| exit.cost.value).collect()),
        exits: found.iter().flat_map(|fit| &fit.exits).map(row).collect(),
        residual_sd: found.map(|fit| fit.residual_sd),
        outliers: found.map(|fit| fit.outliers),
        mean_probability: found.map(|fit| Moments::of(&fit.probability).mean),
        slowdown_range: found.and_then(|fit| fit.slowdown.as_deref()).map(|each| {
            Interval::new(
                each.iter().copied().fold(1.0, f64::min),
                each.iter().copied().fold(1.0, f64::max),
            )
        }),
        fit: fit.map(Box::new),
    };
    (counts, Details::Exits(details))
}
