//! Finds a study and reads its captures.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use include_dir::{Dir, include_dir};
use rayon::prelude::*;

use super::error::ReportError;
use super::study::{CaptureEntry, Role, Study};
use crate::ingest::{self, ReadOptions};
use crate::model::{Capture, InvalidInput, Source, Warning, WarningKind};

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

/// Where a study's captures lie, and the flags that they are read with.
pub(super) struct Shelf<'a> {
    /// `None` for the bundled data.
    folder: Option<&'a Path>,
    pub flags: ReadOptions,
}

impl Shelf<'_> {
    /// The first path that an optional capture lacks.
    fn absent<'a>(&self, entry: &'a CaptureEntry) -> Option<&'a String> {
        let is_absent = |path: &&String| self.folder.is_some_and(|at| !at.join(path).exists());
        entry.paths.iter().find(is_absent).filter(|_| entry.optional)
    }

    /// The captures with these ids as one. `None` where any is absent.
    pub fn joined(
        &self,
        study: &Study,
        ids: &[String],
        options: &ReadOptions,
    ) -> Result<Option<Capture>, ReportError> {
        let (entries, mut all) = (study.captures_named(ids), Capture::default());
        if entries.iter().any(|entry| self.absent(entry).is_some()) {
            return Ok(None);
        }
        for entry in entries {
            all.append(self.read(entry, study, options)?);
        }
        Ok(Some(all))
    }

    fn read(
        &self,
        entry: &CaptureEntry,
        study: &Study,
        flags: &ReadOptions,
    ) -> Result<Capture, ReportError> {
        let mut capture = read_files(entry, self.folder, &options_for(entry, study, flags))?;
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
                shelf: Shelf { folder: None, flags: options },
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
    let shelf = Shelf { folder, flags: options };
    let (mut present, mut missing) = (Vec::new(), Vec::new());
    for entry in study.captures.iter().map(|entry| entry.get_ref()) {
        let label = entry.label.clone().unwrap_or_else(|| entry.id.clone());
        if let Some(path) = shelf.absent(entry) {
            let message = format!("not found, so what needs {label} is skipped");
            missing.push(Warning::new(WarningKind::MissingCapture, message).in_file(path));
        } else if !study.is_only_history(entry) {
            present.push((entry, label));
        }
    }
    let read = |(entry, label): (&CaptureEntry, String)| {
        let capture = shelf.read(entry, &study, &shelf.flags)?;
        Ok(StudyCapture { id: entry.id.clone(), label, roles: entry.roles.clone(), capture })
    };
    // Collected first, so that the error is of the first capture that has one, on any thread count.
    let captures: Vec<Result<_, ReportError>> = present.into_par_iter().map(read).collect();
    let captures = captures.into_iter().collect::<Result<_, _>>()?;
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

/// Flags come before the capture's entry, and that before the study.
fn options_for(entry: &CaptureEntry, study: &Study, flags: &ReadOptions) -> ReadOptions {
    ReadOptions {
        clock_mhz: flags.clock_mhz.or(entry.clock_mhz.or(study.clock_mhz).map(|clock| clock.0)),
        time_column: flags.time_column.clone().or(entry.time_column.clone()),
        unit: flags.unit.or(entry.unit),
        skip_first: if flags.skip_first > 0 {
            flags.skip_first
        } else {
            entry.skip_first.unwrap_or(0)
        },
        path_labels: flags.path_labels.clone().or(entry.path_labels.clone()),
        pool: flags.pool || entry.pool,
        ..flags.clone()
    }
}

fn read_files(
    entry: &CaptureEntry,
    folder: Option<&Path>,
    options: &ReadOptions,
) -> Result<Capture, ReportError> {
    let Some(folder) = folder else {
        let files = entry.paths.iter().filter_map(|path| DATA.get_dir(path)).flat_map(Dir::files);
        let mut files: Vec<_> =
            files.filter_map(|file| Some((file.path().to_str()?, file.contents()))).collect();
        files.sort();
        return Ok(ingest::read_embedded(&files, options)?);
    };
    let mut capture = ingest::read(
        &entry.paths.iter().map(|path| folder.join(path)).collect::<Vec<_>>(),
        options,
    )?;
    // Files are named as the study names them, so the report is the same wherever the data lie.
    let prefix = folder.join("").display().to_string();
    let shorten = |file: &mut String| {
        *file = file.strip_prefix(&prefix).unwrap_or(file).replace(MAIN_SEPARATOR, "/")
    };
    capture.sources.iter_mut().for_each(|source| shorten(&mut source.file));
    for warning in &mut capture.warnings {
        warning.file.iter_mut().for_each(shorten);
        warning.message = warning.message.replace(&format!(" {prefix}"), " ");
    }
    Ok(capture)
}
