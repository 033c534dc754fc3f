use std::process::ExitCode;

use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::common::CommonArgs;
use super::cutoff::CutoffArgs;
use super::{progress, values};
use crate::analysis::deadline::{DeadlineOptions, RAREST_MISS, deadline};
use crate::analysis::loops;
use crate::plot;
use crate::schemes;

/// Predict signing's tail from its fitted costs: what to set a watchdog to
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pqstat deadline capture.csv
  pqstat deadline times.txt --unit us --level 65 --miss 1e-6,1e-12
  pqstat deadline capture.csv --calls 1e9 --risk 0.01
  pqstat deadline capture.csv --plot tail.png")]
pub(super) struct DeadlineArgs {
    /// The quantiles to predict and show [default: 0.99,0.999]
    #[arg(long, value_name = "Q,...", value_delimiter = ',', value_parser = values::probability)]
    quantiles: Option<Vec<f64>>,
    /// The shares of calls that may overrun their deadline [default: 1e-3,1e-6,1e-9, unless --risk
    /// is given]
    #[arg(long, value_name = "RATE,...", value_delimiter = ',', value_parser = miss_rate)]
    miss: Vec<f64>,
    /// How many calls a fleet makes in all, such as 1e9; gives each deadline's risk over them
    #[arg(long, value_name = "N", value_parser = calls)]
    calls: Option<f64>,
    /// Give the deadline that any of those calls overruns with this chance, such as 0.01
    #[arg(long, value_name = "R", requires = "calls", value_parser = values::probability)]
    risk: Option<f64>,
    /// Take a column of counts as the attempts whatever the series is called, and recover none
    #[arg(long)]
    use_counts: bool,
    #[command(flatten)]
    cutoff: CutoffArgs,
    /// The ML-DSA level, whose probabilities narrow the intervals [default: from the series' name]
    #[arg(long, value_parser = level())]
    level: Option<u8>,
    #[command(flatten)]
    common: CommonArgs,
}

fn level() -> impl TypedValueParser<Value = u8> {
    let levels = schemes::parameter_sets().iter().map(|set| &*set.level.to_string().leak());
    PossibleValuesParser::new(levels).try_map(|level| level.parse::<u8>())
}

fn miss_rate(text: &str) -> Result<f64, String> {
    let rate = values::probability(text).ok().filter(|&rate| rate >= RAREST_MISS);
    rate.ok_or(format!("expected a fraction from {RAREST_MISS:e} to below 1, such as 1e-6"))
}

fn calls(text: &str) -> Result<f64, String> {
    let count = values::positive(text).ok().filter(|&count| count >= 1.0);
    count.ok_or("expected a number from 1 up, such as 1e9".into())
}

pub(super) fn run(args: &DeadlineArgs, quiet: bool) -> anyhow::Result<ExitCode> {
    let (capture, every_series) = (args.common.read()?, args.common.input.selects());
    let series = loops::chosen(&capture, every_series);
    let is_default = args.miss.is_empty() && args.risk.is_none();
    let options = DeadlineOptions {
        every_series,
        quantiles: args.quantiles.clone().unwrap_or(DeadlineOptions::default().quantiles),
        misses: if is_default { DeadlineOptions::default().misses } else { args.miss.clone() },
        level: args.level,
        confidence: args.common.confidence,
        seed: args.common.output.seed,
        calls: args.calls,
        risk: args.risk,
        cutoff: args.cutoff.of(&series)?,
        use_counts: args.use_counts,
    };
    let result = progress::during("fitting costs", quiet, |_| deadline(&capture, &options))?;
    args.common.output.with_details_if(args.quantiles.is_some()).emit(
        &result,
        || plot::survival(series.into_iter().zip(&result.series)),
        quiet,
    )?;
    Ok(ExitCode::SUCCESS)
}
