//! Finds and opens the files that a path stands for, and hands each to its format.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use super::assemble::file::{FileContents, finish, review};
use super::assemble::path_labels::PathLabels;
use super::assemble::{PoolingKey, assemble, pooling_key};
use super::formats::records::pattern::Pattern;
use super::source::gzip;
use super::{Builder, ReadError, ReadOptions, Text, key, limits, recognise, sidecar};
use crate::model::{Capture, Series, Source, Warning, WarningKind, without_direction_marks};
use crate::schemes::spelling::is_among;

const CAPTURE_EXTENSIONS: &str = "csv tsv tab txt log json dat out cap bench parquet";
/// These often lie beside captures as copies or summaries, and so never stop a folder's reading.
const COMPANION_EXTENSIONS: &str = "gz jsonl ndjson xlsx";

/// Where files are: on disk, or in memory under their names.
#[derive(Clone, Copy)]
pub(super) enum Store<'a> {
    Disk,
    Memory(&'a [(&'a str, &'a [u8])]),
}

impl<'a> Store<'a> {
    fn open(self, path: &Path) -> io::Result<Box<dyn Read + 'a>> {
        match self {
            Self::Disk if path == "-" => Ok(Box::new(io::stdin().lock())),
            Self::Disk => Ok(Box::new(File::open(path)?)),
            Self::Memory(files) => match files.iter().find(|(name, _)| path == *name) {
                Some((_, bytes)) => Ok(Box::new(*bytes)),
                None => Err(io::ErrorKind::NotFound.into()),
            },
        }
    }

    fn size(self, path: &Path) -> Option<usize> {
        match self {
            Self::Disk => Some(fs::metadata(path).ok()?.len() as usize),
            Self::Memory(files) => Some(files.iter().find(|(name, _)| path == *name)?.1.len()),
        }
    }
}

/// How a file came to be read. Only one that was named must give samples.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Found {
    ByName,
    AmongOthers,
    InFolder,
}

/// Reads files one after another, and keeps what each gave.
pub(super) struct Reader<'a> {
    store: Store<'a>,
    options: &'a ReadOptions,
    path_labels: Option<PathLabels>,
    pattern: Option<Pattern>,
    files: Vec<FileContents>,
    sidecars: HashSet<String>,
    samples: usize,
    series: usize,
    /// The series that pooling would leave.
    pooled: HashSet<PoolingKey>,
    applied: HashSet<String>,
}

impl<'a> Reader<'a> {
    pub fn new(store: Store<'a>, options: &'a ReadOptions) -> Result<Self, ReadError> {
        options.validate()?;
        Ok(Self {
            store,
            options,
            path_labels: options.path_pattern().map(PathLabels::new).transpose()?,
            pattern: options.pattern.as_deref().map(Pattern::new).transpose()?,
            files: Vec::new(),
            sidecars: HashSet::new(),
            samples: 0,
            series: 0,
            pooled: HashSet::new(),
            applied: HashSet::new(),
        })
    }

    pub fn into_capture(self) -> Result<Capture, ReadError> {
        let first = self.files.first().map_or("", |first| &first.source.file);
        let others = if self.files.len() > 1 { " and the other files" } else { "" };
        self.options.require_applied(&self.applied, &format!("{first}{others}"))?;
        let path_labels = self.path_labels.map(|pattern| pattern.names).unwrap_or_default();
        assemble(self.files, &path_labels, self.options)
    }

    /// Reads files, folders on disk, and `-`. Where the files are the points of a history, one with
    /// no samples is a missing point.
    pub fn read_paths(&mut self, paths: &[&Path]) -> Result<(), ReadError> {
        let is_history = self.options.along.is_some() && paths.len() > 1;
        let found = if is_history { Found::AmongOthers } else { Found::ByName };
        paths.iter().try_for_each(|path| self.read_path(path, found))?;
        match self.files.first().filter(|_| self.samples == 0).map(|first| &first.source) {
            Some(Source { file, record, .. }) => Err(ReadError::NoSamples {
                file: file.clone(),
                reason: record.left_out.clone().unwrap_or_default(),
            }),
            None => Ok(()),
        }
    }

    fn read_path(&mut self, path: &Path, found: Found) -> Result<(), ReadError> {
        if path == "-" && self.path_labels.is_some() {
            let message = "standard input has no path for --path-labels; name the file";
            return Err(ReadError::InvalidOption(message.into()));
        } else if path == "-" || !path.is_dir() {
            return self.read_file(path, found);
        }
        let depth = self.path_labels.as_ref().map_or(0, PathLabels::depth);
        let mut files = files_in(path, depth)?;
        if self.options.is_projected() {
            // So that `v10` follows `v9`.
            let bare = |path: &PathBuf| path.with_extension("").to_string_lossy().into_owned();
            files.sort_by(|a, b| natord::compare(&bare(a), &bare(b)));
        }
        self.read_folder(&shown(path), &files)
    }

    /// Reads those of `paths` that may be captures. One that holds no samples is only a warning.
    pub fn read_folder(&mut self, folder: &str, paths: &[PathBuf]) -> Result<(), ReadError> {
        let before = self.files.len();
        for path in paths.iter().filter(|path| may_be_capture(path)) {
            self.read_file(path, Found::InFolder)?;
        }
        let read = &self.files[before..];
        if read.iter().any(|file| !file.series.is_empty()) {
            return Ok(());
        }
        let reason = match read.iter().find_map(|file| file.warnings.last()) {
            Some(why) => format!("no file in this folder holds samples; {why}"),
            None => "no capture files (.csv, .txt, .log, .json) directly in this folder".into(),
        };
        Err(ReadError::NoSamples { file: folder.into(), reason })
    }

