use std::path::PathBuf;
use std::process::ExitCode;

use super::decision::DecisionArgs;
use super::input::InputArgs;
use super::output::OutputArgs;
use super::{progress, status};
use crate::analysis::history::{HistoryOptions, history};
use crate::ingest;
use crate::plot;

/// Follow each series along commits or releases, and find where it changed
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pqstat history results.csv --along commit --plot history.png
  pqstat history dev/bench/data.js --along commit --fail-on slower
  pqstat history runs/ --path-labels '{release}/{board}' --along release")]
pub(super) struct HistoryArgs {
    /// Capture files, oldest first, folders of them, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The label whose values are the points: a column, a path label, or file. They are taken in
    /// the order of their dates, or else of the input
    #[arg(long, value_name = "LABEL")]
    along: String,
    #[command(flatten)]
    decision: DecisionArgs,
    /// Exit with status 1 if the newest point of any series is slower than the level before it,
    /// and with 3 if that cannot be judged
    #[arg(long, value_name = "WHEN", value_parser = ["slower"])]
    fail_on: Option<String>,
    /// Let the gate judge what is left of damaged input
    #[arg(long, requires = "fail_on")]
    allow_damage: bool,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    output: OutputArgs,
}

pub(super) fn run(args: &HistoryArgs, quiet: bool) -> anyhow::Result<ExitCode> {
    let capture = match ingest::read_along(&args.paths, &args.along, &args.input.options()) {
        Ok(capture) => capture,
        Err(error) => {
            return status::of_unread(error, args.fail_on.as_ref().map(|_| "slower"), &args.output);
        }
    };
    let shared = HistoryOptions::deciding_as(&args.along, args.decision.options(args.output.seed));
    let (fail_on_slower, allow_damage) = (args.fail_on.is_some(), args.allow_damage);
    let options = HistoryOptions { fail_on_slower, allow_damage, ..shared };
    let result = progress::during("looking for changes", quiet, |_| history(&capture, &options))?;
    args.output.emit(&result, || plot::history(&result), quiet)?;
    Ok(status::of_gate(result.gate.as_ref()))
}
