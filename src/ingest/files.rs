//! Finds and opens the files that paths stand for, and hands on the drafts of each.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use sha2::{Digest, Sha256};

use super::assemble::path_labels::PathLabels;
use super::error::RefusalKind;
use super::formats::records::pattern::Pattern;
use super::prelude::*;
use super::{parts, sidecar};
use crate::model::without_direction_marks;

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
    /// A file's bytes, and their number where it is known.
    fn open(self, path: &Path) -> io::Result<(Box<dyn Read + 'a>, usize)> {
        let files = match self {
            Self::Paths(_) if path == "-" => return Ok((Box::new(io::stdin().lock()), 0)),
            Self::Paths(_) => {
                return Ok((Box::new(File::open(path)?), path.metadata()?.len() as usize));
            }
            Self::Folder(files) => files,
            Self::File(file) => std::slice::from_ref(file),
        };
        let (_, bytes) = files.iter().find(|file| path == file.0).ok_or(io::ErrorKind::NotFound)?;
        Ok((Box::new(*bytes), bytes.len()))
    }

    fn has(self, path: &Path) -> bool {
        if let Self::Paths(_) = self { path.exists() } else { self.open(path).is_ok() }
    }
}

/// How a file came to be read.
#[derive(Clone, Copy, PartialEq)]
enum Found {
    Alone,
    AmongOthers,
    InFolder,
}

type Take<'a> = &'a mut dyn FnMut(FileDrafts) -> Result<(), ReadError>;

struct Reader<'a> {
    location: Location<'a>,
    options: Arc<ReadOptions>,
    pattern: Option<Pattern>,
    take: Take<'a>,
    sidecars: HashSet<String>,
    /// The index of the path that is being read.
    path: usize,
    samples: usize,
    /// The first file that was left out since this was last cleared, and why.
    left_out: Option<(String, String)>,
}

/// Reads each file in turn, and gives its drafts to `take`.
pub(super) fn read(location: Location, options: &ReadOptions, take: Take) -> Result<(), ReadError> {
    options.validate()?;
    let pattern = options.pattern.as_deref().map(Pattern::new).transpose()?;
    let (options, sidecars) = (Arc::new(options.clone()), HashSet::default());
    let (path, samples, left_out) = (0, 0, None);
    let mut reader = Reader { location, options, pattern, take, sidecars, path, samples, left_out };
    match location {
        Location::Paths(paths) => reader.read_paths(paths),
        Location::Folder(files) => {
            reader.read_folder("bundled data", files.iter().map(|it| it.0.into()).collect())
        }
        Location::File((name, _)) => reader.read_file(name.as_ref(), Found::Alone),
    }
}

