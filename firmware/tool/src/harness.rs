//! Compiles the harness, which is the same whatever it will time.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::board::Facts;
use crate::{in_firmware, packages};

pub struct Harness {
    pub library: PathBuf,
    /// Where its dependencies left their linker scripts.
    pub script_folders: Vec<String>,
}

pub fn build(board: &Facts) -> Result<Harness> {
    let target = board.rust_target;
    let mut cargo = packages::cargo();
    cargo.current_dir(in_firmware("image"));
    cargo.args(["build", "--locked", "--profile=image", "--target", target]);
    cargo.args(["--no-default-features", "--features", board.name]);
    cargo.arg("--message-format=json-render-diagnostics");
    let output = cargo.output().context("cannot run cargo")?;
    ensure!(
        output.status.success(),
        "the harness did not build. It needs `rustup target add {target}`"
    );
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
