//! Finds third-party C inside the registry packages that a folder's Cargo.lock pins.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

#[derive(Clone, Debug, Deserialize, PartialEq)]
pub struct Package {
    pub name: String,
    pub version: String,
    manifest_path: PathBuf,
}

impl Package {
    pub fn join(&self, inside: &str) -> PathBuf {
        self.manifest_path.with_file_name(inside)
    }
}

pub fn cargo() -> Command {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    cargo.stderr(Stdio::inherit());
    cargo
}

/// Downloads it if need be. Nothing of it is compiled as Rust.
pub fn find(folder: &Path, name: &str) -> Result<Package> {
    #[derive(Deserialize)]
    struct Metadata {
        packages: Vec<Package>,
    }
    let list = folder.join("Cargo.toml");
    let arguments = ["metadata", "--locked", "--format-version=1", "--manifest-path"];
    let output = cargo().args(arguments).arg(&list).output().context("cannot run cargo")?;
    let list = list.display();
    ensure!(output.status.success(), "cargo cannot fetch the packages that {list} pins");
    let Metadata { packages } = serde_json::from_slice(&output.stdout)?;
    let found = packages.into_iter().find(|package| package.name == name);
    found.with_context(|| format!("{list} does not depend on {name}"))
}
