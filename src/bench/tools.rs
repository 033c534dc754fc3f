//! Runs ARM's GNU tools and cargo.

use std::env;
use std::process::Command;

use anyhow::{Result, anyhow, bail};

pub(super) const INSTALL_GCC: &str = "install ARM's gcc with newlib (Debian and Ubuntu: apt-get \
    install gcc-arm-none-eabi libnewlib-arm-none-eabi; macOS: brew install --cask gcc-arm-embedded)";

const INSTALL_CC: &str =
    "install a C compiler and GNU binutils (Debian: build-essential), or set CC";
const INSTALL_RUST: &str = "install Rust from https://rustup.rs";

/// The most lines of a tool's errors to show. Code for another processor fails on every line.
const ERROR_LINES: usize = 40;

pub(super) fn gnu(name: &str) -> Command {
    Command::new(format!("arm-none-eabi-{name}"))
}

/// The host's own counterpart of a tool. `CC` names its compiler, perhaps with flags.
pub(super) fn native(name: &str) -> Command {
    let line = if name == "gcc" { env::var("CC").unwrap_or("cc".into()) } else { name.into() };
    let mut words = line.split_whitespace();
    let mut command = Command::new(words.next().unwrap_or("cc"));
    command.args(words);
    command
}

/// `cargo` or `rustc`, or what the environment variable of that name says.
pub(super) fn rust(name: &str) -> Command {
    Command::new(env::var_os(name.to_uppercase()).unwrap_or_else(|| name.into()))
}

/// What a tool that succeeded has printed.
pub(super) struct ToolOutput {
    pub stdout: Vec<u8>,
    pub warnings: String,
}

impl ToolOutput {
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.stdout).into_owned()
    }
}

/// A tool that fails gives its own messages as the error.
pub(super) fn run(command: &mut Command) -> Result<ToolOutput> {
    let output = command.output().map_err(|error| {
        let program = command.get_program().to_string_lossy();
        let remedy = match &*program {
            name if name.starts_with("arm-none-eabi-") => INSTALL_GCC,
            name if name.contains("cargo") || name.contains("rust") => INSTALL_RUST,
            _ => INSTALL_CC,
        };
        anyhow!("cannot run {program} ({error}): {remedy}")
    })?;
    let messages = String::from_utf8_lossy(&output.stderr).into_owned();
    if !output.status.success() {
        let mut lines = messages.lines();
        let first = Vec::from_iter(lines.by_ref().take(ERROR_LINES)).join("\n");
        bail!("\n{first}{}", if lines.next().is_some() { "\n(and more)" } else { "" });
    }
    Ok(ToolOutput { stdout: output.stdout, warnings: messages })
}
