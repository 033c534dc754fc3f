//! The whole distribution of a loop's time, far tail included, from its fitted model.

use super::exits::model::Model;
use super::exits::sites::{Extent, layers};
use crate::stats::bisect;
use crate::stats::dist::normal_sf;

/// Sites in all layers together, roughly.
const SITES: usize = 40_000;
/// Bounds the work for a loop that almost never accepts.
const MAX_DEPTH: f64 = 5_000.0;
/// The kernel's scale is about this share of the standard deviation of normal noise.
const SCALE_TO_SD: f64 = 0.89;

/// A mixture of normal distributions, one a site. It leaves the outliers out.
pub(crate) struct Latency {
    /// Each site's time, standard deviation and probability.
    sites: Vec<[f64; 3]>,
}

impl Latency {
    /// Good down to a survival probability of `rarest`. Times are the model's, times `scale`.
    pub fn new(model: &Model, scale: f64, rarest: f64) -> Self {
        let depth = (rarest.ln() - 9.0) / (1.0 - model.acceptance).ln();
        let depth = depth.clamp(3.0, MAX_DEPTH) as usize;
        let detail = (SITES / depth).min(1024);
        let extent = Extent { until: f64::INFINITY, depth, detail, taper: 1.0, negligible: 1e-10 };
        let mut sites = Vec::new();
        for layer in layers(model, &extent) {
            sites.extend(layer.sites.iter().map(|site| {
                let sd = (layer.noise / SCALE_TO_SD.powi(2) + site.spread).sqrt();
                [site.time * scale, sd * scale, layer.weight * site.share]
            }));
        }
        Self { sites }
    }

    /// P(T > `time`).
    pub fn survival(&self, time: f64) -> f64 {
        let beyond = |&[centre, sd, probability]: &[f64; 3]| match (time - centre) / sd {
            ..-8.0 => probability,
            15.0.. => 0.0,
            z => probability * normal_sf(z),
        };
        self.sites.iter().rev().map(beyond).sum()
    }

    /// The time that is exceeded with probability `miss`.
    pub fn exceeded(&self, miss: f64) -> f64 {
        let [base, sd, _] = self.sites[0];
        let low = (base - 8.0 * sd).max(0.0);
        let high = self.sites.iter().map(|[centre, sd, _]| centre + 8.0 * sd).fold(low, f64::max);
        bisect(low, high, 36, |time| self.survival(time) <= miss)
    }

    /// Evenly spaced times, from just below the base to where the survival is `rarest`, each with
    /// its survival.
    pub fn curve(&self, rarest: f64, points: usize) -> Vec<(f64, f64)> {
        let (from, to) = (0.95 * self.sites[0][0].max(0.0), self.exceeded(rarest));
        let times = (0..points).map(|i| from + (to - from) * (i as f64 / (points - 1) as f64));
        times.map(|time| (time, self.survival(time))).collect()
    }
}

/// The fewest attempts that are exceeded with probability `miss` at most.
pub(crate) fn attempts_for(miss: f64, acceptance: f64) -> u32 {
    (miss.ln() / (1.0 - acceptance).ln()).ceil().max(1.0) as u32
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::recovery::exits::model::{ModelExit, Noise};

    #[test]
    fn agrees_with_a_sum_over_binomials_far_into_the_tail() {
        let model = Model {
            base: 71.0,
            exits: vec![ModelExit { cost: 25.6, share: 0.6 }, ModelExit { cost: 31.0, share: 0.4 }],
            acceptance: 0.23,
            noise: Noise([1e-8, 0.0, 0.0]),
            outliers: Default::default(),
        };
        let latency = Latency::new(&model, 1000.0, 1e-9);
        // From scipy.stats.binom.pmf, summed over 0 to 199 rejections.
        for (miss, expected) in [(1e-2, 548_000.0), (1e-6, 1_526_400.0), (1e-9, 2_260_800.0)] {
            let time = latency.exceeded(miss);
            assert!((time - expected).abs() < 1.0, "{miss}: {time}");
        }
        assert!((latency.survival(80_000.0) - 0.77).abs() < 1e-9);
    }

    #[test]
    fn attempts_round_up() {
        assert_eq!(attempts_for(1e-3, 0.5), 10);
        assert_eq!(attempts_for(0.9, 0.5), 1);
    }
}
