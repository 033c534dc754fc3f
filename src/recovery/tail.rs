//! The whole distribution of a call's time, far tail included, from its loop and its machine.

use super::exits::machine::observed::MachineLaw;
use super::exits::model::Model;
use super::exits::model::sites::{Extent, layers};
use crate::stats::bisect;
use crate::stats::dist::normal_sf;

/// Sites in all layers together, roughly.
const SITES: usize = 40_000;
/// Bounds the work for a loop that almost never accepts.
const MAX_DEPTH: f64 = 5_000.0;
/// The kernel's scale is about this share of the standard deviation of normal noise.
const SCALE_TO_SD: f64 = 0.89;

/// The times at which the loop's survival is kept, for mixing over speeds and delays.
const TABULATED: usize = 2048;
/// A site's survival is taken as 1 below the first of these z-scores, and as 0 above the second.
const SURE: (f64, f64) = (-8.0, 15.0);

/// The loop is a mixture of normal distributions, one a site. A call's time is
/// slowdown · (that + delays). A call that expects x delays meets ⌊x⌋ or ⌈x⌉ of them, as under a
/// scheduler.
pub(crate) struct Latency {
    /// From the most rejections down, so that small probabilities are added first.
    sites: Vec<NormalSite>,
    /// No call of the loop alone takes this long.
    end: f64,
    machine: MachineLaw,
    mean: f64,
    /// For no delay, one, two and so on. Empty where the machine is quiet.
    by_delays: Vec<DelayedCalls>,
}

/// The calls that meet one number of delays.
struct DelayedCalls {
    /// The probability of being such a call and of a longer loop, at even steps from zero to `end`.
    survival: Vec<f64>,
    /// The distribution of their delays' sum.
    delays: Vec<(f64, f64)>,
}

#[derive(Clone, Copy)]
struct NormalSite {
    time: f64,
    sd: f64,
    probability: f64,
    /// Of this site and all before it: their probability, and a time that they surely exceed.
    so_far: (f64, f64),
    /// A time that neither this site nor any after it reaches.
    out_of_reach: f64,
}

impl Latency {
    /// Of the loop alone. Good down to a survival probability of `rarest`.
    pub fn new(model: &Model, rarest: f64) -> Self {
        let depth = (rarest.ln() - 9.0) / (1.0 - model.acceptance).ln();
        let depth = depth.clamp(3.0, MAX_DEPTH) as usize;
        let detail = (SITES / depth).min(1024);
        let extent = Extent { until: f64::INFINITY, depth, detail, taper: 1.0, negligible: 1e-10 };
        let (mut sites, mut so_far) = (Vec::new(), (0.0, f64::INFINITY));
        for layer in layers(model, &extent).iter().rev() {
            sites.extend(layer.sites.iter().rev().map(|site| {
                let sd = (layer.noise / SCALE_TO_SD.powi(2) + site.spread).sqrt();
                let (time, probability) = (site.time, layer.weight * site.share);
                so_far = (so_far.0 + probability, so_far.1.min(time + (SURE.0 - 1.0) * sd));
                NormalSite { time, sd, probability, so_far, out_of_reach: 0.0 }
            }));
        }
        let mut reach = f64::NEG_INFINITY;
        for site in sites.iter_mut().rev() {
            reach = reach.max(site.time + (SURE.1 + 1.0) * site.sd);
            site.out_of_reach = reach;
        }
        let end = sites.iter().map(|site| site.time + 8.0 * site.sd).fold(0.0, f64::max);
        Self {
            sites,
            end,
            mean: model.mean_time(),
            machine: MachineLaw::quiet(),
            by_delays: Vec::new(),
        }
    }

    /// The same loop on `machine`.
    pub fn on(&self, machine: MachineLaw) -> Self {
        let time = |step: usize| self.end * step as f64 / TABULATED as f64;
        let mut by_delays = Vec::new();
        if !machine.is_quiet() {
            let own = Vec::from_iter((0..=TABULATED).map(|step| self.of_the_loop(time(step))));
            let most = machine.delays_met(self.end / self.mean).ceil() as usize;
            for (count, delays) in machine.delay_sums().take(most + 1).enumerate() {
                let mut survival = vec![0.0; TABULATED + 1];
                for step in (0..TABULATED).rev() {
                    let expected = machine.delays_met(time(step) / self.mean);
                    let chance = (1.0 - (expected - count as f64).abs()).max(0.0);
                    survival[step] = survival[step + 1] + chance * (own[step] - own[step + 1]);
                }
                by_delays.push(DelayedCalls { survival, delays });
            }
        }
        Self { sites: self.sites.clone(), machine, by_delays, ..*self }
    }

