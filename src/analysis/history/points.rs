//! The points of one series, and the value of each.

use std::ops::Range;

use foldhash::HashMap;

use super::order::Chronology;
use super::result::HistoryPoint;
use crate::analysis::projection::Projected;
use crate::contrast::{Decision, Side, estimates};
use crate::model::{Capture, InvalidInput, Part, Series, Warning, WarningKind, listed};
use crate::stats::welch::Difference;
use crate::stats::{DEFAULT_CONFIDENCE, tick};

/// The last digit of a series is read from this many of its samples.
const PROFILED: usize = 4096;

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

    fn values(&self) -> impl Iterator<Item = f64> + Clone {
        self.stretches
            .iter()
            .flat_map(|stretch| self.series.values[stretch.clone()].iter().copied())
    }

    /// As a series of its own, from the files `parts`.
    fn to_series(&self, parts: Vec<Part>) -> Series {
        let mut own = self.series.emptied_of_files();
        self.stretches.iter().cloned().flatten().for_each(|at| own.push(self.series.sample(at)));
        own.parts = parts;
        own
    }
}

/// One series along the label.
pub(super) struct SeriesPoints<'a> {
    /// Every point that it has rows at, oldest first.
    pub names: Vec<&'a str>,
    /// The same, less those that read zero or failed their self-check.
    pub sound: Vec<PointSamples<'a>>,
    /// Each of those that has several samples, as a series.
    pub captures: Vec<Series>,
}

impl<'a> SeriesPoints<'a> {
    pub fn of(
        capture: &Capture,
        line: &Projected<'a>,
        label: &str,
        chronology: &Chronology,
    ) -> Result<Self, InvalidInput> {
        let all = line.members.iter().flat_map(|member| PointSamples::all(member.series, label));
        let mut points = Vec::from_iter(all.filter(|point| !point.at.is_empty()));
        match chronology.by_date {
            Ok(true) => points.sort_by_cached_key(|point| chronology.rank(point.at)),
            _ => points.sort_by_key(|point| point.series.positions[point.stretches[0].start]),
        }
        let mut seen = foldhash::HashSet::default();
        if let Some(again) = points.iter().find(|point| !seen.insert(point.at)) {
            return Err(InvalidInput(format!(
                "two series are {} at {}; give them a label that differs",
                line.name(),
                again.at
            )));
        }
        // A file of one point speaks for that point, and any other for all of them.
        let mut files: HashMap<Option<&str>, Vec<Part>> = HashMap::default();
        for member in &line.members {
            for &part in &member.series.parts {
                let only = match &capture.sources[part.source].record.points[..] {
                    [only] if !only.name.is_empty() => Some(&*only.name),
                    _ => member.at,
                };
                files.entry(only).or_default().push(part);
            }
        }
        let parts_at =
            |at| [Some(at), None].into_iter().flat_map(|at| files.get(&at)).flatten().copied();
        let names = points.iter().map(|point| point.at).collect();
        // In a file of several points, a failed self-check is about those that it stands beside.
        let is_wrong = |part: &Part| capture.rows_of(*part).is_some_and(|rows| rows.is_wrong);
        let (mut wrong, mut is_all_wrong) = (foldhash::HashSet::default(), false);
        for (at, part) in
            files.iter().flat_map(|(at, parts)| parts.iter().map(move |part| (at, part)))
        {
            let records = &capture.sources[part.source].record.points;
            match at {
                _ if !is_wrong(part) => {}
                Some(at) => drop(wrong.insert(*at)),
                None if records.len() < 2 => is_all_wrong = true,
                None => {
                    wrong.extend(records.iter().filter(|it| it.may_hold_damage).map(|it| &*it.name))
                }
            }
        }
        points.retain(|point| {
            point.values().any(|value| value > 0.0) && !is_all_wrong && !wrong.contains(point.at)
        });
        let captures = points.iter().filter(|point| point.n() > 1);
        let captures =
            captures.map(|point| point.to_series(parts_at(point.at).collect())).collect();
        Ok(Self { names, sound: points, captures })
    }

    /// Says which points are missing, and why.
    pub fn missing(&self) -> Option<Warning> {
        let mut sound = self.sound.iter().map(|point| point.at).peekable();
        let missing = self.names.iter().copied().filter(|name| sound.next_if_eq(name).is_none());
        let missing = Vec::from_iter(missing);
        let message =
            format!("left out {}: it read zero, or failed its self-check", listed(&missing));
        (!missing.is_empty()).then(|| Warning::new(WarningKind::Unmatched, message))
    }
}

/// The points of one series, ready for the search.
pub(super) struct MeasuredPoints {
    pub points: Vec<HistoryPoint>,
    /// Each one's logarithm, with an error that is infinite for a single figure.
    pub logs: Vec<Difference>,
    /// The step to which they are rounded, where their samples do not average it out.
    pub tick: f64,
    /// Where signing has only its raw mean.
    pub warning: Option<Warning>,
}

/// `sides` are those of the points that have several samples. With `counts_run`, each error holds
/// the run noise, which the scatter of enough points would show by itself.
pub(super) fn measure(
    points: &[PointSamples],
    sides: &[Side],
    counts_run: bool,
    decision: &Decision,
) -> MeasuredPoints {
    let mut means = estimates(&Vec::from_iter(sides), decision).into_iter();
    let mut raw = Vec::new();
    let measure = |point: &PointSamples| {
        let (at, n, value) =
            (point.at.into(), point.n(), point.series.values[point.stretches[0].start]);
        let se = decision.run_noise.map_or(f64::INFINITY, |percent| value * percent / 100.0);
        let mut error = Difference { value, se, dof: f64::INFINITY };
        let mut own =
            HistoryPoint { at, n, value, ci: Default::default(), level: None, signing: None };
        if let Some(mean) = (n > 1).then(|| means.next()).flatten() {
            (own.value, own.ci) = (mean.value, mean.interval(counts_run));
            own.signing = mean.signing.cost().map(Box::new);
            error = mean.with_error(counts_run).unwrap_or(error);
            raw.extend(mean.signing.raw_because().map(|why| (point.at.to_owned(), why)));
        } else if se.is_finite() {
            own.ci = error.log_interval(DEFAULT_CONFIDENCE);
        }
        (own, error.log())
    };
    let (measured, logs) = points.iter().map(measure).unzip();
    let warning = raw.first().map(|(at, why)| {
        let message = format!(
            "{} of {} points have their raw mean, with its rejection noise: {}. At {at}, {why}",
            raw.len(),
            points.len(),
            listed(&Vec::from_iter(raw.iter().map(|one| &*one.0)))
        );
        Warning::new(WarningKind::Unreliable, message)
    });
    let are_averaged =
        sides.len() == points.len() && sides.iter().all(|side| side.conditions.averages_ticks);
    let tick = match points.first().filter(|_| !are_averaged && !decision.independent) {
        Some(first) => {
            let values =
                Vec::from_iter(points.iter().flat_map(PointSamples::values).take(PROFILED));
            tick::last_digit(values.into_iter(), first.series.written_unit)
        }
        None => 0.0,
    };
    MeasuredPoints { points: measured, logs, tick, warning }
}
