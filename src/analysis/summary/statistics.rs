//! The descriptive statistics of one sample, with intervals.

use serde::Serialize;

use crate::model::{InvalidInput, validate};
use crate::parallel;
use crate::stats::sampling::{Replicate, Sampling};
use crate::stats::{
    Basis, DEFAULT_CONFIDENCE, Interval, Moments, bootstrap, dist, quantile, rng, sorted, tick,
};

/// Below this n a bootstrap interval is far too narrow, so the default is Student's.
const FEWEST_TO_RESAMPLE: usize = 10;
/// Below this n the textbook bootstrap interval is too narrow even for normal samples.
pub(super) const FEWEST_FOR_FULL_COVERAGE: usize = 30;
/// Below this n it is too narrow for samples as skewed as signing's, so the default is expanded.
const EXPANDED_BELOW: usize = 100;
/// From this n the default is Student's too, unless skew would move it visibly.
const LARGE_SERIES: usize = 50_000;
/// The Monte Carlo error of an end of a 95% interval from 10,000 resamples, in standard errors of
/// the mean.
const RESAMPLING_NOISE: f64 = 0.027;

/// How the interval of a mean is made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum IntervalMethod {
    /// The bias-corrected and accelerated bootstrap.
    Bca,
    /// The percentile bootstrap.
    Percentile,
    /// Student's t.
    T,
}

impl IntervalMethod {
    pub(crate) fn label(self) -> &'static str {
        match self {
            Self::Bca => "bca",
            Self::Percentile => "percentile",
            Self::T => "t",
        }
    }
}

/// What to compute. Start from [`Default`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SummaryOptions {
    /// Each between 0 and 1.
    pub quantiles: Vec<f64>,
    /// The confidence of every interval.
    pub confidence: f64,
    /// Bootstrap resamples; 0 gives Student's interval.
    pub resamples: usize,
    /// `None` chooses BCa, or t for replicates and for very short or very long series. Below 100
    /// samples, this default BCa interval is expanded to keep its coverage.
    pub interval: Option<IntervalMethod>,
    /// A constant power draw, for an estimate of energy.
    pub power_mw: Option<f64>,
    /// The bootstrap's seed.
    pub seed: u64,
    /// Assumes independent samples, even if their order or their replicates show otherwise.
    pub independent: bool,
}

impl Default for SummaryOptions {
    fn default() -> Self {
        Self {
            quantiles: vec![0.5, 0.95, 0.99],
            confidence: DEFAULT_CONFIDENCE,
            resamples: 10_000,
            interval: None,
            power_mw: None,
            seed: rng::DEFAULT_SEED,
            independent: false,
        }
    }
}

impl SummaryOptions {
    /// Options that skip the bootstrap and the quantiles.
    pub(crate) fn minimal() -> Self {
        Self { quantiles: Vec::new(), resamples: 0, independent: true, ..Self::default() }
    }

    pub(super) fn validate(&self) -> Result<(), InvalidInput> {
        self.power_mw
            .map(|power| validate::between("power_mw", power, 0.0, f64::INFINITY))
            .transpose()?;
        validate::levels(self.confidence, &self.quantiles)
    }

    fn method_for(&self, moments: &Moments, basis: Basis) -> IntervalMethod {
        // The first Edgeworth term: how far skew moves an end of the interval, in standard errors.
        let z = dist::normal_isf((1.0 - self.confidence) / 2.0);
        let shift =
            moments.skewness().abs() * (2.0 * z * z + 1.0) / (6.0 * (moments.n as f64).sqrt());
        match self.interval {
            _ if self.resamples == 0 || moments.n < 2 => IntervalMethod::T,
            Some(method) => method,
            None if basis == Basis::Replicates || moments.n < FEWEST_TO_RESAMPLE => {
                IntervalMethod::T
            }
            None if moments.n >= LARGE_SERIES && shift < RESAMPLING_NOISE => IntervalMethod::T,
            None => IntervalMethod::Bca,
        }
    }
}

/// A nearest-rank quantile.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Quantile {
    /// The share of samples at or below it.
    pub q: f64,
    /// The order statistic of rank ⌈q·n⌉.
    pub value: f64,
    /// The distribution-free interval, which is exact for independent samples.
    pub ci: Interval,
    /// The percentile bootstrap's interval, which cannot reach past the samples.
    pub bootstrap_ci: Interval,
}

/// The statistics of one sample.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Statistics {
    /// The number of samples.
    pub n: usize,
    /// The arithmetic mean.
    pub mean: f64,
    /// Its interval.
    pub mean_ci: Interval,
    /// How that interval was made.
    pub mean_ci_method: IntervalMethod,
    /// What every interval treats as one observation.
    pub basis: Basis,
    /// How many independent samples would give the mean the same error.
    pub effective_n: f64,
    /// The standard deviation, with divisor n − 1.
    pub sd: Option<f64>,
    /// 100 · sd / mean.
    pub cv_pct: Option<f64>,
    /// Its interval.
    pub cv_ci_pct: Interval,
    /// The smallest sample.
    pub min: f64,
    /// The largest sample.
    pub max: f64,
    /// In the order asked.
    pub quantiles: Vec<Quantile>,
    /// Whether its bootstrap intervals were expanded for a small sample.
    #[serde(skip)]
    pub(super) is_expanded: bool,
    #[serde(skip)]
    pub(crate) skewness: f64,
    /// Plots mark the median and p99, whichever quantiles were asked for.
    #[serde(skip)]
    pub(crate) median: f64,
    #[serde(skip)]
    pub(crate) p99: Option<f64>,
    /// The mean's textbook t and percentile intervals. The second is `None` if no bootstrap was
    /// run.
    #[serde(skip)]
    pub(crate) t_ci: Interval,
    #[serde(skip)]
    pub(crate) percentile_ci: Option<Interval>,
}

