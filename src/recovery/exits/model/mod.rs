//! The parameters of a rejection loop and of the machine that runs it.

pub(crate) mod likelihood;
pub(crate) mod linear;
pub(crate) mod sample;
pub(crate) mod sites;

use super::machine::delays::Delays;
use super::machine::speed::SpeedChain;

/// The most exits that a model may have.
pub(crate) const MAX_EXITS: usize = 16;
pub(crate) const MAX_PAUSES: usize = 4;
/// An exit with less than this share of the rejections is rare.
pub(crate) const RARE: f64 = 0.03;
/// Degrees of freedom of the Student t noise. At 7 its density needs no root and no power.
pub(crate) const DOF: f64 = 7.0;
/// The density of that distribution at zero.
const PEAK: f64 = 0.384_991_450_832_267_3;
/// A site's density is taken as zero beyond this many scales of the noise.
pub(crate) const WINDOW: f64 = 10.0;

/// `time = slowdown · (base + Σ count · cost + noise + delay)`, with independent attempts.
#[derive(Clone, Debug)]
pub(crate) struct Model {
    pub base: f64,
    /// By ascending cost, with shares of all rejections.
    pub exits: Vec<Increment>,
    /// The probability that an attempt is accepted.
    pub acceptance: f64,
    pub law: CountLaw,
    pub noise: Noise,
    /// Delays of a fixed length, such as a longer message. A call has one at most. By ascending
    /// cost, with shares of all calls.
    pub pauses: Vec<Increment>,
    /// The share of the pauses that come in proportion to a call's time. It is not that of the
    /// delays: a host's scheduler does, and an extra hash block on the same host does not.
    pub paused_by_length: f64,
    /// Delays of any length.
    pub delays: Delays,
    /// `None` is one speed throughout.
    pub speed: Option<SpeedChain>,
}

/// What an exit or a pause adds, in scaled time, and how often.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Increment {
    pub cost: f64,
    pub share: f64,
}

/// How the number of steps in a call is distributed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum CountLaw {
    /// As in a rejection loop.
    Geometric,
    /// As with interrupts. It is fitted only as a rival to the loop.
    Poisson,
}

/// The noise's squared scale after m rejections is a quadratic in m with these coefficients.
/// Between them they cover jitter per call, jitter per attempt, and drift.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Noise(pub [f64; 3]);

impl Noise {
    pub fn variance(&self, rejections: usize) -> f64 {
        self.0[0] + self.growth(rejections as f64)
    }

    /// The part of it that `m` rejections add.
    pub fn growth(&self, m: f64) -> f64 {
        m * (self.0[1] + m * self.0[2])
    }

    /// Noise whose scale is `share` of the time.
    pub fn relative(model: &Model, share: f64) -> Self {
        let (base, cost) = (share * model.base.max(0.0), share * model.mean_cost());
        Self([base * base, 2.0 * base * cost, cost * cost])
    }

    pub fn at_least(self, floor: Self) -> Self {
        Self([0, 1, 2].map(|term| self.0[term].max(floor.0[term])))
    }

    pub fn plus(self, other: Self) -> Self {
        Self([0, 1, 2].map(|term| self.0[term] + other.0[term]))
    }
}

impl Model {
    /// A loop at one speed, with no delays.
    pub fn new(base: f64, exits: Vec<Increment>, acceptance: f64, noise: Noise) -> Self {
        let (law, pauses, delays) = (CountLaw::Geometric, Vec::new(), Delays::default());
        Self {
            base,
            exits,
            acceptance,
            law,
            noise,
            pauses,
            paused_by_length: 0.0,
            delays,
            speed: None,
        }
    }

    /// P(m) / P(m − 1) for m = `rejections`, and P(0) for none.
    pub fn probability_ratio(&self, rejections: usize) -> f64 {
        match (self.law, rejections) {
            (CountLaw::Geometric, 0) => self.acceptance,
            (CountLaw::Geometric, _) => 1.0 - self.acceptance,
            (CountLaw::Poisson, 0) => (-self.mean_rejections()).exp(),
            (CountLaw::Poisson, _) => self.mean_rejections() / rejections as f64,
        }
    }

    /// The mean cost of a rejection.
    pub fn mean_cost(&self) -> f64 {
        self.exits.iter().map(|exit| exit.cost * exit.share).sum()
    }

    pub fn mean_rejections(&self) -> f64 {
        1.0 / self.acceptance - 1.0
    }

    pub fn mean_time(&self) -> f64 {
        self.base + self.mean_rejections() * self.mean_cost()
    }

    /// The time of a call with `rejections` rejections, as a multiple of the mean call's.
    pub fn length_of(&self, rejections: usize) -> f64 {
        ((self.base + rejections as f64 * self.mean_cost()) / self.mean_time()).abs()
    }

