//! The user's cache folder: the `firmware/` files that are built into the program, and what was
//! compiled before. Each entry is named by a hash of all that it depends on, and never changes.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{env, fs};

use anyhow::{Context, Result};
use include_dir::{Dir, include_dir};
use sha2::{Digest, Sha256};

static FIRMWARE: [(&str, Dir); 8] = [
    ("baselines", include_dir!("$CARGO_MANIFEST_DIR/firmware/baselines")),
    ("boards", include_dir!("$CARGO_MANIFEST_DIR/firmware/boards")),
    ("image", include_dir!("$CARGO_MANIFEST_DIR/firmware/image")),
    ("implementations", include_dir!("$CARGO_MANIFEST_DIR/firmware/implementations")),
    ("portable", include_dir!("$CARGO_MANIFEST_DIR/firmware/portable")),
    ("runtime", include_dir!("$CARGO_MANIFEST_DIR/firmware/runtime")),
    ("suite", include_dir!("$CARGO_MANIFEST_DIR/firmware/suite")),
    ("supplied", include_dir!("$CARGO_MANIFEST_DIR/firmware/supplied")),
];

/// The kind of entry that piles up as code is edited. That of a Rust crate is cargo's to update.
pub(super) const OBJECTS: &str = "objects";
const OBJECT_LIFETIME: Duration = Duration::from_secs(30 * 24 * 60 * 60);

pub(super) fn root() -> Result<PathBuf> {
    let named = |variable| env::var_os(variable).map(PathBuf::from).filter(|it| it.is_absolute());
    let caches = named("XDG_CACHE_HOME").or_else(|| Some(env::home_dir()?.join(".cache")));
    Ok(caches.context("there is no home folder: set XDG_CACHE_HOME")?.join("pqstat"))
}

pub(super) fn key(parts: impl IntoIterator<Item: AsRef<[u8]>>) -> String {
    let mut hash = Sha256::new();
    for part in parts {
        hash.update(part.as_ref().len().to_le_bytes());
        hash.update(part);
    }
    format!("{:x}", hash.finalize())[..32].into()
}

/// The folder of an entry. If it is new, `fill` writes its files, and it appears whole or not at all.
pub(super) fn entry(
    kind: &str,
    key: &str,
    fill: impl FnOnce(&Path) -> Result<()>,
) -> Result<PathBuf> {
    let shelf = root()?.join(kind);
    let folder = shelf.join(key);
    if folder.is_dir() {
        return Ok(folder);
    }
    let unwritable = || {
        format!(
            "cannot write to {}: set XDG_CACHE_HOME to a folder that allows it",
            shelf.display()
        )
    };
    fs::create_dir_all(&shelf).with_context(unwritable)?;
    let draft = tempfile::tempdir_in(&shelf).with_context(unwritable)?;
    fill(draft.path())?;
    match fs::rename(draft.path(), &folder) {
        // Another run was quicker.
        Err(_) if folder.is_dir() => {}
        renamed => renamed.with_context(unwritable)?,
    }
    Ok(folder)
}

/// Errors are ignored, since an entry that stays only takes disk space.
pub(super) fn remove_old_objects() {
    let Some(entries) = root().ok().and_then(|root| fs::read_dir(root.join(OBJECTS)).ok()) else {
        return;
    };
    for entry in entries.flatten() {
        let made = entry.metadata().and_then(|metadata| metadata.modified());
        if made.is_ok_and(|made| made + OBJECT_LIFETIME < SystemTime::now()) {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}

/// The unpacked copy of `firmware/`. A file `NAME.in` is there as `NAME`, because cargo does not
/// package a folder that has a Cargo.toml.
pub(super) fn firmware() -> Result<PathBuf> {
    let mut files = Vec::new();
    let mut folders = Vec::from_iter(FIRMWARE.iter().map(|(name, folder)| (*name, folder)));
    while let Some((top, folder)) = folders.pop() {
        folders.extend(folder.dirs().map(|below| (top, below)));
        for file in folder.files() {
            let path = format!("{top}/{}", file.path().display());
            files.push((path.trim_end_matches(".in").to_owned(), file.contents()));
        }
    }
    let key = key(files.iter().flat_map(|(path, bytes)| [path.as_bytes(), bytes]));
    entry("firmware", &key, |root| {
        files.iter().try_for_each(|(path, bytes)| {
            let path = root.join(path);
            fs::create_dir_all(path.parent().unwrap_or(root))?;
            Ok(fs::write(path, bytes)?)
        })
    })
}
