//! The lattice method's results.

use super::options::RecoverOptions;
use super::result::{Counts, Degeneracy, Details, LatticeDetails, LeastSquaresFit};
use crate::model::Series;
use crate::recovery::Abstention;
use crate::recovery::lattice::{self, Grid, LatticeFit, LatticeOptions, Scan};
use crate::signing::require_loop;
use crate::stats::geometric::{self, mean_count};
use crate::stats::{Estimate, Interval};

/// Below this n the lattice rule cannot tell neighbouring steps apart.
const SMALL_FOR_LATTICE: usize = 5000;

pub(super) fn recover(
    series: &Series,
    options: &RecoverOptions,
) -> (Result<Counts, Abstention>, Details) {
    let &RecoverOptions { grid, repeats, confidence, seed, .. } = options;
    let bins = options.bins.unwrap_or(lattice::PAPER_BINS);
    let options = LatticeOptions { grid, bins, repeats, confidence, seed };
    let (fit, scan) = match require_loop(series) {
        Ok(()) => lattice::recover(&series.values, &options),
        Err(abstention) => (Err(abstention), None),
    };
    let found = fit.as_ref().ok();
    let details = LatticeDetails {
        step: found.map(|fit| fit.placement.lattice.step),
        step_ci: found.map(|fit| fit.step_ci),
        fine_step: found.map(|fit| fit.placement.lattice.fine_step()),
        rms: found.map(|fit| fit.placement.rms),
        bootstrap_abstained_pct: found
            .and_then(|fit| fit.abstained_share)
            .map(|share| 100.0 * share),
        grid: scan.as_ref().map(|scan| scan.grid),
        degeneracy: found.and(scan.as_ref()).and_then(Degeneracy::of),
        scan,
    };
    let counts = fit.map(|LatticeFit { placement, mean_iterations_ci, .. }| {
        let mean = Estimate { value: mean_count(&placement.iterations), ci: mean_iterations_ci };
        Counts::new(
            series,
            &placement.iterations,
            &placement.fitted,
            mean,
            placement.base,
            Some(bins),
        )
    });
    (counts, Details::Lattice(details))
}

/// What goes with any answer from `n` samples.
pub(super) fn caution(n: usize) -> &'static str {
    if n < SMALL_FOR_LATTICE {
        "the lattice rule is unreliable on small samples: on captures of 1,000 with known counts \
         it gets 12 to 39% of them wrong; prefer --method exits"
    } else {
        "the lattice rule counts one iteration too many wherever late exits add up to a step; \
         prefer --method exits for single counts"
    }
}

impl Degeneracy {
    fn of(scan: &Scan) -> Option<Self> {
        let (lowest, lowest_rms) = scan.lowest_residual?;
        let means = || {
            scan.scores.iter().filter(|score| score.admissible).map(|score| score.mean_iterations)
        };
        Some(Self {
            lattices: scan.scores.len(),
            admissible: means().count(),
            admissible_mean_iterations: Interval {
                low: means().reduce(f64::min),
                high: means().reduce(f64::max),
            },
            lowest_rms,
            lowest_rms_step: lowest.lattice.step,
            lowest_rms_fine_step: lowest.lattice.fine_step(),
            lowest_rms_mean_iterations: lowest.mean_iterations,
        })
    }
}

pub(crate) fn least_squares(
    series: &Series,
    steps: Grid,
    fine_steps: Grid,
    bins: Option<usize>,
) -> Option<LeastSquaresFit> {
    let lattice::Placement { lattice, rms, iterations, .. } =
        lattice::least_squares(&series.values, steps, fine_steps)?;
    Some(LeastSquaresFit {
        step: lattice.step,
        fine_step: lattice.fine_step(),
        rms,
        mean_iterations: mean_count(&iterations),
        first_attempt_pct: 100.0 * iterations.iter().filter(|&&k| k == 1).count() as f64
            / iterations.len() as f64,
        geometric: geometric::fit(&iterations, bins),
    })
}
