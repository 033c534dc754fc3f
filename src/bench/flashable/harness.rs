//! Compiles `firmware/image`, which is the same whatever it will time.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::bench::board::Board;
use crate::bench::cargo::{self, StaticLibrary};
use crate::bench::{cache, tools};

pub(super) fn build(firmware: &Path, board: &Board) -> Result<StaticLibrary> {
    let (folder, output) = (firmware.join("image"), cache::root()?.join("harness"));
    let flags = ["--locked", "--no-default-features", "--features", board.name];
    cargo::static_library(&folder, Some(board.rust_target), &output, &flags)
        .context("the image's harness did not build")
}

/// The linker that comes with Rust, for which the harness's scripts are written.
pub(super) fn linker() -> Result<PathBuf> {
    let libraries = tools::run(tools::rust("rustc").args(["--print", "target-libdir"]))?.text();
    Ok(Path::new(libraries.trim()).with_file_name("bin").join("rust-lld"))
}
