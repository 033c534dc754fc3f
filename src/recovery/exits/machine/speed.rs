//! A machine's speed as a hidden Markov chain.
//!
//! A state is a speed and a regime, calm or rough. From call to call the speed takes a small step
//! or none, the regime may change, or both jump to any state. Each regime has its own rates of
//! those moves, and its own shares of each kind of flicker.

use std::array::from_fn;

use super::flicker::{PerFlicker, laplace_filter};

/// Speeds on the grid, from the slowest up.
pub(crate) const SPEEDS: usize = 128;
/// Between neighbours, in ln(time). The grid spans a factor of four.
pub(crate) const SPEED_STEP: f64 = 0.011;
/// The lengths of a step, in grid points.
pub(crate) const STRIDES: [usize; 3] = [1, 3, 8];
pub(crate) const MARGIN: usize = STRIDES[2];

/// For each regime, the prior chance of each stride, of a change of regime, and of a jump.
const USUAL_MOVES: [Moves; 2] = [[0.05, 0.005, 0.001, 0.01, 0.003], [0.1, 0.02, 0.005, 0.1, 0.02]];
const USUAL_FLICKER: [PerFlicker; 2] = [[0.8, 0.1, 0.025, 0.075, 0.0], [0.05, 0.2, 0.3, 0.15, 0.3]];
/// The weight of those priors, as a number of calls.
const PRIOR_CALLS: f64 = 20.0;

pub(crate) const SWITCH: usize = STRIDES.len();
pub(crate) const JUMP: usize = SWITCH + 1;
pub(crate) type Moves = [f64; JUMP + 1];
/// A number for each speed, in the calm and the rough regime.
pub(crate) type PerState = [[f32; SPEEDS]; 2];

#[derive(Clone, Debug)]
pub(crate) struct SpeedChain {
    pub(crate) moves: [Moves; 2],
    /// Where a jump lands, and where a run starts.
    pub(crate) arrivals: Box<PerState>,
    pub(crate) flicker: [PerFlicker; 2],
    /// The penalty for the fitted rates, in nats.
    pub(crate) penalty: f64,
}

/// The expected number of each event in a run.
#[derive(Clone)]
pub(crate) struct ChainCounts {
    pub log_likelihood: f64,
    pub moves: [Moves; 2],
    pub arrivals: PerState,
    pub visits: PerState,
}

impl Default for ChainCounts {
    fn default() -> Self {
        let none = [[0.0; SPEEDS]; 2];
        Self { log_likelihood: 0.0, moves: Default::default(), arrivals: none, visits: none }
    }
}

impl ChainCounts {
    pub fn add(&mut self, other: &Self) {
        self.log_likelihood += other.log_likelihood;
        for regime in 0..2 {
            let moves = self.moves[regime].iter_mut().zip(other.moves[regime]);
            moves.for_each(|(own, more)| *own += more);
            add(&mut self.arrivals[regime], &other.arrivals[regime]);
            add(&mut self.visits[regime], &other.visits[regime]);
        }
    }
}

impl Default for SpeedChain {
    fn default() -> Self {
        Self::fitted(&ChainCounts::default(), Default::default())
    }
}

impl SpeedChain {
    /// The M step, with the prior's calls added to those counted.
    pub(crate) fn fitted(counts: &ChainCounts, flickers: [PerFlicker; 2]) -> Self {
        let rate = |regime: usize, events: f64, usual: f64| {
            let calls = f64::from(counts.visits[regime].iter().sum::<f32>());
            (events + PRIOR_CALLS * usual) / (calls + PRIOR_CALLS)
        };
        let moves = [0, 1]
            .map(|at| from_fn(|kind| rate(at, counts.moves[at][kind], USUAL_MOVES[at][kind])));
        let flicker =
            [0, 1].map(|at| from_fn(|kind| rate(at, flickers[at][kind], USUAL_FLICKER[at][kind])));
        // Spells tend to recur at about the same speed. The prior is two jumps, spread evenly.
        let mut arrivals = counts.arrivals.map(|landed| {
            let smoothed = laplace_filter(&landed.map(f64::from), MARGIN as f64);
            from_fn(|speed| smoothed[speed] as f32 + 1.0 / SPEEDS as f32)
        });
        let total: f32 = arrivals.as_flattened().iter().sum();
        arrivals.as_flattened_mut().iter_mut().for_each(|share| *share /= total);
        // Each rate is penalised by ½·ln(1 + its events), as in the BIC. The distribution of
        // arrivals counts as three rates.
        let events =
            (counts.moves.as_flattened().iter().chain(flickers.iter().flat_map(|f| &f[1..])))
                .copied()
                .chain([f64::from(total); 3]);
        let penalty = events.map(|count| 0.5 * count.ln_1p()).sum();
        Self { moves, arrivals: arrivals.into(), flicker, penalty }
    }
}

#[inline(never)]
pub(crate) fn add(sums: &mut [f32], terms: &[f32]) {
    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
}
