//! `pqstat cross-check`: a log's outputs against RustCrypto's.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};

use super::code::read_log;
use super::output::print;
use super::status::gate;
use crate::bench::cross_check::{Agreement, check};

/// Check a log's ML-KEM and ML-DSA outputs against RustCrypto's
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  pqstat cross-check run.csv")]
pub(super) struct CrossCheckArgs {
    /// A log of `pqstat emulate`, or of a board that ran an image of `pqstat build`
    log: PathBuf,
}

pub(super) fn run(args: &CrossCheckArgs) -> Result<ExitCode> {
    let all = check(&read_log(&args.log)?).with_context(|| args.log.display().to_string())?;
    print(String::from_iter(all.iter().map(|series| format!("{series}\n"))).as_bytes())?;
    Ok(gate(all.iter().all(|series| series.agreement != Agreement::Different)))
}
