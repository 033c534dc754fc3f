//! The points of a history that one file has rows of, with their dates and their damage.

use crate::ingest::record::{NO_LINE, RowPlace};
use crate::model::record::PointRecord;

#[derive(Clone, Default)]
pub struct Timeline {
    /// That of the file's first row, which dates a file that is one point.
    pub first_date: Option<String>,
    /// Each with its first line.
    points: Vec<(u64, PointRecord)>,
    indices: foldhash::HashMap<String, usize>,
    /// Each sample at which the point changes, and the point from there on.
    changes: Vec<(u32, u32)>,
    /// The lines of damage that does not show its point.
    unplaced: Vec<u64>,
}

impl Timeline {
    fn index_of(&mut self, RowPlace { point, date, .. }: RowPlace) -> usize {
        let name = point.unwrap_or_default();
        let index = self.indices.get(name).copied().unwrap_or_else(|| {
            let point = PointRecord { name: name.into(), ..PointRecord::default() };
            self.points.push((u64::MAX, point));
            *self.indices.entry(name.into()).or_insert(self.points.len() - 1)
        });
        let own = &mut self.points[index].1.date;
        *own = own.take().or_else(|| date.map(String::from));
        index
    }

    /// Whether no sample has a point.
    pub fn is_empty(&self) -> bool {
        self.changes.is_empty()
    }

    /// The file's `sample`th sample is at `place`.
    #[inline]
    pub fn sample(&mut self, sample: usize, place: RowPlace) {
        let last = self.changes.last().map(|last| &*self.points[last.1 as usize].1.name);
        if last.filter(|name| !name.is_empty()) != place.point {
            let index = self.index_of(place);
            self.changes.push((sample as u32, index as u32));
        }
    }

    /// Damage at a line, with its place where it shows one.
    pub fn damage(&mut self, line: u64, place: RowPlace) {
        if place.point.is_some() {
            let index = self.index_of(place);
            let (first_line, point) = &mut self.points[index];
            (*first_line, point.may_hold_damage) = (line.min(*first_line), true);
        } else {
            // Where a format has no lines, it may be the last row.
            self.unplaced.push(if line == NO_LINE { u64::MAX } else { line });
        }
    }

    /// `lines` are those of the samples. Damage that shows no point may be at either neighbour's.
    pub fn into_points(mut self, lines: &[u32]) -> Vec<PointRecord> {
        for line in self.unplaced {
            let next = lines.partition_point(|&own| u64::from(own) < line);
            let was_a_sample = lines.get(next).is_some_and(|&own| u64::from(own) == line);
            for sample in next.saturating_sub(usize::from(!was_a_sample))..=next {
                let passed = self.changes.partition_point(|change| change.0 as usize <= sample);
                if let Some(&(_, point)) = self.changes[..passed].last() {
                    self.points[point as usize].1.may_hold_damage = true;
                }
            }
        }
        // A reader may report a damaged row before the sound ones above it.
        for (sample, point) in self.changes {
            let first_line = &mut self.points[point as usize].0;
            *first_line = u64::from(lines[sample as usize]).min(*first_line);
        }
        self.points.sort_by_key(|(line, _)| *line);
        self.points.into_iter().map(|(_, point)| point).collect()
    }
}
