//! Replaces a report on disk: all of it or none, and touching no file that a report did not write.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, ensure};

use super::interrupt;
use crate::report::{PAGE, RESULTS};

pub(super) fn replace_report(out: &Path, files: &BTreeMap<String, Vec<u8>>) -> anyhow::Result<()> {
    let earlier = earlier_files(out);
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
    // So that no signal lands between two renames.
    swap_in(out, files, interrupt::defer()?).with_context(|| {
        format!("cannot write the report to {}; any earlier one is unchanged", out.display())
    })?;
    for stale in earlier
        .iter()
        .filter(|name| !files.contains_key(*name))
        .map(|name| out.join(name))
        .filter(|path| path.is_file())
    {
        fs::remove_file(&stale).with_context(|| {
            format!("the report is written, but the outdated {} cannot be removed", stale.display())
        })?;
    }
    Ok(())
}

/// What the report already in `out` wrote. Only names that a report could have are believed.
fn earlier_files(out: &Path) -> BTreeSet<String> {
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
    let listing = fs::read(out.join(RESULTS))
        .ok()
        .and_then(|json| serde_json::from_slice::<Listing>(&json).ok());
    listing.into_iter().flat_map(|listing| listing.files).filter(could_be_ours).collect()
}

struct Swap {
    staged: PathBuf,
    target: PathBuf,
    backup: Option<PathBuf>,
}

fn swap_in(
    out: &Path,
    files: &BTreeMap<String, Vec<u8>>,
    interrupted: &AtomicBool,
) -> anyhow::Result<()> {
    fs::create_dir_all(out)?;
    let staging = tempfile::Builder::new().prefix(".pqstat-").tempdir_in(out)?;
    let mut swaps = Vec::new();
    for (index, (name, bytes)) in files.iter().enumerate() {
        let (staged, target) = (staging.path().join(index.to_string()), out.join(name));
        fs::create_dir_all(target.parent().unwrap_or(out))?;
        fs::write(&staged, bytes)?;
        let backup = target.exists().then(|| staged.with_extension("old"));
        if let Some(backup) = &backup {
            fs::hard_link(&target, backup).or_else(|_| fs::copy(&target, backup).map(drop))?;
        }
        swaps.push(Swap { staged, target, backup });
    }
    ensure!(!interrupted.load(Ordering::SeqCst), "interrupted");
    // The listing goes first, so that even after a power cut the next run knows its own files.
    swaps.sort_by_key(|swap| !swap.target.ends_with(RESULTS));
    rename_all(&swaps)
}

/// Where one rename fails, those before it are undone.
fn rename_all(swaps: &[Swap]) -> anyhow::Result<()> {
    for (done, swap) in swaps.iter().enumerate() {
        if let Err(error) = fs::rename(&swap.staged, &swap.target) {
            for Swap { target, backup, .. } in &swaps[..done] {
                backup
                    .as_ref()
                    .map_or_else(|| fs::remove_file(target), |backup| fs::rename(backup, target))?;
            }
            return Err(error.into());
        }
    }
    Ok(())
}

#[test]
fn a_failed_rename_puts_the_earlier_report_back() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    for (name, text) in [("page", "old"), ("page.old", "old"), ("1", "new"), ("2", "new")] {
        fs::write(path(name), text).unwrap();
    }
    let swaps = [("1", "page", Some("page.old")), ("2", "added", None), ("lost", "last", None)]
        .map(|(staged, target, backup)| Swap {
            staged: path(staged),
            target: path(target),
            backup: backup.map(path),
        });
    assert!(rename_all(&swaps).is_err());
    assert_eq!(fs::read_to_string(path("page")).unwrap(), "old");
    assert!(!path("added").exists());
}
