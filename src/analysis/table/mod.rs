//! Many implementations, boards or builds side by side.

mod layout;
mod options;
mod result;
mod row;

use std::borrow::Cow;

use rayon::prelude::*;

use self::layout::Arrangement;
pub use self::options::{Statistic, TableOptions};
pub use self::result::{ColumnMean, TableCell, TableResult};
use self::row::TestedCell;
use super::projection::{Projected, label_named};
use super::{check, provenance};
use crate::model::{Capture, InvalidInput, Series, Unit, Warning, WarningKind};
use crate::stats::equivalence::hold_to_alpha;
use crate::stats::{Interval, Verdict};

/// A column for each value of one label, and a row for each combination of the others. Each cell
/// is tested against the baseline of its row, as [`compare`](super::compare::compare) would.
///
/// ```
/// use pqstat::{Capture, Series, TableOptions, Unit, Verdict};
///
/// let of = |name, times| {
///     Series::new("ML-KEM-512 keygen", Unit::Cycles, times).map(|one| one.with_label("impl", name))
/// };
/// let capture = Capture::new([
///     of("clean", &[600.0, 601.0, 599.0, 600.0])?,
///     of("m4f", &[300.0, 301.0, 299.0, 300.0])?,
/// ])?;
/// let table = pqstat::table(&capture, &TableOptions::across("impl"))?;
/// assert_eq!(table.series[1].ratio, Some(0.5));
/// assert_eq!(table.series[1].verdict, Some(Verdict::Different));
/// # Ok::<(), pqstat::InvalidInput>(())
/// ```
///
/// # Errors
///
/// Where an option is out of range, or the capture lacks the label, the baseline, or the clock or
/// stack that is asked for.
pub fn table(capture: &Capture, options: &TableOptions) -> Result<TableResult, InvalidInput> {
    options.validate()?;
    let across = label_named(capture, &options.across)?;
    let series = match options.cycles {
        true => capture.series.iter().map(in_cycles).collect::<Result<_, _>>()?,
        false => Cow::from(&capture.series),
    };
    let mut warnings = [provenance::warnings(capture), check::footnotes(capture)].concat();
    let Arrangement { columns, rows } =
        layout::arrange(&series, &across, options.baseline.as_deref(), &mut warnings)?;
    let cells = rows.par_iter().flat_map_iter(|row| row::cells(capture, row, columns[0], options));
    let mut cells: Vec<TestedCell> = cells.collect();
    if cells.is_empty() {
        return Err(InvalidInput(
            "no series has a stack of its own; that takes `# STACK` lines, in a file a column"
                .into(),
        ));
    }
    if options.statistic != Statistic::Stack {
        warnings.extend(rows.iter().filter_map(|row| single_run(capture, row)));
    }
    hold_to_alpha(cells.iter_mut().flat_map(|one| one.shift.iter_mut().flatten()), options.alpha);
    let judged = |TestedCell { cell, shift }| {
        let verdict = shift.map(|shift| shift?.verdict(options.margin, options.alpha));
        TableCell {
            verdict: verdict.map(|verdict| verdict.unwrap_or(Verdict::Inconclusive)),
            reason: verdict.and_then(Result::err).map(|why| why.explain()),
            ..cell
        }
    };
    let mut result = TableResult {
        series: cells.into_iter().map(judged).collect(),
        warnings,
        across,
        baseline: columns[0].into(),
        columns: columns.into_iter().map(String::from).collect(),
        statistic: options.statistic,
        margin_pct: options.margin,
        alpha: options.alpha,
        geometric_mean: Vec::new(),
    };
    result.geometric_mean = geometric_means(&result);
    Ok(result)
}

fn in_cycles(series: &Series) -> Result<Series, InvalidInput> {
    let mut series = series.clone();
    match (series.unit, series.clock_mhz) {
        (Unit::Cycles, _) => {}
        (Unit::Microseconds, Some(mhz)) => series.values.iter_mut().for_each(|time| *time *= mhz),
        (unit, _) => {
            let lack = if unit == Unit::Unknown { "unit" } else { "clock" };
            let name = series.name();
            return Err(InvalidInput(format!("{name} has no cycles; give its {lack}")));
        }
    }
    series.unit = Unit::Cycles;
    Ok(series)
}

fn single_run(capture: &Capture, row: &Projected) -> Option<Warning> {
    let series = || row.members.iter().map(|member| member.series);
    let message = "one run a column leaves run-to-run noise unmeasured, and on a shared host that \
                   alone can pass for a difference; take five runs or more of each, in turns, and \
                   pool them";
    let is_single = row.members.len() > 1 && series().all(|one| one.replicates() == 1);
    (is_single && !series().all(|one| provenance::is_quiet(capture, one)))
        .then(|| Warning::new(WarningKind::SingleRun, message).about(row.name()))
}

/// A ratio that is inconclusive may be 1, whatever its interval says.
fn possible(cell: &TableCell) -> Interval {
    let Interval { low, high } = cell.ratio_ci;
    match cell.verdict {
        Some(Verdict::Inconclusive) => {
            Interval { low: low.map(|low| low.min(1.0)), high: high.map(|high| high.max(1.0)) }
        }
        _ => cell.ratio_ci,
    }
}

fn geometric_means(table: &TableResult) -> Vec<ColumnMean> {
    let is_whole = |row: &&[TableCell]| {
        row.len() == table.columns.len() && row.iter().all(|cell| cell.ratio > Some(0.0))
    };
    let rows = Vec::from_iter(table.rows().filter(is_whole));
    let of_column = |(at, column): (usize, &String)| {
        let mean = |part: fn(&TableCell) -> Option<f64>| {
            let logs: Option<f64> = rows.iter().map(|row| part(&row[at]).map(f64::ln)).sum();
            logs.map(|sum| (sum / rows.len() as f64).exp()).filter(|mean| mean.is_finite())
        };
        let [low, high] = [mean(|cell| possible(cell).low), mean(|cell| possible(cell).high)];
        let ratio = mean(|cell| cell.ratio)?;
        Some(ColumnMean {
            column: column.clone(),
            rows: rows.len(),
            ratio,
            ratio_ci: Interval { low, high },
        })
    };
    table.columns.iter().enumerate().filter_map(of_column).collect()
}
