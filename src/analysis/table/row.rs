//! The cells of one row, each tested against the row's baseline.

use super::options::{Statistic, TableOptions};
use super::result::TableCell;
use crate::analysis::projection::Projected;
use crate::analysis::signing::{FairMean, fair_means};
use crate::model::{Capture, Series};
use crate::stats::change::Change;
use crate::stats::equivalence::{InconclusiveReason, Shift};
use crate::stats::mean_ratio::{MeanRatio, TwoSamples};
use crate::stats::quantile_ratio::{OrderedSide, QuantileRatio};
use crate::stats::sampling::Sampling;
use crate::stats::welch::Difference;
use crate::stats::{DEFAULT_CONFIDENCE, Interval, Moments, quantile, sorted};

/// A cell, and the test that gives its verdict once the whole table is held to α.
pub(super) struct TestedCell {
    pub cell: TableCell,
    pub shift: Option<Result<Shift, InconclusiveReason>>,
}

/// One series' statistic.
struct Measured<'a> {
    side: OrderedSide<'a>,
    value: f64,
    ci: Interval,
    /// Of a mean or a stack, where there is one.
    error: Option<Difference>,
    fair: FairMean,
}

impl Statistic {
    fn q(self) -> Option<f64> {
        match self {
            Self::P50 => Some(0.5),
            Self::P99 => Some(0.99),
            Self::Mean | Self::Stack => None,
        }
    }
}

impl<'a> Measured<'a> {
    fn of(series: &'a Series, fair: FairMean, stack: Option<u64>, options: &TableOptions) -> Self {
        let values = series.values();
        let sampling = match options.independent {
            true => Sampling::Independent,
            false => Sampling::of(values, series.replicate_stretches()),
        };
        let ascending = options.statistic.q().map_or(Vec::new(), |_| sorted(values));
        let known = |own: Difference| (own.value, own.log_interval(DEFAULT_CONFIDENCE), Some(own));
        let (value, ci, error) = match (stack, options.statistic.q(), &fair) {
            (Some(bytes), ..) => known(Difference::exact(bytes as f64)),
            (_, Some(q), _) => {
                let value = quantile::nearest_rank(&ascending, q);
                let worth = sampling.quantile_worth(values, value, DEFAULT_CONFIDENCE);
                (value, quantile::exact_interval(&ascending, worth, q, DEFAULT_CONFIDENCE), None)
            }
            (.., FairMean::Expected(time, _)) => known(*time),
            _ => {
                let error = sampling.error(values, |time| time);
                let ci = error.map_or(Interval::OPEN, |own| own.log_interval(DEFAULT_CONFIDENCE));
                (Moments::of(values).mean, ci, error.map(Difference::from))
            }
        };
        Self { side: OrderedSide { values, ascending, sampling }, value, ci, error, fair }
    }

    /// The ratio and its test, as a comparison makes them.
    fn against(
        &self,
        base: &Self,
        options: &TableOptions,
    ) -> (f64, Result<Shift, InconclusiveReason>) {
        let (ratio, both) = (self.value / base.value, [base, self]);
        if let Some(q) = options.statistic.q() {
            let tested = QuantileRatio::new(both.map(|one| &one.side), q, options.alpha);
            return (tested.ratio.unwrap_or(ratio), tested.shift);
        }
        let is_plain_mean = |one: &&Self| !matches!(one.fair, FairMean::Expected(..));
        if options.statistic == Statistic::Mean && both.iter().all(is_plain_mean) {
            let sampling = both.map(|one| one.side.sampling.clone());
            let samples = TwoSamples::unpaired(both.map(|one| one.side.values), sampling);
            let tested = MeanRatio::new(&samples, options.independent);
            return (ratio, tested.map(|mean| mean.shift(options.alpha)));
        }
        let shift = match base.error.zip(self.error) {
            _ if !ratio.is_normal() => Err(InconclusiveReason::ZeroBase),
            None => Err(InconclusiveReason::OneSample),
            Some((base, own)) => {
                // As in the adjusted comparison, the test is of the difference. On the log scale,
                // one drifting side with few degrees of freedom would hide a change of any size.
                let shift = Shift::of(Change::LogRatio(own.log().less(base.log())), options.alpha);
                Ok(Shift { p: Some(own.less(base).p_value()), ..shift })
            }
        };
        (ratio, shift)
    }
}

/// A file states one stack for each operation, which says nothing of two columns in that file.
fn own_stack(capture: &Capture, series: &Series, row: &[&Series]) -> Option<u64> {
    let shares_a_file = |other: &&&Series| {
        other.subject == series.subject
            && other.sources().any(|file| series.sources().any(|own| own == file))
    };
    capture.stack_bytes(series).filter(|_| row.iter().filter(shares_a_file).count() == 1)
}

pub(super) fn cells(
    capture: &Capture,
    row: &Projected,
    baseline: &str,
    options: &TableOptions,
) -> Vec<TestedCell> {
    let series = Vec::from_iter(row.members.iter().map(|member| member.series));
    let fair = match options.statistic {
        Statistic::Mean => fair_means(&series, options.independent, options.seed),
        _ => vec![FairMean::NoLoop; series.len()],
    };
    let is_stack = options.statistic == Statistic::Stack;
    let measured = Vec::from_iter(row.members.iter().zip(fair).filter_map(|(member, fair)| {
        let stack = if is_stack { Some(own_stack(capture, member.series, &series)?) } else { None };
        Some((member.series, member.at?, Measured::of(member.series, fair, stack, options)))
    }));
    let base = measured.iter().find(|one| one.1 == baseline).map(|one| &one.2);
    let cell = |(series, column, own): &(&Series, &str, Measured)| {
        let is_base = *column == baseline;
        let (ratio, shift) =
            base.filter(|_| !is_base).map(|base| own.against(base, options)).unzip();
        let (signing, raw_because) = own.fair.clone().explained();
        let cell = TableCell {
            name: series.name(),
            labels: series.labels.clone(),
            row: row.name(),
            column: column.to_string(),
            unit: if is_stack { Some("bytes") } else { series.unit.label() },
            origin: series.origin,
            n: series.values.len(),
            replicates: series.replicates(),
            basis: own.side.sampling.basis(),
            value: own.value,
            ci: own.ci,
            ratio: if is_base { Some(1.0) } else { ratio.filter(|ratio| ratio.is_finite()) },
            ratio_ci: match shift {
                Some(Ok(shift)) => shift.interval_pct.as_ratio(),
                _ if is_base => Interval::new(1.0, 1.0),
                _ => Interval::OPEN,
            },
            verdict: None,
            reason: None,
            signing,
            raw_because,
            subject: row.subject.clone(),
            group: row.qualifiers.join(", "),
            time_unit: series.unit,
        };
        TestedCell { cell, shift }
    };
    measured.iter().map(cell).collect()
}
