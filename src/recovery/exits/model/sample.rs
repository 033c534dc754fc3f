//! The times as the fit sees them: scaled so that the unit does not matter, and either sorted, for
//! a machine of one speed, or in order on a grid.

use super::sites::{Extent, SiteLayer, layers};
use super::{Model, Noise};
use crate::recovery::exits::machine::delays::DelayFilter;
use crate::recovery::exits::machine::log_grid::{LogGrid, log_slowdown};
use crate::recovery::exits::machine::speed::SpeedChain;

/// The most rejections that one sample is ever given.
const MAX_DEPTH: f64 = 500.0;
/// The speed is followed through this many calls in a row, and then found afresh.
const STRETCH: usize = 500;

/// The least scale of the noise while models are compared: about 0.7% of a rejection. Real costs
/// add up only nearly, and real noise is not Student's t, so with anything finer an exit at the
/// sum of two others could win, and change many counts.
const SEARCH_FLOOR: f64 = 2e-3;
/// The same once the model is chosen.
const FINAL_FLOOR: f64 = 5e-5;
/// The same in ticks of the timer. The calls on a site share one rounding error, so with anything
/// finer a model could win by fitting those errors.
const FLOOR_IN_TICKS: f64 = 0.7;

/// How the times were measured, in scaled time.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Timer {
    /// The timer's resolution, or zero.
    pub tick: f64,
    /// No call of this length or more is among them.
    pub cutoff: Option<f64>,
}

impl Timer {
    pub fn is_before_cutoff(&self, time: f64) -> bool {
        self.cutoff.is_none_or(|cutoff| time < cutoff)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct FitSample {
    /// The sorted times themselves, or the grid's nodes.
    pub points: DelayFilter,
    pub grid: Option<LogGrid>,
    pub size: f64,
    pub timer: Timer,
    /// The least scale of the noise.
    floor: f64,
}

/// The E step's result, for a density at the sample's points.
#[derive(Clone, Debug)]
pub(crate) struct Expectation {
    pub log_likelihood: f64,
    /// At each point, the expected number of calls divided by the density.
    pub weights: Vec<f64>,
    /// The speed's chain after an EM step.
    pub next_speed: Option<SpeedChain>,
    /// The cutoff at each speed, with the calls made at that speed.
    pub cutoffs: Vec<(f64, f64)>,
}

/// Whether `model` has less noise than the search allows.
pub(crate) fn is_under_search_floor(model: &Model) -> bool {
    model.noise.variance(0) < SEARCH_FLOOR.powi(2)
}

/// At most `most` of `sorted`, at evenly spaced ranks.
pub(crate) fn thin(sorted: &[f64], most: usize) -> Vec<f64> {
    let kept = most.min(sorted.len());
    let stride = sorted.len() as f64 / kept as f64;
    (0..kept).map(|i| sorted[((i as f64 + 0.5) * stride) as usize]).collect()
}

/// About `most` of `times` at most, in stretches that are spread evenly along the run.
pub(crate) fn stretches(times: &[f64], most: usize) -> Vec<&[f64]> {
    let all = Vec::from_iter(times.chunks(times.len().div_ceil(times.len().div_ceil(STRETCH))));
    let kept = most.div_ceil(STRETCH).min(all.len());
    (0..kept).map(|at| all[(2 * at + 1) * all.len() / (2 * kept)]).collect()
}

/// The value that a share `q` of `sorted` lies below.
pub(crate) fn at_share(sorted: &[f64], q: f64) -> f64 {
    sorted[((q * sorted.len() as f64) as usize).min(sorted.len() - 1)]
}

impl FitSample {
    pub fn steady(sorted: Vec<f64>, timer: Timer) -> Self {
        Self {
            size: sorted.len() as f64,
            points: DelayFilter::new(sorted),
            grid: None,
            timer,
            floor: SEARCH_FLOOR,
        }
    }

    pub fn drifting(grid: LogGrid, timer: Timer) -> Self {
        let size = grid.stretches.iter().map(Vec::len).sum::<usize>() as f64;
        Self {
            size,
            points: DelayFilter::new(grid.times()),
            grid: Some(grid),
            timer,
            floor: SEARCH_FLOOR,
        }
    }

    pub fn with_final_floor(self) -> Self {
        Self { floor: FINAL_FLOOR, ..self }
    }

    pub fn times(&self) -> &[f64] {
        &self.points.times
    }

    pub fn e_step(&self, density: &[f64], speed: Option<&SpeedChain>) -> Expectation {
        let cutoff = self.timer.cutoff;
        let Some((grid, chain)) = self.grid.as_ref().zip(speed) else {
            return Expectation {
                // Densities lie between 1e-32 and 1e8, so a product of eight is finite.
                log_likelihood: density.chunks(8).map(|few| few.iter().product::<f64>().ln()).sum(),
                weights: density.iter().map(|density| density.recip()).collect(),
                next_speed: None,
                cutoffs: Vec::from_iter(cutoff.map(|cutoff| (cutoff, self.size))),
            };
        };
        let smoothed = grid.e_step(chain, self.times(), density);
        let cutoffs = (smoothed.visits.iter().enumerate().filter(|visit| *visit.1 > 0.1))
            .filter_map(|(speed, &calls)| Some((cutoff? / log_slowdown(speed).exp(), calls)));
        Expectation {
            log_likelihood: smoothed.log_likelihood,
            cutoffs: cutoffs.collect(),
            weights: smoothed.weights,
            next_speed: Some(smoothed.next),
        }
    }

    /// The least that the noise may be. Below it one tick of the timer, one node of the grid or
    /// one lone sample would pass for a sharp site.
    pub fn noise_floor(&self, model: &Model) -> Noise {
        let flat = (FLOOR_IN_TICKS * self.timer.tick).max(self.floor).powi(2);
        let spacing = self.grid.as_ref().map_or(0.0, LogGrid::spacing);
        Noise::relative(model, 0.6 * spacing).plus(Noise([flat, 0.0, 0.0]))
    }

    /// Sites enough to compare one model with another.
    pub fn rough_extent(&self, model: &Model) -> Extent {
        Extent {
            until: self.times()[self.times().len() - 1],
            depth: depth(model, 1e-4 / self.size),
            detail: 320,
            taper: (1.0 - model.acceptance).sqrt(),
            negligible: 1e-4,
        }
    }
}

/// Sites enough to count `n` samples, of which the longest is `until`.
pub(crate) fn fine_layers(model: &Model, n: usize, until: f64) -> Vec<SiteLayer> {
    let depth = depth(model, 1e-6 / n as f64);
    layers(model, &Extent { until, depth, detail: 1024, taper: 1.0, negligible: 1e-7 })
}

/// The number of rejections that is exceeded with probability `rarity`.
fn depth(model: &Model, rarity: f64) -> usize {
    (rarity.ln() / (1.0 - model.acceptance).ln()).clamp(3.0, MAX_DEPTH) as usize
}
