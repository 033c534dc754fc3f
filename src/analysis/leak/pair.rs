//! Two classes of one operation, and their calls in the order they were made.

use super::result::{LeakVerdict, SeriesLeak};
use crate::analysis::projection::{Placed, Projected};
use crate::model::Series;
use crate::stats::Interval;
use crate::stats::dependence::FEWEST_TO_JUDGE;
use crate::stats::leak::Calls;

/// With fewer calls of a class, neither the order nor an interval can be judged.
pub(super) const FEWEST_CALLS: usize = FEWEST_TO_JUDGE;

pub(super) struct ClassPair<'a> {
    operation: &'a Projected<'a>,
    /// Two, or one where the operation has no other.
    classes: Vec<Placed<'a>>,
}

impl<'a> ClassPair<'a> {
    /// Each class against the first. Which class a capture starts with is chance, so names decide.
    pub fn all_of(operation: &'a Projected<'a>) -> Vec<Self> {
        let mut members = operation.members.clone();
        members.sort_by(|a, b| natord::compare(a.at.unwrap_or_default(), b.at.unwrap_or_default()));
        // A stray name must not be the one that all others are set against.
        let first = members.iter().position(|one| one.series.values.len() >= FEWEST_CALLS);
        members[..=first.unwrap_or(0)].rotate_right(1);
        match &members[..] {
            [first, others @ ..] if !others.is_empty() => Vec::from_iter(
                others.iter().map(|other| Self { operation, classes: vec![*first, *other] }),
            ),
            _ => vec![Self { operation, classes: members }],
        }
    }

    pub fn first(&self) -> &'a Series {
        self.classes[0].series
    }

    /// The names of its series, less the first's where other pairs need that.
    pub fn names(&self) -> Vec<String> {
        let shared = usize::from(self.operation.members.len() > 2);
        self.classes[shared..].iter().map(|class| class.series.name()).collect()
    }

    /// `None` where there is one class.
    pub fn calls(&self) -> Option<Calls> {
        self.merged(|series| Some(series.values.iter().copied()))
    }

    /// The attempts of each call in place of its time, where the capture has them.
    pub fn counts(&self) -> Option<Calls> {
        self.merged(|series| Some(series.true_iterations.as_ref()?.iter().map(|&k| f64::from(k))))
    }

    fn merged<I: Iterator<Item = f64>>(
        &self,
        values: impl Fn(&'a Series) -> Option<I>,
    ) -> Option<Calls> {
        let placed = |class: usize| {
            let series = self.classes.get(class)?.series;
            Some(series.positions.iter().zip(values(series)?).peekable())
        };
        let (mut first, mut second) = (placed(0)?, placed(1)?);
        let calls = std::iter::from_fn(|| {
            let is_earlier = |call: &(&u32, f64)| first.peek().is_none_or(|other| call.0 < other.0);
            match second.next_if(is_earlier) {
                Some((_, value)) => Some((value, true)),
                None => first.next().map(|(_, value)| (value, false)),
            }
        });
        Some(calls.collect())
    }

    /// A result with no figures.
    pub fn inconclusive(&self, reason: impl Into<String>) -> SeriesLeak {
        let all = || self.classes.iter().map(|class| class.series);
        let classes = Vec::from_iter(self.classes.iter().flat_map(|one| one.at).map(String::from));
        let (mut name, first) = (self.operation.name(), self.first());
        if self.operation.members.len() > 2 {
            name = format!("{name} [{}]", classes.join(", "));
        }
        SeriesLeak {
            name,
            labels: self.operation.labels.clone(),
            unit: first.unit,
            origin: all().find_map(|series| series.origin),
            classes,
            n: all().map(|series| series.values.len()).sum(),
            class_n: all().map(|series| series.values.len()).collect(),
            verdict: LeakVerdict::Inconclusive,
            reason: reason.into(),
            p: None,
            t: None,
            diff: None,
            diff_ci: Interval::OPEN,
            mean_diff: None,
            mean_diff_ci: Interval::OPEN,
            largest_diff: None,
            first_try_n: None,
            clock_mhz: first.clock_mhz,
            tests: Vec::new(),
            drawn: Default::default(),
        }
    }
}
