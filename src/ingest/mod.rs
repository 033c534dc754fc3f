//! Reads captures: tables, serial logs, frames, and other benchmark tools' raw samples.
//!
//! | stage | where |
//! |---|---|
//! | paths to files, and bytes to lines and cells | `files`, `source` |
//! | a format turns them into records | `recognise`, `formats` |
//! | a table's names and first rows give its schema | `schema` |
//! | the records of a file are gathered | `builder` |
//! | series are settled, joined and named | `assemble` |
//!
//! The other files hold what all stages share: what a name or a number means.

mod assemble;
mod builder;
mod error;
mod files;
pub(crate) mod formats;
mod headings;
mod instant;
pub(crate) mod key;
mod limits;
pub(crate) mod log_line;
mod meaning;
mod number;
mod options;
mod recognise;
pub(crate) mod schema;
mod sidecar;
mod source;
#[cfg(test)]
mod tests;
mod units;
mod variation;

use std::path::{Path, PathBuf};

use polars::prelude::DataFrame;

use self::builder::text_lines::TextRole;
use self::builder::{Builder, NO_LINE, Reading};
pub use self::error::ReadError;
use self::error::{excerpt, listed, shell_word};
use self::files::{Reader, Store};
use self::key::{Key, Shown};
use self::meaning::{Meaning, meaning};
pub use self::options::{DecimalMark, ReadOptions};
use self::source::clean;
use self::source::text::{Line, Text, has_line, lines};
pub use self::units::InputUnit;
use crate::model::Capture;

/// Reads files, folders, and standard input as `-`, into one capture.
///
/// ```
/// use pqstat::ingest::{self, ReadOptions};
///
/// let file = tempfile::NamedTempFile::new()?;
/// std::fs::write(&file, "scheme,operation,time_ms\nML-KEM-512,keygen,9.935\n")?;
///
/// let capture = ingest::read(&[file.path()], &ReadOptions::default())?;
/// assert_eq!(capture.series()[0].name(), "ML-KEM-512 keygen");
/// assert_eq!(capture.series()[0].values(), [9935.0]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn read(paths: &[impl AsRef<Path>], options: &ReadOptions) -> Result<Capture, ReadError> {
    // A shell's `*` also names the sidecars, which are read with their captures.
    let paths: Vec<&Path> = paths.iter().map(AsRef::as_ref).collect();
    let captures: Vec<&Path> =
        paths.iter().copied().filter(|path| !files::is_sidecar(path)).collect();
    if captures.is_empty() {
        return Err(ReadError::InvalidOption(match paths.first() {
            Some(path) => {
                format!("{} holds no samples: name the capture beside it", files::shown(path))
            }
            None => "no file was named".into(),
        }));
    }
    read_with(Store::Disk, options, |reader| reader.read_paths(&captures))
}

/// Reads a table that is already in memory. Its columns are understood as a file's would be.
///
/// ```
/// use pqstat::polars::df;
/// use pqstat::ingest::{self, ReadOptions};
///
/// let frame = df!("operation" => ["sign", "sign"], "time_ms" => [70.5, 99.25])?;
/// let capture = ingest::from_dataframe(&frame, &ReadOptions::default())?;
/// assert_eq!(capture.series()[0].values(), [70_500.0, 99_250.0]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn from_dataframe(frame: &DataFrame, options: &ReadOptions) -> Result<Capture, ReadError> {
    read_with(Store::Memory(&[]), options, |reader| {
        let mut builder = reader.builder("data frame");
        let slice = |start, length| Ok(frame.slice(start as i64, length));
        formats::frame::read(frame.height(), slice, &mut builder)?;
        assemble::file::review(&mut builder)?;
        reader.keep(builder)
    })
}

/// Reads one file that is in memory.
pub(crate) fn read_bytes(
    name: &str,
    bytes: Vec<u8>,
    options: &ReadOptions,
) -> Result<Capture, ReadError> {
    read_with(Store::Memory(&[(name, &bytes)]), options, |reader| {
        reader.read_file(name.as_ref(), files::Found::ByName)
    })
}

/// Reads named files in memory as one folder.
pub(crate) fn read_embedded(
    files: &[(&str, &[u8])],
    options: &ReadOptions,
) -> Result<Capture, ReadError> {
    let paths: Vec<PathBuf> = files.iter().map(|(name, _)| name.into()).collect();
    read_with(Store::Memory(files), options, |reader| reader.read_folder("bundled data", &paths))
}

fn read_with(
    store: Store,
    options: &ReadOptions,
    read: impl FnOnce(&mut Reader) -> Result<(), ReadError>,
) -> Result<Capture, ReadError> {
    let mut reader = Reader::new(store, options)?;
    read(&mut reader)?;
    reader.into_capture()
}
