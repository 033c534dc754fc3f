//! Finds a study and reads its captures.

use std::collections::{BTreeSet, HashMap};
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use include_dir::{Dir, include_dir};

use super::error::ReportError;
use super::study::{CaptureEntry, Role, Study};
use crate::ingest::{self, Drafted, Grouping, Location, ReadOptions};
use crate::model::{Capture, InvalidInput, Source, Warning, WarningKind};
use crate::parallel;

static DATA: Dir = include_dir!("$CARGO_MANIFEST_DIR/data");

/// What to report on.
pub(crate) enum Subject<'a> {
    Paths(&'a [PathBuf]),
    Bundled,
    Paper { data: &'a Path },
    File { study: &'a Path, data: Option<&'a Path> },
}

pub(super) struct Inputs<'a> {
    pub study: Study,
    pub study_file: Option<Source>,
    pub captures: Vec<StudyCapture>,
    /// One for each optional capture that is not there.
    pub missing: Vec<Warning>,
    pub shelf: Shelf<'a>,
}

/// The files that tables and histories draw on, as they were read.
#[derive(Default)]
pub(super) struct Shelf<'a> {
    /// `None` for the bundled data.
    folder: Option<&'a Path>,
    flags: ReadOptions,
    /// By the capture's id, and the label of the history that it was read for, if any.
    read: HashMap<(String, Option<String>), Drafted>,
}

impl Shelf<'_> {
    /// The captures with these ids as one. `None` where any is absent. `--select` overrides `select`.
    pub fn joined(
        &self,
        study: &Study,
        ids: &[String],
        grouping: Grouping,
        select: &[String],
    ) -> Result<Option<Capture>, ReportError> {
        let mut all = Capture::default();
        for entry in study.captures_named(ids) {
            let along = match grouping {
                Grouping::Along(label) => label.map(String::from),
                _ => histories_along(study, entry).swap_remove(0),
            };
            let Some(files) = self.read.get(&(entry.id.clone(), along)) else { return Ok(None) };
            all.append(self.assemble(entry, files.clone(), grouping)?);
        }
        ingest::select(&mut all, if self.flags.select.is_empty() { select } else { &[] })?;
        Ok(Some(all))
    }

    /// The first path that an optional capture lacks.
    fn absent<'a>(&self, entry: &'a CaptureEntry) -> Option<&'a String> {
        let is_absent = |path: &&String| self.folder.is_some_and(|at| !at.join(path).exists());
        entry.paths.iter().find(is_absent).filter(|_| entry.optional)
    }

    /// Reads the files of `entry` for all its tables, and for a history `along` a label. Flags come
    /// before the entry, and that before the study.
    fn read(
        &self,
        study: &Study,
        entry: &CaptureEntry,
        along: Option<&str>,
    ) -> Result<Drafted, ReportError> {
        let mut options = Grouping::Along(along).named_in(self.flags.or(&entry.reading));
        options.clock_mhz = options.clock_mhz.or(study.clock_mhz.map(|clock| clock.0));
        (options.hash, options.follows_format_1) = (true, study.format == 1);
        for table in study.tables.iter().map(|table| table.get_ref()) {
            if is_among(entry, &table.captures) {
                options = Grouping::Across(&table.across).named_in(options);
            }
        }
        let Some(folder) = self.folder else {
            let files =
                entry.paths.iter().filter_map(|path| DATA.get_dir(path)).flat_map(Dir::files);
            let mut files: Vec<_> =
                files.filter_map(|file| Some((file.path().to_str()?, file.contents()))).collect();
            files.sort();
            return Ok(Drafted::read(Location::Folder(&files), options)?);
        };
        let paths = Vec::from_iter(entry.paths.iter().map(|path| folder.join(path)));
        let paths = Vec::from_iter(paths.iter().map(PathBuf::as_path));
        Ok(Drafted::read(Location::Paths(&paths), options)?)
    }

    fn assemble(
        &self,
        entry: &CaptureEntry,
        files: Drafted,
        grouping: Grouping,
    ) -> Result<Capture, ReportError> {
        let mut capture = files.assemble(grouping)?;
        self.folder.inspect(|folder| shorten_paths(&mut capture, folder));
        for (name, value) in &entry.labels {
            let stated =
                capture.series.iter().filter_map(|one| one.labels.get(&name.to_lowercase()));
            if let Some(own) = stated.into_iter().find(|own| own != value) {
                let cause = InvalidInput(format!(
                    "its files give `{name}` the value '{own}', not '{value}'; name the label otherwise"
                ));
                return Err(ReportError::Entry { kind: "capture", id: entry.id.clone(), cause });
            }
            for all in [&mut capture.series, &mut capture.unselected] {
                *all = all.drain(..).map(|one| one.with_label(name, value)).collect();
            }
        }
        Ok(capture)
    }

    /// Reads each of `entries`, and keeps what tables and histories will need.
    fn fill(
        &mut self,
        study: &Study,
        entries: Vec<&CaptureEntry>,
    ) -> Result<Vec<StudyCapture>, ReportError> {
        let read = |entry: &CaptureEntry| {
            let (mut own, mut kept) = (None, Vec::new());
            let is_in_table = study.tables.iter().any(|it| is_among(entry, &it.get_ref().captures));
            for along in histories_along(study, entry) {
                let files = self.read(study, entry, along.as_deref())?;
                if is_in_table || along.is_some() {
                    kept.push(((entry.id.clone(), along), files.clone()));
                }
                if own.is_none() && !study.is_only_history(entry) {
                    let capture = self.assemble(entry, files, Grouping::ByLabels)?;
                    let (id, label, roles) =
                        (entry.id.clone(), label_of(entry), entry.roles.clone());
                    own = Some(StudyCapture { id, label, roles, capture });
                }
            }
            Ok((own, kept))
        };
        let all = parallel::map(entries, read);
        let (captures, kept): (Vec<_>, Vec<_>) = all.collect::<Result<_, ReportError>>()?;
        self.read.extend(kept.into_iter().flatten());
        Ok(captures.into_iter().flatten().collect())
    }
}

