//! A run of calls on a grid in ln(time), where a change of speed is a shift.
//!
//! A call's density at each speed is then a slice of one table, and the rest of the fit sees only
//! how many calls are expected at each node once their speed is taken out.

use super::flicker::{FLICKERS, flickered, unflickered};
use super::speed::{ChainCounts, PerState, SPEED_STEP, SPEEDS, SpeedChain, add};
use crate::parallel;

/// How many of the speeds are faster than the model's own. The rest are slower.
const FASTER_SPEEDS: usize = 10;

#[derive(Clone, Debug)]
pub(crate) struct LogGrid {
    /// The number of nodes from one speed to the next.
    fineness: usize,
    /// ln(time) at node zero.
    origin: f64,
    nodes: usize,
    /// Runs of calls in order, each call as its node at the slowest speed.
    pub stretches: Vec<Vec<usize>>,
    /// Σ ln(time) over the calls, which turns a density in ln(time) to one in time.
    jacobian: f64,
}

/// The E step's result.
pub(crate) struct Smoothed {
    pub log_likelihood: f64,
    /// At each node, the expected number of calls divided by the density.
    pub weights: Vec<f64>,
    pub next: SpeedChain,
    /// The expected calls at each speed.
    pub visits: [f64; SPEEDS],
}

/// ln of the factor on the model's times at a speed.
pub(crate) fn log_slowdown(speed: usize) -> f64 {
    SPEED_STEP * ((SPEEDS - 1 - FASTER_SPEEDS) as f64 - speed as f64)
}

impl LogGrid {
    /// Times outside `range` are taken at its ends.
    pub fn new(stretches: &[&[f64]], range: (f64, f64), fineness: usize) -> Self {
        let spacing = SPEED_STEP / fineness as f64;
        let node = |time: f64| ((time.clamp(range.0, range.1) / range.0).ln() / spacing).round();
        let stretches = Vec::from_iter(
            stretches.iter().map(|times| Vec::from_iter(times.iter().map(|&t| node(t) as usize))),
        );
        let calls = || stretches.iter().flatten();
        Self {
            fineness,
            origin: range.0.ln() - log_slowdown(0),
            nodes: (calls().max().unwrap_or(&0) / fineness + SPEEDS) * fineness,
            jacobian: calls().map(|&node| range.0.ln() + node as f64 * spacing).sum(),
            stretches,
        }
    }

    /// Between nodes, in ln(time).
    pub fn spacing(&self) -> f64 {
        SPEED_STEP / self.fineness as f64
    }

    pub fn times(&self) -> Vec<f64> {
        (0..self.nodes).map(|node| (self.origin + node as f64 * self.spacing()).exp()).collect()
    }

    /// A call's time, as the grid holds it.
    pub fn time_of(&self, call: usize) -> f64 {
        (self.origin + log_slowdown(0) + call as f64 * self.spacing()).exp()
    }

    /// The node of a call at `speed`.
    pub fn node(&self, call: usize, speed: usize) -> usize {
        call + speed * self.fineness
    }

    /// A density in time at each of this grid's `times`, as one in ln(time) under each flicker.
    pub fn by_flicker(&self, times: &[f64], density: &[f64]) -> [Vec<f64>; FLICKERS] {
        let plain = Vec::from_iter(times.iter().zip(density).map(|(time, density)| time * density));
        std::array::from_fn(|kind| flickered(&plain, kind, self.spacing()))
    }

    /// Where a node stands in a table that has each call's speeds side by side.
    fn slot(&self, node: usize) -> usize {
        node % self.fineness * (self.nodes / self.fineness) + node / self.fineness
    }

    pub fn tables(&self, by_regime: &[Vec<f64>; 2]) -> [Vec<f32>; 2] {
        by_regime.each_ref().map(|density| {
            let mut table = vec![0.0; self.nodes];
            for (node, &density) in density.iter().enumerate() {
                // The floor keeps products of `f32`s from becoming subnormal.
                table[self.slot(node)] = density.max(1e-12) as f32;
            }
            table
        })
    }

    /// Runs forward-backward over `calls`, a part of this grid's run.
    pub fn smooth(
        &self,
        chain: &SpeedChain,
        tables: &[Vec<f32>; 2],
        calls: &[usize],
        visit: impl FnMut(usize, &PerState),
    ) -> ChainCounts {
        let density = |call: usize| {
            let slot = self.slot(calls[call]);
            tables
                .each_ref()
                .map(|table| table[slot..].first_chunk().expect("the grid is that long"))
        };
        chain.smooth(calls.len(), density, visit)
    }

    /// The E step, for `density` at this grid's `times`.
    pub fn e_step(&self, chain: &SpeedChain, times: &[f64], density: &[f64]) -> Smoothed {
        let by_flicker = self.by_flicker(times, density);
        let tables = self.tables(&by_regime(&by_flicker, chain));
        let none = || (ChainCounts::default(), [0, 1].map(|_| vec![0.0_f32; self.nodes]));
        let each = parallel::map(&self.stretches, |calls| {
            let (_, mut seen) = none();
            let counts = self.smooth(chain, &tables, calls, |call, posterior| {
                let slot = self.slot(calls[call]);
                (0..2).for_each(|at| add(&mut seen[at][slot..], &posterior[at]));
            });
            (counts, seen)
        });
        // Added up in order, so that the sums do not depend on the threads.
        let (mut counts, mut seen) = none();
        for (more_counts, more_seen) in each.collect::<Vec<_>>() {
            counts.add(&more_counts);
            (0..2).for_each(|regime| add(&mut seen[regime], &more_seen[regime]));
        }
        let ratios = [0, 1].map(|regime| {
            let slots = (0..self.nodes).map(|node| self.slot(node));
            Vec::from_iter(slots.map(|slot| f64::from(seen[regime][slot] / tables[regime][slot])))
        });
        let (mut weights, mut flickers) = (vec![0.0; self.nodes], chain.flicker);
        for (kind, density) in by_flicker.iter().enumerate() {
            let [calm, rough] = chain.flicker.map(|shares| shares[kind]);
            let both = ratios[0].iter().zip(&ratios[1]).map(|(a, b)| calm * a + rough * b);
            let back = unflickered(&Vec::from_iter(both), kind, self.spacing());
            for ((weight, back), time) in weights.iter_mut().zip(back).zip(times) {
                *weight += back * time;
            }
            for (calls, ratios) in flickers.iter_mut().zip(&ratios) {
                calls[kind] *= ratios.iter().zip(density).map(|(a, b)| a * b).sum::<f64>();
            }
        }
        Smoothed {
            log_likelihood: counts.log_likelihood - self.jacobian,
            weights,
            next: SpeedChain::fitted(&counts, flickers),
            visits: std::array::from_fn(|at| {
                f64::from(counts.visits[0][at] + counts.visits[1][at])
            }),
        }
    }
}

/// The density in each regime, from those under each flicker.
pub(crate) fn by_regime(by_flicker: &[Vec<f64>; FLICKERS], chain: &SpeedChain) -> [Vec<f64>; 2] {
    chain.flicker.map(|shares| {
        let at =
            |node: usize| (0..FLICKERS).map(|kind| shares[kind] * by_flicker[kind][node]).sum();
        (0..by_flicker[0].len()).map(at).collect()
    })
}
