//! Delays of any length, added to an ordinary call.
//!
//! Their density is a mixture of Erlang densities λ²·d·exp(−λd), whose means are a factor of three
//! apart. Convolving the sites with these is a recursive filter, so it takes one pass over the
//! sorted sites and times.
//!
//! Some delays come once in so many calls, and some once in so much time, as a scheduler's do. So
//! a call's chance of one is the mean call's times its [`exposure`].

pub(crate) const SCALES: usize = 10;
/// The mean of the longest scale, in scaled time: about 1,000 rejections, or a few time slices
/// of a fast host. The shortest is about a twentieth of a rejection.
const LONGEST_MEAN: f64 = 243.0;
/// The least number of delayed calls at each scale, so that no time has a density of zero.
const UNSEEN: f64 = 0.01;
/// The largest share of calls that may be delayed.
pub(crate) const MOST_DELAYED: f64 = 0.95;
/// In a smaller sample than this, the prior on delays shrinks in proportion, or it would dominate.
const FULL_PRIOR_FROM: f64 = 1000.0;
/// The weight of the prior on `by_length`, as a number of delayed calls.
const PRIOR_DELAYS: f64 = 10.0;

/// How the expected numbers of delayed calls become shares. The number c at one scale, of a at
/// that scale and its two neighbours, becomes (c + `prior` · c/a) · (1 − (`lone`/a)²). The last
/// factor is Breiman's garrote: without it, each long run of rejections would be fitted by a delay
/// of its own.
#[derive(Clone, Copy)]
pub(crate) struct DelayShrinkage {
    prior: f64,
    lone: f64,
}

impl DelayShrinkage {
    /// Towards no delays.
    pub const SPARSE: Self = Self { prior: 0.0, lone: 1.3 };
    /// For a machine that is known to delay calls. Long delays hide among long runs of rejections,
    /// and maximum likelihood finds only about half of them. The prior makes up for that.
    pub const EXPECTING_DELAYS: Self = Self { prior: 2.0, lone: 2.0 };
}

/// A call's chance of a delay, as a multiple of the mean call's. `length` is its time as a multiple
/// of the mean call's, and `by_length` the share of delays that come in proportion to time.
pub(crate) fn exposure(by_length: f64, length: f64) -> f64 {
    1.0 + by_length * (length - 1.0)
}

/// Estimates `by_length` from groups of calls, each as its length, its number of calls and how many
/// were delayed. Delayed calls are longer than the mean by `by_length` · Var(length).
///
/// The times seldom show it well, so it is shrunk towards 1 on a host, whose speed varies, and
/// towards 0 on a board.
pub(crate) fn fit_by_length(groups: &[[f64; 3]], is_host: bool) -> f64 {
    let sum = |of: &dyn Fn(&[f64; 3]) -> f64| groups.iter().map(of).sum::<f64>();
    let calls = sum(&|[_, calls, _]| *calls).max(f64::MIN_POSITIVE);
    let mean = sum(&|[length, calls, _]| length * calls) / calls;
    let variance = sum(&|[length, calls, _]| (length - mean).powi(2) * calls) / calls;
    let excess = sum(&|[length, _, delayed]| (length - mean) * delayed) / variance.max(1e-9);
    let delayed = sum(&|[_, _, delayed]| *delayed);
    ((excess + PRIOR_DELAYS * f64::from(is_host)) / (delayed + PRIOR_DELAYS)).clamp(0.0, 1.0)
}

/// One number for each scale of delay, from the longest down.
pub(crate) type PerScale = [f64; SCALES];

/// Each scale's λ.
const RATES: PerScale = {
    let mut rates = [2.0 / LONGEST_MEAN; SCALES];
    let mut scale = 1;
    while scale < SCALES {
        rates[scale] = 3.0 * rates[scale - 1];
        scale += 1;
    }
    rates
};

pub(crate) fn mean_delay(scale: usize) -> f64 {
    2.0 / RATES[scale]
}

/// The shares of calls of the mean length that are delayed.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Delays {
    by_scale: PerScale,
    /// Times that no delay explains: below the base, or absurdly long.
    strays: f64,
    /// The share of delays that come in proportion to a call's time.
    pub by_length: f64,
}