/// No ids stand for all captures.
fn is_among(entry: &CaptureEntry, ids: &[String]) -> bool {
    ids.is_empty() || ids.contains(&entry.id)
}

/// The labels that histories follow `entry` along, or else one `None`. A reading holds the dates
/// and the damage of one label's points, so each further label takes a reading of its own.
fn histories_along(study: &Study, entry: &CaptureEntry) -> Vec<Option<String>> {
    let histories = study.histories.iter().map(|history| history.get_ref());
    let labels =
        histories.filter(|it| is_among(entry, &it.captures)).map(|it| Some(it.along.clone()));
    let labels = BTreeSet::from_iter(labels);
    if labels.is_empty() { vec![None] } else { Vec::from_iter(labels) }
}

fn label_of(entry: &CaptureEntry) -> String {
    entry.label.clone().unwrap_or_else(|| entry.id.clone())
}

pub(super) struct StudyCapture {
    pub id: String,
    pub label: String,
    pub roles: Vec<Role>,
    pub capture: Capture,
}

pub(super) fn load<'a>(
    subject: &Subject<'a>,
    options: &ReadOptions,
) -> Result<Inputs<'a>, ReportError> {
    let options = ReadOptions { hash: true, ..options.clone() };
    let built_in = |name: &str| {
        (
            name.to_string(),
            DATA.get_file(name)
                .and_then(|file| file.contents_utf8())
                .unwrap_or_default()
                .to_string(),
        )
    };
    let ((file, text), folder) = match *subject {
        Subject::Paths(paths) => {
            let capture = ingest::read(paths, &options)?;
            let captures = vec![StudyCapture {
                id: "main".into(),
                label: "the capture".into(),
                roles: vec![Role::Main],
                capture,
            }];
            return Ok(Inputs {
                study: Study::of_paths(),
                study_file: None,
                captures,
                missing: Vec::new(),
                shelf: Shelf::default(),
            });
        }
        Subject::Bundled => (built_in("bundled.toml"), None),
        Subject::Paper { data } => (built_in("paper.toml"), Some(data)),
        Subject::File { study, data } => {
            let file = study.display().to_string();
            let text = std::fs::read_to_string(study)
                .map_err(|cause| ReportError::NoStudy { file: file.clone(), cause })?;
            ((file, text), Some(data.or(study.parent()).unwrap_or(Path::new(""))))
        }
    };
    let study = Study::parse(&file, &text)?;
    let mut shelf = Shelf { folder, flags: options, read: HashMap::new() };
    let (mut present, mut missing) = (Vec::new(), Vec::new());
    for entry in study.captures.iter().map(|entry| entry.get_ref()) {
        if let Some(path) = shelf.absent(entry) {
            let message = format!("not found, so what needs {} is skipped", label_of(entry));
            missing.push(Warning::new(WarningKind::MissingCapture, message).in_file(path));
        } else {
            present.push(entry);
        }
    }
    let captures = shelf.fill(&study, present)?;
    if missing.len() == study.captures.len() {
        let expected = missing
            .iter()
            .filter_map(|warning| warning.file.clone())
            .collect::<Vec<_>>()
            .join(", ");
        return Err(ReportError::NoCaptures {
            folder: folder.unwrap_or(Path::new("")).display().to_string(),
            expected,
        });
    }
    let name = Path::new(&file).file_name().unwrap_or_default().to_string_lossy().into_owned();
    let sha256 = Some(format!("{:x}", <sha2::Sha256 as sha2::Digest>::digest(&text)));
    Ok(Inputs {
        study,
        study_file: Some(Source { file: name, sha256, ..Source::default() }),
        captures,
        missing,
        shelf,
    })
}

/// Files are named as the study names them, so the report is the same wherever the data lie.
fn shorten_paths(capture: &mut Capture, folder: &Path) {
    let prefix = folder.join("").display().to_string();
    let shorten = |file: &mut String| {
        *file = file.strip_prefix(&prefix).unwrap_or(file).replace(MAIN_SEPARATOR, "/")
    };
    capture.sources.iter_mut().for_each(|source| shorten(&mut source.file));
    for warning in &mut capture.warnings {
        warning.file.iter_mut().for_each(shorten);
        warning.message = warning.message.replace(&format!(" {prefix}"), " ");
    }
}
