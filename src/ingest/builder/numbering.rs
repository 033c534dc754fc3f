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

#[derive(Clone, Debug, Default)]
pub struct Numbering {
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

    /// The numbering of each part that `part_of` puts a line and its point in.
    pub fn split<'a, K: Ord>(&'a self, part_of: impl Fn(u64, &'a str) -> K) -> BTreeMap<K, Self> {
        self.grouped(|it| part_of(it.line, it.within[1].as_deref().unwrap_or_default()))
    }

    fn grouped<'a, K: Ord>(&'a self, group_of: impl Fn(&'a Stretch) -> K) -> BTreeMap<K, Self> {
        let mut groups: BTreeMap<K, Self> = BTreeMap::new();
        for stretch in &self.stretches {
            groups.entry(group_of(stretch)).or_default().stretches.push(stretch.clone());
        }
        groups
    }

    /// `None` where the column does not count runs: it is constant, or mostly jumps.
    /// `from_one` says that the count is known to start at 1 or below. It may start afresh in each
    /// replicate or go on, so the reading with fewer faults is taken.
    pub fn faults(&self, from_one: bool) -> Option<Faults> {
        let whole = self.clone().faults_as_one_run(from_one)?;
        let runs = self.grouped(|stretch| &stretch.within).into_values();
        let afresh = runs.filter_map(|one| one.faults_as_one_run(from_one)).flatten().collect();
        let size = |all: &Faults| all.iter().map(|it| u128::from(it.1.count)).sum::<u128>();
        [whole, afresh].into_iter().min_by_key(size)
    }

    fn faults_as_one_run(self, from_one: bool) -> Option<Faults> {
        let mut all = self.stretches;
        let rows: u64 = all.iter().map(|stretch| stretch.end - stretch.first).sum();
        let mostly_jumps = !from_one && all.len() as u64 * 3 > rows * 2 + 1;
        if all.len() == MOST_STRETCHES || mostly_jumps {
            return None;
        }
        all.sort_by_key(|stretch| stretch.first);
        let least = all.first()?.first;
        let is_constant = rows > 2 && all.iter().all(|stretch| stretch.end == least + 1);
        let (mut faults, mut next) = (Vec::new(), if from_one { least.min(1) } else { least });
        for &Stretch { first, end, line, .. } in &all {
            if first > next {
                faults.push((true, NumberingFault { count: first - next, first: next, line }));
            } else if first < next {
                faults.push((false, NumberingFault { count: end.min(next) - first, first, line }));
            }
            next = next.max(end);
        }
        (!is_constant).then_some(faults)
    }
}

/// Each stretch of numbers that is missing (`true`) or repeated (`false`).
pub type Faults = Vec<(bool, NumberingFault)>;

/// The first of each kind, with the count of all.
pub fn summed(faults: &Faults) -> RunNumbers {
    let [missing, repeated] = [true, false].map(|kind| {
        let all = faults.iter().filter(|fault| fault.0 == kind).map(|fault| fault.1);
        all.reduce(|sum, it| NumberingFault { count: sum.count.saturating_add(it.count), ..sum })
    });
    RunNumbers { missing, repeated }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn counts(numbers: &[u64], from_one: bool) -> Option<(u64, u64)> {
        let mut numbering = Numbering::default();
        numbers.iter().zip(1..).for_each(|(&number, line)| numbering.push(number, line, [None; 2]));
        let count = |fault: Option<NumberingFault>| fault.map_or(0, |fault| fault.count);
        let faults = numbering.faults(from_one).map(|all| summed(&all));
        faults.map(|faults| (count(faults.missing), count(faults.repeated)))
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
