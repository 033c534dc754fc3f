//! Which series reach the newest point, and which damage bears on it.
//!
//! Each suite or board may have commits of its own, so there can be several newest points.

use foldhash::{HashMap, HashSet};

use super::order::Chronology;
use crate::analysis::check;
use crate::model::WarningKind::{BadRow, FailedSelfCheck, LoneRow, MissingRuns, RepeatedRuns};
use crate::model::{Capture, Labels, Source, Warning};

/// Where a series ends.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reach {
    Newest,
    /// The history has it at the point before the newest, and not at the newest.
    Previous,
    Earlier,
}

pub(super) struct NewestPoints<'a> {
    /// The last points of series that another point follows.
    passed: HashSet<&'a str>,
    /// Those among them that only a newest point follows.
    previous: HashSet<&'a str>,
    newest: HashSet<&'a str>,
}

impl<'a> NewestPoints<'a> {
    /// `all` holds each series' labels and points, those that `--select` left out included.
    pub fn of(all: &[(&Labels, &[&'a str])], chronology: &Chronology<'a>) -> Self {
        let ends = HashSet::from_iter(all.iter().filter_map(|(_, points)| points.last().copied()));
        let older = all.iter().flat_map(|(_, points)| points.iter().rev().skip(1).copied());
        let mut passed = HashSet::from_iter(older.filter(|point| ends.contains(point)));
        // A series that was renamed shares no point with the one that took its place.
        let mut latest_starts = HashMap::default();
        let group = |labels: &Labels| {
            Vec::from_iter(labels.others().map(|(name, value)| (name.to_owned(), value.to_owned())))
        };
        for (labels, points) in all {
            let start = latest_starts.entry(group(labels)).or_insert(0);
            *start = chronology.rank(points[0]).max(*start);
        }
        let replaced = all.iter().map(|(labels, points)| (labels, points[points.len() - 1]));
        let replaced =
            replaced.filter(|(labels, end)| chronology.rank(end) < latest_starts[&group(labels)]);
        passed.extend(replaced.map(|(_, end)| end));

        let mut newest = &ends - &passed;
        let current = all.iter().filter(|(_, points)| newest.contains(points[points.len() - 1]));
        let mut previous = HashSet::from_iter(
            current.filter_map(|(_, points)| points.iter().nth_back(1).copied()),
        );
        previous.extend(chronology.points.iter().nth_back(1));
        // Every row of the last point may be damaged, or its file empty.
        let last = chronology.points.last().copied();
        if let Some(last) = last.filter(|last| all.iter().all(|(_, points)| !points.contains(last)))
        {
            previous = std::mem::replace(&mut newest, HashSet::from_iter([last]));
            passed.extend(&previous);
        }
        Self { passed, previous, newest }
    }

    /// Of a series with rows at `points`, of which the last sound one is `last_sound`.
    pub fn reach(&self, points: &[&str], last_sound: Option<&str>) -> Reach {
        let last = points[points.len() - 1];
        match self.passed.contains(last) {
            false if last_sound == Some(last) => Reach::Newest,
            false => Reach::Previous,
            true if self.previous.contains(last) => Reach::Previous,
            true => Reach::Earlier,
        }
    }

    /// The damage that is at a newest point, or that may be. At an older one it is a missing point.
    pub fn damage(&self, capture: &Capture, chronology: &Chronology) -> Vec<Warning> {
        let places =
            HashMap::from_iter(capture.sources.iter().zip(0..).map(|(one, at)| (&*one.file, at)));
        let has_samples = |source: &Source| !source.record.totals.is_empty();
        let last_sound_file = capture.sources.iter().rposition(has_samples);
        let is_at_newest = |found: &Warning| {
            let Some(&at) = found.file.as_deref().and_then(|file| places.get(file)) else {
                return true;
            };
            // Reading says at which points these kinds are. Any other is about the whole file.
            let is_placed = matches!(
                found.kind,
                BadRow | LoneRow | MissingRuns | RepeatedRuns | FailedSelfCheck
            );
            let points = capture.sources[at].record.points.iter();
            let mut points = points.filter(|point| !point.name.is_empty()).peekable();
            // A file that names no point has only its place among the files.
            match points.peek().is_some() {
                true => points.any(|point| {
                    self.newest.contains(&*point.name) && (point.may_hold_damage || !is_placed)
                }),
                false => chronology.is_reordered || Some(at) >= last_sound_file,
            }
        };
        check::all_damage(capture).into_iter().filter(is_at_newest).collect()
    }
}
