//! Compiles `firmware/image`, which is the same whatever it will time.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::Value;

use crate::bench::board::{Board, Boot};
use crate::bench::{cache, tools};

pub(super) struct Harness {
    pub library: PathBuf,
    /// Where its dependencies left their linker scripts.
    pub script_folders: Vec<String>,
}

pub(super) fn build(firmware: &Path, board: &Board, boot: &Boot) -> Result<Harness> {
    let (target, folder) = (boot.rust_target, cache::root()?.join("harness"));
    let mut cargo = tools::rust("cargo");
    cargo.current_dir(firmware.join("image"));
    cargo.env("CARGO_TARGET_DIR", &folder).env("CARGO_BUILD_BUILD_DIR", &folder);
    cargo.args(["build", "--quiet", "--locked", "--release", "--target", target]);
    cargo.args(["--no-default-features", "--features", board.name]);
    cargo.arg("--message-format=json-render-diagnostics");
    let output = tools::run(&mut cargo).with_context(|| {
        format!(
            "the image's harness did not build. It needs `rustup target add {target}`, and the \
             network once"
        )
    })?;
    let messages: Vec<Value> = serde_json::Deserializer::from_slice(&output.stdout)
        .into_iter()
        .collect::<Result<_, _>>()?;
    let texts = |key: &'static str| {
        let lists = messages.iter().filter_map(move |message| message[key].as_array());
        lists.flatten().filter_map(Value::as_str)
    };
    let library = texts("filenames").find(|file| file.ends_with("libimage.a"));
    Ok(Harness {
        library: library.context("cargo reported no library")?.into(),
        script_folders: texts("linked_paths").map(String::from).collect(),
    })
}

/// The linker that comes with Rust, for which the harness's scripts are written.
pub(super) fn linker() -> Result<PathBuf> {
    let libraries = tools::run(tools::rust("rustc").args(["--print", "target-libdir"]))?.text();
    Ok(Path::new(libraries.trim()).with_file_name("bin").join("rust-lld"))
}
