//! Joins files into one capture: the same rows count once, and different runs stay apart.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use super::finish::FileContents;
use super::{ReadError, ReadOptions, copies, naming, selection};
use crate::model::{Capture, Series, Source, Unit, Warning, WarningKind};

/// Warnings of one kind past this many are counted and not listed.
const LISTED_WARNINGS: usize = 100;

pub(super) fn assemble(
    files: Vec<FileContents>,
    options: &ReadOptions,
) -> Result<Capture, ReadError> {
    let mut capture = copies::join(files);
    for series in &mut capture.series {
        apply_clock(series, &capture.sources, options.clock_mhz);
    }
    selection::skip_first(&mut capture, options.skip_first)?;
    if options.pool {
        pool(&mut capture);
    }
    keep_apart(&mut capture);
    selection::select(&mut capture, &options.select)?;
    bound_warnings(&mut capture.warnings);
    Ok(capture)
}

fn apply_clock(series: &mut Series, sources: &[Source], given: Option<f64>) {
    let read_back = series.sources.iter().find_map(|&index| sources[index].metadata.clock_mhz);
    series.clock_mhz = given.or(read_back);
    if let (Unit::Cycles, Some(mhz)) = (series.unit, series.clock_mhz) {
        series.values.iter_mut().for_each(|cycles| *cycles /= mhz);
        series.unit = Unit::Microseconds;
    }
}

fn pool(capture: &mut Capture) {
    let mut first = HashMap::new();
    for series in std::mem::take(&mut capture.series) {
        let index = *first.entry((series.name(), series.unit)).or_insert(capture.series.len());
        let Some(pooled) = capture.series.get_mut(index) else {
            capture.series.push(series);
            continue;
        };
        let counts = pooled.true_iterations.take().zip(series.true_iterations);
        pooled.true_iterations = counts.map(|(earlier, later)| [earlier, later].concat());
        pooled.clock_mhz = pooled.clock_mhz.filter(|&mhz| Some(mhz) == series.clock_mhz);
        pooled.values.extend(series.values);
        pooled.sources.extend(series.sources);
    }
}

/// Adds to each series that shares its name the shortest part of its path that tells it apart.
fn keep_apart(capture: &mut Capture) {
    let mut by_name: HashMap<String, Vec<usize>> = HashMap::new();
    for (index, series) in capture.series.iter().enumerate() {
        by_name.entry(series.name()).or_default().push(index);
    }
    by_name.retain(|_, namesakes| namesakes.len() > 1);
    let folder = |file: &str| {
        let folder = Path::new(file).parent().and_then(Path::file_name).unwrap_or_default();
        folder.to_string_lossy().into_owned()
    };
    for namesakes in by_name.values() {
        let file = |&index: &usize| capture.sources[capture.series[index].sources[0]].file.as_str();
        let ways: [fn(&str) -> String; 3] = [naming::stem, folder, str::to_owned];
        let labelled = ways.map(|label| namesakes.iter().map(file).map(label).collect::<Vec<_>>());
        let tells_apart = |labels: &&Vec<String>| {
            let distinct: BTreeSet<_> = labels.iter().filter(|label| !label.is_empty()).collect();
            distinct.len() == labels.len()
        };
        let labels = labelled.iter().find(tells_apart).unwrap_or(&labelled[2]);
        for (&index, label) in namesakes.iter().zip(labels) {
            capture.series[index].key.groups.push(label.clone());
        }
    }
    if let Some(name) = by_name.keys().min() {
        let others = match by_name.len() {
            1 => " is".to_owned(),
            count => format!(" and {} more series are", count - 1),
        };
        let message = format!(
            "`{name}`{others} in several files with different rows, which are kept apart; \
             --pool joins them"
        );
        capture.warnings.push(Warning::new(WarningKind::Inferred, message));
    }
}

fn bound_warnings(warnings: &mut Vec<Warning>) {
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
