//! Whether the order of the samples matters: drift and autocorrelation.

use super::finding::{Finding, advice, percent};
use super::robust::RobustSummary;
use crate::model::WarningKind;
use crate::stats::dependence::{FEWEST_TO_JUDGE, SerialDependence};
use crate::stats::dist;

/// The α of the tests for drift and autocorrelation.
const ORDER_ALPHA: f64 = 1e-4;

/// Tests for a linear drift, and for autocorrelation in what is left once that is removed.
pub(super) fn findings(values: &[f64], robust: &RobustSummary) -> Vec<Finding> {
    let n = values.len() as f64;
    if values.len() < FEWEST_TO_JUDGE {
        return Vec::new();
    }
    // Outliers are winsorised at the fences, so that a few can neither make a trend nor hide one.
    let winsorised = |value: f64| value.clamp(robust.fences.0, robust.fences.1) - robust.median;
    let position = |index: usize| index as f64 / (n - 1.0) - 0.5;
    let (mut sum, mut squares, mut moment, mut raw_squares) = (0.0, 0.0, 0.0, 0.0);
    for (index, &value) in values.iter().enumerate() {
        let offset = winsorised(value);
        sum += offset;
        squares += offset * offset;
        moment += offset * position(index);
        raw_squares += (value - robust.median).powi(2);
    }
    let (centre, spread) = (sum / n, squares - sum * sum / n);
    if spread <= 0.0 {
        return Vec::new();
    }
    // Regresses on a position that runs from -1/2 to 1/2, so that the slope is the total change.
    let positions = n * (n + 1.0) / (12.0 * (n - 1.0));
    let change = moment / positions;
    let error = ((spread - change * moment).max(0.0) / (n - 2.0) / positions).sqrt();
    let change_pct = 100.0 * change / (centre + robust.median);
    let drifts =
        change_pct.abs() >= 0.2 && change.abs() > dist::t_isf(ORDER_ALPHA / 2.0, n - 2.0) * error;

    let mut findings = Vec::new();
    if drifts {
        let way = if change > 0.0 { "rise" } else { "fall" };
        let message = format!(
            "times {way} by {} of their mean from the first run to the last",
            percent(change_pct.abs())
        );
        let remedy = "let the board settle, and interleave whatever you compare";
        findings.push(advice(WarningKind::Drift, change_pct, message, remedy));
    }
    let trend = if drifts { change } else { 0.0 };
    let residuals = values
        .iter()
        .enumerate()
        .map(|(index, &value)| winsorised(value) - centre - trend * position(index));
    findings.extend(dependence(&SerialDependence::of(residuals), raw_squares - sum * sum / n));
    findings
}

/// `total_squares` is the sum of squares before winsorising and detrending, which the usual
/// interval uses.
fn dependence(order: &SerialDependence, total_squares: f64) -> Option<Finding> {
    let &SerialDependence { n, squares, lag_one, .. } = order;
    let by_neighbours =
        (lag_one * (n as f64).sqrt() > 4.0).then(|| (1.0 + lag_one) / (1.0 - lag_one));
    // Skewed samples make this test reject too often, hence the stricter α.
    let by_batches = order.by_batches(ORDER_ALPHA / 10.0).map(|inflation| inflation.factor);
    let inflation = by_neighbours.into_iter().chain(by_batches).reduce(f64::max)?;
    let widening = (1.0 + (inflation - 1.0) * (squares / total_squares).min(1.0)).sqrt();
    let message = format!(
        "samples are autocorrelated (lag 1: {lag_one:.2}), so a textbook interval for the mean is \
         about {widening:.1} times too narrow"
    );
    let remedy = "pqstat's intervals allow for that unless --independent is given, but several \
                  runs with --pool tell more";
    (widening >= 1.2).then(|| advice(WarningKind::Autocorrelation, widening, message, remedy))
}
