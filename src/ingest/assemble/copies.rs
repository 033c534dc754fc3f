//! Rows that two files both hold, such as a CSV and the log it was cut from, count once.
//!
//! Two runs can give the same numbers, as cycle counts often do. So files are copies only where
//! chance cannot explain their agreement.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::file::FileContents;
use crate::ingest::prelude::*;
use crate::model::{Capture, OCCURRENCE, Part, Series, Source};
use crate::stats::sorted;

/// The chance that any two files of a capture are wrongly taken for copies.
const FALSE_ALARM: f64 = 0.01;
/// A copy that has lost rows is looked for among this many earlier series of its name, which keeps
/// the time linear in the number of files. A whole copy is found anywhere.
const NEIGHBOURS: usize = 64;
/// This many samples say all that is needed of how varied a series is.
const WEIGHED: usize = 1000;

#[derive(Default)]
struct Joiner {
    capture: Capture,
    by_name: HashMap<String, Vec<usize>>,
    by_values: HashMap<u64, usize>,
    replicates: Vec<Option<String>>,
    /// The position of the next file's first sample.
    position: u32,
    /// How surprising two files' agreement must be, in nats.
    threshold: f64,
}

/// One capture with the series of all `files`, in their order, and each file's replicate.
pub(super) fn join(files: Vec<FileContents>) -> (Capture, Vec<Option<String>>) {
    let count = files.iter().filter(|file| !file.series.is_empty()).count() as f64;
    let pairs = count * (count - 1.0) / 2.0;
    let mut joiner = Joiner { threshold: (pairs / FALSE_ALARM).ln(), ..Joiner::default() };
    for file in files {
        let copies = joiner.copies_in(&file);
        joiner.add(file, &copies);
    }
    (joiner.capture, joiner.replicates)
}

impl Joiner {
    /// For each series of `file` that is a copy, the earlier series that it is a copy of.
    fn copies_in(&mut self, file: &FileContents) -> HashMap<usize, usize> {
        let Capture { series: known, sources, warnings, .. } = &mut self.capture;
        // For each earlier file, the pairs of series that it and this one both have.
        let mut shared: BTreeMap<usize, Vec<(usize, usize)>> = BTreeMap::new();
        for (new, series) in file.series.iter().enumerate() {
            let earlier = self.by_name.get(&series.name()).map_or(&[][..], Vec::as_slice);
            let near = &earlier[earlier.len().saturating_sub(NEIGHBOURS)..];
            let equal = self.by_values.get(&fingerprint(series)).filter(|old| !near.contains(old));
            for &old in near.iter().chain(equal).filter(|&&old| same_labels(series, &known[old])) {
                shared.entry(known[old].parts[0].source).or_default().push((new, old));
            }
        }
        let mut copies = HashMap::default();
        for (earlier, pairs) in shared {
            let both = || pairs.iter().map(|&(new, old)| (&file.series[new], &known[old]));
            let surprise =
                || both().map(|(new, old)| surprise(new).min(surprise(old))).sum::<f64>();
            let is_one_run = self.replicates[earlier] == file.replicate
                && !are_other_boards(&sources[earlier], &file.source);
            // As `run.csv` and `run.log` are, or one path given twice.
            let earlier = &sources[earlier].file;
            let is_one_file =
                key::without_extension(earlier) == key::without_extension(&file.source.file);
            let agree = is_one_run && both().all(|(new, old)| same_rows(new, old));
            if agree && (is_one_file || surprise() >= self.threshold) {
                let message = format!("holds the same rows as {earlier}; they count once");
                let note = Warning::new(WarningKind::Inferred, message);
                warnings.push(note.in_file(&file.source.file));
                copies.extend(pairs);
            }
        }
        copies
    }

    fn add(&mut self, file: FileContents, copies: &HashMap<usize, usize>) {
        let capture = &mut self.capture;
        let (source, start) = (capture.sources.len(), self.position);
        capture.sources.push(file.source);
        capture.warnings.extend(file.warnings);
        self.replicates.push(file.replicate);
        for (new, mut series) in file.series.into_iter().enumerate() {
            series.positions.iter_mut().for_each(|at| *at = at.saturating_add(start));
            series.parts = vec![Part { source, series: new }];
            let end = series.positions[series.positions.len() - 1].saturating_add(1);
            let Some(&old) = copies.get(&new) else {
                self.by_name.entry(series.name()).or_default().push(capture.series.len());
                self.by_values.entry(fingerprint(&series)).or_insert(capture.series.len());
                capture.series.push(series);
                self.position = self.position.max(end);
                continue;
            };
            let kept = &mut capture.series[old];
            kept.are_batch_means |= series.are_batch_means;
            kept.parts.append(&mut series.parts);
            let fullness = |it: &Series| (it.values.len(), it.true_iterations.is_some());
            if fullness(&series) > fullness(kept) {
                *kept = kept.emptied();
                series.samples().for_each(|sample| kept.push(sample));
                self.position = self.position.max(end);
            }
        }
    }
}

fn fingerprint(series: &Series) -> u64 {
    let mut hasher = DefaultHasher::new();
    (series.name(), series.sample(0).point).hash(&mut hasher);
    series.values.iter().take(WEIGHED).for_each(|value| value.to_bits().hash(&mut hasher));
    hasher.finish()
}

/// −ln of the chance that another run, drawing from these values, repeats them in order:
/// −Σ c·ln(c / n), over the count c of each value.
fn surprise(series: &Series) -> f64 {
    let values = sorted(&series.values[..series.values.len().min(WEIGHED)]);
    let counts = values.chunk_by(|a, b| a == b).map(|ties| ties.len() as f64);
    counts.map(|count| count * (values.len() as f64 / count).ln()).sum()
}

fn are_other_boards(one: &Source, other: &Source) -> bool {
    let (one, other) = (&one.metadata.board_ids, &other.metadata.board_ids);
    !one.is_empty() && !other.is_empty() && one != other
}

/// A copy may have lost a label, but cannot have another value for it, or another point.
fn same_labels(one: &Series, other: &Series) -> bool {
    let agrees = |(name, value)| other.labels.get(name).is_none_or(|own| own == value);
    one.unit == other.unit
        && one.sample(0).point == other.sample(0).point
        && one.labels.get(OCCURRENCE) == other.labels.get(OCCURRENCE)
        && one.labels.iter().all(agrees)
}

/// Equal, or equal but for rows that one copy lost.
fn same_rows(one: &Series, other: &Series) -> bool {
    let mut both = [&one.values, &other.values];
    both.sort_by_key(|values| values.len());
    let [short, long] = both;
    let (mut rest, mut spare) = (long.iter(), long.len() - short.len());
    let is_next = |value: &f64| {
        let lost = rest.by_ref().take(spare + 1).position(|other| other == value);
        lost.inspect(|lost| spare -= lost).is_some()
    };
    let is_nearly_all = short.len() * 5 >= long.len() * 4;
    long.starts_with(short) || long.ends_with(short) || is_nearly_all && short.iter().all(is_next)
}
