//! Tables that give no duration, but two readings of a clock: `start_us` and `end_us`.

use super::advice::typical_times;
use super::columns::{Columns, DurationColumn};
use crate::ingest::{instant::is_instant, meaning::Moment, prelude::*};

/// The words for a start and for its end, and whether they may instead tell two durations apart.
const SPANS: [(&str, &str, bool); 3] = [
    ("start started begin", "end ended stop stopped finish finished", false),
    ("before", "after", true),
    ("t0 t1", "t1 t2", true),
];

/// A duration for each start that has an end. `before` and `after` are two durations instead,
/// unless they behave as a clock's readings do.
pub(super) fn settle(columns: &mut Columns) -> Option<Vec<DurationColumn>> {
    let has_duration = columns.all().any(|at| columns.is_time(at) && !columns.is_text(at));
    // Beside a mean, they span all the calls that it is of.
    let has_mean = !typical_times(columns).is_empty();
    if columns.is_known || columns.options.time_column.is_some() || has_duration || has_mean {
        return None;
    }
    // One date and time for each says when the whole run took place.
    let has_instants = |index| columns.rows.len() > 1 && columns.mostly(index, is_instant);
    let moments = columns.with(Meaning::Other).chain(columns.with(Meaning::Unknown));
    let moments = moments.filter(|&index| !columns.is_text(index) || has_instants(index));
    let moments = Vec::from_iter(moments.filter_map(|at| Some((at, moment(&columns.names[at])?))));
    let mut found = Vec::new();
    for &(start, ref first @ Moment { unit, ref subject, .. }) in &moments {
        let mut ends = moments.iter().filter_map(|(at, it)| Some((*at, it, span(first, it)?)));
        let Some((end, last, may_be_durations)) = ends.next() else { continue };
        let are_instants = columns.mostly(end, is_instant);
        if are_instants || !may_be_durations || follow_each_other(columns, start, end) {
            let (unit, since) =
                (if are_instants { Some(InputUnit::Nanoseconds) } else { unit }, Some(start));
            found.push(DurationColumn { index: end, since, unit, subject: subject.clone() });
            continue;
        }
        for (index, moment) in [(start, first), (end, last)] {
            let subject = format!("{subject} {}", moment.word).trim().to_owned();
            columns.meanings[index] = Meaning::Duration(unit, subject.clone());
            found.push(DurationColumn { index, since: None, unit, subject });
        }
    }
    (!found.is_empty()).then_some(found)
}

/// If `end` is the end of `start`, whether the two may instead be durations.
fn span(start: &Moment, end: &Moment) -> Option<bool> {
    let is_alike = start.word != end.word && start.unit == end.unit && start.subject == end.subject;
    let span = SPANS.iter().find(|it| is_among(&start.word, it.0) && is_among(&end.word, it.1));
    span.filter(|_| is_alike).map(|span| span.2)
}

/// Whether most rows end before the next one starts.
fn follow_each_other(columns: &Columns, start: usize, end: usize) -> bool {
    let spans = Vec::from_iter(columns.values(start).into_iter().zip(columns.values(end)));
    let in_turn = spans.windows(2).filter(|two| two[0].0 <= two[0].1 && two[0].1 <= two[1].0);
    2 * in_turn.count() >= spans.len()
}
