//! Two runs or two units, series by series.

mod adjusted;
mod conditions;
mod pairing;
mod result;

use rayon::prelude::*;

use self::pairing::unmatched;
pub(crate) use self::result::*;
use super::{caveats, check};
use crate::model::{Capture, Series, Warning, WarningKind};
use crate::model::{InvalidInput, validate};
use crate::stats::equivalence::{self, Doubt, Tost};
use crate::stats::welch::Difference;
use crate::stats::{Interval, Verdict, holm, rng};

#[derive(Clone, Debug)]
pub(crate) struct CompareOptions {
    /// In percent of the base mean.
    pub margin: f64,
    pub alpha: f64,
    pub seed: u64,
}

impl Default for CompareOptions {
    fn default() -> Self {
        Self { margin: 1.0, alpha: 0.05, seed: rng::DEFAULT_SEED }
    }
}

pub(crate) fn compare(
    base: &Capture,
    new: &Capture,
    options: &CompareOptions,
) -> Result<Comparison, InvalidInput> {
    validate::between("the margin", options.margin, 0.0, f64::INFINITY)?;
    validate::between("alpha", options.alpha, 0.0, 0.5)?;
    let mut warnings = Vec::new();
    for (side, capture) in [("base", base), ("new", new)] {
        warnings.extend(caveats::of_capture(capture));
        let sided = |warning: Warning| Warning {
            message: format!("{side} side: {}", warning.message),
            ..warning
        };
        warnings.extend(check::footnotes(capture).into_iter().map(sided));
    }
    let pairs = pairing::pair_up(base, new, &mut warnings)?;
    let mut series: Vec<SeriesComparison> =
        pairs.par_iter().map(|&(old, fresh)| compare_pair(old, fresh, options)).collect();
    let welch = holm(&series.iter().map(|row| row.p_welch).collect::<Vec<_>>());
    let ranks = holm(&series.iter().map(|row| Some(row.p_mann_whitney)).collect::<Vec<_>>());
    for ((row, welch), ranks) in series.iter_mut().zip(welch).zip(ranks) {
        (row.p_welch_holm, row.p_mann_whitney_holm) = (welch, ranks);
    }

    let constant =
        series.iter().filter(|row| row.tost_ci_pct.bounds().is_some_and(|(low, high)| low == high));
    let message =
        "both sides are constant, so the difference is exact to one tick of the timer and no finer";
    warnings
        .extend(constant.map(|row| Warning::new(WarningKind::Constant, message).about(&row.name)));
    warnings.extend(conditions::differences(base, new));
    let only_in_base = unmatched(base, pairs.iter().map(|pair| pair.0), "base", &mut warnings);
    let only_in_new = unmatched(new, pairs.iter().map(|pair| pair.1), "new", &mut warnings);
    let board_ids = [base, new].map(conditions::board_ids);
    Ok(Comparison {
        geometric_mean: geometric_mean(series.iter()),
        geometric_mean_conclusive: geometric_mean(
            series.iter().filter(|row| row.verdict != Verdict::Inconclusive),
        ),
        series,
        warnings,
        margin_pct: options.margin,
        alpha: options.alpha,
        only_in_base,
        only_in_new,
        same_board: board_ids
            .iter()
            .all(|ids| !ids.is_empty())
            .then(|| board_ids[0] == board_ids[1]),
        board_ids,
    })
}

fn compare_pair(base: &Series, new: &Series, options: &CompareOptions) -> SeriesComparison {
    let Tost {
        sides,
        diff_pct,
        interval_pct,
        p_tost,
        p_welch,
        p_ranks,
        verdict,
        doubt,
        n_needed,
        n_needed_if_equal,
    } = equivalence::tost(&base.values, &new.values, options.margin, options.alpha, options.seed);
    let difference = diff_pct.and(Difference::of_means(&sides[0], &sides[1]));
    let adjusted = adjusted::per_attempt(base, new, options);
    SeriesComparison {
        name: base.name(),
        unit: base.unit,
        origin: [base.origin, new.origin],
        n: sides.map(|side| side.n),
        mean: sides.map(|side| side.mean),
        cv_pct: sides.map(|side| side.cv().map(|cv| 100.0 * cv)),
        diff_pct,
        tost_ci_pct: interval_pct,
        welch_ci_pct: difference.map_or(Interval::OPEN, |d| {
            d.as_percent_of(sides[0].mean).interval(options.alpha / 2.0)
        }),
        p_tost,
        p_welch,
        p_welch_holm: None,
        p_mann_whitney: p_ranks,
        p_mann_whitney_holm: None,
        verdict,
        reason: doubt.map(explain),
        n_needed,
        n_needed_if_equal,
        adjusted_withheld: adjusted.as_ref().err().cloned(),
        adjusted: adjusted.ok().flatten(),
    }
}

fn explain(doubt: Doubt) -> &'static str {
    match doubt {
        Doubt::OneSample => "a side with one sample has no spread; capture at least 5 a side",
        Doubt::ZeroBase => {
            "the base mean is zero, so there is no percentage; time a batch of calls"
        }
        Doubt::CrossesMargin => {
            "the estimate is inside the margin, but its interval reaches past it"
        }
        Doubt::IncludesZero => "the estimate is past the margin, but its interval includes zero",
        Doubt::RanksDisagree => {
            "the interval excludes zero, but the Mann-Whitney test does not confirm it"
        }
    }
}

fn geometric_mean<'a>(series: impl Iterator<Item = &'a SeriesComparison>) -> Option<GeometricMean> {
    let logs: Vec<f64> =
        series.map(|row| (row.mean[1] / row.mean[0]).ln()).filter(|log| log.is_finite()).collect();
    let log = logs.iter().sum::<f64>() / logs.len() as f64;
    (!logs.is_empty()).then(|| GeometricMean {
        series: logs.len(),
        ratio: log.exp(),
        diff_pct: 100.0 * log.exp_m1(),
    })
}
