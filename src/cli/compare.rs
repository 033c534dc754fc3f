use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::decision::DecisionArgs;
use super::input::InputArgs;
use super::output::OutputArgs;
use super::{progress, status, values};
use crate::analysis::compare::{CompareOptions, FailOn, compare};
use crate::ingest;
use crate::plot;
use crate::render::ShownComparison;

/// Tell whether a run is slower than another, faster or equivalent, series by series
#[derive(clap::Args)]
#[command(after_help = "\
Equivalent means are not constant time: a leak of a few cycles is far inside any margin. To ask
whether a time depends on a secret, use `pqstat leak`.

Examples:
  pqstat compare board1/ board2/
  pqstat compare before/ after/ --pool --fail-on regression --format markdown
  pqstat compare before.csv after.csv --margin 2 --margin '*sign=5' --fail-on slower
  pqstat compare O3.csv Os.csv --paired
  pqstat compare board1/ board2/ --select 'ML-*' --plot boards.svg")]
pub(super) struct CompareArgs {
    /// The capture to compare against: a file, a folder or -
    base: PathBuf,
    /// The capture to judge
    new: PathBuf,
    #[command(flatten)]
    decision: DecisionArgs,
    /// The quantiles to compare and show [default: 0.99, shown where it differs]
    #[arg(long, value_name = "Q,...", value_delimiter = ',', value_parser = values::probability)]
    quantiles: Option<Vec<f64>>,
    /// Both sides ran the same inputs in the same order: compare them sample by sample
    #[arg(long)]
    paired: bool,
    /// Exit with status 1 if any series is like this, and with 3 if that cannot be judged
    #[arg(long, value_name = "WHEN")]
    fail_on: Option<When>,
    /// Let the gate judge what is left of damaged input
    #[arg(long, requires = "fail_on")]
    allow_damage: bool,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    output: OutputArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum When {
    /// Its mean is slower
    Slower,
    /// Its mean is slower or faster
    Different,
    /// Its mean is slower, faster or inconclusive
    NotEquivalent,
    /// Its mean or a quantile is slower, it uses more stack or is gone, or the new run failed its
    /// self-check or did not finish
    Regression,
}

impl CompareArgs {
    fn options(&self) -> CompareOptions {
        let shared = self.decision.options(self.output.seed);
        CompareOptions {
            quantiles: self.quantiles.clone().unwrap_or(shared.quantiles.clone()),
            paired: self.paired,
            allow_damage: self.allow_damage,
            fail_on: self.fail_on.map(|when| match when {
                When::Slower => FailOn::Slower,
                When::Different => FailOn::Different,
                When::NotEquivalent => FailOn::NotEquivalent,
                When::Regression => FailOn::Regression,
            }),
            ..shared
        }
    }
}

pub(super) fn run(args: &CompareArgs, quiet: bool) -> anyhow::Result<ExitCode> {
    anyhow::ensure!(
        args.base != Path::new("-") || args.new != Path::new("-"),
        "standard input can be only one side; save the other to a file"
    );
    let (options, read) = (args.options(), |path| ingest::read(&[path], &args.input.options()));
    let (base, new) = match read(&args.base).and_then(|base| Ok((base, read(&args.new)?))) {
        Ok(both) => both,
        Err(error) => {
            return status::of_unread(error, options.fail_on.map(FailOn::label), &args.output);
        }
    };
    let comparison = progress::during("comparing", quiet, |_| compare(&base, &new, &options))?;
    let shown =
        ShownComparison { comparison: &comparison, all_quantiles: args.quantiles.is_some() };
    args.output.emit(&shown, || plot::intervals(&comparison), quiet)?;
    Ok(status::of_gate(Some(&comparison.gate)))
}
