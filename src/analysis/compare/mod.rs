//! Compares two captures, series by series.

mod conditions;
mod findings;
mod options;
mod pair;
mod pairing;
mod result;
#[cfg(test)]
mod rounds_tests;
mod series_result;

pub use self::options::CompareOptions;
use self::pair::PairTests;
use self::pairing::unmatched;
pub use self::result::{Comparison, GeometricMean};
pub use self::series_result::{QuantileComparison, SeriesComparison};
use super::{check, provenance};
pub use crate::contrast::{FailOn, Gate};
use crate::contrast::{holm_adjust, shared_model_error_pct, sides, uncompared};
use crate::model::{Capture, InvalidInput, Series, Warning, validate};
use crate::parallel;
pub use crate::stats::Verdict;

/// Tests each series of `new` against its partner in `base`: its mean and its quantiles.
///
/// Partners have the same scheme and operation, in any spelling, and agree in each label that
/// varies within a side. Signing is compared by its expected time at a common rejection rate. Where
/// a log has a clock, and cycle counts beside its rounded times, the times are computed from the
/// counts.
///
/// ```
/// use pqstat::{Capture, CompareOptions, Series, Unit, Verdict};
///
/// let run = |name, times| Capture::new([Series::new(name, Unit::Microseconds, times)?]);
/// let base = run("ML-KEM-512 keygen", &[9935.0, 9947.0, 9921.0, 9940.0, 9928.0])?;
/// let new = run("mlkem512_keypair", &[9952.0, 9919.0, 9933.0, 9945.0, 9950.0])?;
///
/// let mut options = CompareOptions::default();
/// options.margin = 1.5;
/// let comparison = pqstat::compare(&base, &new, &options)?;
/// assert_eq!(comparison.series[0].verdict, Verdict::Equivalent);
/// # Ok::<(), pqstat::InvalidInput>(())
/// ```
///
/// # Errors
///
/// Where an option is out of range, no series has a partner and there is no gate, or partners
/// differ in unit. In a paired comparison, also where they differ in length.
pub fn compare(
    base: &Capture,
    new: &Capture,
    options: &CompareOptions,
) -> Result<Comparison, InvalidInput> {
    let (decision, alpha) = (options.decision(), options.alpha);
    decision.validate()?;
    validate::levels(1.0 - alpha, &options.quantiles)?;
    let (base, new) = (&*base.at_finest_resolution(), &*new.at_finest_resolution());
    let mut warnings = Vec::new();
    let sided = |name: &str, warning: Warning| Warning {
        message: format!("{name} side: {}", warning.message),
        ..warning
    };
    for (name, capture) in [("base", base), ("new", new)] {
        warnings.extend(provenance::warnings(capture));
        warnings.extend(check::footnotes(capture).into_iter().map(|found| sided(name, found)));
    }
    let pairs = pairing::pair_up(base, new, options.fail_on.is_some(), &mut warnings)?;
    let (in_base, in_new): (Vec<&Series>, Vec<&Series>) = pairs.into_iter().unzip();
    let of_capture = |capture, compared| {
        sides(capture, compared, &uncompared(capture, compared), |_| None, &decision)
    };
    let (old_sides, new_sides) =
        parallel::join(|| of_capture(base, &in_base), || of_capture(new, &in_new));
    for (name, sides) in [("base", &old_sides), ("new", &new_sides)] {
        warnings.extend(sides.iter().filter_map(|side| Some(sided(name, side.off_standard()?))));
    }
    let tests = parallel::map(old_sides.iter().zip(&new_sides), |(old, fresh)| {
        PairTests::run([old, fresh], [base, new], options)
    });
    let mut tests = tests.collect::<Result<Vec<_>, _>>()?;
    let threshold = holm_adjust(tests.iter_mut().map(|pair| &mut pair.mean.effect), alpha);
    let quantiles = tests.iter_mut().flat_map(|pair| &mut pair.quantiles);
    let quantile_threshold = holm_adjust(quantiles.map(|quantile| &mut quantile.effect), alpha);
    let series: Vec<_> = parallel::map(&tests, |pair| pair.result(threshold, options)).collect();

    warnings.extend(
        tests.iter().zip(&series).flat_map(|(pair, row)| pair.mean.warnings(&row.name, alpha)),
    );
    warnings.extend(decision.unused_margins(&Vec::from_iter(base.series.iter().map(Series::name))));
    warnings.extend(conditions::differences(base, new));
    let only_in_base = unmatched(base, in_base.iter().copied(), "base", &mut warnings);
    let only_in_new = unmatched(new, in_new.iter().copied(), "new", &mut warnings);
    let board_ids = [base, new].map(conditions::board_ids);
    Ok(Comparison {
        gate: findings::gate(
            [base, new],
            &tests,
            &only_in_base,
            quantile_threshold,
            options,
            &mut warnings,
        ),
        paired: options.paired,
        model_error_pct: shared_model_error_pct(old_sides.iter().zip(&new_sides)),
        geometric_mean: geometric_mean(series.iter()),
        geometric_mean_conclusive: geometric_mean(
            series.iter().filter(|row| row.verdict != Verdict::Inconclusive),
        ),
        series,
        warnings,
        margin_pct: options.margin,
        alpha,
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
    let logs: Vec<f64> = series.filter_map(|row| row.ratio).map(f64::ln).collect();
    let log = logs.iter().sum::<f64>() / logs.len() as f64;
    (!logs.is_empty()).then(|| GeometricMean {
        series: logs.len(),
        ratio: log.exp(),
        diff_pct: 100.0 * log.exp_m1(),
    })
}
