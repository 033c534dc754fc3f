//! The errors that a series' own samples cannot show: run-to-run noise, the timer's resolution, and
//! the emulator's error.

use crate::model::{Capture, Origin, Series, Source, Unit};
use crate::signing::Attempts;
use crate::stats::{Moments, quantile, sorted_subsample, tick};

/// The default run noise is this many times the smallest CV among a run's series, up to
/// `MOST_RUN_NOISE`. The reason is that a machine that is noisy between runs is also noisy within
/// them.
const RUN_NOISE_OVER_CV: f64 = 3.0;
const MOST_RUN_NOISE: f64 = 0.2;
/// The labels that name a machine. Series that differ in one say nothing of each other's noise.
const MACHINE_LABELS: [&str; 12] = [
    "board", "board_id", "device", "chip", "mcu", "target", "platform", "host", "machine", "arch",
    "cpu", "runner",
];
/// The model error in percent, for an emulated log that does not state one. Such logs read up to 4%
/// higher than real boards, or up to 37% if they are marked approximate.
const UNSTATED_MODEL_ERROR: f64 = 4.0;
const APPROXIMATE_MODEL_ERROR: f64 = 37.0;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Conditions {
    /// Whether it ran in an emulator, in a simulation, or on a bare-metal board.
    pub is_quiet: bool,
    /// The run-to-run standard deviation, relative to the mean. It is used only without replicates.
    pub run_noise: f64,
    /// The timer's step, in the unit of the series.
    pub tick: f64,
    /// Whether the readings vary enough for their mean to resolve less than one tick.
    pub averages_ticks: bool,
    /// How far its emulator is from a board, in percent.
    pub model_error_pct: f64,
}

impl Conditions {
    /// The relative variance that the timer adds to `mean`: (tick / 2 / mean)², or zero if the
    /// readings average over ticks.
    pub fn timer_variance(&self, mean: f64) -> f64 {
        if self.averages_ticks { 0.0 } else { (self.tick / 2.0 / mean).powi(2) }
    }

    /// `run` describes all series of the same run on the same machine.
    pub(super) fn of(series: &Series, run: &RunNoise) -> Self {
        let ascending = sorted_subsample(series.values.iter().copied());
        let [low, high] = [0.1, 0.9].map(|q| quantile::nearest_rank(&ascending, q));
        // Another series from the same timer may show a finer tick.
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

/// The noise and the timer's tick, estimated from all series of one run on one machine.
pub(super) struct RunNoise {
    is_quiet: bool,
    noise: f64,
    /// The finest tick for each unit in which the times were written.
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

/// A key that is equal for series that may have run on the same machine.
pub(super) fn machine_of(series: &Series) -> (Option<Origin>, [Option<&str>; 12]) {
    (series.origin, MACHINE_LABELS.map(|name| series.labels.get(name)))
}

/// Whether `series` comes from an emulator, a simulation or a bare-metal board. These are assumed
/// to have no run noise.
pub(super) fn is_quiet(capture: &Capture, series: &Series) -> bool {
    // Bare-metal firmware gives a board id, a banner or a clock that it read back. The portable
    // header gives the last two on a host too.
    let is_board = |Source { metadata, record, .. }: &Source| {
        !metadata.board_ids.is_empty()
            || !record.is_portable && (record.has_banner || metadata.clock_mhz.is_some())
    };
    series.origin.is_some() || series.sources().any(|at| is_board(&capture.sources[at]))
}

/// The CV, or `None` for a constant series. For signing, the standard deviation is that of the
/// fit's residuals.
fn cv(series: &Series, attempts: &Attempts) -> Option<f64> {
    let times = Moments::of(&series.values);
    let spread = attempts.fit().map_or(times, |fit| Moments::of(&fit.residuals(&series.values)));
    Some(spread.sd()? / times.mean).filter(|&cv| cv > 0.0)
}

fn written_as(series: &Series) -> (Unit, f64) {
    (series.unit, series.written_unit)
}

/// The tick: the value of the last written digit, or a coarser one that ties in the times show.
fn timer_step(series: &Series) -> f64 {
    let ascending = sorted_subsample(series.values.iter().copied());
    // A tick from ties is used only if the values are still in the unit that the file had.
    let visible = tick::visible_tick(&ascending, written_as(series) == (Unit::Microseconds, 1.0));
    let visible = visible.filter(|_| series.written_unit == 1.0);
    tick::last_digit(ascending.iter().copied(), series.written_unit).max(visible.unwrap_or(0.0))
}