    pub fn read_file(&mut self, path: &Path, found: Found) -> Result<(), ReadError> {
        let file = if path == "-" { "standard input".into() } else { shown(path) };
        let (mut bytes, size) = (self.open(path, &file)?, self.store.size(path).unwrap_or(0));
        let is_companion =
            is_among(&extension(&file), COMPANION_EXTENSIONS) && !self.options.strict;
        let (in_folder, is_alone) = (found == Found::InFolder, found == Found::ByName);
        // A launch that crashed may have printed half a row, or half a document.
        let is_one_run = !is_alone && self.options.pools() && !self.options.strict;
        let mut builder = self.builder(&file);
        let read = recognise::read(&mut bytes, size, self.pattern.as_ref(), &mut builder);
        let read = read.and_then(|sheets| {
            sheets.map_or_else(|| review(&mut builder).map(|()| None), |it| Ok(Some(it)))
        });
        let builders = match read {
            Ok(sheets) => sheets.unwrap_or_else(|| vec![builder]),
            Err(ReadError::NoSamples { reason, .. }) if !is_alone => {
                vec![builder.left_out(&reason)]
            }
            Err(ReadError::Malformed { reason, .. }) if is_one_run => {
                vec![builder.left_out(&reason)]
            }
            Err(ReadError::Ambiguous { reason, .. } | ReadError::Malformed { reason, .. })
                if in_folder && is_companion =>
            {
                vec![builder.left_out(&reason)]
            }
            Err(error) => return Err(error),
        };
        let sha256 = bytes.digest(&file)?;
        for mut builder in builders {
            builder.source.sha256.clone_from(&sha256);
            builder.source.record.is_from_folder = in_folder;
            let has_sidecar = path != "-" && !builder.drafts.is_empty();
            let sidecar = if has_sidecar { self.read_sidecar(path, &mut builder)? } else { None };
            self.keep(builder)?;
            self.files
                .extend(sidecar.filter(|read| self.sidecars.insert(read.source.file.clone())));
        }
        Ok(())
    }

    pub fn builder(&self, file: &str) -> Builder<'a> {
        Builder::new(file, self.samples, self.options)
    }

    /// Keeps what a file gave.
    pub fn keep(&mut self, builder: Builder) -> Result<(), ReadError> {
        let mut contents = finish(builder, self.path_labels.as_ref())?;
        self.applied.extend(contents.applied.drain());
        self.samples += contents.series.iter().map(|series| series.values.len()).sum::<usize>();
        self.series += contents.series.len();
        self.pooled.extend(contents.series.iter().map(pooling_key));
        limits::SERIES.check(self.pooled.len(), &contents.source.file)?;
        let is_unpooled =
            |first: &Series| first.sample(0).point.is_none() && contents.replicate.is_none();
        if !self.options.pools() && contents.series.first().is_some_and(is_unpooled) {
            limits::UNPOOLED_SERIES.check(self.series, &contents.source.file)?;
        }
        self.files.push(contents);
        Ok(())
    }

    fn open(&self, path: &Path, file: &str) -> Result<Hashing<'a>, ReadError> {
        let bytes = self.store.open(path);
        let bytes = bytes.map_err(|cause| ReadError::Io { file: file.into(), cause })?;
        Ok(Hashing { bytes, hash: self.options.hash.then(Sha256::new) })
    }

    /// Applies the `_meta.json` of `capture`, and returns it as a source.
    fn read_sidecar(
        &self,
        capture: &Path,
        builder: &mut Builder,
    ) -> Result<Option<FileContents>, ReadError> {
        let own = capture.with_file_name(key::stem(&capture.to_string_lossy()) + sidecar::SUFFIX);
        let shared = capture.with_file_name(sidecar::SUFFIX);
        let found = [&own, &shared].into_iter().find(|path| self.store.size(path).is_some());
        let Some(path) = found else { return Ok(None) };
        let file = shown(path);
        let mut bytes = self.open(path, &file)?;
        let json = Text::new(&file, &mut bytes, self.options)?.whole()?;
        let mut warnings = Vec::new();
        if let Err(error) = sidecar::apply(&file, &json, *path == own, builder) {
            let reason = format!("not a valid JSON object ({error}); repair or remove it");
            if self.options.strict {
                return Err(ReadError::Malformed { file, reason });
            }
            let warning = Warning::new(WarningKind::SkippedFile, format!("left out: {reason}"));
            warnings.push(warning.in_file(&file));
            builder.source.record.unreadable_sidecar = Some(file.clone());
        }
        let source = Source { sha256: bytes.digest(&file)?, file, ..Source::default() };
        Ok(Some(FileContents { source, warnings, ..FileContents::default() }))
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
pub(super) fn shown(path: &Path) -> String {
    without_direction_marks(&path.to_string_lossy())
}

fn extension(file: &str) -> String {
    Path::new(file).extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub(super) fn is_sidecar(path: &Path) -> bool {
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