    fn of_the_loop(&self, time: f64) -> f64 {
        let beyond = |site: &NormalSite| match (time - site.time) / site.sd {
            z if z < SURE.0 => site.probability,
            z if z >= SURE.1 => 0.0,
            z => site.probability * normal_sf(z),
        };
        let (longer, rest) =
            self.sites.split_at(self.sites.partition_point(|site| time < site.so_far.1));
        let near = rest.iter().take_while(|site| time <= site.out_of_reach);
        near.fold(longer.last().map_or(0.0, |site| site.so_far.0), |sum, site| sum + beyond(site))
    }

    /// P(T > `time`).
    pub fn survival(&self, time: f64) -> f64 {
        if self.by_delays.is_empty() {
            return self.of_the_loop(time);
        }
        let interpolated = |table: &[f64], time: f64| {
            let place = (time / self.end * TABULATED as f64).clamp(0.0, TABULATED as f64);
            let at = |step: usize| table.get(step).copied().unwrap_or(0.0);
            at(place as usize) * (1.0 - place.fract()) + at(place as usize + 1) * place.fract()
        };
        let beyond = |time: f64| -> f64 {
            let each = self.by_delays.iter().flat_map(|DelayedCalls { survival, delays }| {
                delays.iter().map(move |(delay, p)| p * interpolated(survival, time - delay))
            });
            each.sum()
        };
        self.machine.slowdowns.iter().map(|(slowdown, share)| share * beyond(time / slowdown)).sum()
    }

    /// The (1 − `miss`) quantile.
    pub fn exceeded(&self, miss: f64) -> f64 {
        let most = |law: &[(f64, f64)]| law.iter().map(|one| one.0).fold(0.0, f64::max);
        let delay = self.by_delays.last().map_or(0.0, |calls| most(&calls.delays));
        let high = most(&self.machine.slowdowns) * (self.end + delay);
        // On the logarithm, since a delay may be of any size.
        bisect((1e-9 * self.end).ln(), high.ln(), 44, |log| self.survival(log.exp()) <= miss).exp()
    }

    /// Evenly spaced times, from just below the base to where the survival is `rarest`, each with
    /// its survival.
    pub fn curve(&self, rarest: f64, points: usize) -> Vec<(f64, f64)> {
        let base = self.sites[self.sites.len() - 1].time;
        let (from, to) = (0.95 * base.max(0.0), self.exceeded(rarest));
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
    use crate::recovery::exits::model::{Increment, Noise};

    fn two_exits() -> Model {
        let exits =
            [(25_600.0, 0.6), (31_000.0, 0.4)].map(|(cost, share)| Increment { cost, share });
        Model::new(71_000.0, exits.to_vec(), 0.23, Noise([0.01, 0.0, 0.0]))
    }

    #[test]
    fn slow_spells_and_delays_mix_the_loops_own_tail() {
        let (slowdowns, delays) = (vec![(1.0, 0.9), (2.0, 0.1)], vec![(6e5, 0.02), (0.0, 0.98)]);
        let own = Latency::new(&two_exits(), 1e-9);
        let mixed = own.on(MachineLaw { slowdowns, delays, by_length: 0.0 });
        for miss in [1e-2, 1e-5, 1e-9] {
            let time = mixed.exceeded(miss);
            let at = |time: f64| 0.98 * own.survival(time) + 0.02 * own.survival(time - 6e5);
            crate::testing::assert_near(0.9 * at(time) + 0.1 * at(time / 2.0), miss, 0.02 * miss);
        }
    }

    #[test]
    fn a_long_call_meets_a_delay_in_each_time_slice() {
        let (model, slice) = (two_exits(), 4e5);
        let share = model.mean_time() / slice;
        let (slowdowns, delays) = (vec![(1.0, 1.0)], vec![(slice, share), (0.0, 1.0 - share)]);
        let shared =
            Latency::new(&model, 1e-9).on(MachineLaw { slowdowns, delays, by_length: 1.0 });
        // The loop takes 2.26e6 at 1e-9, and so waits for five or six slices.
        assert!((4.2e6..4.7e6).contains(&shared.exceeded(1e-9)), "{}", shared.exceeded(1e-9));
    }

    #[test]
    fn agrees_with_a_sum_over_binomials_far_into_the_tail() {
        let latency = Latency::new(&two_exits(), 1e-9);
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
