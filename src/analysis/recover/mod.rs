//! Rejection-loop counts from times, by either method, scored where true counts are known.

mod by_exits;
mod by_lattice;
mod options;
mod result;

pub(crate) use self::by_lattice::least_squares;
pub use self::options::{Method, RecoverOptions};
pub use self::result::{
    Counts, Degeneracy, Details, ExitDetails, ExitRow, ExpectedIterations, LatticeDetails,
    PerSample, Recovery, SeriesRecovery, TruthScore,
};
pub(crate) use self::result::{LeastSquaresFit, PlacedSample};
use super::heading::Heading;
use super::loops::{self, Audience};
use super::provenance;
use crate::model::{Capture, InvalidInput, Series, Warning, WarningKind, validate};
use crate::parallel;
pub use crate::recovery::lattice::Grid;
use crate::signing::Rate;
pub use crate::stats::geometric::GeometricFit;

/// Recovers how many attempts each signature took, from its time alone.
///
/// A series whose times show no countable loop gets an abstention, with the reason.
///
/// ```
/// use pqstat::recovery::simulate::Simulation;
/// use pqstat::{Capture, RecoverOptions, Series, Unit};
///
/// let mut signer = Simulation::new(71_000.0, &[(25_600.0, 0.46), (31_000.0, 0.31)]);
/// signer.jitter = 50.0;
/// let simulated = signer.run(200, 1);
/// let series = Series::new("ML-DSA-44 sign", Unit::Microseconds, &simulated.times)?;
///
/// let mut options = RecoverOptions::default();
/// options.per_sample = true;
/// let row = pqstat::recover(&Capture::new([series])?, &options)?.series.remove(0);
/// assert_eq!(row.heading.status, "recovered");
/// assert_eq!(row.per_sample.and_then(|each| each.iterations), Some(simulated.iterations));
/// # Ok::<(), pqstat::InvalidInput>(())
/// ```
///
/// # Errors
///
/// Where an option is out of range.
pub fn recover(capture: &Capture, options: &RecoverOptions) -> Result<Recovery, InvalidInput> {
    validate::levels(options.confidence, &[])?;
    options.bins.map(|bins| validate::between("bins", bins as f64, 1.0, 1001.0)).transpose()?;
    options
        .cutoff
        .map(|cutoff| validate::between("the cutoff", cutoff, 0.0, f64::INFINITY))
        .transpose()?;
    Ok(recover_each(
        capture,
        &loops::chosen(capture, options.every_series),
        options,
        Audience::Command,
    ))
}

pub(crate) fn recover_each(
    capture: &Capture,
    series: &[&Series],
    options: &RecoverOptions,
    audience: Audience,
) -> Recovery {
    let rows: Vec<_> =
        parallel::map(series, |series| recover_one(series, options, audience)).collect();
    let mut warnings = provenance::warnings(capture);
    for (series, row) in series.iter().zip(&rows) {
        warnings.extend(warnings_of(series, row));
    }
    Recovery { series: rows, warnings, method: options.method, confidence: options.confidence }
}

fn recover_one(series: &Series, options: &RecoverOptions, audience: Audience) -> SeriesRecovery {
    let (counts, details) = match options.method {
        Method::Exits => by_exits::recover(series, options, audience),
        Method::Lattice => by_lattice::recover(series, options),
    };
    let fit = match &details {
        Details::Exits(details) => details.fit.as_ref().ok(),
        Details::Lattice(_) => None,
    };
    let per_sample = options.per_sample.then(|| PerSample {
        iterations: (counts.as_ref().ok())
            .map(|counts| counts.samples.iter().map(|sample| sample.iterations).collect()),
        probability: fit.map(|fit| fit.probability.clone()),
        slowdown: fit.and_then(|fit| fit.slowdown.clone()),
    });
    let parameters = series.parameter_set().filter(|_| series.is_signing());
    SeriesRecovery {
        heading: Heading::new(series, counts.as_ref().err()),
        counts: counts.unwrap_or_default(),
        expected_iterations: parameters.map(|set| ExpectedIterations {
            fips_204: set.expected_iterations,
            corrected: set.corrected_iterations,
        }),
        details,
        per_sample,
    }
}

fn warnings_of(series: &Series, row: &SeriesRecovery) -> Vec<Warning> {
    let heading = &row.heading;
    let Some(fit) = row.exit_fit().map(Result::ok) else {
        let caution = heading.reason.is_none().then(|| by_lattice::caution(heading.n).into());
        return Vec::from_iter(caution.map(|caution| heading.caution(caution)));
    };
    let cautions = fit.iter().flat_map(|fit| fit.cautions.clone());
    let set = series.parameter_set().filter(|_| series.is_signing());
    let off_standard = fit.zip(set).and_then(|(fit, set)| Rate::of(fit).against(set));
    let off_standard = off_standard
        .map(|found| Warning::new(WarningKind::OffStandard, found).about(&heading.name));
    cautions.map(|caution| heading.caution(caution)).chain(off_standard).collect()
}
