//! From drafts to series. `review` settles what only a whole file shows. The [`Assembler`] then
//! joins the files: the same rows count once, different runs stay apart, and what is left is named.

mod copies;
mod file;
mod lone_rows;
mod naming;
pub(super) mod path_labels;
pub(super) mod review;
mod screening;
pub(crate) mod selection;
mod settings;
mod titles;

use self::{file::FileContents, path_labels::PathLabels, settings::PooledSettings};
use super::{log_line::RUN_LABELS, prelude::*};
use crate::model::{Capture, FILE, OPERATION, SCHEME, Sample, Series, Source, Unit};

/// Warnings of one kind past this many are counted and not listed.
const LISTED_WARNINGS: usize = 100;
/// A note on more files than this is given once.
const NOTED_FILES: usize = 10;

/// How samples are sorted into series. One reading of the files serves any of these.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Grouping<'a> {
    /// A series for each set of labels.
    ByLabels,
    /// The same, for setting the values of this label side by side.
    Across(&'a str),
    /// The values of this label are the points of one series. With none, any commits are.
    Along(Option<&'a str>),
}

impl<'a> Grouping<'a> {
    /// `options`, so that a column with the name of its label is kept whatever it holds.
    pub fn named_in(self, mut options: ReadOptions) -> ReadOptions {
        match self {
            Self::Across(label) => options.label_columns.push(label.into()),
            Self::Along(Some(label)) => options.point_column = Some(label.into()),
            _ => {}
        }
        options
    }

    fn label(self) -> Option<&'a str> {
        match self {
            Self::ByLabels => None,
            Self::Across(label) => Some(label),
            Self::Along(label) => label,
        }
    }

    fn keeps_points(self) -> bool {
        matches!(self, Self::Along(_))
    }

    fn is_history(self) -> bool {
        matches!(self, Self::Along(Some(_)))
    }
}

/// Takes files one after another, so that a limit stops the reading early.
pub(super) struct Assembler<'a> {
    options: &'a ReadOptions,
    grouping: Grouping<'a>,
    path_labels: Option<PathLabels>,
    so_far: SoFar,
}

/// What the files that were added have given.
#[derive(Default)]
struct SoFar {
    files: Vec<FileContents>,
    applied: HashSet<String>,
    /// The error of the first file that only a history may go on without.
    refusal: Option<ReadError>,
    series: usize,
    /// The series that pooling would leave.
    pooled: HashSet<PoolingKey>,
    pooled_settings: PooledSettings,
}

impl<'a> Assembler<'a> {
    pub fn new(options: &'a ReadOptions, grouping: Grouping<'a>) -> Result<Self, ReadError> {
        // The label `file` needs no pattern.
        let is_by_file = is_any(grouping.label(), FILE) || options.is_class(FILE);
        let pattern = options.path_labels.as_deref().or(is_by_file.then_some("{file}"));
        let path_labels = pattern.map(PathLabels::new).transpose()?;
        Ok(Self { options, grouping, path_labels, so_far: SoFar::default() })
    }

    pub fn add(&mut self, file: FileDrafts) -> Result<(), ReadError> {
        let name = file.name().to_owned();
        self.take(file).map_err(|refusal| refusal.in_file(&name))
    }

    fn take(&mut self, mut file: FileDrafts) -> Result {
        let Self { options, grouping, path_labels, so_far } = self;
        if let Some((kind, reason)) = file.refusal.zip(file.source.record.left_out.clone()) {
            match grouping.keeps_points() {
                true => so_far.refusal.get_or_insert(kind(reason).in_file(file.name())),
                false => return Err(kind(reason)),
            };
        }
        if !grouping.keeps_points() {
            split_points(&mut file)?;
        }
        let along = options.point_label().filter(|_| grouping.keeps_points());
        let of_path =
            path_labels.as_ref().map_or(Ok([None, None]), |it| it.apply(&mut file, along))?;
        let pools = options.pool || grouping.is_history() || of_path[0].is_some();
        if options.follows_format_1 {
            so_far.pooled_settings.take(&mut file, grouping.label(), pools);
        }
        settings::explain(&mut file);
        so_far.applied.extend(file.applied.drain());
        let contents = so_far.files.push_mut(file::finish(file, path_labels.as_ref(), of_path)?);

        // A history may have any number of files, and each may have labels of its own.
        so_far.pooled.extend(contents.series.iter().map(|series| match grouping.keeps_points() {
            true => (series.name(), BTreeMap::new(), series.unit),
            false => pooling_key(series),
        }));
        so_far.series += if pools || grouping.keeps_points() { 0 } else { contents.series.len() };
        limits::SERIES.check(so_far.pooled.len()).and(limits::UNPOOLED_SERIES.check(so_far.series))
    }

