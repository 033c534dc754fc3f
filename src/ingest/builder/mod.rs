//! Gathers the records of one file into its drafts, whatever its format.

pub(super) mod drafts;
pub(super) mod metadata;
pub(super) mod numbering;
pub(super) mod text_lines;
pub(super) mod timeline;

use std::num::NonZeroU64;

use self::metadata::RunLog;
use super::prelude::*;
use super::record::{Receiver, SharedKey};
use crate::model::{Sample, Unit};

pub(super) struct Builder<'a> {
    file: &'a mut FileDrafts,
    /// The place among the drafts of each folded key and unit.
    index: HashMap<(Key, Unit), usize>,
    log: RunLog,
    largest_batch: f64,
    /// How many samples earlier files gave.
    earlier_samples: usize,
}

impl Receiver for Builder<'_> {
    fn row(&mut self, key: &SharedKey, reading: Reading, place: RowPlace) -> Result {
        let state = (reading.unit, self.log.relabellings);
        if let Some((_, draft)) = key.found.get().filter(|found| found.0 == state) {
            return self.push(draft, reading, place);
        }
        let (own, [replicate, point]) = self.with_flags_applied(key.key.clone());
        let draft = self.draft(own, reading.unit)?;
        key.found.set((replicate.is_none() && point.is_none()).then_some((state, draft)));
        let replicate = replicate.as_deref().or(place.replicate);
        self.push(
            draft,
            reading,
            RowPlace { replicate, point: point.as_deref().or(place.point), ..place },
        )
    }

    fn meta(&mut self, meta: Meta) {
        let file = &mut *self.file;
        match meta {
            Meta::Log(line, said) => {
                // Inside a run, `# board: pico` is a label already, and so no title.
                if matches!(said, LogLine::Label(..)) && self.log.open_run.is_some() {
                    file.text_lines.lines.pop_if(|text| text.line == line);
                }
                self.log.take(line, said, file);
            }
            Meta::Warning(kind, message) => file.warn(kind, message),
            Meta::Feature(feature) => file.features.extend((!file.is(feature)).then_some(feature)),
            Meta::Batch(calls) => self.largest_batch = self.largest_batch.max(calls),
            Meta::Footprint(key, stated) => {
                let key = (self.with_flags_applied(key).0.folded(), Unit::Cycles);
                if let Some(&draft) = self.index.get(&key) {
                    let own = &mut self.file.drafts[draft].footprint;
                    own.stack_bytes = stated.stack_bytes.or(own.stack_bytes);
                    own.code = stated.code.or(own.code);
                    own.hashing_pct = stated.hashing_pct.or(own.hashing_pct);
                }
            }
            Meta::Date(date) => drop(file.timeline.first_date.get_or_insert(date)),
            Meta::Unended(line) => file.unended = Some(line),
            Meta::PassedOver(reason) => drop(file.passed_over.get_or_insert(reason)),
            Meta::Applied(flag) => drop(file.applied.insert(flag.into())),
            Meta::Column(name) => drop(file.keeps_label(&name)),
        }
    }

    fn skipped(&mut self, line: u64, skipped: SkippedLine) {
        let (position, file) = (self.file.next_position, &mut *self.file);
        match skipped {
            SkippedLine::Header => file.text_lines.header(position),
            SkippedLine::Text(text, role) => file.text_lines.push(line, position, text, role),
            SkippedLine::NoSample => file.skip(line),
            SkippedLine::Damaged(reason, place) => file.bad_row_at(line, place, reason),
        }
    }
}

impl<'a> Builder<'a> {
    /// `file` has no records yet.
    pub fn new(file: &'a mut FileDrafts, earlier_samples: usize) -> Self {
        let (index, log) = Default::default();
        Self { file, index, log, largest_batch: 1.0, earlier_samples }
    }

    pub fn finish(self) {
        if self.largest_batch > 1.0 {
            let calls = self.largest_batch;
            let size = if calls.is_finite() { format!("up to {calls} ") } else { String::new() };
            let message = format!(
                "each sample is the mean of a batch of {size}calls, and batch means hide tails: the \
                 mean holds, but there are no quantiles, and sd and maximum are not a single call's"
            );
            self.file.warn(WarningKind::BatchMeans, message);
        }
        self.file.source.record.unfinished.extend(self.log.open_run);
    }

    /// `key` with the labels of its run and without those of `--ignore`. The values of the labels
    /// that stand for the replicate and the point are taken out, and follow it.
    fn with_flags_applied(&mut self, mut key: Key) -> (Key, [Option<String>; 2]) {
        for (name, value) in &self.log.labels {
            key.label_unless_present(name, value);
        }
        key.labels.retain(|label| self.file.keeps_label(&label.name));
        let options = &self.file.options;
        let point = key.labels.extract_if(.., |label| options.is_point(&label.name)).last();
        let replicate = key.labels.extract_if(.., |label| options.is_replicate(&label.name)).last();
        (key, [replicate, point].map(|label| Some(label?.value)))
    }

    /// The index of the draft for samples of `key` that are read in `unit`. It is begun if it is new.
    fn draft(&mut self, key: Key, unit: Option<InputUnit>) -> Result<usize> {
        let (new, file) = (self.file.drafts.len(), &mut *self.file);
        let index = *self.index.entry((key.folded(), units::held_as(unit))).or_insert(new);
        if index == new {
            limits::SERIES.check(index + 1)?;
            limits::NAME_BYTES.check(key.text().len())?;
            file.applied.extend((unit == file.options.unit).then(|| "--unit".into()));
            file.drafts.push(Draft::new(key, unit, file.options.scale.unwrap_or(1.0)));
        }
        Ok(index)
    }

    /// Adds a sample to a draft. One that is no possible duration is a bad row.
    #[inline(always)]
    fn push(&mut self, draft: usize, reading: Reading, place: RowPlace) -> Result {
        let (Reading { line, run, iterations, cycles, .. }, file) = (reading, &mut *self.file);
        // Adding zero turns -0 into 0.
        let value =
            units::convert(reading.value * file.options.scale.unwrap_or(1.0), reading.unit) + 0.0;
        // The bound keeps sums of cubes finite, and is thousands of years in any unit.
        if !(0.0..1e24).contains(&value) {
            file.bad_row_at(line, place, format!("{value:?} is not a possible duration"));
            return Ok(());
        }
        let samples = self.earlier_samples + file.lines.len() + 1;
        limits::SAMPLES.check(samples)?;
        let Draft { series, numbering, .. } = &mut file.drafts[draft];
        let room = series.try_make_room().and(file.lines.try_reserve(1));
        room.map_err(|_| limits::out_of_memory(samples))?;
        let RowPlace { position, replicate, point, .. } = place;
        let exported = position.filter(|&position| position < limits::SAMPLES.most);
        let position = file.next_position.max(exported.unwrap_or(0) as u32);
        let (true_iterations, cycles) = (iterations, cycles.map(NonZeroU64::get));
        series.push(Sample { value, position, replicate, point, true_iterations, cycles });
        if let Some(run) = run {
            numbering.push(run, line, [replicate, point]);
            file.numbering.push(run, line, [replicate, point]);
        }
        file.timeline.sample(file.lines.len(), place);
        file.lines.push(line.try_into().unwrap_or(u32::MAX));
        file.next_position = position + 1;
        Ok(())
    }
}
