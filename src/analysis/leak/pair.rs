//! Two classes of one operation, and their calls in the order they were made.

use super::result::{LeakVerdict, SeriesLeak};
use crate::analysis::projection::{Placed, Projected};
use crate::model::{Capture, Origin, Series};
use crate::stats::Interval;
use crate::stats::dependence::FEWEST_TO_JUDGE;
use crate::stats::leak::{Calls, calls_of_columns};

/// With fewer calls of a class, neither the order nor an interval can be judged.
pub(super) const FEWEST_CALLS: usize = FEWEST_TO_JUDGE;

pub(super) struct ClassPair<'a> {
    operation: &'a Projected<'a>,
    /// Two, or one where the operation has no other.
    classes: Vec<Placed<'a>>,
    are_columns: bool,
}

impl<'a> ClassPair<'a> {
    /// Each class against the first. Which class a capture starts with is chance, so names decide.
    pub fn all_of(capture: &Capture, operation: &'a Projected<'a>) -> Vec<Self> {
        let files = |at: usize| Vec::from_iter(operation.members[at].series.sources());
        let are_columns = (0..operation.members.len()).all(|at| files(at) == files(0))
            && files(0).into_iter().any(|at| capture.sources[at].record.has_class_columns);
        let mut members = operation.members.clone();
        members.sort_by(|a, b| natord::compare(a.at.unwrap_or_default(), b.at.unwrap_or_default()));
        // A stray name must not be the one that all others are set against.
        let first = members.iter().position(|one| one.series.values.len() >= FEWEST_CALLS);
        members[..=first.unwrap_or(0)].rotate_right(1);
        match &members[..] {
            [first, others @ ..] if !others.is_empty() => {
                Vec::from_iter(others.iter().map(|other| Self {
                    operation,
                    classes: vec![*first, *other],
                    are_columns,
                }))
            }
            _ => vec![Self { operation, classes: members, are_columns }],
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

    /// Both classes' times, where the file has a column for each.
    pub fn columns(&self) -> Option<[&'a [f64]; 2]> {
        let [first, second] = self.classes[..] else { return None };
        self.are_columns.then_some([first.series.values(), second.series.values()])
    }

    /// `None` where there is one class.
    pub fn calls(&self) -> Option<Calls> {
        let in_order = || self.merged(|series| Some(series.values.iter().copied()));
        self.columns().map(calls_of_columns).or_else(in_order)
    }

    /// How many different counts its calls have, where an emulator counted them exactly.
    pub fn exact_counts(&self) -> Option<usize> {
        let mut counts = Vec::new();
        for Placed { series, .. } in &self.classes {
            matches!(series.origin, Some(Origin::Emulated | Origin::Approximate)).then_some(())?;
            match &series.logged_cycles {
                Some(cycles) => counts.extend(cycles),
                None => counts.extend(series.values.iter().map(|time| time.to_bits())),
            }
        }
        counts.sort_unstable();
        counts.dedup();
        Some(counts.len())
    }

    /// The attempts of each call in place of its time, where the capture has them.
    pub fn counts(&self) -> Option<Calls> {
        self.columns().is_none().then_some(())?;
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
