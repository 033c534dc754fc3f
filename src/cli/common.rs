//! The arguments of every command that analyses one capture.

use std::path::PathBuf;

use super::input::InputArgs;
use super::output::OutputArgs;
use super::values;
use crate::model::Capture;
use crate::stats::DEFAULT_CONFIDENCE;

#[derive(clap::Args)]
pub(super) struct CommonArgs {
    /// Capture files, folders of them, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The confidence of every interval
    #[arg(long, value_name = "LEVEL", default_value_t = DEFAULT_CONFIDENCE)]
    #[arg(value_parser = values::probability)]
    pub confidence: f64,
    #[command(flatten)]
    pub input: InputArgs,
    #[command(flatten)]
    pub output: OutputArgs,
}

impl CommonArgs {
    pub fn read(&self) -> anyhow::Result<Capture> {
        self.input.read(&self.paths)
    }
}
