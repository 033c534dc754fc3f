//! Finds missing and repeated run numbers without keeping one for each row.

use std::collections::BTreeMap;

use crate::model::record::{NumberingFault, RunNumbers};

/// Past this many stretches the numbers are in no order, and are not followed further.
const MOST_STRETCHES: usize = 1 << 16;

/// Consecutive numbers of one replicate and point, from `first` up to but not including `end`.
#[derive(Clone, Debug)]
struct Stretch {
    first: u64,
    end: u64,
    line: u64,
    last_line: u64,
    within: [Option<Box<str>>; 2],
}

#[derive(Debug, Default)]
pub(in crate::ingest) struct Numbering {
    stretches: Vec<Stretch>,
}

impl Numbering {
    /// A line counts once, however many samples it holds. It lies `within` a replicate and a point.
    #[inline]
    pub fn push(&mut self, number: u64, line: u64, within: [Option<&str>; 2]) {
        let is_within = |last: &Stretch| last.within.each_ref().map(Option::as_deref) == within;
        match self.stretches.last_mut() {
            Some(last) if last.last_line == line => {}
            Some(last) if last.end == number && is_within(last) => {
                (last.end, last.last_line) = (number + 1, line);
            }
            _ => self.begin(number, line, within),
        }
    }

    #[cold]
    fn begin(&mut self, first: u64, line: u64, within: [Option<&str>; 2]) {
        if self.stretches.len() < MOST_STRETCHES {
            let within = within.map(|name| name.map(Into::into));
            self.stretches.push(Stretch { first, end: first + 1, line, last_line: line, within });
        }
    }

    /// The numbering of all the rows of `parts`.
    pub fn joined(parts: impl Iterator<Item = Self>) -> Self {
        let mut stretches = Vec::from_iter(parts.flat_map(|part| part.stretches));
        stretches.sort_by_key(|stretch| stretch.line);
        stretches.truncate(MOST_STRETCHES);
        let is_full = stretches.len() == MOST_STRETCHES;
        stretches.dedup_by(|next, last| {
            let goes_on = !is_full && last.end == next.first && last.within == next.within;
            if goes_on {
                (last.end, last.last_line) = (next.end, next.last_line);
            }
            goes_on
        });
        Self { stretches }
    }

    pub fn first(&self) -> Option<u64> {
        self.stretches.first().map(|stretch| stretch.first)
    }

    /// Whether the count goes on from the rows above `line` to those below it.
    pub fn continues_past(&self, line: u64) -> bool {
        let above = &self.stretches[..self.stretches.partition_point(|each| each.line < line)];
        above.last().is_some_and(|stretch| stretch.last_line > line)
    }

    /// The numbering of each part that `part_of` puts a line in.
    pub fn split<K: Ord>(&self, part_of: impl Fn(u64) -> K) -> BTreeMap<K, Self> {
        self.grouped(|stretch| part_of(stretch.line))
    }

    fn grouped<K: Ord>(&self, group_of: impl Fn(&Stretch) -> K) -> BTreeMap<K, Self> {
        let mut groups: BTreeMap<K, Self> = BTreeMap::new();
        for stretch in &self.stretches {
            groups.entry(group_of(stretch)).or_default().stretches.push(stretch.clone());
        }
        groups
    }

    /// `None` where the column does not count runs: it is constant, or mostly jumps.
    /// `from_one` says that the count is known to start at 1 or below. It may start afresh in each
    /// replicate or go on, so the reading with fewer faults is taken.
    pub fn faults(self, from_one: bool) -> Option<RunNumbers> {
        let replicates = self.grouped(|stretch| stretch.within.clone());
        let whole = self.faults_as_one_run(from_one)?;
        let add = |sum: Option<NumberingFault>, more: Option<NumberingFault>| match (sum, more) {
            (Some(sum), Some(more)) => {
                Some(NumberingFault { count: sum.count.saturating_add(more.count), ..sum })
            }
            _ => sum.or(more),
        };
        let each = replicates.into_values().filter_map(|one| one.faults_as_one_run(from_one));
        let afresh = each.fold(RunNumbers::default(), |sum, more| RunNumbers {
            missing: add(sum.missing, more.missing),
            repeated: add(sum.repeated, more.repeated),
        });
        let size = |faults: &RunNumbers| add(faults.missing, faults.repeated).map(|all| all.count);
        [whole, afresh].into_iter().min_by_key(size)
    }

    fn faults_as_one_run(mut self, from_one: bool) -> Option<RunNumbers> {
        let rows: u64 = self.stretches.iter().map(|stretch| stretch.end - stretch.first).sum();
        let stretches = self.stretches.len();
        let mostly_jumps = stretches as u64 * 3 > rows * 2 + 1;
        if stretches == 0 || stretches == MOST_STRETCHES || mostly_jumps && !from_one {
            return None;
        }
        self.stretches.sort_by_key(|stretch| stretch.first);
        if rows > 2
            && self.stretches.iter().all(|stretch| stretch.end == self.stretches[0].first + 1)
        {
            return None;
        }
        let mut faults = RunNumbers::default();
        let mut next =
            if from_one { self.stretches[0].first.min(1) } else { self.stretches[0].first };
        for Stretch { first, end, line, .. } in self.stretches {
            if first > next {
                let fault =
                    faults.missing.get_or_insert(NumberingFault { count: 0, first: next, line });
                fault.count += first - next;
            } else if first < next {
                let fault = faults.repeated.get_or_insert(NumberingFault { count: 0, first, line });
                fault.count += end.min(next) - first;
            }
            next = next.max(end);
        }
        Some(faults)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn counts(numbers: &[u64], from_one: bool) -> Option<(u64, u64)> {
        let mut numbering = Numbering::default();
        numbers.iter().zip(1..).for_each(|(&number, line)| numbering.push(number, line, [None; 2]));
        let count = |fault: Option<NumberingFault>| fault.map_or(0, |fault| fault.count);
        numbering.faults(from_one).map(|faults| (count(faults.missing), count(faults.repeated)))
    }

    #[test]
    fn gaps_and_repeats_are_counted() {
        assert_eq!(counts(&[1, 2, 3, 6, 7], true), Some((2, 0)));
        assert_eq!(counts(&[1, 2, 3, 1, 2, 3, 4], true), Some((0, 3)));
        assert_eq!(counts(&[4, 5, 6], true), Some((3, 0)));
        assert_eq!(counts(&[4, 5, 6], false), Some((0, 0)));
        assert_eq!(counts(&[3, 1, 4, 2], true), Some((0, 0)));
    }

    #[test]
    fn other_numbers_are_not_judged() {
        assert_eq!(counts(&[0, 0, 0, 0], true), None);
        assert_eq!(counts(&[10, 20, 30, 40], false), None);
    }
}
