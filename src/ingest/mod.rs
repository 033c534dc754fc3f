//! Reads captures: tables, serial logs, frames, and other benchmark tools' raw samples.
//!
//! | stage | where |
//! |---|---|
//! | paths to files, and bytes to lines and cells | `files`, `source` |
//! | a format turns them into records | `recognise`, `formats`, `record` |
//! | a table's names and first rows give its schema | `schema` |
//! | the records of a file are gathered into drafts of series | `parts`, `builder` |
//! | series are settled, joined and named | `assemble` |
//!
//! Only the last stage knows how the series are to be grouped. The other files hold what all stages
//! share: what a name or a number means.

mod assemble;
mod builder;
mod error;
mod factor;
mod files;
pub(crate) mod formats;
mod groups;
mod headings;
mod instant;
pub(crate) mod key;
mod limits;
pub(crate) mod log_line;
mod meaning;
mod number;
mod options;
mod parts;
mod prelude;
mod recognise;
mod record;
pub(crate) mod schema;
mod sidecar;
mod source;
mod units;
mod variation;

use std::path::Path;
use std::sync::Arc;

use polars::prelude::DataFrame;

use self::assemble::Assembler;
pub(crate) use self::assemble::{Grouping, selection::select};
use self::builder::drafts::FileDrafts;
pub use self::error::ReadError;
pub(crate) use self::files::Location;
pub use self::options::{DecimalMark, ReadOptions};
pub use self::units::InputUnit;
use crate::model::Capture;

/// In one file, or in one capture that is no history.
pub(crate) const MOST_SERIES: usize = limits::SERIES.most as usize;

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
    read_paths(paths, options, Grouping::ByLabels)
}

/// As [`read`], for a table across `label`. A column of that name is a label
/// whatever it holds, and `file` is each file's name.
pub fn read_across(
    paths: &[impl AsRef<Path>],
    label: &str,
    options: &ReadOptions,
) -> Result<Capture, ReadError> {
    read_paths(paths, options, Grouping::Across(label))
}

/// As [`read_across`], for a history. The values of `label` become the
/// [points](crate::model::Sample::point) of one series, and files are pooled.
pub fn read_along(
    paths: &[impl AsRef<Path>],
    label: &str,
    options: &ReadOptions,
) -> Result<Capture, ReadError> {
    read_paths(paths, options, Grouping::Along(Some(label)))
}

pub(crate) fn read_paths(
    paths: &[impl AsRef<Path>],
    options: &ReadOptions,
    grouping: Grouping,
) -> Result<Capture, ReadError> {
    read_from(Location::Paths(&Vec::from_iter(paths.iter().map(AsRef::as_ref))), options, grouping)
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
    options.validate()?;
    let mut file = FileDrafts::new("data frame", Arc::new(options.clone()));
    parts::gather(&mut file, 0, |out| formats::frame::read_whole(frame, out))
        .map_err(|refusal| refusal.in_file(file.name()))?;
    Drafted { options: options.clone(), files: vec![file] }.assemble(Grouping::ByLabels)
}

/// Reads one file that is in memory. Its `name` appears in messages, and supplies what a file's
/// name would, such as a missing scheme.
pub fn from_bytes(name: &str, bytes: &[u8], options: &ReadOptions) -> Result<Capture, ReadError> {
    read_from(Location::File(&(name, bytes)), options, Grouping::ByLabels)
}

fn read_from(
    location: Location,
    options: &ReadOptions,
    grouping: Grouping,
) -> Result<Capture, ReadError> {
    let options = &grouping.named_in(options.clone());
    let mut assembler = Assembler::new(options, grouping)?;
    files::read(location, options, &mut |file| assembler.add(file))?;
    assembler.finish()
}

/// Files that were read once, for several groupings.
#[derive(Clone)]
pub(crate) struct Drafted {
    options: ReadOptions,
    files: Vec<FileDrafts>,
}

impl Drafted {
    /// `options` must name the label of each grouping to come, as [`Grouping::named_in`] does.
    pub fn read(location: Location, options: ReadOptions) -> Result<Self, ReadError> {
        let mut files = Vec::new();
        files::read(location, &options, &mut |file| {
            files.push(file);
            Ok(())
        })?;
        Ok(Self { options, files })
    }

    pub fn assemble(self, grouping: Grouping) -> Result<Capture, ReadError> {
        let mut assembler = Assembler::new(&self.options, grouping)?;
        self.files.into_iter().try_for_each(|file| assembler.add(file))?;
        assembler.finish()
    }
}
