use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::input::InputArgs;
use super::output::{self, OutputArgs};
use super::status::gate;
use super::{progress, values};
use crate::analysis::compare::{CompareOptions, FailOn, compare};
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
    /// The largest difference that does not matter, in percent of the base. With GLOB= it is for
    /// the series that match; repeat it for more
    #[arg(long, value_name = "[GLOB=]PERCENT", default_value = "1")]
    #[arg(value_parser = margin, allow_negative_numbers = true)]
    margin: Vec<(Option<String>, f64)>,
    /// The level of each one-sided test of equivalence, and of all tests of a difference together
    #[arg(long, default_value_t = 0.05)]
    #[arg(value_parser = values::alpha, allow_negative_numbers = true)]
    alpha: f64,
    /// The quantiles to compare and show [default: 0.99, shown where it differs]
    #[arg(long, value_name = "Q,...", value_delimiter = ',', value_parser = values::probability)]
    quantiles: Option<Vec<f64>>,
    /// Both sides ran the same inputs in the same order: compare them sample by sample
    #[arg(long)]
    paired: bool,
    /// Give the textbook figures, whatever the order or the replicates show
    #[arg(long)]
    independent: bool,
    /// Exit with status 1 if any series is like this
    #[arg(long, value_name = "WHEN")]
    fail_on: Option<When>,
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

/// A name may itself hold `=`, as `size=64` does.
fn margin(text: &str) -> Result<(Option<String>, f64), String> {
    let (glob, percent) = text.rsplit_once('=').unzip();
    let percent = values::percent(percent.unwrap_or(text))
        .map_err(|expected| format!("{expected}, alone or after a glob, as in '*sign=5'"))?;
    Ok((glob.map(|glob| glob.trim().into()), percent))
}

impl CompareArgs {
    fn options(&self) -> CompareOptions {
        let defaults = CompareOptions::default();
        let by_glob =
            self.margin.iter().filter_map(|(glob, margin)| Some((glob.clone()?, *margin)));
        CompareOptions {
            margin: self
                .margin
                .iter()
                .rfind(|one| one.0.is_none())
                .map_or(defaults.margin, |one| one.1),
            margins: by_glob.collect(),
            alpha: self.alpha,
            quantiles: self.quantiles.clone().unwrap_or(defaults.quantiles),
            paired: self.paired,
            independent: self.independent,
            fail_on: self.fail_on.map(|when| match when {
                When::Slower => FailOn::Slower,
                When::Different => FailOn::Different,
                When::NotEquivalent => FailOn::NotEquivalent,
                When::Regression => FailOn::Regression,
            }),
            seed: self.output.seed,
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
    let comparison =
        progress::during("comparing", quiet, |_| compare(&base, &new, &args.options()))?;
    let shown =
        ShownComparison { comparison: &comparison, all_quantiles: args.quantiles.is_some() };
    args.output.emit(&shown, || plot::intervals(&comparison), quiet)?;
    if comparison.gate.failed {
        let names = comparison.gate.tripped_by.join(", ");
        output::tell(&format!("failed: --fail-on is tripped by {names}"));
    }
    Ok(gate(!comparison.gate.failed))
}
