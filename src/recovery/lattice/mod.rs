//! The degeneracy-aware lattice recovery of arXiv 2603.19340.

mod distinct;
mod grid;
mod residuals;
mod scan;
mod sites;

use distinct::Distinct;
pub use grid::Grid;
pub(crate) use grid::microseconds;
use residuals::Residuals;
pub(crate) use scan::Score;
use scan::{ADMISSIBLE_P, Scanner, WINDOW};
pub(crate) use sites::Lattice;

use super::Abstention;
use crate::parallel;
use crate::stats::{Interval, Moments, quantile, sorted};

pub(crate) const PAPER_BINS: usize = 12;
pub(crate) const PAPER_REPEATS: usize = 1000;
/// Smaller samples pass the geometric test whatever their shape.
const FEWEST_SAMPLES: usize = 30;
/// A step below this share of the fastest time is no signing attempt.
const SMALLEST_STEP_SHARE: f64 = 0.05;
/// Past this mean count nearly every sample falls in the tail bin, and the test is empty.
const LARGEST_MEAN_COUNT: f64 = 1000.0;

pub(crate) struct LatticeOptions {
    pub grid: Option<Grid>,
    pub bins: usize,
    pub repeats: usize,
    pub confidence: f64,
    pub seed: u64,
}

/// Every lattice of a grid, scored on the sample.
#[derive(Clone, Debug)]
pub(crate) struct Scan {
    pub grid: Grid,
    pub scores: Vec<Score>,
    /// The lattice that the residual alone would choose, with that residual.
    pub lowest_residual: Option<(Score, f64)>,
    distinct: Distinct,
}

impl Scan {
    /// The root-mean-square residual of each lattice.
    pub fn rms(&self) -> Vec<f64> {
        let of_family = |step| {
            let mut residuals = Residuals::new(&self.distinct, step);
            Lattice::family(step).map(|lattice| residuals.rms(lattice))
        };
        parallel::map(self.grid.points(), of_family).flatten().collect()
    }
}

/// The counts that one lattice gives.
#[derive(Clone, Debug)]
pub(crate) struct Placement {
    pub lattice: Lattice,
    pub base: f64,
    pub rms: f64,
    pub iterations: Vec<u32>,
    pub fitted: Vec<f64>,
}

#[derive(Clone, Debug)]
pub(crate) struct LatticeFit {
    pub placement: Placement,
    pub step_ci: Interval,
    pub mean_iterations_ci: Interval,
    /// The share of bootstrap repeats with no admissible lattice; `None` without repeats.
    pub abstained_share: Option<f64>,
}

/// The fit, and the scan behind it where one could be made.
pub(crate) fn recover(
    times: &[f64],
    options: &LatticeOptions,
) -> (Result<LatticeFit, Abstention>, Option<Scan>) {
    let distinct = Distinct::of(times);
    let grid = match usable_grid(times, &distinct, options.grid) {
        Ok(grid) => grid,
        Err(abstention) => return (Err(abstention), None),
    };
    let scanner = Scanner::new(&distinct, grid.points(), options.bins);
    let (scores, lowest) = parallel::join(
        || scanner.score_sample(),
        || residuals::lowest(&distinct, &Vec::from_iter(grid.points()), Lattice::family),
    );
    let lowest_residual = lowest.and_then(|(lattice, rms)| {
        Some((*scores.iter().find(|score| score.lattice == lattice)?, rms))
    });

    let fit = choose(&scanner, &distinct, options.grid.is_none().then_some(grid)).map(|lattice| {
        let repeats: Vec<Score> =
            scanner.bootstrap(options.repeats, options.seed).into_iter().flatten().collect();
        let interval = |statistic: fn(&Score) -> f64| match repeats
            .iter()
            .map(statistic)
            .collect::<Vec<_>>()
        {
            values if values.len() < 2 => Interval::OPEN,
            values => quantile::central_range(&sorted(&values), options.confidence),
        };
        LatticeFit {
            placement: place_all(times, &distinct, lattice),
            step_ci: interval(|score| score.lattice.step),
            mean_iterations_ci: interval(|score| score.mean_iterations),
            abstained_share: (options.repeats > 0)
                .then(|| (options.repeats - repeats.len()) as f64 / options.repeats as f64),
        }
    });
    (fit, Some(Scan { grid, scores, lowest_residual, distinct }))
}