/// The shares of one layer's calls that lie on their site, and that are delayed at each scale.
#[derive(Clone, Debug)]
pub(crate) struct DelaySplit {
    pub on_site: f64,
    pub delayed: PerScale,
}

impl Delays {
    /// With `share` more, spread evenly.
    pub(crate) fn plus(self, share: f64) -> Self {
        let each = share / (SCALES + 1) as f64;
        Self { by_scale: self.by_scale.map(|own| own + each), strays: self.strays + each, ..self }
            .capped()
    }

    pub(crate) fn share(&self) -> f64 {
        self.strays + self.by_scale.iter().sum::<f64>()
    }

    fn capped(self) -> Self {
        let factor = (MOST_DELAYED / self.share()).min(1.0);
        Self {
            by_scale: self.by_scale.map(|own| own * factor),
            strays: self.strays * factor,
            ..self
        }
    }

    /// A delay much shorter than the noise is part of the noise, and leaves its call on its site.
    ///
    /// `noise` is the layer's squared scale, and `length` its time as a multiple of the mean call's.
    pub(crate) fn split(&self, noise: f64, length: f64) -> DelaySplit {
        let exposure = exposure(self.by_length, length);
        let own = Self { by_scale: self.by_scale.map(|share| share * exposure), ..*self }.capped();
        let delayed: PerScale = std::array::from_fn(|scale| {
            own.by_scale[scale] / (1.0 + (RATES[scale] * RATES[scale] * noise).powi(2))
        });
        DelaySplit { on_site: 1.0 - self.strays - delayed.iter().sum::<f64>(), delayed }
    }

    /// The strays' density at `excess` above the base: a Pareto tail on either side.
    pub(crate) fn stray_density(&self, excess: f64) -> f64 {
        let reach = if excess < 0.0 { 1.0 } else { LONGEST_MEAN };
        0.5 * self.strays * reach / (reach + excess.abs()).powi(2)
    }

    /// The M step, from the expected numbers of such calls among `n`.
    pub(crate) fn fitted(
        (delayed, strays): (PerScale, f64),
        n: f64,
        by_length: f64,
        DelayShrinkage { prior, lone }: DelayShrinkage,
    ) -> Self {
        let prior = prior * (n / FULL_PRIOR_FROM).min(1.0);
        let share = |calls: f64, alike: f64| {
            (calls * (1.0 + prior / alike) * (1.0 - (lone / alike).powi(2))).max(UNSEEN) / n
        };
        let by_scale = std::array::from_fn(|at| {
            share(delayed[at], delayed[at.saturating_sub(1)..SCALES.min(at + 2)].iter().sum())
        });
        Self { by_scale, strays: share(strays, strays), by_length }.capped()
    }

    /// Without the scales whose mean is over `length`, among `n` calls. `None` where they hold
    /// less than half a call.
    pub(crate) fn shorter_than(mut self, length: f64, n: f64) -> Option<Self> {
        let count = (0..SCALES).filter(|&scale| mean_delay(scale) > length).count();
        let calls = n * self.by_scale[..count].iter().sum::<f64>();
        self.by_scale[..count].fill(UNSEEN / n);
        (calls > 0.5).then_some(self)
    }

    /// No delays, at the same `by_length`.
    pub(crate) fn cleared(self) -> Self {
        Self { by_length: self.by_length, ..Self::default() }
    }

    /// The penalty for the scales that are in use, in nats.
    pub(crate) fn penalty(&self, n: f64) -> f64 {
        self.by_scale.iter().chain([&self.strays]).map(|share| (n * share).ln_1p()).sum()
    }
}

/// exp(−λ·`distance`) for each λ.
fn decay(distance: f64) -> PerScale {
    let mut factor = 1.0;
    std::array::from_fn(|scale| {
        // Each is the cube of the last. Cubing triples the rounding error, so it starts twice.
        let own =
            if scale % 5 == 0 { (-RATES[scale] * distance).max(-200.0).exp() } else { factor };
        // Subnormal numbers are slow.
        factor = if own > 1e-30 { own * own * own } else { 0.0 };
        own
    })
}

/// Σ w·exp(−λd) and Σ w·d·exp(−λd), over weights w at distances d.
#[derive(Clone, Copy, Default)]
struct ErlangSums([PerScale; 2]);

