//! Writes output where its path leads, so that no file is ever left half-written.
//!
//! A regular file is written beside its place and then renamed into it. A symbolic link, a pipe or
//! a device is written through, and stays what it was.

use std::fs::{self, File, OpenOptions, Permissions};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;

/// Linux follows no longer chain of symbolic links.
const MOST_LINKS: usize = 40;

/// What output to a path goes into.
pub(super) enum Destination {
    /// A regular file, past any links. It has permissions if it exists.
    File(PathBuf, Option<Permissions>),
    /// A pipe, a device, or a descriptor that is already open, such as `/dev/stdout`.
    Stream,
}

impl Destination {
    /// Fails on a file that is read-only, or that this user may not write to.
    pub fn of(path: &Path) -> io::Result<Self> {
        let mut path = path.to_owned();
        for _ in 0..MOST_LINKS {
            let folder = folder_of(&path).canonicalize()?;
            if folder == Path::new("/dev/fd") || folder.starts_with("/proc") {
                return Ok(Self::Stream);
            }
            match fs::symlink_metadata(&path) {
                Err(error) if error.kind() == ErrorKind::NotFound => {
                    return Ok(Self::File(path, None));
                }
                Err(error) => return Err(error),
                Ok(found) if found.is_symlink() => path = folder.join(fs::read_link(&path)?),
                Ok(found) if !found.is_file() => return Ok(Self::Stream),
                Ok(found) if found.permissions().readonly() => {
                    return Err(io::Error::new(ErrorKind::PermissionDenied, "it is read-only"));
                }
                Ok(found) => {
                    // A rename would need only the folder's permission.
                    OpenOptions::new().write(true).open(&path)?;
                    return Ok(Self::File(path, Some(found.permissions())));
                }
            }
        }
        Err(io::Error::other("its symbolic links go round in a circle"))
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Refuses to go on where writing `path` would replace a file, unless `force` allows that.
pub(super) fn refuse_to_replace(path: &Path, force: bool) -> anyhow::Result<()> {
    let destination = Destination::of(path).with_context(|| cannot_write(path))?;
    anyhow::ensure!(
        force || !matches!(destination, Destination::File(_, Some(_))),
        "{} exists; choose another --out, or replace it with --force",
        path.display()
    );
    Ok(())
}

/// The same, before long work whose result would be lost: it also tests that the folder is writable.
pub(super) fn check_writable(path: &Path, force: bool) -> anyhow::Result<()> {
    anyhow::ensure!(!path.is_dir(), "{} is a folder; give a file's name", path.display());
    refuse_to_replace(path, force)?;
    let try_out = || match Destination::of(path)? {
        Destination::File(path, _) => tempfile::tempfile_in(folder_of(&path)).map(drop),
        Destination::Stream => Ok(()),
    };
    try_out().with_context(|| cannot_write(path))
}

pub(super) fn write(path: &Path, bytes: &[u8]) -> anyhow::Result<()> {
    write_with(path, |out| out.write_all(bytes))
}

pub(super) fn write_with(
    path: &Path,
    fill: impl FnOnce(&mut File) -> io::Result<()>,
) -> anyhow::Result<()> {
    let write = || match Destination::of(path)? {
        Destination::Stream => match fill(&mut OpenOptions::new().append(true).open(path)?) {
            // A reader that has seen enough, such as `head`, is no error.
            Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
            written => written,
        },
        Destination::File(path, permissions) => {
            // Created plainly, so that it gets the usual permissions and not a temporary file's.
            let mut file = tempfile::Builder::new()
                .prefix(".pqstat-")
                .make_in(folder_of(&path), |path| File::create_new(path))?;
            if let Some(permissions) = permissions {
                file.as_file().set_permissions(permissions)?;
            }
            fill(file.as_file_mut())?;
            file.persist(&path).map(drop).map_err(|failure| failure.error)
        }
    };
    write().with_context(|| cannot_write(path))
}

/// Lets whoever may read a regular file run it too.
pub(super) fn allow_execution(path: &Path) -> anyhow::Result<()> {
    #[cfg(unix)]
    if let Destination::File(path, Some(permissions)) = Destination::of(path)? {
        use std::os::unix::fs::PermissionsExt;
        let mode = permissions.mode();
        fs::set_permissions(path, Permissions::from_mode(mode | (mode & 0o444) >> 2))?;
    }
    Ok(())
}

pub(super) fn cannot_write(path: &Path) -> String {
    format!(
        "cannot write {}; check that its folder exists, and that both may be written to",
        path.display()
    )
}
