//! Where a model puts its times: one layer of sites for each number of rejections.
//!
//! Each layer is the last one convolved with the exits. Sites closer than the noise are merged,
//! keeping their mean and variance, so a dozen exits cost little more than three.

use std::ops::Range;

use super::{Kernel, Model, WINDOW};
use crate::recovery::exits::machine::delays::{MOST_DELAYED, exposure};

/// The most bins that a layer's sites are sorted into.
const MAX_BINS: f64 = 4096.0;
/// The fewest sites that a layer may be held to.
const MIN_SITES: usize = 48;

/// The range and the resolution of the sites that are computed.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Extent {
    /// No site is needed beyond this time.
    pub until: f64,
    /// The most rejections.
    pub depth: usize,
    /// The most sites in the first layer.
    pub detail: usize,
    /// The factor by which that limit shrinks from one layer to the next.
    pub taper: f64,
    /// Sites with less than this share of their layer are left out.
    pub negligible: f64,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Site {
    pub time: f64,
    /// The probability of this site, given its layer.
    pub share: f64,
    /// The variance among the sites that were merged into this one.
    pub spread: f64,
}

#[derive(Clone, Debug)]
pub(crate) struct SiteLayer {
    pub rejections: usize,
    /// The prior probability of this many rejections.
    pub weight: f64,
    /// The time of such a call, as a multiple of the mean call's.
    pub length: f64,
    /// The squared scale of the noise.
    pub noise: f64,
    /// By ascending time.
    pub sites: Vec<Site>,
    /// For each site in turn, how often each exit and then each pause is taken on the way to it.
    counts: Vec<f64>,
    columns: usize,
    /// The widest window of any site.
    reach: f64,
}

impl SiteLayer {
    pub(crate) fn counts(&self, site: usize) -> &[f64] {
        &self.counts[site * self.columns..][..self.columns]
    }

    /// The share of a site's calls that were paused, and the time that this adds on average.
    pub(crate) fn pause_at(&self, site: usize, first: &Self) -> (f64, f64) {
        let (base, paused) = first.sites.split_first().expect("no layer is empty");
        let shares = &self.counts(site)[self.columns - paused.len()..];
        let added = shares.iter().zip(paused).map(|(share, site)| share * (site.time - base.time));
        (shares.iter().sum(), added.sum())
    }

    /// Scales the shares of the paused sites by this layer's exposure, and the others to match.
    fn expose_to_pauses(&mut self, model: &Model) {
        let mean = model.paused_share().clamp(1e-9, 1.0 - 1e-9);
        let own =
            (mean * exposure(model.paused_by_length, self.length)).min(mean.max(MOST_DELAYED));
        for (site, counts) in self.sites.iter_mut().zip(self.counts.chunks_exact(self.columns)) {
            let paused = counts[model.exits.len()..].iter().sum::<f64>().min(1.0);
            site.share *= paused * own / mean + (1.0 - paused) * (1.0 - own) / (1.0 - mean);
        }
    }

    /// The most probable site for a call that took `time`, or where it was `delayed`, the most
    /// probable one before that.
    pub(crate) fn likeliest_site(&self, time: f64, delayed: bool) -> f64 {
        let likeliest = |sites: &mut dyn Iterator<Item = &Site>| {
            let densities = sites.map(|site| (self.kernel(site).at(time).0, site.time));
            densities.max_by(|a, b| a.0.total_cmp(&b.0)).map(|best| best.1)
        };
        let near = self.near(time).map(|near| near.1);
        likeliest(&mut near.filter(|site| !delayed || site.time < time))
            .or_else(|| likeliest(&mut self.sites.iter().filter(|site| site.time < time)))
            .unwrap_or(self.sites[0].time)
    }

    pub fn variance(&self, site: &Site) -> f64 {
        self.noise + site.spread
    }

    pub(crate) fn kernel(&self, site: &Site) -> Kernel {
        Kernel::new(site.time, self.variance(site), self.weight * site.share)
    }

