//! Finds third-party C inside the registry packages that a folder's Cargo.lock pins.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Deserialize;

use super::{cache, tools};

#[derive(Clone, Debug, Deserialize, PartialEq)]
pub(super) struct Package {
    pub name: String,
    pub version: String,
    manifest_path: PathBuf,
}

#[derive(Deserialize)]
struct CargoMetadata {
    packages: Vec<Package>,
}

impl Package {
    pub fn join(&self, inside: &str) -> PathBuf {
        self.manifest_path.with_file_name(inside)
    }
}

/// cargo is asked once, and downloads the package if need be. Nothing of it is compiled as Rust.
pub(super) fn find(folder: &Path, name: &str) -> Result<Package> {
    let folder = &as_cargo_reads_it(folder)?;
    let list = folder.join("Cargo.toml");
    let read = |file: &Path| {
        fs::read(file).with_context(|| {
            format!("cannot read {}, which must pin the package {name}", file.display())
        })
    };
    let place = folder.as_os_str().as_encoded_bytes();
    let key = cache::key([place, &read(&list)?, &read(&folder.join("Cargo.lock"))?]);
    let ask_cargo = || {
        let mut cargo = tools::rust("cargo");
        cargo.args(["metadata", "--locked", "--format-version=1", "--manifest-path"]).arg(&list);
        let answer = tools::run(&mut cargo).with_context(|| {
            format!("cargo cannot fetch the package {name}, which needs the network once")
        })?;
        anyhow::Ok(answer.stdout)
    };
    let pick = |json: &[u8]| {
        let CargoMetadata { packages } = serde_json::from_slice(json)?;
        let found = packages.into_iter().find(|package| package.name == name);
        found.with_context(|| format!("{} does not depend on {name}", list.display()))
    };
    let entry =
        cache::entry("packages", &key, |entry| Ok(fs::write(entry.join("json"), ask_cargo()?)?))?;
    let known = pick(&fs::read(entry.join("json"))?)?;
    // cargo removes sources that it has not used for some time.
    if known.manifest_path.exists() { Ok(known) } else { pick(&ask_cargo()?) }
}

/// A manifest may take its pins from a checkout's `firmware/`, where the list is Cargo.toml.in.
fn as_cargo_reads_it(folder: &Path) -> Result<PathBuf> {
    let [Ok(list), Ok(lock)] = ["Cargo.toml.in", "Cargo.lock"].map(|it| fs::read(folder.join(it)))
    else {
        return Ok(folder.into());
    };
    cache::entry("pins", &cache::key([&list, &lock]), |entry| {
        fs::write(entry.join("Cargo.toml"), &list)?;
        Ok(fs::write(entry.join("Cargo.lock"), &lock)?)
    })
}
