//! Finds a study and reads its captures.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use include_dir::{Dir, include_dir};

use super::error::ReportError;
use super::study::{CaptureEntry, Role, Study};
use crate::ingest::{self, ReadOptions};
use crate::model::{Capture, Source, Warning, WarningKind};

static DATA: Dir = include_dir!("$CARGO_MANIFEST_DIR/data");

/// What to report on.
pub(crate) enum Subject<'a> {
    Paths(&'a [PathBuf]),
    Bundled,
    Paper { data: &'a Path },
    File { study: &'a Path, data: Option<&'a Path> },
}

pub(super) struct Inputs {
    pub study: Study,
    pub study_file: Option<Source>,
    pub captures: Vec<StudyCapture>,
    /// One for each optional capture that is not there.
    pub missing: Vec<Warning>,
}

pub(super) struct StudyCapture {
    pub id: String,
    pub label: String,
    pub roles: Vec<Role>,
    pub capture: Capture,
}

pub(super) fn load(subject: &Subject, options: &ReadOptions) -> Result<Inputs, ReportError> {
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
    let (mut captures, mut missing) = (Vec::new(), Vec::new());
    for entry in study.captures.iter().map(|entry| entry.get_ref()) {
        let label = entry.label.clone().unwrap_or_else(|| entry.id.clone());
        let absent = entry
            .paths
            .iter()
            .find(|path| folder.is_some_and(|folder| !folder.join(path).exists()));
        if let Some(path) = absent.filter(|_| entry.optional) {
            let message = format!("not found, so what needs {label} is skipped");
            missing.push(Warning::new(WarningKind::MissingCapture, message).in_file(path));
            continue;
        }
        let capture = read(entry, folder, &options_for(entry, &study, &options))?;
        captures.push(StudyCapture {
            id: entry.id.clone(),
            label,
            roles: entry.roles.clone(),
            capture,
        });
    }
    if captures.is_empty() {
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
        ..flags.clone()
    }
}

fn read(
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
