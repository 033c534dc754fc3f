//! The cells of one row, each tested against the row's baseline.

use super::options::{Statistic, TableOptions};
use super::result::TableCell;
use crate::analysis::projection::Projected;
use crate::contrast::{
    Effect, InconclusiveReason, MeanTest, QuantileTest, Side, estimates, quantile_estimate,
};
use crate::model::{Capture, InvalidInput, Series};
use crate::stats::{Basis, Estimate, Interval};

/// A cell, and its test against the baseline. That gives a verdict once the table is adjusted.
pub(super) struct TestedCell {
    pub cell: TableCell,
    pub test: Option<CellTest>,
}

pub(super) enum CellTest {
    Mean(Box<MeanTest>),
    Other(Effect),
}

impl CellTest {
    pub fn effect(&mut self) -> &mut Effect {
        match self {
            Self::Mean(test) => &mut test.effect,
            Self::Other(effect) => effect,
        }
    }
}

/// The stack of `series`. A file states one stack for each operation, so this is `None` if two
/// cells of the row come from the same file.
fn own_stack(capture: &Capture, series: &Series, row: &[&Side]) -> Option<u64> {
    let shares_a_file = |other: &&&Side| {
        other.series.subject == series.subject
            && other.series.sources().any(|file| series.sources().any(|own| own == file))
    };
    let bytes = capture.stack_bytes(series)?;
    let is_its_own = capture.own_footprint(series).stack_bytes.is_some();
    (is_its_own || row.iter().filter(shares_a_file).count() == 1).then_some(bytes)
}

/// `sides` are those of the row's members. One that lacks the statistic gets no cell.
pub(super) fn cells<'a>(
    capture: &Capture,
    row: &Projected,
    sides: &[&'a Side<'a>],
    baseline: &str,
    options: &TableOptions,
) -> Result<Vec<TestedCell>, InvalidInput> {
    let (decision, statistic) = (options.decision(), options.statistic);
    let margin = decision.margin_of(&row.name());
    let means = if statistic == Statistic::Mean { estimates(sides, &decision) } else { Vec::new() };
    let q = if statistic == Statistic::P50 { 0.5 } else { 0.99 };
    let exact = |bytes: u64| {
        let value = bytes as f64;
        Estimate { value, ci: Interval::new(value, value) }
    };
    let stack_bytes = |at: usize| own_stack(capture, sides[at].series, sides);
    let flash_bytes = |at: usize| Some(capture.own_footprint(sides[at].series).code?.own);
    let estimate = |at: usize| match statistic {
        Statistic::Mean => Some(Estimate { value: means[at].value, ci: means[at].interval(true) }),
        Statistic::P50 | Statistic::P99 => {
            (!sides[at].series.are_batch_means).then(|| quantile_estimate(sides[at], q))
        }
        Statistic::Stack => stack_bytes(at).map(exact),
        Statistic::Flash => flash_bytes(at).map(exact),
    };
    let present = Vec::from_iter((0..sides.len()).filter_map(|at| Some((at, estimate(at)?))));
    let base = present.iter().find(|(at, _)| row.members[*at].at == Some(baseline));
    let test = |&(base, of_base): &(usize, Estimate), at: usize, own: Estimate| {
        let pair = [sides[base], sides[at]];
        let fault = pair[1].fault.or(pair[0].fault.map(|_| InconclusiveReason::UnsoundBaseline));
        if let Some(fault) = fault {
            return Ok(CellTest::Other(Effect::untested(None, margin, fault)));
        }
        Ok(match statistic {
            Statistic::Mean => {
                CellTest::Mean(MeanTest::new([&means[base], &means[at]], margin, &decision)?.into())
            }
            Statistic::P50 | Statistic::P99 => {
                CellTest::Other(QuantileTest::new(pair, q, margin, options.alpha).effect)
            }
            Statistic::Stack | Statistic::Flash => {
                CellTest::Other(Effect::exact(of_base.value, own.value, margin))
            }
        })
    };
    let cell = |&(at, own): &(usize, Estimate)| {
        let (series, is_base) = (sides[at].series, base.is_some_and(|base| base.0 == at));
        let test = base.filter(|_| !is_base).map(|base| test(base, at, own)).transpose()?;
        let (mean, signing) = (
            if let Some(CellTest::Mean(test)) = &test { Some(test) } else { None },
            means.get(at).map(|mean| &mean.signing),
        );
        let is_sound_base = is_base && sides[at].fault.is_none();
        let calls = series.values.iter().copied().filter(|_| !series.are_batch_means);
        let calls = calls.filter(|_| !statistic.is_in_bytes());
        let cell = TableCell {
            name: series.name(),
            labels: series.labels.clone(),
            row: row.name(),
            column: row.members[at].at.unwrap_or_default().into(),
            unit: if statistic.is_in_bytes() { Some("bytes") } else { series.unit.label() },
            origin: series.origin,
            n: series.values.len(),
            replicates: series.replicates(),
            basis: mean.map_or(sides[at].sampling.basis(), |test| test.basis[1]),
            value: own.value,
            ci: own.ci,
            min: calls.clone().reduce(f64::min),
            max: calls.reduce(f64::max),
            stack_bytes: stack_bytes(at),
            flash_bytes: flash_bytes(at),
            hashing_pct: capture.hashing_pct(series),
            ratio: is_sound_base.then_some(1.0),
            ratio_ci: if is_sound_base { Interval::new(1.0, 1.0) } else { Interval::OPEN },
            verdict: None,
            reason: sides[at].fault.map(InconclusiveReason::explain),
            margin_pct: margin,
            run_noise_pct: mean.map(|test| test.run_noise_pct),
            raw: mean.and_then(|test| test.raw),
            signing: signing.and_then(|time| time.cost()),
            raw_because: signing.and_then(|time| time.raw_because()),
            subject: row.subject.clone(),
            group: row.qualifiers.join(", "),
            time_unit: series.unit,
        };
        Ok(TestedCell { cell, test })
    };
    let mut cells = present.iter().map(cell).collect::<Result<Vec<_>, _>>()?;
    show_what_rounds_compare(&mut cells);
    Ok(cells)
}

/// Launches in turns settle a ratio. The times themselves drift, so they get no interval.
fn show_what_rounds_compare(cells: &mut [TestedCell]) {
    let mut of_baseline = None;
    for TestedCell { cell, test } in cells.iter_mut() {
        if let (Basis::Rounds | Basis::TrimmedRounds, Some(CellTest::Mean(test))) =
            (cell.basis, test)
        {
            (cell.value, cell.ci) = (test.values[1], Interval::OPEN);
            of_baseline = of_baseline.or(Some((test.values[0], cell.basis)));
        }
    }
    let baseline = cells.iter_mut().find(|one| one.test.is_none());
    if let Some((TestedCell { cell, .. }, (value, basis))) = baseline.zip(of_baseline) {
        (cell.value, cell.ci, cell.basis) = (value, Interval::OPEN, basis);
    }
}
