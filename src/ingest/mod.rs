//! Reads captures: tables, serial logs, and other benchmark tools' raw samples.
//!
//! `files` opens a path and picks its format, `table` or one of `tools`. The format hands samples
//! to a `collector`, `finish` names them, and `assemble` joins the files into one capture.

mod assemble;
mod clean;
mod collector;

mod copies;
mod error;
mod files;
mod finish;
pub(crate) mod frame;
mod limits;
pub(crate) mod log_line;
mod meaning;
mod naming;
mod number;
mod numbering;
mod options;
mod selection;
mod sidecar;
mod strays;
mod table;
#[cfg(test)]
mod tests;
mod text;
mod tools;
mod units;

use std::path::{Path, PathBuf};

use polars::prelude::{CsvWriter, DataFrame, SerWriter};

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
                format!("{} holds no samples: name the capture beside it", path.display())
            }
            None => "no file was named".into(),
        }));
    }
    read_with(Store::Disk, options, |reader| {
        captures.iter().try_for_each(|path| reader.read_path(path))
    })
}

/// Reads a table that is already in memory. Its columns are understood as a file's would be.
///
/// ```
/// use polars::df;
/// use pqstat::ingest::{self, ReadOptions};
///
/// let frame = df!("operation" => ["sign", "sign"], "time_ms" => [70.5, 99.25])?;
/// let capture = ingest::from_dataframe(&frame, &ReadOptions::default())?;
/// assert_eq!(capture.series()[0].values(), [70_500.0, 99_250.0]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn from_dataframe(frame: &DataFrame, options: &ReadOptions) -> Result<Capture, ReadError> {
    const NAME: &str = "data frame";
    // Going through CSV keeps one set of rules for columns and bad rows. Floats survive exactly.
    let mut csv = Vec::new();
    CsvWriter::new(&mut csv)
        .finish(&mut frame.clone())
        .map_err(|error| ReadError::Malformed { file: NAME.into(), reason: error.to_string() })?;
    let decimal = options.decimal.or(Some(DecimalMark::Point));
    let options = ReadOptions { decimal, encoding: None, ..options.clone() };
    read_with(Store::Memory(&[(NAME, &csv)]), &options, |reader| {
        reader.read_file(NAME.as_ref(), false)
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
    if let Some(mhz) = options.clock_mhz.filter(|mhz| !(1e-6..1e6).contains(mhz)) {
        let message =
            format!("--clock-mhz {mhz} is out of range: give the clock in MHz, such as 125");
        return Err(ReadError::InvalidOption(message));
    }
    let mut reader = Reader::new(store, options);
    read(&mut reader)?;
    assemble::assemble(reader.files, options)
}
