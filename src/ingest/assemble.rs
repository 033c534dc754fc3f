//! Joins files into one capture: the same rows count once, and different runs stay apart.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

use super::error::{ReadError, listed};
use super::finish::FileContents;
use super::log_line::RUN_LABELS;
use super::options::ReadOptions;
use super::units::InputUnit;
use super::{copies, key, selection};
use crate::model::{
    Capture, FILE, Labels, Sample, Series, Source, Unit, Warning, WarningKind, plain_text,
    qualifier,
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
    let mut shown = Vec::from_iter(path_labels.iter().map(String::as_str));
    if capture.sources.iter().any(|source| source.record.has_run_labels) {
        shown.extend(RUN_LABELS);
    }
    show_where_they_vary(&mut capture.series, &shown);
    let is_pooled = options.pools() || replicates.iter().any(Option::is_some);
    if is_pooled {
        pool(&mut capture, &replicates);
    }
    // A table or a history sorts series by their labels, and so expects them to differ.
    if options.is_projected() {
        name_by_labels(&mut capture);
    } else if is_pooled {
        let used = name_by_labels(&mut capture);
        capture.warnings.extend((!used.is_empty()).then(|| not_pooled(used)));
    }
    capture.along = options.along.clone();
    name_by_file(&mut capture);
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

fn show_where_they_vary(all: &mut [Series], names: &[&str]) {
    let varying = Labels::varying(all.iter().map(Series::labels));
    let shown = Vec::from_iter(names.iter().filter(|name| varying.contains(name)));
    for series in all {
        let labels = series.labels.others().filter(|(name, _)| shown.contains(&name));
        let mut new = Vec::from_iter(labels.map(|(name, value)| qualifier(name, value)));
        new.retain(|qualifier| !series.qualifiers.contains(qualifier));
        series.qualifiers.extend(new);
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

fn namesakes(capture: &Capture) -> BTreeMap<String, Vec<usize>> {
    let mut by_name: BTreeMap<String, Vec<usize>> = BTreeMap::new();
    for (index, series) in capture.series.iter().enumerate() {
        by_name.entry(series.name()).or_default().push(index);
    }
    by_name.retain(|_, namesakes| namesakes.len() > 1);
    by_name
}

/// Adds to series of one name the labels that keep them apart, and gives those labels' names.
fn name_by_labels(capture: &mut Capture) -> BTreeSet<String> {
    let mut used = BTreeSet::new();
    for indices in namesakes(capture).into_values() {
        let all: Vec<Labels> =
            indices.iter().map(|&at| capture.series[at].labels.clone()).collect();
        let mut names = Labels::names(&all);
        names.retain(|name| all.iter().any(|labels| labels.get(name) != all[0].get(name)));
        for (&index, labels) in indices.iter().zip(&all) {
            let own = labels.iter().filter(|(name, _)| names.contains(name));
            capture.series[index]
                .qualifiers
                .extend(own.map(|(name, value)| qualifier(name, value)));
        }
        used.extend(names.into_iter().map(String::from));
    }
    used
}

fn not_pooled(labels: BTreeSet<String>) -> Warning {
    let message = format!(
        "files that differ in {} are not pooled; --replicates with that name joins them",
        listed(labels)
    );
    Warning::new(WarningKind::Inferred, message)
}

/// Adds to each series that shares its name the shortest part of its path that tells it apart.
fn name_by_file(capture: &mut Capture) {
    let by_name = namesakes(capture);
    let folder = |file: &str| {
        let folder = Path::new(file).parent().and_then(Path::file_name).unwrap_or_default();
        folder.to_string_lossy().into_owned()
    };
    for namesakes in by_name.values() {
        let file = |&at: &usize| capture.sources[capture.series[at].parts[0].source].file.as_str();
        let ways: [fn(&str) -> String; 3] = [key::stem, folder, str::to_owned];
        let labelled = ways.map(|label| namesakes.iter().map(file).map(label).collect::<Vec<_>>());
        let tells_apart = |labels: &&Vec<String>| {
            let distinct: BTreeSet<_> = labels.iter().filter(|label| !label.is_empty()).collect();
            distinct.len() == labels.len()
        };
        let labels = labelled.iter().find(tells_apart).unwrap_or(&labelled[2]);
        for (&index, label) in namesakes.iter().zip(labels) {
            let (series, label) = (&mut capture.series[index], plain_text(label));
            series.labels.add(FILE, &label);
            series.qualifiers.push(label);
        }
    }
    if let Some(name) = by_name.keys().next() {
        let others = match by_name.len() {
            1 => " is".to_owned(),
            count => format!(" and {} more series are", count - 1),
        };
        let message =
            format!("`{name}`{others} in several files, which are kept apart; --pool joins them");
        capture.warnings.push(Warning::new(WarningKind::Inferred, message));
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
