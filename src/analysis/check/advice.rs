//! Advice: problems that do not damage a capture, but affect how its statistics should be read.
//! Each must be both significant and large enough to matter. docs/commands.md gives the thresholds.

use super::finding::{Finding, advice, percent};
use super::order;
use super::robust::RobustSummary;
use crate::model::{Capture, Series, Unit, WarningKind, counted};
use crate::schemes::Looping;
use crate::stats::quantile;

/// Commands other than `check` do not warn of a finding that moves the mean by less, in percent.
const NOTABLE_SHIFT_PCT: f64 = 0.1;

/// One rejection adds far more than this fraction to a signature's time.
const NO_REJECTIONS_SPREAD: f64 = 0.1;

pub(super) fn on_samples(series: &Series) -> Vec<Finding> {
    let robust = RobustSummary::of(series);
    let values = &series.values[..];
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    let slow_first = slow_first_run(values, mean, &robust);
    let start = usize::from(slow_first.is_some());
    let mut findings = Vec::from_iter(slow_first);
    findings.extend(outliers(values, start, mean, &robust));
    findings.extend(order::findings(&values[start..], &robust));
    findings.extend(coarse_timer(series, mean, &robust));
    findings.extend(one_message(series, &robust).filter(|_| !series.are_batch_means));
    findings.into_iter().map(|finding| finding.placed(|found| found.about(series.name()))).collect()
}

fn slow_first_run(values: &[f64], mean: f64, robust: &RobustSummary) -> Option<Finding> {
    let (&first, rest) = values.split_first()?;
    let excess = first - robust.median;
    let ticks = 2.0 * robust.step.unwrap_or(0.0);
    let usual = (4.0 * robust.upper_spread).max(0.01 * robust.median).max(ticks);
    let stands_out = if robust.has_long_tail { first > robust.fences.1 } else { excess > usual };
    if rest.len() < 4 || robust.median == 0.0 || !stands_out {
        return None;
    }
    // A slow first sample is no cold start if over 1% of later samples are as slow. The samples
    // just after it are skipped, since a longer warm-up slows them too.
    let later = &rest[(rest.len() / 10).min(10)..];
    if later.iter().filter(|&&value| value >= first).count() * 100 > later.len() {
        return None;
    }
    let slower = 100.0 * excess / robust.median;
    let shift = 100.0 * (first - mean) / rest.len() as f64 / mean;
    let message = format!(
        "the first run is {} slower than the median, and adds {} to the mean",
        percent(slower),
        percent(shift)
    );
    let remedy = "leave it out with --skip-first 1, unless a cold start is what you measure";
    let finding = advice(WarningKind::SlowFirstRun, slower, message, remedy);
    Some(Finding { moves_results: shift >= NOTABLE_SHIFT_PCT, ..finding })
}

fn outliers(values: &[f64], start: usize, mean: f64, robust: &RobustSummary) -> Option<Finding> {
    let (low, high) = robust.fences;
    let (mut count, mut excess, mut farthest) = (0, 0.0, (0, 0f64));
    for (index, &value) in values.iter().enumerate().skip(start) {
        if value < low || value > high {
            let distance = value - robust.median;
            count += 1;
            excess += distance;
            if distance.abs() > farthest.1.abs() {
                farthest = (index + 1, distance);
            }
        }
    }
    if count == 0 || values.len() < 8 || robust.median == 0.0 {
        return None;
    }
    let shift = 100.0 * excess / values.len() as f64 / mean;
    let (sample, distance) = farthest;
    let message = format!(
        "{} in {} samples, moving the mean by {}; sample {sample} is {} {} the median",
        counted(count, "outlier"),
        values.len(),
        percent(shift),
        percent(100.0 * distance.abs() / robust.median),
        if distance > 0.0 { "above" } else { "below" },
    );
    let remedy = "look for interrupts or other load, and report the median beside the mean";
    let finding = advice(WarningKind::Outliers, count as f64, message, remedy);
    Some(Finding { moves_results: shift.abs() >= NOTABLE_SHIFT_PCT, ..finding })
}