    pub fn paused_share(&self) -> f64 {
        self.pauses.iter().map(|pause| pause.share).sum()
    }

    /// The share of delays and pauses together that come in proportion to a call's time.
    pub fn by_length(&self) -> f64 {
        let (delayed, paused) = (self.delays.share(), self.paused_share());
        (delayed * self.delays.by_length + paused * self.paused_by_length)
            / (delayed + paused).max(f64::MIN_POSITIVE)
    }

    /// The mean cost of a rejection, as a multiple of the noise on a call with one.
    pub fn sharpness(&self) -> f64 {
        self.mean_cost() / self.noise.variance(1).sqrt()
    }

    pub fn cheapest(&self) -> f64 {
        self.exits[0].cost
    }

    /// The same model with other exits, put in order and with their shares scaled to add up to 1.
    pub fn with_exits(&self, mut exits: Vec<Increment>) -> Self {
        let total: f64 = exits.iter().map(|exit| exit.share).sum();
        exits.iter_mut().for_each(|exit| exit.share /= total);
        exits.sort_by(|a, b| a.cost.total_cmp(&b.cost));
        Self { exits, ..self.clone() }
    }

    /// The same model with other pauses. Where one is negative, the base moves down to it.
    pub fn with_pauses(&self, mut pauses: Vec<Increment>) -> Self {
        let share = 1.0 - pauses.iter().map(|pause| pause.share).sum::<f64>();
        pauses.push(Increment { cost: 0.0, share: share.max(0.0) });
        pauses.sort_by(|a, b| a.cost.total_cmp(&b.cost));
        let lowest = pauses.remove(0).cost;
        pauses.iter_mut().for_each(|pause| pause.cost -= lowest);
        Self { base: self.base + lowest, pauses, ..self.clone() }
    }

    /// The loop in which two of the cheapest rejections are one, and one left over is a pause. With
    /// m of them in the mean call, a share m / (1 + 2m) of the calls have one left over. This
    /// model's own pauses become exits.
    pub fn with_cheapest_paired(&self) -> Self {
        let per_call =
            |exit: &Increment| Increment { share: exit.share * self.mean_rejections(), ..*exit };
        let mut uses = Vec::from_iter(self.exits.iter().map(per_call).chain(self.pauses.clone()));
        let Increment { cost, share: m } = uses[0];
        let left_over = Increment { cost, share: m / (1.0 + 2.0 * m) };
        uses[0] = Increment { cost: 2.0 * cost, share: (m - left_over.share) / 2.0 };
        let acceptance = 1.0 / (1.0 + uses.iter().map(|exit| exit.share).sum::<f64>());
        Self { acceptance, pauses: vec![left_over], ..self.with_exits(uses) }
    }

    /// The same loop at a speed that varies, with a scheduler's delays.
    pub fn on_a_host(mut self) -> Self {
        self.delays.by_length = 1.0;
        Self { paused_by_length: 1.0, speed: Some(SpeedChain::default()), ..self }
    }

    /// The same loop on a machine that takes `factor` times as long.
    pub fn slowed(&self, factor: f64) -> Self {
        let slowed = |steps: &[Increment]| {
            Vec::from_iter(steps.iter().map(|step| Increment { cost: factor * step.cost, ..*step }))
        };
        Self {
            base: factor * self.base,
            exits: slowed(&self.exits),
            pauses: slowed(&self.pauses),
            noise: Noise(self.noise.0.map(|term| term * factor * factor)),
            ..self.clone()
        }
    }
}

/// Student's t density around one site.
#[derive(Clone, Copy)]
pub(crate) struct Kernel {
    centre: f64,
    height: f64,
    narrowness: f64,
}

impl Kernel {
    pub fn new(centre: f64, variance: f64, weight: f64) -> Self {
        Self { centre, height: weight * PEAK / variance.sqrt(), narrowness: 1.0 / (DOF * variance) }
    }

    /// The weighted density at `time`, and its residual's weight in iteratively reweighted least
    /// squares: (ν + 1) / (ν + z²).
    #[inline]
    pub fn at(&self, time: f64) -> (f64, f64) {
        let residual = time - self.centre;
        let closeness = 1.0 / (1.0 + residual * residual * self.narrowness);
        (self.height * (closeness * closeness).powi(2), closeness * ((DOF + 1.0) / DOF))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_kernel_is_students_t() {
        // scipy.stats.t.pdf(5, 7, loc=2, scale=2)
        assert!((Kernel::new(2.0, 4.0, 1.0).at(5.0).0 - 0.063_131_530_6).abs() < 1e-9);
    }
}
