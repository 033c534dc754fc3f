//! The file to which a capture is written as it arrives.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};

/// Unbuffered, so that a crash loses nothing. An existing file is not replaced until the first byte
/// arrives.
pub(crate) struct LogFile {
    file: File,
    path: PathBuf,
    is_new: bool,
    is_started: bool,
}

impl LogFile {
    pub fn create(path: &Path, may_replace: bool) -> io::Result<Self> {
        let (file, is_new) = match File::create_new(path) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                let found = fs::metadata(path).ok();
                if found.as_ref().is_some_and(|found| found.is_file() && !may_replace) {
                    return Err(error);
                } else if found.is_some_and(|found| found.permissions().readonly()) {
                    return Err(io::ErrorKind::PermissionDenied.into());
                }
                (OpenOptions::new().write(true).create(true).truncate(false).open(path)?, false)
            }
            created => (created?, true),
        };
        Ok(Self { file, path: path.to_owned(), is_new, is_started: false })
    }

    pub fn is_started(&self) -> bool {
        self.is_started
    }

    pub(super) fn append(&mut self, bytes: &[u8]) -> io::Result<()> {
        if self.is_started { self.file.write_all(bytes) } else { self.replace(bytes) }
    }

    pub(super) fn replace(&mut self, bytes: &[u8]) -> io::Result<()> {
        // A pipe or a device cannot be truncated.
        if self.file.metadata()?.is_file() {
            self.file.set_len(0)?;
            self.file.rewind()?;
        }
        self.is_started = true;
        self.file.write_all(bytes)
    }
}

impl Drop for LogFile {
    fn drop(&mut self) {
        if self.is_new && !self.is_started {
            let _ = fs::remove_file(&self.path);
        }
    }
}
