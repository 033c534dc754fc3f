//! The order of steps within a scheme. It fixes what each step draws from the generator.

use crate::{Counts, Plan, Scheme, Series};

/// Every scheme is run as these three steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    Keygen,
    /// Encapsulate, sign or encrypt, with the latest key and a fresh input.
    Send,
    /// Decapsulate, verify or decrypt what was last sent. Its result is always checked.
    Receive,
}

impl Step {
    pub const ALL: [Self; 3] = [Self::Keygen, Self::Send, Self::Receive];
}

/// Steps that run together, of which at most one is timed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Round {
    pub steps: &'static [Step],
    /// The series, and the run's number in it from 1.
    pub timed: Option<(Series, u32)>,
}

/// The steps of each round of a scheme, with the one that is timed and its run number.
pub fn schedule(counts: Counts) -> impl Iterator<Item = (&'static [Step], Option<(Step, u32)>)> {
    let timed = move |step: Step| {
        let count = counts[step as usize];
        (1..=count).map(move |run| {
            let steps: &[Step] = match step {
                // The last key is tried out, so that keygen alone is checked too.
                Step::Keygen if run == count => &Step::ALL,
                Step::Keygen => &[Step::Keygen],
                Step::Send | Step::Receive => &[Step::Send, Step::Receive],
            };
            (steps, Some((step, run)))
        })
    };
    let first_key = (counts[Step::Keygen as usize] == 0).then_some((&[Step::Keygen][..], None));
    first_key.into_iter().chain(Step::ALL.into_iter().flat_map(timed))
}

/// The [`schedule`] that `plan` has for `scheme`.
pub fn rounds(plan: &Plan, scheme: Scheme) -> impl Iterator<Item = Round> {
    let series = move |(step, run)| Some((scheme.series().find(|s| s.step == step)?, run));
    schedule(plan.counts()[scheme as usize])
        .map(move |(steps, timed)| Round { steps, timed: timed.and_then(series) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_is_made_before_it_is_used_and_every_send_is_received() {
        for series in Series::all() {
            let mut plan = Plan::EMPTY;
            plan.set_count(series, 3);
            let steps = || rounds(&plan, series.scheme).flat_map(|round| round.steps);
            let count = |wanted| steps().filter(|&&step| step == wanted).count();
            assert_eq!(steps().next(), Some(&Step::Keygen));
            assert!(count(Step::Send) > 0);
            assert_eq!(count(Step::Send), count(Step::Receive));
            let runs = rounds(&plan, series.scheme).filter_map(|round| round.timed);
            assert!(runs.eq([(series, 1), (series, 2), (series, 3)]));
        }
    }
}
