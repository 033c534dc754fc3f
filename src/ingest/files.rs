//! Finds and opens the files that paths stand for, and hands on the drafts of each.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use sha2::{Digest, Sha256};

use super::assemble::path_labels::PathLabels;
use super::builder::drafts::Refusal;
use super::formats::records::pattern::Pattern;
use super::source::gzip;
use super::{FileDrafts, ReadError, ReadOptions, Text, key, parts, sidecar};
use crate::model::{WarningKind, without_direction_marks};
use crate::schemes::spelling::is_among;

const CAPTURE_EXTENSIONS: &str = "csv tsv tab txt log json dat out cap bench parquet";
/// These often lie beside captures as copies or summaries, and so never stop a folder's reading.
const COMPANION_EXTENSIONS: &str = "gz jsonl ndjson xlsx";

/// The files of a capture.
#[derive(Clone, Copy)]
pub(crate) enum Location<'a> {
    /// Files, folders, and `-` for standard input.
    Paths(&'a [&'a Path]),
    /// A folder in memory: each file's name and bytes.
    Folder(&'a [(&'a str, &'a [u8])]),
    /// One such file.
    File(&'a (&'a str, &'a [u8])),
}

impl<'a> Location<'a> {
    /// `None` where files are on disk.
    fn in_memory(self, path: &Path) -> Option<Option<&'a [u8]>> {
        let files = match self {
            Self::Paths(_) => return None,
            Self::Folder(files) => files,
            Self::File(file) => std::slice::from_ref(file),
        };
        Some(files.iter().find(|(name, _)| path == *name).map(|(_, bytes)| *bytes))
    }

    fn open(self, path: &Path) -> io::Result<Box<dyn Read + 'a>> {
        Ok(match self.in_memory(path) {
            Some(bytes) => Box::new(bytes.ok_or(io::ErrorKind::NotFound)?),
            None if path == "-" => Box::new(io::stdin().lock()),
            None => Box::new(File::open(path)?),
        })
    }

    /// `None` where there is no such file.
    fn size(self, path: &Path) -> Option<usize> {
        match self.in_memory(path) {
            Some(bytes) => Some(bytes?.len()),
            None => Some(fs::metadata(path).ok()?.len() as usize),
        }
    }
}

/// How a file came to be read.
#[derive(Clone, Copy, PartialEq)]
enum Found {
    Alone,
    AmongOthers,
    InFolder,
}

struct Reader<'a> {
    location: Location<'a>,
    options: Arc<ReadOptions>,
    pattern: Option<Pattern>,
    take: &'a mut dyn FnMut(FileDrafts) -> Result<(), ReadError>,
    sidecars: HashSet<String>,
    /// The index of the path that is being read.
    path: usize,
    samples: usize,
    /// The first file that was left out since this was last cleared, and why.
    left_out: Option<(String, String)>,
}

/// Reads each file in turn, and gives its drafts to `take`.
pub(super) fn read(
    location: Location,
    options: &ReadOptions,
    take: &mut dyn FnMut(FileDrafts) -> Result<(), ReadError>,
) -> Result<(), ReadError> {
    options.validate()?;
    let pattern = options.pattern.as_deref().map(Pattern::new).transpose()?;
    let (options, (sidecars, path, samples, left_out)) =
        (Arc::new(options.clone()), Default::default());
    let mut reader = Reader { location, options, pattern, take, sidecars, path, samples, left_out };
    match location {
        Location::Paths(paths) => reader.read_paths(paths),
        Location::Folder(files) => {
            reader.read_folder("bundled data", files.iter().map(|(name, _)| name.into()).collect())
        }
        Location::File((name, _)) => reader.read_file(name.as_ref(), Found::Alone),
    }
}

