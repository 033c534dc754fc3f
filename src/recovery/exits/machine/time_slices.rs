//! A scheduler's time slices: waits of one length, such as 4 ms, while another thread runs.
//!
//! A slice is as long at any speed, so it is neither a pause nor a delay of the model, which both
//! scale with the speed. Slices are found in the times themselves, and subtracted before the fit.

use crate::recovery::exits::model::sample::{at_share, thin};
use crate::stats::{Moments, sorted};

/// How many standard deviations more calls must lie just above a time than just below it. In a
/// loop's own tail there are always fewer.
const LEAST_RISE: f64 = 3.5;
/// The most slices that one call is taken to have met.
const MOST_MET: usize = 3;
/// The lengths that are tried, and the most calls that each is scored on.
const LENGTHS: usize = 300;
const SCORED_ON: usize = 1000;
/// Half the width of the window that estimates a density, as a share of the time.
const BANDWIDTH: f64 = 0.03;
/// The density of calls that waited some other time, times `width`.
const OTHER_WAITS: f64 = 0.004;
/// The share of the calls that the exponential tail is fitted to.
const TAIL: f64 = 0.1;

/// What one call waited, and the probability that this is right.
#[derive(Clone, Copy)]
pub(crate) struct Wait {
    pub time: f64,
    pub probability: f64,
}

/// Each call's wait, in input order. `None` where the times show no slices.
pub(crate) fn waits(times: &[f64]) -> Option<Vec<Wait>> {
    let all = sorted(times);
    let fastest = at_share(&all, 0.01);
    let width = at_share(&all, 0.4) - fastest;
    let edge = rising_edge(&all, fastest + 4.0 * width, 2.0 * width)?;
    let from = edge - width;
    // A slow spell has an edge too, but its calls come in a row.
    let late = times.windows(2).filter(|two| two[0] > from);
    if 2 * late.clone().filter(|two| two[1] > from).count() > late.count() {
        return None;
    }

    let (unsliced, sliced) = all.split_at(all.partition_point(|&time| time < from));
    let parted = PartedTimes { unsliced, sliced, fastest, width, edge };
    Some(parted.waits(times, parted.slice_length()?))
}

/// The sorted times, parted a little below the edge at which those with a slice begin.
#[derive(Clone, Copy)]
struct PartedTimes<'a> {
    unsliced: &'a [f64],
    sliced: &'a [f64],
    fastest: f64,
    /// The spread of the fastest 40%, which is about one rejection.
    width: f64,
    edge: f64,
}

impl PartedTimes<'_> {
    /// The shift that makes the sliced calls most like the others, by maximum likelihood.
    fn slice_length(self) -> Option<f64> {
        let Self { unsliced, sliced, fastest, width, edge } = self;
        let mean = Moments::of(unsliced).mean;
        let nearest =
            thin(&sliced[..sliced.partition_point(|&time| time < edge + 4.0 * width)], SCORED_ON);
        // A call's chance of a slice is in proportion to its own time. A few may have waited otherwise.
        let log_likelihood = |length: f64| -> f64 {
            let density = |own: f64| {
                let near =
                    count_between(unsliced, own * (1.0 - BANDWIDTH), own * (1.0 + BANDWIDTH));
                near / (2.0 * BANDWIDTH * mean * unsliced.len() as f64)
            };
            nearest.iter().map(|time| (density(time - length) + OTHER_WAITS / width).ln()).sum()
        };
        let lengths = (0..LENGTHS)
            .map(|at| edge - fastest + width * (3.0 * at as f64 / LENGTHS as f64 - 2.0));
        let scored = lengths.map(|length| (log_likelihood(length), length));
        scored.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, length)| length)
    }

    /// Each call's number of slices, by Bayes's rule. The loop's own tail is taken as exponential.
    fn waits(self, times: &[f64], length: f64) -> Vec<Wait> {
        let Self { unsliced, sliced, fastest, width, edge } = self;
        let (mean, from) = (Moments::of(unsliced).mean, edge - width);
        let (_, tail) = unsliced.split_at((unsliced.len() as f64 * (1.0 - TAIL)) as usize);
        let decay = (Moments::of(tail).mean - tail[0]).max(width);
        let own_density = |own: f64| match own > fastest - width {
            true => TAIL / decay * (-(own - tail[0]).max(0.0) / decay).exp(),
            false => 0.0,
        };
        let odds: [f64; MOST_MET] = std::array::from_fn(|earlier| {
            let start = from + earlier as f64 * length;
            count_between(sliced, start, start + length) / unsliced.len() as f64
        });
        // Taking the likelier side each time would cut the tail, so doubtful calls take turns.
        let mut owed = 0.5;
        let wait = |&time: &f64| {
            let weights = (1..=MOST_MET).map(|met| {
                let own = time - met as f64 * length;
                (own_density(own) * odds[met - 1] * own / mean, met as f64 * length)
            });
            let (weight, waited) = weights.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default();
            if time < from || weight <= 0.0 {
                return Wait { time: 0.0, probability: 1.0 };
            }
            let probability = weight / (weight + own_density(time));
            owed += probability;
            if owed < 1.0 {
                return Wait { time: 0.0, probability: 1.0 - probability };
            }
            owed -= 1.0;
            Wait { time: waited, probability }
        };
        times.iter().map(wait).collect()
    }
}

fn count_between(sorted: &[f64], from: f64, to: f64) -> f64 {
    let below = |bound: f64| sorted.partition_point(|&time| time < bound) as f64;
    (below(to) - below(from)).max(0.0)
}

/// The first time above `least` at which the density rises steeply, over windows of `window`.
fn rising_edge(sorted: &[f64], least: f64, window: f64) -> Option<f64> {
    let rise = |time: f64| {
        let [below, above] =
            [time - window, time].map(|from| count_between(sorted, from, from + window));
        (above - below) / (above + below).max(1.0).sqrt()
    };
    let times = sorted.iter().copied().filter(|&time| time > least);
    let steepest = times.clone().map(rise).fold(0.0, f64::max);
    times.into_iter().find(|&time| rise(time) >= LEAST_RISE.max(0.8 * steepest))
}
