//! The host's side of the firmware: building, emulating and cross-checking it.

mod baselines;
pub mod board;
mod compiler;
mod contents;
pub mod counts;
pub mod emulator;
mod harness;
pub mod image;
pub mod implementation;
mod link;
mod packages;
pub mod reference;
pub mod sizes;
pub mod suite;
mod supplied;
pub mod uf2;

use std::path::{Path, PathBuf};

/// A path below `firmware/`.
fn in_firmware(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name(path)
}
