//! The ratio of two means, with the uncertainty of both.
//!
//! By the delta method, ln(new / base) has the error of mean(new / its mean) − mean(base / its
//! mean). That difference is tested as Welch's is, or pair by pair.

use super::change::Change;
use super::equivalence::{InconclusiveReason, Shift};
use super::sampling::{Basis, MeanError, Replicate, Sampling};
use super::welch::Difference;
use super::{Moments, first_where};

/// Below this n, a few heavy-tailed draws can lie far apart on one and the same program. The
/// logarithms of the times must then differ too, at [`CONFIRMING_LEVEL`].
const LARGE_SAMPLE: usize = 30;
const CONFIRMING_LEVEL: f64 = 0.01;
/// Runs are far apart where the gap between them is this many times the sum of their ranges.
const FAR_APART: f64 = 2.0;
const MOST_UNITS_ADVISED: u64 = 1 << 40;

/// The samples of both sides, and how they were drawn.
pub(crate) struct TwoSamples<'a> {
    pub values: [&'a [f64]; 2],
    /// Of each side, or twice that of the differences of pairs.
    pub sampling: [Sampling; 2],
    is_paired: bool,
}

/// What one side, or the pairs, add to the error of a difference.
#[derive(Clone, Copy, Debug)]
struct ErrorShare {
    variance: f64,
    dof: f64,
    units: f64,
}

impl From<MeanError> for ErrorShare {
    fn from(MeanError { variance, dof, units, .. }: MeanError) -> Self {
        Self { variance, dof, units: units as f64 }
    }
}

/// A difference of means, by where its error comes from.
#[derive(Clone, Copy, Debug)]
struct Contrast {
    value: f64,
    shares: [ErrorShare; 2],
    effective_n: [f64; 2],
    /// Student's variance of the difference, with the sides' spreads pooled, over Welch's.
    pooled_over_welch: f64,
}

impl Contrast {
    /// The larger error counts. A short side may have missed the rare delays that a long one shows,
    /// and Welch's test would then take an unchanged program for a changed one.
    fn difference(&self) -> Difference {
        let factor = self.pooled_over_welch.max(1.0);
        let errors = self.shares.map(|share| (factor * share.variance, share.dof));
        Difference::from_errors(self.value, errors)
    }

    fn welch(self) -> Self {
        Self { pooled_over_welch: 1.0, ..self }
    }

    /// As it would be with `units` samples or replicates a side.
    fn resized(&self, units: f64) -> Difference {
        let errors = self.shares.map(|share| {
            let growth = units / share.units;
            (share.variance / growth, ((share.dof + 1.0) * growth - 1.0).max(1.0))
        });
        Difference::from_errors(self.value, errors)
    }

    fn over(self, divisor: f64) -> Self {
        let scaled =
            |share: ErrorShare| ErrorShare { variance: share.variance / divisor.powi(2), ..share };
        Self { value: self.value / divisor, shares: self.shares.map(scaled), ..self }
    }
}

