//! From records to series. `file` settles what only a whole file shows, and the files are then
//! joined: the same rows count once, different runs stay apart, and `naming` names what is left.

mod copies;
pub(super) mod file;
mod lone_rows;
mod naming;
pub(super) mod path_labels;
mod screening;
mod selection;
mod settings;
mod titles;

use std::collections::{BTreeMap, HashMap};

use self::file::FileContents;
use crate::ingest::log_line::RUN_LABELS;
use crate::ingest::{InputUnit, ReadError, ReadOptions, key};
use crate::model::{
    Capture, OPERATION, SCHEME, Sample, Series, Source, Unit, Warning, WarningKind, plain_text,
};

/// Warnings of one kind past this many are counted and not listed.
const LISTED_WARNINGS: usize = 100;
/// A note on more files than this is given once.
const NOTED_FILES: usize = 10;

/// `path_labels` are the names of the labels that paths give.
pub(super) fn assemble(
    files: Vec<FileContents>,
    path_labels: &[String],
    options: &ReadOptions,
) -> Result<Capture, ReadError> {
    let (mut capture, replicates) = copies::join(files);
    for series in &mut capture.series {
        apply_metadata(series, &capture.sources, options);
    }
    selection::skip_first(&mut capture, options.skip_first)?;
    let has_points = |source: &&Source| source.record.points.iter().any(|it| !it.name.is_empty());
    let is_history = capture.sources.iter().filter(has_points).count() > 1;
    let is_pooled = options.pools() || is_history || replicates.iter().any(Option::is_some);
    if is_pooled {
        pool(&mut capture, &replicates);
    }
    let mut shown = Vec::from_iter(path_labels.iter().map(String::as_str));
    shown.retain(|name| ![SCHEME, OPERATION].contains(name));
    if capture.sources.iter().any(|source| source.record.has_run_labels) {
        shown.extend(RUN_LABELS);
    }
    naming::name(&mut capture, &shown, is_pooled, options.across.is_some());
    capture.along = options.point_label().map(String::from);
    selection::select(&mut capture, &options.select)?;
    bound_warnings(&mut capture.warnings);
    Ok(capture)
}

fn apply_metadata(series: &mut Series, sources: &[Source], options: &ReadOptions) {
    let metadata = Vec::from_iter(series.sources().map(|index| &sources[index].metadata));
    series.origin = series.origin.or(metadata.iter().find_map(|metadata| metadata.origin));
    let stated_error = metadata.iter().find_map(|metadata| metadata.model_error_pct);
    series.model_error_pct = series.model_error_pct.or(stated_error);
    let read_back = metadata.iter().find_map(|metadata| metadata.clock_mhz);
    series.clock_mhz = options.clock_mhz.or(series.clock_mhz).or(read_back);
    // Who asks for cycles and gives no clock gets cycles.
    let stays = options.unit == Some(InputUnit::Cycles) && options.clock_mhz.is_none();
    if let (Unit::Cycles, Some(mhz), false) = (series.unit, series.clock_mhz, stays) {
        series.values.iter_mut().for_each(|cycles| *cycles /= mhz);
        (series.unit, series.written_unit) = (Unit::Microseconds, series.written_unit / mhz);
    }
}

/// Equal for series that pooling joins.
pub(super) type PoolingKey = (String, BTreeMap<String, String>, Unit);

pub(super) fn pooling_key(series: &Series) -> PoolingKey {
    let labels = series.labels.others().map(|(name, value)| (name.into(), value.into()));
    (key::fold(&series.labelled_subject()), labels.collect(), series.unit)
}

/// Each file is a replicate, unless its path names one.
fn pool(capture: &mut Capture, replicates: &[Option<String>]) {
    let mut indices = HashMap::new();
    for series in std::mem::take(&mut capture.series) {
        let mut key = (pooling_key(&series), 0);
        let source = series.parts[0].source;
        // What one file keeps apart stays apart, even under a clock that gives both one unit.
        while indices.get(&key).is_some_and(|&(_, last_source)| last_source == source) {
            key.1 += 1;
        }
        let (index, last_source) = indices.entry(key).or_insert((capture.series.len(), source));
        *last_source = source;
        if *index == capture.series.len() {
            capture.series.push(series.emptied_of_files());
        }
        let pooled = &mut capture.series[*index];
        let outer = replicates[source].clone().unwrap_or(plain_text(&capture.sources[source].file));
        for sample in series.samples() {
            let both = sample.replicate.map(|inner| format!("{outer}/{inner}"));
            pooled.push(Sample { replicate: both.as_deref().or(Some(&outer)), ..sample });
        }
        pooled.clock_mhz = pooled.clock_mhz.filter(|&mhz| Some(mhz) == series.clock_mhz);
        pooled.origin = pooled.origin.max(series.origin);
        pooled.are_batch_means |= series.are_batch_means;
        pooled.is_in_rounds &= series.is_in_rounds;
        pooled.written_unit = pooled.written_unit.max(series.written_unit);
        pooled.parts.extend(series.parts);
        if series.qualifiers.len() > pooled.qualifiers.len() {
            pooled.qualifiers = series.qualifiers;
        }
    }
}

fn bound_warnings(warnings: &mut Vec<Warning>) {
    let mut files: HashMap<String, usize> = HashMap::new();
    for note in warnings.iter().filter(|warning| warning.kind == WarningKind::Inferred) {
        *files.entry(note.message.clone()).or_default() += 1;
    }
    warnings.retain_mut(|note| match files.get_mut(&note.message) {
        Some(count) if *count > NOTED_FILES => {
            note.message += &format!(" (likewise in {} more files)", std::mem::take(count) - 1);
            true
        }
        count => count.is_none_or(|count| *count > 0),
    });
    let mut counts: HashMap<WarningKind, usize> = HashMap::new();
    let mut overflowed = Vec::new();
    warnings.retain(|warning| {
        let count = counts.entry(warning.kind).or_default();
        *count += 1;
        if *count == LISTED_WARNINGS + 1 {
            overflowed.push(warning.kind);
        }
        *count <= LISTED_WARNINGS
    });
    for kind in overflowed {
        let more = counts[&kind] - LISTED_WARNINGS;
        warnings.push(Warning::new(kind, format!("{more} more of this kind are not listed")));
    }
}
