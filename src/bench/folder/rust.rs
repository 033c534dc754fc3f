//! A Rust crate that a manifest names. It is built into a static library, and linked as any `.a` is.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::bench::compiler::{Compiler, Optimisation, prerequisites, text_of};
use crate::bench::{cache, cargo, tools};

pub(super) struct BuiltCrate {
    pub library: PathBuf,
    /// Its sources, its Cargo.toml and its Cargo.lock.
    pub inputs: Vec<PathBuf>,
    /// The compiler and its version, for the log's `build` line.
    pub rustc: String,
}

/// The crate's own release profile holds, but for the level of optimisation and the debug
/// information, which names inlined functions.
pub(super) fn build(folder: &Path, compiler: &Compiler) -> Result<BuiltCrate> {
    let list = folder.join("Cargo.toml");
    ensure!(list.is_file(), "there is no {}: set `crate` to a crate's folder", list.display());
    let level = match compiler.optimisation {
        Optimisation::Speed => "--config=profile.release.opt-level=3",
        Optimisation::Size => "--config=profile.release.opt-level='s'",
    };
    let flags =
        [level, "--config=profile.release.debug='limited'", "--config=profile.release.strip=false"];
    let key = cache::key([folder.as_os_str().as_encoded_bytes(), level.as_bytes()]);
    let output = cache::entry(cache::OBJECTS, &key, |_| Ok(()))?;
    let target = compiler.board.map(|board| board.rust_target);
    let built = cargo::static_library(folder, target, &output, &flags)
        .with_context(|| format!("the crate in {} did not build", folder.display()))?;

    // Another run may build the crate again before this one has linked it.
    let library = compiler.fresh("crate.a")?;
    fs::copy(&built.path, &library)?;
    // The rule's first word is its target.
    let rule = prerequisites(&text_of(&built.path.with_extension("d")));
    let mut inputs = Vec::from_iter(rule.into_iter().skip(1).map(PathBuf::from));
    inputs.extend([list, folder.join("Cargo.lock")]);
    inputs.retain(|file| file.is_file());
    let version = tools::run(tools::rust("rustc").current_dir(folder).arg("--version"))?.text();
    let rustc = Vec::from_iter(version.split_whitespace().take(2)).join(" ");
    Ok(BuiltCrate { library, inputs, rustc })
}
