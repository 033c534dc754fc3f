//! The points of one series: their order, and the value of each.

use std::ops::Range;

use super::result::HistoryPoint;
use crate::analysis::projection::Projected;
use crate::analysis::signing::{FairMean, fair_means};
use crate::model::{Capture, InvalidInput, Series, Warning, WarningKind, listed};
use crate::stats::sampling::Sampling;
use crate::stats::welch::Difference;
use crate::stats::{DEFAULT_CONFIDENCE, Interval};

/// Fewer hashes than this are too often in order by chance.
const TELLING_ORDER: usize = 5;

/// The samples of one series at one point.
pub(super) struct PointSamples<'a> {
    pub at: &'a str,
    series: &'a Series,
    stretches: Vec<Range<usize>>,
}

impl<'a> PointSamples<'a> {
    /// A sample's point is its own, or else its series' value of `label`. It may be empty.
    pub fn all(series: &'a Series, label: &str) -> impl Iterator<Item = Self> + use<'a> {
        let labelled = series.labels.get(label).unwrap_or_default();
        series.point_stretches().into_iter().map(move |(at, stretches)| Self {
            at: if at.is_empty() { labelled } else { at },
            series,
            stretches,
        })
    }

    pub fn n(&self) -> usize {
        self.stretches.iter().map(Range::len).sum()
    }

    fn to_series(&self) -> Series {
        let mut own = self.series.emptied();
        self.stretches.iter().cloned().flatten().for_each(|at| own.push(self.series.sample(at)));
        own
    }
}

/// In input order.
pub(super) fn of_line<'a>(
    line: &Projected<'a>,
    label: &str,
) -> Result<Vec<PointSamples<'a>>, InvalidInput> {
    let points = line.members.iter().flat_map(|member| PointSamples::all(member.series, label));
    let mut points = Vec::from_iter(points.filter(|point| !point.at.is_empty()));
    points.sort_by_key(|point| point.series.positions[point.stretches[0].start]);
    let mut seen = foldhash::HashSet::default();
    if let Some(again) = points.iter().find(|point| !seen.insert(point.at)) {
        return Err(InvalidInput(format!(
            "two series are {} at {}; give them a label that differs",
            line.name(),
            again.at
        )));
    }
    Ok(points)
}

/// Each point's value with its error, which is infinite for a single figure. The warnings say where
/// signing has only its raw mean.
pub(super) fn measure(
    points: &[PointSamples],
    seed: u64,
) -> (Vec<(HistoryPoint, Difference)>, Vec<Warning>) {
    let captures = points.iter().filter(|point| point.n() > 1).map(PointSamples::to_series);
    let captures = Vec::from_iter(captures);
    let mut captures = captures.iter().zip(fair_means(&Vec::from_iter(&captures), false, seed));
    let mut raw = Vec::new();
    let measured = Vec::from_iter(points.iter().map(|point| {
        let first = point.series.values[point.stretches[0].start];
        let mut mean = Difference { value: first, se: f64::INFINITY, dof: 1.0 };
        let (mut ci, mut signing) = (Interval::OPEN, None);
        match (point.n() > 1).then(|| captures.next()).flatten() {
            None => {}
            Some((_, FairMean::Expected(time, cost))) => {
                (mean, ci, signing) = (time, time.log_interval(DEFAULT_CONFIDENCE), Some(cost));
            }
            Some((series, fair)) => {
                let sampling = Sampling::of(&series.values, series.replicate_stretches());
                if let Some(error) = sampling.error(&series.values, |time| time) {
                    (mean, ci) = (error.into(), error.log_interval(DEFAULT_CONFIDENCE));
                }
                raw.extend(fair.explained().1.map(|why| (point.at, why)));
            }
        }
        let (at, n) = (point.at.into(), point.n());
        (HistoryPoint { at, n, value: mean.value, ci, level: None, signing }, mean)
    }));
    let warning = raw.first().map(|(at, why)| {
        let message = format!(
            "{} of {} points have their raw mean, luck included: {}. At {at}, {why}",
            raw.len(),
            points.len(),
            listed(&Vec::from_iter(raw.iter().map(|one| one.0)))
        );
        Warning::new(WarningKind::Unreliable, message)
    });
    (measured, Vec::from_iter(warning))
}

/// Whether `name` looks like a commit's hash.
pub(crate) fn is_hash(name: &str) -> bool {
    name.len() >= 7 && name.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// A folder or a shell gives files by name, which need not be the order of their making.
pub(super) fn sorted_by_name(capture: &Capture, points: &[PointSamples]) -> Option<Warning> {
    if capture.sources.iter().all(|source| source.record.is_in_time_order) {
        return None;
    }
    let names = Vec::from_iter(points.iter().map(|point| point.at));
    let by_numbers = names.is_sorted_by(|a, b| natord::compare(a, b).is_le());
    let are_hashes = names.iter().all(|name| is_hash(name))
        && names.iter().any(|name| name.contains(char::is_alphabetic));
    let is_suspect = match are_hashes {
        true => names.len() >= TELLING_ORDER && (by_numbers || names.is_sorted()),
        false => names.is_sorted() && !by_numbers,
    };
    let message = "the points are in alphabetical order, which is unlikely to be that of time, and \
                   then no change means anything; put the rows or the files oldest first";
    is_suspect.then(|| Warning::new(WarningKind::PointOrder, message))
}
