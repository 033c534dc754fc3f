use std::process::ExitCode;

use super::common::CommonArgs;
use super::cutoff::CutoffArgs;
use super::{progress, values};
use crate::analysis::loops;
use crate::analysis::recover::{Method, RecoverOptions, recover};
use crate::plot::{self, RecoveryView};
use crate::recovery::lattice::{Grid, PAPER_REPEATS};

const METHODS: &[(&str, Method)] = &[("exits", Method::Exits), ("lattice", Method::Lattice)];

/// Recover ML-DSA's rejection-loop counts from signing times
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pqstat recover capture.csv --plot counts.png
  pqstat recover capture.csv --per-sample --format csv
  pqstat recover capture.csv --method lattice --grid 5ms:60ms:0.05ms")]
pub(super) struct RecoverArgs {
    /// Fit the cost of each loop exit, or use the lattice rule of arXiv 2603.19340
    #[arg(long, default_value = "exits", value_parser = values::one_of(METHODS))]
    method: Method,
    /// Give each sample's count
    #[arg(long)]
    per_sample: bool,
    /// The lattice's steps to scan, such as 5ms:60ms:0.05ms; bare times are µs [default: from the
    /// data]
    #[arg(long, value_name = "FROM:TO:STEP")]
    grid: Option<Grid>,
    /// Bins before the tail in the geometric fit [default: 12 for lattice; for exits, all that
    /// expect 5]
    #[arg(long, value_name = "M", value_parser = clap::value_parser!(u16).range(2..=1000))]
    bins: Option<u16>,
    /// Bootstrap repeats of the lattice's selection; 0 gives no intervals [default: 1000]
    #[arg(long, value_name = "N", value_parser = values::resamples)]
    resamples: Option<usize>,
    #[command(flatten)]
    cutoff: CutoffArgs,
    #[command(flatten)]
    common: CommonArgs,
}

pub(super) fn run(args: &RecoverArgs, quiet: bool) -> anyhow::Result<ExitCode> {
    let &RecoverArgs { method, per_sample, grid, .. } = args;
    anyhow::ensure!(
        method == Method::Lattice || (grid.is_none() && args.resamples.is_none()),
        "--grid and --resamples belong to the lattice; add --method lattice"
    );
    anyhow::ensure!(
        method == Method::Exits || !args.cutoff.is_given(),
        "the lattice cannot allow for a cutoff; leave out --method lattice"
    );
    let (capture, every_series) = (args.common.read()?, args.common.input.selects());
    let (bins, repeats) = (args.bins.map(usize::from), args.resamples.unwrap_or(PAPER_REPEATS));
    let options = RecoverOptions {
        method,
        every_series,
        per_sample,
        grid,
        bins,
        repeats,
        confidence: args.common.confidence,
        seed: args.common.output.seed,
        cutoff: args.cutoff.of(&loops::chosen(&capture, every_series))?,
    };
    let result = progress::during("recovering counts", quiet, |_| recover(&capture, &options))?;
    let views = RecoveryView::all(method);
    args.common.output.emit(
        &result,
        || plot::recovery("Recovered iteration counts", &result.series, views, 2),
        quiet,
    )?;
    Ok(ExitCode::SUCCESS)
}
