//! The slowdowns and delays that a capture shows, and their distributions.

use std::collections::BTreeMap;

use super::delays::exposure;
use crate::stats::Moments;
use crate::stats::sampling::Sampling;

/// The widths of a bin of slowdowns and of delays, in their logarithms.
const SLOWDOWN_BIN: f64 = 0.03;
const DELAY_BIN: f64 = 0.2;
/// Delays of about one length, within a factor of two, count as seen from this many calls.
const SEEN: f64 = 0.5;

/// The slowdown and the delay of each call.
#[derive(Clone, Debug, Default)]
pub(crate) struct MachineSeen {
    /// Factors on the time at the median speed. Empty where there was one speed.
    slowdowns: Vec<f64>,
    /// The probability of a delay, and its length at the median speed.
    delays: Vec<(f64, f64)>,
    /// The share of delays that come in proportion to a call's time.
    by_length: f64,
}

/// The distributions of a call's slowdown and of its delay, as values with their shares.
#[derive(Clone, Debug)]
pub(crate) struct MachineLaw {
    pub slowdowns: Vec<(f64, f64)>,
    /// For a call of the mean length. The last is no delay.
    pub delays: Vec<(f64, f64)>,
    pub by_length: f64,
}

impl MachineSeen {
    pub fn new(slowdowns: Vec<f64>, mut delays: Vec<(f64, f64)>, by_length: f64) -> Self {
        // Any long call has some small chance of having been delayed. That is no delay seen.
        let octave = |length: f64| length.log2().floor() as i32;
        let mut calls: BTreeMap<i32, f64> = BTreeMap::new();
        for &(chance, length) in &delays {
            *calls.entry(octave(length)).or_default() += chance;
        }
        for (chance, length) in &mut delays {
            *chance *= f64::from(*length > 0.0 && calls[&octave(*length)] >= SEEN);
        }
        Self { slowdowns, delays, by_length }
    }

    /// Adds what each call waited for a scheduler, whose slices come in proportion to time.
    pub fn add_time_slices(&mut self, waits: impl Iterator<Item = f64>) {
        for (at, wait) in waits.enumerate().filter(|(_, wait)| *wait > 0.0) {
            let ((chance, length), slowdown) = (self.delays[at], self.slowdowns.get(at));
            self.delays[at] = (1.0, chance * length + wait / slowdown.unwrap_or(&1.0));
        }
        self.by_length = 1.0;
    }

    /// Adds a call that was surely delayed for each of `lengths`.
    pub fn add_delays(&mut self, lengths: impl Iterator<Item = f64>) {
        self.delays.extend(lengths.map(|length| (1.0, length)));
    }

    /// The mean slowdown, and its textbook standard error.
    pub fn mean_slowdown(&self) -> (f64, f64) {
        if self.slowdowns.is_empty() { (1.0, 0.0) } else { mean_and_error(&self.slowdowns) }
    }

    /// The mean delay and its standard error, without the first call, which is often cold. The
    /// doubtful calls are likely to be all delayed or all not, so their errors are added linearly.
    pub fn mean_delay(&self) -> (f64, f64) {
        let each = |of: fn(f64) -> f64| {
            Vec::from_iter(self.delays[1..].iter().map(|&(chance, length)| of(chance) * length))
        };
        let (mean, se) = mean_and_error(&each(|chance| chance));
        (mean, se.hypot(Moments::of(&each(|chance| chance * (1.0 - chance))).mean))
    }

    pub fn slowest(&self) -> f64 {
        self.slowdowns.iter().copied().fold(1.0, f64::max)
    }

    /// The expected number of delayed calls.
    pub fn delayed(&self) -> f64 {
        self.delays.iter().map(|delay| delay.0).sum()
    }

    /// The longest of the delays that are more likely than not.
    pub fn longest_delay(&self) -> Option<f64> {
        self.delays.iter().filter(|delay| delay.0 > 0.5).map(|delay| delay.1).reduce(f64::max)
    }

    /// With the mean speed and the number of delays each `errors` standard errors worse than was
    /// seen, though with no speed beyond those that were.
    pub fn law(&self, errors: f64) -> MachineLaw {
        let mut slowdowns = vec![(1.0, 1.0)];
        if !self.slowdowns.is_empty() {
            let error = Sampling::Dependent.error(&self.slowdowns, f64::ln);
            let factor = error.map_or(1.0, |error| (errors * error.variance.sqrt()).exp());
            let fastest = self.slowdowns.iter().copied().fold(1.0, f64::min);
            let (slowest, share) = (self.slowest(), 1.0 / self.slowdowns.len() as f64);
            let each =
                self.slowdowns.iter().map(|own| (share, (own * factor).clamp(fastest, slowest)));
            slowdowns = binned(each, SLOWDOWN_BIN);
        }
        let (delayed, n) = (self.delayed(), self.delays.len() as f64);
        let factor = (errors / delayed.sqrt()).exp().min(n / delayed) / n;
        let each = self.delays.iter().filter(|delay| delay.0 > 0.0);
        let mut delays = binned(each.map(|&(chance, length)| (chance * factor, length)), DELAY_BIN);
        delays.push((0.0, 1.0 - delays.iter().map(|delay| delay.1).sum::<f64>()));
        MachineLaw { slowdowns, delays, by_length: self.by_length }
    }
}

impl MachineLaw {
    /// One speed, and no delays.
    pub fn quiet() -> Self {
        Self { slowdowns: vec![(1.0, 1.0)], delays: vec![(0.0, 1.0)], by_length: 0.0 }
    }

    pub fn is_quiet(&self) -> bool {
        self.slowdowns == [(1.0, 1.0)] && self.delays.len() == 1
    }

    /// The expected number of delays in a call that is `length` times as long as the mean call.
    pub fn delays_met(&self, length: f64) -> f64 {
        (1.0 - self.delays[self.delays.len() - 1].1) * exposure(self.by_length, length)
    }

    /// The distributions of the sum of no delay, one delay, two and so on.
    pub fn delay_sums(&self) -> impl Iterator<Item = Vec<(f64, f64)>> {
        let (one, delayed) = (&self.delays[..self.delays.len() - 1], self.delays_met(1.0));
        std::iter::successors(Some(vec![(0.0, 1.0)]), move |sums| {
            let plus_one = sums.iter().flat_map(|(sum, p)| {
                one.iter().map(move |(delay, share)| (p * share / delayed, sum + delay))
            });
            Some(binned(plus_one.filter(|term| term.0 > 0.0), DELAY_BIN))
        })
    }

    /// The mean time of a call whose loop takes `time` on average.
    pub fn mean_time(&self, time: f64) -> f64 {
        let mean = |law: &[(f64, f64)]| law.iter().map(|(value, share)| value * share).sum::<f64>();
        mean(&self.slowdowns) * (time + mean(&self.delays))
    }
}

fn mean_and_error(values: &[f64]) -> (f64, f64) {
    let moments = Moments::of(values);
    (moments.mean, moments.mean_variance().map_or(f64::INFINITY, f64::sqrt))
}

/// Shares with their values, pooled in bins of `width` in ln(value): each bin's mean and share.
fn binned(each: impl Iterator<Item = (f64, f64)>, width: f64) -> Vec<(f64, f64)> {
    let mut bins: BTreeMap<i32, (f64, f64)> = BTreeMap::new();
    for (share, value) in each {
        let bin = bins.entry((value.ln() / width).round() as i32).or_default();
        *bin = (bin.0 + share * value, bin.1 + share);
    }
    bins.into_values().map(|(sum, share)| (sum / share, share)).collect()
}
