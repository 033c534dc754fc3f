use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::decision::DecisionArgs;
use super::gate::GateArgs;
use super::input::InputArgs;
use super::output::OutputArgs;
use super::{progress, status};
use crate::analysis::compare::{CompareOptions, FailOn, compare};
use crate::ingest::{self, ReadError};
use crate::model::Capture;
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
    /// The capture to compare against: a file, a folder or -. Alone, it has both sides, as the
    /// --out file of `pqstat run` has
    base: PathBuf,
    /// The capture to judge
    new: Option<PathBuf>,
    #[command(flatten)]
    decision: DecisionArgs,
    /// Both sides ran the same inputs in the same order: compare them sample by sample
    #[arg(long)]
    paired: bool,
    #[command(flatten)]
    gate: GateArgs,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    output: OutputArgs,
}

impl CompareArgs {
    fn sides(&self) -> Result<[Capture; 2], ReadError> {
        let read = |path| ingest::read(&[path], &self.input.options());
        let base = read(&self.base)?;
        let Some(new) = &self.new else {
            return base.two_sides().ok_or_else(|| {
                ReadError::InvalidOption(format!(
                    "{} has no label `side` with two values; name the NEW capture after it",
                    self.base.display()
                ))
            });
        };
        Ok([base, read(new)?])
    }
}

pub(super) fn run(args: &CompareArgs, quiet: bool) -> anyhow::Result<ExitCode> {
    anyhow::ensure!(
        args.base != Path::new("-") || args.new.as_deref() != Some(Path::new("-")),
        "standard input can be only one side; save the other to a file"
    );
    let shared = CompareOptions { paired: args.paired, ..args.decision.options(args.output.seed) };
    let options = args.gate.options(shared);
    let [base, new] = match args.sides() {
        Ok(both) => both,
        Err(error) => {
            return status::of_unread(error, options.fail_on.map(FailOn::label), &args.output);
        }
    };
    let comparison = progress::during("comparing", quiet, |_| compare(&base, &new, &options))?;
    let shown =
        ShownComparison { comparison: &comparison, all_quantiles: args.gate.quantiles.is_some() };
    args.output.emit(&shown, || plot::intervals(&comparison), quiet)?;
    Ok(status::of_gate(Some(&comparison.gate)))
}
