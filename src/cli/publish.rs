//! Replaces a report on disk: all of it or none, one run at a time, and touching no file that a
//! report did not write.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, bail, ensure};

use super::files::Destination;
use super::interrupt;
use crate::report::{PAGE, RESULTS};

/// How a staging folder's name starts. It holds each new file as `N`, and what that replaces as
/// `N.old`.
const STAGING: &str = ".pqstat-";
/// The listing is the first file to be replaced.
const REPLACED_LISTING: &str = "0.old";

/// `on_wait` is called before waiting for another report into `out`.
pub(super) fn replace_report(
    out: &Path,
    files: &BTreeMap<String, Vec<u8>>,
    on_wait: impl FnOnce(),
) -> anyhow::Result<()> {
    let unwritten =
        || format!("cannot write the report to {}; any earlier one is unchanged", out.display());
    let _lock = lock(out, on_wait).with_context(unwritten)?;
    // No other run is staging now, so these were killed, perhaps between two renames. Files of the
    // reports that they were replacing may then be left.
    let abandoned = staging_folders(out).with_context(unwritten)?;
    let listings = abandoned.iter().map(|folder| folder.join(REPLACED_LISTING));
    let earlier: BTreeSet<_> =
        listings.chain([out.join(RESULTS)]).flat_map(|listing| listed_files(&listing)).collect();
    for (name, bytes) in files {
        let path = out.join(name);
        let is_ours = earlier.contains(name) && !path.is_dir()
            || fs::read(&path).is_ok_and(|found| &found == bytes);
        ensure!(
            is_ours || path.symlink_metadata().is_err(),
            "{} is in the way, and no report's {RESULTS} lists it; move it, or choose another \
             --out",
            path.display()
        );
    }
    let outdated = earlier.iter().filter(|name| !files.contains_key(*name));
    let outdated = outdated.filter(|name| out.join(name).is_file()).map(|name| (name, None));
    let changes = files.iter().map(|(name, bytes)| (name, Some(bytes.as_slice()))).chain(outdated);
    // So that no signal lands between two renames.
    swap_in(out, changes.collect(), interrupt::defer()?).with_context(unwritten)?;
    abandoned.iter().try_for_each(|folder| {
        fs::remove_dir_all(folder).with_context(|| {
            format!(
                "the report is written, but the leftover {} cannot be removed",
                folder.display()
            )
        })
    })
}

/// Makes `out`, and keeps other reports from it until the file is closed or this process dies.
fn lock(out: &Path, on_wait: impl FnOnce()) -> io::Result<File> {
    fs::create_dir_all(out)?;
    // Only Unix can lock the folder itself, which leaves no file in it.
    let file = if cfg!(unix) { File::open(out) } else { File::create(out.join(".pqstat.lock")) }?;
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => {
            on_wait();
            file.lock()?;
        }
        outcome => outcome?,
    }
    Ok(file)
}

/// A folder with anything else in it is the user's, whatever its name.
fn staging_folders(out: &Path) -> io::Result<Vec<PathBuf>> {
    let is_staged = |entry: fs::DirEntry| {
        let name = entry.file_name().to_string_lossy().into_owned();
        name.trim_end_matches(".old").parse::<usize>().is_ok() && !entry.path().is_dir()
    };
    let is_staging = |entry: &fs::DirEntry| {
        entry.file_name().to_string_lossy().starts_with(STAGING)
            && entry.file_type().is_ok_and(|kind| kind.is_dir())
            && fs::read_dir(entry.path())
                .is_ok_and(|mut all| all.all(|one| one.is_ok_and(is_staged)))
    };
    Ok(fs::read_dir(out)?.flatten().filter(is_staging).map(|entry| entry.path()).collect())
}

