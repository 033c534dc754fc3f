//! Two runs or two units, series by series.

mod adjusted;
mod conditions;
mod gate;
mod options;
mod pair;
mod pairing;
mod result;
mod series_result;

use rayon::prelude::*;

pub use self::adjusted::Adjusted;
pub use self::gate::Gate;
pub use self::options::{CompareOptions, FailOn};
use self::pair::{Levels, PairTests};
use self::pairing::unmatched;
pub use self::result::{Comparison, GeometricMean};
pub use self::series_result::{QuantileComparison, SeriesComparison};
use super::{check, loops, provenance};
use crate::model::{Capture, InvalidInput, Series, Warning, WarningKind};
use crate::recovery::Abstention;
use crate::recovery::exits::{ExitFit, ExitOptions};
pub use crate::stats::Verdict;
use crate::stats::equivalence::hold_to_alpha;
use crate::stats::holm;

/// A capture, with what has been worked out about it already.
pub(crate) struct Side<'a> {
    pub capture: &'a Capture,
    pub footnotes: Vec<Warning>,
    pub fits: Vec<(&'a Series, Result<&'a ExitFit, &'a Abstention>)>,
}

/// Tests each series of `new` against its partner in `base`: its mean and its quantiles.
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
/// Where an option is out of range, no series has a partner, or partners differ in unit. In a
/// paired comparison, also where they differ in length.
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
    options.validate()?;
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
    let tests = pairs.par_iter().map(|&pair| PairTests::run(pair.into(), fit, options));
    // Collected first, so that the error is of the first series that has one, on any thread count.
    let mut tests = tests.collect::<Vec<_>>().into_iter().collect::<Result<Vec<_>, _>>()?;
    warnings.extend(tests.iter_mut().flat_map(|pair| std::mem::take(&mut pair.warnings)));
    let levels = Levels {
        means: hold_to_alpha(tests.iter_mut().flat_map(PairTests::mean_shifts), options.alpha),
        quantiles: hold_to_alpha(
            tests.iter_mut().flat_map(PairTests::quantile_shifts),
            options.alpha,
        ),
    };
    let judge = |(tests, (old, fresh)): (PairTests, &(&Series, &Series))| {
        tests.judge([base.stack_bytes(old), new.stack_bytes(fresh)], levels, options)
    };
    let mut series: Vec<SeriesComparison> = tests.into_par_iter().zip(&pairs).map(judge).collect();
    let welch = holm(&series.iter().map(|row| row.p_welch).collect::<Vec<_>>());
    let ranks = holm(&series.iter().map(|row| Some(row.p_mann_whitney)).collect::<Vec<_>>());
    for ((row, welch), ranks) in series.iter_mut().zip(welch).zip(ranks) {
        (row.p_welch_holm, row.p_mann_whitney_holm) = (welch, ranks);
    }

    let names = Vec::from_iter(base.series.iter().map(Series::name));
    warnings.extend(options.unused_globs(&names).map(|glob| {
        Warning::new(WarningKind::Unmatched, format!("the margin for `{glob}` matches no series"))
    }));
    warnings
        .extend(pairs.iter().filter_map(|&pair| conditions::single_run([base, new], pair.into())));
    warnings.extend(conditions::differences(base, new));
    let only_in_base = unmatched(base, pairs.iter().map(|pair| pair.0), "base", &mut warnings);
    let only_in_new = unmatched(new, pairs.iter().map(|pair| pair.1), "new", &mut warnings);
    let board_ids = [base, new].map(conditions::board_ids);
    Ok(Comparison {
        gate: Gate::of(&series, &only_in_base, &sides[1].footnotes, options, &mut warnings),
        paired: options.paired,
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