    pub fn finish(self) -> Result<Capture, ReadError> {
        let Self { options, grouping, path_labels, so_far: SoFar { mut files, .. } } = self;
        let has_points =
            |it: &&FileContents| it.source.record.points.iter().any(|it| !it.name.is_empty());
        let is_history = grouping.is_history() || files.iter().filter(has_points).count() > 1;
        self.so_far.refusal.filter(|_| !is_history).map_or(Ok(()), Err)?;
        let first = files.first().map_or("", |first| &first.source.file);
        let others = if files.len() > 1 { " and the other files" } else { "" };
        options.require_applied(&self.so_far.applied, &format!("{first}{others}"))?;
        if is_history || grouping.label().is_some() {
            // So that `v10` follows `v9` in a folder.
            let name: fn(&FileContents) -> &str = |it| key::without_extension(&it.source.file);
            files.sort_by(|a, b| a.path.cmp(&b.path).then(natord::compare(name(a), name(b))));
        }

        let (mut capture, replicates) = copies::join(files);
        capture.series.iter_mut().for_each(|it| apply_metadata(it, &capture.sources, options));
        if options.skip_first > 0 {
            selection::skip_first(&mut capture, options.skip_first)?;
        }
        let is_pooled = options.pool || is_history || replicates.iter().any(Option::is_some);
        if is_pooled {
            pool(&mut capture, &replicates);
        }
        let mut shown = Vec::from_iter(path_labels.iter().flat_map(|it| &it.names).map(|it| &**it));
        shown.retain(|name| ![SCHEME, OPERATION].contains(name));
        if capture.sources.iter().any(|source| source.record.has_run_labels) {
            shown.extend(RUN_LABELS);
        }
        naming::name(&mut capture, &shown, is_pooled, matches!(grouping, Grouping::Across(_)));
        capture.along = options.point_label().filter(|_| grouping.keeps_points()).map(String::from);
        capture.warnings.extend(self.so_far.pooled_settings.warnings());
        selection::select(&mut capture, &options.select)?;
        bound_warnings(&mut capture.warnings);
        Ok(capture)
    }
}

/// Gives each point of a history a series of its own, with the point as a label.
fn split_points(file: &mut FileDrafts) -> Result {
    let has_points = !std::mem::take(&mut file.timeline).is_empty();
    let Some(name) = file.options.point_label().filter(|_| has_points) else { return Ok(()) };
    let shown = if meaning(name).describes_rows() { Shown::WhereItVaries } else { Shown::Inferred };
    for draft in std::mem::take(&mut file.drafts) {
        let (earlier, numbering) = (file.drafts.len(), draft.numbering.split(|_, point| point));
        for (point, mut part) in draft.split(|it| it.point.unwrap_or(""), numbering, earlier)? {
            part.key.label(name, point, shown);
            part.series.set_point(None);
            file.drafts.push(part);
        }
    }
    file.drafts.sort_by_key(Draft::start);
    Ok(())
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
type PoolingKey = (String, BTreeMap<String, String>, Unit);

fn pooling_key(series: &Series) -> PoolingKey {
    let labels = series.labels.others().map(|(name, value)| (name.into(), value.into()));
    (key::fold(&series.labelled_subject()), labels.collect(), series.unit)
}

/// Each file is a replicate, unless its path names one.
fn pool(capture: &mut Capture, replicates: &[Option<String>]) {
    let mut indices = HashMap::default();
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

/// Gives a note on many files once, and counts the warnings of one kind that are past listing.
fn bound_warnings(warnings: &mut Vec<Warning>) {
    let notes = (0..warnings.len()).filter(|&at| warnings[at].kind == WarningKind::Inferred);
    let mut dropped = HashSet::default();
    for same in
        grouped(notes, |&at| &warnings[at].message).iter().filter(|it| it.len() > NOTED_FILES)
    {
        warnings[same[0]].message += &format!(" (likewise in {} more files)", same.len() - 1);
        dropped.extend(same[1..].iter().copied());
    }
    let kept = (0..warnings.len()).filter(|at| !dropped.contains(at));
    for alike in
        grouped(kept, |&at| warnings[at].kind).iter().filter(|it| it.len() > LISTED_WARNINGS)
    {
        let message = format!("{} more of this kind are not listed", alike.len() - LISTED_WARNINGS);
        warnings.push(Warning::new(warnings[alike[0]].kind, message));
        dropped.extend(&alike[LISTED_WARNINGS..]);
    }
    let mut indices = 0..;
    warnings.retain(|_| indices.next().is_some_and(|at| !dropped.contains(&at)));
}
