//! Reads captures: tables, serial logs, frames, and other benchmark tools' raw samples.
//!
//! | step | files |
//! |---|---|
//! | a path to lines of text | `files`, `gzip`, `text`, `clean` |
//! | lines to samples | `table`, or one of `formats`; each hands them to a `builder` |
//! | what only the whole file shows | `titles`, `screening`, `lone_rows`; `finish` names the series |
//! | files to one capture | `copies`, `selection`, `assemble` |

mod assemble;
mod builder;
mod clean;
mod copies;
mod error;
mod files;
mod finish;
pub(crate) mod formats;
mod gzip;
mod instant;
pub(crate) mod key;
mod limits;
pub(crate) mod log_line;
mod lone_rows;
mod meaning;
mod number;
mod numbering;
mod options;
mod path_labels;
mod scale;
mod screening;
mod selection;
mod sidecar;
mod table;
#[cfg(test)]
mod tests;
mod text;
mod text_lines;
mod timeline;
mod title_forms;
mod titles;
mod units;

use std::path::{Path, PathBuf};

use polars::prelude::DataFrame;

pub use self::error::ReadError;
use self::files::{Reader, Store};
pub use self::options::{DecimalMark, ReadOptions};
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
        finish::require_samples(&mut builder)?;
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
