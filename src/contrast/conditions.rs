//! The errors that a series' own samples cannot show: of its run, its timer and its emulator.

use crate::model::{Capture, Origin, Series, Source, Unit};
use crate::signing::Attempts;
use crate::stats::{Moments, quantile, sorted, tick};

/// A machine that is noisy between runs is noisy within them. Runs are taken to differ by this many
/// times the least CV of their series, and by no more than the limit.
const RUN_NOISE_OVER_CV: f64 = 3.0;
const MOST_RUN_NOISE: f64 = 0.2;
/// The labels that name a machine. Series that differ in one say nothing of each other's noise.
const MACHINE_LABELS: [&str; 12] = [
    "board", "board_id", "device", "chip", "mcu", "target", "platform", "host", "machine", "arch",
    "cpu", "runner",
];
/// In percent, for an emulated log that does not state its error. Against real boards, such logs
/// read up to 4% high, or up to 37% where they say that they are approximate.
const UNSTATED_MODEL_ERROR: f64 = 4.0;
const APPROXIMATE_MODEL_ERROR: f64 = 37.0;
/// A timer's step is read from this many samples, evenly spread.
const PROFILED: usize = 4096;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Conditions {
    /// Whether it ran in an emulator, in a simulation, or on a bare-metal board.
    pub is_quiet: bool,
    /// The standard deviation from run to run as a share of the mean, where no replicates show it.
    pub run_noise: f64,
    /// The timer's step, in the unit of the series.
    pub tick: f64,
    /// Whether the readings vary enough for their mean to see inside a step.
    pub averages_ticks: bool,
    /// How far its emulator is from a board, in percent.
    pub model_error_pct: f64,
}

impl Conditions {
    /// What the timer adds to the variance of `mean`, as a share of its square: (tick / 2)².
    pub fn timer_variance(&self, mean: f64) -> f64 {
        if self.averages_ticks { 0.0 } else { (self.tick / 2.0 / mean).powi(2) }
    }

    /// `run` holds the series of the same run on the same machine.
    pub(super) fn of(series: &Series, run: &RunNoise) -> Self {
        let ascending = profile(series);
        let [low, high] = [0.1, 0.9].map(|q| quantile::nearest_rank(&ascending, q));
        // The same timer may have given another series finer readings.
        let alike = run.ticks.iter().filter(|(unit, _)| *unit == written_as(series));
        let model_error_pct = match series.origin {
            Some(Origin::Emulated) => series.model_error_pct.unwrap_or(UNSTATED_MODEL_ERROR),
            Some(Origin::Approximate) => series.model_error_pct.unwrap_or(APPROXIMATE_MODEL_ERROR),
            _ => 0.0,
        };
        Self {
            is_quiet: run.is_quiet,
            run_noise: run.noise,
            tick: alike.map(|&(_, tick)| tick).reduce(f64::min).unwrap_or(0.0),
            averages_ticks: low < high,
            model_error_pct,
        }
    }
}

/// What the series of one run on one machine show together.
pub(super) struct RunNoise {
    is_quiet: bool,
    noise: f64,
    /// The finest step for each way in which the times were written.
    ticks: Vec<((Unit, f64), f64)>,
}

impl RunNoise {
    /// `given` is the user's figure, in percent.
    pub fn of(members: &[(&Series, &Attempts)], is_quiet: bool, given: Option<f64>) -> Self {
        let by_rule = || {
            let least = members.iter().filter_map(|&(series, attempts)| cv(series, attempts));
            least.reduce(f64::min).map_or(0.0, |cv| (RUN_NOISE_OVER_CV * cv).min(MOST_RUN_NOISE))
        };
        let noise = given.map_or_else(|| if is_quiet { 0.0 } else { by_rule() }, |own| own / 100.0);
        let mut ticks: Vec<((Unit, f64), f64)> = Vec::new();
        for (series, _) in members {
            let (unit, own) = (written_as(series), timer_step(series));
            match ticks.iter_mut().find(|known| known.0 == unit) {
                Some(known) => known.1 = known.1.min(own),
                None => ticks.push((unit, own)),
            }
        }
        Self { is_quiet, noise, ticks }
    }
}

/// Equal for series that may have run on one machine.
pub(super) fn machine_of(series: &Series) -> (Option<Origin>, [Option<&str>; 12]) {
    (series.origin, MACHINE_LABELS.map(|name| series.labels.get(name)))
}

/// Whether `series` is from an emulator, a simulation or a board, whose runs differ no more than
/// their samples do.
pub(super) fn is_quiet(capture: &Capture, series: &Series) -> bool {
    // Bare-metal firmware gives a board id, a banner or a clock that it read back. The portable
    // header gives the last two on a host too.
    let is_board = |Source { metadata, record, .. }: &Source| {
        !metadata.board_ids.is_empty()
            || !record.is_portable && (record.has_banner || metadata.clock_mhz.is_some())
    };
    series.origin.is_some() || series.sources().any(|at| is_board(&capture.sources[at]))
}

/// sd / mean, of a series that varies. For signing, the sd is of the residuals about its fit.
fn cv(series: &Series, attempts: &Attempts) -> Option<f64> {
    let times = Moments::of(&series.values);
    let spread = attempts.fit().map_or(times, |fit| Moments::of(&fit.residuals(&series.values)));
    Some(spread.sd()? / times.mean).filter(|&cv| cv > 0.0)
}

fn written_as(series: &Series) -> (Unit, f64) {
    (series.unit, series.written_unit)
}

fn profile(series: &Series) -> Vec<f64> {
    let picked = series.values.iter().step_by(series.values.len().div_ceil(PROFILED));
    sorted(&Vec::from_iter(picked.copied()))
}

/// The last digit that was written, or the timer's own step where ties show a coarser one.
fn timer_step(series: &Series) -> f64 {
    let ascending = profile(series);
    // Ties are read on the grid of the values, which is the file's only where nothing converted it.
    let visible = tick::visible_tick(&ascending, written_as(series) == (Unit::Microseconds, 1.0));
    let visible = visible.filter(|_| series.written_unit == 1.0);
    tick::last_digit(ascending.iter().copied(), series.written_unit).max(visible.unwrap_or(0.0))
}