impl<'a> TwoSamples<'a> {
    pub fn unpaired(values: [&'a [f64]; 2], sampling: [Sampling; 2]) -> Self {
        Self { values, sampling, is_paired: false }
    }

    /// Sides of one length. With no `replicates`, not even an empty list, pairs are independent.
    pub fn paired(values: [&'a [f64]; 2], replicates: Option<Vec<Replicate>>) -> Self {
        let [base, new] = values.map(|side| Moments::of(side).mean.max(f64::MIN_POSITIVE));
        let sampling = replicates.map_or(Sampling::Independent, |replicates| {
            Sampling::of(&differences(values, |side, time| time / [base, new][side]), replicates)
        });
        Self { values, sampling: [sampling.clone(), sampling], is_paired: true }
    }

    /// The mean of `term` on the new side less that on the base. `None` where a side has one sample.
    fn contrast(&self, term: impl Fn(usize, f64) -> f64) -> Option<Contrast> {
        if self.is_paired {
            let pairs = self.sampling[0].error(&differences(self.values, term), |value| value)?;
            let shares = [pairs.into(), ErrorShare { variance: 0.0, ..pairs.into() }];
            return Some(Contrast {
                value: pairs.mean,
                shares,
                effective_n: [pairs.effective_n(); 2],
                pooled_over_welch: 1.0,
            });
        }
        let error =
            |side: usize| self.sampling[side].error(self.values[side], |time| term(side, time));
        let errors = [error(0)?, error(1)?];
        let shares = [0, 1].map(|side| {
            let (own, other) = (errors[side], errors[1 - side]);
            if own.units < own.n || other.units == other.n {
                return own.into();
            }
            // A lone run varies as much as one of the other side's replicates does.
            let between = (other.variance - other.textbook_variance) * other.units as f64;
            let both =
                Difference::from_errors(0.0, [(own.variance, own.dof), (between, other.dof)]);
            ErrorShare { variance: both.se.powi(2), dof: both.dof, units: 1.0 }
        });
        let effective_n = errors.map(|error| error.effective_n());
        let sum = |term: fn(&ErrorShare) -> f64| shares.iter().map(term).sum::<f64>();
        let pooled = sum(|side| (side.units - 1.0) * side.units * side.variance)
            / sum(|side| side.units - 1.0)
            * sum(|side| 1.0 / side.units);
        let pooled_over_welch = pooled / sum(|side| side.variance).max(f64::MIN_POSITIVE);
        let value = errors[1].mean - errors[0].mean;
        Some(Contrast { value, shares, effective_n, pooled_over_welch })
    }

    /// The new mean less the base's.
    pub fn difference(&self) -> Option<Difference> {
        self.contrast(|_, value| value).map(|contrast| contrast.difference())
    }

    fn fewest(&self) -> usize {
        self.values[0].len().min(self.values[1].len())
    }

    /// The log ratio of means from which side `high` would lie far above the other. No dependence
    /// within the runs explains such a gap.
    fn parting(&self, high: usize, means: [f64; 2]) -> f64 {
        let bases = self.sampling.each_ref().map(Sampling::basis);
        if !bases.contains(&Basis::Dependent) || bases.contains(&Basis::Replicates) {
            return f64::INFINITY;
        }
        let reach = |side: usize| {
            let values = self.values[side].iter();
            let (min, max) =
                values.fold((f64::MAX, 0f64), |ends, &v| (ends.0.min(v), ends.1.max(v)));
            [min - FAR_APART * (max - min), max + FAR_APART * (max - min)]
                .map(|end| end / means[side])
        };
        (reach(1 - high)[1] / reach(high)[0].max(0.0)).ln()
    }
}

fn differences([base, new]: [&[f64]; 2], term: impl Fn(usize, f64) -> f64) -> Vec<f64> {
    base.iter().zip(new).map(|(&base, &new)| term(1, new) - term(0, base)).collect()
}

/// The test of two means.
#[derive(Clone, Debug)]
pub(crate) struct MeanRatio {
    /// With the uncertainty of both means.
    pub ratio: Change,
    /// What the verdict rests on: `ratio`, or the textbook's difference over an exact base.
    pub change: Change,
    /// Of equal means, on the scale of the times.
    pub p_welch: f64,
    pub effective_n: [f64; 2],
    contrast: Contrast,
    /// For a small sample, the difference of the logarithms.
    logs: Option<Contrast>,
    /// Of two constant sides that may be one tick apart, the chance that one timer gives both.
    p_tick: f64,
    /// For a faster new side, and for a slower one.
    parting: [f64; 2],
}

impl MeanRatio {
    pub fn new(samples: &TwoSamples, is_textbook: bool) -> Result<Self, InconclusiveReason> {
        let means = samples.values.map(|side| Moments::of(side).mean);
        if !(means[1] / means[0]).is_finite() {
            return Err(InconclusiveReason::ZeroBase);
        }
        let plain = samples.contrast(|_, time| time).ok_or(InconclusiveReason::OneSample)?.welch();
        let as_asked = |contrast: Contrast| if is_textbook { contrast.welch() } else { contrast };
        let percent = Contrast { value: means[1] - means[0], ..plain }.over(means[0] / 100.0);
        let log_ratio = (means[1] > 0.0)
            .then(|| samples.contrast(|side, time| time / means[side]).map(as_asked));
        let on_scale = |log_ratio: Option<Contrast>| match log_ratio {
            Some(contrast) => {
                let contrast = Contrast { value: (means[1] / means[0]).ln(), ..contrast };
                (contrast, Change::LogRatio(contrast.difference()))
            }
            None => (percent, Change::Percent(percent.difference())),
        };
        let (contrast, change) = on_scale(log_ratio.flatten().filter(|_| !is_textbook));
        let (relative, ratio) = on_scale(log_ratio.flatten());
        let logs = (samples.fewest() < LARGE_SAMPLE).then(|| {
            // A reading of zero was under one tick.
            let times = samples.values.into_iter().flatten().copied();
            let floor = times.filter(|&time| time > 0.0).fold(f64::MAX, f64::min) / 2.0;
            samples.contrast(|_, time| time.max(floor).ln()).map(as_asked)
        });
        let ticks = means[0].min(means[1]) / (means[1] - means[0]).abs();
        let is_one_tick = plain.difference().se == 0.0 && (ticks - ticks.round()).abs() < 1e-6;
        let draws = samples.values.iter().map(|side| side.len() as f64).sum::<f64>();
        Ok(Self {
            ratio,
            change,
            p_welch: percent.difference().p_value(),
            effective_n: relative.effective_n,
            contrast,
            logs: logs.flatten(),
            p_tick: if is_one_tick { (1.0 - draws).exp2() } else { 0.0 },
            parting: [0, 1].map(|high| samples.parting(high, means)),
        })
    }

    pub fn shift(&self, alpha: f64) -> Shift {
        let shift = Shift::of(self.change, alpha);
        let log_ratio = (shift.percent / 100.0).ln_1p();
        if log_ratio.abs() >= self.parting[usize::from(log_ratio > 0.0)] {
            return Shift { p: Some(0.0), ..shift };
        }
        let logs = self.logs.map(|logs| logs.difference());
        let is_confirmed = self.p_tick < CONFIRMING_LEVEL && confirms(logs, shift.percent);
        Shift { is_confirmed, ..shift }
    }

    /// The least slowdown, in percent, that a test at `level` would show at these spreads.
    pub fn detectable_pct(&self, level: f64) -> Option<f64> {
        let confirmed = match self.logs {
            Some(logs) => Change::LogRatio(logs.difference()).detectable_pct(CONFIRMING_LEVEL),
            None => Some(0.0),
        };
        let tested = self.change.detectable_pct(level).zip(confirmed).map(|(a, b)| a.max(b));
        let parted = Some(100.0 * self.parting[1].exp_m1()).filter(|percent| percent.is_finite());
        tested.into_iter().chain(parted).reduce(f64::min)
    }

    /// The samples or replicates a side that would give a verdict, if the spreads held, and the
    /// difference or else the lack of one. A difference must reach `level`.
    pub fn units_to_settle(&self, holds: bool, margin: f64, alpha: f64, level: f64) -> Option<u64> {
        let value = if holds { self.contrast.value } else { 0.0 };
        let contrast = Contrast { value, ..self.contrast };
        let fewest = contrast.shares[0].units.min(contrast.shares[1].units);
        first_where(fewest as u64 + 1..MOST_UNITS_ADVISED, |units| {
            let shift = Shift::of(self.change.with(contrast.resized(units as f64)), alpha);
            let logs = self.logs.filter(|_| units < LARGE_SAMPLE as u64);
            let is_confirmed = self.p_tick.powf(units as f64 / fewest) < CONFIRMING_LEVEL
                && confirms(logs.map(|logs| logs.resized(units as f64)), shift.percent);
            let p = shift.p.map(|p| p * alpha / level);
            Shift { p, is_confirmed, ..shift }.verdict(margin, alpha).is_ok()
        })
    }
}

fn confirms(logs: Option<Difference>, percent: f64) -> bool {
    logs.is_none_or(|logs| logs.p_value() < CONFIRMING_LEVEL && logs.value * percent > 0.0)
}