    /// Each site that has any of the sorted `times` in its window, with their range.
    pub(crate) fn windows<'a>(
        &'a self,
        times: &'a [f64],
    ) -> impl Iterator<Item = (usize, Range<usize>)> {
        let [mut from, mut to] = [-self.reach, self.reach]
            .map(|reach| times.partition_point(|&time| time < self.sites[0].time + reach));
        let walk = |index: &mut usize, bound: f64| {
            while *index > 0 && times[*index - 1] >= bound {
                *index -= 1;
            }
            while *index < times.len() && times[*index] < bound {
                *index += 1;
            }
        };
        self.sites.iter().enumerate().filter_map(move |(index, site)| {
            let reach = WINDOW * self.variance(site).sqrt();
            walk(&mut from, site.time - reach);
            walk(&mut to, site.time + reach);
            (from < to).then_some((index, from..to))
        })
    }

    /// The sites that `time` may belong to, with their indices.
    pub(crate) fn near(&self, time: f64) -> impl Iterator<Item = (usize, &Site)> {
        self.between(time - self.reach, time + self.reach)
    }

    pub(crate) fn between(&self, from: f64, to: f64) -> impl Iterator<Item = (usize, &Site)> {
        let overlaps = self.sites[0].time <= to && from <= self.sites[self.sites.len() - 1].time;
        let first = match overlaps {
            true => self.sites.partition_point(|site| site.time < from),
            false => self.sites.len(),
        };
        (first..).zip(&self.sites[first..]).take_while(move |(_, site)| site.time <= to)
    }
}

/// The layers from no rejection upwards. None is empty.
pub(crate) fn layers(model: &Model, extent: &Extent) -> Vec<SiteLayer> {
    let mut layers = Vec::with_capacity(extent.depth + 1);
    layers.push(first_layer(model));
    let mut bins = Bins::default();
    let mut allowance = extent.detail as f64;
    while layers.len() <= extent.depth {
        let parent = &layers[layers.len() - 1];
        let most = (allowance as usize).max(MIN_SITES);
        let layer = bins.next_layer(parent, model, extent, most);
        if layer.sites.is_empty() {
            break;
        }
        layers.push(layer);
        allowance *= extent.taper;
    }
    if !model.pauses.is_empty() {
        layers.iter_mut().for_each(|layer| layer.expose_to_pauses(model));
    }
    layers
}

/// The base, and the base after each pause.
fn first_layer(model: &Model) -> SiteLayer {
    let (exits, noise) = (model.exits.len(), model.noise.variance(0));
    let columns = exits + model.pauses.len();
    let unpaused = 1.0 - model.paused_share();
    let mut sites = vec![Site { time: model.base, share: unpaused.max(1e-9), spread: 0.0 }];
    let mut counts = vec![0.0; columns];
    for (which, pause) in model.pauses.iter().enumerate() {
        let spread = model.noise.growth(pause.cost / model.mean_cost());
        sites.push(Site { time: model.base + pause.cost, share: pause.share, spread });
        counts.extend((0..columns).map(|column| f64::from(column == exits + which)));
    }
    let (weight, reach) =
        (model.probability_ratio(0), WINDOW * (noise + sites[sites.len() - 1].spread).sqrt());
    SiteLayer {
        rejections: 0,
        weight,
        length: model.length_of(0),
        noise,
        sites,
        counts,
        columns,
        reach,
    }
}

/// Work space for merging, kept from one layer to the next.
#[derive(Default)]
struct Bins {
    /// For each bin, one more than the index of its sums; zero where it is empty.
    slots: Vec<u32>,
    /// For each occupied bin: its share, two moments of time, and the count of each exit.
    sums: Vec<f64>,
    /// The width that an overfull layer was last forced to.
    forced_width: f64,
}

impl Bins {
    fn next_layer(
        &mut self,
        parent: &SiteLayer,
        model: &Model,
        extent: &Extent,
        most: usize,
    ) -> SiteLayer {
        let (exit_count, columns) = (model.exits.len(), parent.columns);
        let rejections = parent.rejections + 1;
        let noise = model.noise.variance(rejections);
        let start = parent.sites[0].time + model.cheapest();
        let span =
            parent.sites[parent.sites.len() - 1].time + model.exits[exit_count - 1].cost - start;
        // A short list of sites is not worth scanning thousands of bins for.
        let bins = MAX_BINS.min(32.0 * (parent.sites.len() * exit_count) as f64);
        let mut width = noise.sqrt().max(span / bins).max(self.forced_width);
        while self.fill(parent, model, start, span, width, extent.negligible) > most {
            width = (1.5 * width).max(span / (1.5 * most as f64));
            self.forced_width = width;
        }

        let weight = parent.weight * model.probability_ratio(rejections);
        let (occupied, mut widest) = (self.sums.len() / (columns + 3), 0.0_f64);
        let (mut sites, mut counts) =
            (Vec::with_capacity(occupied), Vec::with_capacity(occupied * columns));
        for &slot in self.slots.iter().filter(|&&slot| slot > 0) {
            let sums = &self.sums[(slot as usize - 1) * (columns + 3)..][..columns + 3];
            let (share, per_share) = (sums[0], 1.0 / sums[0]);
            let offset = sums[1] * per_share;
            let spread = (sums[2] * per_share - offset * offset).max(0.0);
            let beyond = start + offset - extent.until;
            if beyond > 0.0 && beyond * beyond > WINDOW * WINDOW * (noise + spread) {
                break;
            }
            if share >= extent.negligible {
                sites.push(Site { time: start + offset, share, spread });
                counts.extend(sums[3..].iter().map(|count| count * per_share));
                widest = widest.max(spread);
            }
        }
        let reach = WINDOW * (noise + widest).sqrt();
        let length = model.length_of(rejections);
        SiteLayer { rejections, weight, length, noise, sites, counts, columns, reach }
    }

