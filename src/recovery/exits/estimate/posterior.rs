//! The posterior of one call, from the joint density of its time and each number of rejections.

use crate::recovery::exits::machine::delays::{DelayFilter, DelaySplit, Delays};
use crate::recovery::exits::model::sites::SiteLayer;

/// A row has these columns, and then one for each number of rejections. Each is a density, so a
/// mixture of rows is a row.
const DELAYED: usize = 0;
/// The density of being delayed or paused, and that times the delay.
const DELAYED_OR_PAUSED: usize = 1;
const DELAY: usize = 2;
/// The density on the sites, times the squared residual.
const SQUARE: usize = 3;
/// The whole density, times ln(time).
const LOG_TIME: usize = 4;
pub(crate) const FIRST_LAYER: usize = 5;

/// One row for each of the ascending `times`, end to end.
pub(crate) fn rows(layers: &[SiteLayer], delays: &Delays, times: Vec<f64>) -> Vec<f64> {
    let (width, base) = (FIRST_LAYER + layers.len(), layers[0].sites[0].time);
    let mut rows = vec![0.0; width * times.len()];
    let filter = DelayFilter::new(times);
    let times = &filter.times;
    for layer in layers {
        let DelaySplit { on_site, delayed } = delays.split(layer.noise, layer.length);
        let column = FIRST_LAYER + layer.rejections;
        let paused = |site: usize| layer.pause_at(site, &layers[0]);
        for (index, range) in layer.windows(times) {
            let (site, (share, pause)) = (&layer.sites[index], paused(index));
            let kernel = layer.kernel(site);
            for at in range {
                let (row, density) = (&mut rows[at * width..], on_site * kernel.at(times[at]).0);
                row[column] += density;
                row[DELAYED_OR_PAUSED] += density * share;
                row[DELAY] += density * pause;
                row[SQUARE] += density * (times[at] - site.time).powi(2);
            }
        }
        let sources = |is_timed: bool| {
            layer.sites.iter().enumerate().map(move |(index, site)| {
                let factor = if is_timed { site.time - paused(index).1 } else { 1.0 };
                (site.time, delayed.map(|share| factor * share * layer.weight * site.share))
            })
        };
        let mut add_delayed = |at: usize, density: f64, delay: f64| {
            let row = &mut rows[at * width..];
            [column, DELAYED, DELAYED_OR_PAUSED]
                .into_iter()
                .for_each(|column| row[column] += density);
            row[DELAY] += density * delay;
        };
        filter.spread(sources(false), |at, density| add_delayed(at, density, times[at]));
        // A stray has the count of any call that would have ended by then.
        let start = layer.sites[0].time;
        for (at, &time) in times.iter().enumerate() {
            if layer.rejections == 0 || time > start {
                let density = layer.weight * delays.stray_density(time - base);
                add_delayed(at, density, (time - start).max(0.0));
            }
        }
        filter.spread(sources(true), |at, timed| rows[at * width + DELAY] -= timed);
    }
    for (row, time) in rows.chunks_mut(width).zip(times) {
        row[LOG_TIME] = row[FIRST_LAYER..].iter().sum::<f64>() * time.ln();
    }
    rows
}

/// The posterior of one call.
#[derive(Clone, Copy, Debug)]
pub(crate) struct CallPosterior {
    /// The most probable number of rejections, and its probability.
    pub rejections: usize,
    pub probability: f64,
    /// The mean and variance of the number of rejections, and its mean distance from that mean.
    pub mean: f64,
    pub variance: f64,
    pub deviation: f64,
    /// The probability that a delay took it off the sites.
    pub delayed: f64,
    /// The probability of a delay or a pause, and its mean length if there was one.
    pub delayed_or_paused: f64,
    pub delay: f64,
    /// The mean squared residual, if it lies on a site.
    pub square: f64,
    /// The mean of ln(time), once the speed is taken out.
    pub log_time: f64,
}

impl CallPosterior {
    /// For a call that a timeout ended. Its count is a lower bound, and is exact with the
    /// probability `acceptance`.
    pub fn censored(self, acceptance: f64) -> Self {
        Self {
            probability: acceptance,
            variance: 0.0,
            deviation: 0.0,
            delayed: 0.0,
            delayed_or_paused: 0.0,
            ..self
        }
    }

    pub fn new(row: &[f64]) -> Self {
        let by_count = &row[FIRST_LAYER..];
        let total: f64 = by_count.iter().sum();
        let expected = |of: &dyn Fn(f64) -> f64| -> f64 {
            by_count.iter().zip(0..).map(|(density, m)| density * of(f64::from(m))).sum::<f64>()
                / total
        };
        let mean = expected(&|m| m);
        let likeliest =
            (0..by_count.len()).rev().max_by(|&a, &b| by_count[a].total_cmp(&by_count[b]));
        let rejections = likeliest.unwrap_or(0);
        let ratio =
            |above: f64, below: f64| if below > 0.0 { (above / below).max(0.0) } else { 0.0 };
        Self {
            rejections,
            probability: by_count[rejections] / total,
            mean,
            variance: expected(&|m| (m - mean).powi(2)),
            deviation: expected(&|m| (m - mean).abs()),
            delayed: row[DELAYED] / total,
            delayed_or_paused: row[DELAYED_OR_PAUSED] / total,
            delay: ratio(row[DELAY], row[DELAYED_OR_PAUSED]),
            square: ratio(row[SQUARE], total - row[DELAYED]),
            log_time: row[LOG_TIME] / total,
        }
    }
}
