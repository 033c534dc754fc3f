//! Rejection-loop counts from times, by either method, scored where true counts are known.

mod by_exits;
mod by_lattice;
mod options;
mod result;

use rayon::prelude::*;

pub(crate) use self::by_lattice::least_squares;
pub use self::options::{Method, RecoverOptions};
pub use self::result::{
    Counts, Degeneracy, Details, ExitDetails, ExitRow, ExpectedIterations, LatticeDetails,
    PerSample, Recovery, SeriesRecovery, TruthScore,
};
pub(crate) use self::result::{LeastSquaresFit, PlacedSample};
use super::heading::Heading;
use super::{loops, provenance};
use crate::model::{Capture, InvalidInput, Series, validate};
pub use crate::recovery::lattice::Grid;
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
    Ok(recover_each(capture, &loops::chosen(capture, options.every_series), options))
}

pub(crate) fn recover_each(
    capture: &Capture,
    series: &[&Series],
    options: &RecoverOptions,
) -> Recovery {
    let series: Vec<_> = series.par_iter().map(|series| recover_one(series, options)).collect();
    let mut warnings = provenance::warnings(capture);
    for row in &series {
        warnings.extend(cautions(row).into_iter().map(|caution| row.heading.caution(caution)));
    }
    Recovery { series, warnings, method: options.method, confidence: options.confidence }
}

fn recover_one(series: &Series, options: &RecoverOptions) -> SeriesRecovery {
    let (counts, details) = match options.method {
        Method::Exits => by_exits::recover(series, options),
        Method::Lattice => by_lattice::recover(series, options),
    };
    let per_sample = options.per_sample.then(|| PerSample {
        iterations: (counts.as_ref().ok())
            .map(|counts| counts.samples.iter().map(|sample| sample.iterations).collect()),
        probability: match &details {
            Details::Exits(ExitDetails { fit: Ok(fit), .. }) => Some(fit.probability.clone()),
            _ => None,
        },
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

fn cautions(row: &SeriesRecovery) -> Vec<String> {
    match &row.details {
        Details::Exits(ExitDetails { fit: Ok(fit), .. }) => fit.cautions.clone(),
        Details::Lattice(_) if row.heading.reason.is_none() => {
            vec![by_lattice::caution(row.heading.n).into()]
        }
        _ => Vec::new(),
    }
}