impl<'a> Reader<'a> {
    fn read_paths(&mut self, named: &[&Path]) -> Result<(), ReadError> {
        // A shell's `*` also names the sidecars, which are read with their captures.
        let paths = Vec::from_iter(named.iter().copied().filter(|path| !is_sidecar(path)));
        let path_labels = self.options.path_labels.as_deref().map(PathLabels::new).transpose()?;
        let fault = match named.first() {
            None => "no file was named".into(),
            Some(path) if paths.is_empty() => {
                format!("{} holds no samples: name the capture beside it", shown(path))
            }
            _ if path_labels.is_some() && paths.contains(&Path::new("-")) => {
                "standard input has no path for --path-labels; name the file".into()
            }
            _ => return self.read_each(&paths, path_labels.map_or(0, |pattern| pattern.depth())),
        };
        Err(ReadError::InvalidOption(fault))
    }

    /// Folders are searched down to `depth`.
    fn read_each(&mut self, paths: &[&Path], depth: usize) -> Result<(), ReadError> {
        let found = if paths.len() > 1 { Found::AmongOthers } else { Found::Alone };
        for &path in paths {
            match path != "-" && path.is_dir() {
                true => self.read_folder(&shown(path), files_in(path, depth)?)?,
                false => self.read_file(path, found)?,
            }
            self.path += 1;
        }
        let left_out = self.left_out.take().filter(|_| self.samples == 0);
        left_out.map_or(Ok(()), |(file, reason)| Err(ReadError::NoSamples { file, reason }))
    }

    /// Reads those of `paths` that may be captures. One that holds no samples is only a warning.
    fn read_folder(&mut self, folder: &str, paths: Vec<PathBuf>) -> Result<(), ReadError> {
        let (before, _) = (self.samples, self.left_out.take());
        for path in paths.iter().filter(|path| may_be_capture(path)) {
            self.read_file(path, Found::InFolder)?;
        }
        let reason = match &self.left_out {
            _ if self.samples > before => return Ok(()),
            Some((file, why)) => {
                format!("no file in this folder holds samples; {file}: left out: {why}")
            }
            None => "no capture files (.csv, .txt, .log, .json) directly in this folder".into(),
        };
        Err(ReadError::no_samples(folder, reason))
    }

    fn read_file(&mut self, path: &Path, found: Found) -> Result<(), ReadError> {
        let name = if path == "-" { "standard input".into() } else { shown(path) };
        let (mut bytes, size) = (self.open(path, &name)?, self.location.size(path).unwrap_or(0));
        let mut file = FileDrafts::new(&name, self.options.clone());
        (file.path, file.source.record.is_from_folder) = (self.path, found == Found::InFolder);
        let parts =
            match parts::read(&mut bytes, size, self.pattern.as_ref(), &mut file, self.samples) {
                Ok(parts) => parts,
                Err(error) => vec![self.leave_out(file, found, error)?],
            };
        let sha256 = bytes.digest(&name)?;
        for mut part in parts {
            part.source.sha256.clone_from(&sha256);
            self.samples +=
                part.drafts.iter().map(|draft| draft.series.values.len()).sum::<usize>();
            let has_sidecar = path != "-" && !part.drafts.is_empty();
            let sidecar = if has_sidecar { self.read_sidecar(path, &mut part)? } else { None };
            let sidecar = sidecar.filter(|read| self.sidecars.insert(read.source.file.clone()));
            [part].into_iter().chain(sidecar).try_for_each(&mut self.take)?;
        }
        Ok(())
    }

    /// `file` without its samples, where the other files can be read in spite of its `error`.
    fn leave_out(
        &mut self,
        file: FileDrafts,
        found: Found,
        error: ReadError,
    ) -> Result<FileDrafts, ReadError> {
        let (in_folder, strict) = (found == Found::InFolder, self.options.strict);
        let is_companion =
            in_folder && !strict && is_among(&extension(file.name()), COMPANION_EXTENSIONS);
        let (reason, refusal): (_, Option<Refusal>) = match error {
            _ if found == Found::Alone => return Err(error),
            ReadError::NoSamples { reason, .. } if in_folder => (reason, None),
            ReadError::Ambiguous { reason, .. } | ReadError::Malformed { reason, .. }
                if is_companion =>
            {
                (reason, None)
            }
            // A launch that crashed may have printed half a row, or half a document.
            ReadError::Malformed { reason, .. } if self.options.pool && !strict => (reason, None),
            ReadError::Malformed { reason, .. } if !strict => (reason, Some(ReadError::malformed)),
            ReadError::NoSamples { reason, .. } => (reason, Some(ReadError::no_samples)),
            _ => return Err(error),
        };
        self.left_out.get_or_insert((file.name().into(), reason.clone()));
        Ok(FileDrafts { refusal, ..file.left_out(&reason) })
    }

