use std::path::PathBuf;
use std::process::ExitCode;

use super::input::InputArgs;
use super::output::{self, OutputArgs};
use super::status::gate;
use super::{progress, values};
use crate::analysis::history::{HistoryOptions, history};
use crate::ingest::{self, ReadOptions};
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
    /// The label whose values are the points, in input order: a column, a path label, or file
    #[arg(long, value_name = "LABEL")]
    along: String,
    /// The largest change that does not matter, in percent
    #[arg(long, value_name = "PERCENT", default_value_t = 1.0)]
    #[arg(value_parser = values::percent, allow_negative_numbers = true)]
    margin: f64,
    /// The level of the tests of the newest point, over all series together
    #[arg(long, default_value_t = 0.05)]
    #[arg(value_parser = values::alpha, allow_negative_numbers = true)]
    alpha: f64,
    /// Exit with status 1 if the newest point of any series is slower than the level before it
    #[arg(long, value_name = "WHEN", value_parser = ["slower"])]
    fail_on: Option<String>,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    output: OutputArgs,
}

pub(super) fn run(args: &HistoryArgs, quiet: bool) -> anyhow::Result<ExitCode> {
    let reading = ReadOptions { along: Some(args.along.clone()), ..args.input.options() };
    let capture = ingest::read(&args.paths, &reading)?;
    let options = HistoryOptions {
        along: args.along.clone(),
        margin: args.margin,
        alpha: args.alpha,
        fail_on_slower: args.fail_on.is_some(),
        seed: args.output.seed,
    };
    let result = progress::during("looking for changes", quiet, |_| history(&capture, &options))?;
    args.output.emit(&result, || plot::history(&result), quiet)?;
    let failed = result.gate.filter(|gate| gate.failed);
    failed.iter().for_each(|gate| output::tell(&format!("failed: {}", gate.reasons.join("; "))));
    Ok(gate(failed.is_none()))
}