impl Reader<'_> {
    fn read_paths(&mut self, named: &[&Path]) -> Result<(), ReadError> {
        // A shell's `*` also names the sidecars, which are read with their captures.
        let paths = Vec::from_iter(named.iter().copied().filter(|path| !is_sidecar(path)));
        let labels = self.options.path_labels.as_deref().map(PathLabels::new).transpose()?;
        let refuse = |reason: &str| Err(ReadError::InvalidOption(reason.into()));
        let Some(first) = named.first().map(|it| shown(it)) else {
            return refuse("no file was named");
        };
        if paths.is_empty() {
            return refuse(&format!("{first} holds no samples: name the capture beside it"));
        } else if labels.is_some() && paths.contains(&Path::new("-")) {
            return refuse("standard input has no path for --path-labels; name the file");
        }
        let depth = labels.map_or(0, |pattern| pattern.depth());
        let found = if paths.len() > 1 { Found::AmongOthers } else { Found::Alone };
        for path in paths {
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
        Err(NoSamples(reason).in_file(folder))
    }

    fn read_file(&mut self, path: &Path, found: Found) -> Result<(), ReadError> {
        let name = if path == "-" { "standard input".into() } else { shown(path) };
        let parts = self.drafted(path, &name, |reader, bytes, size, mut file| {
            file.source.record.is_from_folder = found == Found::InFolder;
            parts::read(bytes, size, reader.pattern.as_ref(), &mut file, reader.samples)
                .or_else(|refusal| Ok(vec![reader.leave_out(file, found, refusal)?]))
        })?;
        for mut part in parts {
            self.samples += part.samples();
            let has_sidecar = path != "-" && !part.drafts.is_empty();
            let mut sidecar =
                if has_sidecar { self.read_sidecar(path, &mut part)? } else { vec![] };
            sidecar.retain(|read| self.sidecars.insert(read.name().into()));
            [part].into_iter().chain(sidecar).try_for_each(&mut self.take)?;
        }
        Ok(())
    }

    /// Opens a file, and gives what `read` makes of its bytes and their number, with their hash.
    fn drafted(
        &mut self,
        path: &Path,
        name: &str,
        read: impl FnOnce(&mut Self, &mut dyn Read, usize, FileDrafts) -> Result<Vec<FileDrafts>>,
    ) -> Result<Vec<FileDrafts>, ReadError> {
        let unreadable = |cause| Refusal::Io(cause).in_file(name);
        let (bytes, size) = self.location.open(path).map_err(unreadable)?;
        let mut bytes = Hashing { bytes, hash: self.options.hash.then(Sha256::new) };
        let file = FileDrafts { path: self.path, ..FileDrafts::new(name, self.options.clone()) };
        let mut parts =
            read(self, &mut bytes, size, file).map_err(|refusal| refusal.in_file(name))?;
        if let Some(mut hash) = bytes.hash {
            io::copy(&mut bytes.bytes, &mut hash).map_err(unreadable)?;
            let sha256 = format!("{:x}", hash.finalize());
            parts.iter_mut().for_each(|part| part.source.sha256 = Some(sha256.clone()));
        }
        Ok(parts)
    }

    /// `file` without its samples, where the other files can be read in spite of its `refusal`.
    fn leave_out(
        &mut self,
        mut file: FileDrafts,
        found: Found,
        refusal: Refusal,
    ) -> Result<FileDrafts> {
        let (in_folder, is_lenient) = (found == Found::InFolder, !self.options.strict);
        let extension = file.name().rsplit('.').next().unwrap_or_default().to_lowercase();
        let is_companion = in_folder && is_lenient && is_among(&extension, COMPANION_EXTENSIONS);
        let (reason, kind): (_, Option<RefusalKind>) = match refusal {
            _ if found == Found::Alone => return Err(refusal),
            NoSamples(reason) if in_folder => (reason, None),
            Ambiguous(reason) | Malformed(reason) if is_companion => (reason, None),
            // A launch that crashed may have printed half a row, or half a document.
            Malformed(reason) if is_lenient && self.options.pool => (reason, None),
            Malformed(reason) if is_lenient => (reason, Some(Malformed)),
            NoSamples(reason) => (reason, Some(NoSamples)),
            _ => return Err(refusal),
        };
        self.left_out.get_or_insert((file.name().into(), reason.clone()));
        // What the file says of its run still counts.
        (file.drafts, file.warnings, file.skipped) = Default::default();
        file.warn(WarningKind::SkippedFile, format!("left out: {reason}"));
        file.source.record.left_out = Some(reason);
        Ok(FileDrafts { refusal: kind, ..file })
    }

    /// Applies any `_meta.json` of the capture at `path`, and returns it as a file of its own.
    fn read_sidecar(
        &mut self,
        path: &Path,
        capture: &mut FileDrafts,
    ) -> Result<Vec<FileDrafts>, ReadError> {
        let own = path.with_file_name(key::stem(&path.to_string_lossy()) + sidecar::SUFFIX);
        let both = [&own, &path.with_file_name(sidecar::SUFFIX)];
        let Some(&path) = both.iter().find(|it| self.location.has(it)) else { return Ok(vec![]) };
        self.drafted(path, &shown(path), |_, bytes, _, mut file| {
            sidecar::apply(bytes, &mut file, *path == own, capture).map(|()| vec![file])
        })
    }
}

/// The files in `folder`, and in its folders down to `depth`, in order of their paths.
fn files_in(folder: &Path, depth: usize) -> Result<Vec<PathBuf>, ReadError> {
    let entries: io::Result<BTreeSet<_>> =
        fs::read_dir(folder).and_then(|all| all.map(|entry| Ok(entry?.path())).collect());
    let mut files = Vec::new();
    for path in entries.map_err(|cause| Refusal::Io(cause).in_file(&shown(folder)))? {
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

fn is_sidecar(path: &Path) -> bool {
    path.to_string_lossy().ends_with(sidecar::SUFFIX)
}

fn may_be_capture(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let name = gzip::without_suffix(&name);
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, "txt"));
    let is_known =
        [CAPTURE_EXTENSIONS, COMPANION_EXTENSIONS].iter().any(|it| is_among(extension, it));
    (is_known || name == "data.js")
        && !name.starts_with(['.', '~'])
        && !is_among(stem, "readme license licence makefile sha256sums")
        && !is_sidecar(path)
}

/// Hashes the bytes on their way through, since standard input can be read only once.
struct Hashing<'a> {
    bytes: Box<dyn Read + 'a>,
    hash: Option<Sha256>,
}

impl Read for Hashing<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.bytes.read(buffer)?;
        self.hash.iter_mut().for_each(|hash| hash.update(&buffer[..length]));
        Ok(length)
    }
}
