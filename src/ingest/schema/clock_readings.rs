//! Tables that give no duration, but two readings of a clock: `start_us` and `end_us`.

use super::advice::typical_times;
use super::columns::{Columns, DurationColumn};
use crate::ingest::instant::is_instant;
use crate::ingest::meaning::{Moment, moment};
use crate::ingest::{InputUnit, Meaning};

/// A duration for each start that has an end. `before` and `after` are two durations instead,
/// unless they behave as a clock's readings do.
pub(super) fn settle(columns: &mut Columns) -> Option<Vec<DurationColumn>> {
    let is_duration = |index: usize| columns.meanings[index].is_time() && !columns.is_text(index);
    let has_unit = columns.has(Meaning::Unit) || columns.options.unit.is_some();
    if columns.is_known
        || columns.options.time_column.is_some()
        || (0..columns.names.len()).any(is_duration)
        || columns.has(Meaning::Value) && has_unit
        // Beside a mean, they span all the calls that it is of.
        || !typical_times(columns).is_empty()
    {
        return None;
    }
    // One date and time for each says when the whole run took place.
    let has_instants = |index| columns.rows.len() > 1 && columns.mostly(index, is_instant);
    let moments = columns.with(Meaning::Other).chain(columns.with(Meaning::Unknown));
    let moments = moments.filter(|&index| !columns.is_text(index) || has_instants(index));
    let moments = Vec::from_iter(moments.filter_map(|at| Some((at, moment(&columns.names[at])?))));
    let mut found = Vec::new();
    for (start, first) in &moments {
        let mut ends =
            moments.iter().filter_map(|(at, last)| Some((at, last, first.span_to(last)?)));
        let Some((end, last, may_be_durations)) = ends.next() else { continue };
        let Moment { unit, subject, .. } = first.clone();
        if columns.mostly(*end, is_instant) {
            let unit = Some(InputUnit::Nanoseconds);
            found.push(DurationColumn { index: *end, since: Some(*start), unit, subject });
        } else if !may_be_durations || follow_each_other(columns, *start, *end) {
            found.push(DurationColumn { index: *end, since: Some(*start), unit, subject });
        } else {
            for (index, moment) in [(*start, first), (*end, last)] {
                let subject = format!("{subject} {}", moment.word).trim().to_owned();
                columns.meanings[index] = Meaning::Duration { unit, subject: subject.clone() };
                found.push(DurationColumn { index, since: None, unit, subject });
            }
        }
    }
    (!found.is_empty()).then_some(found)
}

/// Whether most rows end before the next one starts.
fn follow_each_other(columns: &Columns, start: usize, end: usize) -> bool {
    let spans = Vec::from_iter(columns.values(start).into_iter().zip(columns.values(end)));
    let in_turn = spans.windows(2).filter(|two| two[0].0 <= two[0].1 && two[0].1 <= two[1].0);
    2 * in_turn.count() >= spans.len()
}
