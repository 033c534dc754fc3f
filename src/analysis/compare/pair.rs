//! The tests on one pair of series, and their verdicts once the whole comparison is held to α.

use super::adjusted::{self, CostTest};
use super::options::CompareOptions;
use super::pairing;
use super::series_result::{QuantileComparison, SeriesComparison};
use crate::analysis::loops::is_spread_out;
use crate::model::{InvalidInput, Series, Warning, WarningKind};
use crate::recovery::Abstention;
use crate::recovery::exits::ExitFit;
use crate::schemes::Looping;
use crate::stats::equivalence::{InconclusiveReason, Shift};
use crate::stats::mean_ratio::{MeanRatio, TwoSamples};
use crate::stats::quantile_ratio::{OrderedSide, QuantileRatio};
use crate::stats::sampling::Sampling;
use crate::stats::{Basis, Interval, Moments, Verdict, rank_sum, sorted};

/// Signatures of the same inputs correlate far more than this, even on a busy host.
const LEAST_SHARED_LUCK: f64 = 0.5;

pub(super) struct PairTests<'a> {
    series: [&'a Series; 2],
    moments: [Moments; 2],
    basis: [Basis; 2],
    mean: Result<(MeanRatio, Shift), InconclusiveReason>,
    /// `Err` with the reason where the adjusted result is withheld.
    cost: Result<Option<CostTest>, String>,
    quantiles: Vec<QuantileRatio>,
    p_ranks: f64,
    pub warnings: Vec<Warning>,
}

/// The two-sided levels that the first difference among the means, and among the quantiles, must
/// reach.
#[derive(Clone, Copy)]
pub(super) struct Levels {
    pub means: f64,
    pub quantiles: f64,
}