fn coarse_timer(series: &Series, mean: f64, robust: &RobustSummary) -> Option<Finding> {
    let step = robust.step?;
    let unit = match series.unit {
        Unit::Microseconds => " µs",
        Unit::Cycles => " cycles",
        Unit::Unknown => "",
    };
    let share = 100.0 * (step / mean).min(1.0);
    let size = if step >= mean { "no less than".into() } else { format!("{} of", percent(share)) };
    let message =
        format!("the timer's step, {}{unit}, is {size} the mean", (step * 1e3).round() / 1e3);
    let remedy = "time a batch of calls, or use a cycle counter";
    let finding = advice(WarningKind::CoarseTimer, share, message, remedy);
    // The noise-free times of a rejection loop also lie on a grid, which is not the timer's.
    let is_loop = robust.has_long_tail && step > 1e3;
    (share >= 1.0 && !is_loop).then_some(Finding { moves_results: share >= 5.0, ..finding })
}

/// Warns if signing times hardly vary. With fresh messages, five signatures all take the same
/// number of attempts about once in 700 runs, and more signatures do so less often.
fn one_message(series: &Series, robust: &RobustSummary) -> Option<Finding> {
    let scheme = series.scheme().filter(|_| series.looping() == Looping::Yes)?.name();
    let spread = robust.central_range / robust.median;
    (series.values.len() >= 5 && spread < NO_REJECTIONS_SPREAD).then(|| {
        let message = format!(
            "the times hardly vary (p10 to p90 spans {} of the median), though {scheme} repeats a \
             random number of attempts: one message was signed again and again, or each sample is \
             the mean of many",
            percent(100.0 * spread)
        );
        let remedy = "time each call on a fresh message, since one message's time is not the mean";
        advice(WarningKind::OneMessage, 100.0 * spread, message, remedy)
    })
}

pub(super) fn too_few(series: &Series, quantiles: &[f64], confidence: f64) -> Option<Finding> {
    let n = series.values.len() as u64;
    let needs = |&q: &f64| (quantile::samples_to_bound(q, confidence), quantile::label(q));
    let (needed, labels): (Vec<_>, Vec<_>) =
        quantiles.iter().map(needs).filter(|&(needed, _)| needed > n).unzip();
    let needed = needed.into_iter().max()?;
    let message = format!("{} cannot bound {}", counted(n, "sample"), labels.join(", "));
    let remedy = format!("take {needed} or more, or report fewer --quantiles");
    let finding = advice(WarningKind::FewSamples, needed as f64, message, &remedy);
    Some(finding.placed(|found| found.about(series.name())))
}

/// Files that name another clock than the one in use.
pub(super) fn clocks(capture: &Capture, given: Option<f64>) -> Vec<Finding> {
    let mut in_use = vec![given; capture.sources.len()];
    for series in &capture.series {
        series.sources().for_each(|index| in_use[index] = given.or(series.clock_mhz));
    }
    let findings = capture.sources.iter().zip(in_use).filter_map(|(source, in_use)| {
        let in_use = in_use?;
        let named = [
            (source.metadata.clock_mhz, "read back"),
            (source.metadata.stated_clock_mhz, "states"),
        ];
        let (named, verb) = named.into_iter().find_map(|(mhz, verb)| {
            Some((mhz.filter(|mhz| (mhz / in_use - 1.0).abs() > 1e-3)?, verb))
        })?;
        let gap = 100.0 * (named / in_use - 1.0);
        let message = format!(
            "the file {verb} {named} MHz, {} from the {in_use} MHz in use",
            percent(gap.abs())
        );
        let remedy = "find out which is right, since every cycle count depends on it";
        Some(
            advice(WarningKind::ClockMismatch, gap, message, remedy)
                .placed(|found| found.in_file(&source.file)),
        )
    });
    findings.collect()
}
