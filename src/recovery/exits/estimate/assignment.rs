//! Each call's count under a fitted model.

use rayon::prelude::*;

use super::posterior::{CallPosterior, FIRST_LAYER, rows};
use crate::parallel;
use crate::recovery::exits::machine::flicker;
use crate::recovery::exits::machine::log_grid::{self, LogGrid, log_slowdown};
use crate::recovery::exits::machine::speed::{SPEEDS, SpeedChain};
use crate::recovery::exits::model::Model;
use crate::recovery::exits::model::sample::fine_layers;
use crate::recovery::exits::model::sites::SiteLayer;

/// Calls that one thread counts at a time.
const BLOCK: usize = 2048;
/// The prior probability that the first call is delayed, as by a cold cache.
const COLD_START: f64 = 0.5;
/// States less probable than this are left out of a call's posterior.
const NEGLIGIBLE: f32 = 1e-5;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Assignment {
    pub posterior: CallPosterior,
    /// The factor on the model's times at this call.
    pub slowdown: f64,
    /// The variance of its logarithm that the neighbours and the regime leave.
    pub speed_variance: f64,
    /// Its likeliest site with that count, at that speed.
    pub fitted: f64,
}

impl Assignment {
    fn new(posterior: CallPosterior, layers: &[SiteLayer], time: f64, slowdown: f64) -> Self {
        let layer = &layers[posterior.rejections];
        let fitted = slowdown * layer.likeliest_site(time / slowdown, posterior.delayed > 0.5);
        Self { posterior, slowdown, speed_variance: 0.0, fitted }
    }
}

/// The expected number of calls, the first aside, that are delayed by a rejection or more.
pub(crate) fn long_delays(model: &Model, calls: &[Assignment]) -> f64 {
    let long = calls[1..].iter().filter(|call| call.posterior.delay >= model.cheapest());
    long.map(|call| call.posterior.delayed).sum()
}

/// For a machine of one speed. Equal times have one posterior.
pub(crate) fn at_one_speed(model: &Model, times: &[f64]) -> Vec<Assignment> {
    let layers = &fine_layers(model, times.len(), times.iter().copied().fold(0.0, f64::max));
    let assign = |delays, times: &[f64]| {
        let rows = rows(layers, delays, times.to_vec());
        let rows = rows.chunks(FIRST_LAYER + layers.len()).zip(times);
        Vec::from_iter(
            rows.map(|(row, &time)| Assignment::new(CallPosterior::new(row), layers, time, 1.0)),
        )
    };
    let mut distinct = crate::stats::sorted(&times[1..]);
    distinct.dedup();
    let each: Vec<_> = parallel::map(distinct.chunks(BLOCK), |block| assign(&model.delays, block))
        .flatten()
        .collect();
    let cold = model.delays.plus(COLD_START);
    let mut all = assign(&cold, &times[..1]);
    all.par_extend(
        times[1..].par_iter().map(|time| each[distinct.partition_point(|other| other < time)]),
    );
    all
}

/// For a speed that follows `chain`. `grid` holds `times` in stretches.
pub(crate) fn along_the_run(
    model: &Model,
    chain: &SpeedChain,
    layers: &[SiteLayer],
    grid: &LogGrid,
    times: &[f64],
) -> Vec<Assignment> {
    let (nodes, width) = (grid.times(), FIRST_LAYER + layers.len());
    let plain = rows(layers, &model.delays, nodes.clone());
    let mut by_regime = [plain.clone(), plain.clone()];
    for column in 0..width {
        let density = Vec::from_iter(plain.iter().skip(column).step_by(width).copied());
        let densities = log_grid::by_regime(&grid.by_flicker(&nodes, &density), chain);
        for (rows, density) in by_regime.iter_mut().zip(densities) {
            rows.iter_mut().skip(column).step_by(width).zip(density).for_each(|(a, b)| *a = b);
        }
    }
    let totals = by_regime.each_ref().map(|rows| {
        Vec::from_iter(rows.chunks(width).map(|row| row[FIRST_LAYER..].iter().sum::<f64>()))
    });
    let tables = grid.tables(&totals);

    let times = times.chunks(grid.stretches[0].len());
    let of_stretch = |(calls, times): (&Vec<usize>, &[f64])| {
        let mut assignments = Vec::with_capacity(calls.len());
        grid.smooth(chain, &tables, calls, |call, posterior| {
            let states = (0..2).flat_map(|regime| (0..SPEEDS).map(move |speed| (regime, speed)));
            let states = states.filter(|&(regime, speed)| posterior[regime][speed] > NEGLIGIBLE);
            let (mut mixed, mut moments) = (vec![0.0; width], [0.0; 4]);
            for (regime, speed) in states {
                let (node, chance) =
                    (grid.node(calls[call], speed), f64::from(posterior[regime][speed]));
                let (row, weight) =
                    (&by_regime[regime][node * width..], chance / totals[regime][node]);
                mixed.iter_mut().zip(row).for_each(|(sum, term)| *sum += weight * term);
                let log = log_slowdown(speed);
                let terms = [1.0, log, log * log, flicker::variance(&chain.flicker[regime])];
                moments.iter_mut().zip(terms).for_each(|(sum, term)| *sum += chance * term);
            }
            let (own, [_, log, square, flicker]) =
                (CallPosterior::new(&mixed), moments.map(|sum| sum / moments[0]));
            let slowdown = grid.time_of(calls[call]) / own.log_time.exp();
            // A burst may be likely on the whole and still not go with the likeliest count.
            let [with, without] = [slowdown, log.exp()]
                .map(|factor| Assignment::new(own, layers, times[call], factor));
            let miss = |one: &Assignment| (times[call] - one.fitted).abs();
            let fitted = if miss(&with) <= miss(&without) { with.fitted } else { without.fitted };
            let speed_variance = square - log * log + flicker;
            assignments.push(Assignment { speed_variance, fitted, ..with });
        });
        assignments.into_iter().rev()
    };
    parallel::map(grid.stretches.iter().zip(times), of_stretch).flatten().collect()
}
