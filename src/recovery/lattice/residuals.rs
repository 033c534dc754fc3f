//! How far the times lie from a lattice's sites.

use super::distinct::Distinct;
use super::sites::{Lattice, divide};
use crate::parallel;

/// Separate sums, so that no addition waits for the last.
const LANES: usize = 8;
/// The times that are added between two looks at the sum.
const BLOCK: usize = 16 * LANES;
/// The search for the lowest residual first tries one in this many steps, and of fine steps.
const FIRST_STRIDE: usize = 6;

/// Of the lattices with one coarse step.
pub(super) struct Residuals<'a> {
    distinct: &'a Distinct,
    step: f64,
    /// What is left of each time after whole steps, and its weight, as far as they were needed.
    rests: Vec<f64>,
    weights: Vec<f64>,
}

impl<'a> Residuals<'a> {
    pub fn new(distinct: &'a Distinct, step: f64) -> Self {
        Self { distinct, step, rests: Vec::new(), weights: Vec::new() }
    }

    pub fn rms(&mut self, lattice: Lattice) -> f64 {
        self.rms_up_to(lattice, f64::INFINITY)
    }

    /// The root mean square, or some value above `ceiling` as soon as it is sure to be that.
    fn rms_up_to(&mut self, lattice: Lattice, ceiling: f64) -> f64 {
        let (Distinct { times, counts, n }, step) = (self.distinct, self.step);
        let (mut sums, mut rms) = ([0.0; LANES], 0.0);
        for start in (0..times.len()).step_by(BLOCK) {
            let end = times.len().min(start + BLOCK);
            let padded = end.next_multiple_of(LANES);
            if self.rests.len() < end {
                self.rests.extend(times[start..end].iter().map(|t| divide(t - times[0], step).1));
                self.weights.extend(counts[start..end].iter().map(|&count| f64::from(count)));
                self.rests.resize(padded, 0.0);
                self.weights.resize(padded, 0.0);
            }
            let [rests, weights] =
                [&self.rests, &self.weights].map(|all| all[start..padded].as_chunks::<LANES>().0);
            for (rests, weights) in rests.iter().zip(weights) {
                for lane in 0..LANES {
                    sums[lane] += weights[lane] * lattice.place_rest(rests[lane]).1.powi(2);
                }
            }
            rms = (sums.iter().sum::<f64>() / *n as f64).sqrt();
            if rms > ceiling {
                break;
            }
        }
        rms
    }
}

/// The first lattice with the lowest residual, and that residual, by branch and bound: most
/// lattices soon do worse than the best of a few.
pub(super) fn lowest<Lattices: IntoIterator<Item = Lattice>>(
    distinct: &Distinct,
    steps: &[f64],
    lattices_at: impl Fn(f64) -> Lattices + Sync,
) -> Option<(Lattice, f64)> {
    let lower = |a: &(Lattice, f64), b: &(Lattice, f64)| a.1.total_cmp(&b.1);
    let best = |stride: usize, ceiling: f64| {
        let best_at = |&step: &f64| {
            let mut residuals = Residuals::new(distinct, step);
            let lattices = lattices_at(step).into_iter().step_by(stride);
            lattices.map(|lattice| (lattice, residuals.rms_up_to(lattice, ceiling))).min_by(lower)
        };
        parallel::map(steps.iter().step_by(stride), best_at).flatten().min_by(lower)
    };
    best(1, best(FIRST_STRIDE, f64::INFINITY)?.1)
}

#[test]
fn the_lowest_residual_is_that_of_placing_every_time_on_every_lattice() {
    let mut signer =
        crate::recovery::simulate::Simulation::new(700.0, &[(260.0, 0.46), (317.0, 0.31)]);
    signer.jitter = 3.0;
    let times = signer.run(1501, 1).times;
    let (distinct, steps) = (Distinct::of(&times), Vec::from_iter((245..280).map(f64::from)));
    let lattices_at = |step| (40..75).map(move |fine| Lattice::new(step, f64::from(fine)));
    let rms = |lattice: Lattice| {
        let squares = times.iter().map(|time| lattice.place(time - distinct.times[0]).1.powi(2));
        (squares.sum::<f64>() / times.len() as f64).sqrt()
    };
    let (found, residual) = lowest(&distinct, &steps, lattices_at).unwrap();
    crate::testing::assert_near(residual, rms(found), 1e-12);
    assert!(steps.iter().copied().flat_map(lattices_at).all(|other| rms(other) >= rms(found)));
}
