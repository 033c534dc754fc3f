use std::process::ExitCode;

use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::common::CommonArgs;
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
  pqstat deadline capture.csv --plot tail.png")]
pub(super) struct DeadlineArgs {
    /// The quantiles to predict
    #[arg(long, value_name = "Q,...", default_value = "0.99,0.999")]
    #[arg(value_delimiter = ',', value_parser = values::probability)]
    quantiles: Vec<f64>,
    /// The shares of calls that may overrun their deadline
    #[arg(long, value_name = "RATE,...", default_value = "1e-3,1e-6,1e-9")]
    #[arg(value_delimiter = ',', value_parser = miss_rate)]
    miss: Vec<f64>,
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

pub(super) fn run(args: &DeadlineArgs, quiet: bool) -> anyhow::Result<ExitCode> {
    let options = DeadlineOptions {
        every_series: args.common.input.selects(),
        quantiles: args.quantiles.clone(),
        misses: args.miss.clone(),
        level: args.level,
        confidence: args.common.confidence,
        seed: args.common.output.seed,
    };
    let capture = args.common.read()?;
    let result = progress::during("fitting costs", quiet, |_| deadline(&capture, &options))?;
    let series = loops::chosen(&capture, options.every_series);
    args.common.output.emit(
        &result,
        || plot::survival(series.into_iter().zip(&result.series)),
        quiet,
    )?;
    Ok(ExitCode::SUCCESS)
}
