use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::input::InputArgs;
use super::output::{self, OutputArgs};
use super::status::gate;
use super::{progress, values};
use crate::analysis::compare::{CompareOptions, SeriesComparison, compare};
use crate::plot;
use crate::stats::Verdict;

/// Test whether two runs or two boards are equivalent, series by series
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pqstat compare board1/ board2/
  pqstat compare before.csv after.csv --margin 2 --fail-on slower
  pqstat compare board1/ board2/ --select 'ML-*' --plot boards.svg")]
pub(super) struct CompareArgs {
    /// The capture to compare against: a file, a folder or -
    base: PathBuf,
    /// The capture to judge
    new: PathBuf,
    /// The largest difference that does not matter, in percent of the base mean
    #[arg(long, value_name = "PERCENT", default_value_t = 1.0)]
    #[arg(value_parser = values::positive, allow_negative_numbers = true)]
    margin: f64,
    /// The level of each one-sided test
    #[arg(long, default_value_t = 0.05)]
    #[arg(value_parser = values::alpha, allow_negative_numbers = true)]
    alpha: f64,
    /// Exit with status 1 if any series is like this
    #[arg(long, value_name = "WHEN")]
    fail_on: Option<FailOn>,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    output: OutputArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum FailOn {
    /// Different, and slower
    Slower,
    /// Different, either way
    Different,
    /// Different or inconclusive
    NotEquivalent,
}

impl FailOn {
    fn trips_on(self, row: &SeriesComparison) -> bool {
        let (verdict, change) = row.decisive();
        match self {
            Self::Slower => verdict == Verdict::Different && change > Some(0.0),
            Self::Different => verdict == Verdict::Different,
            Self::NotEquivalent => verdict != Verdict::Equivalent,
        }
    }
}

pub(super) fn run(args: &CompareArgs, quiet: bool) -> anyhow::Result<ExitCode> {
    anyhow::ensure!(
        args.base != Path::new("-") || args.new != Path::new("-"),
        "standard input can be only one side; save the other to a file"
    );
    let read = |path: &PathBuf| args.input.read(std::slice::from_ref(path));
    let (base, new) = (read(&args.base)?, read(&args.new)?);
    let options = CompareOptions { margin: args.margin, alpha: args.alpha, seed: args.output.seed };
    let comparison = progress::during("comparing", quiet, |_| compare(&base, &new, &options))?;
    args.output.emit(&comparison, || plot::intervals(&comparison), quiet)?;

    let trips = |row: &&SeriesComparison| args.fail_on.is_some_and(|when| when.trips_on(row));
    let failed: Vec<&str> =
        comparison.series.iter().filter(trips).map(|row| row.name.as_str()).collect();
    if !failed.is_empty() {
        output::tell(&format!("failed: --fail-on is tripped by {}", failed.join(", ")));
    }
    Ok(gate(failed.is_empty()))
}
