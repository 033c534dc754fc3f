//! The tests on one pair of series, and what is reported of them.

use super::options::CompareOptions;
use super::pairing;
use super::series_result::{QuantileComparison, SeriesComparison};
use crate::contrast::{MeanEstimate, MeanTest, QuantileTest, Side, estimates};
use crate::model::record::CodeSize;
use crate::model::{Capture, InvalidInput, Series};
use crate::stats::{Basis, Moments};

pub(super) struct PairTests<'a> {
    /// The base's, and the new side's.
    estimates: Vec<MeanEstimate<'a>>,
    pub mean: MeanTest,
    pub quantiles: Vec<QuantileTest>,
    pub stack_bytes: [Option<u64>; 2],
    pub code: [Option<CodeSize>; 2],
}

impl<'a> PairTests<'a> {
    pub fn run(
        sides: [&'a Side<'a>; 2],
        captures: [&Capture; 2],
        options: &CompareOptions,
    ) -> Result<Self, InvalidInput> {
        let decision = options.decision();
        let (estimates, margin) =
            (estimates(&sides, &decision), decision.margin_of(&sides[0].series.name()));
        let mean = MeanTest::new([&estimates[0], &estimates[1]], margin, &decision)?;
        let has_quantiles = sides.iter().all(|side| !side.series.are_batch_means);
        let quantiles = options.quantiles.iter().filter(|_| has_quantiles);
        let quantiles = quantiles.map(|&q| QuantileTest::new(sides, q, margin, options.alpha));
        let stack_bytes = [0, 1].map(|at| captures[at].stack_bytes(sides[at].series));
        let code = [0, 1].map(|at| captures[at].own_footprint(sides[at].series).code);
        Ok(Self { estimates, mean, quantiles: quantiles.collect(), stack_bytes, code })
    }

    pub fn series(&self) -> [&'a Series; 2] {
        [0, 1].map(|side| self.estimates[side].side.series)
    }

    /// `threshold` is Holm's threshold for the means.
    pub fn result(&self, threshold: f64, options: &CompareOptions) -> SeriesComparison {
        let (series, mean, alpha) = (self.series(), &self.mean, options.alpha);
        let (effect, moments) = (mean.effect, series.map(|side| Moments::of(&side.values)));
        let signing = [0, 1].map(|side| &self.estimates[side].signing);
        let to_settle = |keeps_ratio: bool| {
            effect
                .outcome(alpha)
                .err()
                .and_then(|_| mean.units_to_settle(keeps_ratio, alpha, threshold))
        };
        let (needed, if_equal) = (to_settle(true), to_settle(false));
        let by_replicates = mean.basis.contains(&Basis::Replicates);
        let (tost_ci_pct, p_tost) = mean.tost(alpha, options.independent);
        let quantile = |&QuantileTest { q, effect, .. }: &QuantileTest| QuantileComparison {
            q,
            ratio: effect.ratio,
            ratio_ci: effect.interval,
            verdict: effect.verdict(alpha),
            reason: effect.reason(alpha),
        };
        let (labels, differing_labels) = pairing::shared_labels(series[0], series[1]);
        SeriesComparison {
            name: series[0].name(),
            labels,
            differing_labels,
            replicates: series.map(Series::replicates),
            unit: series[0].unit,
            origin: series.map(Series::origin),
            n: moments.map(|side| side.n),
            mean: moments.map(|side| side.mean),
            cv_pct: moments.map(|side| side.cv().map(|cv| 100.0 * cv)),
            value: mean.values,
            ratio: effect.ratio,
            ratio_ci: effect.interval,
            verdict: effect.verdict(alpha),
            reason: effect.reason(alpha),
            margin_pct: effect.margin,
            run_noise_pct: mean.run_noise_pct,
            signing: signing[1].cost(),
            base_signing: signing[0].cost(),
            raw: mean.raw,
            raw_because: signing[1].raw_because().or(signing[0].raw_because()),
            diff_pct: effect.percent(),
            tost_ci_pct,
            welch_ci_pct: mean.tost(alpha / 2.0, options.independent).0,
            p_tost,
            p_welch: mean.p_welch(),
            p_holm: effect.p,
            n_needed: needed.filter(|_| !by_replicates),
            n_needed_if_equal: if_equal.filter(|_| !by_replicates),
            replicates_needed: needed.or(if_equal).filter(|_| by_replicates),
            detectable_pct: mean.detectable_pct(threshold),
            basis: mean.basis,
            effective_n: mean.effective_n,
            quantiles: self.quantiles.iter().map(quantile).collect(),
            stack_bytes: self.stack_bytes,
            flash_bytes: self.code.map(|size| Some(size?.own)),
        }
    }
}
