//! `pqstat carry-counts`: true iteration counts, from one log to another.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};

use super::code::OutFileArgs;
use super::code::read_log;
use crate::bench::carry::carry;

/// Give a log the true iteration counts of another that has the same signatures
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pqstat carry-counts mine.csv --from pqclean.csv --out mine.csv --force")]
pub(super) struct CarryCountsArgs {
    /// A log of signatures
    log: PathBuf,
    /// A log with counts, as of `--impl pqclean`
    #[arg(long, value_name = "LOG")]
    from: PathBuf,
    #[command(flatten)]
    output: OutFileArgs,
}

pub(super) fn run(args: &CarryCountsArgs) -> Result<ExitCode> {
    let carried = carry(&read_log(&args.from)?, &read_log(&args.log)?);
    args.output.save(carried.with_context(|| args.log.display().to_string())?.as_bytes())?;
    Ok(ExitCode::SUCCESS)
}