/// The counts alone, on the default grid: no intervals and no residuals.
pub(crate) fn counts(times: &[f64]) -> Result<Vec<u32>, Abstention> {
    let distinct = Distinct::of(times);
    let grid = usable_grid(times, &distinct, None)?;
    let scanner = Scanner::new(&distinct, grid.points(), PAPER_BINS);
    Ok(place_all(times, &distinct, choose(&scanner, &distinct, Some(grid))?).iterations)
}

/// The lowest-residual lattice over a box of coarse and fine steps, as in the paper's headline fit.
pub(crate) fn least_squares(times: &[f64], steps: Grid, fine_steps: Grid) -> Option<Placement> {
    let distinct = Distinct::of(times);
    let lattices_at =
        |step| fine_steps.points().map(move |fine_step| Lattice::new(step, fine_step));
    let (lattice, _) = residuals::lowest(&distinct, &Vec::from_iter(steps.points()), lattices_at)?;
    Some(place_all(times, &distinct, lattice))
}

fn place_all(times: &[f64], distinct: &Distinct, lattice: Lattice) -> Placement {
    let base = distinct.times[0];
    let place = |time: &f64| {
        let (count, residual) = lattice.place(time - base);
        (count as u32, time - residual)
    };
    let (iterations, fitted) = times.iter().map(place).unzip();
    Placement {
        lattice,
        base,
        rms: Residuals::new(distinct, lattice.step).rms(lattice),
        iterations,
        fitted,
    }
}

fn abstain<T>(check: &'static str, reason: String) -> Result<T, Abstention> {
    Err(Abstention::new(check, reason))
}

fn usable_grid(
    times: &[f64],
    distinct: &Distinct,
    given: Option<Grid>,
) -> Result<Grid, Abstention> {
    if times.len() < FEWEST_SAMPLES {
        let n = times.len();
        return abstain(
            "samples",
            format!("n = {n} is too few to test a lattice; capture thousands of signatures"),
        );
    }
    let excess = Moments::of(times).mean - distinct.times[0];
    if !excess.is_normal() {
        return abstain(
            "no_loop",
            "the times do not vary, so they show no loop; select a signing series".into(),
        );
    }
    let grid = given.unwrap_or_else(|| Grid::for_mean_excess(excess));
    if excess / grid.from > LARGEST_MEAN_COUNT {
        return abstain(
            "grid",
            format!(
                "a step of {} would mean over {LARGEST_MEAN_COUNT} iterations a sample; bare \
                 numbers in a grid are microseconds, so name the unit, as in 5ms:60ms:0.05ms",
                grid.from
            ),
        );
    }
    Ok(grid)
}

/// `default_grid` is the grid, where it was derived from the data.
fn choose(
    scanner: &Scanner,
    distinct: &Distinct,
    default_grid: Option<Grid>,
) -> Result<Lattice, Abstention> {
    let Some(Score { lattice, .. }) = scanner.select_on_sample() else {
        return abstain(
            "geometric",
            format!(
                "none of the {} lattices gives geometric counts (p > {ADMISSIBLE_P}); try \
                 the exits method, a quieter capture or another grid",
                scanner.lattices()
            ),
        );
    };
    // A grid that the user set is their claim about where the step lies, so it is trusted.
    if let Some(grid) = default_grid {
        if lattice.step < SMALLEST_STEP_SHARE * distinct.times[0] {
            return abstain(
                "no_loop",
                "the best step is under 5% of the fastest time, too small for a signing attempt; \
                 select a signing series"
                    .into(),
            );
        }
        if lattice.step <= grid.from + 2.0 * WINDOW as f64 * grid.step {
            return abstain(
                "grid_edge",
                "even the finest steps scanned pass the geometric test, so the grid and not the \
                 data would set the answer; capture more signatures or use the exits method"
                    .into(),
            );
        }
    }
    Ok(lattice)
}
