//! Has cargo build a static library.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Deserialize;

use super::compiler::has_extension;
use super::tools;

/// What cargo reports of a crate that it compiled, or of a build script that it ran.
#[derive(Deserialize)]
struct CargoMessage {
    #[serde(default)]
    filenames: Vec<PathBuf>,
    #[serde(default)]
    linked_paths: Vec<String>,
}

pub(super) struct StaticLibrary {
    pub path: PathBuf,
    /// Where its dependencies left their linker scripts.
    pub script_folders: Vec<String>,
}

/// Builds the release profile of the crate in `folder`, for `target` or else for the host. All that
/// cargo makes goes into `output`.
pub(super) fn static_library(
    folder: &Path,
    target: Option<&str>,
    output: &Path,
    flags: &[&str],
) -> Result<StaticLibrary> {
    let mut cargo = tools::rust("cargo");
    cargo.current_dir(folder).env("CARGO_TARGET_DIR", output).env("CARGO_BUILD_BUILD_DIR", output);
    cargo.args(["build", "--lib", "--release", "--quiet"]).args(flags);
    cargo.arg("--message-format=json-render-diagnostics");
    cargo.args(target.map(|target| format!("--target={target}")));
    let answer = tools::run(&mut cargo).with_context(|| {
        let target = target.map(|target| format!("`rustup target add {target}`, and "));
        format!("it needs {}the network once", target.unwrap_or_default())
    })?;
    let messages: Vec<CargoMessage> = serde_json::Deserializer::from_slice(&answer.stdout)
        .into_iter()
        .collect::<Result<_, _>>()?;
    // The crate itself is compiled last.
    let mut files = messages.iter().flat_map(|message| &message.filenames);
    let path = files.rfind(|file| has_extension(file, &["a"])).context(
        "cargo made no static library: put `crate-type = [\"staticlib\"]` under [lib] in Cargo.toml",
    )?;
    let script_folders = messages.iter().flat_map(|message| message.linked_paths.clone()).collect();
    Ok(StaticLibrary { path: path.clone(), script_folders })
}
