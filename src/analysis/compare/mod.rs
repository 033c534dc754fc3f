//! Two runs or two units, series by series.

mod adjusted;
mod conditions;
mod options;
mod pairing;
mod result;

use rayon::prelude::*;

pub use self::adjusted::Adjusted;
pub use self::options::CompareOptions;
use self::pairing::unmatched;
pub use self::result::{Comparison, GeometricMean, SeriesComparison};
use super::{check, loops, provenance};
use crate::model::{Capture, Series, Warning, WarningKind};
use crate::model::{InvalidInput, validate};
use crate::recovery::Abstention;
use crate::recovery::exits::{ExitFit, ExitOptions};
pub use crate::stats::Verdict;
use crate::stats::equivalence::{self, InconclusiveReason, Tost};
use crate::stats::welch::Difference;
use crate::stats::{Interval, holm};

/// A capture, with what has been worked out about it already.
pub(crate) struct Side<'a> {
    pub capture: &'a Capture,
    pub footnotes: Vec<Warning>,
    pub fits: Vec<(&'a Series, Result<&'a ExitFit, &'a Abstention>)>,
}

/// Tests each series of `new` against its partner in `base`, by two one-sided tests.
///
/// Partners have the same scheme and operation, in any spelling, and agree in each label that
/// varies within a side. Signing is also compared by its cost per attempt.
///
/// ```
/// use pqstat::{Capture, CompareOptions, Series, Unit, Verdict};
///
/// let run = |name, times| Capture::new([Series::new(name, Unit::Microseconds, times)?]);
/// let base = run("ML-KEM-512 keygen", &[9935.0, 9947.0, 9921.0, 9940.0, 9928.0])?;
/// let new = run("mlkem512_keypair", &[9952.0, 9919.0, 9933.0, 9945.0, 9950.0])?;
///
/// let mut options = CompareOptions::default();
/// options.margin = 0.5;
/// let comparison = pqstat::compare(&base, &new, &options)?;
/// assert_eq!(comparison.series[0].verdict, Verdict::Equivalent);
/// # Ok::<(), pqstat::InvalidInput>(())
/// ```
///
/// # Errors
///
/// Where an option is out of range, no series has a partner, or partners differ in unit.
pub fn compare(
    base: &Capture,
    new: &Capture,
    options: &CompareOptions,
) -> Result<Comparison, InvalidInput> {
    let side = |capture| Side { capture, footnotes: check::footnotes(capture), fits: Vec::new() };
    compare_sides(&[side(base), side(new)], options)
}

pub(crate) fn compare_sides(
    sides: &[Side; 2],
    options: &CompareOptions,
) -> Result<Comparison, InvalidInput> {
    validate::between("the margin", options.margin, 0.0, f64::INFINITY)?;
    validate::between("alpha", options.alpha, 0.0, 0.5)?;
    let mut warnings = Vec::new();
    for (name, side) in ["base", "new"].iter().zip(sides) {
        warnings.extend(provenance::warnings(side.capture));
        let sided = |warning: &Warning| Warning {
            message: format!("{name} side: {}", warning.message),
            ..warning.clone()
        };
        warnings.extend(side.footnotes.iter().map(sided));
    }
    let fit = |series: &Series| {
        let mut known = sides.iter().flat_map(|side| &side.fits);
        match known.find(|(fitted, _)| std::ptr::eq(*fitted, series)) {
            Some((_, fit)) => fit.cloned().map_err(Abstention::clone),
            None => {
                loops::fit(series, &ExitOptions { seed: options.seed, ..ExitOptions::default() })
            }
        }
    };
    let [base, new] = sides.each_ref().map(|side| side.capture);
    let pairs = pairing::pair_up(base, new, &mut warnings)?;
    let mut series: Vec<SeriesComparison> = pairs
        .par_iter()
        .map(|&(old, fresh)| {
            compare_pair(old, fresh, adjusted::per_attempt(old, fresh, fit, options), options)
        })
        .collect();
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

fn compare_pair(
    base: &Series,
    new: &Series,
    adjusted: Result<Option<Adjusted>, String>,
    options: &CompareOptions,
) -> SeriesComparison {
    let Tost {
        sides,
        diff_pct,
        interval_pct,
        p_tost,
        p_welch,
        p_ranks,
        verdict,
        why_inconclusive,
        n_needed,
        n_needed_if_equal,
    } = equivalence::tost(&base.values, &new.values, options.margin, options.alpha, options.seed);
    let difference = diff_pct.and(Difference::of_means(&sides[0], &sides[1]));
    let (labels, differing_labels) = pairing::shared_labels(base, new);
    SeriesComparison {
        name: base.name(),
        labels,
        differing_labels,
        replicates: [base, new].map(Series::replicates),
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
        reason: why_inconclusive.map(explain),
        n_needed,
        n_needed_if_equal,
        adjusted_withheld: adjusted.as_ref().err().cloned(),
        adjusted: adjusted.ok().flatten(),
    }
}

fn explain(why_inconclusive: InconclusiveReason) -> &'static str {
    match why_inconclusive {
        InconclusiveReason::OneSample => {
            "a side with one sample has no spread; capture at least 5 a side"
        }
        InconclusiveReason::ZeroBase => {
            "the base mean is zero, so there is no percentage; time a batch of calls"
        }
        InconclusiveReason::CrossesMargin => {
            "the estimate is inside the margin, but its interval reaches past it"
        }
        InconclusiveReason::IncludesZero => {
            "the estimate is past the margin, but its interval includes zero"
        }
        InconclusiveReason::RanksDisagree => {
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
