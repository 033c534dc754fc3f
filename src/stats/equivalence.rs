//! Two one-sided tests (TOST) on a difference of means, and the verdict they give.

use serde::Serialize;

use super::rank_sum::{self, LARGE_SAMPLE, RankSum};
use super::welch::Difference;
use super::{Interval, Moments, dist, first_where};

/// Small samples must pass the rank test at this level before they are called different.
const SMALL_SAMPLE_GUARD: f64 = 0.01;
/// Below five a side, no ordering reaches that level.
const FEWEST_TO_DIFFER: u64 = 5;
const MOST_SAMPLES_ADVISED: u64 = 1 << 40;

/// What a comparison shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Verdict {
    /// The interval of the difference lies inside the margin.
    Equivalent,
    /// The interval excludes zero, the estimate is at or past the margin, and the ranks agree.
    Different,
    /// Neither is shown.
    Inconclusive,
}

impl Verdict {
    /// The verdict from the interval alone, for a difference in percent.
    pub(crate) fn of(difference: Difference, margin: f64, alpha: f64) -> Self {
        let Some((low, high)) = difference.interval(alpha).bounds() else {
            return Self::Inconclusive;
        };
        if -margin < low && high < margin {
            Self::Equivalent
        } else if (low > 0.0 || high < 0.0) && difference.value.abs() >= margin {
            Self::Different
        } else {
            Self::Inconclusive
        }
    }

    pub(crate) fn label(self) -> &'static str {
        match self {
            Self::Equivalent => "equivalent",
            Self::Different => "different",
            Self::Inconclusive => "inconclusive",
        }
    }
}

/// Why a comparison is inconclusive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum InconclusiveReason {
    OneSample,
    ZeroBase,
    CrossesMargin,
    IncludesZero,
    RanksDisagree,
}

#[derive(Clone, Debug)]
pub(crate) struct Tost {
    pub sides: [Moments; 2],
    pub diff_pct: Option<f64>,
    pub interval_pct: Interval,
    pub p_tost: Option<f64>,
    pub p_welch: Option<f64>,
    pub p_ranks: f64,
    pub verdict: Verdict,
    pub why_inconclusive: Option<InconclusiveReason>,
    /// Samples a side that would give a verdict, if the difference and the spreads held.
    pub n_needed: Option<u64>,
    /// Samples a side that would show equivalence, if the means came out equal.
    pub n_needed_if_equal: Option<u64>,
}

/// `margin` is in percent of the base mean, and `alpha` is the level of each one-sided test.
pub(crate) fn tost(base: &[f64], new: &[f64], margin: f64, alpha: f64, seed: u64) -> Tost {
    let sides = [Moments::of(base), Moments::of(new)];
    let ranks = rank_sum::test(base, new, seed);
    let absolute = Difference::of_means(&sides[0], &sides[1]);
    let diff_pct =
        Some(100.0 * (sides[1].mean - sides[0].mean) / sides[0].mean).filter(|d| d.is_finite());
    let relative = diff_pct.and(absolute).map(|difference| difference.as_percent_of(sides[0].mean));

    let guard = guard_level(base.len().min(new.len()) as u64, alpha);
    let (verdict, why_inconclusive) = match relative
        .map(|d| (Verdict::of(d, margin, alpha), d.value))
    {
        None if diff_pct.is_none() => (Verdict::Inconclusive, Some(InconclusiveReason::ZeroBase)),
        None => (Verdict::Inconclusive, Some(InconclusiveReason::OneSample)),
        Some((Verdict::Different, value)) if ranks.p >= guard || ranks.z * value <= 0.0 => {
            (Verdict::Inconclusive, Some(InconclusiveReason::RanksDisagree))
        }
        Some((Verdict::Inconclusive, value)) if value.abs() < margin => {
            (Verdict::Inconclusive, Some(InconclusiveReason::CrossesMargin))
        }
        Some((Verdict::Inconclusive, _)) => {
            (Verdict::Inconclusive, Some(InconclusiveReason::IncludesZero))
        }
        Some((verdict, _)) => (verdict, None),
    };
    let settle = |value| {
        why_inconclusive.and_then(|_| samples_to_settle(value, &sides, ranks, margin, alpha))
    };
    Tost {
        sides,
        diff_pct,
        interval_pct: relative.map_or(Interval::OPEN, |difference| difference.interval(alpha)),
        p_tost: relative.map(|difference| difference.p_equivalence(margin)),
        p_welch: absolute.map(Difference::p_value),
        p_ranks: ranks.p,
        verdict,
        why_inconclusive,
        n_needed: relative.and(absolute).and_then(|difference| settle(difference.value)),
        n_needed_if_equal: relative.and_then(|_| settle(0.0)),
    }
}

fn guard_level(smaller_side: u64, alpha: f64) -> f64 {
    if smaller_side >= LARGE_SAMPLE as u64 { alpha } else { SMALL_SAMPLE_GUARD }
}

fn samples_to_settle(
    value: f64,
    sides: &[Moments; 2],
    ranks: RankSum,
    margin: f64,
    alpha: f64,
) -> Option<u64> {
    let variances = [sides[0].variance()?, sides[1].variance()?];
    let harmonic_size = 2.0 / (1.0 / sides[0].n as f64 + 1.0 / sides[1].n as f64);
    let fewest = sides[0].n.min(sides[1].n) as u64 + 1;
    first_where(fewest..MOST_SAMPLES_ADVISED, |n| {
        let difference = Difference::welch(value, variances.map(|variance| (variance, n as f64)));
        match Verdict::of(difference.as_percent_of(sides[0].mean), margin, alpha) {
            Verdict::Different => {
                let z = ranks.z * value.signum() * (n as f64 / harmonic_size).sqrt();
                n >= FEWEST_TO_DIFFER && 2.0 * dist::normal_sf(z) < guard_level(n, alpha)
            }
            verdict => verdict == Verdict::Equivalent,
        }
    })
}
