use std::process::ExitCode;

use super::common::CommonArgs;
use super::{progress, values};
use crate::analysis::summary::{IntervalMethod, SummaryOptions, summarize};
use crate::plot;

const INTERVALS: &[(&str, IntervalMethod)] = &[
    ("bca", IntervalMethod::Bca),
    ("percentile", IntervalMethod::Percentile),
    ("t", IntervalMethod::T),
];

/// Mean, spread and quantiles of each series, with intervals
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pqstat summary capture.csv
  pqstat summary results/ --clock-mhz 125 --power-mw 79.2 --format latex
  pqstat summary times.txt --unit ms --quantiles 0.5,0.999 --plot times.png")]
pub(super) struct SummaryArgs {
    /// The quantiles to give, with their intervals [default: 0.5,0.95,0.99]
    #[arg(long, value_name = "Q,...", value_delimiter = ',', value_parser = values::probability)]
    quantiles: Option<Vec<f64>>,
    /// Bootstrap resamples; 0 gives Student's t interval
    #[arg(long, value_name = "N", default_value_t = 10_000, value_parser = values::resamples)]
    resamples: usize,
    /// The interval of the mean [default: bca, or t on replicates and on tiny and huge series]
    #[arg(long, value_parser = values::one_of(INTERVALS))]
    interval: Option<IntervalMethod>,
    /// Give the textbook intervals, whatever the order or the replicates show
    #[arg(long)]
    independent: bool,
    /// A constant power draw, to estimate energy
    #[arg(long, value_name = "F", value_parser = values::positive, allow_negative_numbers = true)]
    power_mw: Option<f64>,
    #[command(flatten)]
    common: CommonArgs,
}

pub(super) fn run(args: &SummaryArgs, quiet: bool) -> anyhow::Result<ExitCode> {
    let &SummaryArgs { resamples, interval, independent, power_mw, .. } = args;
    anyhow::ensure!(
        resamples > 0 || interval.is_none_or(|method| method == IntervalMethod::T),
        "a bootstrap --interval needs --resamples above 0"
    );
    let options = SummaryOptions {
        quantiles: args.quantiles.clone().unwrap_or(SummaryOptions::default().quantiles),
        confidence: args.common.confidence,
        resamples,
        interval,
        independent,
        power_mw,
        seed: args.common.output.seed,
    };
    let capture = args.common.read()?;
    let summary = progress::during("resampling", quiet, |_| summarize(&capture, &options))?;
    args.common.output.with_details_if(args.quantiles.is_some()).emit(
        &summary,
        || {
            plot::distributions(
                capture.series.iter().zip(summary.series.iter().map(|row| &row.statistics)),
            )
        },
        quiet,
    )?;
    Ok(ExitCode::SUCCESS)
}