impl Statistics {
    pub(crate) fn max_over_min(&self) -> f64 {
        self.max / self.min
    }

    /// `None` for batch means, which have no quantiles.
    pub(crate) fn max_over_median(&self) -> Option<f64> {
        self.p99.map(|_| self.max / self.median)
    }

    /// The quantile `q`, if it was among those asked for.
    pub fn quantile(&self, q: f64) -> Option<&Quantile> {
        self.quantiles.iter().find(|quantile| quantile.q == q)
    }
}

/// The statistics of a slice, in the order that it was measured.
///
/// ```
/// let statistics = pqstat::statistics(&[9935.0, 9947.0, 9921.0, 9941.0], &Default::default())?;
/// assert_eq!(statistics.mean, 9936.0);
/// assert!(statistics.mean_ci.contains(9940.0));
/// // Four samples cannot bound the 99th percentile from above.
/// assert_eq!(statistics.quantiles[2].ci.high, None);
/// # Ok::<(), pqstat::InvalidInput>(())
/// ```
pub fn statistics(values: &[f64], options: &SummaryOptions) -> Result<Statistics, InvalidInput> {
    validate::samples(values)?;
    options.validate()?;
    Ok(describe(values, Vec::new(), options))
}

pub(crate) fn describe(
    values: &[f64],
    replicates: Vec<Replicate>,
    options: &SummaryOptions,
) -> Statistics {
    let drawn = || match options.independent {
        true => Sampling::Independent,
        false => Sampling::of(values, replicates),
    };
    let (ascending, (moments, sampling)) =
        parallel::join(|| sorted(values), || (Moments::of(values), drawn()));
    let confidence = options.confidence;
    let (basis, mean) = (sampling.basis(), moments.mean);
    let method = options.method_for(&moments, basis);
    let is_expanded =
        options.interval.is_none() && !options.independent && moments.n < EXPANDED_BELOW;
    let t_ci = moments.t_interval(confidence);
    let (mean_ci, cv_ci, percentile_ci) = if method == IntervalMethod::T {
        let cv_ci =
            (moments.n >= LARGE_SERIES).then(|| moments.large_sample_cv_interval(confidence));
        (t_ci, cv_ci, None)
    } else {
        let resampled = bootstrap::run(&ascending, &moments, options.resamples, options.seed);
        let interval = |resampled: &bootstrap::BootstrapDistribution| match method {
            IntervalMethod::Percentile => resampled.percentile(confidence),
            _ if is_expanded => {
                resampled.bca(bootstrap::expanded_confidence(confidence, moments.n))
            }
            _ => resampled.bca(confidence),
        };
        let percentile_ci = resampled.mean.percentile(confidence);
        let mean_ci = match is_expanded {
            true => interval(&resampled.mean).hull(moments.hall_interval(confidence)),
            false => interval(&resampled.mean),
        };
        (mean_ci, resampled.cv.as_ref().map(interval), Some(percentile_ci))
    };
    let error = (basis != Basis::Independent).then(|| sampling.error(values, |v| v)).flatten();
    let mean_ci = match error {
        Some(error) if method == IntervalMethod::T => error.log_interval(confidence),
        Some(error) => mean_ci.widened(mean, error.widening(confidence)),
        None => mean_ci,
    };
    let mean_ci =
        if basis == Basis::Dependent { within_range(mean_ci, &ascending) } else { mean_ci };
    let cv_ci =
        cv_ci.zip(moments.cv().zip(moments.variance())).map(|(interval, (cv, variance))| {
            // Each sample's influence on ln CV.
            let influence = |value: f64| (value - mean).powi(2) / (2.0 * variance) - value / mean;
            interval.widened(cv, sampling.widening(values, influence, confidence))
        });
    let quantile_at = |&q: &f64| {
        let value = quantile::nearest_rank(&ascending, q);
        let effective_n = sampling.quantile_effective_n(values, value, confidence);
        let bootstrap_ci = match effective_n {
            1 => Interval::OPEN,
            _ => quantile::bootstrap_interval(&ascending, effective_n, q, confidence),
        };
        Quantile {
            q,
            value,
            ci: quantile::exact_interval(&ascending, effective_n, q, confidence),
            bootstrap_ci,
        }
    };
    Statistics {
        n: moments.n,
        mean,
        mean_ci: mean_ci.not_below_zero(),
        mean_ci_method: method,
        basis,
        effective_n: error.map_or(moments.n as f64, |error| error.effective_n()),
        sd: moments.sd(),
        cv_pct: moments.cv().map(|cv| 100.0 * cv),
        cv_ci_pct: cv_ci.unwrap_or_default().not_below_zero().map(|cv| 100.0 * cv),
        min: ascending[0],
        max: ascending[moments.n - 1],
        quantiles: options.quantiles.iter().map(quantile_at).collect(),
        is_expanded,
        skewness: moments.skewness(),
        median: quantile::nearest_rank(&ascending, 0.5),
        p99: Some(quantile::nearest_rank(&ascending, 0.99)),
        t_ci,
        percentile_ci,
    }
}

/// Opens each end that lies outside the samples' range, since one drifting run says nothing about
/// times that it never reached. An end that is outside by at most the last written digit is clamped
/// to the range instead.
fn within_range(interval: Interval, ascending: &[f64]) -> Interval {
    let (min, max) = (ascending[0], ascending[ascending.len() - 1]);
    let digit = tick::last_digit([min, max].into_iter(), 1.0);
    let reached =
        |end: f64| (min - digit..=max + digit).contains(&end).then(|| end.clamp(min, max));
    Interval { low: interval.low.and_then(reached), high: interval.high.and_then(reached) }
}