    /// Adds each exit to each of `parent`'s sites, and bins the results. Returns the number of bins
    /// whose share is not negligible.
    fn fill(
        &mut self,
        parent: &SiteLayer,
        model: &Model,
        start: f64,
        span: f64,
        width: f64,
        negligible: f64,
    ) -> usize {
        let (stride, per_width) = (parent.columns + 3, 1.0 / width);
        let last = (span * per_width) as usize;
        self.slots.clear();
        self.slots.resize(last + 1, 0);
        self.sums.clear();
        let (mut occupied, cross_term) = (0, 2.0 * model.noise.0[2] / model.mean_cost());
        for (site, counts) in parent.sites.iter().zip(parent.counts.chunks_exact(parent.columns)) {
            // A paused call has the noise of one that is as long by rejections, or a pause could
            // win by getting under the noise floor. The first layer has the pause's own noise,
            // and each rejection adds the quadratic's cross term.
            let pauses = model.pauses.iter().zip(&counts[model.exits.len()..]);
            let paused: f64 = pauses.map(|(pause, share)| pause.cost * share).sum();
            let spread = site.spread + cross_term * paused;
            for (which, exit) in model.exits.iter().enumerate() {
                let (offset, share) = (site.time + exit.cost - start, site.share * exit.share);
                let slot = &mut self.slots[((offset * per_width) as u32 as usize).min(last)];
                if *slot == 0 {
                    occupied += 1;
                    *slot = occupied;
                    self.sums.resize(occupied as usize * stride, 0.0);
                }
                let sums = &mut self.sums[(*slot as usize - 1) * stride..][..stride];
                sums[0] += share;
                sums[1] += share * offset;
                sums[2] += share * (offset * offset + spread);
                sums[3..].iter_mut().zip(counts).for_each(|(sum, count)| *sum += share * count);
                sums[3 + which] += share;
            }
        }
        self.sums.chunks_exact(stride).filter(|sums| sums[0] >= negligible).count()
    }
}

#[cfg(test)]
mod tests {
    use super::super::{Increment, Noise};
    use super::*;

    #[test]
    fn a_paused_call_has_the_noise_of_one_that_is_as_long_by_rejections() {
        let exit = Increment { cost: 10.0, share: 1.0 };
        let model = Model::new(7.0, vec![exit], 0.25, Noise([1e-3, 2e-3, 3e-3]))
            .with_pauses(vec![Increment { cost: 20.0, share: 0.4 }]);
        let extent = Extent { until: 1e9, depth: 6, detail: 100, taper: 1.0, negligible: 1e-9 };
        for layer in layers(&model, &extent) {
            let expected = model.noise.variance(layer.rejections + 2);
            crate::testing::assert_near(layer.variance(&layer.sites[1]), expected, 1e-9);
        }
    }

    #[test]
    fn merging_keeps_each_layers_mass_mean_and_variance() {
        let exits = (0..9).map(|i| Increment { cost: f64::from(i + 9).sqrt(), share: 1.0 / 9.0 });
        let model = Model::new(7.0, exits.collect(), 0.25, Noise([1e-8, 0.0, 0.0]));
        let extent = Extent { until: 1e9, depth: 30, detail: 100, taper: 1.0, negligible: 1e-300 };
        let layers = layers(&model, &extent);
        assert_eq!((layers.len(), layers[1].sites.len()), (31, 9));
        for layer in &layers {
            let m = layer.rejections as f64;
            let mean = model.base + m * model.mean_cost();
            let sum = |f: &dyn Fn(&Site) -> f64| -> f64 {
                layer.sites.iter().map(|site| site.share * f(site)).sum()
            };
            assert!(layer.sites.len() <= 100);
            assert!((sum(&|_| 1.0) - 1.0).abs() < 1e-9);
            assert!((sum(&|site| site.time) - mean).abs() < 1e-9);
            let variance = sum(&|site| (site.time - mean).powi(2) + site.spread);
            // The squares of the costs are 9 to 17.
            assert!((variance - m * (13.0 - model.mean_cost().powi(2))).abs() < 1e-8);
            assert!((layer.counts(0).iter().sum::<f64>() - m).abs() < 1e-9);
        }
    }
}
