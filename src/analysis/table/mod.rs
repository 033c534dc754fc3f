//! Many implementations, boards or builds side by side.

mod layout;
mod options;
mod result;
mod row;

use std::borrow::Cow;

use self::layout::Arrangement;
pub use self::options::{Statistic, TableOptions};
pub use self::result::{ColumnMean, TableCell, TableResult};
use self::row::{CellTest, TestedCell};
use super::projection::label_named;
use super::{check, provenance};
use crate::contrast::{Side, holm_adjust, shared_model_error_pct, sides};
use crate::model::{Capture, InvalidInput, Series, Unit};
use crate::parallel;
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
/// Where an option is out of range, or the capture lacks the label, the baseline, or the clock,
/// quantile or stack that is asked for. In a paired table, also where cells differ in length.
pub fn table(capture: &Capture, options: &TableOptions) -> Result<TableResult, InvalidInput> {
    let (decision, alpha) = (options.decision(), options.alpha);
    decision.validate()?;
    let capture = &*capture.at_finest_resolution();
    let across = label_named(capture, &options.across)?;
    let series = match options.cycles {
        true => capture.series.iter().map(in_cycles).collect::<Result<_, _>>()?,
        false => Cow::from(&capture.series),
    };
    let mut warnings = [provenance::warnings(capture), check::footnotes(capture)].concat();
    let Arrangement { columns, rows } =
        layout::arrange(&series, &across, options.baseline.as_deref(), &mut warnings)?;
    let compared = Vec::from_iter(rows.iter().flat_map(|row| &row.members).map(|one| one.series));
    let unselected = Vec::from_iter(&capture.unselected);
    let sides = sides(capture, &compared, &unselected, |one| one.labels.get(&across), &decision);
    warnings.extend(sides.iter().filter_map(Side::off_standard));
    let mut rest = sides.iter();
    let by_row = Vec::from_iter(
        rows.iter().map(|row| Vec::from_iter(rest.by_ref().take(row.members.len()))),
    );
    let cells = parallel::map(rows.iter().zip(&by_row), |(row, sides)| {
        row::cells(capture, row, sides, columns[0], options)
    });
    let cells = cells.collect::<Result<Vec<_>, _>>()?;
    let mut cells = Vec::from_iter(cells.into_iter().flatten());
    if cells.is_empty() {
        return Err(InvalidInput(match options.statistic {
            Statistic::Stack => "no series has a stack of its own; that takes `# STACK` lines, in a file a column",
            Statistic::Flash => "no series has a code size of its own; that takes `# FLASH` lines, in a file a column",
            _ => "each sample is the mean of a batch of calls, so there are no quantiles; use the mean",
        }.into()));
    }
    holm_adjust(cells.iter_mut().flat_map(|one| &mut one.test).map(CellTest::effect), alpha);
    warnings.extend(decision.unused_margins(&Vec::from_iter(rows.iter().map(|row| row.name()))));
    let judged = |TestedCell { cell, test }| {
        let Some(mut test) = test else { return cell };
        if let CellTest::Mean(mean) = &test {
            warnings.extend(mean.warnings(&cell.name, alpha));
        }
        let effect = test.effect();
        let (verdict, reason) = (Some(effect.verdict(alpha)), effect.reason(alpha));
        TableCell { ratio: effect.ratio, ratio_ci: effect.interval, verdict, reason, ..cell }
    };
    let with_baselines = by_row.iter().flat_map(|row| row[1..].iter().map(|&side| (row[0], side)));
    let mut result = TableResult {
        series: cells.into_iter().map(judged).collect(),
        paired: options.paired,
        model_error_pct: shared_model_error_pct(with_baselines)
            .filter(|_| !options.statistic.is_in_bytes()),
        warnings,
        across,
        baseline: columns[0].into(),
        columns: columns.into_iter().map(String::from).collect(),
        statistic: options.statistic,
        margin_pct: options.margin,
        alpha,
        geometric_mean: Vec::new(),
    };
    result.geometric_mean = geometric_means(&result);
    Ok(result)
}

fn in_cycles(series: &Series) -> Result<Series, InvalidInput> {
    series.in_cycles().ok_or_else(|| {
        let lack = if series.unit == Unit::Unknown { "unit" } else { "clock" };
        InvalidInput(format!("{} has no cycles; give its {lack}", series.name()))
    })
}

/// A cell's interval, widened to include 1 if its verdict is inconclusive.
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
