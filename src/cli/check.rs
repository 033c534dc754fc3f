use std::process::ExitCode;

use super::common::CommonArgs;
use super::status::gate;
use super::values;
use crate::analysis::check::{CheckOptions, check};
use crate::analysis::summary::{SummaryOptions, describe};
use crate::model::Series;
use crate::plot;

/// Is a capture fit to publish? Exits with 1 if it is damaged
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pqstat check capture.log
  pqstat check results/ --clock-mhz 125 --quantiles 0.5,0.999
  pqstat check capture.log --plot run-order.png")]
pub(super) struct CheckArgs {
    /// The quantiles that you mean to report
    #[arg(long, value_name = "Q,...", default_value = "0.5,0.95,0.99")]
    #[arg(value_delimiter = ',', value_parser = values::probability)]
    quantiles: Vec<f64>,
    #[command(flatten)]
    common: CommonArgs,
}

pub(super) fn run(args: &CheckArgs, quiet: bool) -> anyhow::Result<ExitCode> {
    let options = CheckOptions {
        quantiles: args.quantiles.clone(),
        confidence: args.common.confidence,
        clock_mhz: args.common.input.clock_mhz,
    };
    let capture = args.common.read()?;
    let result = check(&capture, &options)?;
    let figure = || {
        let statistics =
            |series: &Series| describe(&series.values, Vec::new(), &SummaryOptions::minimal());
        let statistics = Vec::from_iter(capture.series.iter().map(statistics));
        plot::run_order(&Vec::from_iter(capture.series.iter().zip(&statistics)))
    };
    args.common.output.emit(&result, figure, quiet)?;
    Ok(gate(!result.has_damage()))
}