    fn open(&self, path: &Path, file: &str) -> Result<Hashing<'a>, ReadError> {
        let bytes = self.location.open(path);
        let bytes = bytes.map_err(|cause| ReadError::Io { file: file.into(), cause })?;
        Ok(Hashing { bytes, hash: self.options.hash.then(Sha256::new) })
    }

    /// Applies the `_meta.json` of the capture at `path`, and returns it as a file of its own.
    fn read_sidecar(
        &self,
        path: &Path,
        capture: &mut FileDrafts,
    ) -> Result<Option<FileDrafts>, ReadError> {
        let own = path.with_file_name(key::stem(&path.to_string_lossy()) + sidecar::SUFFIX);
        let shared = path.with_file_name(sidecar::SUFFIX);
        let found = [&own, &shared].into_iter().find(|path| self.location.size(path).is_some());
        let Some(path) = found else { return Ok(None) };
        let (name, mut file) = (shown(path), FileDrafts::new(&shown(path), self.options.clone()));
        let mut bytes = self.open(path, &name)?;
        let json = Text::new(&name, &mut bytes, &self.options)?.whole()?;
        if let Err(error) = sidecar::apply(&name, &json, *path == own, capture) {
            let reason = format!("not a valid JSON object ({error}); repair or remove it");
            if self.options.strict {
                return Err(ReadError::malformed(&name, reason));
            }
            file.warn(WarningKind::SkippedFile, format!("left out: {reason}"));
            capture.source.record.unreadable_sidecar = Some(name.clone());
        }
        (file.path, file.source.sha256) = (self.path, bytes.digest(&name)?);
        Ok(Some(file))
    }
}

/// The files in `folder`, and in its folders down to `depth`, in order of their paths.
fn files_in(folder: &Path, depth: usize) -> Result<Vec<PathBuf>, ReadError> {
    let entries = fs::read_dir(folder)
        .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>());
    let file = shown(folder);
    let mut entries = entries.map_err(|cause| ReadError::Io { file, cause })?;
    entries.sort();
    let mut files = Vec::new();
    for path in entries {
        let is_hidden = path.file_name().is_some_and(|name| name.as_encoded_bytes()[0] == b'.');
        if path.is_file() {
            files.push(path);
        } else if depth > 0 && path.is_dir() && !is_hidden {
            files.extend(files_in(&path, depth - 1)?);
        }
    }
    Ok(files)
}

/// A path for messages and results.
fn shown(path: &Path) -> String {
    without_direction_marks(&path.to_string_lossy())
}

fn extension(file: &str) -> String {
    Path::new(file).extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

fn is_sidecar(path: &Path) -> bool {
    path.to_string_lossy().ends_with(sidecar::SUFFIX)
}

fn may_be_capture(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let name = gzip::without_suffix(&name);
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, "txt"));
    (is_among(extension, CAPTURE_EXTENSIONS)
        || is_among(extension, COMPANION_EXTENSIONS)
        || name == "data.js")
        && !name.starts_with(['.', '~'])
        && !is_among(stem, "readme license licence makefile sha256sums")
        && !is_sidecar(path)
}

/// Hashes the bytes on their way through, since standard input can be read only once.
struct Hashing<'a> {
    bytes: Box<dyn Read + 'a>,
    hash: Option<Sha256>,
}

impl Hashing<'_> {
    fn digest(mut self, file: &str) -> Result<Option<String>, ReadError> {
        let Some(mut hash) = self.hash else { return Ok(None) };
        io::copy(&mut self.bytes, &mut hash)
            .map_err(|cause| ReadError::Io { file: file.into(), cause })?;
        Ok(Some(format!("{:x}", hash.finalize())))
    }
}

impl Read for Hashing<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.bytes.read(buffer)?;
        if let Some(hash) = &mut self.hash {
            hash.update(&buffer[..length]);
        }
        Ok(length)
    }
}