impl<'a> PairTests<'a> {
    pub fn run(
        series: [&'a Series; 2],
        fit: impl Fn(&Series) -> Result<ExitFit, Abstention> + Sync,
        options: &CompareOptions,
    ) -> Result<Self, InvalidInput> {
        let (values, mut warnings) = (series.map(Series::values), Vec::new());
        let moments = values.map(Moments::of);
        let sides = series.map(|side| OrderedSide {
            values: &side.values,
            ascending: sorted(&side.values),
            sampling: match options.independent {
                true => Sampling::Independent,
                false => Sampling::of(&side.values, side.replicate_stretches()),
            },
        });
        let (samples, cost) = if options.paired {
            let samples = paired(series, options)?;
            warnings.extend(unshared_luck(series, &moments));
            (samples, Ok(None))
        } else {
            let sampling = sides.each_ref().map(|side| side.sampling.clone());
            let cost = adjusted::per_attempt(series, fit, options, &mut warnings);
            (TwoSamples::unpaired(values, sampling), cost)
        };
        if moments.iter().all(|side| side.variance() == Some(0.0)) {
            let message = "both sides are constant, so the difference is exact to one tick of the \
                           timer and no finer";
            warnings.push(Warning::new(WarningKind::Constant, message));
        }
        let mean = MeanRatio::new(&samples, options.independent).map(|mean| {
            let shift = mean.shift(options.alpha);
            (mean, shift)
        });
        let quantile = |&q: &f64| QuantileRatio::new(sides.each_ref(), q, options.alpha);
        Ok(Self {
            series,
            moments,
            basis: samples.sampling.each_ref().map(Sampling::basis),
            mean,
            cost,
            quantiles: options.quantiles.iter().map(quantile).collect(),
            p_ranks: rank_sum::p_value(&sides[0].ascending, &sides[1].ascending, options.seed),
            warnings: warnings.into_iter().map(|found| found.about(series[0].name())).collect(),
        })
    }

    pub fn mean_shifts(&mut self) -> impl Iterator<Item = &mut Shift> {
        let raw = self.mean.iter_mut().map(|(_, shift)| shift);
        raw.chain(self.cost.iter_mut().flatten().map(|cost| &mut cost.shift))
    }

    pub fn quantile_shifts(&mut self) -> impl Iterator<Item = &mut Shift> {
        self.quantiles.iter_mut().flat_map(|quantile| &mut quantile.shift)
    }

    /// The p-values that are adjusted over all series are left for the caller to fill in.
    pub fn judge(
        self,
        stack_bytes: [Option<u64>; 2],
        levels: Levels,
        options: &CompareOptions,
    ) -> SeriesComparison {
        let Self { series, moments, basis, mean, cost, .. } = self;
        let (name, alpha) = (series[0].name(), options.alpha);
        let margin = options.margin_of(&name);
        let verdict =
            mean.as_ref().map_err(|&why| why).and_then(|own| own.1.verdict(margin, alpha));
        let (mean, shift) = mean.ok().unzip();
        let mean = mean.as_ref();
        let ratio = Some(moments[1].mean / moments[0].mean).filter(|ratio| ratio.is_finite());
        let to_settle = |holds: bool| {
            mean.filter(|_| verdict.is_err())?.units_to_settle(holds, margin, alpha, levels.means)
        };
        let (needed, if_equal) = (to_settle(true), to_settle(false));
        let by_replicates = basis.contains(&Basis::Replicates);
        let detectable = match &cost {
            Ok(Some(cost)) => cost.change.detectable_pct(levels.means),
            _ => mean.and_then(|mean| mean.detectable_pct(levels.means)),
        };
        let quantile = |tested: QuantileRatio| {
            let verdict = tested.shift.and_then(|shift| shift.verdict(margin, alpha));
            QuantileComparison {
                q: tested.q,
                ratio: tested.ratio,
                ratio_ci: tested.shift.map_or(Interval::OPEN, |own| own.interval_pct.as_ratio()),
                verdict: verdict.unwrap_or(Verdict::Inconclusive),
                reason: verdict.err().map(InconclusiveReason::explain),
                is_testable: tested.lowest_level < levels.quantiles,
            }
        };
        let (labels, differing_labels) = pairing::shared_labels(series[0], series[1]);
        SeriesComparison {
            name,
            labels,
            differing_labels,
            replicates: series.map(Series::replicates),
            unit: series[0].unit,
            origin: series.map(Series::origin),
            n: moments.map(|side| side.n),
            mean: moments.map(|side| side.mean),
            cv_pct: moments.map(|side| side.cv().map(|cv| 100.0 * cv)),
            diff_pct: ratio.map(|_| 100.0 * (moments[1].mean - moments[0].mean) / moments[0].mean),
            tost_ci_pct: shift.map_or(Interval::OPEN, |shift| shift.interval_pct),
            welch_ci_pct: mean.map_or(Interval::OPEN, |mean| mean.change.interval_pct(alpha / 2.0)),
            p_tost: mean.map(|mean| mean.change.p_equivalence(margin)),
            p_welch: mean.map(|mean| mean.p_welch),
            p_welch_holm: None,
            p_mann_whitney: self.p_ranks,
            p_mann_whitney_holm: None,
            verdict: verdict.unwrap_or(Verdict::Inconclusive),
            reason: verdict.err().map(InconclusiveReason::explain),
            n_needed: needed.filter(|_| !by_replicates),
            n_needed_if_equal: if_equal.filter(|_| !by_replicates),
            adjusted_withheld: cost.as_ref().err().cloned(),
            adjusted: cost.ok().flatten().map(|cost| {
                let verdict = cost.shift.verdict(margin, alpha);
                cost.result(
                    verdict.unwrap_or(Verdict::Inconclusive),
                    verdict.err().map(InconclusiveReason::explain),
                )
            }),
            ratio,
            ratio_ci: mean.map_or(Interval::OPEN, |mean| mean.ratio.interval_pct(alpha).as_ratio()),
            quantiles: self.quantiles.into_iter().map(quantile).collect(),
            margin_pct: margin,
            basis,
            effective_n: mean.map_or(moments.map(|side| side.n as f64), |mean| mean.effective_n),
            p_holm: shift.and_then(|shift| shift.p),
            detectable_pct: detectable.map(|percent| percent.max(margin)),
            replicates_needed: needed.or(if_equal).filter(|_| by_replicates),
            stack_bytes,
        }
    }
}

fn paired<'a>(
    series: [&'a Series; 2],
    options: &CompareOptions,
) -> Result<TwoSamples<'a>, InvalidInput> {
    let values = series.map(Series::values);
    let [base, new] = values.map(<[f64]>::len);
    if base != new {
        return Err(InvalidInput(format!(
            "{}: the base has {base} samples and the new side {new}, so they are not pairs; run \
             both on the same inputs in the same order, or compare them unpaired",
            series[0].name()
        )));
    }
    // Pairs that share a replicate on either side are not independent, so the coarser side counts.
    let replicates =
        series.map(Series::replicate_stretches).into_iter().filter(|all| all.len() > 1);
    let coarser = replicates.min_by_key(Vec::len).unwrap_or_default();
    Ok(TwoSamples::paired(values, (!options.independent).then_some(coarser)))
}

/// The test stays valid on pairs that share nothing, but it gains nothing either.
fn unshared_luck(series: [&Series; 2], [base, new]: &[Moments; 2]) -> Option<Warning> {
    let pairs = series[0].values.iter().zip(&series[1].values);
    let products: f64 = pairs.map(|(old, fresh)| (old - base.mean) * (fresh - new.mean)).sum();
    let correlation = products / (base.squares() * new.squares()).sqrt();
    let loops = series[0].looping() == Looping::Yes && is_spread_out(base);
    (loops && correlation < LEAST_SHARED_LUCK).then(|| {
        let message = format!(
            "the pairs do not share their rejections (correlation {correlation:.2}); give both \
             builds the same keys, messages and signing randomness, or compare them unpaired"
        );
        Warning::new(WarningKind::Unmatched, message)
    })
}