/// What the report with this listing wrote. A name that no report could have is ignored.
fn listed_files(listing: &Path) -> BTreeSet<String> {
    #[derive(serde::Deserialize)]
    struct Listing {
        files: Vec<String>,
    }
    let is_plain = |name: &str| {
        !name.starts_with('.')
            && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    let could_be_ours = |name: &String| match name.split_once('/') {
        Some((folder, file)) => ["tables", "plots"].contains(&folder) && is_plain(file),
        None => [PAGE, RESULTS].contains(&name.as_str()),
    };
    let listing =
        fs::read(listing).ok().and_then(|json| serde_json::from_slice::<Listing>(&json).ok());
    listing.into_iter().flat_map(|listing| listing.files).filter(could_be_ours).collect()
}

struct Swap {
    /// `None` removes the target.
    staged: Option<PathBuf>,
    target: PathBuf,
    backup: Option<PathBuf>,
}

/// `changes` are the names of files, each with its new bytes, or with none if it is to go.
fn swap_in(
    out: &Path,
    mut changes: Vec<(&String, Option<&[u8]>)>,
    interrupted: &AtomicBool,
) -> anyhow::Result<()> {
    // The listing goes first, so that even after a power cut the next run knows its own files.
    changes.sort_by_key(|(name, _)| *name != RESULTS);
    let staging = tempfile::Builder::new().prefix(STAGING).tempdir_in(out)?;
    let mut swaps = Vec::new();
    for (index, (name, bytes)) in changes.into_iter().enumerate() {
        let (staged, target) = (staging.path().join(index.to_string()), out.join(name));
        fs::create_dir_all(target.parent().unwrap_or(out))?;
        let (target, permissions) = match bytes {
            // An outdated link is removed, and not the file that it leads to.
            None => (target, None),
            Some(_) => match Destination::of(&target).with_context(|| name.clone())? {
                Destination::File(target, permissions) => (target, permissions),
                Destination::Stream => bail!("{name} is not a regular file"),
            },
        };
        let backup = target.exists().then(|| staged.with_extension("old"));
        if let Some(backup) = &backup {
            fs::hard_link(&target, backup).or_else(|_| fs::copy(&target, backup).map(drop))?;
        }
        let staged = bytes.map(|bytes| fs::write(&staged, bytes).map(|()| staged)).transpose()?;
        if let Some((staged, permissions)) = staged.as_ref().zip(permissions) {
            fs::set_permissions(staged, permissions)?;
        }
        swaps.push(Swap { staged, target, backup });
    }
    ensure!(!interrupted.load(Ordering::SeqCst), "interrupted");
    Ok(rename_all(&swaps)?)
}

/// Where one rename fails, those before it are undone.
fn rename_all(swaps: &[Swap]) -> io::Result<()> {
    let put = |source: &Option<PathBuf>, target: &Path| match source {
        Some(source) => fs::rename(source, target),
        None => fs::remove_file(target),
    };
    for (done, swap) in swaps.iter().enumerate() {
        if let Err(error) = put(&swap.staged, &swap.target) {
            swaps[..done].iter().rev().try_for_each(|swap| put(&swap.backup, &swap.target))?;
            return Err(error);
        }
    }
    Ok(())
}

#[test]
fn a_failed_rename_puts_the_earlier_report_back() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    for name in ["page", "1.old", "outdated", "3.old"] {
        fs::write(path(name), "old").unwrap();
    }
    for name in ["1", "2"] {
        fs::write(path(name), "new").unwrap();
    }
    let swaps = [
        (Some("1"), "page", Some("1.old")),
        (Some("2"), "added", None),
        (None, "outdated", Some("3.old")),
        (Some("lost"), "last", None),
    ]
    .map(|(staged, target, backup)| Swap {
        staged: staged.map(path),
        target: path(target),
        backup: backup.map(path),
    });
    assert!(rename_all(&swaps).is_err());
    for name in ["page", "outdated"] {
        assert_eq!(fs::read_to_string(path(name)).unwrap(), "old");
    }
    assert!(!path("added").exists());
}