impl ErlangSums {
    fn advance(&mut self, distance: f64, decay: &PerScale) {
        let [zeroth, first] = &mut self.0;
        for scale in 0..SCALES {
            first[scale] = (first[scale] + distance * zeroth[scale]) * decay[scale];
            zeroth[scale] *= decay[scale];
        }
    }

    fn add(&mut self, weights: &PerScale, distance: f64) {
        for (scale, decay) in decay(distance).into_iter().enumerate() {
            self.0[0][scale] += weights[scale] * decay;
            self.0[1][scale] += weights[scale] * decay * distance;
        }
    }

    fn densities(&self) -> PerScale {
        std::array::from_fn(|scale| RATES[scale] * RATES[scale] * self.0[1][scale])
    }
}

/// The times at which a density is wanted.
#[derive(Clone, Debug)]
pub(crate) struct DelayFilter {
    /// Ascending.
    pub times: Vec<f64>,
    /// From each time's predecessor to it: the gap, and the decay over it.
    gaps: Vec<(f64, PerScale)>,
}

impl DelayFilter {
    pub fn new(times: Vec<f64>) -> Self {
        let gap = |at: usize| times[at] - times[at.saturating_sub(1)];
        let gaps = (0..times.len()).map(|at| (gap(at), decay(gap(at)))).collect();
        Self { times, gaps }
    }

    /// Calls `take` with the index of each time and the density of delayed calls there. `sources`
    /// are ascending sites, each with its delayed shares.
    pub fn spread(
        &self,
        sources: impl Iterator<Item = (f64, PerScale)>,
        mut take: impl FnMut(usize, f64),
    ) {
        let (mut sources, mut sums) = (sources.peekable(), ErlangSums::default());
        let Some(&(first, _)) = sources.peek() else { return };
        for at in self.times.partition_point(|&time| time < first)..self.times.len() {
            let (time, (gap, decay)) = (self.times[at], &self.gaps[at]);
            sums.advance(*gap, decay);
            while let Some((site, weights)) = sources.next_if(|source| source.0 <= time) {
                sums.add(&weights, time - site);
            }
            take(at, sums.densities().iter().sum());
        }
    }

    /// The transpose of [`spread`](Self::spread): for each of the descending `sites`, the sum over
    /// the times of weight · Erlang density.
    pub fn gather(
        &self,
        weights: &[f64],
        sites: impl Iterator<Item = f64>,
    ) -> impl Iterator<Item = PerScale> {
        let (mut sums, mut reached) = (ErlangSums::default(), self.times.len());
        sites.map(move |site| {
            while reached > 0 && self.times[reached - 1] >= site {
                if let Some((gap, decay)) = self.gaps.get(reached) {
                    sums.advance(*gap, decay);
                }
                reached -= 1;
                sums.0[0].iter_mut().for_each(|sum| *sum += weights[reached]);
            }
            let (mut own, distance) = (sums, self.times.get(reached).map_or(0.0, |t| t - site));
            own.advance(distance, &decay(distance));
            own.densities()
        })
    }
}

#[test]
fn the_filter_is_the_sum_of_erlang_densities_in_both_directions() {
    let (times, sites) = ([0.5, 1.0, 1.25, 4.0, 9.0], [0.75, 1.2, 3.0]);
    let erlang = |d: f64| -> f64 {
        RATES.iter().map(|rate| rate * rate * d.max(0.0) * (-rate * d.abs()).exp()).sum()
    };
    let (filter, mut spread) = (DelayFilter::new(times.to_vec()), [0.0; 5]);
    filter.spread(sites.iter().map(|&site| (site, [site; SCALES])), |at, sum| spread[at] = sum);
    for (time, found) in times.iter().zip(spread) {
        let expected: f64 = sites.iter().map(|site| site * erlang(time - site)).sum();
        crate::testing::assert_near(found, expected, 1e-12);
    }
    for (site, found) in sites.iter().rev().zip(filter.gather(&times, sites.into_iter().rev())) {
        let expected: f64 = times.iter().map(|time| time * erlang(time - site)).sum();
        crate::testing::assert_near(found.iter().sum(), expected, 1e-12);
    }
}
