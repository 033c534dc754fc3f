//! The points of a history that one file has rows of, with their dates and their damage.

use crate::model::plain_text;
use crate::model::record::PointRecord;

/// What a row says of its place in a history: its point and its date.
pub type RowPlace<'a> = [Option<&'a str>; 2];

#[derive(Default)]
pub(super) struct Timeline {
    points: Vec<PointRecord>,
    indices: foldhash::HashMap<String, usize>,
    /// Each sample at which the point changes, and the point from there on.
    changes: Vec<(u32, u32)>,
    /// The lines of damaged rows that do not show their point.
    unplaced: Vec<u64>,
    /// The line and the point of those that do.
    placed: Vec<(u64, usize)>,
}

impl Timeline {
    fn index_of(&mut self, [point, date]: RowPlace) -> usize {
        let name = point.unwrap_or_default();
        let index = self.indices.get(name).copied().unwrap_or_else(|| {
            self.points.push(PointRecord { name: plain_text(name), ..PointRecord::default() });
            *self.indices.entry(name.into()).or_insert(self.points.len() - 1)
        });
        let own = &mut self.points[index].date;
        if own.is_none() {
            *own = date.filter(|date| !date.is_empty()).map(plain_text);
        }
        index
    }

    /// The samples from the file's `sample`th on are at `place`.
    pub fn move_to(&mut self, sample: usize, place: RowPlace) {
        let index = self.index_of(place) as u32;
        if self.changes.last().is_none_or(|last| last.1 != index) {
            self.changes.push((sample as u32, index));
        }
    }

    /// A damaged row, with its place where it shows one.
    pub fn bad_row(&mut self, line: u64, place: RowPlace) {
        match place {
            // Where a format has no lines, it may be the last row.
            [None, _] => self.unplaced.push(if line == 0 { u64::MAX } else { line }),
            _ => {
                let index = self.index_of(place);
                self.points[index].has_bad_row = true;
                self.placed.push((line, index));
            }
        }
    }

    /// `lines` are those of the samples. A row that shows no point may be at either neighbour's.
    pub fn into_points(mut self, lines: &[u32]) -> Vec<PointRecord> {
        for line in self.unplaced {
            let next = lines.partition_point(|&own| u64::from(own) < line);
            let was_a_sample = lines.get(next).is_some_and(|&own| u64::from(own) == line);
            for sample in next.saturating_sub(usize::from(!was_a_sample))..=next {
                let passed = self.changes.partition_point(|change| change.0 as usize <= sample);
                if let Some(&(_, point)) = self.changes[..passed].last() {
                    self.points[point as usize].has_bad_row = true;
                }
            }
        }
        // A reader may report a damaged row before the sound ones above it.
        let sound = self.changes.iter().filter_map(|&(sample, point)| {
            Some((u64::from(*lines.get(sample as usize)?), point as usize))
        });
        let mut first_lines = vec![u64::MAX; self.points.len()];
        for (line, point) in sound.chain(self.placed) {
            first_lines[point] = first_lines[point].min(line);
        }
        let mut points = Vec::from_iter(first_lines.into_iter().zip(self.points));
        points.sort_by_key(|(line, _)| *line);
        points.into_iter().map(|(_, point)| point).collect()
    }
}
